"""The log likelihood of a stochastic frontier, for a cross-section and for a panel.

The parameters are, in order: the frontier's, log(sigma_v^2), those of the `Inefficiency`, and eta under time decay.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.parallel import slices
from pyfrontier.stochastic.density import BLOCK, NOISE, SHORTFALL, A, B, LogDensity, log_density, noise_free_log_density
from pyfrontier.stochastic.inefficiency import Coefficient, Inefficiency
from pyfrontier.stochastic.newton import Expansion


class Conditional(NamedTuple):
    """Each row's inefficiency given the data: multiple * u, where u has the law exp(-a u^2 / 2 + b u)."""

    a: Floats
    b: Floats
    multiple: Floats


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Each row has an inefficiency of its own, and the shortfall `residuals + frontier's parameters @ basis`."""

    residuals: Floats
    basis: Floats  # terms x rows
    inefficiency: Inefficiency

    @property
    def noise(self) -> int:
        """The position of log(sigma_v^2)."""
        return len(self.basis)

    @property
    def law(self) -> slice:
        """The positions of the parameters of the inefficiency."""
        return slice(self.noise + 1, self.noise + 1 + self.inefficiency.size)

    @property
    def size(self) -> int:
        return self.law.stop

    @cached_property
    def skewness(self) -> float:
        return float(self.residuals**2 @ self.residuals) / len(self.residuals)

    def shortfall(self, point: Floats) -> Floats:
        return self.residuals + point[: self.noise] @ self.basis

    def __call__(self, point: Floats) -> Expansion:
        a, b = self.inefficiency.coefficients(point[self.law])
        shortfall, variance, parts = self.shortfall(point), np.exp(point[self.noise]), []
        for rows in slices(len(shortfall), BLOCK):
            a_here, b_here = a.take(rows), b.take(rows)
            density = log_density(shortfall[rows], variance, a_here.value, b_here.value)
            parts.append(_chain_rule(density, self.basis[:, rows], a_here, b_here))
        return Expansion._make(sum(each[1:], each[0]) for each in zip(*parts, strict=True))

    def without_noise(self, point: Floats, barrier: float) -> Expansion:
        """The limit at sigma_v = 0, plus `barrier` times the sum of the shortfalls' logs to keep them positive."""
        shortfall = self.shortfall(point)
        if shortfall.min() <= 0:
            return Expansion(-np.inf, np.empty(0), np.empty((0, 0)))
        a, b = self.inefficiency.coefficients(point[self.law])
        density = noise_free_log_density(shortfall, a.value, b.value)
        density.value[:] += barrier * np.log(shortfall)
        density.first[SHORTFALL] += barrier / shortfall
        density.second[SHORTFALL, SHORTFALL] -= barrier / shortfall**2
        return _chain_rule(density, self.basis, a, b)

    def conditional(self, point: Floats, covariance: Floats | None = None) -> Conditional:
        """With the `covariance` of the parameters, the error in the frontier adds to the noise."""
        a, b = self.inefficiency.coefficients(point[self.law])
        multiple = self.multiples(point)
        shortfall, weight = self._unit_means(self.shortfall(point), multiple), self._weights(multiple)
        variance = np.exp(point[self.noise]) / weight
        if covariance is not None:
            basis = np.array([self._unit_means(term, multiple) for term in self.basis])
            variance = variance + ((covariance[: self.noise, : self.noise] @ basis) * basis).sum(axis=0)
        return Conditional(self.of_rows(a.value + 1 / variance), self.of_rows(b.value + shortfall / variance), multiple)

    def of_rows(self, values: np.ndarray) -> np.ndarray:
        """For each row, the value of its unit."""
        return np.broadcast_to(values, len(self.residuals))

    def multiples(self, point: Floats) -> Floats:
        """Each row's inefficiency over that of its unit."""
        return np.ones(len(self.residuals))

    def _weights(self, multiple: Floats) -> Floats:
        """For each unit, the variance of a row's noise over that of its mean."""
        return np.ones(1)

    def _unit_means(self, values: Floats, multiple: Floats) -> Floats:
        return values


@dataclass(frozen=True, eq=False)
class PanelLikelihood(Likelihood):
    """A unit's rows share one inefficiency u, times exp(eta * age) if there is an `age`.

    All that they say of u is in their weighted mean shortfall, which has the cross-section's density with less noise.
    What is left of each row is normal.
    """

    unit: Ints  # of each row
    age: Floats | None  # the time from each row to the last period

    @property
    def size(self) -> int:
        return self.law.stop + (self.age is not None)

    def __call__(self, point: Floats) -> Expansion:
        value, gradient, known = self._at_fixed_decay(point)
        if self.age is None:
            return Expansion(value, gradient, known)
        # The Hessian's row for eta is a central difference of the exact gradient, which is good to about 1e-9.
        nudge = 1e-5 * np.eye(self.size)[-1]
        change = self._at_fixed_decay(point + nudge).gradient - self._at_fixed_decay(point - nudge).gradient
        hessian = np.empty((self.size, self.size))
        hessian[:-1, :-1] = known
        hessian[-1] = hessian[:, -1] = change / (2 * nudge[-1])
        return Expansion(value, gradient, hessian)

    def of_rows(self, values: np.ndarray) -> np.ndarray:
        return np.broadcast_to(values, self.unit.max() + 1)[self.unit]

    def multiples(self, point: Floats) -> Floats:
        return np.ones(len(self.unit)) if self.age is None else np.exp(point[-1] * self.age)

    def _totals(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.unit, values), float)

    def _weights(self, multiple: Floats) -> Floats:
        return self._totals(multiple**2)

    def _unit_means(self, values: Floats, multiple: Floats) -> Floats:
        return self._totals(multiple * values) / self._weights(multiple)

    def _at_fixed_decay(self, point: Floats) -> Expansion:
        """The value, the whole gradient, and the Hessian in all but eta."""
        k, variance, multiple = self.noise, np.exp(point[self.noise]), self.multiples(point)
        shortfall, weight = self.shortfall(point), self._weights(multiple)
        mean = self._totals(multiple * shortfall) / weight
        mean_basis = np.array([self._totals(multiple * term) for term in self.basis]) / weight
        a, b = self.inefficiency.coefficients(point[self.law])
        density = log_density(mean, variance / weight, a.value, b.value)
        value, gradient, hessian = _chain_rule(density, mean_basis, a, b)

        within, within_basis = shortfall - multiple * mean[self.unit], self.basis - multiple * mean_basis[:, self.unit]
        freedom, squares, slope = len(within) - len(mean), within @ within / variance, within_basis @ within / variance
        value -= (freedom * np.log(2 * np.pi * variance) + np.log(weight).sum() + squares) / 2
        gradient[:k] -= slope
        gradient[k] += (squares - freedom) / 2
        hessian[:k, :k] -= within_basis @ within_basis.T / variance
        hessian[:k, k] += slope
        hessian[k, :k] += slope
        hessian[k, k] -= squares / 2
        if self.age is None:
            return Expansion(value, gradient, hessian)

        # The derivative in eta is the mean, given the data, of what it would be if u were known.
        expected = (mean + density.first[SHORTFALL] * variance / weight)[self.unit]
        noise_square = ((2 * density.first[NOISE] + 1) * variance / weight)[self.unit]
        expected_square = noise_square + mean[self.unit] * (2 * expected - mean[self.unit])
        in_eta = (self.age * multiple) @ (shortfall * expected - multiple * expected_square) / variance
        return Expansion(value, np.append(gradient, in_eta), hessian)


def _chain_rule(density: LogDensity, basis: Floats, a: Coefficient, b: Coefficient) -> Expansion:
    """From the derivatives in the density's four arguments to those in the parameters."""
    k, size = len(basis), len(basis) + 1 + len(a.gradient)
    law = slice(k + 1, size)
    arguments = [(SHORTFALL, slice(0, k), basis), (NOISE, slice(k, k + 1), np.ones((1, 1)))]
    gradient, hessian = np.zeros(size), np.zeros((size, size))
    for argument, coefficient in ((A, a), (B, b)):
        if coefficient.gradient.any():
            arguments.append((argument, law, coefficient.gradient))
            hessian[law, law] += _weighted_sum(coefficient.hessian, density.first[argument])
    for place, (i, rows, left) in enumerate(arguments):
        gradient[rows] += _weighted_sum(left, density.first[i])
        for j, columns, right in arguments[place:]:
            block = _weighted_products(left, right, density.second[i, j])
            hessian[rows, columns] += block
            if j != i:
                hessian[columns, rows] += block.T
    return Expansion(float(density.value.sum()), gradient, hessian)


def _weighted_sum(values: Floats, weights: Floats) -> Floats:
    """Over the units, which are the last axis. If its length is 1, the value is that of every unit."""
    return values @ weights if values.shape[-1] > 1 else values[..., 0] * weights.sum()


def _weighted_products(left: Floats, right: Floats, weights: Floats) -> Floats:
    if right.shape[1] == 1:
        return _weighted_sum(left, weights)[:, None] * right.T
    if left.shape[1] == 1:
        return left * _weighted_sum(right, weights)
    return (left * weights) @ right.T
