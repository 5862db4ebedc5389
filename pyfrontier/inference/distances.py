"""Shephard distances, the scale on which the bootstraps work: 1 on the frontier, and larger inside it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.envelopment import specification as spec
from pyfrontier.envelopment.resampled import farrell_against
from pyfrontier.formula import Netputs


@dataclass(frozen=True, eq=False)
class Distances:
    """The units of a technology, with their distances in one orientation."""

    technology: spec.Envelope
    scaled: Bools
    values: Floats

    @classmethod
    def of(
        cls, units: Netputs, technology: spec.Envelope, orientation: str, scores: Floats | None = None
    ) -> "Distances":
        scaled = spec.radial_side(units, orientation)
        if orientation == "input" and getattr(technology, "rts", None) in ("crs", "drs"):
            units.require_some_positive(units.design.side("output"))
        distances = cls(replace(technology, solver=technology.solver.inside_loop()), scaled, np.empty(0))
        return replace(
            distances, values=distances.converted(technology.farrell(units.z, scaled) if scores is None else scores)
        )

    @cached_property
    def is_input(self) -> bool:
        return bool(self.scaled[: self.technology.m].any())

    def converted(self, values: Floats) -> Floats:
        """Distances from Farrell scores, or the reverse. A unit that cannot reach the technology has distance 0."""
        return 1 / values if self.is_input else np.maximum(values, 0.0)

    def pseudo_samples(self, drawn: Floats) -> Floats:
        """The units, moved along their rays to the distances in each row of `drawn`."""
        factor = drawn / self.values if self.is_input else self.values / drawn
        return self.technology.z * np.where(self.scaled, factor[:, :, None], 1.0)

    def against(self, samples: Floats, z: Floats | None = None) -> Floats:
        """The distances of the units, or of the stack z, to each sample's frontier."""
        units = self.technology.z if z is None else z
        return self.converted(farrell_against(self.technology, samples, units, self.scaled))

    def require_inefficiency(self, method: str, least: int = 1) -> None:
        if (count := int((self.values > 1).sum())) < least:
            raise DegenerateFitError(
                f"{'Every unit is efficient' if count == 0 else f'Only {count} units are inefficient'}, so {method} "
                "has too little inefficiency to learn from. Use fewer variables (see pf.select) or more units."
            )
