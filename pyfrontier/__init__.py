"""Nonparametric frontier analysis from a formula: outputs stand left of ~ and inputs right of it."""

from pyfrontier.core.errors import FrontierError, FrontierWarning
from pyfrontier.datasets import load
from pyfrontier.files import read
from pyfrontier.models.additive import additive
from pyfrontier.models.comparison import compare
from pyfrontier.models.cross import cross_efficiency
from pyfrontier.models.dea import dea
from pyfrontier.models.dynamic import dynamic
from pyfrontier.models.economic import cost_efficiency, profit_efficiency, revenue_efficiency
from pyfrontier.models.group_test import group_test
from pyfrontier.models.metafrontier import metafrontier
from pyfrontier.models.network import network
from pyfrontier.models.ocem import ocem
from pyfrontier.models.outliers import outliers
from pyfrontier.models.partial import order_alpha, order_m
from pyfrontier.models.productivity import luenberger, malmquist
from pyfrontier.models.rts_test import rts_test
from pyfrontier.models.russell import russell
from pyfrontier.models.sbm import sbm
from pyfrontier.models.second_stage import second_stage
from pyfrontier.models.separability_test import separability_test
from pyfrontier.models.sfa import sfa
from pyfrontier.models.stoned import stoned
from pyfrontier.models.windows import windows
from pyfrontier.ranking.model import rank
from pyfrontier.ranking.selection import select
from pyfrontier.report import Report
from pyfrontier.results.regression import Regression
from pyfrontier.results.scores import Scores
from pyfrontier.simulation.frontier_study import frontier_study
from pyfrontier.simulation.ranking_study import study
from pyfrontier.simulation.scenario import Scenario, simulate
from pyfrontier.tree.model import efficiency_tree

__version__ = "0.2.0"

__all__ = [
    "FrontierError",
    "FrontierWarning",
    "Regression",
    "Report",
    "Scenario",
    "Scores",
    "additive",
    "compare",
    "cost_efficiency",
    "cross_efficiency",
    "dea",
    "dynamic",
    "efficiency_tree",
    "frontier_study",
    "group_test",
    "load",
    "luenberger",
    "malmquist",
    "metafrontier",
    "network",
    "ocem",
    "order_alpha",
    "order_m",
    "outliers",
    "profit_efficiency",
    "rank",
    "read",
    "revenue_efficiency",
    "rts_test",
    "russell",
    "sbm",
    "second_stage",
    "select",
    "separability_test",
    "sfa",
    "simulate",
    "stoned",
    "study",
    "windows",
]
