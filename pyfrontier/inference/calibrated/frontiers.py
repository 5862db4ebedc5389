"""Technologies that may plausibly be the true one. Each is a set of points, which the fit's own estimator spans."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.formula import Design
from pyfrontier.inference.calibrated.assumptions import Assumptions
from pyfrontier.inference.calibrated.chain import drawn_distances
from pyfrontier.inference.calibrated.coordinates import Side
from pyfrontier.inference.calibrated.further_points import FurtherPoints, beyond_sample
from pyfrontier.inference.calibrated.model import FrontierModel
from pyfrontier.technology.base import Estimator
from pyfrontier.technology.pilot.frontier import EVIDENCE_SCALE, side_evidence

# The rival models' coordinates. Bottlenecks are flat in nearly pure logs, and substitutes in nearly pure shares.
SMALL_SHARES = (0.03, 0.2, 0.7)
TRUST_IN_ORIENTATION = 6.0  # evidence that the other side needs to be as likely as the one that the user chose

NO_UNITS = (
    "A frontier has no unit with both an input and an output above zero, so the bootstrap cannot place it. Leave out "
    "the group or period whose rows are all zero on one side."
)


class Beliefs(NamedTuple):
    """What the data cannot settle, and so each frontier draws for itself. Both are uniform from 0 to 1."""

    reach: Floats  # how far the technology goes on past the sample
    caution: Floats  # how much of the lift that the assumptions cause is error

    @classmethod
    def drawn(cls, count: int, rng: np.random.Generator) -> "Beliefs":
        return cls(rng.random(count), rng.random(count))


@dataclass(frozen=True, eq=False)
class Frontiers:
    """The posterior distribution of the technology of the units `z`, under the assumptions of `estimator`.

    `orientation` is the side that the user's measure scales, if it has one. The `outliers` may lie outside.
    Mean inefficiency may depend on the standardised columns of `setting`, which has a row for each unit.
    """

    design: Design
    estimator: Estimator
    z: Floats
    orientation: str | None
    outliers: Bools
    setting: Floats | None = None

    def of_units(self, z: Floats) -> "Frontiers":
        """The posterior for other units, under the same assumptions."""
        return replace(self, z=z, outliers=np.zeros(len(z), bool))

    def sides(self) -> dict[Side, float]:
        """Each side on which the units may waste, with its chance."""
        chances = {"output": self._chance_of_output, "input": 1 - self._chance_of_output}
        return {side: chances[orientation] for orientation, side in self._sides.items()}

    def side_of(self, chain: slice, total: int) -> Side:
        """The side on which the units waste, for one chain among `total` replications. Each side gets its share."""
        middle = (chain.start + chain.stop) / 2
        return self._sides["output" if middle < total * self._chance_of_output else "input"]

    def is_along_rays(self, side: Side) -> bool:
        """Whether the user's measure moves units just as this side does."""
        return side.orientation == self.orientation

    def chance_off_rays(self) -> float:
        """That the measure moves units in another way than their waste does, and so needs points beyond the sample."""
        return sum(chance for side, chance in self.sides().items() if not self.is_along_rays(side))

    def draw(self, side: Side, count: int, rng: np.random.Generator, beyond: bool) -> Floats:
        """A stack of `count` sets of points: the units, in their order, moved on to a frontier.

        They span it along their own rays. To measure in any other direction, ask for points `beyond` the sample too.
        """
        unseen = self.unseen_units(side, rng) if beyond else FurtherPoints.certain(self.z[:0])
        distances = self.distances_at(side, np.vstack([self.z, unseen.z]), count, rng)
        return self.spanning(side, unseen, distances, Beliefs.drawn(count, rng), rng)

    def distances_at(self, side: Side, points: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Draws x points: the log distances to `count` frontiers of the model alone, which need not be convex.

        A point that has no place gets zero.
        """
        placed = side.has_place(points)
        models = [self._model(side, points[placed], small_share) for small_share in SMALL_SHARES]
        distances = np.zeros((count, len(points)))
        distances[:, placed] = drawn_distances(models, count, rng)[:, models[0].n :]
        return distances

    def spanning(
        self, side: Side, further: FurtherPoints, distances: Floats, beliefs: Beliefs, rng: np.random.Generator
    ) -> Floats:
        """The stack of the units and the `further` points, each moved by its drawn distance."""
        z = np.vstack([self.z, further.z])
        is_unit = np.append(self._in_sample(side), np.zeros(len(further.z), bool))
        in_reach = np.append(np.zeros(len(self.z)), further.remoteness) <= beliefs.reach[:, None]
        return Assumptions(self.estimator, side, z, is_unit).imposed(distances, in_reach, beliefs.caution, rng)

    def unseen_units(self, side: Side, rng: np.random.Generator) -> FurtherPoints:
        """Units that the sample might have held."""
        z = self.z[self._in_sample(side)]
        held = next((other for other in self._sides.values() if other is not side), None)
        return beyond_sample(side, held, self.estimator.fit(z), z, rng)

    def _model(self, side: Side, points: Floats, small_share: float) -> FrontierModel:
        in_sample = self._in_sample(side)
        coordinates = side.coordinates(np.vstack([self.z[in_sample], points]), small_share)
        model = FrontierModel.of(coordinates, int(in_sample.sum()), side.orientation, self._constant_returns)
        return model if self.setting is None else model.given(self.setting[in_sample])

    def _in_sample(self, side: Side) -> Bools:
        in_sample = side.has_place(self.z) & ~self.outliers
        if not in_sample.any():
            raise DegenerateFitError(NO_UNITS)
        return in_sample

    @cached_property
    def _constant_returns(self) -> bool:
        return getattr(self.estimator, "rts", None) == "crs"

    @cached_property
    def _sides(self) -> dict[str, Side]:
        sides = [Side(self.design, orientation, self.z) for orientation in ("input", "output")]
        usable = {side.orientation: side for side in sides if (side.has_place(self.z) & ~self.outliers).any()}
        if not usable:
            raise DegenerateFitError(NO_UNITS)
        return usable

    @cached_property
    def _chance_of_output(self) -> float:
        if len(self._sides) == 1:
            return float("output" in self._sides)
        if self.orientation and (self._constant_returns or self.outliers.any()):
            return float(self.orientation == "output")
        trust = {"output": TRUST_IN_ORIENTATION, "input": -TRUST_IN_ORIENTATION, None: 0.0}[self.orientation]
        evidence = self._evidence_for_output() + trust
        return float(1 + np.tanh(evidence / EVIDENCE_SCALE / 2)) / 2  # the logistic function

    def _evidence_for_output(self) -> float:
        inputs, outputs = self._sides["input"], self._sides["output"]
        z = self.z[self._in_sample(inputs) & self._in_sample(outputs)]
        if len(z) <= 2 * z.shape[1]:
            return 0.0
        is_good = ~self.design.is_input & ~self.design.has_role("bad")
        return side_evidence(outputs.amounts(z), self.design.is_input, is_good, self.design.has_role("fixed"))
