"""Explaining efficiency by a unit's setting: Algorithms 1 and 2 of Simar and Wilson (2007)."""

from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice, check_count, check_flag
from pyfrontier.core.entry import call_text, entry_point
from pyfrontier.core.errors import DataError, DegenerateFitError, warn
from pyfrontier.core.replication import Replicator
from pyfrontier.envelopment import specification as spec
from pyfrontier.envelopment.resampled import samples_per_block
from pyfrontier.formula import Data, netputs, regressors
from pyfrontier.inference import truncated
from pyfrontier.inference.distances import Distances
from pyfrontier.inference.regression import SecondStage
from pyfrontier.solvers import Solver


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
    algorithm : {1, 2}
        1 regresses the inefficient units' distances. 2, the double bootstrap, first corrects all for bias.
    log : bool
        Regress the log of the distance, which suits scores with a long tail.
    replications : int
        Of the regression.
    bias_replications : int
        Of DEA, in Algorithm 2.
    data, rts, orientation, id, seed, solver, n_jobs, progress
        As in `dea` and `DEA.bootstrap`.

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
    units = netputs(formula, data, model="pf.second_stage", id=id, roles=("bad", "fixed"), context="required")
    design, replicator = regressors(units, data), Replicator(seed, n_jobs, progress)
    distances = Distances.of(units, spec.hull(units, rts, Solver(solver, n_jobs, progress)), orientation)
    distances.require_inefficiency("the regression", least=design.shape[1] + 2)
    x, values = design.to_numpy(), distances.values
    _check_rank(design[values > 1])
    beta, sigma = _fit(x, values, log)
    if int(algorithm) == 2:
        task, block = partial(_redrawn, distances, x @ beta, sigma, log), samples_per_block(len(x))
        totals = replicator.run(task, bias_replications, block, "DEA replications", compiled=True)
        values = np.maximum(2 * values - np.sum(totals, axis=0) / bias_replications, values)
        beta, sigma = _fit(x, values, log)
    draws = _coefficient_draws(x[values > 1], beta, sigma, log, replications, replicator.sequel())
    distance = "1 / efficiency" if orientation == "input" else "efficiency"
    call = call_text("second_stage", formula, algorithm=algorithm, rts=rts, orientation=orientation, log=log, seed=seed)
    return SecondStage(
        call,
        units,
        sigma,
        nobs=int((values > 1).sum()),
        failed=replications - len(draws),
        _response=f"log({distance})" if log else distance,
        _params=pd.Series(beta, design.columns),
        _draws=draws,
        _scores=distances.converted(values),
    )


def _check_rank(design: pd.DataFrame) -> None:
    x = design.to_numpy()
    unexplained = np.abs(np.linalg.qr(x / np.maximum(np.linalg.norm(x, axis=0), 1e-300)).R.diagonal())
    for k in np.flatnonzero(unexplained < 1e-8):
        raise DataError(
            f"Among the inefficient units, the regressor {design.columns[k]!r} is constant or collinear with those "
            "before it, so its effect cannot be told apart. Leave it out, or merge rare categories."
        )


def _fit(x: Floats, distances: Floats, log: bool) -> tuple[Floats, float]:
    """The regression on the units inside the frontier."""
    inside = distances > 1
    beta, sigma = truncated.fit(x[inside], (np.log(distances) if log else distances)[None, inside], _floor(log))
    if np.isnan(sigma[0]):
        raise _no_maximum(log)
    return beta[0], float(sigma[0])


def _no_maximum(log: bool) -> DegenerateFitError:
    hint = "" if log else "Try log=True. "
    return DegenerateFitError(
        "The truncated regression does not converge: the distances have a longer tail than any truncated normal, so "
        f"its likelihood has no maximum. {hint}Look for outliers with pf.outliers, or add the covariates that explain "
        "the tail."
    )


def _floor(log: bool) -> float:
    return 0.0 if log else 1.0


def _redrawn(
    distances: Distances, mean: Floats, sigma: float, log: bool, block: slice, rng: np.random.Generator
) -> Floats:
    """The sum of each unit's distances to the frontiers of samples that the regression generates."""
    drawn = truncated.draw(mean, sigma, _floor(log), block.stop - block.start, rng)
    return distances.against(distances.pseudo_samples(np.exp(drawn) if log else drawn)).sum(axis=0)


def _coefficient_draws(x: Floats, beta: Floats, sigma: float, log: bool, count: int, replicator: Replicator) -> Floats:
    task, block = partial(_refitted, x, x @ beta, sigma, _floor(log)), max(30_000 // len(x), 1)
    draws = np.concatenate(replicator.run(task, count, block, "regressions", compiled=True))
    draws = draws[~np.isnan(draws[:, 0])]
    if len(draws) < max(count / 2, 2):
        raise _no_maximum(log)
    if len(draws) < 0.99 * count:
        warn(f"{count - len(draws)} of {count} replications did not converge, so the intervals are too narrow.")
    return draws


def _refitted(x: Floats, mean: Floats, sigma: float, floor: float, block: slice, rng: np.random.Generator) -> Floats:
    return truncated.fit(x, truncated.draw(mean, sigma, floor, block.stop - block.start, rng), floor).beta
