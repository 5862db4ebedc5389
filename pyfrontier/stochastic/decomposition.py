"""Splitting the residuals of a regression into half-normal inefficiency and normal noise."""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.stochastic.density import expectations, log_density
from pyfrontier.stochastic.search import MOMENTS, NO_INEFFICIENCY, NO_NOISE, TIE

MEAN, VARIANCE, THIRD = MOMENTS["half-normal"]
LOG_RATIOS = np.linspace(-5.0, 9.0, 57)  # of sigma_u to sigma_v


class Decomposition(NamedTuple):
    sigma_u: float
    sigma_v: float

    @property
    def shift(self) -> float:
        """The mean inefficiency, by which the frontier lies beyond the regression."""
        return float(MEAN * self.sigma_u)

    @property
    def limit(self) -> str | None:
        return NO_INEFFICIENCY if self.sigma_u == 0 else NO_NOISE if self.sigma_v == 0 else None

    def scores(self, shortfall: Floats) -> tuple[Floats, Floats]:
        """E[u] and E[exp(-u)], given each unit's shortfall from the shifted frontier."""
        if self.limit is not None:
            u = np.maximum(shortfall, 0.0) * (self.limit == NO_NOISE)
            return u, np.exp(-u)
        ones, ratio = np.ones(len(shortfall)), self.sigma_u / self.sigma_v
        return expectations((1 + ratio**2) * ones, ratio * shortfall / self.sigma_v, self.sigma_u * ones)  # u / sigma_u


def by_moments(shortfall: Floats) -> Decomposition:
    """From the second and third central moments (Aigner, Lovell and Schmidt 1977)."""
    centred = shortfall - shortfall.mean()
    second, third = float(np.mean(centred**2)), float(np.mean(centred**3))
    sigma_u = float(np.cbrt(third / THIRD)) if third > 1e-9 * second**1.5 else 0.0
    if VARIANCE * sigma_u**2 > second:
        return _without_noise(second)
    return Decomposition(sigma_u, float(np.sqrt(second - VARIANCE * sigma_u**2)))


def by_quasi_likelihood(shortfall: Floats) -> Decomposition:
    """Of all the splits of the residuals' variance, the likeliest (Fan, Li and Weersink 1996)."""
    from scipy.optimize import minimize_scalar

    spread = float(shortfall.std())
    standard = (shortfall - shortfall.mean()) / spread

    def split(log_ratio: float) -> Decomposition:
        sigma_v = float(1 / np.sqrt(1 + VARIANCE * np.exp(2 * log_ratio)))
        return Decomposition(sigma_v * float(np.exp(log_ratio)), sigma_v)

    def loss(log_ratio: float) -> float:
        trial = split(log_ratio)
        return -float(log_density(standard + trial.shift, trial.sigma_v**2, trial.sigma_u**-2, 0.0).value.sum())

    losses = np.array([loss(log_ratio) for log_ratio in LOG_RATIOS])
    best, normal = int(losses.argmin()), len(standard) * (np.log(2 * np.pi) + 1) / 2
    if best == 0 or losses[best] > normal - TIE:
        return Decomposition(0.0, spread)
    if losses[-1] < losses[best] + TIE:
        return _without_noise(spread**2)
    found = split(minimize_scalar(loss, bounds=LOG_RATIOS[[best - 1, best + 1]], options={"xatol": 1e-10}).x)
    return Decomposition(found.sigma_u * spread, found.sigma_v * spread)


def _without_noise(variance: float) -> Decomposition:
    return Decomposition(float(np.sqrt(variance / VARIANCE)), 0.0)


METHODS = {"moments": by_moments, "quasi-likelihood": by_quasi_likelihood}
