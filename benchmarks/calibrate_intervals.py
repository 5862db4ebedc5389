"""How often the intervals of `bootstrap()` cover a known truth. calibration.py runs these studies."""

from functools import partial

import designs
import numpy as np
import pandas as pd
from trials import QUIET, mean_over

import pyfrontier as pf

SAMPLES = 20  # of each design
REPLICATIONS = 400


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
    x, y, distance = designs.draw(design, np.random.default_rng([seed, design.n, design.inputs, design.outputs]))
    fit = pf.dea(*table(x, y), orientation=design.orientation, **QUIET)
    truth = distance if design.orientation == "output" else 1 / distance

    def error(scores):
        return np.sqrt(np.mean(np.log(scores / truth) ** 2))

    found = {("DEA", "error"): error(fit.efficiency)}
    for method in methods:
        result = fit.bootstrap(REPLICATIONS, method=method, seed=seed, **QUIET)
        accuracy = {"width": np.log(result.high / result.low).median(), "error": error(result.corrected)}
        found |= {(method, name): value for name, value in (coverage(result, truth) | accuracy).items()}
    return found


def radial_study(chosen, methods=("calibrated", "smoothed", "subsample")):
    rows = pd.DataFrame({str(design): mean_over(SAMPLES, radial_trial, design, methods) for design in chosen})
    return {**rows, "mean": rows.mean(axis=1), "least": rows.min(axis=1)}


def intervals():
    return radial_study(designs.STANDARD)


def further_intervals():
    return radial_study(designs.FURTHER)


def confirming_intervals():
    return radial_study(designs.CONFIRMING)


# The other measures have no formula for their true scores, so the true technology is that of a large population.
POPULATION = 1000
MEASURED = [designs.STANDARD[k] for k in (2, 4, 5, 8, 11, 12, 14)]


def on_frontier(design, x, y, distance):
    return (x, y * distance[:, None]) if design.orientation == "output" else (x / distance[:, None], y)


def sample_and_population(design, rng):
    """The formula, a sample, and efficient units that include the sample's own targets."""
    x, y, distance = designs.draw(design._replace(n=design.n + POPULATION), rng)
    formula, sample = table(x[: design.n], y[: design.n])
    return formula, sample, table(*on_frontier(design, x, y, distance))[1]


def priced(verb, sides):
    def fit(formula, data, design):
        return verb(formula, data, prices={name: 1 / int(name[1:]) for name in data if name[0] in sides}, **QUIET)

    return fit


def opposite(design):
    return "input" if design.orientation == "output" else "output"


MEASURES = {
    "radial, other orientation": lambda f, data, design: pf.dea(f, data, orientation=opposite(design), **QUIET),
    "FDH": lambda f, data, design: pf.dea(f, data, rts="fdh", orientation=design.orientation, **QUIET),
    "OCEM": lambda f, data, design: pf.ocem(f, data, orientation=design.orientation, **QUIET),
    "directional": lambda f, data, design: pf.dea(f, data, **QUIET),
    "SBM": lambda f, data, design: pf.sbm(f, data, **QUIET),
    "Russell": lambda f, data, design: pf.russell(f, data, orientation=design.orientation, **QUIET),
    "additive": lambda f, data, design: pf.additive(f, data, **QUIET),
    "cost": priced(pf.cost_efficiency, "x"),
    "revenue": priced(pf.revenue_efficiency, "y"),
    "profit": priced(pf.profit_efficiency, "xy"),
}


def measure_trial(seed, name, design):
    formula, sample, population = sample_and_population(design, np.random.default_rng([seed, MEASURED.index(design)]))
    true_fit = MEASURES["FDH" if name == "OCEM" else name](formula, population, design)
    options = {"direction": "both"} if name == "directional" else {}
    truth = true_fit.ddf("both", sample)["delta"] if options else true_fit.predict(sample)
    result = MEASURES[name](formula, sample, design).bootstrap(REPLICATIONS, seed=seed, **options, **QUIET)
    return coverage(result, truth.to_numpy())


def over_designs(trial, chosen, samples=SAMPLES // 2):
    """The mean coverage, and that of the worst design."""
    rows = pd.DataFrame([mean_over(samples, trial, design) for design in chosen])
    return pd.concat([rows.mean(), rows.filter(regex="95%$").min().add_prefix("worst ")])


def measure_intervals():
    return {name: over_designs(partial(named, measure_trial, name), MEASURED) for name in MEASURES}


def named(trial, name, seed, design):
    return trial(seed, name, design)


STUDIES = (intervals, further_intervals, confirming_intervals, measure_intervals)
