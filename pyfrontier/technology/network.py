"""Stages joined by links. Each stage has a convex technology of its own, and so its own weights on the units."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.solvers import Solver
from pyfrontier.technology.hull import FEW, Hull
from pyfrontier.technology.polyhedron import CONVEXITY_SIGN


@dataclass(frozen=True, eq=False)
class Network:
    """What each column of a table of netputs is. The stages' columns stand side by side, in the stages' order.

    A link has two columns of opposite sign: one in the stage that it leaves, and one in the stage that it enters.
    `kind` says how the peers' combination in a column must compare with the unit's own netput:

    - "input", "output", "bad" and "fixed": it is at least as large. A measure does not score the "fixed" ones.
    - "held": it is the same.
    - "free": it is not compared.
    """

    stage: Ints
    kind: np.ndarray
    links: Ints  # links x 2: pairs of columns whose combinations must cancel
    may_waste: bool = False  # whether a stage may pass on more than the next one takes

    @property
    def stages(self) -> int:
        return int(self.stage[-1]) + 1

    def has_kind(self, *kinds: str) -> Bools:
        return np.isin(self.kind, kinds)

    @property
    def disposable(self) -> Bools:
        """The columns in which a larger netput never hinders."""
        exact = self.has_kind("held", "free")
        exact[self.links] = not self.may_waste
        return ~exact

    def holding(self, columns: Ints) -> "Network":
        """This network with these columns "held"."""
        return replace(self, kind=np.where(np.isin(np.arange(len(self.kind)), columns), "held", self.kind))


@dataclass(frozen=True, eq=False)
class StageHull(Hull):
    """One stage's technology, in which links cannot be wasted."""

    wastable: Bools = field(kw_only=True)

    @cached_property
    def disposable(self) -> Bools:
        return self.wastable

    @cached_property
    def frame(self) -> Ints:
        """A network's programs are so much larger than a stage's that the sieve pays among fewer units."""
        units = np.arange(self.z.shape[-2])
        return units if self.z.ndim == 3 or len(units) <= FEW // 2 else self._spanning(units)


@dataclass(frozen=True, eq=False)
class Linked:
    """The technology of a network, as the rows that all its programs share:

        reference @ weights >= own(z), with equality in the rows that are `equal`.

    The rows are the compared columns, the links and each stage's convexity. They run stage by stage, as the columns of
    the reference do, so that its nonzero entries lie in a band.
    """

    network: Network
    hulls: Sequence[StageHull]

    @classmethod
    def of(cls, network: Network, z: Floats, rts: str, solver: Solver) -> "Linked":
        stages = [network.stage == k for k in range(network.stages)]
        inputs, disposable = network.has_kind("input"), network.disposable
        hulls = [StageHull(z[:, own], inputs[own].sum(), rts, solver, wastable=disposable[own]) for own in stages]
        return cls(network, hulls)

    @property
    def solver(self) -> Solver:
        return self.hulls[0].solver

    @cached_property
    def reference(self) -> Floats:
        blocks = []
        for k, hull in enumerate(self.hulls):
            units = hull.z[hull.frame]
            blocks.append(self._on_netputs[:, self.network.stage == k] @ units.T + self._on_totals[:, [k]])
        return np.hstack(blocks)

    @cached_property
    def equal(self) -> Bools:
        is_held = self._compares[:, self.network.has_kind("held")].any(axis=1)
        is_convexity = self._on_totals.any(axis=1)
        return is_held | (self._is_link & (not self.network.may_waste)) | (is_convexity & (self.hulls[0].rts == "vrs"))

    def own(self, z: Floats) -> Floats:
        """Units x rows: the rows' values when each stage has the unit as its only peer."""
        return z @ self._compares.T + self._on_totals.sum(axis=1)

    def net(self, z: Floats) -> Floats:
        """Units x rows: like `own`, for only some stages of a unit, whose links then do not cancel."""
        return z @ self._on_netputs.T

    def size(self, z: Floats) -> Floats:
        """Units x rows: what counts as large."""
        sizes = np.hstack([hull.size(z[:, self.network.stage == k]) for k, hull in enumerate(self.hulls)])
        return np.where(self._on_netputs.any(axis=1), sizes[:, self._on_netputs.argmax(axis=1)], 1.0)

    def row_of(self, columns: Ints) -> Ints:
        """The rows in which these columns are compared."""
        return self._compares.argmax(axis=0)[columns]

    @cached_property
    def _rows(self) -> Floats:
        """Each row's coefficients on the stages' combinations, and then on the stages' totals of weight."""
        network, sign = self.network, CONVEXITY_SIGN[self.hulls[0].rts]
        d, compared = len(network.stage), np.flatnonzero(~network.has_kind("free"))
        convex = np.arange(network.stages if sign else 0)
        identity = np.eye(d + network.stages)
        rows = np.vstack([identity[compared], sign * identity[d + convex], identity[network.links].sum(axis=1)])
        place = np.concatenate([network.stage[compared], convex, network.stage[network.links].mean(axis=1)])
        return rows[place.argsort(kind="stable")]

    @property
    def _on_netputs(self) -> Floats:
        return self._rows[:, : len(self.network.stage)]

    @property
    def _on_totals(self) -> Floats:
        return self._rows[:, len(self.network.stage) :]

    @cached_property
    def _is_link(self) -> Bools:
        return self._on_netputs.sum(axis=1) == 2

    @cached_property
    def _compares(self) -> Floats:
        return self._on_netputs * ~self._is_link[:, None]
