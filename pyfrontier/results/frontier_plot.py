"""The frontiers of a fit, drawn over its units."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import OptionError
from pyfrontier.formula import Design, Netputs
from pyfrontier.report import slices
from pyfrontier.technology.base import Points, Technology, moved

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_frontiers(
    netputs: Netputs,
    technologies: Mapping[str, Technology],
    groups: pd.Series | None,
    named: Ints,
    variables: tuple[str | None, str | None],
    ax: "Axes | None",
) -> "Axes":
    i, j = _positions(netputs.design, *variables)
    titles = [f"{v.name} (bad output)" if v.role == "bad" else v.name for v in netputs.design.variables]
    units = pd.DataFrame(netputs.values, netputs.units.labels, titles)
    heights = {name: partial(_heights, technology, netputs, j) for name, technology in technologies.items()}
    return slices.frontiers(units, i, j, heights, ax, groups, named)


def _positions(design: Design, x: str | None, y: str | None) -> tuple[int, int]:
    """Across, an input or a bad output; upward, any output."""
    costs = np.compress(design.signs < 0, design.names).tolist()
    good = np.compress(design.signs > 0, design.names).tolist()
    outputs = design.names[design.m :]
    x, y = x or costs[0], y or (good or outputs)[0]
    check_choice("y", y, outputs)
    check_choice("x", x, design.names if y in costs else costs)
    if x == y:
        raise OptionError(f"x and y are both {x!r}. Choose two variables.")
    return design.names.index(x), design.names.index(y)


def _heights(technology: Technology, netputs: Netputs, j: int, units: Floats) -> Floats:
    """The best value of variable j that each of the units could reach."""
    signs, better = netputs.design.signs, np.zeros(units.shape)
    points, better[:, j] = units * signs, np.abs(netputs.z[:, j]).max()
    heights = signs[j] * moved(points, better, technology.distance(points, better, Points(points)))[:, j]
    heights[heights < min(netputs.values[:, j].min(), 0)] = np.nan
    if signs[j] > 0:  # the curve ends at its peak: beyond it, the other outputs have outgrown the largest units
        heights[heights < np.fmax.accumulate(heights) - 1e-6 * np.abs(heights)] = np.nan
    return heights
