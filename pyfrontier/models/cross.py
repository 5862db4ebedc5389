"""Cross-efficiency."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyfrontier.core.checks import check_choice, check_size
from pyfrontier.core.entry import entry_point
from pyfrontier.formula import Data
from pyfrontier.measures.cross import PeerAppraisal
from pyfrontier.measures.specification import specify
from pyfrontier.results.scores import Scores
from pyfrontier.solvers import Solver
from pyfrontier.technology.choice import Ratios


@entry_point
def cross_efficiency(
    formula: str,
    data: Data,
    *,
    goal: str = "benevolent",
    ratios: Ratios | None = None,
    id: str | None = None,
    by: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "CrossEfficiency":
    """Score each unit by its mean efficiency at all units' CRS multipliers, its own included.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". A `bad(co2)` output is weighed with the inputs, so that no appraisal can be negative.
    data : DataFrame
        One row for each unit. Inputs and bad outputs must be positive.
    goal : {"benevolent", "aggressive"}
        Among its optimal multipliers, each unit takes those that score the other units together highest, or lowest.
    ratios : mapping, optional
        Bounds on ratios of multipliers, as in {("x1", "x2"): (0.5, 2)}. None leaves an end open.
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
        The mean `efficiency`, the unit's `own` score, its `maverick` index, and the `matrix` of all appraisals.

    References
    ----------
    Doyle and Green (1994). Efficiency and cross-efficiency in DEA: derivations, meanings and uses. Journal of the
    Operational Research Society 45(5).

    Examples
    --------
    >>> pf.cross_efficiency("Energy + Length ~ OPEX + CAPEX", pf.load("electricity")).matrix.shape
    (89, 89)
    """
    check_choice("goal", goal, ("benevolent", "aggressive"))
    options, engine = {"goal": goal, "ratios": ratios, "by": by}, Solver(solver, n_jobs, progress)
    spec = specify("cross_efficiency", formula, data, id, engine, options, roles=["bad"], rts="crs")
    spec.require_units(2, "Peer appraisal")
    measure = PeerAppraisal(spec.design, goal)
    return CrossEfficiency(spec, measure, spec.evaluate(measure))


@dataclass(frozen=True, eq=False, repr=False)
class CrossEfficiency(Scores):
    """Scores, with the appraisals behind them."""

    _measure: PeerAppraisal

    @property
    def _other_tables(self) -> tuple[str, ...]:  # type: ignore[override]
        """The matrix grows as the square of the units, so a large one is saved only when asked for by name."""
        return ("group_means", "matrix") if len(self._scores) <= 300 else ("group_means",)

    @property
    def matrix(self) -> pd.DataFrame:
        """Each unit's efficiency (rows) at each rater's multipliers (columns). Under `by`, only in its own group."""
        spec, n = self._spec, len(self._scores)
        check_size(f"The cross-efficiency matrix of {n:,} units", n**2, "Use .efficiency.")
        matrix = np.full((n, n), np.nan)
        for rows, technology in zip(spec.reference.members, spec.technologies, strict=True):
            matrix[np.ix_(rows, rows)] = self._measure.appraisals(technology)
        return spec.netputs.units.frame(matrix).set_axis(spec.netputs.units.labels, axis=1)

    @property
    def super_efficiency(self) -> pd.Series:
        """The mean appraisal by the other units alone."""
        codes, _ = self._spec.groups
        raters = np.bincount(codes)[codes]
        others = (raters * self._scores - self._evaluation["own"]) / (raters - 1)
        return self._spec.netputs.units.series(others, "super_efficiency")
