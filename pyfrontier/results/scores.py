"""The one result of every measure of efficiency."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Columns, Floats
from pyfrontier.core.checks import check_flag
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import DataError, OptionError, UnavailableError, warn
from pyfrontier.core.replication import Replicator
from pyfrontier.formula import Data, Netputs
from pyfrontier.measures.base import Measure
from pyfrontier.measures.directional import Direction, Directional
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.restricted import Restricted
from pyfrontier.measures.scale import RETURNS, radial_solution, scale_analysis
from pyfrontier.measures.specification import Specification
from pyfrontier.measures.super_efficiency import leave_one_out
from pyfrontier.report import Report, Result, Summary, apart_from, beside, plots, unit_plots
from pyfrontier.results.bootstrap import Bootstrap
from pyfrontier.results.columns import Column
from pyfrontier.results.frontier_plot import plot_frontiers
from pyfrontier.results.peers import find_targets, peer_links
from pyfrontier.results.score_intervals import Request, bootstrap_scores
from pyfrontier.results.scores_summary import group_means, projection_table, score_names, summarise
from pyfrontier.results.unit_pages import UnitPages, find_unit
from pyfrontier.technology.base import Technology

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Result):
    """A score for each unit, with the frontier behind it. `pf.dea`, `pf.sbm` and the other measures return one.

    Every table has the data's rows in the data's order, and all but the scores is computed when first read. Each
    column of `to_frame()` is also an attribute. An attribute that has no meaning for this measure or frontier raises
    an error that says why.

    Examples
    --------
    >>> fit = pf.sbm("PROD ~ AREA + LABOR", pf.load("rice"), id="FMERCODE", by="YEARDUM")
    >>> isinstance(fit, pf.Scores), fit.higher_is_better, list(fit.to_frame())
    (True, True, ['YEARDUM', 'efficiency'])
    """

    _spec: Specification
    _measure: Measure
    _evaluation: Columns
    _tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # further ones for the summary

    _main_table = "scores"
    _other_tables: ClassVar[tuple[str, ...]] = ("peers", "targets", "slacks", "multipliers", "scale", "group_means")

    efficiency = Column("1 on the frontier. `higher_is_better` tells on which side of 1 the other units lie.")
    inefficiency = Column("Of the additive and profit measures: 0 on the frontier, and positive inside it.")
    delta = Column("The directional distance, where negative values leave no radial score.")
    technical = Column("The part of a cost, revenue or profit score that needs no prices.")
    allocative = Column("The part of a cost, revenue or profit score that comes from the wrong mix.")
    cost = Column("The unit's cost.")
    best_cost = Column("The least cost of its outputs.")
    revenue = Column("The unit's revenue.")
    best_revenue = Column("The most revenue from its inputs.")
    profit = Column("The unit's profit.")
    best_profit = Column("The most profit at its prices.")
    own = Column("In cross-efficiency, the unit's score at its own multipliers.")
    maverick = Column("In cross-efficiency, the share by which a unit's own score exceeds its mean score.")
    comparable = Column("Under a partial frontier, the number of units that this one is compared with.")
    group = Column("In a metafrontier, the unit's group.")
    group_efficiency = Column("In a metafrontier, the score against the unit's own group.")
    gap_ratio = Column("In a metafrontier, the technology gap ratio: at most 1, and 1 where the frontiers touch.")
    flagged = Column("In the outlier screen, whether the unit's data deserve a second look.")
    unmasked = Column("In the outlier screen, the factor by which the unit beats the frontier of the unsuspected.")
    hidden_by = Column("In the outlier screen, the flagged units that hide this one from super-efficiency.")
    order_m_input = Column("In the outlier screen, the input order-m score against the other units.")
    order_m_output = Column("In the outlier screen, the output order-m score against the other units.")

    def __post_init__(self) -> None:
        _warn_of_infinite(self._measure, self._spec.netputs, self._scores)

    @property
    def call(self) -> str:
        """The call that made this result."""
        return self._spec.call

    @property
    def higher_is_better(self) -> bool:
        """Whether a higher main score means a better unit. False for output scores and for distances."""
        return self._measure.higher_is_better

    def to_frame(self) -> pd.DataFrame:
        """The scores, after each unit's value of `by` if that was given."""
        columns = {name: values for name, values in self._evaluation.items() if name != "projection"}
        return self._spec.table(columns)

    @entry_point
    def predict(self, data: Data) -> pd.Series:
        """Score any units against this frontier, which they do not move.

        Parameters
        ----------
        data : DataFrame
            With the columns that the fit read. Under `by`, each unit meets the frontier of its own value.

        Returns
        -------
        Series
            The main score. A unit beyond the frontier scores past 1, or below 0 on an inefficiency. One that cannot
            reach the frontier is infinite, with a warning that says why.

        Examples
        --------
        >>> fit = pf.dea("y ~ x", {"x": [2, 4], "y": [2, 3]}, rts="crs")
        >>> fit.predict({"x": [4, 1], "y": [2, 2]}).tolist()
        [0.5, 2.0]
        """
        netputs, reference = self._spec.other_units(data, self._measure.columns_read)
        scores = self._spec.evaluate(self._measure, (netputs, reference))[self._measure.name]
        _warn_of_infinite(self._measure, netputs, scores)
        return netputs.units.series(scores, self._measure.name)

    @property
    def super_efficiency(self) -> pd.Series:
        """The main score against the other units alone, which tells efficient units apart.

        It is infinite, with a warning, where they cannot match a unit. OCEM is fitted again without each unit in turn.
        """
        _warn_of_infinite(self._measure, self._spec.netputs, self._super_scores)
        return self._spec.netputs.units.series(self._super_scores, "super_efficiency")

    @entry_point
    def contains(self, data: Data) -> pd.Series:
        """Tell whether units lie in the technology: on the frontier or inside it.

        Parameters
        ----------
        data : DataFrame
            With the columns that the fit read.

        Returns
        -------
        Series of bool

        Examples
        --------
        >>> pf.dea("y ~ x", {"x": [2, 4], "y": [2, 3]}).contains({"x": [3, 3], "y": [2, 3]}).tolist()
        [True, False]
        """
        self._require_projection("technology")
        netputs, reference = self._spec.other_units(data)
        found = reference.gather(self._spec.technologies, lambda fit, rows: {"inside": fit.contains(netputs.z[rows])})
        return netputs.units.series(found["inside"], "contains")

    @entry_point
    def ddf(self, direction: Direction = "both", data: Data = None) -> pd.DataFrame:
        """Measure how far each unit is from the frontier along a direction.

        Parameters
        ----------
        direction : str, mapping or DataFrame
            "input", "output" or "both" (the unit's own values), "ones", "mean" (of absolute values), a mapping from
            variable to amount, or a table with a row for each unit. Amounts are in the data's units. "range" leads to
            the best value of each variable, and suits negative data; "input range" and "output range" move one side.
        data : DataFrame, optional
            Other units to measure against this frontier.

        Returns
        -------
        DataFrame
            The distance `delta`, which is 0 on the frontier and positive inside it, then each variable's projection.

        References
        ----------
        Chambers, Chung and Fare (1996). Benefit and distance functions. Journal of Economic Theory 70(2).

        Examples
        --------
        >>> pf.dea("y ~ x", {"x": [2, 4], "y": [2, 2]}).ddf({"x": 1})["delta"].tolist()
        [0.0, 2.0]
        """
        self._require_projection("directional distance")
        if isinstance(self._measure, Restricted):
            raise UnavailableError("levels= and shares= bound the radial program alone. For ddf, use ratios= instead.")
        spec, measure = self._spec, Directional(self._spec.design, direction, self._spec.by)
        netputs, reference = (spec.netputs, spec.reference) if data is None else spec.other_units(data)
        found = spec.evaluate(measure, (netputs, reference))
        _warn_of_infinite(measure, netputs, found["delta"])
        return projection_table(netputs, found["delta"], found["projection"])

    @property
    def slacks(self) -> pd.DataFrame:
        """How much each input can still fall and each output still rise, in the data's units.

        After a radial score they count from the radial projection, and otherwise from the unit itself.
        """
        return self._spec.netputs.units.frame(self._targets["slack"], self._spec.netputs.names)

    @property
    def targets(self) -> pd.DataFrame:
        """The efficient point that each unit is compared with."""
        netputs = self._spec.netputs
        return netputs.units.frame(netputs.as_data(self._targets["target"]), netputs.names)

    @property
    def peers(self) -> pd.DataFrame:
        """A row for each unit and each of its peers, with the peer's weight in the target.

        `row` and `peer_row` are positions in the data, which tell units apart where labels repeat.
        """
        units, (unit, peer, weight) = self._spec.netputs.units, self._links
        labels, rows = units.labels.to_flat_index(), np.flatnonzero(units.used)
        table = {"unit": labels[unit], "peer": labels[peer], "weight": weight}
        return pd.DataFrame(table | {"row": rows[unit], "peer_row": rows[peer]}, copy=True)

    @property
    def reference_counts(self) -> pd.Series:
        """For how many other units each unit is a peer."""
        unit, peer, _ = self._links
        counts = np.bincount(peer[peer != unit], minlength=len(self._scores))
        return self._spec.netputs.units.series(counts, "references")

    @property
    def multipliers(self) -> pd.DataFrame:
        """Weights v of the inputs and u of the outputs, and an `intercept`: u.y - v.x + intercept <= 0 for all units.

        The scaled side is worth 1. An efficient unit usually has many such weights, of which this is one set.
        """
        multipliers = np.where(np.isfinite(self._scores)[:, None], self._multipliers + 0.0, np.nan)
        return self._spec.netputs.units.frame(
            multipliers, [*beside("intercept", self._spec.netputs.names), "intercept"]
        )

    @property
    def scale_efficiency(self) -> pd.Series:
        """The share of CRS efficiency that VRS efficiency does not explain: at most 1 in either orientation."""
        return self._spec.netputs.units.series(self._scale["scale_efficiency"], "scale_efficiency")

    @property
    def returns_to_scale(self) -> pd.Series:
        """Whether returns are increasing, constant or decreasing at each unit's radial projection under VRS."""
        kinds = pd.Categorical.from_codes(self._scale["returns"], RETURNS)
        return self._spec.netputs.units.series(kinds, "returns_to_scale")

    @property
    def scale(self) -> pd.DataFrame:
        """`scale_efficiency` and `returns_to_scale` as one table."""
        return self.scale_efficiency.to_frame().assign(returns_to_scale=self.returns_to_scale.array)

    @property
    def group_means(self) -> pd.DataFrame:
        """For each value of `by`, the means of the finite scores and the number of units."""
        if self._spec.by is None:
            raise UnavailableError("These units have no groups. Fit with by=, or take the mean of the scores.")
        return group_means({name: self._evaluation[name] for name in score_names(self._evaluation)}, *self._spec.groups)

    @entry_point
    def bootstrap(
        self,
        replications: int | None = None,
        *,
        method: str | None = None,
        level: float = 0.95,
        bandwidth: float | None = None,
        subsample: int | None = None,
        direction: Direction | None = None,
        seed: int | None = 0,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> Bootstrap:
        """Estimate each unit's bias, corrected score, standard error and interval.

        The default method is this package's own. It draws frontiers that may be the true one from a Bayesian model,
        makes each obey the fit's assumptions, and scores the units against it. Like DEA, it assumes no noise.

        Parameters
        ----------
        replications : int, optional
            By default 1,000, or 2,000 for the published methods.
        method : {"calibrated", "smoothed", "subsample"}, optional
            "calibrated" by default. The others reproduce published work, and their intervals cover less than they
            claim. "smoothed" serves radial scores of a convex DEA, and "subsample" also FDH and directions.
        level : float
            Of the intervals.
        bandwidth : float, optional
            Of the smoothing, on the scale of distances; by default Silverman's rule. It implies method="smoothed".
        subsample : int, optional
            The units in each subsample; by default n^0.75. It implies method="subsample".
        direction : str, mapping or DataFrame, optional
            Bootstrap the distance along this direction, in any form that `ddf` takes, and not the fit's score.
        seed : int, optional
            For the random numbers. None draws a fresh one.
        n_jobs : int, optional
            Workers; by default one for each core. They never change a result.
        progress : bool, optional
            Whether to show a progress bar. By default one appears in a long job.

        Returns
        -------
        Bootstrap
            With `to_frame()` and `conf_int(level)` for the units, and their `mean` and size-weighted `aggregate`.

        References
        ----------
        Simar and Wilson (1998). Sensitivity analysis of efficiency scores: how to bootstrap in nonparametric frontier
        models. Management Science 44(1).

        Examples
        --------
        >>> result = pf.dea("PROD ~ AREA + LABOR", pf.load("rice")).bootstrap(50)
        >>> bool((result.corrected <= result.efficiency).all())
        True
        """
        measure = self._measure if direction is None else Directional(self._spec.design, direction, self._spec.by)
        request = Request.of(method, replications, level, bandwidth, subsample)
        return self._bootstrap(measure, request, Replicator(seed, n_jobs, progress))

    def summary(self) -> Summary:
        """The call, the distribution of the scores, and the first units."""
        return summarise(self._spec, self._measure, self._evaluation, self.to_frame(), self._tables)

    @entry_point
    def report(self, unit: object = None, *, bootstrap: Bootstrap | bool = True) -> Report:
        """Write a page that tells a unit's manager how it did, whom to learn from, and what to aim at.

        Parameters
        ----------
        unit : label, optional
            The unit's id, or else its label in the index. By default every unit gets a page. An id that repeats, as
            in a panel, gets one for each of its rows.
        bootstrap : Bootstrap or bool
            Where the score's interval comes from: a result of this fit's `bootstrap`, by default one with the default
            options, which is run once. False leaves the interval out, and saves that time.

        Returns
        -------
        Report
            It prints as text, and has `to_html()` and `save(path)`. A page has the score with its interval and rank,
            each variable's actual and target value, and the peers with their weights.

        Examples
        --------
        >>> fit = pf.dea("y ~ x", {"name": ["Ash", "Elm"], "x": [2, 4], "y": [2, 2]}, id="name")
        >>> fit.report("Elm", bootstrap=False).pages[0].opening[1]
        'It ranks 2 of 2. The middle unit has 0.75.'
        """
        rows = range(len(self._scores)) if unit is None else find_unit(self._spec.netputs.units, unit).tolist()
        projects, has_peers = self._measure.projects, self._measure.projects and self._spec.estimator.envelops
        targets, links = self._targets["target"] if projects else None, self._links if has_peers else None
        pages = UnitPages(self._spec, self._measure, self._scores, targets, links, self._intervals(bootstrap))
        return Report([pages.page(row) for row in rows], self.summary(), self.tables if unit is None else dict)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the first score on `ax`, or on a new figure, and return the axes.

        Up to 40 units are ranked by name. More are shown as a box for each group, or as a histogram.
        """
        first, title, groups = next(iter(self._evaluation)), self._measure.title, self._plot_groups
        scores = pd.Series(self._evaluation[first], self._spec.netputs.units.labels, name=first)
        if len(scores) <= plots.MOST_LABELS:
            order = np.argsort(-scores.to_numpy() if self.higher_is_better else scores.to_numpy(), kind="stable")
            return unit_plots.ranked(scores.iloc[order], None if groups is None else groups.iloc[order], title, ax)
        return plots.distribution(scores, title, ax) if groups is None else unit_plots.boxes(scores, groups, title, ax)

    @entry_point
    def plot_frontier(self, x: str | None = None, y: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the frontier over the data.

        With more than two variables it is a slice, so units can appear above it. The other variables are at their
        means, or if they grow with `x`, on their trend. Efficient units are named where there is room, and skewed
        variables get a log axis.

        Parameters
        ----------
        x, y : str, optional
            An input or a bad output, and an output; by default the first input and the first good output. If `y` is
            a bad output, the frontier is the least of it, and `x` may be any variable.
        ax : matplotlib Axes, optional
            By default those of a new figure.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> pf.dea("PROD ~ AREA", pf.load("rice")).plot_frontier().get_xlabel()
        'AREA'
        """
        self._require_projection("frontier to draw")
        efficient = np.flatnonzero(self._scores == self._measure.on_frontier)
        return plot_frontiers(self._spec.netputs, self._plot_frontiers, self._plot_groups, efficient, (x, y), ax)

    def _bootstrap(self, measure: Measure, request: Request, seeds: Replicator) -> Bootstrap:
        return bootstrap_scores(self._spec, measure, request, seeds)

    def _intervals(self, bootstrap: Bootstrap | bool) -> Bootstrap | str:
        """For a report: the intervals, or the sentence that stands in their place."""
        if not isinstance(bootstrap, Bootstrap):
            check_flag("bootstrap", bootstrap)
            return self._default_bootstrap if bootstrap and self._measure.projects else ""
        name = self._measure.name
        if name not in (theirs := bootstrap.to_frame()) or not theirs[name].equals(self.to_frame()[name]):
            raise OptionError("This bootstrap is of other scores. Pass a result of the same fit's bootstrap().")
        return bootstrap

    @cached_property
    def _default_bootstrap(self) -> Bootstrap | str:
        solver = self._spec.estimator.solver
        try:
            return self.bootstrap(n_jobs=solver.threads, progress=solver.progress)
        except (DataError, OptionError) as error:
            return f"The score has no interval. {error}"

    def _saved_table(self, name: str) -> pd.DataFrame:
        table, periods = super()._saved_table(name), self._periods
        if name == "peers" and periods is not None:
            table.insert(0, apart_from(str(periods.name), table), periods.iloc[table["row"]].array)
        return table

    @property
    def _periods(self) -> pd.Series | None:
        return None if self._spec.by is None else self.to_frame().iloc[:, 0]

    def _pictures(self) -> list[Callable[[], "Axes"]]:
        design = self._spec.design
        if not (self._measure.projects and (design.signs > 0).any()):
            return [self.plot]
        bad = np.compress(design.has_role("bad"), design.names).tolist()
        return [self.plot, self.plot_frontier, *(partial(self.plot_frontier, x=name) for name in bad)]

    @property
    def _plot_groups(self) -> pd.Series | None:
        """The category of each unit, if they fall into groups."""
        if self._spec.by is None:
            return None
        return pd.Series(pd.Categorical.from_codes(*self._spec.groups), name=self._spec.by)

    @property
    def _plot_frontiers(self) -> dict[str, Technology]:
        """By the name of each in a legend."""
        spec = self._spec
        names = [spec.estimator.name] if spec.by is None else [f"{spec.by} {value}" for value in spec.groups[1]]
        return dict(zip(names, spec.technologies, strict=True))

    @property
    def _scores(self) -> Floats:
        return self._evaluation[self._measure.name]

    @cached_property
    def _super_scores(self) -> Floats:
        return leave_one_out(self._spec, self._measure, self._scores)

    @cached_property
    def _targets(self) -> Columns:
        self._require_projection("slacks, targets or peers")
        return find_targets(self._spec, self._measure, self._evaluation["projection"])

    @cached_property
    def _links(self) -> tuple[np.ndarray, ...]:
        if not self._spec.estimator.envelops:
            raise UnavailableError("OCEM's frontier is no mix of units, so there are no peers. Use pf.dea for them.")
        return peer_links(self._spec.netputs.z, self._targets)

    @cached_property
    def _multipliers(self) -> Floats:
        return radial_solution(self._spec, self._radial("multipliers"))["multipliers"]

    @cached_property
    def _scale(self) -> Columns:
        return scale_analysis(self._spec, self._radial("returns to scale"), self._scores)

    def _radial(self, what: str) -> Radial | Restricted:
        if not isinstance(self._measure, Radial | Restricted):
            raise UnavailableError(f"Only a radial score has {what}. Use pf.dea.")
        return self._measure

    def _require_projection(self, what: str) -> None:
        if not self._measure.projects:
            raise UnavailableError(f"{self._measure.title} does not project units, so it has no {what}. Use pf.dea.")


def score(spec: Specification, measure: Measure) -> Scores:
    return Scores(spec, measure, spec.evaluate(measure))


def _warn_of_infinite(measure: Measure, netputs: Netputs, scores: Floats) -> None:
    if np.isinf(scores).any() and (sentences := measure.explain(netputs, scores)):
        warn(" ".join(sentences))
