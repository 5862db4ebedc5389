"""What the measures of a network share: an overall score, and the range of each stage's score that goes with it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pyfrontier.core.arrays import Columns, Floats, Ints
from pyfrontier.core.errors import SpreadError
from pyfrontier.core.parallel import slices
from pyfrontier.technology.base import ON_FRONTIER, snapped
from pyfrontier.technology.network import Linked

TILTS = (1e-2, 1e-4, 1e-6, 1e-8)
NO_LOSS = 1e-12
LEAST_SCORE = 1e-7  # below this overall score, rounding hides which solutions are optimal
BATCH = 4_000_000  # about the most numbers in one batch of programs


@dataclass(frozen=True, eq=False)
class NetworkMeasure(ABC):
    """A measure of the units that span a network's technology."""

    technology: Linked

    @abstractmethod
    def solve(self, z: Floats) -> Columns:
        """The overall "efficiency", the "stages" scores of one optimal solution, and whether they are "unique"."""

    @abstractmethod
    def stage_range(self, z: Floats, efficiency: Floats, stage: int) -> Floats:
        """Units x 2: the stage's least and greatest score among the optimal solutions."""

    def evaluate(self, z: Floats) -> Columns:
        parts = [self.solve(z[some]) for some in self.batches(len(z))]
        found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        if not np.isfinite(found["efficiency"]).all():  # a unit is its own solution, so only rounding can do this
            raise SpreadError("Some scores are too near zero for the solvers.")
        return found

    def ranges(self, z: Floats, found: Columns) -> Floats:
        """Units x stages x 2: the least and the greatest scores. Only units with several solutions need programs."""
        ranges = np.repeat(found["stages"][..., None], 2, axis=-1)
        is_faint = ~found["unique"] & (found["efficiency"] < LEAST_SCORE) & (self.technology.network.stages > 1)
        ranges[is_faint] = 0.0, 1.0
        doubtful = np.flatnonzero(~found["unique"] & ~is_faint)
        for some in self.batches(len(doubtful)):
            units = doubtful[some]
            for stage in range(self.technology.network.stages):
                ranges[units, stage] = self.stage_range(z[units], found["efficiency"][units], stage)
        is_point = ranges[..., 1] - ranges[..., 0] < 10 * ON_FRONTIER
        ranges[is_point] = ranges[is_point].mean(axis=1, keepdims=True)
        return snapped(ranges.clip(0, 1))

    def batches(self, count: int) -> list[slice]:
        return slices(count, BATCH // len(self.technology.equal) ** 2)


def among_optima(maximise: Callable[[Ints, float], tuple[Floats, Floats]], count: int) -> Floats:
    """For each unit, the maximum of a second goal among the solutions that give its overall score.

    A constraint on that score would leave no room for rounding. So `maximise` takes a tilt, maximises tilt * goal less
    the loss in the overall score, and returns the goal and the loss. An answer without loss is the one sought, and a
    small enough tilt gives one.
    """
    maxima, units = np.empty(count), np.arange(count)
    for tilt in TILTS:
        if len(units):
            maxima[units], loss = maximise(units, tilt)
            units = units[loss > NO_LOSS]
    return maxima
