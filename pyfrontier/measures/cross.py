"""Cross-efficiency: every unit scored at every unit's multipliers."""

from dataclasses import dataclass, field

import numpy as np

from pyfrontier.core.arrays import Bools, Columns, Floats, Ints
from pyfrontier.core.errors import OptionError, SolverError
from pyfrontier.core.parallel import slices, spread
from pyfrontier.formula import Netputs
from pyfrontier.measures.base import Measure
from pyfrontier.measures.radial import ORIENTATIONS, check_scalable
from pyfrontier.measures.reference import Reference
from pyfrontier.technology.base import Points, Technology, snapped
from pyfrontier.technology.polyhedron import Polyhedron, convex


@dataclass(frozen=True, eq=False)
class PeerAppraisal(Measure):
    """The mean of a point's ratios of outputs to inputs at the multipliers of the technology's units."""

    goal: str
    _chosen: dict[Technology, Floats] = field(default_factory=dict)

    title = "Cross-efficiency"
    projects = False

    @property
    def costs(self) -> Bools:
        """The denominator of an appraisal: the inputs and the bad outputs."""
        return self.design.signs < 0

    def points(self, netputs: Netputs, reference: Reference) -> Points:
        for side in ORIENTATIONS:
            check_scalable(netputs, side)
        netputs.require_positive("Another unit's weights could make its cost zero. Use pf.dea.", self.costs)
        return Points(netputs.z)

    def evaluate(self, technology: Technology, points: Points) -> Columns:
        own = technology.farrell(points, self.costs)
        if technology not in self._chosen:  # the first points to be scored are the technology's own units
            self._chosen[technology] = _secondary_goal(convex(technology, self.title), own, self.costs, self.goal)
        (multipliers, raters), solver = _distinct(self._chosen[technology]), technology.solver

        def summed(rows: slice) -> Floats:
            return np.einsum("ik,k->i", _ratios(points.z[rows], self.costs, multipliers), raters.astype(float))

        sums = spread(summed, slices(len(own), 200_000 // len(raters)), solver.threads, "appraisals", solver.progress)
        mean = snapped(np.concatenate(sums) / raters.sum())
        return {"efficiency": mean, "own": own, "maverick": snapped(own / mean) - 1}

    def appraisals(self, technology: Technology) -> Floats:
        """The technology's units (rows) at each one's multipliers (columns)."""
        return snapped(_ratios(technology.z, self.costs, self._chosen[technology]))


def _secondary_goal(hull: Polyhedron, own: Floats, inputs: Bools, goal: str) -> Floats:
    """The multipliers that keep a unit's `own` score and, with v . (the others' inputs) = 1, give the others' outputs
    the highest value, or if aggressive the lowest.

    They are the multipliers of a radial program for the other units' mean, with one more column that holds the unit's
    own projection to a profit of zero.
    """
    if not (np.isfinite(own) & (own > 0)).all():
        raise OptionError("No multipliers within `ratios` fit these units. Widen the bounds.")
    z = hull.z
    others = (z.sum(axis=0) - z) / (len(z) - 1)
    # In whole-number data the goal itself can tie. A trace of each variable's spread settles that, whatever the order.
    variation = z.std(axis=0) / np.abs(z).mean(axis=0).clip(1e-300)
    rhs = (others if goal == "benevolent" else -others) * ~inputs + 1e-6 * np.abs(others) * variation
    multipliers, units = np.empty(z.shape), np.arange(len(z))
    for margin in (1e-11, 1e-9, 1e-7):  # no multipliers reach a score that was rounded up, so aim just below it
        columns = np.zeros((len(units), 2, z.shape[1] + 1))
        columns[:, 0, :-1] = -others[units] * inputs
        columns[:, 1, :-1] = -z[units] * np.where(inputs, own[units, None] * (1 - margin), 1.0)
        out = hull.program(
            rhs[units],
            Points(others[units]),
            columns=columns,
            objective=[-1, 0],
            free=[True, False],
            may_be_unbounded=True,
        )
        multipliers[units] = out.multipliers[:, :-1]
        units = units[np.isinf(out.objective)]
        if not len(units):
            return multipliers
    raise SolverError("No multipliers keep a unit's own score. Look for values far from the rest of their column.")


def _ratios(z: Floats, costs: Bools, multipliers: Floats) -> Floats:
    """Units x raters."""
    return (z[:, ~costs] @ multipliers[:, ~costs].T) / (-z[:, costs] @ multipliers[:, costs].T)


def _distinct(multipliers: Floats) -> tuple[Floats, Ints]:
    """Each set of relative multipliers once, and how many units chose it: all that face one facet choose the same."""
    mantissa, exponent = np.frexp(multipliers / multipliers.sum(axis=1, keepdims=True))
    _, first, raters = np.unique(np.c_[mantissa.round(10), exponent], axis=0, return_index=True, return_counts=True)
    return multipliers[first], raters
