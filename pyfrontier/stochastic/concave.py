"""Least squares over the values that an increasing concave function can take at some points.

Values f are those of such a function if each point i has slopes b[i] >= 0 with f[j] <= f[i] + b[i] . (x[j] - x[i]) for
every j (Afriat's inequalities). Few of these n^2 pairs bind. So the quadratic program starts with each point's
neighbours, and gains the pairs that its solution violates (Lee, Johnson, Moreno-Centeno and Kuosmanen 2013). It has
ended once no value lies below the envelope of the others, which linear programs tell whatever the slopes are.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import SolverError
from pyfrontier.core.parallel import slices
from pyfrontier.solvers import LinearBatch, LinearSolution, Solver, SparseQuadratic

if TYPE_CHECKING:
    from scipy.sparse import csc_matrix

Bounds = tuple[float, float]

NEIGHBOURS = 8
WORST = 2  # pairs that a point below the envelope gains in a round, besides its peers
SLACK = 0.001  # a pair with more room than this leaves the program, while the fit is still rough
ROUNDS_WITH_PRUNING = 30  # pruning keeps a large program sparse, but could go round in circles
MOST_ROUNDS = 100


def envelope(points: Floats, values: Floats, at: Floats, size: Floats, is_crs: bool, solver: Solver) -> LinearSolution:
    """The least increasing concave function through or above the values, at each row of `at`, in the objective.

    It is -inf where they say nothing. `size` is what counts as a large value at each row.
    """
    k = points.shape[1]
    rows = k + 2 - is_crs  # the weights of a cone need not add up to 1
    # The values of a flat fit are rounding errors round zero, which no solver could tell apart to their own precision.
    lift = 0.0 if is_crs else np.copysign(size.min(), values.sum())
    if is_crs:  # a cone cannot be lifted
        values = np.where(np.abs(values) < 1e-11 * size.min(), 0.0, values)
    reference = np.vstack([values + lift, -points.T, np.ones(len(values))])[:rows]
    rhs = np.column_stack([np.full(len(at), lift), -at, np.ones(len(at))])[:, :rows]
    sizes = np.maximum(np.abs(rhs), 1e-3 * np.abs(at).max(axis=1, keepdims=True))
    sizes[:, 0] = size
    sizes[sizes == 0] = 1.0
    height, is_sum = -np.eye(rows)[None, :1], np.arange(rows) == k + 1
    return solver.solve(LinearBatch.of(reference, rhs, sizes, columns=height, objective=1.0, free=True, equal=is_sum))


@dataclass(eq=False)
class ConcaveCone:
    """The values at distinct `points`. It keeps its `pairs` from one program to the next, as i * n + j."""

    points: Floats
    is_crs: bool
    solver: Solver
    after_round: Callable[[], object]
    pairs: Ints

    @classmethod
    def of(cls, points: Floats, is_crs: bool, solver: Solver, after_round: Callable[[], object]) -> "ConcaveCone":
        from scipy.spatial import KDTree

        n = len(points)
        ranks = np.column_stack([np.searchsorted(np.sort(column), column) for column in points.T])
        near = KDTree(ranks).query(ranks, list(range(1, min(NEIGHBOURS + 1, n) + 1)))[1]
        rows = np.arange(n)[:, None]
        return cls(points, is_crs, solver, after_round, np.unique((rows * n + near)[near != rows]))

    def minimise(self, hessian: "csc_matrix", cost: Floats, unit: Floats, bounds: Bounds, tolerance: float) -> Floats:
        """Minimise v . hessian @ v / 2 + cost . v, where v opens with the values over `unit`, within `bounds`.

        Any further variables are free. No value ends more than `tolerance` units below the envelope.
        """
        n, finest, accuracy = len(unit), tolerance / 1000, max(tolerance / 1000, 1e-4)
        for number in range(MOST_ROUNDS):
            program = self._program(hessian, cost, unit, bounds)
            solution = self.solver.minimise(program, accuracy)
            self.after_round()
            values, slopes = solution[:n] * unit, solution[len(cost) :].reshape(n, -1)
            hull = envelope(self.points, values, self.points, unit, self.is_crs, self.solver)
            gap = (hull.objective - values) / unit
            if gap.max() <= tolerance and accuracy == finest:
                return solution[: len(cost)]
            if number < ROUNDS_WITH_PRUNING and gap.max() > 1e-3:
                self.pairs = self.pairs[program.inequalities @ solution < SLACK]
            below = np.flatnonzero(gap > tolerance / 10)
            known = len(self.pairs)
            self.pairs = np.union1d(self.pairs, self._violated(below, hull.peers[below], values, slopes, unit))
            if len(self.pairs) == known and accuracy == finest and gap.max() < 1e-5:
                return solution[: len(cost)]  # what is left is the solver's rounding
            is_near = gap.max() < 1e-4 or len(self.pairs) == known
            accuracy = finest if is_near else max(finest, min(accuracy, gap.max() / 1000))
        raise SolverError(
            "The convex regression did not converge. Look for values that are orders of magnitude from the rest."
        )

    def _violated(self, below: Ints, peers: Ints, values: Floats, slopes: Floats, unit: Floats) -> Ints:
        """For each point below the envelope, its peers there, and the points that lie farthest above its plane."""
        n, found = len(values), [(below[:, None] * len(values) + peers)[peers >= 0]]
        for block in slices(len(below), 1_000_000 // n):
            i = below[block]
            intercepts = values[i] - (slopes[i] * self.points[i]).sum(axis=1)
            excess = (values - intercepts[:, None] - slopes[i] @ self.points.T) / np.maximum(unit[i, None], unit)
            worst = np.argpartition(-excess, min(WORST, n - 1), axis=1)[:, :WORST]
            found.append((i[:, None] * n + worst)[np.take_along_axis(excess, worst, axis=1) > 0])
        pairs = np.concatenate(found)
        return pairs[pairs // n != pairs % n]

    def _program(self, hessian: "csc_matrix", cost: Floats, unit: Floats, bounds: Bounds) -> SparseQuadratic:
        """The slopes follow the caller's variables, point by point."""
        from scipy import sparse

        (n, k), (i, j) = self.points.shape, np.divmod(self.pairs, len(unit))
        width, slopes = len(cost) + n * k, len(cost) + np.arange(n * k).reshape(n, k)

        def matrix(entries: Floats, columns: Ints) -> "csc_matrix":
            starts = np.arange(len(entries) + 1) * entries.shape[1]
            return sparse.csr_matrix((entries.ravel(), columns.ravel(), starts), (len(entries), width)).tocsc()

        afriat = np.c_[unit[i], -unit[j], self.points[j] - self.points[i]] / np.maximum(unit[i], unit[j])[:, None]
        through_origin = np.arange(n if self.is_crs else 0)
        return SparseQuadratic(
            hessian=sparse.block_diag([hessian, sparse.csc_matrix((n * k, n * k))], "csc"),
            cost=np.r_[cost, np.zeros(n * k)],
            inequalities=matrix(afriat, np.c_[i, j, slopes[i]]),
            equalities=matrix(
                np.c_[-np.ones(n), self.points / unit[:, None]][through_origin],
                np.c_[through_origin, slopes[through_origin]],
            ),
            lower=np.r_[np.full(n, bounds[0]), np.full(len(cost) - n, -np.inf), np.zeros(n * k)],
            upper=np.r_[np.full(n, bounds[1]), np.full(width - n, np.inf)],
        )
