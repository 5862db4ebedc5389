"""The pilot frontier: a smooth surface in logs, above the units, whose tangents become OCEM's hyperplanes."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.technology.ocem.basis import Basis, far_apart
from pyfrontier.technology.ocem.coordinates import Coordinates, Roles
from pyfrontier.technology.ocem.propagation import Regression

SIDES = ("output", "input")
# Sweeps stop once the log likelihood moves by less than this: on either side, and then on the likelier.
ROUGH, FINE = 1.0, 0.2
HEAD_START = 2.0  # of the input side, in log likelihood: in simulations it makes mistakes either way equally rare
OFFSET = 0.1  # in standard deviations of the median unit's waste


class Trial(NamedTuple):
    """The outcome of taking inefficiency to lie on one side."""

    mu: float
    loss: float  # by how much its log likelihood falls short of the chosen side's


@dataclass(frozen=True, eq=False)
class Pilot:
    """A unit's waste is the log of the factor by which its `side` must be scaled to reach the surface."""

    side: str
    roles: Roles
    basis: Basis
    coefficients: Floats
    waste: Floats  # each unit's posterior mean
    uncertainty: Floats  # and standard deviation
    trials: dict[str, Trial]  # by side

    def moved(self, amounts: Floats, waste: Floats) -> Floats:
        """The units with this much of their waste removed."""
        factor = np.exp(waste if self.side == "output" else -waste)
        return np.where(self.roles.scaled(self.side)[:, None], amounts * factor, amounts)

    def gradient(self, amounts: Floats) -> Floats:
        """How a unit's distance from the surface changes with each variable, by forward differences."""
        d, n = amounts.shape
        steps = 1e-4 * amounts + 1e-7 * amounts.sum(axis=0)
        nudged = amounts[:, None, :] + np.eye(d, d + 1)[:, :, None] * steps[:, None, :]  # the last is not nudged
        coordinates = self.roles.coordinates(nudged.reshape(d, -1))
        performance, covariates = coordinates.along(self.side)
        frontier = self.coefficients @ np.concatenate(self.basis.at(covariates, coordinates.curvature))
        distance = (frontier - performance).reshape(d + 1, n)
        return (distance[:d] - distance[d]) / steps

    def representatives(self, amounts: Floats, most: int) -> Ints:
        """Units that cover the whole surface: all of them, if there are no more than `most`."""
        if amounts.shape[1] <= most:
            return np.arange(amounts.shape[1])
        performance, covariates = self.roles.coordinates(amounts).along(self.side)
        centred = covariates - self.basis.mean
        stride = math.ceil(2 * len(performance) / most)  # half come from the edges, and half from the crowd
        return np.union1d(far_apart(centred, performance, most // 2), performance.argsort(kind="stable")[::stride])


def fit_pilot(amounts: Floats, roles: Roles) -> Pilot:
    """Inefficiency may waste inputs or forgo outputs. Try both, and keep the one under which the units are likelier."""
    n, coordinates = amounts.shape[1], roles.coordinates(amounts)
    fits, losses = {}, {}
    for side, entropy in zip(SIDES, _size_entropies(coordinates), strict=True):
        basis, regression = fits[side] = _start(coordinates, side)
        regression.sweep(ROUGH)
        losses[side] = n * entropy - regression.log_likelihood
    losses["input"] -= HEAD_START
    chosen = "input" if losses["input"] < losses["output"] else "output"
    basis, regression = fits[chosen]
    regression.sweep(FINE)
    trials = {side: Trial(_offset(fits[side][1]), losses[side] - losses[chosen]) for side in SIDES}
    waste, uncertainty = regression.units.mean, np.sqrt(regression.units.variance)
    return Pilot(chosen, roles, basis, regression.coefficients, waste, uncertainty, trials)


def outstanding(amounts: Floats, roles: Roles) -> Floats:
    """How far each unit outdoes an ordinary regression through the others, on the side where it does so more."""
    coordinates = roles.coordinates(amounts)
    residuals = [_start(coordinates, side)[1].standardised_residuals for side in SIDES]
    return np.max([values / (values.std() + 1e-9) for values in residuals], axis=0)


def _start(coordinates: Coordinates, side: str) -> tuple[Basis, Regression]:
    performance, covariates = coordinates.along(side)
    basis = Basis.of(covariates, performance)
    return basis, Regression(*basis.at(covariates, coordinates.curvature), performance)


def _offset(regression: Regression) -> float:
    """The mu that goes with this pilot: the less sure it is, the more the one-class program may reshape it."""
    variances = np.sort(regression.units.variance)
    return -OFFSET * math.sqrt(variances[len(variances) // 2])


def _size_entropies(coordinates: Coordinates) -> list[float]:
    """The entropies of the input size and of the output size, given the mix.

    Each side's regression takes the other side's size as given. With this added, both explain the same data. A size's
    centre and spread are regressed on the mix, and the entropy of what is left comes from spacings (Vasicek 1976).
    """
    n, curvature = len(coordinates.input_size), coordinates.curvature
    mix = np.concatenate([np.ones((1, n)), coordinates.mix, curvature, np.sqrt(curvature[:1])])
    solved = np.linalg.solve(mix @ mix.T + 1e-3 * np.eye(len(mix)), mix)

    def fitted(values: Floats) -> Floats:
        return (values @ solved.T) @ mix

    sizes = np.array([coordinates.input_size, coordinates.output_size])
    residuals = sizes - fitted(sizes)
    # The added term keeps the log of a residual near zero in bounds, and flattens the fit, which 1.5 undoes.
    magnitudes = np.abs(residuals)
    logs = np.log(magnitudes + 0.4 * magnitudes.sum(axis=1, keepdims=True) / n + 1e-9)
    log_spread = 1.5 * fitted(logs - logs.sum(axis=1, keepdims=True) / n)

    ordered, place, window = np.sort(residuals / np.exp(log_spread)), np.arange(n), math.isqrt(n)
    above, below = np.minimum(place + window, n - 1), np.maximum(place - window, 0)
    spacings = (ordered[:, above] - ordered[:, below]) / (above - below)
    entropies: list[float] = ((np.log(spacings + 1e-9) + log_spread).sum(axis=1) / n).tolist()
    return entropies
