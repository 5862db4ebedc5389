"""Intervals for a stochastic frontier's coefficients and scores.

Unless a sample is large, it says little of how the scatter divides between noise and inefficiency, and the likelihood
is far from normal in their ratio. Intervals from the curvature at the maximum are then too short, and on a boundary
there are none. At a given ratio the likelihood is nearly normal in all the rest. So the intervals here average those
at a grid of ratios, weighted by Laplace's approximation to the posterior (as in Rue, Martino and Chopin 2009).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.inference.uncertainty import Uncertainty, Wald
from pyfrontier.stochastic.estimate import Block, Estimate
from pyfrontier.stochastic.likelihood import Likelihood
from pyfrontier.stochastic.newton import Expansion, maximise
from pyfrontier.stochastic.search import NO_INEFFICIENCY, NO_NOISE, is_well_determined

LOG_RATIOS = np.arange(-7.0, 10.1, 0.5)  # of sigma_u^2 to sigma_v^2
NEGLIGIBLE = 9.0  # a ratio whose log weight is this far below the highest ends the grid
PRIOR_SPREAD = 3.0  # of the standardised determinants' coefficients, which have no maximum at some ratios


class Node(NamedTuple):
    """The likeliest standardised parameters at one ratio."""

    point: Floats
    covariance: Floats
    weight: float


@dataclass(frozen=True, eq=False)
class Posterior:
    """The plausible frontiers. Nothing is computed until it is asked for."""

    estimate: Estimate

    @cached_property
    def is_normal(self) -> bool:
        """Whether the curvature at the maximum tells all."""
        return is_well_determined(self.estimate.candidate)

    @cached_property
    def nodes(self) -> list[Node]:
        candidate = self.estimate.candidate
        if self.is_normal:
            return [Node(candidate.ascent.point, self.estimate.point_covariance, 1.0)]
        with np.errstate(all="ignore"):  # a trial step may overflow, and is then taken back
            nodes = _over_ratios(candidate.likelihood, candidate.ascent.point, candidate.limit)
        weights = np.exp([node.weight - max(each.weight for each in nodes) for node in nodes])
        return [node._replace(weight=weight) for node, weight in zip(nodes, weights / weights.sum(), strict=True)]

    def coefficients(self, uncentring: Floats) -> "Mixture":
        """The law of the estimate's first coefficients: all of them, unless a limit has changed their meaning."""
        estimate, centres, variances = self.estimate, [], []
        names = list(estimate.blocks) if estimate.family == estimate.model.family else ["frontier"]
        for node in self.nodes:
            blocks = estimate.at(node.point).blocks
            blocks["frontier"] = Block(*(uncentring @ part for part in blocks["frontier"]))
            jacobian = np.vstack([blocks[name].jacobian for name in names])
            centres.append(np.concatenate([blocks[name].values for name in names]))
            variances.append(((jacobian @ node.covariance) * jacobian).sum(axis=1))
        n, weights = len(estimate.model.response), np.array([node.weight for node in self.nodes])
        freedom = n - len(uncentring)
        return Mixture(np.array(centres), np.sqrt(np.array(variances) * n / freedom), weights, freedom)

    def inefficiency(self, level: float) -> Floats:
        """A row of low ends and a row of high ends for u: Horrace and Schmidt's (1996), with the frontier in doubt."""
        from scipy.special import log_ndtr, ndtri_exp

        laws = [self.estimate.candidate.likelihood.conditional(node.point, node.covariance) for node in self.nodes]
        a, b, multiple = np.array(laws).swapaxes(0, 1)
        scale, centre = self.estimate.scaling.sigma * multiple / np.sqrt(a), b / np.sqrt(a)
        weights, log_mass = np.array([node.weight for node in self.nodes]), log_ndtr(centre)

        def below(u: Floats) -> Floats:
            return 1 - weights @ np.exp(log_ndtr(centre - u / scale) - log_mass)

        def quantile(chance: float) -> Floats:
            at_nodes = np.maximum(scale * (centre - ndtri_exp(np.log1p(-chance) + log_mass)), 0.0)
            return _mixed_quantile(below, chance, at_nodes)

        return np.array([quantile((1 - level) / 2), quantile((1 + level) / 2)])


class Mixture(NamedTuple):
    """Student's laws, with a row for each node and a column for each quantity."""

    centres: Floats
    scales: Floats
    weights: Floats
    freedom: int

    def below(self, values: Floats) -> Floats:
        from scipy.special import stdtr

        return self.weights @ stdtr(self.freedom, (values - self.centres) / self.scales)

    def pvalues(self) -> Floats:
        zero, reflected = np.zeros(self.centres.shape[1]), self._replace(centres=-self.centres)
        return np.minimum(2 * np.minimum(self.below(zero), reflected.below(zero)), 1.0)

    def interval(self, level: float) -> Floats:
        from scipy.special import stdtrit

        return np.array(
            [
                _mixed_quantile(self.below, chance, self.centres + stdtrit(self.freedom, chance) * self.scales)
                for chance in ((1 - level) / 2, (1 + level) / 2)
            ]
        )


@dataclass(frozen=True, eq=False)
class CoefficientUncertainty(Uncertainty):
    """Wald's inference. If `averages`, intervals and p-values come from the `posterior` where that is not normal."""

    posterior: Posterior
    uncentring: Floats  # from the estimate's frontier to the first coefficients
    averages: bool

    @property
    def is_averaged(self) -> bool:
        return self.averages and not self.posterior.is_normal

    def covariance(self) -> Floats:
        """What a boundary leaves undefined stays so, and spreads no further."""
        k, undefined = len(self.uncentring), np.isnan(self.posterior.estimate.covariance)
        covariance = np.where(undefined, 0.0, self.posterior.estimate.covariance)
        covariance[:k] = self.uncentring @ covariance[:k]
        covariance[:, :k] = covariance[:, :k] @ self.uncentring.T
        return np.where(undefined, np.nan, covariance)

    def pvalues(self, params: Floats) -> Floats:
        pvalues = Wald(self.covariance()).pvalues(params)
        if self.is_averaged:
            averaged = self._mixture.pvalues()
            pvalues[: len(averaged)] = averaged
        return np.where(np.isfinite(params), pvalues, np.nan)

    def interval(self, params: Floats, level: float) -> Floats:
        ends = Wald(self.covariance()).interval(params, level)
        if self.is_averaged:
            low, high = self._mixture.interval(level)
            k = len(low)
            ends[:, :k] = np.minimum(low, params[:k]), np.maximum(high, params[:k])  # a boundary lies past the grid
        return np.where(np.isfinite(params), ends, np.nan)

    @cached_property
    def _mixture(self) -> Mixture:
        return self.posterior.coefficients(self.uncentring)


def _mixed_quantile(below: Callable[[Floats], Floats], chance: float, at_nodes: Floats) -> Floats:
    """By bisection: a mixture's quantile lies among those of its parts."""
    low, high = at_nodes.min(axis=0), at_nodes.max(axis=0)
    for _ in range(26 if len(at_nodes) > 1 else 0):
        middle = (low + high) / 2
        is_short = below(middle) < chance
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    return (low + high) / 2


def _over_ratios(likelihood: Likelihood, maximum: Floats, limit: str | None) -> list[Node]:
    """Nodes with log weights, from the maximum's ratio outward both ways."""
    noise, gamma = likelihood.noise, likelihood.law.start
    start = maximum.copy()
    log_ratio = {NO_NOISE: np.inf, NO_INEFFICIENCY: -np.inf}.get(limit or "", start[gamma] - start[noise])
    first = int(np.abs(LOG_RATIOS - np.clip(log_ratio, LOG_RATIOS[0], LOG_RATIOS[-1])).argmin())
    if limit == NO_NOISE:
        start[noise] = min(start[gamma], 4.0) - LOG_RATIOS[first]
    nodes = [_at_ratio(likelihood, start, LOG_RATIOS[first])]
    for log_ratios in (LOG_RATIOS[first + 1 :], LOG_RATIOS[:first][::-1]):
        last = nodes[0]
        for log_ratio in log_ratios:
            before, last = last, _at_ratio(likelihood, last.point, log_ratio)
            nodes.append(last)
            if last.weight < min(before.weight, max(node.weight for node in nodes) - NEGLIGIBLE):
                break
    return [node for node in nodes if np.isfinite(node.weight)]


def _at_ratio(likelihood: Likelihood, near: Floats, log_ratio: float) -> Node:
    gamma, change = likelihood.law.start, np.eye(likelihood.size)
    change[gamma, likelihood.noise] = 1.0  # from parameters with the log ratio in place of log(sigma_u^2)
    start, free = near.copy(), np.arange(likelihood.size) != gamma
    start[gamma] = log_ratio
    ascent = maximise(partial(_with_prior, likelihood, change), start, free, tolerance=1e-5)
    if not ascent.converged:
        return Node(near, ascent.hessian, -np.inf)
    information = -ascent.hessian[np.ix_(free, free)]
    # For r = sigma_u / sigma_v the density is r^2 / (1 + r^2)^2. Like Jeffreys's, it vanishes with the skewness's
    # slope at 0. A flat one would give the long plateau there too much weight, and put the frontier too low.
    prior = 1.5 * log_ratio - 2 * np.logaddexp(0, log_ratio)
    weight = ascent.value - np.linalg.slogdet(information).logabsdet / 2 + prior
    return Node(change @ ascent.point, change[:, free] @ np.linalg.solve(information, change[:, free].T), float(weight))


def _with_prior(likelihood: Likelihood, change: Floats, parameters: Floats) -> Expansion:
    value, gradient, hessian = likelihood(change @ parameters)
    precision = (np.arange(likelihood.size) > likelihood.law.start) / PRIOR_SPREAD**2
    return Expansion(
        value - precision @ parameters**2 / 2,
        gradient @ change - precision * parameters,
        change.T @ hessian @ change - np.diag(precision),
    )
