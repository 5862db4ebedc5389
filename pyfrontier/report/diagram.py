"""A tree drawn from left to right, so that long tests stay readable."""

from typing import TYPE_CHECKING, NamedTuple

from pyfrontier.report.plots import axes, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Box(NamedTuple):
    parent: int
    depth: int
    test: str
    outcome: str  # shown only at the leaves
    shade: float  # from 0 to 1


def tree(boxes: dict[int, Box], title: str, ax: "Axes | None") -> "Axes":
    """Draw boxes, given in reading order."""
    from matplotlib import colormaps

    parents = {box.parent for box in boxes.values()}
    leaves = [node for node in boxes if node not in parents]
    rows = {node: float(row) for row, node in enumerate(leaves)}
    texts = {node: label(box.test, 17, most_lines=None) for node, box in boxes.items()}
    for node in reversed(boxes):  # children first, because a parent stands midway between them
        if node in parents:
            children = [rows[child] for child, box in boxes.items() if box.parent == node]
            rows[node] = (min(children) + max(children)) / 2
        else:
            texts[node] += f"\n{boxes[node].outcome}"
    depth = max(box.depth for box in boxes.values())
    lines = max(text.count("\n") + 1 for text in texts.values())
    ax = axes(ax, width=1.65 * max(depth, 3) + 0.6, height=0.6 + (0.155 * lines + 0.14) * len(leaves))
    for node, box in boxes.items():
        if box.depth > 0:  # a line from the parent, with two right angles
            bend = box.depth - 0.5
            ax.plot([box.depth - 1, bend, bend, box.depth], [rows[box.parent]] * 2 + [rows[node]] * 2, c="0.6", lw=1)
        colour = "white" if node in parents else colormaps["Blues"](0.55 * box.shade)
        frame = {"boxstyle": "round", "facecolor": colour, "edgecolor": "0.6"}
        if box.depth > 0 or depth == 0:  # the root has no test, and would only take up a column
            ax.text(box.depth, rows[node], texts[node], ha="center", va="center", fontsize=9, bbox=frame)
    ax.set(xlim=(min(0.35, depth - 0.5), depth + 0.55), ylim=(len(leaves) - 0.4, -0.6), title=title)
    ax.set_axis_off()
    return ax
