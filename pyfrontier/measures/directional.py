"""The directional distance (Chambers, Chung and Fare 1996), and the directions that a user can give."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Columns, Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import ColumnError, OptionError, suggestion
from pyfrontier.formula import Netputs, as_table, numbers
from pyfrontier.measures.base import Measure, reasons
from pyfrontier.measures.reference import Reference
from pyfrontier.technology.base import ON_FRONTIER, Points, Technology, moved

Direction: TypeAlias = str | Mapping[str, float] | pd.Series | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Directional(Measure):
    """How many times its direction a unit can cut from its inputs and bad outputs, and add to its good outputs."""

    direction: Direction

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
        return Points(netputs.z, _amounts(_aligned(as_table(direction), netputs), netputs))

    def evaluate(self, technology: Technology, points: Points) -> Columns:
        delta = directional_distance(technology, points, points.amounts)
        return {"delta": delta, "projection": moved(points.z, points.amounts, delta)}

    def explain(self, netputs: Netputs, scores: Floats) -> list[str]:
        return reasons(
            netputs,
            (scores == -np.inf, "no step along the direction reaches the technology"),
            (scores == np.inf, "the direction is zero, or the frontier never crosses it"),
        )

    def _named(self, name: str, netputs: Netputs, reference: Reference) -> Floats:
        check_choice("direction", name, ("input", "output", "both", "ones", "mean"))
        if name == "ones":
            return np.ones(netputs.z.shape) * self.movable
        if name == "mean":
            return reference.statistic(lambda z: np.abs(z).mean(axis=0)) * self.movable
        moving = self.movable if name == "both" else self.movable & (self.design.is_input == (name == "input"))
        netputs.require_nonnegative(f"The direction {name!r} cannot follow it; 'mean' or 'ones' can.", moving)
        return np.abs(netputs.z) * moving


def directional_distance(technology: Technology, points: Points, direction: Floats) -> Floats:
    """With the rounding noise taken out of the efficient points' distances."""
    delta = technology.distance(points.z, direction, points)
    length = (direction / technology.size(points.z)).max(axis=1)
    return np.where(np.abs(delta) * np.where(length > 0, length, 1.0) < ON_FRONTIER, 0.0, delta)


def _aligned(table: pd.DataFrame, netputs: Netputs) -> pd.DataFrame:
    """The table's row for each used unit, matched by label wherever the two are not in the same order."""
    units, label = netputs.units, netputs.design.id
    if label in table.columns:
        table = table.set_index(label)
    elif table.index.equals(units.index) and not table.index.equals(units.rows):
        table = table.set_axis(units.rows)
    if table.index.equals(units.rows):
        return table[units.used]
    has_their_labels = units.index.equals(units.rows) or table.index.name == label
    if has_their_labels and table.index.is_unique and units.labels.isin(table.index).all():
        return table.loc[units.labels]
    raise OptionError("The table of directions needs one row for each unit, with the data's index or its id column.")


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
