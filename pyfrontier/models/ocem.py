"""The OCEM frontier from a formula."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from pyfrontier.core.checks import check_between, check_choice, check_count, check_flag
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import OptionError, UnavailableError
from pyfrontier.formula import Data
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.specification import specify
from pyfrontier.report import Summary, plots, unit_plots
from pyfrontier.report.tables import number
from pyfrontier.results.scores import Scores
from pyfrontier.solvers import Solver
from pyfrontier.technology.ocem.anchored import AnchoredFrontier
from pyfrontier.technology.ocem.estimator import OneClass, PaperOneClass
from pyfrontier.technology.ocem.frontier import Grid, OneClassFrontier
from pyfrontier.technology.pilot.surface import SIDES

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@entry_point
def ocem(
    formula: str,
    data: Data,
    *,
    method: str | None = None,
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

    The frontier is convex and holds DEA's, but stands off from the sample toward where the true frontier is likely to
    be. The default method depends on neither `seed`, the order of the rows, the columns' units nor `orientation`.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". A `fixed()` variable is not scaled, and a `bad()` output is a cost, as an input is.
    data : DataFrame
        One row for each unit, and at least five. No value may be negative.
    method : {"anchored", "paper"}, optional
        "anchored" takes its hyperplanes from a smooth frontier, and can follow set-up costs. "paper" takes them from
        DEA, passes through the origin, and tunes mu and nu on a random split. The default is "anchored", unless `mu`
        is given or `scale` is False.
    mu : float, optional
        The offset of the paper's hyperplanes, below zero, in the scaled units. By default it is tuned.
    nu : float, optional
        Lets outliers out: at most this share of the units lies outside the frontier, and by default none does. In the
        paper's method it is roughly that share, and by default it is tuned.
    scale : bool
        Whether the paper's method divides each column by its standard deviation. False is the paper as printed.
    orientation : {"output", "input"}
        Whether outputs grow or inputs shrink.
    id : str, optional
        The column that labels the units; by default the index does.
    by : str, optional
        A column, such as the year, with a frontier of its own for each value.
    seed : int, optional
        For the split that tunes the paper's mu and nu. The default method draws no random numbers.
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
        `anchor`, `outliers` and `tuning`.

    References
    ----------
    Moragues, Aparicio and Esteve (2023). Ranking the importance of variables in a nonparametric frontier analysis using
    unsupervised machine learning techniques. Mathematics 11(11), 2590.

    Minka (2001). Expectation propagation for approximate Bayesian inference. Uncertainty in Artificial Intelligence 17.

    MacKay (1992). Bayesian interpolation. Neural Computation 4(3), 415-447.

    Vasicek (1976). A test for normality based on sample entropy. Journal of the Royal Statistical Society B 38(1).

    Examples
    --------
    >>> fit = pf.ocem("PROD ~ AREA + LABOR + NPK", pf.load("rice"))
    >>> bool(fit.efficiency.min() >= 1), int(fit.outliers.sum())
    (True, 0)
    """
    check_flag("scale", scale)
    if mu is not None:
        check_between("mu", mu, -np.inf, 0)
    if nu is not None and nu != 1:
        check_between("nu", nu, 0, 1)
    if seed is not None:
        check_count("seed", seed, least=0)
    paper = _is_papers(method, mu, scale)
    options = {"method": method, "mu": mu, "nu": nu, "scale": scale, "orientation": orientation, "by": by}
    if paper:
        options["seed"] = seed
    engine = Solver(solver, n_jobs, progress)
    spec = specify("ocem", formula, data, id, engine, options, frontier="ocem")
    design = spec.design
    if paper:
        if design.has_role("bad").any():
            raise OptionError("The paper's method has no bad() outputs. Leave out method, mu and scale.")
        spec = replace(spec, estimator=PaperOneClass(design.m, engine, np.argsort(design.names), mu, nu, scale, seed))
    elif nu is not None:
        spec = replace(spec, estimator=OneClass.of(design, engine, nu))
    measure = Radial(design, orientation, allows_zero=True)
    outside = spec.gather(lambda frontier, _: {"outlier": cast(OneClassFrontier, frontier).outside()})
    return OcemScores(spec, measure, spec.evaluate(measure) | outside)


def _is_papers(method: str | None, mu: float | None, scale: bool) -> bool:
    """Whether the options ask for the paper's method."""
    has_papers_options = mu is not None or not scale
    if method is None:
        return has_papers_options
    check_choice("method", method, ("anchored", "paper"))
    if method == "anchored" and has_papers_options:
        raise OptionError("mu and scale belong to method='paper'. Leave them out, or ask for that method.")
    return method == "paper"


@dataclass(frozen=True, eq=False, repr=False)
class OcemScores(Scores):
    """Scores, with the parameters of the one-class program behind them. Under `by`, each frontier has its own."""

    _measure: Radial

    _other_tables = (*Scores._other_tables, "tuning")

    @property
    def mu(self) -> float:
        """The offset of the hyperplanes, in scaled units."""
        return self._frontier.mu

    @property
    def nu(self) -> float:
        """The share of units that may lie outside the frontier. Below 1/n none does."""
        return self._frontier.nu

    @property
    def objective(self) -> float:
        """The paper's J, half the squared norm of w."""
        return self._frontier.objective

    @property
    def anchor(self) -> pd.Series:
        """Where the frontier starts: the inputs, in their typical mix, that it takes before anything is made."""
        frontier, netputs = self._frontier, self._spec.netputs
        point = frontier.anchor if isinstance(frontier, AnchoredFrontier) else np.zeros(len(frontier.scale))
        return pd.Series(netputs.as_data(point * frontier.scale), netputs.names, name="anchor")

    @property
    def outliers(self) -> pd.Series:
        """Whether each unit lies outside the fitted frontier."""
        return self.to_frame()["outlier"]

    @property
    def tuning(self) -> pd.DataFrame:
        """The fits that were tried, with their `mu`, `nu` and `error`.

        The default method tries inefficiency on each `side`, and gives each a `weight` by its error, which is the log
        likelihood lost against the likelier side. The paper's method keeps the fit with the least error on held-out
        units: that is inf for an unbounded fit, and NaN if nothing was tuned.
        """
        if isinstance(self._frontier, AnchoredFrontier):
            pilot = self._frontier.pilot
            lost = [pilot.likelier.log_likelihood - surface.log_likelihood for surface in pilot.surfaces]
            return pd.DataFrame({"mu": self.mu, "nu": self.nu, "error": lost, "side": SIDES, "weight": pilot.weights})
        grid = cast(Grid, self._frontier.grid)
        mu, nu = np.meshgrid(grid.mu, grid.nu, indexing="ij")
        return pd.DataFrame({"mu": mu.ravel(), "nu": nu.ravel(), "error": grid.error.flatten()})

    def plot_tuning(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the weights in `tuning`, or for the paper's method its errors, and return the axes."""
        if isinstance(self._frontier, AnchoredFrontier):
            weights = self.tuning.set_index("side")["weight"].rename("weight in the frontier")
            ax = unit_plots.ranked(weights, None, "Do the units waste inputs, or forgo outputs?", ax)
            ax.set_xlim(-0.05, 1.05)
            return ax
        grid = cast(Grid, self._frontier.grid)
        mu, nu = pd.Index(map(number, grid.mu), name="mu"), pd.Index(map(number, grid.nu), name="nu")
        return plots.heat_map(pd.DataFrame(grid.error, mu, nu), "Error on the held-out units", ax, "{:.3g}")

    def summary(self) -> Summary:
        summary, facts = super().summary(), {"Outliers": f"{self.outliers.sum():,} outside the frontier"}
        if self._spec.by is None:
            facts |= {"mu": number(self.mu), "nu": number(self.nu), "Objective J": number(self.objective)}
            if isinstance(self._frontier, AnchoredFrontier):
                outputs, inputs = self._frontier.pilot.weights
                facts["Waste"] = f"in outputs with weight {outputs:.0%}, in inputs with {inputs:.0%} (see .tuning)"
        return replace(summary, facts={**summary.facts, **facts})

    @property
    def _frontier(self) -> OneClassFrontier:
        if self._spec.by is not None:
            raise UnavailableError(f"Each value of {self._spec.by!r} has a frontier of its own. Fit that one alone.")
        return cast(OneClassFrontier, self._spec.technologies[0])
