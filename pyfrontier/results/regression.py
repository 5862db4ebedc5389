"""The one result of every regression."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_between
from pyfrontier.inference.resampling import percentile_interval
from pyfrontier.measures.base import Measure
from pyfrontier.measures.specification import Specification
from pyfrontier.report import Result, Summary, plots
from pyfrontier.report.tables import number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIGN = (
    "A positive coefficient means that units with more of the variable are LESS efficient: farther from the frontier."
)


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Result):
    """Coefficients with their inference, under the names that statsmodels uses. `pf.second_stage` returns one.

    Attributes
    ----------
    sigma : float
        The standard deviation of the error before truncation.
    nobs : int
        The units that entered the regression.
    failed : int
        The replications that did not converge.
    """

    sigma: float
    nobs: int
    failed: int
    _spec: Specification
    _measure: Measure
    _response: str
    _params: pd.Series
    _draws: Floats
    _scores: Floats

    @property
    def call(self) -> str:
        """The call that made this result."""
        return self._spec.call

    @property
    def higher_is_better(self) -> bool:
        """Whether a higher `efficiency` means a better unit."""
        return self._measure.higher_is_better

    @property
    def params(self) -> pd.Series:
        """The coefficients."""
        return self._params.copy()

    @property
    def bse(self) -> pd.Series:
        """Bootstrap standard errors."""
        return pd.Series(self._draws.std(axis=0, ddof=1), self._params.index)

    se = bse

    @property
    def pvalues(self) -> pd.Series:
        """Two-sided: about the smallest alpha at which `conf_int` leaves out zero."""
        rarer = np.minimum((self._reflected <= 0).sum(axis=0), (self._reflected >= 0).sum(axis=0))
        return pd.Series(np.minimum(2 * (rarer + 1) / (len(self._draws) + 1), 1.0), self._params.index)

    def conf_int(self, alpha: float = 0.05, *, level: float | None = None) -> pd.DataFrame:
        """Simar and Wilson's bootstrap intervals.

        Parameters
        ----------
        alpha : float
            The chance of missing, as in statsmodels.
        level : float, optional
            The chance of covering, as elsewhere in this package. It replaces `alpha`.

        Returns
        -------
        DataFrame
            The low and high ends, in columns 0 and 1 as statsmodels has them.
        """
        check_between("alpha", alpha, 0, 1)
        check_between("level", level := 1 - alpha if level is None else level, 0, 1)
        return pd.DataFrame(percentile_interval(self._reflected, level).T, self._params.index)

    @property
    def efficiency(self) -> pd.Series:
        """The Farrell scores behind the regression, which Algorithm 2 has corrected for bias."""
        return self._spec.netputs.units.series(self._scores, "efficiency")

    def to_frame(self) -> pd.DataFrame:
        """The coefficient table, with 95% intervals."""
        bounds = self.conf_int()
        table = {"coef": self._params, "se": self.bse, "pvalue": self.pvalues, "low": bounds[0], "high": bounds[1]}
        return pd.DataFrame(table).rename_axis("term")

    def summary(self) -> Summary:
        facts = {
            "Call": self.call,
            **self._spec.netputs.facts(),
            "Response": f"{self._response}, for {self.nobs:,} units",
            "Sigma": number(self.sigma),
            "Replications": f"{len(self._draws):,} used, {self.failed:,} did not converge",
        }
        stars = pd.cut(self.pvalues, [0, 0.001, 0.01, 0.05, 0.1, 1], labels=["***", "**", "*", ".", ""])
        table = self.to_frame().assign(signif=stars.astype(str))
        notes = ["Significance: *** 0.001, ** 0.01, * 0.05, . 0.1", SIGN]
        return Summary("Second stage: truncated regression", facts, {"Coefficients, with 95% intervals": table}, notes)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The coefficients with their intervals."""
        table = self.to_frame()
        table = table.drop("Intercept", errors="ignore") if len(table) > 1 else table
        centre = table["coef"].rename("coefficient (positive: less efficient)")
        ax = plots.intervals(centre, table["low"], table["high"], "Second stage, with 95% intervals", ax)
        ax.axvline(0, color="black", linestyle="--")
        return ax

    @property
    def _reflected(self) -> Floats:
        return 2 * self._params.to_numpy() - self._draws
