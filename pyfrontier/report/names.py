"""Keeping the user's names and a result's own apart."""

from collections.abc import Container


def apart_from(name: str, taken: Container[str]) -> str:
    """A user's column name, changed if a result has a column of its own by that name."""
    while name in taken:
        name += " (data)"
    return name


def beside(own: str, names: list[str]) -> list[str]:
    """The variables' names, for a table that also has the column `own`."""
    return [apart_from(name, [own, *names]) if name == own else name for name in names]
