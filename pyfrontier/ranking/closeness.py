"""Which neighbours in a ranking the sample cannot tell apart.

The yardstick is the standard error of the gap between two elasticities in a log-linear regression. It grows with the
scatter of the units and with the correlation of the variables, as the error of every ranking method does.
"""

from itertools import pairwise

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.ranking.elimination import Elimination
from pyfrontier.ranking.logarithms import logs, over_means
from pyfrontier.ranking.problem import Problem

STANDARD_ERRORS = 1.0  # see docs/calibration.md for how often the verdicts are then right


def close_neighbours(
    problem: Problem, found: Elimination, redundant: list[int], elasticities: Floats
) -> list[tuple[int, int]]:
    """The neighbours whose elasticities differ by no more than the error of that difference."""
    fitted = np.ones_like(problem.among)
    fitted[redundant] = False
    covariance = np.zeros((len(fitted), len(fitted)))  # a redundant column's elasticity is exactly zero
    covariance[np.ix_(fitted, fitted)] = _covariance(problem.with_columns(fitted))
    close = []
    for j, k in pairwise(found.order):
        error = np.sqrt(max(covariance[j, j] - 2 * covariance[j, k] + covariance[k, k], 0.0))
        if k not in found.survivors and elasticities[j] - elasticities[k] <= STANDARD_ERRORS * error:
            close.append((j, k))
    return close


def _covariance(problem: Problem) -> Floats:
    """Of the coefficients of the outputs' size on the inputs and on the outputs' mix, under a vague prior."""
    size = problem.centred_in_groups(logs(over_means(problem.z[:, problem.scaled]).sum(axis=1)))
    regressors = problem.centred_in_groups(logs(problem.z))
    regressors[:, problem.scaled] -= regressors[:, problem.scaled].mean(axis=1, keepdims=True)
    coefficients, _, rank, _ = np.linalg.lstsq(regressors, size, rcond=1e-9)
    spare = max(len(size) - len(problem.rows_by_group()) - int(rank), 1)
    variance = max(float(np.sum((size - regressors @ coefficients) ** 2) / spare), 1e-10)
    return np.linalg.inv(regressors.T @ regressors / variance + np.eye(len(coefficients))).astype(float)
