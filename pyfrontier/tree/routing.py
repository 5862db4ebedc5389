"""Kernels that send weighted cases down a tree, and estimate the errors that it would make."""

import numpy as np

from pyfrontier.arrays import Floats, Ints
from pyfrontier.compiled import allocating_kernel
from pyfrontier.tree.structure import LEAF, TIE, Cases, Tree


@allocating_kernel
def split(values: Floats, threshold: float, branches: int, rows: Ints, weights: Floats) -> list[tuple[Ints, Floats]]:
    """The rows and weights in each branch. A row with no value joins every branch, in the shares of those with one."""
    branch, sizes, shares = np.full(len(rows), -1), np.zeros(branches, np.int64), np.zeros(branches)
    for i in range(len(rows)):
        value = values[rows[i]]
        if not np.isnan(value):
            branch[i] = int(value) if np.isnan(threshold) else int(value > threshold)
            sizes[branch[i]] += 1
            shares[branch[i]] += weights[i]
    missing, known, parts = len(rows) - sizes.sum(), shares.sum(), []
    for b in range(branches):
        share = shares[b] / known if known > TIE else 1 / branches
        size, filled = sizes[b] + missing * (share > TIE), 0
        part_rows, part_weights = np.empty(size, np.int64), np.empty(size)
        for i in range(len(rows) if size else 0):
            if branch[i] == b or (branch[i] < 0 and share > TIE):
                part_rows[filled], part_weights[filled] = rows[i], weights[i] * (1.0 if branch[i] == b else share)
                filled += 1
        parts.append((part_rows, part_weights))
    return parts


@allocating_kernel
def class_weights(cases: Cases, rows: Ints, weights: Floats) -> Floats:
    counts = np.zeros(cases.classes)
    for i in range(len(rows)):
        counts[cases.labels[rows[i]]] += weights[i]
    return counts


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
    flawless = n * (1 - confidence ** (1 / n))  # the exact binomial limit; below one error, interpolate
    return flawless + errors * (limit - flawless)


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
