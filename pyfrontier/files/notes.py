"""Rows under the header that hold words where units have numbers: units of measurement, footnotes, another header."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from pyfrontier.core.errors import FileError
from pyfrontier.files.cells import is_number, is_word, tidy
from pyfrontier.files.grid import Grid
from pyfrontier.files.header import Header
from pyfrontier.files.review import Finding, Review

REMARK = re.compile(r"#\s|\*|```|[-=_]{3}|(sources?|notes?|footnotes?)\s*(:|$)", re.IGNORECASE)
NO_LABEL = re.compile(r"|-|units?|\(.*\)|\[.*\]", re.IGNORECASE)  # beside a row of measurement units


def find_notes(grid: Grid, header: Header, body: pd.DataFrame) -> Iterator[Finding]:
    yield from _repeated_headers(grid, header, body)
    if header.numeric:
        yield from _measurement_units(header, body)
        yield from _footnotes(header, body)
        yield from _second_table(grid, header, body)
    for row in body.index.intersection(list(grid.hidden)):
        yield Finding(row, "is hidden", is_certain=False)


def _quoted(cells: pd.Series) -> str:
    words = tidy(" ".join(cells))
    return repr(words if len(words) <= 40 else words[:37] + "...")


def _repeated_headers(grid: Grid, header: Header, body: pd.DataFrame) -> Iterator[Finding]:
    """Files that were joined repeat their header. One that is all numbers cannot be told from a unit."""
    for header_row in header.rows:
        names = grid.cells.loc[header_row]
        if not any(map(is_word, names)):
            continue
        last = names.index[names != ""][-1]
        for row in body.index[(body[last] == names[last]).to_numpy(bool)]:
            if list(map(tidy, body.loc[row])) == list(map(tidy, names)):
                yield Finding(row, "repeats the header", is_certain=True)


def _measurement_units(header: Header, body: pd.DataFrame) -> Iterator[Finding]:
    """Words between the header and the first numbers. With a label, the row could be a unit or the real header."""
    if not header.rows:
        return
    for row in body.index[:-1][:3]:
        cells = body.loc[row]
        values = cells[header.numeric]
        if all(re.fullmatch(r"[-=:+]{2,}|", cell) for cell in cells):
            yield Finding(row, "is a ruled line", is_certain=True)
        elif any(map(is_number, values)) or not any(map(is_word, values)):
            return
        labels = cells.drop(header.numeric)
        is_bracketed = all(NO_LABEL.fullmatch(value) for value in values)
        is_unlabelled = labels.empty or NO_LABEL.fullmatch(labels.iloc[0]) is not None
        yield Finding(
            row,
            f"has words in place of numbers ({_quoted(cells)})",
            is_certain=is_bracketed or is_unlabelled,
            other_mend=f" If it holds the column names, give header={row}.",
        )


def _footnotes(header: Header, body: pd.DataFrame) -> Iterator[Finding]:
    """Notes after the last unit. A name with no values is a unit, unless its wording or place marks it as a note."""
    end = len(body)
    while end > 1 and not _holds_values(body.iloc[end - 1], header):
        end -= 1
    if end == len(body):
        return
    most_words = max(len(cell.split()) for cell in body.iloc[max(0, end - 50) : end].to_numpy().ravel())
    has_begun = False
    for position in range(end, len(body)):
        row, cells = body.index[position], body.iloc[position]
        words = cells[cells != ""]
        is_set_apart = row - 1 != body.index[position - 1]
        is_sentence = len(words.iloc[0].split()) > max(3, most_words + 1)
        is_misplaced = words.index[0] in header.numeric and is_word(words.iloc[0])
        has_begun = has_begun or is_set_apart or is_sentence or is_misplaced or bool(REMARK.match(words.iloc[0]))
        if has_begun:
            yield Finding(row, f"is a note ({_quoted(cells)})", is_certain=True)


def _second_table(grid: Grid, header: Header, body: pd.DataFrame) -> Iterator[Finding]:
    """After an empty row, another header begins another table."""
    after_gaps = np.flatnonzero(np.diff(body.index) > 1)[:50] + 1
    for start in after_gaps:
        for position in range(start, min(start + 2, len(body) - 1)):  # it may have a title
            cells = body.iloc[position]
            is_repeat = any(cells.equals(grid.cells.loc[row, body.columns]) for row in header.rows)
            is_header = all(map(is_word, cells[header.numeric])) and not is_repeat
            if is_header and any(map(is_number, body.iloc[position + 1][header.numeric])):
                mend = f" To read the second table instead, give header={body.index[position]}."
                for row in body.index[start:]:
                    yield Finding(row, "belongs to a second table", is_certain=False, other_mend=mend)
                return


def _holds_values(cells: pd.Series, header: Header) -> bool:
    """Whether a row has a number or a sign for a missing one. A remark may cite a year, so it needs every value."""
    values = [cell != "" and not is_word(cell) for cell in cells[header.numeric]]
    if REMARK.match(cells[cells != ""].iloc[0]):
        return all(values)
    return any(values)


def check_quotes(grid: Grid, body: pd.DataFrame, review: Review) -> None:
    """A stray quote that a later one closes takes the rows between them into one cell."""
    if grid.separator is None or grid.field_counts.empty:
        return
    for _, column in body.items():
        for row, cell in column[column.str.contains("[\r\n]")].items():
            fields = re.split(f"[\r\n{re.escape(grid.separator)}]", cell)
            holds_a_row = cell.count(grid.separator) >= grid.field_counts[row] - 1 and any(map(is_number, fields))
            if holds_a_row and not review.keeps(row):
                raise FileError(
                    f"Row {row} of {grid.file} opens a quote that takes in the rows after it. Close it or remove it. "
                    f'If the cell really holds several lines, give keep="{row}".'
                )
