"""From a workbook to the cells of one sheet."""

import datetime
import io
from collections.abc import Mapping

import pandas as pd

from pyfrontier.core.errors import FileError, OptionError, listing, suggestion
from pyfrontier.core.records import ABOUT_SHEET
from pyfrontier.files.grid import TEXT, Grid
from pyfrontier.files.sheets import Sheet, open_sheets


def read_workbook(content: bytes, file: str, sheet: str | int | None) -> Grid:
    sheets = open_sheets(io.BytesIO(content))
    if sheet is None and ABOUT_SHEET in sheets:
        sheet = 0
    if sheet is None:
        return _grid(_only_table({name: load() for name, load in sheets.items()}, file), file)
    return _grid(sheets[_sheet_name(sheet, list(sheets), file)](), file)


def _sheet_name(sheet: str | int, names: list[str], file: str) -> str:
    """A whole number is a position. Text is a name or, failing that, a position, as the command line gives it."""
    is_position = str(sheet).isdecimal() and int(sheet) < len(names)
    if str(sheet) in names and (isinstance(sheet, str) or not is_position):
        return str(sheet)
    if is_position:
        return names[int(sheet)]
    raise OptionError(f"{file} has no sheet {sheet!r}. {suggestion(sheet, names)}")


def _only_table(sheets: Mapping[str, Sheet], file: str) -> Sheet:
    def table_rows(name: str) -> int:
        return sum(len(row) > 1 for row in sheets[name].rows.values())

    tables = [name for name in sheets if table_rows(name) > 2]
    tables = [name for name in tables if sheets[name].is_visible] or tables
    if len(tables) > 1:
        raise FileError(
            f'{file} has tables on several sheets: {listing(tables, 20)}. Choose one, as with sheet="{tables[0]}".'
        )
    if tables:
        return sheets[tables[0]]
    return sheets[max(sheets, key=lambda name: (table_rows(name), len(sheets[name].rows)))]


def _grid(sheet: Sheet, file: str) -> Grid:
    """Only the rows and columns that hold something, so that a stray cell far away costs nothing."""
    merged = _fill_merged_cells(sheet)
    rows = sorted(sheet.rows)
    cells, stored = {}, {}
    for column in sorted(set().union(*sheet.rows.values())):
        values = [_value(sheet.rows[row].get(column, "")) for row in rows]
        cells[column] = pd.array([str(value).strip() for value in values], dtype=TEXT)
        stored[column] = [None if isinstance(value, str) else value for value in values]
    return Grid(
        file,
        pd.DataFrame(cells, index=rows),
        pd.DataFrame(stored, index=rows, dtype=object),
        hidden=frozenset(sheet.hidden),
        merged=frozenset(merged),
    )


def _fill_merged_cells(sheet: Sheet) -> set[int]:
    """Repeat the value of a cell in each row that it spans, and return those rows."""
    changed = set()
    for column, top, bottom in sheet.merged:
        if column in sheet.rows.get(top, {}):
            for row in range(top + 1, bottom + 1):
                if row in sheet.rows:
                    sheet.rows[row][column] = sheet.rows[top][column]
                    changed.add(row)
    return changed


def _value(cell: object) -> object:
    """Workbooks store whole numbers as floats, and the libraries give dates and durations two types each."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell
    if type(cell) is datetime.date:
        return datetime.datetime(cell.year, cell.month, cell.day)
    if isinstance(cell, datetime.time):
        return datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    return cell
