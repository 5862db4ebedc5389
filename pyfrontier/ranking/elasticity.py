"""Each input's output elasticity on a log-linear stochastic frontier (Aigner, Lovell and Schmidt 1977).

The frontier is only a first-order approximation, but it pools all units, where DEA and OCEM rest on the few at the
edge, and it learns how much of the scatter is noise. With several outputs it is Lothgren's (1997) ray frontier: the
response is the length of the output vector, and its direction joins the regressors.
"""

import numpy as np

from pyfrontier.core.arrays import Ints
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
        whole, without = _fit(group), _fit(group.with_columns(np.arange(len(group.among)) != k))
        if whole.weights @ whole.slopes[:, k] > 0:
            ratio += 2 * (whole.log_likelihood.max() - without.log_likelihood.max())
    return ratio


def _fit(problem: Problem) -> Profile:
    y, given = over_means(problem.z[:, problem.scaled]), problem.z[:, ~problem.scaled]  # inputs and fixed outputs
    length = np.sqrt((y**2).sum(axis=1))
    mix = y / np.maximum(length, 1e-300)[:, None]
    precision = np.r_[np.full(given.shape[1], PRIOR_SPREAD**-2), np.ones(mix.shape[1])]
    return half_normal_profile(logs(length), np.c_[logs(given), mix], SKEWS, precision)
