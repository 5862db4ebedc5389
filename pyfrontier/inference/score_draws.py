"""Values that the true scores may plausibly have, and the intervals that follow from them."""

from dataclasses import dataclass, replace

import numpy as np

from pyfrontier.core.arrays import Bools, Columns, Floats
from pyfrontier.inference.resampling import percentile_interval


@dataclass(frozen=True, eq=False)
class ScoreDraws:
    """An `estimate` for each unit, with `draws` of its true value: replications x units."""

    estimate: Floats
    draws: Floats
    corrected: Floats
    higher_is_better: bool
    bounded: bool = False  # whether an interval may end at the estimate, because no draw is better than that
    is_ratio: bool = False  # whether means are geometric

    @classmethod
    def of(cls, estimate: Floats, draws: Floats, higher_is_better: bool, bounded: bool = False) -> "ScoreDraws":
        """With the mean of the draws as the corrected score."""
        if bounded:  # rounding aside, they are so already
            draws = np.minimum(draws, estimate) if higher_is_better else np.maximum(draws, estimate)
        return cls(estimate, draws, draws.mean(axis=0), higher_is_better, bounded)

    def interval(self, level: float) -> tuple[Floats, Floats]:
        """Equal tails, or from the estimate for a unit whose draws crowd against it."""
        low, high = self._equal_tails(level)
        if not self.bounded:
            return low, high
        crowded, far_end = self._crowded(), self._far_end(level)
        low_end, high_end = (far_end, self.estimate) if self.higher_is_better else (self.estimate, far_end)
        return np.where(crowded, low_end, low), np.where(crowded, high_end, high)

    def columns(self, name: str, level: float) -> Columns:
        low, high = self.interval(level)
        with np.errstate(invalid="ignore"):  # some draws can be infinite, and so is the standard error then
            se = np.where(np.isinf(self.draws).any(axis=0), np.inf, self.draws.std(axis=0, ddof=1))
            bias = self.estimate - self.corrected
        return {name: self.estimate, "bias": bias, "corrected": self.corrected, "se": se, "low": low, "high": high}

    def means(self, weights: Floats) -> "ScoreDraws":
        """A weighted mean for each row of `weights`, over the units that have a finite estimate."""
        counted = [(row > 0) & np.isfinite(self.estimate) for row in weights]

        def mean(values: Floats) -> Floats:
            values = np.log(values) if self.is_ratio else values
            with np.errstate(invalid="ignore"):  # a mean of no units is NaN
                found = [values[..., at] @ row[at] / row[at].sum() for row, at in zip(weights, counted, strict=True)]
            return np.exp(np.stack(found, axis=-1)) if self.is_ratio else np.stack(found, axis=-1)

        return replace(self, estimate=mean(self.estimate), draws=mean(self.draws), corrected=mean(self.corrected))

    def _equal_tails(self, level: float) -> Floats:
        return percentile_interval(self.draws, level, "closest_observation")

    def _far_end(self, level: float) -> Floats:
        share = 1 - level if self.higher_is_better else level
        return np.quantile(self.draws, share, axis=0, method="closest_observation")

    def _crowded(self) -> Bools:
        """Where the interval from the estimate is the shorter. One level decides for all, so that intervals nest."""
        low, high = self._equal_tails(0.9)
        with np.errstate(invalid="ignore"):
            return np.abs(self._far_end(0.9) - self.estimate) < high - low
