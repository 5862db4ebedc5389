"""A Monte Carlo study of how near each estimator comes to the true frontier and the true scores."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.checks import check_choice
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import DataError, OptionError
from pyfrontier.core.replication import Replicator
from pyfrontier.report import Result, Summary, plots
from pyfrontier.simulation.estimators import ESTIMATORS
from pyfrontier.simulation.scenario import Scenario
from pyfrontier.simulation.trials import Scenarios, as_scenarios, report_failures, run_trials
from pyfrontier.solvers import Solver

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@entry_point
def frontier_study(
    scenarios: Scenarios = "varied",
    *,
    methods: str | Sequence[str] = ("dea", "ocem", "sfa", "stoned"),
    replications: int = 100,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "FrontierStudy":
    """Compare DEA, OCEM, SFA and StoNED by their errors against the true frontier and the true scores.

    Each has its defaults, in the output orientation, and sees the relevant variables only. A unit's error in the
    frontier is the distance between its outputs as projected on the estimated frontier and on the true one.

    Parameters
    ----------
    scenarios : "varied", "paper", Scenario or list of Scenario, default "varied"
        The processes that generate the samples. "paper" is the 136 scenarios of [1]_. "varied" is 12 with three
        relevant inputs, which depart from Cobb-Douglas in technology, correlation, sizes or noise.
    methods : str or list of str, default ("dea", "ocem", "sfa", "stoned")
        "sfa" is Cobb-Douglas, and "translog" its other form. StoNED takes one output, and most of the time.
    replications : int, default 100
        Samples of each scenario. All the estimators see the same ones.
    seed : int or None, default 0
        For the random numbers. None draws a fresh seed.
    solver : {"auto", "gurobi", "highs"}, default "auto"
        "auto" uses the package's own solvers and checks each answer. StoNED always uses it.
    n_jobs : int, optional
        The number of workers, which never changes a result. By default there is one for each core. Under
        `joblib.parallel_config(backend="dask")` the replications run on the cluster.
    progress : bool, optional
        Whether to show a progress bar. By default it appears once a job has proved long.

    Returns
    -------
    FrontierStudy
        `to_frame()` has each scenario's mean squared errors in the frontier, and the ratio of OCEM's to DEA's with its
        95% Monte Carlo interval. `ratios` sets every method against the first in that way. `score_errors` has the
        root mean squared errors in efficiency, and `failures` the samples in which a method found no frontier.

    See Also
    --------
    study : Measure how often ranking methods find the true order.

    References
    ----------
    .. [1] Moragues, Aparicio and Esteve (2023). Ranking the importance of variables in a nonparametric frontier
       analysis using unsupervised machine learning techniques. Mathematics 11(11), 2590.

    Examples
    --------
    >>> result = pf.frontier_study(pf.Scenario(n=50), replications=10)
    >>> bool(result.to_frame()["ratio"].iloc[0] < 1)
    True
    """
    names = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    if not names:
        raise OptionError("methods needs at least one estimator, such as 'dea'.")
    for name in names:
        check_choice("methods", name, ESTIMATORS)
    designs, run = as_scenarios(scenarios), partial(_trial, names, Solver(solver).name)
    trials = run_trials(run, designs, replications, Replicator(seed, n_jobs, progress))
    rows = [(t, t % len(designs), *outcome) for t, outcomes in enumerate(trials) for outcome in outcomes]
    columns = ["sample", "scenario", "method", "frontier", "score", "reason"]
    result = FrontierStudy(designs, pd.DataFrame(rows, columns=columns))
    report_failures(result.failures["reason"].tolist(), len(rows))
    return result


def _trial(names: list[str], solver: str, scenario: Scenario, rng: np.random.Generator) -> list:
    """For each method, its label, its mean squared errors in the frontier and the scores, and why it failed."""
    true_scores = 1 / replace(scenario, noise=0.0).draw(deepcopy(rng)).efficiency  # the same units, without noise
    x, y, true_factor = scenario.draw(rng)
    x, y, outcomes = x[:, : len(scenario.exponents)], y[:, : scenario.outputs], []
    for label, fit in (ESTIMATORS[name] for name in names):
        try:
            factor, scores = fit(x, y, Solver(solver).inside_loop())
        except DataError as error:
            outcomes.append([label, np.nan, np.nan, str(error)])
        else:
            frontier_error = np.mean((factor - true_factor) ** 2 * (y**2).sum(axis=1))
            outcomes.append([label, float(frontier_error), float(np.mean((scores - true_scores) ** 2)), None])
    return outcomes


@dataclass(frozen=True, eq=False, repr=False)
class FrontierStudy(Result):
    """The result of `frontier_study`."""

    scenarios: tuple[Scenario, ...]
    _errors: pd.DataFrame  # a row for each sample and method

    _other_tables = ("ratios", "score_errors", "failures")

    @property
    def failures(self) -> pd.DataFrame:
        """The samples in which a method found no frontier. They count neither for it nor in its ratios."""
        return self._errors.dropna(subset="reason")[["scenario", "method", "reason"]].reset_index(drop=True)

    def to_frame(self) -> pd.DataFrame:
        """Each scenario's mean squared errors in the frontier, and OCEM's over DEA's with its 95% interval."""
        table = self._by_sample("frontier").groupby("scenario").mean()
        if {"DEA", "OCEM"} <= set(table):
            table = table.join(self._ratio("OCEM", "DEA"))
        return self._labelled(table.assign(failed=self._errors.groupby("scenario")["reason"].count()))

    @property
    def ratios(self) -> pd.DataFrame:
        """Each later method's mean squared error in the frontier over the first's, with a 95% Monte Carlo interval."""
        first, *others = self._methods
        tables = {method: self._labelled(self._ratio(method, first)) for method in others or [first]}
        return pd.concat(tables, names=["method"])

    @property
    def score_errors(self) -> pd.DataFrame:
        """The root mean squared errors in efficiency, on its scale from 0 to 1. The true score leaves noise out."""
        return self._labelled(np.sqrt(self._by_sample("score").groupby("scenario").mean()))

    def summary(self) -> Summary:
        replications = self._errors["sample"].nunique() // len(self.scenarios)
        facts = {"Scenarios": len(self.scenarios), "Replications": f"{replications:,} of each"}
        tables = {"Mean squared error": self.to_frame(), "Root mean squared error in efficiency": self.score_errors}
        notes = ["The ratio is OCEM's error over DEA's. For the other methods', see .ratios."]
        return Summary(
            "Monte Carlo study of frontier error", facts, tables, notes if "ratio" in self.to_frame() else []
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The `ratios`, with their intervals."""
        ratios, ax = self.ratios, plots.axes(ax, 8, min(2 + 0.45 * len(self.scenarios), 12))
        methods, places = ratios.index.unique("method"), np.arange(len(self.scenarios))
        for k, method in enumerate(methods):
            table, rows = ratios.loc[method], places + 0.7 * ((k + 0.5) / len(methods) - 0.5)
            ax.hlines(rows, table["low"], table["high"], color=f"C{k}", alpha=0.5)
            ax.plot(table["ratio"].to_numpy(), rows, "o", color=f"C{k}", markersize=4, label=method)
        if len(places) <= plots.MOST_LABELS:
            ax.set_yticks(places, plots.labels(self._labels()))
        ax.axvline(1, color="black", linestyle="--")
        ax.set(xscale="log", xlabel=f"mean squared error over that of {self._methods[0]}", title="Frontier error")
        ax.set_ylim(len(places) - 0.5, -0.5)
        ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
        return ax

    @property
    def _methods(self) -> list[str]:
        return self._errors["method"].unique().tolist()

    def _by_sample(self, error: str) -> pd.DataFrame:
        """A column for each method."""
        table = self._errors.pivot(index=["scenario", "sample"], columns="method", values=error)
        return table[self._methods].rename_axis(columns=None)

    def _ratio(self, method: str, base: str) -> pd.DataFrame:
        """Over the samples in which both found a frontier. The interval is by the delta method, in logs."""
        errors = self._by_sample("frontier")
        errors = errors.where(errors[method].notna() & errors[base].notna(), axis=0)
        means = errors.groupby("scenario").mean()
        relative = errors.div(means, level="scenario")
        margin = np.exp(1.96 * (relative[method] - relative[base]).groupby("scenario").sem())
        ratio = means[method] / means[base]
        return pd.DataFrame({"ratio": ratio, "low": ratio / margin, "high": ratio * margin})

    def _labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.set_axis(pd.Index(self._labels(), name="scenario"))

    def _labels(self) -> list[str]:
        """Each scenario by the fields that vary in the study. Defaults are left out, except for exponents and n."""
        designs, default = [asdict(scenario) for scenario in self.scenarios], asdict(Scenario())
        varying = [key for key in default if len({design[key] for design in designs}) > 1] or ["exponents"]
        labels = []
        for design in designs:
            shown = [key for key in varying if key in ("exponents", "n") or design[key] != default[key]]
            labels.append(", ".join(f"{key}={design[key]}" for key in shown) or "default")
        return labels
