"""The simulations behind docs/tests.md. benchmarks/calibration.py runs them."""

import numpy as np
import pandas as pd
from scipy import stats
from trials import QUIET, draw, mean_over

import pyfrontier as pf


def returns_trial(seed, scenario, wasted):
    formula, data, truth = draw(scenario, seed)
    if wasted == "inputs":  # put each unit on the frontier, and then inflate its inputs
        data = data.mul(truth, axis=0)
    sides = ("both", "input", "output")
    tests = {side: pf.rts_test(formula, data, orientation=side, replications=99, seed=seed, **QUIET) for side in sides}
    data["half"] = np.arange(len(data)) % 2
    tests["group_test"] = pf.group_test(formula, data, group="half", replications=99, seed=seed, **QUIET)
    return {name: test.pvalue <= 0.05 for name, test in tests.items()}


def returns():
    return {
        (total, wasted, inputs): mean_over(200, returns_trial, pf.Scenario((total / inputs,) * inputs), wasted)
        for total in (1.0, 0.7)
        for wasted in ("outputs", "inputs")
        for inputs in (1, 2)
    }


def second_stage_trial(seed, n, algorithm):
    """The design of Simar and Wilson (2007): distance = 0.5 + 0.5 z + a standard normal, truncated at 1."""
    rng = np.random.default_rng(seed)
    z, x = rng.normal(2, 2, n), rng.uniform(6, 16, n)
    distance = stats.truncnorm.rvs(0.5 - 0.5 * z, np.inf, 0.5 + 0.5 * z, random_state=rng)
    data = pd.DataFrame({"y": x**0.75 / distance, "x": x, "z": z, "idle": rng.normal(size=n)})
    options = {"algorithm": algorithm, "orientation": "output", "replications": 500, "seed": seed}
    fit = pf.second_stage("y ~ x | z + idle", data, **options, **QUIET)
    low, high = fit.conf_int().loc["z"]
    return {"bias": fit.params["z"] - 0.5, "covered": low <= 0.5 <= high, "idle rejected": fit.pvalues["idle"] <= 0.05}


def second_stage():
    return {
        (algorithm, n): mean_over(200, second_stage_trial, n, algorithm) for algorithm in (1, 2) for n in (100, 400)
    }


STUDIES = (returns, second_stage)
