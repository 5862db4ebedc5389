"""Newton's method for a likelihood that need not be concave, and whose supremum may lie at infinity."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats

MOST_STEPS = 200


class Expansion(NamedTuple):
    """A function's value, gradient and Hessian at a point."""

    value: float
    gradient: Floats
    hessian: Floats


class Ascent(NamedTuple):
    """Where a search ended."""

    point: Floats
    value: float
    hessian: Floats
    remaining: float  # what a further step promises to gain
    converged: bool  # at a strict maximum, and not on a slope that only levels out


def maximise(
    function: Callable[[Floats], Expansion],
    start: Floats,
    free: Bools,
    *,
    give_up: Callable[[Floats], bool] = lambda point: False,
    tolerance: float = 1e-8,
    last_step: float = 0.0,
) -> Ascent:
    """Climb in the `free` parameters, which should be of order 1, until a step is shorter than `tolerance`.

    Near a maximum each step squares the error. So one shorter than `last_step` is taken on trust, and ends the search.
    """
    point, here, level_steps = start, function(start), 0
    if not _is_finite(here):
        return Ascent(point, -np.inf, here.hessian, np.inf, False)
    block, move = np.ix_(free, free), np.zeros(len(start))
    for _ in range(MOST_STEPS):
        move[free], is_concave = _direction(here.gradient[free], here.hessian[block])
        remaining, length = float(here.gradient @ move) / 2, float(np.abs(move).max())
        level_steps = level_steps + 1 if remaining < 1e-11 else 0
        if is_concave and length < last_step:
            return Ascent(point + move, here.value + remaining, here.hessian, 0.0, True)
        if length < tolerance or level_steps > 2 or give_up(point):
            break
        longest = max(2.0, float(np.abs(point[free]).max()) / 2)
        found = _line_search(function, point, move * min(1.0, longest / length), here.value)
        if found is None:
            break
        point, here = found
    converged = is_concave and (length < tolerance or (length < 1e-4 and remaining < 1e-9))
    return Ascent(point, here.value, here.hessian, remaining, converged)


def _direction(gradient: Floats, hessian: Floats) -> tuple[Floats, bool]:
    """Newton's step, turned uphill wherever the function curves upward, and whether it is concave."""
    scale = 1 / np.sqrt(np.maximum(np.abs(hessian.diagonal()), 1e-100))
    curvatures, axes = np.linalg.eigh(-hessian * scale * scale[:, None])
    along_axes = (scale * gradient) @ axes / np.maximum(np.abs(curvatures), 1e-15)
    return scale * (axes @ along_axes), bool(curvatures[0] > 1e-14)


def _line_search(
    function: Callable[[Floats], Expansion], point: Floats, move: Floats, value: float
) -> tuple[Floats, Expansion] | None:
    rounding = 1e-14 * (abs(value) + 100)
    for _ in range(40):
        there = function(point + move)
        if there.value >= value - rounding and _is_finite(there):
            return point + move, there
        move = move / 2
    return None


def _is_finite(expansion: Expansion) -> bool:
    return bool(np.isfinite(expansion.value) and np.isfinite(expansion.hessian).all())
