"""Ruggiero's (2005) test: a variable matters if it explains the DEA scores that were found without it."""

import numpy as np

from pyfrontier.core.arrays import Ints
from pyfrontier.ranking.elimination import Importance, Settings
from pyfrontier.ranking.logarithms import logs
from pyfrontier.ranking.problem import Problem
from pyfrontier.ranking.scores import efficiency_without


def importance(problem: Problem, candidates: Ints, settings: Settings) -> Importance:
    """The variable's t statistic in a regression of those scores on the logs of all variables on its side.

    Leaving out an input flatters the units that use much of it, and leaving out an output wrongs those that make much
    of it. The sign is set so that either counts as important.
    """
    m, logged, values = problem.m, logs(problem.z), []
    for k, scores in zip(candidates, efficiency_without(problem, candidates, settings.solver), strict=True):
        side, sign = (slice(0, m), 1) if k < m else (slice(m, None), -1)
        inverse = np.linalg.pinv(logged[:, side])
        coefficients = inverse @ scores
        residuals = scores - scores.mean() - logged[:, side] @ coefficients
        variance = residuals @ residuals / max(len(logged) - len(inverse) - 1, 1) * (inverse[k - side.start] ** 2).sum()
        values.append(sign * coefficients[k - side.start] / np.sqrt(variance + 1e-24))
    return Importance(np.array(values))
