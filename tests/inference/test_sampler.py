"""The calibrated method's Markov chain, against quadrature."""

import numpy as np
import pytest
from scipy.integrate import quad

from pyfrontier.inference.calibrated.inefficiency import HALF_NORMAL, SOFTENING, shapes
from pyfrontier.inference.calibrated.sampler import USUAL_MEAN, State, Terms, advance


@pytest.mark.parametrize("k", [0, HALF_NORMAL, 50, -1])
def test_each_shape_is_a_density_with_mean_one(k):
    power, linear, quadratic, log_integral, _ = (part[k] for part in shapes())

    def density(e):
        return (e + SOFTENING) ** power * np.exp(-linear * e - quadratic * e**2 - log_integral)

    assert quad(density, 0, np.inf)[0] == pytest.approx(1, abs=2e-3)
    assert quad(lambda e: e * density(e), 0, np.inf)[0] == pytest.approx(1, abs=2e-3)


def test_the_chain_finds_the_posterior_of_a_flat_frontier_with_half_normal_inefficiency():
    rng = np.random.default_rng(0)
    below_best = np.array([0.0, 0.05, 0.1, 0.2, 0.25, 0.4, 0.5, 0.8])
    n = len(below_best)

    # The frontier's height above the best unit is standard normal, and the log of mean inefficiency standard Laplace.
    height, log_mean = np.meshgrid(np.linspace(0.0005, 3, 3000), np.linspace(-3, 4, 300))
    mean = USUAL_MEAN * np.exp(log_mean)
    squares = sum((gap + height) ** 2 for gap in below_best)
    posterior = mean**-n * np.exp(-squares / (np.pi * mean**2) - height**2 / 2 - np.abs(log_mean))

    terms = Terms(np.ones((1, n)), np.zeros((1, n)), np.ones((1, n)), np.array([1]))
    state, drawn = State.start(terms, np.array([0.1]), below_best + 0.1), []
    for _ in range(4000):
        advance(state, terms, shapes(), 5, False, rng)
        drawn.append((state.coefficients[0], 1 / state.rate[0]))
    expected = [np.average(part, weights=posterior) for part in (height, mean)]
    assert np.mean(drawn, axis=0) == pytest.approx(expected, rel=0.08)
