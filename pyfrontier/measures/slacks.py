"""Measures that count every slack: a weighted sum of slacks, and Tone's slacks-based measure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Columns, Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.formula import Netputs
from pyfrontier.measures.base import Measure
from pyfrontier.measures.radial import ORIENTATIONS, check_scalable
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
        return np.any([self.design.side(side) for side in self.sides], axis=0)

    def points(self, netputs: Netputs, reference: Reference) -> Points:
        for side in self.sides:
            check_scalable(netputs, side)
        outputs = self.counted & ~self.design.is_input
        netputs.require_positive("A slack cannot be a share of it. Use pf.additive(weights='range').", outputs)
        return Points(netputs.z)

    def evaluate(self, technology: Technology, points: Points) -> Columns:
        scores, slack = self._minimise(convex(technology, self.title), points, sign=1.0)
        if (outside := np.isinf(scores)).any():
            scores[outside], _ = self._minimise(convex(technology, self.title), points.take(outside), sign=-1.0)
        size = technology.size(points.z)
        return {"efficiency": scores, "projection": points.z + size * snapped(slack / size, to=0.0)}

    def _minimise(self, technology: Polyhedron, points: Points, sign: float) -> tuple[Floats, Floats]:
        """Minimise (1 - mean input share) / (1 + mean output share), where each counted variable improves by its share.

        Multiplying through by t = 1 / denominator makes this linear (Charnes and Cooper). With a `sign` of -1 the
        variables worsen instead, which is the super-efficiency form. Returns the scores and the slacks.
        """
        z, counted = points.z, np.flatnonzero(self.counted)
        (count, d), is_input = z.shape, counted < technology.m
        columns = np.zeros((count, 1 + len(counted), d + 1))  # t, then t times each share
        columns[:, 0, :-1], columns[:, 0, -1] = -z, -1.0
        columns[:, 1 + np.arange(len(counted)), counted] = -sign * np.abs(z[:, counted])
        numerator = np.c_[np.ones(count), -sign * is_input * (z[:, counted] != 0) / max(is_input.sum(), 1)]
        denominator = np.tile(np.r_[1.0, sign * ~is_input / max((~is_input).sum(), 1)], (count, 1))
        ones = np.ones((count, 1))
        denominator_is_one = Constraints(np.zeros((1, d)), denominator[:, :, None], ones, ones, equal=True)
        out = technology.program(
            np.zeros(z.shape), points, total=0.0, columns=columns, objective=-numerator, constraints=denominator_is_one
        )
        slack = np.zeros(z.shape)
        slack[:, counted] = out.variables[:, 1:] * np.abs(z[:, counted]) / np.maximum(out.variables[:, :1], 1e-200)
        return snapped(0.0 - out.objective), slack
