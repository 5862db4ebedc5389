"""Program (8) on arrays: many fits at once, their errors, and one fit as a technology."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.parallel import slices, spread
from pyfrontier.solvers import LinearBatch, LinearSolution, OneClassBatch, Solver
from pyfrontier.technology.base import Points
from pyfrontier.technology.ocem import kernels
from pyfrontier.technology.ocem.hyperplanes import Hyperplanes
from pyfrontier.technology.ocem.row_generation import Inequalities, solve_within
from pyfrontier.technology.polyhedron import Generators, Polyhedron

T = TypeVar("T")


def penalty(nu: float, n: int) -> float:
    """The bound 1 / (nu n) on each alpha.

    For nu < 1/n the paper promises that no unit is left outside, but (8d) frees the alphas' sum and so breaks the
    proof. An infinite bound keeps the promise, and changes nothing where (8) already did.
    """
    return np.inf if nu * n < 1 - 1e-12 else 1 / (nu * n)


def program(
    samples: Floats, planes: Hyperplanes, mu: Floats, bound: float, spare: Floats | None = None
) -> OneClassBatch:
    """Program (8) for each sample in a stack, with its own mu.

    `spare` is the features of a solved batch, to be written over: on large data, fresh memory costs more than the sums.
    """
    count, n, d = samples.shape
    shape = count, n, d + len(planes.q)
    features = spare if spare is not None and spare.shape == shape else np.empty(shape)
    batch = OneClassBatch(features, np.zeros((count, shape[2])), np.full(count, bound))
    kernels.feature_map(samples, planes, mu, batch.features, batch.origin)
    return batch


def output_errors(samples: Floats, m: int, planes: Hyperplanes, mu: Floats, w: Floats, in_logs: bool = False) -> Floats:
    """Each fit's mean squared distance from the units' outputs to their projection; inf for an unbounded fit.

    `in_logs`, it is the squared mean of log efficiency plus the square of twice its standard deviation. Large units
    then do not drown the rest. The spread counts double because the mean also moves with the frontier as a whole,
    which a single lucky unit can lift.
    """
    errors = np.empty(len(mu))
    kernels.output_errors(samples, m, planes, mu, w, in_logs, errors, kernels.workspace(planes))
    return errors


def in_pieces(task: Callable[[slice], T], count: int, n: int, planes: Hyperplanes, solver: Solver) -> list[T]:
    """Run `task` on slices of `count` fits of n units: many at a time if they are small, on threads if large."""
    numbers = n * (len(planes.q) + len(planes.p))
    threads = min(solver.threads, max(200_000_000 // numbers, 1))  # together they hold at most 1.6 GB
    return spread(task, slices(count, 200_000 // numbers), threads, "OCEM fits", solver.progress)


class Grid(NamedTuple):
    mu: Floats
    nu: Floats
    error: Floats  # mu x nu, on the test units; NaN if there was nothing to choose


@dataclass(frozen=True, eq=False)
class OneClassFrontier(Polyhedron):
    """One solution of program (8). It was fitted to z / scale, and answers in the units of z."""

    z: Floats
    m: int
    scale: Floats
    planes: Hyperplanes
    mu: float
    nu: float
    w: Floats
    alpha: Floats
    solver: Solver
    grid: Grid | None = None  # from which mu and nu were chosen

    rts = "vrs"

    @classmethod
    def fit(
        cls, z: Floats, m: int, scale: Floats, planes: Hyperplanes, mu: float, nu: float, solver: Solver
    ) -> "OneClassFrontier":
        solution = solver.fit(program((z / scale)[None], planes, np.array([mu]), penalty(nu, len(z))))
        return cls(z, m, scale, planes, mu, nu, solution.w[0], solution.alpha[0], solver)

    @property
    def objective(self) -> float:
        """The paper's J."""
        return float(self.w @ self.w / 2)

    def error(self, in_logs: bool = False) -> float:
        """The paper's E in scaled units, or its counterpart in logs."""
        sample = (self.z / self.scale)[None]
        return float(output_errors(sample, self.m, self.planes, np.array([self.mu]), self.w[None], in_logs)[0])

    def distance(self, origin: Floats, direction: Floats, points: Points) -> Floats:
        start, toward = (np.ascontiguousarray(part / self.scale) for part in (origin, direction))
        delta = self._to_boundary(start, toward)
        # The technology lies in the orthant, so a step also ends where an input runs out.
        falling = direction[:, : self.m] > 0
        room = np.divide(-origin[:, : self.m], direction[:, : self.m], np.full(falling.shape, np.inf), where=falling)
        return np.minimum(delta, room.min(axis=1))

    def outside(self) -> Bools:
        """Which of its own units the frontier leaves out."""
        return ~self.contains(self.z)

    def generators(self, without: Ints | None) -> Generators:
        """A column for each scaled amount and for the constant 1. `_solve` keeps them inside the technology."""
        return Generators(np.diag(np.append(self._signs * self.scale, 1.0)), np.full(len(self.scale) + 1, -1))

    @property
    def _signs(self) -> Floats:
        """Netputs are these times the data."""
        return np.where(np.arange(len(self.scale)) < self.m, -1.0, 1.0)

    def _solve(self, batch: LinearBatch, points: Points) -> LinearSolution:
        units = np.c_[self._signs * points.z / self.scale, np.ones(len(points.z))]
        return solve_within(self._inequalities(), batch, units, self.solver)

    def _inequalities(self) -> Inequalities:
        d = len(self.scale)
        used, norm = self.w[d:] > 0, np.linalg.norm(self.w)
        offsets, weights = self.planes.q[used] - self.mu, (self.w[d:] * self.planes.weight)[used] / norm
        hinges = np.c_[self.planes.p[:, used].T * self._signs, offsets]
        budget = np.append(-self.w[:d] * self._signs / norm, weights @ np.maximum(offsets, 0.0))
        return Inequalities(hinges, weights, budget, np.empty((0, d + 1)))

    def _to_boundary(self, start: Floats, toward: Floats) -> Floats:
        """Distance (9), in scaled units."""
        delta, work = np.empty(len(start)), kernels.workspace(self.planes)
        for piece in slices(len(start), 50_000_000 // len(self.w)):  # short enough for Ctrl-C
            kernels.distances(start[piece], toward[piece], self.planes, self.mu, self.w, delta[piece], work)
        return delta
