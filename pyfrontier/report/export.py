"""A result as a file. The users' words stay words in every format, and no file is ever left half written."""

import base64
import io
import json
import math
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import FileError, LimitError
from pyfrontier.report.summary import Summary
from pyfrontier.report.tables import Grid, html_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ENDINGS = (".csv", ".xlsx", ".json", ".tex", ".html")
STYLE = """body { font: 15px/1.45 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; display: block; overflow-x: auto; font-variant-numeric: tabular-nums; }
th, td { padding: 0.15rem 0.7rem; } th { border-bottom: 1px solid; } tbody tr:nth-child(even) { background: #f3f5f7; }
img { max-width: 100%; display: block; margin: 1.5rem 0; }"""


def check_destination(path: Path) -> None:
    check_choice("ending", path.suffix.lower(), ENDINGS)
    if not path.parent.is_dir():
        raise FileError(f"There is no folder {path.parent}. Create it, or write elsewhere.")


def write(path: Path, content: bytes) -> None:
    """Write beside the destination and then swap, so that a failure leaves what was there."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        draft.write_bytes(content)
        if target.exists():
            draft.chmod(target.stat().st_mode)  # a private file stays private
        draft.replace(target)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}. If it is open in another program, close it.") from None
    finally:
        draft.unlink(missing_ok=True)


def table_bytes(table: pd.DataFrame, ending: str) -> bytes:
    if ending == ".tex":
        return (Grid.of(table).latex() + "\n").encode()
    is_positional = table.index.names == [None] and table.index.equals(pd.RangeIndex(len(table)))
    flat = table.reset_index(drop=is_positional, allow_duplicates=True).rename(columns=str)
    return {".csv": _csv, ".xlsx": _xlsx, ".json": _json}[ending](flat)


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


def _words_changed(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    def changed(cell: object) -> object:
        is_word = isinstance(cell, str | tuple) or getattr(cell, "tzinfo", None)  # a worksheet has no time zones
        return change(str(cell)) if is_word else cell

    columns = [
        column if column.dtype.kind in "fiub" else column.astype(object).map(changed) for _, column in table.items()
    ]
    return pd.concat(columns, axis=1).rename(columns=change)


def _csv(table: pd.DataFrame) -> bytes:
    """An apostrophe keeps a spreadsheet from running a name, and a byte-order mark shows it the accents."""
    text = _words_changed(table, lambda word: re.sub(r"^(?=\s*[=+\-@])", "'", word)).to_csv(index=False)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _xlsx(table: pd.DataFrame) -> bytes:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(table) >= 2**20:
        raise LimitError(f"A worksheet cannot hold {len(table):,} rows. Save as .csv.")
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="openpyxl") as writer:
        _words_changed(table, lambda word: ILLEGAL_CHARACTERS_RE.sub(" ", word)).to_excel(writer, index=False)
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
