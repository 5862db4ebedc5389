"""Productivity change in a panel: the Malmquist index and the Luenberger indicator."""

from typing import Any

import pandas as pd

from pyfrontier.core.checks import check_choice
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import DataError
from pyfrontier.formula import Data
from pyfrontier.measures.base import Measure
from pyfrontier.measures.choice import choose_measure
from pyfrontier.measures.directional import Direction, Directional
from pyfrontier.measures.panel import Panel
from pyfrontier.measures.periods import warn_of_jump
from pyfrontier.measures.productivity import REFERENCES, Change
from pyfrontier.measures.specification import Specification, specify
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
    reference: str | None = None,
    measure: str | None = None,
    rts: str | None = None,
    orientation: str | None = None,
    direction: Direction | None = None,
    frontier: str = "dea",
    disposal: str = "inequality",
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Productivity:
    """Measure productivity change between adjacent periods by a Malmquist index.

    With `bad()` outputs the default is the global Malmquist-Luenberger index.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit and period. The panel may be unbalanced and in any order.
    id, time : str
        The columns that name each row's unit and period.
    reference : {"adjacent", "global", "sequential", "biennial"}, optional
        Which units span the frontiers: each of the two periods, all periods together, each period with all earlier
        ones, or the two periods together. Under "global" and "biennial" every pair has a value. By default
        "adjacent", and with `bad()` "global".
    measure : {"radial", "ddf", "sbm"}, optional
        Efficiency is Farrell's, 1 / (1 + the directional distance), or Tone's. By default "radial", and with `bad()`
        "ddf", which credits a fall in bad outputs.
    rts : {"crs", "vrs", "drs", "irs", "fdh"}, optional
        Returns to scale, or the free disposal hull. By default "crs", under which alone the change is one of total
        factor productivity; with OCEM, "vrs".
    orientation : {"output", "input", "none"}, optional
        The side that moves, or with "none" both. By default "output", and for "sbm" "none".
    direction : str, mapping or DataFrame, optional
        For "ddf", a direction in place of the unit's own values on that side: "mean", a mapping from variable to
        amount, or a table with a row for each unit and period.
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
        For each unit and pair of periods, `malmquist` = `efficiency_change` x `technical_change`. Above 1 is growth.
        Under "crs", `efficiency_change` = `pure_efficiency_change` x `scale_change`. Under "vrs", the index under CRS
        is `tfp_change` = `malmquist` x `scale_change`, as in Ray and Desli. `by_period`, `by_unit` and `mean` are
        geometric means, and `cumulative` chains each unit's changes.

    References
    ----------
    Fare, Grosskopf, Norris and Zhang (1994). Productivity growth, technical progress, and efficiency change in
    industrialized countries. American Economic Review 84(1). The comment by Ray and Desli (1997) is in 87(5).

    Chung, Fare and Grosskopf (1997). Productivity and undesirable outputs: a directional distance function approach.
    Journal of Environmental Management 51(3).

    Pastor and Lovell (2005). A global Malmquist productivity index. Economics Letters 88(2).

    Oh (2010). A global Malmquist-Luenberger productivity index. Journal of Productivity Analysis 34(3).

    Examples
    --------
    >>> result = pf.malmquist("PROD ~ AREA + LABOR", pf.load("rice"), id="FMERCODE", time="YEARDUM")
    >>> list(result.to_frame())[:6]
    ['unit', 'from', 'to', 'malmquist', 'efficiency_change', 'technical_change']
    """
    options: dict[str, Any] = {"id": id, "time": time, "rts": _rts(rts, frontier), "frontier": frontier}
    engine = Solver(solver, n_jobs, progress)
    spec = specify("malmquist", formula, data, id, engine, options | {"disposal": disposal}, also=[id, time])
    has_bad = spec.design.has_role("bad").any()
    if reference is None:
        reference = "global" if has_bad else "adjacent"
    if measure is None:
        measure = "ddf" if has_bad or direction is not None else "radial"
    if orientation is None:
        orientation = "none" if measure == "sbm" else "output"
    chosen = choose_measure(spec, measure, orientation, direction, time)
    spec = spec.showing(reference=reference, measure=measure, orientation=orientation, direction=_shown(direction))
    return _productivity(spec, "malmquist", Panel.of(spec.netputs, id, time), chosen, reference)


@entry_point
def luenberger(
    formula: str,
    data: Data,
    *,
    id: str,
    time: str,
    direction: Direction = "both",
    reference: str = "adjacent",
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
    reference : {"adjacent", "global", "sequential", "biennial"}
        Which units span the frontiers: each of the two periods, all periods together, each period with all earlier
        ones, or the two periods together. Under "global" and "biennial" every pair has a value.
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
    options: dict[str, Any] = {"id": id, "time": time, "direction": _shown(direction), "reference": reference}
    options |= {"rts": _rts(rts, frontier), "frontier": frontier, "disposal": disposal}
    spec = specify("luenberger", formula, data, id, Solver(solver, n_jobs, progress), options, also=[id, time])
    measure = Directional(spec.design, direction, time)
    return _productivity(spec, "luenberger", Panel.of(spec.netputs, id, time), measure, reference)


def _productivity(spec: Specification, name: str, panel: Panel, measure: Measure, reference: str) -> Productivity:
    check_choice("reference", reference, REFERENCES)
    if not panel.ends.size:
        raise DataError(
            f"No unit in {spec.design.id!r} appears in two adjacent periods of {panel.periods.name!r}, so there is no "
            "change to measure. Check both columns, or score a single period with pf.dea."
        )
    warn_of_jump(panel.periods)
    change = Change(name, panel, measure, reference, with_scale=name == "malmquist" and _has_scale(spec))
    points = spec.points(measure)
    with spec.netputs.naming_spread():
        return Productivity(spec, change, points, pd.DataFrame(change.parts(spec.estimator, points)))


def _has_scale(spec: Specification) -> bool:
    """Whether the technology is one of CRS or VRS, and the data allow the other too."""
    if not isinstance(spec.estimator, Convex) or spec.estimator.rts not in ("crs", "vrs"):
        return False
    values = spec.netputs.values
    return bool((values >= 0).all() and values[:, : spec.design.m].any(axis=1).all())


def _rts(given: str | None, frontier: str) -> str:
    if given is not None:
        return given
    return "vrs" if frontier == "ocem" else "crs"


def _shown(direction: Direction | None) -> str | None:
    return direction if direction is None or isinstance(direction, str) else "given"
