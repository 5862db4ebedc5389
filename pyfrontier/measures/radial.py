"""Farrell's radial measure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Columns, Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import FormulaError, OptionError, listing, percent
from pyfrontier.formula import Netputs
from pyfrontier.measures.base import Measure, reasons
from pyfrontier.measures.reference import Reference
from pyfrontier.solvers import LinearSolution
from pyfrontier.technology.base import Benchmarks, Points, Technology, ray
from pyfrontier.technology.polyhedron import convex

ORIENTATIONS = ("input", "output")


@dataclass(frozen=True, eq=False)
class Oriented(Measure):
    """A measure in proportions of one side. Inside the frontier it is below 1 for inputs, and above 1 for outputs."""

    orientation: str

    def __post_init__(self) -> None:
        check_choice("orientation", self.orientation, ORIENTATIONS)

    @property
    def higher_is_better(self) -> bool:
        return self.orientation == "input"

    @cached_property
    def scaled(self) -> Bools:
        return self.design.side(self.orientation)

    def points(self, netputs: Netputs, reference: Reference) -> Points:
        check_scalable(netputs, self.orientation)
        return Points(netputs.z)

    def solve(self, technology: Technology, points: Points) -> LinearSolution:
        """The radial program, for its multipliers and its peers' weights."""
        return convex(technology, "A set of multipliers").project(*ray(points.z, self.scaled), points)

    def check_bounds(self, netputs: Netputs, scores: Floats) -> None:
        """Refuse bounds on multipliers that contradict the data, which shows in the units' own scores."""
        impossible = (scores < 0) | (np.isinf(scores) & netputs.z[:, self.scaled].any(axis=1))
        if impossible.any():
            raise OptionError(f"No multipliers within the bounds fit {netputs.units.name(impossible)}. Widen them.")


@dataclass(frozen=True, eq=False)
class Radial(Oriented):
    """The one factor by which all inputs can shrink, or all outputs grow.

    Unless it `allows_zero`, a unit with nothing to scale is an error, and not an infinite score.
    """

    allows_zero: bool = False

    title = "Farrell efficiency"

    def points(self, netputs: Netputs, reference: Reference) -> Points:
        check_scalable(netputs, self.orientation, self.allows_zero)
        return Points(netputs.z)

    def scores(self, technology: Technology, points: Points) -> Floats:
        return technology.farrell(points, self.scaled)

    def evaluate(self, technology: Technology, points: Points) -> Columns:
        scores = self.scores(technology, points)
        factor = np.where(np.isfinite(scores), scores, 1.0)
        return {"efficiency": scores, "projection": np.where(self.scaled, points.z * factor[:, None], points.z)}

    def benchmarks(self, technology: Technology, points: Points, projection: Floats) -> Benchmarks:
        """The second phase: the largest plain sum of slacks at the projection."""
        return technology.benchmarks(Points(projection), np.broadcast_to(1.0 * self.movable, projection.shape))

    def slack_origin(self, points: Points, projection: Floats) -> Floats:
        return projection

    def meaning(self, score: float) -> str:
        if not 0 < score < np.inf or score == 1:
            return ""
        names = listing(np.compress(self.scaled, self.design.names).tolist(), 20)
        change = f"{percent(score - 1)} {'less' if score < 1 else 'more'}"
        if self.orientation == "input":
            return f"Best practice would make the same outputs with {change} of each input ({names})."
        return f"From the same inputs, best practice would make {change} of each output ({names})."

    def explain(self, netputs: Netputs, scores: Floats) -> list[str]:
        side = self.orientation
        zero = np.isinf(scores) & ~netputs.z[:, self.scaled].any(axis=1)
        beyond = ~zero & (scores == (np.inf if side == "input" else -np.inf))
        return reasons(
            netputs,
            (zero, f"there is no positive {side} to scale"),
            (beyond, f"no multiple of the {side}s reaches the technology, as the other variables lie beyond it"),
            (np.isinf(scores) & ~zero & ~beyond, f"the frontier does not bound the {side}s"),
        )


def check_scalable(netputs: Netputs, side: str, allows_zero: bool = False) -> None:
    """Refuse data in which the inputs, or the outputs, cannot change in proportion."""
    scaled = netputs.design.side(side)
    if not scaled.any():
        raise FormulaError(f"Every {side} is fixed or bad, so none is left to scale. Use the other orientation.")
    netputs.require_nonnegative(f"It cannot be scaled. {netputs.ways_with_negatives}", scaled)
    if not allows_zero:
        netputs.require_some_positive(scaled)
