"""The additive model."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass

import numpy as np

from pyfrontier.core.arrays import Columns
from pyfrontier.core.checks import check_choice
from pyfrontier.core.entry import entry_point
from pyfrontier.formula import Data, Netputs
from pyfrontier.measures.amounts import Amounts, columns_named, per_variable
from pyfrontier.measures.base import Measure
from pyfrontier.measures.reference import Reference
from pyfrontier.measures.slacks import weighted_slack
from pyfrontier.measures.specification import specify
from pyfrontier.results.scores import Scores, score
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Points, Technology


@dataclass(frozen=True, eq=False)
class Additive(Measure):
    """The largest weighted sum of slacks. If that is `bounded` by 1, then one less it is an efficiency."""

    weights: str | Amounts
    bounded: bool

    title = "Additive model"

    @property
    def name(self) -> str:
        return "efficiency" if self.bounded else "inefficiency"

    @property
    def columns_read(self) -> list[str]:
        return columns_named(self.weights)

    def points(self, netputs: Netputs, reference: Reference) -> Points:
        if isinstance(self.weights, Mapping):
            return Points(netputs.z, per_variable("weights", self.weights, netputs, self.movable))
        check_choice("weights", self.weights, ("none", "range"))
        if self.weights == "none":
            return Points(netputs.z, np.ones(netputs.z.shape) * self.movable)
        span = reference.statistic(lambda z: np.ptp(z, axis=0))
        return Points(netputs.z, self.movable / (self.movable.sum() * np.where(span > 0, span, np.inf)))

    def evaluate(self, technology: Technology, points: Points) -> Columns:
        total, projection = weighted_slack(technology, points, points.amounts)
        efficiency = {"efficiency": 1 - total} if self.bounded else {}
        return efficiency | {"inefficiency": total, "projection": projection}


@entry_point
def additive(
    formula: str,
    data: Data,
    *,
    rts: str = "vrs",
    weights: str | Amounts = "none",
    frontier: str = "dea",
    id: str | None = None,
    by: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Measure each unit's inefficiency as the largest weighted sum of its slacks.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit. Under "vrs" and "fdh" any value may be negative.
    rts : {"vrs", "crs", "drs", "irs", "fdh"}
        Returns to scale: variable, constant, non-increasing or non-decreasing; or the free disposal hull.
    weights : {"none", "range"} or mapping
        "none" adds slacks in the data's units, and "range" is the range-adjusted measure. A mapping gives each variable
        a positive number, or the name of a column of them.
    frontier : {"dea", "ocem"}
        The estimator of the frontier. OCEM has variable returns to scale.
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
        `inefficiency` is 0 on the frontier. Beyond it, in `predict` and `super_efficiency`, it is minus the least
        weighted sum by which the unit must worsen. With range weights on DEA under "vrs" or "fdh", the main score is
        `efficiency`: one less the inefficiency, from 0 to 1.

    References
    ----------
    Charnes, Cooper, Golany, Seiford and Stutz (1985). Foundations of data envelopment analysis for Pareto-Koopmans
    efficient empirical production functions. Journal of Econometrics 30(1).

    Cooper, Park and Pastor (1999). RAM: a range adjusted measure of inefficiency for use with additive models. Journal
    of Productivity Analysis 11(1).

    Examples
    --------
    >>> fit = pf.additive("Energy + Length + Customers ~ OPEX + CAPEX", pf.load("electricity"))
    >>> round(float(fit.inefficiency[0]), 1)
    4634.2
    """
    options, engine = {"rts": rts, "weights": weights, "frontier": frontier, "by": by}, Solver(solver, n_jobs, progress)
    spec = specify("additive", formula, data, id, engine, options, also=columns_named(weights))
    bounded = isinstance(weights, str) and weights == "range" and rts in ("vrs", "fdh") and frontier == "dea"
    return score(spec, Additive(spec.design, copy(weights), bounded))
