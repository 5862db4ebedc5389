"""Netputs: a formula applied to a table, and the checks that models share."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.errors import DataError, FormulaError, SpreadError, listing, warn
from pyfrontier.formula.expressions import Transform, evaluate, operand
from pyfrontier.formula.placeholders import columns_in
from pyfrontier.formula.syntax import Variable, parse
from pyfrontier.formula.table import Data, Units, as_table, check_columns, name_units, numbers

Columns = dict[str, Floats | pd.Series]

ROLE_ADVICE = {
    "bad": "Use pf.dea, or make it an input, right of ~. Left of ~ without the role, it would count as a good output.",
    "fixed": "Use pf.dea. Without the role, it would count as something that the unit can change.",
}


@dataclass(frozen=True, eq=False)
class Design:
    """A formula bound to columns. It reads new units exactly as it read the first ones."""

    formula: str
    variables: tuple[Variable, ...]  # the m inputs, then the outputs
    m: int
    context: str | None  # the part after |, with placeholders for its columns
    id: str | None
    transforms: dict[str, Transform] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @cached_property
    def signs(self) -> Floats:
        """-1 where less is better (inputs and bad outputs), otherwise 1: netputs are signs times the data."""
        return np.array([-1.0 if k < self.m or v.role == "bad" else 1.0 for k, v in enumerate(self.variables)])

    @property
    def is_input(self) -> Bools:
        return np.arange(len(self.variables)) < self.m

    def side(self, side: str) -> Bools:
        """The inputs or outputs that a radial measure scales: neither the fixed nor the bad ones."""
        return np.array([(k < self.m) == (side == "input") and not v.role for k, v in enumerate(self.variables)])

    def has_role(self, role: str) -> Bools:
        return np.array([variable.role == role for variable in self.variables])

    def restricted_to(self, names: Collection[str]) -> str:
        """The text of the formula with only these variables."""
        sides = self.variables[self.m :], self.variables[: self.m]
        return " ~ ".join(" + ".join(str(v) for v in side if v.name in names) for side in sides)

    def apply(self, data: Data, also: Sequence[str] = ()) -> "Netputs":
        """The netputs of a table's units. Rows that lack a value here, or in a column of `also`, are left out."""
        table = as_table(data)
        check_columns(table, also)
        rows = pd.Index(table[self.id]) if self.id in table.columns else table.index
        columns = self._columns(table, rows)
        units = self._units(table, rows, columns, also)
        values, transforms = np.empty((len(units.labels), len(self.variables))), {}
        for k, variable in enumerate(self.variables):
            if variable.is_expression:
                operands = pd.DataFrame({name: columns[name] for name in variable.columns})[units.used]
                fitted = self.transforms.get(variable.name)
                values[:, k], transforms[variable.name] = evaluate(variable, operands, units.labels, fitted)
            else:
                values[:, k] = columns[variable.name][units.used]
        extras = {name: table[name][units.used] for name in also}
        design = replace(self, transforms=transforms) if transforms else self
        return Netputs(design, values * self.signs, units, extras)

    def _units(self, table: pd.DataFrame, rows: pd.Index, columns: Columns, also: Sequence[str]) -> Units:
        missing = {name: pd.isna(np.asarray(values)) for name, values in columns.items()}
        if self.id in table.columns and (unnamed := rows.isna() & ~np.any(list(missing.values()), axis=0)).any():
            raise DataError(f"Column {self.id!r} is empty in the rows {listing(table.index[unnamed])}. Fill it in.")
        return Units(rows, table.index, _complete(rows, missing | {k: table[k].isna().to_numpy() for k in also}))

    def _columns(self, table: pd.DataFrame, rows: pd.Index) -> Columns:
        plain = [variable.name for variable in self.variables if not variable.is_expression]
        inner = [name for v in self.variables if v.is_expression for name in v.columns]
        check_columns(table, plain + inner)
        return {name: operand(table[name], rows) for name in inner} | {
            name: numbers(table[name], rows) for name in plain
        }


def _complete(rows: pd.Index, missing: dict[str, Bools]) -> Bools:
    dropped = np.any(list(missing.values()), axis=0)
    if not len(rows):
        raise DataError("The data have no rows.")
    if dropped.any():
        columns = listing(repr(name) for name, gaps in missing.items() if gaps.any())
        if dropped.all():
            raise DataError(f"Every unit lacks a value in {columns}. Fill the gaps, or leave those columns out.")
        warn(f"Left out {name_units(rows[dropped])}, for missing values in {columns}.")
    return ~dropped


@dataclass(frozen=True, eq=False)
class Netputs:
    """The usable units of a table, as rows z = (-x, y)."""

    design: Design
    z: Floats
    units: Units
    extras: dict[str, pd.Series]  # the further columns that the model asked for

    @property
    def m(self) -> int:
        """The number of inputs."""
        return self.design.m

    @property
    def names(self) -> list[str]:
        return list(self.design.names)

    @property
    def values(self) -> Floats:
        """The variables with their own signs: (x, y)."""
        return self.as_data(self.z)

    def as_data(self, z: Floats) -> Floats:
        """Netputs back in the data's own signs."""
        return z * self.design.signs + 0.0  # adding zero turns -0.0 into 0.0

    def extra(self, column: str) -> pd.Series:
        """One of the `extras`, lined up with the rows of a result."""
        return self.units.series(self.extras[column].array, column)

    def groups(self, column: str) -> tuple[Ints, pd.Index]:
        """Each unit's code for its value in one of the `extras`, and the values in order."""
        codes, labels = pd.factorize(self.extras[column], sort=True)
        return codes, pd.Index(labels, name=column)

    @cached_property
    def canonical_order(self) -> Ints:
        """The rows sorted by their contents, so that random numbers dealt in this order meet the same units whatever
        the order of the rows or of the formula's terms, and whatever the columns' units.
        """
        variables = [self.z[:, self.names.index(name)] for name in sorted(self.names)]
        others = [self.groups(name)[0] for name in sorted(self.extras)]
        return np.lexsort([*variables, *others][::-1])

    def classes(self, column: str) -> tuple[Ints, pd.Index]:
        """`groups`, once it is sure that the column is no measurement."""
        codes, labels = self.groups(column)
        if len(labels) > max(len(codes) / 2, 2):
            raise DataError(f"Column {column!r} has {len(labels)} values for {len(codes)} units. Cut it into bands.")
        return codes, labels

    @cached_property
    def scalable_sides(self) -> list[str]:
        """Those of "input" and "output" that have no negative value to scale."""
        negative = self.values.min(axis=0) < 0
        return [side for side in ("input", "output") if not negative[self.design.side(side)].any()]

    @property
    def ways_with_negatives(self) -> str:
        """A sentence that names the measures that these data allow."""
        radial = f" and orientation={self.scalable_sides[0]!r}, or" if self.scalable_sides else ", and"
        return f"Use pf.dea with rts='vrs'{radial} its .ddf('range'), or pf.additive(weights='range')."

    def facts(self) -> dict[str, str]:
        """The lines that open a summary."""
        terms = [f"{v.role}({v.name})" if v.role else v.name for v in self.design.variables]
        return {"Outputs": ", ".join(terms[self.m :]), "Inputs": ", ".join(terms[: self.m]), "Units": self.units.count}

    def require_units(self, least: int, model: str) -> None:
        if len(self.z) < least:
            raise DataError(f"{model} needs at least {least} complete units, and the data have {len(self.z)}.")

    def require_nonnegative(self, mend: str, which: Bools | None = None) -> None:
        """Refuse negative values in the variables `which` (by default all). `mend` ends the message."""
        self._refuse(self.values < 0, which, "negative", mend)

    def require_positive(self, mend: str, which: Bools | None = None) -> None:
        """Refuse zero and negative values in the variables `which` (by default all). `mend` ends the message."""
        self._refuse(self.values <= 0, which, "zero or negative", mend)

    def require_some_positive(self, which: Bools, mend: str = "Correct the values or leave those rows out.") -> None:
        """Refuse a unit that has no positive value in any of the variables `which`."""
        if (idle := self.values[:, which].max(axis=1, initial=0) <= 0).any():
            side = "input" if which[: self.m].any() else "output"
            columns = listing(repr(self.names[k]) for k in np.flatnonzero(which))
            raise DataError(f"There is no positive {side} ({columns}) for {self.units.name(idle)}. {mend}")

    @contextmanager
    def naming_spread(self) -> Iterator[None]:
        """Add the widest column and its extreme units to an error of arithmetic, which knows neither."""
        try:
            yield
        except SpreadError as error:
            size = np.ma.masked_equal(np.abs(self.z), 0)
            k = int((size.max(axis=0) / size.min(axis=0)).argmax())
            least, most = (
                f"{size[i, k]:g} for {name_units(self.units.labels[[i]])}"
                for i in (size[:, k].argmin(), size[:, k].argmax())
            )
            raise SpreadError(
                f"{error} Column {self.names[k]!r} has the widest spread, from {least} to {most}. Correct such values, "
                "write 0 for those that stand for zero, or leave those units out."
            ) from None

    def _refuse(self, faulty: Bools, which: Bools | None, fault: str, mend: str) -> None:
        faulty = faulty if which is None else faulty & which
        if faulty.any():
            k = int(faulty.any(axis=0).argmax())
            raise DataError(f"Column {self.names[k]!r} is {fault} for {self.units.name(faulty[:, k])}. {mend}")


def netputs(
    formula: str,
    data: Data,
    *,
    model: str,
    id: str | None = None,
    roles: Collection[str] = (),
    context: str = "refused",
    also: Sequence[str] = (),
) -> Netputs:
    """Apply a formula to a table for `model`, which messages name.

    `roles` are those that the model honours. `context`, the part after |, is "refused", "optional" (and may then have
    missing values), "complete" (optional, but rows with missing values are left out) or "required". `also` names
    further columns that the model needs, which `.` leaves alone.
    """
    if not isinstance(formula, str):
        raise FormulaError(f"The first argument is a formula such as 'y ~ x1 + x2', not a {type(formula).__name__}.")
    table = as_table(data)
    design = bind(formula, table, model=model, id=id, roles=roles, context=context, also=also)
    if context in ("required", "complete"):
        also = [*also, *columns_in(design.context or "")]
    return design.apply(table, also)


def bind(
    formula: str,
    table: pd.DataFrame,
    *,
    model: str,
    id: str | None,
    roles: Collection[str],
    context: str = "refused",
    also: Sequence[str] = (),
) -> Design:
    """The formula bound to the table's columns, before any value is read. The options are those of `netputs`."""
    columns, reserved = table.columns.tolist(), [*also] if id is None else [id, *also]
    check_columns(table, reserved)
    syntax = parse(formula, tuple(columns), tuple(reserved))
    for variable in syntax.inputs + syntax.outputs:
        if variable.role and variable.role not in roles:
            raise FormulaError(f"{model} cannot honour {variable}. {ROLE_ADVICE[variable.role]}")
    if bad := [variable for variable in syntax.inputs if variable.role == "bad"]:
        raise FormulaError(f"{bad[0]} is an undesirable output. Move it to the left of ~.")
    if syntax.context and context == "refused":
        raise FormulaError(f"{model} takes no part after |. It serves pf.second_stage, pf.sfa and their kin.")
    if context == "required" and not syntax.context:
        raise FormulaError(f"{model} needs context variables: 'outputs ~ inputs | z1 + z2'.")
    return Design(formula, syntax.inputs + syntax.outputs, len(syntax.inputs), syntax.context, id)
