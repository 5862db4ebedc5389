"""A Bayesian regression whose errors have one sign, by expectation propagation (Minka 2001).

    performance = coefficients @ basis + remainder - inefficiency

The remainder is the part of the departures that their few centres cannot express, and is independent between units.
Each unit's likelihood is replaced by a normal one, its site. A sweep finds the normal posterior that the sites give,
then moves each site so that the unit's posterior mean and variance are those under its true likelihood.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from pyfrontier.core.arrays import Floats
from pyfrontier.core.compiled import kernel, step
from pyfrontier.technology.pilot.inefficiency import HALF_NORMAL_MEAN, HALF_NORMAL_SD, PRIOR_SIGMA, Law

DAMPING = 0.8  # all sites move at once, so each goes only this share of the way
TOLERANCE = 0.05  # times the root of n: sweeps stop once the log likelihood moves by less
SHARE_GROWTH = 1.1  # and the share of efficient units grows by less: from a small start it hardly shows otherwise
MOST_SWEEPS = 30  # six are usual, and about 20 where many units are exactly efficient
LEAST_REMAINDER = 1e-8  # as a variance. It keeps the sites' precisions finite where the units fit exactly
PRIOR_AMPLITUDE = 0.05  # the departures' amplitude is estimated as if there were one more, of this size
# The ordinary regression at the start takes the departures and the errors to be of these sizes.
FIRST_AMPLITUDE, FIRST_ERROR = 0.1, 0.2


class Units(NamedTuple):
    """What is known of each unit's inefficiency."""

    precision: Floats  # of its site
    shift: Floats  # the site's mean times its precision
    mean: Floats  # of its posterior
    variance: Floats


class Propagation:
    """The state of the approximation. It starts as an ordinary regression, and `converge` makes it a frontier."""

    def __init__(self, trend: Floats, departures: Floats, performance: Floats) -> None:
        n, self.trend_terms = len(performance), len(trend)
        self.basis = np.concatenate([trend, departures])
        self.performance = performance - performance.sum() / n
        self.remainder = np.maximum(1 - (departures**2).sum(axis=0), 0.0)  # its variance, over the amplitude squared
        self.amplitude = FIRST_AMPLITUDE  # the prior standard deviation of the departures
        self.prior_precision = np.ones(len(self.basis))
        self.units = Units(np.full(n, FIRST_ERROR**-2), np.zeros(n), np.empty(n), np.empty(n))
        self._condition()
        unexplained = 1 - self.units.precision * self.fitted_variance  # one less each unit's leverage
        self.standardised_residuals = -self.fitted_gap / np.sqrt(unexplained)
        deviation = math.sqrt((self.fitted_gap @ self.fitted_gap + PRIOR_SIGMA**2) / (unexplained.sum() + 1))
        self.law = Law.half_normal(deviation / HALF_NORMAL_SD)
        self.units.precision[:] = 1 / deviation**2
        self.units.shift[:] = HALF_NORMAL_MEAN * self.law.sigma / deviation**2
        self.log_likelihood = -math.inf  # the sum of each unit's log density given the others, less a constant

    def converge(self) -> None:
        for _ in range(MOST_SWEEPS):
            log_likelihood, share = self.log_likelihood, self.law.efficient_share
            self.sweep()
            is_level = abs(self.log_likelihood - log_likelihood) < TOLERANCE * math.sqrt(len(self.performance))
            if is_level and self.law.efficient_share < SHARE_GROWTH * share:
                break

    def sweep(self) -> None:
        self._condition()
        remainder = self.amplitude**2 * self.remainder + LEAST_REMAINDER
        self.log_likelihood, efficient, total, squares = _update_sites(
            self.fitted_gap, self.fitted_variance, remainder, *self.law, *self.units
        )
        self.law = Law.matching(len(remainder), efficient, total, squares)
        self.amplitude = self._likeliest_amplitude()

    def _condition(self) -> None:
        """Find the normal posterior that the sites give. The coefficients' covariance is root.T @ root."""
        self.prior_precision[self.trend_terms :] = self.amplitude**-2
        self.root = inverse_cholesky((self.basis * self.units.precision) @ self.basis.T, self.prior_precision)
        whitened = self.root @ self.basis
        projected = whitened @ (self.units.shift + self.units.precision * self.performance)
        self.coefficients = projected @ self.root
        self.fitted_gap = projected @ whitened - self.performance
        self.fitted_variance = np.einsum("ji,ji->i", whitened, whitened)

    def _likeliest_amplitude(self) -> float:
        """MacKay's (1992) update: the departures' sum of squares over how many of them the data determine."""
        coefficients, root = self.coefficients[self.trend_terms :], self.root[self.trend_terms :, self.trend_terms :]
        determined = max(len(coefficients) - np.vdot(root, root) / self.amplitude**2, 0.0)
        return math.sqrt((coefficients @ coefficients + PRIOR_AMPLITUDE**2) / (determined + 1))


def inverse_cholesky(matrix: Floats, diagonal: Floats | float) -> Floats:
    """Add `diagonal` to the matrix in place, and return the inverse of its lower Cholesky factor.

    LAPACK is called directly, as NumPy's checks would take longer than the arithmetic on so small a matrix.
    """
    matrix.flat[:: len(matrix) + 1] += diagonal
    factor, failed = lapack.dpotrf(matrix, lower=True)
    if failed:  # rounding has hidden the prior behind far larger terms
        factor = np.linalg.cholesky(matrix + 1e-10 * np.diag(matrix.diagonal()))
    return np.asarray(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0])


@kernel
def _update_sites(
    fitted: Floats,
    fitted_variance: Floats,
    remainder: Floats,
    efficient_share: float,
    location: float,
    sigma: float,
    precision: Floats,
    shift: Floats,
    means: Floats,
    variances: Floats,
) -> tuple[float, float, float, float]:
    """Returns the log likelihood, and the expected count of efficient units, sum of inefficiency and sum of squares."""
    log_likelihood, efficient, total, squares = 0.0, 0.0, 0.0, 0.0
    log_odds = math.log(efficient_share / (1 - efficient_share) * _normal_cdf(location / sigma))
    for i in range(len(fitted)):
        # What the other units say of this one's inefficiency, without and with the remainder.
        cavity_variance = 1 / max(1 / fitted_variance[i] - precision[i], 1e-9)
        cavity_mean = cavity_variance * (fitted[i] / fitted_variance[i] - shift[i])
        prior_variance = cavity_variance + remainder[i]

        # Its posterior, as a mixture of zero and a truncated normal.
        mean, variance, if_inefficient = _truncated_product(cavity_mean, prior_variance, location, sigma)
        if_efficient = log_odds - (math.log(prior_variance) + cavity_mean**2 / prior_variance) / 2
        log_mass = np.logaddexp(if_efficient, if_inefficient)
        chance = math.exp(if_efficient - log_mass)
        mean, variance = (1 - chance) * mean, (1 - chance) * (variance + chance * mean**2)
        means[i], variances[i] = mean, variance
        log_likelihood += log_mass + math.log(efficient_share) - log_odds
        efficient, total, squares = efficient + chance, total + mean, squares + mean**2 + variance

        # The site that gives this posterior. Its precision may be neither negative nor boundless.
        variance = min(max(variance, 1e-3 * prior_variance), prior_variance)
        slope, curvature = (mean - cavity_mean) / prior_variance, (prior_variance - variance) / prior_variance**2
        narrowing = (remainder[i] + cavity_variance * variance / prior_variance) / prior_variance
        precision[i] += DAMPING * (curvature / narrowing - precision[i])
        shift[i] += DAMPING * ((curvature * cavity_mean + slope) / narrowing - shift[i])
    return log_likelihood, efficient, total, squares


@step
def _truncated_product(mean: float, variance: float, location: float, sigma: float) -> tuple[float, float, float]:
    """The mean, variance and log mass, less a constant, of the product of two normal densities above zero."""
    total = variance + sigma**2
    centre, spread = (mean * sigma**2 + location * variance) / total, math.sqrt(variance * sigma**2 / total)
    t = centre / spread
    if t > -25:
        log_positive = math.log(_normal_cdf(t))
        mills = math.exp(-(t**2) / 2 - log_positive) / math.sqrt(2 * math.pi)
        first, second = t + mills, 1 - mills * (t + mills)
    else:  # so far in the tail that the truncated normal is exponential
        log_positive = -(t**2) / 2 - math.log(-t * math.sqrt(2 * math.pi))
        first, second = -1 / t, 1 / t**2
    return spread * first, spread**2 * second, log_positive - (math.log(total) + (mean - location) ** 2 / total) / 2


@step
def _normal_cdf(t: float) -> float:
    return math.erfc(-t / math.sqrt(2)) / 2
