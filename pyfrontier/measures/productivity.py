"""Productivity change in a panel: the Malmquist index (Fare et al. 1994) and the Luenberger indicator."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import listing, warn
from pyfrontier.envelopment.directions import Direction, directions
from pyfrontier.envelopment.specification import Envelope
from pyfrontier.formula import Data
from pyfrontier.measures.model import Model
from pyfrontier.measures.panel import Panel
from pyfrontier.report import Result, Summary, plots
from pyfrontier.solvers import Solver

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@entry_point
def malmquist(
    formula: str,
    data: Data,
    *,
    id: str,
    time: str,
    rts: str = "crs",
    orientation: str = "output",
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "Productivity":
    """The Malmquist index between adjacent periods: `efficiency_change` x `technical_change`. Above 1 is growth.

    Under "crs", efficiency change is split further into `pure_efficiency_change` x `scale_change`.

    Parameters
    ----------
    id, time : str
        The columns that name each row's unit and period. The panel may be unbalanced and in any order.
    formula, data, rts, orientation, solver, n_jobs, progress
        As in `dea`. Only under "crs" is the index one of total factor productivity.

    Examples
    --------
    >>> result = pf.malmquist("PROD ~ AREA + LABOR", pf.load("rice"), id="FMERCODE", time="YEARDUM")
    >>> list(result.to_frame())[:6]
    ['unit', 'from', 'to', 'malmquist', 'efficiency_change', 'technical_change']
    """
    options, engine = {"id": id, "time": time, "rts": rts, "orientation": orientation}, Solver(solver, n_jobs, progress)
    model = Model.of("malmquist", formula, data, id, engine, options, also=[id, time])
    panel, distance = Panel.of(model.units, id, time), partial(_log_distance, model.z, model.radial(orientation))
    parts = _decomposed("malmquist", panel.distances(model.envelope(rts), distance))
    if rts == "crs":
        pure = panel.own_change(model.envelope("vrs"), distance)
        parts |= {"pure_efficiency_change": pure, "scale_change": parts["efficiency_change"] - pure}
    return Productivity("Malmquist productivity index", model, panel.pairs, pd.DataFrame(parts), True)


@entry_point
def luenberger(
    formula: str,
    data: Data,
    *,
    id: str,
    time: str,
    direction: Direction = "both",
    rts: str = "crs",
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "Productivity":
    """The Luenberger indicator between adjacent periods: `efficiency_change` + `technical_change`. Above 0 is growth.

    Parameters
    ----------
    direction : str, mapping or DataFrame
        As in `DEA.ddf`. Unlike the Malmquist index, this can credit a fall in `bad()` outputs.
    formula, data, id, time, rts, solver, n_jobs, progress
        As in `malmquist`.

    Examples
    --------
    >>> len(pf.luenberger("PROD ~ AREA + LABOR", pf.load("rice"), id="FMERCODE", time="YEARDUM").to_frame())
    301
    """
    options = {"id": id, "time": time, "direction": direction if isinstance(direction, str) else "given", "rts": rts}
    engine = Solver(solver, n_jobs, progress)
    model = Model.of("luenberger", formula, data, id, engine, options, roles=("bad", "fixed"), also=[id, time])
    panel, towards = Panel.of(model.units, id, time), directions(direction, model.units, model.units)
    distances = panel.distances(
        model.envelope(rts), lambda frontier, rows: frontier.distance(model.z[rows], towards[rows])
    )
    parts = pd.DataFrame(_decomposed("luenberger", distances))
    return Productivity("Luenberger productivity indicator", model, panel.pairs, parts, False)


def _log_distance(z: Floats, scaled: Bools, frontier: Envelope, rows: Ints) -> Floats:
    """Positive inside the frontier, like a directional distance: in logs, Malmquist's index is Luenberger's sum."""
    scores = frontier.farrell(z[rows], scaled)
    return np.log(np.where(scores > 0, scores, np.nan)) * (-1 if scaled[: frontier.m].any() else 1)


def _decomposed(name: str, distances: Floats) -> dict[str, Floats]:
    (d00, d01), (d10, d11) = np.where(np.isfinite(distances), distances, np.nan)  # frontier, then data
    catching_up, shift = d00 - d11, ((d11 - d01) + (d10 - d00)) / 2
    return {name: catching_up + shift, "efficiency_change": catching_up, "technical_change": shift}


@dataclass(frozen=True, eq=False, repr=False)
class Productivity(Result):
    """The result of `malmquist` or `luenberger`.

    Means are geometric for the index and arithmetic for the indicator, over the pairs that are not `infeasible`.
    """

    title: str
    _model: Model
    _pairs: pd.DataFrame
    _parts: pd.DataFrame  # they add up; for the Malmquist index they are logs
    _in_logs: bool

    def __post_init__(self) -> None:
        for note in self._notes():
            warn(note)

    def to_frame(self) -> pd.DataFrame:
        """A row for each unit and pair of adjacent periods."""
        return pd.concat([self._pairs, self._shown(self._parts)], axis=1).assign(infeasible=self._infeasible)

    @property
    def by_period(self) -> pd.DataFrame:
        return self._means([self._pairs["from"], self._pairs["to"]])

    @property
    def by_unit(self) -> pd.DataFrame:
        return self._means([self._pairs["unit"]])

    @property
    def mean(self) -> pd.Series:
        return self._shown(self._parts[~self._infeasible].mean().to_frame("mean"))["mean"]

    def summary(self) -> Summary:
        kind, still = ("Geometric", 1) if self._in_logs else ("Arithmetic", 0)
        facts = self._model.facts() | {"Pairs": f"{len(self._pairs):,}, of {self._pairs['unit'].nunique():,} units"}
        facts = {"Rows" if label == "Units" else label: fact for label, fact in facts.items()}
        tables = {f"{kind} means by period": self.by_period, "Over all periods": self.mean.to_frame().T}
        return Summary(self.title, facts, tables, [f"Above {still} is growth.", *self._notes()])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The mean change since the first period, with its two parts."""
        steps = self._parts.iloc[:, :3][~self._infeasible].groupby(self._pairs["to"], observed=True).mean()
        start = pd.DataFrame(0.0, [self._pairs["from"].sort_values().iloc[0]], steps.columns)
        levels = self._shown(pd.concat([start, steps]).cumsum()).rename_axis("period")
        return plots.lines(levels, self.title, "cumulative change", ax)

    @property
    def _infeasible(self) -> pd.Series:
        return self._parts.iloc[:, 0].isna()

    def _shown(self, parts: pd.DataFrame) -> pd.DataFrame:
        parts = parts.mask(parts.abs() < 1e-12, 0.0)
        return parts.apply(np.exp) if self._in_logs else parts

    def _means(self, keys: list[pd.Series]) -> pd.DataFrame:
        return self._shown(self._parts.mask(self._infeasible, axis=0).groupby(keys, observed=True).mean())

    def _notes(self) -> list[str]:
        if not self._infeasible.any():
            return []
        pairs = listing(f"{unit} ({start} to {end})" for unit, start, end in self._pairs[self._infeasible].to_numpy())
        return [
            f"{self._infeasible.sum():,} pairs are marked infeasible and left out of the means: {pairs}. "
            "A unit there cannot be projected on the other period's frontier."
        ]
