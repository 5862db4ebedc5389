"""A long panel: each row's unit and period, and the pairs of rows between which change is measured."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Ints
from pyfrontier.core.errors import DataError
from pyfrontier.formula import Netputs
from pyfrontier.measures.periods import check_strays, ordered_periods


@dataclass(frozen=True, eq=False)
class Panel:
    unit: Ints  # of each row, as a position in `units`
    period: Ints  # of each row, as a position in `periods`
    units: pd.Index
    periods: pd.Index  # in the order of time

    @classmethod
    def of(cls, netputs: Netputs, id: str, time: str) -> "Panel":
        (unit, units), (period, periods) = netputs.groups(id), ordered_periods(netputs, time)
        check_strays(netputs, time, unit, period, periods)
        if len(repeats := np.flatnonzero(pd.Index(unit * len(periods) + period).duplicated())):
            raise DataError(
                f"Unit {units[unit[repeats[0]]]} has more than one row where {time!r} is "
                f"{periods[period[repeats[0]]]}. Keep one row for each unit and period."
            )
        return cls(unit, period, units, periods)

    @cached_property
    def order(self) -> Ints:
        """The rows by unit, and then by period."""
        return np.lexsort((self.period, self.unit))

    @cached_property
    def ends(self) -> Ints:
        """The earlier and the later row of each pair: one unit's rows in two adjacent periods."""
        adjacent = self._steps == 1
        return np.array([self.order[:-1][adjacent], self.order[1:][adjacent]])

    @property
    def pairs(self) -> pd.DataFrame:
        earlier, later = self.period[self.ends]
        units = self.units[self.unit[self.ends[0]]]
        return pd.DataFrame({"unit": units, "from": self.periods[earlier], "to": self.periods[later]})

    @property
    def period_pairs(self) -> tuple[Ints, pd.Index]:
        """Each pair's code, and the two periods of each code."""
        later, codes = np.unique(self.period[self.ends[1]], return_inverse=True)
        return codes, pd.MultiIndex.from_arrays([self.periods[later - 1], self.periods[later]], names=["from", "to"])

    @property
    def units_with_gaps(self) -> pd.Index:
        """Those that leave and come back."""
        return self.units[np.unique(self.unit[self.order[1:][self._steps > 1]])]

    def rows_between(self, first: int, last: int) -> Ints:
        """The rows of the periods from `first` to `last`, both included."""
        return np.flatnonzero((first <= self.period) & (self.period <= last))

    @property
    def _steps(self) -> Ints:
        """The periods from each row in `order` to the next, or 0 where the next is another unit's."""
        return np.diff(self.period[self.order]) * (np.diff(self.unit[self.order]) == 0)
