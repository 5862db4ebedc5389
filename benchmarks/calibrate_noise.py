"""How often the 95% intervals of pf.sfa and pf.stoned cover the truth: the figures in docs/sfa.md and docs/stoned.md.

Usage: python benchmarks/calibrate_noise.py [SAMPLES [WORD ...]]    runs every design, or those with any WORD.
"""

import sys
import warnings
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import pyfrontier as pf

SLOPES = np.array([0.4, 0.3, 0.2])


class Design(NamedTuple):
    rows: int
    inefficiency: str = "half-normal"
    sigma_u: float = 0.4
    sigma_v: float = 0.2
    periods: int = 1
    effect: float = 0.0  # of a determinant, on mu or on log(sigma_u^2)
    mu: float = 0.0


DESIGNS = {
    "Half-normal, 50 units": Design(50),
    "Half-normal, 100 units": Design(100),
    "Half-normal, 200 units": Design(200),
    "Half-normal, 1,000 units": Design(1000),
    "Mostly noise, 200 units": Design(200, sigma_u=0.15),
    "Little noise, 200 units": Design(200, sigma_v=0.05),
    "Exponential, 100 units": Design(100, "exponential", 0.3),
    "Truncated normal, 500 units": Design(500, "truncated-normal", mu=0.2),
    "Determinant of the variance, 200 units": Design(200, effect=0.8),
    "Determinant of the mean, 300 units": Design(300, "truncated-normal", effect=0.3, mu=0.1),
    "Time decay, 40 units in 5 periods": Design(200, periods=5),
}


def sample(design, rng):
    """The table, each row's efficiency, and the true coefficients after the frontier's."""
    from scipy.stats import truncnorm

    units, others = design.rows // design.periods, []
    z, logs = rng.normal(size=units), rng.normal(0, 0.5, (design.rows, 3))
    if design.inefficiency == "truncated-normal":
        mu = design.mu + design.effect * z
        u = truncnorm.rvs(-mu / design.sigma_u, np.inf, mu, design.sigma_u, random_state=rng)
        others = [design.mu, design.effect] if design.effect else [design.mu]
    else:
        draws = rng.exponential(size=units) if design.inefficiency == "exponential" else np.abs(rng.normal(size=units))
        u = draws * design.sigma_u * np.exp(design.effect * z / 2)
        others = [2 * np.log(design.sigma_u), design.effect] if design.effect else []
    unit, period = np.divmod(np.arange(design.rows), design.periods)
    u = u[unit] * np.exp(0.05 * (design.periods - 1 - period))
    y = np.exp(1 + logs @ SLOPES + rng.normal(0, design.sigma_v, design.rows) - u)
    table = pd.DataFrame(np.exp(logs), columns=["x1", "x2", "x3"]).assign(y=y, z=z[unit], unit=unit, period=period)
    return table, np.exp(-u), others + [0.05] * (design.periods > 1)


def covered(design, rng):
    table, efficiency, others = sample(design, rng)
    formula = "y ~ x1 + x2 + x3" + " | z" * bool(design.effect)
    panel = {"id": "unit", "time": "period"} if design.periods > 1 else {}
    try:
        fit = pf.sfa(formula, table, inefficiency=design.inefficiency, **panel)
    except pf.FrontierError:
        return {"refused": 1}
    truth, ends, scores = np.r_[1, SLOPES, others], fit.conf_int().to_numpy(), fit.efficiency_intervals()
    inside = [low <= value <= high for value, (low, high) in zip(truth, ends, strict=False)]
    has_others = others and len(ends) == len(truth) and fit.boundary != "exponential"
    return {
        "slopes": np.mean(inside[1:4]),
        "intercept": inside[0],
        "others": np.mean(inside[4:]) if has_others else np.nan,
        "efficiency": np.mean((scores["low"] <= efficiency) & (efficiency <= scores["high"])),
        "slopes by Wald": np.mean(np.abs(fit.params - truth[: len(ends)])[1:4] <= 1.96 * fit.bse[1:4]),
        "on a boundary": fit.boundary is not None,
        "refused": 0,
    }


def context_covered(rng, n=100):
    """StoNED's interval for a context variable that goes with an input, and that from regressing on it alone."""
    logs = rng.normal(0, 0.5, (n, 3))
    z = logs[:, 0] + rng.normal(0, 0.5, n)
    y = np.exp(logs @ SLOPES + 0.2 * z + rng.normal(0, 0.2, n) - np.abs(rng.normal(0, 0.4, n)))
    fit = pf.stoned("y ~ x1 + x2 + x3 | z", pd.DataFrame(np.exp(logs), columns=["x1", "x2", "x3"]).assign(y=y, z=z))
    (low, high), plain_error = fit.conf_int().loc["z"], np.sqrt(fit.ssr / (n - 2) / n / z.var())
    return {"slopes": low <= 0.2 <= high, "slopes by Wald": abs(fit.params["z"] - 0.2) <= 1.98 * plain_error}


if __name__ == "__main__":
    warnings.simplefilter("ignore", pf.FrontierWarning)
    samples, words, rows = int(sys.argv[1]) if sys.argv[1:] else 500, sys.argv[2:], {}
    trials = {name: partial(covered, design) for name, design in DESIGNS.items()}
    for name, trial in (trials | {"StoNED, 100 units": context_covered}).items():
        if not words or any(word in name for word in words):
            rng = np.random.default_rng(list(name.encode()))
            rows[name] = pd.DataFrame([trial(rng) for _ in range(samples)]).astype(float).mean()
    print((100 * pd.DataFrame(rows).T).round(1).to_string())
