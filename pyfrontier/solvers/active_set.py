"""An active-set method for a `OneClassBatch`, which checks its own answers.

It works on the dual: minimise |w|^2 / 2 for w = max(0, v), v = origin + alpha @ features, over 0 <= alpha <= bound.
The gradient in alpha[i] is unit i's margin, features[i] . w. As in Lawson and Hanson's method for least squares, the
unit that most violates complementarity is freed, and the free units' margins are brought to zero, here by Newton
steps, since the objective is piecewise quadratic. Few units are ever free, so the linear algebra is small.
"""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.compiled import kernel, stage, step
from pyfrontier.solvers.programs import OneClassBatch, OneClassSolution

ROUNDING = 1e-13  # relative error that arithmetic alone explains
TOLERANCE = 1e-11  # a margin, relative to |features[i]| |w|, that counts as zero
ACCEPTED = 1e-9  # the same, in the check
MOST_FREE = 256


class Workspace(NamedTuple):
    v: Floats
    change: Floats  # of v, along the Newton direction
    length: Floats  # of each unit's features
    free: Ints  # the units whose alpha may move
    margin: Floats  # of each free unit
    direction: Floats  # of their alphas
    hessian: Floats  # its Cholesky factor
    candidates: Ints  # the units kept from the last pass over all of them
    violation: Floats  # of each of those, when it was last computed

    @classmethod
    def of(cls, batch: OneClassBatch) -> "Workspace":
        _, n, h = batch.features.shape
        most, groups = min(n, h + 1, MOST_FREE), 32 + n // 16
        v, change, length = np.empty(h), np.empty(h), np.empty(n)
        free, margin, direction = np.empty(most, np.int64), np.empty(most), np.empty(most)
        hessian, candidates, violation = np.empty((most, most)), np.empty(groups, np.int64), np.empty(groups)
        return cls(v, change, length, free, margin, direction, hessian, candidates, violation)


@kernel
def solve(batch: OneClassBatch, out: OneClassSolution, work: Workspace) -> bool:
    """Solve every program, from alpha = 0. Returns whether all passed the check; where one did not, w is NaN."""
    passed = True
    for k in range(len(batch.bound)):
        features, origin, bound, alpha, w = batch.features[k], batch.origin[k], batch.bound[k], out.alpha[k], out.w[k]
        for i in range(len(features)):
            work.length[i] = np.sqrt(_dot(features[i], features[i]))
        count, moves, worst = 0, 0, np.inf
        while True:
            noise = _recompute(features, origin, alpha, w, work)
            worst = _list_candidates(features, alpha, bound, w, noise, work)
            if worst <= TOLERANCE or moves > 200 + 10 * len(features):
                break
            for _ in range(len(work.candidates)):
                unit = _next_candidate(features, alpha, bound, w, noise, work)
                moves += 1
                if unit < 0 or count == len(work.free):
                    break
                if not 0 < alpha[unit] < bound:
                    work.free[count] = unit
                    count += 1
                count = _minimise_over_free(features, alpha, bound, w, count, noise, work)
        if not worst <= ACCEPTED:  # w comes from alpha, so complementary margins prove both optimal
            w[0], passed = np.nan, False
    return passed


@step
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@step
def _recompute(features: Floats, origin: Floats, alpha: Floats, w: Floats, work: Workspace) -> float:
    """Set v and w afresh from alpha, and return the norm of their rounding error."""
    v, magnitude = work.v, work.change
    for j in range(len(v)):
        v[j], magnitude[j] = origin[j], abs(origin[j])
    for i in range(len(alpha)):
        if alpha[i] > 0:
            for j in range(len(v)):
                v[j] += alpha[i] * features[i, j]
                magnitude[j] += alpha[i] * abs(features[i, j])
    for j in range(len(v)):
        w[j] = v[j] if v[j] > ROUNDING * magnitude[j] else 0.0
        magnitude[j] = magnitude[j] if v[j] > -ROUNDING * magnitude[j] else 0.0  # there w[j] is exactly zero
    return ROUNDING * np.sqrt(_dot(magnitude, magnitude))


@step
def _violation(margin: float, alpha: float, bound: float, length: float, norm: float, noise: float) -> float:
    """How far a unit is from complementary, as the cosine between its features and w; negative if it has room."""
    wrong = max(-margin if alpha < bound else -np.inf, margin if alpha > 0 else -np.inf)
    return 0.0 if abs(wrong) <= noise * length else wrong / (length * norm)


@step
def _list_candidates(features: Floats, alpha: Floats, bound: float, w: Floats, noise: float, work: Workspace) -> float:
    """Split the units into groups, and keep the one of each with the largest violation. Returns the largest of all."""
    norm, worst = np.sqrt(_dot(w, w)), 0.0
    for group in range(len(work.candidates)):
        work.candidates[group], work.violation[group] = 0, -np.inf
    for i in range(len(alpha)):
        violation = _violation(_dot(features[i], w), alpha[i], bound, work.length[i], norm, noise)
        group = i % len(work.candidates)
        if violation > work.violation[group]:
            work.candidates[group], work.violation[group] = i, violation
            worst = max(worst, violation)
    return worst if np.isfinite(norm) else np.nan


@step
def _next_candidate(features: Floats, alpha: Floats, bound: float, w: Floats, noise: float, work: Workspace) -> int:
    """The next candidate to free, or -1.

    The stored violations date from earlier steps. The largest is computed afresh, and its unit is taken if it has
    hardly fallen. Once none is left, all are computed afresh.
    """
    norm, all_fresh = np.sqrt(_dot(w, w)), False
    while True:
        top = 0
        for group in range(len(work.violation)):
            top = group if work.violation[group] > work.violation[top] else top
        i, expected = work.candidates[top], work.violation[top]
        if not expected > TOLERANCE:
            if all_fresh or len(alpha) < 4 * len(work.candidates):  # a pass over all units then costs little more
                return -1
            for group in range(len(work.violation)):
                i = work.candidates[group]
                work.violation[group] = _violation(_dot(features[i], w), alpha[i], bound, work.length[i], norm, noise)
            all_fresh = True
            continue
        work.violation[top] = _violation(_dot(features[i], w), alpha[i], bound, work.length[i], norm, noise)
        if work.violation[top] > 0.9 * expected:
            work.violation[top] = 0.0
            return i


@stage
def _minimise_over_free(
    features: Floats, alpha: Floats, bound: float, w: Floats, count: int, noise: float, work: Workspace
) -> int:
    """Minimise over the free units' alphas. Those that reach a bound stop being free; returns how many remain."""
    for _ in range(50):
        all_zero, norm = True, np.sqrt(_dot(w, w))
        for a in range(count):
            work.margin[a] = _dot(features[work.free[a]], w)
            all_zero &= abs(work.margin[a]) <= (0.1 * TOLERANCE * norm + 0.1 * noise) * work.length[work.free[a]]
        if all_zero:
            break
        _newton_direction(features, w, count, work)
        longest, blocker = 1.0, -1
        for a in range(count):
            move = work.direction[a]
            room = ((bound if move > 0 else 0.0) - alpha[work.free[a]]) / move
            if move != 0 and room < longest:
                longest, blocker = room, a
        length = _line_search(features, count, longest, work)
        for j in range(len(w)):
            work.v[j] += length * work.change[j]
            w[j] = max(work.v[j], 0.0)
        if blocker >= 0 and length == longest:
            alpha[work.free[blocker]] = 2 * bound if work.direction[blocker] > 0 else 0.0  # clipped to the bound below
        count = _move_alphas(alpha, bound, length, count, work)
    return _move_alphas(alpha, bound, 0.0, count, work)


@step
def _move_alphas(alpha: Floats, bound: float, length: float, count: int, work: Workspace) -> int:
    """Step along the direction, within the bounds. Returns how many units are still free."""
    kept = 0
    for a in range(count):
        i = work.free[a]
        if length > 0:
            alpha[i] += length * work.direction[a]
        alpha[i] = min(max(alpha[i], 0.0), bound)
        if 0 < alpha[i] < bound:
            work.free[kept] = i
            kept += 1
    return kept


@step
def _newton_direction(features: Floats, w: Floats, count: int, work: Workspace) -> None:
    """Solve H d = -margin by Cholesky, where H is the free units' Gram matrix over the features with w > 0."""
    factor, d, active = work.hessian, work.direction, work.change
    for a in range(count):
        row = features[work.free[a]]
        for j in range(len(w)):
            active[j] = row[j] if w[j] > 0 else 0.0
        for b in range(a + 1):
            entry = remainder = _dot(active, features[work.free[b]])
            for c in range(b):
                remainder -= factor[a, c] * factor[b, c]
            if b < a:
                factor[a, b] = remainder / factor[b, b]
            else:  # a unit that depends on the others gets an infinite pivot, and so stays where it is
                factor[a, a] = np.sqrt(remainder) if remainder > 1e-15 * entry else np.inf
        d[a] = -work.margin[a]
        for b in range(a):
            d[a] -= factor[a, b] * d[b]
        d[a] /= factor[a, a]
    for a in range(count - 1, -1, -1):
        for b in range(a + 1, count):
            d[a] -= factor[b, a] * d[b]
        d[a] /= factor[a, a]


@step
def _line_search(features: Floats, count: int, longest: float, work: Workspace) -> float:
    """A step of at most `longest` that ends near the least objective on its line. Sets `work.change`."""
    v, change, descent = work.v, work.change, 0.0
    for j in range(len(v)):
        change[j] = 0.0
    for a in range(count):
        row, move = features[work.free[a]], work.direction[a]
        descent -= work.margin[a] * move
        for j in range(len(v)):
            change[j] += move * row[j]
    length = longest
    for _ in range(30):
        slope, curvature = 0.0, 0.0
        for j in range(len(v)):
            moved = v[j] + length * change[j]
            rate = change[j] if moved > 0 else 0.0
            slope, curvature = slope + rate * moved, curvature + rate * rate
        if slope <= 1e-3 * descent:
            break
        length = max(length - slope / curvature, 0.1 * length)
    return length
