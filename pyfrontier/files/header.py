"""Finding the column names among a sheet's titles, and fitting them to the rows beneath."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyfrontier.core.errors import FileError, OptionError, listing, warn
from pyfrontier.files.cells import is_number, is_word, tidy, unguarded
from pyfrontier.files.grid import Grid, column_letters, filled

COUNT = re.compile(r"no\.?|n|number|count", re.IGNORECASE)  # under "Teachers", these add nothing to the name
Row = dict[int, str]  # its cells by column


@dataclass(frozen=True)
class Header:
    names: dict[int, str]  # by column; empty where the header has none
    rows: list[int]  # none if the file has no header
    numeric: list[int]  # the columns that mostly hold numbers


def find_header(grid: Grid, cells: pd.DataFrame, rows: list[int] | None) -> Header:
    """The header in the given rows or, if they are None, the one that the cells show."""
    top = _Top(cells, grid.file)
    is_found = rows is None
    if rows is None:
        rows = top.header_rows()
    for row in rows:
        if row not in cells.index[:-1]:
            raise FileError(f"Row {row} of {grid.file} is not a header with rows under it.")
    lines = [cells.loc[row].to_dict() for row in rows]
    names = _joined(lines) if lines else dict.fromkeys(cells.columns, "")
    if is_found and rows:
        names |= top.label_names_above(rows[0], names)
    if grid.stored is None:
        names = {column: unguarded(name) for column, name in names.items()}
    return Header({column: tidy(name) for column, name in names.items()}, rows, top.numeric)


def _joined(lines: list[Row]) -> Row:
    """Names from a header of one or more rows. A heading in an upper row extends to the right until the next one."""
    names = dict(lines[-1])
    for line in reversed(lines[:-1]):
        heading = ""
        for column, name in names.items():
            if line[column] or not name:
                heading = line[column]
            if heading and (name == heading or COUNT.fullmatch(name)):
                names[column] = heading
            else:
                names[column] = f"{heading} {name}".strip()
    return names


class _Top:
    """The first rows of a sheet. The header is the row above the numbers that names their columns best."""

    def __init__(self, cells: pd.DataFrame, file: str) -> None:
        self.file = file
        first = cells.iloc[:60]
        if not any(map(is_number, first.iloc[-1])):  # a long preamble
            first = cells.iloc[:500]
        self.rows: dict[int, Row] = {
            number: dict(zip(cells.columns.tolist(), row, strict=True))
            for number, row in zip(first.index.tolist(), first.to_numpy().tolist(), strict=True)
        }
        self.numbers = {
            number: {column for column, cell in row.items() if cell and is_number(cell)}
            for number, row in self.rows.items()
        }
        with_numbers = [columns for columns in self.numbers.values() if columns]
        counts = {column: sum(column in columns for columns in with_numbers) for column in cells.columns}
        self.numeric = [column for column, count in counts.items() if count and 2 * count >= max(counts.values())]

    def header_rows(self) -> list[int]:
        if not self.numeric:
            return [max(self.rows, key=lambda number: len(set(self.rows[number].values()) - {""}))]
        candidates: list[int] = []
        for number in self.rows:
            is_named = any(self._names_every_column([candidate]) for candidate in candidates)
            if not is_named and self._holds_years(number):
                candidates.append(number)
            elif self._holds_data(number):
                break
            elif self._holds_words(number):
                candidates.append(number)
        # A comment is the header only if nothing else is: a column may be named "# of staff".
        candidates = [row for row in candidates if not self._first_cell(row).startswith("# ")] or candidates
        if not candidates:
            return self._header_of_text_columns(number) or self._without_header(number)
        # Of two equally good rows, the upper one is the header, unless an empty row sets it apart as a title.
        best = max(candidates, key=lambda row: (*self._distinct_names([row]), row + 1 in self.rows))
        return self._with_other_level(best, candidates)

    def label_names_above(self, header_row: int, names: Row) -> Row:
        """In a header of two levels, a column of labels may have its name in the upper one only."""
        above = header_row - 1
        if above not in self.rows or not self._holds_words(above):
            return {}
        return {
            column: self.rows[above][column] for column in names if not names[column] and column not in self.numeric
        }

    def _holds_data(self, number: int) -> bool:
        first_cell = self._first_cell(number)
        is_preamble = first_cell.endswith(":") or first_cell.startswith("# ")
        return 2 * len(self.numbers[number].intersection(self.numeric)) > len(self.numeric) and not is_preamble

    def _holds_words(self, number: int) -> bool:
        return any(is_word(self.rows[number][column]) for column in self.numeric)

    def _first_cell(self, number: int) -> str:
        return next(cell for cell in self.rows[number].values() if cell)

    def _holds_years(self, number: int) -> bool:
        """Several nearby years, above numbers that are not years."""

        def years(row: int) -> list[int]:
            cells = [self.rows[row][column] for column in self.numbers[row]]
            return [int(cell) for cell in cells if re.fullmatch(r"(19|20)\d\d", cell)]

        found = years(number)
        if len(set(found)) < 2 or len(found) < len(self.numbers[number]) or np.diff(sorted(found)).max() > 10:
            return False
        below = [row for row in self.rows if row > number and self.numbers[row]]
        return bool(below) and not any(len(years(row)) == len(self.numbers[row]) for row in below[:3])

    def _distinct_names(self, rows: list[int]) -> tuple[int, int]:
        """How many different names the rows give to the numeric columns, and to all columns."""
        names = _joined([self.rows[row] for row in rows])
        return len({names[column] for column in self.numeric} - {""}), len(set(names.values()) - {""})

    def _names_every_column(self, rows: list[int]) -> bool:
        return self._distinct_names(rows)[0] == len(self.numeric)

    def _with_other_level(self, best: int, candidates: list[int]) -> list[int]:
        """The best row, with the one above or below it if only both together tell the numeric columns apart."""
        for rows in ([best - 1, best], [best, best + 1]):
            is_pair = all(row in candidates for row in rows)
            if is_pair and self._distinct_names(rows)[0] > self._distinct_names([best])[0]:
                upper_names = self._distinct_names(rows[:1])[1]
                if upper_names > 1 and self._names_every_column(rows):
                    warn(f"Joined rows {rows[0]} and {rows[1]} of {self.file} into one header. `header` overrides it.")
                    return rows
        return [best]

    def _header_of_text_columns(self, first_data_row: int) -> list[int]:
        """A row that names every column of text, where the only numbers are row numbers under no name."""
        above = self.rows.get(first_data_row - 1)
        if above is None or len(self.numeric) > 1 or sum(cell == "" for cell in above.values()) > 1:
            return []
        return [first_data_row - 1]

    def _without_header(self, first_data_row: int) -> list[int]:
        """A first row of nothing but numbers is data, unless they count the columns."""
        later = [number for number in self.rows if self._holds_words(number) and not self.numbers[number]]
        if later and later[0] > first_data_row and self._names_every_column(later[:1]):
            raise FileError(
                f"In {self.file}, row {later[0]} looks like the header, but row {first_data_row} holds numbers. "
                f"Give header={later[0]} to begin there, or header=0 if the file has no header."
            )
        cells = [cell for cell in self.rows[first_data_row].values() if cell]
        counts_columns = any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1))
        if counts_columns or not all(map(is_number, cells)) or first_data_row != min(self.rows):
            raise FileError(
                f"{self.file} seems to have no header: row {first_data_row} holds numbers ({listing(cells)}). "
                f"Give header={first_data_row} if they are column names, or header=0 if they are a unit's data."
            )
        warn(f"{self.file} has no header, so its columns are V1, V2 and so on. Name them with `names`.")
        return []


def column_names(grid: Grid, header: Header, body: pd.DataFrame, given: Sequence[str] | None) -> dict[int, str]:
    """A name for each column of the table."""
    names = _fitted(grid, header, body)
    used = [column for column, name in names.items() if name or (body[column] != "").any()]
    if given is not None:
        if len(given) != len(used):
            raise OptionError(f"names has {len(given)} names, but the table in {grid.file} has {len(used)} columns.")
        return dict(zip(used, given, strict=True))
    if not header.rows:
        return {column: f"V{position}" for position, column in enumerate(used, 1)}
    _check_one_table({column: names[column] for column in used}, grid.file)
    return {column: names[column] or f"Unnamed: {column - 1}" for column in used}


def _fitted(grid: Grid, header: Header, body: pd.DataFrame) -> dict[int, str]:
    """Check that each row of a text file has the header's number of fields."""
    if grid.field_counts.empty:
        return header.names
    is_filled = pd.DataFrame(filled(body), body.index, body.columns)
    counts = grid.field_counts[is_filled.index]
    width = grid.field_counts[header.rows].max() if header.rows else counts.mode().max()
    if grid.separator == " " and header.rows:  # a space at the end of the line is no field
        width = max(column for column, name in header.names.items() if name)
    is_long = is_filled.loc[:, width + 1 :].any(axis=1)
    if is_long.all() and not is_filled.loc[:, width + 2 :].any(axis=None) and is_filled.iloc[:, 0].all():
        if grid.separator != ",":  # R's write.table gives the row names no heading
            return {column: header.names.get(column - 1, "") for column in header.names}
        mend = 'give separator=";"' if width == 1 else "separate the columns with semicolons"
        raise FileError(
            f"Every row of {grid.file} has one more field than its header. "
            f"Name the first column if it holds row names. If the numbers have decimal commas, {mend}."
        )
    if is_long.any():
        raise FileError(
            f"Row {is_long.idxmax()} of {grid.file} has more fields than the header. "
            "Put quotes around any value that contains the separator."
        )
    last_named = max((column for column, name in header.names.items() if name), default=width)
    short = counts.index[(counts < last_named) & (is_filled.sum(axis=1) > 1)]
    if len(short):
        warn(f"Some rows of {grid.file} have too few fields, so their last columns are missing: {listing(short)}.")
    return header.names


def _check_one_table(names: dict[int, str], file: str) -> None:
    """Names that come again after an empty column belong to a second table."""
    blocks: list[list[int]] = []
    for column in names:
        if column - 1 not in names:
            blocks.append([])
        blocks[-1].append(column)
    names_by_block = [name for block in blocks for name in {names[column] for column in block} if name]
    if len(set(names_by_block)) < len(names_by_block):
        ranges = [f'columns="{column_letters(block[0])}:{column_letters(block[-1])}"' for block in blocks]
        raise FileError(f"{file} has tables side by side. Choose one with {' or '.join(ranges[:5])}.")
