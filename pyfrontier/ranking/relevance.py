"""A permutation test of whether a variable matters to the frontier, given the others on its side.

The variable's values change places among the units in a way that keeps its relation to those others: the residuals of
its normal scores on theirs are permuted. If it is irrelevant, the real sample is one more such draw. Two signs of
relevance are added up: the DEA frontier is tighter around the real sample than around the draws, and the variable's
residual moves with the other side of the formula.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.ranking.logarithms import logs, over_means
from pyfrontier.ranking.problem import Problem
from pyfrontier.ranking.scores import efficiency_without, output_efficiency
from pyfrontier.solvers import Solver

BLOCK = 10  # draws at a time, and twice as many once the verdict looks close
EXCEEDANCES = 6  # draws as extreme as the real sample that end the test (Besag and Clifford 1991)


class RelevanceTest:
    """The test of column k, which draws only as many permutations as its verdict needs."""

    def __init__(self, problem: Problem, k: int, alpha: float, rng: np.random.Generator, solver: Solver) -> None:
        self.groups = [Permuter(group, k, solver) for group in problem.by_group()]
        self.alpha, self.rng = alpha, rng
        self.statistics = np.empty((0, 2))  # the real sample first
        self.pvalue, self.settled = 1.0, False

    def extend(self) -> None:
        """Draw another block of permutations, and update the p-value. Values change places only within a group."""
        count, is_first = 2 * BLOCK if len(self.statistics) > BLOCK else BLOCK, not len(self.statistics)
        block = np.sum([group.statistics(count, is_first, self.rng) for group in self.groups], axis=0)
        self.statistics = np.vstack([self.statistics, block])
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
        return sum(float(group.residual @ group.residual) for group in self.groups)


@dataclass
class Permuter:
    """Permutations of column k among the units of one frontier."""

    problem: Problem
    k: int
    solver: Solver

    def statistics(self, count: int, real_first: bool, rng: np.random.Generator) -> Floats:
        """The two signs of relevance in each of `count` draws, of which the first may be the real sample."""
        columns = self._draws(count, rng)
        if real_first:
            columns[0] = self.z[:, self.k]
        samples = self.z[None].repeat(count, 0)
        samples[:, :, self.k] = columns
        scores = output_efficiency(self.problem, samples, self.solver, self._movable)
        looseness = (np.log(scores.clip(1e-3)) ** 2).sum(axis=1)
        return np.c_[-looseness, self._opposite @ logs(columns.T)]

    @property
    def z(self) -> Floats:
        return self.problem.z

    @cached_property
    def residual(self) -> Floats:
        return _residuals(self._scores[:, self.k], self._score_basis)

    @cached_property
    def _scores(self) -> Floats:
        """The normal score of each value's mid-rank in its column."""
        from scipy.special import ndtri

        return ndtri(np.apply_along_axis(_mid_ranks, 0, self.z) / len(self.z))

    def _side(self) -> Bools:
        return self.problem.is_good == self.problem.is_good[self.k]

    def _basis(self, columns: Floats, *also: Floats) -> Floats:
        """An orthonormal basis for a constant, the side's other columns, and any more columns."""
        others = self._side() & (np.arange(self.z.shape[1]) != self.k)
        regressors = np.column_stack([columns[:, others], np.ones(len(self.z)), *also])
        basis, lengths, _ = np.linalg.svd(regressors, full_matrices=False)
        return basis[:, lengths > 1e-10 * lengths[0]]

    @cached_property
    def _score_basis(self) -> Floats:
        return self._basis(self._scores)

    @cached_property
    def _opposite(self) -> Floats:
        """The log size of the other side, less what its own mix and this side's other columns explain."""
        opposite = over_means(self.z[:, ~self._side()])
        size = opposite.sum(axis=1)
        mix = opposite / np.maximum(size, 1e-300)[:, None]
        return _residuals(logs(size), self._basis(logs(self.z), mix[:, 1:]))

    @cached_property
    def _movable(self) -> Ints:
        """A unit that is efficient without the variable is efficient in every draw, so only the rest are scored."""
        scores = efficiency_without(self.problem, np.array([self.k]), self.solver)[0]
        return np.flatnonzero((scores < 1) | (scores == scores.min()))

    def _draws(self, count: int, rng: np.random.Generator) -> Floats:
        scores, residual = self._scores, self.residual
        drawn = _residuals(rng.permuted(np.tile(residual, (count, 1)), axis=1), self._score_basis)
        drawn *= residual.std() / np.maximum(drawn.std(axis=1, keepdims=True), 1e-12)
        return np.sort(self.z[:, self.k])[(scores[:, self.k] - residual + drawn).argsort(axis=1).argsort(axis=1)]


def _mid_ranks(column: Floats) -> Floats:
    return (np.sort(column).searchsorted(column) + np.sort(column).searchsorted(column, "right")) / 2


def _residuals(rows: Floats, basis: Floats) -> Floats:
    return rows - rows @ basis @ basis.T


def _student_tail(real: float, draws: Floats) -> float:
    from scipy.special import stdtr

    spread = max(draws.std(ddof=1), 1e-9) * np.sqrt(1 + 1 / len(draws))
    return float(stdtr(len(draws) - 1, (draws.mean() - real) / spread))
