"""From a table's cells to columns of numbers or text."""

import re
import unicodedata
from collections.abc import Collection

import pandas as pd

from pyfrontier.core.errors import FileError

# A dash is not among them: accountants write it for zero.
MISSING = ["", "na", "n/a", "n.a.", "nan", "null", "none", ".", "..", "#n/a", "#div/0!", "#value!", "#ref!", "#num!"]
_SPACES = "' \u00a0\u202f\u2019"
_CURRENCY = "[$\u20ac\u00a3\u00a5]"


def _pattern(mark: str, other: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{other}{_SPACES}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"  # the last is India's way
    return rf"[+-]?(?:(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?%?|[iI]nf)"


NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def tidy(name: str) -> str:
    """A column name with single spaces, and its accents composed as a keyboard types them."""
    return _unguarded(unicodedata.normalize("NFC", " ".join(name.replace("\ufeff", "").split())))


def looks_numeric(cell: object) -> bool:
    if isinstance(cell, str):
        return any(re.fullmatch(pattern, cell) for pattern in NUMBER.values())
    return isinstance(cell, int | float)


def typed(table: pd.DataFrame, decimal: str | None, usual: str | None, text: Collection[str]) -> pd.DataFrame:
    """Columns of numbers wherever the cells allow. `usual` is the decimal mark to assume if no cell shows it."""
    columns = [_Column(column) for _, column in table.items()]
    kept = {name.casefold() for name in text}
    kept -= {c.key for c in columns if c.words.str.fullmatch(r"[1-9]\d*").all()}  # safe as numbers
    shown = {c.marks[0] for c in columns if len(c.marks) == 1 and c.key not in kept}
    mark = decimal or (next(iter(shown)) if len(shown) == 1 else usual if not shown else None)
    values = [c.as_text() if c.key in kept else c.converted(mark, bool(decimal)) for c in columns]
    return pd.concat(values, axis=1)


class _Column:
    def __init__(self, cells: pd.Series) -> None:
        self.cells, self.key = cells, str(cells.name).casefold()
        words = cells if cells.infer_objects().dtype.kind == "O" else cells[:0]
        words = words[[isinstance(cell, str) for cell in words.tolist()]].astype("string[pyarrow]")
        self.missing = words.index[words.str.lower().isin(MISSING).to_numpy(bool)]
        bare = words.drop(self.missing)
        if bare.str.contains("[\uff0b-\uff19]").any():  # full-width digits
            bare = bare.str.normalize("NFKC")
        marked = bare[bare.str.contains(_CURRENCY).to_numpy(bool)]
        self.currencies = sorted(set(re.findall(_CURRENCY, "".join(marked))))
        bare = bare.str.replace(rf"^{_CURRENCY} ?|[{_SPACES}]?{_CURRENCY}$", "", regex=True)
        self.words = (
            bare.str.replace("\u2212", "-").str.replace(r"^\((.*)\)$", r"-\1", regex=True).str.replace(" %", "%")
        )
        self.readable = {mark: self.words.str.fullmatch(pattern).to_numpy(bool) for mark, pattern in NUMBER.items()}
        most = max(readable.sum() for readable in self.readable.values())
        self.is_numeric = 2 * (most + len(cells) - len(words)) >= len(cells) - len(self.missing)
        self.marks = [mark for mark, readable in self.readable.items() if self.is_numeric and readable.sum() == most]

    def converted(self, mark: str | None, forced: bool) -> pd.Series:
        if not self.is_numeric or self.words.str.fullmatch(r"(?:0\d+|\d{16,})").any():  # codes, such as 007
            return self.as_text()
        if len(self.currencies) > 1 or 0 < self.words.str.endswith("%").sum() < (self.words != "0").sum():
            mixed = " and ".join(self.currencies) if len(self.currencies) > 1 else "percentages and plain numbers"
            raise FileError(f"Column {self.cells.name!r} mixes {mixed}. Put its values in one unit.")
        if len(self.marks) == 1 and not forced:
            mark = self.marks[0]
        if mark is None and len(doubtful := self.words[self.words.str.contains("[.,]") & self.readable["."]]):
            raise FileError(
                f"In column {self.cells.name!r}, row {doubtful.index[0]}, {doubtful.iloc[0]!r} could have a decimal "
                "mark or a thousands mark, and the file does not show which. Give `decimal` as '.' or ','."
            )
        readable = self.readable[mark or "."]
        plain = self.words[readable].str.replace(f"[{'.' if mark == ',' else ','}{_SPACES}]", "", regex=True)
        plain = plain.str.replace(",", ".")
        cells = self.cells.copy()
        cells[self.missing] = float("nan")
        if not readable.all():  # stays text, so that a model's error can name the cell that is not a number
            cells[plain.index] = plain.astype(object)
            return cells
        numbers = plain.str.rstrip("%").astype("float64") / (1 + 99 * plain.str.endswith("%").astype("float64"))
        whole = not plain.str.contains(r"[^\d+-]").any()
        cells[plain.index] = (numbers.astype("int64") if whole else numbers).astype(object)
        return cells.infer_objects()

    def as_text(self) -> pd.Series:
        """NA is Namibia among other codes of two letters, and otherwise a gap."""
        words = [_unguarded(unicodedata.normalize("NFC", c)) if isinstance(c, str) else c for c in self.cells.tolist()]
        gaps = {"", "#N/A"} if all(len(str(word)) <= 2 for word in words) else {"", "#N/A", "NA"}
        return pd.Series([None if word in gaps else word for word in words], self.cells.index, name=self.cells.name)


def _unguarded(word: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it, or the ="007" that keeps its zeros."""
    if word[:2] in ("'=", "'+", "'-", "'@", "'0"):
        return word[1:]
    return word[2:-1] if word.startswith('="') and word.endswith('"') else word
