import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import pyfrontier as pf

pytestmark = pytest.mark.filterwarnings("ignore::pyfrontier.FrontierWarning")
ANSWERS = Path(__file__).parents[1] / "answers"
CASES = json.loads((ANSWERS / "sfa.json").read_text())["cases"]
BOUNDARIES = {"rice_cd_tn": "exponential", "electricity_cost_hn": "no inefficiency", "electricity_two_hn": "no noise"}
RICE, FIRMS, F = pf.load("rice"), pf.load("electricity"), "PROD ~ AREA + LABOR + NPK"
PANEL = {"id": "FMERCODE", "time": "YEARDUM"}
PRICES = {"AREA": "AREAP", "LABOR": "LABORP", "NPK": "NPKP"}


def fitted(name, data=None):
    case = CASES[name]
    formula = f"{' + '.join(case['outputs'])} ~ {' + '.join(case['inputs'])}"
    if case["determinants"]:
        formula += f" | {' + '.join(case['determinants'])}" + " - 1" * name.endswith("noconst")
    panel = {} if not case["panel"] else PANEL if case["panel"]["model"] == "time-decay" else {"id": "FMERCODE"}
    data = pf.load(case["data"]) if data is None else data
    return pf.sfa(formula, data, form=case["form"], inefficiency=case["distribution"], **panel)


@pytest.mark.parametrize("name", CASES)
def test_reference_answers(name):
    case, precision = CASES[name], CASES[name]["agreed_precision"]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit = fitted(name)
    assert fit.boundary == BOUNDARIES.get(name) and len(caught) == (name in BOUNDARIES)
    others = case["inefficiency_terms"] or {"coefficients": [], "standard_errors": []}
    assert_allclose(fit.llf, case["log_likelihood"], atol=precision["log_likelihood"], rtol=0)
    assert_allclose(fit.llr, 2 * (case["log_likelihood"] - case["ols_log_likelihood"]), atol=1e-5)
    assert_allclose(fit.params, case["coefficients"] + others["coefficients"], atol=precision["coefficients"], rtol=0)
    if case["standard_errors"]:
        assert_allclose(fit.bse, case["standard_errors"] + others["standard_errors"], rtol=1e-7)
    for sigma in ("sigma_u", "sigma_v"):
        if case[sigma] is not None:
            assert_allclose(getattr(fit, sigma), case[sigma], atol=precision["sigmas"], rtol=0)
    assert_allclose(fit.efficiency, pd.read_csv(ANSWERS / f"{case['data']}.sfa.csv")[name], atol=1e-8, rtol=0)
    assert_allclose(fit.predict(pf.load(case["data"])), fit.efficiency, atol=1e-9)
    scores, table = fit.efficiency_intervals(), fit.to_frame()
    assert (scores["low"] < scores["high"]).all() and scores["high"].max() <= 1 and (table["low"] < table["high"]).all()


@pytest.mark.parametrize("name", ["rice_tl_hn", "rice_bc95", "rice_bc92_hn", "rice_cd_tn", "electricity_two_hn"])
def test_units_of_measure_and_row_order_change_nothing(name):
    data = pf.load(CASES[name]["data"])
    factors = {"PROD": 1e9, "AREA": 1e-9, "LABOR": 1e9, "EDYRS": 1e9, "BANRAT": 1e-9, "TOTEX": 1e-9, "Length": 1e9}
    changed = (data * [factors.get(column, 1) for column in data]).sample(frac=1, random_state=0)
    before, after = fitted(name).efficiency_intervals(), fitted(name, changed).efficiency_intervals()
    assert_allclose(after.iloc[np.argsort(changed.index)], before, atol=1e-6)


def test_the_test_against_least_squares_has_its_mixed_law():
    fit, wrong_skew = fitted("electricity_capex_hn"), fitted("electricity_cost_hn")
    assert fit.llr_pvalue == pytest.approx(stats.norm.sf(np.sqrt(fit.llr))) and wrong_skew.llr_pvalue == 1
    three = fitted("rice_het")
    assert three.llr_pvalue == pytest.approx(stats.chi2.sf(three.llr, [2, 3]).mean())


def test_elasticities_are_the_frontiers_derivatives():
    fit = fitted("rice_tl_hn")
    for name in ("AREA", "LABOR", "NPK"):
        moved = fit.predict(RICE.drop(columns="PROD").assign(**{name: RICE[name] * 1.000001}), "frontier")
        assert_allclose(np.log(moved / fit.frontier) / 1e-6, fit.elasticities[name], atol=1e-5)
    assert_allclose(fit.returns_to_scale, fit.elasticities.sum(axis=1))
    assert fit.monotone.equals((fit.elasticities >= 0).all(axis=1).rename("monotone"))
    assert f"not monotone at {(~fit.monotone).sum()} of 344" in str(fit)


@pytest.mark.parametrize("orientation", ["input", "output"])
def test_a_distance_function_recovers_its_process_whatever_variable_comes_first(orientation):
    rng, n = np.random.default_rng(0), 4000
    size, x_mix, y_mix = rng.normal(0, 0.5, (3, n))
    error = rng.normal(0, 0.1, n) - np.abs(rng.normal(0, 0.3, n))
    x, y = (size - error, 0.8 * size) if orientation == "input" else (size, 0.8 * size + error)
    data = np.exp(pd.DataFrame({"a": x + 0.3 * x_mix, "b": x - 0.7 * x_mix, "c": y + y_mix / 2, "d": y - y_mix / 2}))
    fit, other = (pf.sfa(f, data, orientation=orientation, form="translog") for f in ("c + d ~ a + b", "d + c ~ b + a"))
    assert_allclose(fit.efficiency, other.efficiency, atol=1e-7)
    expected = [0.7, 0.3, 0.625, 0.625] if orientation == "input" else [0.56, 0.24, 0.5, 0.5]
    assert_allclose(fit.elasticities.mean(), expected, atol=0.02)
    assert_allclose([fit.returns_to_scale.mean(), fit.sigma_u], [0.8, 0.3], atol=0.02)


def test_a_cost_frontier_is_homogeneous_in_prices():
    data = RICE.assign(cost=sum(RICE[name] * RICE[price] for name, price in PRICES.items()))
    summed, listed = pf.sfa(F, data, prices=PRICES), pf.sfa("PROD ~ cost", data, prices=["NPKP", "AREAP", "LABORP"])
    by_hand = pf.sfa("PROD + I(LABORP / AREAP) + I(NPKP / AREAP) ~ I(cost / AREAP)", data)
    assert_allclose(summed.params, by_hand.params)
    assert_allclose(listed.efficiency, by_hand.efficiency)
    assert_allclose(summed.returns_to_scale, 1 / by_hand.params.iloc[1])
    assert_allclose(summed.elasticities[list(PRICES.values())].sum(axis=1), 1)
    doubled = data.assign(**{price: 2 * data[price] for price in PRICES.values()})
    assert_allclose(summed.predict(doubled, "frontier"), 2 * listed.frontier)


def test_controls_enter_without_a_log():
    fit = pf.sfa(F, RICE, controls="YEARDUM")
    assert_allclose(fit.params, pf.sfa(F + " + exp(YEARDUM)", RICE).params)
    assert list(fit.elasticities) == ["AREA", "LABOR", "NPK"]


def test_an_unbalanced_panel_has_the_likelihood_of_its_integral():
    data = RICE[(RICE["FMERCODE"] + RICE["YEARDUM"] != 9) & (RICE["YEARDUM"] != 4)]
    fit, u = pf.sfa(F, data, **PANEL), np.linspace(0, 2, 801)
    multiple = np.exp(fit.params["eta"] * (8 - data["YEARDUM"].to_numpy()))
    rows = stats.norm.logpdf(fit.resid.to_numpy()[:, None] + multiple[:, None] * u, scale=fit.sigma_v)
    joint = np.exp(pd.DataFrame(rows).groupby(data["FMERCODE"].to_numpy()).sum()) * stats.halfnorm.pdf(
        u, 0, fit.sigma_u
    )
    assert fit.llf == pytest.approx(np.log(np.trapezoid(joint, u)).sum(), abs=1e-3)
    named = data.assign(YEARDUM="wave " + data["YEARDUM"].astype(str))
    with pytest.raises(pf.FrontierError, match="no such value of 'YEARDUM'"):
        pf.sfa(F, named, **PANEL).predict(named.assign(YEARDUM="wave 9"))


def test_new_units_are_read_with_the_fits_categories():
    data = RICE.assign(kind=np.where(RICE["BANRAT"] > 0.7, "upland", "lowland"))
    fit, upland = pf.sfa(F + " | kind + center(AGE)", data), data["kind"] == "upland"
    assert_allclose(fit.predict(data[upland]), fit.efficiency[upland])
    with pytest.raises(pf.FrontierError, match="has not seen the value of 'kind'"):
        fit.predict(data.assign(kind="marsh"))


def test_a_group_without_inefficiency_has_an_infinite_coefficient():
    rng, group = np.random.default_rng(2), np.arange(300) % 2
    x = rng.normal(size=300)
    y = x + rng.normal(0, 0.1, 300) - (1 - group) * np.abs(rng.normal(0, 0.3, 300)) + 0.2 * group
    fit = pf.sfa("y ~ x | group", {"y": np.exp(y), "x": np.exp(x), "group": group})
    assert fit.boundary == "infinite coefficients" and fit.params.iloc[-1] == -np.inf
    assert (fit.efficiency[group == 1] == 1).all() and np.isfinite(fit.bse.iloc[:-1]).all() and "infinite" in str(fit)


def test_a_proper_maximum_stands_against_a_slightly_higher_limit_without_noise():
    f = "Energy + Length + Customers ~ CAPEX"
    proper, highest = (pf.sfa(f, FIRMS, form="translog", maximum=which) for which in ("interior", "highest"))
    assert (proper.boundary, highest.boundary) == (None, "no noise") and proper.bse.notna().all()
    assert highest.llf == pytest.approx(stats.halfnorm.logpdf(highest.resid, 0, highest.sigma_u).sum())
    assert f"is {highest.llf - proper.llf:.2f} higher" in " ".join(str(proper).split())


@pytest.mark.parametrize("seed", range(4))
def test_the_truncated_normal_is_never_below_the_laws_that_it_contains(seed):
    data = pf.simulate(n=30, noise=0.1, seed=seed)
    laws = ("half-normal", "exponential", "truncated-normal")
    *nested, whole = (pf.sfa("y ~ x1 + x2 + x3", data, inefficiency=law).llf for law in laws)
    assert whole >= max(nested) - 1e-6


def test_intervals_cover_in_small_samples_where_walds_do_not():
    rng, covered = np.random.default_rng(0), []
    for _ in range(40):
        logs, u = rng.normal(0, 0.5, (50, 3)), np.abs(rng.normal(0, 0.4, 50))
        data = pd.DataFrame(np.exp(logs), columns=list("abc"))
        fit = pf.sfa("y ~ a + b + c", data.assign(y=np.exp(0.3 * logs.sum(axis=1) + rng.normal(0, 0.2, 50) - u)))
        ends, scores = fit.conf_int()[1:], fit.efficiency_intervals()
        slopes, wald = (ends[0] < 0.3) & (ends[1] > 0.3), np.abs(fit.params - 0.3)[1:] < 1.96 * fit.bse[1:]
        covered.append(
            [slopes.mean(), ((scores["low"] < np.exp(-u)) & (scores["high"] > np.exp(-u))).mean(), wald.mean()]
        )
    slopes, scores, wald = np.mean(covered, axis=0)
    assert 0.9 < slopes < 1 and 0.88 < scores < 0.99 and wald < slopes - 0.05
    published = pf.sfa("Energy + Length ~ CAPEX", FIRMS, intervals="wald")
    assert_allclose(published.conf_int()[1], published.params + 1.959964 * published.bse, rtol=1e-6)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("PROD ~ AREA + zero", {"id": "FMERCODE"}, "'zero' is zero or negative for units 3, 3"),
        ("log(PROD) ~ log(AREA)", {}, "takes logs itself. Write 'AREA'"),
        ("PROD ~ AREA + I(2 * AREA)", {}, "follows from those before it"),
        ("I(2 * AREA) ~ AREA", {}, "fits every unit exactly"),
        (F + " | AGE + I(AGE + 1)", {}, "follows from those before it"),
        (F + " | AGE - 1", {}, "needs its constant"),
        (F + " | 0", {"inefficiency": "truncated-normal"}, "has no terms"),
        (F + " | AGE", {"determinants": "mean"}, "truncated-normal"),
        (F + " | AGE", {"id": "FMERCODE", "panel": "invariant"}, "'AGE' changes between the rows of unit 1"),
        (F, {"time": "YEARDUM"}, "needs id="),
        (F, {"id": "FMERCODE", "panel": "decay"}, "needs time="),
        (F, {"id": "FMERCODE", "time": "EDYRS"}, "repeats"),
        (F, {"prices": ["AREAP"]}, "maps each to its price"),
        (F, {"prices": {"AREA": "AREAP"}}, "must map exactly"),
        ("PROD ~ AREA", {"prices": ["zero"]}, "The price 'zero'"),
    ],
)
def test_bad_input_is_refused_with_its_mend(formula, options, message):
    with pytest.raises(pf.FrontierError, match=message):
        pf.sfa(formula, RICE.assign(zero=1.0 * (RICE["FMERCODE"] != 3)), **options)


@pytest.mark.parametrize("verb", [pf.sfa, pf.stoned])
@pytest.mark.parametrize("orientation", ["input", "output"])
def test_the_plot_draws_the_frontier(verb, orientation):
    fit = verb("PROD ~ AREA", RICE[:80], orientation=orientation)
    x, y = fit.plot_frontier().lines[0].get_xydata()[150]
    assert fit.predict({"AREA": x, "PROD": y}, "frontier")[0] == pytest.approx(y if orientation == "output" else x)
