"""Values that the true scores may plausibly have, and the intervals that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from pyfrontier.core.arrays import Bools, Columns, Floats, Ints

# In simulations, true scores fall in the draws' better tail less often than they should, and in the worse tail about as
# often. So that end of an interval is the quantile whose normal score is this share of the usual one.
BETTER_TAIL = 0.75
# In a larger sample than this the draws are so close that the model's own error counts, and it lies on that side.
LARGE_SAMPLE = 200
WIDEST_TAIL = 1.5


@dataclass(frozen=True, eq=False)
class ScoreDraws:
    """An `estimate` for each unit, with `draws` of its true value: replications x units."""

    estimate: Floats
    draws: Floats
    corrected: Floats
    higher_is_better: bool
    best: Floats | None = None  # that no true value can pass, such as DEA's own score
    is_ratio: bool = False  # whether means are geometric
    better_tail: float = 1.0
    # Where the truth may be `best` exactly, as a gap ratio is 1 for groups with one technology. A mean of such draws
    # never reaches that, so its interval is told to. It is 1 or 0 for a unit, and the share of its units for a mean.
    may_be_best: Floats | None = None

    @classmethod
    def of(cls, estimate: Floats, draws: Floats, higher_is_better: bool, best: Floats | None = None) -> "ScoreDraws":
        """With the mean of the draws as the corrected score."""
        if best is not None:  # rounding aside, no draw passes it
            draws = np.minimum(draws, best) if higher_is_better else np.maximum(draws, best)
        return cls(estimate, draws, draws.mean(axis=0), higher_is_better, best)

    @classmethod
    def of_scores(cls, estimate: Floats, draws: Floats, higher_is_better: bool, envelops: bool) -> "ScoreDraws":
        """For distances to drawn frontiers. Those hold the technology of an estimator that `envelops`."""
        found = cls.of(estimate, draws, higher_is_better, best=estimate if envelops else None)
        growth = np.sqrt(max(len(estimate) / LARGE_SAMPLE, 1.0))
        return replace(found, better_tail=min(BETTER_TAIL * growth, WIDEST_TAIL))

    def exponential(self) -> "ScoreDraws":
        """The ratios of which these are the logs."""
        estimate, draws, corrected = np.exp(self.estimate), np.exp(self.draws), np.exp(self.corrected)
        return ScoreDraws(estimate, draws, corrected, self.higher_is_better, is_ratio=True)

    def interval(self, level: float) -> tuple[Floats, Floats]:
        """With two tails, or with one for a unit whose draws crowd against its best value."""
        tail, normal = (1 - level) / 2, NormalDist()
        better, worse = self._quantiles(normal.cdf(self.better_tail * normal.inv_cdf(tail)), 1 - tail)
        if self.best is not None:
            crowded = self._crowded(self.best)
            if self.may_be_best is not None:
                crowded = crowded | (self.may_be_best > 0.75)
            better, worse = np.where(crowded, self.best, better), np.where(crowded, self._quantiles(level)[0], worse)
        return (worse, better) if self.higher_is_better else (better, worse)

    def columns(self, name: str, level: float) -> Columns:
        low, high = self.interval(level)
        with np.errstate(invalid="ignore"):  # some draws can be infinite, and so is the standard error then
            se = np.where(np.isinf(self.draws).any(axis=0), np.inf, self.draws.std(axis=0, ddof=1))
            bias = self.estimate - self.corrected
        return {name: self.estimate, "bias": bias, "corrected": self.corrected, "se": se, "low": low, "high": high}

    def means(self, weights: Floats, groups: Ints | None = None, count: int = 1) -> "ScoreDraws":
        """A weighted mean for each of `count` groups, coded from 0. Units with no finite estimate stay out."""
        from scipy.sparse import csr_array

        units = np.flatnonzero((weights > 0) & np.isfinite(self.estimate) & ~np.isnan(self.corrected))
        codes = np.zeros(len(units), int) if groups is None else groups[units]
        summing = csr_array((weights[units], (codes, units)), (count, len(weights)))
        with np.errstate(invalid="ignore"):  # a mean of no units is NaN
            return self._combined(lambda values: (summing @ values.T).T / summing.sum(axis=1))

    def chained(self) -> "ScoreDraws":
        """The cumulative change, where these are the changes of successive periods."""
        return self._combined(lambda values: values.cumsum(axis=-1))

    def _combined(self, combine: Callable[[Floats], Floats]) -> "ScoreDraws":
        def apply(values: Floats) -> Floats:
            return np.exp(combine(np.log(values))) if self.is_ratio else combine(values)

        best = None if self.best is None else apply(self.best)
        estimate, draws, corrected = apply(self.estimate), apply(self.draws), apply(self.corrected)
        may_be_best = None if self.may_be_best is None else combine(self.may_be_best)
        return replace(self, estimate=estimate, draws=draws, corrected=corrected, best=best, may_be_best=may_be_best)

    def _quantiles(self, *shares: float) -> Floats:
        """For each share, the value that so many of the draws are better than."""
        below = [1 - share if self.higher_is_better else share for share in shares]
        return np.quantile(self.draws, np.round(below, 12), axis=0, method="closest_observation")

    def _crowded(self, best: Floats) -> Bools:
        """Where the interval from the best value is shorter. One level decides for all, so that intervals nest."""
        better, worse, one_tailed = self._quantiles(0.05, 0.95, 0.9)
        with np.errstate(invalid="ignore"):
            return np.abs(one_tailed - best) < np.abs(worse - better)
