"""The result of a productivity index."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import listing, warn
from pyfrontier.core.replication import Replicator
from pyfrontier.formula import name_units
from pyfrontier.measures.directional import Directional
from pyfrontier.measures.productivity import Change
from pyfrontier.measures.specification import Specification
from pyfrontier.report import Result, Summary, plots
from pyfrontier.results.columns import Absent, Column
from pyfrontier.results.productivity_intervals import ProductivityBootstrap, bootstrap_change
from pyfrontier.technology.base import Points

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Productivity(Result):
    """The result of `malmquist` or `luenberger`.

    Means are geometric for the index and arithmetic for the indicator, over the pairs that are not `infeasible`.
    """

    _spec: Specification
    _change: Change
    _points: Points
    _parts: pd.DataFrame  # they add up; for the Malmquist index they are logs

    _main_table = "changes"
    _other_tables = ("by_period", "by_unit", "cumulative", "cumulative_mean")

    malmquist = Column("The index. Above 1 is growth.")
    luenberger = Column("The indicator. Above 0 is growth.")
    efficiency_change = Column("The part that comes from nearing the frontier.")
    technical_change = Column("The part that comes from the frontier's shift.")
    pure_efficiency_change = Column("Under CRS, the efficiency change against the VRS frontier.")
    scale_change = Column("Under CRS, the rest of the efficiency change. Under VRS, `tfp_change` over the index.")
    tfp_change = Column("Under VRS, the index under CRS: the change in total factor productivity.")
    infeasible = Column("Whether the unit cannot be projected on one of the frontiers.")

    report = Absent("Use .by_unit, or pf.dea with by= for a page on each unit and period.")
    higher_is_better = True

    def __post_init__(self) -> None:
        for note in self._infeasibility():
            warn(note)

    @property
    def call(self) -> str:
        """The call that made this result."""
        return self._spec.call

    def to_frame(self) -> pd.DataFrame:
        """A row for each unit and pair of adjacent periods."""
        return pd.concat([self._change.panel.pairs, self._shown(self._parts)], axis=1).assign(infeasible=self._failed)

    @property
    def by_period(self) -> pd.DataFrame:
        """The means for each pair of periods."""
        return self._shown(self._by_later_period).set_axis(self._change.panel.period_pairs[1])

    @property
    def by_unit(self) -> pd.DataFrame:
        """The means for each unit."""
        return self._shown(self._feasible.groupby(self._change.panel.pairs["unit"], observed=True).mean())

    @property
    def mean(self) -> pd.Series:
        """The means over all pairs."""
        return self._shown(self._feasible.mean().to_frame("mean"))["mean"]

    @property
    def cumulative(self) -> pd.DataFrame:
        """Each unit's change since its first period. After a missing period or an infeasible pair, it is missing."""
        panel = self._change.panel
        steps = self._feasible.set_axis(panel.ends[1]).reindex(panel.order)
        unit, period = panel.unit[panel.order], panel.period[panel.order]
        steps[~pd.Index(unit).duplicated()] = 0.0
        labels = pd.MultiIndex.from_arrays([panel.units[unit], panel.periods[period]], names=["unit", "period"])
        return self._shown(steps.groupby(unit).cumsum(skipna=False)).set_axis(labels)

    @property
    def cumulative_mean(self) -> pd.DataFrame:
        """The means of `by_period`, chained from the first period."""
        steps = self._by_later_period
        levels = pd.concat([pd.DataFrame(0.0, steps.index[:1] - 1, steps.columns), steps]).cumsum(skipna=False)
        return self._shown(levels).set_axis(self._change.panel.periods[levels.index].rename("period"))

    @entry_point
    def bootstrap(
        self,
        replications: int = 1000,
        *,
        level: float = 0.95,
        seed: int | None = 0,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> ProductivityBootstrap:
        """Give intervals for each true change, for its parts, and for their means.

        The method is this package's own. It draws each period's frontier from a Bayesian model, and ties the draws of
        successive periods together as far as the units' inefficiency persists. Like DEA, it assumes no noise.

        Parameters
        ----------
        replications : int
            How many frontiers to draw for each period.
        level : float
            Of the intervals.
        seed : int, optional
            For the random numbers. None draws a fresh one.
        n_jobs : int, optional
            Workers; by default one for each core. They never change a result.
        progress : bool, optional
            Whether to show a progress bar. By default one appears in a long job.

        Returns
        -------
        Bootstrap
            `to_frame()` has the rows of this result, with `low` and `high` for the index and for each part. `mean`,
            `aggregate`, `by_period`, `by_unit` and `cumulative_mean` have intervals too, and `part(name)` gives all
            of these for one part.

        Examples
        --------
        >>> change = pf.malmquist("power + bad(co2) ~ capacity + fuel", pf.load("plants"), id="plant", time="year")
        >>> list(change.bootstrap(20).part("technical_change").by_period)
        ['technical_change', 'bias', 'corrected', 'se', 'low', 'high']
        """
        seeds = Replicator(seed, n_jobs, progress)
        return bootstrap_change(self._spec, self._change, self._points, self._feasible, replications, level, seeds)

    def summary(self) -> Summary:
        """The means by period and over all periods."""
        panel, (kind, still) = self._change.panel, ("Geometric", 1) if self._in_logs else ("Arithmetic", 0)
        facts = self._spec.panel_facts()
        facts["Pairs"] = f"{len(self._parts):,}, of {len(np.unique(panel.unit[panel.ends[0]])):,} units"
        tables = {f"{kind} means by period": self.by_period, "Over all periods": self.mean.to_frame().T}
        notes = [f"Above {still} is growth.", *self._infeasibility()]
        if len(gaps := panel.units_with_gaps):
            notes.append(f"No change is measured across the periods that are missing for {name_units(gaps)}.")
        return Summary(self._title, facts, tables, notes)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the mean change since the first period, with its two parts, and return the axes."""
        return plots.lines(self.cumulative_mean.iloc[:, :3], self._title, "cumulative change", ax)

    def _printed_table(self) -> pd.DataFrame:
        overall = self.mean.to_frame().T.set_axis(pd.MultiIndex.from_tuples([("Mean", "")], names=["from", "to"]))
        return pd.concat([self.by_period.rename(index=str), overall])

    @property
    def _in_logs(self) -> bool:
        return self._change.name == "malmquist"

    @property
    def _title(self) -> str:
        change = self._change
        index = "Malmquist-Luenberger" if isinstance(change.measure, Directional) else "Malmquist"
        title = f"{index} productivity index" if self._in_logs else "Luenberger productivity indicator"
        return title if change.reference == "adjacent" else f"{change.reference.capitalize()} {title}"

    @property
    def _failed(self) -> pd.Series:
        return self._parts.iloc[:, :3].isna().any(axis=1)

    @property
    def _feasible(self) -> pd.DataFrame:
        return self._parts.mask(self._failed, axis=0)

    @property
    def _by_later_period(self) -> pd.DataFrame:
        """The means by the period's position, since its label need not sort in time."""
        return self._feasible.groupby(self._change.panel.period[self._change.panel.ends[1]]).mean()

    def _shown(self, parts: pd.DataFrame) -> pd.DataFrame:
        parts = parts.mask(parts.abs() < 1e-12, 0.0)
        return parts.apply(np.exp) if self._in_logs else parts

    def _infeasibility(self) -> list[str]:
        if not (failed := self._failed).any():
            return []
        pairs = listing(
            f"{unit} ({start} to {end})" for unit, start, end in self._change.panel.pairs[failed].to_numpy()
        )
        cause = "A unit there cannot be projected on the other period's frontier; reference='global' avoids that."
        if self._change.reference in ("global", "biennial"):
            cause = "A unit there has a score of zero, or a direction of zero. Look for rows without output."
        return [f"{failed.sum():,} pairs are marked infeasible and left out of the means: {pairs}. {cause}"]
