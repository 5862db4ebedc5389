"""Units with their radial distances, from which the methods of Simar and Wilson make pseudo-samples."""

from dataclasses import dataclass

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.inference.resampling import distances_against
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.specification import Specification
from pyfrontier.technology.base import Estimator, Points
from pyfrontier.technology.hull import Convex


@dataclass(frozen=True, eq=False)
class RadialSample:
    """`distances` are Shephard's: 1 on the frontier, and larger inside it."""

    estimator: Estimator
    measure: Radial
    z: Floats
    distances: Floats

    @classmethod
    def of(cls, spec: Specification, orientation: str) -> "RadialSample":
        """The units of a specification, in their canonical order."""
        measure, order = Radial(spec.design, orientation), spec.netputs.canonical_order
        check_finite_distances(spec, measure)
        distances = measure.shephard(spec.evaluate(measure)["efficiency"])
        return cls(spec.estimator.inside_loop(), measure, spec.netputs.z[order], distances[order])

    @property
    def scores(self) -> Floats:
        return self.measure.shephard(self.distances)

    def moved_to(self, drawn: Floats) -> Floats:
        """A pseudo-sample for each row of `drawn`: the units, moved along their rays to those distances."""
        factor = drawn / self.distances if self.measure.orientation == "input" else self.distances / drawn
        return self.z * np.where(self.measure.scaled, factor[:, :, None], 1.0)

    def against(self, samples: Floats, z: Floats | None = None) -> Floats:
        """The distances of the units, or of the stack z, to each sample's frontier."""
        return distances_against(self.estimator, self.measure, samples, Points(self.z if z is None else z))


def check_finite_distances(spec: Specification, measure: Radial) -> None:
    """Refuse a unit with nothing to scale, or one that needs no input as it makes no output."""
    spec.netputs.require_some_positive(measure.scaled)
    if measure.orientation == "input" and isinstance(spec.estimator, Convex) and spec.estimator.rts in ("crs", "drs"):
        spec.netputs.require_some_positive(spec.design.side("output"))


def require_inefficiency(distances: Floats, method: str, least: int = 1) -> None:
    if (count := int((distances > 1).sum())) < least:
        raise DegenerateFitError(
            f"{'Every unit is efficient' if count == 0 else f'Only {count} units are inefficient'}, so {method} "
            "has too little inefficiency to learn from. Use fewer variables (see pf.select) or more units."
        )
