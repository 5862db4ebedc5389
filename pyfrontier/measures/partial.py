"""Partial frontiers, which outliers move little.

They start from the score that each comparable unit would give as sole peer. FDH takes the best of those scores.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pyfrontier.core.arrays import Columns, Floats
from pyfrontier.measures.radial import Oriented
from pyfrontier.technology.base import Points, Technology
from pyfrontier.technology.free_disposal import FreeDisposalHull


@dataclass(frozen=True, eq=False)
class Partial(Oriented):
    """A `statistic` of a unit's sorted radial distances to the units that it can be compared with."""

    statistic: Callable[[Floats], float]

    title = "Efficiency against a partial frontier"
    projects = False

    def evaluate(self, technology: Technology, points: Points) -> Columns:
        units = FreeDisposalHull(technology.z, technology.m, technology.solver)
        delta, comparable = units.peer_statistic(points, self.scaled, self.statistic)
        return {"efficiency": units.as_farrell(delta, self.scaled), "comparable": comparable}


def expected_best(m: int, distances: Floats) -> float:
    """The largest of m draws from the rising `distances` is at most the i-th with chance (i / n)^m."""
    n = len(distances)
    return float(distances[-1] - np.einsum("i,i->", distances[1:] - distances[:-1], (np.arange(1, n) / n) ** m))


def quantile(alpha: float, distances: Floats) -> float:
    return float(distances[max(int(np.ceil(alpha * len(distances) - 1e-9)) - 1, 0)])
