"""From the cells under a header to columns of numbers or text."""

import re
import unicodedata
from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyfrontier.core.arrays import Bools
from pyfrontier.core.errors import FileError
from pyfrontier.files.cells import CURRENCY, DECORATIONS, MISSING, NUMBER, SPACES, SPREADSHEET_ERROR, is_word, unguarded
from pyfrontier.files.grid import Grid

CODE = r"0\d+|\d{16,}"  # as a number, it would lose its first zeros or its last digits
MONTH = r"(?:0?[1-9]|1[0-2])\.(?:19|20)\d\d"  # 3.2020
YEAR_AND_MONTH = r"(?:19|20)\d\d\.(?:[1-9]|1[0-2])"  # as numbers, 2019.1 and 2019.10 would be one period
PLAIN = re.compile(r"-?(?!0\d)[\d.,]+(?:[eE][+-]?\d+)?|NA")
IN_DOUBT = re.compile(rf"-?[1-9]\d{{0,2}}[.,]\d{{3}}|{MONTH}|{YEAR_AND_MONTH}")
SAMPLE = 50  # cells of a column that show whether the quick way to read it is worth trying


def typed(
    grid: Grid, body: pd.DataFrame, names: dict[int, str], decimal: str | None, text: Collection[str]
) -> pd.DataFrame:
    """Columns of numbers wherever the cells allow, indexed by their rows in the file."""
    columns = []
    for number, name in names.items():
        stored = None if grid.stored is None else grid.stored[number].loc[body.index]
        columns.append(_Column(name, body[number], stored))
    file_mark = _file_mark([column for column in columns if column.name not in text], grid.separator)
    values = []
    for position, column in enumerate(columns):
        if column.name in text:
            values.append(column.as_text(gaps=[""]))
        elif not column.is_numeric:
            values.append(column.as_text(column.usual_gaps(is_first=position == 0)))
        else:
            values.append(column.as_numbers(decimal or column.own_mark or column.borrowed(file_mark, grid.separator)))
    table = pd.DataFrame(dict(enumerate(values)), index=body.index, copy=False)
    return table.set_axis(list(names.values()), axis=1)


def _file_mark(columns: list["_Column"], separator: str | None) -> str | None:
    """The decimal mark that the file shows, for the columns in which 1.250 could be read either way."""
    shown = {column.own_mark for column in columns} - {None}
    if not shown and separator == ",":
        return "."
    if shown == {"."} and separator == ";":
        # Semicolons go with decimal commas, and 1.1 may be a code. Only numbers such as 0.250 outweigh that.
        words = [word for column in columns if column.own_mark for word in column.sample]
        return "." if any(re.search(r"\.\d{3}$", word) for word in words) else None
    return shown.pop() if len(shown) == 1 else None


def _matches(words: pd.Series, pattern: str) -> Bools:
    return pc.match_substring_regex(pa.array(words.array), f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def _has_codes(words: pa.Array, numbers: pa.Array) -> bool:
    """Whether any whole number has a leading zero or too many digits."""
    with_zero = words.filter(pc.starts_with(words, "0"))
    return bool(pc.any(pc.not_equal(with_zero, "0")).as_py()) or (pc.max(pc.abs(numbers)).as_py() or 0) >= 10**15


class _Column:
    """One column. `stored` holds a worksheet's numbers and dates, which need no reading."""

    def __init__(self, name: str, cells: pd.Series, stored: pd.Series | None) -> None:
        self.name = name
        self.cells = cells
        self.stored = stored
        self.words = cells if stored is None else cells[stored.isna()]
        words = pa.array(self.words.array)
        spread = (words[position].as_py() for position in range(0, len(words), len(words) // SAMPLE + 1))
        self.sample: list[str] = [word for word in spread if word]

    @cached_property
    def sample_mark(self) -> str | None:
        """The mark in the sampled cells, if there is one."""
        return next((mark for mark in ".," if any(mark in word for word in self.sample)), None)

    @cached_property
    def plain(self) -> pd.Series | None:
        """The usual column, read the quick way: whole numbers, or numbers whose mark can only be a decimal mark."""
        if self.stored is not None or not all(map(PLAIN.fullmatch, self.sample)):
            return None
        mark = self.sample_mark
        if mark is not None and all(IN_DOUBT.fullmatch(word) for word in self.sample if mark in word):
            return None
        words = pa.array(self.words.array)
        if pc.min(pc.binary_length(words)).as_py() <= len("NA"):
            words = pc.if_else(pc.or_(pc.equal(words, ""), pc.equal(words, "NA")), None, words)
        if mark == ",":
            if pc.any(pc.match_substring(words, ".")).as_py():
                return None
            words = pc.replace_substring(words, ",", ".")
        try:
            numbers = words.cast(pa.int64() if mark is None else pa.float64())
        except pa.ArrowInvalid:
            return None
        if mark is None and _has_codes(words, numbers):
            return None
        return pd.Series(numbers.to_numpy(zero_copy_only=False), self.cells.index, copy=False)

    @cached_property
    def bare(self) -> pd.Series:
        """The words that are not gaps, without currency signs and the like."""
        words = self.words[~_matches(self.words, MISSING)]
        if _matches(words, r"[-+\d.,]+").all():
            return words
        if words.str.contains("[\uff0b-\uff19]").any():  # full-width digits
            words = words.str.normalize("NFKC")
        for pattern, replacement in DECORATIONS:
            words = words.str.replace(pattern, replacement, regex=True)
        return words

    @cached_property
    def readable(self) -> dict[str, Bools]:
        """For each decimal mark, which of the bare words are numbers."""
        return {mark: _matches(self.bare, pattern) for mark, pattern in NUMBER.items()}

    @cached_property
    def is_numeric(self) -> bool:
        """At least half of the cells are numbers or stored values, and they are not codes."""
        if self.plain is not None:
            return True
        stored_cells = len(self.cells) - len(self.words)
        if self.sample and not stored_cells and all(map(is_word, self.sample)):
            return False
        if self.words.empty or self.bare.empty:
            return True
        is_months = _matches(self.bare, MONTH).all() or (
            _matches(self.bare, YEAR_AND_MONTH).all() and self.bare.str.endswith(".10").any()
        )
        if is_months or _matches(self.bare, CODE).any():
            return False
        numbers = stored_cells + max(readable.sum() for readable in self.readable.values())
        return bool(2 * numbers >= stored_cells + len(self.bare))

    @cached_property
    def own_mark(self) -> str | None:
        """The decimal mark, if the column's own cells show it."""
        if self.plain is not None:
            return self.sample_mark
        if self.words.empty or not self.is_numeric or self.readable["."].sum() == self.readable[","].sum():
            return None
        return max(self.readable, key=lambda mark: self.readable[mark].sum())

    def borrowed(self, file_mark: str | None, separator: str | None) -> str:
        """The decimal mark of a column that does not show its own, taken from the rest of the file."""
        if self.plain is not None or self.words.empty:
            return "."
        numbers = self.bare[self.readable["."]]
        marked = numbers[numbers.str.contains("[.,]")]
        if marked.empty:
            return "."
        # 980 beside 1.250 suggests thousands, whatever points other columns have.
        suggests_thousands = separator != "," and marked.str.contains(r"\.").any() and len(marked) < len(numbers)
        if file_mark is None or (file_mark == "." and suggests_thousands):
            raise FileError(
                f"In column {self.name!r}, row {marked.index[0]}, {marked.iloc[0]!r} could have a decimal mark or a "
                'thousands mark, and the file does not show which. Give decimal="." or decimal=",".'
            )
        return file_mark

    def as_numbers(self, mark: str) -> pd.Series:
        if self.plain is not None and self.own_mark in (mark, None):
            return self.plain
        if self.stored is not None and self.words.empty:
            return self.stored.infer_objects()
        self._check_one_unit()
        thousands_mark = "." if mark == "," else ","
        digits = self.bare[self.readable[mark]].str.replace(f"[{thousands_mark}{SPACES}]", "", regex=True)
        digits = digits.str.replace(",", ".")
        if self.stored is None:
            values = pd.Series(np.nan, self.cells.index, dtype=object)
        else:
            values = self.stored.where(self.stored.notna(), np.nan)
        if not self.readable[mark].all():  # it stays text, so that a model's error can name the cell that is no number
            values[self.bare.index] = self.words[self.bare.index].astype(object)
            values[digits.index] = digits.astype(object)
            return values
        numbers = digits.str.rstrip("%").astype("float64")
        numbers[digits.str.endswith("%").to_numpy(bool)] /= 100
        if _matches(digits, r"[+-]?\d{1,15}").all():
            numbers = numbers.astype("int64")
        if len(numbers) == len(values):
            return numbers
        values[numbers.index] = numbers.astype(object)
        return values.infer_objects()

    def _check_one_unit(self) -> None:
        currencies = sorted(set(re.findall(CURRENCY, "".join(self.words[self.words.str.contains(CURRENCY)]))))
        if len(currencies) > 1:
            raise FileError(f"Column {self.name!r} mixes {' and '.join(currencies)}. Put its values in one unit.")
        numbers = self.bare[self.readable["."] | self.readable[","]]
        if 0 < numbers.str.endswith("%").sum() < (numbers != "0").sum():
            raise FileError(f"Column {self.name!r} mixes percentages and plain numbers. Put its values in one unit.")

    def usual_gaps(self, is_first: bool) -> list[str]:
        """The words that mean a gap in a column of text. NA is a name among two-letter codes, or once among the ids."""
        gaps = ["", *self.cells[self.cells.str.startswith(("#", "Err:"))].unique()]
        gaps = [word for word in gaps if word == "" or re.fullmatch(SPREADSHEET_ERROR, word)]
        count = (self.cells == "NA").sum()
        is_name = count == 0 or (is_first and count == 1) or self.cells.str.len().max() <= 2
        return gaps if is_name else [*gaps, "NA"]

    def as_text(self, gaps: list[str]) -> pd.Series:
        words = self.cells
        is_unusual = _matches(words, r"(?s).*(?:[^\x00-\x7f]|['=]).*")
        if is_unusual.any():
            typed_words = words.to_numpy(dtype=object, copy=True)
            typed_words[is_unusual] = [self._as_typed(word) for word in typed_words[is_unusual]]
            words = pd.Series(typed_words, words.index, dtype=words.dtype)
        is_gap = self.cells.isin(gaps)
        if is_gap.any():
            words = words.mask(is_gap)
        return pa.array(words).to_pandas().set_axis(words.index)

    def _as_typed(self, word: str) -> str:
        """Names that look the same become the same."""
        word = unicodedata.normalize("NFC", word).replace("\u00a0", " ")
        return unguarded(word) if self.stored is None else word
