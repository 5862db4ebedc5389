"""Half-spaces through the origin, wall . z <= 0, that keep the frontier from straying where the units say little."""

from collections.abc import Callable

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.parallel import slices
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Points, ray
from pyfrontier.technology.hull import Hull
from pyfrontier.technology.ocem.hyperplanes import nudged
from pyfrontier.technology.ocem.tangents import TABLE_SIZE

HARSHEST = 4.0  # no unit's score is more than this many times as harsh as its CRS score
ROUNDING = 1e-12


def ratio_walls(points: Floats, is_good: Bools) -> Floats:
    """No input is negative, and none yields more of an output than it does at some of the `points`.

    So an input can fall to zero only where some unit does without it.
    """
    identity = np.eye(len(is_good))
    walls = [identity[~is_good]]
    for output in np.flatnonzero(is_good):
        making = points[points[:, output] > 0]
        if len(making):
            least = (-making[:, ~is_good] / making[:, output, None]).min(axis=0)
            walls.append((identity[~is_good] + least[:, None] * identity[output])[least > 0])
        else:
            walls.append(identity[output, None])
    return np.concatenate(walls)


def productivity_walls(z: Floats, is_good: Bools, holds: Callable[[Floats], Bools], solver: Solver) -> Floats:
    """The CRS facets, with outputs `HARSHEST` times as large, of the units that could otherwise go past them."""

    def can_gain(units: Floats, factor: Floats | float) -> Bools:
        """Whether each unit could multiply its outputs, or divide its inputs, by the factor."""
        improved = units * np.where(is_good, factor, 1.0)
        either = holds(np.concatenate([improved, improved / factor]))
        return either[: len(units)] | either[len(units) :]

    suspects = z[can_gain(z, HARSHEST)]  # as no CRS score of the outputs is below 1
    if not len(suspects):
        return np.empty((0, len(is_good)))
    facets = Hull(z, 0, "crs", solver).project(*ray(nudged(suspects, z.mean(axis=0)), is_good), Points(suspects))
    walls = facets.multipliers[:, :-1] * np.where(is_good, 1.0, HARSHEST)
    walls = np.maximum(walls[can_gain(suspects, HARSHEST * facets.objective[:, None])], 0.0)
    return walls / walls.sum(axis=1, keepdims=True)


def room_to_walls(z: Floats, g: Floats, walls: Floats) -> Floats:
    """The step from each z along g to the first wall: inf if it meets none, and -inf if it stays beyond one."""
    room = np.empty(len(z))
    for piece in slices(len(z), TABLE_SIZE // len(walls)):
        height, rise = walls @ z[piece].T, walls @ g[piece].T
        is_beyond = height > ROUNDING * (walls @ np.abs(z[piece].T))
        room[piece] = np.divide(-height, rise, out=np.where(is_beyond, -np.inf, np.inf), where=rise > 0).min(axis=0)
    return room
