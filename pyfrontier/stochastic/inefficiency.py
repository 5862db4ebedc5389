"""How parameters and determinants set each unit's law of inefficiency, exp(-a u^2 / 2 + b u)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats

FAMILIES = ("half-normal", "exponential", "truncated-normal")


class Coefficient(NamedTuple):
    """A row for each unit's a or b, or one row for all, with its derivatives in the parameters."""

    value: Floats
    gradient: Floats  # parameters x rows
    hessian: Floats  # parameters x parameters x rows

    def take(self, rows: slice) -> "Coefficient":
        return Coefficient._make(part[..., rows] for part in self) if len(self.value) > 1 else self


@dataclass(frozen=True, eq=False)
class Inefficiency:
    """A family of laws. Its parameters are gamma and then, for the truncated normal, delta:

        log(sigma_u^2) = gamma @ variance
        mu = (delta @ mean) * (1 + exp(gamma[0]))

    The factor in mu keeps delta finite at both of the truncated normal's limits: the exponential, as gamma[0] rises,
    and a certain u, as it falls. Each matrix has a row for each term, and a column for each unit or one for all. The
    first row of `variance` is 1.
    """

    family: str
    variance: Floats
    mean: Floats

    @property
    def size(self) -> int:
        return len(self.variance) + len(self.mean)

    @property
    def has_determinants(self) -> bool:
        return max(self.variance.shape[1], self.mean.shape[1]) > 1

    def as_family(self, family: str) -> "Inefficiency":
        """The half-normal or the exponential, with the same determinants of the variance."""
        return Inefficiency(family, self.variance, np.empty((0, 1)))

    def coefficients(self, parameters: Floats) -> tuple[Coefficient, Coefficient]:
        """a and b."""
        slopes = np.zeros((self.size, self.variance.shape[1]))
        slopes[: len(self.variance)] = -self.variance
        if self.family == "exponential":
            return _zero(self.size), _exponential(-1.0, slopes / 2, parameters)
        a = _exponential(1.0, slopes, parameters)
        if self.family == "half-normal":
            return a, _zero(self.size)
        without_intercept = np.vstack([np.zeros_like(slopes[:1]), slopes[1:]])
        factor = Coefficient(*map(np.add, a, _exponential(1.0, without_intercept, parameters)))
        terms = np.vstack([np.zeros((len(self.variance), self.mean.shape[1])), self.mean])
        return a, _times_linear(factor, terms, parameters)


def _zero(size: int) -> Coefficient:
    return Coefficient(np.zeros(1), np.zeros((size, 1)), np.zeros((size, size, 1)))


def _exponential(multiple: float, slopes: Floats, parameters: Floats) -> Coefficient:
    """multiple * exp(parameters @ slopes)"""
    value = multiple * np.exp(parameters @ slopes)
    gradient = slopes * value
    return Coefficient(value, gradient, slopes[:, None] * gradient)


def _times_linear(factor: Coefficient, terms: Floats, parameters: Floats) -> Coefficient:
    """factor * (parameters @ terms), by the product rule."""
    linear, mixed = parameters @ terms, terms[:, None] * factor.gradient
    return Coefficient(
        factor.value * linear,
        factor.gradient * linear + factor.value * terms,
        factor.hessian * linear + mixed + mixed.swapaxes(0, 1),
    )
