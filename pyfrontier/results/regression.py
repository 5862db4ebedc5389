"""The one result of every regression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from pyfrontier.core.checks import check_between
from pyfrontier.core.errors import OptionError
from pyfrontier.inference.uncertainty import Uncertainty
from pyfrontier.report import Result, Summary, plots
from pyfrontier.report.tables import number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STARS = {"***": 0.001, "**": 0.01, "*": 0.05, ".": 0.1}


class ModelNames(NamedTuple):
    """What statsmodels' tables read from a result's `model`."""

    endog_names: str
    exog_names: list[str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Regression(Result):
    """Coefficients with their inference, under the names that statsmodels uses, so `summary_col` can tabulate them.

    Attributes
    ----------
    call : str
        The call that made this result.
    nobs : int
        The units that entered the regression.
    llf : float or None
        The log likelihood, for a model that has one.
    higher_is_better : bool
        Whether a higher `efficiency` means a better unit.
    """

    call: str
    nobs: int
    llf: float | None = None
    higher_is_better: bool = True
    _title: str
    _response: str  # heads this result's column in a table of several
    _params: pd.Series
    _uncertainty: Uncertainty
    _efficiency: pd.Series | None = None  # with a row for each row of the data, unless a subclass computes it
    # What the model adds to the summary. One with numbers or methods of its own adds them in a subclass.
    _facts: Mapping[str, object] = field(default_factory=dict)
    _tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    _notes: Sequence[str] = ()
    _axis_label: str = "coefficient"

    _main_table = "coefficients"
    _other_tables: ClassVar[tuple[str, ...]] = ("efficiency",)

    @property
    def params(self) -> pd.Series:
        """The coefficients."""
        return self._params.copy()

    @property
    def bse(self) -> pd.Series:
        """The standard errors."""
        return pd.Series(self._uncertainty.standard_errors(), self._params.index)

    se = bse

    @property
    def tvalues(self) -> pd.Series:
        """The coefficients over their standard errors."""
        return self.params / self.bse

    @property
    def pvalues(self) -> pd.Series:
        """Two-sided: the smallest alpha at which `conf_int` leaves out zero."""
        return pd.Series(self._uncertainty.pvalues(self._params.to_numpy()), self._params.index)

    @property
    def efficiency(self) -> pd.Series:
        """Each unit's efficiency under the model."""
        return pd.Series(self._efficiency, copy=True)

    @property
    def model(self) -> ModelNames:
        """The names of the response and of the coefficients, where statsmodels looks for them."""
        return ModelNames(self._response, list(self._params.index))

    def cov_params(self) -> pd.DataFrame:
        """The covariance matrix of the coefficients."""
        return pd.DataFrame(self._uncertainty.covariance(), self._params.index, self._params.index)

    def conf_int(self, alpha: float = 0.05, *, level: float | None = None) -> pd.DataFrame:
        """Confidence intervals for the coefficients.

        Parameters
        ----------
        alpha : float
            The chance of missing, as in statsmodels. One above 0.5 is refused, as it is probably meant as a level.
        level : float, optional
            The chance of covering, as elsewhere in this package. It replaces `alpha`.

        Returns
        -------
        DataFrame
            The low and high ends, in columns 0 and 1 as statsmodels has them.
        """
        check_between("alpha", alpha, 0, 1)
        if level is None and alpha > 0.5:
            raise OptionError(
                f"conf_int({alpha:g}) asks for a {100 * (1 - alpha):g}% interval, since its first argument is alpha, "
                f"as in statsmodels. For a {100 * alpha:g}% interval, write conf_int(level={alpha:g})."
            )
        level = 1 - alpha if level is None else level
        check_between("level", level, 0, 1)
        return pd.DataFrame(self._uncertainty.interval(self._params.to_numpy(), level).T, self._params.index)

    def to_frame(self) -> pd.DataFrame:
        """The coefficient table, with 95% intervals."""
        return self._coefficient_table()

    def _coefficient_table(self) -> pd.DataFrame:
        bounds = self.conf_int()
        table = {"coef": self._params, "se": self.bse, "pvalue": self.pvalues, "low": bounds[0], "high": bounds[1]}
        return pd.DataFrame(table).rename_axis("term")

    def summary(self) -> Summary:
        facts = {"Call": self.call, **self._facts}
        if self.llf is not None:
            facts["Log likelihood"] = number(self.llf)
        table = self._coefficient_table()
        table["signif"] = np.select([table["pvalue"] <= limit for limit in STARS.values()], list(STARS), "")
        tables = {"Coefficients, with 95% intervals": table, **self._tables}
        legend = "Significance: " + ", ".join(f"{stars} {limit}" for stars, limit in STARS.items())
        return Summary(self._title, facts, tables, [legend, *self._notes])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The coefficients with their intervals."""
        table = self._coefficient_table()
        if len(table) > 1:
            table = table.drop("Intercept", errors="ignore")
        centre = table["coef"].rename(self._axis_label)
        ax = plots.intervals(centre, table["low"], table["high"], f"{self._title}, with 95% intervals", ax)
        ax.axvline(0, color="black", linestyle="--")
        return ax
