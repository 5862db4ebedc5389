"""A frontier for each group, and its gap to the frontier of all (O'Donnell, Rao and Battese 2008)."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pyfrontier.core.entry import entry_point
from pyfrontier.envelopment.technology import snapped
from pyfrontier.formula import Data
from pyfrontier.measures.model import Model
from pyfrontier.measures.scores import Scores
from pyfrontier.solvers import Solver


@entry_point
def metafrontier(
    formula: str,
    data: Data,
    *,
    group: str,
    rts: str = "vrs",
    orientation: str = "input",
    id: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Score each unit against all units (`efficiency`) and against its own group (`group_efficiency`).

    `gap_ratio`, the technology gap ratio, is at most 1 in either orientation, and 1 where the two frontiers touch.

    Parameters
    ----------
    group : str
        The column that names each unit's group.
    formula, data, rts, orientation, id, solver, n_jobs, progress
        As in `dea`.

    Examples
    --------
    >>> float(pf.metafrontier("y1 + y2 ~ x1 + x2", pf.load("schools"), group="program").gap_ratio.max())
    1.0
    """
    options, engine = {"group": group, "rts": rts, "orientation": orientation}, Solver(solver, n_jobs, progress)
    model = Model.of("metafrontier", formula, data, id, engine, options, roles=("bad", "fixed"), also=[group])
    scaled, pooled, (codes, labels) = model.radial(orientation), model.envelope(rts), model.groups(group)
    overall, within = pooled.farrell(model.z, scaled), np.empty(len(codes))
    for code in range(len(labels)):
        members = model.z[codes == code]
        within[codes == code] = replace(pooled, z=members).farrell(members, scaled)
    low, high = np.minimum(overall, within), np.maximum(overall, within)
    gap = snapped(np.divide(low, high, np.ones(len(low)), where=high > 0))
    columns = {"efficiency": overall, "group_efficiency": within, "gap_ratio": gap}
    means = pd.DataFrame(columns).groupby(codes).mean().set_axis(labels).assign(units=np.bincount(codes))
    named = columns | {"group": pd.Categorical.from_codes(codes, labels)}
    return Scores("Metafrontier", model, named, _tables={"Means by group": means})
