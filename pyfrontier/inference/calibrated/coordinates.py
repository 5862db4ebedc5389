"""Units in the logs of their size and mix, where a frontier is nearly flat and inefficiency is a distance below it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.formula import Design
from pyfrontier.technology.base import Points, Technology

LEAST_SHARE = 0.02  # a smaller share of a unit's size, or a zero, counts as this


class Coordinates(NamedTuple):
    """A row for each point. A mix is the log of each variable over the size of its side."""

    productivity: Floats  # outputs over inputs
    size: Floats  # of the held side
    held_mix: Floats
    scaled_mix: Floats
    others: Floats  # bad outputs, and the fixed variables of the scaled side, over the size of the held side


@dataclass(frozen=True, eq=False)
class Side:
    """The side of the units `z` on which they waste: the "input" or "output" that is scaled while the other is held."""

    design: Design
    orientation: str
    z: Floats

    @cached_property
    def scaled(self) -> Bools:
        return self.design.side(self.orientation)

    @cached_property
    def held(self) -> Bools:
        opposite = (self.design.is_input != (self.orientation == "input")) & ~self.design.has_role("bad")
        return opposite if opposite.any() else ~self.scaled

    def amounts(self, z: Floats) -> Floats:
        """The variables from their origins, as multiples of their typical values."""
        return (z * self.design.signs - self._origin) / self._typical

    def netputs(self, amounts: Floats) -> Floats:
        return (amounts * self._typical + self._origin) * self.design.signs

    def has_place(self, z: Floats) -> Bools:
        """Only a point with something on both sides has coordinates."""
        amounts = self.amounts(z)
        return np.asarray(amounts[:, self.scaled].any(axis=1) & amounts[:, self.held].any(axis=1))

    def coordinates(self, z: Floats) -> Coordinates:
        amounts = self.amounts(z)
        size, held_mix = _size_and_mix(amounts[:, self.held])
        scaled_size, scaled_mix = _size_and_mix(amounts[:, self.scaled])
        others = np.log(np.maximum(amounts[:, ~self.scaled & ~self.held] / np.exp(size)[:, None], LEAST_SHARE))
        # Convexity suggests the arithmetic mean of the outputs over the geometric mean of the inputs.
        if self.orientation == "input":
            productivity = size - scaled_size - scaled_mix.mean(axis=1)
        else:
            productivity = scaled_size - size - held_mix.mean(axis=1)
        return Coordinates(productivity, size, held_mix, scaled_mix, others)

    def improved(self, z: Floats, distances: Floats) -> Floats:
        """The points with their inputs divided, or their outputs multiplied, by exp(distances). Both may be stacks."""
        factor = np.exp(-distances if self.orientation == "input" else distances)[..., None]
        origin = self._origin * self.design.signs
        return np.where(self.scaled & (factor != 1), origin + factor * (z - origin), z)

    def log_distance(self, technology: Technology, points: Points) -> Floats:
        """The distance that `improved` takes to reach the technology's frontier, for points inside it."""
        step = technology.distance(points.z, np.abs(points.z - self._origin * self.design.signs) * self.scaled, points)
        step = np.maximum(step, 0.0)
        return -np.log(np.maximum(1 - step, 1e-9)) if self.orientation == "input" else np.log1p(np.minimum(step, 1e9))

    @cached_property
    def _origin(self) -> Floats:
        """Zero, or a little below the least value of a variable that can be negative."""
        values = self.z * self.design.signs
        least = values.min(axis=0)
        return np.where(least < 0, least - 0.1 * np.maximum(np.ptp(values, axis=0), -least), 0.0)

    @cached_property
    def _typical(self) -> Floats:
        """Each variable's geometric mean, over the units that have some."""
        values = self.z * self.design.signs - self._origin
        logs = np.log(np.where(values > 0, values, 1.0))
        return np.exp(logs.sum(axis=0) / np.maximum((values > 0).sum(axis=0), 1))


def evidence_for_output(inputs: Side, outputs: Side) -> float:
    """Roughly the log likelihood ratio of waste in the outputs against waste in the inputs.

    On the right side, inefficiency is independent of the other side's size, so the two have the least total entropy
    (Hyvarinen and Smith 2013).
    """
    z = outputs.z[inputs.has_place(outputs.z) & outputs.has_place(outputs.z)]
    if len(z) < 2 * z.shape[1]:
        return 0.0
    by_input, by_output = outputs.coordinates(z), inputs.coordinates(z)
    mixes = np.c_[np.ones(len(z)), by_input.held_mix, by_output.held_mix]
    x, y = _residuals(by_input.size, mixes), _residuals(by_output.size, mixes)
    if_output = _entropy(x) + _entropy(_residuals(by_output.size, np.c_[mixes, x]))
    if_input = _entropy(y) + _entropy(_residuals(by_input.size, np.c_[mixes, y]))
    return len(z) * (if_input - if_output)


def _size_and_mix(amounts: Floats) -> tuple[Floats, Floats]:
    size = amounts.mean(axis=1)
    return np.log(size), np.log(np.maximum(amounts / size[:, None], LEAST_SHARE))


def _residuals(values: Floats, regressors: Floats) -> Floats:
    return values - regressors @ np.linalg.lstsq(regressors, values, rcond=1e-9)[0]


def _entropy(values: Floats) -> float:
    """From the spacings of the sorted values (Vasicek 1976), up to a constant."""
    ordered, places, reach = np.sort(values), np.arange(len(values)), round(len(values) ** 0.5)
    below, above = np.maximum(places - reach, 0), np.minimum(places + reach, len(values) - 1)
    return float(np.log((ordered[above] - ordered[below] + 1e-6) / (above - below)).mean())
