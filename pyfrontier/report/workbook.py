"""Tables and pages as an Excel workbook. The users' words are text cells, never formulas."""

import datetime
import io
import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyfrontier.core.errors import LimitError
from pyfrontier.core.records import ABOUT_SHEET, UnitCount
from pyfrontier.report.flat import flattened, with_marked_gaps
from pyfrontier.report.names import sheet_names
from pyfrontier.report.summary import Summary
from pyfrontier.report.tables import decimals, display_width, typical_size

MOST_ROWS, MOST_COLUMNS = 2**20 - 1, 2**14  # Excel's, less a row for the header
MOST_PAGES = 2000  # Excel takes minutes to open more sheets than this
LINE = 95  # characters of prose that fit across a printed page
SCIENTIFIC = "0.000E+00"
NARROWEST, WIDEST = 10, 45  # a column, in characters
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Column(NamedTuple):
    name: str
    values: list[object]  # as the worksheet stores them
    sizes: list[float]  # the absolute values of its floats
    has_numbers: bool


def workbook_bytes(tables: Mapping[str, pd.DataFrame], about: Summary, pages: Sequence[Summary] = ()) -> bytes:
    """A sheet for each table, one that records the call, and then one for each page."""
    from openpyxl import Workbook

    _check_size(tables, pages)
    book, file = Workbook(write_only=True), io.BytesIO()
    _add_styles(book)
    names = iter(sheet_names([*tables, ABOUT_SHEET, *(page.title for page in pages)]))
    for table in tables.values():
        _write_table(book.create_sheet(next(names)), _columns(with_marked_gaps(flattened(table))))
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


def _write_table(sheet: Any, columns: Sequence[Column]) -> None:
    _set_up(sheet, map(_width, columns))
    sheet.freeze_panes, sheet.print_title_rows = "B2", "1:1"
    _append_table(sheet, columns)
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
        sheet.append([_text_cell(sheet, label, "heading"), _text_cell(sheet, value, "wrapped")])
    sheet.close()


def _write_page(sheet: Any, page: Summary) -> None:
    tables = {title: _columns(flattened(table)) for title, table in page.tables.items()}
    _set_up(sheet, map(max, zip_longest(*(map(_width, columns) for columns in tables.values()), fillvalue=0)))
    sheet.sheet_view.showGridLines = False
    sheet.append([_text_cell(sheet, page.title, "page title")])
    _append_prose(sheet, page.opening)
    for title, columns in tables.items():
        sheet.append([])
        sheet.append([_text_cell(sheet, title, "table title")])
        _append_table(sheet, columns, by_cell=True)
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
            sheet.append([_text_cell(sheet, line)])


def _append_table(sheet: Any, columns: Sequence[Column], by_cell: bool = False) -> None:
    """Numbers share a format with their column, or `by_cell` have one that suits their own size."""
    from openpyxl.cell import WriteOnlyCell

    sheet.append(
        [_text_cell(sheet, each.name, "number heading" if each.has_numbers else "heading") for each in columns]
    )
    # A row is written out as it is appended, so one cell with its format serves a whole column.
    cells = [WriteOnlyCell(sheet) for _ in columns]
    for cell, column in zip(cells, columns, strict=True):
        cell.number_format = _number_format(column.sizes)
    for row in zip(*(column.values for column in columns), strict=True):
        for cell, value in zip(cells, row, strict=True):
            _fill(cell, value)
            if by_cell and isinstance(value, float):
                cell.number_format = _number_format([abs(value)])
        sheet.append(cells)


def _add_styles(book: Any) -> None:
    from openpyxl.styles import Alignment, Font, NamedStyle

    def add(name: str, size: int = 11, bold: bool = True, **alignment: Any) -> None:
        book.add_named_style(NamedStyle(name, Font("Calibri", size, bold), alignment=Alignment(**alignment)))

    add("page title", 14)
    add("table title", 12)
    add("heading", vertical="top")
    add("number heading", horizontal="right")
    add("wrapped", bold=False, vertical="top", wrap_text=True)


def _text_cell(sheet: Any, text: object, style: str | None = None) -> Any:
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(sheet)
    _fill(cell, _worksheet_text(str(text)))
    if style is not None:
        cell.style = style
    return cell


def _fill(cell: Any, value: object) -> None:
    cell.value = value
    if isinstance(value, str):
        cell.data_type = "s"  # openpyxl takes "=..." for a formula and "#N/A" for an error


def _columns(table: pd.DataFrame) -> list[Column]:
    cells = table.astype(object).to_numpy(copy=True)
    cells[pd.isna(cells)] = None
    return list(map(_column, table.columns, cells.T.tolist()))


def _column(name: str, values: list[object]) -> Column:
    """A worksheet keeps 15 digits, so a column with longer whole numbers, which are ids, becomes text."""
    if any(isinstance(value, int) and abs(value) >= 10**15 for value in values):
        values = [value if value is None else str(value) for value in values]
    values = [_stored(value) for value in values]
    sizes = [abs(value) for value in values if isinstance(value, float)]
    return Column(name, values, sizes, has_numbers=any(type(value) in (int, float) for value in values))


def _stored(value: object) -> object:
    """A worksheet has no infinity and no time zones."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    is_plain_date = isinstance(value, datetime.date) and getattr(value, "tzinfo", None) is None
    if value is None or is_plain_date or isinstance(value, int | np.number | np.bool_):
        return value
    return _worksheet_text(str(value))


def _worksheet_text(word: str) -> str:
    """Control characters in the format's own escapes, such as _x000D_, because XML would refuse or change them."""
    return NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", word)


def _number_format(sizes: Sequence[float]) -> str:
    """Whole numbers may be ids or years, so only floats get a mark for thousands."""
    if not any(sizes):
        return "General"
    if not 1e-2 <= typical_size(sizes) < 1e15:
        return SCIENTIFIC
    return ("#,##0." + "0" * decimals(sizes)).rstrip(".")


def _width(column: Column) -> float:
    if _number_format(column.sizes) == SCIENTIFIC:
        longest = len(SCIENTIFIC) + 2
    elif column.sizes:
        longest = len(f"-{max(column.sizes):,.{decimals(column.sizes)}f}")
    else:
        longest = max((display_width(str(value)) for value in set(column.values)), default=0)
    return min(max(longest + 2, 1.1 * display_width(column.name) + 2, NARROWEST), WIDEST)
