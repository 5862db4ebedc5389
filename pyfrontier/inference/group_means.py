"""A permutation test of equal means in several groups, for scores that are known only through draws."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfrontier.core.arrays import Floats, Ints

POOLED_UNITS = 2  # a group's variance is estimated as if it had this many more units, with the variance of them all


@dataclass(frozen=True, eq=False)
class GroupMeans:
    """`draws` has a row for each plausible set of true scores, and `codes` each unit's group.

    If `studentised`, each group has its own variance, so that the test also holds for groups of unlike spread (Chung
    and Romano 2013).
    """

    draws: Floats
    codes: Ints
    studentised: bool

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes)

    @cached_property
    def means(self) -> Floats:
        return self._drawn_means.mean(axis=0)

    @cached_property
    def statistic(self) -> float:
        """For two groups, the second's mean less the first's. For more, Wald's statistic."""
        return float(self._contrast(self.means, self._variances))

    def permuted(self, block: slice, rng: np.random.Generator) -> Floats:
        """The statistic when one draw's scores are dealt out at random, and another draw's errors are added."""
        dealt, erring = rng.integers(len(self.draws), size=(2, block.stop - block.start))
        means, variances = self._moments(rng.permuted(self.draws[dealt], axis=1))
        return self._contrast(means + self._errors[erring], variances + self._errors.var(axis=0))

    def _contrast(self, means: Floats, variances: Floats) -> Floats:
        if len(self.counts) == 2:  # a t statistic, in units of the real sample's standard error
            return (means[..., 1] - means[..., 0]) * np.sqrt(self._variances.sum() / variances.sum(axis=-1))
        centre = np.average(means, axis=-1, weights=1 / variances, keepdims=True)
        return np.asarray(((means - centre) ** 2 / variances).sum(axis=-1))

    def _moments(self, scores: Floats) -> tuple[Floats, Floats]:
        """The groups' means and their sampling variances, for rows of scores that are sorted by group."""
        starts, overall = np.cumsum(self.counts) - self.counts, scores.var(axis=1, keepdims=True) + 1e-18
        means = np.add.reduceat(scores, starts, axis=1) / self.counts
        if not self.studentised:
            return means, overall / self.counts
        squares = np.add.reduceat((scores - means.repeat(self.counts, axis=1)) ** 2, starts, axis=1)
        return means, (squares + POOLED_UNITS * overall) / (self.counts - 1 + POOLED_UNITS) / self.counts

    @cached_property
    def _by_group(self) -> Floats:
        return self.draws[:, np.argsort(self.codes, kind="stable")]

    @cached_property
    def _drawn_means(self) -> Floats:
        return self._moments(self._by_group)[0]

    @cached_property
    def _errors(self) -> Floats:
        """How far each draw moves each group's mean. What moves all groups alike does not matter."""
        errors = self.means - self._drawn_means
        return errors - errors.mean(axis=1, keepdims=True)

    @cached_property
    def _variances(self) -> Floats:
        """From the sampling of units, and from the doubt about the frontier."""
        return self._moments(self._by_group)[1].mean(axis=0) + self._errors.var(axis=0)
