"""The pilot frontier's approximate posterior, against exact ones."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from pyfrontier.technology.ocem.basis import far_apart
from pyfrontier.technology.ocem.coordinates import Roles
from pyfrontier.technology.ocem.pilot import fit_pilot
from pyfrontier.technology.ocem.propagation import Regression, invert_root


@pytest.mark.parametrize(
    "law", [stats.halfnorm(scale=0.3), stats.expon(scale=0.25)], ids=["half-normal", "exponential"]
)
def test_the_posterior_of_a_line_against_a_grid(law):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 80)
    y = 0.6 * x - law.rvs(80, random_state=rng)
    y -= y.mean()
    # One function that is zero everywhere takes up the departures' variance, and leaves none to the remainder.
    fit = Regression(np.array([np.full(80, 10.0), x]), np.zeros((1, 80)), y)
    fit.remainder[:] = 0
    for _ in range(10):
        fit.sweep(0.0)

    level, slope = (grid.reshape(-1, 1) for grid in np.meshgrid(np.linspace(0.1, 0.5, 250), np.linspace(0.4, 0.8, 150)))
    waste = level + slope * x - y
    log_density = -(((waste - fit.location) / fit.sigma) ** 2).sum(axis=1) / 2 - (level**2 / 100 + slope**2)[:, 0] / 2
    density = np.exp(log_density - log_density.max()) * (waste.min(axis=1) >= 0)
    mean = np.average(waste, axis=0, weights=density)
    deviation = np.sqrt(np.average((waste - mean) ** 2, axis=0, weights=density))
    assert np.abs((fit.units.mean - mean) / deviation).max() < 0.15
    assert_allclose(np.sqrt(fit.units.variance), deviation, rtol=0.35)

    fitted_law = stats.truncnorm(-fit.location / fit.sigma, np.inf, fit.location, fit.sigma)
    assert_allclose(fitted_law.moment(2), np.mean(mean**2 + deviation**2), rtol=0.03)
    assert_allclose(fitted_law.mean(), mean.mean(), rtol=0.05)


@pytest.mark.parametrize("side", ["input", "output"])
def test_it_finds_the_inefficient_side_and_the_elasticities(side):
    rng = np.random.default_rng(1)
    x, waste = rng.uniform(0.5, 1.5, (2, 400)), np.abs(rng.normal(0, 0.3, 400))
    y = x[0] ** 0.5 * x[1] ** 0.2
    amounts = np.vstack([x * np.exp(waste), y] if side == "input" else [x, y / np.exp(waste)])
    is_input = np.array([True, True, False])
    pilot = fit_pilot(amounts, Roles.of(amounts, is_input, ~is_input, np.zeros(3, bool)))
    assert pilot.side == side
    assert np.sqrt(np.mean((pilot.waste - waste) ** 2)) < 0.01
    slopes = pilot.gradient(amounts) * amounts
    assert_allclose(np.median(-slopes[:2] / slopes[2], axis=1), [0.5, 0.2], atol=0.02)


def test_invert_root():
    factor = np.random.default_rng(2).normal(size=(9, 30))
    matrix = factor @ factor.T
    expected = np.linalg.inv(np.linalg.cholesky(matrix))
    invert_root(matrix)
    assert_allclose(matrix, expected, atol=1e-12)


def test_far_apart_takes_the_farthest_each_time_and_twins_once():
    points = np.array([[1.0, -4.0, 3.0, -4.0, -2.5]])
    assert far_apart(points, np.zeros(5), 5).tolist() == [1, 2, 4, 0]
