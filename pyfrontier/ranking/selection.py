"""Which variables to keep: backward elimination with a stopping rule."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools
from pyfrontier.core.checks import check_between
from pyfrontier.core.entry import entry_point, generator
from pyfrontier.formula import Data, Netputs
from pyfrontier.ranking.problem import Among, Problem, pose
from pyfrontier.ranking.relevance import RelevanceTest
from pyfrontier.report import Result, Summary, plots
from pyfrontier.solvers import Solver

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@entry_point
def select(
    formula: str,
    data: Data,
    *,
    alpha: float = 0.05,
    among: Among = None,
    by: str | None = None,
    id: str | None = None,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "Selection":
    """Drop the variables that do not matter to the frontier, one at a time, by a permutation test.

    The part of a variable that the others on its side do not explain is permuted among the units. The variable is
    relevant if the real sample has a tighter DEA frontier than the permuted ones, and moves more with the other side.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs", such as "y1 + y2 ~ x1 + x2". Efficiency is measured on the outputs that are neither
        `fixed()` nor `bad()`, and a bad output constrains a unit as an input does.
    data : DataFrame
        A row for each unit. No value may be negative.
    alpha : float, default 0.05
        The chance of keeping a variable that is irrelevant.
    among : {"inputs", "outputs", "all"} or list of str, optional
        What to test: by default the inputs, or the outputs if there is only one input. The last input and the last
        output are never dropped.
    by : str, optional
        A column, such as the year, with a frontier for each of its values. Values are permuted within each
        group, and the groups' evidence is pooled into one selection.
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
    Selection
        It lists the variables `kept`, `dropped` and `untested`, and has their `pvalues` and the reduced `formula`.

    See Also
    --------
    rank : Order the variables by importance.

    References
    ----------
    Besag and Clifford (1991). Sequential Monte Carlo p-values. Biometrika 78(2), 301-304.

    Examples
    --------
    >>> pf.select("y ~ x1 + x2 + a", pf.simulate(exponents=(0.5, 0.3))).formula
    'y ~ x1 + x2'
    """
    check_between("alpha", alpha, 1e-4, 1)
    engine, options = Solver(solver, n_jobs, progress), {"alpha": alpha, "among": among, "by": by, "seed": seed}
    specification, problem, names = pose("select", formula, data, id, engine, options)
    pvalues, dropped = _eliminate(problem, alpha, generator(seed), engine)
    named = {names[k]: pvalue for k, pvalue in pvalues.items()}
    return Selection(specification.call, specification.netputs, alpha, engine, named, tuple(names[k] for k in dropped))


def _eliminate(
    problem: Problem, alpha: float, rng: np.random.Generator, solver: Solver
) -> tuple[dict[int, float], list[int]]:
    """Each column's last p-value, and the dropped columns in order.

    A test stands until the dropped variables prove to have hidden half of its variable. So of two near-copies, each
    needless beside the other, one stays; but an irrelevant variable gets no second chance as a dropped one's proxy.
    """
    present, dropped = np.ones_like(problem.among), []
    tests: dict[int, RelevanceTest] = {}
    while True:
        reduced, place = problem.with_columns(present), present.cumsum() - 1
        for k in np.flatnonzero(present & problem.among).tolist():
            fresh = RelevanceTest(reduced, int(place[k]), alpha, rng, solver)
            if k not in tests or fresh.unexplained_variance > 2 * tests[k].unexplained_variance:
                tests[k] = fresh
                fresh.extend()
        if (weakest := _weakest({k: tests[k] for k in _droppable(problem, present)}, alpha)) is None:
            break
        present[weakest] = False
        dropped.append(weakest)
    for test in tests.values():
        while not test.settled:  # the last input or output stays, but still gets its p-value
            test.extend()
    return {k: test.pvalue for k, test in tests.items()}, dropped


def _droppable(problem: Problem, present: Bools) -> list[int]:
    """The last input that is not fixed stays too, or the selected formula would leave `dea` nothing to scale."""
    controlled = np.flatnonzero(present & problem.is_input & ~problem.fixed).tolist()
    return [k for k in problem.removable(present).tolist() if [k] != controlled]


def _weakest(tests: dict[int, RelevanceTest], alpha: float) -> int | None:
    """The column with the largest p-value, if that is above alpha. Only the tests that bear on this are extended."""
    while open_tests := [k for k, test in tests.items() if test.pvalue > alpha or not test.settled]:
        worst = max(open_tests, key=lambda k: tests[k].pvalue)
        if tests[worst].settled:
            return int(worst)
        tests[worst].extend()
    return None


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Result):
    """The result of `select`.

    Attributes
    ----------
    call : str
        The call that made it.
    alpha : float
        The level of the tests.
    """

    call: str
    _netputs: Netputs
    alpha: float
    _solver: Solver
    _pvalues: dict[str, float]
    _dropped: tuple[str, ...]

    @property
    def kept(self) -> list[str]:
        """The tested variables that stay, in the formula's order."""
        return [name for name in self._netputs.names if name in self._pvalues and name not in self._dropped]

    @property
    def dropped(self) -> list[str]:
        """The variables that went, in the order in which they did."""
        return list(self._dropped)

    @property
    def untested(self) -> list[str]:
        """The variables that `among` left out of the tests. They stay in `formula`."""
        return [name for name in self._netputs.names if name not in self._pvalues]

    @property
    def pvalues(self) -> pd.Series:
        """Each variable's p-value in its last test."""
        names = pd.Index([*self.kept, *reversed(self._dropped)], name="variable")
        return pd.Series([self._pvalues[name] for name in names], names, name="pvalue")

    @property
    def formula(self) -> str:
        """The formula without the dropped variables, ready for `dea`."""
        return self._netputs.design.restricted_to([name for name in self._netputs.names if name not in self._dropped])

    def to_frame(self) -> pd.DataFrame:
        """A row for each tested variable, with its `pvalue` and whether it is `kept`."""
        table = self.pvalues.to_frame()
        return table.assign(kept=table.index.isin(self.kept))

    def summary(self) -> Summary:
        facts = {"Call": self.call, **self._netputs.facts(), "Selected": self.formula}
        if self.untested:
            facts["Not tested"] = ", ".join(self.untested)
        facts["Solved by"] = str(self._solver)
        weak = [name for name in self.kept if self._pvalues[name] > self.alpha]
        notes = [f"{name} shows no effect, and stays only as the last on its side." for name in weak]
        if self._dropped:
            notes.append("A dropped variable adds nothing that these units can show. It may still matter in theory.")
        return Summary("Variable selection", facts, {"Permutation tests": self.to_frame()}, notes)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The p-values against alpha.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
        """
        pvalues = self.pvalues.clip(lower=1e-6).rename("p-value (dashed: alpha)")
        ax = plots.intervals(pvalues, pvalues, pvalues, "Relevance of each variable", ax)
        ax.axvline(self.alpha, color="black", linestyle="--")
        ax.set_xscale("log")
        return ax
