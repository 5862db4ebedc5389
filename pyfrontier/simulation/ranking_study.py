"""Monte Carlo studies of ranking methods, with the tables of Moragues, Aparicio and Esteve (2023)."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.checks import check_choice
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import OptionError, listing, warn
from pyfrontier.core.replication import Replicator
from pyfrontier.report import Result, Summary, plots
from pyfrontier.simulation.checkpoint import Blocks, Checkpoint, Revisions
from pyfrontier.simulation.contestants import Methods, as_methods, revisions, trial
from pyfrontier.simulation.designs import FUNCTION_NAMES
from pyfrontier.simulation.scenario import Scenario
from pyfrontier.simulation.trials import Scenarios, as_scenarios, by_trial, open_checkpoint, report_failures, run_trials
from pyfrontier.solvers import Solver

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# What each of the paper's Tables 1 to 6 is split by, and the number of inputs that it is confined to.
TABLES: dict[int, tuple[list[str], int | None]] = {
    1: ([], None),
    2: (["n"], None),
    3: (["inefficiency"], None),
    4: (["level"], None),
    5: (["function"], 6),
    6: (["function"], 4),
}


@entry_point
def study(
    scenarios: Scenarios = "paper",
    methods: Methods = "paper",
    *,
    replications: int = 100,
    among: str = "inputs",
    checkpoint: str | PathLike[str] | None = None,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "Study":
    """Measure how often ranking methods find the true order. With no arguments, this is the whole study of [1]_.

    Parameters
    ----------
    scenarios : "paper", "varied", "kinked", Scenario or list of Scenario, default "paper"
        The processes that generate the samples. "paper" is the 136 scenarios of [1]_. "varied" is 12 with three
        relevant inputs, which depart from Cobb-Douglas in technology, correlation, sizes or noise. "kinked" is 16
        on which a log-linear frontier is wrong: fixed proportions, saturation, a capacity, and several outputs.
    methods : "paper", str, list or mapping, default "paper"
        "paper" is its two methods as printed. Otherwise give one or a list of "shuffle", "dual", "dea", "regression",
        "elasticity" and "consensus". Or map labels to such names, to dicts of `method`, `repeats` and `scale` (options
        of `rank`, but the method is "shuffle" unless named), or to functions of (formula, data) that return the names
        from most to least important.
    replications : int, default 100
        Samples of each scenario. Every method sees the same ones, with the columns in random order.
    among : {"inputs", "outputs"}, default "inputs"
        What to rank. "outputs" needs scenarios with two outputs or more.
    checkpoint : path, optional
        A file that records finished work. The same call goes on from it after an interruption. Outcomes of a
        method that has changed since the file was written are never pooled with new ones.
    seed : int or None, default 0
        For the random numbers. None draws a fresh seed.
    solver : {"auto", "gurobi", "highs"}, default "auto"
        "auto" uses the package's own solvers and checks each answer.
    n_jobs : int, optional
        The number of workers, which never changes a result. By default there is one for each core. Under
        `joblib.parallel_config(backend="dask")` the replications run on the cluster.
    progress : bool, optional
        Whether to show a progress bar. By default it appears once a job has proved long.

    Returns
    -------
    Study
        It has each method's `accuracy()`, the `frequencies()` of each variable in each position, the paper's tables by
        `table(number)`, a row for each run in `to_frame()`, and the `failures`.

    See Also
    --------
    frontier_study : Measure how near the estimators come to the true frontier.

    References
    ----------
    .. [1] Moragues, Aparicio and Esteve (2023). Ranking the importance of variables in a nonparametric frontier
       analysis using unsupervised machine learning techniques. Mathematics 11(11), 2590.

    Examples
    --------
    >>> result = pf.study(pf.Scenario(exponents=(0.8,)), ["dea"], replications=10)
    >>> result.accuracy()["share"].tolist()
    [1.0]
    """
    check_choice("among", among, ("inputs", "outputs"))
    designs, compared = as_scenarios(scenarios), as_methods(methods)
    if among == "outputs" and min(len(design.output_names) for design in designs) < 2:
        raise OptionError("among='outputs' needs scenarios with two outputs or more.")
    run = partial(trial, list(compared.values()), among, Solver(solver).name)
    described = [[name, method if isinstance(method, dict) else "function"] for name, method in compared.items()]
    replicator = Replicator(seed, n_jobs, progress)
    saved = open_checkpoint(
        checkpoint, designs, replications, replicator, revisions(compared), methods=described, rankings=among
    )
    trials, labels = replications * len(designs), list(compared)
    if (finished := _finished_earlier(saved, trials)) is not None:
        runs = _runs_of(saved.other_blocks[finished], dict(enumerate(labels)))
        changed = listing(repr(labels[k]) for k in _changed(saved, finished))
        note = f"Another version of {changed} made these outcomes. To measure the present one, name a new checkpoint."
    else:
        run_trials(run, designs, replications, replicator, saved)
        runs, note = _runs_of(saved.blocks, dict(enumerate(labels))), ""
        for other, blocks in saved.other_blocks.items():
            runs += _runs_of(blocks, {k: f"{labels[k]} (revision {other[k]})" for k in _changed(saved, other)})
            note = "The checkpoint was begun with another revision of some methods. Their outcomes are listed apart."
    if note:
        warn(note)
    rows = [(t % len(designs), t // len(designs), *outcome) for t, *outcome in runs]
    table = pd.DataFrame(rows, columns=["scenario", "replication", "method", "order", "seconds"])
    result = Study(designs, among, table, note)
    report_failures(result.failures["reason"].tolist(), len(rows))
    return result


def _finished_earlier(saved: Checkpoint, trials: int) -> Revisions | None:
    """The revisions under which the study was finished, unless it has been begun under the present ones."""
    finished = [other for other, blocks in saved.other_blocks.items() if len(by_trial(blocks)) == trials]
    return finished[-1] if finished and not saved.blocks else None


def _changed(saved: Checkpoint, other: Revisions) -> list[int]:
    return [k for k, revision in enumerate(saved.revisions) if revision != other[k]]


def _runs_of(blocks: Blocks, labels: dict[int, str]) -> list[tuple]:
    """The trial, label, order and seconds of each run of the methods that `labels` names by their position."""
    return [(t, label, *outcomes[k]) for t, outcomes in by_trial(blocks).items() for k, label in labels.items()]


@dataclass(frozen=True, eq=False, repr=False)
class Study(Result):
    """The result of `study`. Tables can be split `by` any field of `Scenario`, by "function" or by "scenario"."""

    scenarios: tuple[Scenario, ...]
    among: str
    _outcomes: pd.DataFrame
    _note: str  # on outcomes that another revision of a method made

    @property
    def failures(self) -> pd.DataFrame:
        """The runs that gave no ranking, and why. They are left out of the shares."""
        failed = self._outcomes[self._failed].rename(columns={"order": "reason"})
        return failed.drop(columns="seconds").reset_index(drop=True)

    def to_frame(self) -> pd.DataFrame:
        """A row for each run that gave a ranking: its scenario, its order, and the share of variables placed right."""
        return self._runs.copy()

    def accuracy(self, by: str | Sequence[str] = "variables") -> pd.DataFrame:
        """The share of variables in their right place, with its 95% Monte Carlo interval."""
        from statsmodels.stats.proportion import proportion_confint

        table = self._runs.groupby(self._keys(by), sort=False)["right"].agg(share="mean", variance="var", runs="size")
        # A run's variables are not independent, so Wilson's interval is given the effective number of trials: that at
        # which a binomial share would have the variance seen here.
        share, variance = table["share"], table["variance"]
        trials = table["runs"] * (share * (1 - share) / variance).where(variance > 1e-12, 1.0)
        low, high = proportion_confint(share * trials, trials, method="wilson")
        return table[["share"]].assign(low=low, high=high, runs=table["runs"])

    def frequencies(self, by: str | Sequence[str] = ()) -> pd.DataFrame:
        """The share of runs that put each variable in each position. Position 1 is the most important."""
        keys = self._keys(["variables", *([by] if isinstance(by, str) else by)])
        places = self._runs[[*keys, "order"]].explode("order").rename(columns={"order": "variable"})
        places["position"] = places.groupby(level=0).cumcount() + 1
        table = places.groupby([*keys, "variable"])["position"].value_counts(normalize=True).unstack(fill_value=0.0)
        variables = table.index.get_level_values("variables").to_numpy()
        table = table.where(table.columns.to_numpy() <= variables[:, None])  # later positions do not exist
        return table.sort_index(key=lambda level: level.map(_irrelevant_last) if level.name == "variable" else level)

    def table(self, number: int) -> pd.DataFrame:
        """The paper's Table 1 to 7."""
        if number == 7:
            return self._runs.pivot_table("seconds", ["variables", "n"], "method", sort=False).sort_index()
        if number not in TABLES:
            raise OptionError(f"The paper has Tables 1 to 7, not {number!r}.")
        by, variables = TABLES[number]
        table = self.frequencies(by)
        if variables is not None:
            table = table[table.index.get_level_values("variables") == variables].dropna(axis=1, how="all")
        return table

    @property
    def figure2(self) -> pd.DataFrame:
        """The paper's Figure 2: with one relevant input, the share ranked right for each exponent."""
        runs = self._runs[self._runs["exponents"].map(len) == 1]
        return runs.assign(exponent=runs["exponents"].str[0]).pivot_table("right", "exponent", "method")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each method's accuracy, with its interval."""
        table = self.accuracy().sort_index(level="variables", sort_remaining=False)
        table.index = pd.Index([f"{method}, {count} {self.among}" for method, count in table.index])
        centre = table["share"].rename("share of variables in their right place")
        return plots.intervals(centre, table["low"], table["high"], "Accuracy, with 95% intervals", ax)

    def plot_figure2(self, ax: "Axes | None" = None) -> "Axes":
        return plots.lines(self.figure2, "One relevant and one irrelevant input", "share ranked right", ax)

    def plot_frequencies(self, method: str, variables: int, ax: "Axes | None" = None) -> "Axes":
        """One block of Table 1 as a heat map."""
        check_choice("method", method, self._runs["method"].unique().tolist())
        check_choice("variables", str(variables), self._runs["variables"].astype(str).unique().tolist())
        block = self.frequencies().loc[method, variables].dropna(axis=1)
        return plots.heat_map(block, f"{method}, {variables} {self.among}", ax)

    def summary(self) -> Summary:
        facts = {
            "Scenarios": f"{len(self.scenarios):,}",
            "Replications": f"{self._outcomes['replication'].nunique():,} of each",
            "Runs": f"{len(self._outcomes):,}, of which {self._failed.sum():,} failed",
        }
        title = "Share of variables in their right place, with 95% intervals"
        tables = {title: self.accuracy()} if len(self._runs) else {}
        reasons = self.failures.groupby(["method", "reason"]).size()
        notes = [f"{method} failed {count:,} times. {reason}" for (method, reason), count in reasons.head().items()]
        return Summary("Monte Carlo study of rankings", facts, tables, [*notes, self._note] if self._note else notes)

    def _keys(self, by: str | Sequence[str]) -> list[str]:
        keys = [by] if isinstance(by, str) else list(by)
        for key in keys:
            check_choice("by", key, ["method", "scenario", "variables", "function", *asdict(self.scenarios[0])])
        return list(dict.fromkeys(["method", *keys]))

    @cached_property
    def _failed(self) -> pd.Series:
        return self._outcomes["order"].map(lambda order: isinstance(order, str)).astype(bool)

    @cached_property
    def _runs(self) -> pd.DataFrame:
        runs = self._outcomes[~self._failed].reset_index(drop=True)
        truths = [scenario.importance(self.among) for scenario in self.scenarios]
        designs = pd.DataFrame([asdict(scenario) for scenario in self.scenarios])
        designs["variables"] = [len(truth) for truth in truths]
        designs["function"] = [FUNCTION_NAMES.get(exponents, str(exponents)) for exponents in designs["exponents"]]
        right = [_share_right(order, truths[k]) for order, k in zip(runs["order"], runs["scenario"], strict=True)]
        return runs.assign(order=runs["order"].map(tuple), right=right).join(designs, on="scenario")


def _share_right(order: list[str], importance: dict[str, float]) -> float:
    """Variables of equal importance are right in each other's places."""
    found = [importance[name] for name in order]
    return float(np.equal(found, sorted(found, reverse=True)).sum() / len(found))


def _irrelevant_last(name: str) -> float:
    """A key that sorts x1, x2, ..., x10 by number, and then the irrelevant a or b."""
    return np.inf if name in ("a", "b") else int(name[1:] or 0)
