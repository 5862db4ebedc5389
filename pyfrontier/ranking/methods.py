"""The ranking methods by name, on arrays."""

from typing import NamedTuple

import numpy as np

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
    "shuffle": Method(
        "Shuffling-OCEM",
        "how far efficiency moves when shuffled",
        shuffle.importance,
        is_elasticity=True,
        is_averaged=True,
    ),
    "dual": Method("Dual-OCEM", "squared relative change of OCEM's dual objective", dual.importance),
    "dea": Method("change in DEA scores", "share of efficiency lost when dropped", score_change.importance),
    "regression": Method("Ruggiero's regression", "t statistic against the scores without it", regression.importance),
    "elasticity": Method(
        "frontier elasticity", "elasticity on a log-linear frontier", elasticity.importance, is_elasticity=True
    ),
}
PAPER_SHUFFLE = Method("Shuffling-OCEM", "relative growth of OCEM's error when shuffled", paper_shuffle.importance)
SAMPLED_DEA = MEASURES["dea"]._replace(measure=score_change.sampled_importance)
METHODS = ("consensus", *MEASURES)
MEMBERS = ("shuffle", "dea", "elasticity")
# OCEM assumes no form. DEA follows kinks well, but is the least accurate, and outputs that are noise mislead it.
SHUFFLE_VOTES, DEA_VOTES = 6.0, 1.0
# The elasticity is the most accurate member if the frontier is log-linear, and the least if it bends sharply.
ELASTICITY_VOTES = (1.0, 12.0)


class Ordering(NamedTuple):
    final: Elimination
    members: dict[str, Elimination]  # those of the consensus, or the one method
    redundant: dict[int, int]  # the columns that went first, each with the one that it copies
    votes: dict[str, float]  # of each member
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
    return Ordering(found, {name: found}, redundant, {name: 1.0}, {})


def _consensus(problem: Problem, settings: Settings) -> Ordering:
    """Pooling shares, not ranks, lets a member that sees a clear gap outweigh one that sees a near-tie."""
    redundant, members, abstentions = find_redundant(problem), {}, {}
    for name in MEMBERS:
        if name == "elasticity" and problem.is_good[problem.removable()].any():
            abstentions[name] = "It ranks inputs only."
            continue
        method = SAMPLED_DEA if name == "dea" else method_named(name, settings)
        try:
            members[name] = method.eliminate(problem, settings, redundant)
        except DegenerateFitError as error:
            abstentions[name] = str(error)
    if "elasticity" in members and len(members) > 1 and _finds_nothing(members["elasticity"]):
        abstentions["elasticity"] = "No candidate has a positive elasticity."  # its votes would only blur the others'
        del members["elasticity"]
    votes = {name: _votes(name, problem.without(list(redundant))) for name in members}
    own_shares = [found.shares(len(problem.among)) for found in members.values()]
    shares = np.average(own_shares, axis=0, weights=list(votes.values()))
    shares[list(redundant)] = 0.0  # they get a share only from a member to which nothing matters
    final = remove_in_turn(problem, lambda _, candidates: Importance(shares[candidates]), settings.rng, list(redundant))
    return Ordering(final, members, redundant, votes, abstentions)


def _finds_nothing(found: Elimination) -> bool:
    return not any((step.importance.value > 0).any() for step in found.rounds)


def _votes(member: str, problem: Problem) -> float:
    if member == "elasticity":
        return float(np.interp(elasticity.plausibility(problem), (0, 1), ELASTICITY_VOTES))
    return SHUFFLE_VOTES if member == "shuffle" else DEA_VOTES
