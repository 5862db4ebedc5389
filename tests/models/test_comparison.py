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
