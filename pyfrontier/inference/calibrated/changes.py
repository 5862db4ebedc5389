"""Plausible true changes in productivity: the fit's own index, on a plausible true technology for each period.

The same units are seen in every period, so the frontiers of successive periods err alike. Their draws must too.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Columns, Floats, Ints
from pyfrontier.core.replication import Replicator
from pyfrontier.inference.calibrated.coordinates import Side
from pyfrontier.inference.calibrated.frontiers import Beliefs, Frontiers
from pyfrontier.inference.calibrated.further_points import FurtherPoints
from pyfrontier.inference.calibrated.scores import chain_length, frontiers_of
from pyfrontier.inference.resampling import against_samples
from pyfrontier.measures.panel import Panel
from pyfrontier.measures.productivity import Change
from pyfrontier.measures.reference import rows_by_code
from pyfrontier.measures.specification import Specification
from pyfrontier.technology.base import Estimator, Points
from pyfrontier.technology.hull import Convex

# Between the errors of successive frontiers. Even unrelated samples share the error of the model's prior.
LEAST_CORRELATION, MOST_CORRELATION = 0.4, 0.9
# An index depends on the frontiers' slopes alone, and a true slope of zero lies at the very edge of what a drawn
# frontier can have. So the index's draws are spread about their mean by this factor.
WIDENING = 1.3


def true_changes(spec: Specification, change: Change, points: Points, count: int, seeds: Replicator) -> Columns:
    """Replications x pairs: draws of each of the change's parts."""
    order = spec.netputs.canonical_order
    rows = [order[members] for members in rows_by_code(change.panel.period[order])]
    pooled = frontiers_of(spec, change.measure, spec.netputs.z[order])
    # The cone of constant returns round a VRS technology rests on its most productive size, which may be unseen.
    needs_cone = change.with_scale and getattr(pooled.estimator, "rts", None) == "vrs"
    frontiers = PanelFrontiers(change.panel, rows, points.z, pooled, always_beyond=needs_cone)
    task = partial(_change_chain, frontiers, change, points, count)
    chains = seeds.run(task, count, chain_length(count), "replications", compiled=True)
    draws = {name: np.concatenate([chain[name].T for chain in chains]) for name in chains[0]}
    index = np.ma.masked_invalid(draws[change.name])
    draws[change.name] += (WIDENING - 1) * (index - index.mean(axis=0)).filled(0.0)
    return draws


@dataclass(frozen=True, eq=False)
class PanelFrontiers:
    """The joint posterior of the periods' technologies. All have the assumptions and side of the `pooled` units."""

    panel: Panel
    rows: list[Ints]  # of each period, in the canonical order
    z: Floats
    pooled: Frontiers
    always_beyond: bool  # whether even a measure along the wasting side's rays needs points beyond the sample

    def draw(self, side: Side, count: int, rng: np.random.Generator) -> list[Floats]:
        """For each period, a stack of `count` sets of points that span its technology."""
        beliefs = Beliefs.drawn(count, rng)
        periods = [self.pooled.of_units(self.z[rows]) for rows in self.rows]
        further = [self._further_points(t, frontiers, side, rng) for t, frontiers in enumerate(periods)]
        points = [np.vstack([frontiers.z, more.z]) for frontiers, more in zip(periods, further, strict=True)]
        distances = self._tied_distances(periods, side, points, count, rng)
        return [
            frontiers.spanning(side, more, drawn, beliefs, rng)
            for frontiers, more, drawn in zip(periods, further, distances, strict=True)
        ]

    def _further_points(self, t: int, frontiers: Frontiers, side: Side, rng: np.random.Generator) -> FurtherPoints:
        """The units of the periods before and after t, which its frontier may judge, and any unseen ones."""
        neighbours = self.z[np.concatenate([*self.rows[max(t - 1, 0) : t], *self.rows[t + 1 : t + 2]])]
        further = FurtherPoints.certain(neighbours[side.has_place(neighbours)])
        if frontiers.is_along_rays(side) and not self.always_beyond:
            return further
        return further.joined(frontiers.unseen_units(side, rng))

    def _tied_distances(
        self, periods: list[Frontiers], side: Side, points: list[Floats], count: int, rng: np.random.Generator
    ) -> Iterator[Floats]:
        """Each period's drawn distances at its own `points`. Their standardised errors are an autoregression."""
        errors, waste = np.zeros((count, sum(map(len, points)))), np.zeros(len(self.z))
        for t, frontiers in enumerate(periods):
            drawn = frontiers.distances_at(side, np.vstack(points[t:]), count, rng)
            mean, deviation = drawn.mean(axis=0), drawn.std(axis=0) + 1e-12
            waste[self.rows[t]] = mean[: len(self.rows[t])]
            correlation = self._correlation(t, waste)
            errors = correlation * errors + np.sqrt(1 - correlation**2) * (drawn - mean) / deviation
            own = len(points[t])
            yield mean[:own] + deviation[:own] * errors[:, :own]
            errors = errors[:, own:]

    def _correlation(self, t: int, waste: Floats) -> float:
        """Between the errors of the frontiers of periods t - 1 and t, from how far the units' `waste` persists."""
        ends = self.panel.ends[:, self.panel.period[self.panel.ends[1]] == t]
        if ends.shape[1] < 3:
            return LEAST_CORRELATION
        earlier, later = (pd.Series(waste[rows]).rank() - (len(rows) + 1) / 2 for rows in ends)
        persistence = max(earlier @ later / (np.sqrt((earlier @ earlier) * (later @ later)) + 1e-12), 0.0)  # Spearman's
        overlap = ends.shape[1] / np.sqrt(len(self.rows[t - 1]) * len(self.rows[t]))
        return float(LEAST_CORRELATION + (MOST_CORRELATION - LEAST_CORRELATION) * overlap * persistence**2)


def _change_chain(
    frontiers: PanelFrontiers, change: Change, points: Points, total: int, block: slice, rng: np.random.Generator
) -> Columns:
    """Pairs x draws, for each part."""
    count, estimator = block.stop - block.start, frontiers.pooled.estimator
    judge = partial(_scores_in_runs, frontiers.draw(frontiers.pooled.side_of(block, total), count, rng), change, points)
    parts = change.main_parts(estimator, judge)
    if not (change.with_scale and isinstance(estimator, Convex)):
        return parts
    if estimator.rts == "vrs":
        return parts | change.scale_parts(estimator, judge, parts)
    # A true frontier of constant returns would leave no scale change, so this split needs frontiers of its own.
    pooled = replace(frontiers.pooled, estimator=replace(estimator, rts="vrs"))
    stacks = replace(frontiers, pooled=pooled).draw(pooled.side_of(block, total), count, rng)
    return parts | change.scale_parts(estimator, partial(_scores_in_runs, stacks, change, points))


def _scores_in_runs(
    stacks: list[Floats], change: Change, points: Points, estimator: Estimator, rows: Ints, runs: Ints
) -> Floats:
    """Rows x draws: each row's score against the drawn technologies of its run of periods."""
    scores = np.empty((len(rows), len(stacks[0])))
    for first, last in np.unique(runs, axis=1).T:
        in_run = (runs[0] == first) & (runs[1] == last)
        judged, position = np.unique(rows[in_run], return_inverse=True)
        stack = np.concatenate(stacks[first : last + 1], axis=1)
        scores[in_run] = against_samples(estimator, change.measure.scores, stack, points.take(judged)).T[position]
    return scores
