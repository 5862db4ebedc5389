"""What every estimator does, and what every estimated technology can answer, on arrays of netputs z = (-x, y)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints, Rows
from pyfrontier.formula import Netputs
from pyfrontier.solvers import Solver

ON_FRONTIER = 1e-9  # a unit whose relative distance is below this is efficient, exactly


class Points(NamedTuple):
    """Units to be measured against a technology. Every part has a row for each."""

    z: Floats
    amounts: Floats = np.empty(0)  # the direction, prices or slack weights that the measure needs
    without: Ints | None = None  # the unit of the technology that may not be this point's peer
    sample: Ints | None = None  # in a stack of samples, the one that this point is measured against

    def take(self, rows: Rows) -> "Points":
        return Points._make(part if part is None or not part.size else part[rows] for part in self)


class Benchmarks(NamedTuple):
    """For each point, the slacks to its target, and the peers whose combination is that target."""

    slack: Floats  # NaN for a point outside the technology
    peers: Ints  # padded with -1
    weights: Floats


class Technology(ABC):
    """A set of netputs, closed under free disposal, estimated from the units `z` with `m` inputs."""

    z: Floats
    m: int
    solver: Solver

    @abstractmethod
    def distance(self, origin: Floats, direction: Floats, points: Points) -> Floats:
        """For each point, the largest delta that keeps origin + delta * direction in the set.

        It is -inf if there is none, and inf if there is no limit. The origin need not be the point itself.
        """

    @abstractmethod
    def benchmarks(self, points: Points, weights: Floats) -> Benchmarks:
        """The targets with the largest weighted sum of slacks. A variable whose weight is zero gets no slack."""

    @abstractmethod
    def shortfall(self, points: Points, weights: Floats) -> Floats:
        """The least weighted sum by which variables must worsen to bring each point into the set.

        A variable whose weight is zero may not worsen, so the sum can be infinite.
        """

    def farrell(self, points: Points, scaled: Bools) -> Floats:
        """The factor that takes the variables `scaled`, all inputs or all outputs, to the frontier."""
        return self.as_farrell(self.distance(*ray(points.z, scaled), points), scaled)

    def as_farrell(self, delta: Floats, scaled: Bools) -> Floats:
        """Farrell efficiency from the distance along `ray`."""
        return snapped(0.0 - delta if scaled[: self.m].any() else delta)

    def contains(self, z: Floats) -> Bools:
        return self.distance(z, self.size(z) * self.disposable, Points(z)) > -10 * ON_FRONTIER

    def size(self, z: Floats) -> Floats:
        """What counts as large for each unit in each variable: its own value, unless that is next to nothing."""
        magnitude = np.abs(z)
        if magnitude.min() > 1e-3 * magnitude.max():
            return magnitude
        scale = (magnitude / self.typical).max(axis=-1, keepdims=True)
        expected = np.where(scale > 0, scale, 1.0) * self.typical
        return np.where(magnitude > 0, np.maximum(magnitude, 1e-6 * expected), expected)

    @cached_property
    def disposable(self) -> Bools:
        """The variables that can be wasted at no cost."""
        return np.ones(self.z.shape[-1], bool)

    @cached_property
    def typical(self) -> Floats:
        """Each variable's mean magnitude."""
        mean = np.abs(self.z).reshape(-1, self.z.shape[-1]).mean(axis=0)
        return np.where(mean > 0, mean, 1.0)


@dataclass(frozen=True, eq=False)
class Estimator(ABC):
    """The assumptions by which any units with `m` inputs become a technology."""

    m: int
    solver: Solver

    name: ClassVar[str]
    # Whether the units themselves span the technology. Only then has it peers, and honours `Points.without`.
    envelops: ClassVar[bool] = True

    @abstractmethod
    def fit(self, z: Floats) -> Technology:
        """The technology of these units."""

    def rate(self, variables: int) -> float:
        """The error shrinks as n to the minus this (Kneip, Simar and Wilson 2008). The default is FDH's."""
        return 1 / variables

    def can_stack(self, n: int) -> bool:
        """Whether `fit` should be given a whole stack of samples of n units at once."""
        return False

    def check(self, netputs: Netputs, spanning: bool) -> None:  # noqa: B027
        """Refuse units that break the assumptions. Those `spanning` the technology may have more to obey."""

    def inside_loop(self) -> Self:
        """This estimator for work that is already spread over workers."""
        return replace(self, solver=self.solver.inside_loop())


def snapped(scores: Floats, to: float = 1.0) -> Floats:
    """Scores with rounding noise taken out of the efficient ones."""
    return np.where(np.abs(scores - to) < ON_FRONTIER, to, scores)


def ray(z: Floats, scaled: Bools) -> tuple[Floats, Floats]:
    """The origin and direction of a radial measure. Starting from zero keeps every digit of a tiny score."""
    return z * ~scaled, np.abs(z) * scaled


def moved(origin: Floats, direction: Floats, delta: Floats) -> Floats:
    """origin + delta * direction, and NaN where delta is infinite."""
    return origin + np.where(np.isfinite(delta), delta, np.nan)[:, None] * direction
