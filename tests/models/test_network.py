from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pyfrontier as pf
from tests import plain_network as plain
from tests.awkward import KINDS, awkward
from tests.plain import SOLVERS

ANSWERS = Path(__file__).parents[1] / "answers"
CHAIN = ["z1 + z2 ~ x1 + x2", "y1 + y2 ~ z1 + z2"]
THREE = ["z1 + y1 ~ x1", "z2 + bad(b) ~ z1 + x2", "y2 ~ z2 + x3 + fixed(f)"]
MODELS = [{"model": "relational"}, {"model": "sbm"}, {"model": "sbm", "links": "fixed", "rts": "crs"}]
quick = settings(max_examples=15, deadline=None, derandomize=True)
seeds = st.integers(0, 10_000)


def sample(seed, n=8, most=4):
    """Small integers, so that many optima are not unique."""
    names = ["x1", "x2", "x3", "z1", "z2", "y1", "y2", "b", "f"]
    return pd.DataFrame(np.random.default_rng(seed).integers(1, most + 1, (n, len(names))), columns=names, dtype=float)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", ["insurers", "split"])
def test_the_relational_model_gives_the_known_answers(name, solver):
    data, expected = (pd.read_csv(ANSWERS / f"{name}{kind}.csv", index_col=0) for kind in ("", ".expected"))
    x, z, y = (" + ".join(data.columns[k : k + 2]) for k in (0, 2, 4))
    fit = pf.network([f"{z} ~ {x}", f"{y} ~ {z}"], data, solver=solver)
    pd.testing.assert_frame_equal(fit.to_frame(), expected.rename(columns={"overall": "efficiency"}), atol=1e-9, rtol=0)
    assert_allclose(fit.stages["stage1_high"] * fit.stages["stage2_low"], fit.efficiency)


@pytest.mark.parametrize("most", [4, 1000])
def test_a_relational_network_with_branches_is_the_multiplier_program(most):
    stages = [(["x1"], ["z1", "y1"]), (["x2"], ["z2"]), (["z1", "z2", "x3"], ["y2"])]
    data = sample(1, most=most).drop(columns=["b", "f"])
    fit = pf.network([f"{' + '.join(y)} ~ {' + '.join(x)}" for x, y in stages], data)
    assert_allclose(fit.to_frame(), [plain.relational(data, stages, unit) for unit in data.index], atol=1e-8)
    assert (fit.stages["stage2_high"] - fit.stages["stage2_low"] == 1).any()  # a stage without weight


@pytest.mark.parametrize(
    ("links", "rts", "orientation", "solver"),
    [
        ("free", "vrs", "none", "auto"),
        ("free", "crs", "input", "auto"),
        ("free", "vrs", "output", "auto"),
        ("fixed", "crs", "none", "auto"),
        ({"z2": "fixed"}, "vrs", "input", "auto"),
        ("free", "vrs", "input", "highs"),
        ("free", "crs", "none", "gurobi"),
    ],
)
def test_the_slacks_based_network_is_the_plain_program(links, rts, orientation, solver):
    data, weights = sample(2, n=7, most=3), [2, 1, 3]
    c = {name: column.to_numpy() for name, column in data.items()}
    stages = [
        plain.stage([c["x1"]], [c["y1"]]),
        plain.stage([c["x2"]], b=[c["b"]]),
        plain.stage([c["x3"]], [c["y2"]], fixed_x=[c["f"]]),
    ]
    for k, name in enumerate(["z1", "z2"]):
        if links == "fixed" or name in links:
            stages[k].held.append(c[name])
    joins = [(0, 1, c["z1"]), (1, 2, c["z2"])]
    expected = [plain.slacks_based(stages, joins, unit, rts, orientation, weights)[:-1] for unit in data.index]
    options = {"links": links, "rts": rts, "orientation": orientation, "weights": weights, "solver": solver}
    assert_allclose(pf.network(THREE, data, model="sbm", **options).to_frame(), expected, atol=1e-8)


@quick
@given(seeds, st.sampled_from(KINDS), st.sampled_from(["vrs", "crs", "drs", "irs"]))
def test_a_network_of_one_stage_is_the_plain_model(seed, kind, rts):
    _, data = awkward(kind, 15, 2, 3, seed)
    formula = "y1 + y2 + bad(y3) ~ x1 + x2"
    pairs = [(pf.network([formula], data), pf.dea(formula, data, rts="crs"))]
    for side in ("none", "input", "output"):
        options = {"rts": rts, "orientation": side}
        pairs.append((pf.network([formula], data, model="sbm", **options), pf.sbm(formula, data, **options)))
    for network, single in pairs:
        for column in network.to_frame().T.to_numpy():
            assert_allclose(column, single.efficiency, atol=1e-8)


@quick
@given(seeds, st.sampled_from(MODELS), st.sampled_from([4, 1000]))
def test_units_of_measure_and_the_order_of_rows_and_stages_change_nothing(seed, options, most):
    data, rng, named = sample(seed, 15, most), np.random.default_rng(seed), dict(zip("abc", THREE, strict=True))
    other = (data * 10 ** rng.uniform(-6, 6, data.shape[1])).sample(frac=1, random_state=seed)
    expected = pf.network(named, data, **options).to_frame()
    found = pf.network(dict(reversed(named.items())), other, **options).to_frame()
    assert_allclose(found.loc[data.index, expected.columns], expected, atol=1e-7)


@quick
@given(seeds, st.sampled_from(MODELS), st.floats(1.01, 5))
def test_emitting_more_never_improves_a_score(seed, options, factor):
    data = sample(seed, 10, 20)
    dirtier = data.assign(b=data["b"].mask(data.index == 0, data["b"] * factor))
    before, after = (pf.network(THREE, table, **options).efficiency[0] for table in (data, dirtier))
    assert after <= before + 1e-9


def test_units_inside_a_stage_are_sieved_without_changing_a_score(monkeypatch):
    data = sample(3, 700, 1000)
    sieved = [pf.network(CHAIN, data, **options).to_frame() for options in MODELS]
    monkeypatch.setattr("pyfrontier.technology.network.StageHull.frame", np.arange(700))
    for options, table in zip(MODELS, sieved, strict=True):
        assert_allclose(pf.network(CHAIN, data, **options).to_frame(), table, atol=1e-8)


def test_by_gives_each_group_a_frontier_and_a_missing_value_leaves_every_stage():
    data = sample(4, 20, 50).assign(year=[2021, 2020] * 10)
    data.loc[3, "y1"] = np.nan
    with pytest.warns(pf.FrontierWarning, match="Left out unit 3"):
        table = pf.network(CHAIN, data, by="year").to_frame()
    alone = pd.concat([pf.network(CHAIN, rows).to_frame() for _, rows in data.dropna().groupby("year")])
    pd.testing.assert_frame_equal(table.drop(columns="year"), alone.reindex(data.index))


def test_named_stages_take_named_weights_and_the_summary_tells_links_from_inputs():
    data, named = sample(5), {"make": "z1 ~ x1", "sell": "y1 ~ z1 + z2"}
    fit = pf.network(named, data, model="sbm", weights={"sell": 3, "make": 1})
    assert list(fit.stages) == ["make_low", "make_high", "sell_low", "sell_high"]
    assert_allclose(fit.efficiency, pf.network([*named.values()], data, model="sbm", weights=[0.25, 0.75]).efficiency)
    assert (fit.summary().facts["Links"], fit.summary().facts["Outside inputs"]) == ("z1", "x1, z2")


@pytest.mark.parametrize(
    ("formulas", "options", "message"),
    [
        (["z1 ~ x1 + z2", "y1 + z2 ~ z1"], {}, "form a cycle: stage. to stage. to stage."),
        (["z1 ~ x1", "y1 ~ z2"], {}, "No link joins stage2 to stage1"),
        (["z1 ~ x1", "z1 ~ x2", "y1 ~ z1"], {"model": "sbm"}, "output of several stages: stage1, stage2"),
        (["z1 ~ x1", "y1 ~ z1 + x1"], {}, "'x1' stands on the same side in stage1, stage2"),
        (["bad(z1) ~ x1", "y1 ~ z1"], {}, "'z1' is a link"),
        (["z1 ~ fixed(x1)", "y1 ~ z1"], {}, "nothing to scale"),
        (["z1 ~ fixed(x1)", "y1 ~ z1"], {"model": "sbm", "orientation": "input"}, "another orientation"),
        (["z1 ~ x1", "y1 ~ z1 + z2"], {"model": "sbm", "links": {"z2": "fixed"}}, "'z2' is no link, as no stage makes"),
        (CHAIN, {"model": "sbm", "links": "fix"}, "Did you mean 'fixed'"),
        (CHAIN, {"model": "sbm", "rts": "fdh"}, "rts='fdh' is not known"),
        (CHAIN, {"model": "sbm", "weights": [1]}, "a number for each stage: stage1, stage2"),
        (CHAIN, {"model": "sbm", "weights": [1, 0]}, "Each weight must be a number above 0"),
        (CHAIN, {"rts": "vrs"}, "cannot take rts='vrs'. Add model='sbm'"),
        (CHAIN, {"weights": [1, 2]}, "cannot take weights"),
        (["z1 ~ x1", "I(y1 - 3) ~ z1"], {}, "is negative for units"),
        (["z1 ~ x1", "I(y1 - 3) ~ z1"], {"model": "sbm"}, "is negative for units"),
        (["z1 ~ I(x1 - 1)", "y1 ~ z1"], {}, "no positive input"),
        ([], {}, "a formula for each stage"),
        (None, {}, "a formula for each stage"),
    ],
)
def test_what_has_no_meaning_is_refused(formulas, options, message):
    with pytest.raises(pf.FrontierError, match=message):
        pf.network(formulas, sample(0, 20), **options)


def test_a_free_link_may_be_negative_under_variable_returns():
    data = sample(6, 12, 50)
    shifted = pf.network(CHAIN, data.assign(z1=data["z1"] - 25), model="sbm")
    assert_allclose(shifted.to_frame(), pf.network(CHAIN, data, model="sbm").to_frame(), atol=1e-8)


@pytest.mark.parametrize("solver", ["auto", "highs"])
def test_an_overall_score_of_next_to_nothing_leaves_the_stages_open(solver):
    units = {"x1": [6, 6, 1, 5, 2], "x2": [1, 6, 4, 6, 1], "z1": [3, 5, 2, 2, 5], "z2": [5, 3, 2, 6, 5]}
    fit = pf.network(["z1 + z2 ~ x1 + x2", "y ~ z1 + z2"], units | {"y": [3e-7, 6, 5, 5, 3]}, solver=solver)
    assert fit.efficiency[0] == pytest.approx(0.24e-7) and fit.stages.loc[0].tolist() == [0, 1, 0, 1]
