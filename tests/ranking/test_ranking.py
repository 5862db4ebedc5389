import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import pyfrontier as pf
from pyfrontier.ranking import elasticity
from pyfrontier.ranking.methods import METHODS
from tests import plain
from tests.bundled import FORMULAS

FORMULA, DATA = "y ~ a + x1 + x2", pf.simulate((0.6, 0.3), 60, seed=4)
X, Y = plain.matrices(FORMULA, DATA)


def first_round(ranking):
    return ranking.steps.query("round == 1").set_index("variable")


def test_the_first_shuffling_round_against_algorithm_1():
    step = first_round(pf.rank(FORMULA, DATA, repeats=1, scale=False, seed=5))
    z, rng = np.c_[-X, Y][(-X[:, 0]).argsort()], np.random.default_rng(5)  # random numbers are dealt to sorted units
    order, planes, (mu, nu) = rng.permuted(np.arange(len(z))), plain.hyperplanes(z), step.iloc[0][["mu", "nu"]]
    base = plain.Ocem(z, planes, mu, nu).error(z, 3)
    assert_allclose(step["error"], base, rtol=1e-6)
    for k, name in enumerate(["a", "x1", "x2"]):
        shuffled = z.copy()
        shuffled[:, k] = z[order, k]
        error = plain.Ocem(shuffled, planes, mu, nu).error(shuffled, 3)
        assert_allclose(step["importance"][name], (error - base) / base, rtol=1e-5)


def test_the_dea_measures_against_plain_scores():
    def scores(x):
        return 1 / np.array([plain.farrell(x, Y, x[i], Y[i], "vrs", "output") for i in range(len(x))])

    import statsmodels.api as sm

    change, regression = (first_round(pf.rank(FORMULA, DATA, method=name)) for name in ("dea", "regression"))
    full = scores(X)
    for k, name in enumerate(["a", "x1", "x2"]):
        reduced = scores(np.delete(X, k, axis=1))
        assert_allclose(change["importance"][name], np.mean(1 - reduced / full))
        assert_allclose(
            regression["importance"][name], sm.OLS(reduced, sm.add_constant(np.log(X))).fit().tvalues[k + 1]
        )


def test_the_elasticity_against_a_skew_normal_likelihood(monkeypatch):
    monkeypatch.setattr(elasticity, "SKEWS", (4.0,))
    monkeypatch.setattr(elasticity, "PRIOR_SPREAD", 1e6)

    def loss(p):
        return -stats.skewnorm.logpdf(np.log(Y[:, 0]), -4, np.log(X) @ p[:3] + p[3], np.exp(p[4])).sum()

    expected = optimize.minimize(loss, [0, 0.5, 0.3, 2.5, -1]).x[:3]
    assert_allclose(first_round(pf.rank(FORMULA, DATA, method="elasticity"))["importance"], expected, atol=1e-4)


@pytest.mark.parametrize("method", ["shuffle", "dual", "dea"])
@pytest.mark.parametrize("solver", ["highs", "gurobi"])
def test_the_solvers_agree(method, solver):
    ours, theirs = (pf.rank(FORMULA, DATA, method=method, repeats=3, solver=name) for name in ("auto", solver))
    pd.testing.assert_frame_equal(ours.steps, theirs.steps, rtol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_units_and_the_order_of_terms_change_nothing(method):
    rescaled = pf.rank("y ~ x2 + x1 + a", DATA * [1e9, 1e-9, 3, 1e4], method=method)
    pd.testing.assert_frame_equal(rescaled.steps, pf.rank(FORMULA, DATA, method=method).steps, rtol=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", FORMULAS)
def test_the_bundled_sets_rank(name, method):
    ranking = pf.rank(FORMULAS[name], pf.load(name), method=method, repeats=3)
    assert sorted(ranking.order) == sorted(FORMULAS[name].split(" ~ ")[1].split(" + "))
    assert np.isfinite(ranking.steps["importance"]).all()


def test_among():
    data, formula = pf.simulate((0.6, 0.3), outputs=2, irrelevant_output=True), "y1 + y2 + b ~ x1 + x2 + a"
    assert pf.rank(formula, data, among="outputs", method="consensus").order[-1] == "b"
    assert pf.rank(formula, data, among=["a", "x1"]).order == ["x1", "a"]
    everything = pf.rank(formula, data, among="all")
    assert everything.ranks.tolist() == [1, 1, 3, 4, 5, 6]
    assert [name in ("x1", "x2", "a") for name in everything.order[:2]] == [True, False]
    for among, message in [("input", "'inputs'"), (["x1", "x9"], "x9"), (["x1"], "nothing to compare")]:
        with pytest.raises(pf.FrontierError, match=message):
            pf.rank(formula, data, among=among)


def test_ties_are_shown_and_fall_by_lot():
    data = DATA.assign(p=DATA["x1"] ** 2, q=DATA["x1"] ** 3)
    data = data.assign(y=1.0)  # with one level of output, no input matters
    rankings = [pf.rank("y ~ p + q", data, method="dea", seed=seed) for seed in range(12)]
    assert {tuple(ranking.order) for ranking in rankings} == {("p", "q"), ("q", "p")}
    assert rankings[0].ranks.tolist() == [1, 1]
    assert "1 (tie)" in str(rankings[0]) and "by lot" in str(rankings[0])


def test_degenerate_data():
    with pytest.raises(pf.FrontierError, match="'a' is the same for every unit"):
        pf.rank(FORMULA, DATA.assign(a=1))
    efficient = DATA.assign(y=np.sqrt(DATA["x1"] * DATA["x2"] ** 0.5))
    with pytest.raises(pf.FrontierError, match="Every unit lies on the DEA frontier"):
        pf.rank(FORMULA, efficient, scale=False)
    assert pf.rank(FORMULA, efficient, method="shuffle").order == ["x1", "x2", "a"]
    consensus = pf.rank(FORMULA, efficient, method="consensus", scale=False)
    assert consensus.order == ["x1", "x2", "a"]
    assert "'shuffle' gave no ranking" in str(consensus)


def test_a_sample_without_decreasing_returns_still_ranks():
    data = pf.simulate((0.9,), 30, seed=84)
    ranking = pf.rank("y ~ x1 + a", data, scale=False)
    assert ranking.order == pf.rank("y ~ x1 + a", data).order == ["x1", "a"]
    assert "no decreasing returns" in " ".join(str(ranking).split())


def test_the_bootstrap():
    ranking = pf.rank(FORMULA, DATA, repeats=3)
    result = ranking.bootstrap(40, n_jobs=1)
    assert_allclose(result.frequencies.sum(axis=0), 1)
    assert_allclose(result.frequencies.sum(axis=1), 1)
    assert_allclose(result.intervals["mean"], result.frequencies @ np.array([1, 2, 3]))
    assert_allclose(result.intervals["mean"], 3 - result.outranks.sum(axis=1))
    assert result.outranks.loc["x1", "a"] > 0.9
    assert result.frequencies.equals(ranking.bootstrap(40, n_jobs=2).frequencies)


def test_rankings_side_by_side():
    first, second = pf.rank(FORMULA, DATA), pf.rank("y ~ x1 + a", DATA, method="dea")
    table = pf.compare(first, second).to_frame()
    assert table["consensus"].to_dict() == first.ranks.to_dict()
    assert table["dea"].dropna().to_dict() == {"x1": 1, "a": 2}


@pytest.mark.parametrize("correlation", [0, 0.7])
def test_select_holds_its_level_and_has_power(correlation):
    """Bounds three standard errors from the documented rates; benchmarks/calibration.py measures those."""
    kept = [
        pf.select("y ~ .", pf.simulate((0.45, 0.3), correlation=correlation, seed=s), seed=s).kept for s in range(150)
    ]
    assert np.mean(["a" in names for names in kept]) < 0.11
    assert np.mean(["x2" in names for names in kept]) > 0.93


@pytest.mark.parametrize("noise", [0, 0.01])
def test_select_keeps_one_of_two_near_copies(noise):
    data = pf.simulate((0.6,))
    data["x1 again"] = data["x1"] * (1 + noise * np.random.default_rng(0).normal(size=100))
    result = pf.select("y ~ x1 + `x1 again` + a", data)
    assert result.kept in (["x1"], ["x1 again"])
    assert list(result.pvalues <= 0.05) == [True, False, False]
    assert list(pf.dea(result.formula, data).targets) == [*result.kept, "y"]


def test_with_one_input_the_outputs_are_ranked_and_tested():
    firms = pf.load("electricity").assign(junk=np.random.default_rng(0).uniform(1, 2, 89))
    formula = "Energy + Length + Customers + junk ~ TOTEX"
    assert sorted(pf.rank(formula, firms).order) == ["Customers", "Energy", "Length", "junk"]
    chosen = pf.select(formula, firms)
    assert "junk" in chosen.dropped and chosen.untested == ["TOTEX"]
    assert chosen.summary().facts["Not tested"] == "TOTEX"
    assert pf.select(FORMULA, DATA, among=["a"]).untested == ["x1", "x2", "y"]


def test_absurd_counts_are_refused():
    with pytest.raises(pf.FrontierError, match="limit of 100,000"):
        pf.rank(FORMULA, DATA, repeats=10**7)
    with pytest.raises(pf.FrontierError, match="limit of 100,000"):
        pf.rank(FORMULA, DATA, method="dea").bootstrap(10**7)


def test_a_level_prints_with_all_its_digits():
    assert "99.5% intervals" in str(pf.rank(FORMULA, DATA, method="dea").bootstrap(3, level=0.995))


def test_a_bootstrap_that_could_leave_no_unit_out_is_refused():
    with pytest.raises(pf.FrontierError, match="more than 5"):
        pf.rank(FORMULA, DATA[:5], method="dea").bootstrap()


def test_the_advice_in_messages_works():
    data, formula = pf.simulate((0.6,), 40, outputs=2).assign(one=1.0), "y1 + y2 ~ x1"
    with pytest.raises(pf.FrontierError, match="Use among='all'"):
        pf.rank(formula, data, among="inputs")
    assert {"y1", "y2"} <= set(pf.rank(formula, data, among="all").order)
    with pytest.raises(pf.FrontierError, match="use 'shuffle', 'dea' or 'consensus'"):
        pf.rank(formula, data, method="elasticity")
    for method in ("shuffle", "dea", "consensus"):
        assert sorted(pf.rank(formula, data, method=method).order) == ["y1", "y2"]
    # A constant that is the only input cannot be left out, so it must not be refused.
    assert {"y1", "y2"} <= set(pf.rank("y1 + y2 ~ one", data, method="dea", among="all").order)


@pytest.mark.parametrize("function", [pf.rank, pf.select])
def test_a_constant_output_is_refused(function, firms):
    with pytest.raises(pf.FrontierError, match="'Energy' is the same for every unit"):
        function("Length + Energy ~ OPEX + CAPEX", firms.assign(Energy=1))
