"""The free disposal hull: whatever some one observed unit dominates. It needs no linear program."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.parallel import slices, spread
from pyfrontier.envelopment import dominance
from pyfrontier.envelopment.hull import Benchmarks
from pyfrontier.envelopment.technology import ON_FRONTIER, Technology, ray
from pyfrontier.solvers import Solver


@dataclass(frozen=True, eq=False)
class FreeDisposalHull(Technology):
    z: Floats
    m: int
    solver: Solver  # only its threads and progress bar are used

    def step(self, origin: Floats, direction: Floats, size: Floats, without: Ints | None = None) -> Floats:
        delta = self._search(_eased(origin, direction, size), direction, np.zeros_like(origin), without)[0]
        return np.where(direction.any(axis=1) | np.isinf(delta), delta, np.inf)

    def benchmarks(self, z: Floats, worth: Floats, size: Floats) -> Benchmarks:
        """The unit at or beyond each row of z with the largest sum of slacks, each weighted by its `worth`."""
        peers = self._search(_eased(z, np.zeros_like(z), size), np.zeros_like(z), worth, None)[1]
        # The best by one weighting can still be dominated, in a variable whose worth is lost in the rounding.
        peers = self._search(self.z[peers], np.zeros_like(z), 1 / size, None)[1]
        slack = self.z[peers] - z
        slack = np.where((slack > ON_FRONTIER * size) & (worth > 0), slack, 0.0)
        return Benchmarks(slack, peers[:, None], np.ones((len(z), 1)))

    def summarise_steps(
        self, scaled: Bools, statistic: Callable[[Floats], float], leave_out: bool
    ) -> tuple[Floats, Ints]:
        """For each unit, a statistic of its sorted radial steps to every unit that it can reach, and their number."""
        n, columns = len(self.z), self.z.T.copy()
        origin, direction = (np.ascontiguousarray(part) for part in ray(self.z, scaled))
        origin = _eased(origin, direction, self.size(self.z))
        delta, counts = np.full(n, -np.inf), np.zeros(n, np.int64)

        def run(piece: slice) -> None:
            steps = np.empty(n)
            for i in range(piece.start, piece.stop):
                counts[i] = dominance.all_steps(columns, origin[i], direction[i], i if leave_out else -1, steps)
                if counts[i]:
                    delta[i] = statistic(np.sort(steps[: counts[i]]))

        spread(run, slices(n, 10_000_000 // n), self.solver.threads, "comparisons", self.solver.progress)
        return delta, counts

    @cached_property
    def _tree(self) -> dominance.Tree:
        return dominance.Tree.of(self.z)

    def _search(self, origin: Floats, direction: Floats, worth: Floats, without: Ints | None) -> tuple[Floats, Ints]:
        count, tree = len(origin), self._tree
        origin, direction, worth = (np.array(part, order="C") for part in (origin, direction, worth))
        queries = dominance.Queries(origin, direction, worth, np.full(count, -1) if without is None else without)
        merit, best = np.full(count, -np.inf), np.full(count, -1)
        spread(
            lambda piece: dominance.search(
                tree, queries, piece.start, piece.stop, merit, best, np.empty(128, np.int64)
            ),
            slices(count, 1000),
            self.solver.threads,
            "comparisons",
            self.solver.progress,
        )
        return merit, best


def _eased(origin: Floats, direction: Floats, size: Floats) -> Floats:
    """Dominance is all or nothing, so the variables that are held must not lose a peer to rounding."""
    return origin - 1e-13 * size * (direction == 0)
