"""The relational model of Kao and Hwang (2008), for any network without a cycle (Kao 2009).

A link has one multiplier, in the stage that makes it and in the stage that uses it, and no stage of any unit may make
more value than it uses. A score is the value of what is made over the value of what is used. Bad outputs and fixed
inputs count against what is made. Each program is solved in its dual, envelopment form.
"""

from dataclasses import dataclass

import numpy as np

from pyfrontier.core.arrays import Columns, Floats, Ints
from pyfrontier.measures.network import NetworkMeasure, among_optima
from pyfrontier.solvers import LinearBatch
from pyfrontier.solvers.uniqueness import has_unique_multipliers
from pyfrontier.technology.base import snapped

WEIGHTLESS = 1e-8  # a stage that uses less than this share of the value of the unit's inputs has no weight


@dataclass(frozen=True, eq=False)
class Relational(NetworkMeasure):
    def solve(self, z: Floats) -> Columns:
        used, made = self._of_unit(z)
        batch = self._most_value(z, made, used)
        out = self.technology.solver.solve(batch)
        stages = [self._of_stage(z, stage) for stage in range(self.technology.network.stages)]
        value_used, value_made = np.einsum("svkr,kr->vks", np.array(stages), out.multipliers)
        return {
            "efficiency": snapped(0.0 - out.objective),
            "stages": value_made / np.maximum(value_used, WEIGHTLESS),
            "unique": has_unique_multipliers(batch, out) & (value_used > WEIGHTLESS).all(axis=1),
        }

    def stage_range(self, z: Floats, efficiency: Floats, stage: int) -> Floats:
        """A stage that has no weight in any optimal solution could have any score from 0 to 1."""
        used, made = self._of_stage(z, stage)
        has_weight = self._most_among_optima(z, efficiency, used, self._of_unit(z)[0]) > WEIGHTLESS
        ends = np.tile([0.0, 1.0], (len(z), 1))
        z, efficiency, used, made = z[has_weight], efficiency[has_weight], used[has_weight], made[has_weight]
        ends[has_weight, 0] = 0.0 - self._most_among_optima(z, efficiency, -made, used)
        ends[has_weight, 1] = self._most_among_optima(z, efficiency, made, used)
        return ends

    def _of_unit(self, z: Floats) -> tuple[Floats, Floats]:
        """What the whole unit uses and makes. Its links cancel."""
        is_input = self.technology.network.has_kind("input")
        return -self.technology.own(z * is_input), self.technology.own(z * ~is_input)

    def _of_stage(self, z: Floats, stage: int) -> tuple[Floats, Floats]:
        """What one stage uses and makes, with its links."""
        network = self.technology.network
        is_used, own = network.has_kind("input"), z * (network.stage == stage)
        is_used[network.links[:, 1]] = True
        return -self.technology.net(own * is_used), self.technology.net(own * ~is_used)

    def _most_among_optima(self, z: Floats, efficiency: Floats, numerator: Floats, denominator: Floats) -> Floats:
        """The largest ratio of two values, at multipliers that give the unit its overall score."""
        used, made = self._of_unit(z)

        def maximise(units: Ints, tilt: float) -> tuple[Floats, Floats]:
            loss = efficiency[units, None] * used[units] - made[units]
            out = self.technology.solver.solve(
                self._most_value(z[units], tilt * numerator[units] - loss, denominator[units])
            )
            goal, lost = np.einsum("akr,kr->ak", [numerator[units], loss], out.multipliers)
            is_bounded = np.isfinite(out.objective)
            return np.where(is_bounded, goal, np.inf), np.where(is_bounded, lost, np.inf)

        return among_optima(maximise, len(z))

    def _most_value(self, z: Floats, numerator: Floats, denominator: Floats) -> LinearBatch:
        """Maximise the value of the numerator while that of the denominator is 1. The objective is minus that value."""
        reference, size = self.technology.reference, self.technology.size(z)
        return LinearBatch.of(reference, numerator, size, columns=denominator[:, None], objective=-1.0, free=True)
