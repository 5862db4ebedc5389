"""From a formula to the arrays that ranking and selection work on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import ColumnError, DataError, suggestion
from pyfrontier.formula import Netputs
from pyfrontier.technology.ocem.requirements import check_production

Among = str | Sequence[str]
SIDES = ("inputs", "outputs", "all")


class Problem(NamedTuple):
    """Each side's columns are sorted by name, so that not even rounding depends on the order of the formula's terms."""

    z: Floats
    m: int
    names: list[str]
    among: Bools

    @classmethod
    def of(cls, units: Netputs, among: Among, model: str) -> "Problem":
        check_production(units, model)
        given, m = units.names, units.m
        names = sorted(given[:m]) + sorted(given[m:])
        z, chosen = units.z.take([given.index(name) for name in names], axis=1), _chosen(names, m, among)
        for k in np.flatnonzero(chosen & (z.min(axis=0) == z.max(axis=0))):
            raise DataError(f"Column {names[k]!r} is the same for every unit, so it cannot matter. Leave it out.")
        return cls(z, m, names, chosen)


def _chosen(names: list[str], m: int, among: Among) -> Bools:
    is_word = isinstance(among, str) and (among in SIDES or among not in names)
    if is_word or not isinstance(among, Iterable):
        check_choice("among", among, SIDES)
        return np.array([among in ("all", "inputs" if k < m else "outputs") for k in range(len(names))])
    wanted = [among] if isinstance(among, str) else list(among)
    for name in wanted:
        if name not in names:
            raise ColumnError(f"among= names {name!r}, which is not in the formula. {suggestion(name, names)}")
    return np.array([name in wanted for name in names])
