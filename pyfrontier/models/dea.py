"""Data envelopment analysis with Farrell's radial measure."""

from dataclasses import replace

import numpy as np

from pyfrontier.core.entry import entry_point
from pyfrontier.formula import Data
from pyfrontier.measures.directional import Directional
from pyfrontier.measures.radial import Oriented, Radial
from pyfrontier.measures.restricted import Bounds, Restricted
from pyfrontier.measures.specification import Specification, specify
from pyfrontier.results.scores import Scores, score
from pyfrontier.solvers import Solver
from pyfrontier.technology.choice import Ratios
from pyfrontier.technology.hull import Convex


@entry_point
def dea(
    formula: str,
    data: Data,
    *,
    rts: str = "vrs",
    orientation: str = "input",
    ratios: Ratios | None = None,
    levels: Bounds | None = None,
    shares: Bounds | None = None,
    disposal: str = "inequality",
    id: str | None = None,
    by: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Score units by data envelopment analysis.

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
    ratios : mapping, optional
        Bounds on ratios of multipliers, as in {("x1", "x2"): (0.5, 2)}. None leaves an end open.
    levels : mapping, optional
        Bounds on the multipliers themselves, as in {"y1": (0.001, None)}, with the unit's scaled side worth 1.
    shares : mapping, optional
        Bounds on a variable's share of the unit's weighted inputs, good outputs or bad outputs: {"x1": (0.2, 0.6)}.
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
        Farrell's `efficiency`: at most 1 for inputs, and at least 1 for outputs. Its `slacks`, `targets`, `peers`,
        `multipliers`, `super_efficiency`, `scale_efficiency`, `ddf`, `predict` and `bootstrap` follow on request. If
        inputs and outputs both have negative values, the score is `delta`, the distance along the mean unit.

    See Also
    --------
    sbm, russell : Measures that also count slacks.
    ocem : A frontier that stands off from the sample.

    References
    ----------
    Charnes, Cooper and Rhodes (1978). Measuring the efficiency of decision making units. European Journal of
    Operational Research 2(6).

    Banker, Charnes and Cooper (1984). Some models for estimating technical and scale inefficiencies in data envelopment
    analysis. Management Science 30(9).

    Examples
    --------
    >>> fit = pf.dea("Energy + Length + Customers ~ OPEX + CAPEX", pf.load("electricity"), id="firm")
    >>> fit.efficiency.head(2).round(4).to_dict()
    {1: 0.7347, 2: 0.9101}
    """
    options = {"rts": rts, "orientation": orientation, "ratios": ratios, "levels": levels, "shares": shares}
    engine = Solver(solver, n_jobs, progress)
    spec = specify("dea", formula, data, id, engine, options | {"disposal": disposal, "by": by})
    if levels or shares:
        if ratios and shares:
            _check_together(spec, Restricted.of(spec.design, orientation, None, shares))
        return radial_scores(spec, Restricted.of(spec.design, orientation, levels, shares))
    measure = Radial(spec.design, orientation, allows_zero=True)
    if not spec.netputs.scalable_sides:
        return score(spec, Directional(spec.design, "mean"))
    return radial_scores(spec, measure)


def radial_scores(spec: Specification, measure: Oriented) -> Scores:
    found = spec.evaluate(measure)
    if measure.orientation == "input":
        spec.netputs.require_some_positive(measure.scaled, "Correct the values, or use orientation='output'.")
    if isinstance(measure, Restricted) or getattr(spec.estimator, "trade_offs", None) is not None:
        measure.check_bounds(spec.netputs, found["efficiency"])
    return Scores(spec, measure, found)


def _check_together(spec: Specification, measure: Restricted) -> None:
    """Bounds on ratios and on shares can leave a side no multipliers but zeros. Under CRS that shows in the scores."""
    if isinstance(spec.estimator, Convex):
        scores = replace(spec, estimator=replace(spec.estimator, rts="crs")).evaluate(measure)["efficiency"]
        has_output = spec.netputs.z[:, spec.design.signs > 0].any(axis=1)
        measure.check_bounds(spec.netputs, np.where(has_output & (scores == 0), np.inf, scores))
