"""What every result offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from pyfrontier.report import export
from pyfrontier.report.summary import Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Result(ABC):
    """An immutable result. It prints as its summary, and its tables are the caller's to change."""

    @abstractmethod
    def summary(self) -> Summary:
        """The findings, for text, notebook HTML and LaTeX."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The main table."""

    @abstractmethod
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the main picture on `ax`, or on a new figure, and return the axes."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write `to_frame()` as .csv, .xlsx, .json or .tex, or a report with plots as .html, by the path's ending."""
        path = Path(path).expanduser()
        export.check_destination(path)
        if path.suffix.lower() == ".html":
            export.write(path, export.report_bytes(self.summary(), self.to_frame(), self._pictures()))
        else:
            export.write(path, export.table_bytes(self.to_frame(), path.suffix.lower()))

    def _pictures(self) -> list[Callable[[], "Axes"]]:
        """The plots of a report."""
        return [self.plot]

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary().to_html()
