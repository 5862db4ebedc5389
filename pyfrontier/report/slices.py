"""Frontiers drawn over the units, as slices through two of the variables."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.report import plots, unit_plots

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FOLLOWS = 0.5  # a variable follows the one along the x axis if their logs are correlated above this

Height = Callable[[Floats], Floats]  # for any units, the best value that the variable on the y axis could take


def frontiers(
    units: pd.DataFrame,
    i: int,
    j: int,
    heights: Mapping[str, Height],
    ax: "Axes | None",
    groups: pd.Series | None = None,
    named: Ints | None = None,
) -> "Axes":
    """Column j of the units against column i. The first `heights` go with any `groups`, and `named` rows get labels.

    Further frontiers can be drawn on the same axes. The units are drawn once, with the first.
    """
    ax, x, y = plots.axes(ax), units.iloc[:, i], units.iloc[:, j]
    if is_first := not ax.collections:
        title = "Frontier, with the other variables at typical values" if units.shape[1] > 2 else "Frontier"
        unit_plots.against(x, y, groups, title, ax, grey=True)
    grid = _grid(x.to_numpy(), ax.get_xscale() != "linear")
    typical, count = _typical_units(units.to_numpy(), grid, i), 0 if groups is None else len(groups.cat.categories)
    for place, (name, height) in enumerate(heights.items()):
        ax.plot(grid, height(typical), **_line_style(name, place, count))
    unit_plots.legend(ax)
    if is_first and named is not None:
        unit_plots.name_points(ax, x.iloc[named], y.iloc[named])
    return ax


def _line_style(name: str, place: int, groups: int) -> dict:
    """A group's frontier has the colour of its units. Too many groups for that run from light grey to black."""
    if not groups:
        return {"label": plots.label(name)}
    if place >= groups:  # a frontier round them all, which must not hide theirs
        return {"label": plots.label(name), "color": "black", "linestyle": (0, (2, 3))}
    if groups <= unit_plots.MOST_COLOURS:
        return {"color": f"C{place}"}
    is_end = place in (0, groups - 1)
    return {"label": plots.label(name) if is_end else None, "color": str(0.8 - 0.8 * place / (groups - 1))}


def _grid(values: Floats, in_logs: bool) -> Floats:
    """The units' own values are among the points, so that the corners of a small frontier are sharp."""
    low, high = values.min(), values.max()
    even = np.geomspace(values[values > 0].min(), high, 300) if in_logs else np.linspace(min(low, 0), high, 300)
    return np.union1d(even, values[:300])


def _typical_units(values: Floats, grid: Floats, i: int) -> Floats:
    """A unit for each value of variable i. Variables that grow with it follow their trend, and the rest are means.

    With all of them at their means, the frontier would be flat over the large units and missing over the small.
    """
    units = np.tile(values.mean(axis=0), (len(grid), 1))
    for k in range(values.shape[1]):
        logs = np.log(values[(values[:, [i, k]] > 0).all(axis=1)][:, [i, k]])
        if len(logs) > 2 and values[:, [i, k]].min() >= 0 and np.ptp(logs, axis=0).all():
            (mean_i, mean_k), (spread_i, spread_k) = logs.mean(axis=0), logs.std(axis=0)
            if np.corrcoef(logs.T)[0, 1] > FOLLOWS:
                units[:, k] = np.exp(mean_k) * (grid / np.exp(mean_i)) ** (spread_k / spread_i)
    units[:, i] = grid
    return units
