"""Dual-OCEM (Algorithm 2): how much the dual objective J moves when a variable is set to zero."""

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.ranking.elimination import Importance, Settings
from pyfrontier.technology.ocem.frontier import OneClassFrontier, program
from pyfrontier.technology.ocem.tuning import CAPPED


def importance(z: Floats, m: int, candidates: Ints, settings: Settings) -> Importance:
    """Equation (7)."""
    frontier, _, error, capped = settings.tuned(z, m)
    change = objective_changes(frontier, candidates) / frontier.objective
    return Importance(change**2, None, frontier.mu, frontier.nu, error, CAPPED if capped else "")


def objective_changes(frontier: OneClassFrontier, candidates: Ints) -> Floats:
    """Equation (13). With the dual solution held, w moves by the support vectors' change of features alone."""
    support = frontier.alpha > 0
    samples = (frontier.z[support] / frontier.scale)[None].repeat(len(candidates) + 1, 0)
    samples[np.arange(len(candidates)), :, candidates] = 0.0  # the last sample stays whole
    features = program(samples, frontier.planes, np.full(len(samples), frontier.mu), np.inf).features
    shift = np.einsum("i,kij->kj", frontier.alpha[support], features[:-1] - features[-1])
    return ((frontier.w + shift / 2) * shift).sum(axis=1)
