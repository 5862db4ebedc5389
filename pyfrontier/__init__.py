"""Nonparametric frontier analysis from a formula: outputs stand left of ~ and inputs right of it."""

from pyfrontier.comparison import compare
from pyfrontier.core.errors import FrontierError, FrontierWarning
from pyfrontier.datasets import load
from pyfrontier.files import read
from pyfrontier.inference.groups import group_test
from pyfrontier.inference.returns import rts_test
from pyfrontier.inference.second_stage import second_stage
from pyfrontier.measures.additive import additive
from pyfrontier.measures.cross import cross_efficiency
from pyfrontier.measures.economic import cost_efficiency, profit_efficiency, revenue_efficiency
from pyfrontier.measures.metafrontier import metafrontier
from pyfrontier.measures.outliers import outliers
from pyfrontier.measures.partial import order_alpha, order_m
from pyfrontier.measures.productivity import luenberger, malmquist
from pyfrontier.measures.radial import dea
from pyfrontier.measures.sbm import sbm
from pyfrontier.models.ocem import ocem
from pyfrontier.ranking.model import rank
from pyfrontier.ranking.selection import select
from pyfrontier.simulation.frontier_study import frontier_study
from pyfrontier.simulation.ranking_study import study
from pyfrontier.simulation.scenario import Scenario, simulate
from pyfrontier.tree.model import efficiency_tree

__version__ = "0.1.0"

__all__ = [
    "FrontierError",
    "FrontierWarning",
    "Scenario",
    "additive",
    "compare",
    "cost_efficiency",
    "cross_efficiency",
    "dea",
    "efficiency_tree",
    "frontier_study",
    "group_test",
    "load",
    "luenberger",
    "malmquist",
    "metafrontier",
    "ocem",
    "order_alpha",
    "order_m",
    "outliers",
    "profit_efficiency",
    "rank",
    "read",
    "revenue_efficiency",
    "rts_test",
    "sbm",
    "second_stage",
    "select",
    "simulate",
    "study",
]
