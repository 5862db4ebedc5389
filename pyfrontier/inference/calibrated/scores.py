"""Plausible true scores: the fit's own measure, against each plausible true technology."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.replication import Replicator, Task
from pyfrontier.inference.calibrated.frontiers import Frontiers
from pyfrontier.inference.resampling import against_samples, each_frontier, replicate
from pyfrontier.measures.base import Measure
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.specification import Specification
from pyfrontier.technology.base import Estimator, Points, Technology
from pyfrontier.technology.hull import Convex

DRAWS_PER_CHAIN = 50
FEWEST_CHAINS = 10  # one chain may stay near one shape of frontier


def true_scores(
    spec: Specification, measure: Measure, parts: Sequence[str], count: int, seeds: Replicator
) -> tuple[Floats, float]:
    """Replications x units x parts: draws of the measure's columns `parts`; and the share that are off the rays."""
    points, draws = spec.points(measure), np.empty((count, len(spec.netputs.z), len(parts)))
    off_rays = 0.0
    for (rows, own_seeds), fitted in zip(each_frontier(spec, seeds), spec.technologies, strict=True):
        frontiers = frontiers_of(spec, measure, spec.netputs.z[rows], fitted)
        task = partial(_score_chain, frontiers, measure, points.take(rows), parts, count)
        draws[:, rows] = run_chains(task, count, own_seeds)
        off_rays += frontiers.chance_off_rays() * len(rows) / draws.shape[1]
    return draws, off_rays


def true_group_scores(spec: Specification, measure: Measure, groups: Ints, count: int, seeds: Replicator) -> Floats:
    """Replications x units x 2: draws of the score against the metafrontier, and against the unit's own group."""
    points, draws = spec.points(measure), np.empty((count, len(groups), 2))
    for rows, own_seeds in each_frontier(spec, seeds):
        members = [groups[rows] == group for group in np.unique(groups[rows])]
        frontiers = [frontiers_of(spec, measure, spec.netputs.z[rows[member]]) for member in members]
        task = partial(_metafrontier_chain, frontiers, members, measure, points.take(rows), count)
        draws[:, rows] = run_chains(task, count, own_seeds)
    return draws


def frontiers_of(spec: Specification, measure: Measure, z: Floats, fitted: Technology | None = None) -> Frontiers:
    """The posterior for the units z. If the user allowed for outliers, they are those that `fitted` leaves out."""
    estimator: Estimator = spec.estimator
    outliers = np.zeros(len(z), bool)
    if not estimator.envelops:  # OCEM assumes of the truth what DEA does under variable returns
        if fitted is not None and getattr(estimator, "nu", None) is not None:
            outliers = ~fitted.contains(z)
        estimator = Convex(estimator.m, estimator.solver)
    orientation = measure.orientation if isinstance(measure, Radial) else None
    return Frontiers(spec.design, estimator.inside_loop(), z, orientation, outliers)


def run_chains(task: Task[Floats], count: int, seeds: Replicator) -> Floats:
    """Each block of replications is one Markov chain."""
    return replicate(task, seeds, count, chain_length(count))


def chain_length(count: int) -> int:
    return int(np.clip(count // FEWEST_CHAINS, 10, DRAWS_PER_CHAIN))


def _score_chain(
    frontiers: Frontiers,
    measure: Measure,
    points: Points,
    parts: Sequence[str],
    total: int,
    block: slice,
    rng: np.random.Generator,
) -> Floats:
    def score(technology: Technology, units: Points) -> Floats:
        columns = measure.evaluate(technology, units)
        return np.column_stack([columns[name] for name in parts])

    side = frontiers.side_of(block, total)
    stack = frontiers.draw(side, block.stop - block.start, rng, beyond=not frontiers.is_along_rays(side))
    return against_samples(frontiers.estimator, score, stack, points)


def _metafrontier_chain(
    frontiers: list[Frontiers],
    members: list[Bools],
    measure: Measure,
    points: Points,
    total: int,
    block: slice,
    rng: np.random.Generator,
) -> Floats:
    count, estimator = block.stop - block.start, frontiers[0].estimator
    stacks = [group.draw(group.side_of(block, total), count, rng, beyond=True) for group in frontiers]
    overall = against_samples(estimator, measure.scores, np.concatenate(stacks, axis=1), points)
    within = np.empty_like(overall)
    for stack, member in zip(stacks, members, strict=True):
        within[:, member] = against_samples(estimator, measure.scores, stack, points.take(np.flatnonzero(member)))
    return np.dstack([overall, within])
