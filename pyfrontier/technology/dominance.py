"""The kernel behind the free disposal hull: the best single unit for each query, by branch and bound in a k-d tree.

A unit's objective never falls as its netputs rise, so that of a node's upper corner bounds those of all its units.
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
    """Unit u's objective is the largest delta with u >= origin + delta * direction, plus weights . (u - origin)."""

    origin: Floats
    direction: Floats
    weights: Floats
    without: Ints  # a unit that may not answer, or -1


@kernel
def search(tree: Tree, queries: Queries, start: int, stop: int, objective: Floats, best: Ints, stack: Ints) -> None:
    """Raise `objective`, and set `best`, for the queries from start to stop."""
    leaves = len(tree.corners) // 2
    width = len(tree.units) // leaves
    for k in range(start, stop):
        stack[0], height = 1, 1
        while height:
            height -= 1
            node = stack[height]
            if node >= leaves:
                for j in range((node - leaves) * width, (node - leaves + 1) * width):
                    value = _objective(tree.z[j], queries, k)
                    if value > objective[k] and tree.units[j] != queries.without[k]:
                        objective[k], best[k] = value, tree.units[j]
                continue
            left, right = (
                _objective(tree.corners[2 * node], queries, k),
                _objective(tree.corners[2 * node + 1], queries, k),
            )
            if min(left, right) > objective[k]:  # the poorer child waits under the better one
                stack[height] = 2 * node + (left >= right)
                height += 1
            if max(left, right) > objective[k]:
                stack[height] = 2 * node + (left < right)
                height += 1


@kernel
def all_distances(columns: Floats, origin: Floats, direction: Floats, without: int, distances: Floats) -> int:
    """Put the distance to every unit that one query can reach at the front of `distances`, and count them.

    This is the delta of `_objective`, but variable by variable over all units, which vectorises.
    """
    for j in range(len(distances)):
        distances[j] = np.inf if j != without else -np.inf
    for r in range(len(origin)):
        start, rate = origin[r], 1 / direction[r]
        for j in range(len(distances)):
            gap = columns[r, j] - start
            limit = gap * rate if rate < np.inf else -np.inf if gap < 0 else np.inf
            distances[j] = limit if limit < distances[j] else distances[j]
    count = 0
    for j in range(len(distances)):
        distances[count] = distances[j]
        count += distances[j] > -np.inf
    return count


@step
def _objective(u: Floats, queries: Queries, k: int) -> float:
    delta, slack = np.inf, 0.0
    for r in range(len(u)):
        gap = u[r] - queries.origin[k, r]
        if queries.direction[k, r] > 0:
            delta = min(delta, gap / queries.direction[k, r])
        elif gap < 0:
            return -np.inf
        slack += queries.weights[k, r] * gap
    return slack + (delta if delta < np.inf else 0.0)
