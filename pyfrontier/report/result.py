"""What every result offers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from pyfrontier.core.errors import FrontierError, OptionError, UnavailableError, suggestion
from pyfrontier.report import export
from pyfrontier.report.summary import Summary
from pyfrontier.report.web_page import report_bytes
from pyfrontier.report.workbook import workbook_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Result(ABC):
    """An immutable result. It prints as its summary, and its tables are the caller's to change."""

    _main_table: ClassVar[str] = "results"  # the name of `to_frame()` among the tables
    _other_tables: ClassVar[tuple[str, ...]] = ()  # the attributes that a workbook and a web page hold besides

    @abstractmethod
    def summary(self) -> Summary:
        """The findings, for text, notebook HTML and LaTeX."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The main table."""

    @abstractmethod
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the main picture on `ax`, or on a new figure, and return the axes."""

    def tables(self, *names: str) -> dict[str, pd.DataFrame]:
        """The tables of a workbook by name, the main one first; or those that `save` would write under the `names`."""
        return {name: self._named_table(name) for name in names} if names else self._sheets()[0]

    def save(self, path: str | PathLike[str], table: str | None = None) -> None:
        """Write the result, or one of its tables, to a file.

        The names of units and variables stay text in every format. If writing fails, an existing file stays as it was.

        Parameters
        ----------
        path : str or path
            The file, which is replaced if it exists. Its ending chooses the format. A workbook (.xlsx) has a sheet for
            each of `tables()`, and one that records the call. A web page (.html) has the summary, the plots and those
            tables. A .csv or .json file has `to_frame()` unrounded, and a .tex file the same rounded; for a
            productivity index, its means by period. LaTeX needs the booktabs package, and longtable past 36 rows.
        table : str, optional
            Write this table alone: a key of `tables()`, such as "peers", or any attribute that is a table or a
            column, such as "super_efficiency".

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
        ...     list(pf.read(pathlib.Path(folder, "scores.xlsx"), sheet="targets"))
        ['firm', 'OPEX', 'CAPEX', 'Energy']
        """
        path = export.destination(path)
        ending = path.suffix.lower()
        if table is not None:
            save_table(path, table, self._named_table(table), self.summary())
        elif ending == ".xlsx":
            export.write(path, workbook_bytes(*self._sheets()))
        elif ending == ".html":
            export.write(path, report_bytes(*self._whole(), self._pictures()))
        else:
            export.write(
                path, export.table_bytes(self._printed_table() if ending == ".tex" else self.to_frame(), ending)
            )

    def _whole(self) -> tuple[dict[str, pd.DataFrame], Summary]:
        """The tables that this result has, and its summary with the reason for each that the data do not allow."""
        tables, summary = {self._main_table: self.to_frame()}, self.summary()
        notes = list(summary.notes)
        for name in self._other_tables:
            try:
                tables[name] = self._saved_table(name)
            except UnavailableError:
                continue
            except FrontierError as error:
                notes.append(f"There is no table of {name}. {error}")
        return tables, replace(summary, notes=notes)

    def _sheets(self) -> tuple[dict[str, pd.DataFrame], Summary]:
        """The same, with the summary's further tables too, each under the first words of its title."""
        tables, summary = self._whole()
        for title, table in summary.tables_besides(tables.values()).items():
            tables.setdefault(re.split("[,:(]", title)[0].strip().lower(), self._with_periods(table))
        return {name: table for name, table in tables.items() if not table.empty}, summary

    def _named_table(self, name: str) -> pd.DataFrame:
        if name == self._main_table:
            return self.to_frame()
        if name in dir(self) and name[0] != "_" and isinstance(getattr(self, name), pd.DataFrame | pd.Series):
            return self._saved_table(name)
        if name not in (tables := self.tables()):
            raise OptionError(f"There is no table {name!r}. {suggestion(name, tables)}")
        return tables[name]

    def _saved_table(self, name: str) -> pd.DataFrame:
        """An attribute, as it is saved."""
        return self._with_periods(pd.DataFrame(getattr(self, name)))

    @property
    def _periods(self) -> pd.Series | None:
        """In a result with a row for each unit and period, or group, the column that tells which."""
        return None

    def _with_periods(self, table: pd.DataFrame) -> pd.DataFrame:
        """Ids repeat in a panel, so a table of units opens with the period."""
        table, periods = table.copy(), self._periods
        if periods is not None and table.index.equals(periods.index) and periods.name not in table:
            table.insert(0, periods.name, periods.array)
        return table

    def _printed_table(self) -> pd.DataFrame:
        """The table that a paper would print."""
        return self.to_frame()

    def _pictures(self) -> list[Callable[[], "Axes"]]:
        """The plots of a web page."""
        return [self.plot]

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary().to_html()


def save_table(path: Path, name: str, table: pd.DataFrame, about: Summary) -> None:
    """One table, in the format of the path's ending. A workbook and a web page also say what it is `about`."""
    ending = path.suffix.lower()
    if ending == ".xlsx":
        export.write(path, workbook_bytes({name: table}, about))
    elif ending == ".html":
        export.write(path, report_bytes({name: table}, replace(about, tables={}), []))
    else:
        export.write(path, export.table_bytes(table, ending))
