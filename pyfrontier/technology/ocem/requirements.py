"""What OCEM needs of the data."""

import numpy as np

from pyfrontier.core.errors import DataError, FormulaError
from pyfrontier.formula import Netputs
from pyfrontier.technology.ocem.tuning import FEWEST_UNITS


def check_production(units: Netputs, model: str) -> None:
    """Enough units, no negative values, and in each unit something made from something."""
    units.require_units(FEWEST_UNITS, model)
    units.require_nonnegative(f"{model} needs a true zero. {units.ways_with_negatives}")
    units.require_some_positive(units.design.is_input)
    if units.design.signs.max() < 0:
        raise FormulaError(f"Every output is bad, and {model} needs a good one. Add it to the formula, or use pf.dea.")
    units.require_some_positive(units.design.signs > 0)


def check_distinct(units: Netputs) -> None:
    """Refuse two inputs, or two outputs, in a fixed ratio: program (10) could share a slope between them anyhow."""
    shape = units.z / np.maximum(np.abs(units.z).max(axis=0), 1e-300)
    totals = shape.sum(axis=0)
    for a, b in np.argwhere(np.abs(totals[:, None] - totals) < 1e-9 * len(shape)).tolist():
        if a < b and np.allclose(shape[:, a], shape[:, b], rtol=0, atol=1e-12):
            first, second = units.names[a], units.names[b]
            raise DataError(f"Column {second!r} repeats {first!r}, up to its units. Leave one of them out.")
