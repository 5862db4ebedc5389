"""The check that an answer to a linear program is optimal, or proves it infeasible, whichever back end gave it.

Each residual is judged relative to the terms that make it. So an answer passes only if it is exact for data that differ
from the real ones by that share, whatever their units.
"""

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.compiled import kernel, step
from pyfrontier.solvers.programs import LinearBatch, LinearSolution

ROUNDING = 1e-14  # relative error that arithmetic alone explains
ACCEPTED = 1e-10  # relative residual that passes the check


@kernel
def check(batch: LinearBatch, k: int, out: LinearSolution, tolerance: float, reduced: Floats) -> bool:
    """Whether another solver's answer to program k is feasible, dual feasible and without a gap."""
    reference = batch.reference[batch.sample[k]]
    return is_certified(batch, k, out, tolerance) and _no_column_improves(
        reference, out.multipliers[k], batch.omit[k], tolerance, reduced
    )


@step
def is_certified(batch: LinearBatch, k: int, out: LinearSolution, tolerance: float) -> bool:
    """Whether the answer meets the conditions of optimality, or of Farkas's proof of infeasibility.

    Those on the reference columns are left to the caller. In a proof of infeasibility, every cost counts as zero.
    """
    reference, multipliers, feasible = batch.reference[batch.sample[k]], out.multipliers[k], out.objective[k] > -np.inf
    holds, dual_objective, dual_magnitude = not np.isnan(out.objective[k]), 0.0, 0.0
    for e in range(len(batch.free)):
        reduced, magnitude = extra_reduced_cost(batch, k, e, feasible, multipliers)
        holds &= (abs(reduced) if batch.free[e] else reduced) <= tolerance * magnitude
    for r in range(len(multipliers)):
        residual, magnitude = -batch.rhs[k, r] - out.slack[k, r], batch.size[k, r] + abs(batch.rhs[k, r])
        for i in range(len(multipliers)):
            term = out.weights[k, i] * reference[r, max(out.peers[k, i], 0)]  # padding has a weight of zero
            residual, magnitude = residual + term, magnitude + abs(term)
        for e in range(len(batch.free)):
            term = out.variables[k, e] * batch.columns[k, e, r]
            residual, magnitude = residual + term, magnitude + abs(term)
        holds &= not feasible or abs(residual) <= tolerance * magnitude
        holds &= batch.equal[r] or multipliers[r] >= (batch.slack_weights[k, r] if feasible else 0.0)
        dual_objective -= multipliers[r] * batch.rhs[k, r]
        dual_magnitude += abs(multipliers[r]) * magnitude
    if feasible:
        return holds and abs(out.objective[k] - dual_objective) <= tolerance * dual_magnitude
    return holds and dual_objective < -tolerance * dual_magnitude


@step
def _no_column_improves(reference: Floats, multipliers: Floats, omit: Ints, tolerance: float, reduced: Floats) -> bool:
    """Whether every reference column has a relative reduced cost within the tolerance."""
    rows, n = reference.shape
    for j in range(n):
        reduced[j] = 0.0
    for r in range(rows):
        multiplier = multipliers[r]
        if multiplier != 0:
            for j in range(n):
                term = multiplier * reference[r, j]
                reduced[j] += term - tolerance * abs(term)
    for j in range(len(omit)):
        reduced[omit[j]] = 0.0
    improving = 0
    for j in range(n):  # a vectorised count; `not <=` also counts NaN, which must fail the check
        improving += not reduced[j] <= 0
    return improving == 0


@step
def relative_reduced_cost(reference: Floats, multipliers: Floats, j: int) -> float:
    """The reduced cost of reference column j, as a share of the magnitude of the terms in it."""
    reduced, magnitude = 0.0, 1e-300
    for r in range(len(multipliers)):
        reduced += multipliers[r] * reference[r, j]
        magnitude += abs(multipliers[r] * reference[r, j])
    return reduced / magnitude


@step
def extra_reduced_cost(batch: LinearBatch, k: int, e: int, feasible: bool, multipliers: Floats) -> tuple[float, float]:
    """The reduced cost of extra variable e, and the magnitude of the terms in it."""
    reduced = batch.objective[k, e] if feasible else 0.0
    magnitude = abs(reduced)
    for r in range(len(multipliers)):
        reduced += multipliers[r] * batch.columns[k, e, r]
        magnitude += abs(multipliers[r] * batch.columns[k, e, r])
    return reduced, magnitude
