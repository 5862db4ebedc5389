"""A long panel: units matched across adjacent periods, and their distances to both periods' frontiers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import DataError
from pyfrontier.formula import Netputs
from pyfrontier.measures.base import Measure, evaluate
from pyfrontier.measures.periods import check_strays, ordered_periods
from pyfrontier.measures.reference import Reference, rows_by_code
from pyfrontier.measures.specification import Specification


@dataclass(frozen=True, eq=False)
class Panel:
    """Each pair is one unit's rows in two adjacent periods."""

    period: Ints  # of each row
    ends: Ints  # the earlier and the later row of each pair
    pairs: pd.DataFrame  # unit, from, to
    periods: pd.Index
    gaps: pd.Index  # the units that leave and come back

    @classmethod
    def of(cls, netputs: Netputs, id: str, time: str) -> "Panel":
        (unit, names), (period, periods) = netputs.groups(id), ordered_periods(netputs, time)
        check_strays(netputs, time, unit, period, periods)
        order = np.lexsort((period, unit))
        same_unit, gap = np.diff(unit[order]) == 0, np.diff(period[order])
        if len(repeats := order[1:][same_unit & (gap == 0)]):
            raise DataError(
                f"Unit {names[unit[repeats[0]]]} has more than one row where {time!r} is "
                f"{periods[period[repeats[0]]]}. Keep one row for each unit and period."
            )
        earlier, later = order[:-1][same_unit & (gap == 1)], order[1:][same_unit & (gap == 1)]
        if not len(earlier):
            raise DataError(f"No unit in {id!r} appears in two adjacent periods of {time!r}. Check both columns.")
        gaps = names[np.unique(unit[order[1:][same_unit & (gap > 1)]])]
        pairs = {"unit": names[unit[earlier]], "from": periods[period[earlier]], "to": periods[period[later]]}
        return cls(period, np.array([earlier, later]), pd.DataFrame(pairs), periods, gaps)

    def cross_period(self, spec: Specification, measure: Measure) -> Floats:
        """Scores: frontier (earlier, later) x data (earlier, later) x pairs."""
        return self._scores(spec, measure, *np.broadcast_arrays(self.period[self.ends][:, None], self.ends[None]))

    def own_period(self, spec: Specification, measure: Measure) -> Floats:
        """Scores of the earlier and the later data of each pair, against the frontier of their own period."""
        return self._scores(spec, measure, self.period[self.ends], self.ends)

    def _scores(self, spec: Specification, measure: Measure, frontier: Ints, rows: Ints) -> Floats:
        n = len(self.period)
        wanted, place = np.unique(frontier * n + rows, return_inverse=True)  # each frontier and row only once
        reference = Reference(spec.netputs.z, rows_by_code(self.period), judged_by=wanted // n)
        with spec.netputs.naming_spread():
            found = evaluate(measure, spec.points(measure).take(wanted % n), reference, reference.fit(spec.estimator))
        return found[measure.name][place].reshape(rows.shape)
