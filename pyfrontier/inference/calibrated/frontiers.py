"""Technologies that may plausibly be the true one. Each is a set of points, which the fit's own estimator spans."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.formula import Design
from pyfrontier.inference.calibrated.assumptions import Assumptions
from pyfrontier.inference.calibrated.coordinates import Side, evidence_for_output
from pyfrontier.inference.calibrated.model import FrontierModel
from pyfrontier.technology.base import Estimator

UNSEEN = 400  # points that stand for the units that the sample happens to lack
WIDEST_JITTER = 2.2  # of those points, as a multiple of Scott's bandwidth
TRUST_IN_ORIENTATION = 12.0  # evidence that the other side needs to be as likely as the one that the user chose
EVIDENCE_SCALE = 3.0  # the evidence is rough, so it counts for less than a log likelihood ratio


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

    def sides(self) -> dict[Side, float]:
        """Each side on which the units may waste, with its chance."""
        chances = {"output": self._chance_of_output, "input": 1 - self._chance_of_output}
        return {side: chances[orientation] for orientation, side in self._sides.items()}

    def choose_side(self, rng: np.random.Generator) -> Side:
        """The side on which the units waste, for one chain."""
        return self._sides["output" if rng.random() < self._chance_of_output else "input"]

    def is_along_rays(self, side: Side) -> bool:
        """Whether the user's measure moves units just as this side does."""
        return side.orientation == self.orientation

    def draw(self, side: Side, count: int, rng: np.random.Generator, beyond: bool) -> Floats:
        """A stack of `count` sets of points: the units, in their order, moved on to a frontier.

        They span it along their own rays. To measure in any other direction, ask for points `beyond` the sample too.
        """
        placed = side.has_place(self.z)
        sample, outliers = np.flatnonzero(placed & ~self.outliers), np.flatnonzero(placed & self.outliers)
        n, rows = len(sample), np.append(sample, outliers)
        unseen, in_reach = _unseen_units(side, self.z[sample], count, UNSEEN if beyond else 0, rng)
        z = np.vstack([self.z[rows], unseen])
        model = FrontierModel.of(side.coordinates(z), n, side.orientation, self._constant_returns)
        if self.setting is not None:
            model = model.given(self.setting[sample])
        distances = model.distances(count, rng)

        assumptions = Assumptions(self.estimator, side, z, n)
        trust = assumptions.trust(distances)
        is_present = (trust > 0) & np.c_[np.ones((count, len(rows)), bool), in_reach]

        def moved(pull: Floats) -> Floats:
            kept = trust * (distances - pull[:, None])
            kept[:, :n] = np.maximum(kept[:, :n], 0.0)
            # A copy of a unit changes no technology, so it fills the place of a point that is left out.
            return np.where(is_present[:, :, None], side.improved(z, kept), z[0])

        points = moved(assumptions.pull_back(distances, moved(np.zeros(count)), rng))
        units = np.tile(self.z, (count, 1, 1))
        units[:, rows] = points[:, : len(rows)]
        return np.concatenate([units, points[:, len(rows) :]], axis=1)

    def distances_at(self, side: Side, points: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Draws x points: the log distances to `count` frontiers of the model alone, which need not be convex."""
        sample = self.z[side.has_place(self.z) & ~self.outliers]
        coordinates, n = side.coordinates(np.vstack([sample, points])), len(sample)
        return FrontierModel.of(coordinates, n, side.orientation, self._constant_returns).distances(count, rng)[:, n:]

    @cached_property
    def _constant_returns(self) -> bool:
        return getattr(self.estimator, "rts", None) == "crs"

    @cached_property
    def _sides(self) -> dict[str, Side]:
        sides = [Side(self.design, orientation, self.z) for orientation in ("input", "output")]
        usable = {side.orientation: side for side in sides if (side.has_place(self.z) & ~self.outliers).any()}
        if not usable:
            raise DegenerateFitError("No unit has both an input and an output that can change. Check the formula.")
        return usable

    @cached_property
    def _chance_of_output(self) -> float:
        if len(self._sides) == 1:
            return float("output" in self._sides)
        if self.orientation and (self._constant_returns or self.outliers.any()):
            return float(self.orientation == "output")
        trust = {"output": TRUST_IN_ORIENTATION, "input": -TRUST_IN_ORIENTATION, None: 0.0}[self.orientation]
        evidence = evidence_for_output(self._sides["input"], self._sides["output"]) + trust
        return float(1 + np.tanh(evidence / EVIDENCE_SCALE / 2)) / 2  # the logistic function


def _unseen_units(side: Side, z: Floats, count: int, size: int, rng: np.random.Generator) -> tuple[Floats, Bools]:
    """`size` units, each moved by a part of the difference in logs between two others. Zeros stay zero.

    Nobody knows how far the technology reaches past the sample. So each of `count` frontiers has a reach of its own,
    and the second result tells which of the points lie within it.
    """
    (n, d), amounts = z.shape, side.amounts(z)
    base, first, second = amounts[rng.integers(n, size=(3, size))]
    ratio = np.divide(first, second, np.ones(first.shape), where=(first > 0) & (second > 0))
    reach = rng.random(size)
    bandwidth = WIDEST_JITTER * n ** (-1 / (d + 3)) * reach[:, None]
    return side.netputs(base * ratio ** (bandwidth / np.sqrt(2))), reach < rng.random((count, 1))
