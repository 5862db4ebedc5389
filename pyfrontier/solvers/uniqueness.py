"""Whether a linear program has other optimal solutions than the one that was found."""

import numpy as np

from pyfrontier.core.arrays import Bools
from pyfrontier.core.parallel import slices
from pyfrontier.solvers.programs import LinearBatch, LinearSolution

TIED = 1e-9  # a relative reduced cost or value this near zero may be zero


def has_unique_solution(batch: LinearBatch, out: LinearSolution) -> Bools:
    """True where the solution is surely unique, for a batch with one reference.

    An optimal solution uses only variables whose reduced cost is zero. A basis has one of those for each row, and if
    there are no others, the rows determine their values.
    """
    (reference,), multipliers, rows = batch.reference, out.multipliers, batch.rhs.shape[1]
    noise = TIED * np.abs(multipliers * batch.size).max(axis=1, keepdims=True) / batch.size  # in each multiplier
    ties = (np.abs(multipliers - batch.slack_weights) <= noise).sum(axis=1)

    reduced = batch.objective + np.einsum("ker,kr->ke", batch.columns, multipliers)
    ties += (np.abs(reduced) < np.einsum("ker,kr->ke", np.abs(batch.columns), noise)).sum(axis=1)

    magnitudes = np.abs(reference)
    for some in slices(len(ties), 100_000 // reference.shape[1]):
        ties[some] += (multipliers[some] @ reference > -noise[some] @ magnitudes).sum(axis=1)
    return ties <= rows


def has_unique_multipliers(batch: LinearBatch, out: LinearSolution) -> Bools:
    """True where the multipliers are surely unique: no basic variable is zero, so each gives an equation for them."""
    (reference,), size = batch.reference, batch.size[:, None]
    terms = [
        out.weights[..., None] * reference.T[out.peers] / size,
        out.variables[..., None] * batch.columns / size,
        (out.slack / batch.size)[..., None],
    ]
    nonzero = sum((np.abs(term).max(axis=-1) > TIED).sum(axis=1) for term in terms)
    return np.equal(nonzero, batch.rhs.shape[1])
