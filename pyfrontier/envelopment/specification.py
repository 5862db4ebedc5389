"""From netputs and options to a DEA technology, with the checks that every measure on it shares."""

import numbers
from collections.abc import Mapping

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import FormulaError, OptionError
from pyfrontier.envelopment.free_disposal import FreeDisposalHull
from pyfrontier.envelopment.hull import CONVEX, Hull
from pyfrontier.formula import Netputs
from pyfrontier.solvers import Solver

Envelope = Hull | FreeDisposalHull
Ratios = Mapping[tuple[str, str], tuple[float | None, float | None]]
RTS = (*CONVEX, "fdh")
ORIENTATIONS = ("input", "output")
TRANSLATION_INVARIANT = ("vrs", "fdh")


def envelope(netputs: Netputs, rts: str, solver: Solver, ratios: Ratios | None = None) -> Envelope:
    """The technology that the units span under `rts`."""
    check_choice("rts", rts, RTS)
    if rts != "fdh":
        return hull(netputs, rts, solver, ratios)
    if ratios or netputs.design.has_role("bad").any():
        raise OptionError("rts='fdh' can honour neither bad() nor bounds on multipliers. Use rts='vrs'.")
    return FreeDisposalHull(netputs.z, netputs.m, solver)


def hull(netputs: Netputs, rts: str, solver: Solver, ratios: Ratios | None = None) -> Hull:
    """The convex technology that the units span under `rts`."""
    check_choice("rts", rts, CONVEX)
    design = netputs.design
    bad = design.has_role("bad")
    if rts != "vrs":
        netputs.require_nonnegative(
            f"rts={rts!r} scales units, so it needs a true zero. {ways_with_negatives(netputs)}"
        )
    if rts in ("crs", "irs"):
        netputs.require_some_positive(design.is_input, f"Under rts={rts!r} it could grow without limit. Use rts='vrs'.")
    if bad.any():
        netputs.require_nonnegative("Weak disposability scales outputs toward zero.", ~design.is_input)
    return Hull(netputs.z, netputs.m, rts, solver, bad, _trades(netputs, ratios) if ratios else None)


def check_radial(netputs: Netputs, orientation: str) -> None:
    """Refuse data on which Farrell's measure has no meaning."""
    check_choice("orientation", orientation, ORIENTATIONS)
    scaled = netputs.design.side(orientation)
    if not scaled.any():
        raise FormulaError(f"Every {orientation} is fixed or bad, so none is left to scale. Use the other orientation.")
    if (netputs.values[:, scaled] < 0).any():
        netputs.require_nonnegative(f"It cannot be scaled. {ways_with_negatives(netputs)}", scaled)


def radial_side(netputs: Netputs, orientation: str) -> Bools:
    """The variables that a proportional measure scales, once it is sure that every unit has some to scale."""
    check_radial(netputs, orientation)
    scaled = netputs.design.side(orientation)
    netputs.require_some_positive(scaled)
    return scaled


def check_bounds_fit(netputs: Netputs, scores: Floats, scaled: Bools) -> None:
    """Refuse bounds on multipliers that contradict each other or the data, which shows in the units' own scores."""
    if (impossible := (scores < 0) | (np.isinf(scores) & netputs.z[:, scaled].any(axis=1))).any():
        raise OptionError(f"No multipliers within `ratios` fit {netputs.units.name(impossible)}. Widen the bounds.")


def negative_sides(netputs: Netputs) -> list[str]:
    return [side for side in ORIENTATIONS if (netputs.values[:, netputs.design.side(side)] < 0).any()]


def ways_with_negatives(netputs: Netputs) -> str:
    """A sentence that names the measures that these data allow."""
    sides = [side for side in ORIENTATIONS if side not in negative_sides(netputs)]
    radial = f"pf.dea with rts='vrs' and orientation={sides[0]!r}" if sides else "pf.dea with rts='vrs'"
    return f"Use {radial}, {'or' if sides else 'and'} its .ddf('mean'), or pf.additive."


def _trades(netputs: Netputs, ratios: Ratios) -> Floats:
    """A bound low <= p[a] / p[b] says that p . (low e[b] - e[a]) <= 0, which is one more column of the technology."""
    names, unit = netputs.names, np.eye(len(netputs.names))
    trades: list[Floats] = []
    if not isinstance(ratios, Mapping) or not all(_is_pair(key) and _is_pair(ratios[key]) for key in ratios):
        raise OptionError("ratios maps two variables to the bounds of their ratio: {('x1', 'x2'): (0.5, 2)}.")
    for pair, bounds in ratios.items():
        for name in pair:
            check_choice("ratios", name, names)
        a, b = unit[names.index(pair[0])], unit[names.index(pair[1])]
        low, high = 0.0 if bounds[0] is None else bounds[0], np.inf if bounds[1] is None else bounds[1]
        if not (isinstance(low, numbers.Real) and isinstance(high, numbers.Real) and 0 <= low <= high > 0):
            raise OptionError(f"The bounds of {pair} must satisfy 0 <= low <= high, and {bounds} do not.")
        trades += [low * b - a] + ([a - high * b] if high < np.inf else [])
    return np.array(trades)


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2
