"""Values that the true scores may plausibly have, and the intervals that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from pyfrontier.core.arrays import Bools, Columns, Floats, Ints

# The prior is broad enough for awkward frontiers, so on most the draws' own quantiles cover more than they claim. The
# ends of an interval are therefore the quantiles whose normal scores are these shares of the usual one.
BETTER_TAIL, WORSE_TAIL = 0.7, 0.95
OFF_RAYS = 0.2  # added to the worse tail for draws that rest on a guess at how far the technology goes past the sample
# In a larger sample than this the draws are so close that the model's own error counts, and it lies on the better side.
LARGE_SAMPLE = 200
WIDEST_TAIL = 1.5
WINSORISED = 0.05  # in each tail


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
    worse_tail: float = 1.0
    # Where the truth may be `best` exactly, as for an efficient unit, or the gap ratio of groups with one technology.
    # Draws seldom reach that, so the interval is told to. For a unit it is 1 or 0, and for a mean their share.
    may_be_best: Floats | None = None

    @classmethod
    def of(cls, estimate: Floats, draws: Floats, higher_is_better: bool, best: Floats | None = None) -> "ScoreDraws":
        """The corrected score is the mean of the draws, winsorised so that a few wild ones cannot carry it off."""
        if best is not None:  # rounding aside, no draw passes it
            draws = np.minimum(draws, best) if higher_is_better else np.maximum(draws, best)
        low, high = np.quantile(draws, [WINSORISED, 1 - WINSORISED], axis=0, method="closest_observation")
        return cls(estimate, draws, np.clip(draws, low, high).mean(axis=0), higher_is_better, best)

    @classmethod
    def of_scores(
        cls, estimate: Floats, draws: Floats, higher_is_better: bool, envelops: bool, off_rays: float = 0.0
    ) -> "ScoreDraws":
        """For distances to drawn frontiers. Those hold the technology of an estimator that `envelops`.

        `off_rays` is the share of the draws that needed points beyond the sample.
        """
        found = cls.of(estimate, draws, higher_is_better, best=estimate if envelops else None)
        growth = np.sqrt(max(len(estimate) / LARGE_SAMPLE, 1.0))
        better, worse = min(BETTER_TAIL * growth, WIDEST_TAIL), WORSE_TAIL + OFF_RAYS * off_rays
        return replace(found, better_tail=better, worse_tail=worse)

    def exponential(self) -> "ScoreDraws":
        """The ratios of which these are the logs."""
        estimate, draws, corrected = np.exp(self.estimate), np.exp(self.draws), np.exp(self.corrected)
        return ScoreDraws(estimate, draws, corrected, self.higher_is_better, is_ratio=True)

    def interval(self, level: float) -> tuple[Floats, Floats]:
        """With two tails, or with one for a unit whose draws crowd against its best value."""
        normal = NormalDist()
        two_tailed, one_tailed = normal.inv_cdf((1 + level) / 2), normal.inv_cdf(level)
        scores = (-self.better_tail * two_tailed, self.worse_tail * two_tailed, self.worse_tail * one_tailed)
        better, worse, only_end = self._quantiles(*map(normal.cdf, scores))
        if self.best is not None:
            crowded = self._crowded(self.best)
            if self.may_be_best is not None:
                crowded = crowded | (self.may_be_best > 0.75)
            better, worse = np.where(crowded, self.best, better), np.where(crowded, only_end, worse)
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
            return np.abs(one_tailed - best) < (1 + 1e-9) * np.abs(worse - better)  # rounding must not break a tie
