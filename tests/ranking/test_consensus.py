"""The default ranking and its members on OCEM: what they measure, and what they must not depend on."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import pyfrontier as pf
from pyfrontier.ranking import problem
from pyfrontier.ranking.methods import METHODS
from tests.bundled import FORMULAS

RICE = pf.load("rice")
FARMS = "PROD ~ AREA + LABOR + NPK + OTHER"


def first_round(ranking):
    return ranking.steps.query("round == 1").set_index("variable")["importance"]


def with_copy(data, column, seed, noise=0.25):
    return data.assign(copy=data[column] * np.random.default_rng(seed).lognormal(0, noise, len(data)))


def test_shuffling_an_input_recovers_its_elasticity():
    data = pf.simulate((0.5, 0.25), 400, level=0.2, sizes=0.5)
    found = first_round(pf.rank("y ~ x1 + x2 + a", data, method="shuffle"))
    assert_allclose(found[["x1", "x2", "a"]], [0.5, 0.25, 0], atol=0.04)


def test_a_large_table_is_ranked_from_a_sample_of_its_units(monkeypatch):
    monkeypatch.setattr(problem, "MOST_SAMPLED", 100)
    data = pf.simulate((0.5, 0.25), 300).sort_values("a", ascending=False)
    found = pf.rank("y ~ x1 + x2 + a", data).steps.query("round == 1").pivot(index="variable", columns="method")
    assert_allclose(found["importance", "shuffle"], [0, 0.5, 0.25], atol=0.06)
    assert_allclose(found["importance", "dea"], first_round(pf.rank("y ~ x1 + x2 + a", data[::3], method="dea")))


def test_shuffling_outputs_that_grow_together_recovers_their_shares():
    rng = np.random.default_rng(0)
    y = np.exp(rng.normal(size=(300, 1)) * 0.3 + rng.normal(size=(300, 2)) * 0.1)
    data = pd.DataFrame({"y1": y[:, 0], "y2": y[:, 1], "x": y @ [0.7, 0.3] * rng.uniform(1, 1.1, 300)})
    assert_allclose(first_round(pf.rank("y1 + y2 ~ x", data, method="shuffle")), [0.7, 0.3], atol=0.15)


@pytest.mark.parametrize("name", ["electricity", "schools", "banks"])
def test_an_output_of_pure_noise_comes_last(name):
    data = pf.load(name)
    data["noise"] = np.random.default_rng(0).uniform(1, 2, len(data))
    assert pf.rank(f"noise + {FORMULAS[name]}", data, among="outputs").order[-1] == "noise"


@pytest.mark.parametrize(("technology", "is_log_linear"), [("cobb-douglas", True), ("leontief", False)])
def test_the_consensus_pools_shares_and_trusts_the_elasticity_if_its_form_fits(technology, is_log_linear):
    formula, data = "y ~ x1 + x2", pf.simulate((0.5, 0.3), technology=technology, level=0.2)
    members = {name: first_round(pf.rank(formula, data, method=name)) for name in ("shuffle", "dea", "elasticity")}
    shares = pd.DataFrame({name: values / values.sum() for name, values in members.items()})
    logs = np.log(data) - np.log(data).mean()
    straight = sm.OLS(logs["y"], sm.add_constant(logs[["x1", "x2"]])).fit()
    bends = np.c_[straight.fittedvalues**2, (logs["x1"] - logs["x2"]) ** 2]
    bent = sm.OLS(logs["y"], np.c_[straight.model.exog, bends]).fit()
    akaike_weight = 1 / (1 + np.exp(0.96 * (bent.llf - straight.llf) - 2))  # with 96 of 100 degrees of freedom
    assert (akaike_weight > 0.5) == is_log_linear
    ranking = pf.rank(formula, data)
    assert_allclose(
        ranking.to_frame()["importance"], np.average(shares, axis=1, weights=[6, 1, 1 + 11 * akaike_weight])
    )
    assert "Shuffling-OCEM alone" in str(ranking) and f"{members['shuffle']['x1']:.3g}" in str(ranking)


@pytest.mark.parametrize("name", ["electricity", "rice"])
def test_a_noisy_copy_of_a_real_input_comes_last(name):
    formula, data = FORMULAS[name], pf.load(name)
    for seed, column in enumerate(formula.split(" ~ ")[1].split(" + ")):
        ranking = pf.rank(f"{formula} + copy", with_copy(data, column, seed), method="shuffle")
        assert ranking.order[-1] == "copy"
        assert f"behaves like {column} plus noise" in " ".join(str(ranking).split())


def test_a_near_copy_with_an_effect_of_its_own_is_not_redundant():
    data = with_copy(pf.simulate((0.4,), 150), "x1", 0, noise=0.15)
    data["y"] *= data["copy"] ** 0.3
    assert pf.rank("y ~ x1 + copy + a", data).order[-1] == "a"


def test_near_ties_are_marked_and_clear_gaps_are_not():
    """The estimates of two equal elasticities lie within one standard error of each other two times in three."""
    rankings = [pf.rank("y ~ .", pf.simulate((0.6, 0.2, 0.2), 200, seed=seed)) for seed in range(12)]
    marked = [ranking for ranking in rankings if ranking.too_close]
    assert len(marked) >= 8
    for ranking in marked:
        assert [set(pair) for pair in ranking.too_close] == [{"x2", "x3"}]
        assert "2 (close)" in str(ranking) and "1 (close)" not in str(ranking)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", FORMULAS)
def test_a_lower_rank_with_a_larger_importance_is_explained(name, method):
    table = pf.rank(FORMULAS[name], pf.load(name)[:120], method=method, among="inputs").to_frame()
    outweighs_a_higher = table["importance"] > table["importance"].cummin() + 1e-9
    assert table.get("note", pd.Series("", table.index))[outweighs_a_higher].all()
    assert method != "consensus" or not outweighs_a_higher.any()


@pytest.mark.parametrize("method", METHODS)
def test_the_seed_changes_no_ranking(method):
    first, second = (pf.rank(FARMS, RICE[:86], method=method, seed=seed) for seed in (1, 2))
    pd.testing.assert_frame_equal(first.steps, second.steps)


@pytest.mark.parametrize(
    "table",
    [
        lambda data: pf.rank(FARMS, data).steps,
        lambda data: pf.rank(FARMS, data, repeats=1, scale=False).steps,
        lambda data: pf.rank(FARMS, data, method="dual", scale=False).steps,
        lambda data: pf.rank(FARMS, data, by="YEARDUM").bootstrap(4, n_jobs=1).frequencies,
        lambda data: pf.select(FARMS, data, by="YEARDUM").to_frame(),
        lambda data: pd.DataFrame(pf.efficiency_tree(FARMS, data, classes=3, folds=3).accuracy),
    ],
)
def test_the_order_of_the_rows_changes_nothing(table):
    pd.testing.assert_frame_equal(table(RICE[:86].sample(frac=1, random_state=0)), table(RICE[:86]))


def test_groups_have_frontiers_of_their_own():
    """Across the groups `a` goes with the output, but within them it does nothing."""
    low, high = pf.simulate((0.4, 0.2), 80, seed=1), pf.simulate((0.4, 0.2), 80, seed=2)
    data = pd.concat([low.assign(group="low"), (high * [4, 1, 1, 3]).assign(group="high")], ignore_index=True)
    formula = "y ~ x1 + x2 + a"
    ranking = pf.rank(formula, data, by="group")
    assert (ranking.order, pf.rank(formula, data).order[0]) == (["x1", "x2", "a"], "a")
    assert ranking.by_group["low"].to_dict() == pf.rank(formula, low).ranks.to_dict()
    assert (pf.select(formula, data, by="group").dropped, "a" in pf.select(formula, data).kept) == (["a"], True)


def test_a_bad_output_is_ranked_and_tested_as_an_input_would_be():
    data = pf.simulate((0.4, 0.3), 150).rename(columns={"x2": "smoke"})
    formula = "y + bad(smoke) + bad(a) ~ x1"
    assert pf.rank(formula, data, among=["smoke", "a"]).order == ["smoke", "a"]
    with_role = first_round(pf.rank(formula, data, method="dea", among=["smoke", "a"]))
    as_input = first_round(pf.rank("y ~ x1 + smoke + a", data, method="dea"))
    assert_allclose(with_role, as_input[with_role.index])
    tested = [pf.select(f, data, among=["smoke", "a"], alpha=0.01) for f in (formula, "y ~ x1 + smoke + a")]
    assert_allclose(tested[0].pvalues, tested[1].pvalues)
    assert tested[0].formula == "y + bad(smoke) ~ x1"


def test_a_fixed_output_is_not_scaled():
    data, formula = pf.simulate((0.5, 0.3), 60, outputs=2), "y1 + fixed(y2) ~ x1 + fixed(x2) + a"
    scores = [pf.dea(f, data, orientation="output").efficiency for f in (formula, formula.removesuffix(" + a"))]
    assert_allclose(first_round(pf.rank(formula, data, method="dea"))["a"], (1 - scores[0] / scores[1]).mean())
    assert pf.rank(formula, data).order[-1] == "a"
    assert pf.select(formula, data).formula == "y1 + fixed(y2) ~ x1 + fixed(x2)"
    with pytest.raises(pf.FrontierError, match="cannot honour a fixed output"):
        pf.rank(formula, data, scale=False)


def test_a_member_that_finds_nothing_does_not_dilute_the_others():
    found = pf.rank("power + bad(co2) + bad(so2) ~ capacity + fuel", pf.load("plants"), among="outputs")
    assert "No candidate has a positive elasticity" in str(found)
    assert "without having been compared" in str(found)
