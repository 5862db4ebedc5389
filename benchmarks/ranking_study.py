"""The figures of docs/study.md on our ranking methods, and of docs/calibration.md on close calls.

Usage: python benchmarks/ranking_study.py [SECTION ...]
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

import pyfrontier as pf
from pyfrontier.simulation.designs import DESIGNS

sys.path.append(str(Path(__file__).parents[1]))  # for the data that the tests define
from tests.bundled import FORMULAS

SEED = 2028  # not one of those on which the methods were chosen
QUIET = {"progress": False, "n_jobs": 1}
OURS = {name: name for name in ("shuffle", "dea", "regression", "elasticity", "consensus")}


def paper():
    return pf.study("paper", OURS, replications=40, seed=SEED, **QUIET).accuracy()[["share", "low", "high"]]


def by_design(name, replications):
    """Each design has two scenarios, with 50 and 100 units."""
    methods = {"as printed": {"repeats": 1, "scale": False}, **OURS}
    runs = pf.study(name, methods, replications=replications, seed=SEED, **QUIET).to_frame()
    shares = runs.assign(design=runs["scenario"] // 2).pivot_table("right", "method", "design", sort=False)
    return shares.assign(mean=shares.mean(axis=1), margin=1.96 * runs.groupby("method")["right"].sem())


def varied():
    return by_design("varied", 300)


def kinked():
    return by_design("kinked", 200)


def copies():
    """How often a copy of a real input, times log-normal noise, comes last."""
    rng, rows = np.random.default_rng(SEED), []
    for name, formula in FORMULAS.items():
        data, inputs = pf.load(name), formula.split(" ~ ")[1].split(" + ")
        for noise in (0.1, 0.25, 0.5):
            for draw in range(60):
                copy = data[inputs[draw % len(inputs)]] * rng.lognormal(0, noise, len(data))
                ranking = pf.rank(f"{formula} + copy", data.assign(copy=copy), method="shuffle", **QUIET)
                rows.append((name, noise, ranking.order[-1] == "copy"))
    return pd.DataFrame(rows, columns=["set", "noise", "last"]).pivot_table("last", "noise", "set", margins=True)


def false_copies():
    """How often a real input of exponent 0.15, correlated with one other input alone, is taken for a copy."""
    rng, rows = np.random.default_rng(SEED), []
    for n in (50, 200):
        for correlation in (0.7, 0.9):
            for _ in range(100):
                logs = 0.35 * rng.normal(size=(n, 4))
                logs[:, 2] = correlation * logs[:, 0] + np.sqrt(1 - correlation**2) * logs[:, 2]
                y = np.exp(logs @ [0.45, 0.3, 0.15, 0]) / (1 + 0.4 * np.abs(rng.normal(size=n)))
                data = pd.DataFrame(np.exp(logs), columns=["x1", "x2", "x3", "a"]).assign(y=y)
                importance = pf.rank("y ~ .", data, method="shuffle", **QUIET).to_frame()["importance"]
                rows.append((n, correlation, (importance == 0).any()))
    return pd.DataFrame(rows, columns=["n", "correlation", "removed"]).pivot_table("removed", "n", "correlation")


def close_calls():
    """How often neighbours are marked, and how often they are in their true order when they are and are not."""
    rng, rows = np.random.default_rng(SEED), []
    for name, scenarios in DESIGNS.items():
        for scenario in np.resize(scenarios, 408):
            data = pd.DataFrame(np.hstack(scenario.draw(rng)[:2]), columns=scenario.input_names + scenario.output_names)
            ranking = pf.rank(f"{' + '.join(scenario.output_names)} ~ .", data, **QUIET)
            truth, close = scenario.importance("inputs"), ranking.too_close
            rows += [(name, (j, k) in close, truth[j] > truth[k]) for j, k in pairwise(ranking.order)]
    pairs = pd.DataFrame(rows, columns=["designs", "marked", "right"])
    return pairs.pivot_table("right", "designs", "marked").assign(share=pairs.groupby("designs")["marked"].mean())


SECTIONS = {run.__name__: run for run in (paper, varied, kinked, copies, false_copies, close_calls)}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        print(f"\n{section}\n{(100 * SECTIONS[section]()).round(1).to_string()}", flush=True)
