import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, stats

import pyfrontier as pf
from pyfrontier.inference import truncated
from tests.bundled import FORMULAS

SCHOOLS = pf.load("schools")


def plain_truncated(x, y, floor):
    def loss(p):
        mean, sigma = x @ p[:-1], np.exp(p[-1])
        return -(stats.norm.logpdf(y, mean, sigma) - stats.norm.logsf(floor, mean, sigma)).sum()

    start = np.r_[np.linalg.lstsq(x, y)[0], np.log(y.std())]
    found = optimize.minimize(
        loss, start, method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-12, "maxfev": 9999}
    )
    return np.r_[found.x[:-1], np.exp(found.x[-1])]


@pytest.mark.parametrize("log", [False, True])
def test_algorithm_1_against_an_independent_maximisation(log, firms):
    formula = FORMULAS["electricity"]
    distance = 1 / pf.dea(formula, firms).efficiency
    inside = firms.assign(one=1, distance=np.log(distance) if log else distance)[distance > 1]
    expected = plain_truncated(inside[["one", "PerUndGr"]].to_numpy(), inside["distance"].to_numpy(), 1 - log)
    fit = pf.second_stage(formula + " | PerUndGr", firms, algorithm=1, log=log, replications=200)
    assert_allclose([*fit.params, fit.sigma], expected, atol=1e-5)
    assert fit.nobs == len(inside)


def test_truncated_draws_follow_their_distribution():
    for mean in (1.5, -8.0):
        draws = truncated.draw(np.array([mean]), 0.5, 1.0, 5000, np.random.default_rng(0))[:, 0]
        assert stats.kstest(draws, stats.truncnorm((1 - mean) / 0.5, np.inf, mean, 0.5).cdf).pvalue > 0.01


def test_the_double_bootstrap_recovers_a_known_effect():
    rng = np.random.default_rng(1)
    z, x = rng.normal(2, 2, 400), rng.uniform(6, 16, 400)
    distance = stats.truncnorm.rvs(0.5 - 0.5 * z, np.inf, 0.5 + 0.5 * z, random_state=rng)
    data = {"y": x**0.75 / distance, "x": x, "z": z, "region": rng.choice(["n", "s"], 400)}
    fit = pf.second_stage("y ~ x | z + C(region)", data, model="truncated", orientation="output", replications=500)
    bounds = fit.conf_int()
    assert ((bounds[0] < [0.5, 0.5, 0]) & (bounds[1] > [0.5, 0.5, 0])).all()
    assert list(fit.params.index) == ["Intercept", "z", "C(region)[T.s]"]
    assert_allclose(bounds[1] - bounds[0], 2 * 1.96 * fit.bse, rtol=0.15)
    assert fit.pvalues["z"] < 0.01 < fit.pvalues["C(region)[T.s]"]
    assert "LESS efficient" in str(fit)


def test_clear_messages():
    with pytest.raises(pf.FrontierError, match="Every unit is efficient"):
        pf.second_stage("y ~ x | z", {"x": range(1, 13), "y": range(1, 13), "z": [0, 1, 2] * 4})
    with pytest.raises(pf.FrontierError, match="'other' is constant or collinear"):
        pf.second_stage("y1 ~ x1 | program + other", SCHOOLS.assign(other=1 - SCHOOLS["program"]))
    with pytest.raises(pf.FrontierError, match=r"does not converge.*log=True"):
        pf.second_stage(FORMULAS["banks"] + " | bank", pf.load("banks"), model="truncated", orientation="output")


def test_options_that_contradict_the_model_are_refused():
    with pytest.raises(pf.FrontierError, match="belong to model='truncated'"):
        pf.second_stage("y1 ~ x1 | program", SCHOOLS, model="fractional", log=True)
    with pytest.raises(pf.FrontierError, match="70 terms for 70 units"):
        pf.second_stage("y1 ~ x1 | C(school)", SCHOOLS)


def test_the_default_finds_the_effect_of_size_in_the_long_tail_of_the_banks():
    fit = pf.second_stage(FORMULAS["banks"] + " | log(FASUM)", pf.load("banks"), orientation="output")
    assert fit.params["log(FASUM)"] < 0 and fit.pvalues["log(FASUM)"] < 0.01 and fit.sigma < 1


@pytest.mark.parametrize("model", ["log-linear", "fractional"])
@pytest.mark.parametrize("orientation", ["input", "output"])
def test_the_coefficients_are_near_those_of_the_true_scores(model, orientation):
    rng = np.random.default_rng(3)
    x, z = rng.uniform(5, 15, (150, 3)), rng.normal(size=150)
    waste = rng.exponential(0.3 * np.exp(0.4 * z))  # a tail that no truncated normal has
    data = pd.DataFrame(x, columns=list("abc")).assign(y=x.prod(axis=1) ** 0.3, z=z)
    side = ["y"] if orientation == "output" else list("abc")
    data[side] = data[side].mul(np.exp(-waste if orientation == "output" else waste), axis=0)
    fit = pf.second_stage("y ~ a + b + c | z", data, model=model, orientation=orientation, bias_replications=40)

    def regress(log_distance):
        if model == "fractional":
            return sm.GLM(np.exp(-log_distance), sm.add_constant(z), sm.families.Binomial()).fit().params
        return sm.OLS(log_distance, sm.add_constant(z)).fit().params

    assert_allclose(fit.params, regress(abs(np.log(fit.efficiency.to_numpy()))))
    assert (abs(fit.params - regress(waste)) < 1.5 * fit.bse).all() and fit.pvalues["z"] < 0.001
    assert ("MORE" if model == "fractional" else "LESS") in str(fit)
