"""The result of `rank`."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_between
from pyfrontier.core.entry import entry_point, generator
from pyfrontier.core.errors import UnavailableError
from pyfrontier.core.replication import Replicator
from pyfrontier.measures.specification import Specification
from pyfrontier.ranking import tables
from pyfrontier.ranking.closeness import close_neighbours
from pyfrontier.ranking.elimination import Settings
from pyfrontier.ranking.methods import Ordering, method_named, order_columns
from pyfrontier.ranking.problem import Problem
from pyfrontier.ranking.stability import RankingBootstrap, resample
from pyfrontier.report import Result, Summary, plots

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Result):
    """The result of `rank`.

    Attributes
    ----------
    method : str
        The name of the ranking method.
    """

    method: str
    _specification: Specification
    _problem: Problem
    _names: list[str]  # of the problem's columns
    _settings: Settings
    _seed: int | None
    _ordering: Ordering

    _other_tables = ("steps", "by_group")

    @property
    def call(self) -> str:
        """The call that made this ranking."""
        return self._specification.call

    @property
    def order(self) -> list[str]:
        """The names, the most important first. Tied names stand in an order drawn by lot; `ranks` shows ties."""
        return self.ranks.index.tolist()

    @property
    def ranks(self) -> pd.Series:
        """Each variable's rank, from 1. Tied variables share one."""
        return tables.ranks(self._ordering.final, self._names)

    @property
    def too_close(self) -> list[tuple[str, str]]:
        """The neighbours in `order` that are too close to call, because another sample could well reverse them.

        The consensus, "shuffle" and "elasticity" judge this by a standard error. The other methods list exact ties.
        """
        final, redundant = self._ordering.final, self._ordering.redundant
        rank = dict(zip(final.order, final.ranks, strict=True))
        pairs = {(j, k) for j, k in pairwise(final.order) if rank[j] == rank[k] and k not in final.survivors}
        if (elasticities := self._elasticities()) is not None:
            pairs.update(close_neighbours(self._problem, final, list(redundant), elasticities))
        return [(self._names[j], self._names[k]) for j, k in pairwise(final.order) if (j, k) in pairs]

    @property
    def steps(self) -> pd.DataFrame:
        """A row for each method, round and candidate: its importance and spread, and the round's mu, nu and error."""
        members = self._ordering.members.items()
        return pd.concat([tables.steps(name, found, self._names) for name, found in members], ignore_index=True)

    @property
    def by_group(self) -> pd.DataFrame:
        """Under `by=`, the ranks that each group gives on its own, with a column for each."""
        if self._specification.by is None:
            raise UnavailableError("This ranking has no groups. Give pf.rank a column as by=.")
        return self._by_group.copy()

    def to_frame(self) -> pd.DataFrame:
        """A row for each variable, the most important first.

        For the consensus, `importance` is the pooled share that sets the `rank`, and each member's own ranks follow.
        For one method, it is that of the first round, the only one that compares all the variables. If a variable
        ranks below one with a smaller importance, a column `note` says why.
        """
        table = self.ranks.to_frame().join(tables.first_round(self._ordering.final, self._names))
        if self.method == "consensus":
            table = table[["rank", "importance"]].join(self._member_ranks())
        reversals = tables.reversals(self._ordering.final, self._names)
        return table.assign(note=[reversals.get(name, "") for name in table.index]) if reversals else table

    @entry_point
    def bootstrap(
        self,
        replications: int = 200,
        *,
        level: float = 0.95,
        seed: int | None = 0,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> RankingBootstrap:
        """Tell how firm the order is, by ranking random subsamples of 65% of the units.

        Parameters
        ----------
        replications : int, default 200
            The number of subsamples, at most 100,000.
        level : float, default 0.95
            The confidence level of each variable's interval of positions.
        seed : int or None, default 0
            For the random numbers. None draws a fresh seed.
        n_jobs : int, optional
            The number of workers. By default there is one for each core. It does not affect the result.
        progress : bool, optional
            Whether to show a progress bar. By default it appears once a job has proved long.

        Returns
        -------
        RankingBootstrap
            It has `frequencies` of each position, `intervals`, and the share in which one variable `outranks` another.

        Examples
        --------
        >>> ranking = pf.rank("y ~ a + x1", pf.simulate(exponents=(0.6,)))
        >>> float(ranking.bootstrap(20).outranks.loc["x1", "a"])
        1.0
        """
        check_between("level", level, 0, 1)
        replicator = Replicator(seed, n_jobs, progress)
        positions = resample(self._problem, self.method, self._settings, replications, replicator)
        in_order = positions[:, self._ordering.final.order].astype(np.int64)
        return RankingBootstrap(self.call, tuple(self.order), in_order, replications - len(positions), level)

    def summary(self) -> Summary:
        """The ranking, the importances behind it, and notes on whatever is close or irregular."""
        facts = self._specification.facts()
        if unranked := [name for name in self._specification.design.names if name not in self.order]:
            facts["Not ranked"] = ", ".join(unranked)
        marked = tables.marked(self.ranks, self.too_close)
        if self.method == "consensus":
            title, shown = "consensus", self._consensus_tables(marked)
        else:
            method, found = method_named(self.method, self._settings), self._ordering.final
            title, facts["Importance"] = method.title, method.meaning
            shown = {
                f"Ranking, with {tables.rounds_caption(found)}": tables.importances(found, self._names, marked),
                "Rounds": tables.rounds(found, self._names),
            }
        if self._specification.by is not None:
            shown["Ranks in each group alone"] = self.by_group
        return Summary(f"Variable ranking by {title}", facts, shown, self._notes())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The importances of `to_frame`, with the range over the members, or one standard deviation of the shuffles.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
        """
        table = self.to_frame()
        if "note" in table:
            table.index = pd.Index([f"{name} ({note})" if note else name for name, note in table["note"].items()])
        if self.method == "consensus":
            shares = self._member_shares().set_axis(table.index)
            centre = table["importance"].rename("share of the importance, and its range over the members")
            return plots.intervals(centre, shares.min(axis=1), shares.max(axis=1), "Consensus ranking", ax)
        centre = table["importance"].rename(method_named(self.method, self._settings).meaning)
        spread = table["spread"].fillna(0)
        return plots.intervals(centre, centre - spread, centre + spread, "Importance in the first round, by rank", ax)

    @cached_property
    def _by_group(self) -> pd.DataFrame:
        columns = []
        for group in self._problem.by_group():
            ordering = order_columns(group, self.method, replace(self._settings, rng=generator(self._seed)))
            columns.append(tables.ranks(ordering.final, self._names))
        return pd.concat(columns, axis=1).set_axis(self._specification.groups[1], axis=1).loc[self.order]

    def _member_ranks(self) -> pd.DataFrame:
        members = self._ordering.members.items()
        return pd.DataFrame({name: tables.ranks(found, self._names) for name, found in members}).loc[self.order]

    def _member_shares(self) -> pd.DataFrame:
        shares = {name: found.shares(len(self._names)) for name, found in self._ordering.members.items()}
        return pd.DataFrame(shares, pd.Index(self._names, name="variable")).loc[self.order]

    def _elasticities(self) -> Floats | None:
        """The shares of the importance on the scale of elasticities, if some member has that scale."""
        shares = self._ordering.final.shares(len(self._names))
        for name, found in self._ordering.members.items():
            if method_named(name, self._settings).is_elasticity:
                return shares * found.rounds[0].importance.value.clip(0).sum()
        return None

    def _consensus_tables(self, marked: pd.Series) -> dict[str, pd.DataFrame]:
        members = self._ordering.members
        weights = ", ".join(f"{name} {count:.2g}" for name, count in self._ordering.votes.items())
        table = self.to_frame().assign(rank=marked)
        shown = {
            "Pooled share of the importance, and each member's own ranks": table,
            f"Each member's shares, averaged over its rounds (votes: {weights})": self._member_shares(),
        }
        if "shuffle" in members:
            ranks = tables.marked(tables.ranks(members["shuffle"], self._names), [])
            caption = f"Shuffling-OCEM alone, with {tables.rounds_caption(members['shuffle'])}"
            shown[caption] = tables.importances(members["shuffle"], self._names, ranks)
        return shown

    def _ranks_depart_from_shares(self) -> bool:
        ranks, shares = self._member_ranks().to_numpy(), self._member_shares().to_numpy()
        return bool(((ranks[:, None] > ranks) & (shares[:, None] > shares)).any())

    def _notes(self) -> list[str]:
        ordering, names = self._ordering, self._names
        notes = [
            f"{names[copy]} was removed first, as redundant: it behaves like {names[original]} plus noise that is "
            "unrelated to every other variable."
            for copy, original in ordering.redundant.items()
        ]
        if pairs := self.too_close:
            notes.append(f"These are too close to call: {'; '.join(f'{j} and {k}' for j, k in pairs)}.")
        if self.method == "consensus" and self._ranks_depart_from_shares():
            notes.append("A member's own ranks are its order of removal, which can differ from that of its shares.")
        notes += tables.ties(ordering.final, names)
        notes += [note for found in ordering.members.values() for note in tables.irregularities(found)]
        notes += [f"The member {name!r} gave no ranking. {why}" for name, why in ordering.abstentions.items()]
        if not self._settings.scale and {"shuffle", "dual"} & set(ordering.members):
            notes.append("The paper's algorithms split the units at random, so another seed can give another order.")
        return [*dict.fromkeys(notes), "One sample can mislead: .bootstrap() tells how firm this order is."]
