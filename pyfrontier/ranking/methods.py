"""The ranking methods by name, on arrays."""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.ranking import dual, elasticity, regression, score_change, shuffle
from pyfrontier.ranking.elimination import Elimination, Measure, Settings, eliminate


class Method(NamedTuple):
    title: str
    meaning: str  # of its importances
    measure: Measure


MEASURES = {
    "shuffle": Method("Shuffling-OCEM", "relative growth of OCEM's error when shuffled", shuffle.importance),
    "dual": Method("Dual-OCEM", "squared relative change of OCEM's dual objective", dual.importance),
    "dea": Method("change in DEA scores", "share of efficiency lost when dropped", score_change.importance),
    "regression": Method("Ruggiero's regression", "t statistic against the scores without it", regression.importance),
    "elasticity": Method("frontier elasticity", "elasticity on a log-linear frontier", elasticity.importance),
}
METHODS = (*MEASURES, "consensus")
# The elasticity, the one member that allows for noise, weighs as much as the two that assume no functional form.
VOTES = {"shuffle": 1, "dea": 1, "elasticity": 2}


class Ordering(NamedTuple):
    order: list[int]  # columns, the most important first
    ranks: list[int]  # of each column in `order`; ties share one
    members: dict[str, Elimination]
    abstentions: dict[str, str]  # why a member of the consensus gave no ranking


def order_columns(z: Floats, m: int, among: Bools, method: str, settings: Settings) -> Ordering:
    if method == "consensus":
        return _consensus(z, m, among, settings)
    found = eliminate(z, m, among, MEASURES[method].measure, settings)
    return Ordering(found.order, found.ranks, {method: found}, {})


def mean_ranks(members: dict[str, Elimination], width: int) -> Floats:
    """Each column's rank, averaged over the members by their votes."""
    total = np.zeros(width)
    for name, found in members.items():
        total[found.order] += VOTES[name] * np.array(found.ranks)
    return total / sum(VOTES[name] for name in members)


def _consensus(z: Floats, m: int, among: Bools, settings: Settings) -> Ordering:
    members, abstentions = {}, {}
    for name in VOTES:
        if name == "elasticity" and among[m:].any():
            abstentions[name] = "It ranks inputs only."
            continue
        try:
            members[name] = eliminate(z, m, among, MEASURES[name].measure, settings)
        except DegenerateFitError as error:
            abstentions[name] = str(error)
    columns, mean = among.nonzero()[0], mean_ranks(members, len(among))
    decider = members[max(members, key=VOTES.__getitem__)]  # the member with most votes settles equal mean ranks
    casting = dict(zip(decider.order, decider.ranks, strict=True))
    keys = {int(k): (mean[k], casting[k]) for k in settings.rng.permutation(columns)}
    order = sorted(keys, key=keys.__getitem__)
    return Ordering(order, [1 + sum(key < keys[k] for key in keys.values()) for k in order], members, abstentions)
