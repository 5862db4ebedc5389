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
from pyfrontier.core.parallel import slices

SHORTFALL, NOISE, A, B = range(4)  # the density's arguments; NOISE is log(sigma_v^2)
MODE, WIDTH, MEAN = range(3)  # the first fields of a Law
BLOCK = 8000  # rows at a time, whose intermediate results stay in the processor's cache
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


def log_density(shortfall: Floats, noise_variance: ArrayLike, a: ArrayLike, b: ArrayLike) -> LogDensity:
    """The log density of each shortfall. The other arguments hold one value for all units, or one for each."""
    out = LogDensity.empty(len(shortfall))
    precision, a, b = 1 / _vector(noise_variance), _vector(a), _vector(b)
    prior, given = _laws(a, b), _laws(a + precision, b + precision * shortfall)
    _with_noise(shortfall, precision, a, b, prior, given, *out)
    out.value[:] += np.log(given[WIDTH] * (np.sqrt(precision) / (prior[WIDTH] * ROOT_TWO_PI)))
    return out


def noise_free_log_density(shortfall: Floats, a: ArrayLike, b: ArrayLike) -> LogDensity:
    """The limit as sigma_v falls to zero, for shortfalls that are not negative."""
    out = LogDensity.empty(len(shortfall))
    a, b = _vector(a), _vector(b)
    _without_noise(shortfall, a, b, _laws(a, b), *out)
    return out


def expectations(a: Floats, b: Floats, multiple: Floats) -> tuple[Floats, Floats]:
    """E[multiple * u] and E[exp(-multiple * u)] under each unit's law."""
    mean, efficiency = np.empty((2, len(a)))
    for rows in slices(len(a), BLOCK):
        law, tilted = _laws(a[rows], b[rows]), _laws(a[rows], b[rows] - multiple[rows])
        log_ratio = (tilted[MODE] - law[MODE]) * (b[rows] - a[rows] * (tilted[MODE] + law[MODE]) / 2)
        mean[rows] = multiple[rows] * law[MEAN]
        efficiency[rows] = np.exp(log_ratio - multiple[rows] * tilted[MODE]) * tilted[WIDTH] / law[WIDTH]
    return mean, np.minimum(efficiency, 1.0, out=efficiency)


def _laws(a: Floats, b: Floats) -> Floats:
    """A row for each field of `Law`. In a loop of their own, the laws take half the time."""
    laws = np.empty((len(Law._fields), max(len(a), len(b))))
    _fill_laws(_vector(a), _vector(b), laws)
    return laws


def _vector(values: ArrayLike) -> Floats:
    """A contiguous array that can be written to, because any other kind would compile the kernels again."""
    vector = np.ascontiguousarray(values, float)
    return vector if vector.flags.writeable else vector.copy()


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


@step
def _law_of_unit(laws: Floats, i: int) -> Law:
    k = i if laws.shape[1] > 1 else 0
    return Law(laws[0, k], laws[1, k], laws[2, k], laws[3, k], laws[4, k], laws[5, k])


@kernel
def _fill_laws(a: Floats, b: Floats, laws: Floats) -> None:
    for i in range(laws.shape[1]):
        laws[0, i], laws[1, i], laws[2, i], laws[3, i], laws[4, i], laws[5, i] = _law(_of_unit(a, i), _of_unit(b, i))


@kernel
def _with_noise(
    shortfall: Floats,
    precisions: Floats,
    a: Floats,
    b: Floats,
    priors: Floats,
    givens: Floats,
    value: Floats,
    first: Floats,
    second: Floats,
) -> None:
    for i in range(len(shortfall)):
        s, precision, a_i, b_i = shortfall[i], _of_unit(precisions, i), _of_unit(a, i), _of_unit(b, i)
        prior, given = _law_of_unit(priors, i), _law_of_unit(givens, i)

        # Bayes' rule, f(s) = f(s | u) f(u) / f(u | s), at the likeliest u. The caller adds the logs of the widths.
        value[i] = _log_ratio(prior, a_i, b_i, given.mode) - precision * (s - given.mode) ** 2 / 2

        # The first derivatives are the means, given s, of what they would be if u were known.
        noise = s - given.mean
        noise_square = noise**2 + given.variance
        first[SHORTFALL, i] = -precision * noise
        first[NOISE, i] = (precision * noise_square - 1) / 2
        first[A, i] = (prior.mean**2 + prior.variance - given.mean**2 - given.variance) / 2
        first[B, i] = given.mean - prior.mean

        # So are the second derivatives, plus the covariances of the first, which are quadratics in u.
        in_shortfall, in_noise = (precision, 0.0), (-precision * noise, precision / 2)
        in_a, in_b = (-given.mean, -0.5), (1.0, 0.0)
        second[SHORTFALL, SHORTFALL, i] = _covariance(given, in_shortfall, in_shortfall) - precision
        second[SHORTFALL, NOISE, i] = _covariance(given, in_shortfall, in_noise) + precision * noise
        second[SHORTFALL, A, i] = _covariance(given, in_shortfall, in_a)
        second[SHORTFALL, B, i] = _covariance(given, in_shortfall, in_b)
        second[NOISE, NOISE, i] = _covariance(given, in_noise, in_noise) - precision * noise_square / 2
        second[NOISE, A, i] = _covariance(given, in_noise, in_a)
        second[NOISE, B, i] = _covariance(given, in_noise, in_b)
        second[A, A, i] = _covariance(given, in_a, in_a)
        second[A, B, i] = _covariance(given, in_a, in_b)
        second[B, B, i] = _covariance(given, in_b, in_b)
        _subtract_information(prior, second, i)


@kernel
def _without_noise(
    shortfall: Floats, a: Floats, b: Floats, laws: Floats, value: Floats, first: Floats, second: Floats
) -> None:
    for i in range(len(shortfall)):
        u, a_i, b_i, law = shortfall[i], _of_unit(a, i), _of_unit(b, i), _law_of_unit(laws, i)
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
