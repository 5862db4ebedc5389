"""The part of a formula after |, which describes a unit's setting and not its production."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from formulaic import ModelSpec

from pyfrontier.core.arrays import Floats
from pyfrontier.core.errors import DataError, FormulaError, listing
from pyfrontier.formula.design import Netputs
from pyfrontier.formula.expressions import Transform, check_finite, evaluate, materialise, operand
from pyfrontier.formula.placeholders import columns_in, label, placeholder, with_names
from pyfrontier.formula.syntax import Variable, context_variables
from pyfrontier.formula.table import Data, as_table, check_columns


def regressors(netputs: Netputs, data: Data) -> pd.DataFrame:
    """The context as an ordinary regression's design matrix, with a row for each used unit."""
    context, values = Context.of(netputs, data)
    return pd.DataFrame(values, columns=context.names)


@dataclass(frozen=True, eq=False)
class Context:
    """The context as a regression's design. It reads new units with the categories and centres of the first ones."""

    names: list[str]
    spec: ModelSpec
    categories: dict[str, pd.Index]

    @classmethod
    def of(cls, netputs: Netputs, data: Data) -> tuple["Context", Floats]:
        """The design, and its matrix for these units."""
        code, operands = netputs.design.context or "", _operands(netputs, data)
        matrix = materialise(code, operands, with_names(code))
        categories = {name: column.cat.categories for name, column in operands.items() if column.dtype == "category"}
        context = cls(_term_names(matrix), matrix.model_spec, categories)
        return context, context._checked(matrix, netputs.units.labels)

    def apply(self, netputs: Netputs, data: Data) -> Floats:
        """The matrix for other units."""
        operands = _operands(netputs, data)
        for name, known in self.categories.items():
            if (unseen := ~operands[name].isin(known).to_numpy()).any():
                raise DataError(
                    f"The fit has not seen the value of {name!r} that {netputs.units.name(unseen)} has. "
                    f"Give one of {listing(known)}."
                )
            operands[name] = pd.Categorical(operands[name].astype(object), known)
        matrix = materialise(self.spec, operands, with_names(netputs.design.context or ""))
        return self._checked(matrix, netputs.units.labels)

    def _checked(self, matrix: pd.DataFrame, labels: pd.Index) -> Floats:
        if unfit := [name for name, dtype in zip(self.names, matrix.dtypes, strict=True) if dtype.kind not in "fiub"]:
            raise FormulaError(f"{unfit[0]} must give real numbers. For categories, write it inside C().")
        values = matrix.to_numpy(dtype=float)
        for name, column in zip(self.names, values.T, strict=True):
            check_finite(column, name, labels)
        return values


def _operands(netputs: Netputs, data: Data) -> pd.DataFrame:
    context, labels = netputs.design.context or "", netputs.units.labels
    table = as_table(data)[netputs.units.used]
    operands = {name: _attribute(table[name], labels, _is_nominal(name, context)) for name in columns_in(context)}
    return pd.DataFrame(operands, index=range(len(labels)))


def _term_names(matrix: pd.DataFrame) -> list[str]:
    """The names of a design matrix's columns, in the user's words. Backticks tell apart two that would be alike."""
    factors = [factor.expr for factor in matrix.model_spec.factors if columns_in(factor.expr)]
    if not factors:
        return list(matrix.columns)
    any_factor = re.compile("|".join(re.escape(code) for code in sorted(factors, key=len, reverse=True)))
    names = [any_factor.sub(lambda found: label(found[0]), column) for column in matrix.columns]
    for k, name in enumerate(names):
        if names.count(name) > 1 and matrix.columns[k] == placeholder(name):
            names[k] = f"`{name}`"
    return names


def attributes(netputs: Netputs, data: Data, transforms: dict[str, Transform]) -> pd.DataFrame:
    """The context as one column a term, float or categorical, with a row for each used unit. Gaps stay missing.

    `transforms` gathers the expressions' state on the first call, and applies it on later ones.
    """
    context, labels = netputs.design.context, netputs.units.labels
    table, columns = as_table(data)[netputs.units.used], {}
    for variable in context_variables(context) if context else []:
        names = variable.columns
        check_columns(table, names)
        if not variable.is_expression or variable.code == f"C({placeholder(names[0])})":
            columns[names[0]] = _attribute(table[names[0]], labels, nominal=variable.is_expression)
        else:
            columns[variable.name] = _computed(variable, table[names], labels, transforms)
    return pd.DataFrame(columns, index=range(len(labels)))


def _is_nominal(name: str, context: str) -> bool:
    """Whether the context declares the column to hold categories, by C(name)."""
    return re.search(rf"\bC\(\s*{placeholder(name)}\s*[,)]", context) is not None


def _attribute(column: pd.Series, labels: pd.Index, nominal: bool) -> pd.Series:
    """Numbers, unless the column is declared nominal or holds nothing but text."""
    if not nominal and not isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.kind != "b":
        column = operand(column, labels)
        if column.dtype.kind == "f":
            return column
    return column.reset_index(drop=True).astype("category").cat.remove_unused_categories()


def _computed(variable: Variable, table: pd.DataFrame, labels: pd.Index, transforms: dict[str, Transform]) -> pd.Series:
    """An expression's values, which are missing wherever one of its columns is."""
    operands = pd.DataFrame({name: operand(table[name], labels) for name in table.columns})
    known, values = operands.notna().all(axis=1).to_numpy(), np.full(len(labels), np.nan)
    if known.any():
        values[known], transforms[variable.name] = evaluate(
            variable, operands[known], labels[known], transforms.get(variable.name)
        )
    return pd.Series(values)
