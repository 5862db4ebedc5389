"""Any measure against all the units of a frontier but the unit itself (Andersen and Petersen 1993)."""

import numpy as np

from pyfrontier.core.arrays import Columns, Floats, Rows
from pyfrontier.core.parallel import spread
from pyfrontier.measures.base import Measure
from pyfrontier.measures.specification import Specification
from pyfrontier.technology.base import Estimator, Points, Technology
from pyfrontier.technology.hull import Hull


def leave_one_out(spec: Specification, measure: Measure, scores: Floats) -> Floats:
    """From the units' ordinary scores."""
    points = spec.points(measure)

    def in_group(technology: Technology, rows: Rows) -> Columns:
        if spec.estimator.envelops:
            return {"scores": _omitted(technology, measure, points.take(rows), scores[rows].copy())}
        return {"scores": _refitted(spec.estimator, measure, points.take(rows))}

    return spec.gather(in_group)["scores"]


def _omitted(technology: Technology, measure: Measure, points: Points, scores: Floats) -> Floats:
    units = np.arange(len(scores))
    if measure.projects:  # the frontier does not move when a unit inside it goes
        units = np.flatnonzero(np.abs(scores - measure.on_frontier) < 1e-6)
    if isinstance(technology, Hull):
        units = np.intersect1d(units, technology.frame)
    if len(units):
        scores[units] = measure.scores(technology, points.take(units)._replace(without=units))
    return scores


def _refitted(estimator: Estimator, measure: Measure, points: Points) -> Floats:
    def without(unit: int) -> Floats:
        others = estimator.inside_loop().fit(np.delete(points.z, unit, axis=0))
        return measure.scores(others, points.take(slice(unit, unit + 1)))

    solver = estimator.solver
    return np.concatenate(spread(without, range(len(points.z)), solver.threads, "refits", solver.progress))
