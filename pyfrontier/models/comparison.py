"""Several results side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from pyfrontier.core.errors import DataError, OptionError
from pyfrontier.report import Result, Summary, plots, quartiles

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def compare(*results: Result | Mapping[str, Result] | Sequence[Result], **named: Result) -> "Comparison":
    """Set rankings, or the efficiency scores of several fits, side by side.

    Parameters
    ----------
    *results, **named
        Results, a list of them, or a mapping from label to result. Keywords are labels too.

    Returns
    -------
    Comparison
        A column for each result in `to_frame()`, and their rank correlations in `agreement`.

    Examples
    --------
    >>> f, rice = "PROD ~ AREA + LABOR", pf.load("rice")
    >>> list(pf.compare(VRS=pf.dea(f, rice), CRS=pf.dea(f, rice, rts="crs")).to_frame())
    ['VRS', 'CRS']
    """
    labelled = _labelled([*results, named])
    if len(labelled) < 2:
        raise OptionError("pf.compare needs at least two results.")
    for attribute in ("ranks", "efficiency"):
        if all(hasattr(result, attribute) for result in labelled.values()):
            columns = {label: getattr(result, attribute) for label, result in labelled.items()}
            calls = {label: getattr(result, "call", "") for label, result in labelled.items()}
            return Comparison(attribute, calls, _joined(columns))
    raise OptionError("pf.compare takes rankings alone, or results with an efficiency alone.")


def _labelled(given: list) -> dict[str, Result]:
    labelled: dict[str, Result] = {}
    for item in given:
        group = item if isinstance(item, Mapping | Sequence) else [item]
        for name, result in group.items() if isinstance(group, Mapping) else ((None, result) for result in group):
            label = str(name or getattr(result, "method", type(result).__name__))
            labelled[f"{label} ({len(labelled) + 1})" if label in labelled else label] = result
    return labelled


def _joined(columns: dict[str, pd.Series]) -> pd.DataFrame:
    first, *others = columns.values()
    if len({tuple(column.index.names) for column in columns.values()}) > 1:
        raise DataError("The results label their units by different columns. Fit them all with the same id=.")
    if not all(first.index.equals(c.index) or (first.index.is_unique and c.index.is_unique) for c in others):
        raise DataError("The results have different units, and labels that repeat. Fit them with an id= that does not.")
    return pd.concat(columns, axis=1, sort=False)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """The result of `compare`."""

    _kind: str
    _calls: dict[str, str]
    _table: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self._table.astype("Int64") if self._kind == "ranks" else self._table.copy()

    @property
    def agreement(self) -> pd.DataFrame:
        """Spearman's rank correlation between the columns. Scores that grow with inefficiency come out negative."""
        return self._table.rank().corr()

    def summary(self) -> Summary:
        tables = {self._kind.capitalize(): self.to_frame(), "Rank correlation": self.agreement}
        if self._kind == "efficiency":
            tables = {"Distribution": quartiles(self._table), **tables}
        return Summary("Results side by side", self._calls, tables)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        if self._kind == "ranks":
            return plots.heat_map(self._table, "Rank under each method", ax, "{:.0f}")
        table = quartiles(self._table)
        centre = table["Median"].rename("median efficiency, and the quartiles")
        return plots.intervals(centre, table["1st Qu."], table["3rd Qu."], "Efficiency under each model", ax)
