"""A screen for units that lie suspiciously far beyond the others."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Columns, Floats, Ints
from pyfrontier.core.checks import check_between, check_count
from pyfrontier.core.entry import entry_point
from pyfrontier.formula import Data, Netputs
from pyfrontier.measures.base import Measure
from pyfrontier.measures.partial import Partial, expected_best
from pyfrontier.measures.radial import ORIENTATIONS, Radial, check_scalable
from pyfrontier.measures.reference import Reference
from pyfrontier.measures.specification import Specification, specify
from pyfrontier.measures.super_efficiency import leave_one_out
from pyfrontier.report import unit_plots
from pyfrontier.results.scores import Scores
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Points, Technology

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SUSPECTS = 0.05


class Lead(Measure):
    """The lesser of the two Farrell scores, each as a factor that is above 1 beyond the frontier."""

    title = "Outlier screen"
    name = "super_efficiency"
    higher_is_better = True
    projects = False

    def points(self, netputs: Netputs, reference: Reference) -> Points:
        for side in ORIENTATIONS:
            check_scalable(netputs, side)
        return Points(netputs.z)

    def evaluate(self, technology: Technology, points: Points) -> Columns:
        return {self.name: _lead(*(technology.farrell(points, self.design.side(side)) for side in ORIENTATIONS))}

    def explain(self, netputs: Netputs, scores: Floats) -> list[str]:
        return []  # the table of flagged units says what infinity means


@entry_point
def outliers(
    formula: str,
    data: Data,
    *,
    threshold: float = 1.5,
    m: int = 2,
    rts: str = "vrs",
    id: str | None = None,
    by: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Scores:
    """Flag units whose data deserve a second look, because they would pull the frontier far out.

    A few outliers can hide one another from super-efficiency, but hardly from order-m with a small m. So the 5% of
    units with the most extreme order-m scores in each orientation are also left out together.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit.
    threshold : float
        A unit is `flagged` if `super_efficiency` is above it, or if `unmasked` is and other such units hide it.
    m : int
        The number of units that order-m draws.
    rts : {"vrs", "crs", "drs", "irs", "fdh"}
        Returns to scale: variable, constant, non-increasing or non-decreasing; or the free disposal hull.
    id : str, optional
        The column that labels the units; by default the index does.
    by : str, optional
        A column, such as the year, with a frontier of its own for each value.
    solver : {"auto", "gurobi", "highs"}
        "auto" runs compiled kernels, and checks each answer.
    n_jobs : int, optional
        Workers; by default one for each core. They never change a result.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in a long job.

    Returns
    -------
    Scores
        `super_efficiency` is the factor by which a unit beats the other units' frontier, in the orientation where it
        does so least, so that being the largest or the smallest is not enough. `unmasked` is the same factor once the
        units with the most extreme `order_m_input` and `order_m_output` are left out together. `hidden_by` names the
        units that hide a flagged unit, which may then look inefficient in `pf.dea`.

    References
    ----------
    Simar (2003). Detecting outliers in frontier models: a simple approach. Journal of Productivity Analysis 20(3).

    Examples
    --------
    >>> units = pf.simulate()
    >>> units.loc[7, "y"] *= 10
    >>> bool(pf.outliers("y ~ x1 + x2 + x3", units).flagged[7])
    True
    """
    check_between("threshold", threshold, 1, np.inf)
    check_count("m", m)
    options = {"threshold": threshold, "m": m, "rts": rts, "by": by}
    spec = specify("outliers", formula, data, id, Solver(solver, n_jobs, progress), options)
    spec.require_units(10, "pf.outliers")
    radial = [Radial(spec.design, side) for side in ORIENTATIONS]
    alone = _lead(*(leave_one_out(spec, measure, spec.evaluate(measure)["efficiency"]) for measure in radial))
    columns = spec.gather(lambda technology, rows: _screen(spec, technology, alone[rows], m))
    flagged = columns["unmasked"] > threshold
    columns["hidden_by"] = _hiders(spec, flagged, hidden=flagged & (alone <= threshold))
    flagged &= (alone > threshold) | (columns["hidden_by"] != "")
    table = pd.DataFrame(columns, spec.netputs.units.labels)[flagged].sort_values("unmasked", ascending=False)
    tables = {f"Flagged: {len(table):,} (inf: no mix of the other units is comparable)": table}
    return OutlierScreen(spec, Lead(spec.design), columns | {"flagged": flagged}, tables, threshold)


@dataclass(frozen=True, eq=False, repr=False)
class OutlierScreen(Scores):
    """Scores with the `threshold` that flags a unit."""

    threshold: float = np.inf

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the units from the most suspect down, with the threshold and the names of those flagged."""
        table = pd.DataFrame(self._evaluation, self._spec.netputs.units.labels).sort_values("unmasked", ascending=False)
        place = pd.Series(np.arange(1, len(table) + 1), table.index, name="units, from the most suspect down")
        lead = table["unmasked"].rename("factor by which a unit beats the others")
        infinite = f" ({np.isinf(lead).sum()} infinite, not shown)" if np.isinf(lead).any() else ""
        ax = unit_plots.against(place, lead, None, self._measure.title + infinite, ax)
        ax.set_xscale("log")  # which gives the first few units room for their names
        unit_plots.threshold(ax, self.threshold, f"threshold {self.threshold:g}", "y")
        unit_plots.name_points(ax, place[table["flagged"]], lead[table["flagged"]])
        return ax


def _screen(spec: Specification, technology: Technology, alone: Floats, m: int) -> Columns:
    z, order_m = technology.z, {}
    for side in ORIENTATIONS:
        measure = Partial(spec.design, side, partial(expected_best, m))
        order_m[f"order_m_{side}"] = measure.scores(technology, Points(z, without=np.arange(len(z))))
    suspect, unmasked = _highest(order_m["order_m_input"]) | _highest(-order_m["order_m_output"]), alone.copy()
    if suspect.any() and not suspect.all():
        unmasked[suspect] = Lead(spec.design).scores(spec.estimator.fit(z[~suspect]), Points(z[suspect]))
    return {"unmasked": unmasked, "super_efficiency": alone, **order_m}


def _hiders(spec: Specification, flagged: Bools, hidden: Bools) -> np.ndarray:
    """For each hidden unit, the labels of the flagged units among its peers when it is left out itself."""
    labels, text = spec.netputs.units.labels, np.full(len(flagged), "", object)
    for rows, technology in zip(spec.reference.members, spec.technologies, strict=True):
        if not len(units := np.flatnonzero(hidden[rows])):
            continue
        points = Points(technology.z[units], without=units)
        peers = np.hstack([_radial_peers(technology, Radial(spec.design, side), points) for side in ORIENTATIONS])
        for unit, found in zip(rows[units], peers, strict=True):
            others = np.unique(rows[found[found >= 0]])
            text[unit] = ", ".join(map(str, labels[others[flagged[others]]]))
    return text


def _radial_peers(technology: Technology, measure: Radial, points: Points) -> Ints:
    projection = points._replace(z=measure.evaluate(technology, points)["projection"])
    found = technology.benchmarks(projection, np.zeros(points.z.shape))
    return np.where(np.isnan(found.slack[:, :1]), -1, found.peers)


def _highest(scores: Floats) -> Bools:
    """The suspects among the units that have some other to be compared with."""
    finite = np.where(np.isfinite(scores), scores, -np.inf)
    return np.isfinite(scores) & (finite >= np.sort(finite)[-max(round(SUSPECTS * len(scores)), 2)])


def _lead(by_input: Floats, by_output: Floats) -> Floats:
    return np.minimum(by_input, np.divide(1, by_output, np.full(len(by_output), np.inf), where=by_output > 0))
