"""The OCEM frontier from a formula."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from pyfrontier.core.checks import check_between, check_flag
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import UnavailableError
from pyfrontier.formula import Data
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.specification import specify
from pyfrontier.report import Summary, plots
from pyfrontier.report.tables import number
from pyfrontier.results.scores import Scores
from pyfrontier.solvers import Solver
from pyfrontier.technology.ocem.estimator import OneClass
from pyfrontier.technology.ocem.frontier import Grid, OneClassFrontier

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@entry_point
def ocem(
    formula: str,
    data: Data,
    *,
    mu: float | None = None,
    nu: float | None = None,
    scale: bool = True,
    orientation: str = "output",
    id: str | None = None,
    by: str | None = None,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "OcemScores":
    """Fit a frontier with a one-class support vector machine.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs".
    data : DataFrame
        One row for each unit. No value may be negative.
    mu : float, optional
        The offset of the hyperplanes, below zero, in the scaled units. By default it is tuned.
    nu : float, optional
        Roughly the share of units that may lie outside the frontier. Below 1/n none does. By default it is tuned.
    scale : bool
        Divide each column by its standard deviation, so that its units do not matter. False is the paper as printed.
    orientation : {"output", "input"}
        Whether outputs grow or inputs shrink.
    id : str, optional
        The column that labels the units; by default the index does.
    by : str, optional
        A column, such as the year, with a frontier of its own for each value.
    seed : int, optional
        For the split that tunes mu and nu.
    solver : {"auto", "gurobi", "highs"}
        "auto" runs compiled kernels, and checks each answer.
    n_jobs : int, optional
        Workers; by default one for each core. They never change a result.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in a long job.

    Returns
    -------
    Scores
        Farrell's `efficiency`, with `targets`, `ddf`, `predict` and the rest, and OCEM's own `mu`, `nu`, `objective`,
        `outliers` and `tuning`.

    References
    ----------
    Moragues, Aparicio and Esteve (2023). Ranking the importance of variables in a nonparametric frontier analysis using
    unsupervised machine learning techniques. Mathematics 11(11), 2590.

    Examples
    --------
    >>> fit = pf.ocem("PROD ~ AREA + LABOR + NPK", pf.load("rice"), nu=0.001)
    >>> bool(fit.efficiency.min() >= 1), int(fit.outliers.sum())
    (True, 0)
    """
    check_flag("scale", scale)
    if mu is not None:
        check_between("mu", mu, -np.inf, 0)
    if nu is not None and nu != 1:
        check_between("nu", nu, 0, 1)
    options = {"mu": mu, "nu": nu, "scale": scale, "orientation": orientation, "seed": seed, "by": by}
    engine = Solver(solver, n_jobs, progress)
    spec = specify("ocem", formula, data, id, engine, options, roles=[], frontier="ocem")
    spec = replace(spec, estimator=OneClass(spec.design.m, engine, mu, nu, scale, seed))
    measure, z = Radial(spec.design, orientation, allows_zero=True), spec.netputs.z
    outside = spec.gather(lambda frontier, rows: {"outlier": ~frontier.contains(z[rows])})
    return OcemScores(spec, measure, spec.evaluate(measure) | outside)


@dataclass(frozen=True, eq=False, repr=False)
class OcemScores(Scores):
    """Scores, with the parameters of the one-class program behind them. Under `by`, each frontier has its own."""

    _measure: Radial

    @property
    def mu(self) -> float:
        """The offset of the hyperplanes, in scaled units."""
        return self._frontier.mu

    @property
    def nu(self) -> float:
        """Roughly the share of units that may lie outside the frontier."""
        return self._frontier.nu

    @property
    def objective(self) -> float:
        """The paper's J, half the squared norm of w."""
        return self._frontier.objective

    @property
    def outliers(self) -> pd.Series:
        """Whether each unit lies outside the fitted frontier."""
        return self.to_frame()["outlier"]

    @property
    def tuning(self) -> pd.DataFrame:
        """The held-out error of each mu and nu tried: inf for an unbounded fit, and NaN if both were given."""
        grid = cast(Grid, self._frontier.grid)
        mu, nu = np.meshgrid(grid.mu, grid.nu, indexing="ij")
        return pd.DataFrame({"mu": mu.ravel(), "nu": nu.ravel(), "error": grid.error.flatten()})

    def plot_tuning(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the error on the held-out units over the grid, and return the axes."""
        grid = cast(Grid, self._frontier.grid)
        mu, nu = pd.Index(map(number, grid.mu), name="mu"), pd.Index(map(number, grid.nu), name="nu")
        return plots.heat_map(pd.DataFrame(grid.error, mu, nu), "Error on the held-out units", ax, "{:.3g}")

    def summary(self) -> Summary:
        summary, facts = super().summary(), {"Outliers": f"{self.outliers.sum():,} outside the frontier"}
        if self._spec.by is None:
            facts |= {"mu": number(self.mu), "nu": number(self.nu), "Objective J": number(self.objective)}
        return replace(summary, facts={**summary.facts, **facts})

    @property
    def _frontier(self) -> OneClassFrontier:
        if self._spec.by is not None:
            raise UnavailableError(f"Each value of {self._spec.by!r} has a frontier of its own. Fit that one alone.")
        return cast(OneClassFrontier, self._spec.technologies[0])
