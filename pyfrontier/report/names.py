"""The user's names where they are not free: beside a result's own columns, and as the names of sheets and files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable


def apart_from(name: str, taken: Container[str]) -> str:
    """A user's column name, changed if a result has a column of its own by that name."""
    while name in taken:
        name += " (data)"
    return name


def beside(own: str, names: list[str]) -> list[str]:
    """The variables' names, for a table that also has the column `own`."""
    return [apart_from(name, [own, *names]) if name == own else name for name in names]


def sheet_names(titles: Iterable[str]) -> list[str]:
    """Names that Excel takes: at most 31 characters, no apostrophe at either end, and not its own "History"."""
    plain = [re.sub(r"[\[\]:*?/\\\x00-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)|^'", " ", title) for title in titles]
    return _distinct(plain, "utf-16-le", 62, "' ", ["history"])


def file_names(titles: Iterable[str]) -> list[str]:
    """Names that every system takes as one file in the folder, and that no shell or browser reads as anything else."""
    plain = ["".join(sign if _is_safe(sign) else "_" for sign in title).lstrip(" -") for title in titles]
    devices = ["con", "prn", "aux", "nul", *(f"{port}{number}" for port in ("com", "lpt") for number in range(10))]
    return _distinct(plain, "utf-8", 150, " ", devices)


def _is_safe(sign: str) -> bool:
    return sign in " -," or unicodedata.category(sign)[0] in "LMN"


def _distinct(names: Iterable[str], encoding: str, most_bytes: int, no_end: str, reserved: list[str]) -> list[str]:
    """Cut each name to length, and number those that would then differ by letter case at most."""
    taken, uses, chosen = set(reserved), Counter[str](), []
    for name in names:
        while True:
            uses[name] += 1
            number = "" if uses[name] == 1 else f" ({uses[name]})"
            room = most_bytes - len(number.encode(encoding))
            candidate = (name.encode(encoding)[:room].decode(encoding, "ignore").strip(no_end) or "unit") + number
            if (key := unicodedata.normalize("NFC", candidate).casefold()) not in taken:
                break
        taken.add(key)
        chosen.append(candidate)
    return chosen
