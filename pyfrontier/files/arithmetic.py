"""Whether one row of a table is a sum, a mean or another statistic of other rows."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyfrontier.core.arrays import Bools, Floats

Positions = NDArray[np.intp]
LARGEST_GROUP = 1000  # of the rows under a subtotal that has no telling label


class Numbers:
    """The numeric columns of a table. Infinite values count as missing."""

    def __init__(self, table: pd.DataFrame) -> None:
        columns = []
        for _, column in table.items():
            if column.dtype == object and pd.to_numeric(column[:20].astype(str), errors="coerce").notna().any():
                column = pd.to_numeric(column.astype(str), errors="coerce")  # numbers with a dash or a word among them
            if column.dtype.kind in "fi":
                columns.append(column.to_numpy(dtype=float))
        self.values = np.array(columns).reshape(len(columns), len(table)).T
        self.values[np.isinf(self.values)] = np.nan

    @cached_property
    def _zero_filled(self) -> Floats:
        is_missing = np.isnan(self.values)
        return np.where(is_missing, 0.0, self.values) if is_missing.any() else self.values

    @cached_property
    def _last_digit(self) -> Floats:
        """The place value of each column's last digit, such as 0.1."""
        sample = self._zero_filled[:200].clip(-1e15, 1e15)
        place = np.zeros(sample.shape[1])
        for decimals in range(6, -1, -1):
            place[(sample.round(decimals) == sample).all(axis=0)] = 10.0**-decimals
        return place

    def statistic(self, name: str, rows: Positions) -> Floats:
        """For each column, or NaN where a match would show nothing: the sum of one number, or a constant's mean."""
        if name == "sum":
            terms = self._zero_filled[rows]
            return np.where(np.count_nonzero(terms, axis=0) > 1, terms.sum(axis=0), np.nan)
        block = pd.DataFrame(self.values[rows])
        return np.where(block.min() < block.max(), getattr(block, name)(), np.nan)

    def least_total(self, rows: Positions) -> Floats:
        """A total of several units like these would exceed each of them, and be about twice their mean or more.

        It is NaN for columns of scores, which do not add up, and for those with negative values, which cancel out.
        """
        values = self._zero_filled[rows]
        least = np.maximum(values.max(axis=0, initial=0), 1.9 * values.sum(axis=0) / max(len(rows), 1))
        is_amount = (self._zero_filled.min(axis=0) >= 0) & (self._zero_filled.max(axis=0) > 1)
        return np.where(is_amount, least, np.nan)

    def agrees(self, position: int, expected: Floats, statistic: str, terms: int, tolerance: float = 5e-3) -> bool:
        """Whether a row has the expected values. In a sum, each term may have been rounded."""
        row = self.values[position]
        roundings = terms + 1 if statistic == "sum" else 1
        rounding = np.minimum(roundings * self._last_digit / 2, 0.02 * np.abs(row))
        is_close = np.abs(row - expected) <= np.maximum(rounding, tolerance * np.abs(row))
        is_close &= row != 0
        if statistic == "sum" and terms >= 10:  # so long a sum is not met twice by chance
            return bool(is_close.sum() >= 2)
        return self._in_most_columns(position, is_close)

    def exceeds(self, position: int, bound: Floats) -> bool:
        return self._in_most_columns(position, self.values[position] > bound)

    def reaches(self, position: int, sums: Floats) -> bool:
        """Whether a row is as large as a positive sum in any column."""
        return bool(((self.values[position] >= 0.98 * sums) & (sums > 0)).any())

    def is_copy(self, position: int, other: int) -> bool:
        is_blank = np.isnan(self.values[position])
        return bool((~is_blank).sum() > 1 and (is_blank | (self.values[position] == self.values[other])).all())

    def _in_most_columns(self, position: int, holds: Bools) -> bool:
        """Half of a row's columns are enough, because ratios and years do not add up, but never fewer than two."""
        return bool(holds.sum() >= max(2, np.count_nonzero(self._zero_filled[position]) / 2))

    def sum_of_the_others(self, rows: Positions) -> int | None:
        """The one of the rows that is the sum of all the others."""
        values = self._zero_filled if len(rows) == len(self.values) else self._zero_filled[rows]
        total = values.sum(axis=0)
        for place in sorted({0, len(rows) - 1, *values.argmax(axis=0).tolist()}):
            is_near = self.agrees(rows[place], total - values[place], "sum", len(rows) - 1)
            if is_near and self.is_sum(rows[place], np.delete(rows, place)):
                return int(rows[place])
        return None

    def is_sum(self, position: int, terms: Positions) -> bool:
        """Whether a row is the sum of some others, with no allowance but for rounding."""
        # In a long table, the first terms mostly show that it is not.
        if not self.reaches(position, self.statistic("sum", terms[:100])):
            return False
        return self.agrees(position, self.statistic("sum", terms), "sum", len(terms), tolerance=1e-6)

    def group_sums(self, rows: Positions) -> list[int]:
        """The subtotals, if the rows fall wholly into groups that each end in their sum, and perhaps a grand total."""
        sums: list[int] = []
        while len(rows) > 2:
            values = self._zero_filled[rows[:LARGEST_GROUP]]
            above = values.cumsum(axis=0) - values
            is_sum = np.isclose(values, above, rtol=1e-6, atol=0) & (values != 0)
            ends = np.flatnonzero(is_sum[2:].sum(axis=1) >= max(2, values.shape[1] / 2)) + 2
            if len(ends) == 0:
                return []
            sums.append(int(rows[ends[0]]))
            rows = rows[ends[0] + 1 :]
        if len(sums) < 2 or len(rows) == 2:
            return []
        if len(rows) == 1 and not self.agrees(rows[0], self.statistic("sum", np.array(sums)), "sum", len(sums)):
            return []
        return sums + rows.tolist()
