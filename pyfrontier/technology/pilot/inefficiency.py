"""The law of log inefficiency: zero for a share of the units, and a normal truncated at zero for the rest."""

import bisect
import math
from typing import NamedTuple

HALF_NORMAL_MEAN, HALF_NORMAL_SD = math.sqrt(2 / math.pi), math.sqrt(1 - 2 / math.pi)

# Each parameter is estimated as if there were a few more units, which steady it in a small sample.
PRIOR_SIGMA = 0.1  # one more unit has this inefficiency
PRIOR_SHAPE_UNITS = 20  # this many more are half-normal
PRIOR_SHARE, PRIOR_SHARE_UNITS = 0.03, 5  # this share of so many more is efficient

# The moments of N(shape, 1) above zero, from the half-normal to nearly the exponential.
SHAPES = [-hundredths / 100 for hundredths in range(301)]
MEANS = [shape + HALF_NORMAL_MEAN * math.exp(-(shape**2) / 2) / math.erfc(-shape / math.sqrt(2)) for shape in SHAPES]
MEAN_SQUARES = [1 + shape * mean for shape, mean in zip(SHAPES, MEANS, strict=True)]
DISPERSIONS = [square / mean**2 for square, mean in zip(MEAN_SQUARES, MEANS, strict=True)]  # rising, and free of scale


class Law(NamedTuple):
    efficient_share: float
    location: float  # of the normal, before it is truncated
    sigma: float

    @classmethod
    def half_normal(cls, sigma: float) -> "Law":
        return cls(PRIOR_SHARE, 0.0, sigma)

    @classmethod
    def matching(cls, n: int, efficient: float, total: float, squares: float) -> "Law":
        """The law under which n units have this many efficient ones, and this sum and sum of squares."""
        share = (efficient + PRIOR_SHARE * PRIOR_SHARE_UNITS) / (n + PRIOR_SHARE_UNITS)
        count = n - efficient
        seen = count * squares / max(total**2, 1e-300)
        dispersion = (count * seen + PRIOR_SHAPE_UNITS * DISPERSIONS[0]) / (count + PRIOR_SHAPE_UNITS)
        nearest = min(bisect.bisect(DISPERSIONS, dispersion), len(SHAPES) - 1)
        sigma = math.sqrt((squares + PRIOR_SIGMA**2) / (count + 1) / MEAN_SQUARES[nearest])
        return cls(share, SHAPES[nearest] * sigma, sigma)
