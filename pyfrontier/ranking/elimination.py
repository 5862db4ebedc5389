"""Backward elimination: measure each candidate's importance, remove the least important, and repeat."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.solvers import Solver
from pyfrontier.technology.ocem.tuning import Tuned, tune


@dataclass(frozen=True)
class Settings:
    """What a measure may need besides the data."""

    rng: np.random.Generator
    solver: Solver
    repeats: int = 30
    scale: bool = True

    def tuned(self, z: Floats, m: int) -> Tuned:
        """OCEM for this round, on a fresh split."""
        return self._tune(z, m, self._splits.permutation(len(z)))

    def _tune(self, z: Floats, m: int, split: Ints) -> Tuned:
        return tune(z, m, self.scale, split, self.solver, may_cap=True)

    @cached_property
    def _splits(self) -> np.random.Generator:
        """A stream of their own, so that with one seed every method meets the same splits."""
        return self.rng.spawn(1)[0]


class Importance(NamedTuple):
    """One round's findings. Measures that fit OCEM also report its mu, nu and error."""

    value: Floats  # for each candidate
    spread: Floats | None = None  # its standard deviation over the shuffles
    mu: float = np.nan
    nu: float = np.nan
    error: float = np.nan
    note: str = ""  # anything irregular, as a clause for the summary


Measure = Callable[[Floats, int, Ints, Settings], Importance]  # of netputs z, m inputs and the candidate columns


class Round(NamedTuple):
    candidates: Ints
    importance: Importance
    removed: int
    tied: Ints  # the other candidates that were as unimportant


class Elimination(NamedTuple):
    rounds: list[Round]
    survivors: Ints  # more than one if they could not be compared: the last input and the last output, say

    @property
    def order(self) -> list[int]:
        """Columns, the most important first."""
        return [*self.survivors.tolist(), *(step.removed for step in reversed(self.rounds))]

    @property
    def ranks(self) -> list[int]:
        """The rank of each column in `order`. Neighbours that tied share the better one."""
        order, ranks = self.order, [1] * len(self.survivors)
        for step in reversed(self.rounds):
            ranks.append(ranks[-1] if order[len(ranks) - 1] in step.tied else len(ranks) + 1)
        return ranks


def removable(present: Bools, m: int, among: Bools) -> Ints:
    """The columns that may go: those being ranked, unless one is the last input or the last output."""
    spare = present & among
    for side in (slice(m), slice(m, None)):
        if np.count_nonzero(present[side]) == 1:
            spare[side] = False
    return spare.nonzero()[0]


def eliminate(z: Floats, m: int, among: Bools, measure: Measure, settings: Settings) -> Elimination:
    present, rounds = np.ones(z.shape[1], bool), []
    while len(candidates := removable(present, m, among)) > 1:
        place = present.cumsum() - 1
        importance = measure(z.compress(present, axis=1), int(present[:m].sum()), place[candidates], settings)
        least = importance.value.min()
        tied = candidates[importance.value <= least + 1e-7 * abs(least) + 1e-14]
        removed = int(tied[int(settings.rng.random() * len(tied))])  # by lot: never by position, which would flatter
        rounds.append(Round(candidates, importance, removed, tied[tied != removed]))
        present[removed] = False
    return Elimination(rounds, (present & among).nonzero()[0])
