"""A permutation test of whether a variable matters to the frontier, given the others on its side.

The variable's values change places among the units in a way that keeps its relation to those others: the residuals of
its normal scores on theirs are permuted. If it is irrelevant, the real sample is one more such draw. Two signs of
relevance are added up: the DEA frontier is tighter around the real sample than around the draws, and the variable's
residual moves with the other side of the formula.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.ranking.scores import efficiency_without, logs, output_efficiency
from pyfrontier.solvers import Solver

BLOCK = 10  # draws at a time, and twice as many once the verdict looks close
EXCEEDANCES = 6  # draws as extreme as the real sample that end the test (Besag and Clifford 1991)


@dataclass
class RelevanceTest:
    """The test of column k, which draws only as many permutations as its verdict needs."""

    z: Floats
    m: int
    k: int
    alpha: float
    rng: np.random.Generator
    solver: Solver
    statistics: Floats = field(default_factory=lambda: np.empty((0, 2)))  # the real sample first
    pvalue: float = 1.0
    settled: bool = False

    def extend(self) -> None:
        """Draw another block of permutations, and update the p-value."""
        columns = self._draws(2 * BLOCK if len(self.statistics) > BLOCK else BLOCK)
        if not len(self.statistics):
            columns[0] = self.z[:, self.k]
        self.statistics = np.vstack([self.statistics, self._statistics(columns)])
        statistic = (self.statistics / np.maximum(self.statistics.std(axis=0), 1e-9)).sum(axis=1)
        real, draws = statistic[0], statistic[1:]
        exceeded = int((draws >= real - 1e-3).sum())
        self.pvalue = (1 + exceeded) / (1 + len(draws))
        self.settled = exceeded >= EXCEEDANCES or len(statistic) >= EXCEEDANCES / self.alpha
        if not exceeded and (tail := _student_tail(real, draws)) < self.alpha / 20:  # far beyond every draw
            self.pvalue, self.settled = tail, True

    @cached_property
    def unexplained_variance(self) -> float:
        """How much of the variable the others on its side leave unexplained, which is all that the test can use."""
        return float(_residuals(self._scores[:, self.k], self._score_basis).var())

    @cached_property
    def _scores(self) -> Floats:
        """The normal score of each value's mid-rank in its column."""
        from scipy.special import ndtri

        return ndtri(np.apply_along_axis(_mid_ranks, 0, self.z) / len(self.z))

    def _side(self) -> Bools:
        return (np.arange(self.z.shape[1]) < self.m) == (self.k < self.m)

    def _basis(self, columns: Floats) -> Floats:
        """An orthonormal basis for a constant and the side's other columns."""
        others = self._side() & (np.arange(self.z.shape[1]) != self.k)
        basis, lengths, _ = np.linalg.svd(np.c_[columns[:, others], np.ones(len(self.z))], full_matrices=False)
        return basis[:, lengths > 1e-10 * lengths[0]]

    @cached_property
    def _score_basis(self) -> Floats:
        return self._basis(self._scores)

    @cached_property
    def _opposite(self) -> Floats:
        """The log size of the other side, less what this side's other columns explain."""
        opposite = np.abs(self.z[:, ~self._side()])
        size = logs((opposite / np.maximum(opposite.mean(axis=0), 1e-300)).sum(axis=1, keepdims=True))[:, 0]
        return _residuals(size, self._basis(logs(self.z)))

    @cached_property
    def _movable(self) -> Ints:
        """A unit that is efficient without the variable is efficient in every draw, so only the rest are scored."""
        scores = efficiency_without(self.z, self.m, np.array([self.k]), self.solver)[0]
        return np.flatnonzero((scores < 1) | (scores == scores.min()))

    def _draws(self, count: int) -> Floats:
        scores = self._scores
        residual = _residuals(scores[:, self.k], self._score_basis)
        drawn = _residuals(self.rng.permuted(np.tile(residual, (count, 1)), axis=1), self._score_basis)
        drawn *= residual.std() / np.maximum(drawn.std(axis=1, keepdims=True), 1e-12)
        return np.sort(self.z[:, self.k])[(scores[:, self.k] - residual + drawn).argsort(axis=1).argsort(axis=1)]

    def _statistics(self, columns: Floats) -> Floats:
        samples = self.z[None].repeat(len(columns), 0)
        samples[:, :, self.k] = columns
        scores = output_efficiency(samples, self.m, self.solver, self._movable)
        looseness = (np.log(scores.clip(1e-3)) ** 2).sum(axis=1)
        return np.c_[-looseness, self._opposite @ logs(columns.T)]


def _mid_ranks(column: Floats) -> Floats:
    return (np.sort(column).searchsorted(column) + np.sort(column).searchsorted(column, "right")) / 2


def _residuals(rows: Floats, basis: Floats) -> Floats:
    return rows - rows @ basis @ basis.T


def _student_tail(real: float, draws: Floats) -> float:
    from scipy.special import stdtr

    spread = max(draws.std(ddof=1), 1e-9) * np.sqrt(1 + 1 / len(draws))
    return float(stdtr(len(draws) - 1, (draws.mean() - real) / spread))
