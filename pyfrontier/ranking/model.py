"""A ranking of variables from a formula."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.checks import check_choice, check_flag
from pyfrontier.core.entry import call_text, entry_point, generator
from pyfrontier.core.errors import OptionError
from pyfrontier.core.replication import Replicator
from pyfrontier.formula import Data, Netputs, netputs
from pyfrontier.ranking import tables
from pyfrontier.ranking.elimination import Settings, removable
from pyfrontier.ranking.methods import MEASURES, METHODS, VOTES, Ordering, mean_ranks, order_columns
from pyfrontier.ranking.problem import Among, Problem, check_draws, default_side
from pyfrontier.ranking.stability import RankingBootstrap, resample
from pyfrontier.report import Result, Summary, plots
from pyfrontier.solvers import Solver
from pyfrontier.technology.ocem.requirements import check_distinct

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@entry_point
def rank(
    formula: str,
    data: Data,
    *,
    method: str = "shuffle",
    among: Among = None,
    repeats: int = 30,
    scale: bool = True,
    id: str | None = None,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "Ranking":
    """Order variables by their importance to the frontier, removing the least important one at a time.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs", such as "y1 + y2 ~ x1 + x2".
    data : DataFrame
        A row for each unit. No value may be negative.
    method : {"shuffle", "dual", "dea", "regression", "elasticity", "consensus"}, default "shuffle"
        What measures a variable's importance:

        - "shuffle": the growth of OCEM's error when its values change places (Shuffling-OCEM [1]_).
        - "dual": the change in OCEM's dual objective when it is set to zero (Dual-OCEM [1]_).
        - "dea": the share of efficiency that the units lose without it, after [2]_.
        - "regression": its t statistic against the DEA scores found without it, after [3]_.
        - "elasticity": its coefficient on a log-linear stochastic frontier. It ranks inputs only.
        - "consensus": its mean rank under "shuffle", "dea" and "elasticity". This is right most often.
    among : {"inputs", "outputs", "all"} or list of str, optional
        What to rank: by default the inputs, or the outputs if there is only one input. The last input and the last
        output are never removed.
    repeats : int, default 30
        Shuffles of each variable in each round, at most 100,000.
    scale : bool, default True
        Make OCEM free of units: divide each column by its standard deviation, and take a shuffle's error in logs.
        `repeats=1, scale=False` is the paper as printed.
    id : str, optional
        The column that labels the units in messages. By default the table's index does.
    seed : int or None, default 0
        For the random numbers. None draws a fresh seed.
    solver : {"auto", "gurobi", "highs"}, default "auto"
        "auto" uses the package's own solvers and checks each answer.
    n_jobs : int, optional
        The number of workers. By default there is one for each core.
    progress : bool, optional
        Whether to show a progress bar. By default it appears once a job has proved long.

    Returns
    -------
    Ranking
        It has the `order` of the names, their `ranks`, every round's importances in `steps`, and `bootstrap()` to
        tell how firm the order is.

    See Also
    --------
    select : Test which variables to keep.

    References
    ----------
    .. [1] Moragues, Aparicio and Esteve (2023). Ranking the importance of variables in a nonparametric frontier
       analysis using unsupervised machine learning techniques. Mathematics 11(11), 2590.
    .. [2] Pastor, Ruiz and Sirvent (2002). A statistical test for nested radial DEA models. Operations Research
       50(4), 728-735.
    .. [3] Ruggiero (2005). Impact assessment of input omission on DEA. International Journal of Information
       Technology and Decision Making 4(3), 359-368.

    Examples
    --------
    >>> pf.rank("y ~ a + x2 + x1", pf.simulate(exponents=(0.6, 0.3))).order
    ['x1', 'x2', 'a']
    """
    check_choice("method", method, METHODS)
    check_draws("repeats", repeats)
    check_flag("scale", scale)
    units = netputs(formula, data, model="pf.rank", id=id)
    among = default_side(units) if among is None else among
    problem = Problem.of(units, among, "pf.rank")
    check_distinct(units)
    if len(removable(np.ones_like(problem.among), problem.m, problem.among)) < 2:
        mend = "Use among='all'." if len(problem.names) > 2 else "The formula needs two inputs or two outputs."
        raise OptionError(f"among={among!r} leaves nothing to compare. {mend}")
    if method == "elasticity" and problem.among[problem.m :].any():
        raise OptionError("method='elasticity' ranks inputs only. For outputs use 'shuffle', 'dea' or 'consensus'.")
    settings = Settings(generator(seed), Solver(solver, n_jobs, progress), int(repeats), bool(scale))
    used = {"repeats": repeats} if method in ("shuffle", "consensus") else {}
    if method in ("shuffle", "consensus", "dual"):
        used["scale"] = scale
    call = call_text("rank", formula, method=method, among=among, **used, seed=seed)
    ordering = order_columns(problem.z, problem.m, problem.among, method, settings)
    return Ranking(call, method, units, problem, settings, ordering)


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Result):
    """The result of `rank`.

    Attributes
    ----------
    call : str
        The call that made it.
    method : str
        The name of the ranking method.
    """

    call: str
    method: str
    _netputs: Netputs
    _problem: Problem
    _settings: Settings
    _ordering: Ordering

    @property
    def order(self) -> list[str]:
        """The names, the most important first. Tied names stand in an order drawn by lot; `ranks` shows ties."""
        return [self._problem.names[k] for k in self._ordering.order]

    @property
    def ranks(self) -> pd.Series:
        """Each variable's rank, from 1. Tied variables share one."""
        return pd.Series(self._ordering.ranks, pd.Index(self.order, name="variable"), name="rank")

    @property
    def steps(self) -> pd.DataFrame:
        """A row for each round and candidate: its importance and spread, and the round's mu, nu and error."""
        members = self._ordering.members.items()
        return pd.concat([tables.steps(name, found, self._problem.names) for name, found in members], ignore_index=True)

    def to_frame(self) -> pd.DataFrame:
        """The ranks, with the importances of the first round, the only one that compares all the variables.

        For a consensus, each member's ranks and their mean take the importances' place.
        """
        table, names, members = self.ranks.to_frame(), self._problem.names, self._ordering.members
        if self.method == "consensus":
            columns = {name: pd.Series(found.ranks, [names[k] for k in found.order]) for name, found in members.items()}
            return table.assign(mean_rank=mean_ranks(members, len(names))[self._ordering.order], **columns)
        steps = self.steps.set_index("variable")
        first, removed = steps[steps["round"] == 1], steps["round"][steps["removed"]].astype("Int64")
        return table.assign(importance=first["importance"], spread=first["spread"], removed_in_round=removed)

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
        replicator = Replicator(seed, n_jobs, progress)
        ranked = self.call, self.order, self._problem, self.method, self._settings
        return resample(*ranked, replications, level, replicator)

    def summary(self) -> Summary:
        facts = {"Call": self.call, **self._netputs.facts(), "Solved by": str(self._settings.solver)}
        names, members = self._problem.names, self._ordering.members
        notes = [note for found in members.values() for note in tables.notes(found, names)]
        notes += [f"The member {name!r} gave no ranking. {why}" for name, why in self._ordering.abstentions.items()]
        notes = [*dict.fromkeys(notes), "One sample can mislead: .bootstrap() tells how firm this order is."]
        if unranked := [name for name in self._netputs.names if name not in self.order]:
            facts["Not ranked"] = ", ".join(unranked)
        shown = tables.with_ties_marked(self.ranks)
        if self.method == "consensus":
            votes = ", ".join(f"{name} {VOTES[name]}" for name in members)
            table = self.to_frame().assign(rank=shown)
            return Summary("Variable ranking by consensus", facts, {f"Ranks (votes: {votes})": table}, notes)
        method, found = MEASURES[self.method], members[self.method]
        facts["Importance"] = f"{method.meaning} (standard deviation)" if self.method == "shuffle" else method.meaning
        by_round = pd.concat([shown, tables.importances(found, names).reindex(shown.index)], axis=1)
        shown_tables = {
            "Ranking, with importances that compare only within one round": by_round,
            "Rounds": tables.rounds(found, names),
        }
        return Summary(f"Variable ranking by {method.title}", facts, shown_tables, notes)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The first round's importances, give or take a standard deviation; for a consensus, the members' ranks.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
        """
        table = self.to_frame()
        if self.method == "consensus":
            members = table[list(self._ordering.members)]
            centre = table["mean_rank"].rename("mean rank, and the range over the members")
            return plots.intervals(centre, members.min(axis=1), members.max(axis=1), "Consensus ranking", ax)
        centre, spread = table["importance"].rename(MEASURES[self.method].meaning), table["spread"].fillna(0)
        return plots.intervals(centre, centre - spread, centre + spread, "Importance in the first round, by rank", ax)
