"""The change in DEA scores on dropping a variable, after Pastor, Ruiz and Sirvent (2002)."""

from pyfrontier.core.arrays import Ints
from pyfrontier.ranking.elimination import Importance, Settings
from pyfrontier.ranking.problem import Problem
from pyfrontier.ranking.scores import efficiency_without, output_efficiency


def importance(problem: Problem, candidates: Ints, settings: Settings) -> Importance:
    """The share of its efficiency that the average unit loses without the variable."""
    full = output_efficiency(problem, problem.z[None], settings.solver)[0]
    reduced = efficiency_without(problem, candidates, settings.solver)
    loss = (1 - reduced[:, full > 0] / full[full > 0]).mean(axis=1)
    return Importance(loss.round(12).clip(0))  # a variable that changes nothing ties with any other such


def sampled_importance(problem: Problem, candidates: Ints, settings: Settings) -> Importance:
    """For the consensus, where DEA has too small a vote to be worth its time on every one of many units."""
    return importance(problem.with_units(problem.sampled), candidates, settings)
