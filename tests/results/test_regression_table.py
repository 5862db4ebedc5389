import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

import pyfrontier as pf
from pyfrontier.inference.uncertainty import Wald


def regression(nobs=70, **terms):
    """Each term is a coefficient and its standard error."""
    coefficients, errors = np.array(list(terms.values())).T
    parts = {"_params": pd.Series(coefficients, list(terms)), "_uncertainty": Wald(np.diag(errors**2))}
    return pf.Regression(call="f()", nobs=nobs, _title="", _response="y", _efficiency=pd.Series([1.0]), **parts)


FIRST = regression(a=(0.17, 0.1), sigma=(3, 0.1))
SECOND = regression(1200, a=(-0.2, 0.1), b=(0.1, 0.1), tiny=(3e-5, 1e-5), sigma=(0, np.nan))


def test_the_table_as_a_journal_prints_it():
    expected = """\
                      (1)           (2)
a                0.170*       -0.200**
                (0.100)       (0.100)
b                              0.100
                              (0.100)
tiny                         0.00003***
                            (0.00001)
sigma            3.000***      0.000
                (0.100)
N                   70         1,200

Response: y.
Standard errors in parentheses. * p < 0.1, ** p < 0.05, *** p < 0.01"""
    printed = str(pf.compare(FIRST, SECOND)).split("Regressions:\n")[1]
    assert [line.split() for line in printed.splitlines()] == [line.split() for line in expected.splitlines()]
    assert len({line.rindex("0.") for line in printed.splitlines()[1:5]}) == 1


def test_another_style():
    table = pf.compare(first=FIRST, second=SECOND).formatted(digits=1, stars=[0.01, 0.05])
    assert table.to_frame().loc["a"].to_dict() == {"first": "0.2", "second": "-0.2*"}
    assert "* p < 0.05, ** p < 0.01" in str(table)
    with pytest.raises(pf.FrontierError, match="up to three p-values"):
        table.formatted(stars=[5, 1])


def test_a_long_table_is_never_cut_short():
    many = regression(**{f"x{k}": (1, 1) for k in range(30)})
    assert "x29" in str(pf.compare(many, many)) and "x29" in pf.compare(many, many)._repr_html_()


def test_a_papers_table_of_three_second_stages(tmp_path):
    rice = pf.load("rice").query("YEARDUM == 1")
    settings = ["EDYRS", "EDYRS + AGE", "EDYRS + AGE + BANRAT"]
    fits = [pf.second_stage(f"PROD ~ AREA + LABOR | {z}", rice, bias_replications=20) for z in settings]
    table = pf.compare(fits)
    for ending in ("tex", "html", "xlsx"):
        table.save(tmp_path / f"table.{ending}")

    book = openpyxl.load_workbook(tmp_path / "table.xlsx")
    rows = list(book.worksheets[0].values)
    assert [row[0] for row in rows[1::2]] == ["Intercept", "EDYRS", "AGE", "BANRAT", "N"]
    assert rows[-1][1:] == ("43", "43", "43") and "Standard errors" in str(list(book.worksheets[-1].values))
    for fit, coefficient, error in zip(fits, rows[3][1:], rows[4][1:], strict=True):
        assert float(coefficient.rstrip("*")) == pytest.approx(fit.params["EDYRS"], abs=5e-4)
        assert float(error.strip("()")) == pytest.approx(fit.bse["EDYRS"], abs=5e-4)
    latex, page = (tmp_path / "table.tex").read_text(), (tmp_path / "table.html").read_text()
    assert re.search(r"\\midrule\nN & 43", latex)
    assert all(rows[4][3].rstrip(")") in text and "Standard errors in parentheses" in text for text in (latex, page))


def test_stochastic_frontiers_keep_their_likelihoods_and_their_scores():
    fits = [pf.sfa(formula, pf.load("rice")) for formula in ("PROD ~ AREA", "PROD ~ AREA + LABOR")]
    table = pf.compare(fits)
    assert table.to_frame().loc["Log likelihood"].tolist() == [f"{fit.llf:.2f}" for fit in fits]
    assert table.scores.to_frame()["(2)"].tolist() == fits[1].efficiency.tolist()
    assert (table.best_of >= table.mean_of).all() and table.agreement.iloc[0, 1] > 0.8


@pytest.mark.filterwarnings("ignore::pyfrontier.FrontierWarning")
def test_a_frontier_without_coefficients_is_compared_by_its_scores():
    farms = pf.load("rice").query("YEARDUM == 1")
    assert len(pf.compare(pf.sfa("PROD ~ AREA", farms), pf.stoned("PROD ~ AREA", farms)).to_frame()) == 43
