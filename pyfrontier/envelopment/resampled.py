"""Scores against many small technologies at once, as bootstraps and permutation tests need."""

import numpy as np

from pyfrontier.arrays import Bools, Floats
from pyfrontier.envelopment.hull import FEW, Hull
from pyfrontier.envelopment.technology import ray
from pyfrontier.solvers import Solver


def farrell_against(samples: Floats, z: Floats, m: int, rts: str, scaled: Bools, solver: Solver) -> Floats:
    """The Farrell efficiency of the units z[k] against the hull of samples[k], for each k."""
    if samples.shape[1] > 2 * FEW:  # each is large enough to be worth its own sieve
        return np.array([Hull(s, m, rts, solver).farrell(units, scaled) for s, units in zip(samples, z, strict=True)])
    hull, (count, n, d) = Hull(samples, m, rts, solver), z.shape
    units = z.reshape(-1, d)
    delta = hull.project(*ray(units, scaled), hull.size(units), sample=np.arange(count).repeat(n)).objective
    return hull.as_farrell(delta, scaled).reshape(count, n)
