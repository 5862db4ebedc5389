"""The directional distance (Chambers, Chung and Fare 1996), and the directions that a user can give."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Columns, Floats, Ints
from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import ColumnError, OptionError, suggestion
from pyfrontier.formula import Netputs, Units, as_table, numbers
from pyfrontier.measures.base import Measure, reasons
from pyfrontier.measures.reference import Reference
from pyfrontier.technology.base import ON_FRONTIER, Points, Technology, moved

Direction: TypeAlias = str | Mapping[str, float] | pd.Series | pd.DataFrame
RANGES = {"range": "both", "input range": "input", "output range": "output"}


@dataclass(frozen=True, eq=False)
class Directional(Measure):
    """How many times its direction a unit can cut from its inputs and bad outputs, and add to its good outputs."""

    direction: Direction
    period: str | None = None  # the column that, with the id, tells the rows of a panel apart

    title = "Directional distance"
    name = "delta"

    def points(self, netputs: Netputs, reference: Reference) -> Points:
        direction = self.direction
        if isinstance(direction, str):
            return Points(netputs.z, self._named(direction, netputs, reference))
        if isinstance(direction, Mapping | pd.Series):
            given = {str(name): [amount] for name, amount in direction.items()}
            amounts = _amounts(pd.DataFrame(given, index=netputs.units.labels[:1]), netputs)
            if not amounts.any():
                raise OptionError("The direction is zero. Give some variable a positive amount.")
            return Points(netputs.z, np.tile(amounts, (len(netputs.z), 1)))
        if not hasattr(direction, "columns"):
            raise OptionError("A direction is a word, a mapping from variable to amount, or a table of units.")
        return Points(netputs.z, _amounts(_aligned(as_table(direction), netputs, self.period), netputs))

    def evaluate(self, technology: Technology, points: Points) -> Columns:
        delta = directional_distance(technology, points, points.amounts)
        if isinstance(self.direction, str) and self.direction in RANGES:
            delta[(delta == np.inf) & ~points.amounts.any(axis=1)] = 0.0  # the unit is best in all that may move
        return {"delta": delta, "projection": moved(points.z, points.amounts, delta)}

    def explain(self, netputs: Netputs, scores: Floats) -> list[str]:
        return reasons(
            netputs,
            (scores == -np.inf, "no step along the direction reaches the technology"),
            (scores == np.inf, "the direction is zero, or the frontier never crosses it"),
        )

    def _named(self, name: str, netputs: Netputs, reference: Reference) -> Floats:
        check_choice("direction", name, ("input", "output", "both", "ones", "mean", *RANGES))
        if name == "ones":
            return np.ones(netputs.z.shape) * self.movable
        if name == "mean":
            return reference.statistic(lambda z: np.abs(z).mean(axis=0)) * self.movable
        side = RANGES.get(name, name)
        moving = self.movable if side == "both" else self.movable & (self.design.is_input == (side == "input"))
        if name in RANGES:  # Portela, Thanassoulis and Simpson (2004)
            return np.maximum(reference.statistic(lambda z: z.max(axis=0)) - netputs.z, 0.0) * moving
        netputs.require_nonnegative(f"The direction {name!r} cannot follow it; 'range' or 'mean' can.", moving)
        return np.abs(netputs.z) * moving


def directional_distance(technology: Technology, points: Points, direction: Floats) -> Floats:
    """With the rounding noise taken out of the efficient points' distances."""
    delta = technology.distance(points.z, direction, points)
    length = (direction / technology.size(points.z)).max(axis=1)
    return np.where(np.abs(delta) * np.where(length > 0, length, 1.0) < ON_FRONTIER, 0.0, delta)


def _aligned(table: pd.DataFrame, netputs: Netputs, period: str | None) -> pd.DataFrame:
    """The table's row for each used unit: by id and period if it has them, and otherwise by the data's index."""
    units, id = netputs.units, netputs.design.id
    keys = [name for name in (id, period) if name is not None and (name in table or name in table.index.names)]
    theirs = {name: table[name] if name in table else table.index.get_level_values(name) for name in keys}
    ours = {name: units.labels if name == id else netputs.extras[name] for name in keys}
    amounts = table.drop(columns=[name for name in keys if name in table and name not in netputs.names])
    if id in keys:
        labels, wanted = (pd.MultiIndex.from_arrays(list(side.values())) for side in (theirs, ours))
        if labels.is_unique and wanted.isin(labels).all():
            return amounts.iloc[labels.get_indexer(wanted)]
    rows = _rows_by_index(table.index, units, may_repeat=period is None)
    if rows is not None and all(np.array_equal(np.asarray(theirs[name])[rows], ours[name]) for name in keys):
        return amounts.iloc[rows]
    columns = " and ".join(repr(name) for name in (id, period) if name is not None)
    raise OptionError(
        "The table of directions needs one row for each row of the data, with the data's index"
        + (f", or with {columns} to tell which." if columns else ".")
    )


def _rows_by_index(index: pd.Index, units: Units, may_repeat: bool) -> Ints | None:
    """The places of the used units in an index that is the data's, in any order, or that of a result's table."""
    if index.equals(units.index) or (may_repeat and index.equals(units.rows)):
        return np.flatnonzero(units.used)
    if index.is_unique and units.index.is_unique and units.index[units.used].isin(index).all():
        return index.get_indexer(units.index[units.used])
    return None


def _amounts(table: pd.DataFrame, netputs: Netputs) -> Floats:
    names, fixed = netputs.names, netputs.design.has_role("fixed")
    amounts = np.zeros((len(table), len(names)))
    for name, column in table.items():
        if name not in names:
            raise ColumnError(f"The direction names {name!r}, which is not in the formula. {suggestion(name, names)}")
        k = names.index(name)
        amounts[:, k] = numbers(column, table.index)
        if (wrong := ~(amounts[:, k] >= 0)).any():
            raise OptionError(
                f"The direction for {name!r} is {amounts[wrong, k][0]} for unit {table.index[wrong][0]}. Give zero or "
                "a positive amount: inputs fall by it and outputs rise by it."
            )
        if fixed[k] and amounts[:, k].any():
            raise OptionError(f"The direction moves {name!r}, which the formula fixes. Leave it out.")
    return amounts
