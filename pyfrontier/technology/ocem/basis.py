"""The functions of which the pilot frontier is a sum: a trend, and smooth local departures from it."""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.compiled import kernel
from pyfrontier.technology.ocem.propagation import invert_root

LENGTH_SCALE = 2.5  # of the departures, in root mean squared distances of the units from their mean


class Basis(NamedTuple):
    """Each function is scaled so that its coefficient has a standard normal prior, times one factor for departures."""

    mean: Floats  # of the covariates
    size_bend: float  # the factor of the squared size
    decay: float
    centres: Floats  # covariates x departures
    whitening: Floats  # makes the departures' coefficients independent

    @classmethod
    def of(cls, covariates: Floats, performance: Floats) -> "Basis":
        n = len(performance)
        mean = covariates.sum(axis=1, keepdims=True) / n
        centred = covariates - mean
        variances = (centred**2).sum(axis=1) / n
        decay = np.sqrt(3 / (variances.sum() + 1e-6)) / LENGTH_SCALE
        chosen = far_apart(centred, performance, min(16 + n // 25, 80))
        centres = np.concatenate([np.zeros_like(mean), centred[:, chosen]], axis=1)
        whitening = _matern(centres, centres, decay) + 1e-8 * np.eye(centres.shape[1])
        invert_root(whitening)
        return cls(mean, 0.1 / max(np.sqrt(variances[0]), 1.0), decay, centres, whitening)

    def at(self, covariates: Floats, curvature: Floats) -> tuple[Floats, Floats]:
        """The trend's functions and the departures', in rows."""
        centred = covariates - self.mean
        level, bend = np.full((1, centred.shape[1]), 10.0), self.size_bend * centred[:1] ** 2
        departures = self.whitening @ _matern(self.centres, centred, self.decay)
        return np.concatenate([level, centred, bend, curvature]), departures


def far_apart(centred: Floats, performance: Floats, count: int) -> Ints:
    """At most `count` units, each the farthest from the mean and from those before it. Twins are chosen once."""
    chosen = np.empty(count, np.int64)
    found = _traverse(np.ascontiguousarray(centred.T), performance, (centred**2).sum(axis=0), chosen)
    return chosen[:found]


@kernel
def _traverse(points: Floats, performance: Floats, nearest: Floats, chosen: Ints) -> int:
    """`nearest` is each point's squared distance from the nearest one so far. Returns how many were chosen."""
    for k in range(len(chosen)):
        best, farthest = -1, -np.inf
        for i in range(len(points)):
            merit = nearest[i] * (1 + 1e-7 * performance[i])  # so that rounding does not settle a tie
            if nearest[i] > 1e-12 and merit > farthest:
                best, farthest = i, merit
        if best < 0:
            return k
        chosen[k] = best
        for i in range(len(points)):
            squared = 0.0
            for j in range(points.shape[1]):
                squared += (points[i, j] - points[best, j]) ** 2
            nearest[i] = min(nearest[i], squared)
    return len(chosen)


def _matern(centres: Floats, points: Floats, decay: float) -> Floats:
    """The Matern 3/2 correlation of each centre with each point."""
    squared = (centres**2).sum(axis=0)[:, None] + (points**2).sum(axis=0) - 2 * centres.T @ points
    distance = decay * np.sqrt(np.abs(squared))
    return (1 + distance) * np.exp(-distance)
