"""Partial frontiers, which outliers move little: order-m (Cazals et al. 2002) and order-alpha (Aragon et al. 2005).

Both start from the score that each comparable unit would give as sole peer. FDH takes the best of those scores.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.checks import check_between, check_count
from pyfrontier.core.entry import entry_point
from pyfrontier.envelopment.free_disposal import FreeDisposalHull
from pyfrontier.formula import Data
from pyfrontier.measures.model import Model
from pyfrontier.measures.scores import Scores
from pyfrontier.solvers import Solver


@entry_point
def order_m(
    formula: str,
    data: Data,
    *,
    m: int = 25,
    orientation: str = "input",
    id: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Score each unit against the expected best of m comparable units, drawn with replacement.

    The expectation is exact, not simulated. A score past 1 marks a unit that beats that benchmark.

    Parameters
    ----------
    m : int
        As it grows, the scores approach FDH's.
    formula, data, orientation, id, solver, n_jobs, progress
        As in `dea`.

    Examples
    --------
    >>> bool(pf.order_m("PROD ~ AREA + LABOR", pf.load("rice"), m=10).efficiency.max() > 1)
    True
    """
    check_count("m", m)
    options = {"m": m, "orientation": orientation}
    model = Model.of("order_m", formula, data, id, Solver(solver, n_jobs, progress), options)
    return Scores("Order-m efficiency", model, partial_scores(model, orientation, partial(expected_best, m)))


@entry_point
def order_alpha(
    formula: str,
    data: Data,
    *,
    alpha: float = 0.95,
    orientation: str = "input",
    id: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Score each unit against the comparable unit that at most a share 1 - alpha of them outdo.

    Parameters
    ----------
    alpha : float
        Above 0 and at most 1, which gives FDH.
    formula, data, orientation, id, solver, n_jobs, progress
        As in `dea`.

    Examples
    --------
    >>> float(pf.order_alpha("PROD ~ AREA + LABOR", pf.load("rice"), alpha=1).efficiency.max())
    1.0
    """
    if alpha != 1:
        check_between("alpha", alpha, 0, 1)
    options = {"alpha": alpha, "orientation": orientation}
    model = Model.of("order_alpha", formula, data, id, Solver(solver, n_jobs, progress), options)
    return Scores("Order-alpha efficiency", model, partial_scores(model, orientation, partial(_quantile, alpha)))


def partial_scores(
    model: Model, orientation: str, statistic: Callable[[Floats], float], leave_out: bool = False
) -> dict[str, Floats | Ints]:
    """Each unit's score by a `statistic` of its steps to the comparable units, and how many those are."""
    scaled, hull = model.radial(orientation), FreeDisposalHull(model.z, model.units.m, model.solver)
    delta, counts = hull.summarise_steps(scaled, statistic, leave_out)
    return {"efficiency": hull.as_farrell(delta, scaled), "comparable": counts}


def expected_best(m: int, steps: Floats) -> float:
    """The largest of m draws from the rising `steps` is at most the i-th with chance (i / n)^m."""
    n = len(steps)
    return float(steps[-1] - np.einsum("i,i->", steps[1:] - steps[:-1], (np.arange(1, n) / n) ** m))


def _quantile(alpha: float, steps: Floats) -> float:
    return float(steps[max(int(np.ceil(alpha * len(steps) - 1e-9)) - 1, 0)])
