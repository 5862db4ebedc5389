"""One summary, rendered as text, notebook HTML or LaTeX."""

import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pyfrontier.report.latex import latex_text
from pyfrontier.report.latex_table import latex_table
from pyfrontier.report.tables import Grid, html_text

ROWS = 10  # a table of more than three times this many rows is cut to this many


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """A title, any opening paragraphs, labelled facts, titled tables and closing notes."""

    title: str
    facts: Mapping[str, object]
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    notes: Sequence[str] = ()
    opening: Sequence[str] = ()

    def _grids(self, whole: bool) -> dict[str, Grid]:
        shown = {title: None if whole or len(table) <= 3 * ROWS else ROWS for title, table in self.tables.items()}
        return {title: Grid.of(table, shown[title]) for title, table in self.tables.items()}

    def tables_besides(self, others: Collection[pd.DataFrame]) -> dict[str, pd.DataFrame]:
        """Those of its tables that are none of the others."""
        return {title: table for title, table in self.tables.items() if not any(map(table.equals, others))}

    def to_text(self, whole: bool = False) -> str:
        """Plain text. Long tables are cut short unless `whole`."""
        width = max(map(len, self.facts), default=0) + 2
        blocks = [self.title, *(textwrap.fill(paragraph, 100) for paragraph in self.opening)]
        blocks.append("\n".join(f"{label + ':':<{width}}{value}" for label, value in self.facts.items()))
        blocks += [f"{title}:\n{grid.text()}" for title, grid in self._grids(whole).items()]
        blocks += [textwrap.fill(note, 100) for note in self.notes]
        return "\n\n".join(block for block in blocks if block)

    def to_html(self, whole: bool = False) -> str:
        """An HTML fragment. Long tables are cut short unless `whole`."""
        facts = [f"<b>{html_text(label)}:</b> {html_text(str(value))}" for label, value in self.facts.items()]
        paragraphs = [*map(html_text, self.opening), "<br>".join(facts)]
        blocks = [f"<h3>{html_text(self.title)}</h3>", *(f"<p>{text}</p>" for text in paragraphs if text)]
        blocks += [f"<h4>{html_text(title)}</h4>\n{grid.html()}" for title, grid in self._grids(whole).items()]
        blocks += [f"<p>{html_text(note)}</p>" for note in self.notes]
        return "\n".join(['<div class="pyfrontier">', *blocks, "</div>"])

    def to_latex(self, whole: bool = False) -> str:
        """A LaTeX fragment that needs the booktabs package. Long tables are cut short, or if `whole` need longtable."""
        facts = [rf"\textit{{{latex_text(label)}:}} {latex_text(str(value))}" for label, value in self.facts.items()]
        blocks = [rf"\textbf{{{latex_text(self.title)}}}", *map(latex_text, self.opening), " \\\\\n".join(facts)]
        for title, grid in self._grids(whole).items():
            blocks.append(
                f"\\textit{{{latex_text(title)}}}\\par\\nopagebreak\\smallskip\\noindent\n{latex_table(grid)}"
            )
        blocks += [latex_text(note) for note in self.notes]
        body = "\n\n".join(rf"\medskip\noindent {block}" for block in blocks if block)
        return f"{{\\raggedright\n{body}\\par}}\n"  # a call has few places to break a line

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()


def quartiles(columns: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """R's six-number summary of the finite values, with a row for each column."""
    rows = {}
    for name, column in pd.DataFrame(columns).items():
        values = column.to_numpy(dtype=float, na_value=np.nan)
        values = values[np.isfinite(values)]
        if len(values):
            low, first, median, third, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
            rows[name] = [low, first, median, values.mean(), third, high]
    headings = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]
    return pd.DataFrame.from_dict(rows, orient="index", columns=headings, dtype=float)
