"""Both shapes of program on a general solver: scaling, warm starts and reading the answer back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import SolverError
from pyfrontier.solvers.certificate import ACCEPTED, ROUNDING, check
from pyfrontier.solvers.programs import LinearBatch, LinearSolution, OneClassBatch, OneClassSolution

MAGNITUDES = (1e2, 1e4, 1.0, 1e3, 10.0, 1e5)  # of w, in the units that a quadratic solver sees
USUAL_TOLERANCE = 1e-7  # that of general solvers


class Answer(NamedTuple):
    """`objective` is -inf if infeasible, inf if unbounded and NaN if the solver gave up; the rest is then empty."""

    objective: float
    primal: Floats = np.empty(0)
    dual: Floats = np.empty(0)


class LinearModel(Protocol):
    """maximise cost . x subject to matrix @ x = rhs and bounds, changed in place between solves."""

    def set_entry(self, row: int, column: int, entry: float) -> None: ...

    def set_upper(self, column: int, upper: float) -> None: ...

    def solve(self, rhs: Floats, columns: Ints, costs: Floats) -> Answer: ...


class Backend(Protocol):
    name: str
    methods: int  # how many ways it has to solve a linear program, the quickest first

    def linear(self, matrix: Floats, lower: Floats, upper: Floats, method: int) -> LinearModel: ...

    def quadratic(self, matrix: Floats, curvature: Floats, cost: Floats) -> Answer:
        """Minimise curvature . x^2 / 2 + cost . x subject to matrix @ x >= 0 and x >= 0."""


def solve_linear(backend: Backend, batch: LinearBatch, programs: Sequence[int], out: LinearSolution) -> Iterator[int]:
    """Solve `programs` on one warm model for each reference, and yield each when it is done.

    A solver's tolerances are absolute, so a model scaled for the typical unit can fail a very small one and call the
    answer optimal. Each answer is checked, and one that fails is solved again on a model scaled for that unit.
    """
    model, scratch = None, np.empty(batch.reference.shape[2])
    typical = np.median(batch.size[programs], axis=0)
    for k in programs:
        if model is None or model.sample != batch.sample[k]:
            model = _ScaledModel(backend, batch, batch.sample[k], typical)
        model.solve(k, out)
        if not (np.isfinite(out.objective[k]) and check(batch, k, out, ACCEPTED, scratch)):
            _solve_alone(backend, batch, k, out, scratch)
        yield k


def _solve_alone(backend: Backend, batch: LinearBatch, k: int, out: LinearSolution, scratch: Floats) -> None:
    """Try each method until an answer passes the check.

    Failing that, take the first that passes it at the usual tolerance, or else a finding of infeasible or unbounded.
    """
    no_optimum, fallback = np.nan, None
    for method in range(backend.methods):
        _ScaledModel(backend, batch, batch.sample[k], batch.size[k], method).solve(k, out)
        if np.isinf(out.objective[k]):
            if out.objective[k] == no_optimum and fallback is None:  # two methods agree
                return
            no_optimum = out.objective[k]
        elif check(batch, k, out, ACCEPTED, scratch):
            return
        elif fallback is None and check(batch, k, out, USUAL_TOLERANCE, scratch):
            fallback = [np.copy(part[k]) for part in out]
    if fallback is not None:
        for part, value in zip(out, fallback, strict=True):
            part[k] = value
    elif np.isinf(no_optimum):
        out.objective[k] = no_optimum
    else:
        raise SolverError(
            f"{backend.name} found no answer that passes the optimality check. Look for values that lie many orders of "
            "magnitude from the rest of their column, and round those that stand for zero."
        )


class _ScaledModel:
    """A model whose rows are divided by `size`, and whose columns by their largest entry.

    The columns are those of the reference, then the extra variables, then the slacks.
    """

    def __init__(self, backend: Backend, batch: LinearBatch, sample: int, size: Floats, method: int = 0) -> None:
        self.batch, self.sample, self.size = batch, sample, size
        matrix = batch.reference[sample] / size[:, None]
        self.norms = _largest(matrix, axis=0)
        rows, self.n = matrix.shape
        variables = len(batch.free)
        self.model = backend.linear(
            np.hstack([matrix / self.norms, np.zeros((rows, variables)), -np.eye(rows)]),
            np.concatenate([np.zeros(self.n), np.where(batch.free, -np.inf, 0), np.zeros(rows)]),
            np.concatenate([np.full(self.n + variables, np.inf), np.where(batch.equal, 0, np.inf)]),
            method,
        )
        self.costed_columns = np.arange(self.n, self.n + variables + rows)
        self.extra = np.zeros((variables, rows))

    def solve(self, k: int, out: LinearSolution) -> None:
        batch, size = self.batch, self.size
        extra = batch.columns[k] / size
        extra_norms = _largest(extra, axis=1)
        self._set_extra(extra / extra_norms[:, None])
        costs = np.concatenate([batch.objective[k] / extra_norms, batch.slack_weights[k] * size])
        cost_scale = np.abs(costs).max() or 1.0
        for column in batch.omit[k].tolist():
            self.model.set_upper(column, 0.0)
        answer = self.model.solve(batch.rhs[k] / size, self.costed_columns, costs / cost_scale)
        for column in batch.omit[k].tolist():
            self.model.set_upper(column, np.inf)
        out.objective[k] = answer.objective * cost_scale
        if np.isfinite(answer.objective):
            self._write(k, answer, extra_norms, cost_scale, out)

    def _set_extra(self, extra: Floats) -> None:
        """Most entries stay zero from one program to the next, so only those that differ are sent."""
        for e, row in np.argwhere(extra != self.extra).tolist():
            self.model.set_entry(row, self.n + e, extra[e, row])
        self.extra = extra

    def _write(self, k: int, answer: Answer, extra_norms: Floats, cost_scale: float, out: LinearSolution) -> None:
        batch, rows = self.batch, len(self.size)
        weights, extra, slack = answer.primal[: self.n], answer.primal[self.n : -rows], answer.primal[-rows:]
        peers = np.flatnonzero(weights > ROUNDING)[:rows]
        out.peers[k], out.weights[k] = -1, 0.0
        out.peers[k, : len(peers)], out.weights[k, : len(peers)] = peers, weights[peers] / self.norms[peers]
        out.variables[k] = np.where(batch.free, extra, np.maximum(extra, 0)) / extra_norms
        out.slack[k] = np.where((slack > ROUNDING) & ~batch.equal, slack * self.size, 0.0)
        # A multiplier within rounding of its lower bound, the weight of its slack, is set to that bound.
        above = -answer.dual * cost_scale - batch.slack_weights[k] * self.size
        at_floor = np.where(batch.equal, np.abs(above), above) < ROUNDING * cost_scale * np.abs(answer.dual).max()
        out.multipliers[k] = np.where(at_floor, batch.slack_weights[k], -answer.dual * cost_scale / self.size)


def solve_one_class(backend: Backend, batch: OneClassBatch, k: int, out: OneClassSolution) -> None:
    """Solve program k in its primal form; the alphas are the multipliers of its rows.

    Scaling every feature alike scales w and leaves alpha as it is. HiGHS stops early if w is small and can stall if it
    is large, so each scale is tried until the answer passes the check.
    """
    features, origin, bound = (part[k] for part in batch)
    largest = origin.max()
    if largest <= 0:  # then w = 0 and alpha = 0 are optimal, and there is nothing to scale by
        out.w[k] = 0.0
        return
    norms = _largest(features, axis=1)
    matrix, cost = features / norms[:, None], -origin
    if np.isfinite(bound):
        matrix, cost = np.hstack([matrix, np.eye(len(matrix))]), np.concatenate([cost, bound * norms])
    curvature = (np.arange(len(cost)) < len(origin)).astype(float)
    for scale in largest / np.array(MAGNITUDES):
        answer = backend.quadratic(matrix, curvature, cost / scale)
        if np.isfinite(answer.objective):
            w = answer.primal[: len(origin)] * scale
            out.w[k] = np.where(w > 1e-11 * largest, w, 0.0)
            out.alpha[k] = np.clip(answer.dual * scale / norms, 0, bound)
            if _is_optimal(features, origin, bound, out.w[k], out.alpha[k]):
                return
    raise SolverError(f"{backend.name} found no answer to an OCEM program that passes the check. Try another solver.")


def _is_optimal(features: Floats, origin: Floats, bound: float, w: Floats, alpha: Floats) -> bool:
    """w follows from alpha, and each unit's margin is complementary to its alpha."""
    margin, lengths, allowed = features @ w, np.linalg.norm(features, axis=1), USUAL_TOLERANCE * origin.max()
    wrong = np.maximum(-margin * (alpha < bound * (1 - USUAL_TOLERANCE)), margin * (alpha * lengths > allowed))
    follows = np.abs(w - np.maximum(origin + alpha @ features, 0)).max() <= allowed
    return bool(follows and (wrong <= allowed * lengths).all())


def _largest(matrix: Floats, axis: int) -> Floats:
    largest = np.abs(matrix).max(axis=axis, initial=0.0)
    return np.where(largest > 0, largest, 1.0)
