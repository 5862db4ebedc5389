"""How the variables of a formula become the response and the regressors of a stochastic frontier.

The response is the log of the first variable on the side that efficiency scales. The others on that side enter as
ratios to it, which makes a distance function homogeneous of degree one. So do prices, as ratios to the first price.
Neither choice of a first changes the fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.errors import DataError
from pyfrontier.formula import Design, Netputs, numbers
from pyfrontier.measures.amounts import Amounts, columns_named, per_variable

LOGS = "A stochastic frontier takes its log. Leave those rows out or add it to a related column, as in I(a + b)."


@dataclass(frozen=True, eq=False)
class Equation:
    """`prices` are columns, if the one input is a cost, or else they map each input to its price."""

    design: Design
    orientation: str
    prices: Amounts | Sequence[str] = ()

    @property
    def is_cost(self) -> bool:
        """Whether inefficiency raises the response."""
        return self.orientation == "input"

    @property
    def title(self) -> str:
        if self._scaled.sum() > 1:
            return f"Stochastic {self.orientation} distance function"
        return f"Stochastic {'cost' if self.is_cost else 'production'} frontier"

    @cached_property
    def price_columns(self) -> list[str]:
        return price_columns(self.prices)

    @property
    def sums_cost(self) -> bool:
        """Whether the inputs, each at its price, become one cost."""
        return isinstance(self.prices, dict)

    @cached_property
    def names(self) -> list[str]:
        """Of the variables: the rows of `logs`."""
        own = [name for name, kept in zip(self.design.names, self._kept, strict=True) if kept]
        return ["cost"] * self.sums_cost + own + self.price_columns

    def logs(self, netputs: Netputs) -> Floats:
        rows = [
            sign * netput for sign, netput in compress(zip(self.design.signs, netputs.z.T, strict=True), self._kept)
        ]
        if min(row.min() for row in rows) <= 0:
            netputs.require_positive(LOGS, self._kept)
        if isinstance(self.prices, dict):
            priced = ~self._kept
            netputs.require_nonnegative("It enters the cost. Correct it.", priced)
            netputs.require_some_positive(priced)
            rows.insert(0, (per_variable("prices", self.prices, netputs, priced) * netputs.values).sum(axis=1))
        for name in self.price_columns:
            rows.append(numbers(netputs.extras[name], netputs.units.labels))
            if (wrong := rows[-1] <= 0).any():
                raise DataError(f"The price {name!r} is zero or negative for {netputs.units.name(wrong)}. Correct it.")
        logs = np.array(rows)
        return np.log(logs, out=logs)

    @cached_property
    def explained(self) -> int:
        """The variable in the response."""
        return int(self._scaled.argmax())

    @cached_property
    def response(self) -> Floats:
        """The weight of each log in the response."""
        return self._ratio(self.explained, self._numeraire)

    @cached_property
    def regressors(self) -> Floats:
        """The weight of each log, in a row for each regressor."""
        return np.array([self._ratio(*ratio) for ratio in self._ratios])

    @property
    def response_name(self) -> str:
        return self._ratio_name(self.explained, self._numeraire)

    @property
    def regressor_names(self) -> list[str]:
        return [self._ratio_name(*ratio) for ratio in self._ratios]

    def elasticities(self, gradient: Floats) -> Floats:
        """Of each variable, from the frontier's gradient in the regressors. A monotone frontier has none below zero."""
        is_scaled_side = self._sides == self.orientation
        return np.where(is_scaled_side, -1.0, 1.0)[:, None] * (self.regressors.T @ gradient - self.response[:, None])

    def returns_to_scale(self, elasticities: Floats) -> Floats:
        """The percentage by which all outputs can rise when all inputs rise by 1%."""
        return elasticities[self._sides == "input"].sum(axis=0) / elasticities[self._sides == "output"].sum(axis=0)

    @cached_property
    def estimated(self) -> Bools:
        """The variables whose elasticity is not 1 by construction."""
        return np.asarray(self.regressors.any(axis=0))

    @cached_property
    def _kept(self) -> Bools:
        return ~self.design.side("input") if self.sums_cost else np.ones(len(self.design.names), bool)

    @cached_property
    def _sides(self) -> np.ndarray:
        own = np.where(self.design.is_input, "input", "output")[self._kept]
        return np.array(["input"] * self.sums_cost + own.tolist() + ["price"] * len(self.price_columns))

    @cached_property
    def _scaled(self) -> Bools:
        own = self.design.side(self.orientation)[self._kept]
        return np.array([True] * self.sums_cost + own.tolist() + [False] * len(self.price_columns))

    @cached_property
    def _numeraire(self) -> int | None:
        """The first price, unless one that all units share plays its part."""
        has_constant = isinstance(self.prices, dict) and len(columns_named(self.prices)) < len(self.prices)
        return None if has_constant or not self.price_columns else len(self.names) - len(self.price_columns)

    @cached_property
    def _ratios(self) -> list[tuple[int, int | None]]:
        """Each regressor's numerator and denominator, with the side that is not scaled first."""
        plain, scaled, prices = ~self._scaled & (self._sides != "price"), self._scaled, self._sides == "price"
        groups = (plain, None), (scaled, self.explained), (prices, self._numeraire)
        return [(k, below) for members, below in groups for k in np.flatnonzero(members).tolist() if k != below]

    def _ratio(self, above: int, below: int | None) -> Floats:
        identity = np.eye(len(self.names))
        return identity[above] if below is None else identity[above] - identity[below]

    def _ratio_name(self, above: int, below: int | None) -> str:
        return f"log({self.names[above]})" if below is None else f"log({self.names[above]}/{self.names[below]})"


def price_columns(prices: Amounts | Sequence[str]) -> list[str]:
    return list(dict.fromkeys(columns_named(prices) if isinstance(prices, dict) else prices))
