"""Nonparametric frontier analysis from a formula: outputs stand left of ~ and inputs right of it."""

from pyfrontier.datasets import load
from pyfrontier.envelopment.radial import dea
from pyfrontier.errors import FrontierError, FrontierWarning
from pyfrontier.oneclass.model import ocem
from pyfrontier.tree.model import efficiency_tree

__all__ = ["FrontierError", "FrontierWarning", "dea", "load", "ocem"]
