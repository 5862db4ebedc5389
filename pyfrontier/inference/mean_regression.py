"""Regressions for the mean of a response that is known only through draws, joined by Rubin's (1987) rules."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.inference.uncertainty import Uncertainty, Wald


class MeanFit(NamedTuple):
    beta: Floats
    uncertainty: Wald
    sigma: float  # the standard deviation of the residuals
    slope: float  # of the fitted mean in x beta, averaged over the units
    response: Floats  # the mean of the draws


def linear(x: Floats, draws: Floats) -> MeanFit:
    """Least squares. `draws` has a row for each plausible response, and x has full rank."""
    basis, triangle = np.linalg.qr(x)
    fitted = basis @ (basis.T @ draws.mean(axis=0))
    return _with_uncertainty(np.linalg.solve(triangle, basis.T @ fitted), x, draws, fitted, np.ones(len(x)))


def fractional_logit(x: Floats, draws: Floats) -> MeanFit:
    """The quasi-likelihood fit of Papke and Wooldridge (1996), for responses from 0 to 1."""
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    basis, triangle = np.linalg.qr(x)  # statsmodels would take regressors of very unlike size for collinear
    found = GLM(draws.mean(axis=0), basis, Binomial()).fit(tol=1e-10)
    return _with_uncertainty(np.linalg.solve(triangle, found.params), x, draws, found.mu, found.mu * (1 - found.mu))


def _with_uncertainty(beta: Floats, x: Floats, draws: Floats, fitted: Floats, slopes: Floats) -> MeanFit:
    """Add the variance between draws to that within them. `slopes` are the derivatives of `fitted` in x beta."""
    (count, n), root = draws.shape, np.sqrt(slopes)
    basis, triangle = np.linalg.qr(x * root[:, None])
    influence = np.linalg.solve(triangle, basis.T)  # of each unit's residual on each coefficient
    residuals = (draws - fitted) / root
    moves = residuals @ influence.T
    squares = ((residuals - residuals @ basis @ basis.T) ** 2).mean(axis=0)

    within = _sampling_covariance(influence, squares, leverage=(basis**2).sum(axis=1))
    between = (1 + 1 / count) * moves.T @ moves / max(count - 1, 1)
    share = between.diagonal() / (within + between).diagonal()
    freedom = 1 / ((1 - share) ** 2 / (n - len(beta)) + share**2 / max(count - 1, 1))  # Satterthwaite's
    sigma = float(np.sqrt(squares @ slopes / (n - len(beta))))
    return MeanFit(beta, Wald(within + between, freedom), sigma, float(slopes.mean()), draws.mean(axis=0))


def _sampling_covariance(influence: Floats, squares: Floats, leverage: Floats) -> Floats:
    """The HC3 sandwich, with no standard error below the classical one (Angrist and Pischke 2009, section 8.1).

    Inefficiency is skewed, so a few units that happen to do well also vary little, and the sandwich alone trusts them.
    """
    variance = squares.sum() / (len(squares) - len(influence))
    alone = leverage > 1 - 1e-8  # such as the only unit in a category, which leaves no residual
    robust = (influence * np.where(alone, variance, squares / np.where(alone, 1.0, 1 - leverage) ** 2)) @ influence.T
    widening = np.sqrt(np.maximum(variance * (influence**2).sum(axis=1) / robust.diagonal(), 1.0))
    return np.asarray(robust * np.outer(widening, widening))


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
