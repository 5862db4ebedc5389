"""C4.5 with the defaults of Weka's J48: grow, collapse, and prune with subtree raising."""

from statistics import NormalDist

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.tree.criteria import best_test
from pyfrontier.tree.routing import class_weights, errors_if_raised, pessimistic_errors, split
from pyfrontier.tree.structure import LEAF, TIE, Cases, Tree

ALLOWANCE = 0.1  # errors by which a simpler tree may be worse and still win


def c45(cases: Cases, confidence: float = 0.25, min_leaf: int = 2) -> Tree:
    """The pruned tree. A lower `confidence` prunes more, and a test needs two branches of `min_leaf` cases."""
    tree = _grow(cases, float(min_leaf))
    _collapse(tree)
    _prune(tree, cases, confidence)
    return tree


def _all_cases(cases: Cases) -> tuple[Ints, Floats]:
    return np.arange(len(cases.labels)), np.ones(len(cases.labels))


def _grow(cases: Cases, min_leaf: float) -> Tree:
    """Split each node on its best test, until it is pure, is too small or has no test that gains."""
    seen = np.sort(cases.values, axis=1)
    nodes, count, stack = {}, 1, [(0, *_all_cases(cases))]
    while stack:
        node, rows, weights = stack.pop()
        counts, attribute = class_weights(cases, rows, weights), LEAF
        total, majority = sum(counts.tolist()), max(counts.tolist())  # for a few classes, quicker than NumPy
        if total > 2 * min_leaf - TIE and total > majority + TIE:
            values = cases.values.take(rows, axis=1)
            attribute, midpoint = best_test(
                cases, values, values.argsort(axis=1), cases.labels[rows], weights, min_leaf
            )
        if attribute == LEAF:
            nodes[node] = LEAF, np.nan, 0, 0, counts
            continue
        threshold, branches = np.nan, int(cases.levels[attribute])
        if branches == 0:  # a numeric attribute, whose threshold moves down to a value seen in training
            place = seen[attribute].searchsorted(midpoint + 1e-14 * abs(midpoint), side="right")
            threshold, branches = seen[attribute, place - 1], 2
        nodes[node] = attribute, threshold, count, branches, counts
        parts = split(cases.values[attribute], threshold, branches, rows, weights)
        stack += [(count + branch, *part) for branch, part in enumerate(parts)]
        count += branches
    return Tree(*map(np.array, zip(*(nodes[node] for node in range(count)), strict=True)))


def _collapse(tree: Tree) -> None:
    """Make a leaf of each subtree that does not lower the training errors."""
    as_leaf = tree.counts.sum(axis=1) - tree.counts.max(axis=1)
    as_tree = as_leaf.tolist()
    for node in np.flatnonzero(tree.attribute != LEAF)[::-1].tolist():  # children come after their parent
        as_tree[node] = sum(as_tree[child] for child in tree.children(node))
    tree.attribute[np.array(as_tree) >= as_leaf - 1e-3] = LEAF


def _prune(tree: Tree, cases: Cases, confidence: float) -> None:
    """From the leaves up, replace each subtree by a leaf, or by its largest branch, if that is expected to err less."""
    confidence, z = float(confidence), NormalDist().inv_cdf(1 - confidence)
    expected, stack = {}, [(0, *_all_cases(cases), False)]
    while stack:
        node, rows, weights, children_done = stack.pop()
        children = tree.children(node)
        if not children_done:
            tree.counts[node] = class_weights(cases, rows, weights)
            expected[node] = pessimistic_errors(tree.counts[node], confidence, z)
            if children:
                parts = split(cases.values[tree.attribute[node]], tree.threshold[node], len(children), rows, weights)
                stack += [(node, rows, weights, True)]
                stack += [(child, *part, False) for child, part in zip(children, parts, strict=True)]
            continue
        sizes = tree.counts[children.start : children.stop].sum(axis=1)
        largest = children[np.flatnonzero(sizes > sizes.max() - TIE)[-1]]  # J48 takes the last of a tie
        as_tree = sum(expected[child] for child in children)
        as_branch = errors_if_raised(tree, cases, largest, rows, weights, confidence, z)
        if expected[node] < min(as_tree, as_branch) + ALLOWANCE + TIE:
            tree.attribute[node] = LEAF
        elif as_branch < as_tree + ALLOWANCE + TIE:
            for part in (tree.attribute, tree.threshold, tree.first_child, tree.branches):
                part[node] = part[largest]
            stack.append((node, rows, weights, False))  # share the cases out anew, and prune again
        else:
            expected[node] = as_tree
