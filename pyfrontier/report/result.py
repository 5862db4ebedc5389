"""What every result offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from os import PathLike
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
        """Write the main table, or a report with plots, to a file.

        The names of units and variables stay text in every format. If writing fails, an existing file stays as it was.

        Parameters
        ----------
        path : str or path
            The file, which is replaced if it exists. Its ending chooses the format: .csv, .xlsx or .json for
            `to_frame()` unrounded, .tex for the same table rounded, as a booktabs tabular, and .html for one page
            with the summary, the plots and the table.

        Returns
        -------
        None

        Raises
        ------
        FrontierError
            If the ending is not one of these, the folder does not exist, or the file cannot be written.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> fit = pf.dea("Energy ~ OPEX + CAPEX", pf.load("electricity"), id="firm")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     fit.save(pathlib.Path(folder, "scores.xlsx"))
        ...     len(pf.read(pathlib.Path(folder, "scores.xlsx")))
        89
        """
        path = export.destination(path)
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
