"""A result as a file. The users' words stay words in every format, and no file is ever left half written."""

import base64
import csv
import io
import json
import math
import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from pyfrontier.core.errors import FileError, LimitError, OptionError
from pyfrontier.report.summary import Summary
from pyfrontier.report.tables import Grid, html_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ENDINGS = (".csv", ".xlsx", ".json", ".tex", ".html")
STYLE = """body { font: 15px/1.45 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; display: block; overflow-x: auto; font-variant-numeric: tabular-nums; }
th, td { padding: 0.15rem 0.7rem; } th { border-bottom: 1px solid; } tbody tr:nth-child(even) { background: #f3f5f7; }
img { max-width: 100%; display: block; margin: 1.5rem 0; }"""


# An apostrophe goes before what a spreadsheet would run, and before an apostrophe that pf.read would take for one.
FORMULA = r"""['"\s]*[=+\-@]"""
FORMULA_AT_START = re.compile(rf"^(?={FORMULA}|'+0)")
FORMULA_AFTER_BREAK = re.compile(rf"(?<=[;\t\r\n])(?={FORMULA})")
APOSTROPHE_AFTER_BREAK = re.compile(rf"(?<=[;\t\r\n])(?='{FORMULA})")


def destination(path: object) -> Path:
    """The path to which a result can be saved."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"save takes the path of a file, such as 'scores.xlsx', and not {type(path).__name__}.")
    path = Path(os.fsdecode(path)).expanduser()
    if path.suffix.lower() not in ENDINGS or "\0" in str(path):
        raise OptionError(f"Cannot save as {path.name!r}. Give a file name that ends in one of {', '.join(ENDINGS)}.")
    if os.path.isdir(path):
        raise FileError(f"{path} is a folder. Name a file.")
    if not os.path.isdir(path.parent):
        raise FileError(f"There is no folder {path.parent}. Create it, or write elsewhere.")
    return path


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
    if ending == ".tex":
        return (Grid.of(table).latex() + "\n").encode()
    is_positional = table.index.names == [None] and table.index.equals(pd.RangeIndex(len(table)))
    flat = table.reset_index(drop=is_positional, allow_duplicates=True).rename(columns=str)
    if ending == ".json":
        return _json(flat)
    flat = _with_marked_gaps(flat)
    return _csv(flat) if ending == ".csv" else _xlsx(flat)


def report_bytes(summary: Summary, table: pd.DataFrame, pictures: Sequence[Callable[[], "Axes"]]) -> bytes:
    """A page that needs no other file."""
    head = f'<meta charset="utf-8">\n<title>{html_text(summary.title)}</title>\n<style>{STYLE}</style>'
    body = [summary.to_html(), *map(_image, pictures), "<h4>Full results</h4>", Grid.of(table).html()]
    return "\n".join(['<!DOCTYPE html>\n<html lang="en">', head, *body, "</html>\n"]).encode()


def _image(draw: Callable[[], "Axes"]) -> str:
    import matplotlib.pyplot as plt

    with plt.ioff():
        ax, png = draw(), io.BytesIO()
    ax.figure.savefig(png, format="png", dpi=110)  # type: ignore[union-attr]
    plt.close(ax.figure)  # type: ignore[arg-type]
    return f'<img alt="Plot of the results" src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">'


def _with_marked_gaps(table: pd.DataFrame) -> pd.DataFrame:
    """NA in the rows that have no result at all, which a reader would otherwise take for empty lines or footnotes."""
    results = table.iloc[:, 1:] if table.shape[1] > 1 and table.dtypes.iloc[0].kind != "f" else table
    is_empty = results.isna().all(axis=1).to_numpy()
    if not is_empty.any():
        return table
    columns = []
    for _, column in table.items():
        is_gap = is_empty & column.isna().to_numpy()
        columns.append(column.astype(object).mask(is_gap, "NA") if is_gap.any() else column)
    return pd.concat(columns, axis=1)


def _words_changed(column: pd.Series, change: Callable[[str], str]) -> pd.Series:
    def changed(cell: object) -> object:
        is_word = isinstance(cell, str | tuple) or getattr(cell, "tzinfo", None)  # a worksheet has no time zones
        return change(str(cell)) if is_word else cell

    if column.dtype.kind in "fiub":
        return column
    return pd.Series([changed(cell) for cell in column.tolist()], column.index, dtype=object, name=column.name)


def _guarded(word: str, is_first: bool) -> str:
    """A spreadsheet that splits at semicolons honours only the quotes at the start of a line.

    In the other columns, it would begin a new cell after each semicolon, tab or line break.
    """
    after_break = APOSTROPHE_AFTER_BREAK if is_first else FORMULA_AFTER_BREAK
    return FORMULA_AT_START.sub("'", after_break.sub("'", word))


def _csv(table: pd.DataFrame) -> bytes:
    """An apostrophe keeps a spreadsheet from running a name, and a byte-order mark shows it the accents."""
    columns, words = [], list(table.columns)
    for position, (name, column) in enumerate(table.items()):
        guarded = partial(_guarded, is_first=position == 0)
        columns.append(_words_changed(column, guarded).rename(guarded(name)))
        if column.dtype.kind == "O":
            words += map(str, column.tolist())
    has_breaks = re.search(r"[;\t\r]", "".join(words))  # which the csv module would leave unquoted
    quoting = csv.QUOTE_NONNUMERIC if has_breaks else csv.QUOTE_MINIMAL
    text = pd.concat(columns, axis=1).to_csv(index=False, quoting=quoting)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _worksheet_text(word: str) -> str:
    """Control characters in the format's own escapes, such as _x000D_, because XML would refuse or change them."""
    return re.sub(r"[\x00-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}_)", lambda match: f"_x{ord(match[0]):04X}_", word)


def _worksheet_column(column: pd.Series) -> pd.Series:
    """A worksheet keeps 15 digits, so longer whole numbers, which are ids, become text."""

    def is_long(cell: object) -> bool:
        return isinstance(cell, int) and abs(cell) >= 10**15

    if column.dtype.kind in "iuO" and any(map(is_long, column.tolist())):
        column = column.astype(object).map(str, na_action="ignore")
    return _words_changed(column, _worksheet_text).rename(_worksheet_text(str(column.name)))


def _xlsx(table: pd.DataFrame) -> bytes:
    if len(table) >= 2**20:
        raise LimitError(f"A worksheet cannot hold {len(table):,} rows. Save as .csv.")
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="openpyxl") as writer:
        pd.concat([_worksheet_column(column) for _, column in table.items()], axis=1).to_excel(writer, index=False)
        for row in writer.book.active.iter_rows():
            for cell in row:
                if cell.data_type in ("f", "e"):  # openpyxl takes "=..." for a formula and "#N/A" for an error
                    cell.data_type = "s"
    return file.getvalue()


def _json(table: pd.DataFrame) -> bytes:
    """A list of records. JSON has no infinity, so that becomes the text "inf" or "-inf", and a gap becomes null."""
    if not table.columns.is_unique:
        raise FileError("The id column shares its name with a column of results, which JSON cannot hold. Rename it.")
    records = [
        {name: str(cell) if isinstance(cell, float) and math.isinf(cell) else cell for name, cell in record.items()}
        for record in table.astype(object).where(table.notna(), None).to_dict("records")
    ]
    return json.dumps(records, ensure_ascii=False, indent=1, default=str).encode()
