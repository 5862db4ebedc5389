"""Finding the table among a sheet's titles, empty rows and footnotes."""

import re

import numpy as np
import pandas as pd

from pyfrontier.core.errors import FileError
from pyfrontier.files.cells import MISSING, looks_numeric, tidy

REMARK = re.compile(r"#\s|\*|(sources?|notes?)\s*:", re.IGNORECASE)


def find_table(rows: list[list], file: str, top: int | None, has_commas: bool) -> tuple[pd.DataFrame, list[str]]:
    """The cells under the header in row `top`, indexed by their row numbers, and the notes that were left out."""
    cells = [[cell.strip() if isinstance(cell, str) else cell for cell in row] for row in rows]
    lines = {number: row for number, row in enumerate(cells, 1) if row.count("") < len(row)}
    width = max(map(len, lines.values()), default=0)
    if len(lines) < 2 or width < 2:
        raise FileError(f"{file} holds no table. It needs a header row, and rows of at least two columns under it.")
    grid = pd.DataFrame([row + [""] * (width - len(row)) for row in lines.values()], list(lines), dtype=object)
    top = _header_row(grid, file) if top is None else top
    if top not in lines or top == max(lines):
        raise FileError(f"Row {top} of {file} is not a header with rows under it.")
    body = grid.loc[top + 1 :]
    body, notes = _without_notes(body[~(body == grid.loc[top]).all(axis=1)])  # joined files repeat the header
    filled = (body != "").to_numpy()
    header = _fitted_header(lines[top], filled, body.index, file, has_commas)
    names = [tidy(str(name)) for name in header] + [""] * (width - len(header))
    used = [k for k, name in enumerate(names) if name or filled[:, k].any()]
    return body.iloc[:, used].set_axis([names[k] or f"Unnamed: {k}" for k in used], axis=1), notes


def _header_row(grid: pd.DataFrame, file: str) -> int:
    """The first row of distinct words that spans the table, but for a column of row names. Titles do not span it."""
    grid = grid.iloc[:500]
    filled = (grid != "").to_numpy()
    rows = [[cell for cell in row if cell != ""] for row in grid.to_numpy().tolist()]
    spans = filled[:, filled[len(filled) // 4 :].mean(axis=0) > 0.5][:, 1:].all(axis=1)
    candidates = []
    for k, row in enumerate(rows):
        if len(row) > 1 and 2 * sum(map(looks_numeric, row)) < len(row) and not REMARK.match(str(row[0])):
            candidates.append(k)
        if spans[k] and len(row) > 1 and any(map(looks_numeric, row)) and not REMARK.match(str(row[0])):
            break  # the data have begun
    if not candidates:
        raise FileError(f"{file} seems to have no header. Add a row of column names, or give its row as `header`.")
    best = max(candidates, key=lambda k: (spans[k], len(set(rows[k])) == len(rows[k]), not spans[k] and len(rows[k])))
    return int(grid.index[best])


def _without_notes(body: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Leave out a row of units of measurement under the header, and footnotes at the end."""

    def cells(row: int) -> list:
        return [cell for cell in body.iloc[row] if cell != ""]

    def has_numbers(row: int) -> bool:
        return any(map(looks_numeric, cells(row)))

    def is_blank_unit(row: int) -> bool:
        return all(str(cell).lower() in MISSING for cell in cells(row)[1:])

    notes = []
    if len(body) > 3 and has_numbers(1) and not has_numbers(0) and not is_blank_unit(0):
        notes, body = [" ".join(map(str, cells(0)))], body.iloc[1:]
    while len(body) > 1 and ((len(cells(-1)) == 1 and not has_numbers(-1)) or REMARK.match(str(cells(-1)[0]))):
        notes, body = [*notes, str(cells(-1)[0])], body.iloc[:-1]
    return body, notes


def _fitted_header(header: list, filled: np.ndarray, numbers: pd.Index, file: str, has_commas: bool) -> list:
    beyond = filled[:, len(header) :].any(axis=1)
    if beyond.all() and not filled[:, len(header) + 1 :].any() and filled[:, 0].all():
        if not has_commas:
            return ["", *header]  # R's write.table gives the row names no heading
        raise FileError(
            f"Every row of {file} has one more field than its header. Name the first column if it holds row names; "
            "if the numbers have decimal commas, separate the columns with semicolons."
        )
    if beyond.any():
        raise FileError(
            f"Row {numbers[beyond][0]} of {file} has more fields than the header. "
            "Put quotes around any value that contains the separator."
        )
    return header
