"""Drawing distances from their kernel density, reflected at 1 (Simar and Wilson 1998)."""

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_between


def choose_bandwidth(distances: Floats, given: float | None = None) -> float:
    """Silverman's rule on the reflected distances of the inefficient units, rescaled to the whole sample.

    The efficient units are left out because their spike at 1 is an artefact of DEA, and would shrink the bandwidth.
    """
    if given is not None:
        check_between("bandwidth", given, 0, np.inf)
        return given
    inside = distances[distances > 1]
    reflected = np.r_[inside, 2 - inside]
    deviation, (first, third) = reflected.std(ddof=1), np.quantile(reflected, [0.25, 0.75])
    robust_share = min(1.0, (third - first) / 1.349 / deviation)
    return float(0.9 * robust_share * distances.std(ddof=1) * len(distances) ** -0.2)


def draw_distances(distances: Floats, bandwidth: float, count: int, rng: np.random.Generator) -> Floats:
    """`count` samples. The noise is taken back out of the variance, and what falls below 1 is reflected."""
    reflected, shape = np.r_[distances, 2 - distances], (count, len(distances))
    drawn = reflected[rng.integers(len(reflected), size=shape)]
    centre = drawn.mean(axis=1, keepdims=True)
    smooth = centre + (drawn + bandwidth * rng.normal(size=shape) - centre) / np.sqrt(
        1 + bandwidth**2 / reflected.var()
    )
    return 1 + np.abs(smooth - 1)
