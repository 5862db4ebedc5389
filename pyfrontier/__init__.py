"""Nonparametric frontier analysis from a formula: outputs stand left of ~ and inputs right of it."""

from pyfrontier.datasets import load
from pyfrontier.envelopment.radial import dea
from pyfrontier.errors import FrontierError, FrontierWarning
from pyfrontier.oneclass.model import ocem

__all__ = ["FrontierError", "FrontierWarning", "dea", "load", "ocem"]
