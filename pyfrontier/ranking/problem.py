"""From a formula to the arrays that ranking and selection work on."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.checks import check_choice, check_count
from pyfrontier.core.entry import call_text
from pyfrontier.core.errors import ColumnError, DataError, FormulaError, LimitError, suggestion
from pyfrontier.formula import Data
from pyfrontier.measures.specification import Specification, specify
from pyfrontier.solvers import Solver
from pyfrontier.technology.ocem.tuning import FEWEST_UNITS

Among = str | Sequence[str] | None
SIDES = ("inputs", "outputs", "all")
MOST_SAMPLED = 2000  # units that are enough for an average importance
MOST_DRAWS = 100_000  # shuffles or replications


class Problem(NamedTuple):
    """Netputs z, whose columns are the inputs, then the bad outputs, then the good ones.

    A bad output constrains a unit as an input does, so `m` counts both. `among` marks the columns to rank or test.
    """

    z: Floats
    m: int
    among: Bools
    bad: Bools
    fixed: Bools
    groups: Ints | None = None  # each unit's frontier, if there are several

    @classmethod
    def without_roles(cls, z: Floats, m: int, among: Bools) -> "Problem":
        return cls(z, m, among, np.zeros_like(among), np.zeros_like(among))

    @property
    def is_good(self) -> Bools:
        """The good outputs."""
        return np.arange(len(self.among)) >= self.m

    @property
    def is_input(self) -> Bools:
        return ~self.is_good & ~self.bad

    @property
    def scaled(self) -> Bools:
        """The outputs that an efficiency score scales."""
        return self.is_good & ~self.fixed

    @property
    def sampled(self) -> Ints:
        """At most `MOST_SAMPLED` units, evenly spaced."""
        return np.arange(0, len(self.z), math.ceil(len(self.z) / MOST_SAMPLED))

    def removable(self, present: Bools | None = None) -> Ints:
        """The columns that may go. The last input and the last output to scale must stay."""
        present = np.ones_like(self.among) if present is None else present
        removable = present & self.among
        for side in (present & self.is_input, present & self.scaled):
            if np.count_nonzero(side) == 1:
                removable &= ~side
        return removable.nonzero()[0]

    def with_columns(self, present: Bools) -> "Problem":
        z, m = self.z.compress(present, axis=1), int(np.count_nonzero(present[: self.m]))
        return Problem(z, m, self.among[present], self.bad[present], self.fixed[present], self.groups)

    def without(self, columns: Sequence[int]) -> "Problem":
        present = np.ones_like(self.among)
        present[list(columns)] = False
        return self.with_columns(present)

    def with_units(self, rows: Ints | Bools) -> "Problem":
        return self._replace(z=self.z[rows], groups=None if self.groups is None else self.groups[rows])

    def rows_by_group(self) -> list[Ints]:
        if self.groups is None:
            return [np.arange(len(self.z))]
        return [np.flatnonzero(self.groups == group) for group in np.unique(self.groups)]

    def centred_in_groups(self, values: Floats) -> Floats:
        centred = values.copy()
        for rows in self.rows_by_group():
            centred[rows] -= values[rows].mean(axis=0)
        return centred

    def by_group(self) -> list["Problem"]:
        """A problem for each frontier."""
        if self.groups is None:
            return [self]
        return [self._replace(z=self.z[rows], groups=None) for rows in self.rows_by_group()]


def pose(
    verb: str, formula: str, data: Data, id: str | None, solver: Solver, options: dict[str, Any]
) -> tuple[Specification, Problem, list[str]]:
    """The checked units, their problem, and the names of its columns. `options` has `among` and `by`.

    Rows and columns are sorted, so that not even rounding depends on their order in the table or in the formula.
    """
    specification = specify(verb, formula, data, id, solver, options)
    _check_units(specification, f"pf.{verb}")
    units, design, among = specification.netputs, specification.design, options["among"]
    if among is None:
        among = "outputs" if design.m == 1 and len(design.names) > 2 else "inputs"
        specification = replace(specification, call=call_text(verb, formula, **options | {"among": among}))
    bad, fixed = design.has_role("bad"), design.has_role("fixed")
    columns = np.lexsort((np.array(units.names), bad, design.signs))
    names, rows = [units.names[k] for k in columns], units.canonical_order
    problem = Problem(
        np.ascontiguousarray(units.z[np.ix_(rows, columns)]),
        design.m + int(bad.sum()),
        _chosen(names, design.m, among),
        bad[columns],
        fixed[columns],
        None if specification.by is None else specification.groups[0][rows],
    )
    scored = np.flatnonzero(problem.scaled)  # a constant among several outputs would make every unit efficient
    for k in np.union1d(problem.removable(), scored) if len(scored) > 1 else problem.removable():
        if problem.z[:, k].min() == problem.z[:, k].max():
            raise DataError(f"Column {names[k]!r} is the same for every unit, so it cannot matter. Leave it out.")
    return specification, problem, names


def check_draws(option: str, count: int) -> None:
    """Refuse a number of shuffles or replications that is not a count, or that would run for days."""
    check_count(option, count)
    if count > MOST_DRAWS:
        raise LimitError(f"{option}={count:,} is past the limit of {MOST_DRAWS:,}. A thousand is ample.")


def _check_units(specification: Specification, model: str) -> None:
    units, design = specification.netputs, specification.design
    specification.require_units(FEWEST_UNITS, model)
    units.require_nonnegative(f"{model} needs a true zero. Leave out those units or that column.")
    if not design.side("output").any():
        raise FormulaError(f"{model} needs an output that is neither fixed nor bad. Add one to the formula.")
    units.require_some_positive(design.is_input)
    units.require_some_positive(design.side("output"))


def _chosen(names: list[str], inputs: int, among: Among) -> Bools:
    is_word = isinstance(among, str) and (among in SIDES or among not in names)
    if is_word or not isinstance(among, Iterable):
        check_choice("among", among, SIDES)
        sides = np.where(np.arange(len(names)) < inputs, "inputs", "outputs")
        return np.ones(len(names), bool) if among == "all" else sides == among
    wanted = [among] if isinstance(among, str) else list(among)
    for name in wanted:
        if name not in names:
            raise ColumnError(f"among= names {name!r}, which is not in the formula. {suggestion(name, names)}")
    return np.array([name in wanted for name in names])
