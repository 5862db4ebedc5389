"""Units as a size and a mix on each side, in which a frontier is nearly flat and inefficiency moves one size alone."""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats

SMALL_SHARE = 0.2  # of a unit's mean input. The arcsinh of a larger share is a log, and that of a smaller is linear
COMPLEMENTARITY = 10.0  # of the inputs' CES index, whose elasticity of substitution is 1 / (1 + this): nearly Leontief


class Coordinates(NamedTuple):
    input_size: Floats  # the log of the mean input
    output_size: Floats
    mix: Floats  # all that stays as it is when either side is scaled
    imbalance: Floats  # for each side, the log of a CES index of the mix, which is largest or least at the typical mix

    def along(self, side: str) -> tuple[Floats, Floats]:
        """The performance that inefficiency on this side lowers, and the covariates that it leaves alone."""
        if side == "output":
            return self.output_size, np.concatenate([self.input_size[None], self.mix])
        return -self.input_size, np.concatenate([self.output_size[None], self.mix])


class Roles(NamedTuple):
    """The variables that inefficiency scales on each side, and the others, which are fixed or bad."""

    inputs: Bools
    outputs: Bools
    others: Bools
    offset: Floats  # added to each of the others before its log is taken

    @classmethod
    def of(cls, amounts: Floats, is_input: Bools, is_good: Bools, fixed: Bools) -> "Roles":
        inputs, outputs = _scalable(amounts, is_input, fixed), _scalable(amounts, is_good, fixed)
        others = ~(inputs | outputs)
        return cls(inputs, outputs, others, np.array([_zero_offset(values) for values in amounts[others]]))

    def scaled(self, side: str) -> Bools:
        return self.outputs if side == "output" else self.inputs

    def coordinates(self, amounts: Floats, small_share: float = SMALL_SHARE) -> Coordinates:
        x, y = amounts[self.inputs], amounts[self.outputs]
        mean_input, total_output = x.sum(axis=0) / len(x), y.sum(axis=0)
        # Output falls steeply as an input runs out, but hardly changes as another output does. Hence logs for one only.
        input_mix, output_mix = np.arcsinh(x / mean_input / small_share), y / total_output
        others = np.log(amounts[self.others] + self.offset[:, None])
        scarcity = np.exp(COMPLEMENTARITY * (input_mix.sum(axis=0) / len(x) - input_mix))
        imbalance = [-np.log(scarcity.sum(axis=0)) / COMPLEMENTARITY, np.log((output_mix**2).sum(axis=0))]
        mix = np.concatenate([input_mix, output_mix, others])
        return Coordinates(np.log(mean_input), np.log(total_output / len(y)), mix, np.array(imbalance))


def distinct_rows(z: Floats) -> Floats:
    """Sorted rows without their repeats. A unit's twin says nothing new, and would seem to predict it exactly."""
    return z[np.concatenate([[True], (z[1:] != z[:-1]).any(axis=1)])]


def relative_amounts(z: Floats) -> tuple[Floats, Floats]:
    """The geometric mean of each netput's nonzero magnitudes, or 1 if it has none; and the amounts in those units."""
    magnitudes = np.ascontiguousarray(np.abs(z).T)
    positive = magnitudes > 0
    logs = np.log(np.where(positive, magnitudes, 1.0))
    scale = np.exp(logs.sum(axis=1) / np.maximum(positive.sum(axis=1), 1))
    return scale, magnitudes / scale[:, None]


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
