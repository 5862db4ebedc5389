"""The ranking methods by name, on arrays."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.ranking import dual, elasticity, paper_shuffle, regression, score_change, shuffle
from pyfrontier.ranking.elimination import Elimination, Importance, Measure, Settings, eliminate, remove_in_turn
from pyfrontier.ranking.problem import Problem
from pyfrontier.ranking.redundancy import find_redundant


class Method(NamedTuple):
    title: str
    meaning: str  # of its importances
    measure: Measure
    is_elasticity: bool = False  # whether its importances are elasticities
    is_averaged: bool = False  # over the rounds so far

    def eliminate(self, problem: Problem, settings: Settings, redundant: dict[int, int]) -> Elimination:
        return eliminate(problem, self.measure, settings, list(redundant), self.is_averaged)


MEASURES = {
    "shuffle": Method("Shuffling-OCEM", "how far efficiency moves when shuffled", shuffle.importance, True, True),
    "dual": Method("Dual-OCEM", "squared relative change of OCEM's dual objective", dual.importance),
    "dea": Method("change in DEA scores", "share of efficiency lost when dropped", score_change.importance),
    "regression": Method("Ruggiero's regression", "t statistic against the scores without it", regression.importance),
    "elasticity": Method("frontier elasticity", "elasticity on a log-linear frontier", elasticity.importance, True),
}
PAPER_SHUFFLE = Method("Shuffling-OCEM", "relative growth of OCEM's error when shuffled", paper_shuffle.importance)
METHODS = ("consensus", *MEASURES)
# OCEM assumes no form and the elasticity allows for noise. DEA is the least accurate, but it follows kinks best.
VOTES = {"shuffle": 3, "dea": 1, "elasticity": 3}


class Ordering(NamedTuple):
    final: Elimination
    members: dict[str, Elimination]  # those of the consensus, or the one method
    redundant: dict[int, int]  # the columns that went first, each with the one that it copies
    abstentions: dict[str, str]  # why a member of the consensus gave no ranking


def method_named(name: str, settings: Settings) -> Method:
    return PAPER_SHUFFLE if name == "shuffle" and not settings.scale else MEASURES[name]


def revision(name: str, scale: bool) -> int:
    """Counts the changes in a method's results, so that a study never pools those from before and after one."""
    return 2 if name == "consensus" or (name in ("shuffle", "dual") and scale) else 1


def order_columns(problem: Problem, name: str, settings: Settings) -> Ordering:
    if name == "consensus":
        return _consensus(problem, settings)
    redundant = find_redundant(problem) if name == "shuffle" and settings.scale else {}
    found = method_named(name, settings).eliminate(problem, settings, redundant)
    return Ordering(found, {name: found}, redundant, {})


def votes(members: Collection[str]) -> dict[str, int]:
    """OCEM gets the elasticity's votes too if that abstains, because DEA alone is misled by outputs that are noise."""
    inherited = 0 if "elasticity" in members else VOTES["elasticity"]
    return {name: VOTES[name] + (inherited if name == "shuffle" else 0) for name in members}


def pooled_shares(members: dict[str, Elimination], width: int) -> Floats:
    """Each column's share of the importance, averaged over the members by their votes."""
    shares = [found.shares(width) for found in members.values()]
    return np.average(shares, axis=0, weights=list(votes(members).values()))


def _consensus(problem: Problem, settings: Settings) -> Ordering:
    """Pooling shares, not ranks, lets a member that sees a clear gap outweigh one that sees a near-tie."""
    redundant, members, abstentions = find_redundant(problem), {}, {}
    for name in VOTES:
        if name == "elasticity" and problem.is_good[problem.removable()].any():
            abstentions[name] = "It ranks inputs only."
            continue
        try:
            members[name] = method_named(name, settings).eliminate(problem, settings, redundant)
        except DegenerateFitError as error:
            abstentions[name] = str(error)
    shares = pooled_shares(members, len(problem.among))
    shares[list(redundant)] = 0.0  # they get a share only from a member to which nothing matters
    final = remove_in_turn(problem, lambda _, candidates: Importance(shares[candidates]), settings.rng, list(redundant))
    return Ordering(final, members, redundant, abstentions)
