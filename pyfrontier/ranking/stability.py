"""How a ranking varies when the units are resampled."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.random import Generator

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import DataError, DegenerateFitError
from pyfrontier.core.replication import Replicator
from pyfrontier.inference.resampling import percentile_interval, successes
from pyfrontier.ranking.elimination import Settings
from pyfrontier.ranking.methods import order_columns
from pyfrontier.ranking.problem import Problem, check_draws
from pyfrontier.report import Result, Summary, plots
from pyfrontier.technology.ocem.tuning import FEWEST_UNITS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHARE = 0.65  # at this the shares can be read as chances: see docs/calibration.md


def draw_units(n: int, rng: Generator) -> Ints:
    """A subsample without repeats: a frontier takes no more from a repeated unit than from a single one."""
    return rng.permutation(n)[: max(round(SHARE * n), FEWEST_UNITS)]


def resample(problem: Problem, method: str, settings: Settings, replications: int, replicator: Replicator) -> Floats:
    """Replications x columns: the position of each column, from 1, in the resamples that could be ranked."""
    check_draws("replications", replications)
    if max(map(len, problem.rows_by_group())) <= FEWEST_UNITS:
        raise DataError(f"A ranking's bootstrap leaves some units out, so it needs more than {FEWEST_UNITS} of them.")
    task = partial(_replicate, problem, method, replace(settings, solver=settings.solver.inside_loop()))
    positions = np.array(replicator.run(task, replications, 1, "replications"))
    return successes(positions, "gave OCEM no frontier", "Use method='consensus'.", least=1)


def _replicate(problem: Problem, method: str, settings: Settings, _: slice, rng: Generator) -> Floats:
    drawn = np.concatenate([rows[draw_units(len(rows), rng)] for rows in problem.rows_by_group()])
    positions = np.zeros(len(problem.among))
    try:
        order = order_columns(problem.with_units(drawn), method, replace(settings, rng=rng)).final.order
    except DegenerateFitError:
        return np.full_like(positions, np.nan)
    positions[order] = np.arange(1, len(order) + 1)
    return positions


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
        low, high = percentile_interval(self._positions, self.level, "inverted_cdf")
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
