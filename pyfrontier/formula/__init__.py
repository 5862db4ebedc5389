"""A formula and a table in, checked netputs z = (-x, y) out. Nothing else imports formulaic."""

from pyfrontier.formula.context import Context, attributes, regressors
from pyfrontier.formula.design import Design, Netputs, bind, netputs
from pyfrontier.formula.stages import Stages
from pyfrontier.formula.syntax import Variable
from pyfrontier.formula.table import Data, Units, as_table, check_columns, name_units, numbers

__all__ = [
    "Context",
    "Data",
    "Design",
    "Netputs",
    "Stages",
    "Units",
    "Variable",
    "as_table",
    "attributes",
    "bind",
    "check_columns",
    "name_units",
    "netputs",
    "numbers",
    "regressors",
]
