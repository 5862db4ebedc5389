"""Normal regression truncated below at a floor, for many responses at once.

In the natural parameters (beta / sigma^2, 1 / sigma^2) this is an exponential family. The log likelihood is concave,
its derivatives are moments of the truncated normal, and Newton's method finds the maximum if there is one.
"""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats

FARTHEST = 15  # standard deviations from the mean to the truncation point; past this the fit is sliding to infinity


class Estimates(NamedTuple):
    """A row for each response, of NaN where the likelihood has no maximum."""

    beta: Floats
    sigma: Floats


def draw(mean: Floats, sigma: float, floor: float, count: int, rng: np.random.Generator) -> Floats:
    """`count` responses, by the inverse distribution function in logs, which holds far into the tail."""
    from scipy.special import log_ndtr, ndtri_exp

    log_tail = log_ndtr((mean - floor) / sigma) - rng.exponential(size=(count, len(mean)))
    return np.maximum(mean - sigma * ndtri_exp(log_tail), floor)


def fit(x: Floats, responses: Floats, floor: float) -> Estimates:
    """Maximum likelihood for each row of `responses` on the regressors x, which must have full rank."""
    basis, triangle = np.linalg.qr(x)
    u = responses - floor
    start = responses @ basis
    natural = np.c_[start, np.ones(len(u))] / np.maximum(((responses - start @ basis.T) ** 2).mean(1), 1e-16)[:, None]
    found, active = np.full(natural.shape, np.nan), np.arange(len(u))
    last, height = natural.copy(), np.full(len(u), -np.inf)
    for _ in range(100):
        level, move, decrement, depth = _newton(basis, u[active], floor, natural[active])
        better, done = level >= height[active] - 1e-9, decrement < 1e-12
        found[active[better & done]] = (natural[active] + move)[better & done]
        advancing, retreating = active[better], active[~better]
        last[advancing], height[advancing] = natural[advancing], level[better]
        room = np.minimum(
            1, 0.75 * natural[advancing, -1] / np.maximum(-move[better, -1], 1e-300)
        )  # sigma stays finite
        natural[advancing] += room[:, None] * move[better]
        natural[retreating] = (natural[retreating] + last[retreating]) / 2
        active = active[~(better & (done | (depth > FARTHEST)))]
        if not len(active):
            break
    return Estimates(found[:, :-1] / found[:, -1:] @ np.linalg.inv(triangle).T, found[:, -1] ** -0.5)


def _newton(basis: Floats, u: Floats, floor: float, natural: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The log likelihood, Newton's step, its decrement, and how far the mean lies below the floor, in sigmas."""
    from scipy.special import log_ndtr

    sigma = natural[:, -1:] ** -0.5
    a, t = floor / sigma - (natural[:, :-1] @ basis.T) * sigma, u / sigma
    normaliser = log_ndtr(-a) + a**2 / 2
    level = -(t * (t / 2 + a) + normaliser).sum(axis=1) - len(basis) * np.log(sigma[:, 0])
    m1 = np.exp(-normaliser) / np.sqrt(2 * np.pi) - a  # the raw moments of t
    m2 = 1 - a * m1
    m3 = 2 * m1 - a * m2
    m4 = 3 * m2 - a * m3
    # The sufficient statistics are sigma t and, but for a constant, -sigma^2 (t^2 + c t) / 2.
    c, variance, covariance = 2 * floor / sigma, m2 - m1**2, m3 - m1 * m2
    gradient = np.c_[sigma * ((t - m1) @ basis), -(sigma**2) / 2 * (t**2 - m2 + c * (t - m1)).sum(1, keepdims=True)]
    information = np.empty((*natural.shape, natural.shape[1]))
    information[:, :-1, :-1] = (basis.T * (sigma**2 * variance)[:, None, :]) @ basis
    information[:, -1, :-1] = information[:, :-1, -1] = -(sigma**3) / 2 * ((covariance + c * variance) @ basis)
    information[:, -1, -1] = sigma[:, 0] ** 4 / 4 * (m4 - m2**2 + 2 * c * covariance + c**2 * variance).sum(axis=1)
    move = np.linalg.solve(information, gradient[:, :, None])[:, :, 0]
    return level, move, np.abs((gradient * move).sum(axis=1)), a.mean(axis=1)
