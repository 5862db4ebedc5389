"""Ids that repeat, in the verbs that are not about change over time."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf

PLANTS, F, KEYS = pf.load("plants"), "power ~ capacity + fuel", {"id": "plant", "by": "year"}


@pytest.mark.parametrize("rows", [PLANTS.sort_values(["plant", "year"], ascending=[True, False]), PLANTS[::-1][:100]])
def test_compare_matches_rows_by_id_and_period(rows):
    table = pf.compare(a=pf.dea(F, PLANTS, **KEYS), b=pf.dea(F, rows, **KEYS)).to_frame()
    for name, data in (("a", PLANTS), ("b", rows)):
        own = data.assign(score=pf.dea(F, data, by="year").efficiency).set_index(["plant", "year"])["score"]
        assert_allclose(table.loc[own.index, name], own)


def test_compare_keeps_a_bootstraps_intervals_with_their_rows():
    bootstrap = pf.dea(F, PLANTS[::-1], **KEYS).bootstrap(20)
    both = pf.compare(pf.dea(F, PLANTS, **KEYS), bootstrap)
    assert list(both.to_frame()) == ["DEA", "DEA bootstrap"] and "by='year').bootstrap()" in str(both)
    assert both.intervals.loc[("P24", 2022), "DEA bootstrap low"] == bootstrap.low.iloc[0]


def test_compare_takes_the_efficiency_of_a_metafrontiers_bootstrap():
    fit = pf.metafrontier(F, PLANTS.assign(late=PLANTS["year"] > 2019), group="late")
    table = pf.compare(fit=fit, corrected=fit.bootstrap(20)).to_frame()
    assert (table["corrected"] <= table["fit"]).all()


def test_the_tables_of_a_panel_sfa_say_which_period():
    tables = pf.sfa("PROD ~ AREA + LABOR", rice := pf.load("rice"), id="FMERCODE", time="YEARDUM").tables()
    assert all(tables[name]["YEARDUM"].tolist() == rice["YEARDUM"].tolist() for name in ("units", "elasticities"))


def test_one_mistyped_id_makes_no_panel(firms):
    with pytest.raises(pf.FrontierError, match=r"repeat only for unit 61.*panel='pooled'"):
        pf.sfa("Energy ~ OPEX", firms.assign(firm=firms["firm"].replace({3: 61})), id="firm")


def test_pooled_periods_get_a_warning():
    with pytest.warns(pf.FrontierWarning, match="ids in 'plant' repeat.*by="):
        pf.network(["fuel ~ capacity", "power ~ fuel"], PLANTS, id="plant")
    with pytest.warns(pf.FrontierWarning) as caught:
        pf.stoned("power ~ fuel", PLANTS[:40], id="plant")
    assert any("ids in 'plant' repeat" in str(warning.message) for warning in caught)


def test_a_group_of_one_is_refused():
    with pytest.raises(pf.FrontierError, match="Only one unit has 'c' in 'kind'"):
        pf.group_test(F, PLANTS[:21].assign(kind=np.r_[["a", "b"] * 10, ["c"]]), group="kind")
