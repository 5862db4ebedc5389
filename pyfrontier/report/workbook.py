"""Tables and pages as an Excel workbook. The users' words are text cells, never formulas."""

import datetime
import io
import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from pyfrontier.core.errors import LimitError
from pyfrontier.core.records import ABOUT_SHEET, UnitCount
from pyfrontier.report.flat import flattened, with_marked_gaps
from pyfrontier.report.names import sheet_names
from pyfrontier.report.summary import Summary
from pyfrontier.report.tables import decimals, display_width

MOST_ROWS, MOST_COLUMNS = 2**20 - 1, 2**14  # Excel's, less a row for the header
MOST_PAGES = 2000  # Excel takes minutes to open more sheets than this
LINE = 95  # characters of prose that fit across a printed page
SCIENTIFIC = "0.000E+00"
WIDTHS = 10, 45  # the least and the most for a column, in characters


def workbook_bytes(tables: Mapping[str, pd.DataFrame], about: Summary, pages: Sequence[Summary] = ()) -> bytes:
    """A sheet for each table, one that records the call, and then one for each page."""
    from openpyxl import Workbook

    _check_size(tables, pages)
    book, file = Workbook(write_only=True), io.BytesIO()
    names = iter(sheet_names([*tables, ABOUT_SHEET, *(page.title for page in pages)]))
    for table in tables.values():
        _write_table(book.create_sheet(next(names)), with_marked_gaps(flattened(table)))
    _write_about(book.create_sheet(next(names)), about)
    for page in pages:
        _write_page(book.create_sheet(next(names)), page)
    book.save(file)
    return file.getvalue()


def _check_size(tables: Mapping[str, pd.DataFrame], pages: Sequence[Summary]) -> None:
    for name, table in tables.items():
        rows, columns = len(table), table.shape[1] + table.index.nlevels
        if rows > MOST_ROWS or columns > MOST_COLUMNS:
            raise LimitError(
                f"A worksheet cannot hold the {rows:,} rows and {columns:,} columns of the table {name!r}. Save it as "
                f".csv with table={name!r}."
            )
    if len(pages) > MOST_PAGES:
        raise LimitError(f"A workbook takes {MOST_PAGES:,} pages, and there are {len(pages):,}. Save them to a folder.")


def _write_table(sheet: Any, table: pd.DataFrame) -> None:
    _set_up(sheet, _widths(table))
    sheet.freeze_panes, sheet.print_title_rows = "B2", "1:1"
    _append_table(sheet, table)
    sheet.close()  # each open sheet holds a temporary file


def _write_about(sheet: Any, about: Summary) -> None:
    version = import_module("pyfrontier").__version__
    rows: list[tuple[str, object]] = [("pyfrontier", version), ("Result", about.title)]
    for label, fact in about.facts.items():
        rows.append((label, str(fact)))
        if isinstance(fact, UnitCount):
            rows += [("Dropped for a missing value", unit) for unit in fact.dropped]
    rows += [("Note", note) for note in about.notes]
    _set_up(sheet, [max(len(label) for label, _ in rows) + 2, LINE])
    for label, value in rows:
        sheet.append([_styled(sheet, label, bold=True), _styled(sheet, value, wrap=True)])
    sheet.close()


def _write_page(sheet: Any, page: Summary) -> None:
    tables = {title: flattened(table) for title, table in page.tables.items()}
    widths = pd.DataFrame([_widths(table) for table in tables.values()]).max().tolist()
    _set_up(sheet, widths)
    sheet.sheet_view.showGridLines = False
    sheet.append([_styled(sheet, page.title, bold=True, size=14)])
    _append_prose(sheet, page.opening)
    for title, table in tables.items():
        sheet.append([])
        sheet.append([_styled(sheet, title, bold=True, size=12)])
        _append_table(sheet, table, by_cell=True)
    _append_prose(sheet, page.notes)
    sheet.close()


def _set_up(sheet: Any, widths: Iterable[float]) -> None:
    """The columns' widths, and a printout that is one page wide."""
    from openpyxl.utils import get_column_letter

    for place, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(place)].width = width
    sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0


def _append_prose(sheet: Any, paragraphs: Iterable[str]) -> None:
    """A row for each line, since a cell's text runs on over its empty neighbours but does not wrap across them."""
    for paragraph in paragraphs:
        sheet.append([])
        for line in textwrap.wrap(paragraph, LINE):
            sheet.append([_styled(sheet, line)])


def _append_table(sheet: Any, table: pd.DataFrame, by_cell: bool = False) -> None:
    """Numbers share a format with their column, or `by_cell` have one that suits their own size."""
    from openpyxl.cell import WriteOnlyCell

    sheet.append([_styled(sheet, name, bold=True, right=_is_numeric(column)) for name, column in table.items()])
    # A row is written out as it is appended, so one cell with its format serves a whole column.
    cells = [WriteOnlyCell(sheet) for _ in table.columns]
    for cell, (_, column) in zip(cells, table.items(), strict=True):
        cell.number_format = _number_format(_fractions(column))
    for row in zip(*(_stored_values(column) for _, column in table.items()), strict=True):
        for cell, value in zip(cells, row, strict=True):
            _fill(cell, value)
            if by_cell and isinstance(value, float):
                cell.number_format = _number_format(np.abs([value]))
        sheet.append(cells)


def _styled(
    sheet: Any, value: object, bold: bool = False, size: int = 11, right: bool = False, wrap: bool = False
) -> Any:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font

    cell = WriteOnlyCell(sheet)
    _fill(cell, _worksheet_text(str(value)))
    if bold:
        cell.font = Font(name="Calibri", bold=True, size=size)
    cell.alignment = Alignment(horizontal="right" if right else "left", vertical="top", wrap_text=wrap)
    return cell


def _fill(cell: Any, value: object) -> None:
    cell.value = value
    if isinstance(value, str):
        cell.data_type = "s"  # openpyxl takes "=..." for a formula and "#N/A" for an error


def _stored_values(column: pd.Series) -> list[object]:
    """A worksheet keeps 15 digits, so a column with longer whole numbers, which are ids, becomes text."""
    values = column.astype(object).where(column.notna(), None).tolist()
    if any(isinstance(value, int) and abs(value) >= 10**15 for value in values):
        values = [value if value is None else str(value) for value in values]
    return [_stored(value) for value in values]


def _stored(value: object) -> object:
    """A worksheet has no infinity and no time zones."""
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    is_plain_date = isinstance(value, datetime.date) and getattr(value, "tzinfo", None) is None
    if value is None or is_plain_date or isinstance(value, int | np.number | np.bool_):
        return value
    return _worksheet_text(str(value))


def _worksheet_text(word: str) -> str:
    """Control characters in the format's own escapes, such as _x000D_, because XML would refuse or change them."""
    forbidden = "[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
    return re.sub(forbidden, lambda match: f"_x{ord(match[0]):04X}_", word)


def _is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "fiu" or len(_fractions(column)) > 0


def _fractions(column: pd.Series) -> np.ndarray:
    """The sizes of a column's finite floats, which may stand among marks for gaps."""
    if column.dtype.kind == "f":
        values = column.to_numpy(float, na_value=np.nan)
    else:
        values = np.array([value for value in column.tolist() if isinstance(value, float)])
    return np.abs(values[np.isfinite(values)])


def _number_format(sizes: np.ndarray) -> str:
    """Whole numbers may be ids or years, so only floats get a mark for thousands."""
    if not sizes.any():
        return "General"
    if not 1e-2 <= np.median(sizes[sizes > 0]) < 1e15:
        return SCIENTIFIC
    return ("#,##0." + "0" * decimals(sizes)).rstrip(".")


def _widths(table: pd.DataFrame) -> list[float]:
    widths = []
    for name, column in table.items():
        if _number_format(sizes := _fractions(column)) == SCIENTIFIC:
            longest = len(SCIENTIFIC) + 2
        elif len(sizes):
            longest = len(f"-{sizes.max():,.{decimals(sizes)}f}")
        else:
            longest = max((display_width(str(value)) for value in column.drop_duplicates().tolist()), default=0)
        widths.append(float(np.clip(max(longest, 1.1 * display_width(str(name))) + 2, *WIDTHS)))
    return widths
