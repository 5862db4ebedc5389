"""The checks that options share."""

import math
import numbers
from collections.abc import Collection

from pyfrontier.core.errors import LimitError, OptionError, suggestion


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


def check_bounds(what: str, bounds: object) -> tuple[float, float]:
    """A pair (low, high) as numbers. None leaves an end open."""
    if isinstance(bounds, tuple | list) and len(bounds) == 2:
        low, high = 0.0 if bounds[0] is None else bounds[0], math.inf if bounds[1] is None else bounds[1]
        are_numbers = isinstance(low, numbers.Real) and isinstance(high, numbers.Real)
        if are_numbers and 0 <= low <= high and high > 0 and low < math.inf:
            return float(low), float(high)
    raise OptionError(f"The bounds of {what} need a finite low with 0 <= low <= high, and high > 0: not {bounds!r}.")
