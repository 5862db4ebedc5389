"""Several results side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyfrontier.core.errors import DataError, OptionError, listing
from pyfrontier.report import Result, Summary, plots, quartiles

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def compare(*results: Result | Mapping[str, Result] | Sequence[Result], **named: Result) -> "Comparison":
    """Set rankings, or the efficiency scores of several fits, side by side.

    Output scores, which are at least 1, are inverted if they stand beside scores that are at most 1. So all the
    columns run the same way.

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
    calls = {label: getattr(result, "call", "") for label, result in labelled.items()}
    if all(hasattr(result, "ranks") for result in labelled.values()):
        return Comparison("ranks", calls, _joined({label: result.ranks for label, result in labelled.items()}), [])
    if lacking := [label for label, result in labelled.items() if not hasattr(result, "efficiency")]:
        raise OptionError(
            f"pf.compare takes rankings alone, or results with an efficiency alone. {lacking[0]} has none."
        )
    return Comparison("efficiency", calls, *_on_one_scale(labelled))


def _on_one_scale(results: dict[str, Any]) -> tuple[pd.DataFrame, list[str]]:
    """The scores, and the labels of those that were inverted. Scores that all run the same way stay as they are."""
    table = _joined({label: result.efficiency for label, result in results.items()})
    inverted = [label for label, result in results.items() if not result.higher_is_better]
    if len(inverted) in (0, len(results)):
        return table, []
    table[inverted] = 1 / table[inverted].clip(lower=0)  # a score of -inf lies beyond the frontier
    return table.rename_axis(columns=f"1 / score for {', '.join(inverted)}"), inverted


def _labelled(given: list) -> dict[str, Any]:
    labelled: dict[str, Any] = {}
    for item in given:
        group = item if isinstance(item, Mapping | Sequence) else [item]
        for name, result in group.items() if isinstance(group, Mapping) else ((None, result) for result in group):
            label = str(_default_label(result) if name is None else name)
            labelled[f"{label} ({len(labelled) + 1})" if label in labelled else label] = result
    return labelled


def _default_label(result: Any) -> str:
    """A ranking's method, or else the verb that made the result."""
    verb = getattr(result, "call", type(result).__name__).partition("(")[0]
    return getattr(result, "method", verb.upper() if verb in ("dea", "ocem", "sbm") else verb)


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
    _inverted: list[str]

    def to_frame(self) -> pd.DataFrame:
        return self._table.astype("Int64") if self._kind == "ranks" else self._table.copy()

    @property
    def agreement(self) -> pd.DataFrame:
        """Spearman's rank correlation between the columns."""
        return self._table.rank().corr()

    def summary(self) -> Summary:
        tables = {self._kind.capitalize(): self.to_frame(), "Rank correlation": self.agreement}
        if self._kind == "efficiency":
            tables = {"Distribution": quartiles(self._table), **tables}
        notes = []
        if self._inverted:
            notes.append(
                f"The output scores of {listing(self._inverted)} show as 1 / score, so higher is better in all."
            )
        return Summary("Results side by side", self._calls, tables, notes)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        if self._kind == "ranks":
            return plots.heat_map(self._table, "Rank under each method", ax, "{:.0f}")
        table = quartiles(self._table)
        centre = table["Median"].rename("median efficiency, and the quartiles")
        return plots.intervals(centre, table["1st Qu."], table["3rd Qu."], "Efficiency under each model", ax)
