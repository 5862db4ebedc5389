"""The kernel behind the free disposal hull: the best single unit for each query, by branch and bound in a k-d tree.

A unit's merit never falls as its netputs rise, so the merit of a node's upper corner bounds that of all its units.
"""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.compiled import kernel, step

LEAF = 8


class Tree(NamedTuple):
    """A complete binary tree, as a heap: node i has children 2i and 2i + 1, and the leaves are the second half."""

    corners: Floats  # nodes x variables
    z: Floats  # the units, leaf by leaf; some are repeated to fill the leaves
    units: Ints

    @classmethod
    def of(cls, z: Floats) -> "Tree":
        n, d = z.shape
        depth = max(int(np.ceil(np.log2(n / LEAF))), 0)
        width = -(-n // 2**depth)
        units = np.arange(width * 2**depth) % n
        ranks = z.argsort(axis=0).argsort(axis=0)
        for level in range(depth):
            nodes = units.reshape(2**level, -1)
            widest = ranks[nodes[:, :: max(nodes.shape[1] // 64, 1)]].var(axis=1).argmax(axis=1)
            halves = np.argpartition(ranks[nodes, widest[:, None]], nodes.shape[1] // 2, axis=1)
            units = np.take_along_axis(nodes, halves, axis=1).ravel()
        levels = [z[units].reshape(-1, width, d).max(axis=1)]
        while len(levels[0]) > 1:
            levels.insert(0, levels[0].reshape(-1, 2, d).max(axis=1))
        return cls(np.vstack([np.zeros(d), *levels]), np.ascontiguousarray(z[units]), units)


class Queries(NamedTuple):
    """The merit of a unit u is the largest delta with u >= origin + delta * direction, plus worth . (u - origin)."""

    origin: Floats
    direction: Floats
    worth: Floats
    without: Ints  # a unit that may not answer, or -1


@kernel
def search(tree: Tree, queries: Queries, start: int, stop: int, merit: Floats, best: Ints, stack: Ints) -> None:
    """Raise `merit`, and set `best`, for the queries from start to stop."""
    leaves = len(tree.corners) // 2
    width = len(tree.units) // leaves
    for k in range(start, stop):
        stack[0], height = 1, 1
        while height:
            height -= 1
            node = stack[height]
            if node >= leaves:
                for j in range((node - leaves) * width, (node - leaves + 1) * width):
                    value = _merit(tree.z[j], queries, k)
                    if value > merit[k] and tree.units[j] != queries.without[k]:
                        merit[k], best[k] = value, tree.units[j]
                continue
            left, right = _merit(tree.corners[2 * node], queries, k), _merit(tree.corners[2 * node + 1], queries, k)
            if min(left, right) > merit[k]:  # the poorer child waits under the better one
                stack[height] = 2 * node + (left >= right)
                height += 1
            if max(left, right) > merit[k]:
                stack[height] = 2 * node + (left < right)
                height += 1


@kernel
def all_steps(columns: Floats, origin: Floats, direction: Floats, without: int, steps: Floats) -> int:
    """Put the step to every unit that one query can reach at the front of `steps`, and return how many there are.

    This is the delta of `_merit`, but variable by variable over all units, which vectorises.
    """
    for j in range(len(steps)):
        steps[j] = np.inf if j != without else -np.inf
    for r in range(len(origin)):
        start, rate = origin[r], 1 / direction[r]
        for j in range(len(steps)):
            gap = columns[r, j] - start
            limit = gap * rate if rate < np.inf else -np.inf if gap < 0 else np.inf
            steps[j] = limit if limit < steps[j] else steps[j]
    count = 0
    for j in range(len(steps)):
        steps[count] = steps[j]
        count += steps[j] > -np.inf
    return count


@step
def _merit(u: Floats, queries: Queries, k: int) -> float:
    delta, slack = np.inf, 0.0
    for r in range(len(u)):
        gap = u[r] - queries.origin[k, r]
        if queries.direction[k, r] > 0:
            delta = min(delta, gap / queries.direction[k, r])
        elif gap < 0:
            return -np.inf
        slack += queries.worth[k, r] * gap
    return slack + (delta if delta < np.inf else 0.0)
