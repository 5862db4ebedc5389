"""Plausible true radial scores, for comparing the units by their group or setting."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.replication import Replicator
from pyfrontier.inference.calibrated.coordinates import Side
from pyfrontier.inference.calibrated.frontiers import Frontiers
from pyfrontier.inference.calibrated.scores import frontiers_of, run_chains
from pyfrontier.inference.resampling import against_samples
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.specification import Specification
from pyfrontier.technology.base import Points

STEPS = np.array([0.0, 1.0, 2.0, 4.0])  # along a unit's ray, as multiples of a first guess at its log distance
CREDIBLE = 0.2  # the least share of the frontiers with waste on the other side for that case to be tested on its own
OTHER_SIDE = (
    "The units may waste on the side that this orientation does not scale. The scores of the smallest or largest then "
    "depend on whether the technology goes on past the sample. The estimates suppose that it does not. A p-value "
    "is the larger of the two cases', or 1 if they disagree in sign, and any interval spans both. The other "
    "orientation may give sharper answers."
)


class TrueScores(NamedTuple):
    """Replications x units, under two beliefs about the technology.

    Units that waste outputs look efficient in inputs if they are the smallest, as nothing smaller was seen. The data
    cannot say whether the technology ends there, so no finding about size should rest on either belief.
    """

    within: Floats  # if it ends with the sample
    beyond: Floats | None  # if it goes on and the waste is on the other side; None where that side is unlikely


def true_scores_given(
    spec: Specification, measure: Radial, setting: Floats, count: int, seeds: Replicator
) -> TrueScores:
    """Draws of the scores, when mean inefficiency may depend on the columns of `setting`.

    Without that, the draws would pull the units' scores together, and hide a part of the setting's effect. The rows of
    `setting` and the units of the result are in the canonical order.
    """
    z = spec.netputs.z[spec.netputs.canonical_order]
    frontiers = replace(frontiers_of(spec, measure, z), setting=_orthonormal(setting))
    within, beyond = run_chains(partial(_chain, frontiers, measure, count), count, seeds).transpose(1, 0, 2)
    on_other_side = (within != beyond).any(axis=1)
    is_credible = on_other_side.sum() >= max(CREDIBLE * count, 2)
    return TrueScores(within, beyond[on_other_side] if is_credible else None)


def _orthonormal(setting: Floats) -> Floats:
    """Uncorrelated columns with mean 0 and variance 1, which do not depend on the given ones' units."""
    basis, triangle = np.linalg.qr(np.c_[np.ones(len(setting)), setting])
    is_new = np.abs(triangle.diagonal()) > 1e-8 * np.linalg.norm(triangle, axis=0)
    return np.asarray((basis * np.sign(triangle.diagonal()))[:, is_new][:, 1:] * np.sqrt(len(setting)))


def _chain(frontiers: Frontiers, measure: Radial, total: int, block: slice, rng: np.random.Generator) -> Floats:
    """Draws x 2 x units: the two parts of `TrueScores`."""
    side, count = frontiers.side_of(block, total), block.stop - block.start
    stack = frontiers.draw(side, count, rng, beyond=False)
    within = beyond = against_samples(frontiers.estimator, measure.scores, stack, Points(frontiers.z))
    if not frontiers.is_along_rays(side):
        distances = np.exp(_extrapolated(frontiers, side, measure.orientation, count, rng))
        beyond = np.minimum(within, 1 / distances) if measure.orientation == "input" else np.maximum(within, distances)
    return np.stack([within, beyond], axis=1)


def _extrapolated(frontiers: Frontiers, side: Side, orientation: str, count: int, rng: np.random.Generator) -> Floats:
    """Draws x units: the log distances in `orientation` to the model's frontiers, which go on past the sample."""
    z, rays = frontiers.z, Side(frontiers.design, orientation, frontiers.z)
    waste = np.where(side.has_place(z), side.log_distance(frontiers.estimator.fit(z), Points(z)), 0.0)
    steps = np.outer(STEPS, waste + waste.mean() + 0.05)
    points = rays.improved(z, steps).reshape(-1, z.shape[1])
    room = frontiers.distances_at(side, points, count, rng).reshape(count, len(STEPS), len(z))
    # The part of each step that lies inside the frontier, by linear interpolation, until one step crosses it.
    before, after = np.maximum(room[:, :-1], 0.0), np.minimum(room[:, 1:], 0.0)
    inside = before / np.maximum(before - after, 1e-12) * np.logical_and.accumulate(before > 0, axis=1)
    return np.asarray((inside * np.diff(steps, axis=0)).sum(axis=1))
