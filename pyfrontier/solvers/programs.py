"""The three shapes of program that the package solves, and their solutions.

The batches are named tuples of contiguous arrays, so that the compiled kernels take them as they are.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyfrontier.core.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csc_matrix


class LinearBatch(NamedTuple):
    """Linear programs with few rows and many columns, which they share. Program k is

        maximise    objective[k] . t + slack_weights[k] . s
        subject to  reference[sample[k]] @ weights + t @ columns[k] - s = rhs[k]

    over weights >= 0, slacks s >= 0 and extra variables t >= 0, such as a radial score or a directional distance, whose
    columns differ from program to program. Build one with `LinearBatch.of`.
    """

    reference: Floats  # samples x rows x columns
    sample: Ints  # programs
    rhs: Floats  # programs x rows
    size: Floats  # programs x rows: what counts as large in each row; tolerances are relative to it
    columns: Floats  # programs x extra variables x rows
    objective: Floats  # programs x extra variables
    slack_weights: Floats  # programs x rows
    free: Bools  # extra variables that may be negative
    equal: Bools  # rows whose slack must be zero
    omit: Ints  # programs x any number: columns of the reference whose weight must be zero

    @classmethod
    def of(
        cls,
        reference: Floats,
        rhs: Floats,
        size: Floats,
        *,
        columns: Floats | None = None,
        objective: ArrayLike = 0.0,
        slack_weights: ArrayLike = 0.0,
        free: ArrayLike = False,
        equal: ArrayLike = False,
        omit: Ints | None = None,
        sample: ArrayLike = 0,
    ) -> "LinearBatch":
        """A batch whose parts are broadcast to their full shapes."""
        programs, rows = rhs.shape
        variables = 0 if columns is None else columns.shape[-2]
        return cls(
            reference=_full(reference, (len(reference) if reference.ndim == 3 else 1, rows, reference.shape[-1])),
            sample=_full(sample, (programs,), np.int64),
            rhs=_full(rhs, (programs, rows)),
            size=_full(size, (programs, rows)),
            columns=_full(0.0 if columns is None else columns, (programs, variables, rows)),
            objective=_full(objective, (programs, variables)),
            slack_weights=_full(slack_weights, (programs, rows)),
            free=_full(free, (variables,), np.bool_),
            equal=_full(equal, (rows,), np.bool_),
            omit=np.empty((programs, 0), np.int64) if omit is None else _full(omit, omit.shape, np.int64),
        )


class LinearSolution(NamedTuple):
    """A basic solution of each program in a batch. Only `objective` has a meaning where it is infinite."""

    objective: Floats  # -inf where infeasible, inf where unbounded
    variables: Floats  # programs x extra variables
    slack: Floats
    peers: Ints  # programs x rows: the columns with a weight, padded with -1
    weights: Floats  # programs x rows: their weights
    multipliers: Floats  # the dual solution p: p . column <= 0 for every column, and objective = -p . rhs

    @classmethod
    def empty(cls, batch: LinearBatch) -> "LinearSolution":
        shape = batch.rhs.shape
        objective, peers = np.full(shape[0], np.nan), np.full(shape, -1)
        return cls(objective, np.zeros(batch.objective.shape), np.zeros(shape), peers, np.zeros(shape), np.zeros(shape))


class OneClassBatch(NamedTuple):
    """One-class support vector machines whose boundary passes through the origin. Program k is

        minimise    |w|^2 / 2 - w . origin[k] + bound[k] * sum(xi)
        subject to  features[k] @ w + xi >= 0,  xi >= 0,  w >= 0

    This is program (8) of Moragues et al. with rho replaced by w . phi(0): `origin` is phi(0), and a row of `features`
    is phi(z) - phi(0). Its dual (11) minimises |w|^2 / 2 for w = max(0, origin + alpha @ features) over
    0 <= alpha <= bound. An infinite bound fixes xi at zero.
    """

    features: Floats  # programs x units x features
    origin: Floats  # programs x features
    bound: Floats  # programs


class OneClassSolution(NamedTuple):
    w: Floats  # programs x features
    alpha: Floats  # programs x units


class SparseQuadratic(NamedTuple):
    """One large convex program, whose variables and rows should be of order 1:

    minimise    x . hessian @ x / 2 + cost . x
    subject to  inequalities @ x >= 0,  equalities @ x = 0,  lower <= x <= upper
    """

    hessian: "csc_matrix"
    cost: Floats
    inequalities: "csc_matrix"
    equalities: "csc_matrix"
    lower: Floats
    upper: Floats


def _full(values: ArrayLike, shape: tuple[int, ...], dtype: type = np.float64) -> np.ndarray:
    """Always a fresh contiguous array: another layout, or a read-only one, would compile the kernels again."""
    full = np.empty(shape, dtype)  # type: ignore[var-annotated]
    full[...] = values
    return full
