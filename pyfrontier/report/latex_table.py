"""A table in LaTeX that fits the page: small type or several panels if it is wide, and page breaks if it is long."""

import heapq
import re
import textwrap
from collections.abc import Sequence

from pyfrontier.report.latex import latex_text
from pyfrontier.report.tables import MARKS, Grid

TEXT_WIDTH = 345.0  # points, in LaTeX's narrowest standard layout
NORMAL, SMALL = (5.0, 12.0), (4.25, 6.0)  # the points that a digit takes, and those between two columns
MOST_ROWS = 36  # a longer table becomes a longtable, which can break across pages
HEADING, LABEL = 12, 28  # characters, past which a heading is stacked and a column of words wraps


def latex_table(grid: Grid) -> str:
    """A booktabs tabular, or a longtable, and any legend."""
    legend = " ".join(map(latex_text, grid.journal.legend))
    return _panels(grid) + (
        f"\n\\par\\smallskip\\noindent{{\\footnotesize\\raggedright {legend}\\par}}" if legend else ""
    )


def _panels(grid: Grid) -> str:
    """Each panel repeats the columns that label the rows."""
    lengths, columns = _lengths(grid), list(range(len(grid.header)))
    if _points(lengths, columns, NORMAL) <= TEXT_WIDTH:
        return _panel(grid, columns)
    labels, panels = columns[: grid.labels], [columns[: grid.labels]]
    for column in columns[grid.labels :]:
        if panels[-1] != labels and _points(lengths, [*panels[-1], column], SMALL) > TEXT_WIDTH:
            panels.append(labels)
        panels[-1] = [*panels[-1], column]
    body = "\n\\par\\medskip\\noindent\n".join(_panel(grid, panel) for panel in panels)
    return f"{{\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}\\noindent\n{body}\\par}}"


def _panel(grid: Grid, columns: Sequence[int]) -> str:
    def row(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    head = [r"\toprule", row([_heading(grid.header[k], grid.numeric[k]) for k in columns]), r"\midrule"]
    body = [row([_cell(cells[k], grid.numeric[k]) for k in columns]) for cells in grid.rows]
    if grid.journal.closing_rows:
        body.insert(-grid.journal.closing_rows, r"\midrule")
    if grid.omitted:
        body.append(row([rf"\multicolumn{{{len(columns)}}}{{l}}{{{grid.footer}}}"]))
    sides = "".join(_alignment(grid, k) for k in columns)
    if len(body) <= MOST_ROWS:
        return "\n".join([rf"\begin{{tabular}}{{{sides}}}", *head, *body, r"\bottomrule", r"\end{tabular}"])
    opening = [r"% needs \usepackage{booktabs,longtable}", rf"\begin{{longtable}}{{{sides}}}"]
    return "\n".join([*opening, *head, r"\endhead", r"\bottomrule", r"\endfoot", *body, r"\end{longtable}"])


def _alignment(grid: Grid, column: int) -> str:
    if grid.numeric[column]:
        return "r"
    return f"p{{{LABEL // 2}em}}" if any(len(cells[column]) > LABEL for cells in grid.rows) else "l"


def _cell(text: str, is_number: bool) -> str:
    if text.isascii() and text.replace(".", "").isdigit():  # most cells, and nothing to escape
        return text
    if is_number and (marked := MARKS.fullmatch(text)):
        return rf"{_cell(marked[1], is_number)}\makebox[1.5em][l]{{{marked[2].strip()}}}"
    if is_number and text.startswith("-"):
        return r"\ensuremath{-}" + latex_text(text[1:])
    return latex_text(text) if len(text) <= LABEL else latex_text(text).replace(r"\_", r"\_\allowbreak{}")


def _heading(text: str, is_number: bool) -> str:
    lines = [latex_text(line) for line in _heading_lines(text)]
    if len(lines) < 2:
        return "".join(lines)
    return rf"\shortstack[{'r' if is_number else 'l'}]{{" + r"\\".join(lines) + "}"


def _heading_lines(text: str) -> list[str]:
    """Lines end at spaces, and after the underscores of a name that is too long for one."""
    lines = textwrap.wrap(text, HEADING, break_long_words=False)
    parts = [re.split(r"(?<=_)(?=.)", line) if len(line) > HEADING else [line] for line in lines]
    return [piece for pieces in parts for part in pieces for piece in textwrap.wrap(part, 2 * HEADING)]


def _lengths(grid: Grid) -> list[float]:
    """The width of each column, in digits."""
    lengths = []
    for k, name in enumerate(grid.header):
        longest = max(map(_digits, heapq.nlargest(100, (cells[k] for cells in grid.rows), key=len)), default=0)
        wraps = _alignment(grid, k).startswith("p")
        lengths.append(max([LABEL if wraps else longest, *map(_digits, _heading_lines(name))]))
    return lengths


def _digits(text: str) -> float:
    """About how many digits are as wide as the text. Capitals, m, w and the minus sign are half as wide again."""
    return len(text) + 0.55 * len(re.findall(r"[A-Zmw\-%&]", text))


def _points(lengths: Sequence[float], columns: Sequence[int], size: tuple[float, float]) -> float:
    digit, gap = size
    return sum(digit * lengths[k] + gap for k in columns)
