"""The Bayesian model of the frontier: its log productivity as a function of size and mix.

Every term is multiplied by the prior scale of its coefficient, so the constants below are the whole prior.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.inference.calibrated.coordinates import Coordinates
from pyfrontier.inference.calibrated.sampler import Terms

# Standard deviations of the linear part's coefficients, about constant returns and equal weights.
INTERCEPT = 10.0
RETURNS_TO_SCALE = 0.5
MIX = 0.4
INPUT_IMBALANCE = 0.7  # 0 is Cobb-Douglas, and -1 is linear
OUTPUT_IMBALANCE = 0.5  # 0 is a straight trade-off between outputs, and -0.5 a circular one
OTHERS = 0.5
SHARE_SCALE = 2.0  # makes the outputs' shares vary about as much as their logs
# Scales of the curves' amplitudes, and the most terms that each has.
SIZE_CURVE, SIZE_TERMS = 0.03, 15
JOINT_CURVE, JOINT_TERMS = 0.04, 30
KNOTS = 60
# Standard deviations of a plane's slopes, and of its level as a multiple of its rise across the sample.
PLANE_SLOPE = 0.6
PLANE_LEVEL = 2.0
# Scales of the change in log mean inefficiency for one standard deviation of size, and of mix.
MEAN_BY_SIZE = 0.15
MEAN_BY_MIX = 0.05
MEAN_BY_SETTING = 0.4  # shared among the setting's variables

RIDGE = 0.05  # a usual variance of inefficiency, for the model's own regressions


class Curve(NamedTuple):
    place: Floats  # points x the coordinates that it is a function of
    scale: float
    most_terms: int

    def terms(self, linear: Floats, n: int) -> Floats:
        return self.scale * _spline(self.place, linear, n)[:, : self.most_terms]


@dataclass(frozen=True, eq=False)
class FrontierModel:
    """The model for a sample, which is the first `n` of some points. The others do not move the frontier."""

    n: int
    productivity: Floats
    terms: Terms
    unbuilt: tuple[Curve, ...]  # the curves that `terms` lacks so far. They take most of the time to build

    @classmethod
    def of(cls, points: Coordinates, n: int, orientation: str, constant_returns: bool) -> "FrontierModel":
        at = Coordinates._make(part - part[:n].mean(axis=0) for part in points)
        productivity, size, ones = at.productivity, at.size, np.ones(len(at.size))
        mixes = np.c_[at.input_mix, SHARE_SCALE * at.output_mix, at.others]
        free_size = np.zeros(len(size)) if constant_returns else size

        of_inputs = np.c_[MIX * at.input_mix, INPUT_IMBALANCE * at.input_imbalance]
        of_outputs = np.c_[MIX * SHARE_SCALE * at.output_mix, OUTPUT_IMBALANCE * at.output_imbalance]
        of_held, of_scaled = (of_inputs, of_outputs) if orientation == "output" else (of_outputs, of_inputs)
        of_held = np.c_[RETURNS_TO_SCALE * free_size, of_held]
        slopes = np.c_[of_held, of_scaled, OTHERS * at.others]
        linear = np.c_[INTERCEPT * ones, _components(slopes, n)]

        # A better measure of size weighs the held variables as a regression does.
        effect = of_held @ ridge(slopes[:n], productivity[:n])[: of_held.shape[1]]
        weighted_size = (size + effect if orientation == "output" else size - effect)[:, None]
        place = _components(np.c_[free_size, mixes], n)
        curves = []
        if place.shape[1] > 1 or constant_returns:
            curves.append(Curve(place, JOINT_CURVE, JOINT_TERMS))
        if not constant_returns:
            curves.append(Curve(weighted_size, SIZE_CURVE, SIZE_TERMS))

        plane = PLANE_SLOPE * np.c_[PLANE_LEVEL * np.sqrt((place[:n] ** 2).sum() / n) * ones, place]
        mean = np.c_[ones, MEAN_BY_SIZE * _standardised(weighted_size, n), MEAN_BY_MIX * _standardised(mixes, n)]
        return cls(n, productivity, Terms(linear.T, plane.T, mean.T, np.array([linear.shape[1]])), tuple(curves))

    def with_curves(self) -> "FrontierModel":
        linear = self.terms.smooth.T
        parts = [linear, *(curve.terms(linear, self.n) for curve in self.unbuilt)]
        terms = self.terms._replace(smooth=np.hstack(parts).T, curve_starts=np.cumsum([len(part.T) for part in parts]))
        return replace(self, terms=terms, unbuilt=())

    def sample_terms(self) -> Terms:
        smooth, plane, mean = (part[:, : self.n].copy() for part in self.terms[:3])
        return Terms(smooth, plane, mean, self.terms.curve_starts)

    def given(self, setting: Floats) -> "FrontierModel":
        """The model in which mean inefficiency also follows the columns of `setting`, which are standardised."""
        rows = MEAN_BY_SETTING / np.sqrt(max(setting.shape[1], 1)) * setting[: self.n].T
        return replace(self, terms=self.terms._replace(mean=np.vstack([self.terms.mean[:, : self.n], rows])))


def ridge(terms: Floats, values: Floats) -> Floats:
    return np.asarray(np.linalg.solve(terms.T @ terms + RIDGE * np.eye(terms.shape[1]), terms.T @ values), float)


def _components(terms: Floats, n: int) -> Floats:
    """Terms that give the same prior and are orthogonal over the sample, which lets a chain move freely."""
    _, lengths, axes = np.linalg.svd(terms[:n], full_matrices=False)
    components = terms @ axes[lengths > 1e-6].T
    # The signs are arbitrary. Fixing them keeps the draws the same for any order of the variables.
    return components * np.where(np.sqrt(np.arange(n)) @ components[:n] < 0, -1.0, 1.0)


def _standardised(terms: Floats, n: int) -> Floats:
    components = _components(terms, n)
    return components / components[:n].std(axis=0)


def _spline(place: Floats, linear: Floats, n: int) -> Floats:
    """The terms of a cubic radial spline, the smoothest first, less what the `linear` terms explain."""
    from scipy.spatial.distance import cdist

    if not place.size:
        return place
    evenly = np.unique(np.linspace(0, n - 1, KNOTS).round().astype(int))
    knots = place[np.argsort(place[:n, 0], kind="stable")[evenly]]
    between, affine = cdist(knots, knots), np.c_[np.ones(len(knots)), knots]
    # Cubed distances are a covariance only for weights that no affine function of the knots can tell from zero.
    projection = np.eye(len(knots)) - affine @ np.linalg.pinv(affine, 1e-9)
    variances, weights = np.linalg.eigh(projection @ between**3 @ projection)
    kept = variances > max(1e-6 * variances.max(), 1e-9)
    terms = cdist(place, knots) ** 3 @ (weights[:, kept] / np.sqrt(variances[kept] * between.mean()))
    # Least squares would give nearly collinear terms huge coefficients, and points off the sample huge heights.
    return _components(terms - linear @ ridge(linear[:n], terms[:n]), n)
