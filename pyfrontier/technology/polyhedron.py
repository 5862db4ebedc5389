"""Linear programs over a convex technology."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import SolverError, SpreadError, UnavailableError
from pyfrontier.solvers import LinearBatch, LinearSolution
from pyfrontier.technology.base import ON_FRONTIER, Benchmarks, Points, Technology

# The convexity row reads sign * sum(weights) >= sign, with equality under VRS. Under CRS that says nothing.
CONVEXITY_SIGN = {"vrs": 1.0, "crs": 0.0, "drs": -1.0, "irs": 1.0}


class Generators(NamedTuple):
    """The columns whose nonnegative combinations make up a technology."""

    columns: Floats  # the rows are the netputs, the convexity row, then any rows that must stay at or above zero
    units: Ints  # the unit behind each column, or -1
    omit: Ints | None = None  # for each point, the columns that it may not use


class Constraints(NamedTuple):
    """Further rows of a program: on_netputs @ (the peers' combination) + t @ on_variables >= rhs, or = if `equal`."""

    on_netputs: Floats  # rows x netputs
    on_variables: Floats  # programs x variables t x rows
    rhs: Floats  # programs x rows
    size: Floats  # programs x rows
    equal: bool = False


class Polyhedron(Technology):
    """A technology that linear constraints describe."""

    rts: str
    is_bounded: bool = False  # whether every step that does not stand still must leave the set

    @abstractmethod
    def generators(self, without: Ints | None) -> Generators:
        """Fresh columns, which the caller may change."""

    def program(
        self,
        rhs: Floats,
        points: Points,
        *,
        total: float = 1.0,
        columns: Floats | None = None,
        objective: ArrayLike = 0.0,
        slack_weights: ArrayLike = 0.0,
        free: ArrayLike = False,
        constraints: Constraints | None = None,
        may_be_unbounded: ArrayLike = False,
    ) -> LinearSolution:
        """For each point, maximise objective . t + slack_weights . s subject to

            (sum of weights * z, sum of weights) + t @ columns - (s, 0) = (rhs, total),

        where `rts` says how the last equation holds, and t >= 0 unless it is `free`. In the solution, peers are units,
        slacks are the netputs', and multipliers are the netputs' and then the intercept.
        """
        (count, d), (reference, units, omit) = rhs.shape, self.generators(points.without)
        shape, sign = (count, reference.shape[-2]), CONVEXITY_SIGN[self.rts]
        right, size, weights = np.zeros(shape), np.ones(shape), np.zeros(shape)
        right[:, :d], right[:, d] = rhs, total * sign
        size[:, :d], weights[:, :d] = self.size(points.z), slack_weights
        equal = np.zeros(shape[1], bool)
        equal[:d], equal[d] = ~self.disposable, self.rts == "vrs"
        variables = np.zeros((count, 0 if columns is None else columns.shape[-2], shape[1]))
        if columns is not None:
            variables[..., : d + 1] = columns
        reference[..., d, :] *= sign
        variables[..., d] *= sign
        if constraints is not None:
            reference = np.concatenate([reference, constraints.on_netputs @ reference[..., :d, :]], axis=-2)
            variables = np.dstack([variables, constraints.on_variables])
            equal = np.append(equal, [constraints.equal] * len(constraints.on_netputs))
            right, size = np.c_[right, constraints.rhs], np.c_[size, constraints.size]
            weights = np.c_[weights, np.zeros_like(constraints.rhs)]
        sample = 0 if points.sample is None else points.sample
        parts = {"objective": objective, "slack_weights": weights, "free": free, "equal": equal, "sample": sample}
        out = self._solve(LinearBatch.of(reference, right, size, columns=variables, omit=omit, **parts), points)
        if self.is_bounded and (out.objective == np.inf).any(where=np.logical_not(may_be_unbounded)):
            raise SpreadError("Some scores pass a billion, which the solvers take for no limit.")
        out.multipliers[:, d] *= sign
        peers = np.append(units, -1)[out.peers]  # padding stays -1
        return out._replace(peers=peers, slack=out.slack[:, :d], multipliers=out.multipliers[:, : d + 1])

    def project(self, origin: Floats, direction: Floats, points: Points) -> LinearSolution:
        """The program behind `distance`, with its peers and multipliers."""
        column = np.zeros((len(origin), 1, origin.shape[1] + 1))
        column[:, 0, :-1] = -direction
        still = ~direction.any(axis=1)
        return self.program(origin, points, columns=column, objective=1.0, free=True, may_be_unbounded=still)

    def benchmarks(self, points: Points, weights: Floats) -> Benchmarks:
        found, size = self._most_slack(points.z, weights, points), self.size(points.z)
        # Beside a column in billions, the slack of a column in fractions is below any tolerance. Take it up afterwards.
        effect = weights * size
        faint = ((effect > 0) & (effect < 1e-6 * effect.max(axis=1, keepdims=True))).any(axis=1)
        faint &= ~np.isnan(found.slack[:, 0])
        if faint.any():
            rest = self._most_slack((points.z + found.slack)[faint], ((effect > 0) / size)[faint], points.take(faint))
            found.slack[faint] += rest.slack
            found.peers[faint], found.weights[faint] = rest.peers, rest.weights
        return found

    def shortfall(self, points: Points, weights: Floats) -> Floats:
        d = weights.shape[1]
        worsening = (weights > 0)[:, :, None] * np.eye(d, d + 1)
        return 0.0 - self.program(points.z, points, columns=worsening, objective=-weights).objective

    def floors(self, points: Points) -> Constraints | None:
        """Bounds that targets need beyond those of the technology."""
        return None

    def _solve(self, batch: LinearBatch, points: Points) -> LinearSolution:
        return self.solver.solve(batch)

    def _most_slack(self, z: Floats, weights: Floats, points: Points, margin: float = 0.0) -> Benchmarks:
        """Rounding can put a projection just beyond the frontier, so those are tried again a `margin` further in."""
        size = self.size(points.z)
        start = z - margin * size * self.disposable
        out = self.program(start, points, slack_weights=weights, constraints=self.floors(points))
        if (out.objective == np.inf).any():
            raise SolverError("The slacks have no finite optimum. If there are bounds on multipliers, widen them.")
        slack, outside = out.slack - margin * size, out.objective == -np.inf
        found = Benchmarks(np.where((slack > ON_FRONTIER * size) & (weights > 0), slack, 0.0), out.peers, out.weights)
        found.slack[outside] = np.nan
        if outside.any() and margin <= ON_FRONTIER:
            again = self._most_slack(z[outside], weights[outside], points.take(outside), max(10 * margin, 2e-11))
            for part, values in zip(found, again, strict=True):
                part[outside] = values
        return found


def convex(technology: Technology, purpose: str) -> Polyhedron:
    """The technology, for a `purpose` that needs a linear program over it."""
    if not isinstance(technology, Polyhedron):
        raise UnavailableError(f"{purpose} needs a convex frontier, and the free disposal hull is none. Use rts='vrs'.")
    return technology
