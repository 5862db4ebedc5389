"""What the radial program tells besides the score: multipliers, scale efficiency and returns to scale."""

from dataclasses import replace

import numpy as np

from pyfrontier.core.arrays import Columns, Floats, Rows
from pyfrontier.core.errors import UnavailableError
from pyfrontier.measures.radial import Oriented
from pyfrontier.measures.specification import Specification
from pyfrontier.technology.base import ON_FRONTIER, Points, Technology
from pyfrontier.technology.hull import Convex

RETURNS = ["increasing", "constant", "decreasing"]


def radial_solution(spec: Specification, measure: Oriented) -> Columns:
    """Each unit's "scores", its "multipliers", and the "total" of its peers' weights."""

    def solve(technology: Technology, rows: Rows) -> Columns:
        out = measure.solve(technology, Points(spec.netputs.z[rows]))
        scores = technology.as_farrell(out.objective, measure.scaled)
        total = out.weights.sum(axis=1, where=out.peers >= 0)  # a trade-off has a weight too, but is no peer
        return {"scores": scores, "multipliers": out.multipliers, "total": total}

    return spec.gather(solve)


def scale_analysis(spec: Specification, measure: Oriented, scores: Floats) -> Columns:
    """Each unit's "scale_efficiency", and its "returns" as a position in RETURNS, or -1 if it has none."""
    estimator = spec.estimator
    if not isinstance(estimator, Convex):
        raise UnavailableError(f"{estimator.name} has no scale efficiency. Use pf.dea with rts='vrs'.")
    constant, variable = (replace(spec, estimator=replace(estimator, rts=rts)) for rts in ("crs", "vrs"))
    crs = radial_solution(constant, measure)
    measure.check_bounds(spec.netputs, crs["scores"])
    vrs = scores if estimator.rts == "vrs" else variable.evaluate(measure)["efficiency"]
    with np.errstate(invalid="ignore"):  # undefined where both are infinite
        ratio = crs["scores"] / vrs if measure.orientation == "input" else vrs / crs["scores"]
    ratio = np.where(ratio > 1 - ON_FRONTIER, 1.0, ratio)
    # Banker, Chang and Cooper (1996): where scale is not optimal, any CRS solution's weights tell which way.
    returns = np.select([np.isnan(ratio), ratio == 1, crs["total"] < 1], [-1, 1, 0], default=2)
    return {"scale_efficiency": ratio, "returns": returns}
