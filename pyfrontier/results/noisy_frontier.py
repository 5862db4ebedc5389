"""What the results of `pf.sfa` and `pf.stoned` share."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.entry import entry_point
from pyfrontier.formula import Data, Netputs, as_table
from pyfrontier.report import plots, slices
from pyfrontier.results.columns import Absent
from pyfrontier.results.regression import Regression

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NoisyFrontier(Regression):
    """A `Regression` whose error is noise, v, and inefficiency, u.

    Attributes
    ----------
    sigma_v : float
        The standard deviation of noise.
    boundary : str or None
        The limit of the model that the data lead to, such as "no inefficiency". The summary says what it means.
    """

    sigma_v: float
    boundary: str | None
    _netputs: Netputs
    _explained: str  # the variable that `frontier` is a value of
    _name: ClassVar[str]

    bootstrap = Absent("It needs data without noise. pf.sfa has .efficiency_intervals() and .conf_int().")
    report = Absent("It has no peers or targets to put on a unit's page. .save('scores.xlsx') writes its tables.")

    @property
    def frontier(self) -> pd.Series:
        """The output, or the cost, that each unit would have with neither noise nor inefficiency."""
        return self._netputs.units.series(self._own_frontier(), "frontier")

    @entry_point
    def predict(self, data: Data, what: str = "efficiency") -> pd.Series:
        """Score any units against this frontier, which they do not move.

        Parameters
        ----------
        data : DataFrame
            With the columns that the fit read. The frontier alone needs no value of the output or cost that it gives.
        what : {"efficiency", "frontier"}
            The score, or the frontier's output or cost in the data's units.

        Returns
        -------
        Series
            A unit beyond the frontier counts as lucky, and scores just below 1.

        Examples
        --------
        >>> fit = pf.sfa("PROD ~ AREA + LABOR", pf.load("rice"))
        >>> fit.predict({"PROD": [5, 8], "AREA": [2, 2], "LABOR": [100, 100]}).round(2).tolist()
        [0.64, 0.86]
        """
        check_choice("what", what, ("efficiency", "frontier"))
        table = as_table(data)
        if what == "frontier" and self._is_a_function_of_the_others():
            table = table.assign(**{self._explained: 1.0})
        netputs = self._netputs.design.apply(table, list(self._netputs.extras))
        values = self._frontier_of(netputs, table) if what == "frontier" else self._efficiency_of(netputs, table)
        return netputs.units.series(values, what)

    @entry_point
    def plot_frontier(self, x: str | None = None, y: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the frontier over the data. Noise puts some units beyond it.

        With more than two variables it is a slice, with the others at typical values.

        Parameters
        ----------
        x, y : str, optional
            An input and an output; by default the first of each.
        ax : matplotlib Axes, optional
            By default those of a new figure.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> pf.sfa("PROD ~ AREA", pf.load("rice")).plot_frontier().get_xlabel()
        'AREA'
        """
        names, values, m = self._plotted()
        x, y = x or names[0], y or names[m]
        check_choice("x", x, names[:m])
        check_choice("y", y, names[m:])
        i, j = names.index(x), names.index(y)
        units = pd.DataFrame(values, self._netputs.units.labels, names)
        return slices.frontiers(units, i, j, {self._name: partial(self._heights, values[:, j], j)}, ax)

    def _heights(self, observed: Floats, j: int, units: Floats) -> Floats:
        """By bisection, the most of output j that each of the units could make."""
        least, most = observed.min() - 0.9 * abs(observed.min()), observed.max() + 2 * np.ptp(observed)
        trial, low, high = units.copy(), np.full(len(units), least), np.full(len(units), most)
        for _ in range(40):
            trial[:, j] = (low + high) / 2
            inside = self._is_inside(trial)
            low, high = np.where(inside, trial[:, j], low), np.where(inside, high, trial[:, j])
        return np.where((low > least) & (high < most), low, np.nan)

    def _plot_scores(self, ax: "Axes | None" = None) -> "Axes":
        return plots.distribution(self.efficiency, self._title, ax)

    def _pictures(self) -> list[Callable[[], "Axes"]]:
        return [self._plot_scores, self.plot_frontier]

    def _is_a_function_of_the_others(self) -> bool:
        """Whether the explained variable is a column that stands alone on its side, and enters no other term."""
        design = self._netputs.design
        readers = [k for k, variable in enumerate(design.variables) if self._explained in variable.columns]
        return len(readers) == 1 and any(
            np.flatnonzero(design.side(side)).tolist() == readers and design.names[readers[0]] == self._explained
            for side in ("input", "output")
        )

    def _plotted(self) -> tuple[list[str], Floats, int]:
        """The names of the inputs and outputs, their values, and the number of inputs."""
        return self._netputs.names, self._netputs.values, self._netputs.m

    @abstractmethod
    def _own_frontier(self) -> Floats: ...

    @abstractmethod
    def _frontier_of(self, netputs: Netputs, data: Data) -> Floats: ...

    @abstractmethod
    def _efficiency_of(self, netputs: Netputs, data: Data) -> Floats: ...

    @abstractmethod
    def _is_inside(self, values: Floats) -> Bools:
        """Whether units with these values of the `_plotted` variables lie inside the frontier, in a typical setting."""
