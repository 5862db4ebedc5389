"""The figures of docs/study.md on our ranking methods, and of docs/calibration.md on close calls.

Usage: python benchmarks/ranking_study.py [SECTION ...]
"""

import sys
from functools import partial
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
MEMBERS = ["shuffle", "dea", "elasticity"]
REPLICATIONS = {"paper": 25, "varied": 250, "kinked": 125}


def trial(scenario, rng):
    """Each method's share of inputs in their right place, and what became of the consensus's neighbours."""
    inputs, truth = scenario.input_names, scenario.importance("inputs")
    data = pd.DataFrame(np.hstack(scenario.draw(rng)[:2]), columns=inputs + scenario.output_names)
    formula, seed = f"{' + '.join(scenario.output_names)} ~ .", int(rng.integers(2**31))
    consensus = pf.rank(formula, data, seed=seed, **QUIET)
    steps = consensus.steps
    removed = {name: steps["variable"][steps["removed"] & (steps["method"] == name)].tolist() for name in MEMBERS}
    orders = {name: [*(set(inputs) - set(gone)), *reversed(gone)] for name, gone in removed.items()}
    orders["regression"] = pf.rank(formula, data, method="regression", seed=seed, **QUIET).order
    orders["consensus"], close = consensus.order, consensus.too_close
    pairs = [((j, k) in close, truth[j] > truth[k]) for j, k in pairwise(consensus.order)]
    return {name: np.equal(order, inputs).mean() for name, order in orders.items()}, pairs


def accuracy(name):
    """By the number of inputs in the paper's scenarios, and otherwise by design, each with 50 and 100 units."""
    rng, shares, pairs = np.random.default_rng(SEED), [], []
    for number, scenario in enumerate(DESIGNS[name]):
        for _ in range(REPLICATIONS[name]):
            right, neighbours = trial(scenario, rng)
            shares.append({"design": len(scenario.input_names) if name == "paper" else number // 2, **right})
            pairs += neighbours
    shares, pairs = pd.DataFrame(shares).set_index("design"), pd.DataFrame(pairs, columns=["marked", "right"])
    print(f"\n{name}: {pairs['marked'].mean():.1%} of neighbours marked as close; in their true order:")
    print(pairs.groupby("marked")["right"].mean().round(3).to_string())
    table = shares.groupby("design").mean().T
    return table.assign(mean=shares.mean(), margin=1.96 * shares.sem())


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


SECTIONS = {name: partial(accuracy, name) for name in DESIGNS} | {"copies": copies, "false_copies": false_copies}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        print(f"\n{section}\n{(100 * SECTIONS[section]()).round(1).to_string()}", flush=True)
