"""The result of bootstrapping each unit's score."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.checks import check_between, check_count, check_size
from pyfrontier.formula import Netputs
from pyfrontier.report import Result, Summary, plots

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Correction(NamedTuple):
    corrected: Floats
    noisy: Bools  # where correcting adds more squared error than it removes


def check_request(replications: int, level: float, n: int) -> None:
    check_count("replications", replications, least=2)
    check_between("level", level, 0, 1)
    check_size(f"A bootstrap of {n:,} units", replications * n, "Use fewer replications.")


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Result):
    """Intervals for each unit's score, and for the mean score of these units."""

    netputs: Netputs
    level: float
    _name: str  # of the score
    _estimate: Floats
    _draws: Floats  # replications x units: values that the score may plausibly have
    _correction: Correction | None
    _facts: dict[str, str]
    _notes: tuple[str, ...] = ()

    def to_frame(self) -> pd.DataFrame:
        """Each unit's score, its standard error and interval and, for DEA, its bias and corrected score."""
        corrected, noisy = self._correction or (None, None)
        table = self._columns(self._estimate, self._draws, corrected)
        return self.netputs.units.frame(table if noisy is None else table | {"noisy": noisy})

    @property
    def mean(self) -> pd.Series:
        """The same for the mean score of these units, which is not that of a wider population."""
        corrected = self._correction.corrected.mean(keepdims=True) if self._correction else None
        table = self._columns(self._estimate.mean(keepdims=True), self._draws.mean(axis=1, keepdims=True), corrected)
        return pd.Series({name: column[0] for name, column in table.items()}, name="mean")

    def summary(self) -> Summary:
        facts = {**self._facts, "Units": self.netputs.units, "Replications": f"{len(self._draws):,}"}
        tables = {f"Mean, with its {self.level:.0%} interval": self.mean.to_frame().T, "Units": self.to_frame()}
        notes = list(self._notes)
        if self._correction and (count := int(self._correction.noisy.sum())):
            notes.append(
                f"For the {count:,} units marked noisy, the bias is small beside the standard error, so correcting it "
                "adds more error than it removes. Report their uncorrected scores."
            )
        return Summary("Bootstrap", facts, tables, notes)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The intervals, sorted."""
        centre = "corrected" if self._correction else self._name
        table = self.to_frame().dropna(subset=centre).sort_values(centre, ascending=False)
        scores = table[centre].rename(f"corrected {self._name}" if self._correction else self._name)
        return plots.intervals(scores, table["low"], table["high"], f"{self.level:.0%} bootstrap intervals", ax)

    def _columns(self, estimate: Floats, draws: Floats, corrected: Floats | None) -> dict[str, np.ndarray]:
        tail = (1 - self.level) / 2
        low, high = np.quantile(draws, [tail, 1 - tail], axis=0, method="closest_observation")
        with np.errstate(invalid="ignore"):
            error = np.nan_to_num(draws.std(axis=0, ddof=1), nan=np.inf)  # infinite if some draws are
        correction = {} if corrected is None else {"bias": estimate - corrected, "corrected": corrected}
        return {self._name: estimate, **correction, "se": error, "low": low, "high": high}
