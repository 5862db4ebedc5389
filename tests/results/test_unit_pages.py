import os

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pyfrontier as pf
from pyfrontier.report.names import file_names, sheet_names
from tests.calls import DATA, STATIC, call

F = "Energy + Length + Customers ~ OPEX + CAPEX"
NAMES = [
    "=SUM(A1)",
    "<b>R&D</b>",
    "../../up",
    "a/b",
    "A\\B",
    "'quoted'",
    "CON",
    "index",
    "scores",
    "x" * 300,
    "History",
]


def test_a_page_has_the_fits_own_numbers(firms):
    fit = pf.dea(F, firms, id="firm")
    intervals = fit.bootstrap(50, level=0.9)
    (page,) = fit.report(3, bootstrap=intervals).pages
    variables, peers = page.tables.values()
    assert_allclose(variables["target"].astype(float), fit.targets.loc[3])
    assert_allclose(variables["actual"].astype(float), firms.set_index("firm").loc[3, variables.index])
    expected = fit.peers.query("unit == 3").sort_values("weight", ascending=False)
    assert peers.index.tolist() == [f"firm {peer}" for peer in expected["peer"]]
    assert_allclose(peers["weight"], expected["weight"])
    text, rank = " ".join(page.opening), (fit.efficiency > fit.efficiency[3]).sum() + 1
    assert f"ranks {rank} of 89" in text and f"{1 - fit.efficiency[3]:.0%} less" in text
    assert f"between {intervals.low[3]:.3g} and {intervals.high[3]:.3g}, with 90%" in text
    with pytest.raises(pf.FrontierError, match="of other scores"):
        pf.dea(F, firms, id="firm", rts="crs").report(3, bootstrap=intervals)


@pytest.mark.filterwarnings("ignore::pyfrontier.FrontierWarning")
@pytest.mark.parametrize("function", STATIC, ids=lambda function: function.__name__)
def test_every_measure_has_a_page_for_each_period(function):
    fit = call(function, id="firm", by="year")
    report = fit.report("5", bootstrap=False)
    assert sorted(page.title for page in report.pages) == ["firm 5, year 2020", "firm 5, year 2021"]
    assert all(" of 24" in page.opening[1] for page in report.pages)
    assert len(fit.report(bootstrap=False).pages) == len(DATA)


def test_output_scores_rank_the_other_way():
    fit = pf.dea("y ~ x", {"x": [1, 1, 1, 1], "y": [4, 4, 2, 1]}, orientation="output")
    assert "300% more of each output (y)" in (text := " ".join(str(fit.report(3, bootstrap=False)).split()))
    assert "ranks 4 of 4" in text and "ranks 1 of 4, level with 1 other." in str(fit.report(0, bootstrap=False))


def test_a_unit_that_is_missing_or_was_dropped():
    with pytest.warns(pf.FrontierWarning):
        fit = pf.dea("y ~ x", {"name": ["Ash", "Elm", "Oak"], "x": [1, None, 2], "y": [1, 1, 1]}, id="name")
    assert "Oak has a score of 0.5" in str(fit.report("Oak"))
    with pytest.raises(pf.FrontierError, match="Did you mean 'Oak'"):
        fit.report("Oka")
    with pytest.raises(pf.FrontierError, match="Elm was left out"):
        fit.report("Elm")


def test_a_regulators_workbook_and_folder_keep_names_as_text(tmp_path):
    data = pd.DataFrame({"name": NAMES, "x": np.arange(len(NAMES)) + 1.0, "y": 1.0})
    fit = pf.dea("y ~ x", data, id="name")
    report = fit.report(bootstrap=False)
    report.save(tmp_path / "firms.xlsx")
    book = openpyxl.load_workbook(tmp_path / "firms.xlsx")
    assert book.sheetnames[: len(fit.tables())] == list(fit.tables())
    assert [sheet["A1"].value for sheet in book.worksheets[-len(NAMES) :]] == NAMES
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    report.save(tmp_path / "pages")
    assert sorted(os.listdir(tmp_path)) == ["firms.xlsx", "pages"]
    pages = [file.read_text() for file in (tmp_path / "pages").iterdir()]
    assert len(pages) == len(NAMES) + 1 and not any("<b>R" in page for page in pages)


@given(st.lists(st.text("aA'/:. (2)é\n😀", max_size=40), max_size=8))
def test_names_of_sheets_and_files_are_legal_and_distinct(titles):
    for names in (sheets := sheet_names(titles * 2), files := file_names(titles * 2)):
        assert len({name.casefold() for name in names}) == 2 * len(titles)
    assert all(len(name.encode("utf-16-le")) <= 62 and name == name.strip("'") for name in sheets)
    assert not set("".join(sheets)) & set("/:\n") and not set("".join(files)) & set("/:.\n")
