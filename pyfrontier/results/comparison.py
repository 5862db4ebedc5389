"""The result of `pf.compare`, for scores and for rankings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyfrontier.core.errors import UnavailableError, listing
from pyfrontier.report import Result, Summary, plots, quartiles, unit_plots
from pyfrontier.results.bootstrap import Bootstrap
from pyfrontier.results.stochastic_frontier import StochasticFrontier

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAMED = 5  # units, in the plot


def reciprocal(scores: Any) -> Any:
    return 1 / scores.clip(lower=0)  # a score of -inf lies beyond the frontier


def keyed_by_period(tables: dict[str, Any], fits: Mapping[str, Any]) -> dict[str, Any]:
    """The fits' tables, labelled by id and period if ids repeat and every fit knows its rows' periods."""
    periods = {label: fit._periods for label, fit in fits.items()}
    if any(each is None for each in periods.values()) or all(each.index.is_unique for each in periods.values()):
        return tables
    keys = {label: each.to_frame().set_index(each.name, append=True).index for label, each in periods.items()}
    keyed = {label: table.set_axis(keys[label]) for label, table in tables.items()}
    if all(key.equals(next(iter(keys.values()))) for key in keys.values()):
        return keyed
    return {label: table[periods[label].notna().to_numpy()] for label, table in keyed.items()}  # no dropped rows


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """A column for each result, with a row for each unit or, for rankings, for each variable."""

    _kind: str  # "efficiency" or "ranks"
    _calls: dict[str, str]
    _table: pd.DataFrame
    _inverted: list[str]
    _fits: Mapping[str, Any] = field(default_factory=dict)

    _other_tables = ("intervals",)

    def to_frame(self) -> pd.DataFrame:
        return self._table.astype("Int64") if self._kind == "ranks" else self._table.copy()

    @property
    def agreement(self) -> pd.DataFrame:
        """Spearman's rank correlation between the columns."""
        return self._table.rank().corr()

    @property
    def best_of(self) -> pd.Series:
        """Each unit's most favourable score. It is missing if any of them is."""
        scores = self._scores("best-of score")
        higher_is_better = any(fit.higher_is_better for fit in self._fits.values())
        return (scores.max if higher_is_better else scores.min)(axis=1, skipna=False).rename("best_of")

    @property
    def mean_of(self) -> pd.Series:
        """The mean of each unit's scores. It is missing if any of them is."""
        return self._scores("mean score").mean(axis=1, skipna=False).rename("mean_of")

    @property
    def intervals(self) -> pd.DataFrame:
        """The scores that have intervals, those of bootstraps and of SFA, with their low and high ends."""
        columns: dict[str, pd.Series] = {}
        for label, fit in self._fits.items():
            if isinstance(fit, Bootstrap | StochasticFrontier):
                ends = (fit.conf_int() if isinstance(fit, Bootstrap) else fit.efficiency_intervals())[["low", "high"]]
                ends = keyed_by_period({label: ends}, self._fits)[label]
                if label in self._inverted:
                    ends = reciprocal(ends).rename(columns={"low": "high", "high": "low"})
                columns |= {label: self._table[label], f"{label} low": ends["low"], f"{label} high": ends["high"]}
        if not columns:
            raise UnavailableError("None of these results has intervals. Compare each fit's .bootstrap() for them.")
        return pd.concat(columns, axis=1, sort=False)

    def summary(self) -> Summary:
        if self._kind == "ranks":
            tables = {"Ranks": self.to_frame(), "Rank correlation": self.agreement}
            return Summary("Results side by side", self._calls, tables)
        scores = pd.concat([self._table, self.best_of, self.mean_of], axis=1)
        tables = {"Distribution": quartiles(scores), "Efficiency": scores, "Rank correlation": self.agreement}
        if any(isinstance(fit, Bootstrap) for fit in self._fits.values()):
            tables["Intervals"] = self.intervals
        return Summary("Results side by side", self._calls, tables, self._notes())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each unit's later scores against its first, with the largest disagreements named; or the ranks, shaded."""
        if self._kind == "ranks":
            return plots.heat_map(self._table, "Rank under each method", ax, "{:.0f}")
        scores = self._table.replace([np.inf, -np.inf], np.nan)
        first, others = scores.iloc[:, 0], scores.iloc[:, 1:]
        x = pd.concat([first] * others.shape[1])
        y = pd.concat([column for _, column in others.items()]).rename(listing(others.columns))
        models = pd.Series(pd.Categorical(np.repeat(others.columns, len(first)), others.columns), name="")
        ax = unit_plots.against(x, y, models if others.shape[1] > 1 else None, "Efficiency, unit by unit", ax)
        diagonal = np.linspace(scores.min(axis=None), scores.max(axis=None), 100)
        ax.plot(diagonal, diagonal, color="0.6", linewidth=1, zorder=0)
        gaps = np.nan_to_num(np.abs(x.to_numpy() - y.to_numpy())).reshape(-1, len(first))
        units = np.argsort(-gaps.max(axis=0), kind="stable")[: min(NAMED, np.count_nonzero(gaps.max(axis=0)))]
        points = gaps.argmax(axis=0)[units] * len(first) + units
        unit_plots.name_points(ax, x.iloc[points], y.iloc[points])
        return ax

    def _scores(self, what: str) -> pd.DataFrame:
        if self._kind == "ranks":
            raise UnavailableError(f"Rankings have no {what}. Compare fits that have an efficiency.")
        return self._table

    def _notes(self) -> list[str]:
        notes = []
        if self._inverted:
            notes.append(
                f"The output scores of {listing(self._inverted)} show as 1 / score, so higher is better in all."
            )
        if corrected := [label for label, fit in self._fits.items() if isinstance(fit, Bootstrap)]:
            notes.append(f"The scores of {listing(corrected)} are corrected for their bias.")
        if flat := [label for label, scores in self._table.items() if (scores.dropna() == 1).all()]:
            notes.append(
                f"Every score of {listing(flat)} is 1, so it cannot order the units, and it decides every best_of. "
                "Its own summary says why."
            )
        return notes
