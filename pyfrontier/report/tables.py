"""One table as text or HTML. The users' words stay words in each."""

import html
import math
import re
import statistics
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyfrontier.report.flat import heading

JOURNAL = "journal"  # the key in a frame's `attrs` for its `JournalLayout`
MARKS = re.compile(r"(.*\d)([*) ]{3})")  # a number, and the three places for its stars or its closing parenthesis


class JournalLayout(NamedTuple):
    """Of a table of regressions, whose cells are numbers already written with stars or in parentheses."""

    closing_rows: int = 0  # which a rule sets apart
    legend: tuple[str, ...] = ()


def html_text(text: str) -> str:
    # Notebooks typeset whatever stands between two dollar signs in one element.
    return html.escape(text).replace("$", "<span>$</span>")


def number(value: float) -> str:
    """One number, to four significant digits."""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value + 0.0:.4g}"


@dataclass(frozen=True)
class Grid:
    """A table whose cells are already text."""

    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    labels: int  # how many of the first columns label the rows
    omitted: int
    journal: JournalLayout = JournalLayout()  # noqa: RUF009

    @classmethod
    def of(cls, frame: pd.DataFrame, most: int | None = None) -> "Grid":
        """Format a frame, or its first `most` rows."""
        if JOURNAL in frame.attrs:
            return cls._of_regressions(frame)
        shown = frame if most is None else frame.iloc[:most]
        if shown.index.names == [None] and list(shown.columns[:1]) == ["unit"]:  # the index only counts the rows
            shown = shown.set_index("unit")
        levels = [shown.index.get_level_values(k) for k in range(shown.index.nlevels)]
        columns = [shown.iloc[:, k] for k in range(shown.shape[1])]
        cells = [[str(label) for label in level] for level in levels] + [_cells(column) for column in columns]
        return cls(
            header=["" if name is None else str(name) for name in shown.index.names]
            + list(map(heading, shown.columns)),
            rows=[list(row) for row in zip(*cells, strict=True)],
            numeric=[False] * len(levels) + [holds_numbers(column) for column in columns],
            labels=len(levels),
            omitted=len(frame) - len(shown),
        )

    @classmethod
    def _of_regressions(cls, frame: pd.DataFrame) -> "Grid":
        """Always whole, and padded so that the digits line up whatever follows them."""

        def padded(cell: str) -> str:
            return cell and cell.ljust(len(cell.rstrip("*)")) + 3)

        rows = [[label, *map(padded, cells)] for label, *cells in frame.itertuples()]
        return cls(["", *frame.columns], rows, [False] + [True] * frame.shape[1], 1, 0, frame.attrs[JOURNAL])

    @property
    def footer(self) -> str:
        return f"... and {self.omitted:,} more rows" if self.omitted else ""

    def text(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(display_width, column)) for column in zip(*lines, strict=True)]
        padded = [map(_padded, line, widths, self.numeric) for line in lines]
        return "\n".join([*("  ".join(line).rstrip() for line in padded), self.footer, *self.journal.legend]).rstrip()

    def html(self) -> str:
        sides = ["right" if numeric else "left" for numeric in self.numeric]

        def row(cells: list[str], tag: str) -> str:
            elements = [
                f"<{tag} style=text-align:{side}>{_html_cell(cell, tag == 'td' and side == 'right')}</{tag}>"
                for cell, side in zip(cells, sides, strict=True)
            ]
            return f"<tr>{''.join(elements)}</tr>"

        body = "\n".join(row(cells, "td") for cells in self.rows)
        footer = f"\n<p>{self.footer}</p>" if self.omitted else ""
        footer += "".join(f"\n<p>{html_text(line)}</p>" for line in self.journal.legend)
        return f"<table>\n<thead>{row(self.header, 'th')}</thead>\n<tbody>\n{body}\n</tbody>\n</table>{footer}"


def _html_cell(text: str, is_number: bool) -> str:
    if is_number and (marked := MARKS.fullmatch(text)):
        return f'{marked[1]}<span style="display:inline-block;width:1.5em;text-align:left">{marked[2]}</span>'
    return html_text(text)


def holds_numbers(column: pd.Series) -> bool:
    return column.dtype.kind in "fiu" or pd.api.types.infer_dtype(column) in ("floating", "mixed-integer-float")


def _cells(column: pd.Series) -> list[str]:
    """Floats share their decimals, as in R, unless that would print a small one as zero."""
    if column.dtype.kind != "f":
        return [_mixed_cell(value) for value in column.tolist()]
    values = column.to_numpy(dtype=float, na_value=np.nan) + 0.0  # adding zero turns -0.0 into 0.0
    places = decimals(np.abs(values[np.isfinite(values)]).tolist())
    smallest = 10.0**-places

    def cell(value: float) -> str:
        if math.isnan(value):
            return ""
        if 0 < abs(value) < smallest or abs(value) > 1e15:
            return f"{value:.3g}"
        return f"{value:,.{places}f}"

    return [cell(value) for value in values.tolist()]


def _mixed_cell(value: object) -> str:
    if pd.isna(value):
        return ""
    return number(value) if isinstance(value, float) else str(value)


def decimals(sizes: Sequence[float]) -> int:
    """Four for numbers up to 1, fewer for larger ones, and none for counts."""
    typical = typical_size(sizes)
    if typical > 1 and all(size.is_integer() for size in sizes):
        return 0
    return int(min(max(4 - math.log10(typical), 0), 4))


def typical_size(sizes: Sequence[float]) -> float:
    """The median of those that are not zero."""
    return statistics.median([size for size in sizes if size] or [1.0])


def display_width(text: str) -> int:
    """In a terminal, where an East Asian character takes two places."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _padded(text: str, width: int, right: bool) -> str:
    gap = " " * (width - display_width(text))
    return gap + text if right else text + gap
