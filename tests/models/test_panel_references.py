"""Productivity indices under each reference set and measure, and window analysis."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pyfrontier as pf
from tests.awkward import awkward
from tests.plain import ANSWERS, SOLVERS

PLANTS, POWER = pf.load("plants"), "power + bad(co2) + bad(so2) ~ capacity + fuel"
RICE, CROP = pf.load("rice"), "PROD ~ AREA + LABOR + NPK"
BY_PLANT, BY_FARM = {"id": "plant", "time": "year"}, {"id": "FMERCODE", "time": "YEARDUM"}
PARTS = ["malmquist", "efficiency_change", "technical_change"]
PLANT_INDICES = {
    "ml": {"reference": "adjacent", "disposal": "weak"},
    "gml": {"disposal": "weak"},
    "ml_inequality": {"reference": "adjacent"},
    "gml_inequality": {},
    "global_sbm_crs": {"measure": "sbm"},
    "global_sbm_vrs": {"measure": "sbm", "rts": "vrs"},
}


def assert_indices(result, file, name):
    expected = pd.read_csv(ANSWERS / file, index_col=[0, 1, 2])
    found = result.to_frame().set_index(["unit", "from", "to"]).loc[expected.index]
    assert_allclose(found[PARTS], expected[[name, f"{name}_efficiency_change", f"{name}_technical_change"]], 1e-8)
    assert found["infeasible"].tolist() == expected[name].isna().tolist()


@pytest.mark.filterwarnings("ignore:.*marked infeasible")
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", PLANT_INDICES)
def test_indices_with_bad_outputs_against_exact_answers(name, solver):
    result = pf.malmquist(POWER, PLANTS, **BY_PLANT, **PLANT_INDICES[name], solver=solver)
    assert_indices(result, "plants.productivity.csv", name)


@pytest.mark.filterwarnings("ignore:.*marked infeasible")
@pytest.mark.parametrize("rts", ["crs", "vrs"])
@pytest.mark.parametrize("reference", ["global", "biennial", "sequential"])
def test_radial_indices_against_answers(reference, rts):
    result = pf.malmquist(CROP, RICE.sample(frac=1, random_state=0), **BY_FARM, reference=reference, rts=rts)
    assert_indices(result, "rice.productivity.csv", f"{reference}_{rts}")


@pytest.mark.parametrize("rts", ["crs", "vrs"])
@pytest.mark.parametrize(
    ("file", "formula", "data", "keys", "column"),
    [("plants", POWER, PLANTS, BY_PLANT, "sbm_{}"), ("rice", CROP, RICE, BY_FARM, "{}_in")],
    ids=["plants", "rice"],
)
def test_windows_against_answers(file, formula, data, keys, column, rts):
    expected = pd.read_csv(ANSWERS / f"{file}.window.csv", index_col=[0, 1, 2, 3])[column.format(rts)]
    result = pf.windows(formula, data, **keys, rts=rts)
    found = result.to_frame().set_index(["unit", "period", "window_from", "window_to"])["efficiency"]
    assert len(found) == len(expected)
    assert_allclose(found.loc[expected.index], expected, 1e-8)
    assert_allclose(result.averages, expected.groupby(level=[0, 1]).mean().unstack(), 1e-8)


@pytest.mark.parametrize(("width", "by"), [(1, "year"), (5, None)])
def test_the_narrowest_and_the_widest_window(width, by):
    unbalanced = PLANTS.sample(frac=0.8, random_state=1)
    expected = unbalanced.assign(score=pf.sbm(POWER, unbalanced, by=by).efficiency)
    found = pf.windows(POWER, unbalanced, **BY_PLANT, width=width).averages
    assert_allclose(found, expected.pivot(index="plant", columns="year", values="score").loc[found.index], 1e-9)


def test_the_ray_desli_split_multiplies_to_the_index_under_constant_returns():
    variable, constant = (pf.malmquist(CROP, RICE, **BY_FARM, reference="global", rts=rts) for rts in ("vrs", "crs"))
    assert_allclose(variable.tfp_change, constant.malmquist)
    assert_allclose(variable.efficiency_change * variable.technical_change * variable.scale_change, constant.malmquist)
    assert_allclose(variable.efficiency_change, constant.pure_efficiency_change)


@st.composite
def panels(draw):
    """Three periods of units whose second output is bad."""
    kind = draw(st.sampled_from(["plain", "integers", "sizes", "skewed"]))
    n = draw(st.integers(4, 10))
    _, data = awkward(kind, 3 * n, 2, 2, draw(st.integers(0, 10**6)))
    return data.assign(unit=data.index % n, year=data.index // n)


def index_of(data, **options):
    return pf.malmquist("y1 + bad(y2) ~ x1 + x2", data, id="unit", time="year", **options)


ANY_GLOBAL_INDEX = st.fixed_dictionaries(
    {"measure": st.sampled_from(["radial", "ddf", "sbm"]), "rts": st.sampled_from(["crs", "vrs"])}
)


@given(panels(), ANY_GLOBAL_INDEX)
def test_a_global_index_is_circular_and_never_infeasible(data, options):
    result = index_of(data, **options)
    assert not result.infeasible.any()
    direct = index_of(data.assign(year=data["year"].map({0: 0, 1: 2, 2: 1})), **options).to_frame().query("to == 1")
    assert_allclose(result.cumulative["malmquist"].xs(2, level="period"), direct["malmquist"], 1e-6)


@given(panels(), ANY_GLOBAL_INDEX, st.integers(0, 100))
def test_column_units_and_row_order_change_no_index(data, options, seed):
    factors = 10 ** np.random.default_rng(seed).uniform(-6, 6, 4)
    other = data.astype(float).mul([*factors, 1, 1]).sample(frac=1, random_state=seed)
    before, after = (index_of(table, **options).to_frame().sort_values(["unit", "to"]) for table in (data, other))
    assert_allclose(after[PARTS], before[PARTS], 1e-6)


@given(panels(), st.floats(1.01, 5))
def test_emitting_more_in_the_later_period_never_raises_the_default_index(data, factor):
    dirtier = data.assign(y2=data["y2"] * np.where((data["unit"] == 0) & (data["year"] == 1), factor, 1))
    assert index_of(dirtier).malmquist[0] <= index_of(data).malmquist[0] * (1 + 1e-8)


def test_a_gap_ends_the_cumulative_series_and_is_named():
    result = pf.malmquist(POWER, PLANTS.query("not (plant == 'P01' and year == 2020)"), **BY_PLANT)
    assert result.to_frame().query("unit == 'P01'")["to"].tolist() == [2019, 2022]
    assert result.cumulative.loc["P01", "malmquist"].notna().tolist() == [True, True, False, False]
    assert_allclose(result.cumulative.loc["P02", "malmquist"][1:], result.malmquist[2:6].cumprod())
    assert_allclose(result.cumulative_mean["malmquist"], [1, *result.by_period["malmquist"].cumprod()])
    assert "missing for unit P01" in str(result)


@pytest.mark.filterwarnings("ignore:.*marked infeasible")
@pytest.mark.parametrize("solver", SOLVERS)
def test_a_score_of_zero_gives_no_index_whatever_the_rounding(solver):
    _, data = awkward("zeros", 60, 4, 2, seed=1)
    data = data.assign(unit=data.index // 2, year=data.index % 2)
    formula = "y1 + bad(y2) ~ x1 + x2 + x3 + x4"
    result = pf.malmquist(formula, data, id="unit", time="year", reference="adjacent", solver=solver)
    assert result.infeasible.any() and result.malmquist.dropna().between(1e-3, 1e3).all()


@pytest.mark.parametrize("function", [pf.malmquist, pf.windows])
def test_a_year_that_all_units_lack_is_named(function):
    data = PLANTS.query("year != 2020")
    with pytest.warns(pf.FrontierWarning, match="jumps from 2019 to 2021"):
        function(POWER, data, **BY_PLANT)
    with warnings.catch_warnings(action="error"):
        function(POWER, data.assign(year=pd.Categorical(data["year"], ordered=True)), **BY_PLANT)


def test_too_few_periods_are_refused():
    with pytest.raises(pf.FrontierError, match="two adjacent periods"):
        pf.malmquist(POWER, PLANTS.query("year == 2018"), **BY_PLANT)
    with pytest.raises(pf.FrontierError, match="'year' has only 5 periods"):
        pf.windows(POWER, PLANTS, **BY_PLANT, width=6)
