"""The result of `pf.stoned`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.errors import warn
from pyfrontier.formula import Data, Netputs
from pyfrontier.report import Summary, quartiles
from pyfrontier.results.noisy_frontier import NoisyFrontier
from pyfrontier.stochastic.stoned import Stoned

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StonedFrontier(NoisyFrontier):
    """A `Regression` with a convex frontier, from `pf.stoned`. Its coefficients are those of the terms after `|`.

    Attributes
    ----------
    sigma_u, sigma_v : float
        The scale of half-normal inefficiency, and the standard deviation of noise.
    shift : float
        The mean inefficiency, by which the frontier lies beyond the regression: in logs, if errors are multiplicative.
    boundary : {None, "no inefficiency", "no noise"}
        The limit of the model that the residuals lead to. The summary says what it means.
    """

    sigma_u: float
    shift: float
    _stoned: Stoned

    _name = "StoNED"
    _main_table = "scores"
    _other_tables = ("resid",)

    @property
    def fitted(self) -> pd.Series:
        """The convex regression before its shift, in the data's units and with the effect of any context."""
        return self._netputs.units.series(self._stoned.fitted, "fitted")

    fittedvalues = fitted

    @property
    def resid(self) -> pd.Series:
        """The data less `fitted`: in logs, if errors are multiplicative."""
        return self._netputs.units.series(self._stoned.residuals(self._netputs, self._stoned.fitted), "resid")

    @property
    def ssr(self) -> float:
        """The sum of squared residuals."""
        return float((self.resid**2).sum())

    @property
    def inefficiency(self) -> pd.Series:
        """E[u | residual]: in the data's units if errors are additive, and otherwise in logs."""
        return self._netputs.units.series(self._stoned.scores(self._netputs, self._stoned.fitted)[0], "inefficiency")

    def to_frame(self) -> pd.DataFrame:
        """Each unit's efficiency and inefficiency, the regression, and the frontier."""
        return pd.concat([self.efficiency, self.inefficiency, self.fitted, self.frontier], axis=1)

    def summary(self) -> Summary:
        units = self.to_frame()
        tables = {"Distribution": quartiles(units[["efficiency", "inefficiency"]]), "Units": units}
        if self._params.empty:
            return Summary(self._title, {"Call": self.call, **self._facts}, tables, self._notes)
        base = super().summary()
        return replace(base, tables={**base.tables, **tables})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the distribution of the scores on `ax`, or on a new figure, and return the axes."""
        return self._plot_scores(ax)

    def _own_frontier(self) -> Floats:
        return self._stoned.shifted(self._stoned.fitted)

    def _frontier_of(self, netputs: Netputs, data: Data) -> Floats:
        return self._stoned.shifted(self._fitted_of(netputs, data))

    def _efficiency_of(self, netputs: Netputs, data: Data) -> Floats:
        fitted = self._fitted_of(netputs, data)
        efficiency = self._stoned.scores(netputs, fitted)[1]
        if message := self._stoned.explain_missing(netputs, np.isnan(efficiency) & ~np.isnan(fitted)):
            warn(message)
        return efficiency

    def _fitted_of(self, netputs: Netputs, data: Data) -> Floats:
        fitted = self._stoned.predict(netputs, data)
        if (unknown := np.isnan(fitted)).any():
            beyond = "makes more" if self._stoned.is_cost else "uses less"
            warn(
                f"The frontier says nothing of {netputs.units.name(unknown)}, which {beyond} than any mix of the units "
                "in the fit, so the result is missing. pf.sfa can extrapolate, and rts='crs' can to any size."
            )
        return fitted

    def _is_inside(self, values: Floats) -> Bools:
        stoned = self._stoned
        frontier = stoned.shifted(stoned.at(values * self._netputs.design.signs))
        return stoned.sign * (frontier - values[:, stoned.explained]) >= 0
