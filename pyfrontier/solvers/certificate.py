"""The check that an answer to a linear program is optimal, or proves it infeasible, whichever back end gave it.

Each residual is judged beside the terms that make it. So an answer passes only if it is exact for data that differ
from the real ones by that share, whatever their units.
"""

import numpy as np

from pyfrontier.arrays import Floats, Ints
from pyfrontier.compiled import kernel, step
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
        and best_column(reference, out.prices[k], batch.omit[k], tolerance, reduced) == NONE
    )


@step
def proves_itself(batch: LinearBatch, k: int, out: LinearSolution, tolerance: float) -> bool:
    """Every condition of optimality, or of Farkas's proof of infeasibility, but those of the reference columns."""
    reference, prices, feasible = batch.reference[batch.sample[k]], out.prices[k], out.objective[k] > -np.inf
    holds, dual_objective, worth = not np.isnan(out.objective[k]), 0.0, 0.0
    for e in range(len(batch.free)):
        reduced, magnitude = own_reduced_gain(batch, k, e, feasible, prices)
        holds &= (abs(reduced) if batch.free[e] else reduced) <= tolerance * magnitude
    for r in range(len(prices)):
        residual, magnitude = -batch.rhs[k, r] - out.slack[k, r], batch.size[k, r] + abs(batch.rhs[k, r])
        for i in range(len(prices)):
            term = out.weights[k, i] * reference[r, max(out.peers[k, i], 0)]
            residual, magnitude = residual + term, magnitude + abs(term)
        for e in range(len(batch.free)):
            term = out.own[k, e] * batch.own[k, e, r]
            residual, magnitude = residual + term, magnitude + abs(term)
        holds &= not feasible or abs(residual) <= tolerance * magnitude
        holds &= batch.equal[r] or prices[r] >= feasible * batch.slack_gain[k, r]
        dual_objective -= prices[r] * batch.rhs[k, r]
        worth += abs(prices[r]) * magnitude
    if feasible:
        return holds and abs(out.objective[k] - dual_objective) <= tolerance * worth
    return holds and dual_objective < -tolerance * worth


@step
def best_column(reference: Floats, prices: Floats, omit: Ints, tolerance: float, reduced: Floats) -> int:
    """The reference column that gains most beside the terms of its gain. NONE proves that the prices are feasible."""
    rows, n = reference.shape
    for j in range(n):
        reduced[j] = 0.0
    for r in range(rows):
        price = prices[r]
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
        if not reduced[j] <= 0 and not relative_gain(reference, prices, j) <= most:
            best, most = j, relative_gain(reference, prices, j)
    return best


@step
def relative_gain(reference: Floats, prices: Floats, j: int) -> float:
    reduced, magnitude = 0.0, 1e-300
    for r in range(len(prices)):
        reduced += prices[r] * reference[r, j]
        magnitude += abs(prices[r] * reference[r, j])
    return reduced / magnitude


@step
def own_reduced_gain(batch: LinearBatch, k: int, e: int, feasible: bool, prices: Floats) -> tuple[float, float]:
    """The reduced gain of own variable e, and the magnitude of the terms in it."""
    reduced = feasible * batch.gain[k, e]
    magnitude = abs(reduced)
    for r in range(len(prices)):
        reduced += prices[r] * batch.own[k, e, r]
        magnitude += abs(prices[r] * batch.own[k, e, r])
    return reduced, magnitude
