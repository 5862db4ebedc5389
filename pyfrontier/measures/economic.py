"""Cost, revenue and profit efficiency, each split into a technical and an allocative part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Columns, Floats
from pyfrontier.core.errors import percent
from pyfrontier.formula import Netputs
from pyfrontier.measures.amounts import Amounts, columns_named, per_variable
from pyfrontier.measures.base import Measure, at_projection
from pyfrontier.measures.directional import directional_distance
from pyfrontier.measures.radial import check_scalable
from pyfrontier.measures.reference import Reference
from pyfrontier.technology.base import Benchmarks, Points, Technology, snapped
from pyfrontier.technology.polyhedron import convex

PRICED_SIDES = {"cost": ["input"], "revenue": ["output"], "profit": ["input", "output"]}


@dataclass(frozen=True, eq=False)
class Economic(Measure):
    """The best "cost", "revenue" or "profit" at each unit's prices, against its actual one."""

    goal: str
    prices: Amounts

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"{self.goal.capitalize()} efficiency"

    @property
    def name(self) -> str:
        return "inefficiency" if self.goal == "profit" else "efficiency"

    @property
    def higher_is_better(self) -> bool:
        return self.goal == "cost"

    @property
    def columns_read(self) -> list[str]:
        return columns_named(self.prices)

    @cached_property
    def priced(self) -> Bools:
        return np.any([self.design.side(side) for side in PRICED_SIDES[self.goal]], axis=0)

    def points(self, netputs: Netputs, reference: Reference) -> Points:
        for side in PRICED_SIDES[self.goal]:
            check_scalable(netputs, side)
        return Points(netputs.z, per_variable("prices", self.prices, netputs, self.priced))

    def evaluate(self, technology: Technology, points: Points) -> Columns:
        (best, projection), actual = self._optimise(technology, points), (points.amounts * points.z).sum(axis=1)
        if self.goal == "profit":
            direction = np.abs(points.z) * self.priced
            total = snapped((best - actual) / (points.amounts * direction).sum(axis=1), 0.0)
            technical = directional_distance(technology, points, direction)
            allocative = snapped(total - technical, 0.0)
        else:
            if self.goal == "cost":
                best, actual = 0.0 - best, -actual
            technical = technology.farrell(points, self.priced)
            has_mix = np.isfinite(technical) & (technical > 0)
            allocative = snapped(np.divide(best / actual, technical, np.ones(len(best)), where=has_mix))
            total = np.where(has_mix, technical * allocative, best / actual)
        parts = {self.name: total, "technical": technical, "allocative": allocative}
        return parts | {self.goal: actual, f"best_{self.goal}": best, "projection": projection}

    def benchmarks(self, technology: Technology, points: Points, projection: Floats) -> Benchmarks:
        """What has no price stays as it is."""
        return at_projection(technology, points, projection)

    def meaning(self, score: float) -> str:
        if self.goal == "profit" or not 0 < score < np.inf or score == 1:
            return ""
        held = "outputs" if self.goal == "cost" else "inputs"
        change = f"{percent(score - 1)} {'lower' if score < 1 else 'higher'}"
        return f"With the same {held} and prices, the {self.goal} of best practice would be {change}."

    def _optimise(self, technology: Technology, points: Points) -> tuple[Floats, Floats]:
        """Maximise prices . netputs over the priced quantities, with the others held. Returns it and those netputs."""
        z, priced, size = points.z, np.flatnonzero(self.priced), technology.size(points.z)
        sign = self.design.signs[priced]
        quantities = -sign[:, None] * np.eye(z.shape[1] + 1)[priced]
        objective = sign * points.amounts[:, priced]
        out = convex(technology, self.title).program(z * ~self.priced, points, columns=quantities, objective=objective)
        change = np.zeros(z.shape)
        change[:, priced] = sign * out.variables - z[:, priced]
        return out.objective, z + size * snapped(change / size, 0.0)
