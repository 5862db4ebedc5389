"""The check that an answer to a linear program is optimal, or proves it infeasible, whichever back end gave it.

Each residual is judged beside the terms that make it. So an answer passes only if it is exact for data that differ
from the real ones by that share, whatever their units.
"""

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.compiled import kernel, step
from pyfrontier.solvers.programs import LinearBatch, LinearSolution

ROUNDING = 1e-14  # relative error that arithmetic alone explains
ACCEPTED = 1e-10  # relative residual that passes the check
NONE = -1


@kernel
def check(batch: LinearBatch, k: int, out: LinearSolution, tolerance: float, reduced: Floats) -> bool:
    """Whether another solver's answer to program k is feasible, dual feasible and without a gap."""
    reference = batch.reference[batch.sample[k]]
    return (
        proves_itself(batch, k, out, tolerance)
        and best_column(reference, out.multipliers[k], batch.omit[k], tolerance, reduced) == NONE
    )


@step
def proves_itself(batch: LinearBatch, k: int, out: LinearSolution, tolerance: float) -> bool:
    """Every condition of optimality, or of Farkas's proof of infeasibility, but those of the reference columns."""
    reference, multipliers, feasible = batch.reference[batch.sample[k]], out.multipliers[k], out.objective[k] > -np.inf
    holds, dual_objective, worth = not np.isnan(out.objective[k]), 0.0, 0.0
    for e in range(len(batch.free)):
        reduced, magnitude = own_reduced_gain(batch, k, e, feasible, multipliers)
        holds &= (abs(reduced) if batch.free[e] else reduced) <= tolerance * magnitude
    for r in range(len(multipliers)):
        residual, magnitude = -batch.rhs[k, r] - out.slack[k, r], batch.size[k, r] + abs(batch.rhs[k, r])
        for i in range(len(multipliers)):
            term = out.weights[k, i] * reference[r, max(out.peers[k, i], 0)]
            residual, magnitude = residual + term, magnitude + abs(term)
        for e in range(len(batch.free)):
            term = out.variables[k, e] * batch.columns[k, e, r]
            residual, magnitude = residual + term, magnitude + abs(term)
        holds &= not feasible or abs(residual) <= tolerance * magnitude
        holds &= batch.equal[r] or multipliers[r] >= feasible * batch.slack_weights[k, r]
        dual_objective -= multipliers[r] * batch.rhs[k, r]
        worth += abs(multipliers[r]) * magnitude
    if feasible:
        return holds and abs(out.objective[k] - dual_objective) <= tolerance * worth
    return holds and dual_objective < -tolerance * worth


@step
def best_column(reference: Floats, multipliers: Floats, omit: Ints, tolerance: float, reduced: Floats) -> int:
    """The reference column that gains most beside the terms of its gain. NONE proves the multipliers feasible."""
    rows, n = reference.shape
    for j in range(n):
        reduced[j] = 0.0
    for r in range(rows):
        price = multipliers[r]
        if price != 0:
            for j in range(n):
                term = price * reference[r, j]
                reduced[j] += term - tolerance * abs(term)
    for j in range(len(omit)):
        reduced[omit[j]] = 0.0
    gaining = 0
    for j in range(n):
        gaining += not reduced[j] <= 0
    best, most = NONE, -np.inf
    for j in range(n if gaining else 0):
        if not reduced[j] <= 0 and not relative_gain(reference, multipliers, j) <= most:
            best, most = j, relative_gain(reference, multipliers, j)
    return best


@step
def relative_gain(reference: Floats, multipliers: Floats, j: int) -> float:
    reduced, magnitude = 0.0, 1e-300
    for r in range(len(multipliers)):
        reduced += multipliers[r] * reference[r, j]
        magnitude += abs(multipliers[r] * reference[r, j])
    return reduced / magnitude


@step
def own_reduced_gain(batch: LinearBatch, k: int, e: int, feasible: bool, multipliers: Floats) -> tuple[float, float]:
    """The reduced gain of own variable e, and the magnitude of the terms in it."""
    reduced = feasible * batch.objective[k, e]
    magnitude = abs(reduced)
    for r in range(len(multipliers)):
        reduced += multipliers[r] * batch.columns[k, e, r]
        magnitude += abs(multipliers[r] * batch.columns[k, e, r])
    return reduced, magnitude
