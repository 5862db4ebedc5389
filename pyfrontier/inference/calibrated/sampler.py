"""The Markov chain that draws frontiers from their posterior distribution.

A unit's inefficiency is the frontier's height less its own, in logs, and cannot be negative. The height is

    sum of coefficient * term  +  sum over curves of amplitude * (sum of coefficient * term)  +  the lowest plane.

Each coefficient moves in turn by slice sampling (Neal 2003). The state decides which proposals are accepted, and
never their values. So rounding errors do not grow, and other units of measurement give the same draws.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.compiled import kernel, subroutine
from pyfrontier.inference.calibrated.inefficiency import HALF_NORMAL, SOFTENING, Shapes

PLANES = 5
USUAL_MEAN = 0.25  # the prior's centre for mean inefficiency
NO_CEILING = 1e30
WINDOW = 4.0  # the width of a slice sampler's first interval, in prior standard deviations


class Terms(NamedTuple):
    """The model's terms, as rows with a value for each unit. The coefficients of the first two are standard normal."""

    smooth: Floats  # the linear terms, and then those of each curve
    plane: Floats
    mean: Floats  # of log(mean inefficiency / USUAL_MEAN), starting with ones. The coefficients are standard Laplace
    curve_starts: Ints  # the row of `smooth` at which each curve starts, and then the number of rows


class State(NamedTuple):
    """Where a chain stands. `advance` changes the arrays in place."""

    coefficients: Floats
    amplitudes: Floats  # of the curves; standard Cauchy
    planes: Floats  # planes x terms
    mean_coefficients: Floats  # of `Terms.mean`
    shape: Ints  # one position in `Shapes`
    inefficiency: Floats  # of each unit
    rate: Floats  # one over each unit's mean inefficiency
    plane_heights: Floats  # planes x units
    work: Floats  # 3 x units

    @classmethod
    def start(cls, terms: Terms, coefficients: Floats, inefficiency: Floats) -> "State":
        """For terms that have no curves."""
        n = len(inefficiency)
        return cls(
            coefficients=coefficients,
            amplitudes=np.empty(0),
            planes=np.zeros((PLANES, len(terms.plane))),
            mean_coefficients=np.append(np.log(inefficiency.mean() / USUAL_MEAN), np.zeros(len(terms.mean) - 1)),
            shape=np.array([HALF_NORMAL]),
            inefficiency=inefficiency,
            rate=np.full(n, 1 / inefficiency.mean()),
            plane_heights=np.zeros((PLANES, n)),
            work=np.zeros((3, n)),
        )


Density = tuple[float, float, float]  # the power, the linear and the quadratic coefficient of one shape


@kernel
def advance(state: State, terms: Terms, shapes: Shapes, sweeps: int, learn_shape: bool, rng: Generator) -> None:
    """Move every parameter `sweeps` times. The shape can be held still while a chain settles."""
    for _ in range(sweeps):
        if learn_shape:
            _move_shape(state, shapes, rng)
        k = state.shape[0]
        density = (shapes.power[k], shapes.linear[k], shapes.quadratic[k])
        _move_rates(state, terms.mean, 0, density, rng)
        _move_rates(state, terms.mean, int(rng.random() * len(terms.mean)), density, rng)
        _move_planes(state, terms.plane, density, rng)
        _move_smooth_part(state, terms, density, rng)


@subroutine
def _move_smooth_part(state: State, terms: Terms, density: Density, rng: Generator) -> None:
    u, rate, coefficients, starts = state.inefficiency, state.rate, state.coefficients, terms.curve_starts
    ceiling, curve = state.work[0], state.work[1]
    for i in range(len(u)):
        ceiling[i] = NO_CEILING
    fit = _log_likelihood(u, 0.0, u, ceiling, rate, density)
    for j in range(starts[0]):
        move, fit = _slide(u, terms.smooth[j], 1.0, ceiling, rate, density, fit, coefficients[j], rng)
        coefficients[j] += move

    for c in range(len(state.amplitudes)):
        amplitude = state.amplitudes[c]
        for i in range(len(u)):
            curve[i] = 0.0
        for j in range(starts[c], starts[c + 1]):
            move, fit = _slide(u, terms.smooth[j], amplitude, ceiling, rate, density, fit, coefficients[j], rng)
            coefficients[j] += move
            for i in range(len(u)):
                curve[i] += coefficients[j] * terms.smooth[j, i]
        # A Cauchy variable is a normal one with a random deviation.
        deviation = math.sqrt((1 + amplitude**2) / (2 * rng.standard_exponential()))
        move, fit = _slide(u, curve, 1.0, ceiling, rate, density, fit, amplitude, rng, deviation)
        state.amplitudes[c] += move


@subroutine
def _move_planes(state: State, terms: Floats, density: Density, rng: Generator) -> None:
    u, heights = state.inefficiency, state.plane_heights
    count, n = heights.shape
    ceiling, under_plane, rest = state.work[0], state.work[1], state.work[2]
    for i in range(n):
        lowest = NO_CEILING
        for k in range(count):
            lowest = min(lowest, heights[k, i])
        rest[i] = u[i] - lowest

    fit = _log_likelihood(u, 0.0, u, u, state.rate, density)
    for k in range(count):
        # A unit's inefficiency is the lesser of its distances to this plane and to the lowest of the others.
        for i in range(n):
            under_plane[i] = rest[i] + heights[k, i]
            ceiling[i] = NO_CEILING
        for other in range(count):
            if other != k:
                for i in range(n):
                    ceiling[i] = min(ceiling[i], rest[i] + heights[other, i])
        for j in range(len(terms)):
            move, fit = _slide(under_plane, terms[j], 1.0, ceiling, state.rate, density, fit, state.planes[k, j], rng)
            state.planes[k, j] += move
            for i in range(n):
                heights[k, i] += move * terms[j, i]
    for i in range(n):
        u[i] = min(under_plane[i], ceiling[i])


@subroutine
def _move_rates(state: State, terms: Floats, j: int, density: Density, rng: Generator) -> None:
    """A Metropolis step for the coefficient of term j in the log of mean inefficiency."""
    u, rate, proposed = state.inefficiency, state.rate, state.work[0]
    total, squares = 0.0, 0.0
    for i in range(len(u)):
        total += terms[j, i]
        squares += terms[j, i] ** 2
    move = rng.standard_normal() * min(1.5 / math.sqrt(squares), 2.0)
    for i in range(len(u)):
        proposed[i] = rate[i] * math.exp(-move * terms[j, i])

    gain = _log_likelihood(u, 0.0, u, u, proposed, density) - _log_likelihood(u, 0.0, u, u, rate, density)
    gain -= move * total  # each unit's density has its rate as a factor
    gain -= abs(state.mean_coefficients[j] + move) - abs(state.mean_coefficients[j])
    if gain > -rng.standard_exponential():
        state.mean_coefficients[j] += move
        for i in range(len(u)):
            rate[i] = proposed[i]


@subroutine
def _move_shape(state: State, shapes: Shapes, rng: Generator) -> None:
    """Metropolis steps among the shapes. Three sums over the units give the likelihood of any shape."""
    u, rate = state.inefficiency, state.rate
    logs = _log_likelihood(u, 0.0, u, u, rate, (1.0, 0.0, 0.0))
    total = _log_likelihood(u, 0.0, u, u, rate, (0.0, -1.0, 0.0))
    squares = _log_likelihood(u, 0.0, u, u, rate, (0.0, 0.0, -1.0))
    held = -NO_CEILING
    for attempt in range(12):
        k = state.shape[0] if attempt == 0 else int(rng.random() * len(shapes.power))
        fit = shapes.power[k] * logs - shapes.linear[k] * total - shapes.quadratic[k] * squares
        posterior = fit - len(u) * shapes.log_integral[k] + shapes.log_prior[k]
        if posterior - held > -rng.standard_exponential():
            state.shape[0], held = k, posterior


@subroutine
def _slide(
    u: Floats,
    term: Floats,
    scale: float,
    ceiling: Floats,
    rate: Floats,
    density: Density,
    fit: float,
    value: float,
    rng: Generator,
    deviation: float = 1.0,
) -> tuple[float, float]:
    """Draw the move of one normal coefficient, now at `value`, and add move * scale * term to `u`.

    `fit` is the log likelihood before the move. Returns the move, and the log likelihood after it.
    """
    # The move may not lower the frontier past any unit. These are the fastest shares of a unit's room that it uses up.
    rising, falling = 0.0, 0.0
    for i in range(len(u)):
        share = scale * term[i] / max(u[i], 1e-300)
        rising, falling = max(rising, share), max(falling, -share)

    level = fit - (value / deviation) ** 2 / 2 - rng.standard_exponential()
    low = -WINDOW * rng.random()
    high = low + WINDOW
    for _ in range(100):
        move = low + (high - low) * rng.random()
        if -move * rising < 1 and move * falling < 1:
            new_fit = _log_likelihood(u, move * scale, term, ceiling, rate, density)
            if new_fit - ((value + move) / deviation) ** 2 / 2 > level:
                for i in range(len(u)):
                    u[i] += move * scale * term[i]
                return move, new_fit
        if move < 0:
            low = move
        else:
            high = move
    return 0.0, fit


@subroutine
def _log_likelihood(u: Floats, move: float, term: Floats, ceiling: Floats, rate: Floats, density: Density) -> float:
    """Of the inefficiencies min(u + move * term, ceiling), but for the constants."""
    power, linear, quadratic = density
    total = 0.0
    for start in range(0, len(u), 64):  # one logarithm serves 64 units, whose product cannot overflow
        product = 1.0
        for i in range(np.uint64(start), np.uint64(min(start + 64, len(u)))):  # unsigned, so that it vectorises
            e = min(u[i] + move * term[i], ceiling[i]) * rate[i]
            product *= e + SOFTENING
            total -= e * (linear + quadratic * e)
        if power != 0:
            total += power * math.log(product)
    return total
