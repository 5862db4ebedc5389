"""Backward elimination: measure each candidate's importance, remove the least important, and repeat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.ranking.problem import Problem
from pyfrontier.solvers import Solver
from pyfrontier.technology.ocem.tuning import Tuned, tune


@dataclass(frozen=True)
class Settings:
    """What a measure may need besides the data. Without `scale`, OCEM and its rankings are the paper's."""

    rng: np.random.Generator
    solver: Solver
    repeats: int = 30
    scale: bool = True

    def tuned(self, z: Floats, m: int) -> Tuned:
        """The paper's OCEM for this round, on a fresh split."""
        return self._tune(z, m, self._splits.permutation(len(z)))

    def _tune(self, z: Floats, m: int, split: Ints) -> Tuned:
        return tune(z, m, False, split, self.solver, may_cap=True)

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


Measure = Callable[[Problem, Ints, Settings], Importance]  # of the units of one frontier, and the candidate columns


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

    def shares(self, width: int) -> Floats:
        """Each column's share of all the importance, averaged over the rounds in which it was a candidate.

        A later round divides again what its candidates had between them in the round before.
        """
        table = np.zeros((len(self.rounds), width))
        counts, held = np.zeros(width), 1.0
        for number, (candidates, importance, *_) in enumerate(self.rounds):
            if number:
                held = table[number - 1, candidates].sum()
            value = importance.value.clip(0, 1e100)
            table[number, candidates] = held * (value / value.sum() if value.any() else 1 / len(value))
            counts[candidates] += 1
        shares = table.sum(axis=0) / np.where(counts > 0, counts, np.nan)
        return shares / np.nansum(shares)


def eliminate(
    problem: Problem, measure: Measure, settings: Settings, redundant: Sequence[int] = (), averaged: bool = False
) -> Elimination:
    """The `redundant` columns go first. They are left out of every fit, and their importance is zero.

    If `averaged`, a round's importances are averaged with those of the rounds before it.
    """
    fitted = np.ones_like(problem.among)
    fitted[list(redundant)] = False
    fits: dict[int, tuple[Ints, Importance]] = {}  # by the number of columns: removing a redundant one needs no new fit

    def importance(present: Bools, candidates: Ints) -> Importance:
        present, measured = present & fitted, candidates[fitted[candidates]]
        if not len(measured):
            return Importance(np.zeros(len(candidates)))
        if (count := int(present.sum())) not in fits:
            found = _over_groups(measure, problem, present, measured, settings)
            if averaged and fits:
                columns, earlier = fits[count + 1]
                found = _running_mean(found, earlier.value[columns.searchsorted(measured)], len(fits))
            fits[count] = measured, found
        return _for_candidates(*fits[count], candidates)

    return remove_in_turn(problem, importance, settings.rng, redundant)


def remove_in_turn(
    problem: Problem, measure: Callable[[Bools, Ints], Importance], rng: np.random.Generator, first: Sequence[int]
) -> Elimination:
    """Remove the columns `first`, and then the least important by a measure of those present and the candidates."""
    present = np.ones_like(problem.among)
    rounds: list[Round] = []
    while len(candidates := problem.removable(present)) > 1:
        importance = measure(present, candidates)
        if len(rounds) < len(first):
            tied = np.array([first[len(rounds)]])
        else:
            least = importance.value.min()
            tied = candidates[importance.value <= least + 1e-7 * abs(least) + 1e-14]
        removed = int(tied[int(rng.random() * len(tied))])  # by lot: never by position, which would flatter
        rounds.append(Round(candidates, importance, removed, tied[tied != removed]))
        present[removed] = False
    return Elimination(rounds, (present & problem.among).nonzero()[0])


def _over_groups(measure: Measure, problem: Problem, present: Bools, columns: Ints, settings: Settings) -> Importance:
    """The importance on each group's own frontier, averaged over the units."""
    groups, places = problem.with_columns(present).by_group(), (present.cumsum() - 1)[columns]
    found = [measure(group, places, settings) for group in groups]
    if len(found) == 1:
        return found[0]
    value = np.average([each.value for each in found], axis=0, weights=[len(group.z) for group in groups])
    return Importance(value, note="; ".join(dict.fromkeys(each.note for each in found if each.note)))


def _running_mean(found: Importance, earlier: Floats, rounds: int) -> Importance:
    """The `earlier` mean of so many rounds is rescaled, since the candidates take over what removed ones explained."""
    if earlier.sum() <= 0 or found.value.sum() <= 0:
        return found
    return found._replace(value=(found.value + rounds * earlier * found.value.sum() / earlier.sum()) / (rounds + 1))


def _for_candidates(measured: Ints, found: Importance, candidates: Ints) -> Importance:
    """What was found for each candidate. One that was not measured has no importance."""
    if np.array_equal(measured, candidates):
        return found
    matches = candidates[:, None] == measured
    spread = None if found.spread is None else np.where(matches.any(axis=1), matches @ found.spread, np.nan)
    return found._replace(value=np.where(matches, found.value, 0.0).sum(axis=1), spread=spread)
