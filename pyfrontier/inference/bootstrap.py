"""Bootstraps of DEA scores: the smoothed one of Simar and Wilson (1998), and m-out-of-n subsampling.

A resampled frontier lies inside the estimated one much as that lies inside the truth. So a unit's gap between the two
stands in for its error, and distance + gap is a plausible true distance, which can never fall below 1.
"""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_count
from pyfrontier.core.errors import OptionError
from pyfrontier.core.replication import Replicator, Task
from pyfrontier.envelopment.fit import Fit, reasons
from pyfrontier.envelopment.hull import Hull
from pyfrontier.envelopment.resampled import samples_per_block, steps_against
from pyfrontier.envelopment.specification import Envelope
from pyfrontier.inference.distances import Distances
from pyfrontier.inference.intervals import Bootstrap, Correction
from pyfrontier.inference.smoothing import choose_bandwidth, draw_distances

METHODS = ("smoothed", "subsample")
UNDERCOVERS = (
    "With several variables, smoothing removes only part of the bias, and its intervals cover less than they claim. "
    "Compare method='subsample'."
)


def bootstrap_scores(
    fit: Fit, method: str, width: float | None, replications: int, level: float, replicator: Replicator
) -> Bootstrap:
    """`width` is the bandwidth or the subsample's size, as the method has it, or None for the default."""
    distances = Distances.of(fit.netputs, cast(Envelope, fit.technology), fit.orientation, fit.scores)
    distances.require_inefficiency("the bootstrap")
    d = distances.values
    if method == "smoothed":
        bandwidth = choose_bandwidth(d, width)
        described = f"smoothed (Simar and Wilson 1998), bandwidth {bandwidth:.4g}"
        resampled = replicated(partial(_smoothed, distances, bandwidth), len(d), replications, replicator)
        gaps = np.maximum(d - resampled, 0.0)
    else:
        size = _subsample_size(len(d), width)
        described = f"subsamples of {size:,} units"
        resampled = replicated(partial(_subsampled, distances, size), len(d), replications, replicator)
        gaps = _rescaled(d - resampled, distances.technology, size)
    corrected, noisy = _correction(d, gaps)
    correction, facts = Correction(distances.converted(corrected), noisy), {"Fit": fit.call, "Method": described}
    notes = (UNDERCOVERS,) * (method == "smoothed" and len(fit.scaled) > 2)
    return Bootstrap(
        fit.netputs, level, "efficiency", fit.scores, distances.converted(d + gaps), correction, facts, notes
    )


def bootstrap_directional(
    fit: Fit, direction: Floats, size: int | None, replications: int, level: float, replicator: Replicator
) -> Bootstrap:
    technology, units = cast(Envelope, fit.technology), fit.netputs
    delta, size = technology.distance(units.z, direction), _subsample_size(len(units.z), size)
    if np.isinf(delta).any():
        raise OptionError(
            f"The direction is zero for {units.units.name(np.isinf(delta))}. Use another, such as 'mean'."
        )
    task = partial(_subsampled_steps, replace(technology, solver=fit.solver.inside_loop()), direction, size)
    gaps = _rescaled(delta - replicated(task, len(delta), replications, replicator), technology, size)
    missed = reasons(units, (np.isinf(gaps.max(axis=0)), "the direction misses some subsamples' technology"))
    facts = {"Fit": fit.call, "Method": f"subsamples of {size:,} units"}
    return Bootstrap(units, level, "delta", delta, delta + gaps, _correction(delta, gaps), facts, tuple(missed))


def _subsample_size(n: int, given: float | None) -> int:
    if given is None:
        return max(min(round(n**0.75), n - 1), 1)
    check_count("subsample", given)
    if given >= n:
        raise OptionError(f"subsample must be fewer than the {n} units, not {given}.")
    return int(given)


def _correction(estimate: Floats, gaps: Floats) -> Correction:
    """The estimate plus its mean finite gap. That pays only where the variance is below a third of the squared bias."""
    finite = np.isfinite(gaps)
    finite[0] |= ~finite.any(axis=0)
    with np.errstate(invalid="ignore"):  # a unit with no finite gap gets an infinite correction
        bias, variance = gaps.mean(axis=0, where=finite), gaps.var(axis=0, where=finite)
    return Correction(estimate + bias, 3 * variance > bias**2)


def replicated(task: Task[Floats], n: int, replications: int, replicator: Replicator) -> Floats:
    """The results of a task on resamples of n units, a row for each replication."""
    return np.concatenate(replicator.run(task, replications, samples_per_block(n), "replications", compiled=True))


def _smoothed(distances: Distances, bandwidth: float, block: slice, rng: np.random.Generator) -> Floats:
    drawn = draw_distances(distances.values, bandwidth, block.stop - block.start, rng)
    return distances.against(distances.pseudo_samples(drawn))


def _subsamples(z: Floats, size: int, block: slice, rng: np.random.Generator) -> Floats:
    return z[[rng.choice(len(z), size, replace=False) for _ in range(block.start, block.stop)]]


def _subsampled(distances: Distances, size: int, block: slice, rng: np.random.Generator) -> Floats:
    return distances.against(_subsamples(distances.technology.z, size, block, rng))


def _subsampled_steps(like: Envelope, direction: Floats, size: int, block: slice, rng: np.random.Generator) -> Floats:
    return steps_against(like, _subsamples(like.z, size, block, rng), like.z, direction, like.size(like.z))


def _rescaled(gaps: Floats, technology: Envelope, size: int) -> Floats:
    """From the subsample's size to the sample's, by the estimator's rate of convergence (Kneip et al. 2008)."""
    n, d = technology.z.shape
    rate = 2 / (d + (technology.rts != "crs")) if isinstance(technology, Hull) else 1 / d
    return np.maximum(gaps, 0.0) * (size / n) ** rate
