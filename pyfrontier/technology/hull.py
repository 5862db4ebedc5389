"""The convex hull of the units, under each kind of returns to scale."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.formula import Netputs
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import ON_FRONTIER, Estimator, Points
from pyfrontier.technology.polyhedron import Constraints, Generators, Polyhedron

FEW = 600  # among fewer units than this, finding the extreme ones costs more than it saves


@dataclass(frozen=True, eq=False)
class Convex(Estimator):
    """The estimator of DEA. Its assumptions are the fields of `Hull`."""

    rts: str = "vrs"
    weak: Bools | None = None
    trade_offs: Floats | None = None

    name = "DEA"

    def fit(self, z: Floats) -> "Hull":
        return Hull(z, self.m, self.rts, self.solver, self.weak, self.trade_offs)

    def rate(self, variables: int) -> float:
        return 2 / variables if self.rts == "crs" else 2 / (variables + 1)

    def can_stack(self, n: int) -> bool:
        return n <= 2 * FEW  # for larger samples it pays to find each one's extreme units

    def check(self, netputs: Netputs, spanning: bool) -> None:
        is_input = netputs.design.is_input
        if self.rts != "vrs":
            netputs.require_nonnegative(
                f"rts={self.rts!r} scales units, so it needs a true zero. {netputs.ways_with_negatives}"
            )
        if spanning and self.rts in ("crs", "irs"):
            netputs.require_some_positive(is_input, f"Under rts={self.rts!r} it could grow for ever. Use rts='vrs'.")
        if spanning and self.weak is not None:
            netputs.require_nonnegative("Weak disposability scales outputs toward zero.", ~is_input)


@dataclass(frozen=True, eq=False)
class Hull(Polyhedron):
    """The smallest convex technology that holds the units, under the returns to scale `rts`.

    `weak` marks weakly disposable outputs. Each row of `trade_offs` is a change of netputs that any unit may make,
    which is the dual form of a bound on multipliers (Podinovski 2004). `z` may be a stack of samples.
    """

    z: Floats
    m: int
    rts: str
    solver: Solver
    weak: Bools | None = None
    trade_offs: Floats | None = None

    @property
    def is_bounded(self) -> bool:  # type: ignore[override]
        return self.trade_offs is None

    def distance(self, origin: Floats, direction: Floats, points: Points) -> Floats:
        return self.project(origin, direction, points).objective

    def generators(self, without: Ints | None) -> Generators:
        units = self.frame if without is None else np.union1d(self.two_frames, without)
        z = self.z if len(units) == self.z.shape[-2] else self.z[units]
        columns = np.ones((*z.shape[:-2], z.shape[-1] + 1, len(units)))
        columns[..., :-1, :] = z.swapaxes(-1, -2)
        blocks, owners = [columns], [units]
        if self.weak is not None and self.rts != "crs":
            # Kuosmanen's (2005) abatement: each unit may scale down all its outputs, good and bad alike.
            blocks.append(columns.copy())
            blocks[-1][..., self.m : -1, :] = 0.0
            owners.append(units)
        omit = None
        if without is not None:
            omit = np.searchsorted(units, without)[:, None] + len(units) * np.arange(len(blocks))
        if self.trade_offs is not None:
            trade_offs = np.c_[self.trade_offs, np.zeros(len(self.trade_offs))].T
            blocks.append(np.broadcast_to(trade_offs, (*z.shape[:-2], *trade_offs.shape)))
            owners.append(np.full(len(self.trade_offs), -1))
        return Generators(np.concatenate(blocks, axis=-1), np.concatenate(owners), omit)

    def floors(self, points: Points) -> Constraints | None:
        """No trade-off may take an input or a bad output that is never negative below zero."""
        if self.trade_offs is None:
            return None
        count, d = points.z.shape
        z = self.z.reshape(-1, d)
        inputs = np.flatnonzero((z.max(axis=0) <= 0) & ((np.arange(d) < self.m) | z.any(axis=0)))
        no_variables, size = np.zeros((count, 0, len(inputs))), self.size(points.z)[:, inputs]
        return Constraints(-np.eye(d)[inputs], no_variables, np.zeros(size.shape), size)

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

    @cached_property
    def disposable(self) -> Bools:
        return super().disposable if self.weak is None else ~self.weak

    def _spanning(self, units: Ints) -> Ints:
        """A sieve: what lies inside the hull of some of the units lies inside the hull of them all."""
        if len(units) <= FEW:
            units = self._distinct(units)
            return np.sort(units[self._depth(units, units) < ON_FRONTIER])
        quarter = self._spanning(units[::4])
        if len(quarter) > 0.75 * len(units[::4]) and len(units) > 8 * FEW:
            return units  # nearly all are extreme
        depth = self._depth(units, quarter)
        left = self._distinct(units[np.argsort(depth, kind="stable")][: np.count_nonzero(depth < ON_FRONTIER)])
        # The half that lie farthest outside are nearly all extreme, so it is cheaper to keep them than to test them.
        likely, doubtful = np.array_split(left, 2)
        return np.union1d(likely, doubtful[self._depth(doubtful, likely) < ON_FRONTIER])

    def _distinct(self, units: Ints) -> Ints:
        """In their order, without those that repeat an earlier one."""
        return units[np.sort(np.unique(self.z[units], axis=0, return_index=True)[1])]

    def _depth(self, units: Ints, others: Ints) -> Floats:
        """How far the units lie inside the hull of the `others`. It is negative outside, and 0 if it cannot be told."""
        hull = replace(self, z=self.z[others][None])  # a stack of one, which is not sieved again
        z = self.z[units]
        delta = hull.distance(z, np.abs(z) * self.disposable, Points(z))
        return np.where(delta == np.inf, 0.0, delta)
