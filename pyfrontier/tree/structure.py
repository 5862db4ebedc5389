"""A decision tree as flat arrays, so that nothing about it is recursive, and its predictions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints

LEAF = -1
TIE = 1e-6  # C4.5 treats weights and gains this close as equal


class Cases(NamedTuple):
    """Training data. A nominal attribute holds the codes 0, 1, ... of its levels; NaN is a missing value."""

    values: Floats  # attributes x cases
    levels: Ints  # of each attribute; 0 for a numeric one
    labels: Ints  # from 0
    classes: int


class Tree(NamedTuple):
    """Node 0 is the root. A node's children are consecutive: for a numeric test, "at most" and then "above"."""

    attribute: Ints  # or LEAF
    threshold: Floats  # NaN for a nominal test
    first_child: Ints
    branches: Ints
    counts: Floats  # nodes x classes: the weight of the training cases that reach each node

    def children(self, node: int) -> range:
        first = self.first_child[node]
        return range(0) if self.attribute[node] == LEAF else range(first, first + self.branches[node])

    def walk(self) -> Iterator[tuple[int, int, int]]:
        """Each node, with its parent and depth, in reading order."""
        stack = [(0, -1, 0)]
        while stack:
            node, parent, depth = stack.pop()
            yield node, parent, depth
            stack += [(child, node, depth + 1) for child in reversed(self.children(node))]

    def probabilities(self, values: Floats) -> Floats:
        """The chance of each class for each column of `values`. All cases descend together, a level at a time."""
        count, reached = values.shape[1], self.counts.sum(axis=1)
        case, node, weight = np.arange(count), np.zeros(count, np.int64), np.ones(count)
        chances = np.zeros((count, self.counts.shape[1]))
        while len(case):
            value = values[self.attribute[node], case]
            branch = np.where(np.isnan(self.threshold[node]), np.nan_to_num(value), value > self.threshold[node])
            inner, missing = self.attribute[node] != LEAF, np.isnan(value)
            child = self.first_child[node] + np.where(inner, branch, 0).astype(np.int64)
            known = inner & ~missing & (reached[child] > 0)
            shared = np.flatnonzero(inner & missing)
            done = ~known & ~(inner & missing)  # at a leaf, or at a branch that no training case took
            np.add.at(chances, case[done], self.counts[node[done]] * (weight[done] / reached[node[done]])[:, None])
            # A case with no value goes down every branch, in the shares of the training cases.
            source = shared.repeat(self.branches[node[shared]])
            # Each copy of a case is numbered from its first copy, which gives branches 0, 1, 2 and so on.
            part = self.first_child[node[source]] + np.arange(len(source)) - np.searchsorted(source, source)
            source, part = source[reached[part] > 0], part[reached[part] > 0]
            weight = np.r_[weight[known], weight[source] * reached[part] / reached[node[source]]]
            case, node = np.r_[case[known], case[source]], np.r_[child[known], part]
        return chances


def likeliest(weights: Floats) -> Ints:
    """The first class whose weight ties with the largest."""
    return (weights > weights.max(axis=-1, keepdims=True) - TIE).argmax(axis=-1)
