"""Tests on a pooled panel, whose rows are not independent."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import pyfrontier as pf
from pyfrontier.inference.mean_regression import linear


def panel(seed, firms=25, years=6):
    """Inefficiency lasts, and neither z nor the group has any effect on it."""
    rng, firm = np.random.default_rng(seed), np.arange(firms).repeat(years)
    x = rng.uniform(5, 15, firms)[firm] * np.exp(rng.normal(0, 0.1, len(firm)))
    waste = np.abs(rng.normal(0, 0.3, firms)[firm] + rng.normal(0, 0.05, len(firm)))
    z = rng.normal(size=firms)[firm]
    return pd.DataFrame({"firm": firm, "x": x, "y": x**0.8 * np.exp(-waste), "z": z, "group": firm % 2})


def test_clustered_errors_are_those_of_leaving_out_each_firm():
    data = panel(0)
    x, y = sm.add_constant(data["z"]).to_numpy(), np.log(data["y"]).to_numpy()
    whole = sm.OLS(y, x).fit().params
    moves = np.array([sm.OLS(y[data["firm"] != k], x[data["firm"] != k]).fit().params - whole for k in range(25)])
    assert_allclose(linear(x, y[None], data["firm"].to_numpy()).uncertainty.covariance(), moves.T @ moves)


def test_an_idle_regressor_or_group_is_seldom_significant():
    options = {"id": "firm", "orientation": "output", "n_jobs": 1}
    samples = [panel(seed) for seed in range(12)]
    regressions = [pf.second_stage("y ~ x | z", data, bias_replications=20, **options) for data in samples]
    tests = [pf.group_test("y ~ x", data, group="group", replications=199, **options) for data in samples]
    assert sum(fit.pvalues["z"] < 0.05 for fit in regressions) <= 2 and sum(test.pvalue < 0.05 for test in tests) <= 2
    assert "25 values of firm" in str(regressions[0]) and tests[0].means["units"].tolist() == [13, 12]


def test_a_dummy_for_each_firm_leaves_every_error_positive():
    fit = pf.second_stage("y ~ x | C(firm)", panel(0, firms=8), id="firm", bias_replications=10)
    assert (fit.bse > 0.003).all() and np.isfinite(fit.bse).all()


def test_the_published_methods_warn():
    with pytest.warns(pf.FrontierWarning, match="takes the rows to be independent"):
        pf.group_test("y ~ x", panel(0), group="group", id="firm", method="permutation")
