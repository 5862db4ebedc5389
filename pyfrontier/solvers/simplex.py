"""A primal simplex for a `LinearBatch`, and the optimality check for any back end's answers.

The programs have a handful of rows, so the basis inverse is held whole, and nearly all the work is pricing. That is
done first in single precision, which only proposes a column: whether it enters, and whether the program is solved,
is decided in double precision.

Each program is scaled by its own `size`, and each column to a largest entry of one, so the tolerances mean the same
for a village bank as for a national one. Variables are numbered: reference columns, own variables, slacks.
"""

from typing import NamedTuple

import numpy as np

from pyfrontier.arrays import Floats, Ints
from pyfrontier.compiled import kernel, stage, step
from pyfrontier.solvers.programs import LinearBatch, LinearSolution

ROUNDING = 1e-14  # relative error that arithmetic alone explains
TOLERANCE = 1e-11  # infeasibility, primal or dual, that the simplex leaves alone
SMALLEST_PIVOT = 1e-10
EASING = 1e-9
ROUGH = 1e-7  # relative gain that single precision can see
ACCEPTED = 1e-10  # relative residual that passes the check
SHORTLIST = 128  # columns priced before all the rest
STRETCHES = 32  # columns added to it by each pass over all
NONE = -1


class Workspace(NamedTuple):
    """The state of one simplex, in scaled terms unless noted."""

    basis: Ints  # the variable in each position
    columns: Floats  # positions x rows: the basic columns
    inverse: Floats  # positions x rows
    value: Floats  # of each basic variable
    gain: Floats  # of each basic variable
    lower: Floats  # its bounds: 0 or infinite
    upper: Floats
    scale: Floats  # its scaled value times this is its true value
    row_scale: Floats  # 1 / size
    prices: Floats  # of the rows, unscaled
    column: Floats  # the entering column
    rate: Floats  # how fast each basic variable falls as that column enters
    reach: Floats  # the step at which each basic variable blocks
    reduced: Floats  # reduced gain of each reference column, unscaled
    rough: np.ndarray  # the reference in single precision: unit columns, rows padded to a multiple of four
    listed: Ints  # the columns whose copies lead `rough`, as a shortlist; empty for a small reference
    stocked: Ints  # how many have been put there
    favour: np.ndarray  # a factor on each column's rough gain
    rough_scale: Floats  # the signed size of each row that `rough` was divided by
    rough_prices: np.ndarray
    rough_reduced: np.ndarray
    rough_order: np.ndarray  # the same memory as integers: they order positive floats, and their maximum vectorises

    @classmethod
    def of(cls, batch: LinearBatch) -> "Workspace":
        _, rows, n = batch.reference.shape
        listed = np.zeros(SHORTLIST * (n > 12 * SHORTLIST), np.int64)
        padded, rough_reduced = -(-rows // 4) * 4, np.zeros(len(listed) + -(-n // 32) * 32, np.float32)
        return cls(
            basis=np.zeros(rows, np.int64),
            columns=np.zeros((rows, rows)),
            inverse=np.zeros((rows, rows)),
            reduced=np.zeros(n),
            rough=np.zeros((padded, len(rough_reduced)), np.float32),
            listed=listed,
            favour=rough_reduced.copy(),
            stocked=np.zeros(1, np.int64),
            rough_prices=np.zeros(padded, np.float32),
            rough_reduced=rough_reduced,
            rough_order=rough_reduced.view(np.int32),
            **{name: np.zeros(rows) for name in _VECTORS},
        )


_VECTORS = ("value", "gain", "lower", "upper", "scale", "row_scale", "prices", "column", "rate", "reach", "rough_scale")


@kernel
def solve(batch: LinearBatch, start: int, stop: int, out: LinearSolution, work: Workspace) -> None:
    """Solve programs start to stop. Where the answer fails the check, the objective is NaN."""
    for k in range(start, stop):
        reference = batch.reference[batch.sample[k]]
        if k == start or batch.sample[k] != batch.sample[k - 1]:
            _round_reference(reference, work)
        _start_from_slacks(batch, k, work)
        _favour_neighbours(batch.size[k], work)
        ending = _iterate(batch, k, reference, work)
        _write_solution(batch, k, ending, work, out)
        if not _proves_itself(batch, k, out, ACCEPTED):  # the search ended on the check of the reference columns
            out.objective[k] = np.nan


@kernel
def check(batch: LinearBatch, k: int, out: LinearSolution, tolerance: float, reduced: Floats) -> bool:
    """Whether another solver's answer to program k is feasible, dual feasible and without a gap."""
    reference = batch.reference[batch.sample[k]]
    return (
        _proves_itself(batch, k, out, tolerance)
        and _best_column(reference, out.prices[k], batch.omit[k], tolerance, reduced) == NONE
    )


@stage
def _iterate(batch: LinearBatch, k: int, reference: Floats, work: Workspace) -> float:
    """Pivot until no column gains. Returns 0 at an optimum, -inf if infeasible, and NaN on giving up.

    The limit on pivots rules out cycling: a program that reaches it goes to a general solver, as does an unbounded one.
    """
    exacting = False  # the search is quick and rough until it finds nothing; then it looks once more, exactly
    patience = 5 * len(work.basis) + 10
    for count in range(1, 12 * patience):
        if exacting:
            _refine_values(batch, k, work)
        elif count % patience == 0:
            _ease(work)
        feasible = _set_prices(work)
        if exacting:
            _refine_prices(batch, k, feasible, work)
        entering = _best_own_or_slack(batch, k, feasible, 0.0 if exacting else ROUGH, work)
        if entering == NONE and exacting:
            entering = _best_column(reference, work.prices, batch.omit[k], TOLERANCE, work.reduced)
            if entering == NONE:
                return 0.0 if feasible else -np.inf
        elif entering == NONE:
            entering = _proposed_column(reference, batch.omit[k], work)
        exacting = entering == NONE
        if not exacting and not _enter(batch, k, reference, entering, feasible, work):
            break
    return np.nan


@step
def _start_from_slacks(batch: LinearBatch, k: int, work: Workspace) -> None:
    rows, first_slack = len(work.basis), batch.reference.shape[2] + len(batch.free)
    for i in range(rows):
        for r in range(rows):
            work.columns[i, r] = work.inverse[i, r] = -1.0 if i == r else 0.0
        size = batch.size[k, i]
        work.row_scale[i] = 1 / size
        work.basis[i], work.scale[i], work.gain[i] = first_slack + i, size, batch.slack_gain[k, i] * size
        work.lower[i], work.upper[i] = 0.0, 0.0 if batch.equal[i] else np.inf
        work.value[i] = -batch.rhs[k, i] * work.row_scale[i]
        for slot in range(len(work.listed)):  # an answer must not depend on which programs came before it
            work.rough[i, slot] = 0.0
    work.stocked[0] = 0


@step
def _ease(work: Workspace) -> None:
    """Lift each basic value by its own tiny amount, which ends a stall at a degenerate vertex."""
    for i in range(len(work.basis)):
        work.value[i] += EASING * np.sqrt(i + 2.0) * (work.upper[i] > 0)


@step
def _infeasibility(work: Workspace, i: int) -> float:
    """1 if basic variable i must rise to be feasible, -1 if it must fall, and otherwise 0."""
    return 1.0 * (work.value[i] < work.lower[i] - TOLERANCE) - 1.0 * (work.value[i] > work.upper[i] + TOLERANCE)


@step
def _set_prices(work: Workspace) -> bool:
    """Price the rows: by the objective if the basis is feasible, which is returned, and otherwise by infeasibility."""
    rows, feasible = len(work.basis), True
    for i in range(rows):
        feasible &= _infeasibility(work, i) == 0
        work.prices[i] = 0.0
    for i in range(rows):
        gain = work.gain[i] if feasible else _infeasibility(work, i)
        if gain != 0:
            for r in range(rows):
                work.prices[r] -= gain * work.inverse[i, r] * work.row_scale[r]
    return feasible


@step
def _best_own_or_slack(batch: LinearBatch, k: int, feasible: bool, least: float, work: Workspace) -> int:
    rows, n, variables = len(work.basis), batch.reference.shape[2], len(batch.free)
    for e in range(variables):
        if not _is_basic(work, n + e):
            reduced, magnitude = _own_reduced_gain(batch, k, e, feasible, work.prices)
            if (abs(reduced) if batch.free[e] else reduced) > TOLERANCE * magnitude:
                return n + e
    best, most = NONE, least * _largest_price(batch, k, work)
    for r in range(rows):
        reduced = (feasible * batch.slack_gain[k, r] - work.prices[r]) * batch.size[k, r]
        if reduced > most and not batch.equal[r] and not _is_basic(work, n + variables + r):
            best, most = n + variables + r, reduced
    return best


@step
def _own_reduced_gain(batch: LinearBatch, k: int, e: int, feasible: bool, prices: Floats) -> tuple[float, float]:
    """The reduced gain of own variable e, and the magnitude of the terms in it."""
    reduced = feasible * batch.gain[k, e]
    magnitude = abs(reduced)
    for r in range(len(prices)):
        reduced += prices[r] * batch.own[k, e, r]
        magnitude += abs(prices[r] * batch.own[k, e, r])
    return reduced, magnitude


@step
def _largest_price(batch: LinearBatch, k: int, work: Workspace) -> float:
    largest = 0.0
    for r in range(len(work.prices)):
        largest = max(largest, abs(work.prices[r]) * batch.size[k, r])
    return largest


@step
def _is_basic(work: Workspace, variable: int) -> bool:
    found = False
    for i in range(len(work.basis)):
        found |= work.basis[i] == variable
    return found


@step
def _round_reference(reference: Floats, work: Workspace) -> None:
    rows, n = reference.shape
    norm = work.reduced
    for j in range(n):
        norm[j] = 1e-300
    for r in range(rows):
        total, net = 0.0, 0.0
        for j in range(n):
            total, net = total + abs(reference[r, j]), net + reference[r, j]
        work.rough_scale[r] = 1.0 if total == 0 else total / n if net > 0 else -total / n
        for j in range(n):
            norm[j] += (reference[r, j] / work.rough_scale[r]) ** 2
    for r in range(rows):
        rough = work.rough[r, len(work.listed) :]
        for j in range(n):
            rough[j] = reference[r, j] / (work.rough_scale[r] * np.sqrt(norm[j]))


@step
def _favour_neighbours(size: Floats, work: Workspace) -> None:
    """A unit's peers resemble it, so favouring the columns at a small angle to it saves pivots."""
    length, cosine = 0.0, work.rough_reduced
    for r in range(len(size)):
        length += (size[r] / work.rough_scale[r]) ** 2
    for r in range(len(size)):
        work.rough_prices[r] = size[r] / (abs(work.rough_scale[r]) * length**0.5)
    for j in range(len(cosine)):
        work.favour[j] = 1.0
    _price_roughly(len(cosine), work)
    for j in range(len(cosine)):
        work.favour[j] = np.float32(1) / (np.float32(1.15) - cosine[j])


@stage
def _proposed_column(reference: Floats, omit: Ints, work: Workspace) -> int:
    """The column that gains most in single precision, if its gain is real: from the shortlist, or else from all."""
    total, listed = 1e-300, len(work.listed)
    for r in range(len(work.prices)):
        total += abs(work.prices[r] * work.rough_scale[r])
    for r in range(len(work.prices)):
        work.rough_prices[r] = work.prices[r] * work.rough_scale[r] / total
    stop = listed or len(work.rough_reduced)
    while True:
        _price_roughly(stop, work)
        for j in range(len(omit)):
            work.rough_reduced[listed + omit[j]] = 0.0
        place = _largest(work.rough_order[:stop])
        best = work.listed[place] if place < listed else place - listed
        if work.rough_reduced[place] > 0 and _relative_gain(reference, work.prices, best) > ROUGH:
            if stop > listed > 0:
                _restock(work)
            return best
        if stop > listed:
            return NONE
        stop = len(work.rough_reduced)


@step
def _price_roughly(stop: int, work: Workspace) -> None:
    rough, p, reduced, favour = work.rough, work.rough_prices, work.rough_reduced, work.favour
    for j in range(stop):
        reduced[j] = favour[j] * (p[0] * rough[0, j] + p[1] * rough[1, j] + p[2] * rough[2, j] + p[3] * rough[3, j])
    for quad in range(1, len(p) // 4):
        a, b, c, d = rough[4 * quad], rough[4 * quad + 1], rough[4 * quad + 2], rough[4 * quad + 3]
        pa, pb, pc, pd = p[4 * quad], p[4 * quad + 1], p[4 * quad + 2], p[4 * quad + 3]
        for j in range(stop):
            reduced[j] += favour[j] * (pa * a[j] + pb * b[j] + pc * c[j] + pd * d[j])


@step
def _largest(order: np.ndarray) -> int:
    """The place of the largest positive entry, or 0. Two passes that vectorise beat one that does not."""
    most, place = np.int32(1), np.int32(0)
    for j in range(len(order)):
        most = max(most, order[j])
    for j in range(len(order)):
        place = max(place, np.int32(j) if order[j] == most else np.int32(0))
    return int(place)


@step
def _restock(work: Workspace) -> None:
    """Put the best column of each stretch of the reference on the shortlist, in place of the oldest entries."""
    listed = len(work.listed)
    width = -(-(len(work.rough_reduced) - listed) // STRETCHES)
    for start in range(listed, len(work.rough_reduced), width):
        place = start + _largest(work.rough_order[start : start + width])
        if work.rough_reduced[place] > 0:
            slot = work.stocked[0] % listed
            work.stocked[0] += 1
            work.listed[slot], work.favour[slot] = place - listed, work.favour[place]
            for r in range(len(work.rough)):
                work.rough[r, slot] = work.rough[r, place]


@step
def _relative_gain(reference: Floats, prices: Floats, j: int) -> float:
    reduced, magnitude = 0.0, 1e-300
    for r in range(len(prices)):
        reduced += prices[r] * reference[r, j]
        magnitude += abs(prices[r] * reference[r, j])
    return reduced / magnitude


@step
def _best_column(reference: Floats, prices: Floats, omit: Ints, tolerance: float, reduced: Floats) -> int:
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
        if not reduced[j] <= 0 and not _relative_gain(reference, prices, j) <= most:
            best, most = j, _relative_gain(reference, prices, j)
    return best


@stage
def _enter(batch: LinearBatch, k: int, reference: Floats, entering: int, feasible: bool, work: Workspace) -> bool:
    """Bring a variable into the basis. Returns False if nothing blocks it."""
    rows, n, variables = len(work.basis), reference.shape[1], len(batch.free)
    e, gain, lower, sign = entering - n, 0.0, 0.0, 1.0
    if entering < n:
        for r in range(rows):
            work.column[r] = reference[r, entering] * work.row_scale[r]
    elif e < variables:
        for r in range(rows):
            work.column[r] = batch.own[k, e, r] * work.row_scale[r]
        gain, lower = batch.gain[k, e], -np.inf if batch.free[e] else 0.0
        sign = 1.0 if _own_reduced_gain(batch, k, e, feasible, work.prices)[0] > 0 else -1.0
    else:
        for r in range(rows):
            work.column[r] = -work.row_scale[r] * (r == e - variables)
        gain = batch.slack_gain[k, e - variables]
    largest = 1e-300
    for r in range(rows):
        largest = max(largest, abs(work.column[r]))
    scale = sign / largest  # a free variable that should fall enters as its negative
    for i in range(rows):
        rate = 0.0
        for r in range(rows):
            rate += work.inverse[i, r] * work.column[r]
        work.rate[i] = rate * scale
    i, length = _ratio_test(work)
    if i == NONE:
        return False
    _pivot(work, i, length)
    for r in range(rows):
        work.columns[i, r] = work.column[r] * scale
    work.basis[i], work.scale[i], work.gain[i] = entering, scale, gain * scale
    work.lower[i], work.upper[i] = lower, np.inf
    return True


@step
def _ratio_test(work: Workspace) -> tuple[int, float]:
    """The position that leaves and the length of the step.

    Feasible variables stay so; among those that block at nearly the same point, the largest pivot leaves (Harris).
    Infeasible ones may pass their bound, and the step ends early once the last of them has reached it.
    """
    limit, last, farthest, reach = np.inf, NONE, 0.0, work.reach
    for i in range(len(work.basis)):  # written with selections, as branches here would be unpredictable
        value, rate, per_rate = work.value[i], work.rate[i], 1 / work.rate[i]
        falls, rises = rate > SMALLEST_PIVOT, rate < -SMALLEST_PIVOT
        low, high = value < work.lower[i] - TOLERANCE, value > work.upper[i] + TOLERANCE
        blocks = (falls & (work.lower[i] == 0) & ~low) | (rises & (work.upper[i] == 0) & ~high)
        reach[i] = value * per_rate if blocks else np.inf
        limit = min(limit, reach[i] + 0.1 * TOLERANCE * abs(per_rate))
        mends = ((low & rises) | (high & falls)) & (value * per_rate > farthest)
        last, farthest = (i, value * per_rate) if mends else (last, farthest)
    if last != NONE and farthest <= limit:
        return last, farthest
    leaving, largest = NONE, 0.0
    for i in range(len(work.basis) if limit < np.inf else 0):
        pivot = abs(work.rate[i]) if reach[i] <= limit else 0.0
        leaving, largest = (i, pivot) if pivot > largest else (leaving, largest)
    return leaving, reach[leaving]


@step
def _pivot(work: Workspace, leaving: int, length: float) -> None:
    rows, factor, row = len(work.basis), 1 / work.rate[leaving], work.reach
    for r in range(rows):
        row[r] = work.inverse[leaving, r] * factor
    for i in range(rows):
        rate = work.rate[i]
        work.value[i] -= length * rate
        for r in range(rows):
            work.inverse[i, r] -= rate * row[r]
    for r in range(rows):
        work.inverse[leaving, r] = row[r]
    work.value[leaving] = length


@step
def _refine_values(batch: LinearBatch, k: int, work: Workspace) -> None:
    """One step of iterative refinement on the basic values. It undoes any easing and the rounding of pivots."""
    rows, residual = len(work.basis), work.column
    for r in range(rows):
        residual[r] = batch.rhs[k, r] * work.row_scale[r]
        for i in range(rows):
            residual[r] -= work.columns[i, r] * work.value[i]
    for i in range(rows):
        for r in range(rows):
            work.value[i] += work.inverse[i, r] * residual[r]


@step
def _refine_prices(batch: LinearBatch, k: int, feasible: bool, work: Workspace) -> None:
    """Refine the prices likewise, and make exact those that lie at their bound."""
    rows, residual = len(work.basis), work.column
    for i in range(rows):
        residual[i] = work.gain[i] if feasible else _infeasibility(work, i)
        for r in range(rows):
            residual[i] += work.columns[i, r] * work.prices[r] * batch.size[k, r]
    noise = 10 * ROUNDING * _largest_price(batch, k, work)
    for r in range(rows):
        for i in range(rows):
            work.prices[r] -= residual[i] * work.inverse[i, r] * work.row_scale[r]
        floor = feasible * batch.slack_gain[k, r]
        if abs(work.prices[r] - floor) * batch.size[k, r] < noise:
            work.prices[r] = floor


@step
def _write_solution(batch: LinearBatch, k: int, ending: float, work: Workspace, out: LinearSolution) -> None:
    n, variables, objective = batch.reference.shape[2], len(batch.free), ending
    for i in range(len(work.basis)):
        out.prices[k, i] = work.prices[i]
        variable = work.basis[i]
        if ending != 0 or not (work.value[i] > ROUNDING or work.lower[i] < 0) or work.upper[i] == 0:
            continue
        value = work.value[i] * work.scale[i]
        objective += work.value[i] * work.gain[i]
        if variable < n:
            out.peers[k, i], out.weights[k, i] = variable, value
        elif variable < n + variables:
            out.own[k, variable - n] = value
        else:
            out.slack[k, variable - n - variables] = value
    out.objective[k] = objective


@step
def _proves_itself(batch: LinearBatch, k: int, out: LinearSolution, tolerance: float) -> bool:
    """Every condition of optimality, or of Farkas's proof of infeasibility, but those of the reference columns."""
    reference, prices, feasible = batch.reference[batch.sample[k]], out.prices[k], out.objective[k] > -np.inf
    holds, dual_objective, worth = not np.isnan(out.objective[k]), 0.0, 0.0
    for e in range(len(batch.free)):
        reduced, magnitude = _own_reduced_gain(batch, k, e, feasible, prices)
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
