"""How often the intervals of `bootstrap()` cover a known truth. calibration.py runs these studies."""

import zlib
from functools import partial

import designs
import numpy as np
import pandas as pd
from trials import QUIET, mean_over

import pyfrontier as pf


def generator(seed, design):
    return np.random.default_rng([seed, zlib.crc32(str(design).encode())])


def table(x, y):
    """The formula and the data."""
    inputs, outputs = ([f"{side}{k + 1}" for k in range(part.shape[1])] for side, part in (("x", x), ("y", y)))
    return f"{' + '.join(outputs)} ~ {' + '.join(inputs)}", pd.DataFrame(np.c_[x, y], columns=inputs + outputs)


def coverage(result, truth, geometric=False):
    """Of the units at two levels, and of their mean."""

    def covers(ends, value):
        return (ends["low"] - 1e-9 <= value) & (value <= ends["high"] + 1e-9)

    known = np.isfinite(truth) & result.low.notna().to_numpy()
    mean = np.exp(np.log(truth[known]).mean()) if geometric else truth[known].mean()
    return {
        "95%": covers(result.conf_int(), truth)[known].mean(),
        "80%": covers(result.conf_int(0.8), truth)[known].mean(),
        "mean": covers(result.weighted_mean(known), mean),
    }


def radial_trial(seed, design, methods):
    x, y, distance = designs.draw(design, generator(seed, design))
    fit = pf.dea(*table(x, y), orientation=design.orientation, **QUIET)
    truth = distance if design.orientation == "output" else 1 / distance

    def error(scores):
        return np.sqrt(np.mean(np.log(scores / truth) ** 2))

    found = {("DEA", "error"): error(fit.efficiency)}
    for method in methods:
        result = fit.bootstrap(method=method, seed=seed, **QUIET)
        accuracy = {"width": np.log(result.high / result.low).median(), "error": error(result.corrected)}
        found |= {(method, name): value for name, value in (coverage(result, truth) | accuracy).items()}
    return found


def radial_study(chosen, samples, methods=("calibrated",)):
    rows = pd.DataFrame({str(design): mean_over(samples, radial_trial, design, methods) for design in chosen})
    return {**rows, "mean": rows.mean(axis=1), "least": rows.min(axis=1)}


def intervals():
    return radial_study(designs.STANDARD, 20, ("calibrated", "smoothed", "subsample"))


def further_intervals():
    return radial_study(designs.FURTHER + designs.CONFIRMING, 8)


def random_intervals():
    return radial_study(designs.at_random(40, np.random.default_rng(2027)), 8)


# Other measures. Their true scores depend on how far the technology reaches past the sample, so there are two truths:
# the hull of 1,000 efficient units of the same population, and the formula, which goes on for ever.
POPULATION = 1000
MEASURED = [designs.STANDARD[k] for k in (2, 4, 5, 8, 11, 12, 14)] + [designs.FURTHER[k] for k in (2, 9, 11)]


def largest_step(capacity, x, y, less_x, more_y):
    """That keeps the norm of y + step * more_y within the capacity of x - step * less_x, by bisection."""
    low, high = np.full(len(x), -0.99), np.full(len(x), 0.999 if less_x.any() else 50.0)
    for _ in range(40):
        step = (low + high)[:, None] / 2
        with np.errstate(invalid="ignore"):  # below its set-up cost, a unit makes nothing
            inside = np.linalg.norm(y + step * more_y, axis=1) <= capacity(x - step * less_x)
        low, high = np.where(inside, step[:, 0], low), np.where(inside, high, step[:, 0])
    return low


def priced(verb, sides):
    def fit(formula, data, orientation):
        prices = {name: (1 if name[0] == "x" else 3) / int(name[1:]) for name in data if name[0] in sides}
        return verb(formula, data, prices=prices, **QUIET)

    return fit


OPPOSITE = {"input": "output", "output": "input"}
MEASURES = {
    "radial, other orientation": lambda f, data, side: pf.dea(f, data, orientation=OPPOSITE[side], **QUIET),
    "FDH": lambda f, data, side: pf.dea(f, data, rts="fdh", orientation=side, **QUIET),
    "OCEM": lambda f, data, side: pf.ocem(f, data, orientation=side, **QUIET),
    "directional": lambda f, data, side: pf.dea(f, data, **QUIET),
    "SBM": lambda f, data, side: pf.sbm(f, data, **QUIET),
    "Russell": lambda f, data, side: pf.russell(f, data, **QUIET),
    "additive": lambda f, data, side: pf.additive(f, data, **QUIET),
    "cost": priced(pf.cost_efficiency, "x"),
    "revenue": priced(pf.revenue_efficiency, "y"),
    "profit": priced(pf.profit_efficiency, "xy"),
}


def truth_by_formula(name, design, x, y):
    def step(less_x, more_y):
        return largest_step(lambda x: designs.capacities(design, x)[:, 0], x, y, less_x, more_y)

    if name == "directional":
        return step(x, y)
    return 1 - step(x, 0 * y) if design.orientation == "output" else 1 + step(0 * x, y)


def measure_trial(name, seed, design):
    x, y, distance = designs.draw(design._replace(n=design.n + POPULATION), generator(seed, design))
    formula, sample = table(x[: design.n], y[: design.n])
    efficient = (x, y * distance[:, None]) if design.orientation == "output" else (x / distance[:, None], y)
    true_fit = MEASURES["FDH" if name == "OCEM" else name](formula, table(*efficient)[1], design.orientation)
    options = {"direction": "both"} if name == "directional" else {}
    truth = true_fit.ddf("both", sample)["delta"] if options else true_fit.predict(sample)
    result = MEASURES[name](formula, sample, design.orientation).bootstrap(seed=seed, **options, **QUIET)
    found = coverage(result, truth.to_numpy())
    if name in ("directional", "radial, other orientation"):
        endless = coverage(result, truth_by_formula(name, design, x[: design.n], y[: design.n]))
        found |= {f"formula, {figure}": value for figure, value in endless.items()}
    return found


def metafrontier_trial(gap, seed, design):
    """Two groups of half the units each. The second's frontier is `gap` times the first's, and only its units count."""
    x, y, _ = designs.draw(design, generator(seed, design))
    ratio = np.where(np.arange(design.n) % 2, gap, 1.0)
    x, y = (x, y * ratio[:, None]) if design.orientation == "output" else (x / ratio[:, None], y)
    formula, data = table(x, y)
    data["group"] = np.arange(design.n) % 2
    fit = pf.metafrontier(formula, data, group="group", orientation=design.orientation, **QUIET)
    return coverage(fit.bootstrap(seed=seed, **QUIET), np.where(data["group"], ratio, np.nan))


def over_designs(trial, chosen, samples=4):
    """The mean coverage, and that of the worst design."""
    rows = pd.DataFrame([mean_over(samples, trial, design) for design in chosen])
    return pd.concat([rows.mean(), rows.filter(regex="95%$").min().add_prefix("worst ")])


def measure_intervals():
    return {name: over_designs(partial(measure_trial, name), MEASURED) for name in MEASURES}


def metafrontier_intervals():
    return {f"gap {gap}": over_designs(partial(metafrontier_trial, gap), MEASURED) for gap in (0.8, 1.0)}


STUDIES = (intervals, further_intervals, random_intervals, measure_intervals, metafrontier_intervals)
