"""Several results side by side."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from pyfrontier.core.errors import DataError, OptionError
from pyfrontier.report import Result
from pyfrontier.results.bootstrap import Bootstrap
from pyfrontier.results.comparison import Comparison, keyed_by_period, reciprocal
from pyfrontier.results.regression import Regression
from pyfrontier.results.regression_table import RegressionTable

LABELS = {"dea": "DEA", "ocem": "OCEM", "sbm": "SBM", "sfa": "SFA", "stoned": "StoNED"}


def compare(
    *results: Result | Mapping[str, Result] | Sequence[Result], **named: Result
) -> Comparison | RegressionTable:
    """Set rankings, regressions, or the efficiency scores of several fits, side by side.

    Output scores, which are at least 1, are inverted if they stand beside scores that are at most 1. So all the
    columns run the same way. A bootstrap brings its corrected scores.

    Parameters
    ----------
    *results, **named
        Results, a list of them, or a mapping from label to result. Keywords are labels too.

    Returns
    -------
    Comparison or RegressionTable
        A column for each result in `to_frame()`, and their rank correlations in `agreement`. For scores, also each
        unit's `best_of` and `mean_of`, as regulators combine them, and the `intervals` of bootstraps and of SFA.
        Regressions alone, such as second stages, give a journal's table, whose `scores` compares their efficiencies.

    Examples
    --------
    >>> f, rice = "PROD ~ AREA + LABOR", pf.load("rice")
    >>> list(pf.compare(VRS=pf.dea(f, rice), CRS=pf.dea(f, rice, rts="crs")).to_frame())
    ['VRS', 'CRS']
    >>> four = pf.compare(pf.dea(f, rice, orientation="output"), pf.ocem(f, rice), pf.sfa(f, rice), pf.stoned(f, rice))
    >>> list(four.to_frame()), bool((four.best_of >= four.mean_of).all())
    (['DEA', 'OCEM', 'SFA', 'StoNED'], True)
    """
    labelled = _labelled([*results, named])
    if len(labelled) < 2:
        raise OptionError("pf.compare needs at least two results.")
    if all(isinstance(result, Regression) and len(result.params) for result in labelled.values()):
        labelled = _labelled([*results, named], numbered=True)
        return RegressionTable(labelled, partial(_side_by_side, labelled))
    return _side_by_side(labelled)


def _side_by_side(labelled: dict[str, Any]) -> Comparison:
    calls = {label: getattr(result, "call", "") for label, result in labelled.items()}
    if all(hasattr(result, "ranks") for result in labelled.values()):
        return Comparison("ranks", calls, _joined({label: result.ranks for label, result in labelled.items()}), [])
    if lacking := [label for label, result in labelled.items() if not hasattr(result, "efficiency")]:
        raise OptionError(
            f"pf.compare takes rankings alone, or results with an efficiency alone. {lacking[0]} has none."
        )
    return Comparison("efficiency", calls, *_on_one_scale(labelled))


def _on_one_scale(results: dict[str, Any]) -> tuple[pd.DataFrame, list[str], dict[str, Any]]:
    """The scores, the labels of those that were inverted, and the results. Scores that all run one way stay so."""
    # The main score of a metafrontier's bootstrap is the gap ratio.
    results = {label: r.part("efficiency") if isinstance(r, Bootstrap) else r for label, r in results.items()}
    scores = {label: r.corrected if isinstance(r, Bootstrap) else r.efficiency for label, r in results.items()}
    table = _joined(keyed_by_period(scores, results))
    inverted = [label for label, result in results.items() if not result.higher_is_better]
    if len(inverted) in (0, len(results)):
        return table, [], results
    table[inverted] = reciprocal(table[inverted])
    return table.rename_axis(columns=f"1 / score for {', '.join(inverted)}"), inverted, results


def _labelled(given: list, numbered: bool = False) -> dict[str, Any]:
    labelled: dict[str, Any] = {}
    for item in given:
        group = item if isinstance(item, Mapping | Sequence) else [item]
        for name, result in group.items() if isinstance(group, Mapping) else ((None, result) for result in group):
            default = f"({len(labelled) + 1})" if numbered else _default_label(result)
            label = str(default if name is None else name)
            labelled[f"{label} ({len(labelled) + 1})" if label in labelled else label] = result
    return labelled


def _default_label(result: Any) -> str:
    """A ranking's method, or else the verb that made the result."""
    verb = getattr(result, "call", type(result).__name__).partition("(")[0]
    label = getattr(result, "method", LABELS.get(verb, verb))
    return f"{label} bootstrap" if isinstance(result, Bootstrap) else label


def _joined(columns: dict[str, pd.Series]) -> pd.DataFrame:
    first, *others = columns.values()
    if len({tuple(column.index.names) for column in columns.values()}) > 1:
        raise DataError("The results label their units by different columns. Fit them all with the same id=.")
    if not all(first.index.equals(c.index) or (first.index.is_unique and c.index.is_unique) for c in others):
        raise DataError(
            "The results have different rows, and labels that repeat. Fit them all to the same rows or, for a panel, "
            "all with the same id= and by=."
        )
    return pd.concat(columns, axis=1, sort=False)
