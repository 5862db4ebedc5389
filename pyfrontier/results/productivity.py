"""The result of a productivity index."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.errors import listing, warn
from pyfrontier.formula import name_units
from pyfrontier.measures.panel import Panel
from pyfrontier.measures.specification import Specification
from pyfrontier.report import Result, Summary, plots
from pyfrontier.results.columns import Column

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Productivity(Result):
    """The result of `malmquist` or `luenberger`.

    Means are geometric for the index and arithmetic for the indicator, over the pairs that are not `infeasible`.
    """

    _title: str
    _spec: Specification
    _panel: Panel
    _parts: pd.DataFrame  # they add up; for the Malmquist index they are logs
    _in_logs: bool

    malmquist = Column("The index. Above 1 is growth.")
    luenberger = Column("The indicator. Above 0 is growth.")
    efficiency_change = Column("The part that comes from nearing the frontier.")
    technical_change = Column("The part that comes from the frontier's shift.")
    pure_efficiency_change = Column("Under CRS, the efficiency change against the VRS frontier.")
    scale_change = Column("Under CRS, the rest of the efficiency change.")
    infeasible = Column("Whether the unit cannot be projected on the other period's frontier.")
    higher_is_better = True

    def __post_init__(self) -> None:
        for note in self._notes():
            warn(note)

    def to_frame(self) -> pd.DataFrame:
        """A row for each unit and pair of adjacent periods."""
        return pd.concat([self._panel.pairs, self._shown(self._parts)], axis=1).assign(infeasible=self._infeasible)

    @property
    def by_period(self) -> pd.DataFrame:
        """The means for each pair of periods."""
        means, periods = self._shown(self._steps), self._panel.periods
        return means.set_axis(
            pd.MultiIndex.from_arrays([periods[means.index - 1], periods[means.index]], names=["from", "to"])
        )

    @property
    def by_unit(self) -> pd.DataFrame:
        """The means for each unit."""
        return self._shown(self._means(self._panel.pairs["unit"]))

    @property
    def mean(self) -> pd.Series:
        """The means over all pairs."""
        return self._shown(self._parts[~self._infeasible].mean().to_frame("mean"))["mean"]

    def summary(self) -> Summary:
        kind, still = ("Geometric", 1) if self._in_logs else ("Arithmetic", 0)
        facts = self._spec.facts() | {
            "Pairs": f"{len(self._panel.pairs):,}, of {self._panel.pairs['unit'].nunique():,} units"
        }
        facts = {"Rows" if label == "Units" else label: fact for label, fact in facts.items()}
        tables = {f"{kind} means by period": self.by_period, "Over all periods": self.mean.to_frame().T}
        return Summary(self._title, facts, tables, [f"Above {still} is growth.", *self._gap_notes(), *self._notes()])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The mean change since the first period, with its two parts."""
        steps = self._steps.iloc[:, :3]
        start = pd.DataFrame(0.0, steps.index[:1] - 1, steps.columns)
        levels = self._shown(pd.concat([start, steps]).cumsum())
        levels.index = self._panel.periods[levels.index].rename("period")
        return plots.lines(levels, self._title, "cumulative change", ax)

    @property
    def _infeasible(self) -> pd.Series:
        return self._parts.iloc[:, 0].isna()

    def _shown(self, parts: pd.DataFrame) -> pd.DataFrame:
        parts = parts.mask(parts.abs() < 1e-12, 0.0)
        return parts.apply(np.exp) if self._in_logs else parts

    @property
    def _steps(self) -> pd.DataFrame:
        """The means by the position of the later period: its label need not sort in time."""
        return self._means(self._panel.period[self._panel.ends[1]])

    def _means(self, keys: pd.Series | np.ndarray) -> pd.DataFrame:
        return self._parts.mask(self._infeasible, axis=0).groupby(keys, observed=True).mean()

    def _gap_notes(self) -> list[str]:
        gaps = self._panel.gaps
        return (
            [f"No change is measured across the periods that are missing for {name_units(gaps)}."] if len(gaps) else []
        )

    def _notes(self) -> list[str]:
        if not self._infeasible.any():
            return []
        pairs = listing(
            f"{unit} ({start} to {end})" for unit, start, end in self._panel.pairs[self._infeasible].to_numpy()
        )
        return [
            f"{self._infeasible.sum():,} pairs are marked infeasible and left out of the means: {pairs}. "
            "A unit there cannot be projected on the other period's frontier."
        ]
