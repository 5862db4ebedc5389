"""The package's errors, and the checks that options share."""

import difflib
import numbers
import os
import sys
import warnings
from collections.abc import Collection, Iterable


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


class FileError(FrontierError, OSError, ValueError):
    """A file cannot be read or written as it is."""


class OptionError(FrontierError, ValueError):
    """An option has a value that it cannot take."""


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
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(os.path.dirname(__file__) + os.sep):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, FrontierWarning, stacklevel=level)


def listing(items: Iterable[object], most: int = 5) -> str:
    """Items in a sentence, cut short when there are many."""
    items = list(items)
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def suggestion(name: object, valid: Iterable[object]) -> str:
    """A sentence that offers the nearest valid names, or else all of them."""
    names = {str(item).casefold(): repr(item) for item in valid}
    if near := difflib.get_close_matches(str(name).casefold(), names, n=3):
        return f"Did you mean {' or '.join(names[key] for key in near)}?"
    return f"Choose from {listing(names.values(), 20)}."


def check_choice(option: str, value: object, valid: Collection[str]) -> None:
    """Refuse a value that is not one of the valid words."""
    if not isinstance(value, str) or value not in valid:
        raise OptionError(f"{option}={value!r} is not known. {suggestion(value, valid)}")


def check_count(option: str, value: object, least: int = 1) -> None:
    """Refuse a value that is not a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise OptionError(f"{option} must be a whole number of at least {least}, not {value!r}.")


def check_between(option: str, value: object, low: float, high: float) -> None:
    """Refuse a value that is not a number strictly between `low` and `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low < float(value) < high:
        raise OptionError(f"{option} must be a number above {low:g} and below {high:g}, not {value!r}.")


def check_size(job: str, numbers_held: float, mend: str) -> None:
    """Refuse a job that would hold more than 250 million numbers (2 GB) in one table."""
    if numbers_held > 250e6:
        raise LimitError(
            f"{job} needs a table of at least {numbers_held * 8e-9:,.1f} GB, and the limit is 2 GB. {mend}"
        )


def check_flag(option: str, value: object) -> None:
    """Refuse what is neither True nor False: the text "false" would count as true."""
    if value not in (True, False):
        raise OptionError(f"{option} must be True or False, not {value!r}.")
