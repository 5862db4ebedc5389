import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.iolib.summary2 import summary_col

import pyfrontier as pf
from pyfrontier.inference.uncertainty import Draws, Wald

SCHOOLS = pf.load("schools")
OLS = smf.ols("y1 ~ x1 + program", SCHOOLS).fit()


def regression(uncertainty, **more):
    parts = {"_title": "A title", "_response": "y1", "_params": OLS.params, "_efficiency": SCHOOLS["x1"]}
    return pf.Regression(call="f()", nobs=70, _uncertainty=uncertainty, **parts, **more)


@pytest.mark.parametrize("student", [False, True])
def test_inference_from_a_covariance_matrix_is_that_of_statsmodels(student):
    expected = OLS.model.fit(use_t=student)
    fit = regression(Wald(OLS.cov_params().to_numpy(), OLS.df_resid if student else np.inf))
    for name in ("params", "bse", "tvalues", "pvalues"):
        pd.testing.assert_series_equal(getattr(fit, name), getattr(expected, name))
    pd.testing.assert_frame_equal(fit.conf_int(0.1), expected.conf_int(0.1))
    pd.testing.assert_frame_equal(fit.cov_params(), expected.cov_params())
    assert str(summary_col(fit, stars=True)) == str(summary_col(expected, stars=True, include_r2=False))


def test_normal_draws_agree_with_their_covariance_matrix():
    draws = np.random.default_rng(0).multivariate_normal(OLS.params, OLS.cov_params(), 100_000)
    drawn, exact = regression(Draws(draws)), regression(Wald(OLS.cov_params().to_numpy()))
    assert_allclose(drawn.to_frame(), exact.to_frame(), rtol=0.02, atol=0.02)


def test_a_level_in_the_place_of_alpha_is_refused():
    fit = regression(Wald(np.eye(3)))
    with pytest.raises(pf.FrontierError, match=r"a 10% interval.*conf_int\(level=0.9\)"):
        fit.conf_int(0.9)
    assert_allclose(fit.conf_int(level=0.9), fit.conf_int(0.1))


def test_a_model_adds_to_the_summary_and_may_lack_a_variance():
    more = {"_facts": {"Form": "translog"}, "_tables": {"Elasticities": SCHOOLS[:1]}, "_notes": ["A note."]}
    fit = regression(Wald(np.diag([1, 1, np.nan])), llf=-12.5, **more)
    assert all(part in str(fit) for part in ("translog", "Elasticities", "A note.", "Log likelihood: -12.5"))
    assert fit.to_frame().loc["program"].isna().tolist() == [False, True, True, True, True]


def test_a_second_stage_stands_beside_least_squares_in_one_table():
    fit = pf.second_stage("y1 ~ x1 | program", SCHOOLS, replications=50, bias_replications=5)
    table = summary_col([fit, OLS], info_dict={"N": lambda result: int(result.nobs)}).tables[0]
    assert table.loc["program"].tolist() == [f"{fit.params['program']:.4f}", f"{OLS.params['program']:.4f}"]
    assert table.loc["N"].tolist() == [70, 70]
