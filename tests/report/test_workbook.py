import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf

F = "Energy + Length + Customers ~ OPEX + CAPEX"


def test_a_sheet_for_each_table_and_one_for_the_call(firms, tmp_path):
    firms["OPEX"] = firms["OPEX"].where(firms["firm"] > 8)
    with pytest.warns(pf.FrontierWarning):
        fit = pf.dea(F, firms, id="firm")
    fit.save(path := tmp_path / "study.xlsx")
    book = openpyxl.load_workbook(path)
    assert book.sheetnames[:6] == ["scores", "peers", "targets", "slacks", "multipliers", "scale"]
    assert_allclose(pf.read(path)["efficiency"], fit.efficiency)
    for name in ("targets", "slacks", "multipliers"):
        assert_allclose(pf.read(path, sheet=name).set_index("firm"), getattr(fit, name))
        assert book[name].freeze_panes == "B2" and book[name].column_dimensions["B"].width >= 10
    assert (book["scores"]["B20"].number_format, book["scores"]["A20"].number_format) == ("#,##0.0000", "General")
    about = list(book["about this result"].values)
    assert ("pyfrontier", pf.__version__) in about and ("Call", fit.call) in about
    assert [unit for label, unit in about if label.startswith("Dropped")] == list("12345678")


def test_the_tables_of_a_panel_say_which_period(tmp_path):
    plants = pf.load("plants")
    tables = pf.sbm("power ~ capacity + fuel", plants, id="plant", by="year").tables()
    assert tables["targets"]["year"].tolist() == plants["year"].tolist()
    assert tables["peers"]["year"].tolist() == plants["year"][tables["peers"]["peer_row"]].tolist()
    assert tables["group_means"].index.tolist() == [2018, 2019, 2020, 2021, 2022]


def test_a_table_that_the_data_do_not_allow_is_explained(tmp_path):
    pf.dea("y ~ x", {"x": [1, 2, 4], "y": [-1, 3, 2]}).save(path := tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(path)
    assert "targets" in book.sheetnames and "scale" not in book.sheetnames
    assert any("no table of scale" in text for _, text in book["about this result"].values)


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".json", ".tex", ".html"])
def test_one_table_alone(ending, tmp_path):
    fit = pf.dea("y ~ x", {"name": ["Ash", "Elm"], "x": [2, 4], "y": [2, 2]}, id="name")
    fit.save(path := tmp_path / f"peers{ending}", table="peers")
    assert "weight" in (list(pf.read(path)) if ending == ".xlsx" else path.read_text())
    with pytest.raises(pf.FrontierError, match="Did you mean 'peers'"):
        fit.save(path, table="peer")


def test_a_web_page_holds_every_table_whole(firms, tmp_path):
    fit = pf.dea(F, firms, id="firm")
    fit.save(path := tmp_path / "study.html")
    page = path.read_text()
    assert "more rows" not in page
    assert page.count("<tr>") == sum(len(table) + 1 for table in fit.tables().values())


def test_latex_breaks_long_tables_and_splits_wide_ones(tmp_path):
    names = [f"input_number_{k}" for k in range(12)]
    data = pd.DataFrame(np.random.default_rng(0).uniform(1e5, 1e6, (60, 13)), columns=["y", *names])
    pf.dea("y ~ .", data).save(path := tmp_path / "targets.tex", table="targets")
    panels = re.findall(r"\\begin\{longtable\}\{(\w+)\}", path.read_text())
    assert len(panels) > 1 and sum(panel.count("r") for panel in panels) == 13
