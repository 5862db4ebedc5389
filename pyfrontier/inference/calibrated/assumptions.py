"""Bringing drawn frontiers into line with the fit's assumptions, without biasing them outward.

The model knows nothing of convexity or free disposal. The estimator imposes them by filling every hollow of a drawn
frontier, which can only lift it. So the few points that lift it far are brought in, and then the whole of it a little.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.inference.calibrated.coordinates import Side
from pyfrontier.inference.resampling import against_samples
from pyfrontier.technology.base import Estimator, Points

MOST_LIFT = 3.0  # that one point may cause, summed over the units, as a multiple of their mean inefficiency
MOST_ROUNDS = 20
PROBES = 20  # units at which each frontier's remaining lift is measured
PULL_BACK = 3.0  # the most, as a multiple of that lift
MOST_PULL = 4.0  # and as a multiple of the draws' standard deviation


@dataclass(frozen=True, eq=False)
class Assumptions:
    """`z` holds the points that a frontier is drawn at. Those marked `is_unit` must lie inside it.

    Distances are in logs, with a row for each frontier and a column for each point.
    """

    estimator: Estimator
    side: Side
    z: Floats
    is_unit: Bools

    def imposed(self, distances: Floats, wanted: Bools, caution: Floats, rng: np.random.Generator) -> Floats:
        """A stack of the `wanted` points, moved by their distances as far as the assumptions allow.

        Nobody knows how much of the lift is error, so each frontier takes a share `caution` of the most pull back.
        """
        trust = self._trust(distances)
        is_present, stand_in = wanted & (trust > 0), self.z[self.is_unit.argmax()]
        movable = trust * self.side.has_place(self.z)

        def moved(pull: Floats) -> Floats:
            kept = movable * (distances - pull[:, None])
            kept[:, self.is_unit] = np.maximum(kept[:, self.is_unit], 0.0)
            # A copy of a unit changes no technology, so it fills the place of a point that is left out.
            return np.where(is_present[:, :, None], self.side.improved(self.z, kept), stand_in)

        return moved(caution * self._pull_back(distances, moved(np.zeros(len(distances))), rng))

    def _trust(self, distances: Floats) -> Floats:
        """For each point, the share of its distance to keep. It is halved while the point lifts the frontier too far.

        A unit with an odd mix has an uncertain distance, and as a peer it would pass that on to all the others.
        """
        mean, deviation, trust = distances.mean(axis=0), distances.std(axis=0), np.ones(len(self.z))
        expected = np.maximum(mean[self.is_unit], self._estimated)
        for _ in range(MOST_ROUNDS):
            kept, caused = self.is_unit | (trust == 1), np.zeros(len(self.z))
            moved = self.side.improved(self.z, trust * mean)
            caused[kept] = self._lift_caused(moved[kept], (trust * deviation)[kept], expected)
            if caused.max() <= MOST_LIFT * expected.mean():
                break
            trust[caused > max(MOST_LIFT * expected.mean(), caused.max() / 4)] /= 2
        return np.where(self.is_unit, trust, np.floor(trust))  # any other point can simply be left out

    def _pull_back(self, distances: Floats, stack: Floats, rng: np.random.Generator) -> Floats:
        """How far to move in each of a `stack` of frontiers, whose units were drawn at `distances`."""
        probes = rng.permutation(len(self._units))[:PROBES]
        spanned = against_samples(self.estimator, self.side.log_distance, stack, Points(self._units[probes]))
        drawn = distances[:, self.is_unit][:, probes]
        # Where the estimated frontier itself stands above most draws, the lift is in the data and must stay.
        in_the_data = np.maximum(self._estimated[probes] - drawn.mean(axis=0), 0.0)
        lift = np.maximum(spanned - drawn - in_the_data, 0.0).mean(axis=1)
        return np.minimum(PULL_BACK * lift, MOST_PULL * drawn.std(axis=0).mean())

    @cached_property
    def _units(self) -> Floats:
        return self.z[self.is_unit]

    @cached_property
    def _estimated(self) -> Floats:
        return self.side.log_distance(self.estimator.fit(self._units), Points(self._units))

    def _lift_caused(self, moved: Floats, deviation: Floats, expected: Floats) -> Floats:
        """Each unit's lift above its `expected` distance, shared among its peers by their weight and uncertainty."""
        technology, units = self.estimator.fit(moved), self._units
        spanned = self.side.log_distance(technology, Points(units))
        _, peers, weights = technology.benchmarks(Points(self.side.improved(units, spanned)), np.zeros(units.shape))
        size = self.side.amounts(moved)[:, self.side.scaled].mean(axis=1)
        blame = np.where(peers >= 0, weights * (size * deviation)[peers], 0.0)
        blame /= np.maximum(blame.sum(axis=1, keepdims=True), 1e-300)
        lift = np.maximum(spanned - expected, 0.0)
        return np.bincount(np.maximum(peers, 0).ravel(), (blame * lift[:, None]).ravel(), len(moved)).astype(float)
