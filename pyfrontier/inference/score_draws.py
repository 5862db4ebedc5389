"""Values that the true scores may plausibly have, and the intervals that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pyfrontier.core.arrays import Bools, Columns, Floats, Ints
from pyfrontier.inference.resampling import percentile_interval


@dataclass(frozen=True, eq=False)
class ScoreDraws:
    """An `estimate` for each unit, with `draws` of its true value: replications x units."""

    estimate: Floats
    draws: Floats
    corrected: Floats
    higher_is_better: bool
    best: Floats | None = None  # that no true value can pass, such as DEA's own score
    is_ratio: bool = False  # whether means are geometric

    @classmethod
    def of(cls, estimate: Floats, draws: Floats, higher_is_better: bool, best: Floats | None = None) -> "ScoreDraws":
        """With the mean of the draws as the corrected score."""
        if best is not None:  # rounding aside, no draw passes it
            draws = np.minimum(draws, best) if higher_is_better else np.maximum(draws, best)
        return cls(estimate, draws, draws.mean(axis=0), higher_is_better, best)

    def exponential(self) -> "ScoreDraws":
        """The ratios of which these are the logs."""
        estimate, draws, corrected = np.exp(self.estimate), np.exp(self.draws), np.exp(self.corrected)
        return ScoreDraws(estimate, draws, corrected, self.higher_is_better, is_ratio=True)

    def interval(self, level: float) -> tuple[Floats, Floats]:
        """Equal tails, or one tail for a unit whose draws crowd against its best value."""
        low, high = self._equal_tails(level)
        if self.best is None:
            return low, high
        crowded, far_end = self._crowded(self.best), self._far_end(level)
        low_end, high_end = (far_end, self.best) if self.higher_is_better else (self.best, far_end)
        return np.where(crowded, low_end, low), np.where(crowded, high_end, high)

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
        return replace(self, estimate=estimate, draws=draws, corrected=corrected, best=best)

    def _equal_tails(self, level: float) -> Floats:
        return percentile_interval(self.draws, level, "closest_observation")

    def _far_end(self, level: float) -> Floats:
        share = 1 - level if self.higher_is_better else level
        return np.quantile(self.draws, share, axis=0, method="closest_observation")

    def _crowded(self, best: Floats) -> Bools:
        """Where the interval from the best value is shorter. One level decides for all, so that intervals nest."""
        low, high = self._equal_tails(0.9)
        with np.errstate(invalid="ignore"):
            return np.abs(self._far_end(0.9) - best) < high - low
