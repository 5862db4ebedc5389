"""Rows of totals and other statistics. Taken for a unit, a total would shape every frontier."""

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats

# What a label may begin with, and the statistic that its row must then match: a firm can be named Total or Max.
STATISTICS = {
    r"(?:grand |sub-? ?)?totals?|sum|all": "sum",
    r"mean|average|avg": "mean",
    r"median": "median",
    r"min(?:imum)?": "min",
    r"max(?:imum)?": "max",
    r"sd|std?\.? ?dev|std|standard deviation": "std",
}


def without_totals(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table's units, and the labels of the rows that only summarise them."""
    table = table.reset_index(drop=True)
    numbers, words = table.select_dtypes("number").astype(float), table.select_dtypes(exclude="number").iloc[:, :2]
    claims = {
        row: (label, statistic)
        for _, column in words.items()
        for pattern, statistic in STATISTICS.items()
        for row, label in column[column.astype(str).str.match(rf"(?:{pattern})\b", case=False, na=False)].items()
    }
    found = _subtotals(numbers, sorted(row for row, (_, statistic) in claims.items() if statistic == "sum"))
    for row, (_, statistic) in claims.items():
        # The units are all the other rows or, where several statistics stand together, those with no such label.
        others = (numbers.drop(list({row, *rest})) for rest in (found, claims))
        if row not in found and any(len(o) > 1 and _matches(numbers.loc[row], o.agg(statistic), 5e-3) for o in others):
            found.append(row)
    labels, rest = [claims[row][0] for row in sorted(found)], numbers.drop(found)
    if len(rest) > 3 and _matches(rest.iloc[-1], rest.iloc[:-1].sum(), 1e-6):  # whatever its label or language
        found, labels = [*found, rest.index[-1]], [*labels, "a closing row of sums"]
    return table.drop(found).reset_index(drop=True), labels


def _subtotals(numbers: pd.DataFrame, rows: list[int]) -> list[int]:
    """Those of the rows that sum the ones above them, back to the previous sum or to any other of the rows."""
    found: list[int] = []
    for row in rows:
        starts = {0, *(above + 1 for above in rows if above < row - 1)}
        if any(_matches(numbers.loc[row], numbers[start:row].sum(), 1e-6) for start in sorted(starts)[-3:]):
            found.append(row)
    return found


def _matches(row: pd.Series, expected: pd.Series, tolerance: float) -> bool:
    """In at least half of its filled columns, and in two."""
    values: Floats = row.to_numpy()
    agrees = np.isclose(values, expected.to_numpy(), rtol=tolerance, atol=0) & (values != 0)
    return bool(agrees.sum() >= max(2, np.isfinite(values).sum() / 2))
