"""Each unit's result on a page of its own, in words that its manager follows."""

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import DataError, OptionError, suggestion
from pyfrontier.formula import Design, Units
from pyfrontier.measures.base import Measure
from pyfrontier.measures.specification import Specification
from pyfrontier.report import Summary, beside
from pyfrontier.report.tables import number
from pyfrontier.results.bootstrap import Bootstrap

CAVEAT = (
    "The comparison knows only these variables. Differences in quality or in circumstances that they leave out, and "
    "errors in the data, count as differences in efficiency."
)


def find_unit(units: Units, unit: object) -> Ints:
    """The used rows with this label. As on the command line, text may stand for a number, or differ in case."""
    labels, rows = units.rows.to_flat_index().tolist(), np.empty(0, np.int64)
    for spelling in (repr, str, lambda label: " ".join(str(label).split()).casefold()):
        if not len(rows):
            wanted = spelling(unit.item() if isinstance(unit, np.generic) else unit)
            rows = np.flatnonzero([spelling(label) == wanted for label in labels])
    if not len(rows):
        hint = "" if units.rows.name else " To call units by the names in a column, fit with id=."
        raise OptionError(f"There is no unit {unit!r}. {suggestion(unit, labels)}{hint}")
    if not units.used[rows].any():
        raise DataError(f"Unit {unit} was left out of the fit for a missing value. Fill it in, and fit again.")
    return (units.used.cumsum() - 1)[rows[units.used[rows]]]


class UnitPages:
    """`targets` are netputs, and `links` the unit, peer and weight of each link. Not every measure has them."""

    def __init__(
        self,
        spec: Specification,
        measure: Measure,
        scores: Floats,
        targets: Floats | None,
        links: tuple[np.ndarray, ...] | None,
        intervals: Bootstrap | str,
    ) -> None:
        self.spec, self.measure, self.scores, self.links = spec, measure, scores, links
        netputs, codes = spec.netputs, spec.groups[0]
        self.values = netputs.values
        self.targets = None if targets is None else netputs.as_data(targets)
        self.names = _unit_names(netputs.units.labels)
        groups = pd.Series(scores).groupby(codes)
        self.best_rank = groups.rank(method="min", ascending=not measure.higher_is_better).to_numpy()
        self.worst_rank = groups.rank(method="max", ascending=not measure.higher_is_better).to_numpy()
        self.group_size, self.median = np.bincount(codes)[codes], groups.transform("median").to_numpy()
        self.intervals = intervals
        if isinstance(intervals, Bootstrap):
            self.bounds = intervals.part(measure.name).conf_int().to_numpy(float)[netputs.units.used]
        if links is not None:
            units, peers, _ = links
            self.first_link = np.searchsorted(units, np.arange(len(scores) + 1))
            self.times_a_peer = np.bincount(peers[peers != units], minlength=len(scores))

    def page(self, row: int) -> Summary:
        opening = [f"{self._score(row)} {self.measure.meaning(self.scores[row])}".strip(), self._rank(row)]
        if isinstance(self.intervals, Bootstrap):
            opening.append(self._interval(row, self.intervals.level))
        tables = {"Actual and target" if self._has_target(row) else "Actual values": self._variables(row)}
        if self._has_target(row):
            opening.append(self._advice(row))
        if len(peers := self._peers(row)):
            tables["Peers: the units to learn from"] = peers
        notes = [self.intervals] if isinstance(self.intervals, str) and self.intervals else []
        notes += [CAVEAT, f"Model: {self.spec.call}"]
        return Summary(self._title(row), {}, tables, notes, opening)

    def _title(self, row: int) -> str:
        codes, labels = self.spec.groups
        return self.names[row] if self.spec.by is None else f"{self.names[row]}, {self.spec.by} {labels[codes[row]]}"

    def _score(self, row: int) -> str:
        if np.isinf(self.scores[row]):
            is_beyond = (self.scores[row] > 0) == self.measure.higher_is_better
            why = "it lies beyond the frontier's reach" if is_beyond else "it has nothing on the side that is scored"
            return f"{self.names[row]} has no finite score, because {why}."
        better = "higher" if self.measure.higher_is_better else "lower"
        scale = f"{self.measure.on_frontier:g} is best practice, and {better} is better"
        scale = scale if self.measure.projects else f"{better} is better"
        return f"{self.names[row]} has a score of {_rounded(self.scores[row], self.measure.on_frontier)}: {scale}."

    def _rank(self, row: int) -> str:
        place = f"It ranks {self.best_rank[row]:,.0f} of {self.group_size[row]:,}"
        if ties := int(self.worst_rank[row] - self.best_rank[row]):
            place += f", level with {ties:,} other{'s' if ties > 1 else ''}"
        return f"{place}. The middle unit has {_rounded(self.median[row], self.measure.on_frontier)}."

    def _interval(self, row: int, level: float) -> str:
        low, high = (_rounded(end, self.measure.on_frontier) for end in self.bounds[row])
        return (
            "That is measured from the units in these data, and even the best of them may fall short of what is "
            f"possible. Against what is possible, the score lies between {low} and {high}, with {100 * level:g}% "
            "confidence."
        )

    def _has_target(self, row: int) -> bool:
        return self.targets is not None and bool(np.isfinite(self.scores[row]) and np.isfinite(self.targets[row]).all())

    def _advice(self, row: int) -> str:
        assert self.targets is not None
        if (self.targets[row] == self.values[row]).all():
            return " ".join(["No change is needed to match best practice.", *self._followers(row)])
        advice = "The target shows what best practice would use and make in its place."
        if self.links is None:
            return f"{advice} This frontier is a smooth surface and no mix of units, so there are no peers."
        return f"{advice} It is drawn from the peers below, each scaled by its weight."

    def _followers(self, row: int) -> list[str]:
        if self.links is None:
            return []
        others = self.times_a_peer[row]
        return [f"It is a peer for {others:,} other unit{'s' if others > 1 else ''}."] if others else []

    def _variables(self, row: int) -> pd.DataFrame:
        design, actual = self.spec.design, self.values[row]
        table: dict[str, object] = {"kind": _kinds(design), "actual": actual}
        if self.targets is not None and self._has_target(row):
            change = self.targets[row] - actual
            percent = np.divide(100 * change, np.abs(actual), np.full(len(actual), np.nan), where=actual != 0)
            table |= {"target": self.targets[row], "change": change, "change %": percent.round(1)}
        # Variables differ in size, so their numbers are objects, which do not share their decimals.
        return pd.DataFrame(table, pd.Index(design.names, name="variable"), dtype=object)

    def _peers(self, row: int) -> pd.DataFrame:
        if self.links is None or not self._has_target(row):
            return pd.DataFrame()
        peers, weights = (part[self.first_link[row] : self.first_link[row + 1]] for part in self.links[1:])
        if (peers == row).all():
            return pd.DataFrame()
        order, names = np.argsort(-weights, kind="stable"), self.spec.design.names
        index = pd.Index([self.names[peer] for peer in peers[order]], name="peer")
        return pd.DataFrame(np.c_[weights, self.values[peers]][order], index, ["weight", *beside("weight", names)])


def _unit_names(labels: pd.Index) -> list[str]:
    """A bare number reads badly in a sentence, so it follows the name of its column."""
    if labels.dtype.kind in "iuf":
        return [f"{labels.name or 'Unit'} {label}" for label in labels.tolist()]
    return [", ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in labels.tolist()]


def _kinds(design: Design) -> list[str]:
    sides = np.where(design.is_input, "input", "output").tolist()
    return [f"{variable.role or ''} {side}".strip() for variable, side in zip(design.variables, sides, strict=True)]


def _rounded(score: float, best: float) -> str:
    """To three digits, or as many more as it takes not to look efficient."""
    if not np.isfinite(score) or abs(score) >= 1000:
        return number(score)
    return f"{score:.3g}" if score == best or float(f"{score:.3g}") != best else f"{score:.8g}"
