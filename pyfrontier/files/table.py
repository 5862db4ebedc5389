"""From the cells of a sheet to the table of units in them."""

import unicodedata
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from pyfrontier.core.errors import FileError, listing, warn
from pyfrontier.files.cells import text_columns
from pyfrontier.files.columns import typed
from pyfrontier.files.grid import Grid, filled, without_rows
from pyfrontier.files.header import column_names, find_header
from pyfrontier.files.notes import check_quotes, find_notes
from pyfrontier.files.review import Review
from pyfrontier.files.totals import find_totals


def find_table(
    grid: Grid,
    header_rows: list[int] | None,
    given_names: Sequence[str] | None,
    decimal: str | None,
    text: Collection[str],
    review: Review,
) -> pd.DataFrame:
    empty_rows = set(grid.cells.index[~filled(grid.cells).any(axis=1)])
    cells = without_rows(grid.cells, empty_rows | review.skipped)
    check_quotes(grid, cells, review)
    if len(cells) < (1 if header_rows == [] else 2):
        raise FileError(f"{grid.file} holds no table. It needs a header row, and at least one row under it.")
    header = find_header(grid, cells, header_rows)
    body = cells.loc[max(header.rows, default=0) + 1 :]
    body = without_rows(body, review.rows_to_leave_out(find_notes(grid, header, body)))
    if body.empty:
        raise FileError(f"{grid.file} holds no table. It needs at least one row of data under its header.")
    names = column_names(grid, header, body, given_names)
    text = text_columns(text, list(names.values()), grid.file)
    table = typed(grid, body, names, decimal, text)
    if not review.keeps_all and (totals := review.rows_to_leave_out(find_totals(table))):
        # Without the label of a total, a column of ids may turn out to be numbers.
        table = typed(grid, without_rows(body, totals), names, decimal, text)
    review.announce()
    if merged := sorted(table.index.intersection(list(grid.merged))):
        warn(f"Repeated the values of merged cells in {grid.file}, in rows {listing(merged)}.")
    _warn_of_lookalikes(table, grid.file)
    return _with_row_names(table)


def _warn_of_lookalikes(table: pd.DataFrame, file: str) -> None:
    """In a column of labels that repeat, North and NORTH would be two groups, or two units of a panel."""
    for name, column in table.items():
        if column.dtype.kind != "O" or column[:5000].is_unique:
            continue
        spellings: dict[str, str] = {}
        for label in map(str, column.dropna().unique()[:5000]):
            key = " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())
            if spellings.setdefault(key, label) != label:
                warn(f"Column {name!r} of {file} has both {spellings[key]!r} and {label!r}, which count as two labels.")
                break


def _with_row_names(table: pd.DataFrame) -> pd.DataFrame:
    """R and pandas write the row numbers first, under no name. As a column, a formula's . would make them an input."""
    first = table.iloc[:, 0]
    is_unnamed = str(first.name).startswith("Unnamed: ")
    if is_unnamed and first.dtype.kind == "i" and first.is_unique and table.shape[1] > 1:
        return table.iloc[:, 1:].set_axis(np.asarray(first))
    return table.reset_index(drop=True)
