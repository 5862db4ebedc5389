"""Prices or weights, given for each variable as a number or as the name of a column."""

from collections.abc import Mapping

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.checks import check_between, check_choice
from pyfrontier.core.errors import DataError, OptionError, listing
from pyfrontier.formula import Netputs, numbers


def columns_named(amounts: object) -> list[str]:
    return [value for value in amounts.values() if isinstance(value, str)] if isinstance(amounts, Mapping) else []


def per_variable(option: str, amounts: Mapping[str, float | str], units: Netputs, needed: Bools) -> Floats:
    """Units x variables: a positive amount for each `needed` variable, and zero for the rest."""
    if not isinstance(amounts, Mapping):
        raise OptionError(f"{option} maps each variable to a column or a number, as in {{'labour': 'wage'}}.")
    for name in amounts:
        check_choice(option, name, units.names)
    if lacking := [repr(units.names[k]) for k in np.flatnonzero(needed) if units.names[k] not in amounts]:
        raise OptionError(f"{option} has nothing for {listing(lacking)}. Give each a column or a number.")
    table = np.zeros(units.z.shape)
    for k in np.flatnonzero(needed):
        amount = amounts[units.names[k]]
        if np.ndim(amount):
            raise OptionError(f"{option}[{units.names[k]!r}] must be one number, or the name of a column of the data.")
        if not isinstance(amount, str):
            check_between(f"{option}[{units.names[k]!r}]", amount, 0, np.inf)
        table[:, k] = numbers(units.extras[amount], units.units.labels) if isinstance(amount, str) else amount
        if (wrong := ~(table[:, k] > 0)).any():
            raise DataError(f"Column {amount!r} is not positive for {units.units.name(wrong)}. Correct it.")
    return table
