"""What the tree sees of a unit: ratios or raw values, then the context."""

from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import DataError, FormulaError
from pyfrontier.formula import Data, Netputs, attributes
from pyfrontier.tree.structure import Tree

BEST_RATIO = "best ratio"


@dataclass(frozen=True, eq=False)
class Features:
    """The attributes' names and levels as training fixed them, so that new units are coded alike.

    With ratios there is one more attribute, the best ratio: the largest of a unit's ratios, each taken as a share of
    its `record`, the largest value in training. A CCR score is at least the best ratio, a fact that a tree could
    otherwise learn only one ratio at a time.
    """

    names: list[str]
    ratios: int  # how many of the first attributes are ratios
    levels: dict[str, pd.Index]  # of the nominal attributes
    transforms: dict
    record: Floats | None = None

    @classmethod
    def of(cls, units: Netputs, data: Data, kind: str) -> "Features":
        transforms: dict = {}
        context, m = attributes(units, data, transforms), units.m
        ratios = [f"{y} / {x}" for y in units.names[m:] for x in units.names[:m]] if kind == "ratios" else []
        names = [*ratios, *context, BEST_RATIO] if ratios else [*units.names, *context]
        if twice := [name for name in context if names.count(name) > 1]:
            raise FormulaError(f"{twice[0]!r} is already an attribute of the tree. Leave it out after |.")
        levels = {name: column.cat.categories for name, column in context.items() if column.dtype == "category"}
        return cls(names, len(ratios), levels, transforms)

    def trained_on(self, values: Floats) -> "Features":
        return replace(self, record=self._finite_ratios(values).max(axis=1))

    def completed(self, values: Floats) -> Floats:
        """`values` with the best ratio."""
        if not self.ratios or self.record is None:
            return values
        shares = self._finite_ratios(values) / np.where(self.record > 0, self.record, np.inf)[:, None]
        return np.vstack([values, shares.max(axis=0)])

    def _finite_ratios(self, values: Floats) -> Floats:
        return np.nan_to_num(values[: self.ratios], posinf=0.0)

    @property
    def level_counts(self) -> Ints:
        return np.array([len(self.levels.get(name, ())) for name in self.names])

    def values(self, units: Netputs, data: Data) -> Floats:
        """Attributes x units, without the best ratio. A level that training never saw counts as missing."""
        production, m = units.values.T, units.m
        if self.ratios:
            x, y = production[None, :m], production[m:, None]
            with np.errstate(divide="ignore", invalid="ignore"):  # output from no input is infinite, above every ratio
                production = np.where(y == 0, 0.0, y / x).reshape(self.ratios, -1).clip(min=-np.finfo(float).max)
        context = [self._coded(column) for _, column in attributes(units, data, dict(self.transforms)).items()]
        return np.ascontiguousarray(np.vstack([production, *context]))

    def _coded(self, column: pd.Series) -> Floats:
        """A context column as numbers: its own, or the codes of its levels in training."""
        if column.name in self.levels:
            codes = self.levels[column.name].get_indexer(column.astype(object))
            return np.where(codes < 0, np.nan, codes)
        if column.dtype == "category" and column.cat.categories.dtype.kind not in "fiub" and column.notna().any():
            raise DataError(f"Column {column.name!r} held numbers in training, and now holds text. Convert it.")
        return column.astype(float).to_numpy()

    def shorten_thresholds(self, tree: Tree, values: Floats) -> None:
        """Round each ratio's threshold up to as few digits as move no training unit, so a printed rule is exact."""
        if not self.ratios:
            return
        for attribute in [*range(self.ratios), len(values) - 1]:  # the last is the best ratio
            seen = np.append(np.sort(values[attribute]), np.inf)
            for node in np.flatnonzero(tree.attribute == attribute):
                following = seen[seen.searchsorted(tree.threshold[node], side="right")]
                tree.threshold[node] = _shortest(float(tree.threshold[node]), following)


def _shortest(low: float, following: float) -> float:
    """The number of fewest digits, but at least four, that is at least `low` and below `following`."""
    rounded = (float(Context(digits, ROUND_CEILING).create_decimal(repr(low))) for digits in range(4, 17))
    return next((value for value in rounded if value < following), low)
