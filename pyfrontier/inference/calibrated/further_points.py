"""Points that stand for the units that the sample happens to lack."""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.inference.calibrated.coordinates import Side
from pyfrontier.measures.slacks import least_positive
from pyfrontier.technology.base import Points, Technology

JITTERED = 200
WIDEST_JITTER = 3.0  # as a multiple of Scott's bandwidth
RESIZED = 100
LONGEST_STEP = 3.0  # as a multiple of the unit's room on the held side
MOST_ROOM = 1.5  # for the waste to stand in for that room, as a multiple of DEA's mean distance on that side
PAST_THE_RANGE = 2.0  # the factor by which a variable of either kind may pass the sample's least or largest amount


class FurtherPoints(NamedTuple):
    """Points besides the units at which a frontier is drawn."""

    z: Floats
    remoteness: Floats  # from 0 to 1: the share of the frontiers that do not reach so far

    @classmethod
    def certain(cls, z: Floats) -> "FurtherPoints":
        return cls(z, np.zeros(len(z)))

    def joined(self, others: "FurtherPoints") -> "FurtherPoints":
        return FurtherPoints(np.vstack([self.z, others.z]), np.append(self.remoteness, others.remoteness))


def beyond_sample(side: Side, held: Side | None, fit: Technology, z: Floats, rng: np.random.Generator) -> FurtherPoints:
    """For the units z, which waste on one `side` and not on the `held` one. `fit` is their estimated technology."""
    return _jittered(side, z, rng).joined(_resized(side, z, _room(side, held, fit, z), rng))


def _room(side: Side, held: Side | None, fit: Technology, z: Floats) -> Floats:
    """A first guess at the units' log distances along the held side.

    It is each one's waste plus the mean. Where the held side hardly varies, the waste says nothing of how far it could
    change, so the guess is scaled down to DEA's distances there.
    """
    waste = side.log_distance(fit, Points(z))
    if held is None:
        return waste + waste.mean()
    seen = held.log_distance(fit, Points(z[held.has_place(z)]))
    return (waste + waste.mean()) * min(MOST_ROOM * seen.sum() / (waste.sum() + 1e-12), 1.0)


def _jittered(side: Side, z: Floats, rng: np.random.Generator) -> FurtherPoints:
    """Units, each moved by a part of the difference in logs between two others. Zeros stay zero."""
    n, d = z.shape
    base, first, second = side.amounts(z)[rng.integers(n, size=(3, JITTERED))]
    ratio = np.divide(first, second, np.ones(first.shape), where=(first > 0) & (second > 0))
    remoteness = rng.random(JITTERED)
    bandwidth = WIDEST_JITTER * n ** (-1 / (d + 3)) * remoteness[:, None]
    return FurtherPoints(_near_sample(side, z, base * ratio ** (bandwidth / np.sqrt(2))), remoteness)


def _resized(side: Side, z: Floats, room: Floats, rng: np.random.Generator) -> FurtherPoints:
    """Units with less input or more output on the held side, which is where a measure that changes it takes them."""
    units, remoteness = np.resize(rng.permutation(len(z)), RESIZED), rng.random(RESIZED)
    step = np.minimum(LONGEST_STEP * room[units], np.log(100)) * remoteness
    factors = np.exp(np.outer(-step if side.orientation == "output" else step, side.held))
    return FurtherPoints(_near_sample(side, z, side.amounts(z[units]) * factors), remoteness)


def _near_sample(side: Side, z: Floats, amounts: Floats) -> Floats:
    """The netputs of some amounts, held near the range of the units z. Farther out, the model could say anything."""
    seen = side.amounts(z)
    least, largest = least_positive(seen), seen.max(axis=0)
    return side.netputs(np.where(amounts > 0, amounts.clip(least / PAST_THE_RANGE, largest * PAST_THE_RANGE), 0.0))
