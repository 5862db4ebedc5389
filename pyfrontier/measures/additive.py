"""The additive model: the largest weighted sum of slacks (Charnes et al. 1985; Cooper, Park and Pastor 1999)."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.entry import entry_point
from pyfrontier.envelopment.hull import Benchmarks
from pyfrontier.envelopment.specification import TRANSLATION_INVARIANT
from pyfrontier.formula import Data, Netputs
from pyfrontier.measures.amounts import columns_named, per_variable
from pyfrontier.measures.model import Model
from pyfrontier.measures.scores import BenchmarkedScores
from pyfrontier.solvers import Solver


@entry_point
def additive(
    formula: str,
    data: Data,
    *,
    rts: str = "vrs",
    weights: str | Mapping[str, float | str] = "none",
    id: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> BenchmarkedScores:
    """Measure each unit's `inefficiency` as the largest weighted sum of its slacks.

    Parameters
    ----------
    weights : {"none", "range"} or mapping
        "none" adds slacks in the data's units. "range" is the range-adjusted measure, which under "vrs" and "fdh" also
        has an `efficiency` from 0 to 1. A mapping gives each variable a positive number, or a column of them.
    formula, data, rts, id, solver, n_jobs, progress
        As in `dea`. Under "vrs" and "fdh" any value may be negative.

    Examples
    --------
    >>> fit = pf.additive("Energy + Length + Customers ~ OPEX + CAPEX", pf.load("electricity"))
    >>> round(float(fit.inefficiency[0]), 1)
    4634.2
    """
    options, engine = {"rts": rts, "weights": weights}, Solver(solver, n_jobs, progress)
    model = Model.of("additive", formula, data, id, engine, options, also=columns_named(weights))
    technology, worth = model.envelope(rts), _worth(model.units, weights)
    found = technology.benchmarks(model.z, worth, technology.size(model.z))
    total = (worth * found.slack).sum(axis=1)
    bounded = {"efficiency": 1 - total} if weights == "range" and rts in TRANSLATION_INVARIANT else {}
    return BenchmarkedScores("Additive model", model, bounded | {"inefficiency": total}, partial(Benchmarks, *found))


def _worth(units: Netputs, weights: str | Mapping[str, float | str]) -> Floats:
    movable = ~units.design.has_role("fixed")
    if isinstance(weights, Mapping):
        return per_variable("weights", weights, units, movable)
    check_choice("weights", weights, ("none", "range"))
    span = np.ptp(units.z, axis=0)
    worth = movable / (movable.sum() * np.where(span > 0, span, np.inf)) if weights == "range" else 1.0 * movable
    return np.tile(worth, (len(units.z), 1))
