"""Dynamic DEA: a chain of periods, each of which carries stocks over to the next."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.checks import check_choice, check_size
from pyfrontier.core.entry import call_text, entry_point
from pyfrontier.core.errors import DataError, OptionError
from pyfrontier.formula import Data, Design, Netputs, Units, Variable, as_table, bind, name_units
from pyfrontier.measures.network_sbm import NetworkSlacks
from pyfrontier.measures.panel import Panel
from pyfrontier.measures.periods import find_jump
from pyfrontier.models.network import Weights, check_slacks, kinds, stage_weights
from pyfrontier.results.network import DynamicScores, Group
from pyfrontier.solvers import Solver
from pyfrontier.technology.network import Linked, Network

KINDS = {"good": "output", "bad": "input", "free": "free", "fixed": "held"}  # of carry-overs, in a `Network`


@entry_point
def dynamic(
    formula: str,
    data: Data,
    *,
    id: str,
    time: str,
    carry: Mapping[str, str],
    rts: str = "vrs",
    orientation: str = "none",
    weights: Weights | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> DynamicScores:
    """Score units over all periods at once, where each period carries stocks over to the next: the dynamic SBM.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs" of a period, without the carry-overs. `bad(co2)` marks an undesirable output, and
        `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit and period, in any order. Every unit needs every period.
    id, time : str
        The columns that name each row's unit and period.
    carry : mapping from column to {"good", "bad", "free", "fixed"}
        What each row's period hands on to the next. A good carry-over, such as retained earnings, is scored as an
        output, and a bad one, such as bad debt, as an input. A free one is not scored, and a fixed one keeps the
        unit's own value. The peers of both periods must agree on each.
    rts : {"vrs", "crs", "drs", "irs"}
        Returns to scale in every period: variable, constant, non-increasing or non-decreasing.
    orientation : {"none", "input", "output"}
        Whose slacks count. Bad outputs count among the outputs.
    weights : list, or mapping from period to number, optional
        The importance of each period, equal by default. They are scaled to sum to 1.
    solver : {"auto", "gurobi", "highs"}
        "auto" runs compiled kernels, and checks each answer.
    n_jobs : int, optional
        Workers; by default one for each core. They never change a result.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in a long job.

    Returns
    -------
    DynamicScores
        A row for each unit. `efficiency` is the overall score, from 0 to 1. Period scores need not be unique, so
        `periods` gives the least and the greatest of each. `adjusted` also counts the free carry-overs.

    See Also
    --------
    network : Stages joined by links.
    malmquist : Productivity change, with each period on its own.

    References
    ----------
    Tone and Tsutsui (2010). Dynamic DEA: a slacks-based measure approach. Omega 38(3-4).

    Examples
    --------
    >>> plants = pf.load("plants")
    >>> fit = pf.dynamic("power + bad(co2) ~ fuel", plants, id="plant", time="year", carry={"capacity": "free"})
    >>> len(fit.efficiency), fit.periods.shape
    (24, (24, 10))
    """
    engine, table = Solver(solver, n_jobs, progress), as_table(data)
    _check_carry(carry)
    design = bind(formula, table, model="pf.dynamic", id=id, roles=("bad", "fixed"), also=[time, *carry])
    netputs = _with_carry_overs(design, carry).apply(table, [id, time])
    panel = Panel.of(netputs, id, time)
    _check_spacing(panel.periods, time)
    rows = _balanced_rows(panel, id, time)
    layout, z, free = _chain(netputs, rows, carry)
    check_size("This chain of periods", z.shape[1] * max(rows.size, z.shape[1]), "Take fewer periods.")
    check_slacks([netputs], layout, rts, orientation, engine)

    shares = stage_weights(weights, panel.periods.tolist(), "period")
    measure = NetworkSlacks.of(Linked.of(layout, z, rts, engine), orientation, shares)
    with netputs.naming_spread():
        group = Group(np.arange(len(z)), z, measure, measure.evaluate(z))

    labels = netputs.units.labels[rows[:, 0]]
    units, names = (
        Units(labels, labels, np.ones(len(z), bool)),
        [f"period{label}" for label in panel.periods.astype(str)],
    )
    facts = replace(netputs, design=design).facts() | {"Units": f"{len(z):,}", "Periods": f"{len(names):,}"}
    options = {"id": id, "time": time, "carry": dict(carry), "rts": rts, "orientation": orientation, "weights": weights}
    call = call_text("dynamic", formula, **options)
    return DynamicScores(call, "Dynamic slacks-based measure", facts, netputs, units, names, [group], _free=free)


def _check_carry(carry: Mapping[str, str]) -> None:
    if not isinstance(carry, Mapping):
        raise OptionError("carry maps each column that is carried over to its kind, as in {'stock': 'good'}.")
    for name, kind in carry.items():
        check_choice(f"carry[{name!r}]", kind, KINDS)


def _with_carry_overs(design: Design, carry: Mapping[str, str]) -> Design:
    """The design with the bad carry-overs among its inputs, and the others among its outputs."""
    if repeated := [name for name in carry if name in design.names]:
        raise OptionError(f"{repeated[0]!r} is both in the formula and in carry. Take it out of the formula.")
    bad = [Variable(name) for name, kind in carry.items() if kind == "bad"]
    others = [Variable(name) for name, kind in carry.items() if kind != "bad"]
    return replace(design, variables=(*bad, *design.variables, *others), m=design.m + len(bad))


def _check_spacing(periods: pd.Index, time: str) -> None:
    """Refuse a period that all units lack: a stock would pass over it unchanged."""
    if jump := find_jump(periods):
        raise DataError(
            f"Column {time!r} jumps from {jump[0]} to {jump[1]}, and a carry-over cannot cross a gap. Score each "
            "run of periods alone. If these periods do follow each other, make the column an ordered Categorical."
        )


def _balanced_rows(panel: Panel, id: str, time: str) -> Ints:
    """Units x periods: the rows of the netputs, with the units in the order in which they first appear."""
    rows = np.full((len(panel.units), len(panel.periods)), -1)
    rows[panel.unit, panel.period] = np.arange(len(panel.unit))
    if (lacking := (rows < 0).any(axis=1)).any():
        unit, period = np.argwhere(rows < 0)[0]
        raise DataError(
            f"Carry-overs need every unit in every period, and there are gaps for {name_units(panel.units[lacking])}: "
            f"{panel.units[unit]} has no complete row where {time!r} is {panel.periods[period]}. Fill the gaps, take "
            "fewer periods, or keep the complete units: drop the rows with missing values, and then use "
            f"data.groupby({id!r}).filter(lambda rows: len(rows) == {len(panel.periods)})."
        )
    return rows[pd.unique(panel.unit)]


def _chain(netputs: Netputs, rows: Ints, carry: Mapping[str, str]) -> tuple[Network, Floats, list[int]]:
    """The periods as stages, each unit's netputs in them, and the columns of the free carry-overs.

    A period has its own variables, and then what it takes over from the one before.
    """
    names = netputs.names
    own = [
        KINDS[carry[name]] if name in carry else kind for name, kind in zip(names, kinds(netputs.design), strict=True)
    ]
    carried = np.array([names.index(name) for name in carry], int)
    taken_over = ["held" if kind == "fixed" else "free" for kind in carry.values()]

    blocks = [netputs.z[rows[:, 0]]]
    for before, now in zip(rows.T, rows.T[1:], strict=False):
        blocks.append(np.c_[netputs.z[now], -netputs.z[before][:, carried]])
    widths = [block.shape[1] for block in blocks]
    starts = np.cumsum([0, *widths[:-1]])[:, None]
    kind = np.array(own + (own + taken_over) * (len(blocks) - 1))

    leaving, entering = starts + carried, starts + len(names) + np.arange(len(carried))
    links = np.c_[leaving[:-1].ravel(), entering[1:].ravel()]
    layout = Network(np.repeat(np.arange(len(blocks)), widths), kind, links[kind[links[:, 0]] != "held"])
    return layout, np.hstack(blocks), leaving[kind[leaving] == "free"].tolist()
