"""What the workbook formats hold, in one shape. calamine gives the values, but it does not tell of hidden rows."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from xml.etree import ElementTree

from pyfrontier.files.grid import column_number

ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class Sheet:
    """Rows and columns are numbered from 1."""

    is_visible: bool
    rows: dict[int, dict[int, object]] = field(default_factory=dict)  # the filled cells, by row and then by column
    hidden: set[int] = field(default_factory=set)  # rows
    merged: list[tuple[int, int, int]] = field(default_factory=list)  # the first column, top row and bottom row


def open_sheets(file: io.BytesIO) -> dict[str, Callable[[], Sheet]]:
    """For each worksheet's name, a function that loads it."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    book = CalamineWorkbook.from_filelike(file)
    parts = zipfile.ZipFile(file).namelist() if file.getvalue().startswith(b"PK") else []
    if not parts:
        load = partial(_xls_sheet, book, file)
    elif "content.xml" in parts:
        load = partial(_ods_sheet, book, file)
    elif _needs_openpyxl(zipfile.ZipFile(file)):
        load = partial(_openpyxl_sheet, _openpyxl_book(file))
    else:
        load = partial(_calamine_sheet, book)
    return {
        sheet.name: partial(load, sheet.name) for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
    }


def _calamine_sheet(book: Any, name: str, with_merged_cells: bool = True) -> Sheet:
    from python_calamine import SheetVisibleEnum

    source = book.get_sheet_by_name(name, load_merged_cells=with_merged_cells)
    sheet = Sheet(book.sheets_metadata[book.sheet_names.index(name)].visible == SheetVisibleEnum.Visible)
    if source.start is None:
        return sheet
    first_column = source.start[1] + 1
    for number, row in enumerate(source.iter_rows(), 1):
        if row.count("") < len(row):
            sheet.rows[number] = {column: cell for column, cell in enumerate(row, first_column) if cell != ""}
    if with_merged_cells:
        sheet.merged = [(left + 1, top + 1, bottom + 1) for (top, left), (bottom, _) in source.merged_cell_ranges]
    return sheet


def _needs_openpyxl(archive: zipfile.ZipFile) -> bool:
    """Whether an .xlsx file has hidden rows, or a range that is mostly empty, for which calamine would take gigabytes.

    openpyxl copes with both, but it is ten times slower on a full sheet.
    """
    for part in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part):
            xml = archive.read(part)
            if b"hidden=" in xml and re.search(rb"""row\s[^>]*hidden=["'](1|true)""", xml):
                return True
            if _cells_in_range(xml) > max(len(xml), 1_000_000):
                return True
    return False


def _cells_in_range(xml: bytes) -> int:
    """From the range that a worksheet states or, since some programs state none, from its last cell."""
    stated = re.findall(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"', xml[:5000])
    last = re.findall(rb' r="([A-Z]+)(\d+)"', xml[-100_000:])[-1:]
    return max((column_number(letters.decode()) * int(row) for letters, row in stated + last), default=0)


def _openpyxl_book(file: io.BytesIO) -> Any:
    import openpyxl

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it could not save again
        return openpyxl.load_workbook(file, data_only=True, keep_links=False)


def _openpyxl_sheet(book: Any, name: str) -> Sheet:
    from openpyxl.utils.escape import unescape

    source = book[name]
    sheet = Sheet(source.sheet_state == "visible")
    for (row, column), cell in source._cells.items():  # the public iterators create every empty cell in the range
        if cell.value not in (None, "") and cell.data_type != "e":
            sheet.rows.setdefault(row, {})[column] = unescape(cell.value) if cell.data_type == "s" else cell.value
    sheet.hidden = {number for number, row in source.row_dimensions.items() if row.hidden}
    sheet.merged = [(cells.min_col, cells.min_row, cells.max_row) for cells in source.merged_cells.ranges]
    return sheet


def _xls_sheet(book: Any, file: io.BytesIO, name: str) -> Sheet:
    import xlrd

    sheet = _calamine_sheet(book, name)
    formats = xlrd.open_workbook(
        file_contents=file.getvalue(), formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
    )
    sheet.hidden = {number + 1 for number, row in formats.sheet_by_name(name).rowinfo_map.items() if row.hidden}
    return sheet


def _ods_sheet(book: Any, file: io.BytesIO, name: str) -> Sheet:
    sheet = _calamine_sheet(book, name, with_merged_cells=False)
    document = ElementTree.fromstring(zipfile.ZipFile(file).read("content.xml"))
    table = next(table for table in document.iter(ODS_TABLE + "table") if table.get(ODS_TABLE + "name") == name)
    number = 1
    for row in table.iter(ODS_TABLE + "table-row"):
        repeats = int(row.get(ODS_TABLE + "number-rows-repeated", 1))
        if row.get(ODS_TABLE + "visibility", "visible") != "visible":
            sheet.hidden.update(range(number, number + repeats))
        column = 1
        for cell in row:
            if (height := int(cell.get(ODS_TABLE + "number-rows-spanned", 1))) > 1:
                sheet.merged.append((column, number, number + height - 1))
            column += int(cell.get(ODS_TABLE + "number-columns-repeated", 1))
        number += repeats
    return sheet
