"""The pictures that several results share. matplotlib is imported on first use."""

import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.errors import OptionError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LABELS = 40  # more tick labels than this cannot be read
SKEWED = 15  # an axis is in logs if the largest value is this many times the median


def axes(ax: "Axes | None", width: float = 6.4, height: float = 4.2) -> "Axes":
    """The caller's axes, or those of a new figure of this size in inches."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(figsize=(width, height), layout="constrained")[1]
        ax.spines[["top", "right"]].set_visible(False)
    elif not hasattr(ax, "plot"):
        raise OptionError(f"ax must be matplotlib axes, or None for a new figure, not {ax!r}.")
    return ax


def label(text: object, width: int = 32, most_lines: int | None = 3) -> str:
    """A user's words, wrapped and escaped: matplotlib reads $...$ as mathematics, and hides a label such as _name."""
    lines = textwrap.wrap(str(text), width)
    if most_lines is not None and len(lines) > most_lines:
        lines[most_lines - 1 :] = [" ".join(lines[most_lines - 1 :])[: width - 3] + "..."]
    wrapped = "\n".join(lines).replace("$", r"\$")
    return " " + wrapped if wrapped.startswith("_") else wrapped


def labels(texts: Iterable[object], width: int = 32, most_lines: int = 3) -> list[str]:
    return [label(text, width, most_lines) for text in texts]


def is_skewed(values: Floats) -> bool:
    """Whether a log axis can show the finite values, and shows them better."""
    finite = values[np.isfinite(values)]
    return bool(finite.any() and finite.min() >= 0 and finite.max() > SKEWED * np.median(finite[finite > 0]))


def set_scale(ax: "Axes", axis: str, values: Floats) -> None:
    """Put the "x" or the "y" axis in logs, if its values are skewed. It is linear from any zeros to the next value."""
    if not is_skewed(values):
        return
    set_axis_scale = ax.set_xscale if axis == "x" else ax.set_yscale
    if (values == 0).any():
        set_axis_scale("symlog", linthresh=10 ** np.floor(np.log10(values[values > 0].min())), linscale=0.5)
    else:
        set_axis_scale("log")


def distribution(scores: pd.Series, title: str, ax: "Axes | None") -> "Axes":
    """A histogram of the finite scores, with their median."""
    ax = axes(ax)
    values = scores.to_numpy(dtype=float, na_value=np.nan)
    finite = values[np.isfinite(values)]
    if len(finite):
        log_scale = is_skewed(finite) and finite.min() > 0
        count = int(np.clip(2 * np.sqrt(len(finite)), 5, 40))
        bins = np.geomspace(finite.min(), finite.max(), count).tolist() if log_scale else count
        ax.hist(finite, bins, edgecolor="white")
        ax.set_xscale("log" if log_scale else "linear")
        ax.axvline(float(np.median(finite)), color="black", linestyle="--", label=f"median {np.median(finite):.3g}")
        ax.legend(frameon=False)
    infinite = f" ({np.isinf(values).sum()} infinite, not shown)" if np.isinf(values).any() else ""
    ax.set(xlabel=label(scores.name) + infinite, ylabel="units", title=label(title, 60))
    return ax


def intervals(centre: pd.Series, low: pd.Series, high: pd.Series, title: str, ax: "Axes | None") -> "Axes":
    """An estimate and its interval for each label, from the top down in the order given."""
    has_labels = len(centre) <= MOST_LABELS
    ax = axes(ax, height=max(2.5, 1.2 + 0.3 * len(centre)) if has_labels else 5)
    places = np.arange(len(centre))
    ax.hlines(places, low.to_numpy(float), high.to_numpy(float), linewidth=2 if has_labels else 0.6, alpha=0.5)
    ax.plot(centre.to_numpy(float), places, "o", markersize=5 if has_labels else 1.5)
    if has_labels:
        ax.set_yticks(places, labels(centre.index))
    else:
        ax.set_ylabel("units, in order")
    set_scale(ax, "x", np.r_[low.to_numpy(float), high.to_numpy(float)])
    margin = 0.5 + 0.01 * len(centre)
    ax.set(ylim=(len(centre) - 1 + margin, -margin), xlabel=label(centre.name, 60), title=label(title, 60))
    return ax


def heat_map(table: pd.DataFrame, title: str, ax: "Axes | None", cell: str = "{:.0%}") -> "Axes":
    """A table of numbers as shaded cells, each with its value in the format `cell`."""
    ax = axes(ax, width=max(6.4, 2.5 + 0.5 * table.shape[1]), height=max(3.0, 1.5 + 0.45 * len(table)))
    values = np.ma.masked_invalid(table.to_numpy(dtype=float))
    image = ax.imshow(values, cmap="Blues", aspect="auto")
    for (row, column), value in np.ma.ndenumerate(values):
        colour = "white" if np.all(np.asarray(image.norm(value)) > 0.6) else "black"
        ax.text(column, row, cell.format(value), ha="center", va="center", color=colour, fontsize=9)
    ax.set_xticks(range(table.shape[1]), labels(table.columns, 12))
    ax.set_yticks(range(len(table)), labels(table.index))
    ax.set(xlabel=label(table.columns.name or ""), ylabel=label(table.index.name or ""), title=label(title, 60))
    return ax


def lines(table: pd.DataFrame, title: str, ylabel: str, ax: "Axes | None") -> "Axes":
    """A line for each column, over the index."""
    ax = axes(ax)
    numeric = table.index.dtype.kind in "fiu"
    places = table.index.to_numpy() if numeric else np.arange(len(table))
    for name, column in table.items():
        ax.plot(places, column.to_numpy(dtype=float), marker="o", label=label(name))
    if table.index.dtype.kind in "iu":
        ax.locator_params(axis="x", integer=True)
        ax.ticklabel_format(axis="x", useOffset=False)
    elif not numeric:
        stride = int(np.ceil(len(table) / 10))  # at most ten labels
        ax.set_xticks(places[::stride], labels(table.index[::stride], 10))
    ax.legend(frameon=False)
    ax.set(xlabel=label(table.index.name or ""), ylabel=label(ylabel), title=label(title, 60))
    return ax
