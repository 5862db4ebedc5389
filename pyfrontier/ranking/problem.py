"""From a formula to the arrays that ranking and selection work on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.checks import check_choice, check_count
from pyfrontier.core.errors import ColumnError, DataError, LimitError, suggestion
from pyfrontier.formula import Netputs
from pyfrontier.ranking.elimination import removable
from pyfrontier.technology.ocem.requirements import check_production

Among = str | Sequence[str] | None
SIDES = ("inputs", "outputs", "all")
MOST_DRAWS = 100_000  # shuffles or replications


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
        for k in removable(np.ones_like(chosen), m, chosen):
            if z[:, k].min() == z[:, k].max():
                raise DataError(f"Column {names[k]!r} is the same for every unit, so it cannot matter. Leave it out.")
        return cls(z, m, names, chosen)


def default_side(units: Netputs) -> str:
    """The inputs, unless there is only one of them and there are several outputs."""
    return "outputs" if units.m == 1 and len(units.names) > 2 else "inputs"


def check_draws(option: str, count: int) -> None:
    """Refuse a number of shuffles or replications that is not a count, or that would run for days."""
    check_count(option, count)
    if count > MOST_DRAWS:
        raise LimitError(f"{option}={count:,} is past the limit of {MOST_DRAWS:,}. A thousand is ample.")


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
