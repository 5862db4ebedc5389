"""The pilot frontier on the assumption that all inefficiency lies on one side."""

import math
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.technology.pilot.basis import Basis
from pyfrontier.technology.pilot.coordinates import Coordinates
from pyfrontier.technology.pilot.propagation import Propagation

SIDES = ("output", "input")
RIDGE = 1e-3  # shares that sum to one are collinear


class Surface(NamedTuple):
    """A unit's inefficiency is the log of the factor by which its `side` must be scaled to reach the surface."""

    side: str
    basis: Basis
    coefficients: Floats
    inefficiency: Floats  # each unit's posterior mean
    uncertainty: Floats  # and standard deviation
    log_likelihood: float  # of both sizes given the mix, so that it compares with the other side's

    def inefficiency_change(self, at: Coordinates, change: Coordinates) -> Floats:
        """To first order, for small changes of the points `at`. `change` and the result have a row for each change."""
        by_covariate, by_imbalance = self.basis.slopes(self.coefficients, at.along(self.side)[1])
        of_performance, of_covariates = change.along(self.side)
        of_surface = np.einsum("ki,kji->ji", by_covariate, of_covariates)
        return of_surface + np.einsum("k,kji->ji", by_imbalance, change.imbalance) - of_performance


def fit_surfaces(coordinates: Coordinates, most_bunching: float = math.inf) -> list[Surface]:
    """One for each of the `SIDES`. The output size's entropy counts as at most `most_bunching` below a normal's."""
    surfaces, n = [], len(coordinates.input_size)
    # Each regression takes the other side's size as given. With that size's entropy, both explain the same data.
    for side, entropy in zip(SIDES, _size_entropies(coordinates, most_bunching), strict=True):
        basis, fit = _ordinary_regression(coordinates, side)
        fit.converge()
        mean, deviation = fit.units.mean, np.sqrt(fit.units.variance)
        surfaces.append(Surface(side, basis, fit.coefficients, mean, deviation, fit.log_likelihood - n * entropy))
    return surfaces


def outperformance(coordinates: Coordinates) -> Floats:
    """How far each unit outdoes an ordinary regression through them all, on the side where it does so more."""
    residuals = [_ordinary_regression(coordinates, side)[1].standardised_residuals for side in SIDES]
    return np.max([values / (values.std() + 1e-9) for values in residuals], axis=0)


def _ordinary_regression(coordinates: Coordinates, side: str) -> tuple[Basis, Propagation]:
    performance, covariates = coordinates.along(side)
    basis = Basis.of(covariates, performance)
    return basis, Propagation(*basis.at(covariates, coordinates.imbalance), performance)


def _size_entropies(coordinates: Coordinates, most_bunching: float) -> tuple[float, float]:
    """Of the input size and of the output size, given the mix, on which a size's mean and spread are regressed."""
    n = len(coordinates.input_size)
    regressors = _centred(np.concatenate([coordinates.mix, coordinates.imbalance]))
    projector = np.linalg.solve(regressors @ regressors.T + RIDGE * np.eye(len(regressors)), regressors).T

    sizes = _centred(np.array([coordinates.input_size, coordinates.output_size]))
    residuals = sizes - sizes @ projector @ regressors
    # Glejser's regression of the absolute residuals. Its fit has mean zero, so dividing by it adds no entropy.
    magnitudes = np.abs(residuals)
    log_spread = magnitudes @ projector @ regressors / (magnitudes.sum(axis=1, keepdims=True) / n + 1e-9)
    standardised = residuals / np.exp(log_spread.clip(-30, 30))
    of_inputs, of_outputs = _spacing_entropies(standardised)
    if_normal = math.log(2 * math.pi * math.e * (standardised[1] @ standardised[1]) / n + 1e-18) / 2
    return of_inputs, max(of_outputs, if_normal - most_bunching)


def _spacing_entropies(samples: Floats) -> Floats:
    """Each row's entropy, from the spacings of its sorted values (Vasicek 1976)."""
    n = samples.shape[1]
    ordered, places, window = np.sort(samples), np.arange(n), math.isqrt(n)
    above, below = np.minimum(places + window, n - 1), np.maximum(places - window, 0)
    spacings = (ordered[:, above] - ordered[:, below]) / np.maximum(above - below, 1)
    return np.log(spacings + 1e-9).sum(axis=1) / n + math.log(n)


def _centred(rows: Floats) -> Floats:
    return rows - rows.sum(axis=1, keepdims=True) / rows.shape[1]
