"""A Monte Carlo study of how near OCEM and DEA come to the true frontier."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.core.replication import Replicator
from pyfrontier.report import Result, Summary, plots
from pyfrontier.simulation.scenario import Scenario
from pyfrontier.simulation.trials import Scenarios, as_scenarios, report_failures, run_trials
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Points
from pyfrontier.technology.hull import Hull
from pyfrontier.technology.ocem.estimator import OneClass

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@entry_point
def frontier_study(
    scenarios: Scenarios = "varied",
    *,
    replications: int = 100,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "FrontierStudy":
    """Compare the default OCEM with VRS DEA by their mean squared error against the true frontier.

    Both see the relevant variables only. A unit's error is the distance between its outputs as projected on the
    estimated frontier and as projected on the true one.

    Parameters
    ----------
    scenarios : "varied", "paper", Scenario or list of Scenario, default "varied"
        The processes that generate the samples. "paper" is the 136 scenarios of [1]_. "varied" is 12 with three
        relevant inputs, which depart from Cobb-Douglas in technology, correlation, sizes or noise.
    replications : int, default 100
        Samples of each scenario. Both estimators see the same ones.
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
    FrontierStudy
        `to_frame()` has each scenario's mean squared errors, and the ratio of OCEM's to DEA's with its 95% Monte Carlo
        interval. `failures` lists the samples in which OCEM found no frontier.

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
    designs, run = as_scenarios(scenarios), partial(_trial, Solver(solver).name)
    rows = pd.DataFrame(run_trials(run, designs, replications, Replicator(seed, n_jobs, progress)))
    rows = rows.set_axis(["DEA", "OCEM", "reason"], axis=1).assign(scenario=np.arange(len(rows)) % len(designs))
    result = FrontierStudy(designs, rows)
    report_failures(result.failures["reason"].tolist(), len(rows))
    return result


def _trial(solver: str, scenario: Scenario, rng: np.random.Generator) -> list:
    """DEA's and OCEM's mean squared errors on one sample, and the reason if OCEM failed."""
    x, y, truth = scenario.draw(rng)
    m, engine = len(scenario.exponents), Solver(solver).inside_loop()
    z = np.c_[-x[:, :m], y[:, : scenario.outputs]]
    try:
        technologies = Hull(z, m, "vrs", engine), OneClass(m, engine).fit(z)
    except DegenerateFitError as error:
        return [np.nan, np.nan, str(error)]
    outputs, length = np.arange(z.shape[1]) >= m, (z[:, m:] ** 2).sum(axis=1)
    return [*(float(np.mean((fit.farrell(Points(z), outputs) - truth) ** 2 * length)) for fit in technologies), None]


@dataclass(frozen=True, eq=False, repr=False)
class FrontierStudy(Result):
    """The result of `frontier_study`."""

    scenarios: tuple[Scenario, ...]
    _errors: pd.DataFrame

    @property
    def failures(self) -> pd.DataFrame:
        """The samples in which OCEM found no frontier. They count for neither estimator."""
        return self._errors.dropna(subset="reason")[["scenario", "reason"]].reset_index(drop=True)

    def to_frame(self) -> pd.DataFrame:
        """Each scenario's mean squared errors, and OCEM's over DEA's with its 95% Monte Carlo interval."""
        errors = self._errors
        groups = errors.groupby("scenario")
        table = groups[["DEA", "OCEM"]].mean()
        ratio = table["OCEM"] / table["DEA"]
        linearised = errors["OCEM"] - errors["scenario"].map(ratio) * errors["DEA"]  # the delta method
        margin = 1.96 * linearised.groupby(errors["scenario"]).sem() / table["DEA"]
        table = table.assign(ratio=ratio, low=ratio - margin, high=ratio + margin, failed=groups["reason"].count())
        return table.set_axis(pd.Index(self._labels(), name="scenario"))

    def summary(self) -> Summary:
        replications = len(self._errors) // len(self.scenarios)
        facts = {"Scenarios": len(self.scenarios), "Replications": f"{replications:,} of each"}
        return Summary("Monte Carlo study of frontier error", facts, {"Mean squared error": self.to_frame()})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        table = self.to_frame()
        centre = table["ratio"].rename("OCEM's mean squared error over DEA's")
        ax = plots.intervals(centre, table["low"], table["high"], "Frontier error", ax)
        ax.axvline(1, color="black", linestyle="--")
        return ax

    def _labels(self) -> list[str]:
        """Each scenario by the fields that vary in the study. Defaults are left out, except for exponents and n."""
        designs, default = [asdict(scenario) for scenario in self.scenarios], asdict(Scenario())
        varying = [key for key in default if len({design[key] for design in designs}) > 1] or ["exponents"]
        labels = []
        for design in designs:
            shown = [key for key in varying if key in ("exponents", "n") or design[key] != default[key]]
            labels.append(", ".join(f"{key}={design[key]}" for key in shown) or "default")
        return labels
