"""The cells of a text file or a worksheet, before anything is known about the table in them."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyfrontier.core.arrays import Bools
from pyfrontier.core.errors import OptionError

TEXT = "string[pyarrow]"


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows and columns are numbered from 1, as in a spreadsheet."""

    file: str
    cells: pd.DataFrame  # every cell as text, without outer spaces
    stored: pd.DataFrame | None = None  # a worksheet's numbers and dates, and None in its other cells
    hidden: frozenset[int] = frozenset()  # rows that a worksheet does not show
    merged: frozenset[int] = frozenset()  # rows that repeat a value from a merged cell
    separator: str | None = None
    field_counts: pd.Series = field(default_factory=lambda: pd.Series(dtype=int))  # by row, if the rows differ

    def with_columns(self, letters: str) -> "Grid":
        """Only the columns in a range such as "A:C"."""
        ends = re.fullmatch(r"([A-Z]{1,3}):([A-Z]{1,3})", str(letters).upper())
        if ends is None:
            raise OptionError(f"columns must be a range of spreadsheet letters, such as 'A:C', not {letters!r}.")
        first, last = column_number(ends[1]), column_number(ends[2])
        return replace(self, cells=self.cells.loc[:, first:last])


def filled(cells: pd.DataFrame) -> Bools:
    """Which cells hold something."""
    is_filled = np.empty(cells.shape, dtype=bool, order="F")
    for position, (_, column) in enumerate(cells.items()):
        is_filled[:, position] = pc.binary_length(pa.array(column.array)).to_numpy() > 0
    return is_filled


def without_rows(cells: pd.DataFrame, rows: set[int]) -> pd.DataFrame:
    if not rows:
        return cells
    return cells[~cells.index.isin(rows)]


def column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def column_letters(number: int) -> str:
    """A for 1, and AA for 27."""
    letters = ""
    while number:
        number, offset = divmod(number - 1, 26)
        letters = chr(ord("A") + offset) + letters
    return letters
