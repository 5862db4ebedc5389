"""The package's errors and warnings, and the phrases that their messages share."""

import difflib
import os
import sys
import warnings
from collections.abc import Iterable


class FrontierError(Exception):
    """The root of every error that the package raises on purpose."""


class FormulaError(FrontierError, ValueError):
    """The formula cannot describe this model."""


class ColumnError(FormulaError, KeyError):
    """A name is not a column of the data."""

    __str__ = Exception.__str__  # KeyError would print the message's repr


class DataError(FrontierError, ValueError):
    """The data cannot support this model."""


class DegenerateFitError(DataError):
    """The data are valid, but the method finds no usable frontier in them."""


class SpreadError(DataError):
    """The values lie too many orders of magnitude apart for floating-point arithmetic."""


class FileError(FrontierError, OSError, ValueError):
    """A file cannot be read or written as it is."""


class OptionError(FrontierError, ValueError):
    """An option has a value that it cannot take."""


class UnavailableError(OptionError, AttributeError):
    """The result's measure or frontier gives no meaning to what was asked of it."""


class KeywordError(FrontierError, TypeError):
    """A function has no option of this name."""


class LimitError(FrontierError, MemoryError):
    """The job is past a documented limit on size."""


class SolverError(FrontierError, RuntimeError):
    """The chosen solver cannot run this job."""


class FrontierWarning(UserWarning):
    """The result is right, but it leaves something out."""


def warn(message: str) -> None:
    """Warn at the user's own line, however deep in the package the cause lies."""
    package = os.path.dirname(os.path.dirname(__file__)) + os.sep
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, FrontierWarning, stacklevel=level)


def listing(items: Iterable[object], most: int = 5) -> str:
    """Items in a sentence, cut short when there are many."""
    items = list(items)
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def percent(share: float) -> str:
    """The size of a share, in whole percent unless that would read as nothing or as everything."""
    size = abs(100 * share)
    return f"{size:,.0f}%" if 1 <= size < 99 or size >= 100 else f"{size:.3g}%"


def suggestion(name: object, valid: Iterable[object]) -> str:
    """A sentence that offers the nearest valid names, or else all of them."""
    names = {str(item).casefold(): repr(item) for item in valid}
    if near := difflib.get_close_matches(str(name).casefold(), names, n=3):
        return f"Did you mean {' or '.join(names[key] for key in near)}?"
    return f"Choose from {listing(names.values(), 20)}."
