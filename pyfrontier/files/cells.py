"""What a single cell holds: a number, a gap or a word."""

import re
import unicodedata
from collections.abc import Collection

from pyfrontier.core.errors import ColumnError, suggestion

# The patterns are used by both Python's engine and Arrow's.
SPACES = "' \u00a0\u202f\u2009\u2019"  # as thousands marks
CURRENCY = "[$\u20ac\u00a3\u00a5]"
SPREADSHEET_ERROR = r"#[^\s0-9][^\s]{2,}[!?]|#N/A|#N/D|#NV|Err:5[0-9][0-9]"  # #DIV/0!, #NAME? and their translations
MISSING = rf"(?i)(?:|na|n/a|n\.a\.|nan|null|none|\.|\.\.|{SPREADSHEET_ERROR})"  # not a dash, which may mean zero


def _number_pattern(decimal_mark: str, thousands_mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands_mark}{SPACES}]\d{{3}})+"
    grouped_as_in_india = r"[1-9]\d?(?:,\d\d)+,\d{3}"
    digits = rf"(?:\d+|{grouped}|{grouped_as_in_india})(?:[{decimal_mark}]\d*)?|[{decimal_mark}]\d+"
    return rf"[+-]?(?:(?:{digits})(?:[eE][+-]?\d+)?%?|(?i:inf|infinity))"


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}  # by decimal mark

# Replacements that turn a number as accountants write it into one that NUMBER matches.
DECORATIONS = (
    ("\u2212", "-"),
    (rf"^([-(]?){CURRENCY}[{SPACES}]?", r"\1"),
    (rf"[{SPACES}]?{CURRENCY}$", ""),
    (r"^\((.*)\)$", r"-\1"),
    (f"[{SPACES}]%", "%"),
)
_ANY_NUMBER = re.compile("|".join(NUMBER.values()))


def is_number(cell: str) -> bool:
    if _ANY_NUMBER.fullmatch(cell):
        return True
    if not re.search(r"\d", cell):
        return False
    for pattern, replacement in DECORATIONS:
        cell = re.sub(pattern, replacement, cell)
    return _ANY_NUMBER.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    """Neither a number, nor a gap, nor a sign such as a dash that stands in for one."""
    has_meaning = re.search(rf"\w|%|{CURRENCY}", cell) is not None
    return has_meaning and not is_number(cell) and not re.fullmatch(MISSING, cell)


def tidy(name: str) -> str:
    """A column name with single spaces, and its accents composed as a keyboard types them."""
    visible = re.sub("[\ufeff\u200b]", "", name)
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def unguarded(word: str) -> str:
    """A CSV cell without the apostrophes that stop a spreadsheet running it, or the ="007" that keeps its zeros."""
    if word.startswith('="') and word.endswith('"'):
        return word[2:-1]
    return re.sub(r"""(?:^|(?<=[;\t\r\n]))'(?=['"\s]*[=+\-@])|^'(?='*0)""", "", word)


def text_columns(text: Collection[str], names: list[str], file: str) -> set[str]:
    """The columns that the `text` option names. Letter case matters only where it tells two columns apart."""
    chosen = set()
    for wanted in map(tidy, text):
        matches = [name for name in names if name.casefold() == wanted.casefold()]
        if not matches:
            raise ColumnError(f"{file} has no column {wanted!r}. {suggestion(wanted, names)}")
        chosen.update([wanted] if wanted in matches else matches)
    return chosen
