"""Workbooks in each format, and Stata files. Any warning that a test does not expect is an error."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from odf import opendocument, table, text

import pyfrontier as pf

pytestmark = pytest.mark.filterwarnings("error")
ROWS = [["region", "farm", "y", "x"], ["N", "A", 10, 2.5], ["", "B", 12, 3], ["S", "C", 9, 4], ["S", "D", 15, 5]]


def write_xlsx(path, rows, hidden=(), merged=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for number in hidden:
        book.active.row_dimensions[number].hidden = True
    if merged:
        book.active.merge_cells(f"A{merged}:A{merged + 1}")
    book.save(path)


def write_xls(path, rows, hidden=(), merged=None):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data", cell_overwrite_ok=True)
    for number, row in enumerate(rows):
        sheet.row(number).hidden = number + 1 in hidden
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    if merged:
        sheet.merge(merged - 1, merged, 0, 0)
    book.save(path)


def write_ods(path, rows, hidden=(), merged=None):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data")
    for number, row in enumerate(rows, 1):
        line = table.TableRow(visibility="collapse" if number in hidden else "visible")
        for column, value in enumerate(row):
            kind = {"valuetype": "string"} if isinstance(value, str) else {"valuetype": "float", "value": value}
            cell = table.TableCell(**kind, numberrowsspanned=2 if (number, column) == (merged, 0) else 1)
            cell.addElement(text.P(text=str(value)))
            line.addElement(cell)
        sheet.addElement(line)
    book.spreadsheet.addElement(sheet)
    book.save(str(path))


@pytest.fixture(params=[(".xlsx", write_xlsx), (".xls", write_xls), (".ods", write_ods)], ids=["xlsx", "xls", "ods"])
def workbook(request, tmp_path):
    ending, write = request.param

    def saved(*args, **options):
        write(tmp_path / f"book{ending}", *args, **options)
        return tmp_path / f"book{ending}"

    return saved


def test_a_table_away_from_the_corner(workbook):
    path = workbook([[""], [""], *(["", *row] for row in ROWS)])
    expected = {"farm": list("ABCD"), "y": [10, 12, 9, 15], "x": [2.5, 3, 4, 5]}
    assert pf.read(path, header=3, columns="C:E").to_dict("list") == expected
    assert pf.read(path, text="y")["y"].tolist() == ["10", "12", "9", "15"]
    with pytest.raises(pf.FrontierError, match="`encoding` does not apply"):
        pf.read(path, encoding="gbk")


def test_a_hidden_row_is_asked_about(workbook):
    path = workbook(ROWS, hidden=[4])
    with pytest.raises(pf.FrontierError, match=r'row 4 is hidden.*skip="4".*keep="4"'):
        pf.read(path)
    assert pf.read(path, skip="4")["farm"].tolist() == list("ABD")
    assert pf.read(path, keep="4")["farm"].tolist() == list("ABCD")


def test_a_filtered_sheet(workbook):
    path = workbook([["x", "y"], *([k, k + 0.5] for k in range(2, 42))], hidden=range(3, 42, 2))
    with pytest.raises(pf.FrontierError, match='skip="doubtful"'):
        pf.read(path)
    with pytest.warns(pf.FrontierWarning, match="hidden"):
        assert pf.read(path, skip="doubtful")["x"].tolist() == list(range(2, 42, 2))


def test_a_merged_label_fills_its_rows(workbook):
    with pytest.warns(pf.FrontierWarning, match="merged"):
        assert pf.read(workbook(ROWS, merged=2))["region"].tolist() == list("NNSS")


@pytest.mark.parametrize("hidden", [[], [9]])  # a hidden row changes the library that reads the sheet
def test_dates_and_durations(hidden, tmp_path):
    rows = [[k, datetime.date(2020, 1, k), datetime.timedelta(hours=10 * k), "#DIV/0!"] for k in (1, 2, 4)]
    write_xlsx(tmp_path / "book.xlsx", [["x", "day", "hours", "ratio"], *rows], hidden)
    read = pf.read(tmp_path / "book.xlsx")
    assert read["day"].dt.day.tolist() == [1, 2, 4]
    assert (read["hours"].dt.total_seconds() / 3600).tolist() == [10, 20, 40]
    assert read["ratio"].isna().all()


@pytest.mark.parametrize("corner", ["Z1000000", "XFD1048576"])
def test_a_stray_cell_far_away(corner, tmp_path):
    write_xlsx(path := tmp_path / "book.xlsx", ROWS)
    book = openpyxl.load_workbook(path)
    book.active[corner] = 7
    book.save(path)
    with pytest.warns(pf.FrontierWarning, match="is a note"):
        assert pf.read(path).shape == (4, 4)


def test_stata_numbers_stay_numbers(tmp_path):
    stored = pd.DataFrame({"staff": np.int8([1, 2, 3, 2, 100]), "group": ["a", "", "b", "a", "b"]})
    stored.to_stata(path := tmp_path / "f.dta", write_index=False, value_labels={"staff": {1: "10", 2: "No", 3: "No"}})
    with pytest.warns(pf.FrontierWarning, match='text="staff"'):
        read = pf.read(path)
    assert (read["staff"] * read["staff"]).tolist() == [1, 4, 9, 4, 10_000]
    assert read["group"].isna().tolist() == [False, True, False, False, False]
    assert pf.read(path, text="staff")["staff"].tolist() == ["10", "No", "No", "No", "100"]
