"""The values of one variable, for the rows of a table."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from formulaic import Formula, ModelSpec
from formulaic.parser.types import Factor, Term

from pyfrontier.core.arrays import Floats
from pyfrontier.core.errors import DataError, FormulaError
from pyfrontier.formula.placeholders import FUNCTIONS, placeholder, with_names
from pyfrontier.formula.syntax import Variable
from pyfrontier.formula.table import name_units, numbers


def operand(column: pd.Series, labels: pd.Index) -> pd.Series:
    """A column as an expression sees it: text stays text, as in I(region == 'north'), and the rest are numbers."""
    if column.dtype.kind not in "fiub" and pd.to_numeric(column.astype(object), errors="coerce").isna().all():
        return column.reset_index(drop=True)
    return pd.Series(numbers(column, labels))


def materialise(spec: str | Formula | ModelSpec, operands: pd.DataFrame, text: str) -> pd.DataFrame:
    """Run formulaic on rows without missing values. No name is looked up among the caller's variables.

    `spec` has placeholders for the columns of `operands`, and `text` is what a message calls it.
    """
    table = operands.reset_index(drop=True).rename(columns=placeholder)
    try:
        with np.errstate(all="ignore"):
            return ModelSpec.from_spec(spec, na_action="ignore").get_model_matrix(table, context=FUNCTIONS)
    except Exception as error:  # the formula is the user's own code, which may raise anything
        reason = str(error.__cause__ or error).partition("\n")[0]
        hint = " For a power write **, not ^." if "^" in text else ""
        raise FormulaError(f"Cannot compute {text}: {with_names(reason).rstrip('.')}.{hint}") from None


def check_finite(values: Floats, name: str, labels: pd.Index) -> None:
    """Refuse what a transform has made of valid numbers, such as log(0)."""
    if (undefined := ~np.isfinite(values)).any():
        raise DataError(
            f"{name} is infinite or undefined for {name_units(labels[undefined])}. "
            "Change the expression, or leave those rows out."
        )


class Transform(NamedTuple):
    """An expression's state, such as the mean that center() took, with two units whose values it must reproduce."""

    spec: ModelSpec
    operands: pd.DataFrame
    values: Floats


def evaluate(
    variable: Variable, operands: pd.DataFrame, labels: pd.Index, fitted: Transform | None = None
) -> tuple[Floats, Transform]:
    """An expression's values, and the transform that repeats it on new rows."""
    spec: Formula | ModelSpec
    if fitted is None:
        spec = Formula([Term([Factor(variable.code or "", eval_method="python")])])
    else:
        spec = _repeatable(variable, fitted)
    matrix = materialise(spec, operands, variable.name)
    if list(matrix.columns) != [variable.code] or matrix.dtypes.iloc[0].kind not in "fiub":
        raise FormulaError(f"{variable.name} must give one number for each unit, but it gives categories or a table.")
    values = matrix.iloc[:, 0].to_numpy(dtype=float)
    check_finite(values, variable.name, labels)
    extremes = [values.argmin(), values.argmax()]
    return values, fitted or Transform(matrix.model_spec, operands.iloc[extremes], values[extremes])


def _repeatable(variable: Variable, fitted: Transform) -> ModelSpec:
    """Refuse an expression such as x / x.mean(), which would put new units on a scale of their own.

    Such an expression gives a unit another value when that unit is alone in the table.
    """
    alone = [materialise(fitted.spec, fitted.operands.iloc[[k]], variable.name).iloc[0, 0] for k in range(2)]
    if not np.allclose(np.array(alone, float), fitted.values, rtol=1e-9, atol=0):
        raise FormulaError(
            f"{variable.name} depends on the other rows, so it cannot be repeated for new units. "
            "Compute it as a column of both tables, or write its constant as a number."
        )
    return fitted.spec
