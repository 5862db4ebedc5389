"""Dual-OCEM (Algorithm 2): how much the dual objective J moves when a variable is set to zero."""

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.ranking.elimination import Importance, Settings
from pyfrontier.ranking.problem import Problem
from pyfrontier.solvers import Solver
from pyfrontier.technology.ocem.frontier import OneClassFrontier, program
from pyfrontier.technology.ocem.hyperplanes import find_hyperplanes, with_ceilings
from pyfrontier.technology.ocem.tuning import CAPPED, column_scale

MU_SHARE = 0.01  # of mu_min. The paper tunes mu for prediction, and that ranks far worse: see docs/study.md


def importance(problem: Problem, candidates: Ints, settings: Settings) -> Importance:
    """Equation (7)."""
    if settings.scale:
        frontier, capped = fit_untuned(problem.z, problem.m, column_scale(problem.z), MU_SHARE, settings.solver)
        error = frontier.error()
    else:
        frontier, _, error, capped = settings.tuned(problem.z, problem.m)
    change = objective_changes(frontier, candidates) / frontier.objective
    return Importance(change**2, None, frontier.mu, frontier.nu, error, CAPPED if capped else "")


def fit_untuned(z: Floats, m: int, scale: Floats, mu_share: float, solver: Solver) -> tuple[OneClassFrontier, bool]:
    """Program (8) with no unit outside, which needs no split, and whether the outputs had to be capped."""
    planes = find_hyperplanes(z / scale, m, solver)
    if planes.mu_min == 0:
        raise DegenerateFitError("Every unit lies on the DEA frontier, so Dual-OCEM has no mu. Use method='consensus'.")
    capped = bool(planes.q.min() >= 0)
    if capped:
        planes = with_ceilings(planes, z / scale, m)
    return OneClassFrontier.fit(z, m, scale, planes, mu_share * planes.mu_min, 1 / (len(z) + 1), solver), capped


def objective_changes(frontier: OneClassFrontier, candidates: Ints) -> Floats:
    """Equation (13). With the dual solution held, w moves by the support vectors' change of features alone."""
    support = frontier.alpha > 0
    samples = (frontier.z[support] / frontier.scale)[None].repeat(len(candidates) + 1, 0)
    samples[np.arange(len(candidates)), :, candidates] = 0.0  # the last sample stays whole
    features = program(samples, frontier.planes, np.full(len(samples), frontier.mu), np.inf).features
    shift = np.einsum("i,kij->kj", frontier.alpha[support], features[:-1] - features[-1])
    return ((frontier.w + shift / 2) * shift).sum(axis=1)
