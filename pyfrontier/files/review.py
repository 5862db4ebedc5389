"""The rule for rows that may not be units: leave out the certain ones and say so, and ask about the others."""

import numbers
import re
from collections.abc import Iterable
from dataclasses import dataclass

from pyfrontier.core.errors import FileError, OptionError, listing, warn

Rows = int | str | Iterable[int]
LAST_ROW = 10_000_000  # a range in an option is cut here


@dataclass(frozen=True)
class Finding:
    """A row that may hold no unit's data."""

    row: int
    what: str  # ends the phrase "row 7 ..."
    is_certain: bool
    other_mend: str = ""


class Review:
    """Applies the findings about one file, under the caller's `keep` and `skip`."""

    def __init__(self, file: str, keep: Rows, skip: Rows) -> None:
        self.file = file
        self.keeps_all = isinstance(keep, str) and keep == "all"
        self.kept = set() if self.keeps_all else row_numbers("keep", keep)
        self.skips_doubtful = isinstance(skip, str) and skip == "doubtful"
        self.skipped = set() if self.skips_doubtful else row_numbers("skip", skip)
        if both := self.kept & self.skipped:
            raise OptionError(f"Row {min(both)} is in both keep and skip.")
        self.left_out: list[Finding] = []

    def keeps(self, row: int) -> bool:
        return self.keeps_all or row in self.kept

    def rows_to_leave_out(self, findings: Iterable[Finding]) -> set[int]:
        by_row: dict[int, Finding] = {}
        for finding in findings:
            if not self.keeps(finding.row):
                by_row.setdefault(finding.row, finding)
        doubts = [finding for _, finding in sorted(by_row.items()) if not finding.is_certain]
        if doubts and not self.skips_doubtful:
            raise FileError(self._question(doubts))
        self.left_out += by_row.values()
        return set(by_row)

    def _question(self, doubts: list[Finding]) -> str:
        """The advice repeats the rows that the caller has already named, so that it can replace the option."""
        rows = {doubt.row for doubt in doubts}
        skip, keep = _ranges(rows | self.skipped), _ranges(rows | self.kept)
        if skip.count(",") >= 10 and not self.skipped:
            skip, keep = "doubtful", "all"
        them = "it" if len(doubts) == 1 else "them"
        return (
            f'In {self.file}, {_described(doubts)}. Give skip="{skip}" to leave {them} out, '
            f'or keep="{keep}" to read {them} as data.{doubts[0].other_mend}'
        )

    def announce(self) -> None:
        if self.left_out:
            findings = sorted(self.left_out, key=lambda finding: finding.row)
            warn(
                f"Left out rows of {self.file} that hold no unit's data: {_described(findings)}. "
                'Give keep="all" to read every row.'
            )


def _described(findings: list[Finding]) -> str:
    """Rows of which the same is said are named together."""
    rows_by_phrase: dict[str, set[int]] = {}
    for finding in findings:
        rows_by_phrase.setdefault(finding.what, set()).add(finding.row)
    phrases = []
    for what, rows in rows_by_phrase.items():
        subject = "row" if len(rows) == 1 else "each of rows"
        phrases.append(f"{subject} {listing(_ranges(rows).split(','))} {what}")
    return listing(phrases, 8)


def row_numbers(option: str, rows: Rows) -> set[int]:
    """The rows in an option such as 3, [3, 7] or "3,7-9"."""
    if isinstance(rows, str) and re.fullmatch(r"\d+(-\d+)?(, ?\d+(-\d+)?)*", rows):
        ranges = [[int(end) for end in part.split("-")] for part in rows.split(",")]
        return {row for ends in ranges for row in range(min(ends), min(max(ends), LAST_ROW) + 1)}
    given: list = list(rows) if isinstance(rows, Iterable) else [rows]
    if not all(isinstance(row, numbers.Integral) and not isinstance(row, bool) and int(row) >= 0 for row in given):
        raise OptionError(f"{option} takes row numbers, counted from 1, such as 3 or '3,7-9', and not {rows!r}.")
    return {int(row) for row in given}


def _ranges(rows: set[int]) -> str:
    """Rows in the form "3,7-9"."""
    firsts = sorted(row for row in rows if row - 1 not in rows)
    lasts = sorted(row for row in rows if row + 1 not in rows)
    parts = [str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True)]
    return ",".join(parts)
