"""A page for each of some units, to print or to hand over."""

import html
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from pyfrontier.core.errors import FileError
from pyfrontier.report import export
from pyfrontier.report.names import file_names
from pyfrontier.report.summary import Summary
from pyfrontier.report.web_page import page_bytes
from pyfrontier.report.workbook import workbook_bytes

ENDINGS = (".html", ".xlsx", ".txt", ".tex")


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The result of `Scores.report`. It prints as text, and shows as HTML in a notebook.

    Attributes
    ----------
    pages : list of Summary
        One for each unit, or in a panel for each unit and period.
    """

    pages: Sequence[Summary]
    _about: Summary
    _tables: Callable[[], Mapping[str, pd.DataFrame]]  # those that open a workbook

    def to_text(self) -> str:
        """The pages as plain text."""
        return f"\n\n{'-' * 40}\n\n".join(page.to_text(whole=True) for page in self.pages)

    def to_html(self) -> str:
        """The pages as an HTML fragment."""
        return "\n".join(self._fragments)

    def to_latex(self) -> str:
        """The pages as a LaTeX fragment that needs the booktabs package."""
        return "\\clearpage\n".join(page.to_latex(whole=True) for page in self.pages)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the pages to a file, or to a folder with a file for each.

        Parameters
        ----------
        path : str or path
            A file that ends in .html, .txt or .tex gets all the pages. A workbook (.xlsx) gets a sheet for each, after
            the fit's tables if the report is of all units. A folder, or a name with no ending, gets an HTML file for
            each page, which tells nothing of other units but the peers, and an index.html.

        Returns
        -------
        None

        Examples
        --------
        >>> import os, tempfile
        >>> fit = pf.dea("y ~ x", {"name": ["A/B", "C"], "x": [2, 4], "y": [2, 2]}, id="name")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     fit.report(bootstrap=False).save(folder)
        ...     sorted(os.listdir(folder))
        ['A_B.html', 'C.html', 'index.html']
        """
        path = report_destination(path)
        if _is_folder(path):
            self._save_each(path)
        elif path.suffix.lower() == ".xlsx":
            export.write(path, workbook_bytes(self._tables(), self._about, self.pages))
        elif path.suffix.lower() == ".html":
            title = self.pages[0].title if len(self.pages) == 1 else self._about.title
            export.write(path, page_bytes(title, self._fragments))
        else:
            text = self.to_latex() if path.suffix.lower() == ".tex" else self.to_text() + "\n"
            export.write(path, text.encode())

    def _save_each(self, folder: Path) -> None:
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise FileError(f"Cannot make the folder {folder}: {error.strerror}. Name another.") from None
        _, *names = file_names(["index", *(page.title for page in self.pages)])
        links = []
        for name, page, fragment in zip(names, self.pages, self._fragments, strict=True):
            export.write(folder / f"{name}.html", page_bytes(page.title, [fragment]))
            links.append(f'<li><a href="{quote(name)}.html">{html.escape(page.title)}</a></li>')
        body = [f"<h3>{html.escape(self._about.title)}</h3>", "<ul>", *links, "</ul>"]
        export.write(folder / "index.html", page_bytes(self._about.title, body))

    @cached_property
    def _fragments(self) -> list[str]:
        return [page.to_html(whole=True) for page in self.pages]

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()


def report_destination(path: object) -> Path:
    """The file or the folder to which pages can be saved."""
    place = export.as_path(path)
    if not _is_folder(place):
        return export.destination(place, ENDINGS)
    export.check_folder(place.parent)
    return place


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) or not path.suffix
