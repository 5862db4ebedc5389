"""The periods of a panel: their order in time, and the mistyped ones among them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Ints
from pyfrontier.core.errors import DataError, warn
from pyfrontier.formula import Netputs

YEARS = range(1800, 2200)


def ordered_periods(netputs: Netputs, time: str) -> tuple[Ints, pd.Index]:
    """Each row's period from 0, and the periods. Numbers and text are taken only where their order is beyond doubt."""
    codes, labels = netputs.groups(time)
    if getattr(netputs.extras[time].dtype, "ordered", False):
        return codes, labels
    plain = pd.Index(labels.tolist(), name=time)
    is_text = plain.inferred_type in ("string", "mixed", "mixed-integer")
    keys: Sequence | None = plain.tolist()  # dates and pandas' periods
    if is_text or plain.dtype.kind in "fiu":
        keys = _keys([re.sub(r"\.0$", "", str(label).strip()) for label in plain], is_text)
    if keys is None or len(set(keys)) < len(keys):
        shown = ", ".join(map(repr, plain[:3].tolist()))
        raise DataError(
            f"Column {time!r} holds values such as {shown}, whose order in time is not clear. Make them years of four "
            "digits, consecutive numbers, dates (with pd.to_datetime) or an ordered Categorical."
        )
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    return order.argsort()[codes], plain[order]


def _keys(texts: list[str], is_text: bool) -> Sequence | None:
    """What to sort the periods by, or None if they could be read in two ways."""
    fields = [tuple(int(digits) for digits in re.findall(r"\d+", text)) for text in texts]
    if all(re.fullmatch(r"-?\d+", text) for text in texts):
        return _whole_numbers([int(text) for text in texts])
    if all(re.fullmatch(r"-?\d*\.?\d+(e[+-]?\d+)?", text) for text in texts):
        return _decimals([float(text) for text in texts], fields, is_text)
    if len({re.sub(r"\d+", "0", text) for text in texts}) > 1 or not fields[0]:
        return None
    if len(fields[0]) == 1:  # FY2021, or wave 3
        return _whole_numbers([number for (number,) in fields])
    return fields if all(first in YEARS for first, *_ in fields) else None  # 2021Q3, or 2021-9-30


def _whole_numbers(numbers: list[int]) -> list[int] | None:
    """They may be years of two digits that pass 99, or dates that end in their year, such as 31122019 or 122019."""
    if min(numbers) >= 0 and max(numbers) < 100 and np.diff(sorted(numbers)).max(initial=0) > 50:
        return None
    if all(10**4 <= number < 10**8 and number % 10**4 in YEARS for number in numbers):
        by_year = sorted(numbers, key=lambda number: (number % 10**4, number))
        if by_year != sorted(numbers) or max(numbers) >= 10**6:
            return None
    return numbers


def _decimals(values: list[float], fields: list[tuple[int, ...]], is_text: bool) -> list[float] | None:
    """They may be a year and a month, either way round: is 2019.10 before 2019.9?"""
    years = {round(value % 1 * 10**4) for value in values}
    if max(values) < 54 and all(year in YEARS for year in years):  # a month or a week, and then the year
        return values if len(years) == 1 else None
    may_be_months = is_text or all(parts[-1] <= 12 for parts in fields if len(parts) == 2)
    by_value = sorted(range(len(values)), key=values.__getitem__)
    by_fields = sorted(range(len(values)), key=fields.__getitem__)
    return None if may_be_months and min(values) >= 0 and by_value != by_fields else values


def check_strays(netputs: Netputs, time: str, unit: Ints, period: Ints, periods: pd.Index) -> None:
    """Refuse a period that is a slip of the pen, or another's under a second name: it would cut pairs out."""
    counts = np.bincount(period)
    usual = np.median(counts[period])
    if (thin := (10 * counts < usual) & (counts < len(netputs.names))).any():
        raise DataError(
            f"Only {netputs.units.name(period == thin.argmax())} can be found where {time!r} is "
            f"{periods[thin.argmax()]}, which is too few for a frontier. Correct the value, or leave that period out."
        )
    present = np.zeros((len(periods), unit.max() + 1), bool)
    present[period, unit] = True
    for stray in counts.argsort(kind="stable"):
        other = _completed_by(present, stray, is_small=2 * counts[stray] < usual)
        if other is not None:
            raise DataError(
                f"Where {time!r} is {periods[stray]}, the data have {netputs.units.name(period == stray)}, and none of "
                f"them appears where it is {periods[other]}. If these are one period, give them one value, such as the "
                "year. If they are not, measure each set of units alone."
            )


def _completed_by(present: np.ndarray, stray: int, is_small: bool) -> int | None:
    """A period that shares no unit with `stray`, and whose gap the units of `stray` would fill."""
    own = present[:, present[stray]]
    for other in np.flatnonzero(~own.any(axis=1)).tolist():
        elsewhere = np.arange(len(present)) != stray
        before, after = own[:other][elsewhere[:other]].any(axis=0), own[other:][elsewhere[other:]].any(axis=0)
        beyond = after if other > stray else before
        if (abs(other - stray) == 1 and beyond.any()) or (is_small and (before & after).all()):
            return other
    return None


def find_jump(periods: pd.Index) -> list[object]:
    """The two periods that lie farthest apart, if others are much closer: a period may be missing between them."""
    steps = np.diff(_moments(periods))
    if len(steps) and steps.max() > 1.5 * steps.min():
        return list(periods[steps.argmax() : steps.argmax() + 2])
    return []


def warn_of_jump(periods: pd.Index) -> None:
    if jump := find_jump(periods):
        warn(
            f"Column {periods.name!r} jumps from {jump[0]} to {jump[1]}. That counts as one step, like the shorter "
            "ones, in windows and in mean changes. To confirm it, make the column an ordered Categorical."
        )


def _moments(periods: pd.Index) -> np.ndarray:
    """The periods on a scale of time. Labels such as 2021Q3 or 202112 have none, and give an empty array."""
    if isinstance(periods, pd.DatetimeIndex | pd.PeriodIndex):
        return periods.astype("int64").to_numpy()
    numbers = pd.to_numeric(periods.astype(str), errors="coerce").to_numpy(float)
    are_counts = ((numbers % 1 == 0) & (numbers < YEARS.stop)).all() and not isinstance(periods, pd.CategoricalIndex)
    return numbers if are_counts else np.empty(0)
