"""One table as a file. The users' words stay words in every format, and no file is ever left half written."""

import csv
import json
import math
import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from pyfrontier.core.errors import FileError, OptionError
from pyfrontier.report.flat import flattened, with_marked_gaps
from pyfrontier.report.latex_table import latex_table
from pyfrontier.report.tables import JOURNAL, Grid

ENDINGS = (".csv", ".xlsx", ".json", ".tex", ".html")


# An apostrophe goes before what a spreadsheet would run, and before an apostrophe that pf.read would take for one.
FORMULA = r"""['"\s]*[=+\-@]"""
FORMULA_AT_START = re.compile(rf"^(?={FORMULA}|'+0)")
FORMULA_AFTER_BREAK = re.compile(rf"(?<=[;\t\r\n])(?={FORMULA})")
APOSTROPHE_AFTER_BREAK = re.compile(rf"(?<=[;\t\r\n])(?='{FORMULA})")


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"save takes the path of a file, such as 'scores.xlsx', and not {type(path).__name__}.")
    if not os.fsdecode(path) or "\0" in os.fsdecode(path):
        raise OptionError(f"Cannot save as {path!r}. Give a file name, such as 'scores.xlsx'.")
    return Path(os.fsdecode(path)).expanduser()


def destination(path: object, endings: Sequence[str] = ENDINGS) -> Path:
    """The file to which a result can be saved."""
    file = as_path(path)
    if file.suffix.lower() not in endings:
        raise OptionError(f"Cannot save as {file.name!r}. Give a file name that ends in one of {', '.join(endings)}.")
    if os.path.isdir(file):
        raise FileError(f"{file} is a folder. Name a file.")
    check_folder(file.parent)
    return file


def check_folder(folder: Path) -> None:
    if not os.path.isdir(folder):
        raise FileError(f"There is no folder {folder}. Create it, or write elsewhere.")


def write(path: Path, content: bytes) -> None:
    """Write beside the destination and then swap, so that a failure leaves what was there."""
    target = path.resolve()
    draft = target.with_name(f".pyfrontier-{os.urandom(6).hex()}")
    try:
        draft.write_bytes(content)
        if target.exists():
            draft.chmod(target.stat().st_mode)  # a private file stays private
        draft.replace(target)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}. If it is open in another program, close it.") from None
    finally:
        if os.path.exists(draft):
            draft.unlink()


def table_bytes(table: pd.DataFrame, ending: str) -> bytes:
    """A .tex, .json or .csv file."""
    if ending == ".tex":
        return (latex_table(Grid.of(table)) + "\n").encode()
    if ending == ".json":
        return _json(flattened(table))
    return _csv(with_marked_gaps(flattened(table)), has_number_text=JOURNAL in table.attrs)


def _words_changed(column: pd.Series, change: Callable[[str], str]) -> pd.Series:
    def changed(cell: object) -> object:
        return change(str(cell)) if isinstance(cell, str | tuple) else cell

    if column.dtype.kind in "fiub":
        return column
    return pd.Series([changed(cell) for cell in column.tolist()], column.index, dtype=object, name=column.name)


def _guarded(word: str, is_first: bool) -> str:
    """A spreadsheet that splits at semicolons honours only the quotes at the start of a line.

    In the other columns, it would begin a new cell after each semicolon, tab or line break.
    """
    after_break = APOSTROPHE_AFTER_BREAK if is_first else FORMULA_AFTER_BREAK
    return FORMULA_AT_START.sub("'", after_break.sub("'", word))


def _csv(table: pd.DataFrame, has_number_text: bool) -> bytes:
    """An apostrophe keeps a spreadsheet from running a name, and a byte-order mark shows it the accents.

    In a journal's table, the cells after the first are our own numbers, and a minus sign is no threat.
    """
    columns, words = [], list(table.columns)
    for position, (name, column) in enumerate(table.items()):
        guarded = partial(_guarded, is_first=position == 0)
        cells = column if has_number_text and position else _words_changed(column, guarded)
        columns.append(cells.rename(guarded(name)))
        if column.dtype.kind == "O":
            words += map(str, column.tolist())
    has_breaks = re.search(r"[;\t\r]", "".join(words))  # which the csv module would leave unquoted
    quoting = csv.QUOTE_NONNUMERIC if has_breaks else csv.QUOTE_MINIMAL
    text = pd.concat(columns, axis=1).to_csv(index=False, quoting=quoting)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _json(table: pd.DataFrame) -> bytes:
    """A list of records. JSON has no infinity, so that becomes the text "inf" or "-inf", and a gap becomes null."""
    if not table.columns.is_unique:
        raise FileError("The id column shares its name with a column of results, which JSON cannot hold. Rename it.")
    records = [
        {name: str(cell) if isinstance(cell, float) and math.isinf(cell) else cell for name, cell in record.items()}
        for record in table.astype(object).where(table.notna(), None).to_dict("records")
    ]
    return json.dumps(records, ensure_ascii=False, indent=1, default=str).encode()
