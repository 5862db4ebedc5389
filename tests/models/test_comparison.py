import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf
from tests.bundled import FORMULAS

F = FORMULAS["electricity"]


def test_scores_that_face_opposite_ways_are_put_on_one_scale(firms):
    dea, ocem = pf.dea(F, firms), pf.ocem(F, firms)
    result = pf.compare(DEA=dea, OCEM=ocem)
    assert_allclose(result.to_frame()["OCEM"], 1 / ocem.efficiency)
    assert_allclose(result.to_frame()["DEA"], dea.efficiency)
    assert result.agreement.loc["DEA", "OCEM"] > 0.8
    assert "OCEM show as 1 / score" in str(result) and "OCEM" in result.to_frame().columns.name


@pytest.mark.parametrize(
    "other",
    [
        lambda data: pf.russell(F, data, orientation="output"),
        lambda data: pf.order_m(F, data, orientation="output"),
        lambda data: pf.revenue_efficiency(F, data, prices={"Energy": 9, "Length": 1, "Customers": 0.1}),
        lambda data: pf.metafrontier(F, data.assign(side=data.index % 2), group="side", orientation="output"),
        lambda data: pf.dea(F, data, orientation="output").bootstrap(20),
        lambda data: pf.second_stage(F + " | PerUndGr", data, orientation="output", replications=20),
        lambda data: pf.sbm(F, data, orientation="output"),
    ],
)
def test_every_kind_of_score_agrees_in_sign_with_dea(other, firms):
    assert pf.compare(pf.dea(F, firms), other(firms)).agreement.iloc[0, 1] > 0.3


def test_scores_that_run_one_way_stay_as_they_are(firms):
    dea = pf.dea(F, firms, orientation="output")
    table = pf.compare(dea, pf.ocem(F, firms)).to_frame()
    assert list(table) == ["DEA", "OCEM"] and table["DEA"].tolist() == dea.efficiency.tolist()


def test_the_best_and_the_mean_of_four(firms):
    f, data = "Energy + Length + Customers ~ CAPEX", firms.assign(CAPEX=firms["CAPEX"].where(firms.index != 3))
    with pytest.warns(pf.FrontierWarning, match="Left out"):
        fits = [pf.dea(f, data), pf.ocem(f, firms, orientation="input"), pf.sfa(f, firms), pf.stoned(f, firms)]
    result, scores = pf.compare(fits), np.array([fit.efficiency for fit in fits])
    assert list(result.to_frame()) == ["DEA", "OCEM", "SFA", "StoNED"] and "best_of" in result.tables()["efficiency"]
    assert_allclose(result.best_of, scores.max(axis=0))
    assert_allclose(result.mean_of, scores.mean(axis=0))


def test_the_best_of_output_scores_is_the_least(firms):
    vrs, crs = (pf.dea(F, firms, orientation="output", rts=rts) for rts in ("vrs", "crs"))
    assert_allclose(pf.compare(vrs, crs).best_of, vrs.efficiency)


def test_a_model_that_finds_no_inefficiency_is_pointed_out(firms):
    f = "Energy + Length + Customers ~ TOTEX"
    with pytest.warns(pf.FrontierWarning, match="sigma_u = 0"):
        assert "Every score of SFA is 1" in str(pf.compare(pf.dea(f, firms), pf.sfa(f, firms)))


def test_a_bootstrap_brings_its_corrected_scores_and_intervals(firms):
    draws = pf.dea(F, firms, orientation="output").bootstrap(50, method="smoothed")
    result = pf.compare(plain=pf.dea(F, firms), drawn=draws)
    assert_allclose(result.intervals, 1 / draws.to_frame()[["corrected", "high", "low"]].clip(lower=0))
    assert list(result.intervals) == ["drawn", "drawn low", "drawn high"]


def test_the_plot_names_the_largest_disagreement(firms):
    result = pf.compare(VRS=pf.dea(F, firms, id="firm"), CRS=pf.dea(F, firms, id="firm", rts="crs"))
    ax, table = result.plot(), result.to_frame()
    assert_allclose(ax.collections[0].get_offsets(), table)
    assert ax.texts[0].get_text() == str((table["VRS"] - table["CRS"]).idxmax())
