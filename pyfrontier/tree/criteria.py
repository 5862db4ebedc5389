"""The kernel that scores the test on each attribute by information gain (Quinlan 1993 and 1996)."""

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.compiled import allocating_kernel
from pyfrontier.tree.structure import TIE, Cases

MAX_MIN_SPLIT = 25  # the weight that a cut must leave on each side grows with the node, up to this


@allocating_kernel
def best_test(
    cases: Cases, values: Floats, order: Ints, labels: Ints, weights: Floats, min_leaf: float
) -> tuple[int, float]:
    """The attribute with the best gain ratio among those of at min_leaf average gain, or -1, and its midpoint.

    `values` are those of the cases at this node, and `order` sorts each attribute with the missing values last.
    """
    count = len(cases.levels)
    gain, ratio, midpoint = np.empty(count), np.empty(count), np.full(count, np.nan)
    in_average = cases.levels < 0.3 * len(cases.labels)  # one with very many levels would inflate the average gain
    total, counted = 0.0, 0
    for a in range(count):
        if cases.levels[a]:
            gain[a], sides = _nominal_gain(values[a], cases.levels[a], labels, weights, cases.classes, min_leaf)
        else:
            gain[a], sides, midpoint[a] = _numeric_gain(values[a], order[a], labels, weights, cases.classes, min_leaf)
        if not np.isnan(gain[a]):
            ratio[a] = gain[a] * sides.sum() / max(_information(sides), TIE)
            if in_average[a] or not in_average.any():
                total, counted = total + gain[a], counted + 1
    best, most = -1, 0.0
    for a in range(count):
        if counted > 0 and gain[a] >= total / counted - 1e-3 and ratio[a] > most + TIE:
            best, most = a, ratio[a]
    return best, midpoint[best]


@allocating_kernel
def _nominal_gain(
    values: Floats, levels: int, labels: Ints, weights: Floats, classes: int, min_leaf: float
) -> tuple[float, Floats]:
    """The gain, or NaN if fewer than two branches are large enough; and the weight of each branch, then the missing."""
    table, known, sides = np.zeros((levels, classes)), np.zeros(classes), np.zeros(levels + 1)
    for i in range(len(values)):
        if np.isnan(values[i]):
            sides[levels] += weights[i]
        else:
            table[int(values[i]), labels[i]] += weights[i]
            known[labels[i]] += weights[i]
            sides[int(values[i])] += weights[i]
    gained, large_branches = _information(known), 0
    for level in range(levels):
        gained -= _information(table[level])
        large_branches += int(sides[level] > min_leaf - TIE)
    return (gained / sides.sum() if large_branches >= 2 else np.nan), sides


@allocating_kernel
def _numeric_gain(
    values: Floats, order: Ints, labels: Ints, weights: Floats, classes: int, min_leaf: float
) -> tuple[float, Floats, float]:
    """The best cut's gain, or NaN if it has none; the weights below, above and missing; and the cut's midpoint.

    The gain is lowered by Quinlan's (1996) penalty for having chosen among many cuts.
    """
    below, above, sides, known = np.zeros(classes), np.zeros(classes), np.zeros(3), 0
    for i in order:
        if not np.isnan(values[i]):
            above[labels[i]] += weights[i]
            known += 1
    total, present, before = weights.sum(), above.sum(), _information(above)
    min_leaf = max(min_leaf, min(0.1 * present / classes, MAX_MIN_SPLIT))
    terms = np.array([_x_log_x(weight) for weight in above])  # each class's part in the two sides' information
    left, best, cuts, midpoint = 0.0, 0.0, 0, np.nan
    for place in range(known - 1):
        i, label = order[place], labels[order[place]]
        below[label], above[label], left = below[label] + weights[i], above[label] - weights[i], left + weights[i]
        terms[label] = _x_log_x(below[label]) + _x_log_x(above[label])
        low, high = values[i], values[order[place + 1]]
        if high - low > 1e-13 * abs(low) and min(left, present - left) > min_leaf - TIE:
            cuts += 1
            gain = (before - _x_log_x(left) - _x_log_x(present - left) + terms.sum()) / total
            if gain > best + TIE:
                best, midpoint = gain, (low + high) / 2 if high < np.inf else low
                sides[0], sides[1], sides[2] = left, present - left, total - present
    gain = best - np.log2(max(cuts, 1)) / total
    return (gain if gain > TIE else np.nan), sides, midpoint


@allocating_kernel
def _information(weights: Floats) -> float:
    """Entropy in bits, times the total weight."""
    total, terms = 0.0, 0.0
    for weight in weights:
        total, terms = total + weight, terms + _x_log_x(weight)
    return _x_log_x(total) - terms


@allocating_kernel
def _x_log_x(x: float) -> float:
    return x * np.log2(x) if x > TIE else 0.0
