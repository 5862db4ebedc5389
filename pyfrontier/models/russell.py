"""The Russell measure."""

import numpy as np

from pyfrontier.core.arrays import Columns
from pyfrontier.core.entry import entry_point
from pyfrontier.formula import Data
from pyfrontier.measures.radial import Oriented
from pyfrontier.measures.slacks import weighted_slack
from pyfrontier.measures.specification import specify
from pyfrontier.results.scores import Scores, score
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Points, Technology, snapped


class Russell(Oriented):
    """Each positive input, or output, has a factor of its own. Their mean is 1 less, or plus, the mean slack share."""

    title = "Russell measure"

    def evaluate(self, technology: Technology, points: Points) -> Columns:
        counted = self.scaled & (points.z != 0)
        weights = counted / np.where(counted, np.abs(points.z) * counted.sum(axis=1, keepdims=True), 1.0)
        share, projection = weighted_slack(technology, points, weights)
        return {
            "efficiency": snapped(1 - share if self.orientation == "input" else 1 + share),
            "projection": projection,
        }


@entry_point
def russell(
    formula: str,
    data: Data,
    *,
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
    """Score units by the mean factor by which each input can shrink, or each output grow.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit.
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
        `efficiency` is at most 1 for inputs, and at least 1 for outputs. A variable that is zero has no factor.

    See Also
    --------
    sbm : With no orientation, it is the enhanced Russell graph measure.

    References
    ----------
    Fare and Lovell (1978). Measuring the technical efficiency of production. Journal of Economic Theory 19(1).

    Examples
    --------
    >>> pf.russell("y ~ a + b", {"y": [1, 1], "a": [2, 2], "b": [3, 6]}).efficiency.tolist()
    [1.0, 0.75]
    """
    options = {"rts": rts, "orientation": orientation, "frontier": frontier, "disposal": disposal, "by": by}
    spec = specify("russell", formula, data, id, Solver(solver, n_jobs, progress), options)
    return score(spec, Russell(spec.design, orientation))
