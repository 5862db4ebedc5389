"""Convex nonparametric least squares (Kuosmanen 2008), with context variables (Johnson and Kuosmanen 2011):

    additive          y = f(x) + z . delta + error
    multiplicative    log|y| = log|f(x)| + z . delta + error

Here f is increasing and concave. A cost function is the same thing for y = -cost and x = -outputs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import SolverError
from pyfrontier.solvers import Solver
from pyfrontier.stochastic.concave import Bounds, ConcaveCone, envelope

MOST_UNITS = 10_000
FREE = (-np.inf, np.inf)
TOLERANCE = 1e-8
MOST_STEPS = 100
PROBES = 4  # perturbed fits that estimate the degrees of freedom


@dataclass(frozen=True, eq=False)
class Coordinates:
    """Points of order 1. Under constant returns only a unit's mix matters, so each is also divided by its size."""

    origin: Floats
    spread: Floats
    is_crs: bool

    @classmethod
    def of(cls, x: Floats, is_crs: bool) -> "Coordinates":
        # From the values nearest zero, so that small units keep their digits.
        origin = np.zeros(x.shape[1]) if is_crs else np.where(x.max(axis=0) <= 0, x.max(axis=0), x.min(axis=0))
        spread = np.abs(x - origin).mean(axis=0)
        return cls(origin, np.where(spread > 0, spread, 1.0), is_crs)

    def apply(self, x: Floats) -> tuple[Floats, Floats]:
        """The points and the sizes."""
        points = (x - self.origin) / self.spread
        size = np.abs(points).mean(axis=1) if self.is_crs else np.ones(len(x))
        return points / np.where(size > 0, size, 1.0)[:, None], size


@dataclass(frozen=True, eq=False)
class ConvexFit:
    """f is `level + scale * values` at the points. The context counts from its `centre`."""

    coordinates: Coordinates
    points: Floats
    values: Floats
    level: float
    scale: float
    is_multiplicative: bool
    centre: Floats
    delta: Floats
    covariance: Floats  # of delta
    freedom: float  # of the residuals
    fitted: Floats

    def predict(self, x: Floats, z: Floats, solver: Solver) -> Floats:
        """The least such function through the fit, since slopes are not unique. NaN where the fit says nothing."""
        at, size = self.coordinates.apply(x)
        typical = np.full(len(at), np.abs(self.values).min() if self.is_multiplicative else 1.0)
        values = envelope(self.points, self.values, at, typical, self.coordinates.is_crs, solver).objective
        is_known = np.isfinite(values) & ((np.abs(values) > 1e-9 * typical) | (not self.is_multiplicative))
        f = self.level + self.scale * size * np.where(is_known, values, np.nan)
        return _with_context(f, (z - self.centre) @ self.delta, self.is_multiplicative)


class Problem(NamedTuple):
    """The standardised data. Unit i has f = size[i] * values[point[i]]."""

    cone: ConcaveCone
    point: Ints
    size: Floats
    y: Floats
    z: Floats

    def regress(
        self, target: Floats, weight: Floats, unit: Floats, gain: Floats, tolerance: float, bounds: Bounds = FREE
    ) -> tuple[Floats, Floats]:
        """The values and delta for which gain * (values / unit)[point] + z @ delta is nearest to the target."""
        from scipy import sparse

        n, rows = len(unit), np.arange(len(target))
        design = sparse.hstack([sparse.csc_matrix((gain, (rows, self.point))), sparse.csc_matrix(self.z)], "csc")
        hessian, cost = (design.T @ sparse.diags(weight) @ design).tocsc(), -(design.T @ (weight * target))
        solution = self.cone.minimise(hessian, cost, unit, bounds, tolerance)
        return solution[:n] * unit, solution[n:]


def expected_rounds(is_multiplicative: bool, terms: int) -> int:
    """About how many quadratic programs a fit takes."""
    return (30 if is_multiplicative else 10) + (3 * (terms + PROBES) if terms else 0)


def convex_regression(
    x: Floats,
    y: Floats,
    z: Floats,
    is_multiplicative: bool,
    is_crs: bool,
    solver: Solver,
    after_round: Callable[[], object] = lambda: None,
) -> ConvexFit:
    """`x` and `z` have a row for each unit, and `z` has no constant."""
    coordinates = Coordinates.of(x, is_crs)
    at, size = coordinates.apply(x)
    # Units at one point share a value. Sorting the points also keeps the order of the rows out of the programs.
    _, first, point = np.unique(at.round(13), axis=0, return_index=True, return_inverse=True)
    level = 0.0 if is_multiplicative or is_crs else float(y.mean())
    scale = float(np.abs(y - level).mean()) or 1.0
    # Only a function through the origin, with additive errors, cannot take up the context's mean.
    centre = z.mean(axis=0) if is_multiplicative or not is_crs else np.zeros(z.shape[1])
    spread = np.sqrt(((z - centre) ** 2).mean(axis=0))
    cone = ConcaveCone.of(at[first], is_crs, solver, after_round)
    problem = Problem(cone, point.ravel(), size, (y - level) / scale, (z - centre) / spread)
    values, delta = (_multiplicative if is_multiplicative else _additive)(problem)
    covariance, freedom = _covariance(problem, values, delta, is_multiplicative)
    back = (1.0 if is_multiplicative else scale) / spread
    f = level + scale * size * values[problem.point]
    fitted = _with_context(f, (z - centre) @ (delta * back), is_multiplicative)
    covariance = covariance * back * back[:, None]
    return ConvexFit(
        coordinates,
        cone.points,
        values,
        level,
        scale,
        is_multiplicative,
        centre,
        delta * back,
        covariance,
        freedom,
        fitted,
    )


def _with_context(f: Floats, effect: Floats, is_multiplicative: bool) -> Floats:
    return f * np.exp(effect) if is_multiplicative else f + effect


def _additive(problem: Problem) -> tuple[Floats, Floats]:
    unit = np.ones(len(problem.cone.points))
    return problem.regress(problem.y, np.ones(len(problem.y)), unit, problem.size, TOLERANCE)


def _multiplicative(problem: Problem) -> tuple[Floats, Floats]:
    """Newton's method: each step minimises a quadratic expansion of the squared log errors over the cone."""
    sign, point, logs = np.sign(problem.y[0]), problem.point, np.log(np.abs(problem.y) / problem.size)

    def errors(values: Floats, delta: Floats) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            return logs - np.log(sign * values[point]) - problem.z @ delta

    # Start from a plane. The data themselves would be a badly scaled start if some were near zero.
    height = sign * problem.cone.points.mean(axis=1)
    height += 0.05 - height.min()
    values = sign * height * np.exp(np.mean(logs - np.log(height[point])))
    delta, length, signs = np.zeros(problem.z.shape[1]), 1.0, np.full(len(logs), sign)
    bounds = (0.25, np.inf) if sign > 0 else (-np.inf, -0.25)  # no step takes a value near zero
    for number in range(MOST_STEPS):
        residuals, tolerance = errors(values, delta), float(np.clip(length**2 / 100, TOLERANCE, 1e-3))
        weight = np.maximum(1 + residuals, 0.5)  # the curvature of a squared log error, kept from vanishing
        target = 1 + problem.z @ delta + residuals / weight
        new_values, new_delta = problem.regress(target, weight, np.abs(values), signs, tolerance, bounds)
        length = max(np.abs(new_values / values - 1).max(), np.abs(new_delta - delta).max(initial=0))
        if length < 3e-7 and tolerance == TOLERANCE:
            return new_values, new_delta
        for _ in range(8 if number and length > 0.05 else 0):
            if (errors(new_values, new_delta) ** 2).sum() <= (residuals**2).sum():
                break
            new_values, new_delta = (new_values + values) / 2, (new_delta + delta) / 2
        values, delta = new_values, new_delta
    raise SolverError("The multiplicative regression did not converge. Look for outliers, or use error='additive'.")


def _covariance(problem: Problem, values: Floats, delta: Floats, is_multiplicative: bool) -> tuple[Floats, float]:
    """Of delta, and the residuals' degrees of freedom.

    Near the solution the fit is a linear projection, which small changes of the response reveal. Its trace is the
    degrees of freedom that f takes (Meyer and Woodroofe 2000), and only what it leaves of z tells of delta.
    """
    n, terms = problem.z.shape
    if not terms:
        return np.empty((0, 0)), np.inf
    unit, gain, f = np.ones(len(values)), problem.size, problem.size * values[problem.point]
    fit, residuals = f, problem.y - f - problem.z @ delta
    if is_multiplicative:
        unit, gain, fit, residuals = np.abs(values), np.sign(f), np.ones(n), np.log(problem.y / f) - problem.z @ delta
    alone, step = problem._replace(z=problem.z[:, :0]), max(0.1 * float(residuals.std()), 1e-4)

    def left_of(direction: Floats) -> Floats:
        moved, _ = alone.regress(fit + residuals + step * direction, np.ones(n), unit, gain, 1e-6)
        return direction - (gain * (moved / unit)[problem.point] - fit) / step

    probes = np.empty((PROBES, n))
    probes[:, np.lexsort((f, problem.y))] = np.random.default_rng(0).choice([-1.0, 1.0], (PROBES, n))
    freedom = max(float(np.mean([probe @ left_of(probe) for probe in probes])) - terms, 1.0)
    left = np.array([left_of(term) for term in problem.z.T])
    return residuals @ residuals / freedom * np.linalg.inv(left @ left.T + 1e-12 * np.eye(terms)), freedom
