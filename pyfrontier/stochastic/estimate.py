"""A stochastic frontier by maximum likelihood: the data are standardised for the search, and its answer read back."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.core.parallel import slices
from pyfrontier.stochastic import search
from pyfrontier.stochastic.density import BLOCK, expectations
from pyfrontier.stochastic.inefficiency import Inefficiency
from pyfrontier.stochastic.likelihood import Likelihood, PanelLikelihood
from pyfrontier.stochastic.search import CERTAIN, EXPONENTIAL, NO_INEFFICIENCY, NO_NOISE, Candidate

VANISHED = 1e-4  # an expected inefficiency this small, beside the residuals, is on its way to zero


class Model(NamedTuple):
    """response = constant + coefficients @ regressors + v - u, or + v + u for a cost.

    Matrices have a row for each term. Determinants have a column for each unit; those of the variance open with the
    constant. Without `unit`, each row is a unit.
    """

    response: Floats
    regressors: Floats
    is_cost: bool = False
    family: str = "half-normal"
    variance: Floats | None = None  # the determinants of log(sigma_u^2)
    mean: Floats | None = None  # the determinants of mu
    unit: Ints | None = None
    age: Floats | None = None  # the time from each row to the last period, for time decay


class Scaling(NamedTuple):
    """The way back from the standardised parameters."""

    sigma: float  # of the least-squares residuals
    least_squares: Floats
    frontier: Floats  # the matrices that take each block of parameters to the coefficients of the given terms
    variance: Floats
    mean: Floats
    span: float  # of the ages


def estimate(model: Model, prefers_interior: bool = True) -> "Estimate":
    """The maximum of the likelihood, or the limit of the model at which it is highest.

    A frontier without noise passes through one unit for each coefficient, which by chance alone gains up to about 1
    each in the log likelihood. If `prefers_interior`, it must gain more than that over a maximum with noise.
    """
    likelihood, scaling = _standardised(model)
    margin = len(likelihood.basis) if prefers_interior else 0
    with np.errstate(all="ignore"):  # a trial step may overflow, and is then taken back
        found = Estimate(model, search.supremum(likelihood, margin), scaling)
        found.check()
    return found


def first_collinear(terms: Floats, constant: bool = True) -> int | None:
    """The first row that is a combination of those before it and, if there is one, the `constant`."""
    centre = terms.mean(axis=1) * constant
    products = _mean_products(terms, centre)
    spread = np.sqrt(products.diagonal())
    if (flat := spread <= 1e-11 * np.abs(centre)).any():
        return int(flat.argmax())
    reflected, _ = np.linalg.qr(products / spread / spread[:, None], mode="raw")  # its diagonal is that of R
    dependent = np.abs(reflected.diagonal()) < 1e-12
    return int(dependent.argmax()) if dependent.any() else None


def _mean_products(terms: Floats, centre: Floats) -> Floats:
    blocks = (terms[:, rows] - centre[:, None] for rows in slices(terms.shape[1], BLOCK))
    return np.sum([block @ block.T for block in blocks], axis=0) / terms.shape[1]


def _orthogonal(terms: Floats) -> tuple[Floats, Floats]:
    """Orthogonal rows with a mean square of 1, and the matrix that takes their coefficients to those of the terms."""
    transform = np.linalg.inv(np.linalg.cholesky(_mean_products(terms, np.zeros(len(terms)))))
    return transform @ terms, transform.T


def _with_constant(terms: Floats) -> tuple[Floats, Floats]:
    """`_orthogonal` for a constant followed by the terms. Centring first saves digits."""
    centre, basis, transform = terms.mean(axis=1), np.empty((len(terms) + 1, terms.shape[1])), np.eye(len(terms) + 1)
    whitening = np.linalg.inv(np.linalg.cholesky(_mean_products(terms, centre)))
    basis[0] = 1.0
    for rows in slices(terms.shape[1], BLOCK):
        basis[1:, rows] = whitening @ (terms[:, rows] - centre[:, None])
    transform[0, 1:], transform[1:, 1:] = -whitening @ centre, whitening.T
    return basis, transform


def _determinants(terms: Floats | None) -> tuple[Floats, Floats]:
    if terms is None:
        return np.ones((1, 1)), np.ones((1, 1))
    return _with_constant(terms[1:]) if (terms[0] == 1).all() else _orthogonal(terms)


def _standardised(model: Model) -> tuple[Likelihood, Scaling]:
    basis, frontier = _with_constant(model.regressors)
    n, sign = len(model.response), -1.0 if model.is_cost else 1.0
    least_squares, residuals = np.zeros(len(basis)), model.response
    for _ in range(2):  # the second pass takes out the first one's rounding
        correction = basis @ residuals / n
        least_squares, residuals = least_squares + correction, residuals - correction @ basis
    sigma = float(np.sqrt(residuals @ residuals / n))
    if sigma <= 1e-10 * np.abs(model.response).max():
        raise DegenerateFitError(
            "The frontier fits every unit exactly, which leaves neither noise nor inefficiency. Check that no variable "
            "in the formula was computed from the others."
        )
    variance, variance_transform = _determinants(model.variance)
    mean, mean_transform = _determinants(model.mean)
    law = Inefficiency(model.family, variance, mean if model.family == "truncated-normal" else np.empty((0, 1)))
    span = 1.0 if model.age is None else float(model.age.max())
    scaling = Scaling(
        sigma, frontier @ least_squares, sign * sigma * frontier, variance_transform, mean_transform, span
    )
    return _likelihood_of(model, residuals * (-sign / sigma), basis, law, span), scaling


def _likelihood_of(model: Model, shortfall: Floats, basis: Floats, law: Inefficiency, span: float) -> Likelihood:
    if model.unit is None:
        return Likelihood(shortfall, basis, law)
    return PanelLikelihood(shortfall, basis, law, model.unit, None if model.age is None else model.age / span)


class Block(NamedTuple):
    """Some of the reported coefficients, and their derivatives in the standardised parameters."""

    values: Floats
    jacobian: Floats


@dataclass(frozen=True, eq=False)
class Estimate:
    """The fitted model in the data's units."""

    model: Model
    candidate: Candidate
    scaling: Scaling

    @property
    def limit(self) -> str | None:
        """The limit of the model at which the likelihood is highest, if it is at one."""
        return self.candidate.limit

    @property
    def family(self) -> str:
        """The law of inefficiency, which is the exponential if a truncated normal has drifted to it."""
        gamma = self._likelihood.law.start
        has_drifted = not self.candidate.free[gamma] and self._point[gamma] > 0
        return "exponential" if has_drifted else self.model.family

    @property
    def log_likelihood(self) -> float:
        return self.candidate.ascent.value - len(self.model.response) * float(np.log(self.scaling.sigma))

    @property
    def least_squares_log_likelihood(self) -> float:
        return -len(self.model.response) * float(np.log(2 * np.pi * self.scaling.sigma**2) + 1) / 2

    @property
    def restrictions(self) -> int:
        """The number of parameters that least squares lacks."""
        return self._likelihood.size - self._likelihood.law.start

    @property
    def sigma_v(self) -> float:
        if self.limit == NO_NOISE:
            return 0.0
        return self.scaling.sigma * float(np.exp(self._point[self._likelihood.noise] / 2))

    @cached_property
    def sigma_u(self) -> Floats:
        """One value, or one for each unit: the scale before truncation, or the exponential's mean."""
        if self.limit in (NO_INEFFICIENCY, CERTAIN):
            return np.zeros(1)
        a, b = self._prior
        with np.errstate(divide="ignore"):
            sigma = self.scaling.sigma * (-1 / b if self.family == "exponential" else 1 / np.sqrt(a))
        return np.where(self._vanished, 0.0, sigma) if len(sigma) > 1 else sigma

    @cached_property
    def shortfall(self) -> Floats:
        """u - v for each row."""
        shortfall = self._likelihood.shortfall(self._point)
        if self.limit == NO_NOISE:
            shortfall[np.abs(shortfall) < 1e-7] = 0.0  # the barrier keeps the units on the frontier just inside it
        return self.scaling.sigma * shortfall

    @cached_property
    def scores(self) -> tuple[Floats, Floats]:
        """E[u | data] and E[exp(-u) | data] for each row."""
        if self.limit == NO_INEFFICIENCY:
            u = np.zeros(len(self.shortfall))
        elif self.limit == NO_NOISE:
            u = self.shortfall
        elif self.limit == CERTAIN:
            a, b = self._prior
            mode = self._likelihood.of_rows(np.maximum(b / a, 0))
            u = self.scaling.sigma * mode * self._likelihood.multiples(self._point)
        else:
            a, b, multiple = self._likelihood.conditional(self._point)
            return expectations(a, b, np.where(self.without_inefficiency, 0.0, self.scaling.sigma * multiple))
        return u, np.exp(-u)

    @property
    def residuals(self) -> Floats:
        """The response less the frontier."""
        return self.shortfall if self.model.is_cost else -self.shortfall

    def sigmas(self) -> dict[str, tuple[float, float]]:
        """sigma_v and, if all units share it, sigma_u, with their standard errors. On a boundary there are none."""
        likelihood = self._likelihood
        spread = np.full(likelihood.size, np.nan)
        if self.limit not in (NO_NOISE, CERTAIN, NO_INEFFICIENCY):
            spread = np.sqrt(np.maximum(self.point_covariance.diagonal(), 0))
        sigmas = {"sigma_v": (self.sigma_v, self.sigma_v * spread[likelihood.noise] / 2)}
        if len(self.sigma_u) > 1:
            return sigmas
        relative = spread[likelihood.law.start] / 2
        if self.family != self.model.family:  # sigma_u is -1 / delta
            relative = spread[likelihood.law.stop - 1] / abs(self._point[likelihood.law.stop - 1])
        return {"sigma_u": (self.sigma_u[0], self.sigma_u[0] * relative), **sigmas}

    def at(self, point: Floats) -> "Estimate":
        """The same model at other standardised parameters, inside all its limits."""
        candidate = Candidate(self._likelihood, self.candidate.ascent._replace(point=point), np.ones(len(point), bool))
        return replace(self, candidate=candidate)

    def applied_to(self, model: Model) -> "Estimate":
        """The same parameters, for scoring other units."""
        scaling, law = self.scaling, self._likelihood.inefficiency
        terms = np.vstack([np.ones(len(model.response)), model.regressors])
        sign = -1.0 if model.is_cost else 1.0
        if model.variance is not None:
            law = replace(law, variance=scaling.variance.T @ model.variance)
        if model.mean is not None:
            law = replace(law, mean=scaling.mean.T @ model.mean)
        shortfall = sign * (scaling.least_squares @ terms - model.response) / scaling.sigma
        basis = sign * scaling.frontier.T @ terms / scaling.sigma
        likelihood = _likelihood_of(model, shortfall, basis, law, scaling.span)
        return Estimate(model, self.candidate._replace(likelihood=likelihood), scaling)

    @cached_property
    def without_inefficiency(self) -> Bools:
        """The rows whose determinants take their inefficiency to zero, at infinite coefficients."""
        return self._likelihood.of_rows(self._vanished)

    @cached_property
    def blocks(self) -> dict[str, Block]:
        """The coefficients of the "frontier", and those of the "variance", "mean", "rate" and "decay" that it has."""
        likelihood, point, scaling, model = self._likelihood, self._point, self.scaling, self.model
        identity, k, first = np.eye(likelihood.size), likelihood.noise, likelihood.law.start
        frontier = scaling.frontier @ identity[:k]
        blocks = {"frontier": Block(scaling.least_squares + frontier @ point, frontier)}
        if self.limit == NO_INEFFICIENCY:
            return blocks
        split, has_drifted = first + len(scaling.variance), self.family != model.family
        gamma, delta = identity[first:split], identity[split : likelihood.law.stop]
        if model.variance is not None:
            log_variance = gamma @ point
            if has_drifted:  # the exponential's mean is exp(gamma[1:] @ variance[1:]) / -delta
                log_variance = 2 * np.r_[-np.log(-point[split]), log_variance[1:]]
                gamma = 2 * np.vstack([-delta / point[split], gamma[1:]])
            log_variance[0] += 2 * np.log(scaling.sigma)
            blocks["variance"] = Block(scaling.variance @ log_variance, scaling.variance @ gamma)
        if has_drifted and model.mean is not None:
            rate = scaling.mean @ delta / scaling.sigma
            blocks["rate"] = Block(rate @ point, rate)
        elif self.family == "truncated-normal":
            variance, mean = np.exp(point[first]), scaling.sigma * scaling.mean @ delta
            jacobian = (1 + variance) * mean + variance * np.outer(mean @ point, identity[first])
            blocks["mean"] = Block((1 + variance) * mean @ point, jacobian)
        if model.age is not None:
            blocks["decay"] = Block(point[-1:] / scaling.span, identity[-1:] / scaling.span)
        return blocks

    @cached_property
    def coefficients(self) -> Floats:
        """All the blocks in order. Those that rise or fall without limit are infinite."""
        values = np.concatenate([block.values for block in self.blocks.values()])
        return np.where(self._unbounded, np.copysign(np.inf, values), values) if self._vanished.any() else values

    @cached_property
    def covariance(self) -> Floats:
        """Of the `coefficients`, from the observed information. It is NaN where a boundary leaves it undefined."""
        if self.limit in (NO_NOISE, CERTAIN):
            return np.full((len(self.coefficients), len(self.coefficients)), np.nan)
        covariance, undefined = self._jacobian @ self.point_covariance @ self._jacobian.T, self._unbounded.copy()
        undefined[0] = self.limit == NO_INEFFICIENCY  # the data cannot tell the constant from a little inefficiency
        covariance[undefined] = covariance[:, undefined] = np.nan
        return covariance

    @cached_property
    def point_covariance(self) -> Floats:
        """Of the standardised parameters, with those at a limit held there."""
        from scipy.linalg import null_space

        identity = np.eye(self._likelihood.size)
        held = np.vstack([identity[~self.candidate.free], self._escapes.T])
        directions = null_space(held) if len(held) else identity
        hessian = self.candidate.ascent.hessian  # from before the search's last step
        if self.limit in (None, EXPONENTIAL):
            hessian = self._likelihood(self._point).hessian
        return directions @ np.linalg.solve(-directions.T @ hessian @ directions, directions.T)

    def check(self) -> None:
        """Refuse the end of a search that is neither a maximum nor a limit with scores of its own."""
        ascent, is_truncated = self.candidate.ascent, self.family == "truncated-normal"
        if self.limit == NO_INEFFICIENCY or (self.limit is None and ascent.converged and not is_truncated):
            return
        is_unfinished = self.limit == NO_NOISE and self.candidate.free[self._likelihood.noise]
        if is_unfinished and self.model.unit is not None:
            raise DegenerateFitError(
                "Each unit keeps almost exactly the same distance from the frontier in all its rows, so the panel "
                "shows no noise. Drop any repeated rows, or use panel='pooled'."
            )
        a, b = self._prior
        is_untruncated = is_truncated and self.model.age is None and (b > 5 * np.sqrt(a)).all()
        has_ended = ascent.converged or (ascent.remaining < 1e-3 and (self._vanished.any() or self.limit == CERTAIN))
        if is_truncated and (is_unfinished or not has_ended or (is_untruncated and self.limit != NO_NOISE)):
            raise DegenerateFitError(
                "The likelihood has no maximum: it keeps rising as the truncated normal moves away from zero, so the "
                "data cannot tell the height of the frontier from the mean of inefficiency. Use "
                "inefficiency='half-normal', which takes any determinants in the variance."
            )
        if is_unfinished or not has_ended:
            raise DegenerateFitError(
                "The likelihood has no maximum: it keeps rising as all inefficiency goes to a few rows. Look for "
                "errors with pf.outliers, use fewer terms after |, or use a panel without time decay."
            )

    @property
    def _likelihood(self) -> Likelihood:
        return self.candidate.likelihood

    @property
    def _point(self) -> Floats:
        return self.candidate.ascent.point

    @cached_property
    def _prior(self) -> tuple[Floats, Floats]:
        a, b = self._likelihood.inefficiency.coefficients(self._point[self._likelihood.law])
        a_values, b_values = np.broadcast_arrays(a.value, b.value)
        return a_values, b_values

    @cached_property
    def _jacobian(self) -> Floats:
        return np.vstack([block.jacobian for block in self.blocks.values()])

    @cached_property
    def _vanished(self) -> Bools:
        """The units left with no inefficiency by a search that only levelled out."""
        a, b = self._prior
        if self.candidate.ascent.converged or self.limit == CERTAIN or len(a) == 1:
            return np.zeros(len(a), bool)
        return expectations(a, b, np.ones(len(a)))[0] < VANISHED

    @cached_property
    def _escapes(self) -> Floats:
        """As columns, the directions in which the parameters move only the units that have `_vanished`."""
        likelihood, law = self._likelihood, self._likelihood.inefficiency
        if not self._vanished.any():
            return np.zeros((likelihood.size, 0))
        terms = law.mean if self.model.mean is not None else law.variance
        first = likelihood.law.start + (len(law.variance) if self.model.mean is not None else 0)
        others = terms[:, ~self._vanished]
        spread, axes = np.linalg.eigh(others @ others.T)
        unseen = axes[:, spread <= 1e-10 * spread[-1]]
        if not unseen.size:  # the others are too few to hold any coefficient still
            unseen = axes
        return np.eye(likelihood.size)[:, first : first + len(terms)] @ unseen

    @cached_property
    def _unbounded(self) -> Bools:
        moved = np.linalg.norm(self._jacobian @ self._escapes, axis=1)
        return moved > 1e-6 * np.linalg.norm(self._jacobian, axis=1)
