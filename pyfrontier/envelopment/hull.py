"""The convex technologies of DEA, and the linear programs over them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.errors import SolverError
from pyfrontier.envelopment.technology import ON_FRONTIER, Technology
from pyfrontier.solvers import LinearBatch, LinearSolution, Solver

# A program's last row reads sign * sum(weights) >= sign, with equality under VRS. Under CRS that says nothing.
SIGN = {"vrs": 1.0, "crs": 0.0, "drs": -1.0, "irs": 1.0}
CONVEX = tuple(SIGN)
FEW = 600  # among fewer units than this, finding the extreme ones costs more than it saves


class Benchmarks(NamedTuple):
    """For each unit, the slacks to a point of the technology, and the peers whose combination is that point."""

    slack: Floats
    peers: Ints  # padded with -1
    weights: Floats


class Rows(NamedTuple):
    """Further constraints of a program: on_netputs @ (the peers' combination) + t @ own >= rhs, or = if `equal`."""

    on_netputs: Floats  # rows x variables
    own: Floats  # programs x own variables x rows
    rhs: Floats  # programs x rows
    size: Floats  # programs x rows
    equal: bool = False


@dataclass(frozen=True, eq=False)
class Hull(Technology):
    """The smallest convex technology that holds the units, under the returns to scale `rts`.

    `bad` marks weakly disposable outputs. Each row of `trades` is a change of netputs that any unit may make, which is
    the dual form of a bound on multipliers. `z` may be a stack of samples; each program then names its `sample`.
    """

    z: Floats
    m: int
    rts: str
    solver: Solver
    bad: Bools | None = None
    trades: Floats | None = None

    def step(self, origin: Floats, direction: Floats, size: Floats, without: Ints | None = None) -> Floats:
        return self.project(origin, direction, size, without=without).objective

    def project(
        self, origin: Floats, direction: Floats, size: Floats, *, without: Ints | None = None, sample: ArrayLike = 0
    ) -> LinearSolution:
        """`step` with its peers and prices."""
        own = np.zeros((len(origin), 1, origin.shape[1] + 1))
        own[:, 0, :-1] = -direction
        return self.program(origin, size, own=own, gain=1.0, free=True, without=without, sample=sample)

    def benchmarks(self, z: Floats, worth: Floats, size: Floats) -> Benchmarks:
        """The point at or beyond each row of z with the largest sum of slacks, each weighted by its `worth`."""
        found = self._most_slack(z, worth, size)
        # Beside a column in billions, the slack of a column in fractions is below any tolerance. Take it up afterwards.
        weight = worth * size
        faint = ((weight > 0) & (weight < 1e-6 * weight.max(axis=1, keepdims=True))).any(axis=1)
        if faint.any():
            rest = self._most_slack((z + found.slack)[faint], ((weight > 0) / size)[faint], size[faint])
            found.slack[faint] += rest.slack
            found.peers[faint], found.weights[faint] = rest.peers, rest.weights
        return found

    def program(
        self,
        point: Floats,
        size: Floats,
        *,
        total: float = 1.0,
        own: Floats | None = None,
        gain: ArrayLike = 0.0,
        slack_gain: ArrayLike = 0.0,
        free: ArrayLike = False,
        rows: Rows | None = None,
        without: Ints | None = None,
        sample: ArrayLike = 0,
    ) -> LinearSolution:
        """For each row of `point`, maximise gain . t + slack_gain . s subject to

            (sum of weights * z, sum of weights) + t @ own - (s, 0) = (point, total),

        where `rts` says how the last equation holds. Program k may not use the unit `without[k]`. In the solution,
        peers are units, slacks are the variables', and prices are the variables' and then the intercept.
        """
        count, d = point.shape
        units = self.frame if without is None else np.union1d(self.two_frames, without)
        reference, owners = self._reference(units)
        rhs, scale, worth = np.full((count, d + 1), total), np.ones((count, d + 1)), np.zeros((count, d + 1))
        rhs[:, :d], scale[:, :d], worth[:, :d] = point, size, slack_gain
        own = np.zeros((count, 0, d + 1)) if own is None else own
        equal, sign = np.concatenate([~self._disposable, [self.rts == "vrs"]]), SIGN[self.rts]
        if sign != 1:
            reference[..., d, :] *= sign
            rhs[:, d] *= sign
            own = own * np.append(np.ones(d), sign)
        if rows is not None:
            reference = np.concatenate([reference, rows.on_netputs @ reference[..., :d, :]], axis=-2)
            own, equal = np.dstack([own, rows.own]), np.append(equal, [rows.equal] * len(rows.on_netputs))
            rhs, scale, worth = np.c_[rhs, rows.rhs], np.c_[scale, rows.size], np.c_[worth, 0 * rows.rhs]
        omit = None
        if without is not None:
            omit = np.searchsorted(units, without)[:, None] + len(units) * np.arange(1 + self._can_idle)
        batch = LinearBatch.of(
            reference,
            rhs,
            scale,
            columns=own,
            objective=gain,
            slack_weights=worth,
            free=free,
            equal=equal,
            omit=omit,
            sample=sample,
        )
        out = self.solver.solve(batch)
        out.multipliers[:, d] *= sign
        return out._replace(peers=owners[out.peers], slack=out.slack[:, :d], multipliers=out.multipliers[:, : d + 1])

    @cached_property
    def frame(self) -> Ints:
        """Units enough to span the technology. Large samples have few, and only those need pricing."""
        units = np.arange(self.z.shape[-2])
        return units if self.z.ndim == 3 or len(units) <= 2 * FEW else self._spanning(units)

    @cached_property
    def two_frames(self) -> Ints:
        """Units enough to span the technology that is left when any one unit goes."""
        rest = np.setdiff1d(np.arange(len(self.z)), self.frame)
        return np.union1d(self.frame, self._spanning(rest) if len(rest) > FEW else rest)

    def _spanning(self, units: Ints) -> Ints:
        """A sieve: what lies inside the hull of a quarter of the units lies inside the hull of them all."""
        if len(units) > FEW:
            quarter = self._spanning(units[::4])
            if len(quarter) > 0.75 * len(units[::4]) and len(units) > 8 * FEW:
                return units  # nearly all are extreme
            units = np.union1d(quarter, self._not_inside(units, quarter))
        units = np.sort(units[np.unique(self.z[units], axis=0, return_index=True)[1]])
        return self._not_inside(units, units)

    def _not_inside(self, units: Ints, others: Ints) -> Ints:
        hull, z = replace(self, z=self.z[others][None]), self.z[units]  # a stack of one, which is not sieved again
        delta = hull.step(z, np.abs(z) * self._disposable, self.size(z))
        return units[(delta < ON_FRONTIER) | np.isinf(delta)]

    def _reference(self, units: Ints) -> tuple[Floats, Ints]:
        """The columns (netputs, 1) that span the technology, and the unit behind each. The last owner is nobody."""
        z = self.z if len(units) == self.z.shape[-2] else self.z[units]
        columns = np.ones((*z.shape[:-2], z.shape[-1] + 1, len(units)))
        columns[..., :-1, :] = z.swapaxes(-1, -2)
        blocks, owners = [columns], [units]
        if self._can_idle:  # Kuosmanen (2005): each unit may scale down all its outputs, good and bad alike
            blocks.append(columns.copy())
            blocks[-1][..., self.m : -1, :] = 0.0
            owners.append(units)
        if self.trades is not None:
            trades = np.c_[self.trades, np.zeros(len(self.trades))].T
            blocks.append(np.broadcast_to(trades, (*z.shape[:-2], *trades.shape)))
            owners.append(np.full(len(self.trades), -1))
        return np.concatenate(blocks, axis=-1), np.concatenate([*owners, [-1]])

    def _most_slack(self, z: Floats, worth: Floats, size: Floats, give: float = 0.0) -> Benchmarks:
        rows = None
        if self.trades is not None:  # no trade may take an input that is never negative below zero
            inputs = np.flatnonzero(self.z[:, : self.m].max(axis=0) <= 0)
            nothing = np.zeros((len(z), 0, len(inputs)))
            rows = Rows(-np.eye(z.shape[1])[inputs], nothing, np.zeros((len(z), len(inputs))), size[:, inputs])
        out = self.program(z - give * size * self._disposable, size, slack_gain=worth, rows=rows)
        slack = out.slack - give * size
        found = Benchmarks(np.where((slack > ON_FRONTIER * size) & (worth > 0), slack, 0.0), out.peers, out.weights)
        if (outside := np.isinf(out.objective)).any():  # rounding can put a projection just beyond the frontier
            if give > ON_FRONTIER:
                raise SolverError("The slacks have no finite optimum. If there are bounds on multipliers, widen them.")
            again = self._most_slack(z[outside], worth[outside], size[outside], max(10 * give, 2e-11))
            for part, values in zip(found, again, strict=True):
                part[outside] = values
        return found

    @cached_property
    def _disposable(self) -> Bools:
        return super()._disposable if self.bad is None else ~self.bad

    @cached_property
    def _can_idle(self) -> bool:
        return not self._disposable.all() and self.rts != "crs"
