"""Regressions for the mean of a response that is known only through draws, joined by Rubin's (1987) rules."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.inference.uncertainty import Uncertainty, Wald
from pyfrontier.measures.reference import rows_by_code


class MeanFit(NamedTuple):
    beta: Floats
    uncertainty: Wald
    sigma: float  # the standard deviation of the residuals
    slope: float  # of the fitted mean in x beta, averaged over the units
    response: Floats  # the mean of the draws


def linear(x: Floats, draws: Floats, clusters: Ints | None = None) -> MeanFit:
    """Least squares. `draws` has a row for each plausible response, and x has full rank.

    Rows with the same code in `clusters` may have related errors.
    """
    basis, triangle = np.linalg.qr(x)
    fitted = basis @ (basis.T @ draws.mean(axis=0))
    beta = np.linalg.solve(triangle, basis.T @ fitted)
    return _with_uncertainty(beta, x, draws, fitted, np.ones(len(x)), clusters)


def fractional_logit(x: Floats, draws: Floats, clusters: Ints | None = None) -> MeanFit:
    """The quasi-likelihood fit of Papke and Wooldridge (1996), for responses from 0 to 1."""
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    basis, triangle = np.linalg.qr(x)  # statsmodels would take regressors of very unlike size for collinear
    found = GLM(draws.mean(axis=0), basis, Binomial()).fit(tol=1e-10)
    beta = np.linalg.solve(triangle, found.params)
    return _with_uncertainty(beta, x, draws, found.mu, found.mu * (1 - found.mu), clusters)


def _with_uncertainty(
    beta: Floats, x: Floats, draws: Floats, fitted: Floats, slopes: Floats, clusters: Ints | None
) -> MeanFit:
    """Add the variance between draws to that within them. `slopes` are the derivatives of `fitted` in x beta."""
    (count, n), root = draws.shape, np.sqrt(slopes)
    basis, triangle = np.linalg.qr(x * root[:, None])
    influence = np.linalg.solve(triangle, basis.T)  # of each unit's residual on each coefficient
    residuals = (draws - fitted) / root
    moves = residuals @ influence.T
    unexplained = residuals - residuals @ basis @ basis.T
    squares = (unexplained**2).mean(axis=0)

    within = _sampling_covariance(influence, squares, leverage=(basis**2).sum(axis=1))
    spare = n - len(beta)
    if clusters is not None:
        within = _at_least(_clustered_covariance(influence, unexplained, basis, clusters), within.diagonal())
        spare = min(spare, int(clusters.max()))
    between = (1 + 1 / count) * moves.T @ moves / max(count - 1, 1)
    share = between.diagonal() / (within + between).diagonal()
    freedom = 1 / ((1 - share) ** 2 / spare + share**2 / max(count - 1, 1))  # Satterthwaite's
    sigma = float(np.sqrt(squares @ slopes / (n - len(beta))))
    return MeanFit(beta, Wald(within + between, freedom), sigma, float(slopes.mean()), draws.mean(axis=0))


def _sampling_covariance(influence: Floats, squares: Floats, leverage: Floats) -> Floats:
    """The HC3 sandwich, with no standard error below the classical one (Angrist and Pischke 2009, section 8.1).

    Inefficiency is skewed, so a few units that happen to do well also vary little, and the sandwich alone trusts them.
    """
    variance = squares.sum() / (len(squares) - len(influence))
    alone = leverage > 1 - 1e-8  # such as the only unit in a category, which leaves no residual
    robust = (influence * np.where(alone, variance, squares / np.where(alone, 1.0, 1 - leverage) ** 2)) @ influence.T
    return _at_least(robust, variance * (influence**2).sum(axis=1))


def _clustered_covariance(influence: Floats, residuals: Floats, basis: Floats, clusters: Ints) -> Floats:
    """From how far the coefficients move when each cluster is left out, which is HC3 for clusters."""
    covariance = np.zeros((len(influence), len(influence)))
    for rows in rows_by_code(clusters):
        not_fitted = np.eye(len(rows)) - basis[rows] @ basis[rows].T  # singular if the cluster has a dummy of its own
        moves = residuals[:, rows] @ np.linalg.pinv(not_fitted, 1e-8, hermitian=True) @ influence[:, rows].T
        covariance += moves.T @ moves / len(moves)
    return covariance


def _at_least(covariance: Floats, variances: Floats) -> Floats:
    """With the same correlations, and no variance below these."""
    widening = np.sqrt(np.maximum(variances / np.maximum(covariance.diagonal(), 1e-300), 1.0))
    return np.asarray(covariance * widening * widening[:, None])


@dataclass(frozen=True, eq=False)
class EitherFit(Uncertainty):
    """Inference that holds whichever of two fits has the right assumptions. The covariance is that of the first."""

    first: MeanFit
    second: MeanFit

    def covariance(self) -> Floats:
        return self.first.uncertainty.covariance()

    def pvalues(self, params: Floats) -> Floats:
        larger = np.max([fit.uncertainty.pvalues(fit.beta) for fit in (self.first, self.second)], axis=0)
        return np.where(self.first.beta * self.second.beta > 0, larger, 1.0)

    def interval(self, params: Floats, level: float) -> Floats:
        ends = np.vstack([fit.uncertainty.interval(fit.beta, level) for fit in (self.first, self.second)])
        return np.array([ends.min(axis=0), ends.max(axis=0)])
