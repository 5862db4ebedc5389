"""What every resampling scheme shares: scores against many samples, the loop, and percentile intervals."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import DegenerateFitError, warn
from pyfrontier.core.replication import Replicator, Task
from pyfrontier.measures.base import Measure
from pyfrontier.measures.reference import rows_by_code
from pyfrontier.measures.specification import Specification
from pyfrontier.technology.base import Estimator, Points, Technology


def against_samples(
    estimator: Estimator, score: Callable[[Technology, Points], Floats], samples: Floats, points: Points
) -> Floats:
    """Samples x points: the scores against the technology of each sample in a stack.

    `points.z` holds the same units for every sample, or is itself a stack with each sample's own.
    """
    count, (n, d) = len(samples), points.z.shape[-2:]
    z = np.broadcast_to(points.z, (count, n, d))
    # Preparing each sample on its own pays only if it is large and judges many points.
    if not estimator.can_stack(min(samples.shape[1], n)):
        pairs = zip(samples, z, strict=True)
        return np.array([score(estimator.fit(sample), points._replace(z=units)) for sample, units in pairs])
    stacked = Points(z.reshape(-1, d), np.tile(points.amounts, (count, 1)), sample=np.arange(count).repeat(n))
    scores = score(estimator.fit(samples), stacked)
    return scores.reshape(count, n, *scores.shape[1:])


def distances_against(estimator: Estimator, measure: Measure, samples: Floats, points: Points) -> Floats:
    """`against_samples` for a measure's scores, as Shephard distances."""
    return measure.shephard(against_samples(estimator, measure.scores, samples, points))


def each_frontier(spec: Specification, seeds: Replicator) -> Iterator[tuple[Ints, Replicator]]:
    """The rows of each frontier's units, in an order that does not depend on the data's, and seeds of its own."""
    order = spec.netputs.canonical_order
    for code, members in enumerate(rows_by_code(spec.groups[0][order])):
        yield order[members], seeds if spec.by is None else replace(seeds, seed=seeds.entropy + code)


def samples_per_block(n: int) -> int:
    """How many samples of n units make a piece of work that is neither trifling nor slow to interrupt."""
    return max(2_000_000 // (n * (n + 500)), 1)


def replicate(
    task: Task[Floats], replicator: Replicator, count: int, block: int, label: str = "replications"
) -> Floats:
    """A row for each of `count` replications, which a compiled task runs `block` at a time."""
    return np.concatenate(replicator.run(task, count, block, label, compiled=True))


def successes(draws: Floats, failure: str, mend: str, least: float = 2) -> Floats:
    """The replications that did not fail, which a row of NaN shows. `failure` says what became of the others."""
    kept = draws[~np.isnan(draws).any(axis=1)]
    message = f"{len(draws) - len(kept):,} of {len(draws):,} replications {failure}"
    if len(kept) < least:
        raise DegenerateFitError(f"{message}. {mend}")
    if len(kept) < 0.99 * len(draws):
        warn(f"{message}, and are not counted.")
    return kept


def percentile_interval(draws: np.ndarray, level: float, method: Any = "linear") -> Floats:
    """The low and the high end for each column. `method` is numpy's."""
    return np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0, method=method)


def monte_carlo_pvalue(excess: Floats) -> float:
    """From how much more extreme than the real sample each replication was. The real sample counts as one."""
    return float((1 + (excess >= -1e-12).sum()) / (1 + len(excess)))
