"""Tests about the frontier itself, from posterior draws of how it changes with size or with the units' setting."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.core.replication import Replicator
from pyfrontier.inference.calibrated.coordinates import Side
from pyfrontier.inference.calibrated.frontiers import Frontiers
from pyfrontier.inference.calibrated.scores import run_chains
from pyfrontier.inference.resampling import monte_carlo_pvalue

EffectChain = Callable[[Frontiers, Side, slice, np.random.Generator], Floats]  # gives draws x effects

NEGLIGIBLE = 0.002  # a side with a smaller chance is not simulated
MIXES = 50  # the most units at whose mix the frontier is followed from small sizes to large
SIZES = (0.05, 0.95)  # the quantiles between which it is followed
THIN_EDGE = 0.6  # see `_doubt_about_edge`


@dataclass(frozen=True, eq=False)
class Effects:
    """Draws x effects for each side on which the units may waste, the likelier first.

    The null hypothesis is that every effect is zero. `sign` is that of the alternative, or 0 for either.
    """

    draws: list[Floats]
    chances: dict[str, float]
    sign: int

    @classmethod
    def drawn(
        cls,
        frontiers: Frontiers,
        chain: EffectChain,
        count: int,
        seeds: Replicator,
        sign: int = 0,
        every_side: bool = False,
    ) -> "Effects":
        by_chance = sorted(frontiers.sides().items(), key=lambda item: -item[1])
        sides = {side: chance for side, chance in by_chance if every_side or chance > NEGLIGIBLE}
        draws = [run_chains(partial(chain, frontiers, side), count, seeds) for side in sides]
        return cls(draws, {side.orientation: chance for side, chance in sides.items()}, sign)

    def largest(self) -> tuple[float, Floats]:
        """The largest t statistic, and its draws under the null hypothesis, on the likelier side."""
        observed, null = self._t_statistics(self.draws[0])
        return float(observed.max()), null.max(axis=1)

    def pvalues(self, effects: slice = slice(None)) -> list[float]:
        """For each side, that of the largest t statistic among some effects."""
        statistics = [self._t_statistics(draws[:, effects]) for draws in self.draws]
        return [monte_carlo_pvalue(null.max(axis=1) - observed.max()) for observed, null in statistics]

    def pvalue(self, effects: slice = slice(None), tempering: float = 1.0) -> float:
        """The sides' p-values, averaged by their chances to the power `tempering`."""
        weights = np.maximum(list(self.chances.values()), 1e-12) ** tempering
        return round(float(np.average(self.pvalues(effects), weights=weights)), 12)

    def columns(self) -> dict[str, Floats]:
        """Each effect's estimate and standard error on the likelier side."""
        return {"estimate": self.draws[0].mean(axis=0), "se": self.draws[0].std(axis=0)}

    def describe_sides(self) -> str:
        return ", ".join(f"{side}s ({chance:.0%} likely)" for side, chance in self.chances.items())

    def _t_statistics(self, draws: Floats) -> tuple[Floats, Floats]:
        """Each effect's estimate, and each draw's error, in standard errors."""
        estimate, deviation = draws.mean(axis=0), draws.std(axis=0) + 1e-12
        observed, null = estimate / deviation, (estimate - draws) / deviation
        return (self.sign * observed, self.sign * null) if self.sign else (np.abs(observed), np.abs(null))


def returns_to_size(frontiers: Frontiers, side: Side, block: slice, rng: np.random.Generator) -> Floats:
    """The elasticity of the frontier's productivity to size: over the smaller sizes, the larger, and all.

    Under constant returns, scaling all a unit's variables leaves its distance as it was, so each is zero.
    """
    z = frontiers.z[side.has_place(frontiers.z)]
    sizes = side.coordinates(z).size
    small, large = np.quantile(sizes, SIZES)
    if large - small < 1e-6:
        raise DegenerateFitError(
            f"Nearly all the units have the same size, apart from their {side.orientation}s, so the data cannot show "
            "returns to scale. If the variables are ratios, use the amounts behind them."
        )
    probes = np.unique(np.linspace(0, len(z) - 1, MIXES).astype(int))
    resized = [z[probes] * np.exp(size - sizes[probes, None]) for size in np.linspace(small, large, 3)]
    distances = frontiers.distances_at(side, np.vstack(resized), block.stop - block.start, rng)
    slopes = np.diff(distances.reshape(-1, 3, len(probes)).mean(axis=2), axis=1) / ((large - small) / 2)
    return np.c_[slopes, slopes.mean(axis=1)]


def shifts(splits: Bools, frontiers: Frontiers, side: Side, block: slice, rng: np.random.Generator) -> Floats:
    """For each row of `splits`, how far in logs the frontier of the units marked lies beyond that of the others."""
    placed, count = side.has_place(frontiers.z), block.stop - block.start
    found = np.empty((count, len(splits)))
    for k, split in enumerate(splits):
        distances, doubts = [], []
        for part in (split, ~split):
            own = replace(frontiers, z=frontiers.z[part], outliers=frontiers.outliers[part])
            distances.append(own.distances_at(side, frontiers.z[placed], count, rng))
            doubts.append(_doubt_about_edge(distances[-1][:, part[placed]]))
        gaps = distances[0] - distances[1]
        # The gap counts most where both parts have units, and so both frontiers are sure.
        found[:, k] = np.average(gaps, axis=1, weights=1 / (gaps.var(axis=0) + 1e-6))
        found[:, k] += rng.normal(0, np.hypot(doubts[0], doubts[1]), count)
    return found


def _doubt_about_edge(inefficiency: Floats) -> float:
    """A further standard error for a frontier's height, from draws x units of the log distances to it.

    Units that crowd the frontier have inefficiency with a skewness of 1 or more. With less, few come near it, and it
    may lie farther out than the model believes. A setting that only adds to inefficiency would then pass for a shift.
    """
    centred = inefficiency - inefficiency.mean(axis=1, keepdims=True)
    deviation = centred.std(axis=1) + 1e-12
    skewness = ((centred**3).mean(axis=1) / deviation**3).mean()
    return float(THIN_EDGE * deviation.mean() * max(1 - skewness, 0.0))
