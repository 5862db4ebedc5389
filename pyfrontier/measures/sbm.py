"""Tone's slacks-based measure (2001) and its super-efficiency (2002)."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.checks import check_choice
from pyfrontier.core.entry import entry_point
from pyfrontier.envelopment.fit import reasons, warn_of_infinite
from pyfrontier.envelopment.hull import Benchmarks, Hull, Rows
from pyfrontier.envelopment.technology import snapped
from pyfrontier.formula import Data
from pyfrontier.measures.model import Model
from pyfrontier.measures.scores import BenchmarkedScores
from pyfrontier.solvers import Solver


@entry_point
def sbm(
    formula: str,
    data: Data,
    *,
    rts: str = "vrs",
    orientation: str = "none",
    id: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "SBM":
    """Score units by their slacks as shares of their own values: from 0 to 1 in every orientation.

    Parameters
    ----------
    orientation : {"none", "input", "output"}
        Whose slacks count.
    formula, data, rts, id, solver, n_jobs, progress
        As in `dea`, for a convex `rts`. The outputs that count must be positive.

    Examples
    --------
    >>> fit = pf.sbm("Energy + Length + Customers ~ OPEX + CAPEX", pf.load("electricity"))
    >>> round(float(fit.efficiency[0]), 4)
    0.5987
    """
    check_choice("orientation", orientation, ("none", "input", "output"))
    options = {"rts": rts, "orientation": orientation}
    model = Model.of("sbm", formula, data, id, Solver(solver, n_jobs, progress), options)
    counted = model.proportional(orientation)
    hull = model.hull(rts)
    scores, slack = _solve(hull, counted, np.arange(len(model.z)), leave_out=False)
    find = partial(_benchmarks, hull, slack, ~model.units.design.has_role("fixed"))
    return SBM("Slacks-based measure", model, {"efficiency": scores}, find, hull, counted)


def _solve(hull: Hull, counted: Bools, units: Ints, leave_out: bool) -> tuple[Floats, Floats]:
    """Minimise (1 - mean input share) / (1 + mean output share), where each counted variable improves by its share.

    Multiplying through by t = 1 / denominator makes this linear (Charnes and Cooper). For super-efficiency the unit is
    left out and the variables worsen, which is the same program with the shares' signs turned.
    """
    z, columns, sign = hull.z[units], np.flatnonzero(counted), -1.0 if leave_out else 1.0
    count, is_input = len(z), columns < hull.m
    own = np.zeros((count, 1 + len(columns), z.shape[1] + 1))  # t, then t times each share
    own[:, 0, :-1], own[:, 0, -1] = -z, -1.0
    own[:, 1 + np.arange(len(columns)), columns] = -sign * np.abs(z[:, columns])
    numerator = np.c_[np.ones(count), -sign * is_input * (z[:, columns] != 0) / max(is_input.sum(), 1)]
    denominator = np.tile(np.r_[1.0, sign * ~is_input / max((~is_input).sum(), 1)], (count, 1))
    is_one = Rows(np.zeros((1, z.shape[1])), denominator[:, :, None], np.ones((count, 1)), np.ones((count, 1)), True)
    out = hull.program(
        0 * z, hull.size(z), total=0.0, own=own, gain=-numerator, rows=is_one, without=units if leave_out else None
    )
    slack = np.zeros(z.shape)
    slack[:, columns] = out.variables[:, 1:] * np.abs(z[:, columns]) / np.maximum(out.variables[:, :1], 1e-200)
    return snapped(0.0 - out.objective), slack


def _benchmarks(hull: Hull, slack: Floats, movable: Bools) -> Benchmarks:
    """The scored slacks, and then whatever slack is left on the side that was not scored."""
    size = hull.size(hull.z)
    slack = size * snapped(slack / size, to=0.0)
    rest = hull.benchmarks(hull.z + slack, movable / size, hull.size(hull.z + slack))
    return rest._replace(slack=slack + rest.slack)


@dataclass(frozen=True, eq=False, repr=False)
class SBM(BenchmarkedScores):
    """The result of `sbm`."""

    _hull: Hull
    _counted: Bools

    @property
    def super_efficiency(self) -> pd.Series:
        """At least 1 for an efficient unit, measured against the others; the ordinary score for the rest."""
        unmatched = np.isinf(self._super), "the other units cannot match it by changing only what is scored"
        warn_of_infinite(reasons(self.netputs, unmatched))
        return self.netputs.units.series(self._super, "super_efficiency")

    @cached_property
    def _super(self) -> Floats:
        scores = self._columns["efficiency"].copy()
        if len(units := np.intersect1d(np.flatnonzero(scores == 1), self._hull.frame)):
            scores[units] = _solve(self._hull, self._counted, units, leave_out=True)[0]
        return scores
