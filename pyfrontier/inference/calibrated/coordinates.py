"""Units in the logs of their size and mix, where a frontier is nearly flat and inefficiency is a distance below it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.formula import Design
from pyfrontier.technology.base import Points, Technology
from pyfrontier.technology.pilot.coordinates import SMALL_SHARE, Roles, relative_amounts


class Coordinates(NamedTuple):
    """A row for each point. A side's mix and imbalance stay as they are when that side is scaled."""

    productivity: Floats  # the arithmetic mean of the outputs over the geometric mean of the inputs
    size: Floats  # that mean, for the side that is held
    input_mix: Floats  # the inputs over their geometric mean
    input_imbalance: Floats  # their geometric over their arithmetic mean
    output_mix: Floats  # the outputs' shares, which alone are not in logs
    output_imbalance: Floats  # the sum of their squares
    others: Floats  # bad outputs, and the fixed variables of the scaled side, over the size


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

    def coordinates(self, z: Floats, small_share: float = SMALL_SHARE) -> Coordinates:
        """An input's mix is a log above `small_share` of the unit's mean input, and linear below it."""
        found, roles = self._roles.coordinates(self.amounts(z).T, small_share), self._roles
        input_mix, output_mix, others = np.split(found.mix.T, np.cumsum([roles.inputs.sum(), roles.outputs.sum()]), 1)
        input_imbalance = input_mix.mean(axis=1)
        input_size = found.input_size + input_imbalance
        size = input_size if self.orientation == "output" else found.output_size
        return Coordinates(
            productivity=found.output_size - input_size,
            size=size,
            input_mix=input_mix - input_imbalance[:, None],
            input_imbalance=input_imbalance,
            output_mix=output_mix,
            output_imbalance=found.imbalance[1],
            others=others - size[:, None],
        )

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
        return relative_amounts(self.z * self.design.signs - self._origin)[0]

    @cached_property
    def _roles(self) -> Roles:
        inputs, outputs = (self.held, self.scaled) if self.orientation == "output" else (self.scaled, self.held)
        return Roles.of(self.amounts(self.z).T, inputs, outputs, fixed=np.zeros(len(inputs), bool))
