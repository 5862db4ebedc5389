"""Simulations with a known truth, behind the tables of docs/calibration.md.

Usage: python benchmarks/calibration.py [STUDY ...], where `STUDIES` has the names. By default all run.
"""

import sys

import calibrate_intervals
import calibrate_panels
import calibrate_tests
import numpy as np
import pandas as pd
from trials import QUIET, draw, mean_over

import pyfrontier as pf


def stability_trial(seed):
    scenario = pf.Scenario((0.3, 0.2, 0.1), n=(50, 100)[seed % 2], level=(0.4, 0.8)[seed // 2 % 2])
    result = pf.rank("y ~ .", draw(scenario, seed)[1], **QUIET).bootstrap(40, seed=seed, **QUIET)
    names = scenario.input_names
    truth, bounds = np.arange(1, 5), result.intervals.loc[names]
    right = result.outranks.loc[names, names].to_numpy()[np.triu_indices(4, 1)]
    claimed, scores = np.maximum(right, 1 - right), {}
    for low, high in [(0.5, 0.7), (0.7, 0.9), (0.9, 1.01)]:
        band = (low <= claimed) & (claimed < high)
        scores |= {
            f"n {low}": band.sum(),
            f"claimed {low}": claimed[band].sum(),
            f"right {low}": np.heaviside(right[band] - 0.5, 0.5).sum(),
        }
    return {"covered": ((bounds["low"] <= truth) & (truth <= bounds["high"])).mean(), **scores}


def stability():
    row = mean_over(120, stability_trial)
    for low in (0.5, 0.7, 0.9):
        row[[f"claimed {low}", f"right {low}"]] /= row.pop(f"n {low}")
    return {"consensus": row}


def selection_trial(seed, scenario):
    kept = pf.select("y ~ .", draw(scenario, seed)[1], seed=seed, **QUIET).kept
    return {name: name in kept for name in scenario.input_names}


def selection():
    designs = {
        "independent": {},
        "correlated 0.7": {"correlation": 0.7},
        "sizes": {"sizes": 1.0},
        "noise": {"noise": 0.1},
    }
    return {
        (name, str(exponents)): mean_over(1000, selection_trial, pf.Scenario(exponents, **design))
        for name, design in designs.items()
        for exponents in [(0.45, 0.3), (0.45, 0.3, 0.15)]
    }


def outlier_trial(seed, scenario, planted):
    formula, data, _ = draw(scenario, seed)
    data.iloc[:planted] = data.iloc[0] * np.r_[4.0, np.ones(data.shape[1] - 1)]  # twins, with four times the output
    flagged = pf.outliers(formula, data, **QUIET).flagged
    return {"planted found": flagged[:planted].mean(), "others flagged": flagged[planted:].mean()}


def outliers():
    return {
        (sizes, planted): mean_over(200, outlier_trial, pf.Scenario(sizes=sizes), planted)
        for sizes in (0.0, 1.0)
        for planted in (0, 1, 3)
    }


def tree_trial(seed, features):
    banks = pf.load("banks").sample(frac=1, random_state=seed)
    tree = pf.efficiency_tree(
        "LNSUM + DBSUM + INCSUM ~ STEXP + FASUM + INPSUM", banks[:200], features=features or "raw"
    )
    new = tree.compare(banks[200:])
    miss = abs(new["class"] - (new["predicted"] if features else tree.to_frame()["class"].mode()[0]))
    return {"right": (miss == 0).mean(), "within one": (miss <= 1).mean()}


def tree():
    return {features or "commonest class": mean_over(300, tree_trial, features) for features in ("ratios", "raw", None)}


STUDIES = {
    run.__name__: run
    for run in (
        *calibrate_intervals.STUDIES,
        calibrate_panels.productivity_intervals,
        *calibrate_tests.STUDIES,
        stability,
        selection,
        outliers,
        tree,
    )
}

if __name__ == "__main__":
    for name in sys.argv[1:] or STUDIES:
        print(f"\n{name}\n{pd.DataFrame(STUDIES[name]()).T.astype(float).round(3).to_string()}", flush=True)
