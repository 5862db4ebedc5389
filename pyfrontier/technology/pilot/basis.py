"""The functions of which a pilot surface is a sum: a trend, and a Gaussian process of smooth departures from it."""

import math
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.compiled import kernel
from pyfrontier.technology.pilot.propagation import inverse_cholesky

# Prior standard deviations of the trend's coefficients. Those of the covariates are elasticities, and have 1.
LEVEL_SD = 10.0  # as good as flat
SQUARED_SIZE_SD = 0.1  # returns to scale change slowly with size
IMBALANCE_SD = 0.7  # a Leontief frontier has about 1, and a Cobb-Douglas one 0

LENGTH_SCALE = 1.8  # of the departures, in root mean squared distances of the units from their mean
MOST_CENTRES = 60  # the departures are interpolated from the root of n units. With more the error was no smaller


class Basis(NamedTuple):
    """Each function is scaled so that its coefficient is standard normal, times one amplitude for the departures."""

    mean: Floats  # of the covariates, the first of which is a size
    squared_size_sd: float
    decay: float  # of the departures' correlation with distance
    centres: Floats  # covariates x departures
    whitening: Floats  # makes the departures' coefficients independent

    @classmethod
    def of(cls, covariates: Floats, performance: Floats) -> "Basis":
        n = len(performance)
        mean = covariates.sum(axis=1, keepdims=True) / n
        centred = covariates - mean
        variances = (centred**2).sum(axis=1) / n
        decay = math.sqrt(3 / (variances.sum() + 1e-6)) / LENGTH_SCALE
        chosen = far_apart(centred, performance, min(math.isqrt(n), MOST_CENTRES))
        centres = np.concatenate([np.zeros(mean.shape), centred[:, chosen]], axis=1)
        correlation = _matern(decay * _distances(centres, centres))
        whitening = inverse_cholesky(correlation, 1e-8)
        # Over many orders of magnitude, returns to scale must change more slowly still.
        return cls(mean, SQUARED_SIZE_SD / max(math.sqrt(variances[0]), 1.0), decay, centres, whitening)

    def at(self, covariates: Floats, imbalance: Floats) -> tuple[Floats, Floats]:
        """The values of the trend's functions, and of the departures'."""
        centred = covariates - self.mean
        level, squared_size = np.full((1, centred.shape[1]), LEVEL_SD), self.squared_size_sd * centred[:1] ** 2
        trend = np.concatenate([level, squared_size, centred, IMBALANCE_SD * imbalance])
        return trend, self.whitening @ _matern(self.decay * _distances(self.centres, centred))

    def slopes(self, coefficients: Floats, covariates: Floats) -> tuple[Floats, Floats]:
        """The derivatives of a sum of the functions: in the covariates at these points, and in the imbalances."""
        centred, count = covariates - self.mean, len(covariates)
        of_square, of_covariates = coefficients[1], coefficients[2 : 2 + count]
        of_imbalances, of_departures = coefficients[2 + count : 4 + count], coefficients[4 + count :]
        # The gradient of a Matern function is decay^2 exp(-decay distance) (centre - point).
        pull = (self.decay**2 * of_departures @ self.whitening)[:, None]
        pull = pull * np.exp(-self.decay * _distances(self.centres, centred))
        slopes = of_covariates[:, None] + self.centres @ pull - centred * pull.sum(axis=0)
        slopes[0] += 2 * self.squared_size_sd * of_square * centred[0]
        return slopes, IMBALANCE_SD * of_imbalances


def far_apart(centred: Floats, performance: Floats, count: int) -> Ints:
    """At most `count` units, each the farthest from the mean and from those before it. Twins are chosen once."""
    chosen = np.empty(count, np.int64)
    preference = 1 + 1e-7 * performance  # so that rounding does not settle a tie
    found = _traverse(np.ascontiguousarray(centred.T), preference, (centred**2).sum(axis=0), chosen)
    return chosen[:found]


@kernel
def _traverse(points: Floats, preference: Floats, nearest: Floats, chosen: Ints) -> int:
    """`nearest` is each point's squared distance from the nearest one so far. Returns how many were chosen."""
    for k in range(len(chosen)):
        best, farthest = -1, 0.0
        for i in range(len(points)):
            if nearest[i] > 1e-12 and nearest[i] * preference[i] > farthest:
                best, farthest = i, nearest[i] * preference[i]
        if best < 0:
            return k
        chosen[k] = best
        for i in range(len(points)):
            squared = 0.0
            for j in range(points.shape[1]):
                difference = points[i, j] - points[best, j]
                squared += difference * difference
            if squared < nearest[i]:
                nearest[i] = squared
    return len(chosen)


def _distances(centres: Floats, points: Floats) -> Floats:
    squared = (centres**2).sum(axis=0)[:, None] + (points**2).sum(axis=0) - 2 * centres.T @ points
    return np.sqrt(np.abs(squared))


def _matern(distance: Floats) -> Floats:
    """The Matern 3/2 correlation, which is rough enough to follow a kink."""
    return (1 + distance) * np.exp(-distance)
