"""From a file to a DataFrame."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from os import PathLike
from pathlib import Path

import pandas as pd

from pyfrontier.core.checks import check_choice
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import FileError, FrontierError, OptionError, listing, warn
from pyfrontier.files.cells import tidy, typed
from pyfrontier.files.layout import find_table
from pyfrontier.files.totals import without_totals

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SEPARATORS = "\t;|,"  # the comma last, because it may be a decimal mark


@entry_point
def read(
    path: str | PathLike[str],
    *,
    sheet: str | int | None = None,
    header: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    text: Collection[str] = (),
) -> pd.DataFrame:
    """Read a table from a CSV, TSV, Excel, Stata or Parquet file.

    The separator, the decimal mark and the header's row are found from the file. Titles, empty rows and stray spaces
    are skipped, and so, with a warning, are totals, footnotes and a row of measurement units.
    Identifiers such as 007 stay as typed.

    Parameters
    ----------
    path : path
        Its ending tells the format. An unknown ending is read as delimited text.
    sheet : str or int, optional
        Its name, or its position from 0. Needed if a workbook has several tables.
    header : int, optional
        The header's row, counted from 1 as a spreadsheet does. Needed if most column names are numbers.
    decimal : {".", ","}, optional
        Needed if no number in the file settles what 1,234 means.
    encoding : str, optional
        Needed for text in anything but UTF-8, UTF-16 and Windows-1252.
    text : list of str
        Columns to keep as typed, even if they look like numbers.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "farms.csv")
    ...     _ = path.write_text("Farms, 2024\\n\\nfarm;land\\n007;1,5\\n")
    ...     pf.read(path).to_dict("list")
    {'farm': ['007'], 'land': [1.5]}
    """
    if not isinstance(path, str | PathLike):
        raise OptionError(f"pf.read takes the path of a file, not a {type(path).__name__}.")
    path, ending = Path(path).expanduser(), Path(path).suffix.lower()
    text = [text] if isinstance(text, str) else text
    if decimal is not None:
        check_choice("decimal", decimal, (".", ","))
    if not path.is_file():
        raise FileError(f"There is no file {path}.")
    try:
        if ending in (".dta", ".parquet", ".pq"):
            return _stored_frame(pd.read_stata(path) if ending == ".dta" else pd.read_parquet(path))
        rows, usual = (_sheet_rows(path, sheet), None) if ending in WORKBOOKS else _text_rows(path, encoding)
    except FrontierError:
        raise
    except Exception as error:  # each library has its own errors for a damaged or mislabelled file
        raise FileError(f"Cannot read {path} as a {ending or 'text'} file: {error}") from error
    table, notes = find_table(rows, path.name, header, has_commas=usual is not None)
    table, totals = without_totals(typed(table, decimal, usual, text))
    if notes + totals:
        warn(f"Left out rows of {path.name} that hold no unit's data: {listing(map(repr, totals + notes))}.")
    return table


def _stored_frame(table: pd.DataFrame) -> pd.DataFrame:
    table = table.reset_index(drop=not any(table.index.names) or any(name in table for name in table.index.names))
    for name in table.select_dtypes("float32"):  # Stata's default type: take the decimals that it stands for
        table[name] = table[name].to_numpy().astype(str).astype(float)
    return table.rename(columns=lambda name: tidy(str(name)))


def _sheet_rows(path: Path, sheet: str | int | None) -> list[list]:
    sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine")
    if sheet is None:
        tables = [name for name, cells in sheets.items() if ((cells != "").sum(axis=1) > 1).sum() > 2] or list(sheets)[
            :1
        ]
        if len(tables) > 1:
            raise FileError(
                f"{path.name} has tables on several sheets: {listing(tables, 20)}. Choose one with `sheet`."
            )
        sheet = tables[0]
    if isinstance(sheet, int) and 0 <= sheet < len(sheets):
        sheet = list(sheets)[sheet]
    check_choice("sheet", sheet, sheets)
    return sheets[sheet].to_numpy().tolist()


def _text_rows(path: Path, encoding: str | None) -> tuple[list[list], str | None]:
    """The file's rows, and the decimal mark if the separator settles it."""
    from bs4 import UnicodeDammit

    named = [codecs.lookup(encoding).name] if encoding else []
    content = UnicodeDammit(path.read_bytes(), named, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in content:
        raise FileError(f"{path.name} is not plain text. Check its ending, unpack it, or give `encoding`.")
    content = re.sub(r'\A"?sep=."?', "", content)  # Excel's hint

    def rows(separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(content, newline=""), delimiter=separator, skipinitialspace=True)

    def regularity(separator: str) -> int:
        return max(Counter(len(row) for row in islice(rows(separator), 500) if len(row) > 1).values(), default=0)

    separator = max(SEPARATORS, key=regularity)
    return list(rows(separator if regularity(separator) else " ")), "." if separator == "," else None
