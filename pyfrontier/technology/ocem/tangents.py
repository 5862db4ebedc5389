"""The hyperplanes of the default frontier: tangents of the pilot, raised where it is not concave."""

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.parallel import slices
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Points
from pyfrontier.technology.hull import Hull
from pyfrontier.technology.ocem.hyperplanes import NUDGE, nudged
from pyfrontier.technology.pilot.frontier import Pilot

MOST_TANGENTS = 600  # this keeps time and memory linear in the units
# A hyperplane must clear each unit's point on the pilot, less this many standard deviations. To clear the points
# themselves would lift it to the highest of their errors.
CAUTION = 0.5
LOOSE = 0.25  # in logs: hyperplanes that stand further off a unit's point on the pilot do not describe it
LEAST_SLOPE = 1e-4  # as a share of all the slopes, so that the frontier is bounded along every axis
TABLE_SIZE = 1_000_000  # of the tables of units by hyperplanes that are held at one time


def tangent_hyperplanes(pilot: Pilot, signs: Floats, solver: Solver) -> tuple[Floats, Floats]:
    """The slopes p (variables x hyperplanes) and intercepts q. No unit has p . z + q > 0.

    Each is scaled by the size of the unit that it touches, so that p . z + q is a relative distance near that unit.
    """
    netputs, chosen = pilot.amounts * signs[:, None], pilot.representatives(MOST_TANGENTS)
    factors = pilot.factors[:, chosen]
    touching = netputs[:, chosen] * factors
    # Elasticities stay as they are along a unit's way to the pilot, so its slopes are divided by the same factors.
    p = _normalised(-signs[:, None] * pilot.gradient(chosen) / factors, np.abs(touching))
    q = -np.maximum((p * touching).sum(axis=0), highest(p.T, netputs * pilot.cautious_factors(CAUTION)))

    # Under increasing returns the tangents cut through other units, and raising them leaves them far off. There
    # DEA's facets serve, as in the paper.
    loose = highest((touching * pilot.factors_for([LOOSE, LOOSE])[:, chosen]).T, p, q) < 0
    if loose.any():
        facets = _normalised(_dea_facets(pilot, netputs.T, chosen[loose], solver), np.abs(touching[:, loose]))
        p, q = np.concatenate([p, facets], axis=1), np.concatenate([q, -highest(facets.T, netputs)])
    return p, q


def highest(rows: Floats, columns: Floats, offset: Floats | float = 0.0) -> Floats:
    """The largest entry in each row of rows @ columns + offset, without holding all of it at once."""
    pieces = slices(len(rows), TABLE_SIZE // columns.shape[1])
    return np.concatenate([(rows[piece] @ columns + offset).max(axis=1) for piece in pieces])


def _normalised(slopes: Floats, amounts: Floats) -> Floats:
    """Positive slopes that value each unit's inputs and outputs at 2 in all, so about 1 on each side."""
    slopes = np.maximum(slopes, 0.0)
    value = (slopes * amounts).sum(axis=0)
    slopes = slopes + LEAST_SLOPE * np.where(value > 0, value, 1.0) / amounts.sum(axis=0)
    return 2 * slopes / (slopes * amounts).sum(axis=0)


def _dea_facets(pilot: Pilot, z: Floats, units: Ints, solver: Solver) -> Floats:
    """The slopes of the facets of the VRS frontier that these units face, on the pilot's likelier side."""
    hull = Hull(z[None], 0, "vrs", solver)  # as a stack of one it is not sieved, which so few programs cannot repay
    size = hull.size(z[units])
    start = nudged(z[units], z.mean(axis=0)) - NUDGE * size  # the second nudge settles facets that have too few units
    direction = size * pilot.roles.scaled(pilot.likelier.side)
    return hull.project(start, direction, Points(z[units])).multipliers[:, :-1].T
