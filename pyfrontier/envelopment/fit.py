"""What a user can ask of any fitted technology."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import warn
from pyfrontier.envelopment.directions import Direction, directions
from pyfrontier.envelopment.technology import Technology, moved
from pyfrontier.formula import Data, Netputs
from pyfrontier.report import Result, plots, quartiles
from pyfrontier.solvers import Solver

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A technology fitted to units, with their Farrell efficiency in one orientation."""

    call: str
    netputs: Netputs
    technology: Technology
    orientation: str
    solver: Solver

    @property
    def efficiency(self) -> pd.Series:
        """Farrell efficiency: inside the technology, at most 1 for inputs and at least 1 for outputs."""
        return self.netputs.units.series(self.scores, "efficiency")

    @entry_point
    def predict(self, data: Data) -> pd.Series:
        """The efficiency of any units against this frontier, which they do not move.

        A unit beyond the frontier scores past 1. One that cannot reach it is infinite, with a warning that says why.
        """
        new = self.netputs.design.apply(data)
        return new.units.series(self.score(new), "efficiency")

    def score(self, new: Netputs) -> Floats:
        """`predict` on netputs."""
        self.check_scorable(new)
        scores = self.technology.farrell(new.z, self.scaled)
        warn_of_infinite(self.explain(new, scores))
        return scores

    @entry_point
    def contains(self, data: Data) -> pd.Series:
        """Whether each unit lies in the technology: on the frontier or inside it."""
        new = self.netputs.design.apply(data)
        return new.units.series(self.technology.contains(new.z), "contains")

    @entry_point
    def ddf(self, direction: Direction = "both", data: Data = None) -> pd.DataFrame:
        """The directional distance `delta` of each unit, then the projection of each variable.

        Parameters
        ----------
        direction : str, mapping or DataFrame
            "input", "output" or "both" (the unit's own values), "ones", "mean" (of absolute values), a mapping from
            variable to amount, or a table with a row for each unit. Amounts are in the data's units.
        data : DataFrame, optional
            Other units to measure against this frontier.
        """
        units = self.netputs if data is None else self.netputs.design.apply(data)
        towards = directions(direction, units, self.netputs)
        delta = self.technology.distance(units.z, towards)
        warn_of_infinite(
            reasons(
                units,
                (delta == -np.inf, "no step along the direction reaches the technology"),
                (delta == np.inf, "the direction is zero, or the frontier never crosses it"),
            )
        )
        return _ddf_table(units, towards, delta)

    def to_frame(self) -> pd.DataFrame:
        return self.efficiency.to_frame()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The distribution of the scores."""
        return plots.distribution(self.efficiency, f"{type(self).__name__}, {self.orientation} orientation", ax)

    @entry_point
    def plot_frontier(self, x: str | None = None, y: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """The frontier over the data, for the input `x` and the output `y` (by default the first of each).

        With more variables it is a slice, with the others at their means, so units can appear above it.
        """
        names, m, z = self.netputs.names, self.netputs.m, self.netputs.z
        good = [name for name, sign in zip(names, self.netputs.design.signs, strict=True) if sign > 0]
        x, y = x or names[0], y or (good or names)[0]
        check_choice("x", x, names[:m])
        check_choice("y", y, good)
        i, j = names.index(x), names.index(y)
        grid = np.union1d(np.linspace(z[:, i].min(), max(z[:, i].max(), 0), 300), z[:300, i])[::-1]
        points, upward = np.tile(z.mean(axis=0), (len(grid), 1)), np.zeros((len(grid), len(names)))
        points[:, i], upward[:, j] = grid, np.abs(z[:, j]).max()
        height = moved(points, upward, self.technology.distance(points, upward))[:, j]
        curve = pd.Series(np.where(height >= min(z[:, j].min(), 0), height, np.nan), -grid, name=type(self).__name__)
        return plots.frontier(pd.DataFrame({x: -z[:, i], y: z[:, j]}), curve, len(names) > 2, ax)

    @cached_property
    def scores(self) -> Floats:
        """The efficiency of the used units, as an array."""
        self.check_scorable(self.netputs)
        return frozen(self.technology.farrell(self.netputs.z, self.scaled))

    @property
    def scaled(self) -> Bools:
        """The variables that the efficiency scales."""
        return self.netputs.design.side(self.orientation)

    def explain(self, units: Netputs, scores: Floats) -> list[str]:
        """A sentence for each reason why some of these scores are infinite."""
        side = self.orientation
        idle = np.isinf(scores) & ~units.z[:, self.scaled].any(axis=1)
        short = ~idle & (scores == (np.inf if side == "input" else -np.inf))
        return reasons(
            units,
            (idle, f"there is no positive {side} to scale"),
            (short, f"no multiple of the {side}s reaches the technology, as the other variables lie beyond it"),
            (np.isinf(scores) & ~idle & ~short, f"the frontier does not bound the {side}s"),
        )

    @abstractmethod
    def check_scorable(self, units: Netputs) -> None:
        """Refuse units for which Farrell efficiency has no meaning."""

    def _pictures(self) -> list[Callable[[], "Axes"]]:
        return [self.plot, self.plot_frontier]

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {
            f"Farrell {self.orientation} efficiency": quartiles(self.efficiency),
            f"Directional distance and projection, along each unit's own {self.orientation}s": self._summary_ddf(),
        }

    def _summary_ddf(self) -> pd.DataFrame:
        """The DDF table for the fit's own orientation, which follows from the scores."""
        delta = 1 - self.scores if self.orientation == "input" else self.scores - 1
        return _ddf_table(self.netputs, np.abs(self.netputs.z) * self.scaled, delta)


def _ddf_table(netputs: Netputs, direction: Floats, delta: Floats) -> pd.DataFrame:
    projection = netputs.as_data(moved(netputs.z, direction, delta))
    return netputs.units.frame(np.c_[delta, projection], ["delta", *netputs.names])


def reasons(netputs: Netputs, *cases: tuple[Bools, str]) -> list[str]:
    """A sentence for each case that some unit falls under."""
    return [f"The result is infinite for {netputs.units.name(which)}: {why}." for which, why in cases if which.any()]


def warn_of_infinite(sentences: list[str]) -> None:
    if sentences:
        warn(" ".join(sentences))


def frozen(values: Floats) -> Floats:
    values.flags.writeable = False
    return values
