"""Rows of totals and other statistics. Taken for a unit, a total would shape every frontier.

There are two kinds of evidence: a row's label, and its arithmetic. Together they are conclusive. A label alone is not,
because a firm can be named Total. Arithmetic alone is conclusive only for a first or last row that sums many others.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.files.arithmetic import Numbers, Positions
from pyfrontier.files.grid import TEXT
from pyfrontier.files.review import Finding

SUM = (
    r"(?:sub-? ?)?tota(?:l|ls|le|les|al|lt|ux)|sum|summa|summe|somme|suma|soma|^all|overall|(?:ins)?gesamt|ensemble"
    r"|yhteensä|i alt|razem|ogółem|celkem|összesen|toplam|итого|всего|合计|总计|小计|全国|合計|總計|小計|全國|합계|전국"
)
MEAN = r"mean|averages?|avg|mittelwert|durchschnitt|moyenne|média|promedio|gemiddelde|平均值?|均值|평균"
# Some words may stand anywhere in a label, and others must be all of it. The first match counts: "Mean of all".
LABELS = {
    "mean": rf"(?:.*\W)?(?:{MEAN})(?:\W.*)?",
    "median": r"(?:.*\W)?median(?:\W.*)?",
    "sum": rf"(?:.*\W)?(?:{SUM})(?:\W.*)?",
    "min": r"min(?:imum)?(?: values?)?\W*",
    "max": r"max(?:imum)?(?: values?)?\W*",
    "std": r"(?:s\.?d|std|(?:std?\.?|standard) ?dev(?:iation)?)\W*",
}
HAS_KEYWORD = rf"(?i){SUM}|{MEAN}|median|^(?:min|max|s\.?d|std?\.? ?dev|std|standard)"  # a quick first sieve
MANY_ROWS = 5  # fewer small numbers than this can add up to another unit's by chance
FEW_LABELS = 50  # with more, each is compared only with the rows near it and with the unlabelled ones


@dataclass(frozen=True)
class _Label:
    text: str
    statistic: str
    is_name: bool  # it stands in the first column of text, and not among categories or comments


def find_totals(table: pd.DataFrame) -> list[Finding]:
    if table.columns[0] == "variable":  # the rows of a ranking are variables, such as "Total assets"
        return []
    numbers = Numbers(table)
    if numbers.values.shape[1] < 2 or len(table) < 3:
        return []
    labels = _labels(table)
    findings = list(_Labelled(numbers, labels, table.index).findings()) if labels else []
    is_unit = ~table.index.isin([finding.row for finding in findings])
    return findings + list(_unlabelled(numbers, np.flatnonzero(is_unit), table))


def _labels(table: pd.DataFrame) -> dict[int, _Label]:
    """The labels that name a statistic, by the row's position. A row that lacks a label may be a sum too."""
    columns = [column.astype(TEXT) for _, column in table.items() if column.dtype.kind == "O"]
    labels: dict[int, _Label] = {}
    for words in columns:
        positions = np.flatnonzero(words.str.contains(HAS_KEYWORD, na=False))
        candidates = words.iloc[positions].tolist()
        # A label on much of the table is a category, such as "Fertility rate, total".
        uses = Counter(candidates)
        statistics = {word: _statistic(word) for word in uses if uses[word] <= max(1, 0.4 * len(table))}
        for position, word in zip(positions.tolist(), candidates, strict=True):
            if statistic := statistics.get(word):
                labels.setdefault(position, _Label(word, statistic, is_name=words is columns[0]))
    labels |= dict.fromkeys(_without_label(table, columns), _Label("", "sum", is_name=False))
    return dict(sorted(labels.items()))


def _statistic(label: str) -> str | None:
    return next((name for name, pattern in LABELS.items() if re.fullmatch(pattern, label, re.IGNORECASE)), None)


def _without_label(table: pd.DataFrame, text_columns: list[pd.Series]) -> list[int]:
    """The positions of the rows that lack a label where most have one. If the ids are numbers, only the last counts."""
    if not text_columns:
        blank = np.flatnonzero(table.iloc[:, 0].isna()).tolist()
        return blank if blank == [len(table) - 1] else []
    blank = np.flatnonzero(np.all([column.isna() for column in text_columns], axis=0)).tolist()
    return blank if len(blank) < 0.4 * len(table) else []


class _Labelled:
    """Checks the arithmetic of the rows whose labels name a statistic."""

    def __init__(self, numbers: Numbers, labels: dict[int, _Label], rows: pd.Index) -> None:
        self.numbers = numbers
        self.labels = labels
        self.rows = rows
        self.unlabelled = np.setdiff1d(np.arange(len(rows)), list(labels))
        self.of_unlabelled = {
            statistic: numbers.statistic(statistic, self.unlabelled)
            for statistic in {label.statistic for label in labels.values()}
        }
        self.is_statistic = np.zeros(len(rows), dtype=bool)
        self.is_counted = np.zeros(len(rows), dtype=bool)  # in some statistic, which shows that the row is a unit

    def findings(self) -> Iterator[Finding]:
        edges = [-1, *self.labels, len(self.rows)]
        for _ in range(2):  # a grand total may add up only once the subtotals are known
            for place, position in enumerate(self.labels, 1):
                if not self.is_statistic[position]:
                    self._check(position, edges[max(0, place - 3) : place], edges[place + 1])
        found = int(self.is_statistic.sum())
        uses = Counter(label.text for label in self.labels.values())
        least_total = self.numbers.least_total(self.unlabelled)
        for position, label in self.labels.items():
            name = repr(label.text) if label.text else "no label"
            if self.is_statistic[position]:
                # A unit named Max can also be the largest.
                is_certain = label.statistic not in ("min", "max") or found > 1 or "imum" in label.text.lower()
                yield Finding(self.rows[position], f"({name}) is the {label.statistic} of other rows", is_certain)
            elif not self.is_counted[position] and self._is_suspect(position, uses[label.text], found, least_total):
                what = f"({name}) looks like a {label.statistic}, but does not match the other rows"
                yield Finding(self.rows[position], what, is_certain=False)

    def _check(self, position: int, edges_above: list[int], edge_below: int) -> None:
        """Compare a row with the unlabelled rows, with the groups next to it, and with all the others."""
        statistic = self.labels[position].statistic
        if self.numbers.agrees(position, self.of_unlabelled[statistic], statistic, len(self.unlabelled)):
            self.is_statistic[position] = True
            return
        groups = [np.arange(edge + 1, position) for edge in edges_above] + [np.arange(position + 1, edge_below)]
        if len(self.labels) <= FEW_LABELS:
            groups.append(np.delete(np.arange(len(self.rows)), position))
        for group in groups:
            group = group[~self.is_statistic[group]]
            if len(group) == 1:  # the subtotal of a group of one, in a table that has other subtotals
                agrees = self.is_statistic.any() and self.numbers.is_copy(position, group[0])
            else:
                agrees = self.numbers.agrees(position, self.numbers.statistic(statistic, group), statistic, len(group))
            if agrees:
                self.is_statistic[position] = True
                self.is_counted[group] = True
                return

    def _is_suspect(self, position: int, uses: int, found: int, least_total: Floats) -> bool:
        """Whether a row that fails the arithmetic could still be a statistic: of more units, say, or weighted."""
        label = self.labels[position]
        if label.statistic == "sum":
            sums = np.maximum(self.of_unlabelled["sum"], least_total)
            return self.numbers.exceeds(position, least_total) or self.numbers.reaches(position, sums)
        is_after_units = len(self.unlabelled) > 0 and position > self.unlabelled[-1]
        is_average = label.statistic in ("mean", "median") and uses == 1
        return label.is_name and (is_average or (is_after_units and found > 0))


def _unlabelled(numbers: Numbers, units: Positions, table: pd.DataFrame) -> Iterator[Finding]:
    """Sums under any label, such as the name of a country or a region."""

    def finding(position: int, is_certain: bool) -> Finding:
        return Finding(table.index[position], f"('{table.iloc[position, 0]}') is the sum of other rows", is_certain)

    if len(units) < 4:
        return
    position = numbers.sum_of_the_others(units)
    if position is not None:
        yield finding(position, is_certain=len(units) > MANY_ROWS and position in (units[0], units[-1]))
        return
    for position in numbers.group_sums(units) or numbers.group_sums(units[::-1]):
        yield finding(position, is_certain=False)
    # A national total may have wider ones beside it, such as the world's.
    for inwards in (units, units[::-1]):
        for depth in range(1, min(4, len(units) - MANY_ROWS)):
            if numbers.is_sum(inwards[depth], inwards[depth + 1 :]):
                yield finding(inwards[depth], is_certain=False)
                for outer in inwards[:depth]:
                    yield Finding(table.index[outer], f"('{table.iloc[outer, 0]}') is outside that sum", False)
