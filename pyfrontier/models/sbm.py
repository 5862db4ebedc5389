"""Tone's slacks-based measure."""

from pyfrontier.core.entry import entry_point
from pyfrontier.formula import Data
from pyfrontier.measures.slacks import SlacksBased
from pyfrontier.measures.specification import specify
from pyfrontier.results.scores import Scores, score
from pyfrontier.solvers import Solver


@entry_point
def sbm(
    formula: str,
    data: Data,
    *,
    rts: str = "vrs",
    orientation: str = "none",
    frontier: str = "dea",
    id: str | None = None,
    by: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Score units by their slacks as shares of their own values.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit.
    rts : {"vrs", "crs", "drs", "irs"}
        Returns to scale: variable, constant, non-increasing or non-decreasing.
    orientation : {"none", "input", "output"}
        Whose slacks count. Bad outputs count among the outputs. The slack of a good output that is zero is a share of
        the least positive value in its column; a zero input or bad output has no slack.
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
        `efficiency` runs from 0 to 1 in every orientation. `super_efficiency`, and `predict` beyond the frontier, take
        the form of Tone (2002), which is at least 1; with bad outputs, that of Cheng (2014).

    References
    ----------
    Tone (2001). A slacks-based measure of efficiency in data envelopment analysis. European Journal of Operational
    Research 130(3).

    Tone (2002). A slacks-based measure of super-efficiency in data envelopment analysis. European Journal of
    Operational Research 143(1).

    Tone (2004). Dealing with undesirable outputs in DEA: a slacks-based measure (SBM) approach. GRIPS Research Report.

    Cheng (2014). Data Envelopment Analysis: Methods and MaxDEA Software. Intellectual Property Publishing House.

    Examples
    --------
    >>> fit = pf.sbm("Energy + Length + Customers ~ OPEX + CAPEX", pf.load("electricity"))
    >>> round(float(fit.efficiency[0]), 4)
    0.5987
    """
    options = {"rts": rts, "orientation": orientation, "frontier": frontier, "by": by}
    spec = specify("sbm", formula, data, id, Solver(solver, n_jobs, progress), options)
    return score(spec, SlacksBased(spec.design, orientation))
