from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import pyfrontier as pf
from pyfrontier.inference import truncated
from tests.bundled import FORMULAS
from tests.plain import ANSWERS, CONVEX

SCHOOLS = pf.load("schools")
EFFICIENT = pd.DataFrame({"x": np.arange(1.0, 13), "y": np.arange(1.0, 13), "z": np.arange(12) % 3})


def test_the_smoothed_bootstrap_against_benchmarking():
    fit, expected = pf.dea(FORMULAS["schools"], SCHOOLS), pd.read_csv(ANSWERS / "schools.bootstrap.csv")
    table = fit.bootstrap(bandwidth=0.02369).to_frame()
    for column, noise in {
        "efficiency": 1e-9,
        "bias": 0.0034,
        "corrected": 0.0034,
        "low": 0.0097,
        "high": 0.0097,
    }.items():
        assert_allclose(table[column], expected[column], atol=noise)
    assert_allclose(fit.bootstrap(500).to_frame()["corrected"], expected["corrected"], atol=0.02)


@pytest.mark.parametrize("orientation", ["input", "output"])
@pytest.mark.parametrize(("rts", "method"), [*((rts, None) for rts in (*CONVEX, "fdh")), ("vrs", "subsample")])
def test_banks_stay_in_range(rts, method, orientation):
    result = pf.dea(FORMULAS["banks"], pf.load("banks"), rts=rts, orientation=orientation).bootstrap(40, method=method)
    table = pd.concat([result.to_frame(), result.mean.to_frame().T])[["low", "corrected", "high", "efficiency"]]
    shares = table if orientation == "input" else 1 / table
    assert ((shares > 0) & (shares <= 1)).all(axis=None)
    assert shares.le(shares["efficiency"] + 1e-12, axis=0).all(axis=None)
    assert (table["low"] <= table["high"]).all()


@pytest.mark.parametrize(("rts", "method"), [("vrs", "smoothed"), ("vrs", "subsample"), ("fdh", "subsample")])
def test_correction_removes_most_of_a_known_bias(rts, method):
    errors = []
    for seed in range(15):
        data = pf.simulate((0.8,), seed=seed)
        table = pf.dea("y ~ x1", data, rts=rts, orientation="output").bootstrap(100, method=method).to_frame()
        errors.append(table[["efficiency", "corrected"]].sub(10 * data["x1"] ** 0.8 / data["y"], axis=0).mean())
    before, after = np.mean(errors, axis=0)
    assert abs(after) < -before / 2


def test_subsampling_a_direction_agrees_with_the_radial_one():
    fit = pf.dea("y ~ x1", pf.simulate((0.8,)), rts="crs", orientation="output")
    radial, directional = fit.bootstrap(50, method="subsample"), fit.bootstrap(50, direction="output")
    columns = ["corrected", "low", "high"]
    assert_allclose(directional.to_frame()[columns] + 1, radial.to_frame()[columns])


def test_workers_change_nothing_and_seeds_do():
    fit = pf.dea(FORMULAS["schools"], SCHOOLS)
    alone, shared, other = (fit.bootstrap(200, n_jobs=j, seed=s).to_frame() for j, s in [(1, 0), (2, 0), (2, 1)])
    assert alone.equals(shared) and not alone.equals(other)


def test_ocems_intervals_are_percentiles_of_its_own_score():
    result = pf.ocem("y ~ x1 + x2", pf.simulate((0.5, 0.3))).bootstrap(100)
    table = result.to_frame()
    assert list(table) == ["efficiency", "se", "low", "high"]
    assert table["efficiency"].between(table["low"], table["high"]).mean() > 0.9
    assert "do not allow for its bias" in " ".join(str(result).split())


def test_the_test_of_returns_to_scale():
    def pvalues(exponent, null):
        tests = (pf.rts_test("y ~ x1", pf.simulate((exponent,), seed=s), null=null, replications=39) for s in range(20))
        return np.array([test.pvalue for test in tests])

    assert (pvalues(1.0, "crs") <= 0.05).mean() <= 0.2
    assert (pvalues(0.5, "crs") <= 0.05).mean() >= 0.9
    assert (pvalues(0.5, "drs") <= 0.05).mean() <= 0.2


def test_the_returns_test_holds_its_level_when_inputs_are_wasted():
    x = np.random.default_rng(0).uniform(5, 15, (20, 60))
    waste = 1 + abs(np.random.default_rng(1).normal(0, 0.4, x.shape))
    pvalues = [
        pf.rts_test("y ~ x", {"y": y, "x": y * w}, replications=39).pvalue for y, w in zip(x, waste, strict=True)
    ]
    assert np.mean(np.less_equal(pvalues, 0.05)) <= 0.2


def test_the_group_test_against_every_permutation():
    data = pf.simulate((0.8,), 12).assign(side=["a"] * 5 + ["b"] * 7)
    scores = pf.dea("y ~ x1", data).efficiency.to_numpy()
    gaps = np.array([np.delete(scores, a).mean() - scores[list(a)].mean() for a in combinations(range(12), 5)])
    test = pf.group_test("y ~ x1", data, group="side")
    assert_allclose(test.statistic, gaps[0])
    assert_allclose(test.pvalue, np.mean(abs(gaps) >= abs(gaps[0])), atol=0.02)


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
    fit = pf.second_stage("y ~ x | z + C(region)", data, orientation="output", replications=500)
    bounds = fit.conf_int()
    assert ((bounds[0] < [0.5, 0.5, 0]) & (bounds[1] > [0.5, 0.5, 0])).all()
    assert list(fit.params.index) == ["Intercept", "z", "C(region)[T.s]"]
    assert_allclose(bounds[1] - bounds[0], 2 * 1.96 * fit.bse, rtol=0.15)
    assert fit.pvalues["z"] < 0.01 < fit.pvalues["C(region)[T.s]"]
    assert "LESS efficient" in str(fit)


def test_clear_messages():
    for call in (
        lambda: pf.dea("y ~ x", EFFICIENT).bootstrap(),
        lambda: pf.rts_test("y ~ x", EFFICIENT),
        lambda: pf.second_stage("y ~ x | z", EFFICIENT),
    ):
        with pytest.raises(pf.FrontierError, match="Every unit is efficient"):
            call()
    with pytest.raises(pf.FrontierError, match="'other' is constant or collinear"):
        pf.second_stage("y1 ~ x1 | program + other", SCHOOLS.assign(other=1 - SCHOOLS["program"]))
    with pytest.raises(pf.FrontierError, match=r"does not converge.*log=True"):
        pf.second_stage(FORMULAS["banks"] + " | bank", pf.load("banks"), orientation="output")
    with pytest.raises(pf.FrontierError, match="method='subsample'"):
        pf.dea("y1 ~ x1", SCHOOLS, rts="fdh").bootstrap(method="smoothed")
    with pytest.raises(MemoryError, match="limit is 2 GB"):
        pf.dea("y1 ~ x1", SCHOOLS).bootstrap(10**8)
