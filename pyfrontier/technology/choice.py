"""From a user's options to the estimator that they ask for."""

import numbers
from collections.abc import Mapping

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import OptionError
from pyfrontier.formula import Design
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Estimator
from pyfrontier.technology.free_disposal import FreeDisposal
from pyfrontier.technology.hull import Convex
from pyfrontier.technology.ocem.estimator import OneClass

Ratios = Mapping[tuple[str, str], tuple[float | None, float | None]]
CONVEX = ("vrs", "crs", "drs", "irs")


def choose_estimator(
    design: Design, solver: Solver, frontier: str = "dea", rts: str = "vrs", ratios: Ratios | None = None
) -> Estimator:
    check_choice("frontier", frontier, ("dea", "ocem"))
    check_choice("rts", rts, (*CONVEX, "fdh"))
    weak = design.has_role("bad") if design.has_role("bad").any() else None
    if frontier == "dea" and rts in CONVEX:
        return Convex(design.m, solver, rts, weak, _trade_offs(design.names, ratios) if ratios else None)
    if ratios or weak is not None:
        raise OptionError("Only a convex DEA frontier can honour bad() or bounds on multipliers. Use rts='vrs'.")
    if frontier == "dea":
        return FreeDisposal(design.m, solver)
    if rts != "vrs":
        raise OptionError(f"OCEM has variable returns to scale, so it cannot take rts={rts!r}. Leave rts out.")
    return OneClass(design.m, solver)


def _trade_offs(names: list[str], ratios: Ratios) -> Floats:
    """A bound low <= p[a] / p[b] says that p . (low e[b] - e[a]) <= 0, which is one more column of the technology."""
    if not isinstance(ratios, Mapping) or not all(_is_pair(key) and _is_pair(ratios[key]) for key in ratios):
        raise OptionError("ratios maps two variables to the bounds of their ratio: {('x1', 'x2'): (0.5, 2)}.")
    trade_offs: list[Floats] = []
    identity = np.eye(len(names))
    for pair, bounds in ratios.items():
        for name in pair:
            check_choice("ratios", name, names)
        a, b = identity[names.index(pair[0])], identity[names.index(pair[1])]
        low, high = 0.0 if bounds[0] is None else bounds[0], np.inf if bounds[1] is None else bounds[1]
        if not (isinstance(low, numbers.Real) and isinstance(high, numbers.Real) and 0 <= low <= high > 0):
            raise OptionError(f"The bounds of {pair} must satisfy 0 <= low <= high, and {bounds} do not.")
        trade_offs.append(low * b - a)
        if high < np.inf:
            trade_offs.append(a - high * b)
    return np.array(trade_offs)


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2
