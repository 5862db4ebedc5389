"""Nonparametric frontier analysis from a formula: outputs stand left of ~ and inputs right of it."""

from pyfrontier.datasets import load
from pyfrontier.errors import FrontierError, FrontierWarning

__all__ = ["FrontierError", "FrontierWarning", "load"]
