"""Productivity change between adjacent periods, by any measure and against any run of periods.

All of it works on distances that are 0 on the frontier and positive inside it. For an index they are logs, so that the
parts of Malmquist's product add up as Luenberger's do.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pyfrontier.core.arrays import Columns, Floats, Ints
from pyfrontier.measures.base import Measure, evaluate
from pyfrontier.measures.panel import Panel
from pyfrontier.measures.reference import Reference
from pyfrontier.technology.base import ON_FRONTIER, Estimator, Points
from pyfrontier.technology.hull import Convex

REFERENCES = ("adjacent", "global", "sequential", "biennial")

# Scores rows of the panel against runs of periods, as `scores_in_runs` does. A bootstrap's has a column for each draw.
Judge = Callable[[Estimator, Ints, Ints], Floats]


@dataclass(frozen=True, eq=False)
class Change:
    """The "malmquist" index or the "luenberger" indicator of each pair in a panel."""

    name: str
    panel: Panel
    measure: Measure
    reference: str
    with_scale: bool  # whether to find the part of scale, from a second technology under CRS or VRS

    def parts(self, estimator: Estimator, points: Points) -> Columns:
        """The change and its parts, which add up; NaN where a point cannot be projected.

        `points` has a row for each row of the panel.
        """

        def judge(estimator: Estimator, rows: Ints, runs: Ints) -> Floats:
            return scores_in_runs(self.panel, estimator, self.measure, points, rows, runs)

        parts = self.main_parts(estimator, judge)
        if self.with_scale and isinstance(estimator, Convex):
            parts |= self.scale_parts(estimator, judge, parts)
        return parts

    def main_parts(self, estimator: Estimator, judge: Judge) -> Columns:
        gains = self._gains(estimator, judge, self._runs)
        change, catching_up = gains[1:].mean(axis=0), gains[0]
        return {self.name: change, "efficiency_change": catching_up, "technical_change": change - catching_up}

    def scale_parts(self, estimator: Convex, judge: Judge, main: Columns | None = None) -> Columns:
        """The parts that compare CRS with VRS. The same judge's `main` parts, if given, are not found again."""
        crs, vrs, own = replace(estimator, rts="crs"), replace(estimator, rts="vrs"), self._runs[:, :1]
        if estimator.rts == "crs":  # Fare, Grosskopf, Norris and Zhang (1994)
            catching_up = self._gains(crs, judge, own)[0] if main is None else main["efficiency_change"]
            pure = self._gains(vrs, judge, own)[0]
            return {"pure_efficiency_change": pure, "scale_change": catching_up - pure}
        change = (main or self.main_parts(vrs, judge))[self.name]  # Ray and Desli (1997)
        total = self._gains(crs, judge, self._runs[:, 1:]).mean(axis=0)
        return {"scale_change": total - change, "tfp_change": total}

    @property
    def _runs(self) -> Ints:
        """The first and last period of each frontier: (first, last) x frontiers x (earlier, later data) x pairs.

        The first frontier is each row's own. The change is the mean over the others, each of which judges both rows.
        """
        own = self.panel.period[self.panel.ends]
        earlier, later = (np.broadcast_to(period, own.shape) for period in own)
        start, end = np.zeros_like(own), np.full_like(own, len(self.panel.periods) - 1)
        first, last = {
            "adjacent": ([own, earlier, later], [own, earlier, later]),
            "sequential": ([start, start, start], [own, earlier, later]),
            "biennial": ([own, earlier], [own, later]),
            "global": ([own, start], [own, end]),
        }[self.reference]
        return np.array([first, last])

    def _gains(self, estimator: Estimator, judge: Judge, runs: Ints) -> Floats:
        """Frontiers x pairs: how much nearer to the frontier the later row is than the earlier."""
        rows = np.broadcast_to(self.panel.ends, runs.shape[1:])
        scores = judge(estimator, rows.ravel(), runs.reshape(2, -1))
        earlier, later = self._distances(scores).reshape(*rows.shape, *scores.shape[1:]).swapaxes(0, 1)
        return earlier - later

    def _distances(self, scores: Floats) -> Floats:
        scores = np.where(np.isfinite(scores), scores, np.nan)
        if self.name == "luenberger":
            return scores
        ratios = scores if self.measure.name == "efficiency" else 1 + scores  # Chung, Fare and Grosskopf (1997)
        logs = np.log(np.where(ratios > ON_FRONTIER, ratios, np.nan))  # a smaller one is zero, but for rounding
        return -logs if self.measure.higher_is_better else logs


def scores_in_runs(
    panel: Panel, estimator: Estimator, measure: Measure, points: Points, rows: Ints, runs: Ints
) -> Floats:
    """The score of each of the `rows` against all the points in its run of periods, from runs[0] to runs[1]."""
    z, n, count = points.z, len(points.z), len(panel.periods)
    tasks, task = np.unique((runs[0] * count + runs[1]) * n + rows, return_inverse=True)  # each is solved only once
    distinct, judged_by = np.unique(tasks // n, return_inverse=True)
    reference = Reference(z, [panel.rows_between(*divmod(run, count)) for run in distinct.tolist()], judged_by)
    found = evaluate(measure, points.take(tasks % n), reference, reference.fit(estimator))
    return found[measure.name][task]
