"""Cross-efficiency: every unit scored at every unit's prices (Sexton et al. 1986; Doyle and Green 1994)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.checks import check_choice, check_size
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import SolverError
from pyfrontier.core.parallel import slices, spread
from pyfrontier.envelopment.hull import Hull
from pyfrontier.envelopment.specification import Ratios, check_bounds_fit
from pyfrontier.envelopment.technology import snapped
from pyfrontier.formula import Data
from pyfrontier.measures.model import Model
from pyfrontier.measures.scores import Scores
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
    distinct, raters = _distinct(prices)
    pieces = slices(n, 200_000 // len(raters))
    sums = spread(partial(_summed, hull, distinct, raters), pieces, model.solver.threads, "appraisals", progress)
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
    # In whole-number data the goal itself can tie. A trace of each variable's spread settles that, whatever the order.
    variation = z.std(axis=0) / np.abs(z).mean(axis=0).clip(1e-300)
    goal = sign * others * ~inputs + 1e-6 * np.abs(others) * variation
    prices, units = np.empty(z.shape), np.arange(len(z))
    for give in (1e-11, 1e-9, 1e-7):  # no prices reach a score that was rounded up, so aim a hair below it
        columns = np.zeros((len(units), 2, z.shape[1] + 1))
        columns[:, 0, :-1] = -others[units] * inputs
        columns[:, 1, :-1] = -z[units] * np.where(inputs, own[units, None] * (1 - give), 1.0)
        point, size = goal[units], hull.size(others[units])
        out = hull.program(point, size, own=columns, gain=[-1.0, 0.0], free=[True, False])
        prices[units] = out.multipliers[:, :-1]
        if not len(units := units[np.isinf(out.objective)]):
            return prices
    raise SolverError("No multipliers keep a unit's own score. Look for values far from the rest of their column.")


def _appraisals(z: Floats, m: int, prices: Floats) -> Floats:
    """Units x raters."""
    return (z[:, m:] @ prices[:, m:].T) / (-z[:, :m] @ prices[:, :m].T)


def _distinct(prices: Floats) -> tuple[Floats, Ints]:
    """Each set of relative prices once, and how many units chose it: all that face one facet choose the same."""
    mantissa, exponent = np.frexp(prices / prices.sum(axis=1, keepdims=True))
    _, first, raters = np.unique(np.c_[mantissa.round(10), exponent], axis=0, return_index=True, return_counts=True)
    return prices[first], raters


def _summed(hull: Hull, prices: Floats, raters: Ints, units: slice) -> Floats:
    return np.einsum("ik,k->i", _appraisals(hull.z[units], hull.m, prices), raters.astype(float))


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
