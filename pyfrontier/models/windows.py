"""Window analysis."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.checks import check_count
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import OptionError, warn
from pyfrontier.formula import Data
from pyfrontier.measures.base import Measure
from pyfrontier.measures.choice import choose_measure
from pyfrontier.measures.panel import Panel
from pyfrontier.measures.periods import warn_of_jump
from pyfrontier.measures.productivity import scores_in_runs
from pyfrontier.measures.specification import Specification, specify
from pyfrontier.report import Result, Summary, plots
from pyfrontier.results.columns import Absent, Column
from pyfrontier.solvers import Solver

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@entry_point
def windows(
    formula: str,
    data: Data,
    *,
    id: str,
    time: str,
    width: int = 3,
    measure: str | None = None,
    rts: str = "vrs",
    orientation: str | None = None,
    frontier: str = "dea",
    disposal: str = "inequality",
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "Windows":
    """Score each unit in every run of `width` periods, against all the rows of that run.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit and period. The panel may be unbalanced and in any order.
    id, time : str
        The columns that name each row's unit and period.
    width : int
        The periods in a window.
    measure : {"radial", "sbm", "ddf"}, optional
        Farrell's, Tone's, or the directional distance along the unit's own values. By default "radial", and with
        `bad()` "sbm", which counts the bad outputs.
    rts : {"vrs", "crs", "drs", "irs", "fdh"}
        Returns to scale: variable, constant, non-increasing or non-decreasing; or the free disposal hull.
    orientation : {"input", "output", "none"}, optional
        The side that moves, or with "none" both. By default "input" for "radial", "none" for "sbm" and "output" for
        "ddf".
    frontier : {"dea", "ocem"}
        The estimator of the frontier. OCEM has variable returns to scale.
    disposal : {"inequality", "weak"}
        Of `bad()` outputs. Under the inequality, emitting more never improves a score. "weak" is the equality of
        much published work, under which it can.
    solver : {"auto", "gurobi", "highs"}
        "auto" runs compiled kernels, and checks each answer.
    n_jobs : int, optional
        Workers; by default one for each core. They never change a result.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in a long job.

    Returns
    -------
    Windows
        A row for each unit, period and window, with its `efficiency`, or for "ddf" its `delta`. `averages` has each
        row's mean over its windows, as units by periods, and `by_unit` and `by_period` sum those up.

    References
    ----------
    Charnes, Clark, Cooper and Golany (1985). A developmental study of data envelopment analysis in measuring the
    efficiency of maintenance units in the U.S. air forces. Annals of Operations Research 2(1).

    Examples
    --------
    >>> result = pf.windows("PROD ~ AREA + LABOR + NPK", pf.load("rice"), id="FMERCODE", time="YEARDUM")
    >>> list(result.to_frame()), result.averages.shape
    (['unit', 'period', 'window_from', 'window_to', 'efficiency'], (43, 8))
    """
    check_count("width", width)
    options = {"id": id, "time": time, "width": width, "rts": rts, "frontier": frontier, "disposal": disposal}
    spec = specify("windows", formula, data, id, Solver(solver, n_jobs, progress), options, also=[id, time])
    if measure is None:
        measure = "sbm" if spec.design.has_role("bad").any() else "radial"
    if orientation is None:
        orientation = {"sbm": "none", "ddf": "output"}.get(measure, "input")
    chosen, panel = choose_measure(spec, measure, orientation, None, time), Panel.of(spec.netputs, id, time)
    if width > len(panel.periods):
        raise OptionError(f"width is {width}, but {time!r} has only {len(panel.periods)} periods. Give at most that.")
    warn_of_jump(panel.periods)
    members = [panel.rows_between(first, first + width - 1) for first in range(len(panel.periods) - width + 1)]
    rows, first = np.concatenate(members), np.arange(len(members)).repeat([len(each) for each in members])
    runs, points = np.array([first, first + width - 1]), spec.points(chosen)
    with spec.netputs.naming_spread():
        scores = scores_in_runs(panel, spec.estimator, chosen, points, rows, runs)
    infinite = np.isin(np.arange(len(points.z)), rows[np.isinf(scores)])
    for sentence in chosen.explain(spec.netputs, np.where(infinite, np.inf, 1.0)):
        warn(sentence)
    return Windows(spec.showing(measure=measure, orientation=orientation), chosen, panel, rows, runs, scores)


@dataclass(frozen=True, eq=False, repr=False)
class Windows(Result):
    """The result of `windows`."""

    _spec: Specification
    _measure: Measure
    _panel: Panel
    _rows: Ints  # of the data, for each score
    _runs: Ints  # the first and last period of each score's window
    _scores: Floats

    _main_table = "scores"
    _other_tables = ("averages", "by_unit", "by_period")

    efficiency = Column("The score of a unit in a period, against one window.")
    delta = Column("The directional distance of a unit in a period, against one window.")

    bootstrap = Absent("For intervals, fit one window's rows with pf.dea.")
    report = Absent("Use .by_unit, or pf.dea with by= for a page on each unit and period.")

    @property
    def call(self) -> str:
        """The call that made this result."""
        return self._spec.call

    @property
    def higher_is_better(self) -> bool:
        """Whether a higher score means a better unit."""
        return self._measure.higher_is_better

    def to_frame(self) -> pd.DataFrame:
        """Window by window, a row for each row of the data that falls in it."""
        panel, (first, last) = self._panel, self._runs
        labels = {"unit": panel.units[panel.unit[self._rows]], "period": panel.periods[panel.period[self._rows]]}
        window = {"window_from": panel.periods[first], "window_to": panel.periods[last]}
        return pd.DataFrame(labels | window | {self._measure.name: self._scores}, copy=True)

    @property
    def averages(self) -> pd.DataFrame:
        """Units by periods: each row's mean score over the windows that hold it."""
        panel = self._panel
        table = np.full((len(panel.units), len(panel.periods)), np.nan)
        table[panel.unit, panel.period] = np.bincount(self._rows, self._scores) / np.bincount(self._rows)
        return pd.DataFrame(table, panel.units.rename("unit"), panel.periods.rename("period"))

    @property
    def by_unit(self) -> pd.DataFrame:
        """The mean, standard deviation and ends of each unit's `averages`."""
        return self.averages.T.agg(["mean", "std", "min", "max"]).T

    @property
    def by_period(self) -> pd.DataFrame:
        """The mean, standard deviation and ends of each period's `averages`."""
        return self.averages.agg(["mean", "std", "min", "max"]).T

    def summary(self) -> Summary:
        """The scores by period and by unit."""
        facts = self._spec.panel_facts()
        facts["Score"] = f"{self._measure.title}; {'higher' if self.higher_is_better else 'lower'} is better"
        return Summary("Window analysis", facts, {"By period": self.by_period, "By unit": self.by_unit})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each period's mean score between its ends, and return the axes."""
        return plots.lines(self.by_period[["max", "mean", "min"]], "Window analysis", self._measure.name, ax)
