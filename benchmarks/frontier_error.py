"""The figures of docs/ocem.md: how far each estimator's log efficiency is from the truth.

python benchmarks/frontier_error.py [--samples 100] [--seed 1] [--random 200]
"""

import argparse

import numpy as np
import pandas as pd
from designs import CONFIRMING, FURTHER, STANDARD, Design, draw

import pyfrontier as pf

LISTS = {"standard": STANDARD, "further": FURTHER, "confirming": CONFIRMING}
ESTIMATORS = {"DEA": (pf.dea, {}), "OCEM": (pf.ocem, {}), "paper": (pf.ocem, {"method": "paper"})}


def errors(design: Design, rng: np.random.Generator) -> dict[str, float]:
    """Each estimator's root mean squared error of log efficiency on one sample; NaN if it finds no frontier."""
    x, y, distance = draw(design, rng)
    inputs, outputs = [f"x{k}" for k in range(design.inputs)], [f"y{k}" for k in range(design.outputs)]
    formula, data = f"{' + '.join(outputs)} ~ {' + '.join(inputs)}", pd.DataFrame(np.c_[x, y], columns=inputs + outputs)
    truth = distance if design.orientation == "output" else 1 / distance
    found = {}
    for name, (estimator, options) in ESTIMATORS.items():
        try:
            efficiency = estimator(formula, data, orientation=design.orientation, n_jobs=1, **options).efficiency
        except pf.FrontierError:
            efficiency = np.nan
        with np.errstate(divide="ignore"):
            error = np.sqrt(np.mean(np.log(efficiency / truth) ** 2))
        found[name] = error if np.isfinite(error) else np.nan
    return found


def random_design(rng: np.random.Generator) -> Design:
    """Any mixture of the features of the listed designs whose frontier is defined and positive."""
    listed = [*STANDARD, *FURTHER, *CONFIRMING]
    while True:
        design = Design(*(listed[rng.integers(len(listed))][field] for field in range(len(Design._fields))))
        if design.inputs == 1 and (design.technology in ("irrelevant", "nested") or design.spread == "zeros"):
            continue
        # On a plateau, a unit's true distance along its inputs is not the one that was drawn.
        if design.technology in ("capacity", "saturating") and design.orientation == "input":
            continue
        with np.errstate(all="ignore"):
            if all((draw(design, rng)[1] > 0).all() for _ in range(50)):
                return design


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--random", type=int, default=200, help="random designs, with a tenth of the samples each")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    for name, designs in LISTS.items():
        rows = {}
        for design in designs:
            samples = pd.DataFrame([errors(design, rng) for _ in range(options.samples)])
            rows[str(design)] = {**samples.mean(), **samples[["OCEM", "paper"]].isna().sum().add_suffix(" failed")}
        table = pd.DataFrame(rows).T
        table.loc["mean"] = table.mean()
        table["OCEM / DEA"], table["paper / DEA"] = table["OCEM"] / table["DEA"], table["paper"] / table["DEA"]
        print(f"{name}\n{table.round(3).to_string()}\n")
    designs, samples = [random_design(rng) for _ in range(options.random)], max(options.samples // 10, 1)
    means = {str(design): pd.DataFrame([errors(design, rng) for _ in range(samples)]).mean() for design in designs}
    table = pd.DataFrame(means).T
    ratios = table["OCEM"] / table["DEA"]
    print("random", table.mean().round(3).to_string(), sep="\n")
    print("\nThe worst of OCEM / DEA", ratios.nlargest(12).round(2).to_string(), sep="\n")


if __name__ == "__main__":
    main()
