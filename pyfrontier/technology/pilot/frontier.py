"""The pilot frontier: the surfaces of both sides, weighted by how well each explains the units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.technology.pilot.basis import far_apart
from pyfrontier.technology.pilot.coordinates import Coordinates, Roles, distinct_rows, relative_amounts
from pyfrontier.technology.pilot.surface import Surface, fit_surfaces

# Neither side's model is exact, so their log likelihood ratio overstates the evidence. In simulations a ratio of 4 to
# 10 picked the right side about three times in four.
EVIDENCE_SCALE = 4.0
# A ceiling on the frontier bunches the outputs, which looks like evidence for the input side. That side's surface
# would then run on through the ceiling, a costly mistake. So bunching counts for at most this much for each unit.
MOST_BUNCHING = 0.05


@dataclass(frozen=True, eq=False)
class Pilot:
    """The frontier on which the weighted sum of a point's inefficiencies on the two sides is zero."""

    amounts: Floats  # of the units
    roles: Roles
    surfaces: list[Surface]  # of the outputs, and of the inputs
    weights: tuple[float, float]

    @classmethod
    def fit(cls, amounts: Floats, roles: Roles) -> "Pilot":
        of_outputs, of_inputs = fit_surfaces(roles.coordinates(amounts), MOST_BUNCHING)
        log_odds = (of_outputs.log_likelihood - of_inputs.log_likelihood) / EVIDENCE_SCALE
        chance = (1 + math.tanh(log_odds / 2)) / 2  # the logistic function, which this form keeps from overflowing
        return cls(amounts, roles, [of_outputs, of_inputs], (chance, 1 - chance))

    @property
    def likelier(self) -> Surface:
        return self.surfaces[0] if self.weights[0] >= self.weights[1] else self.surfaces[1]

    @property
    def typical_uncertainty(self) -> float:
        """The posterior standard deviation of the median unit's inefficiency."""
        middle = self.amounts.shape[1] // 2
        medians = [np.sort(surface.uncertainty)[middle] for surface in self.surfaces]
        return float(self.weights[0] * medians[0] + self.weights[1] * medians[1])

    @cached_property
    def factors(self) -> Floats:
        """What each amount is multiplied by to take its unit to the frontier."""
        return self.factors_for([surface.inefficiency for surface in self.surfaces])

    def cautious_factors(self, caution: float) -> Floats:
        """Factors that stop short of the frontier by this many standard deviations, but move no unit back."""
        return self.factors_for([np.maximum(s.inefficiency - caution * s.uncertainty, 0.0) for s in self.surfaces])

    def factors_for(self, inefficiencies: Sequence[Floats | float]) -> Floats:
        """Factors that remove each side's weighted share of these inefficiencies, of the outputs and of the inputs."""
        factors = np.ones(self.amounts.shape)
        factors[self.roles.outputs] = np.exp(self.weights[0] * inefficiencies[0])
        factors[self.roles.inputs] = np.exp(-self.weights[1] * inefficiencies[1])
        return factors

    def gradient(self, units: Ints) -> Floats:
        """How these units' weighted inefficiency changes with each amount."""
        amounts = self.amounts[:, units]
        d, n = amounts.shape
        # The coordinates' own derivatives come from forward differences: copy j has amount j nudged, the last none.
        steps = 1e-4 * amounts + 1e-7 * amounts.sum(axis=0)
        copies = amounts[:, None, :] + np.eye(d, d + 1)[:, :, None] * steps[:, None, :]
        parts = [part.reshape(*part.shape[:-1], d + 1, n) for part in self.roles.coordinates(copies.reshape(d, -1))]
        at = Coordinates(*(part[..., -1, :] for part in parts))
        change = Coordinates(*(part[..., :-1, :] - part[..., -1:, :] for part in parts))
        of_outputs, of_inputs = (surface.inefficiency_change(at, change) for surface in self.surfaces)
        return (self.weights[0] * of_outputs + self.weights[1] * of_inputs) / steps

    def representatives(self, most: int) -> Ints:
        """Units that cover the whole frontier: all of them, if there are no more than `most`."""
        n = self.amounts.shape[1]
        if n <= most:
            return np.arange(n)
        performance, covariates = self.roles.coordinates(self.amounts).along(self.likelier.side)
        from_edges = far_apart(covariates - self.likelier.basis.mean, performance, most // 2)
        from_crowd = performance.argsort(kind="stable")[:: math.ceil(2 * n / most)]
        return np.union1d(from_edges, from_crowd)


def side_evidence(z: Floats, is_input: Bools, is_good: Bools, fixed: Bools) -> float:
    """The log likelihood ratio of inefficiency in the outputs against inefficiency in the inputs.

    Only the magnitudes of z count, and each unit needs some input and some good output.
    """
    _, amounts = relative_amounts(distinct_rows(z[np.lexsort(z.T)]))
    of_outputs, of_inputs = fit_surfaces(Roles.of(amounts, is_input, is_good, fixed).coordinates(amounts))
    return of_outputs.log_likelihood - of_inputs.log_likelihood
