"""The truncated regression of distances, with its bootstrap: Algorithms 1 and 2 of Simar and Wilson (2007)."""

from functools import partial

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.core.replication import Replicator
from pyfrontier.inference import truncated
from pyfrontier.inference.radial_sample import RadialSample
from pyfrontier.inference.resampling import replicate, samples_per_block, successes


def corrected_distances(sample: RadialSample, x: Floats, log: bool, count: int, seeds: Replicator) -> Floats:
    """The first loop of Algorithm 2: the distances less their bias in samples that the regression generates."""
    beta, sigma = fit(x, sample.distances, log)
    task = partial(_redrawn, sample, x @ beta, sigma, log)
    totals = seeds.run(task, count, samples_per_block(len(x)), "DEA replications", compiled=True)
    return np.maximum(2 * sample.distances - np.sum(totals, axis=0) / count, sample.distances)


def coefficient_draws(x: Floats, beta: Floats, sigma: float, log: bool, count: int, seeds: Replicator) -> Floats:
    """The parametric bootstrap of the regression, without the replications that did not converge."""
    task = partial(_refitted, x, x @ beta, sigma, _floor(log))
    draws = replicate(task, seeds, count, max(30_000 // len(x), 1), "regressions")
    return successes(draws, "did not converge", _no_maximum(log), least=max(count / 2, 2))


def fit(x: Floats, distances: Floats, log: bool) -> tuple[Floats, float]:
    """The regression on the units inside the frontier."""
    inside = distances > 1
    beta, sigma = truncated.fit(x[inside], (np.log(distances) if log else distances)[None, inside], _floor(log))
    if np.isnan(sigma[0]):
        raise DegenerateFitError(_no_maximum(log))
    return beta[0], float(sigma[0])


def _no_maximum(log: bool) -> str:
    hint = "" if log else "Try log=True. "
    return (
        "The truncated regression does not converge: the distances have a longer tail than any truncated normal, so "
        f"its likelihood has no maximum. {hint}The default model, without algorithm= or log=, suits any tail."
    )


def _floor(log: bool) -> float:
    return 0.0 if log else 1.0


def _redrawn(
    sample: RadialSample, mean: Floats, sigma: float, log: bool, block: slice, rng: np.random.Generator
) -> Floats:
    """The sum of each unit's distances to the frontiers of samples that the regression generates."""
    drawn = truncated.draw(mean, sigma, _floor(log), block.stop - block.start, rng)
    return sample.against(sample.moved_to(np.exp(drawn) if log else drawn)).sum(axis=0)


def _refitted(x: Floats, mean: Floats, sigma: float, floor: float, block: slice, rng: np.random.Generator) -> Floats:
    return truncated.fit(x, truncated.draw(mean, sigma, floor, block.stop - block.start, rng), floor).beta
