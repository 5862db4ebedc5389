import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from pyfrontier.stochastic.profile import half_normal_profile

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 2))
Y = 1 + X @ [0.5, 0.3] + RNG.normal(0, 0.1, 60) - np.abs(RNG.normal(0, 0.3, 60))


def test_each_ratio_gives_the_maximum_of_the_skew_normal_likelihood():
    profile = half_normal_profile(Y, X, (1.0, 4.0), np.zeros(2))
    for k, ratio in enumerate((1.0, 4.0)):

        def loss(p, ratio=ratio):
            return -stats.skewnorm.logpdf(Y, -ratio, p[0] + X @ p[1:3], np.exp(p[3])).sum()

        plain = optimize.minimize(loss, [1, 0.5, 0.3, -1])
        found = [profile.intercepts[k], *profile.slopes[k], np.log(profile.sigma[k])]
        assert_allclose([*found, profile.log_likelihood[k]], [*plain.x, -plain.fun], atol=1e-4)


@pytest.mark.parametrize(
    ("y", "x"),
    [
        (np.ones(60), X),
        (X @ [0.5, 0.3], X),
        (Y, X[:, [0, 0]]),
        (Y, X * [1, 0]),
        (-Y, X),
        (Y[:2], X[:2]),
        (Y[:1], X[:1]),
    ],
    ids=["constant", "exact", "collinear", "constant regressor", "wrong skew", "two units", "one unit"],
)
def test_degenerate_data_have_a_finite_answer(y, x):
    profile = half_normal_profile(y, x, (1.0, 4.0, 16.0), np.full(2, 4.0))
    assert np.abs(profile.weights @ profile.slopes).max() < 2
