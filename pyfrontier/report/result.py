"""What every result offers."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import pandas as pd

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

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary().to_html()
