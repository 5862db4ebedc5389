"""A screen for units that lie suspiciously far beyond the others."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.arrays import Floats
from pyfrontier.entry import entry_point
from pyfrontier.envelopment.specification import ORIENTATIONS
from pyfrontier.errors import check_between, check_count
from pyfrontier.formula import Data
from pyfrontier.measures.model import Model, Scores
from pyfrontier.measures.partial import expected_best, partial_scores
from pyfrontier.measures.radial import DEA
from pyfrontier.solvers import Solver

SUSPECTS = 0.05


@entry_point
def outliers(
    formula: str,
    data: Data,
    *,
    threshold: float = 1.5,
    m: int = 25,
    rts: str = "vrs",
    id: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Flag units whose data deserve a second look, because they would pull the frontier far out.

    Each score is the factor by which a unit beats a frontier of other units, in the orientation where it does so least,
    so that being the largest or the smallest is not enough. `super_efficiency` and `order_m` leave out the unit alone.
    Outliers can hide one another from DEA but hardly from order-m, so `unmasked` also leaves out the 5% of units with
    the highest `order_m`.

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
    order_m = _lead({side: partial_scores(model, side, partial(expected_best, m), True)["efficiency"] for side in fits})
    suspect = order_m >= np.sort(order_m)[-max(round(SUSPECTS * len(z)), 2)]
    unmasked = alone.copy()
    if not suspect.all():
        rest = replace(fits["input"].technology, z=z[~suspect])
        unmasked[suspect] = _lead({side: rest.farrell(z[suspect], fit.scaled) for side, fit in fits.items()})
    columns = {"unmasked": unmasked, "super_efficiency": alone, "order_m": order_m}
    flagged = pd.DataFrame(columns, model.units.units.labels)[unmasked > threshold].sort_values("unmasked", ascending=False)
    tables = {f"Flagged: {len(flagged):,} (inf: no mix of the other units is comparable)": flagged}
    return Scores("Outlier screen", model, columns | {"flagged": unmasked > threshold}, _tables=tables)


def _lead(scores: dict[str, np.ndarray]) -> Floats:
    """The lesser of the two Farrell scores, as factors that are above 1 beyond the frontier."""
    output = scores["output"]
    return np.minimum(scores["input"], np.divide(1, output, np.full(len(output), np.inf), where=output > 0))
