"""Pictures with a mark for each unit, and its name where that fits."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.report.plots import MOST_LABELS, axes, label, labels, set_scale

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NAMES = 25  # beside the points of one picture
MOST_COLOURS = 10  # matplotlib's cycle repeats after these
MOST_POINTS = 3000  # behind the boxes; more would only blacken them


def ranked(scores: pd.Series, groups: pd.Series | None, title: str, ax: "Axes | None") -> "Axes":
    """A row for each of a few units, from the top down in the order given. Infinite scores are written out."""
    ax = axes(ax, height=max(2.5, 1.2 + 0.22 * len(scores)))
    places, values = np.arange(len(scores), dtype=float), scores.to_numpy(float)
    _scatter(ax, values, places, groups, size=25)
    names = [name if np.isfinite(score) else f"{name} ({score})" for name, score in scores.items()]
    ax.set_yticks(places, labels(names, 32, most_lines=1))
    ax.grid(axis="y", color="0.92")
    ax.set_axisbelow(True)
    set_scale(ax, "x", values)
    ax.set(ylim=(len(scores) - 0.4, -0.6), xlabel=label(scores.name), title=label(title, 60))
    ax.set_ylabel(label(scores.index.name or ""))
    return ax


def boxes(scores: pd.Series, groups: pd.Series, title: str, ax: "Axes | None") -> "Axes":
    """The finite scores of each group, with their quartiles."""
    finite = np.isfinite(scores.to_numpy(float))
    values, codes, names = scores.to_numpy(float)[finite], groups.cat.codes.to_numpy()[finite], groups.cat.categories
    ax = axes(ax, width=float(np.clip(2 + 0.4 * len(names), 6.4, 12)))
    if len(values) <= MOST_POINTS:
        spread = 0.4 * (np.arange(len(values)) * 0.618 % 1 - 0.5)  # evenly, and the same in every run
        ax.scatter(codes + spread, values, s=_size(len(values)) / 2, alpha=0.5, linewidths=0)
    each = [values[codes == code] for code in range(len(names))]
    ax.boxplot(each, positions=np.arange(len(names)), widths=0.55, showfliers=False, medianprops={"color": "black"})
    stride = int(np.ceil(len(names) / MOST_LABELS * 2))
    ax.set_xticks(np.arange(len(names))[::stride], labels(names[::stride], 12))
    set_scale(ax, "y", values)
    ax.set(xlabel=label(groups.name), ylabel=label(scores.name), title=label(title, 60))
    return ax


def against(
    x: pd.Series, y: pd.Series, groups: pd.Series | None, title: str, ax: "Axes | None", grey: bool = False
) -> "Axes":
    """Units as points, on log axes where a few large values would squeeze the rest into a corner."""
    ax = axes(ax)
    _scatter(ax, x.to_numpy(float), y.to_numpy(float), groups, _size(len(x)), "0.55" if grey else "C0")
    set_scale(ax, "x", x.to_numpy(float))
    set_scale(ax, "y", y.to_numpy(float))
    ax.set(xlabel=label(x.name, 60), ylabel=label(y.name, 45), title=label(title, 60))
    return ax


def name_points(ax: "Axes", x: pd.Series, y: pd.Series) -> None:
    """Write the labels beside their points, in the order given, but none over another or past the edge."""
    ax.figure.draw_without_rendering()  # type: ignore[union-attr]
    key = ax.get_legend()
    taken = [] if key is None else [key.get_window_extent()]
    points = pd.DataFrame({"x": x, "y": y}).replace([np.inf, -np.inf], np.nan).dropna()
    for name, across, up in points.iloc[:MOST_NAMES].itertuples():
        for side, offset in (("left", 4), ("right", -4)):
            text = ax.annotate(
                label(name, 24, most_lines=1),
                (across, up),
                (offset, 2),
                textcoords="offset points",
                ha=side,
                fontsize=8,
            )
            text.set_in_layout(False)
            box = text.get_window_extent()
            if ax.bbox.containsx(box.x0) and ax.bbox.containsx(box.x1) and not any(map(box.overlaps, taken)):
                taken.append(box.padded(1))
                break
            text.remove()


def threshold(ax: "Axes", value: float, name: str, along: str) -> None:
    """A dashed line where the values `along` the "x" or the "y" axis pass a limit."""
    line = ax.axvline if along == "x" else ax.axhline
    line(value, color="crimson", linestyle="--", linewidth=1, label=label(name))
    legend(ax)


def legend(ax: "Axes") -> None:
    """Beside the axes if it is long, so that it hides no point."""
    if len(ax.get_legend_handles_labels()[1]) > 4:
        ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    else:
        ax.legend(frameon=False, loc="best")


def _scatter(ax: "Axes", x: Floats, y: Floats, groups: pd.Series | None, size: float, colour: str = "C0") -> None:
    if groups is None or len(groups.cat.categories) > MOST_COLOURS:
        ax.scatter(x, y, s=size, color=colour)
        return
    for code, name in enumerate(groups.cat.categories):
        rows = groups.cat.codes.to_numpy() == code
        ax.scatter(x[rows], y[rows], s=size, color=f"C{code}", label=label(f"{groups.name} {name}".strip()))
    legend(ax)


def _size(count: int) -> float:
    return float(np.clip(2000 / max(count, 1), 2, 18))
