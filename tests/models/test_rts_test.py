import numpy as np
import pandas as pd
import pytest

import pyfrontier as pf


@pytest.mark.parametrize("method", ["calibrated", "smoothed"])
def test_the_test_of_returns_to_scale(method):
    def pvalues(exponent, null):
        samples = (pf.simulate((exponent,), seed=seed) for seed in range(10))
        return np.array([pf.rts_test("y ~ x1", s, null=null, method=method, replications=39).pvalue for s in samples])

    assert (pvalues(1.0, "crs") <= 0.05).mean() <= 0.2
    assert (pvalues(0.5, "crs") <= 0.05).mean() >= 0.9
    assert (pvalues(0.5, "drs") <= 0.05).mean() <= 0.2


@pytest.mark.parametrize("method", ["calibrated", "smoothed"])
def test_the_returns_test_holds_its_level_when_inputs_are_wasted(method):
    x = np.random.default_rng(0).uniform(5, 15, (20, 60))
    waste = 1 + abs(np.random.default_rng(1).normal(0, 0.4, x.shape))
    samples = ({"y": y, "x": y * w} for y, w in zip(x, waste, strict=True))
    assert np.mean([pf.rts_test("y ~ x", s, method=method, replications=39).pvalue <= 0.05 for s in samples]) <= 0.2


def test_efficient_units_are_refused():
    with pytest.raises(pf.FrontierError, match="Every unit is efficient"):
        pf.rts_test("y ~ x", {"x": range(1, 13), "y": range(1, 13), "z": [0, 1, 2] * 4})


def plants(returns, waste_by_size=0.0):
    rng = np.random.default_rng(2)
    size, mix = rng.normal(0, 0.6, (2, 150))
    waste = abs(rng.normal(0, 0.3, 150)) * np.exp(waste_by_size * size)
    fuel, co2 = np.exp(size + mix / 3), np.exp(size - mix / 3)
    return {"power": np.exp(returns * size - waste), "co2": co2, "fuel": fuel}


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("power + bad(co2) ~ fuel", {}),
        ("power + bad(co2) ~ fuel", {"disposal": "weak", "method": "smoothed", "orientation": "output"}),
        ("power ~ fuel + fixed(co2)", {}),
        ("power ~ fixed(fuel) + fixed(co2)", {}),
    ],
)
def test_bad_and_fixed_variables_scale_with_the_rest(formula, options):
    constant, decreasing = (pf.rts_test(formula, plants(r), replications=39, **options) for r in (1.0, 0.7))
    assert decreasing.pvalue <= 0.05 < constant.pvalue


def test_the_elasticity_is_measured_and_each_null_has_its_own_direction():
    tests = {
        null: pf.rts_test("power ~ fuel + co2", plants(1.2), null=null, replications=39) for null in ("drs", "irs")
    }
    assert tests["drs"].pvalue <= 0.05 and tests["irs"].pvalue > 0.5
    assert tests["drs"].effects.loc["all", "estimate"] == pytest.approx(0.2, abs=0.04)


def test_small_units_that_waste_more_are_not_increasing_returns():
    assert pf.rts_test("power ~ fuel + co2", plants(1.0, waste_by_size=-0.6), replications=99).pvalue > 0.05


def test_options_and_data_that_cannot_work():
    assert "method='smoothed'" in str(pf.rts_test("power ~ fuel", plants(1.0), bandwidth=0.1, replications=9))
    with pytest.raises(pf.FrontierError, match="no bandwidth"):
        pf.rts_test("power ~ fuel", plants(1.0), method="calibrated", bandwidth=0.1)
    with pytest.raises(pf.FrontierError, match="the same size"):
        pf.rts_test("power ~ one", plants(1.0) | {"one": np.ones(150)})


def test_wasted_inputs_in_two_clusters_of_sizes_do_not_pass_for_decreasing_returns():
    pvalues = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        x, mix = rng.choice([6.0, 40.0], (100, 1)) * rng.uniform(0.7, 1.4, (100, 2)), rng.uniform(0.2, 1, (100, 3))
        y = x.min(axis=1, keepdims=True) * mix / np.linalg.norm(mix, axis=1, keepdims=True)
        data = pd.DataFrame(np.c_[x * np.exp(np.abs(rng.normal(0, 0.35, (100, 1)))), y], columns=list("abpqr"))
        pvalues.append(pf.rts_test("p + q + r ~ a + b", data, replications=99, n_jobs=1).pvalue)
    assert np.median(pvalues) > 0.05


def test_sharply_decreasing_returns_are_found_although_wasted_inputs_could_mimic_them():
    samples = [pf.simulate((0.2, 0.2), seed=seed) for seed in range(6)]
    assert sum(pf.rts_test("y ~ x1 + x2", data, replications=99, n_jobs=1).pvalue <= 0.05 for data in samples) >= 5
