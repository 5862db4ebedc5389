"""How a ranking varies when the units are resampled."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.random import Generator

from pyfrontier.core.arrays import Ints
from pyfrontier.core.checks import check_between
from pyfrontier.core.errors import DataError, DegenerateFitError, warn
from pyfrontier.core.replication import Replicator
from pyfrontier.ranking.elimination import Settings
from pyfrontier.ranking.methods import order_columns
from pyfrontier.ranking.problem import Problem, check_draws
from pyfrontier.report import Result, Summary, plots
from pyfrontier.technology.ocem.tuning import FEWEST_UNITS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHARE = 0.65  # chosen by simulation: see docs/calibration.md


def draw_units(n: int, rng: Generator) -> Ints:
    """A subsample without repeats: a repeated unit could stand on both sides of OCEM's tuning split."""
    return rng.permutation(n)[: max(round(SHARE * n), FEWEST_UNITS)]


def resample(
    call: str,
    order: list[str],
    problem: Problem,
    method: str,
    settings: Settings,
    replications: int,
    level: float,
    replicator: Replicator,
) -> "RankingBootstrap":
    check_draws("replications", replications)
    check_between("level", level, 0, 1)
    if len(problem.z) <= FEWEST_UNITS:
        raise DataError(f"A ranking's bootstrap leaves some units out, so it needs more than {FEWEST_UNITS} of them.")
    task = partial(_replicate, problem, method, replace(settings, solver=settings.solver.inside_loop()))
    outcomes = replicator.run(task, replications, 1, "replications")
    orders = [outcome for outcome in outcomes if isinstance(outcome, list)]
    failures = [outcome for outcome in outcomes if isinstance(outcome, str)]
    if not orders:
        raise DegenerateFitError(f"No resample of the units could be ranked. {failures[0]}")
    if failures:
        warn(f"{len(failures)} of {replications} replications failed and are not counted. {failures[0]}")
    positions = np.array([[found.index(problem.names.index(name)) + 1 for name in order] for found in orders])
    return RankingBootstrap(call, tuple(order), positions, len(failures), level)


def _replicate(problem: Problem, method: str, settings: Settings, _: slice, rng: Generator) -> list[int] | str:
    """The order of the columns in one resample, or why there is none."""
    z = problem.z[draw_units(len(problem.z), rng)]
    try:
        return order_columns(z, problem.m, problem.among, method, replace(settings, rng=rng)).order
    except DegenerateFitError as error:
        return str(error)


@dataclass(frozen=True, eq=False, repr=False)
class RankingBootstrap(Result):
    """The result of `Ranking.bootstrap`. `failed` counts the replications that gave no ranking."""

    call: str
    _order: tuple[str, ...]
    _positions: Ints  # replications x variables
    failed: int
    level: float

    @property
    def frequencies(self) -> pd.DataFrame:
        """The share of replications that put each variable in each position. Position 1 is the most important."""
        places = np.arange(1, len(self._order) + 1)
        shares = (self._positions[:, :, None] == places).mean(axis=0)
        return pd.DataFrame(shares, self._variables, pd.Index(places, name="position"))

    @property
    def intervals(self) -> pd.DataFrame:
        """Each variable's position in the full sample, and its mean and interval over the replications."""
        tail = (1 - self.level) / 2
        low, high = np.quantile(self._positions, [tail, 1 - tail], axis=0, method="inverted_cdf")
        table = {"rank": range(1, len(self._order) + 1), "mean": self._positions.mean(axis=0), "low": low, "high": high}
        return pd.DataFrame(table, self._variables)

    @property
    def outranks(self) -> pd.DataFrame:
        """The share of replications in which the row's variable came before the column's."""
        shares = (self._positions[:, :, None] < self._positions[:, None, :]).mean(axis=0)
        np.fill_diagonal(shares, np.nan)
        return pd.DataFrame(shares, self._variables, list(self._order))

    def to_frame(self) -> pd.DataFrame:
        """The table of `intervals`."""
        return self.intervals

    def summary(self) -> Summary:
        facts = {
            "Ranking": self.call,
            "Replications": f"{len(self._positions):,} used, {self.failed:,} failed; each on {SHARE:.0%} of the units",
        }
        tables = {
            f"Positions, with {100 * self.level:g}% intervals": self.intervals,
            "Share of replications in each position": self.frequencies,
            "Share in which the row outranks the column": self.outranks,
        }
        return Summary("Stability of a ranking", facts, tables)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The frequencies as a heat map.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return plots.heat_map(self.frequencies, "Share of replications in each position", ax)

    @property
    def _variables(self) -> pd.Index:
        return pd.Index(self._order, name="variable")
