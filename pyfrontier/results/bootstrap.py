"""The result of every bootstrap of scores or indices."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyfrontier.core.arrays import Columns, Floats, Ints
from pyfrontier.core.checks import check_between, check_choice, check_count, check_size
from pyfrontier.core.errors import OptionError, UnavailableError
from pyfrontier.inference.score_draws import ScoreDraws
from pyfrontier.report import Result, Summary, plots
from pyfrontier.results.columns import Column

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Layout:
    """The rows that have scores: units, or the changes in a panel."""

    table: Callable[[Columns], pd.DataFrame]  # lays values out as the fit's own table does
    sizes: Floats
    groups: tuple[Ints, pd.Index] | None  # each row's code, and the labels of the codes
    facts: Mapping[str, object]
    data_index: pd.Index | None = None  # of the user's table, where its rows are these


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Result):
    """Intervals at `level` for each unit's true score, and for means of the true scores of these units.

    The main score's columns are also attributes. A mean is about these units, and not about a wider population.

    Examples
    --------
    >>> result = pf.dea("PROD ~ AREA + LABOR", pf.load("rice")).bootstrap(100)
    >>> list(result.to_frame())
    ['efficiency', 'bias', 'corrected', 'se', 'low', 'high']
    """

    level: float
    _layout: Layout
    _parts: Mapping[str, ScoreDraws]  # the main score first
    _method: str
    _notes: Sequence[str] = ()
    _flags: Columns = field(default_factory=dict)

    _main_table = "intervals"
    _other_tables: ClassVar[tuple[str, ...]] = ("group_means",)

    efficiency = Column("The score itself.")
    inefficiency = Column("The additive or profit score itself.")
    delta = Column("The directional distance itself.")
    gap_ratio = Column("The technology gap ratio itself.")
    malmquist = Column("The Malmquist index itself.")
    luenberger = Column("The Luenberger indicator itself.")
    bias = Column("The score less the corrected score.")
    corrected = Column("The score, corrected for its bias.")
    se = Column("The standard error.")
    low = Column("The low end of the interval.")
    high = Column("The high end of the interval.")

    @property
    def call(self) -> str:
        """The call that made this result's fit."""
        return f"{self._layout.facts['Fit']}.bootstrap()"

    @property
    def higher_is_better(self) -> bool:
        """Whether a higher score means a better unit."""
        return self._main.higher_is_better

    def to_frame(self) -> pd.DataFrame:
        """Each score with its bias, corrected value, standard error and interval, and then its parts with theirs."""
        columns = self._main.columns(self._name, self.level) | self._flags
        for name, part in list(self._parts.items())[1:]:
            low, high = part.interval(self.level)
            columns |= {name: part.estimate, f"{name}_low": low, f"{name}_high": high}
        return self._layout.table(columns)

    def conf_int(self, level: float | None = None) -> pd.DataFrame:
        """Give each unit's interval at any level, from the replications already run.

        Parameters
        ----------
        level : float, optional
            Such as 0.9 for 90% intervals. By default the bootstrap's own.

        Returns
        -------
        DataFrame
            With the columns `low` and `high`, and the rows of `to_frame()`.

        Examples
        --------
        >>> result = pf.dea("PROD ~ AREA + LABOR", pf.load("rice")).bootstrap(100)
        >>> bool((result.conf_int(0.8)["low"] >= result.low).all())
        True
        """
        return (self if level is None else self.at_level(level)).to_frame()[["low", "high"]]

    def at_level(self, level: float) -> "Bootstrap":
        """Give the whole result at another level, means and all, from the replications already run.

        Parameters
        ----------
        level : float
            Such as 0.9 for 90% intervals.

        Returns
        -------
        Bootstrap

        Examples
        --------
        >>> pf.dea("PROD ~ AREA + LABOR", pf.load("rice")).bootstrap(100).at_level(0.9).level
        0.9
        """
        check_between("level", level, 0, 1)
        if level < 0.5:  # statsmodels takes alpha here, and a 5% interval would pass for a 95% one
            raise OptionError(f"level is the share that an interval covers. For alpha = {level:g}, give {1 - level:g}.")
        return replace(self, level=level)

    def part(self, name: str) -> "Bootstrap":
        """Give the whole result for one part of a cost score, a metafrontier or a productivity index.

        Parameters
        ----------
        name : str
            The part's column, such as "allocative", "group_efficiency" or "technical_change".

        Returns
        -------
        Bootstrap

        Examples
        --------
        >>> fit = pf.metafrontier("y1 + y2 ~ x1 + x2", pf.load("schools"), group="program")
        >>> list(fit.bootstrap(50).part("group_efficiency").mean.index)
        ['group_efficiency', 'bias', 'corrected', 'se', 'low', 'high']
        """
        check_choice("name", name, list(self._parts))
        return replace(self, _parts={name: self._parts[name]})

    @property
    def mean(self) -> pd.Series:
        """The columns of `to_frame()` for the mean score. That of a Malmquist index is geometric."""
        return self._mean(np.ones(len(self._main.estimate)), "mean")

    @property
    def aggregate(self) -> pd.Series:
        """The same for the mean weighted by size: a unit's mean share of the totals of the scored variables."""
        return self._mean(self._layout.sizes, "aggregate")

    @property
    def group_means(self) -> pd.DataFrame:
        """The same for the mean of each value of `by`, each group of a metafrontier, or each pair of periods."""
        if self._layout.groups is None:
            raise UnavailableError("These units have no groups. Use .mean, or .weighted_mean for some of the units.")
        codes, labels = self._layout.groups
        return self._table(self._group_means(codes, len(labels)), labels)

    def weighted_mean(self, weights: ArrayLike) -> pd.Series:
        """Give the interval for a mean with your own weights.

        Parameters
        ----------
        weights : Series or array
            A number of at least zero for each row of `to_frame()`, in its order. A Series is matched by its labels,
            which may be the ids or the data's index. True and False pick some rows.

        Returns
        -------
        Series
            With the same entries as `mean`.

        Examples
        --------
        >>> rice = pf.load("rice")
        >>> result = pf.dea("PROD ~ AREA + LABOR", rice).bootstrap(100).weighted_mean(rice["AREA"])
        >>> bool(result["low"] < result["corrected"] < result["high"])
        True
        """
        used = self._layout.table({"corrected": np.zeros(len(self._main.estimate))})["corrected"].notna()
        return self._mean(_checked_weights(weights, used, self._layout.data_index), "weighted mean")

    def summary(self) -> Summary:
        """The method, the means with their intervals, and the first units."""
        facts = {**self._layout.facts, "Method": self._method, "Replications": f"{len(self._main.draws):,}"}
        tables = {f"Means, with {100 * self.level:g}% intervals": pd.DataFrame([self.mean, self.aggregate])}
        if self._layout.groups is not None:
            tables["Means by group"] = self.group_means
        main = self.part(self._name)
        return Summary("Bootstrap", facts, tables | {"Units": main.to_frame()}, list(self._notes))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the intervals, sorted, on `ax` or on a new figure, and return the axes."""
        table = self.to_frame().dropna(subset="corrected").sort_values("corrected", ascending=False)
        centre, title = table["corrected"].rename(f"corrected {self._name}"), f"{100 * self.level:g}% intervals"
        return plots.intervals(centre, table["low"], table["high"], title, ax)

    @property
    def _periods(self) -> pd.Series | None:
        labels = self._layout.table({"corrected": self._main.estimate})
        return labels.iloc[:, 0] if labels.shape[1] == 2 else None

    @property
    def _name(self) -> str:
        return next(iter(self._parts))

    @property
    def _main(self) -> ScoreDraws:
        return self._parts[self._name]

    def _mean(self, weights: Floats, label: str) -> pd.Series:
        return self._table(self._main.means(weights), [label]).iloc[0]

    def _group_means(self, codes: Ints, count: int) -> ScoreDraws:
        return self._main.means(np.ones(len(codes)), codes, count)

    def _table(self, means: ScoreDraws, labels: pd.Index | list[str]) -> pd.DataFrame:
        return pd.DataFrame(means.columns(self._name, self.level), labels)


def check_request(replications: int, level: float, n: int) -> None:
    check_count("replications", replications, least=2)
    check_between("level", level, 0, 1)
    check_size(f"A bootstrap of {n:,} units", replications * n, "Use fewer replications.")


def size_shares(amounts: Floats) -> Floats:
    """Each unit's mean share of the columns' totals: the weights of Fare and Zelenyuk (2003) that need no prices."""
    amounts = np.abs(amounts[:, amounts.any(axis=0)])
    return (amounts / amounts.sum(axis=0)).mean(axis=1)


def _checked_weights(weights: ArrayLike, used: pd.Series, data_index: pd.Index | None) -> Floats:
    """The weights of the rows that have a score."""
    try:
        values = np.asarray(weights, dtype=float)
    except (TypeError, ValueError):
        raise OptionError("weights must be numbers, such as the column data['size'].") from None
    if values.shape != used.shape:
        raise OptionError(f"weights needs a number for each of the {len(used):,} rows of to_frame().")
    if isinstance(weights, pd.Series) and weights.index.is_unique:
        for index in (used.index, data_index):
            if index is not None and index.name == weights.index.name and index.isin(weights.index).all():
                values = weights.loc[index].to_numpy(float)
                break
    values = values[used.to_numpy()]
    if not (np.isfinite(values).all() and values.min() >= 0 and values.any()):
        raise OptionError("weights must be finite, at least zero, and not all zero. Give 0 to leave a unit out.")
    return values
