"""A tree in words: rules, an indented outline, and labels for the plot."""

import numpy as np
import pandas as pd

from pyfrontier.tree.features import Features
from pyfrontier.tree.structure import LEAF, Tree, likeliest

Bounds = dict[int, tuple[float, float]]  # for each attribute tested: (above, at most), or a level's code twice


def rules(tree: Tree, features: Features) -> pd.DataFrame:
    """A rule for each leaf, with the tests on one attribute merged into a range."""
    bounds: dict[int, Bounds] = {}
    rows = []
    for node, parent, _ in tree.walk():
        bounds[node] = _narrowed(bounds[parent], tree, parent, node) if node else {}
        if tree.attribute[node] == LEAF:
            tests = [_condition(features, attribute, *ends) for attribute, ends in bounds.pop(node).items()]
            rows.append((*verdict(tree, node, parent), " and ".join(tests) or "always"))
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="rule"), ["class", "units", "right", "if"])


def outline(tree: Tree, features: Features) -> str:
    """The tree as indented text, with a line for each test."""
    lines = []
    for node, parent, depth in tree.walk():
        line = "|   " * (depth - 1) + test(tree, features, parent, node) if node else "always"
        if tree.attribute[node] == LEAF:
            label, units, right = verdict(tree, node, parent)
            lines.append(f"{line}: class {label} ({right:.6g} of {units:.6g})")
        elif node:
            lines.append(line)
    return "\n".join(lines)


def test(tree: Tree, features: Features, parent: int, node: int) -> str:
    """The condition that leads from `parent` to `node`."""
    attribute = tree.attribute[parent]
    return _condition(features, attribute, *_narrowed({}, tree, parent, node)[attribute])


def verdict(tree: Tree, node: int, parent: int) -> tuple[int, float, float]:
    """A node's class, the training units that reach it, and how many of them are in that class.

    A node that no unit reaches takes its parent's class.
    """
    counts = tree.counts[node]
    label = int(likeliest(counts / counts.sum() if counts.any() else tree.counts[parent]))
    return label + 1, round(float(counts.sum()), 2), round(float(counts[label]), 2)


def _narrowed(bounds: Bounds, tree: Tree, parent: int, node: int) -> Bounds:
    """The bounds, with the test that leads from `parent` to `node` added."""
    attribute, threshold, branch = tree.attribute[parent], tree.threshold[parent], node - tree.first_child[parent]
    low, high = bounds.get(attribute, (-np.inf, np.inf))
    if np.isnan(threshold):
        return bounds | {attribute: (branch, branch)}
    return bounds | {attribute: (max(low, threshold), high) if branch == 1 else (low, min(high, threshold))}


def _condition(features: Features, attribute: int, low: float, high: float) -> str:
    name = features.names[attribute]
    if name in features.levels:
        return f"{name} = {features.levels[name][int(low)]}"
    above, at_most = (repr(float(end)).removesuffix(".0") for end in (low, high))
    if high == np.inf:
        return f"{name} > {above}"
    return f"{name} <= {at_most}" if low == -np.inf else f"{above} < {name} <= {at_most}"
