"""Dual-OCEM (Algorithm 2): how much the dual objective J moves when a variable is set to zero."""

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.ranking.elimination import Importance, Settings
from pyfrontier.technology.ocem.frontier import OneClassFrontier, program
from pyfrontier.technology.ocem.tuning import CAPPED


def importance(z: Floats, m: int, candidates: Ints, settings: Settings) -> Importance:
    """Equation (7)."""
    machine, _, error, capped = settings.tuned(z, m)
    change = objective_changes(machine, candidates) / machine.objective
    return Importance(change**2, None, machine.mu, machine.nu, error, CAPPED * capped)


def objective_changes(machine: OneClassFrontier, candidates: Ints) -> Floats:
    """Equation (13). With the dual solution held, w moves by the support vectors' change of features alone."""
    support = machine.alpha > 0
    samples = (machine.z[support] / machine.scale)[None].repeat(len(candidates) + 1, 0)
    samples[np.arange(len(candidates)), :, candidates] = 0.0  # the last sample stays whole
    features = program(samples, machine.planes, np.full(len(samples), machine.mu), np.inf).features
    shift = np.einsum("i,kij->kj", machine.alpha[support], features[:-1] - features[-1])
    return ((machine.w + shift / 2) * shift).sum(axis=1)
