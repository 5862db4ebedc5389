"""The figures of docs/ocem.md: how far each estimator's log efficiency is from the truth.

python benchmarks/frontier_error.py [--samples 100] [--seed 1]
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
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


if __name__ == "__main__":
    main()
