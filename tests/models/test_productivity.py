import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pyfrontier as pf
from tests import plain
from tests.plain import matrices, samples

FORMULA, KEYS = "PROD ~ AREA + LABOR", {"id": "FMERCODE", "time": "YEARDUM"}
RICE = pf.load("rice").query("YEARDUM <= 3 and FMERCODE <= 14").sample(frac=0.85, random_state=0)  # unbalanced


def four(row, measure):
    """The measure of the earlier and later data on the earlier frontier, and then on the later."""
    for frontier in (row["from"], row["to"]):
        for year in (row["from"], row["to"]):
            x0, y0 = matrices(FORMULA, RICE[(RICE["YEARDUM"] == year) & (RICE["FMERCODE"] == row["unit"])])
            yield measure(*matrices(FORMULA, RICE[RICE["YEARDUM"] == frontier]), x0[0], y0[0])


@pytest.mark.parametrize("orientation", ["input", "output"])
def test_malmquist_against_plain_programs(orientation):
    result = pf.malmquist(FORMULA, RICE, **KEYS, orientation=orientation)
    table, present = result.to_frame(), set(zip(RICE["FMERCODE"], RICE["YEARDUM"], strict=True))
    assert set(zip(table["unit"], table["from"], strict=True)) == {(u, t) for u, t in present if (u, t + 1) in present}
    for row in table.to_dict("records"):
        power = 1 if orientation == "input" else -1
        e00, e01, e10, e11 = four(row, lambda *data, p=power: plain.farrell(*data, "crs", orientation) ** p)
        v00, _, _, v11 = four(row, lambda *data, p=power: plain.farrell(*data, "vrs", orientation) ** p)
        expected = np.sqrt(e01 / e00 * e11 / e10), e11 / e00, np.sqrt(e01 / e11 * e00 / e10), v11 / v00
        assert_allclose(list(row.values())[3:8], [*expected, e11 / e00 * v00 / v11], rtol=1e-8)
    assert_allclose(result.by_period["malmquist"], np.exp(np.log(table["malmquist"]).groupby(table["to"]).mean()))


def test_luenberger_against_plain_programs():
    for row in pf.luenberger(FORMULA, RICE, **KEYS).to_frame().to_dict("records"):
        d00, d01, d10, d11 = four(row, lambda x, y, x0, y0: plain.ddf(x, y, x0, y0, x0, y0, "crs"))
        assert_allclose(
            [row["luenberger"], row["efficiency_change"]], [(d00 - d01 + d10 - d11) / 2, d00 - d11], atol=1e-9
        )


@given(samples(("plain", "integers", "sizes", "units")), st.floats(0.5, 2))
def test_uniform_growth_is_technical_change(sample, growth):
    formula, data = sample
    grown = data * [growth if name.startswith("y") else 1 for name in data]
    panel = pd.concat([data, grown], keys=[1, 2], names=["year", "unit"]).reset_index()
    table = pf.malmquist(formula, panel, id="unit", time="year").to_frame()
    assert_allclose(table[["malmquist", "efficiency_change", "technical_change"]], [[growth, 1, growth]] * len(data))
    ahead, back = (
        pf.luenberger(formula, panel.assign(year=sign * panel["year"]), id="unit", time="year") for sign in (1, -1)
    )
    assert_allclose(ahead.to_frame()["luenberger"], -back.to_frame()["luenberger"], atol=1e-9)


def test_infeasible_pairs_are_marked():
    with pytest.warns(pf.FrontierWarning, match="marked infeasible"):
        result = pf.malmquist(FORMULA, RICE, **KEYS, rts="vrs")
    for row in result.to_frame().to_dict("records"):
        assert row["infeasible"] == np.isinf([*four(row, lambda *data: plain.farrell(*data, "vrs", "output"))]).any()
    assert np.isfinite(result.mean).all()


def test_a_table_of_directions_is_matched_by_unit_and_period():
    table = RICE[["FMERCODE", "YEARDUM", "PROD", "AREA", "LABOR"]].sort_values(["FMERCODE", "YEARDUM"])
    data, backward = RICE.loc[table.index], table.sort_values(["FMERCODE", "YEARDUM"], ascending=[True, False])
    expected = pf.luenberger(FORMULA, data, **KEYS, direction="both").to_frame()
    for form in (
        backward,
        backward.reset_index(drop=True),
        backward.set_index(["FMERCODE", "YEARDUM"]),
        backward.drop(columns="YEARDUM"),
        backward.drop(columns=["FMERCODE", "YEARDUM"]),
    ):
        pd.testing.assert_frame_equal(pf.luenberger(FORMULA, data, **KEYS, direction=form).to_frame(), expected)
    for form in (backward.drop(columns="YEARDUM").set_index("FMERCODE"), backward[1:]):
        with pytest.raises(pf.FrontierError, match="with 'FMERCODE' and 'YEARDUM' to tell which"):
            pf.luenberger(FORMULA, data, **KEYS, direction=form)
