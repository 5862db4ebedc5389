"""Each input's output elasticity on a log-linear stochastic frontier (Aigner, Lovell and Schmidt 1977).

The frontier is only a first-order approximation, but it pools all units, where DEA and OCEM rest on the few at the
edge, and it learns how much of the scatter is noise. With several outputs it is Lothgren's (1997) ray frontier: the
response is the length of the output vector, and its direction joins the regressors.
"""

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.ranking.elimination import Importance, Settings
from pyfrontier.ranking.logarithms import logs, over_means
from pyfrontier.ranking.problem import Problem
from pyfrontier.stochastic.profile import Profile, half_normal_profile

SKEWS = (1.0, 2.0, 4.0, 8.0, 16.0)  # ratios of inefficiency to noise
PRIOR_SPREAD = 0.5  # of an elasticity: an input that hardly varies cannot get a large one by chance


def importance(problem: Problem, candidates: Ints, settings: Settings) -> Importance:
    """The elasticities at each ratio of inefficiency to noise, averaged by likelihood."""
    profile = _fit(problem)
    return Importance(profile.weights @ profile.slopes[:, candidates])


def likelihood_ratio(groups: list[Problem], k: int) -> float:
    """Twice the log likelihood that input k adds where its elasticity is positive, less what each further fit would."""
    ratio = 1.0 - len(groups)
    for group in groups:
        whole, without = _fit(group), _fit(group.without([k]))
        if whole.weights @ whole.slopes[:, k] > 0:
            ratio += 2 * (whole.log_likelihood.max() - without.log_likelihood.max())
    return ratio


def plausibility(problem: Problem) -> float:
    """The Akaike weight of the log-linear form against one that bends, with the inputs' size and with their mix.

    The two further terms are those of Kmenta's (1967) approximation to CES, with returns to scale that vary.
    """
    from scipy.special import expit

    response, given, mix = map(problem.centred_in_groups, _variables(problem))
    straight = np.c_[given, mix]
    weights = np.linalg.lstsq(straight, response, rcond=1e-9)[0][: given.shape[1]].clip(1e-3)
    weights /= weights.sum()
    size = given @ weights
    bends = problem.centred_in_groups(np.c_[size**2, (given - size[:, None]) ** 2 @ weights])
    spare = max(len(response) - len(problem.rows_by_group()) - straight.shape[1] - 1, 0)
    gain = spare / 2 * np.log(_squares(response, straight) / _squares(response, np.c_[straight, bends]))
    return float(expit(bends.shape[1] - gain))


def _variables(problem: Problem) -> tuple[Floats, Floats, Floats]:
    """The log length of the outputs, the logs of the inputs and fixed outputs, and the outputs' direction."""
    y = over_means(problem.z[:, problem.scaled])
    length = np.sqrt((y**2).sum(axis=1))
    return logs(length), logs(problem.z[:, ~problem.scaled]), y / np.maximum(length, 1e-300)[:, None]


def _fit(problem: Problem) -> Profile:
    response, given, mix = _variables(problem)
    precision = np.r_[np.full(given.shape[1], PRIOR_SPREAD**-2), np.ones(mix.shape[1])]
    return half_normal_profile(response, np.c_[given, mix], SKEWS, precision)


def _squares(response: Floats, regressors: Floats) -> float:
    residuals = response - regressors @ np.linalg.lstsq(regressors, response, rcond=1e-9)[0]
    return float(residuals @ residuals) + 1e-12
