"""Kernels that send weighted cases down a tree, and estimate the errors that it would make."""

import numpy as np
from numba.extending import register_jitable

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.compiled import allocating_kernel
from pyfrontier.tree.structure import LEAF, TIE, Cases, Tree


@register_jitable  # plain Python when Python calls it, and compiled inside a kernel
def split(values: Floats, threshold: float, branches: int, rows: Ints, weights: Floats) -> list[tuple[Ints, Floats]]:
    """The rows and weights in each branch. A row with no value joins every branch, in the shares of those with one."""
    branch, sizes, shares = np.empty(len(rows), np.int64), np.zeros(branches, np.int64), np.zeros(branches)
    _assign(values, threshold, rows, weights, branch, sizes, shares)
    parts = [(np.empty(size, np.int64), np.empty(size)) for size in sizes]
    for b in range(branches):
        if sizes[b]:
            _gather(b, shares[b], branch, rows, weights, parts[b][0], parts[b][1])
    return parts


@allocating_kernel
def _assign(
    values: Floats, threshold: float, rows: Ints, weights: Floats, branch: Ints, sizes: Ints, shares: Floats
) -> None:
    """Set each row's branch, or -1 if it has no value, and each branch's number of rows and share of the weight."""
    missing, known = 0, 0.0
    for i in range(len(rows)):
        value = values[rows[i]]
        if np.isnan(value):
            branch[i], missing = -1, missing + 1
        else:
            branch[i] = int(value) if np.isnan(threshold) else int(value > threshold)
            sizes[branch[i]] += 1
            shares[branch[i]] += weights[i]
            known += weights[i]
    for b in range(len(shares)):
        shares[b] = shares[b] / known if known > TIE else 1 / len(shares)
        sizes[b] += missing if shares[b] > TIE else 0


@allocating_kernel
def _gather(b: int, share: float, branch: Ints, rows: Ints, weights: Floats, to_rows: Ints, to_weights: Floats) -> None:
    """Copy the rows of branch b, and those with no value at `share` of their weight."""
    filled = 0
    for i in range(len(rows)):
        if branch[i] == b or (branch[i] < 0 and share > TIE):
            to_rows[filled], to_weights[filled] = rows[i], weights[i] * (1.0 if branch[i] == b else share)
            filled += 1


@register_jitable
def class_weights(cases: Cases, rows: Ints, weights: Floats) -> Floats:
    """The total weight of the rows in each class."""
    return np.bincount(cases.labels[rows], weights, cases.classes).astype(np.float64)


@allocating_kernel
def pessimistic_errors(counts: Floats, confidence: float, z: float) -> float:
    """The upper confidence limit of a leaf's errors. `z` is the normal quantile of 1 - confidence."""
    n = counts.sum()
    errors = n - counts.max()
    if n < TIE:
        return 0.0
    rate = (max(errors, 1.0) + 0.5) / n  # with a correction for continuity
    limit = max(n, 1.0)
    if rate < 1:
        limit = n * (rate + z**2 / (2 * n) + z * np.sqrt(rate * (1 - rate) / n + (z / (2 * n)) ** 2)) / (1 + z**2 / n)
    if errors >= 1:
        return limit
    limit_at_zero = n * (1 - confidence ** (1 / n))  # the exact binomial limit
    return limit_at_zero + errors * (limit - limit_at_zero)  # between no error and one, interpolate


@allocating_kernel
def errors_if_raised(
    tree: Tree, cases: Cases, top: int, rows: Ints, weights: Floats, confidence: float, z: float
) -> float:
    """The pessimistic errors of the subtree at `top`, were it given these cases."""
    errors, stack = 0.0, [(top, rows, weights)]
    while stack:
        node, rows, weights = stack.pop()
        if tree.attribute[node] == LEAF:
            errors += pessimistic_errors(class_weights(cases, rows, weights), confidence, z)
        elif len(rows):
            parts = split(cases.values[tree.attribute[node]], tree.threshold[node], tree.branches[node], rows, weights)
            for b in range(len(parts)):
                stack.append((tree.first_child[node] + b, parts[b][0], parts[b][1]))
    return errors
