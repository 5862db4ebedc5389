"""A primal simplex for a `LinearBatch`.

The programs have a handful of rows, so the basis inverse is held whole. Each program is scaled by its own `size`, and
each column to a largest entry of one, so the tolerances mean the same for a village bank as for a national one.
Variables are numbered: first the reference columns, then the extra variables t, then the slacks.

The programs are maximised, so a variable improves the objective when its reduced cost is positive. Until the basis is
feasible, the objective is to lessen its infeasibility.
"""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.compiled import kernel, stage, step
from pyfrontier.solvers.certificate import ACCEPTED, ROUNDING, extra_reduced_cost, is_certified
from pyfrontier.solvers.pricing import (
    NONE,
    SINGLE_PRECISION,
    Pricing,
    best_candidate,
    improving_column,
    list_candidates,
    load_direction,
    load_multipliers,
    load_normalised,
    load_reference,
    price_pages,
)
from pyfrontier.solvers.programs import LinearBatch, LinearSolution

TOLERANCE = 1e-11  # infeasibility, primal or dual, that the simplex leaves alone
SMALLEST_PIVOT = 1e-10  # or ten times this share of the largest rate, since rounding errors grow with that
PERTURBATION = 1e-9  # of the basic values, against stalling


class Workspace(NamedTuple):
    """The state of one simplex, in scaled terms unless noted."""

    basis: Ints  # the variable in each position
    is_basic: Bools  # of each variable
    extra_size: Floats  # the largest entry in each extra variable's column
    columns: Floats  # positions x rows: the basic columns
    inverse: Floats  # positions x rows
    value: Floats  # of each basic variable
    cost: Floats  # its coefficient in the objective
    lower: Floats  # its bounds: 0 or infinite
    upper: Floats
    scale: Floats  # its scaled value times this is its true value
    row_scale: Floats  # 1 / size
    multipliers: Floats  # of the rows, unscaled
    column: Floats  # the entering column
    rate: Floats  # how fast each basic variable falls as that column enters
    ratio: Floats  # the step at which each basic variable reaches its bound

    @classmethod
    def of(cls, rows: int, n: int, variables: int) -> "Workspace":
        basis, is_basic, square = np.zeros(rows, np.int64), np.zeros(n + variables + rows, bool), (rows, rows)
        return cls(basis, is_basic, np.zeros(variables), np.zeros(square), np.zeros(square), *np.zeros((10, rows)))


@kernel
def solve(batch: LinearBatch, start: int, stop: int, out: LinearSolution, work: Workspace, pricing: Pricing) -> None:
    """Solve programs start to stop. Where the answer fails the check, the objective is NaN."""
    for k in range(start, stop):
        reference = batch.reference[batch.sample[k]]
        if k == start or batch.sample[k] != batch.sample[k - 1]:
            load_reference(reference, pricing)
        _start_from_slacks(batch, k, work)
        load_direction(batch.size[k], pricing)
        price_pages(pricing.direction, reference.shape[1], batch.omit[k], pricing)
        list_candidates(pricing)  # at first, the columns that most resemble the unit
        status = _iterate(batch, k, reference, work, pricing)
        _write_solution(batch, k, status, work, out)
        if not is_certified(batch, k, out, ACCEPTED):  # _iterate has already checked the reference columns
            out.objective[k] = np.nan


@stage
def _iterate(batch: LinearBatch, k: int, reference: Floats, work: Workspace, pricing: Pricing) -> float:
    """Pivot until no variable improves. Returns 0 at an optimum, -inf if infeasible, and NaN on giving up.

    The limit on pivots rules out cycling: a program that reaches it goes to a general solver, as does an unbounded one.
    """
    exact = False  # only the candidates are priced until none improves, and then, once, every column exactly
    stall = max(len(work.basis), 40)  # so many pivots suggest a stall
    for count in range(1, 60 * len(work.basis) + 120):
        if count % stall == 0:
            _perturb(work)
        feasible = _is_feasible(work)
        _set_multipliers(feasible, work)
        if exact:
            _refine_multipliers(batch, k, feasible, work)
        load_multipliers(work.multipliers, pricing)
        entering, gain = _best_extra_or_slack(batch, k, feasible, exact, work)
        if exact and entering == NONE:
            load_normalised(work.multipliers, pricing)
            price_pages(pricing.multipliers, reference.shape[1], batch.omit[k], pricing)
            entering = improving_column(reference, work.multipliers, TOLERANCE, pricing)
            if entering == NONE:
                _refine_values(batch, k, work)  # not sooner: it ends the perturbation
                if _is_feasible(work) == feasible:
                    return 0.0 if feasible else -np.inf
            list_candidates(pricing)
        candidate = best_candidate(pricing) if gain < np.inf else NONE
        if candidate != NONE and _column_gain(reference, candidate, work) > gain:
            entering = candidate
        exact = entering == NONE
        if not exact and not _enter(batch, k, reference, entering, feasible, work):
            break
    return np.nan


@step
def _start_from_slacks(batch: LinearBatch, k: int, work: Workspace) -> None:
    rows, first_slack = len(work.basis), batch.reference.shape[2] + len(batch.free)
    for i in range(rows):
        work.is_basic[work.basis[i]] = False
    for i in range(rows):
        work.is_basic[first_slack + i] = True
        for r in range(rows):
            work.columns[i, r] = work.inverse[i, r] = -1.0 if i == r else 0.0
        size = batch.size[k, i]
        work.row_scale[i] = 1 / size
        work.basis[i], work.scale[i], work.cost[i] = first_slack + i, size, batch.slack_weights[k, i] * size
        work.lower[i], work.upper[i] = 0.0, 0.0 if batch.equal[i] else np.inf
        work.value[i] = -batch.rhs[k, i] * work.row_scale[i]
    for e in range(len(batch.free)):
        largest = 1e-300
        for r in range(rows):
            largest = max(largest, abs(batch.columns[k, e, r]) * work.row_scale[r])
        work.extra_size[e] = largest


@step
def _perturb(work: Workspace) -> None:
    """Raise each basic value by a different tiny amount, which ends a stall at a degenerate vertex."""
    for i in range(len(work.basis)):
        work.value[i] += PERTURBATION * np.sqrt(i + 2.0) if work.upper[i] > 0 else 0.0


@step
def _infeasibility(work: Workspace, i: int) -> float:
    """1 if basic variable i must rise to be feasible, -1 if it must fall, and otherwise 0."""
    return 1.0 * (work.value[i] < work.lower[i] - TOLERANCE) - (work.value[i] > work.upper[i] + TOLERANCE)


@step
def _is_feasible(work: Workspace) -> bool:
    feasible = True
    for i in range(len(work.basis)):
        feasible &= (work.value[i] >= work.lower[i] - TOLERANCE) & (work.value[i] <= work.upper[i] + TOLERANCE)
    return feasible


@step
def _set_multipliers(feasible: bool, work: Workspace) -> None:
    """Set the multipliers from the costs, or from the infeasibilities if there are any."""
    rows = len(work.basis)
    for r in range(rows):
        work.multipliers[r] = 0.0
    for i in range(rows):
        cost = work.cost[i] if feasible else _infeasibility(work, i)
        if cost != 0:
            for r in range(rows):
                work.multipliers[r] -= cost * work.inverse[i, r] * work.row_scale[r]


@step
def _best_extra_or_slack(batch: LinearBatch, k: int, feasible: bool, exact: bool, work: Workspace) -> tuple[int, float]:
    """The extra variable or slack with the largest gain, which is its scaled reduced cost, and that gain; or NONE, 0.

    Until the multipliers are `exact`, a gain must stand clear of their noise. A free variable enters first.
    """
    rows, n, variables = len(work.basis), batch.reference.shape[2], len(batch.free)
    best, most = NONE, 0.0 if exact else SINGLE_PRECISION * _largest_multiplier(batch, k, work)
    for e in range(variables):
        if not work.is_basic[n + e]:
            reduced, magnitude = extra_reduced_cost(batch, k, e, feasible, work.multipliers)
            if batch.free[e] and abs(reduced) > TOLERANCE * magnitude:
                return n + e, np.inf
            if reduced > TOLERANCE * magnitude and reduced > most * work.extra_size[e]:
                best, most = n + e, reduced / work.extra_size[e]
    for r in range(rows):
        gain = ((batch.slack_weights[k, r] if feasible else 0.0) - work.multipliers[r]) * batch.size[k, r]
        if gain > most and not batch.equal[r] and not work.is_basic[n + variables + r]:
            best, most = n + variables + r, gain
    return best, most if best != NONE else 0.0


@step
def _column_gain(reference: Floats, j: int, work: Workspace) -> float:
    """The scaled reduced cost of reference column j, or 0 if single precision cannot tell it from that."""
    reduced, magnitude, largest = 0.0, 0.0, 1e-300
    for r in range(len(work.multipliers)):
        term = work.multipliers[r] * reference[r, j]
        reduced, magnitude = reduced + term, magnitude + abs(term)
        largest = max(largest, abs(reference[r, j]) * work.row_scale[r])
    return reduced / largest if reduced > SINGLE_PRECISION * magnitude else 0.0


@step
def _largest_multiplier(batch: LinearBatch, k: int, work: Workspace) -> float:
    largest = 0.0
    for r in range(len(work.multipliers)):
        largest = max(largest, abs(work.multipliers[r]) * batch.size[k, r])
    return largest


@stage
def _enter(batch: LinearBatch, k: int, reference: Floats, entering: int, feasible: bool, work: Workspace) -> bool:
    """Bring a variable into the basis. Returns False if nothing blocks it."""
    rows, n, variables = len(work.basis), reference.shape[1], len(batch.free)
    e, cost, lower, sign = entering - n, 0.0, 0.0, 1.0
    if entering < n:
        for r in range(rows):
            work.column[r] = reference[r, entering] * work.row_scale[r]
    elif e < variables:
        for r in range(rows):
            work.column[r] = batch.columns[k, e, r] * work.row_scale[r]
        cost, lower = batch.objective[k, e], (-np.inf if batch.free[e] else 0.0)
        sign = 1.0 if extra_reduced_cost(batch, k, e, feasible, work.multipliers)[0] > 0 else -1.0
    else:
        for r in range(rows):
            work.column[r] = -work.row_scale[r] if r == e - variables else 0.0
        cost = batch.slack_weights[k, e - variables]
    largest = 1e-300
    for r in range(rows):
        largest = max(largest, abs(work.column[r]))
    scale = sign / largest  # a free variable that should fall enters as its negative
    smallest_pivot = SMALLEST_PIVOT
    for i in range(rows):
        rate = 0.0
        for r in range(rows):
            rate += work.inverse[i, r] * work.column[r]
        work.rate[i] = rate * scale
        smallest_pivot = max(smallest_pivot, 10 * SMALLEST_PIVOT * abs(work.rate[i]))
    i, length = _ratio_test(feasible, smallest_pivot, work)
    if i == NONE:
        return False
    _pivot(work, i, length)
    for r in range(rows):
        work.columns[i, r] = work.column[r] * scale
    work.is_basic[work.basis[i]], work.is_basic[entering] = False, True
    work.basis[i], work.scale[i], work.cost[i] = entering, scale, cost * scale
    work.lower[i], work.upper[i] = lower, np.inf
    return True


@step
def _ratio_test(feasible: bool, smallest_pivot: float, work: Workspace) -> tuple[int, float]:
    """The position that leaves and the length of the step.

    Feasible variables stay so; among those that block at nearly the same point, the largest pivot leaves (Harris).
    Infeasible ones may pass their bound, and the step ends early once the last of them has reached it.
    """
    rows, ratio, limit = len(work.basis), work.ratio, np.inf
    for i in range(rows):  # & and | in place of branches, which the processor could not predict
        value, rate = work.value[i], work.rate[i]
        falls_to_bound = (rate > smallest_pivot) & (work.lower[i] == 0) & (value >= -TOLERANCE)
        rises_to_bound = (rate < -smallest_pivot) & (work.upper[i] == 0) & (value <= TOLERANCE)
        per_rate = 1 / rate
        ratio[i] = value * per_rate if falls_to_bound | rises_to_bound else np.inf
        limit = min(limit, ratio[i] + 0.1 * TOLERANCE * abs(per_rate))
    if not feasible:
        last, farthest = NONE, 0.0
        for i in range(rows):
            length = work.value[i] / work.rate[i]
            turns_feasible = (_infeasibility(work, i) * work.rate[i] < -smallest_pivot) & (length > farthest)
            last, farthest = (i, length) if turns_feasible else (last, farthest)
        if last != NONE and farthest <= limit:
            return last, farthest
    leaving, largest = NONE, 0.0
    if limit < np.inf:
        for i in range(len(work.basis)):
            pivot = abs(work.rate[i]) if ratio[i] <= limit else 0.0
            leaving, largest = (i, pivot) if pivot > largest else (leaving, largest)
    return leaving, ratio[leaving]


@step
def _pivot(work: Workspace, leaving: int, length: float) -> None:
    """Update the inverse and the basic values for a step of this length."""
    rows, factor, row = len(work.basis), 1 / work.rate[leaving], work.ratio  # the ratios are done with: reuse them
    for r in range(rows):
        row[r] = work.inverse[leaving, r] * factor
    for i in range(rows):
        rate = work.rate[i]
        if rate != 0:
            work.value[i] -= length * rate
            for r in range(rows):
                work.inverse[i, r] -= rate * row[r]
    for r in range(rows):
        work.inverse[leaving, r] = row[r]
    work.value[leaving] = length


@step
def _refine_values(batch: LinearBatch, k: int, work: Workspace) -> None:
    """One step of iterative refinement on the basic values. It undoes any perturbation and the rounding of pivots."""
    rows, residual = len(work.basis), work.column
    for r in range(rows):
        residual[r] = batch.rhs[k, r] * work.row_scale[r]
        for i in range(rows):
            residual[r] -= work.columns[i, r] * work.value[i]
    for i in range(rows):
        for r in range(rows):
            work.value[i] += work.inverse[i, r] * residual[r]


@step
def _refine_multipliers(batch: LinearBatch, k: int, feasible: bool, work: Workspace) -> None:
    """Refine the multipliers likewise, and make exact those that lie at their bound."""
    rows, residual = len(work.basis), work.column
    for i in range(rows):
        residual[i] = work.cost[i] if feasible else _infeasibility(work, i)
        for r in range(rows):
            residual[i] += work.columns[i, r] * work.multipliers[r] * batch.size[k, r]
    noise = 10 * ROUNDING * _largest_multiplier(batch, k, work)
    for r in range(rows):
        for i in range(rows):
            work.multipliers[r] -= residual[i] * work.inverse[i, r] * work.row_scale[r]
        floor = batch.slack_weights[k, r] if feasible else 0.0
        if abs(work.multipliers[r] - floor) * batch.size[k, r] < noise:
            work.multipliers[r] = floor


@step
def _write_solution(batch: LinearBatch, k: int, status: float, work: Workspace, out: LinearSolution) -> None:
    n, variables, objective = batch.reference.shape[2], len(batch.free), status
    for i in range(len(work.basis)):
        out.multipliers[k, i] = work.multipliers[i]
        variable = work.basis[i]
        is_nonzero = (work.value[i] > ROUNDING or work.lower[i] < 0) and work.upper[i] != 0
        if status != 0 or not is_nonzero:
            continue
        value = work.value[i] * work.scale[i]
        objective += work.value[i] * work.cost[i]
        if variable < n:
            out.peers[k, i], out.weights[k, i] = variable, value
        elif variable < n + variables:
            out.variables[k, variable - n] = value
        else:
            out.slack[k, variable - n - variables] = value
    out.objective[k] = objective
