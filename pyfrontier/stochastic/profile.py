"""The half-normal production frontier at given ratios of inefficiency to noise, for callers that must have an answer.

At a fixed ratio the likelihood is concave in Olsen's (1978) parameters t = (1, coefficients) / sigma. So it has one
maximum and no boundary, and a normal prior on the slopes keeps that maximum finite however the regressors are related.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.stochastic.density import SHORTFALL, log_density
from pyfrontier.stochastic.newton import Expansion, maximise

LEAST_VARIANCE = 1e-8  # of the residuals, so that an exact fit has a scale too


class Profile(NamedTuple):
    """A row for each ratio sigma_u / sigma_v."""

    intercepts: Floats
    slopes: Floats
    sigma: Floats  # the root of sigma_u^2 + sigma_v^2
    log_likelihood: Floats  # with the prior's penalty

    @property
    def weights(self) -> Floats:
        """Each ratio's share of the likelihood."""
        relative = np.exp(self.log_likelihood - self.log_likelihood.max())
        return relative / relative.sum()


def half_normal_profile(response: Floats, regressors: Floats, ratios: Sequence[float], precision: Floats) -> Profile:
    """Fit response = intercept + regressors @ slopes + v - u at each ratio.

    `regressors` has a row for each unit and no constant. `precision` is one over each slope's prior variance.
    """
    level, centre = response.mean(), regressors.mean(axis=0)
    terms = np.column_stack([level - response, np.ones(len(response)), regressors - centre])  # shortfall = terms @ t
    penalty = np.r_[0.0, 0.0, precision]
    t = _ridge_start(terms, penalty)
    penalty /= t[0] ** 2
    free, fits = np.ones(len(t), bool), []
    for ratio in ratios:
        fits.append(maximise(partial(_expansion, terms, penalty, ratio), t, free, tolerance=1e-5))
        t = fits[-1].point
    points = np.array([fit.point for fit in fits])
    sigma = 1 / points[:, 0]
    slopes = points[:, 2:] * sigma[:, None]
    return Profile(level + points[:, 1] * sigma - slopes @ centre, slopes, sigma, np.array([fit.value for fit in fits]))


def _ridge_start(terms: Floats, penalty: Floats) -> Floats:
    products, variance = terms.T @ terms, max(terms[:, 0].var(), LEAST_VARIANCE)
    ridge = products[1:, 1:] + 1e-3 * variance * np.diag(penalty[1:])
    t = np.r_[1.0, np.linalg.lstsq(ridge, -products[1:, 0])[0]]
    return t / np.sqrt(np.mean((terms @ t) ** 2) + LEAST_VARIANCE)


def _expansion(terms: Floats, penalty: Floats, ratio: float, t: Floats) -> Expansion:
    if t[0] <= 0:
        return Expansion(-np.inf, np.empty(0), np.empty((0, 0)))
    n, noise_variance = len(terms), 1 / (1 + ratio**2)
    density = log_density(terms @ t, noise_variance, 1 / (1 - noise_variance), 0.0)
    value = density.value.sum() + n * np.log(t[0]) - penalty @ t**2 / 2
    gradient = density.first[SHORTFALL] @ terms - penalty * t
    hessian = (terms.T * density.second[SHORTFALL, SHORTFALL]) @ terms - np.diag(penalty)
    gradient[0] += n / t[0]
    hessian[0, 0] -= n / t[0] ** 2
    return Expansion(value, gradient, hessian)
