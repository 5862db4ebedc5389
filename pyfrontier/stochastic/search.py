"""The search for the likelihood's supremum, which may be one of several maxima, or a limit of the model.

The likelihood is standardised: its residuals are those of least squares, with a mean square of 1, and its basis and
determinants are orthogonal, with the same mean square. The first term of the basis is the constant.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.stochastic.likelihood import Likelihood, PanelLikelihood
from pyfrontier.stochastic.newton import Ascent, maximise

NO_INEFFICIENCY = "no inefficiency"
NO_NOISE = "no noise"
EXPONENTIAL = "exponential"
CERTAIN = "certain inefficiency"

NEGLIGIBLE = np.log(1e-6)  # a log variance this far from 0 shows that a search is heading for a limit
TIE = 1e-7  # in the log likelihood
WELL_DETERMINED = 0.3  # the standard error of a log variance, and so about 15% of a sigma
MANY_ROWS = 20_000  # enough for the likelihood to be all but quadratic near a maximum
SHARES = (0.6, 0.2, 0.93)  # of the residuals' variance that the starts give to inefficiency
# The mean, variance and third central moment of u when sigma_u is 1
MOMENTS = {
    "half-normal": (np.sqrt(2 / np.pi), 1 - 2 / np.pi, np.sqrt(2 / np.pi) * (4 / np.pi - 1)),
    "exponential": (1.0, 1.0, 2.0),
}


class Candidate(NamedTuple):
    """The end of one search."""

    likelihood: Likelihood
    ascent: Ascent
    free: Bools  # the parameters that are not held at a limit
    limit: str | None = None


def supremum(likelihood: Likelihood) -> Candidate:
    """The highest of the maxima and limits. Of those that tie, the simplest model."""
    least_squares, found = _least_squares(likelihood), []
    is_truncated = likelihood.inefficiency.family == "truncated-normal"
    if is_truncated:
        half_normal = supremum(_as_family(likelihood, "half-normal"))
        # With no other evidence of inefficiency, a truncated normal could only imitate the noise.
        if half_normal.limit == NO_INEFFICIENCY and not likelihood.inefficiency.has_determinants:
            return least_squares
    for start in _truncated_starts(likelihood, half_normal) if is_truncated else _starts(likelihood):
        found.append(_climb(likelihood, start))
        if len(found) == 1 and not is_truncated and is_well_determined(found[0]):
            return found[0]
    best = _highest([least_squares, *found])
    if not isinstance(likelihood, PanelLikelihood):
        # A search that ran out of noise has not ended: its limit takes over.
        ended = [least_squares, *(each for each in found if each.limit != NO_NOISE)]
        origin = max(found, key=lambda each: (each.limit == NO_NOISE, each.ascent.value))
        limit = _without_noise(origin.likelihood, origin.ascent.point, to_beat=_highest(ended).ascent.value)
        if limit is not None:
            best = _highest([*ended, limit, best])
    return best


def _highest(candidates: list[Candidate]) -> Candidate:
    top = max(each.ascent.value for each in candidates)
    tied = [each for each in candidates if each.ascent.value >= top - TIE]
    return min(tied, key=lambda each: (not each.ascent.converged, each.free.sum()))


def is_well_determined(candidate: Candidate) -> bool:
    """Whether the data place both variances so far from their limits that the likelihood is all but normal."""
    likelihood, ascent = candidate.likelihood, candidate.ascent
    if not ascent.converged or candidate.limit:
        return False
    variances = np.linalg.inv(-ascent.hessian).diagonal()[likelihood.noise :]
    return bool(variances.max() < WELL_DETERMINED**2)


def _as_family(likelihood: Likelihood, family: str) -> Likelihood:
    return replace(likelihood, inefficiency=likelihood.inefficiency.as_family(family))


def _least_squares(likelihood: Likelihood) -> Candidate:
    n, k, size = len(likelihood.residuals), likelihood.noise, likelihood.size
    information = np.zeros(size)
    information[:k], information[k] = n, n / 2
    ascent = Ascent(np.zeros(size), -n * (np.log(2 * np.pi) + 1) / 2, -np.diag(information), 0.0, True)
    return Candidate(likelihood, ascent, information > 0, NO_INEFFICIENCY)


def _start(likelihood: Likelihood, mean: float, share: float, sigma_u: float) -> Floats:
    """Least squares, shifted by the mean of an inefficiency that makes up `share` of the variance."""
    point = np.zeros(likelihood.size)
    point[0], point[likelihood.noise], point[likelihood.law.start] = mean, np.log(1 - share), 2 * np.log(sigma_u)
    return point


def _starts(likelihood: Likelihood) -> Iterator[Floats]:
    """For the half-normal and the exponential: the method of moments, and then other shares of the variance."""
    mean, variance, third = MOMENTS[likelihood.inefficiency.family]
    skewness = likelihood.residuals**2 @ likelihood.residuals / len(likelihood.residuals)
    by_moments = float(np.clip(variance * np.cbrt(max(skewness, 0) / third) ** 2, 0.03, 0.95))
    for share in (by_moments, *SHARES):
        sigma_u = np.sqrt(share / variance)
        start = _start(likelihood, mean * sigma_u, share, sigma_u)
        yield start
    # With determinants or time decay, inefficiency may be confined to either end of them.
    sigma_u = np.sqrt(SHARES[1] / variance)
    for position in range(likelihood.law.start + 1, likelihood.size):
        for slope in (-2.0, 2.0):
            start = _start(likelihood, mean * sigma_u, SHARES[1], sigma_u)
            start[position] = slope
            yield start


def _truncated_starts(likelihood: Likelihood, half_normal: Candidate) -> Iterator[Floats]:
    """The two families that the truncated normal contains, and then laws with a mode above zero."""
    law, terms = likelihood.inefficiency, likelihood.inefficiency.mean
    gamma = likelihood.law.start
    delta = slice(gamma + len(law.variance), likelihood.law.stop)
    constant = terms.mean(axis=1)  # the delta that comes nearest to a mean of 1 for every unit

    if half_normal.limit is None:
        yield np.insert(half_normal.ascent.point, delta.start, np.zeros(len(terms)))

    exponential = _as_family(likelihood, "exponential")
    point = _climb(exponential, next(_starts(exponential))).ascent.point
    start = np.insert(point, delta.start, -constant * np.exp(-point[gamma] / 2))
    start[gamma : delta.start] /= 2
    start[gamma] = 4.0
    yield start

    on_rows = np.array([likelihood.of_rows(term) for term in terms])
    explained = on_rows @ likelihood.residuals / len(likelihood.residuals)
    for mu, share, steepness in ((0.0, 0.6, 1.0), (1.0, 0.6, 1.0), (2.0, 0.9, 1.0), (0.0, 0.1, 3.0), (-1.0, 0.3, 6.0)):
        start = _start(likelihood, max(mu, 0) + 0.5, share, sigma_u=np.sqrt(1.5 * share))
        start[delta] = (mu * constant + steepness * explained) / (1 + 1.5 * share)
        yield start


def _climb(likelihood: Likelihood, start: Floats, free: Bools | None = None, limit: str | None = None) -> Candidate:
    """Newton's method, which passes to a limiting model when it heads for one."""
    free = np.ones(likelihood.size, bool) if free is None else free
    heading_for = partial(_limit_ahead, likelihood, free)
    last_step = 3e-4 if len(likelihood.residuals) > MANY_ROWS else 1e-5
    ascent = maximise(
        likelihood, start, free, give_up=lambda point: heading_for(point) is not None, last_step=last_step
    )
    ahead = heading_for(ascent.point)
    if ahead in (EXPONENTIAL, CERTAIN):
        return _climb(likelihood, *_at_limit(likelihood, ascent.point, free, ahead), ahead)
    return Candidate(likelihood, ascent, free, ahead or limit)


def _limit_ahead(likelihood: Likelihood, free: Bools, point: Floats) -> str | None:
    gamma = likelihood.law.start
    if free[likelihood.noise] and point[likelihood.noise] < NEGLIGIBLE:
        return NO_NOISE
    if likelihood.inefficiency.family == "truncated-normal" and free[gamma]:
        if point[gamma] > -NEGLIGIBLE:
            return EXPONENTIAL
        if point[gamma] < NEGLIGIBLE and len(likelihood.inefficiency.variance) == 1:
            return CERTAIN
    return None


def _at_limit(likelihood: Likelihood, point: Floats, free: Bools, limit: str) -> tuple[Floats, Bools]:
    """The truncated normal's log variance held where 1 / sigma_u^2 is exactly zero, or where sigma_u is next to it."""
    point, free = point.copy(), free.copy()
    point[likelihood.law.start] = 800.0 if limit == EXPONENTIAL else np.log(1e-9)
    free[likelihood.law.start] = False
    return point, free


def _without_noise(likelihood: Likelihood, near: Floats, to_beat: float) -> Candidate | None:
    """The best frontier with no unit beyond it, by the barrier method. None if it cannot win."""
    n, law = len(likelihood.residuals), likelihood.inefficiency
    point, free = np.zeros(likelihood.size), np.arange(likelihood.size) != likelihood.noise
    point[: likelihood.noise] = near[: likelihood.noise]
    point[0] += 0.1 - likelihood.shortfall(point).min()
    point[likelihood.law.start] = np.log(np.mean(likelihood.shortfall(point) ** 2))
    for barrier in 0.1 ** np.arange(1, 11):
        ascent = _with_barrier(likelihood, point, free, barrier)
        if _limit_ahead(likelihood, free, ascent.point) == EXPONENTIAL and barrier < 1e-4:
            point, free = _at_limit(likelihood, ascent.point, free, EXPONENTIAL)
            ascent = _with_barrier(likelihood, point, free, barrier)
        point = ascent.point
        value = likelihood.without_noise(point, 0.0).value
        # The barrier costs at most its weight for each unit.
        if not value + n * barrier + ascent.remaining > to_beat:
            return None
    if law.has_determinants and ascent.remaining > 1e-3:  # a few units on the frontier with no variance at all
        return None
    return Candidate(likelihood, ascent._replace(value=value, converged=ascent.remaining < TIE), free, NO_NOISE)


def _with_barrier(likelihood: Likelihood, start: Floats, free: Bools, barrier: float) -> Ascent:
    return maximise(
        partial(likelihood.without_noise, barrier=barrier),
        start,
        free,
        give_up=lambda point: _limit_ahead(likelihood, free, point) is not None,
        tolerance=barrier / 100,
    )
