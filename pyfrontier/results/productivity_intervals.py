"""Intervals for a productivity index and its parts."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Columns, Floats
from pyfrontier.core.replication import Replicator
from pyfrontier.inference.calibrated.changes import true_changes
from pyfrontier.inference.score_draws import ScoreDraws
from pyfrontier.measures.panel import Panel
from pyfrontier.measures.productivity import Change
from pyfrontier.measures.reference import rows_by_code
from pyfrontier.measures.specification import Specification
from pyfrontier.results.bootstrap import Bootstrap, Layout, check_request, size_shares
from pyfrontier.results.score_intervals import CALIBRATED, scored_variables
from pyfrontier.technology.base import Points


@dataclass(frozen=True, eq=False, repr=False)
class ProductivityBootstrap(Bootstrap):
    """Intervals for each unit's true change between adjacent periods. Infeasible pairs have none."""

    _panel: Panel = field(kw_only=True)

    _other_tables = ("by_period", "by_unit", "cumulative_mean")

    @property
    def by_period(self) -> pd.DataFrame:
        """The columns of `mean` for each pair of periods."""
        return self.group_means

    @property
    def by_unit(self) -> pd.DataFrame:
        """The columns of `mean` for each unit."""
        units, codes = np.unique(self._panel.unit[self._panel.ends[0]], return_inverse=True)
        return self._table(self._group_means(codes, len(units)), self._panel.units[units].rename("unit"))

    @property
    def cumulative_mean(self) -> pd.DataFrame:
        """The means of `by_period`, chained from the first period to each later one."""
        codes, pairs = self._panel.period_pairs
        return self._table(
            self._group_means(codes, len(pairs)).chained(), pairs.get_level_values("to").rename("period")
        )


def bootstrap_change(
    spec: Specification,
    change: Change,
    points: Points,
    estimates: pd.DataFrame,
    count: int,
    level: float,
    seeds: Replicator,
) -> ProductivityBootstrap:
    """`estimates` has the parts that add up, with NaN for the infeasible pairs."""
    check_request(count, level, estimates.size)
    draws, parts = true_changes(spec, change, points, count, seeds), {}
    for name, column in estimates.items():
        estimate = column.to_numpy()
        part = ScoreDraws.of(estimate, _feasible_draws(draws[str(name)], estimate), higher_is_better=True)
        parts[str(name)] = part.exponential() if change.name == "malmquist" else part

    panel, facts = change.panel, {"Fit": spec.call, "Pairs": f"{len(estimates):,}"}
    sizes = _sizes(panel, spec.netputs.z[:, scored_variables(change.measure)])
    layout = Layout(partial(_beside_pairs, panel), sizes, panel.period_pairs, facts)
    return ProductivityBootstrap(level, layout, parts, CALIBRATED, _panel=panel)


def _beside_pairs(panel: Panel, columns: Columns) -> pd.DataFrame:
    return panel.pairs.assign(**columns)


def _feasible_draws(draws: Floats, estimate: Floats) -> Floats:
    """No draws for an infeasible pair. Where another pair misses some frontiers, its other draws stand in."""
    draws = np.where(np.isnan(estimate), np.nan, draws)
    missing = np.isnan(draws)
    for pair in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
        draws[missing[:, pair], pair] = np.resize(draws[~missing[:, pair], pair], missing[:, pair].sum())
    return draws


def _sizes(panel: Panel, amounts: Floats) -> Floats:
    """Each pair's mean share of its two periods' totals."""
    shares = np.zeros(len(amounts))
    for rows in rows_by_code(panel.period):
        shares[rows] = size_shares(amounts[rows])
    return np.asarray(shares[panel.ends].mean(axis=0))
