"""The density of a unit's shortfall from the frontier, s = u - v, with its first two derivatives.

Noise v is normal. Inefficiency u >= 0 has a density proportional to exp(-a u^2 / 2 + b u), which covers three laws:

    half-normal         a = 1 / sigma_u^2    b = 0
    truncated normal    a = 1 / sigma_u^2    b = mu / sigma_u^2
    exponential         a = 0                b = -1 / sigma_u

Given s, u has a law of the same kind, with a + 1 / sigma_v^2 and b + s / sigma_v^2. So every derivative is a moment of
one of the two laws, by the identity of Louis (1982), and stays accurate far into the tails.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyfrontier.core.arrays import Floats
from pyfrontier.core.compiled import kernel, step

SHORTFALL, NOISE, A, B = range(4)  # the density's arguments; NOISE is log(sigma_v^2)
FAR_TAIL = 5.0  # standard deviations, past which a continued fraction is more accurate than the error function
ROOT_TWO_PI = math.sqrt(2 * math.pi)


class LogDensity(NamedTuple):
    """Each unit's log density, and its derivatives in SHORTFALL, NOISE, A and B."""

    value: Floats
    first: Floats  # 4 x units
    second: Floats  # 4 x 4 x units; only the upper triangle is filled

    @classmethod
    def empty(cls, n: int) -> "LogDensity":
        return cls(np.empty(n), np.empty((4, n)), np.empty((4, 4, n)))


def log_density(
    shortfall: Floats, noise_variance: ArrayLike, a: ArrayLike, b: ArrayLike, out: LogDensity | None = None
) -> LogDensity:
    """The log density of each shortfall. The other arguments hold one value for all units, or one for each."""
    out = out or LogDensity.empty(len(shortfall))
    _with_noise(shortfall, _vector(noise_variance), _vector(a), _vector(b), *out)
    return out


def noise_free_log_density(shortfall: Floats, a: ArrayLike, b: ArrayLike, out: LogDensity) -> LogDensity:
    """The limit as sigma_v falls to zero, for shortfalls that are not negative."""
    _without_noise(shortfall, _vector(a), _vector(b), *out)
    return out


def expectations(a: Floats, b: Floats, multiple: Floats) -> tuple[Floats, Floats]:
    """E[multiple * u] and E[exp(-multiple * u)] under each unit's law."""
    mean, efficiency = np.empty(len(a)), np.empty(len(a))
    _expectations(_vector(a), _vector(b), _vector(multiple), mean, efficiency)
    return mean, efficiency


def _vector(values: ArrayLike) -> Floats:
    """A fresh contiguous array, because any other kind would compile the kernels again."""
    return np.array(values, dtype=float, ndmin=1)


class Law(NamedTuple):
    """What the density needs to know of a law of u."""

    mode: float
    width: float  # one over the density at the mode
    mean: float
    variance: float
    third: float  # the third and fourth cumulants
    fourth: float


@step
def _law(a: float, b: float) -> Law:
    root = math.sqrt(a)
    if b < -FAR_TAIL * root:
        return _law_in_tail(a, b)
    sd = 1 / root
    t = b * sd
    height, mass = math.exp(-t * t / 2) / ROOT_TWO_PI, math.erfc(-t / math.sqrt(2)) / 2
    mills = height / mass
    mean = t + mills
    variance = 1 - mills * mean
    third = mills * (mean**2 - variance)
    fourth = mills * (3 * mean * variance - mean**3 - third)
    width = sd * (mass * ROOT_TWO_PI if t > 0 else 1 / mills)
    return Law(max(t, 0.0) * sd, width, mean * sd, variance * sd**2, third * sd**3, fourth * sd**4)


@step
def _law_in_tail(a: float, b: float) -> Law:
    """The ratios of successive moments obey r[k] = k / (a r[k + 1] - b), which holds for the exponential too."""
    r1 = r2 = r3 = r4 = 0.0
    for k in range(28, 0, -1):
        r1, r2, r3, r4 = k / (a * r1 - b), r1, r2, r3
    variance = r1 * (r2 - r1)
    third = r1 * (r2 * r3 - 3 * r1 * r2 + 2 * r1**2)
    fourth = r1 * (r2 * r3 * r4 - 4 * r1 * r2 * r3 + 6 * r1**2 * r2 - 3 * r1**3) - 3 * variance**2
    return Law(0.0, 1 / (a * r1 - b), r1, variance, third, fourth)


@step
def _covariance(law: Law, f: tuple[float, float], g: tuple[float, float]) -> float:
    """Of two quadratics in w = u - E[u], each given by its coefficients of w and w^2."""
    variance_of_square = law.fourth + 2 * law.variance**2
    return f[0] * g[0] * law.variance + (f[0] * g[1] + f[1] * g[0]) * law.third + f[1] * g[1] * variance_of_square


@step
def _log_ratio(law: Law, a: float, b: float, u: float) -> float:
    """The log density at u, less that at the mode."""
    return (u - law.mode) * (b - a * (u + law.mode) / 2)


@step
def _of_unit(values: Floats, i: int) -> float:
    return values[i if len(values) > 1 else 0]


@kernel
def _with_noise(
    shortfall: Floats, noise_variance: Floats, a: Floats, b: Floats, value: Floats, first: Floats, second: Floats
) -> None:
    prior = _law(a[0], b[0])
    for i in range(len(shortfall)):
        s, precision, a_i, b_i = shortfall[i], 1 / _of_unit(noise_variance, i), _of_unit(a, i), _of_unit(b, i)
        if len(a) > 1 or len(b) > 1:
            prior = _law(a_i, b_i)
        given = _law(a_i + precision, b_i + precision * s)

        # Bayes' rule, f(s) = f(s | u) f(u) / f(u | s), at the likeliest u.
        widths = given.width * math.sqrt(precision) / (prior.width * ROOT_TWO_PI)
        value[i] = math.log(widths) - precision * (s - given.mode) ** 2 / 2 + _log_ratio(prior, a_i, b_i, given.mode)

        # The first derivatives are the means, given s, of what they would be if u were known.
        noise = s - given.mean
        noise_square = noise**2 + given.variance
        first[SHORTFALL, i] = -precision * noise
        first[NOISE, i] = (precision * noise_square - 1) / 2
        first[A, i] = (prior.mean**2 + prior.variance - given.mean**2 - given.variance) / 2
        first[B, i] = given.mean - prior.mean

        # So are the second derivatives, plus the covariances of the first, which are quadratics in u.
        scores = (precision, 0.0), (-precision * noise, precision / 2), (-given.mean, -0.5), (1.0, 0.0)
        for j in range(4):
            for k in range(j, 4):
                second[j, k, i] = _covariance(given, scores[j], scores[k])
        second[SHORTFALL, SHORTFALL, i] -= precision
        second[SHORTFALL, NOISE, i] += precision * noise
        second[NOISE, NOISE, i] -= precision * noise_square / 2
        _subtract_information(prior, second, i)


@kernel
def _without_noise(shortfall: Floats, a: Floats, b: Floats, value: Floats, first: Floats, second: Floats) -> None:
    law = _law(a[0], b[0])
    for i in range(len(shortfall)):
        u, a_i, b_i = shortfall[i], _of_unit(a, i), _of_unit(b, i)
        if len(a) > 1 or len(b) > 1:
            law = _law(a_i, b_i)
        value[i] = _log_ratio(law, a_i, b_i, u) - math.log(law.width)
        first[SHORTFALL, i] = b_i - a_i * u
        first[NOISE, i] = 0.0
        first[A, i] = (law.mean**2 + law.variance - u**2) / 2
        first[B, i] = u - law.mean
        for j in range(4):
            for k in range(j, 4):
                second[j, k, i] = 0.0
        second[SHORTFALL, SHORTFALL, i] = -a_i
        second[SHORTFALL, A, i] = -u
        second[SHORTFALL, B, i] = 1.0
        _subtract_information(law, second, i)


@step
def _subtract_information(law: Law, second: Floats, i: int) -> None:
    """The curvature of the law's own normalising constant in a and b."""
    in_a, in_b = (-law.mean, -0.5), (1.0, 0.0)
    second[A, A, i] -= _covariance(law, in_a, in_a)
    second[A, B, i] -= _covariance(law, in_a, in_b)
    second[B, B, i] -= _covariance(law, in_b, in_b)


@kernel
def _expectations(a: Floats, b: Floats, multiple: Floats, mean: Floats, efficiency: Floats) -> None:
    for i in range(len(a)):
        law, tilted = _law(a[i], b[i]), _law(a[i], b[i] - multiple[i])
        mean[i] = multiple[i] * law.mean
        exponent = _log_ratio(law, a[i], b[i], tilted.mode) - multiple[i] * tilted.mode
        efficiency[i] = min(math.exp(exponent) * tilted.width / law.width, 1.0)
