"""Cost, revenue and profit efficiency, each split into a technical and an allocative part."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import OptionError
from pyfrontier.envelopment.hull import Benchmarks, Hull
from pyfrontier.envelopment.technology import snapped
from pyfrontier.formula import Data
from pyfrontier.measures.amounts import columns_named, per_variable
from pyfrontier.measures.model import Model
from pyfrontier.measures.scores import BenchmarkedScores
from pyfrontier.solvers import Solver

Prices = Mapping[str, float | str]


@entry_point
def cost_efficiency(
    formula: str,
    data: Data,
    *,
    prices: Prices,
    rts: str = "vrs",
    id: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> BenchmarkedScores:
    """The least cost of each unit's outputs over its actual cost: `efficiency` = `technical` x `allocative` <= 1.

    Parameters
    ----------
    prices : mapping
        From each input to the column that holds its price, or to one price for all units.
    formula, data, rts, id, solver, n_jobs, progress
        As in `dea`, for a convex `rts`.

    Returns
    -------
    BenchmarkedScores
        `targets` are the cheapest quantities. A negative slack means that the unit should use more of that input.

    Examples
    --------
    >>> fit = pf.cost_efficiency("PROD ~ AREA + LABOR", pf.load("rice"), prices={"AREA": "AREAP", "LABOR": "LABORP"})
    >>> list(fit.to_frame())
    ['efficiency', 'technical', 'allocative', 'cost', 'best_cost']
    """
    return _farrell("cost", "input", formula, data, prices, rts, id, Solver(solver, n_jobs, progress))


@entry_point
def revenue_efficiency(
    formula: str,
    data: Data,
    *,
    prices: Prices,
    rts: str = "vrs",
    id: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> BenchmarkedScores:
    """The most revenue from each unit's inputs over its actual revenue: `efficiency` = `technical` x `allocative` >= 1.

    The arguments are those of `cost_efficiency`, with a price for each output.

    Examples
    --------
    >>> fit = pf.revenue_efficiency("PROD ~ AREA + LABOR", pf.load("rice"), prices={"PROD": "PRICE"})
    >>> float(fit.allocative.max())
    1.0
    """
    return _farrell("revenue", "output", formula, data, prices, rts, id, Solver(solver, n_jobs, progress))


@entry_point
def profit_efficiency(
    formula: str,
    data: Data,
    *,
    prices: Prices,
    rts: str = "vrs",
    id: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> BenchmarkedScores:
    """Profit forgone, over revenue plus cost: `inefficiency` = `technical` + `allocative` >= 0.

    This is the Nerlovian measure of Chambers, Chung and Fare (1998), which is defined for units that make a loss. The
    arguments are those of `cost_efficiency`, with a price for each variable, and an `rts` of "vrs" or "drs".

    Examples
    --------
    >>> fit = pf.profit_efficiency("PROD ~ LABOR", pf.load("rice"), prices={"PROD": 5000, "LABOR": "LABORP"})
    >>> float(fit.inefficiency.min())
    0.0
    """
    if rts in ("crs", "irs"):
        raise OptionError(f"Under rts={rts!r} any profit can be scaled up without limit. Use rts='vrs' or 'drs'.")
    model = _model("profit", formula, data, prices, rts, id, Solver(solver, n_jobs, progress))
    chosen, hull = model.radial("input") | model.radial("output"), model.hull(rts)
    price = per_variable("prices", prices, model.units, chosen)
    best, found = _best_value(hull, price, chosen)
    actual, direction = (price * model.z).sum(axis=1), np.abs(model.z) * chosen
    total, technical = (
        snapped((best - actual) / (price * direction).sum(axis=1), 0.0),
        hull.distance(model.z, direction),
    )
    columns = {"inefficiency": total, "technical": technical, "allocative": snapped(total - technical, 0.0)}
    columns |= {"profit": actual, "best_profit": best}
    return BenchmarkedScores("Profit efficiency", model, columns, partial(Benchmarks, *found))


def _model(value: str, formula: str, data: Data, prices: Prices, rts: str, id: str | None, solver: Solver) -> Model:
    options, roles = {"prices": prices, "rts": rts}, ("bad", "fixed")
    return Model.of(f"{value}_efficiency", formula, data, id, solver, options, roles=roles, also=columns_named(prices))


def _farrell(
    value: str, side: str, formula: str, data: Data, prices: Prices, rts: str, id: str | None, solver: Solver
) -> BenchmarkedScores:
    model = _model(value, formula, data, prices, rts, id, solver)
    chosen, hull = model.radial(side), model.hull(rts)
    price = per_variable("prices", prices, model.units, chosen)
    best, found = _best_value(hull, price, chosen)
    best, actual, technical = np.abs(best), np.abs((price * model.z).sum(axis=1)), hull.farrell(model.z, chosen)
    allocative = snapped(np.divide(best / actual, technical, np.ones(len(best)), where=technical > 0))
    columns = {"efficiency": technical * allocative, "technical": technical, "allocative": allocative}
    columns |= {value: actual, f"best_{value}": best}
    return BenchmarkedScores(f"{value.capitalize()} efficiency", model, columns, partial(Benchmarks, *found))


def _best_value(hull: Hull, price: Floats, chosen: Bools) -> tuple[Floats, Benchmarks]:
    """Maximise price . netputs over the technology in the `chosen` quantities, with the others as they are."""
    z, columns, size = hull.z, np.flatnonzero(chosen), hull.size(hull.z)
    sign = np.where(columns < hull.m, -1.0, 1.0)
    quantities = np.broadcast_to(
        -sign[:, None] * np.eye(z.shape[1] + 1)[columns], (len(z), len(columns), z.shape[1] + 1)
    )
    out = hull.program(z * ~chosen, size, own=quantities, gain=sign * price[:, columns])
    change = np.zeros(z.shape)
    change[:, columns] = sign * out.variables - z[:, columns]
    return out.objective, Benchmarks(size * snapped(change / size, 0.0), out.peers, out.weights)
