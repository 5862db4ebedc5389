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
SLIGHT = np.log(0.02)  # a log(sigma_u^2) below this leaves the errors all but normal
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
    passed_over: float = 0.0  # by how much the limit without noise is higher, if this maximum was preferred to it


def supremum(likelihood: Likelihood, margin: float) -> Candidate:
    """The highest of the maxima and limits. Of those that tie, the simplest model.

    The limit without noise must beat a maximum that has both noise and inefficiency by the `margin`.
    """
    if likelihood.inefficiency.family == "truncated-normal":
        return _truncated_supremum(likelihood, margin)
    found = []
    for start in _starts(likelihood):
        found.append(_climb(likelihood, start))
        if len(found) == 1 and is_well_determined(found[0]):
            return found[0]
    # Without noise or determinants the likelihood has one maximum, so a plain start will do.
    point = np.zeros(likelihood.size)
    point[0] = 0.1 - likelihood.residuals.min()
    point[likelihood.law.start] = np.log(1 + point[0] ** 2)
    return _highest_or_limit(likelihood, found, [point], margin, first_barrier=0.1)


def _truncated_supremum(likelihood: Likelihood, margin: float) -> Candidate:
    """The truncated normal contains the half-normal, and the exponential as a limit, so it starts from both."""
    nested = [supremum(_as_family(likelihood, family), margin) for family in MOMENTS]
    # With no other evidence of inefficiency, a truncated normal could only imitate the noise.
    if all(each.limit == NO_INEFFICIENCY for each in nested) and not likelihood.inefficiency.has_determinants:
        return _least_squares(likelihood)
    starts = [_as_truncated(likelihood, each) for each in nested if each.limit is None]
    found = [_climb(likelihood, start) for start in (*starts, *_truncated_starts(likelihood))]
    # A strong barrier would lift the frontier off the units, with mu following it. So start near the limit.
    near = [_as_truncated(likelihood, each) for each in nested if each.limit == NO_NOISE]
    noise_free = sorted((each.ascent for each in found if each.limit == NO_NOISE), key=lambda ascent: -ascent.value)
    margin = 0.0 if near else margin  # so as not to fall below a model that this one contains
    near += [ascent.point for ascent in noise_free[:2]]
    return _highest_or_limit(likelihood, found, near, margin, first_barrier=1e-3)


def _highest_or_limit(
    likelihood: Likelihood, found: list[Candidate], noise_free_starts: list[Floats], margin: float, first_barrier: float
) -> Candidate:
    """A search that ran out of noise has not ended, so the limit without noise takes over. A panel has none."""
    ended = [_least_squares(likelihood), *(each for each in found if each.limit != NO_NOISE)]
    with_noise = _highest(ended)
    for start in [] if isinstance(likelihood, PanelLikelihood) else noise_free_starts:
        if limit := _without_noise(likelihood, start, first_barrier, to_beat=_highest(ended).ascent.value):
            ended.append(limit)
    best = _highest(ended + found)
    gain = best.ascent.value - with_noise.ascent.value
    is_proper = with_noise.limit in (None, EXPONENTIAL) and with_noise.ascent.converged
    if best.limit == NO_NOISE and is_proper and gain < margin:
        return with_noise._replace(passed_over=gain)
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
    by_moments = float(np.clip(variance * np.cbrt(max(likelihood.skewness, 0) / third) ** 2, 0.03, 0.95))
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


def _as_truncated(likelihood: Likelihood, nested: Candidate) -> Floats:
    """The half-normal's parameters as the truncated normal's, or a point on the way to the exponential's."""
    law, gamma, point = likelihood.inefficiency, likelihood.law.start, nested.ascent.point
    delta = gamma + len(law.variance)
    if nested.likelihood.inefficiency.family == "half-normal":
        return np.insert(point, delta, np.zeros(len(law.mean)))
    start = np.insert(point, delta, -law.mean.mean(axis=1) * np.exp(-point[gamma] / 2))
    start[gamma:delta] /= 2
    start[gamma] = 4.0
    return start


def _truncated_starts(likelihood: Likelihood) -> Iterator[Floats]:
    """Laws with their modes at, above and below zero, which follow any determinants more or less steeply."""
    terms = likelihood.inefficiency.mean
    delta = slice(likelihood.law.stop - len(terms), likelihood.law.stop)
    constant = terms.mean(axis=1)  # the delta that comes nearest to a mean of 1 for every unit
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
    if ahead == NO_INEFFICIENCY:
        return _least_squares(likelihood)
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
    # Under the wrong skew least squares is a maximum (Waldman 1982), which a search takes hundreds of steps to reach.
    is_plain = likelihood.inefficiency.size == 1 and not isinstance(likelihood, PanelLikelihood)
    if is_plain and free[likelihood.noise] and likelihood.skewness <= 0 and point[gamma] < SLIGHT:
        return NO_INEFFICIENCY
    return None


def _at_limit(likelihood: Likelihood, point: Floats, free: Bools, limit: str) -> tuple[Floats, Bools]:
    """The truncated normal's log variance held where 1 / sigma_u^2 is exactly zero, or where sigma_u is next to it."""
    point, free = point.copy(), free.copy()
    point[likelihood.law.start] = 800.0 if limit == EXPONENTIAL else np.log(1e-9)
    free[likelihood.law.start] = False
    return point, free


def _without_noise(likelihood: Likelihood, start: Floats, first_barrier: float, to_beat: float) -> Candidate | None:
    """The best frontier with no unit beyond it, by the barrier method. None if it cannot win."""
    n, law = len(likelihood.residuals), likelihood.inefficiency
    point, free = start.copy(), np.arange(likelihood.size) != likelihood.noise
    point[0] += first_barrier - likelihood.shortfall(point).min()
    point[likelihood.law.start] = min(point[likelihood.law.start], 10.0)  # short of the exponential
    for barrier in 0.1 ** np.arange(round(-np.log10(first_barrier)), 11):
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
