"""Productivity change in a panel: the Malmquist index and the Luenberger indicator."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Columns, Floats
from pyfrontier.core.entry import entry_point
from pyfrontier.formula import Data
from pyfrontier.measures.directional import Direction, Directional
from pyfrontier.measures.panel import Panel
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.specification import specify
from pyfrontier.results.productivity import Productivity
from pyfrontier.solvers import Solver
from pyfrontier.technology.hull import Convex


@entry_point
def malmquist(
    formula: str,
    data: Data,
    *,
    id: str,
    time: str,
    rts: str | None = None,
    orientation: str = "output",
    frontier: str = "dea",
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Productivity:
    """Measure productivity change between adjacent periods by the Malmquist index.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `fixed(land)` marks what a unit cannot change.
    data : DataFrame
        One row for each unit and period. The panel may be unbalanced and in any order.
    id, time : str
        The columns that name each row's unit and period.
    rts : {"crs", "vrs", "drs", "irs", "fdh"}, optional
        Returns to scale, or the free disposal hull. By default "crs", under which alone the change is one of total
        factor productivity; with OCEM, "vrs".
    orientation : {"input", "output"}
        Whether inputs shrink or outputs grow.
    frontier : {"dea", "ocem"}
        The estimator of the frontier. OCEM has variable returns to scale.
    solver : {"auto", "gurobi", "highs"}
        "auto" runs compiled kernels, and checks each answer.
    n_jobs : int, optional
        Workers; by default one for each core. They never change a result.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in a long job.

    Returns
    -------
    Productivity
        For each unit and pair of periods, `malmquist` = `efficiency_change` x `technical_change`. Above 1 is growth.
        Under "crs", efficiency change is split further into `pure_efficiency_change` x `scale_change`. `by_period`,
        `by_unit` and `mean` are geometric means.

    References
    ----------
    Fare, Grosskopf, Norris and Zhang (1994). Productivity growth, technical progress, and efficiency change in
    industrialized countries. American Economic Review 84(1).

    Examples
    --------
    >>> result = pf.malmquist("PROD ~ AREA + LABOR", pf.load("rice"), id="FMERCODE", time="YEARDUM")
    >>> list(result.to_frame())[:6]
    ['unit', 'from', 'to', 'malmquist', 'efficiency_change', 'technical_change']
    """
    options = {"id": id, "time": time, "rts": _rts(rts, frontier), "orientation": orientation, "frontier": frontier}
    engine = Solver(solver, n_jobs, progress)
    spec = specify("malmquist", formula, data, id, engine, options, roles=["fixed"], also=[id, time])
    panel, measure = Panel.of(spec.netputs, id, time), Radial(spec.design, orientation)
    parts = _decomposed("malmquist", _log_distances(measure, panel.cross_period(spec, measure)))
    if isinstance(spec.estimator, Convex) and spec.estimator.rts == "crs":
        variable = replace(spec, estimator=replace(spec.estimator, rts="vrs"))
        before, after = _log_distances(measure, panel.own_period(variable, measure))
        parts |= {"pure_efficiency_change": before - after, "scale_change": parts["efficiency_change"] - before + after}
    return Productivity("Malmquist productivity index", spec, panel, pd.DataFrame(parts), True)


@entry_point
def luenberger(
    formula: str,
    data: Data,
    *,
    id: str,
    time: str,
    direction: Direction = "both",
    rts: str | None = None,
    frontier: str = "dea",
    disposal: str = "inequality",
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Productivity:
    """Measure productivity change between adjacent periods by the Luenberger indicator.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit and period. The panel may be unbalanced and in any order.
    id, time : str
        The columns that name each row's unit and period.
    direction : str, mapping or DataFrame
        "input", "output" or "both" (the unit's own values), "ones", "mean" (of absolute values), a mapping from
        variable to amount, or a table with a row for each unit and period.
    rts : {"crs", "vrs", "drs", "irs", "fdh"}, optional
        Returns to scale, or the free disposal hull. By default "crs", under which alone the change is one of total
        factor productivity; with OCEM, "vrs".
    frontier : {"dea", "ocem"}
        The estimator of the frontier. OCEM has variable returns to scale.
    disposal : {"inequality", "weak"}
        Of `bad()` outputs. Under the inequality, emitting more never improves a score. "weak" is the equality of
        much published work, under which it can.
    solver : {"auto", "gurobi", "highs"}
        "auto" runs compiled kernels, and checks each answer.
    n_jobs : int, optional
        Workers; by default one for each core. They never change a result.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in a long job.

    Returns
    -------
    Productivity
        For each unit and pair of periods, `luenberger` = `efficiency_change` + `technical_change`. Above 0 is growth.
        `by_period`, `by_unit` and `mean` are arithmetic means.

    References
    ----------
    Chambers, Fare and Grosskopf (1996). Productivity growth in APEC countries. Pacific Economic Review 1(3).

    Examples
    --------
    >>> len(pf.luenberger("PROD ~ AREA + LABOR", pf.load("rice"), id="FMERCODE", time="YEARDUM").to_frame())
    301
    """
    shown = direction if isinstance(direction, str) else "given"
    options = {
        "id": id,
        "time": time,
        "direction": shown,
        "rts": _rts(rts, frontier),
        "frontier": frontier,
        "disposal": disposal,
    }
    spec = specify("luenberger", formula, data, id, Solver(solver, n_jobs, progress), options, also=[id, time])
    panel = Panel.of(spec.netputs, id, time)
    parts = _decomposed("luenberger", panel.cross_period(spec, Directional(spec.design, direction, time)))
    return Productivity("Luenberger productivity indicator", spec, panel, pd.DataFrame(parts), False)


def _rts(given: str | None, frontier: str) -> str:
    if given is not None:
        return given
    return "vrs" if frontier == "ocem" else "crs"


def _log_distances(measure: Radial, scores: Floats) -> Floats:
    """Positive inside the frontier, like a directional distance: in logs, Malmquist's index is Luenberger's sum."""
    return np.log(measure.shephard(np.where(np.isfinite(scores) & (scores > 0), scores, np.nan)))


def _decomposed(name: str, distances: Floats) -> Columns:
    (d00, d01), (d10, d11) = np.where(np.isfinite(distances), distances, np.nan)  # frontier, then data
    catching_up, shift = d00 - d11, ((d11 - d01) + (d10 - d00)) / 2
    return {name: catching_up + shift, "efficiency_change": catching_up, "technical_change": shift}
