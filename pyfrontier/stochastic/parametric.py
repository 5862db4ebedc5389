"""A stochastic frontier's specification, which reads the units that it is fitted to and new units alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import DataError
from pyfrontier.formula import Context, Data, Netputs, numbers
from pyfrontier.measures.periods import ordered_periods
from pyfrontier.stochastic.equation import Equation
from pyfrontier.stochastic.estimate import Model
from pyfrontier.stochastic.forms import Form

PANELS = ("pooled", "invariant", "decay")


@dataclass(frozen=True, eq=False)
class Periods:
    """Years and other small whole numbers keep their gaps. Any other periods count as one apart."""

    column: str
    labels: pd.Index

    @classmethod
    def of(cls, netputs: Netputs, column: str) -> "Periods":
        return cls(column, ordered_periods(netputs, column)[1])

    def ages(self, netputs: Netputs) -> Floats:
        """The time from each row to the last period."""
        values = netputs.extras[self.column]
        if self.labels.dtype.kind in "fiu" and all(label % 1 == 0 and abs(label) < 10_000 for label in self.labels):
            return self.labels[-1] - numbers(values, netputs.units.labels)
        positions = self.labels.get_indexer(values)
        if (unknown := positions < 0).any():
            raise DataError(
                f"The fit has no such value of {self.column!r} as {netputs.units.name(unknown)} has. Give one that it "
                "has, or fit again with the periods as years or numbers."
            )
        return len(self.labels) - 1.0 - positions


@dataclass(frozen=True, eq=False)
class Parametric:
    equation: Equation
    form: Form
    controls: Sequence[str]
    family: str
    context: Context | None
    determinants: str  # "mean" or "variance"
    panel: str
    periods: Periods | None

    @property
    def term_names(self) -> list[str]:
        return ["Intercept", *self.form.names(self.equation.regressor_names), *self.controls]

    def model(self, netputs: Netputs, logs: Floats, context: Floats | None) -> Model:
        """`logs` are the equation's, and `context` is the matrix of determinants."""
        unit = None if self.panel == "pooled" else pd.factorize(netputs.units.labels)[0]
        if context is not None:
            context = np.ascontiguousarray(context.T if unit is None else self._of_units(context, unit, netputs).T)
        return Model(
            response=self.equation.response @ logs,
            regressors=self.regressors(logs, self.control_values(netputs)),
            is_cost=self.equation.is_cost,
            family=self.family,
            variance=context if self.determinants == "variance" else None,
            mean=context if self.determinants == "mean" else None,
            unit=unit,
            age=None if self.periods is None else self.periods.ages(netputs),
        )

    def model_of(self, netputs: Netputs, data: Data) -> Model:
        """For new units."""
        context = None if self.context is None else self.context.apply(netputs, data)
        return self.model(netputs, self.equation.logs(netputs), context)

    def regressors(self, logs: Floats, controls: list[Floats]) -> Floats:
        terms = self.form.terms(self.equation.regressors @ logs)
        return np.vstack([terms, *controls]) if controls else terms

    def control_values(self, netputs: Netputs) -> list[Floats]:
        return [numbers(netputs.extras[name], netputs.units.labels) for name in self.controls]

    def _of_units(self, context: Floats, unit: Ints, netputs: Netputs) -> Floats:
        first = context[np.unique(unit, return_index=True)[1]]
        if self.context is not None and (changes := ~np.isclose(context, first[unit], rtol=1e-9, atol=0)).any():
            row, term = np.argwhere(changes)[0]
            raise DataError(
                f"{self.context.names[term]!r} changes between the rows of unit {netputs.units.labels[row]}, which "
                f"share one inefficiency under panel={self.panel!r}. Use panel='pooled', or each unit's mean."
            )
        return first
