"""The Monte Carlo studies behind docs/study.md. Usage: python benchmarks/study.py"""

import numpy as np

import pyfrontier as pf
from pyfrontier.ranking.dual import fit_untuned, objective_changes
from pyfrontier.ranking.elimination import Importance, Settings, eliminate
from pyfrontier.ranking.problem import Problem
from pyfrontier.solvers import Solver

SEED = 2027  # not one of those on which the methods were chosen


def dual_with_mu(share):
    """Dual-OCEM with mu fixed at a share of mu_min, and no outliers."""

    def importance(problem, candidates, settings):
        fit, _ = fit_untuned(problem.z, problem.m, np.ones(problem.z.shape[1]), share, settings.solver)
        return Importance(objective_changes(fit, candidates) ** 2)

    def method(formula, data):
        m, settings = data.shape[1] - 1, Settings(np.random.default_rng(0), Solver().inside_loop())
        z = np.ascontiguousarray(data * np.r_[-np.ones(m), 1])
        problem = Problem.without_roles(z, m, np.arange(m + 1) < m)
        return list(data.columns[eliminate(problem, importance, settings).order])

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
