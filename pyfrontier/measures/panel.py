"""A long panel: units matched across adjacent periods, and their distances to both periods' frontiers."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import DataError
from pyfrontier.envelopment.specification import Envelope
from pyfrontier.formula import Netputs

Distance = Callable[[Envelope, Ints], Floats]  # of some rows to one period's frontier


@dataclass(frozen=True, eq=False)
class Panel:
    """Each pair is one unit's rows in two adjacent periods."""

    period: Ints  # of each row
    earlier: Ints  # the rows of each pair
    later: Ints
    pairs: pd.DataFrame  # unit, from, to

    @classmethod
    def of(cls, units: Netputs, id: str, time: str) -> "Panel":
        (unit, names), (period, periods) = units.groups(id), _periods(units, time)
        counts = np.bincount(period)
        for thin in np.flatnonzero((10 * counts < np.median(counts[period])) & (counts < len(units.names))):
            raise DataError(
                f"Only {units.units.name(period == thin)} can be found where {time!r} is {periods[thin]}, which is too "
                "few for a frontier. Correct the value, or leave that period out."
            )
        order = np.lexsort((period, unit))
        same_unit, gap = np.diff(unit[order]) == 0, np.diff(period[order])
        for row in order[1:][same_unit & (gap == 0)]:
            raise DataError(
                f"Unit {names[unit[row]]} has more than one row where {time!r} is {periods[period[row]]}. "
                "Keep one row for each unit and period."
            )
        earlier, later = order[:-1][same_unit & (gap == 1)], order[1:][same_unit & (gap == 1)]
        if not len(earlier):
            raise DataError(f"No unit in {id!r} appears in two adjacent periods of {time!r}. Check both columns.")
        pairs = {"unit": names[unit[earlier]], "from": periods[period[earlier]], "to": periods[period[later]]}
        return cls(period, earlier, later, pd.DataFrame(pairs))

    def distances(self, pooled: Envelope, distance: Distance) -> Floats:
        """Frontier (earlier, later) x data (earlier, later) x pairs. Every unit of a period shapes its frontier."""
        ends = np.array([self.earlier, self.later])
        return self._measured(pooled, distance, *np.broadcast_arrays(self.period[ends][:, None], ends[None]))

    def own_change(self, pooled: Envelope, distance: Distance) -> Floats:
        """How much nearer each unit came to the frontier of its own period."""
        ends = np.array([self.earlier, self.later])
        before, after = self._measured(pooled, distance, self.period[ends], ends)
        return before - after

    def _measured(self, pooled: Envelope, distance: Distance, frontier: Ints, rows: Ints) -> Floats:
        found = np.empty(rows.shape)
        for period in np.unique(frontier):
            wanted, where = np.unique(rows[frontier == period], return_inverse=True)
            found[frontier == period] = distance(replace(pooled, z=pooled.z[self.period == period]), wanted)[where]
        return found


def _periods(units: Netputs, time: str) -> tuple[Ints, pd.Index]:
    """Periods in order. Text is taken only where its order is beyond doubt."""
    codes, labels = units.groups(time)
    dtype = units.extras[time].dtype
    plain = pd.Index(labels.tolist())
    if getattr(dtype, "ordered", False):
        return codes, labels
    keys = plain
    if plain.inferred_type in ("string", "mixed", "mixed-integer"):
        keys, text = pd.Index(pd.to_numeric(plain, errors="coerce")), plain.astype(str)
        if (
            keys.hasnans
            and text.str.match(r"\D*\d{4}").all()
            and text.str.replace(r"\d", "0", regex=True).nunique() == 1
        ):
            keys = text  # one pattern that leads with the year, such as 2021Q3 or FY2021
        if keys.hasnans or not keys.is_unique:
            raise DataError(
                f"Column {time!r} holds text, such as {plain[0]!r}, whose order in time is not clear. "
                "Make it numbers, dates or an ordered Categorical."
            )
    order = keys.argsort()
    return order.argsort()[codes], plain[order]
