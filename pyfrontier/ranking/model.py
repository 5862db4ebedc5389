"""A ranking of variables from a formula."""

import numpy as np

from pyfrontier.core.checks import check_choice, check_flag
from pyfrontier.core.entry import entry_point, generator
from pyfrontier.core.errors import OptionError
from pyfrontier.formula import Data
from pyfrontier.ranking.elimination import Settings
from pyfrontier.ranking.methods import METHODS, order_columns
from pyfrontier.ranking.problem import Among, Problem, check_draws, pose
from pyfrontier.ranking.result import Ranking
from pyfrontier.solvers import Solver
from pyfrontier.technology.ocem.requirements import check_distinct


@entry_point
def rank(
    formula: str,
    data: Data,
    *,
    method: str | None = None,
    among: Among = None,
    repeats: int = 30,
    scale: bool = True,
    by: str | None = None,
    id: str | None = None,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Ranking:
    """Order variables by their importance to the frontier, removing the least important one at a time.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs", such as "y1 + y2 ~ x1 + x2". Efficiency is measured on the outputs that are neither
        `fixed()` nor `bad()`, and a bad output constrains a unit as an input does.
    data : DataFrame
        A row for each unit. No value may be negative.
    method : {"consensus", "shuffle", "dual", "dea", "regression", "elasticity"}, optional
        What measures a variable's importance. The default is "consensus", or "shuffle" under `scale=False`.

        - "consensus": its share of the importance under "shuffle", "dea" and "elasticity". This is right most often.
        - "shuffle": how far OCEM's scores move when its values change places (Shuffling-OCEM, after [1]_).
        - "dual": the change in OCEM's dual objective when it is set to zero (Dual-OCEM [1]_).
        - "dea": the share of efficiency that the units lose without it, after [2]_.
        - "regression": its t statistic against the DEA scores found without it, after [3]_.
        - "elasticity": its coefficient on a log-linear stochastic frontier. It ranks inputs only.
    among : {"inputs", "outputs", "all"} or list of str, optional
        What to rank: by default the inputs, or the outputs if there is only one input. The last input and the last
        output are never removed.
    repeats : int, default 30
        The most shuffles of each variable in each round, up to 100,000. Shuffling stops once the last place is
        clear, except under `scale=False`.
    scale : bool, default True
        False uses the OCEM and the algorithms of [1]_, which depend on the columns' units and on the seed.
        `repeats=1, scale=False` is that paper as printed.
    by : str, optional
        A column, such as the year, with a frontier for each of its values. The importances are averaged over
        the groups to give one ranking, and `by_group` has each group's own.
    id : str, optional
        The column that labels the units in messages. By default the table's index does.
    seed : int or None, default 0
        For breaking exact ties, and for the splits and shuffles of `scale=False`. None draws a fresh seed.
    solver : {"auto", "gurobi", "highs"}, default "auto"
        "auto" uses the package's own solvers and checks each answer.
    n_jobs : int, optional
        The number of workers. By default there is one for each core.
    progress : bool, optional
        Whether to show a progress bar. By default it appears once a job has proved long.

    Returns
    -------
    Ranking
        It has the `order` of the names, their `ranks`, the neighbours that are `too_close` to call, every round's
        importances in `steps`, and `bootstrap()` to tell how firm the order is.

    See Also
    --------
    select : Test which variables to keep.

    References
    ----------
    .. [1] Moragues, Aparicio and Esteve (2023). Ranking the importance of variables in a nonparametric frontier
       analysis using unsupervised machine learning techniques. Mathematics 11(11), 2590.
    .. [2] Pastor, Ruiz and Sirvent (2002). A statistical test for nested radial DEA models. Operations Research
       50(4), 728-735.
    .. [3] Ruggiero (2005). Impact assessment of input omission on DEA. International Journal of Information
       Technology and Decision Making 4(3), 359-368.

    Examples
    --------
    >>> pf.rank("y ~ a + x2 + x1", pf.simulate(exponents=(0.6, 0.3))).order
    ['x1', 'x2', 'a']
    """
    check_flag("scale", scale)
    if method is None:
        method = "consensus" if scale else "shuffle"
    check_choice("method", method, METHODS)
    check_draws("repeats", repeats)
    options: dict[str, object] = {"method": method, "among": among}
    if method in ("shuffle", "consensus"):
        options["repeats"] = repeats
    if method in ("shuffle", "consensus", "dual"):
        options["scale"] = scale
    engine = Solver(solver, n_jobs, progress)
    specification, problem, names = pose("rank", formula, data, id, engine, options | {"by": by, "seed": seed})
    check_distinct(specification.netputs)
    _check_method(problem, method, scale)
    settings = Settings(generator(seed), engine, int(repeats), bool(scale))
    return Ranking(method, specification, problem, names, settings, seed, order_columns(problem, method, settings))


def _check_method(problem: Problem, method: str, scale: bool) -> None:
    candidates = problem.removable()
    if len(candidates) < 2:
        if len(problem._replace(among=np.ones_like(problem.among)).removable()) > 1:
            raise OptionError("among= leaves nothing to compare. Use among='all', or name more variables.")
        raise OptionError("The formula leaves nothing to compare: its last input and output must stay. Use pf.select.")
    if method == "elasticity" and problem.is_good[candidates].any():
        raise OptionError("method='elasticity' ranks inputs only. For outputs use 'shuffle', 'dea' or 'consensus'.")
    is_the_papers = method == "dual" or (method in ("shuffle", "consensus") and not scale)
    if is_the_papers and (problem.fixed & problem.is_good).any():
        raise OptionError("The paper's algorithms cannot honour a fixed output. Leave method and scale out.")
