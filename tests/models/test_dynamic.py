import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pyfrontier as pf
from tests import plain_network as plain
from tests.models.test_network import quick, sample, seeds
from tests.plain import SOLVERS

FORMULA, KINDS = "y1 + bad(b) ~ x1 + x2", ["good", "bad", "free", "fixed"]


def panel(seed, n=6, periods=3, most=4):
    table = sample(seed, n * periods, most)
    return table.assign(firm=table.index % n, year=2020 + table.index // n)


def dynamic(data, carry, **options):
    return pf.dynamic(FORMULA, data, id="firm", time="year", carry=carry, **options)


@pytest.mark.parametrize(
    ("carry", "rts", "orientation", "solver"),
    [
        ({"z1": "good"}, "vrs", "input", "auto"),
        ({"z1": "bad"}, "crs", "none", "auto"),
        ({"z1": "fixed"}, "crs", "output", "auto"),
        ({"z1": "free"}, "crs", "input", "auto"),
        ({"z1": "free"}, "vrs", "output", "highs"),
        ({"z1": "good", "z2": "free"}, "crs", "none", "auto"),
        ({"z1": "fixed", "z2": "bad"}, "vrs", "none", "gurobi"),
    ],
)
def test_the_dynamic_model_is_the_plain_program(carry, rts, orientation, solver):
    data, weights, stages, links = panel(1), [1, 2, 4], [], []
    for t, (_, rows) in enumerate(data.groupby("year")):
        c = {name: column.to_numpy() for name, column in rows.items()}
        good, bad, free, fixed = ([c[name] for name in carry if carry[name] == kind] for kind in KINDS)
        stages.append(plain.stage([c["x1"], c["x2"], *bad], [c["y1"], *good], [c["b"]], held=fixed, unscored=free))
        links += [(t, t + 1, c[name]) for name in carry if t < 2]
    expected = np.array([plain.slacks_based(stages, links, unit, rts, orientation, weights) for unit in range(6)])
    fit = dynamic(data, carry, rts=rts, orientation=orientation, weights=weights, solver=solver)
    assert_allclose(fit.to_frame(), expected[:, :-1], atol=1e-8)
    if "free" in carry.values():
        assert_allclose(fit.adjusted, expected[:, -1], atol=1e-8)
    else:
        assert not hasattr(fit, "adjusted")


@pytest.mark.parametrize(
    ("kind", "formula"),
    [("good", "y1 + z1 + bad(b) ~ x1 + x2"), ("bad", FORMULA + " + z1"), ("free", FORMULA)],
)
def test_a_single_period_is_the_plain_model(kind, formula):
    data = panel(2, n=15, periods=1, most=50)
    assert_allclose(dynamic(data, {"z1": kind}).efficiency, pf.sbm(formula, data).efficiency)


def test_the_adjusted_score_does_not_depend_on_the_solver():
    options = {"id": "plant", "time": "year", "carry": {"capacity": "free"}, "rts": "crs"}
    ours, theirs = (pf.dynamic("power + bad(co2) ~ fuel", pf.load("plants"), solver=s, **options) for s in SOLVERS[:2])
    assert_allclose(ours.adjusted, theirs.adjusted, atol=1e-9)


def test_without_carry_overs_each_period_stands_alone():
    data = panel(3, n=15, most=50)
    alone = pf.sbm(FORMULA, data, by="year", orientation="input").efficiency.to_numpy().reshape(3, 15).T
    fit = dynamic(data, {}, orientation="input", weights={2022: 2, 2020: 1, 2021: 1})
    assert_allclose(fit.periods, alone.repeat(2, axis=1))
    assert_allclose(fit.efficiency, alone @ [0.25, 0.25, 0.5])
    assert list(fit.periods)[:3] == ["period2020_low", "period2020_high", "period2021_low"]


@quick
@given(seeds, st.sampled_from(KINDS), st.sampled_from([4, 1000]))
def test_units_of_measure_and_the_order_of_rows_change_nothing(seed, kind, most):
    data = panel(seed, n=12, most=most)
    other = data.assign(x1=data["x1"] * 1e7, z1=data["z1"] * 1e-6, b=data["b"] * 1e3).sample(frac=1, random_state=seed)
    found = dynamic(other, {"z1": kind}).to_frame()
    assert found.index.tolist() == other["firm"].unique().tolist()
    assert_allclose(found.sort_index(), dynamic(data, {"z1": kind}).to_frame(), atol=1e-7)


@quick
@given(seeds, st.sampled_from(KINDS), st.integers(0, 2), st.floats(1.01, 5))
def test_emitting_more_never_improves_a_score(seed, kind, period, factor):
    data = panel(seed, n=12, most=20)
    dirtier = data.assign(b=data["b"].mask(data.index == 12 * period, data["b"] * factor))
    assert dynamic(dirtier, {"z1": kind}).efficiency[0] <= dynamic(data, {"z1": kind}).efficiency[0] + 1e-9


@pytest.mark.parametrize("row", [1, 7, 13])
def test_a_unit_that_lacks_a_period_is_named_and_the_advice_works(row):
    data = panel(4).drop(row)
    with pytest.raises(pf.FrontierError, match=f"gaps for unit 1: .* is {2020 + row // 6}") as caught:
        dynamic(data, {"z1": "good"})
    mended = eval(str(caught.value).rpartition("then use ")[2].rstrip("."), {"data": data})
    assert dynamic(mended, {"z1": "good"}).efficiency.index.tolist() == [0, 2, 3, 4, 5]


@pytest.mark.parametrize("convert", [int, str, lambda y: pd.Timestamp(y, 1, 1), lambda y: pd.Period(str(y), "Y")])
def test_a_period_that_all_units_lack_is_refused_and_the_advice_works(convert):
    data = panel(5)
    expected = dynamic(data, {"z1": "good"}).efficiency
    even, uneven = (
        data["year"].map(lambda y, s=step: convert(s[y - 2020])) for step in ([2010, 2015, 2020], [2018, 2019, 2021])
    )
    assert_allclose(dynamic(data.assign(year=even), {"z1": "good"}).efficiency, expected)
    with pytest.raises(pf.FrontierError, match=r"jumps from 2019.* to 2021"):
        dynamic(data.assign(year=uneven), {"z1": "good"})
    assert_allclose(
        dynamic(data.assign(year=pd.Categorical(uneven, ordered=True)), {"z1": "good"}).efficiency, expected
    )


@pytest.mark.parametrize(
    ("carry", "options", "message"),
    [
        ("z1", {}, "carry maps each column"),
        ({"z1": "nice"}, {}, "Choose from 'good', 'bad', 'free', 'fixed'"),
        ({"z3": "good"}, {}, "no column 'z3'"),
        ({"x1": "good"}, {}, "both in the formula and in carry"),
        ({"loss": "good"}, {}, "'loss' is negative"),
        ({"loss": "free"}, {"rts": "crs"}, "'loss' is negative"),
        ({"z1": "good"}, {"weights": {2020: 1, 2021: 1}}, "a number for each period: 2020, 2021, 2022"),
    ],
)
def test_what_has_no_meaning_is_refused(carry, options, message):
    with pytest.raises(pf.FrontierError, match=message):
        dynamic(panel(6).assign(loss=-1.0), carry, **options)
