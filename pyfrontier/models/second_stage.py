"""Explaining efficiency by a unit's setting."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.checks import check_choice, check_count, check_flag
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import DataError, OptionError
from pyfrontier.core.replication import Replicator
from pyfrontier.formula import Data, regressors
from pyfrontier.inference import double_bootstrap
from pyfrontier.inference.calibrated.given_setting import OTHER_SIDE, true_scores_given
from pyfrontier.inference.clusters import clusters_of, describe
from pyfrontier.inference.mean_regression import EitherFit, MeanFit, fractional_logit, linear
from pyfrontier.inference.radial_sample import RadialSample, require_inefficiency
from pyfrontier.inference.uncertainty import Draws, Uncertainty
from pyfrontier.measures.specification import Specification, specify
from pyfrontier.report.tables import number
from pyfrontier.results.regression import Regression
from pyfrontier.solvers import Solver
from pyfrontier.technology.choice import CONVEX

MODELS = {"log-linear": "log-linear regression", "fractional": "fractional logit", "truncated": "truncated regression"}


class Fit(NamedTuple):
    """What any of the models finds. The `distances` that it regressed are in the units' canonical order."""

    beta: Floats
    uncertainty: Uncertainty
    sigma: float
    distances: Floats
    nobs: int
    facts: dict[str, str]
    failed: int = 0
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SecondStage(Regression):
    """A `Regression` of efficiency on the units' setting.

    Attributes
    ----------
    sigma : float
        The standard deviation of the error; in the truncated model, before truncation.
    failed : int
        The replications of the truncated model that did not converge.
    """

    sigma: float
    failed: int


@entry_point
def second_stage(
    formula: str,
    data: Data,
    *,
    model: str | None = None,
    algorithm: int | None = None,
    rts: str = "vrs",
    orientation: str = "input",
    log: bool | None = None,
    replications: int = 2000,
    bias_replications: int = 100,
    disposal: str = "inequality",
    id: str | None = None,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> SecondStage:
    """Regress efficiency on the units' setting.

    By default the response is the log of the distance from the frontier, so a coefficient of 0.05 means 5% farther
    from it: less efficient. The units are scored against many frontiers that may be the true one, as in `bootstrap()`,
    and the standard errors allow for that doubt. The setting must not move the frontier: see `separability_test`.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs | regressors". The part after | is an ordinary regression formula.
    data : DataFrame
        One row for each unit.
    model : {"log-linear", "fractional", "truncated"}, optional
        "log-linear" is the default. "fractional" is a logit for efficiency from 0 to 1, in which a positive
        coefficient means more efficient. "truncated" is the regression of Simar and Wilson, which takes distances to
        be truncated normal. Giving `algorithm` or `log` chooses it.
    algorithm : {1, 2}, optional
        Of the truncated model. 1 regresses the inefficient units' distances. 2, the default, corrects all for bias.
    rts : {"vrs", "crs", "drs", "irs"}
        Returns to scale: variable, constant, non-increasing or non-decreasing.
    orientation : {"input", "output"}
        Whether inputs shrink or outputs grow.
    log : bool, optional
        Whether the truncated model takes the log of the distance. By default it does not.
    replications : int
        Of the truncated model's bootstrap. The other models need none.
    bias_replications : int
        The number of frontiers that are drawn to correct the scores.
    disposal : {"inequality", "weak"}
        Of `bad()` outputs. Under the inequality, emitting more never improves a score. "weak" is the equality of
        much published work, under which it can.
    id : str, optional
        The column that labels the units; by default the index does. If ids repeat, as in a panel, all rows share one
        frontier, and the standard errors are clustered by id.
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
    Papke and Wooldridge (1996). Econometric methods for fractional response variables with an application to 401(k)
    plan participation rates. Journal of Applied Econometrics 11(6).

    Rubin (1987). Multiple Imputation for Nonresponse in Surveys. Wiley.

    Simar and Wilson (2007). Estimation and inference in two-stage, semi-parametric models of production processes.
    Journal of Econometrics 136(1).

    Examples
    --------
    >>> f = "Energy + Length + Customers ~ OPEX + CAPEX | PerUndGr"
    >>> list(pf.second_stage(f, pf.load("electricity")).params.index)
    ['Intercept', 'PerUndGr']
    """
    model, algorithm, log = _choose_model(model, algorithm, log)
    check_count("replications", replications, least=2)
    check_count("bias_replications", bias_replications, least=1 if model == "truncated" else 2)
    check_choice("rts", rts, CONVEX)
    options = {"model": model, "algorithm": algorithm, "rts": rts, "orientation": orientation, "log": log}
    engine, seeds = Solver(solver, n_jobs, progress), Replicator(seed, n_jobs, progress)
    shown = {**options, "disposal": disposal, "seed": seed}
    spec = specify("second_stage", formula, data, id, engine, shown, context="required", pools=True)
    clusters = clusters_of(spec.netputs, allowed_for=model != "truncated")
    order = spec.netputs.canonical_order
    design, sample = regressors(spec.netputs, data).iloc[order], RadialSample.of(spec, orientation)
    if model == "truncated":
        fit = _truncated(design, sample, algorithm == 2, bool(log), replications, bias_replications, seeds)
    else:
        fit = _for_the_mean(model, design, spec, sample, clusters, bias_replications, seeds)

    response, direction = _response(model, orientation, bool(log)), "more" if model == "fractional" else "less"
    scores = sample.measure.shephard(fit.distances)[np.argsort(order)]
    return SecondStage(
        call=spec.call,
        nobs=fit.nobs,
        higher_is_better=sample.measure.higher_is_better,
        sigma=fit.sigma,
        failed=fit.failed,
        _title=f"Second stage: {MODELS[model]}",
        _response=response,
        _params=pd.Series(fit.beta, design.columns),
        _uncertainty=fit.uncertainty,
        _efficiency=spec.netputs.units.series(scores, "efficiency"),
        _facts={
            **spec.netputs.facts(),
            "Response": f"{response}, for {fit.nobs:,} units",
            "Sigma": number(fit.sigma),
            **describe(spec.netputs, clusters),
            **fit.facts,
        },
        _notes=[
            f"A positive coefficient means that units with more of the variable are {direction.upper()} efficient.",
            *fit.notes,
        ],
        _axis_label=f"coefficient (positive: {direction} efficient)",
    )


def _choose_model(model: str | None, algorithm: int | None, log: bool | None) -> tuple[str, int | None, bool | None]:
    """The model, with the options of the truncated one filled in."""
    has_truncated_options = algorithm is not None or log is not None
    if model is None:
        model = "truncated" if has_truncated_options else "log-linear"
    check_choice("model", model, MODELS)
    if model != "truncated":
        if has_truncated_options:
            raise OptionError(f"algorithm and log belong to model='truncated'. Leave them out for model={model!r}.")
        return model, None, None
    algorithm, log = 2 if algorithm is None else algorithm, False if log is None else log
    check_choice("algorithm", str(algorithm), ("1", "2"))
    check_flag("log", log)
    return model, int(algorithm), log


def _response(model: str, orientation: str, log: bool) -> str:
    distance, share = ("1 / efficiency", "efficiency") if orientation == "input" else ("efficiency", "1 / efficiency")
    if model == "fractional":
        return share
    return f"log({distance})" if log or model == "log-linear" else distance


def _for_the_mean(
    model: str,
    design: pd.DataFrame,
    spec: Specification,
    sample: RadialSample,
    clusters: Ints | None,
    count: int,
    seeds: Replicator,
) -> Fit:
    """The log-linear or the fractional model, on draws of the true distances."""
    require_inefficiency(sample.distances, "the regression")
    if len(design) < design.shape[1] + 2:
        raise DataError(
            f"The regression has {design.shape[1]} terms for {len(design)} units. Leave some out, or merge categories."
        )
    _check_rank(design, "The")
    setting = design[sorted(design)].drop(columns="Intercept", errors="ignore").to_numpy()
    scores = true_scores_given(spec, sample.measure, setting, count, seeds)

    def regress(draws: Floats) -> MeanFit:
        x, drawn = design.to_numpy(), sample.measure.shephard(draws)
        return fractional_logit(x, 1 / drawn, clusters) if model == "fractional" else linear(x, np.log(drawn), clusters)

    found, facts = regress(scores.within), {"Frontiers drawn": f"{count:,}"}
    if model == "fractional":
        facts["Mean marginal effect"] = f"{number(found.slope)} times the coefficient"
    distances = 1 / found.response if model == "fractional" else np.exp(found.response)
    fit = Fit(found.beta, found.uncertainty, found.sigma, distances, len(design), facts)
    if scores.beyond is None:
        return fit
    return fit._replace(uncertainty=EitherFit(found, regress(scores.beyond)), notes=(OTHER_SIDE,))


def _truncated(
    design: pd.DataFrame,
    sample: RadialSample,
    correct: bool,
    log: bool,
    replications: int,
    bias_replications: int,
    seeds: Replicator,
) -> Fit:
    x, distances = design.to_numpy(), sample.distances
    require_inefficiency(distances, "the regression", least=design.shape[1] + 2)
    _check_rank(design[distances > 1], "Among the inefficient units, the")
    if correct:
        distances = double_bootstrap.corrected_distances(sample, x, log, bias_replications, seeds)
    beta, sigma = double_bootstrap.fit(x, distances, log)
    inside = x[distances > 1]
    draws = double_bootstrap.coefficient_draws(inside, beta, sigma, log, replications, seeds.sequel())
    failed = replications - len(draws)
    facts = {"Replications": f"{len(draws):,} used, {failed:,} did not converge"}
    return Fit(beta, Draws(draws), sigma, distances, len(inside), facts, failed)


def _check_rank(design: pd.DataFrame, opening: str) -> None:
    x = design.to_numpy()
    unexplained = np.abs(np.linalg.qr(x / np.maximum(np.linalg.norm(x, axis=0), 1e-300)).R.diagonal())
    if len(collinear := design.columns[unexplained < 1e-8]):
        raise DataError(
            f"{opening} regressor {collinear[0]!r} is constant or collinear with those before it, so its effect "
            "cannot be told apart. Leave it out, or merge rare categories."
        )
