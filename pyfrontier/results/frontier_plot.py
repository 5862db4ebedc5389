"""A slice of each frontier, drawn over the units."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.measures.specification import Specification
from pyfrontier.report import plots
from pyfrontier.technology.base import Points, Technology, moved

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_frontiers(spec: Specification, x: str | None, y: str | None, ax: "Axes | None") -> "Axes":
    names, z = spec.netputs.names, spec.netputs.z
    good = [name for name, sign in zip(names, spec.design.signs, strict=True) if sign > 0]
    x, y = x or names[0], y or (good or names)[0]
    check_choice("x", x, names[: spec.design.m])
    check_choice("y", y, good)
    i, j, ax = names.index(x), names.index(y), plots.axes(ax)
    units = pd.DataFrame({x: -z[:, i], y: z[:, j]})
    for technology, group in zip(spec.technologies, spec.groups[1], strict=True):
        label = spec.estimator.name if spec.by is None else f"{spec.by} {group}"
        plots.frontier(units, _curve(technology, z.mean(axis=0), i, j).rename(label), len(names) > 2, ax)
    return ax


def _curve(technology: Technology, centre: Floats, i: int, j: int) -> pd.Series:
    """The most of output j over the range of input i, with the other variables as at `centre`."""
    z = technology.z
    grid = np.union1d(np.linspace(z[:, i].min(), max(z[:, i].max(), 0), 300), z[:300, i])[::-1]
    points, upward = np.tile(centre, (len(grid), 1)), np.zeros((len(grid), len(centre)))
    points[:, i], upward[:, j] = grid, np.abs(z[:, j]).max()
    height = moved(points, upward, technology.distance(points, upward, Points(points)))[:, j]
    return pd.Series(np.where(height >= min(z[:, j].min(), 0), height, np.nan), -grid)
