"""What every measure of efficiency declares and does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pyfrontier.core.arrays import Bools, Columns, Floats
from pyfrontier.formula import Design, Netputs
from pyfrontier.measures.reference import Reference
from pyfrontier.technology.base import Benchmarks, Points, Technology


@dataclass(frozen=True, eq=False)
class Measure(ABC):
    """How far points are from a technology. It does not know how that was estimated, or from which units."""

    design: Design

    title: ClassVar[str]
    # Whether the score is a way to the full frontier. Only then does it lead to a target, and only efficient units
    # change their score when they are left out.
    projects: ClassVar[bool] = True

    @property
    def name(self) -> str:
        """The main score's. An "efficiency" is 1 on the frontier, and any other score is 0 there."""
        return "efficiency"

    @property
    def higher_is_better(self) -> bool:
        return self.name == "efficiency"

    @property
    def on_frontier(self) -> float:
        return 1.0 if self.name == "efficiency" else 0.0

    @property
    def movable(self) -> Bools:
        return ~self.design.has_role("fixed")

    @property
    def columns_read(self) -> list[str]:
        """The data's columns, such as prices, that it needs besides the formula's."""
        return []

    @abstractmethod
    def points(self, netputs: Netputs, reference: Reference) -> Points:
        """The units as `evaluate` takes them. Refuses those for which the measure has no meaning."""

    @abstractmethod
    def evaluate(self, technology: Technology, points: Points) -> Columns:
        """The result's columns, with the main score among them. Points may lie inside the technology or outside it.

        A measure that `projects` adds "projection", the netputs at which its score is reached.
        """

    def scores(self, technology: Technology, points: Points) -> Floats:
        """The main score alone."""
        return self.evaluate(technology, points)[self.name]

    def benchmarks(self, technology: Technology, points: Points, projection: Floats) -> Benchmarks:
        """The slacks that were scored, and then whatever slack is left at the projection."""
        rest = technology.benchmarks(Points(projection), self.movable / technology.size(points.z))
        return rest._replace(slack=projection - points.z + rest.slack)

    def slack_origin(self, points: Points, projection: Floats) -> Floats:
        """The netputs from which slacks are counted."""
        return points.z

    def shephard(self, values: Floats) -> Floats:
        """Scores as distances, which grow away from the frontier on its inside, or such distances as scores."""
        if self.name != "efficiency":
            return values
        return 1 / values if self.higher_is_better else np.maximum(values, 0.0)

    def meaning(self, score: float) -> str:
        """A sentence that tells a unit's manager what its score amounts to, if one can."""
        return ""

    def explain(self, netputs: Netputs, scores: Floats) -> list[str]:
        """A sentence for each reason why some of these scores are infinite."""
        return reasons(netputs, (np.isinf(scores), "the other units cannot match it by changing only what is scored"))


def evaluate(measure: Measure, points: Points, reference: Reference, technologies: Sequence[Technology]) -> Columns:
    """The measure for each point, against the technology of the reference set that judges it."""
    return reference.gather(technologies, lambda technology, rows: measure.evaluate(technology, points.take(rows)))


def at_projection(technology: Technology, points: Points, projection: Floats) -> Benchmarks:
    """The projection itself as the target, with its peers. A slack is negative where the mix must change."""
    found = technology.benchmarks(Points(projection), np.zeros(projection.shape))
    return found._replace(slack=projection - points.z)


def reasons(netputs: Netputs, *cases: tuple[Bools, str]) -> list[str]:
    """A sentence for each case that some unit falls under."""
    return [f"The result is infinite for {netputs.units.name(which)}: {why}." for which, why in cases if which.any()]
