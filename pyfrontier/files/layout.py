"""Finding the table among a sheet's titles, empty rows, totals and footnotes."""

import re

import numpy as np
import pandas as pd

from pyfrontier.errors import FileError
from pyfrontier.files.cells import looks_numeric, tidy

TOTAL = re.compile(r"(grand )?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)


def find_table(rows: list[list], file: str, delimited: bool) -> tuple[pd.DataFrame, list[str]]:
    """The cells under the header, with their row numbers as the index, and the notes that were left out."""
    cells = [[cell.strip() if isinstance(cell, str) else cell for cell in row] for row in rows]
    lines = {number: row for number, row in enumerate(cells, 1) if row.count("") < len(row)}
    grid = pd.DataFrame(list(lines.values()), list(lines), dtype=object).fillna("")
    if len(grid) < 2 or grid.shape[1] < 2:
        raise FileError(f"{file} holds no table. It needs a header row, and rows of at least two columns under it.")
    top = _header_row(grid, file)
    header, body = lines[top], grid.loc[top + 1 :]
    body = body[~(body == grid.loc[top]).all(axis=1)]  # the header again, where files were joined
    body, notes = _without_notes(body)
    filled = (body != "").to_numpy()
    if not len(body):
        raise FileError(f"{file} has a header, but no rows under it.")
    if delimited:
        header = _fitted_header(header, filled, body.index, file)
    names = [tidy(str(name)) for name in header] + [""] * (grid.shape[1] - len(header))
    used = [k for k, name in enumerate(names) if name or filled[:, k].any()]
    return body.iloc[:, used].set_axis([names[k] or f"Unnamed: {k}" for k in used], axis=1), notes


def _without_notes(body: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Leave out a row of units of measurement under the header, and footnotes at the end."""

    def words_alone(row: int) -> list[str]:
        cells = [cell for cell in body.iloc[row] if cell != ""]
        return [] if any(map(looks_numeric, cells)) else [str(cell) for cell in cells]

    notes = []
    if len(body) > 3 and not words_alone(1) and (words := words_alone(0)):
        notes, body = [" ".join(words)], body.iloc[1:]
    while len(body) > 1 and len(words := words_alone(-1)) == 1:
        notes, body = notes + words, body.iloc[:-1]
    return body, notes


def _header_row(grid: pd.DataFrame, file: str) -> int:
    """The first row that spans the table, but for a column of row names. Titles do not span it."""
    filled = (grid.iloc[:500] != "").to_numpy()
    core = filled[:, filled[len(filled) // 4 :].mean(axis=0) > 0.5]
    spanning = np.flatnonzero(core[:, 1:].all(axis=1) & (filled.sum(axis=1) > 1))
    first = spanning[0] if len(spanning) else filled.sum(axis=1).argmax()
    for row in [first, *sorted(range(first), key=lambda above: -filled[above].sum())]:  # a header may have gaps
        if filled[row].sum() > 1 and 2 * sum(map(looks_numeric, grid.iloc[row])) < filled[row].sum():
            return int(grid.index[row])
    raise FileError(
        f"{file} seems to have no header: row {grid.index[first]} holds numbers. Add a row of column names."
    )


def _fitted_header(header: list, filled: np.ndarray, numbers: pd.Index, file: str) -> list:
    beyond = filled[:, len(header) :].any(axis=1)
    if beyond.all() and not filled[:, len(header) + 1 :].any() and filled[:, 0].all():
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


def without_totals(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Leave out closing rows of totals or means: as a unit, a total would shape every frontier."""
    labels: list[str] = []
    while len(table) > 3:
        words = [cell for cell in table.iloc[-1] if isinstance(cell, str)]
        numbers = table.select_dtypes("number").to_numpy(float)
        adds_up = np.isclose(numbers[-1], np.nansum(numbers[:-1], axis=0), rtol=1e-6, atol=0) & (numbers[-1] != 0)
        if not any(map(TOTAL.fullmatch, words[:2])) and adds_up.sum() < max(2, np.isfinite(numbers[-1]).sum() / 2):
            break
        labels.insert(0, words[0] if words else "a row of sums")
        table = table.iloc[:-1]
    return table.reset_index(drop=True), labels
