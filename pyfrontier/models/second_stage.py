"""Explaining efficiency by a unit's setting: Algorithms 1 and 2 of Simar and Wilson (2007)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice, check_count, check_flag
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import DataError, DegenerateFitError
from pyfrontier.core.replication import Replicator
from pyfrontier.formula import Data, regressors
from pyfrontier.inference import truncated
from pyfrontier.inference.radial_sample import RadialSample, require_inefficiency
from pyfrontier.inference.resampling import replicate, samples_per_block, successes
from pyfrontier.inference.uncertainty import Draws
from pyfrontier.measures.specification import specify
from pyfrontier.report.tables import number
from pyfrontier.results.regression import Regression
from pyfrontier.solvers import Solver
from pyfrontier.technology.choice import CONVEX

SIGN = (
    "A positive coefficient means that units with more of the variable are LESS efficient: farther from the frontier."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SecondStage(Regression):
    """A `Regression` of efficiency on the units' setting.

    Attributes
    ----------
    sigma : float
        The standard deviation of the error before truncation.
    failed : int
        The replications that did not converge.
    """

    sigma: float
    failed: int


@entry_point
def second_stage(
    formula: str,
    data: Data,
    *,
    algorithm: int = 2,
    rts: str = "vrs",
    orientation: str = "input",
    log: bool = False,
    replications: int = 2000,
    bias_replications: int = 100,
    disposal: str = "inequality",
    id: str | None = None,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> SecondStage:
    """Regress each unit's distance from the DEA frontier on its setting, with bootstrap inference.

    The distance is 1 on the frontier and larger inside it, so a positive coefficient means less efficient.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs | regressors". The part after | is an ordinary regression formula.
    data : DataFrame
        One row for each unit.
    algorithm : {1, 2}
        1 regresses the inefficient units' distances. 2, the double bootstrap, first corrects all for bias.
    rts : {"vrs", "crs", "drs", "irs"}
        Returns to scale: variable, constant, non-increasing or non-decreasing.
    orientation : {"input", "output"}
        Whether inputs shrink or outputs grow.
    log : bool
        Regress the log of the distance, which suits scores with a long tail.
    replications : int
        Of the regression.
    bias_replications : int
        Of DEA, in Algorithm 2.
    disposal : {"inequality", "weak"}
        Of `bad()` outputs. Under the inequality, emitting more never improves a score. "weak" is the equality of
        much published work, under which it can.
    id : str, optional
        The column that labels the units; by default the index does.
    seed : int, optional
        For the random numbers. None draws a fresh one.
    solver : {"auto", "gurobi", "highs"}
        "auto" runs compiled kernels, and checks each answer.
    n_jobs : int, optional
        Workers; by default one for each core. They never change a result.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in a long job.

    Returns
    -------
    Regression
        With `params`, `bse`, `pvalues` and `conf_int`, as in statsmodels, and the `efficiency` that was regressed.

    References
    ----------
    Simar and Wilson (2007). Estimation and inference in two-stage, semi-parametric models of production processes.
    Journal of Econometrics 136(1).

    Examples
    --------
    >>> f = "Energy + Length + Customers ~ OPEX + CAPEX | PerUndGr"
    >>> list(pf.second_stage(f, pf.load("electricity")).params.index)
    ['Intercept', 'PerUndGr']
    """
    check_choice("algorithm", str(algorithm), ("1", "2"))
    check_flag("log", log)
    check_count("replications", replications, least=2)
    check_count("bias_replications", bias_replications)
    check_choice("rts", rts, CONVEX)
    options = {
        "algorithm": algorithm,
        "rts": rts,
        "orientation": orientation,
        "log": log,
        "disposal": disposal,
        "seed": seed,
    }
    spec = specify("second_stage", formula, data, id, Solver(solver, n_jobs, progress), options, context="required")
    design, replicator = regressors(spec.netputs, data), Replicator(seed, n_jobs, progress)
    sample = RadialSample.of(spec, orientation)
    x, distances = design.to_numpy(), sample.distances
    require_inefficiency(distances, "the regression", least=design.shape[1] + 2)
    _check_rank(design[distances > 1])
    beta, sigma = _fit(x, distances, log)
    if int(algorithm) == 2:
        task, block = partial(_redrawn, sample, x @ beta, sigma, log), samples_per_block(len(x))
        totals = replicator.run(task, bias_replications, block, "DEA replications", compiled=True)
        distances = np.maximum(2 * distances - np.sum(totals, axis=0) / bias_replications, distances)
        beta, sigma = _fit(x, distances, log)
    inside = x[distances > 1]
    task, block = partial(_refitted, inside, inside @ beta, sigma, _floor(log)), max(30_000 // len(inside), 1)
    draws = replicate(task, replicator.sequel(), replications, block, "regressions")
    draws = successes(draws, "did not converge", _no_maximum(log), least=max(replications / 2, 2))
    response = "1 / efficiency" if orientation == "input" else "efficiency"
    response, scores = f"log({response})" if log else response, sample.measure.shephard(distances)
    params, failed = pd.Series(beta, design.columns), replications - len(draws)
    facts = {
        **spec.netputs.facts(),
        "Response": f"{response}, for {len(inside):,} units",
        "Sigma": number(sigma),
        "Replications": f"{len(draws):,} used, {failed:,} did not converge",
    }
    return SecondStage(
        call=spec.call,
        nobs=len(inside),
        higher_is_better=sample.measure.higher_is_better,
        sigma=sigma,
        failed=failed,
        _title="Second stage: truncated regression",
        _response=response,
        _params=params,
        _uncertainty=Draws(draws),
        _efficiency=spec.netputs.units.series(scores, "efficiency"),
        _facts=facts,
        _notes=[SIGN],
        _axis_label="coefficient (positive: less efficient)",
    )


def _check_rank(design: pd.DataFrame) -> None:
    x = design.to_numpy()
    unexplained = np.abs(np.linalg.qr(x / np.maximum(np.linalg.norm(x, axis=0), 1e-300)).R.diagonal())
    if len(collinear := design.columns[unexplained < 1e-8]):
        raise DataError(
            f"Among the inefficient units, the regressor {collinear[0]!r} is constant or collinear with those "
            "before it, so its effect cannot be told apart. Leave it out, or merge rare categories."
        )


def _fit(x: Floats, distances: Floats, log: bool) -> tuple[Floats, float]:
    """The regression on the units inside the frontier."""
    inside = distances > 1
    beta, sigma = truncated.fit(x[inside], (np.log(distances) if log else distances)[None, inside], _floor(log))
    if np.isnan(sigma[0]):
        raise DegenerateFitError(_no_maximum(log))
    return beta[0], float(sigma[0])


def _no_maximum(log: bool) -> str:
    hint = "" if log else "Try log=True. "
    return (
        "The truncated regression does not converge: the distances have a longer tail than any truncated normal, so "
        f"its likelihood has no maximum. {hint}Look for outliers with pf.outliers, or add the covariates that explain "
        "the tail."
    )


def _floor(log: bool) -> float:
    return 0.0 if log else 1.0


def _redrawn(
    sample: RadialSample, mean: Floats, sigma: float, log: bool, block: slice, rng: np.random.Generator
) -> Floats:
    """The sum of each unit's distances to the frontiers of samples that the regression generates."""
    drawn = truncated.draw(mean, sigma, _floor(log), block.stop - block.start, rng)
    return sample.against(sample.moved_to(np.exp(drawn) if log else drawn)).sum(axis=0)


def _refitted(x: Floats, mean: Floats, sigma: float, floor: float, block: slice, rng: np.random.Generator) -> Floats:
    return truncated.fit(x, truncated.draw(mean, sigma, floor, block.stop - block.start, rng), floor).beta
