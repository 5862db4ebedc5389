"""The result that measures share: columns of scores, with their summary, plot and exports."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.envelopment.benchmarking import Benchmarked
from pyfrontier.envelopment.hull import Benchmarks
from pyfrontier.formula import Netputs
from pyfrontier.measures.model import Model
from pyfrontier.report import Result, Summary, plots, quartiles

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Result):
    """Columns of scores for each unit. Each column of `to_frame()` is also an attribute, such as `efficiency`."""

    title: str
    _model: Model
    _columns: dict[str, Any]  # the main score first
    _tables: Mapping[str, pd.DataFrame] = field(default_factory=dict, kw_only=True)
    netputs: Netputs = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "netputs", self._model.units)

    @property
    def call(self) -> str:
        return self._model.call

    def __getattr__(self, name: str) -> pd.Series:
        columns = self.__dict__.get("_columns", {})
        if name not in columns:
            raise AttributeError(f"This result has no {name!r}. Its scores are {', '.join(columns)}.")
        return self.netputs.units.series(columns[name], name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._columns]

    def to_frame(self) -> pd.DataFrame:
        return self.netputs.units.frame(self._columns)

    def summary(self) -> Summary:
        table = self.to_frame()
        tables = {"Distribution": quartiles(table.select_dtypes("floating")), **self._tables, "Units": table}
        return Summary(self.title, self._model.facts(), tables)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The distribution of the main score."""
        return plots.distribution(self.to_frame().iloc[:, 0], self.title, ax)


@dataclass(frozen=True, eq=False, repr=False)
class BenchmarkedScores(Scores, Benchmarked):
    """Scores with `slacks`, `targets` and `peers`."""

    _find: Callable[[], Benchmarks]  # beyond the units themselves; called when first needed

    def _find_benchmarks(self) -> tuple[Floats, Benchmarks]:
        return self.netputs.z, self._find()
