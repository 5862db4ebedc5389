"""The errors of DEA, OCEM, SFA and StoNED where the truth is known: the tables in docs/choosing.md.

Usage: python benchmarks/which_frontier.py [REPLICATIONS]
"""

import sys
import warnings
from functools import partial

import pyfrontier as pf

three = partial(pf.Scenario, (0.45, 0.3, 0.15))
DESIGNS = {
    "No noise, 1 input": pf.Scenario((0.5,)),
    "No noise": three(),
    "No noise, 30 units": three(n=30),
    "No noise, fixed proportions": three(technology="leontief"),
    "No noise, a capacity limit": three(technology="capacity"),
    "No noise, 2 outputs": three(outputs=2),
    "No noise, increasing returns": pf.Scenario((0.6, 0.4, 0.3)),
    "5% noise": three(noise=0.05),
    "10% noise": three(noise=0.1),
    "20% noise": three(noise=0.2),
    "10% noise, 30 units": three(n=30, noise=0.1),
    "10% noise, 300 units": three(n=300, noise=0.1),
    "10% noise, fixed proportions": three(technology="leontief", noise=0.1),
    "10% noise, a capacity limit": three(technology="capacity", noise=0.1),
    "20% noise, fixed proportions, 300 units": three(n=300, technology="leontief", noise=0.2),
}


def show(table, form):
    print("| Design |", " | ".join(table), "|")
    for name, row in zip(DESIGNS, table.to_numpy(), strict=True):
        least = min(value for value in row if value == value)
        cells = ["" if v != v else f"**{v:{form}}**" if v == least else f"{v:{form}}" for v in row]
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    warnings.simplefilter("ignore", pf.FrontierWarning)
    methods, replications = ["dea", "ocem", "sfa", "translog", "stoned"], int(sys.argv[1]) if sys.argv[1:] else 100
    study = pf.frontier_study(list(DESIGNS.values()), methods=methods, replications=replications, n_jobs=1)
    show(study.score_errors, ".3f")
    ratios = study.ratios
    show(ratios["ratio"].unstack("method", sort=False), ".2f")
    print("Half-widths of the ratios' intervals:", (ratios["high"] / ratios["ratio"] - 1).describe().round(2).to_dict())
    print(study.failures.value_counts())
