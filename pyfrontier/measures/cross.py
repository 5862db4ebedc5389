"""Cross-efficiency: every unit scored at every unit's prices (Sexton et al. 1986; Doyle and Green 1994)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.arrays import Bools, Floats
from pyfrontier.entry import entry_point
from pyfrontier.envelopment.hull import Hull
from pyfrontier.envelopment.specification import Ratios, check_bounds_fit
from pyfrontier.errors import check_choice, check_size
from pyfrontier.formula import Data
from pyfrontier.measures.model import Model, Scores, snapped
from pyfrontier.parallel import slices, spread
from pyfrontier.solvers import Solver


@entry_point
def cross_efficiency(
    formula: str,
    data: Data,
    *,
    goal: str = "benevolent",
    ratios: Ratios | None = None,
    id: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "CrossEfficiency":
    """Score each unit by its mean `efficiency` at all units' CRS multipliers, its `own` included.

    Parameters
    ----------
    goal : {"benevolent", "aggressive"}
        Among its optimal multipliers, each unit takes those that score the other units together highest, or lowest.
    formula, data, ratios, id, solver, n_jobs, progress
        As in `dea`. Inputs must be positive.

    Examples
    --------
    >>> pf.cross_efficiency("Energy + Length ~ OPEX + CAPEX", pf.load("electricity")).matrix.shape
    (89, 89)
    """
    check_choice("goal", goal, ("benevolent", "aggressive"))
    options = {"goal": goal, "ratios": ratios}
    model = Model.of("cross_efficiency", formula, data, id, Solver(solver, n_jobs, progress), options, roles=())
    inputs, n = model.appraisable(), len(model.z)
    hull = model.hull("crs", ratios)
    own = hull.farrell(model.z, inputs)
    check_bounds_fit(model.units, own, inputs)
    prices = _chosen_prices(hull, inputs, own, 1.0 if goal == "benevolent" else -1.0)
    sums = spread(partial(_summed, hull, prices), slices(n, 200_000 // n), model.solver.threads, "appraisals", progress)
    mean = snapped(np.concatenate(sums) / n)
    columns = {"efficiency": mean, "own": own, "maverick": snapped(own / mean) - 1}
    return CrossEfficiency("Cross-efficiency", model, columns, prices)


def _chosen_prices(hull: Hull, inputs: Bools, own: Floats, sign: float) -> Floats:
    """The prices that maximise sign * u . (the others' outputs), with v . (the others' inputs) = 1, and keep `own`.

    This is the dual: the prices of a radial program for the other units' mean, with one more column that holds the
    unit's own projection to a profit of zero.
    """
    z = hull.z
    others = (z.sum(axis=0) - z) / (len(z) - 1)
    projection = np.where(inputs, z * own[:, None] * (1 - 1e-11), z)  # a hair outside, so that rounding leaves some
    columns = np.zeros((len(z), 2, z.shape[1] + 1))
    columns[:, 0, :-1], columns[:, 1, :-1] = -others * inputs, -projection
    out = hull.program(sign * others * ~inputs, hull.size(others), own=columns, gain=[-1.0, 0.0], free=[True, False])
    return out.prices[:, :-1]


def _appraisals(z: Floats, m: int, prices: Floats) -> Floats:
    """Units x raters."""
    return (z[:, m:] @ prices[:, m:].T) / (-z[:, :m] @ prices[:, :m].T)


def _summed(hull: Hull, prices: Floats, units: slice) -> Floats:
    return _appraisals(hull.z[units], hull.m, prices).sum(axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class CrossEfficiency(Scores):
    """The result of `cross_efficiency`. `maverick` is how far, as a share, a unit's own score exceeds its mean."""

    _prices: Floats

    @property
    def matrix(self) -> pd.DataFrame:
        """Each unit's efficiency (rows) at each rater's multipliers (columns)."""
        units = self.netputs
        check_size(f"The cross-efficiency matrix of {len(units.z):,} units", len(units.z) ** 2, "Use .efficiency.")
        table = units.units.frame(snapped(_appraisals(units.z, units.m, self._prices)))
        return table.set_axis(units.units.labels, axis=1)
