"""A Bayesian regression whose errors have one sign, by expectation propagation (Minka 2001).

    performance = frontier - waste,    frontier = coefficients @ basis + remainder,
    waste ~ N(location, sigma^2) cut at zero

The remainder is the part of the departures that their few centres cannot express, and is independent between units.
Each unit's likelihood is replaced by a normal one, its site. A sweep finds the normal posterior that the sites give,
then moves each site so that the unit's posterior mean and variance are those under its true likelihood.
"""

import math
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.compiled import kernel, step

HALF_NORMAL_MEAN, HALF_NORMAL_SD = math.sqrt(2 / math.pi), math.sqrt(1 - 2 / math.pi)
DAMPING = 0.7  # all sites move at once, so each goes only this share of the way
# The two scales are estimated as if there were one more observation of each, of this size.
PRIOR_SIGMA, PRIOR_AMPLITUDE = 0.1, 0.05

PRIOR_UNITS = 50  # the shape of the waste is estimated as if this many more units were half-normal

# The mean and mean square of N(shape, 1) cut at zero, from the half-normal to nearly the exponential.
SHAPES = np.linspace(0, -3, 61)
MEANS = SHAPES + np.array([HALF_NORMAL_MEAN * math.exp(-(t**2) / 2) / math.erfc(-t / math.sqrt(2)) for t in SHAPES])
MEAN_SQUARES = 1 + SHAPES * MEANS
DISPERSIONS = MEAN_SQUARES / MEANS**2


class Units(NamedTuple):
    """What is known of each unit's waste."""

    precision: Floats  # of its site
    pull: Floats  # the site's mean times its precision
    mean: Floats  # of its posterior
    variance: Floats


class Regression:
    """The state of the approximation. It starts from an ordinary regression, with normal errors."""

    def __init__(self, trend: Floats, departures: Floats, performance: Floats) -> None:
        n, self.trend_terms = len(performance), len(trend)
        self.basis = np.concatenate([trend, departures])
        self.performance = performance - performance.sum() / n
        self.remainder = np.maximum(1 - (departures**2).sum(axis=0), 0.0)  # its variance, over the amplitude squared
        self.amplitude = 0.1  # the prior standard deviation of the departures
        self.units = Units(np.full(n, 25.0), np.zeros(n), np.empty(n), np.empty(n))
        self._condition()
        unexplained = 1 - self.units.precision * self.fitted_variance  # one less each unit's leverage
        self.standardised_residuals = -self.fitted_waste / np.sqrt(unexplained)
        deviation = math.sqrt((self.fitted_waste @ self.fitted_waste + PRIOR_SIGMA**2) / (unexplained.sum() + 1))
        self.location, self.sigma = 0.0, deviation / HALF_NORMAL_SD
        self.units.precision[:] = 1 / deviation**2
        self.units.pull[:] = HALF_NORMAL_MEAN * self.sigma / deviation**2
        self.log_likelihood = -math.inf  # the sum of each unit's log density given the others, less a constant

    def sweep(self, tolerance: float) -> None:
        """Sweep until the log likelihood changes by less than this, at most log2(n) times."""
        for _ in range(round(math.log2(len(self.performance)))):
            self._condition()
            remainder, previous = self.amplitude**2 * self.remainder, self.log_likelihood
            self.log_likelihood, total, squares = _update_sites(
                self.fitted_waste, self.fitted_variance, remainder, self.location, self.sigma, self.units
            )
            self.location, self.sigma = _matching_law(total, squares, len(remainder))
            self.amplitude = self._likeliest_amplitude()
            if abs(self.log_likelihood - previous) < tolerance:
                break

    def _condition(self) -> None:
        """Find the normal posterior that the sites give. The coefficients' covariance is root.T @ root."""
        self.root = (self.basis * self.units.precision) @ self.basis.T
        _add_prior_and_invert(self.root, self.trend_terms, self.amplitude)
        whitened = self.root @ self.basis
        projected = whitened @ (self.units.pull + self.units.precision * self.performance)
        self.coefficients = projected @ self.root
        self.fitted_waste = projected @ whitened - self.performance
        self.fitted_variance = np.einsum("ji,ji->i", whitened, whitened)

    def _likeliest_amplitude(self) -> float:
        """MacKay's (1992) update: the departures' sum of squares over how many of them the data determine."""
        coefficients, root = self.coefficients[self.trend_terms :], self.root[self.trend_terms :, self.trend_terms :]
        determined = len(coefficients) - np.vdot(root, root) / self.amplitude**2
        return math.sqrt((coefficients @ coefficients + PRIOR_AMPLITUDE**2) / (determined + 1))


def _matching_law(total: float, squares: float, n: int) -> tuple[float, float]:
    """The location and sigma at which the waste has these expected sums."""
    dispersion = (n * (squares / n) / (total / n) ** 2 + PRIOR_UNITS * DISPERSIONS[0]) / (n + PRIOR_UNITS)
    shape = float(np.interp(dispersion, DISPERSIONS, SHAPES))
    sigma = math.sqrt((squares + PRIOR_SIGMA**2) / (n + 1) / np.interp(dispersion, DISPERSIONS, MEAN_SQUARES))
    return shape * sigma, sigma


@kernel
def _update_sites(
    fitted: Floats, fitted_variance: Floats, remainder: Floats, location: float, sigma: float, units: Units
) -> tuple[float, float, float]:
    """Returns the log likelihood, and the expected sums of the waste and of its square."""
    total, squares = 0.0, 0.0
    log_likelihood = -len(fitted) * math.log(math.erfc(-location / sigma / math.sqrt(2)))
    for i in range(len(fitted)):
        precision, pull = units.precision[i], units.pull[i]
        # What the other units say of this one's waste, without and with the remainder.
        cavity_variance = 1 / max(1 / fitted_variance[i] - precision, 1e-9)
        cavity_mean = cavity_variance * (fitted[i] / fitted_variance[i] - pull)
        prior_variance = cavity_variance + remainder[i]
        mean, variance, log_mass = _cut_product(cavity_mean, prior_variance, location, sigma)
        units.mean[i], units.variance[i] = mean, variance
        squares += mean**2 + variance
        total += mean
        log_likelihood += log_mass
        # The site whose log mass has the same slope and curvature in the cavity's mean.
        slope, curvature = (mean - cavity_mean) / prior_variance, (prior_variance - variance) / prior_variance**2
        kept = (remainder[i] + cavity_variance * variance / prior_variance) / prior_variance
        units.precision[i] += DAMPING * (curvature / kept - precision)
        units.pull[i] += DAMPING * ((curvature * cavity_mean + slope) / kept - pull)
    return log_likelihood, total, squares


@step
def _cut_product(mean: float, variance: float, location: float, sigma: float) -> tuple[float, float, float]:
    """The mean, variance and log mass, less a constant, of the product of two normal densities, cut at zero."""
    total = variance + sigma**2
    centre, spread = (mean * sigma**2 + location * variance) / total, math.sqrt(variance * sigma**2 / total)
    t = centre / spread
    if t > -25:
        log_positive = math.log(math.erfc(-t / math.sqrt(2)) / 2)
        mills = math.exp(-(t**2) / 2 - log_positive) / math.sqrt(2 * math.pi)
        shift, narrowing = t + mills, 1 - mills * (t + mills)
    else:  # so far in the tail that the truncated normal is exponential
        log_positive = -(t**2) / 2 - math.log(-t * math.sqrt(2 * math.pi))
        shift, narrowing = -1 / t, 1 / t**2
    return spread * shift, spread**2 * narrowing, log_positive - (math.log(total) + (mean - location) ** 2 / total) / 2


@kernel
def _add_prior_and_invert(information: Floats, trend_terms: int, amplitude: float) -> None:
    for j in range(len(information)):
        information[j, j] += 1.0 if j < trend_terms else 1 / amplitude**2
    invert_root(information)


@kernel
def invert_root(matrix: Floats) -> None:
    """Overwrite a positive definite matrix with the inverse of its lower Cholesky factor.

    On matrices this small, NumPy's calls would take several times as long as the arithmetic.
    """
    size = len(matrix)
    for i in range(size):
        for j in range(i + 1):
            value = matrix[i, j]
            for k in range(j):
                value -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = value / matrix[j, j] if j < i else math.sqrt(max(value, 1e-14 * matrix[i, i]))
    for i in range(size):
        for j in range(i):
            value = 0.0
            for k in range(j, i):
                value -= matrix[i, k] * matrix[k, j]
            matrix[i, j], matrix[j, i] = value / matrix[i, i], 0.0
        matrix[i, i] = 1 / matrix[i, i]
