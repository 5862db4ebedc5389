"""Prices or weights, given for each variable as a number or as the name of a column."""

from collections.abc import Mapping

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.checks import check_between, check_choice
from pyfrontier.core.errors import DataError, OptionError, listing
from pyfrontier.formula import Netputs, numbers

Amounts = Mapping[str, float | str]


def columns_named(amounts: object) -> list[str]:
    return [value for value in amounts.values() if isinstance(value, str)] if isinstance(amounts, Mapping) else []


def per_variable(option: str, amounts: Amounts, netputs: Netputs, needed: Bools) -> Floats:
    """Units x variables: a positive amount for each `needed` variable, and zero for the rest."""
    if not isinstance(amounts, Mapping):
        raise OptionError(f"{option} maps each variable to a column or a number, as in {{'labour': 'wage'}}.")
    for name in amounts:
        check_choice(option, name, netputs.names)
    if lacking := [repr(netputs.names[k]) for k in np.flatnonzero(needed) if netputs.names[k] not in amounts]:
        raise OptionError(f"{option} has nothing for {listing(lacking)}. Give each a column or a number.")
    table = np.zeros(netputs.z.shape)
    for k in np.flatnonzero(needed):
        amount = amounts[netputs.names[k]]
        if np.ndim(amount):
            raise OptionError(
                f"{option}[{netputs.names[k]!r}] must be one number, or the name of a column of the data."
            )
        if not isinstance(amount, str):
            check_between(f"{option}[{netputs.names[k]!r}]", amount, 0, np.inf)
        table[:, k] = numbers(netputs.extras[amount], netputs.units.labels) if isinstance(amount, str) else amount
        if (wrong := ~(table[:, k] > 0)).any():
            raise DataError(f"Column {amount!r} is not positive for {netputs.units.name(wrong)}. Correct it.")
    return table
