"""The Monte Carlo studies behind docs/study.md. Usage: python benchmarks/study.py"""

import numpy as np
import pandas as pd

import pyfrontier as pf
from pyfrontier.ranking.dual import objective_changes
from pyfrontier.ranking.elimination import Importance, Settings, eliminate
from pyfrontier.solvers import Solver
from pyfrontier.technology.ocem.frontier import OneClassFrontier
from pyfrontier.technology.ocem.hyperplanes import find_hyperplanes

SEED = 2027  # not one of those on which the methods were chosen


def dual_with_mu(share):
    """Dual-OCEM with mu fixed at a share of mu_min, and no outliers."""

    def importance(z, m, candidates, settings):
        planes = find_hyperplanes(z, m, settings.solver)
        fit = OneClassFrontier.fit(z, m, np.ones(z.shape[1]), planes, share * planes.mu_min, 1e-9, settings.solver)
        return Importance(objective_changes(fit, candidates) ** 2)

    def method(formula, data):
        m, settings = data.shape[1] - 1, Settings(np.random.default_rng(0), Solver().inside_loop())
        z = np.ascontiguousarray(data * np.r_[-np.ones(m), 1])
        return list(data.columns[eliminate(z, m, np.arange(m + 1) < m, importance, settings).order])

    return method


def show(title, table):
    print(f"\n{title}\n{(100 * table).round(1).to_string()}", flush=True)


if __name__ == "__main__":
    paper = pf.study(seed=SEED, progress=False)
    print(paper)
    show("Table 1", paper.table(1))
    for by in ("n", "inefficiency", "level", "function"):
        show(f"By {by}", paper.accuracy(["variables", by])["share"].unstack("method"))
    show("Figure 2", paper.figure2)
    print(paper.table(7))

    duals = {f"mu_min x {share}": dual_with_mu(share) for share in (1, 0.2, 0.01)}
    show("Dual-OCEM", pf.study(methods=duals, replications=25, seed=SEED, progress=False).accuracy()["share"].unstack())

    ours = ["shuffle", "dea", "regression", "elasticity", "consensus"]
    show("Our methods", pf.study(methods=ours, seed=SEED, progress=False).accuracy()[["share", "low", "high"]])
    methods = {"as printed": {"repeats": 1, "scale": False}} | dict(zip(ours, ours, strict=True))
    varied = pf.study("varied", methods, replications=200, seed=SEED, progress=False)
    shares = varied.accuracy("scenario")["share"].unstack().T.groupby(lambda scenario: scenario // 2).mean().T
    show("Varied designs", pd.concat([shares, shares.mean(axis=1).rename("mean")], axis=1))

    designs = [
        pf.Scenario(exponents, 50) for exponents in [(0.5,), (0.45, 0.35, 0.1), (0.3, 0.2, 0.15, 0.1, 0.05), (1.5,)]
    ]
    print(pf.frontier_study([*designs, pf.Scenario(n=50, noise=0.1)], replications=500, seed=SEED, progress=False))
