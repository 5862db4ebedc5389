"""The free disposal hull: whatever some one observed unit dominates. It needs no linear program."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.parallel import slices, spread
from pyfrontier.solvers import Solver
from pyfrontier.technology import dominance
from pyfrontier.technology.base import ON_FRONTIER, Benchmarks, Estimator, Points, Technology, ray


class FreeDisposal(Estimator):
    """The estimator that assumes free disposal and nothing else (Deprins, Simar and Tulkens 1984)."""

    name = "FDH"

    def fit(self, z: Floats) -> "FreeDisposalHull":
        return FreeDisposalHull(z, self.m, self.solver)


@dataclass(frozen=True, eq=False)
class FreeDisposalHull(Technology):
    z: Floats
    m: int
    solver: Solver  # only its threads and progress bar are used

    def distance(self, origin: Floats, direction: Floats, points: Points) -> Floats:
        delta, _ = self._search(self._eased(origin, direction, points), direction, np.zeros_like(origin), points)
        return np.where(direction.any(axis=1) | np.isinf(delta), delta, np.inf)

    def benchmarks(self, points: Points, weights: Floats) -> Benchmarks:
        z, size, still = points.z, self.size(points.z), np.zeros_like(points.z)
        _, best = self._search(self._eased(z, still, points), still, weights, points)
        # The best by one weighting can still be dominated, in a variable whose weight is lost in the rounding.
        _, peers = self._search(self.z[best], still, 1 / size, points)
        slack = self.z[peers] - z
        slack = np.where((slack > ON_FRONTIER * size) & (weights > 0), slack, 0.0)
        slack[best < 0] = np.nan
        return Benchmarks(slack, peers[:, None], np.ones((len(z), 1)))

    def shortfall(self, points: Points, weights: Floats) -> Floats:
        least, eased = np.empty(len(weights)), self._eased(points.z, weights, points)
        for i, weight in enumerate(weights):
            peers = self.z if points.without is None else np.delete(self.z, points.without[i], axis=0)
            excess = np.maximum(eased[i] - peers, 0.0)
            least[i] = np.min(excess @ weight, where=~excess[:, weight == 0].any(axis=1), initial=np.inf)
        return least

    def peer_statistic(
        self, points: Points, scaled: Bools, statistic: Callable[[Floats], float]
    ) -> tuple[Floats, Ints]:
        """For each point, a statistic of its sorted radial distances to each comparable unit, and their number."""
        count, columns = len(points.z), self.z.T.copy()
        origin, direction = (np.ascontiguousarray(part) for part in ray(points.z, scaled))
        origin, without = self._eased(origin, direction, points), _without(points)
        delta, comparable = np.full(count, -np.inf), np.zeros(count, np.int64)

        def run(piece: slice) -> None:
            distances = np.empty(len(self.z))
            for i in range(piece.start, piece.stop):
                comparable[i] = dominance.all_distances(columns, origin[i], direction[i], without[i], distances)
                if comparable[i]:
                    delta[i] = statistic(np.sort(distances[: comparable[i]]))

        spread(run, slices(count, 10_000_000 // len(self.z)), self.solver.threads, "comparisons", self.solver.progress)
        return delta, comparable

    @cached_property
    def _tree(self) -> dominance.Tree:
        return dominance.Tree.of(self.z)

    def _search(self, origin: Floats, direction: Floats, weights: Floats, points: Points) -> tuple[Floats, Ints]:
        origin, direction, weights = (np.array(part, order="C") for part in (origin, direction, weights))
        tree, queries = self._tree, dominance.Queries(origin, direction, weights, _without(points))
        objective, best = np.full(len(origin), -np.inf), np.full(len(origin), -1)

        def run(piece: slice) -> None:
            dominance.search(tree, queries, piece.start, piece.stop, objective, best, np.empty(128, np.int64))

        spread(run, slices(len(origin), 1000), self.solver.threads, "comparisons", self.solver.progress)
        return objective, best

    def _eased(self, origin: Floats, direction: Floats, points: Points) -> Floats:
        """Dominance is all or nothing, so the variables that are held must not lose a peer to rounding."""
        return origin - 1e-13 * self.size(points.z) * (direction == 0)


def _without(points: Points) -> Ints:
    return np.full(len(points.z), -1) if points.without is None else points.without
