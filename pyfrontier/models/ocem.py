"""The OCEM frontier from a formula."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.checks import check_between, check_choice, check_flag
from pyfrontier.core.entry import call_text, entry_point, generator
from pyfrontier.core.errors import DegenerateFitError, warn
from pyfrontier.core.replication import Replicator
from pyfrontier.envelopment.fit import Fit, warn_of_infinite
from pyfrontier.envelopment.specification import ORIENTATIONS
from pyfrontier.formula import Data, Netputs, netputs
from pyfrontier.inference.intervals import Bootstrap, check_request
from pyfrontier.report import Summary, plots
from pyfrontier.report.tables import number
from pyfrontier.solvers import Solver
from pyfrontier.technology.ocem.frontier import OneClassFrontier
from pyfrontier.technology.ocem.hyperplanes import find_hyperplanes
from pyfrontier.technology.ocem.requirements import check_distinct, check_production
from pyfrontier.technology.ocem.tuning import Grid, tune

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
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "OCEM":
    """Fit a frontier with a one-class support vector machine.

    Parameters
    ----------
    formula, data
        "outputs ~ inputs", and a table with one row for each unit. No value may be negative.
    mu : float, optional
        The offset of the hyperplanes, below zero, in the scaled units. By default it is tuned.
    nu : float, optional
        Roughly the share of units that may lie outside the frontier. Below 1/n none does. By default it is tuned.
    scale : bool
        Divide each column by its standard deviation, so that its units do not matter. False is the paper as printed.
    orientation : {"output", "input"}
    seed : int, optional
        For the split that tunes mu and nu.
    id, solver, n_jobs, progress
        As in `dea`.

    Examples
    --------
    >>> fit = pf.ocem("PROD ~ AREA + LABOR + NPK", pf.load("rice"), nu=0.001)
    >>> bool(fit.efficiency.min() >= 1), int(fit.outliers.sum())
    (True, 0)
    """
    check_choice("orientation", orientation, ORIENTATIONS)
    check_flag("scale", scale)
    if mu is not None:
        check_between("mu", mu, -np.inf, 0)
    if nu is not None and nu != 1:
        check_between("nu", nu, 0, 1)
    units, engine = netputs(formula, data, model="pf.ocem", id=id), Solver(solver, n_jobs, progress)
    check_production(units, "pf.ocem")
    check_distinct(units)
    tuned = tune(units.z, units.m, scale, generator(seed).permutation(len(units.z)), engine, mu, nu)
    call = call_text("ocem", formula, mu=mu, nu=nu, scale=scale, orientation=orientation, seed=seed)
    fit = OCEM(call, units, tuned.machine, orientation, engine, tuned.grid)
    warn_of_infinite(fit.explain(units, fit.scores))
    return fit


@dataclass(frozen=True, eq=False, repr=False)
class OCEM(Fit):
    """The result of `ocem`."""

    technology: OneClassFrontier
    _grid: Grid

    @property
    def mu(self) -> float:
        return self.technology.mu

    @property
    def nu(self) -> float:
        return self.technology.nu

    @property
    def objective(self) -> float:
        """The paper's J, half the squared norm of w."""
        return self.technology.objective

    @property
    def outliers(self) -> pd.Series:
        """Whether each unit lies outside the fitted frontier."""
        return self.netputs.units.series(~self.technology.contains(self.netputs.z), "outlier")

    @property
    def tuning(self) -> pd.DataFrame:
        """The held-out error of each mu and nu tried: inf for an unbounded fit, and NaN if both were given."""
        mu, nu = np.meshgrid(self._grid.mu, self._grid.nu, indexing="ij")
        return pd.DataFrame({"mu": mu.ravel(), "nu": nu.ravel(), "error": self._grid.error.flatten()})

    @entry_point
    def bootstrap(
        self,
        replications: int = 500,
        *,
        level: float = 0.95,
        seed: int | None = 0,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> Bootstrap:
        """How each unit's score varies when the frontier is refitted to resampled units, with mu and nu held.

        These are percentile intervals of OCEM's own score. They are not confidence intervals for the true efficiency.
        """
        check_request(replications, level, len(self.netputs.z))
        task = partial(_refitted_scores, self.technology, self.scaled, self.solver.inside_loop())
        refits = Replicator(seed, n_jobs, progress).run(task, replications, 1, "replications")
        draws = np.array([scores for scores in refits if scores is not None])
        if len(draws) < 2:
            raise DegenerateFitError("The resampled units give no bounded frontier. Use pf.dea and its bootstrap.")
        if failed := replications - len(draws):
            warn(f"{failed} of {replications} replications gave no bounded frontier, and are not counted.")
        facts = {
            "Fit": self.call,
            "Method": "units resampled, with mu and nu held",
            "Failed": f"{failed:,} replications",
        }
        note = "The intervals show how OCEM's score varies between samples. They do not allow for its bias or tuning."
        return Bootstrap(self.netputs, level, "efficiency", self.scores, draws, None, facts, (note,))

    def to_frame(self) -> pd.DataFrame:
        return super().to_frame().assign(outlier=self.outliers.array)

    def plot_tuning(self, ax: "Axes | None" = None) -> "Axes":
        """The error on the held-out units over the grid."""
        mu, nu = (pd.Index(map(number, getattr(self._grid, name)), name=name) for name in ("mu", "nu"))
        return plots.heat_map(pd.DataFrame(self._grid.error, mu, nu), "Error on the held-out units", ax, "{:.3g}")

    def summary(self) -> Summary:
        facts = {
            "Call": self.call,
            **self.netputs.facts(),
            "mu": number(self.mu) + " (tuned)" * (len(self._grid.mu) > 1),
            "nu": number(self.nu) + " (tuned)" * (len(self._grid.nu) > 1),
            "Objective J": number(self.objective),
            "Outliers": f"{self.outliers.sum():,} outside the frontier",
            "Solved by": self.solver,
        }
        notes = self.explain(self.netputs, self.scores)
        size = np.abs(self.netputs.z / self.technology.scale).sum(axis=1)
        if size.max() > 100 * size.min():
            notes.append(
                f"The largest unit is {size.max() / size.min():,.0f} times the smallest. OCEM's offset is additive, so "
                "its scores are harsh on small units; compare them with those of pf.dea."
            )
        return Summary("One-class frontier (OCEM)", facts, self._tables(), notes)

    def check_scorable(self, units: Netputs) -> None:
        units.require_nonnegative("OCEM's technology has no negative values. Correct it, or use pf.dea.")


def _refitted_scores(
    fit: OneClassFrontier, scaled: Bools, solver: Solver, _: slice, rng: np.random.Generator
) -> Floats | None:
    z = fit.z[rng.integers(len(fit.z), size=len(fit.z))]
    refit = OneClassFrontier.fit(
        z, fit.m, fit.scale, find_hyperplanes(z / fit.scale, fit.m, solver), fit.mu, fit.nu, solver
    )
    return refit.farrell(fit.z, scaled) if refit.error() < np.inf else None
