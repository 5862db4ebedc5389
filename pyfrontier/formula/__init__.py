"""A formula and a table in, checked netputs z = (-x, y) out. Nothing else imports formulaic."""

from pyfrontier.formula.context import attributes, regressors
from pyfrontier.formula.design import Design, Netputs, netputs
from pyfrontier.formula.table import Data, Units, as_table, check_columns, name_units, numbers

__all__ = [
    "Data",
    "Design",
    "Netputs",
    "Units",
    "as_table",
    "attributes",
    "check_columns",
    "name_units",
    "netputs",
    "numbers",
    "regressors",
]
