"""Nonparametric frontier analysis from a formula: outputs stand left of ~ and inputs right of it."""

from pyfrontier.comparison import compare
from pyfrontier.datasets import load
from pyfrontier.envelopment.radial import dea
from pyfrontier.errors import FrontierError, FrontierWarning
from pyfrontier.oneclass.model import ocem
from pyfrontier.ranking.model import rank
from pyfrontier.ranking.selection import select
from pyfrontier.simulation.frontier_study import frontier_study
from pyfrontier.simulation.ranking_study import study
from pyfrontier.simulation.scenario import Scenario, simulate
from pyfrontier.tree.model import efficiency_tree
