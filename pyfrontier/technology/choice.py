"""From a user's options to the estimator that they ask for."""

from collections.abc import Mapping

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_bounds, check_choice
from pyfrontier.core.errors import OptionError, listing
from pyfrontier.formula import Design
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Estimator
from pyfrontier.technology.free_disposal import FreeDisposal
from pyfrontier.technology.hull import Convex
from pyfrontier.technology.ocem.estimator import OneClass

Ratios = Mapping[tuple[str, str], tuple[float | None, float | None]]
CONVEX = ("vrs", "crs", "drs", "irs")


def choose_estimator(
    design: Design,
    solver: Solver,
    frontier: str = "dea",
    rts: str = "vrs",
    ratios: Ratios | None = None,
    disposal: str = "inequality",
) -> Estimator:
    """Under the inequality, a bad output is a netput like any other, and the estimator need not know of it."""
    check_choice("frontier", frontier, ("dea", "ocem"))
    check_choice("rts", rts, (*CONVEX, "fdh"))
    check_choice("disposal", disposal, ("inequality", "weak"))
    bad = design.has_role("bad")
    weak = bad if disposal == "weak" and bad.any() else None
    trade_offs = None if ratios is None else _trade_offs(design.names, ratios)
    if frontier == "dea" and rts in CONVEX:
        return Convex(design.m, solver, rts, weak, trade_offs)
    if trade_offs is not None or weak is not None:
        option = "bounds on multipliers" if weak is None else "disposal='weak'"
        raise OptionError(f"Only a convex DEA frontier can honour {option}. Use rts='vrs' and frontier='dea'.")
    if frontier == "dea":
        return FreeDisposal(design.m, solver)
    if rts != "vrs":
        raise OptionError(f"OCEM has variable returns to scale, so it cannot take rts={rts!r}. Leave rts out.")
    return OneClass.of(design, solver)


def _trade_offs(names: list[str], ratios: Ratios) -> Floats | None:
    """A bound low <= p[a] / p[b] says that p . (low e[b] - e[a]) <= 0, which is one more column of the technology."""
    least, identity = _least_ratios(names, ratios), np.eye(len(names))
    trade_offs = [least[a, b] * identity[b] - identity[a] for a, b in np.argwhere(least > 0) if a != b]
    return np.array(trade_offs) if trade_offs else None


def _least_ratios(names: list[str], ratios: Ratios) -> Floats:
    """The least that the user allows for p[row] / p[column]. Refuses bounds that no positive multipliers meet."""
    if not isinstance(ratios, Mapping) or not all(isinstance(key, tuple) and len(key) == 2 for key in ratios):
        raise OptionError("ratios maps two variables to the bounds of their ratio: {('x1', 'x2'): (0.5, 2)}.")
    least = np.zeros((len(names), len(names)))
    for pair, bounds in ratios.items():
        for name in pair:
            check_choice("ratios", name, names)
        low, high = check_bounds(str(pair), bounds)
        a, b = names.index(pair[0]), names.index(pair[1])
        least[a, b] = max(least[a, b], low)
        least[b, a] = max(least[b, a], 1 / high)
    implied = least
    for k in range(len(names)):  # p[a] / p[b] is p[a] / p[k] times p[k] / p[b]; the clip keeps products finite
        implied = np.maximum(implied, np.outer(implied[:, k], implied[k])).clip(max=1e150)
    if (contradicted := implied.diagonal() > 1 + 1e-9).any():
        raise OptionError(
            f"The bounds in `ratios` on {listing(repr(names[k]) for k in np.flatnonzero(contradicted))} contradict "
            "each other: only multipliers of zero meet them all. Widen the bounds."
        )
    return least
