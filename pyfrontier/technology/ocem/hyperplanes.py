"""The hyperplanes of the feature map: the facets of the VRS frontier that the units face, from program (10)."""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_size
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import ON_FRONTIER, Points
from pyfrontier.technology.hull import Hull

NUDGE = 1e-6
PROBE = 10_000  # units


class Hyperplanes(NamedTuple):
    """The distinct hyperplanes p . z + q = 0."""

    p: Floats  # variables x hyperplanes
    q: Floats
    weight: Floats  # the root of how many units share it: merging equal features so leaves the optimum unchanged
    mu_min: float  # minus the largest distance from a unit to its hyperplane


def find_hyperplanes(z: Floats, m: int, solver: Solver) -> Hyperplanes:
    """Refuses units whose features would be too many. For large data a part, which has fewer facets, tells sooner."""
    parts = [z[:: len(z) // PROBE]] if len(z) >= 3 * PROBE else []
    for part in [*parts, z]:
        planes = _facets(part, m, solver)
        check_size(f"OCEM on {len(z):,} units", len(z) * len(planes.q), "Use a random sample of the units, or pf.dea.")
    return planes


def nudged(z: Floats, mean: Floats) -> Floats:
    """The units, moved a little toward the mean.

    At a vertex many hyperplanes are optimal. The nudge picks the one nearest to the mean, whatever the solver and the
    order of rows and columns. Small units get a smaller nudge, so that they keep their facet.
    """
    length = np.abs(z) @ np.ones((z.shape[1], 1))
    return z + NUDGE * np.minimum(length / np.abs(mean).sum(), 1) * (mean - z)


def _facets(z: Floats, m: int, solver: Solver) -> Hyperplanes:
    mean = z.sum(axis=0) / len(z)
    hull = Hull(z, m, "vrs", solver)
    prices = hull.project(nudged(z, mean), np.ones(z.shape), Points(z)).multipliers
    mu = np.einsum("ir,ir->i", prices[:, :-1], z) + prices[:, -1]
    i = mu.argmin()
    mu_min = mu[i] if mu[i] < -ON_FRONTIER * (prices[i, :-1] @ np.abs(z[i])) else 0.0
    distinct, counts = _merged(prices, np.concatenate([np.abs(mean), [1.0]]))
    return Hyperplanes(distinct[:, :-1].T.copy(), distinct[:, -1].copy(), np.sqrt(counts), float(mu_min))


def with_ceilings(planes: Hyperplanes, z: Floats, m: int) -> Hyperplanes:
    """Add the facets y <= max(y), which the VRS frontier has even if no unit faces them. Their q is negative."""
    p, q = np.c_[planes.p, np.eye(z.shape[1])[:, m:]], np.r_[planes.q, -z[:, m:].max(axis=0)]
    return Hyperplanes(np.ascontiguousarray(p), q, np.r_[planes.weight, np.ones(z.shape[1] - m)], planes.mu_min)


def _merged(prices: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Equal rows, to rounding, lie side by side once sorted by an arbitrary combination of their entries."""
    order = (prices @ (size * np.sqrt(np.arange(2, len(size) + 2)))).argsort()
    worth = prices.take(order, axis=0)
    differs = np.abs(worth[1:] - worth[:-1]) @ size > 1e-11 * (np.abs(worth[1:]) @ size)
    edges = np.concatenate([[True], differs, [True]]).nonzero()[0]
    return prices[order[edges[:-1]]], 1.0 * (edges[1:] - edges[:-1])
