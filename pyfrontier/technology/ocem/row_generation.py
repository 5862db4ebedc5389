"""Linear programs over an OCEM technology, which has hundreds of hinges of which few matter to any one program.

A program starts with the hinges nearest its unit, and gains those that its solution violates until there are none. It
is then optimal for the whole technology, since leaving a hinge out only relaxes it.
"""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.parallel import slices
from pyfrontier.solvers import LinearBatch, LinearSolution, Solver

PROGRAMS_AT_ONCE = 200
LARGEST_STACK = 5_000_000  # numbers in the matrices that go to the solver together
VIOLATED = 1e-12  # a hinge's height, relative to its terms


class Inequalities(NamedTuple):
    """The technology as every v = (its scaled amounts, 1) for which some t >= 0 has

    t >= hinges @ v,    weights . t <= budget . v,    walls @ v <= 0.
    """

    hinges: Floats
    weights: Floats
    budget: Floats
    walls: Floats


def solve_within(technology: Inequalities, batch: LinearBatch, units: Floats, solver: Solver) -> LinearSolution:
    """Solve a batch whose reference columns are the entries of v, within the technology. `units` has a v for each.

    The solution has no peers.
    """
    out, rows = LinearSolution.empty(batch), batch.rhs.shape[1]
    count, width = technology.hinges.shape
    for piece in slices(len(units), PROGRAMS_AT_ONCE):
        programs = np.arange(len(units))[piece]
        heights = units[programs] @ technology.hinges.T
        chosen = np.empty((len(programs), 0), np.int64)
        while len(programs):
            # Every program gains as many hinges as the others, so that they still make one batch.
            gained = min(max(width, chosen.shape[1] // 2), count - chosen.shape[1])
            chosen = np.c_[chosen, (-heights).argsort(axis=1, kind="stable")[:, :gained]]
            found = _solve_relaxed(technology, batch, programs, chosen, units, solver)
            out.objective[programs], out.variables[programs] = found.objective, found.variables
            out.slack[programs], out.multipliers[programs] = found.slack[:, :rows], found.multipliers[:, :rows]

            # An unbounded program has no solution to go by, so it gains the next nearest to its unit.
            unbounded = found.objective == np.inf
            v = np.where(np.isfinite(found.objective)[:, None], _reference_weights(found, width), units[programs])
            heights = v @ technology.hinges.T - VIOLATED * np.abs(v) @ np.abs(technology.hinges).T
            np.put_along_axis(heights, chosen, -np.inf, axis=1)
            is_open = (found.objective > -np.inf) & (heights.max(axis=1) > np.where(unbounded, -np.inf, 0.0))
            programs, chosen, heights = programs[is_open], chosen[is_open], heights[is_open]
    return out


def _solve_relaxed(
    technology: Inequalities, batch: LinearBatch, programs: Ints, chosen: Ints, units: Floats, solver: Solver
) -> LinearSolution:
    height = batch.rhs.shape[1] + len(technology.walls) + 1 + chosen.shape[1]
    parts = [
        solver.solve(_relaxed(technology, batch, programs[piece], chosen[piece], units[programs[piece]]))
        for piece in slices(len(programs), LARGEST_STACK // height**2)
    ]
    return LinearSolution._make(np.concatenate(arrays) for arrays in zip(*parts, strict=True))


def _relaxed(technology: Inequalities, batch: LinearBatch, programs: Ints, chosen: Ints, units: Floats) -> LinearBatch:
    """These programs with rows for the walls, the budget and their chosen hinges, and a column t for each hinge."""
    (count, hinges), (own_rows, width) = chosen.shape, batch.reference.shape[1:]
    budget_row = own_rows + len(technology.walls)
    matrix = np.zeros((count, budget_row + 1 + hinges, width + hinges))
    matrix[:, : budget_row + 1, :width] = np.vstack([batch.reference[0], -technology.walls, technology.budget])
    matrix[:, budget_row, width:] = -technology.weights[chosen]
    matrix[:, budget_row + 1 :, :width] = -technology.hinges[chosen]
    matrix[:, budget_row + 1 :, width:] = np.eye(hinges)
    sizes = np.maximum(np.abs(matrix[:, own_rows:, :width]) @ np.abs(units)[:, :, None], 1.0)[:, :, 0]

    def padded(values: np.ndarray) -> np.ndarray:
        return np.concatenate([values, np.zeros((*values.shape[:-1], sizes.shape[1]), values.dtype)], axis=-1)

    return LinearBatch.of(
        matrix,
        padded(batch.rhs[programs]),
        np.c_[batch.size[programs], sizes],
        columns=padded(batch.columns[programs]),
        objective=batch.objective[programs],
        slack_weights=padded(batch.slack_weights[programs]),
        free=batch.free,
        equal=padded(batch.equal),
        sample=np.arange(count),
    )


def _reference_weights(found: LinearSolution, width: int) -> Floats:
    """The solutions' weights on the first `width` columns."""
    return np.einsum("ir,irj->ij", found.weights, found.peers[:, :, None] == np.arange(width))
