import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import pyfrontier as pf
from tests.awkward import awkward

pytestmark = pytest.mark.filterwarnings("ignore::pyfrontier.FrontierWarning")
ANSWERS = Path(__file__).parents[1] / "answers"
CASES = json.loads((ANSWERS / "cnls.json").read_text())["cases"]
FIRMS, F = pf.load("electricity"), "Energy + Length + Customers ~ TOTEX"
ERRORS, RETURNS = ("additive", "multiplicative"), ("vrs", "crs")


@pytest.mark.parametrize("name", CASES)
def test_reference_answers(name):
    case = CASES[name]
    data, precision = pf.load(case["data"]), case["agreed_precision"]
    formula = f"{' + '.join(case['outputs'])} ~ {' + '.join(case['inputs'])}" + " | PerUndGr" * len(case["context"])
    fit = pf.stoned(formula, data, error=case["error"], rts=case["rts"])
    expected = pd.read_csv(ANSWERS / f"{case['data']}.cnls.csv")[name]
    assert_allclose(fit.fitted, expected, atol=10 * precision.get("fitted", 0), rtol=precision.get("log_fitted", 0))
    found = [fit.ssr, fit.sigma_u, fit.sigma_v, fit.shift, *fit.params]
    keys = ["sum_of_squares", "sigma_u", "sigma_v", "expected_inefficiency", *["delta"] * len(case["context"])]
    assert_allclose(found, [case[key] for key in keys], rtol=1e-6)
    assert fit.boundary == ("no inefficiency" if case["wrong_skew"] else None)
    assert (fit.efficiency == 1).all() == case["wrong_skew"]
    assert_allclose(fit.predict(data), fit.efficiency, atol=1e-7)
    assert_allclose(fit.predict(data.drop(columns=case["dependent"]), "frontier"), fit.frontier, rtol=1e-7)


@pytest.mark.parametrize("is_cost", [False, True])
@pytest.mark.parametrize("rts", RETURNS)
@pytest.mark.parametrize("error", ERRORS)
def test_the_fit_solves_the_whole_program_with_ties_and_zeros(error, rts, is_cost):
    rng, n = np.random.default_rng(0), 14
    x, z = rng.integers([0, 1], 5, (n, 2)).astype(float), rng.normal(size=n)
    y = x.sum(axis=1) * np.exp(0.2 * z + rng.normal(0, 0.15, n))

    def planes(v):
        return v[:n, None] * (rts == "vrs") + v[n:-1].reshape(n, 2) @ x.T

    def fitted(v):
        return planes(v).diagonal() + v[-1] * z if error == "additive" else planes(v).diagonal() * np.exp(v[-1] * z)

    def loss(v):
        return np.sum((y - fitted(v) if error == "additive" else np.log(y / np.abs(fitted(v)))) ** 2)

    def afriat(v):
        return (planes(v) - planes(v).diagonal())[~np.eye(n, dtype=bool)] * (-1 if is_cost else 1)

    bounds, start = [(None, None)] * n + [(0, None)] * 2 * n + [(None, None)], np.r_[np.zeros(n), np.ones(2 * n), 0]
    plain = optimize.minimize(loss, start, bounds=bounds, constraints={"type": "ineq", "fun": afriat}, tol=1e-12)
    data = {"a": x[:, 0], "b": x[:, 1], "y": y, "z": z}
    fit = pf.stoned("a + b ~ y | z" if is_cost else "y ~ a + b | z", data, error=error, rts=rts)
    assert_allclose([*fit.fitted, *fit.params], [*fitted(plain.x), plain.x[-1]], atol=2e-4)


@pytest.mark.parametrize(("error", "rts"), [("additive", "vrs"), ("multiplicative", "crs")])
def test_units_of_measure_and_order_change_nothing(error, rts):
    factors = {"Energy": 1e9, "Length": 1e-9, "TOTEX": 1e-9, "PerUndGr": 1e9}
    changed = (FIRMS * [factors.get(column, 1) for column in FIRMS]).sample(frac=1, random_state=0)
    before = pf.stoned(F + " | PerUndGr", FIRMS, error=error, rts=rts)
    after = pf.stoned("Length + Customers + Energy ~ TOTEX | PerUndGr", changed, error=error, rts=rts)
    assert_allclose(after.efficiency.sort_index(), before.efficiency, atol=1e-6)
    assert_allclose(after.tvalues, before.tvalues, rtol=1e-3)


def test_scores_and_the_quasi_likelihood_follow_their_definitions():
    fit = pf.stoned(F, FIRMS, rts="crs", method="quasi-likelihood")
    residuals = fit.resid.to_numpy()

    def loss(ratio):
        law = stats.skewnorm(ratio)
        scale = residuals.std() / law.std()
        return -stats.skewnorm.logpdf(residuals, ratio, -scale * law.mean(), scale).sum()

    assert fit.sigma_u / fit.sigma_v == pytest.approx(optimize.minimize_scalar(loss, bounds=(0.1, 9)).x, abs=1e-4)
    u, error = np.linspace(0, 1.5, 3001), np.log(FIRMS["TOTEX"] / fit.frontier).to_numpy()
    weights = stats.norm.pdf(u, 0, fit.sigma_u) * stats.norm.pdf(error[:, None], u, fit.sigma_v)
    assert_allclose(fit.efficiency, np.trapezoid(weights * np.exp(-u)) / np.trapezoid(weights), atol=1e-6)
    assert (
        pf.stoned("TOTEX ~ Energy + Length", FIRMS, rts="crs", method="quasi-likelihood").boundary == "no inefficiency"
    )


def test_boundaries_give_the_limiting_model_and_say_so():
    x = np.linspace(1, 9, 40)
    with pytest.warns(pf.FrontierWarning, match="passes through every unit"):
        assert (pf.stoned("y ~ x", {"x": x, "y": np.sqrt(x)}).efficiency == 1).all()
    with pytest.warns(pf.FrontierWarning, match="sigma_v = 0"):
        fit = pf.stoned("y ~ x", {"x": x, "y": np.sqrt(x) * np.where(np.arange(40) == 20, 0.3, 1)})
    assert fit.sigma_v == 0 and fit.sigma_u * np.sqrt(1 - 2 / np.pi) == pytest.approx(fit.resid.std(ddof=0))
    assert fit.efficiency[20] == pytest.approx(0.3 * np.sqrt(x[20]) / fit.frontier[20])
    with pytest.warns(pf.FrontierWarning, match="as large as the whole cost"):
        fit = pf.stoned("PROD ~ AREA", pf.load("rice"), error="additive", orientation="input")
    assert fit.efficiency.isna().equals((fit.frontier <= 0).rename("efficiency")) and fit.efficiency.min() > 0


def test_an_output_that_falls_with_the_inputs_gets_a_flat_fit():
    for seed in range(10):
        data = pf.simulate((0.5, 0.4), 12, level=0.01, seed=seed).eval("y = 1 / y")
        assert_allclose(pf.stoned("y ~ x1 + x2", data, error="additive").fitted.mean(), data["y"].mean())


def test_a_unit_that_needs_very_steep_slopes():
    fit = pf.stoned("y ~ x1 + x2 + x3", pd.read_csv(ANSWERS / "steep.csv"))
    assert abs(fit.resid.mean()) < 1e-8  # as at any minimum, since a multiple of the fit is concave too


def test_prediction_is_the_least_concave_function_through_the_fit():
    fit = pf.stoned("y ~ x", pd.DataFrame({"x": [1, 2, 4, 8, 9], "y": [1, 3, 4, 5, 5.1]}))
    with pytest.warns(pf.FrontierWarning, match="says nothing of unit 0, which uses less"):
        assert_allclose(fit.predict({"x": [0.5, 3, 20]}, "frontier"), [np.nan, 3.5, 5.1], rtol=1e-4)
    x, y = fit.plot_frontier().lines[0].get_xydata().T
    assert_allclose(y, np.interp(x, [1, 2, 4, 8, 9], [1, 3, 4, 5, 5.1], left=np.nan), rtol=1e-4)


def test_the_contexts_standard_error_allows_for_what_the_inputs_explain():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 9, 300)
    z = np.log(x) + rng.normal(0, 0.1, 300)
    fit = pf.stoned("y ~ x | z", {"x": x, "z": z, "y": np.sqrt(x) * np.exp(0.3 * z + rng.normal(0, 0.1, 300))})
    assert fit.bse["z"] == pytest.approx(0.1 / (0.1 * np.sqrt(300)), rel=0.2)


def test_gurobi_agrees():
    fits = [pf.stoned(F, FIRMS[:20], rts="crs", solver=solver) for solver in ("auto", "gurobi")]
    assert_allclose(fits[0].fitted, fits[1].fitted, rtol=1e-5)
    assert "PIQP" in str(fits[0]) and "PIQP" not in str(fits[1])


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("Energy + Length ~ OPEX + CAPEX", {}, r"explains one input, and the formula has 2"),
        ("PerUndGr ~ TOTEX", {"id": "firm"}, "'PerUndGr' is zero or negative for unit"),
        ("log(Energy) ~ TOTEX", {}, "takes logs itself"),
        (F + " | I(2 * Energy)", {}, "follows from the frontier's own variables"),
        (F + " | PerUndGr - 1", {}, "a constant of its own"),
        (F, {"solver": "highs"}, "Choose from 'auto', 'gurobi'"),
    ],
)
def test_bad_input_is_refused_with_its_mend(formula, options, message):
    with pytest.raises(pf.FrontierError, match=message):
        pf.stoned(formula, FIRMS.assign(PerUndGr=FIRMS["PerUndGr"] * (FIRMS["firm"] != 7)), **options)


def test_too_many_units_are_refused_and_long_jobs_show_progress(capsys):
    with pytest.raises(MemoryError, match="up to 10,000 units"):
        pf.stoned("y ~ x1", pf.simulate(n=10_001))
    pf.stoned("y ~ x1", pf.simulate(n=20), progress=True)
    assert "convex regression" in capsys.readouterr().err


@pytest.mark.parametrize(("n", "m", "s", "seed"), [(35, 6, 4, 51), (42, 4, 2, 131)])
def test_a_cone_may_have_fitted_values_of_zero(n, m, s, seed):
    formula, data = awkward("zeros", n, m, s, seed)
    fit = pf.stoned("y1 ~" + formula.split("~")[1], data, error="additive", rts="crs")
    assert fit.fitted.min() == pytest.approx(0, abs=1e-6)
    assert fit.fitted @ fit.resid == pytest.approx(0, abs=1e-4)  # as for any projection on a cone
