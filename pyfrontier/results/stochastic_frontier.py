"""The result of `pf.sfa`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.checks import check_between
from pyfrontier.formula import Data, Netputs
from pyfrontier.report import Summary, quartiles
from pyfrontier.report.tables import number
from pyfrontier.results.noisy_frontier import NoisyFrontier
from pyfrontier.stochastic.estimate import Estimate
from pyfrontier.stochastic.intervals import CoefficientUncertainty
from pyfrontier.stochastic.parametric import Parametric

if TYPE_CHECKING:
    from matplotlib.axes import Axes

AVERAGED = (
    "The data say little of how the scatter divides between noise and inefficiency. So the intervals and "
    "p-values average over that ratio, and do not follow from the standard errors."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StochasticFrontier(NoisyFrontier):
    """A `Regression` with a parametric frontier, from `pf.sfa`. `efficiency` is E[exp(-u) | data], at most 1.

    Attributes
    ----------
    sigma_v : float
        The standard deviation of noise.
    boundary : {None, "no inefficiency", "no noise", "exponential", "certain inefficiency", "infinite coefficients"}
        The limit of the model at which the likelihood is highest. The summary says what it means.
    """

    _spec: Parametric
    _uncertainty: CoefficientUncertainty
    _time: str | None = None

    _name = "SFA"
    _other_tables = ("frontier", "elasticities")

    @property
    def sigma_u(self) -> float | pd.Series:
        """The scale of u before truncation, or the exponential's mean. With determinants in it, one for each row."""
        sigma = self._estimate.sigma_u
        if len(sigma) == 1:
            return float(sigma[0])
        return self._netputs.units.series(self._estimate.candidate.likelihood.of_rows(sigma), "sigma_u")

    @property
    def efficiency(self) -> pd.Series:
        """E[exp(-u) | data], the score of Battese and Coelli (1988). It is at most 1, for costs too."""
        return self._netputs.units.series(self._estimate.scores[1], "efficiency")

    @property
    def inefficiency(self) -> pd.Series:
        """E[u | data], the score of Jondrow, Lovell, Materov and Schmidt (1982)."""
        return self._netputs.units.series(self._estimate.scores[0], "inefficiency")

    @property
    def resid(self) -> pd.Series:
        """The response less the frontier, in logs: v - u, or v + u on the input side."""
        return self._netputs.units.series(self._estimate.residuals, "resid")

    @property
    def fittedvalues(self) -> pd.Series:
        """The frontier's value of the response, which is a log."""
        return self._netputs.units.series(self._estimate.model.response - self._estimate.residuals, "fittedvalues")

    @property
    def llr(self) -> float:
        """The likelihood-ratio statistic against least squares, which has no inefficiency."""
        return max(2 * (self._estimate.log_likelihood - self._estimate.least_squares_log_likelihood), 0.0)

    @property
    def llr_pvalue(self) -> float:
        """From an even mixture of two chi-squares (Coelli 1995), since sigma_u = 0 is a boundary."""
        from scipy.special import chdtrc

        statistic, restrictions = self.llr, self._estimate.restrictions
        if statistic < 1e-9:
            return 1.0
        return float(sum(chdtrc(df, statistic) for df in (restrictions - 1, restrictions) if df) / 2)

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return 2 * self._estimate.candidate.likelihood.size - 2 * self._estimate.log_likelihood

    @property
    def bic(self) -> float:
        """Schwarz's information criterion."""
        return float(np.log(self.nobs)) * self._estimate.candidate.likelihood.size - 2 * self._estimate.log_likelihood

    @property
    def elasticities(self) -> pd.DataFrame:
        """Of the frontier at each unit. In a distance function the scaled side's add up to 1, and so do the prices'."""
        equation = self._spec.equation
        return self._netputs.units.frame(self._elasticities[equation.estimated].T, self._estimated_names)

    @property
    def returns_to_scale(self) -> pd.Series:
        """The elasticity of scale at each unit: above 1 where returns increase, and below 1 where they decrease."""
        return self._netputs.units.series(self._spec.equation.returns_to_scale(self._elasticities), "returns_to_scale")

    @property
    def monotone(self) -> pd.Series:
        """Whether no elasticity is negative at the unit, as production theory requires."""
        return self._netputs.units.series(self._elasticities.min(axis=0) >= 0, "monotone")

    def efficiency_intervals(self, level: float = 0.95) -> pd.DataFrame:
        """Each unit's efficiency with an interval, which allows for its noise and for the error in the frontier.

        Parameters
        ----------
        level : float
            The chance of covering.

        Returns
        -------
        DataFrame
            `efficiency`, `low` and `high`.

        References
        ----------
        Horrace and Schmidt (1996). Confidence statements for efficiency estimates from stochastic frontier models.
        Journal of Productivity Analysis 7(2).

        Examples
        --------
        >>> pf.sfa("PROD ~ AREA + LABOR + NPK", pf.load("rice")).efficiency_intervals().iloc[0].round(2).tolist()
        [0.73, 0.53, 0.95]
        """
        check_between("level", level, 0, 1)
        efficiency, (high, low) = self._estimate.scores[1], np.exp(-self._uncertainty.posterior.inefficiency(level))
        ends = {"low": np.minimum(low, efficiency), "high": np.maximum(high, efficiency)}
        return self._netputs.units.frame({"efficiency": efficiency, **ends})

    def summary(self) -> Summary:
        base, restrictions = super().summary(), self._estimate.restrictions
        test = f"LR = {number(self.llr)}, p = {self.llr_pvalue:.3g} (mixed chi-square, {restrictions} df)"
        tables = {
            "Noise and inefficiency": self._sigma_table(),
            "Elasticities at the geometric mean": self._elasticity_table(),
            "Distribution": quartiles(self.efficiency),
            "Units, with 95% intervals": self.efficiency_intervals(),
        }
        notes = [*base.notes, *self._monotonicity_notes()]
        if self._uncertainty.is_averaged:
            notes.append(AVERAGED)
        if gain := self._estimate.candidate.passed_over:
            notes.append(
                f"With no noise at all the log likelihood is {gain:.2f} higher, which chance can explain. For that "
                "deterministic frontier, give maximum='highest'."
            )
        facts = {**base.facts, "Against least squares": test}
        return replace(base, facts=facts, tables={**base.tables, **tables}, notes=notes)

    @property
    def _periods(self) -> pd.Series | None:
        return None if self._time is None else self._netputs.extra(self._time)

    @property
    def _estimate(self) -> Estimate:
        return self._uncertainty.posterior.estimate

    @property
    def _estimated_names(self) -> list[str]:
        equation = self._spec.equation
        return [name for name, estimated in zip(equation.names, equation.estimated, strict=True) if estimated]

    @cached_property
    def _logs(self) -> Floats:
        return self._spec.equation.logs(self._netputs)

    @cached_property
    def _coefficients(self) -> Floats:
        """Of the constant and the centred terms."""
        return self._estimate.blocks["frontier"].values

    @cached_property
    def _elasticities(self) -> Floats:
        equation = self._spec.equation
        return equation.elasticities(self._spec.form.gradient(self._coefficients[1:], equation.regressors @ self._logs))

    def _sigma_table(self) -> pd.DataFrame:
        return pd.DataFrame(self._estimate.sigmas(), ["value", "se"]).T

    def _elasticity_table(self) -> pd.DataFrame:
        """At the centre, the gradient is the first coefficients. Standard errors are by the delta method."""
        equation, k = self._spec.equation, len(self._spec.form.centre)

        def values(gradients: Floats) -> Floats:
            elasticities = equation.elasticities(gradients)
            return np.vstack([elasticities[equation.estimated], equation.returns_to_scale(elasticities)])

        gradient, nudge = self._coefficients[1 : k + 1, None], 1e-6 * np.eye(k)
        jacobian = (values(gradient + nudge) - values(gradient - nudge)) / 2e-6
        variances = ((jacobian @ self._estimate.covariance[1 : k + 1, 1 : k + 1]) * jacobian).sum(axis=1)
        table = {"value": values(gradient)[:, 0], "se": np.sqrt(np.maximum(variances, 0))}
        return pd.DataFrame(table, [*self._estimated_names, "returns to scale"])

    def _monotonicity_notes(self) -> list[str]:
        negative = self._elasticities < 0
        if not negative.any():
            return []
        counts = zip(self._spec.equation.names, negative.sum(axis=1), strict=True)
        where = ", ".join(f"{name} at {count:,}" for name, count in counts if count)
        return [
            f"The frontier is not monotone at {negative.any(axis=0).sum():,} of {self.nobs:,} units, where it rewards "
            f"waste. Elasticities are negative for {where}. See .monotone and .elasticities."
        ]

    def _pictures(self) -> list[Callable[[], "Axes"]]:
        return [self.plot, *super()._pictures()]

    def _own_frontier(self) -> Floats:
        return self._frontier_of(self._netputs, None)

    def _frontier_of(self, netputs: Netputs, data: Data) -> Floats:
        logs = self._spec.equation.logs(netputs)
        return np.exp(logs[self._spec.equation.explained] + self._gap(logs, self._spec.control_values(netputs)))

    def _efficiency_of(self, netputs: Netputs, data: Data) -> Floats:
        return self._estimate.applied_to(self._spec.model_of(netputs, data)).scores[1]

    def _gap(self, logs: Floats, controls: list[Floats]) -> Floats:
        """The frontier less the response."""
        frontier = self._coefficients[0] + self._coefficients[1:] @ self._spec.regressors(logs, controls)
        return frontier - self._spec.equation.response @ logs

    def _plotted(self) -> tuple[list[str], Floats, int]:
        equation = self._spec.equation
        count, outputs = len(equation.names) - len(equation.price_columns), len(self._netputs.names) - self._netputs.m
        return equation.names[:count], np.exp(self._logs[:count].T), count - outputs

    def _is_inside(self, values: Floats) -> Bools:
        logs = np.tile(self._logs.mean(axis=1)[:, None], len(values))
        logs[: values.shape[1]] = np.log(np.where(values > 0, values, np.nan)).T
        controls = [np.full(len(values), control.mean()) for control in self._spec.control_values(self._netputs)]
        gap = self._gap(logs, controls)
        return gap <= 0 if self._spec.equation.is_cost else gap >= 0
