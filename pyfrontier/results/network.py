"""The results of network and dynamic models."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple, cast

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Columns, Floats, Ints
from pyfrontier.core.errors import UnavailableError
from pyfrontier.formula import Netputs, Units
from pyfrontier.measures.network import NetworkMeasure
from pyfrontier.measures.network_sbm import NetworkSlacks
from pyfrontier.report import Result, Summary, apart_from, plots, quartiles, unit_plots
from pyfrontier.results.columns import Absent

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Group(NamedTuple):
    """Units that share a frontier, with their overall scores."""

    rows: Ints
    z: Floats
    measure: NetworkMeasure
    found: Columns


@dataclass(frozen=True, eq=False, repr=False)
class NetworkScores(Result):
    """The result of `network`: each unit's overall score, and the range of each stage's score."""

    call: str
    _title: str
    _facts: Mapping[str, str]
    _netputs: Netputs
    _units: Units
    _names: Sequence[str]  # of the stages
    _groups: Sequence[Group]
    _by: str | None = None

    higher_is_better: ClassVar[bool] = True
    _part: ClassVar[str] = "stage"

    _main_table = "scores"

    bootstrap = Absent("For intervals, fit one stage at a time with pf.dea or pf.sbm.")
    report = Absent("For peers and targets, fit one stage at a time with pf.dea or pf.sbm.")

    @property
    def efficiency(self) -> pd.Series:
        """The overall score, from 0 to 1. It is unique."""
        return self._units.series(self._efficiency, "efficiency")

    @property
    def stages(self) -> pd.DataFrame:
        """Each stage's least and greatest score among the solutions that give the overall score.

        The columns are `stage1_low`, `stage1_high` and so on, or start with the names that the stages were given. The
        two are equal where the score is unique. Otherwise the ends of different stages need not be reached together.
        """
        return self._units.frame(self._stage_columns)

    def to_frame(self) -> pd.DataFrame:
        """The overall score and the ranges, after each unit's value of `by` if that was given."""
        columns = {"efficiency": self._efficiency} | self._stage_columns
        group = {} if self._by is None else {apart_from(self._by, columns): self._netputs.extras[self._by].array}
        return self._units.frame(group | columns)

    def summary(self) -> Summary:
        """The call, the distribution of the scores, and the first units."""
        table, count, efficient = self.to_frame(), len(self._efficiency), int((self._efficiency == 1).sum())
        facts = {
            "Call": self.call,
            **self._facts,
            "Solved by": str(self._groups[0].measure.technology.solver),
            "Score": "1 on the frontier; higher is better",
            "Efficient": f"{efficient:,} of {count:,} ({efficient / count:.0%})",
        }
        tables = {
            "Distribution": quartiles(self.efficiency),
            f"Mean score of each {self._part}": self._means,
            "Units": table,
        }
        if ranged := int((self._ranges[..., 0] < self._ranges[..., 1]).any(axis=1).sum()):
            note = f"For {ranged:,} of {count:,} units the {self._part}s' scores are not unique. Report both ends."
        else:
            note = f"Every {self._part}'s score is unique, so low and high are the same."
        return Summary(self._title, facts, tables, [note])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the overall scores, by name if there are few, on `ax` or on a new figure, and return the axes."""
        if len(self._efficiency) <= plots.MOST_LABELS:
            return unit_plots.ranked(self.efficiency.dropna().sort_values(ascending=False), None, self._title, ax)
        return plots.distribution(self.efficiency, self._title, ax)

    @property
    def _periods(self) -> pd.Series | None:
        return None if self._by is None else self._netputs.extra(self._by)

    @property
    def _efficiency(self) -> Floats:
        return self._gather(lambda group: group.found["efficiency"])

    @cached_property
    def _ranges(self) -> Floats:
        return self._gather(lambda group: group.measure.ranges(group.z, group.found))

    @property
    def _stage_columns(self) -> Columns:
        names = [f"{name}_{end}" for name in self._names for end in ("low", "high")]
        return dict(zip(names, self._ranges.reshape(-1, len(names)).T, strict=True))

    @property
    def _means(self) -> pd.DataFrame:
        return pd.DataFrame(self._ranges.mean(axis=0), list(self._names), ["low", "high"])

    def _gather(self, task: Callable[[Group], Floats]) -> Floats:
        with self._netputs.naming_spread():
            values = np.concatenate([task(group) for group in self._groups])
        return values[np.concatenate([group.rows for group in self._groups]).argsort()]


@dataclass(frozen=True, eq=False, repr=False)
class DynamicScores(NetworkScores):
    """The result of `dynamic`, with a row for each unit. Its stages are the periods."""

    _free: Sequence[int] = ()  # the columns of the free carry-overs, in the periods that they leave

    _part = "period"
    _other_tables = ("adjusted",)

    _other_tables = ("adjusted",)

    @property
    def periods(self) -> pd.DataFrame:
        """Each period's least and greatest score among the solutions that give the overall score.

        The columns are `period2020_low`, `period2020_high` and so on. The two are equal where the score is unique.
        """
        return self.stages

    @property
    def adjusted(self) -> pd.Series:
        """The overall score once free carry-overs count too: an excess as an input's slack, a shortage as an output's.

        This is the adjusted score of Tone and Tsutsui (2010). It can differ between optimal solutions, so it is given
        for the one most favourable to the unit.
        """
        return self._units.series(self._adjusted, "adjusted")

    @cached_property
    def _adjusted(self) -> Floats:
        if not self._free:
            raise UnavailableError("Only free carry-overs are adjusted for, and there are none. Use .efficiency.")
        (group,), free = self._groups, np.array(self._free)
        if (group.z[:, free] < 0).any():
            raise UnavailableError("A slack cannot be a share of a negative carry-over. Use .efficiency.")
        with self._netputs.naming_spread():
            return cast(NetworkSlacks, group.measure).adjusted(group.z, self._efficiency, free)
