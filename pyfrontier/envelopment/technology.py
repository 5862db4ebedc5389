"""What every estimated technology can answer, on arrays of netputs."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Floats

ON_FRONTIER = 1e-9  # a unit whose relative distance is below this is efficient, exactly


class Technology(ABC):
    """A set of netputs, closed under free disposal, estimated from the units `z` with `m` inputs."""

    z: Floats
    m: int

    @abstractmethod
    def step(self, origin: Floats, direction: Floats, size: Floats) -> Floats:
        """For each row, the largest delta that keeps origin + delta * direction in the set.

        It is -inf if there is none, and inf if there is no limit. `size` is `self.size` of the units in question.
        """

    def distance(self, z: Floats, direction: Floats) -> Floats:
        """The directional distance of each row of z."""
        size = self.size(z)
        delta = self.step(z, direction, size)
        reach = (direction / size).max(axis=1)
        return np.where(np.abs(delta) * np.where(reach > 0, reach, 1.0) < ON_FRONTIER, 0.0, delta)

    def farrell(self, z: Floats, scaled: Bools) -> Floats:
        """The factor that takes the variables `scaled`, all inputs or all outputs, to the frontier."""
        return self.as_farrell(self.step(*ray(z, scaled), self.size(z)), scaled)

    def as_farrell(self, delta: Floats, scaled: Bools) -> Floats:
        """Farrell efficiency from the step along `ray`."""
        return snapped(0.0 - delta if scaled[: self.m].any() else delta)

    def contains(self, z: Floats) -> Bools:
        size = self.size(z)
        return self.step(z, size * self._disposable, size) > -10 * ON_FRONTIER

    def size(self, z: Floats) -> Floats:
        """What counts as large for each unit in each variable: its own value, unless that is next to nothing."""
        magnitude = np.abs(z)
        if magnitude.min() > 1e-3 * magnitude.max():
            return magnitude
        scale = (magnitude / self._typical).max(axis=-1, keepdims=True)
        expected = np.where(scale > 0, scale, 1.0) * self._typical
        return np.where(magnitude > 0, np.maximum(magnitude, 1e-6 * expected), expected)

    @cached_property
    def _disposable(self) -> Bools:
        """The variables that can be wasted at no cost."""
        return np.ones(self.z.shape[-1], bool)

    @cached_property
    def _typical(self) -> Floats:
        mean = np.abs(self.z).reshape(-1, self.z.shape[-1]).mean(axis=0)
        return np.where(mean > 0, mean, 1.0)


def snapped(scores: Floats, to: float = 1.0) -> Floats:
    """Scores with rounding noise taken out of the efficient ones."""
    return np.where(np.abs(scores - to) < ON_FRONTIER, to, scores)


def ray(z: Floats, scaled: Bools) -> tuple[Floats, Floats]:
    """The origin and direction of a radial measure. Starting from zero keeps every digit of a tiny score."""
    return z * ~scaled, np.abs(z) * scaled


def moved(origin: Floats, direction: Floats, delta: Floats) -> Floats:
    """origin + delta * direction, and NaN where delta is infinite."""
    return origin + np.where(np.isfinite(delta), delta, np.nan)[:, None] * direction
