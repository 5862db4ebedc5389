"""HTML pages that need no other file."""

import base64
import html
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from pyfrontier.report.summary import Summary
from pyfrontier.report.tables import Grid, html_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STYLE = """body { font: 15px/1.45 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h3 { font-size: 1.5rem; } h4 { margin-bottom: 0.4rem; }
table { border-collapse: collapse; display: block; width: fit-content; max-width: 100%; overflow: auto; }
th, td { padding: 0.15rem 0.7rem; font-variant-numeric: tabular-nums; }
tbody tr:nth-child(even) { background: #f3f5f7; }
th { border-bottom: 1px solid; position: sticky; top: 0; background: white; }
img { max-width: 100%; display: block; margin: 1.5rem 0; }
.pyfrontier + .pyfrontier { margin-top: 4rem; break-before: page; }
@media screen { table { max-height: 32rem; } }
@media print { table { display: table; } }"""


def page_bytes(title: str, body: Iterable[str]) -> bytes:
    head = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{html.escape(title)}</title>\n<style>{STYLE}</style>",
    ]
    return "\n".join([*head, *body, "</html>\n"]).encode()


def report_bytes(
    tables: Mapping[str, pd.DataFrame], summary: Summary, pictures: Sequence[Callable[[], "Axes"]]
) -> bytes:
    """The summary, the plots and the tables, all of them whole. A table that both hold is shown once."""
    further = summary.tables_besides(tables.values())
    body = [replace(summary, tables=further).to_html(whole=True), *map(_image, pictures)]
    for name, table in tables.items():
        body += [f"<h4>{html_text(name.replace('_', ' ').capitalize())}</h4>", Grid.of(table).html()]
    return page_bytes(summary.title, body)


def picture_bytes(draw: Callable[[], "Axes"], ending: str) -> tuple[bytes, str]:
    """A plot as the content of a file, and its title. No window opens, and no figure stays behind."""
    import matplotlib.pyplot as plt

    with plt.ioff():
        ax, file = draw(), io.BytesIO()
    ax.figure.savefig(file, format=ending.lstrip("."), dpi=110)  # type: ignore[union-attr]
    plt.close(ax.figure)  # type: ignore[arg-type]
    return file.getvalue(), ax.get_title()


def _image(draw: Callable[[], "Axes"]) -> str:
    png, title = picture_bytes(draw, ".png")
    return f'<img alt="{html.escape(title or "Plot")}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'
