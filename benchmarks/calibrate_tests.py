"""The level and power of the tests, and the coverage of the second stage. calibration.py runs these studies.

A study has two rows for each case: one pools the standard designs, and one the further ones. In a case marked "false"
the null hypothesis is false.
"""

from functools import cache

import designs
import numpy as np
import pandas as pd
import statsmodels.api as sm
from calibrate_intervals import table
from scipy import stats
from trials import QUIET, mean_over

import pyfrontier as pf

SAMPLES = {"standard": (designs.STANDARD, 6), "further": (designs.FURTHER, 4)}  # of each design
HOMOGENEOUS = ("cobb-douglas", "ces", "linear", "leontief", "irrelevant", "nested")  # `returns` is their degree


class Sample:
    """Units from a design, whose log distances `waste` a case may replace before it asks for the `data`."""

    def __init__(self, design, seed):
        self.design, self.rng = design, np.random.default_rng([seed, *str(design).encode()])
        self.x, self.y, self.drawn = designs.draw(design, self.rng)
        self.waste = np.log(self.drawn)
        # The log size of the side that does not waste, and the log share of the first input.
        size = np.log((self.x if design.orientation == "output" else self.y).sum(axis=1))
        self.size, self.mix = stats.zscore(size), np.log(self.x[:, 0] / self.x.sum(axis=1))

    def data(self, **columns):
        factor = (np.exp(self.waste) / self.drawn)[:, None]
        x, y = (self.x, self.y / factor) if self.design.orientation == "output" else (self.x * factor, self.y)
        formula, data = table(x, y)
        return formula, data.assign(**columns)

    def shares(self, *cuts):
        """Random groups, cut at these shares of the units."""
        return np.digitize(self.rng.permutation(self.design.n) / self.design.n, cuts)


def study(trial, cases, applies=lambda design, case: True):
    rows = {}
    for case in cases:
        for name, (chosen, samples) in SAMPLES.items():
            samples = samples // 2 if case.startswith("false") else samples  # power needs less precision
            found = [mean_over(samples, trial, design, case) for design in chosen if applies(design, case)]
            if found:
                rows[case, name] = pd.concat([pd.Series({"samples": samples * len(found)}), pd.DataFrame(found).mean()])
    return rows


RETURNS_CASES = {  # the null, and the true returns to scale
    "true crs": ("crs", 1.0),
    "true drs, at crs": ("drs", 1.0),
    "true irs, at crs": ("irs", 1.0),
    "false crs, returns 0.8": ("crs", 0.8),
    "false crs, not homogeneous": ("crs", None),
}


def returns_applies(design, case):
    return (design.technology in HOMOGENEOUS) == (RETURNS_CASES[case][1] is not None)


def returns_trial(seed, design, case):
    null, returns = RETURNS_CASES[case]
    formula, data = Sample(design._replace(returns=returns or design.returns), seed).data()
    options = {"null": null, "replications": 99, "seed": seed, **QUIET}
    methods = ("calibrated", "smoothed") if null == "crs" else ("calibrated",)
    return {method: pf.rts_test(formula, data, method=method, **options).pvalue <= 0.05 for method in methods}


def returns():
    return study(returns_trial, RETURNS_CASES, returns_applies)


GROUPINGS = {
    "a sixth against the rest": lambda sample: sample.shares(1 / 6),
    "four of unlike number": lambda sample: sample.shares(0.1, 0.3, 0.6),
    "largest third": lambda sample: sample.size > np.quantile(sample.size, 2 / 3),
    "largest third, other orientation": lambda sample: sample.size > np.quantile(sample.size, 2 / 3),
    "oddest third in mix": lambda sample: (odd := abs(sample.mix - np.median(sample.mix))) > np.quantile(odd, 2 / 3),
    "false: a half wastes 1.6 times": lambda sample: sample.shares(1 / 2),
    "false: largest third wastes 1.6 times": lambda sample: sample.size > np.quantile(sample.size, 2 / 3),
}


def groups_apply(design, case):
    if "other orientation" in case and design.technology not in HOMOGENEOUS:
        return False  # its true scores then depend on size
    return not ("third" in case and design.by_size) and not ("mix" in case and design.inputs == 1)


def groups_trial(seed, design, case):
    sample = Sample(design, seed)
    group = 1 * GROUPINGS[case](sample)
    if case.startswith("false"):
        sample.waste *= 1.6**group
    is_output = (design.orientation == "output") != ("other orientation" in case)
    options = {"orientation": "output" if is_output else "input", "replications": 999, "seed": seed, **QUIET}
    return {
        method: pf.group_test(*sample.data(group=group), group="group", method=method, **options).pvalue <= 0.05
        for method in ("calibrated", "permutation")
    }


def groups():
    return study(groups_trial, GROUPINGS, groups_apply)


def truncated_normal(mean, sigma, floor, rng):
    return stats.truncnorm.rvs((floor - mean) / sigma, np.inf, mean, sigma, random_state=rng)


def simar_wilson(sample, z):
    """The log distances in the design of Simar and Wilson (2007), whose regressor is 2 + 2 z."""
    return np.log(truncated_normal(1.5 + z, 1.0, 1.0, sample.rng))


WASTE = {  # as a function of a standard normal regressor z
    "scaled by z": lambda sample, z: sample.waste * np.exp(0.3 * z),
    "scaled by size": lambda sample, z: sample.waste * np.exp(0.3 * sample.size),
    "long tail": lambda sample, z: 3 * sample.waste * np.exp(0.3 * z),
    "Simar and Wilson's": simar_wilson,
    "false: moved by 0.2": lambda sample, z: sample.waste + 0.2 * (z > 0),
}
TERMS = ["z", "size", "rare"]


def with_setting(design, seed, case):
    """The sample, and three regressors: z, the size, and a dummy with no effect that a sixth of the units have."""
    sample = Sample(design, seed)
    z = sample.rng.normal(size=design.n)
    sample.waste = WASTE[case](sample, z)
    return sample, pd.DataFrame({"z": z, "size": sample.size, "rare": 1 - sample.shares(1 / 6)})


@cache
def true_coefficients(design, case, model):
    """The regression on the true distances of a great many units."""
    sample, setting = with_setting(design._replace(n=100_000), 0, case)
    x = sm.add_constant(setting).to_numpy()
    if model == "fractional":
        return sm.GLM(np.exp(-sample.waste), x, sm.families.Binomial()).fit().params
    return np.linalg.lstsq(x, sample.waste)[0]


def second_stage_trial(seed, design, case):
    model, waste = case.split(", ")
    sample, setting = with_setting(design, seed, waste)
    formula, data = sample.data(**setting)
    options = {"model": model, "orientation": design.orientation, "seed": seed, **QUIET}
    fit = pf.second_stage(f"{formula} | {' + '.join(TERMS)}", data, **options)
    (low, high), truth = fit.conf_int().to_numpy().T, true_coefficients(design, waste, model)
    covered = dict(zip(["intercept", *TERMS], (low <= truth) & (truth <= high), strict=True))
    return {**covered, "effect found": fit.pvalues["size" if "size" in waste else "z"] <= 0.05}


def second_stage():
    cases = [f"log-linear, {waste}" for waste in WASTE if not waste.startswith("false")]
    return study(second_stage_trial, [*cases, "fractional, scaled by z"])


def separability_trial(seed, design, case):
    sample, setting = with_setting(design, seed, case)
    formula, data = sample.data(**setting)
    options = {"orientation": design.orientation, "replications": 99, "seed": seed, **QUIET}
    test = pf.separability_test(f"{formula} | {'size' if 'size' in case else 'z'}", data, **options)
    return {"rejected": test.pvalue <= 0.05}


def separability():
    return study(separability_trial, [case for case in WASTE if case != "long tail"])


def truncated_trial(seed, n, algorithm):
    """The design of Simar and Wilson (2007): distance = 0.5 + 0.5 z + a standard normal, truncated at 1."""
    rng = np.random.default_rng(seed)
    z, x = rng.normal(2, 2, n), rng.uniform(6, 16, n)
    distance = truncated_normal(0.5 + 0.5 * z, 1.0, 1.0, rng)
    data = pd.DataFrame({"y": x**0.75 / distance, "x": x, "z": z, "idle": rng.normal(size=n)})
    options = {"algorithm": algorithm, "orientation": "output", "replications": 500, "seed": seed}
    fit = pf.second_stage("y ~ x | z + idle", data, **options, **QUIET)
    low, high = fit.conf_int().loc["z"]
    return {"bias": fit.params["z"] - 0.5, "covered": low <= 0.5 <= high, "idle rejected": fit.pvalues["idle"] <= 0.05}


def truncated():
    return {(algorithm, n): mean_over(200, truncated_trial, n, algorithm) for algorithm in (1, 2) for n in (100, 400)}


STUDIES = (returns, groups, second_stage, separability, truncated)
