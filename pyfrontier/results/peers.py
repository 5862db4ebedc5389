"""Each unit's slacks, target and peers."""

import numpy as np

from pyfrontier.core.arrays import Columns, Floats, Ints, Rows
from pyfrontier.measures.base import Measure
from pyfrontier.measures.specification import Specification
from pyfrontier.technology.base import ON_FRONTIER, Technology


def find_targets(spec: Specification, measure: Measure, projection: Floats) -> Columns:
    """The "slack" and "target" in netputs, and the "peers" as rows of all the units, with their "weights"."""
    points, units = spec.points(measure), np.arange(len(projection))

    def in_group(technology: Technology, rows: Rows) -> Columns:
        slack, peers, weights = measure.benchmarks(technology, points.take(rows), projection[rows])
        target = measure.slack_origin(points.take(rows), projection[rows]) + slack
        target[np.abs(target) < ON_FRONTIER * np.abs(slack)] = 0.0  # a slack that takes all of an input
        peers = np.where(peers >= 0, units[rows][peers], -1)
        return {"slack": slack, "target": target, "peers": peers, "weights": weights}

    return spec.gather(in_group)


def peer_links(z: Floats, found: Columns) -> tuple[Ints, Ints, Floats]:
    """The unit, the peer and the weight of each link, in the order of the units and then of their peers."""
    n, peers, weights = len(z), found["peers"], found["weights"]
    # Judge a weight by what it adds: a millionth of a giant is a real peer for a small unit.
    magnitude = np.abs(z / np.maximum(np.abs(z).max(axis=0), 1e-300)).max(axis=1)
    share = weights * np.maximum(magnitude[peers] / np.maximum(magnitude, 1e-300)[:, None], 1)
    efficient = (found["target"] == z).all(axis=1)  # such a unit is its own peer, even if it has a twin
    unit, slot = np.nonzero((peers >= 0) & (share > 0.1 * ON_FRONTIER) & ~efficient[:, None])
    units = np.r_[unit, np.flatnonzero(efficient)]
    their_peers = np.r_[peers[unit, slot], np.flatnonzero(efficient)]
    pairs, link = np.unique(units * n + their_peers, return_inverse=True)  # abatement can list a peer twice
    return pairs // n, pairs % n, np.bincount(link, np.r_[weights[unit, slot], np.ones(efficient.sum())]).astype(float)
