"""The result of a test whose null distribution was simulated."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.report import Result, Summary, plots
from pyfrontier.report.tables import number

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class HypothesisTest(Result):
    """A `statistic` and its `pvalue`, which cannot fall below 1 / (replications + 1)."""

    statistic: float
    pvalue: float
    _title: str
    _facts: dict[str, object]
    _means: pd.DataFrame
    _null: Floats
    _effects: pd.DataFrame = field(default_factory=pd.DataFrame)
    _effects_title: str = ""
    _notes: Sequence[str] = ()

    @property
    def means(self) -> pd.DataFrame:
        """The mean efficiencies that the test compares."""
        return self._means.copy()

    @property
    def effects(self) -> pd.DataFrame:
        """What a test of the frontier found, with standard errors. It is empty for the other tests."""
        return self._effects.copy()

    def to_frame(self) -> pd.DataFrame:
        row = {"statistic": self.statistic, "pvalue": self.pvalue, "replications": len(self._null)}
        return pd.DataFrame(row, pd.Index([self._facts["Null hypothesis"]], name="null"))

    def summary(self) -> Summary:
        outcome = {
            "Observed": number(self.statistic),
            "p-value": f"{self.pvalue:.3g} ({len(self._null):,} replications)",
        }
        tables = {"Mean efficiency": self._means}
        if len(self._effects):
            tables[self._effects_title] = self._effects
        return Summary(self._title, self._facts | outcome, tables, self._notes)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The statistic against its distribution under the null hypothesis."""
        ax = plots.distribution(pd.Series(self._null, name="statistic under the null"), self._title, ax)
        ax.axvline(self.statistic, color="crimson", label="observed")
        ax.legend(frameon=False)
        ax.set_ylabel("replications")
        return ax
