"""Radial scores under bounds on the multipliers' levels, and on each variable's share of its side's virtual total.

Unlike a bound on a ratio, these depend on the unit that is scored, so they belong to the measure and not to the
technology. A bound c . multipliers <= b is one more variable of the unit's program, with column c and objective -b.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pyfrontier.core.arrays import Columns, Floats
from pyfrontier.core.checks import check_bounds, check_choice
from pyfrontier.core.errors import OptionError, listing
from pyfrontier.formula import Design, Netputs
from pyfrontier.measures.base import at_projection
from pyfrontier.measures.radial import Oriented
from pyfrontier.measures.reference import Reference
from pyfrontier.solvers import LinearSolution
from pyfrontier.technology.base import Benchmarks, Points, Technology, ray, snapped
from pyfrontier.technology.polyhedron import convex

Bounds = Mapping[str, tuple[float | None, float | None]]


@dataclass(frozen=True, eq=False)
class Restricted(Oriented):
    """`levels` and `shares` hold the low and the high bound of each variable."""

    levels: Floats
    shares: Floats

    title = "Farrell efficiency under bounds on multipliers"

    @classmethod
    def of(cls, design: Design, orientation: str, levels: Bounds | None, shares: Bounds | None) -> "Restricted":
        measure = cls(design, orientation, _table("levels", levels, design), _table("shares", shares, design))
        low, high = measure.shares
        if (low > 1).any() or (np.isfinite(high) & (high > 1)).any():
            raise OptionError("A share runs from 0 to 1. Write 20% as 0.2.")
        least, most = measure.same_side @ low, measure.same_side @ high.clip(max=1)
        if (impossible := (least > 1 + 1e-12) | (most < 1 - 1e-12)).any():
            names = listing(repr(name) for name in np.compress(impossible, design.names).tolist())
            raise OptionError(f"The shares of {names} cannot add up to 1 within their bounds. Widen the bounds.")
        return measure

    @property
    def same_side(self) -> Floats:
        """Variables x variables: 1 where both are inputs, both good outputs, or both bad outputs."""
        side = np.where(self.design.is_input, 0, self.design.signs)
        return 1.0 * (side[:, None] == side)

    def points(self, netputs: Netputs, reference: Reference) -> Points:
        low, high = self.shares
        shared = self.same_side @ ((low > 0) | np.isfinite(high)) > 0
        netputs.require_nonnegative("A share of a total needs values of one sign. Use ratios= or levels=.", shared)
        netputs.require_positive("No multiplier gives it a positive share. Drop its low bound.", low > 0)
        return super().points(netputs, reference)

    def solve(self, technology: Technology, points: Points) -> LinearSolution:
        origin, _ = ray(points.z, self.scaled)
        columns, objective = self._variables(points.z)
        free = np.arange(len(objective)) == 0
        hull = convex(technology, "A bound on multipliers")
        return hull.program(origin, points, columns=columns, objective=objective, free=free, may_be_unbounded=True)

    def evaluate(self, technology: Technology, points: Points) -> Columns:
        """The projection is the point of the frontier at which the unit's multipliers touch it."""
        out, size = self.solve(technology, points), technology.size(points.z)
        origin, _ = ray(points.z, self.scaled)
        columns, _ = self._variables(points.z)
        touching = origin + out.slack - np.einsum("ke,ker->kr", out.variables, columns[..., :-1])
        projection = points.z + size * snapped((touching - points.z) / size, 0.0)
        return {"efficiency": technology.as_farrell(out.objective, self.scaled), "projection": projection}

    def benchmarks(self, technology: Technology, points: Points, projection: Floats) -> Benchmarks:
        return at_projection(technology, points, projection)

    def _variables(self, z: Floats) -> tuple[Floats, list[float]]:
        """The column and the objective of the radial step, and then of each bound."""
        size, identity = np.abs(z), np.eye(z.shape[1])
        columns, objective = [-size * self.scaled], [1.0]
        for sign, levels, shares in zip((-1.0, 1.0), self.levels, self.shares, strict=True):
            for k in np.flatnonzero((levels > 0) & np.isfinite(levels)):
                columns.append(np.broadcast_to(sign * identity[k], z.shape))
                objective.append(-sign * levels[k])
            for k in np.flatnonzero((shares > 0) & np.isfinite(shares)):
                columns.append(sign * size * (identity[k] - shares[k] * self.same_side[k]))
                objective.append(0.0)
        return np.pad(np.stack(columns, axis=1), [(0, 0), (0, 0), (0, 1)]), objective


def _table(option: str, given: Bounds | None, design: Design) -> Floats:
    if not isinstance(given, Mapping | None):
        raise OptionError(f"{option} maps a variable to its bounds: {{'x1': (0.1, 0.5)}}.")
    table = np.array([[0.0], [np.inf]]).repeat(len(design.names), axis=1)
    for name, bounds in (given or {}).items():
        check_choice(option, name, design.names)
        table[:, design.names.index(name)] = check_bounds(repr(name), bounds)
    return table
