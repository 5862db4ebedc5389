"""The published bootstraps of scores: the smoothed one of Simar and Wilson (1998), and m-out-of-n subsampling.

A resampled frontier lies inside the estimated one much as that lies inside the truth. So a unit's gap between the two
stands in for its error, and distance + gap is a plausible true distance.
The gaps have a row for each replication, and a column for each unit.
"""

from functools import partial
from typing import Any

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_count
from pyfrontier.core.errors import OptionError
from pyfrontier.core.replication import Replicator
from pyfrontier.inference.radial_sample import RadialSample, require_inefficiency
from pyfrontier.inference.resampling import distances_against, each_frontier, replicate, samples_per_block
from pyfrontier.inference.smoothing import choose_bandwidth, draw_distances
from pyfrontier.measures.base import Measure
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.specification import Specification
from pyfrontier.technology.base import Estimator, Points


def published_gaps(
    spec: Specification, measure: Measure, distances: Floats, method: str, width: Any, count: int, seeds: Replicator
) -> tuple[Floats, str]:
    """The gaps, and the method in words. `width` is its bandwidth or its subsample's size, or None for the default."""
    estimator, points = spec.estimator.inside_loop(), spec.points(measure)
    gaps, described = np.empty((count, len(distances))), []
    for rows, own_seeds in each_frontier(spec, seeds):
        own = distances[rows]
        if isinstance(measure, Radial):
            require_inefficiency(own, "the bootstrap")
        if isinstance(measure, Radial) and method == "smoothed":
            sample, bandwidth = RadialSample(estimator, measure, points.z[rows], own), choose_bandwidth(own, width)
            gaps[:, rows] = smoothed_gaps(sample, bandwidth, count, own_seeds)
            described.append(f"smoothed (Simar and Wilson 1998), bandwidth {bandwidth:.4g}")
        else:
            size = subsample_size(len(rows), width)
            gaps[:, rows] = subsample_gaps(estimator, measure, points.take(rows), own, size, count, own_seeds)
            described.append(f"subsamples of {size:,} units")
    return gaps, "; ".join(dict.fromkeys(described))


def smoothed_gaps(sample: RadialSample, bandwidth: float, count: int, replicator: Replicator) -> Floats:
    resampled = replicate(partial(_smoothed, sample, bandwidth), replicator, count, samples_per_block(len(sample.z)))
    return np.maximum(sample.distances - resampled, 0.0)


def subsample_gaps(
    estimator: Estimator, measure: Measure, points: Points, distances: Floats, size: int, count: int, seeds: Replicator
) -> Floats:
    """The gaps are rescaled from the subsample's size to the sample's by the estimator's rate of convergence."""
    n, variables = points.z.shape
    resampled = replicate(partial(_subsampled, estimator, measure, points, size), seeds, count, samples_per_block(n))
    return np.maximum(distances - resampled, 0.0) * (size / n) ** estimator.rate(variables)


def subsample_size(n: int, given: int | None) -> int:
    if given is None:
        return max(min(round(n**0.75), n - 1), 1)
    check_count("subsample", given)
    if given >= n:
        raise OptionError(f"subsample must be fewer than the {n} units, not {given}.")
    return int(given)


def _smoothed(sample: RadialSample, bandwidth: float, block: slice, rng: np.random.Generator) -> Floats:
    return sample.against(sample.moved_to(draw_distances(sample.distances, bandwidth, block.stop - block.start, rng)))


def _subsampled(
    estimator: Estimator, measure: Measure, points: Points, size: int, block: slice, rng: np.random.Generator
) -> Floats:
    rows = [rng.choice(len(points.z), size, replace=False) for _ in range(block.start, block.stop)]
    return distances_against(estimator, measure, points.z[rows], points)
