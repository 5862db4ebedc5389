"""The directions that a user can give for a directional distance, as one row for each unit."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import ColumnError, OptionError, suggestion
from pyfrontier.formula import Netputs, as_table, numbers

Direction: TypeAlias = str | Mapping[str, float] | pd.Series | pd.DataFrame


def directions(direction: Direction, netputs: Netputs, sample: Netputs) -> Floats:
    """A direction for each unit of `netputs`, in the data's units. "mean" is the mean of `sample`."""
    if isinstance(direction, str):
        return _named(direction, netputs, sample)
    if isinstance(direction, Mapping | pd.Series):
        given = {str(name): [amount] for name, amount in direction.items()}
        amounts = _amounts(pd.DataFrame(given, index=netputs.units.labels[:1]), netputs)
        if not amounts.any():
            raise OptionError("The direction is zero. Give some variable a positive amount.")
        return np.tile(amounts, (len(netputs.z), 1))
    if not hasattr(direction, "columns"):
        raise OptionError("A direction is a word, a mapping from variable to amount, or a table with a row per unit.")
    return _amounts(_aligned(as_table(direction), netputs), netputs)


def _named(name: str, netputs: Netputs, sample: Netputs) -> Floats:
    check_choice("direction", name, ("input", "output", "both", "ones", "mean"))
    design = netputs.design
    movable = ~design.has_role("fixed")
    if name in ("ones", "mean"):
        amounts = np.abs(sample.z).mean(axis=0) if name == "mean" else 1.0
        return np.tile(amounts * movable, (len(netputs.z), 1))
    if name != "both":
        movable &= design.is_input == (name == "input")
    netputs.require_nonnegative(f"The direction {name!r} cannot follow it; 'mean' or 'ones' can.", movable)
    return np.abs(netputs.z) * movable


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
