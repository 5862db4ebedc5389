"""How the pilot frontier sees a unit: as a size and a mix on each side, in logs.

Arrays here have a row for each variable and a column for each unit. `amounts` are the data, never negative, with each
variable divided by its geometric mean.
"""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats

SHARE_OFFSET = 0.03  # keeps the log of an input's share finite where a unit does without it


class Coordinates(NamedTuple):
    input_size: Floats
    output_size: Floats
    mix: Floats  # what stays as it is when either side is scaled
    curvature: Floats  # how uneven each side's mix is: the second-order terms of a CES aggregate

    def along(self, side: str) -> tuple[Floats, Floats]:
        """The performance that inefficiency on this side lowers, and the covariates that it leaves alone."""
        if side == "output":
            return self.output_size, np.concatenate([self.input_size[None], self.mix])
        return -self.input_size, np.concatenate([self.output_size[None], self.mix])


class Roles(NamedTuple):
    """The variables that inefficiency scales on each side, and the rest, which are fixed or bad."""

    inputs: Bools
    outputs: Bools
    rest: Bools
    offset: Floats  # added to each of the rest before its log is taken

    @classmethod
    def of(cls, amounts: Floats, is_input: Bools, is_good: Bools, fixed: Bools) -> "Roles":
        inputs, outputs = _scalable(amounts, is_input, fixed), _scalable(amounts, is_good, fixed)
        rest = ~(inputs | outputs)
        return cls(inputs, outputs, rest, np.array([_zero_offset(values) for values in amounts[rest]]))

    def scaled(self, side: str) -> Bools:
        return self.outputs if side == "output" else self.inputs

    def coordinates(self, amounts: Floats) -> Coordinates:
        x, y = amounts[self.inputs], amounts[self.outputs]
        input_size, output_size = x.sum(axis=0) / len(x), y.sum(axis=0) / len(y)
        # Output falls steeply as an input runs out, but hardly changes as another output does. Hence logs for one only.
        input_mix, output_mix = np.log(x / input_size + SHARE_OFFSET), y / output_size
        rest = np.log(amounts[self.rest] + self.offset[:, None])
        uneven = input_mix - input_mix.sum(axis=0) / len(x)
        curvature = [0.3 / len(x) * (uneven**2).sum(axis=0), np.log((output_mix**2).sum(axis=0) / len(y))]
        mix = np.concatenate([input_mix, 0.5 * output_mix, rest])
        return Coordinates(np.log(input_size), np.log(output_size), mix, np.array(curvature))


def geometric_means(amounts: Floats) -> Floats:
    """Of each variable's positive values; 1 if it has none."""
    positive = amounts > 0
    logs = np.log(np.where(positive, amounts, 1.0))
    return np.exp(logs.sum(axis=1) / np.maximum(positive.sum(axis=1), 1))


def _scalable(amounts: Floats, side: Bools, fixed: Bools) -> Bools:
    """The side's free variables, or all of them if some unit would be left with nothing to scale."""
    if fixed.any() and amounts[side & ~fixed].any(axis=0).all():
        return side & ~fixed
    return side


def _zero_offset(values: Floats) -> float:
    """Nothing if all values are positive, and otherwise the least positive one."""
    if values.all():
        return 0.0
    return float(values[values > 0].min(initial=1.0))
