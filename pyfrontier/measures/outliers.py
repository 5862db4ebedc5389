"""A screen for units that lie suspiciously far beyond the others."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.checks import check_between, check_count
from pyfrontier.core.entry import entry_point
from pyfrontier.envelopment.specification import ORIENTATIONS
from pyfrontier.formula import Data
from pyfrontier.measures.model import Model
from pyfrontier.measures.partial import expected_best, partial_scores
from pyfrontier.measures.radial import DEA
from pyfrontier.measures.scores import Scores
from pyfrontier.solvers import Solver

SUSPECTS = 0.05


@entry_point
def outliers(
    formula: str,
    data: Data,
    *,
    threshold: float = 1.5,
    m: int = 2,
    rts: str = "vrs",
    id: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Flag units whose data deserve a second look, because they would pull the frontier far out.

    `super_efficiency` is the factor by which a unit beats the other units' frontier, in the orientation where it does
    so least, so that being the largest or the smallest is not enough. A few outliers can hide one another from that,
    but hardly from order-m with a small m. So `unmasked` is the same factor once the 5% of units with the most extreme
    `order_m_input`, and likewise `order_m_output`, are left out together.

    Parameters
    ----------
    threshold : float
        A unit is `flagged` if `unmasked` is above it.
    m : int
        As in `order_m`.
    formula, data, rts, id, solver, n_jobs, progress
        As in `dea`.

    Examples
    --------
    >>> units = pf.simulate()
    >>> units.loc[7, "y"] *= 10
    >>> bool(pf.outliers("y ~ x1 + x2 + x3", units).flagged[7])
    True
    """
    check_between("threshold", threshold, 1, np.inf)
    check_count("m", m)
    options = {"threshold": threshold, "m": m, "rts": rts}
    model = Model.of("outliers", formula, data, id, Solver(solver, n_jobs, progress), options)
    model.units.require_units(10, "pf.outliers")
    fits, z = {side: DEA.of(model.units, rts, side, model.solver) for side in ORIENTATIONS}, model.z
    alone = _lead({side: fit.super_scores for side, fit in fits.items()})
    partials = {side: partial_scores(model, side, partial(expected_best, m), True)["efficiency"] for side in fits}
    suspect = _highest(partials["input"]) | _highest(-partials["output"])
    unmasked = alone.copy()
    if not suspect.all():
        rest = replace(fits["input"].technology, z=z[~suspect])
        unmasked[suspect] = _lead({side: rest.farrell(z[suspect], fit.scaled) for side, fit in fits.items()})
    columns = {"unmasked": unmasked, "super_efficiency": alone, **{f"order_m_{side}": partials[side] for side in fits}}
    flagged = pd.DataFrame(columns, model.units.units.labels)[unmasked > threshold].sort_values(
        "unmasked", ascending=False
    )
    tables = {f"Flagged: {len(flagged):,} (inf: no mix of the other units is comparable)": flagged}
    return Scores("Outlier screen", model, columns | {"flagged": unmasked > threshold}, _tables=tables)


def _highest(scores: np.ndarray) -> Bools:
    """The suspects among the units that have some other to be compared with."""
    finite = np.where(np.isfinite(scores), scores, -np.inf)
    return np.isfinite(scores) & (finite >= np.sort(finite)[-max(round(SUSPECTS * len(scores)), 2)])


def _lead(scores: dict[str, np.ndarray]) -> Floats:
    """The lesser of the two Farrell scores, as factors that are above 1 beyond the frontier."""
    output = scores["output"]
    return np.minimum(scores["input"], np.divide(1, output, np.full(len(output), np.inf), where=output > 0))
