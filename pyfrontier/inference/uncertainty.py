"""How sure a regression's coefficients are, from a covariance matrix or from bootstrap draws."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.inference.resampling import percentile_interval


class Uncertainty(ABC):
    """The sampling distribution of some coefficients."""

    @abstractmethod
    def covariance(self) -> Floats:
        """A row and a column for each coefficient."""

    @abstractmethod
    def pvalues(self, params: Floats) -> Floats:
        """Two-sided, against zero."""

    @abstractmethod
    def interval(self, params: Floats, level: float) -> Floats:
        """A row of low ends and a row of high ends."""

    def standard_errors(self) -> Floats:
        return np.sqrt(np.diag(self.covariance()))


@dataclass(frozen=True, eq=False)
class Wald(Uncertainty):
    """Normal inference from a covariance matrix, or Student's if the degrees of freedom are finite.

    A coefficient whose variance is NaN, such as one on the boundary of its range, gets NaN throughout.
    """

    matrix: Floats
    degrees_of_freedom: float | Floats = np.inf

    def covariance(self) -> Floats:
        return self.matrix.copy()

    def pvalues(self, params: Floats) -> Floats:
        from scipy.special import stdtr

        return 2 * stdtr(self.degrees_of_freedom, -np.abs(params) / self.standard_errors())

    def interval(self, params: Floats, level: float) -> Floats:
        from scipy.special import stdtrit

        margin = stdtrit(self.degrees_of_freedom, (1 + level) / 2) * self.standard_errors()
        return np.array([params - margin, params + margin])


@dataclass(frozen=True, eq=False)
class Draws(Uncertainty):
    """Basic bootstrap inference: the draws, a row for each replication, are reflected about the estimate."""

    draws: Floats

    def covariance(self) -> Floats:
        return np.atleast_2d(np.cov(self.draws, rowvar=False))

    def pvalues(self, params: Floats) -> Floats:
        reflected = 2 * params - self.draws
        rarer = np.minimum((reflected <= 0).sum(axis=0), (reflected >= 0).sum(axis=0))
        return np.minimum(2 * (rarer + 1) / (len(self.draws) + 1), 1.0)

    def interval(self, params: Floats, level: float) -> Floats:
        return percentile_interval(2 * params - self.draws, level)
