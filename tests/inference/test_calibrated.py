"""The default intervals: that they cover a known truth, obey the fit's assumptions, and depend on the units alone."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf

F = "y ~ x1 + x2"
PRICES = {"x1": 1.0, "x2": 2.0, "y": 8.0}


def sample(seed, n=60):
    """Units below the frontier y = x1^0.5 x2^0.3, which is the column `most`."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.uniform(5, 15, (n, 2)), columns=["x1", "x2"]).eval("most = x1**0.5 * x2**0.3")
    return data.assign(y=data["most"] * np.exp(-np.abs(rng.normal(0, 0.3, n))), half=np.arange(n) % 2)


DATA = sample(0, 40)
FITS = {
    "radial": lambda data: pf.dea(F, data),
    "FDH": lambda data: pf.dea(F, data, rts="fdh", orientation="output"),
    "by": lambda data: pf.dea(F, data, rts="crs", by="half"),
    "bounds": lambda data: pf.dea(F, data, ratios={("x1", "x2"): (0.5, 4)}),
    "roles": lambda data: pf.dea("y + bad(most) ~ x1 + fixed(x2)", data),
    "SBM": lambda data: pf.sbm(F, data),
    "Russell": lambda data: pf.russell(F, data),
    "additive": lambda data: pf.additive(F, data),
    "cost": lambda data: pf.cost_efficiency(F, data, prices=PRICES),
    "revenue": lambda data: pf.revenue_efficiency(F, data, prices=PRICES),
    "profit": lambda data: pf.profit_efficiency(F, data, prices=PRICES),
}


def test_intervals_cover_the_true_scores_and_correction_halves_the_error():
    rows = []
    for seed in range(12):
        data = sample(seed)
        truth, result = data["most"] / data["y"], pf.dea(F, data, orientation="output").bootstrap(100, n_jobs=1)
        narrow = result.conf_int(0.8)
        rows.append(
            {
                "95%": truth.between(result.low, result.high).mean(),
                "80%": truth.between(narrow["low"], narrow["high"]).mean(),
                "mean": result.mean["low"] < truth.mean() < result.mean["high"],
                "error": np.sqrt((np.log(result.corrected / truth) ** 2).mean()),
                "DEA's error": np.sqrt((np.log(result.efficiency / truth) ** 2).mean()),
            }
        )
    found = pd.DataFrame(rows).mean()
    assert found["95%"] > 0.9 and 0.7 < found["80%"] < 0.92 and found["mean"] > 0.8
    assert found["error"] < found["DEA's error"] / 2


@pytest.mark.parametrize("name", FITS)
def test_no_true_score_is_better_than_its_estimate_and_levels_nest(name):
    fit = FITS[name](DATA)
    result = fit.bootstrap(20, n_jobs=1)
    estimate, narrow = fit.predict(DATA), result.conf_int(0.6)
    assert np.isfinite(result.to_frame()).all(axis=None)
    assert (result.high <= estimate + 1e-9).all() if fit.higher_is_better else (result.low >= estimate - 1e-9).all()
    assert (narrow["low"] >= result.low).all() and (narrow["high"] <= result.high).all()
    assert (result.high > result.low).mean() > 0.8
    for mean in (result.mean, result.aggregate):
        assert mean["low"] < mean["corrected"] < mean["high"]


@pytest.mark.parametrize("method", ["calibrated", "smoothed", "subsample"])
@pytest.mark.parametrize("by", [None, "half"])
def test_the_order_of_rows_and_terms_and_the_units_of_measurement_change_nothing(method, by):
    other = DATA.sample(frac=1, random_state=1).assign(x1=lambda data: 1000 * data["x1"])
    first = pf.dea(F, DATA, by=by).bootstrap(20, method=method, n_jobs=1).conf_int()
    second = pf.dea("y ~ x2 + x1", other, by=by).bootstrap(20, method=method, n_jobs=1).conf_int()
    assert_allclose(second.loc[DATA.index], first, rtol=1e-6)


def test_the_aggregate_cost_efficiency_is_the_least_total_cost_over_the_actual():
    fit = FITS["cost"](DATA)
    result = fit.bootstrap(20, n_jobs=1)
    assert result.aggregate["efficiency"] == pytest.approx(fit.best_cost.sum() / fit.cost.sum())
    assert_allclose(result.weighted_mean(fit.cost[::-1]), result.aggregate)
    assert_allclose(result.part("allocative").to_frame()["allocative"], fit.allocative)


def test_a_metafrontier_finds_a_known_gap():
    data = sample(1, 120).eval("y = y * (1 - 0.3 * half)")
    result = pf.metafrontier(F, data, group="half", orientation="output").bootstrap(200, n_jobs=1)
    leader, follower = (row for _, row in result.group_means.iterrows())
    assert leader["high"] > 0.99 and follower["low"] < 0.7 < follower["high"] < follower["low"] + 0.2
    assert follower["corrected"] == pytest.approx(0.7, abs=0.03)


def test_a_level_is_printed_in_full_and_an_alpha_is_refused():
    result = pf.dea(F, DATA).bootstrap(20, level=0.995, n_jobs=1)
    assert "99.5% intervals" in str(result) and result.plot().get_title() == "99.5% intervals"
    with pytest.raises(pf.FrontierError, match=r"give 0\.95"):
        result.conf_int(0.05)


def test_the_mean_gap_ratio_of_groups_that_share_a_technology_may_be_one():
    result = pf.metafrontier(F, sample(2, 80), group="half", orientation="output").bootstrap(n_jobs=1)
    assert result.mean["low"] < result.mean["high"] == pytest.approx(1)


def test_an_efficient_unit_that_does_without_an_input_may_be_truly_efficient():
    fit = pf.dea("LNSUM + DBSUM + INCSUM ~ STEXP + FASUM + INPSUM", pf.load("banks"), id="bank", orientation="output")
    assert fit.bootstrap(20).low[247] == 1


def test_intervals_cover_a_frontier_of_bottlenecks_over_a_wide_range_of_mixes():
    covered, errors = [], []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        x, truth = rng.uniform(1, 20, (300, 3)), np.exp(np.abs(rng.normal(0, 0.35, 300)))
        data = pd.DataFrame(x, columns=list("abc")).assign(y=x.min(axis=1) ** 0.8 / truth)
        result = pf.dea("y ~ a + b + c", data, orientation="output").bootstrap(100, n_jobs=1)
        covered.append(((result.low <= truth) & (truth <= result.high)).mean())
        errors.append(np.sqrt(np.mean(np.log(result.corrected / truth) ** 2)))
    assert np.mean(covered) > 0.92 and np.mean(errors) < 0.035


@pytest.mark.parametrize("id", [None, "firm"])
def test_weights_are_matched_by_the_datas_index_or_by_the_ids(id):
    data = DATA.assign(firm=np.arange(40)[::-1]).sample(frac=1, random_state=0)
    result = pf.dea(F, data, id=id).bootstrap(10, n_jobs=1)
    expected = np.average(result.corrected, weights=data["x1"])
    for weights in (data["x1"], data["x1"].sort_values(), (data.set_index(id) if id else data)["x1"].sort_values()):
        assert result.weighted_mean(weights)["corrected"] == pytest.approx(expected)


def test_a_flat_frontier_is_not_extrapolated_to_absurd_outputs():
    rng = np.random.default_rng(2)
    x, truth = np.exp(rng.normal(0, 1, 100)), np.exp(np.abs(rng.normal(0, 0.08, 100)))
    result = pf.dea("y ~ x", {"x": x, "y": 75 * x**0.02 / truth}, orientation="output").bootstrap(200)
    assert result.mean["corrected"] == pytest.approx(truth.mean(), abs=0.02) and result.mean["se"] < 0.1
    assert result.corrected.between(result.low, result.high).all()
