"""Order-m and order-alpha efficiency."""

from functools import partial

from pyfrontier.core.checks import check_between, check_count
from pyfrontier.core.entry import entry_point
from pyfrontier.formula import Data
from pyfrontier.measures.partial import Partial, expected_best, quantile
from pyfrontier.measures.specification import specify
from pyfrontier.results.scores import Scores, score
from pyfrontier.solvers import Solver


@entry_point
def order_m(
    formula: str,
    data: Data,
    *,
    m: int = 25,
    orientation: str = "input",
    id: str | None = None,
    by: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Score each unit against the expected best of m comparable units, drawn with replacement.

    The expectation is exact, not simulated.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `fixed(land)` marks what a unit cannot change.
    data : DataFrame
        One row for each unit.
    m : int
        As it grows, the scores approach FDH's.
    orientation : {"input", "output"}
        Whether inputs shrink or outputs grow.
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
        `efficiency`, which passes 1 for a unit that beats its benchmark, and the number of `comparable` units.

    References
    ----------
    Cazals, Florens and Simar (2002). Nonparametric frontier estimation: a robust approach. Journal of Econometrics
    106(1).

    Examples
    --------
    >>> bool(pf.order_m("PROD ~ AREA + LABOR", pf.load("rice"), m=10).efficiency.max() > 1)
    True
    """
    check_count("m", m)
    options, engine = {"m": m, "orientation": orientation, "by": by}, Solver(solver, n_jobs, progress)
    spec = specify("order_m", formula, data, id, engine, options, roles=["fixed"], rts="fdh")
    return score(spec, Partial(spec.design, orientation, partial(expected_best, m)))


@entry_point
def order_alpha(
    formula: str,
    data: Data,
    *,
    alpha: float = 0.95,
    orientation: str = "input",
    id: str | None = None,
    by: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Score each unit against the comparable unit that at most a share 1 - alpha of them outdo.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `fixed(land)` marks what a unit cannot change.
    data : DataFrame
        One row for each unit.
    alpha : float
        Above 0 and at most 1, which gives FDH.
    orientation : {"input", "output"}
        Whether inputs shrink or outputs grow.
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
        `efficiency`, which passes 1 for a unit that beats its benchmark, and the number of `comparable` units.

    References
    ----------
    Aragon, Daouia and Thomas-Agnan (2005). Nonparametric frontier estimation: a conditional quantile-based approach.
    Econometric Theory 21(2).

    Examples
    --------
    >>> float(pf.order_alpha("PROD ~ AREA + LABOR", pf.load("rice"), alpha=1).efficiency.max())
    1.0
    """
    if alpha != 1:
        check_between("alpha", alpha, 0, 1)
    options, engine = {"alpha": alpha, "orientation": orientation, "by": by}, Solver(solver, n_jobs, progress)
    spec = specify("order_alpha", formula, data, id, engine, options, roles=["fixed"], rts="fdh")
    return score(spec, Partial(spec.design, orientation, partial(quantile, alpha)))
