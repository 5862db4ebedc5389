import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from pyfrontier.inference import mean_regression

RNG = np.random.default_rng(0)
X = np.c_[np.ones(60), RNG.normal(size=60), np.arange(60) < 9]
Y = 1 / (1 + np.exp(X[:, 1] * RNG.normal(0.5, 0.4, 60) - 1))


def larger_variances(y):
    model = sm.OLS(y, X)
    return np.maximum(model.fit().bse, model.fit(cov_type="HC3").bse) ** 2


def test_a_known_response_gets_the_larger_of_two_standard_errors():
    fit = mean_regression.linear(X, Y[None])
    assert_allclose(fit.beta, sm.OLS(Y, X).fit().params)
    assert_allclose(fit.uncertainty.standard_errors() ** 2, larger_variances(Y))
    assert_allclose(fit.uncertainty.degrees_of_freedom, 57)


def test_draws_are_joined_by_rubins_rules():
    moves = RNG.normal(0, 0.05, (20, 3))
    fit = mean_regression.linear(X, Y + moves @ X.T)
    expected = larger_variances(Y) + (1 + 1 / 20) * moves.var(axis=0, ddof=1)
    assert_allclose(fit.uncertainty.standard_errors() ** 2, expected)


def test_the_fractional_logit_against_the_jackknife():
    def logit(rows):
        return sm.GLM(Y[rows], X[rows], sm.families.Binomial()).fit()

    whole, fit = logit(np.arange(60)), mean_regression.fractional_logit(X, Y[None])
    moves = np.array([logit(np.arange(60) != k).params for k in range(60)]) - whole.params
    expected = np.maximum(np.sqrt((moves**2).sum(axis=0)), whole.model.fit(scale="X2").bse)
    assert_allclose(fit.beta, whole.params)
    assert_allclose(fit.uncertainty.standard_errors(), expected, rtol=0.03)
    assert fit.slope * fit.beta[1] == pytest.approx(whole.get_margeff().margeff[0])


def test_a_category_of_one_unit_has_a_finite_error():
    x = np.c_[np.ones(60), np.arange(60) == 0]
    assert_allclose(mean_regression.linear(x, Y[None]).uncertainty.standard_errors(), sm.OLS(Y, x).fit().bse, rtol=0.02)
