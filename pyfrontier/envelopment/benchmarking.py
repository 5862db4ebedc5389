"""Slacks, targets and peers as tables, for any result that finds a benchmark for each unit."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.envelopment.hull import Benchmarks
from pyfrontier.envelopment.technology import ON_FRONTIER
from pyfrontier.formula import Netputs


class Benchmarked(ABC):
    netputs: Netputs

    @abstractmethod
    def _find_benchmarks(self) -> tuple[Floats, Benchmarks]:
        """The netputs from which slacks are measured, and the benchmarks beyond them."""

    @property
    def slacks(self) -> pd.DataFrame:
        """How much each input can still fall and each output still rise, in the data's units."""
        return self.netputs.units.frame(self._benchmarks[1].slack, self.netputs.names)

    @property
    def targets(self) -> pd.DataFrame:
        """The efficient point that each unit is compared with."""
        start, found = self._benchmarks
        target = start + found.slack
        target[np.abs(target) < ON_FRONTIER * np.abs(found.slack)] = 0.0  # a slack that takes all of an input
        return self.netputs.units.frame(self.netputs.as_data(target), self.netputs.names)

    @property
    def peers(self) -> pd.DataFrame:
        """A row for each unit and each of its peers, with the peer's weight in the target.

        `row` and `peer_row` are positions in the data, which tell units apart where labels repeat.
        """
        units, (unit, peer, weight) = self.netputs.units, self._links
        labels, rows = units.labels.to_flat_index(), np.flatnonzero(units.used)
        return pd.DataFrame(
            {"unit": labels[unit], "peer": labels[peer], "weight": weight, "row": rows[unit], "peer_row": rows[peer]},
            copy=True,
        )

    @property
    def reference_counts(self) -> pd.Series:
        """For how many other units each unit is a peer."""
        unit, peer, _ = self._links
        return self.netputs.units.series(np.bincount(peer[peer != unit], minlength=len(self.netputs.z)), "references")

    @cached_property
    def _benchmarks(self) -> tuple[Floats, Benchmarks]:
        return self._find_benchmarks()

    @cached_property
    def _links(self) -> tuple[Ints, Ints, Floats]:
        (start, found), z = self._benchmarks, self.netputs.z
        # Judge a weight by what it adds: a millionth of a giant is a real peer for a small unit.
        magnitude = np.abs(z / np.maximum(np.abs(z).max(axis=0), 1e-300)).max(axis=1)
        share = found.weights * np.maximum(magnitude[found.peers] / np.maximum(magnitude, 1e-300)[:, None], 1)
        real = (found.peers >= 0) & (share > 0.1 * ON_FRONTIER)
        own = (start + found.slack == z).all(axis=1)  # an efficient unit is its own peer, even if it has a twin
        unit, slot = np.nonzero(real & ~own[:, None])
        pairs = np.r_[unit * len(z) + found.peers[unit, slot], np.flatnonzero(own) * (len(z) + 1)]
        pairs, where = np.unique(pairs, return_inverse=True)
        weight = np.bincount(where, np.r_[found.weights[unit, slot], np.ones(own.sum())])
        return pairs // len(z), pairs % len(z), weight.astype(float)
