"""Each input's output elasticity on a log-linear stochastic frontier (Aigner, Lovell and Schmidt 1977).

The frontier is only a first-order approximation, but it pools all units, where DEA and OCEM rest on the few at the
edge, and it learns how much of the scatter is noise. With several outputs it is Lothgren's (1997) ray frontier: the
response is the length of the output vector, and its direction joins the regressors.
"""

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.ranking.elimination import Importance, Settings
from pyfrontier.ranking.scores import logs

SKEWS = (1.0, 2.0, 4.0, 8.0, 16.0)  # ratios of inefficiency to noise
PRIOR_SPREAD = 0.5  # of an elasticity: an input that hardly varies cannot get a large one by chance


def importance(z: Floats, m: int, candidates: Ints, settings: Settings) -> Importance:
    """The elasticities at each ratio of inefficiency to noise, averaged by likelihood."""
    y = z[:, m:] / np.maximum(z[:, m:].mean(axis=0), 1e-300)
    length = np.sqrt((y**2).sum(axis=1, keepdims=True))
    mix = y / length - (y / length).mean(axis=0)
    # In Olsen's parameters t = (1, coefficients) / sigma, the scaled error is terms @ t and the likelihood is concave.
    terms = np.c_[logs(length), -logs(z[:, :m]), -mix, -np.ones(len(z))]
    precision = np.r_[0.0, np.full(m, PRIOR_SPREAD**-2), np.ones(mix.shape[1]), 0.0]
    variance = max(terms[:, 0].var(), 1e-12)
    ridge = terms[:, 1:].T @ terms[:, 1:] + 1e-3 * variance * np.diag(precision[1:])
    t = np.r_[1.0, np.linalg.solve(ridge, -terms[:, 1:].T @ terms[:, 0])]
    t /= np.sqrt(np.mean((terms @ t) ** 2) + 1e-8)
    precision /= t[0] ** 2
    fits, likelihoods = [], []
    for skew in SKEWS:
        t, likelihood = _maximise(terms, skew, precision, t)
        fits.append(t[1:][candidates] / t[0])
        likelihoods.append(likelihood)
    return Importance(np.average(fits, axis=0, weights=np.exp(np.array(likelihoods) - max(likelihoods))))


def _maximise(terms: Floats, skew: float, precision: Floats, t: Floats) -> tuple[Floats, float]:
    """Newton's method on the normal and half-normal log likelihood, with the prior."""
    from scipy.special import log_ndtr

    def log_likelihood(t: Floats) -> tuple[float, Floats, Floats]:
        error = terms @ t
        tail = log_ndtr(-skew * error)
        return len(error) * np.log(max(t[0], 1e-300)) - (error @ error + precision @ t**2) / 2 + tail.sum(), error, tail

    likelihood, error, tail = log_likelihood(t)
    for _ in range(50):
        mills = np.exp(-((skew * error) ** 2) / 2 - tail) / np.sqrt(2 * np.pi)
        gradient = terms.T @ (-error - skew * mills) - precision * t
        curvature = (terms.T * (1 + skew**2 * mills * (mills - skew * error))) @ terms + np.diag(precision)
        gradient[0] += len(error) / t[0]
        curvature[0, 0] += len(error) / t[0] ** 2
        move = np.linalg.solve(curvature, gradient)
        if gradient @ move < 1e-8:
            break
        while (trial := log_likelihood(t + move))[0] < likelihood:
            move /= 2
        t, (likelihood, error, tail) = t + move, trial
    return t, likelihood
