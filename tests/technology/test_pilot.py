"""The pilot frontier's approximate posterior, against exact ones."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from pyfrontier.technology.pilot.basis import far_apart
from pyfrontier.technology.pilot.coordinates import Roles
from pyfrontier.technology.pilot.frontier import Pilot, side_evidence
from pyfrontier.technology.pilot.propagation import Propagation, inverse_cholesky

IS_INPUT, NONE_FIXED = np.array([True, True, False]), np.zeros(3, bool)


def fit_line(x, y):
    fit = Propagation(np.array([np.full(len(x), 10.0), x]), np.zeros((1, len(x))), y)
    fit.remainder[:] = 0  # no departures from the line
    for _ in range(40):
        fit.sweep()
    return fit


@pytest.mark.parametrize(
    "law", [stats.halfnorm(scale=0.3), stats.expon(scale=0.25)], ids=["half-normal", "exponential"]
)
def test_the_posterior_of_a_line_against_a_grid(law, monkeypatch):
    monkeypatch.setattr("pyfrontier.technology.pilot.inefficiency.PRIOR_SHARE_UNITS", 1e12)
    monkeypatch.setattr("pyfrontier.technology.pilot.inefficiency.PRIOR_SHARE", 1e-12)  # a grid cannot see an atom
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 80)
    y = 0.6 * x - law.rvs(80, random_state=rng)
    y -= y.mean()
    fit = fit_line(x, y)
    _, location, sigma = fit.law

    level, slope = (grid.reshape(-1, 1) for grid in np.meshgrid(np.linspace(0.1, 0.5, 250), np.linspace(0.4, 0.8, 150)))
    waste = level + slope * x - y
    log_density = -(((waste - location) / sigma) ** 2).sum(axis=1) / 2 - (level**2 / 100 + slope**2)[:, 0] / 2
    density = np.exp(log_density - log_density.max()) * (waste.min(axis=1) >= 0)
    mean = np.average(waste, axis=0, weights=density)
    deviation = np.sqrt(np.average((waste - mean) ** 2, axis=0, weights=density))
    assert np.abs((fit.units.mean - mean) / deviation).max() < 0.15
    assert_allclose(np.sqrt(fit.units.variance), deviation, rtol=0.35)

    fitted_law = stats.truncnorm(-location / sigma, np.inf, location, sigma)
    assert_allclose(fitted_law.moment(2), np.mean(mean**2 + deviation**2), rtol=0.03)
    assert_allclose(fitted_law.mean(), mean.mean(), rtol=0.05)


def test_it_counts_the_units_that_are_exactly_efficient():
    rng = np.random.default_rng(3)
    x, inefficiency = rng.uniform(-1, 1, 200), np.abs(rng.normal(0, 0.3, 200)) * (np.arange(200) >= 80)
    fit = fit_line(x, 0.6 * x - inefficiency)
    assert fit.law.efficient_share == pytest.approx(0.4, abs=0.03)
    assert_allclose(fit.units.mean, inefficiency, atol=0.001)


@pytest.mark.parametrize("side", ["input", "output"])
def test_it_finds_the_inefficient_side_and_the_elasticities(side):
    rng = np.random.default_rng(1)
    x, waste = rng.uniform(0.5, 1.5, (2, 400)), np.abs(rng.normal(0, 0.3, 400))
    y = x[0] ** 0.5 * x[1] ** 0.2
    amounts = np.vstack([x * np.exp(waste), y] if side == "input" else [x, y / np.exp(waste)])
    pilot = Pilot.fit(amounts, Roles.of(amounts, IS_INPUT, ~IS_INPUT, NONE_FIXED))
    assert pilot.likelier.side == side
    assert (side_evidence(amounts.T, IS_INPUT, ~IS_INPUT, NONE_FIXED) > 0) == (side == "output")
    assert np.sqrt(np.mean((pilot.likelier.inefficiency - waste) ** 2)) < 0.01
    slopes = pilot.gradient(np.arange(400)) * amounts
    assert_allclose(np.median(-slopes[:2] / slopes[2], axis=1), [0.5, 0.2], atol=0.02)


def test_the_gradient_against_central_differences():
    amounts = np.random.default_rng(5).lognormal(0, 0.5, (6, 40))
    place = np.arange(6)
    roles = Roles.of(amounts, place < 3, place >= 3, place == 0)
    pilot = Pilot.fit(amounts, roles)

    def inefficiency(points):
        coordinates, total = roles.coordinates(points), 0.0
        for surface, weight in zip(pilot.surfaces, pilot.weights, strict=True):
            performance, covariates = coordinates.along(surface.side)
            functions = np.concatenate(surface.basis.at(covariates, coordinates.imbalance))
            total = total + weight * (surface.coefficients @ functions - performance)
        return total

    expected = [(inefficiency(amounts + h) - inefficiency(amounts - h)) / 2e-5 for h in 1e-5 * np.eye(6)[:, :, None]]
    assert_allclose(pilot.gradient(np.arange(40)), expected, atol=1e-3)


def test_inverse_cholesky():
    factor = np.random.default_rng(2).normal(size=(9, 30))
    matrix = factor @ factor.T
    expected = np.linalg.inv(np.linalg.cholesky(matrix + 2 * np.eye(9)))
    assert_allclose(inverse_cholesky(matrix, 2.0), expected, atol=1e-12)
    assert np.isfinite(inverse_cholesky(np.full((3, 3), 1e20), 1.0)).all()


def test_far_apart_takes_the_farthest_each_time_and_twins_once():
    points = np.array([[1.0, -4.0, 3.0, -4.0, -2.5]])
    assert far_apart(points, np.zeros(5), 5).tolist() == [1, 2, 4, 0]
