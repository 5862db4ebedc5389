"""The hyperplanes of the default frontier: tangents of the pilot, raised where it is not concave."""

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.parallel import slices
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Points
from pyfrontier.technology.hull import Hull
from pyfrontier.technology.ocem.hyperplanes import NUDGE, nudged
from pyfrontier.technology.ocem.pilot import Pilot

MOST_TANGENTS = 600
CAUTION = 0.5  # a hyperplane must clear each unit's frontier point, less this many of its standard deviations
LOOSE = 0.25  # in logs: hyperplanes that stand further off a unit's frontier point do not describe it
LEAST_SLOPE = 1e-4  # so that no hyperplane runs exactly along an axis


def tangent_hyperplanes(amounts: Floats, signs: Floats, pilot: Pilot, solver: Solver) -> tuple[Floats, Floats]:
    """The slopes p (variables x hyperplanes) and intercepts q. No unit has p . z + q > 0.

    Each is scaled by the size of the unit that it touches, so that p . z + q is a relative distance near that unit.
    """

    def netputs(units: Floats, waste: Floats) -> Floats:
        return pilot.moved(units, waste).T * signs

    cautious = netputs(amounts, np.maximum(pilot.waste - CAUTION * pilot.uncertainty, 0.0))
    chosen = pilot.representatives(amounts, MOST_TANGENTS)
    units, waste = amounts[:, chosen], pilot.waste[chosen]
    touching = pilot.moved(units, waste)
    p = _relative(-signs[:, None] * pilot.gradient(touching), touching)
    q = -np.maximum(signs @ (p * touching), highest(p.T, cautious.T))

    # Under increasing returns the tangents cut through other units, and raising them leaves them far off. There
    # DEA's facets serve, as in the paper.
    loose = highest(netputs(units, waste + LOOSE), p, q) < 0
    if loose.any():
        z = amounts.T * signs
        facets = _relative(_dea_facets(z, z[chosen[loose]], pilot, solver), touching[:, loose])
        p, q = np.concatenate([p, facets], axis=1), np.concatenate([q, -highest(facets.T, z.T)])
    return p, q


def highest(rows: Floats, columns: Floats, offset: Floats | float = 0.0) -> Floats:
    """The largest entry in each row of rows @ columns + offset, without holding all of it at once."""
    pieces = slices(len(rows), 1_000_000 // columns.shape[1])
    return np.concatenate([(rows[piece] @ columns + offset).max(axis=1) for piece in pieces])


def _relative(slopes: Floats, amounts: Floats) -> Floats:
    """Positive slopes at which each unit's inputs and outputs together are worth 2."""
    slopes = np.maximum(slopes, 0.0)
    worth = (slopes * amounts).sum(axis=0)
    slopes = slopes + LEAST_SLOPE * np.where(worth > 0, worth, 1.0) / amounts.sum(axis=0)
    return 2 * slopes / (slopes * amounts).sum(axis=0)


def _dea_facets(units: Floats, z: Floats, pilot: Pilot, solver: Solver) -> Floats:
    """The slopes of the facets of the units' VRS frontier that the points z face on the pilot's side."""
    hull = Hull(units[None], 0, "vrs", solver)  # as a stack of one it is not sieved, which so few programs cannot repay
    size = hull.size(z)
    start = nudged(z, units.mean(axis=0)) - NUDGE * size  # the second nudge settles facets that have too few units
    return hull.project(start, size * pilot.roles.scaled(pilot.side), Points(z)).multipliers[:, :-1].T
