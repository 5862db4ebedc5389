"""Efficiency at given prices."""

from copy import copy
from typing import Any

from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import OptionError
from pyfrontier.formula import Data
from pyfrontier.measures.amounts import Amounts, columns_named
from pyfrontier.measures.economic import Economic
from pyfrontier.measures.specification import specify
from pyfrontier.results.scores import Scores, score
from pyfrontier.solvers import Solver


@entry_point
def cost_efficiency(
    formula: str,
    data: Data,
    *,
    prices: Amounts,
    rts: str = "vrs",
    frontier: str = "dea",
    disposal: str = "inequality",
    id: str | None = None,
    by: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Score each unit by the least cost of its outputs over its actual cost.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit.
    prices : mapping
        From each input to the column that holds its price, or to one price for all units.
        Fixed and bad variables stay as they are, and need none.
    rts : {"vrs", "crs", "drs", "irs"}
        Returns to scale: variable, constant, non-increasing or non-decreasing.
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
        `efficiency` = `technical` x `allocative`, at most 1, with `cost` and `best_cost`. `targets` are the cheapest
        quantities. A negative slack means that the unit should use more of that input.

    References
    ----------
    Farrell (1957). The measurement of productive efficiency. Journal of the Royal Statistical Society A 120(3).

    Examples
    --------
    >>> fit = pf.cost_efficiency("PROD ~ AREA + LABOR", pf.load("rice"), prices={"AREA": "AREAP", "LABOR": "LABORP"})
    >>> list(fit.to_frame())
    ['efficiency', 'technical', 'allocative', 'cost', 'best_cost']
    """
    options = {"prices": prices, "rts": rts, "frontier": frontier, "disposal": disposal, "by": by}
    return _economic("cost", formula, data, id, Solver(solver, n_jobs, progress), options)


@entry_point
def revenue_efficiency(
    formula: str,
    data: Data,
    *,
    prices: Amounts,
    rts: str = "vrs",
    frontier: str = "dea",
    disposal: str = "inequality",
    id: str | None = None,
    by: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Score each unit by the most revenue from its inputs over its actual revenue.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit.
    prices : mapping
        From each output to the column that holds its price, or to one price for all units.
        Fixed and bad variables stay as they are, and need none.
    rts : {"vrs", "crs", "drs", "irs"}
        Returns to scale: variable, constant, non-increasing or non-decreasing.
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
        `efficiency` = `technical` x `allocative`, at least 1, with `revenue` and `best_revenue`. `targets` are the
        quantities that earn most.

    References
    ----------
    Farrell (1957). The measurement of productive efficiency. Journal of the Royal Statistical Society A 120(3).

    Examples
    --------
    >>> fit = pf.revenue_efficiency("PROD ~ AREA + LABOR", pf.load("rice"), prices={"PROD": "PRICE"})
    >>> float(fit.allocative.max())
    1.0
    """
    options = {"prices": prices, "rts": rts, "frontier": frontier, "disposal": disposal, "by": by}
    return _economic("revenue", formula, data, id, Solver(solver, n_jobs, progress), options)


@entry_point
def profit_efficiency(
    formula: str,
    data: Data,
    *,
    prices: Amounts,
    rts: str = "vrs",
    disposal: str = "inequality",
    id: str | None = None,
    by: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Measure the profit that each unit forgoes, over its revenue plus its cost. A unit may make a loss.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit.
    prices : mapping
        From each variable to the column that holds its price, or to one price for all units.
        Fixed and bad variables stay as they are, and need none.
    rts : {"vrs", "drs"}
        Returns to scale: variable or non-increasing. Under others, profit has no bound.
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
        `inefficiency` = `technical` + `allocative`, at least 0, with `profit` and `best_profit`. `targets` are the most
        profitable quantities.

    References
    ----------
    Chambers, Chung and Fare (1998). Profit, directional distance functions, and Nerlovian efficiency. Journal of
    Optimization Theory and Applications 98(2).

    Examples
    --------
    >>> fit = pf.profit_efficiency("PROD ~ LABOR", pf.load("rice"), prices={"PROD": 5000, "LABOR": "LABORP"})
    >>> float(fit.inefficiency.min())
    0.0
    """
    if rts in ("crs", "irs"):
        raise OptionError(f"Under rts={rts!r} any profit can be scaled up without limit. Use rts='vrs' or 'drs'.")
    options = {"prices": prices, "rts": rts, "disposal": disposal, "by": by}
    return _economic("profit", formula, data, id, Solver(solver, n_jobs, progress), options)


def _economic(goal: str, formula: str, data: Data, id: str | None, solver: Solver, options: dict[str, Any]) -> Scores:
    prices = copy(options["prices"])
    spec = specify(f"{goal}_efficiency", formula, data, id, solver, options, also=columns_named(prices))
    return score(spec, Economic(spec.design, goal, prices))
