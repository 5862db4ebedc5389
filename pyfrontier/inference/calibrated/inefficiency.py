"""The shapes that the density of inefficiency may take, and how likely each is before the data are seen.

With e = inefficiency / its mean, the density is proportional to (e + SOFTENING)^power * exp(-linear e - quadratic e^2).
That holds the half-normal, the exponential, the truncated normal and the gamma. A negative power crowds units at the
frontier, and a positive one keeps them off it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats

SOFTENING = 0.03  # keeps the density finite at the frontier
POWERS = (-1.25, -1.0, -0.75, -0.5, -0.25, 0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0)
QUADRATICS = (0.0, 0.05, 0.15, 1 / np.pi, 0.5, 0.75, 1.0, 1.4)
HALF_NORMAL = POWERS.index(0.0) * len(QUADRATICS) + QUADRATICS.index(1 / np.pi)


class Shapes(NamedTuple):
    """Densities with mean 1, one to an entry."""

    power: Floats
    linear: Floats
    quadratic: Floats
    log_integral: Floats
    log_prior: Floats


@cache
def shapes() -> Shapes:
    power, quadratic = (grid.ravel() for grid in np.meshgrid(POWERS, QUADRATICS, indexing="ij"))
    edges = np.linspace(0, 10, 401) ** 2  # the cells of the quadrature are finest at the frontier
    e, width = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    fixed_part = np.outer(power, np.log(e + SOFTENING)) - np.outer(quadratic, e**2)

    # Newton's method finds the linear coefficient that makes the mean 1. The mean's derivative is minus the variance.
    linear = np.zeros(len(power))
    for _ in range(20):
        mass = np.exp(fixed_part - np.outer(linear, e)) * width
        integral = mass.sum(axis=1)
        mean = mass @ e / integral
        linear += np.clip((mean - 1) / (mass @ e**2 / integral - mean**2), -1.0, 1.0)

    log_prior = -np.abs(power - 0.6) - 1.5 * quadratic
    return Shapes(power, linear, quadratic, np.log(integral), log_prior)
