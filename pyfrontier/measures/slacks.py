"""Measures that count every slack: a weighted sum of slacks, and Tone's slacks-based measure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Columns, Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import FormulaError
from pyfrontier.formula import Netputs
from pyfrontier.measures.base import Measure
from pyfrontier.measures.radial import ORIENTATIONS
from pyfrontier.measures.reference import Reference
from pyfrontier.technology.base import Points, Technology, snapped
from pyfrontier.technology.polyhedron import Constraints, Polyhedron, convex


def weighted_slack(technology: Technology, points: Points, weights: Floats) -> tuple[Floats, Floats]:
    """Each point's largest weighted sum of slacks, and its projection.

    For a point outside the technology, the sum is minus its shortfall (Du, Liang and Zhu 2010).
    """
    slack = technology.benchmarks(points, weights).slack
    total = (weights * slack).sum(axis=1)
    if (outside := np.isnan(total)).any():
        total[outside] = 0.0 - technology.shortfall(points.take(outside), weights[outside])
    return total, points.z + slack


def least_positive(z: Floats) -> Floats:
    """Of each column. It is zero where no netput is positive, as for inputs and bad outputs."""
    least = z.min(axis=0, where=z > 0, initial=np.inf)
    return np.where(np.isfinite(least), least, 0.0)


@dataclass(frozen=True, eq=False)
class SlacksBased(Measure):
    """Tone's measure (2001) inside the technology, and its super-efficiency form (2002) outside."""

    orientation: str

    title = "Slacks-based measure"

    def __post_init__(self) -> None:
        check_choice("orientation", self.orientation, ("none", *ORIENTATIONS))

    @cached_property
    def sides(self) -> tuple[str, ...]:
        return ORIENTATIONS if self.orientation == "none" else (self.orientation,)

    @cached_property
    def counted(self) -> Bools:
        return self.movable & np.where(self.design.is_input, "input" in self.sides, "output" in self.sides)

    def points(self, netputs: Netputs, reference: Reference) -> Points:
        """The amounts are what stands in for a good output of zero, so that making none is worse than making some."""
        if not self.counted.any():
            raise FormulaError("Every variable that this orientation scores is fixed. Use another orientation.")
        netputs.require_nonnegative("A slack cannot be a share of it. Use pf.additive(weights='range').", self.counted)
        if self.counted[: netputs.m].any():
            netputs.require_some_positive(self.design.side("input"))
        return Points(netputs.z, reference.statistic(least_positive))

    def evaluate(self, technology: Technology, points: Points) -> Columns:
        scores, slack = self._minimise(convex(technology, self.title), points, sign=1.0)
        if (outside := np.isinf(scores)).any():
            scores[outside], _ = self._minimise(convex(technology, self.title), points.take(outside), sign=-1.0)
        size = technology.size(points.z)
        return {"efficiency": scores, "projection": points.z + size * snapped(slack / size, to=0.0)}

    def scores(self, technology: Technology, points: Points) -> Floats:
        """A unit that is left out of the technology is nearly always beyond it, so that form goes first."""
        if points.without is None:
            return super().scores(technology, points)
        scores, _ = self._minimise(convex(technology, self.title), points, sign=-1.0)
        if (inside := scores == 1).any():
            scores[inside] = super().scores(technology, points.take(inside))
        return scores

    def _minimise(self, technology: Polyhedron, points: Points, sign: float) -> tuple[Floats, Floats]:
        """Minimise (1 - mean input share) / (1 + mean output share), where each counted variable improves by its share.

        Multiplying through by t = 1 / denominator makes this linear (Charnes and Cooper). With a `sign` of -1 the
        variables worsen instead, which is the super-efficiency form. Returns the scores and the slacks.
        """
        z, counted = points.z, np.flatnonzero(self.counted)
        (count, d), is_input = z.shape, counted < technology.m
        base = np.where(z == 0, points.amounts, np.abs(z))[:, counted]  # of which each slack is a share
        columns = np.zeros((count, 1 + len(counted), d + 1))  # t, then t times each share
        columns[:, 0, :-1], columns[:, 0, -1] = -z, -1.0
        columns[:, 1 + np.arange(len(counted)), counted] = -sign * base
        numerator = np.c_[np.ones(count), -sign * (is_input & (base > 0)) / max(is_input.sum(), 1)]
        denominator = np.c_[np.ones(count), sign * (~is_input & (base > 0)) / max((~is_input).sum(), 1)]
        ones = np.ones((count, 1))
        denominator_is_one = Constraints(np.zeros((1, d)), denominator[:, :, None], ones, ones, equal=True)
        out = technology.program(
            np.zeros(z.shape), points, total=0.0, columns=columns, objective=-numerator, constraints=denominator_is_one
        )
        slack = np.zeros(z.shape)
        slack[:, counted] = out.variables[:, 1:] * base / np.maximum(out.variables[:, :1], 1e-200)
        return snapped(0.0 - out.objective), slack
