"""A frontier for each group, and its gap to the frontier of all."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.entry import entry_point
from pyfrontier.core.replication import Replicator
from pyfrontier.formula import Data
from pyfrontier.inference.calibrated.scores import true_group_scores
from pyfrontier.inference.score_draws import ScoreDraws
from pyfrontier.measures.base import Measure, evaluate
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.reference import Reference
from pyfrontier.measures.specification import specify
from pyfrontier.results.bootstrap import Bootstrap, check_request
from pyfrontier.results.score_intervals import CALIBRATED, Request, require_inefficient_unit, unit_layout
from pyfrontier.results.scores import Scores
from pyfrontier.results.scores_summary import group_means
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Technology, snapped


@entry_point
def metafrontier(
    formula: str,
    data: Data,
    *,
    group: str,
    rts: str = "vrs",
    orientation: str = "input",
    frontier: str = "dea",
    disposal: str = "inequality",
    id: str | None = None,
    by: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Score each unit against all units and against its own group.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit.
    group : str
        The column that names each unit's group.
    rts : {"vrs", "crs", "drs", "irs", "fdh"}
        Returns to scale: variable, constant, non-increasing or non-decreasing; or the free disposal hull.
    orientation : {"input", "output"}
        Whether inputs shrink or outputs grow.
    frontier : {"dea", "ocem"}
        The estimator of the frontier. OCEM has variable returns to scale.
    disposal : {"inequality", "weak"}
        Of `bad()` outputs. Under the inequality, emitting more never improves a score. "weak" is the equality of
        much published work, under which it can.
    id : str, optional
        The column that labels the units; by default the index does.
    by : str, optional
        A column, such as the year, with a frontier of its own for each value.
    solver : {"auto", "gurobi", "highs"}
        "auto" runs compiled kernels, and checks each answer.
    n_jobs : int, optional
        Workers; by default one for each core. They never change a result.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in a long job.

    Returns
    -------
    Scores
        `efficiency` against all units, `group_efficiency`, and the technology `gap_ratio`, which is at most 1 in either
        orientation, and 1 where the two frontiers touch. `predict`, `targets` and the rest refer to all units.
        `bootstrap()` gives intervals for the gap ratio and for both scores.

    References
    ----------
    O'Donnell, Rao and Battese (2008). Metafrontier frameworks for the study of firm-level efficiencies and technology
    ratios. Empirical Economics 34(2).

    Examples
    --------
    >>> float(pf.metafrontier("y1 + y2 ~ x1 + x2", pf.load("schools"), group="program").gap_ratio.max())
    1.0
    """
    options = {
        "group": group,
        "rts": rts,
        "orientation": orientation,
        "frontier": frontier,
        "disposal": disposal,
        "by": by,
    }
    spec = specify("metafrontier", formula, data, id, Solver(solver, n_jobs, progress), options, also=[group])
    measure, (codes, labels) = Radial(spec.design, orientation), spec.netputs.classes(group)
    _, cells = np.unique(spec.groups[0] * len(labels) + codes, return_inverse=True)  # each group within each `by`
    found, own_group = spec.evaluate(measure), Reference.own_group(spec.netputs.z, cells)
    overall = found["efficiency"]
    within = evaluate(measure, spec.points(measure), own_group, own_group.fit(spec.estimator))["efficiency"]
    # A group's technology is part of the whole, so an estimate of it is cut back to where the whole's lies.
    within = np.maximum(within, overall) if measure.higher_is_better else np.minimum(within, overall)
    columns = {"efficiency": overall, "group_efficiency": within, "gap_ratio": _gap_ratio(overall, within)}
    tables = {"Means by group": group_means(columns, codes, labels)}
    return MetafrontierScores(
        spec, measure, found | columns | {"group": pd.Categorical.from_codes(codes, labels)}, tables
    )


class MetafrontierScores(Scores):
    """Scores whose bootstrap draws a frontier for each group, and takes the metafrontier to be the one round them."""

    @property
    def group_means(self) -> pd.DataFrame:
        """For each group, the means of its two scores and of its gap ratio, and the number of its units."""
        return self._tables["Means by group"].copy()

    @property
    def _plot_groups(self) -> pd.Series | None:
        if self._spec.by is not None:
            return super()._plot_groups
        return pd.Series(self._evaluation["group"], name=self.group_means.index.name)

    @property
    def _plot_frontiers(self) -> dict[str, Technology]:
        if self._spec.by is not None:
            return super()._plot_frontiers
        spec, group = self._spec, pd.Categorical(self._evaluation["group"])
        own = Reference.own_group(spec.netputs.z, group.codes).fit(spec.estimator)
        names = [f"group {name}" for name in group.categories]
        return dict(zip([*names, "metafrontier"], [*own, *spec.technologies], strict=True))

    def _bootstrap(self, measure: Measure, request: Request, seeds: Replicator) -> Bootstrap:
        if measure is not self._measure or request.method != "calibrated":
            return super()._bootstrap(measure, request, seeds)
        spec, found, group = self._spec, self._evaluation, pd.Categorical(self._evaluation["group"])
        check_request(request.replications, request.level, len(group))
        require_inefficient_unit(measure, found["efficiency"])
        draws = true_group_scores(spec, measure, group.codes, request.replications, seeds)
        overall, within = draws[:, :, 0], draws[:, :, 1]
        gap = ScoreDraws.of(
            found["gap_ratio"], _gap_ratio(overall, within), higher_is_better=True, best=np.ones(len(group))
        )
        parts = {"gap_ratio": replace(gap, may_be_best=1.0 * ((gap.draws == 1).mean(axis=0) >= 0.025))}
        for name, drawn in (("efficiency", overall), ("group_efficiency", within)):
            parts[name] = ScoreDraws.of_scores(found[name], drawn, measure.higher_is_better, spec.estimator.envelops)
        layout = replace(unit_layout(spec, measure, found), groups=(group.codes, group.categories))
        return Bootstrap(request.level, layout, parts, CALIBRATED)


def _gap_ratio(overall: Floats, within: Floats) -> Floats:
    low, high = np.minimum(overall, within), np.maximum(overall, within)
    return snapped(np.divide(low, high, np.ones(low.shape), where=high > 0))
