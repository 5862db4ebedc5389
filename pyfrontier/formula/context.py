"""The part of a formula after |, which describes a unit's setting and not its production."""

import re

import numpy as np
import pandas as pd
from formulaic import Formula, ModelSpec

from pyfrontier.formula.design import Netputs
from pyfrontier.formula.expressions import Transform, check_finite, evaluate, materialise, operand
from pyfrontier.formula.syntax import Variable, context_columns, context_variables
from pyfrontier.formula.table import Data, as_table, check_columns


def regressors(netputs: Netputs, data: Data) -> pd.DataFrame:
    """The context as an ordinary regression's design matrix, with a row for each used unit."""
    context, labels = netputs.design.context or "", netputs.units.labels
    table = as_table(data)[netputs.units.used]
    names = context_columns(context, list(table.columns))
    operands = pd.DataFrame({name: _attribute(table[name], labels, _in_c(name, context)) for name in names})
    matrix = materialise(ModelSpec(Formula(context), na_action="ignore"), operands, context)
    for name in matrix.columns:
        check_finite(matrix[name].to_numpy(dtype=float), name, labels)
    return pd.DataFrame(matrix.to_numpy(dtype=float), columns=list(matrix.columns))


def attributes(netputs: Netputs, data: Data, transforms: dict[str, Transform]) -> pd.DataFrame:
    """The context as one column a term, float or categorical, with a row for each used unit. Gaps stay missing.

    `transforms` gathers the expressions' state on the first call, and applies it on later ones.
    """
    context, labels = netputs.design.context, netputs.units.labels
    table, columns = as_table(data)[netputs.units.used], {}
    for variable in context_variables(context) if context else []:
        names = variable.columns(list(table.columns))
        check_columns(table, names)
        if not variable.is_expression or re.fullmatch(r"C\((\w+|`[^`]+`)\)", variable.name):
            columns[names[0]] = _attribute(table[names[0]], labels, nominal=variable.is_expression)
        else:
            columns[variable.name] = _computed(variable, table[names], labels, transforms)
    return pd.DataFrame(columns, index=range(len(labels)))


def _in_c(name: str, context: str) -> bool:
    return re.search(rf"\bC\(\s*`?{re.escape(name)}`?\s*[,)]", context) is not None


def _attribute(column: pd.Series, labels: pd.Index, nominal: bool) -> pd.Series:
    """Numbers, unless the column is declared nominal or holds nothing but words."""
    if not nominal and not isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.kind != "b":
        column = operand(column, labels)
        if column.dtype.kind == "f":
            return column
    return column.reset_index(drop=True).astype("category").cat.remove_unused_categories()


def _computed(variable: Variable, table: pd.DataFrame, labels: pd.Index, transforms: dict[str, Transform]) -> pd.Series:
    operands = pd.DataFrame({name: operand(table[name], labels) for name in table.columns})
    known, values = operands.notna().all(axis=1).to_numpy(), np.full(len(labels), np.nan)
    if known.any():
        values[known], transforms[variable.name] = evaluate(
            variable, operands[known], labels[known], transforms.get(variable.name)
        )
    return pd.Series(values)
