"""Stochastic frontier analysis: a parametric frontier with noise, by maximum likelihood."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice, check_size
from pyfrontier.core.entry import call_text, entry_point
from pyfrontier.core.errors import DataError, FormulaError, OptionError, listing, warn
from pyfrontier.formula import Context, Data, Design, Netputs, Variable, name_units, netputs
from pyfrontier.measures.amounts import Amounts
from pyfrontier.results.stochastic_frontier import StochasticFrontier
from pyfrontier.stochastic.equation import Equation, price_columns
from pyfrontier.stochastic.estimate import Estimate, Model, estimate, first_collinear
from pyfrontier.stochastic.forms import FORMS, Form
from pyfrontier.stochastic.inefficiency import FAMILIES
from pyfrontier.stochastic.intervals import CoefficientUncertainty, Posterior
from pyfrontier.stochastic.parametric import PANELS, Parametric, Periods
from pyfrontier.stochastic.search import CERTAIN, EXPONENTIAL, NO_INEFFICIENCY, NO_NOISE

INFINITE = "infinite coefficients"
MEANINGS = {
    NO_INEFFICIENCY: "The likelihood is highest at sigma_u = 0, as it is when the residuals are skewed the wrong way. "
    "So this is least squares, and every efficiency is 1. That does not prove the units efficient: small samples "
    "often do this, and .efficiency_intervals() shows what the data leave open.",
    NO_NOISE: "The likelihood is highest at sigma_v = 0. So this is a deterministic frontier: no unit lies beyond it, "
    "each unit's whole distance counts as inefficiency, and there are no standard errors. Small samples often do "
    "this, and so does one that has a unit far from the rest.",
    EXPONENTIAL: "The truncated normal's mu falls without limit, and its law becomes the exponential. So this is the "
    "exponential model, and sigma_u is the mean of u.",
    CERTAIN: "The likelihood is highest at sigma_u = 0 with a mean that is not zero. So inefficiency is that mean "
    "exactly, or 0 where it is negative, and there are no standard errors.",
    INFINITE: "The likelihood is highest where the determinants leave some units with no inefficiency at all. So "
    "their efficiency is 1, and the coefficients that take them there are infinite.",
}
SIGN = "A determinant with a positive coefficient goes with MORE inefficiency."
PANEL_NAMES = {"pooled": "", "invariant": ", the same in all a unit's rows", "decay": ", decaying at the rate eta"}


@entry_point
def sfa(
    formula: str,
    data: Data,
    *,
    form: str = "cobb-douglas",
    inefficiency: str = "half-normal",
    orientation: str | None = None,
    prices: Amounts | Sequence[str] | None = None,
    controls: str | Sequence[str] = (),
    determinants: str | None = None,
    id: str | None = None,
    time: str | None = None,
    panel: str | None = None,
    intervals: str = "averaged",
    maximum: str = "interior",
) -> StochasticFrontier:
    """Fit a stochastic frontier, which tells inefficiency from noise, by maximum likelihood.

    One output gives a production frontier, log y = f(log x) + v - u. One input with several outputs gives a cost
    frontier, log x = f(log y) + v + u. Several of each give a distance function. Where the likelihood is highest on a
    boundary, such as no inefficiency, the result is that limiting model, with a warning that says what it means.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs", in the data's own units: this function takes the logs. An ordinary regression formula
        after | names determinants of inefficiency. `fixed(land)` marks what a unit cannot change.
    data : DataFrame
        One row for each unit, or for each unit and period.
    form : {"cobb-douglas", "translog"}
        Of f. The translog's squares carry a half.
    inefficiency : {"half-normal", "exponential", "truncated-normal"}
        The distribution of u.
    orientation : {"input", "output"}, optional
        Whether inputs could shrink or outputs grow. By default "output" if there is one output and no prices.
    prices : list of str or mapping, optional
        For a cost frontier, which is made homogeneous in them. If the one input is a cost, list the columns of input
        prices. Otherwise map each input to its column of prices or to one price, and the cost is their sum.
    controls : list of str, optional
        Numeric columns that shift the log of the frontier as they are, such as a time trend or a dummy.
    determinants : {"mean", "variance"}, optional
        Whether the terms after | set mu or log(sigma_u^2). By default mu, if the distribution has one: only the
        truncated normal does.
    id : str, optional
        The column that labels the units; by default the index does. Labels that repeat make a panel.
    time : str, optional
        The column of periods.
    panel : {"pooled", "invariant", "decay"}, optional
        Whether each row has its own u, a unit's rows share one, or they share one times exp(-eta (t - T)). By default
        "invariant" if the ids repeat, and "decay" if there is also a `time`, but "pooled" with terms after `|`.
    intervals : {"averaged", "wald"}
        For the coefficients. Where the ratio of inefficiency to noise is in doubt, "averaged" allows for
        that in `conf_int` and `pvalues`. "wald" always takes them from `bse`, which covers too seldom in small samples.
    maximum : {"interior", "highest"}
        In a small sample the likelihood is often a little higher with no noise at all than at its maximum with noise,
        whose scores are more accurate. "interior" keeps that maximum, unless the gap passes 1 for each coefficient.

    Returns
    -------
    Regression
        With `params`, `bse`, `conf_int`, `llf`, `sigma_u` and `sigma_v`; `efficiency`, which is E[exp(-u) | data], and
        `efficiency_intervals`; `elasticities`, `returns_to_scale` and `monotone`; the test against least squares in
        `llr` and `llr_pvalue`; and `boundary`, `frontier`, `predict` and `plot_frontier`.

    See Also
    --------
    stoned : Noise without a functional form.
    compare : Set the scores beside those of other methods.

    References
    ----------
    Aigner, Lovell and Schmidt (1977). Formulation and estimation of stochastic frontier production function models.
    Journal of Econometrics 6(1).

    Battese and Coelli (1992). Frontier production functions, technical efficiency and panel data: with application to
    paddy farmers in India. Journal of Productivity Analysis 3(1).

    Battese and Coelli (1995). A model for technical inefficiency effects in a stochastic frontier production function
    for panel data. Empirical Economics 20(2).

    Examples
    --------
    >>> fit = pf.sfa("PROD ~ AREA + LABOR + NPK", pf.load("rice"))
    >>> fit.params.round(3).tolist(), round(fit.sigma_u, 3), round(float(fit.efficiency.mean()), 3)
    ([-1.043, 0.356, 0.333, 0.271], 0.46, 0.723)
    """
    check_choice("form", form, FORMS)
    check_choice("inefficiency", inefficiency, FAMILIES)
    check_choice("intervals", intervals, ("averaged", "wald"))
    check_choice("maximum", maximum, ("interior", "highest"))
    priced = dict(prices) if isinstance(prices, Mapping) else _columns("prices", prices)
    shifters = _columns("controls", controls)
    also = [*price_columns(priced), *shifters, *([] if time is None else [time])]
    units = netputs(formula, data, model="pf.sfa", id=id, roles=("fixed",), context="complete", also=also)
    equation = _equation(units.design, orientation, priced)
    logs = equation.logs(units)
    context, context_matrix = Context.of(units, data) if units.design.context else (None, None)
    chosen_panel = _panel(panel, units, time)
    spec = Parametric(
        equation,
        Form(form, equation.regressors @ logs.mean(axis=1)),
        shifters,
        inefficiency,
        context,
        _determinants(determinants, inefficiency, context),
        chosen_panel,
        Periods.of(units, time) if time is not None and chosen_panel == "decay" else None,
    )
    check_size("pf.sfa", 3 * len(spec.term_names) * len(units.z), "Use fewer variables, or form='cobb-douglas'.")
    model = spec.model(units, logs, context_matrix)
    _check_identified(model, spec, units)
    options = {"orientation": orientation, "prices": priced or None, "controls": shifters or None}
    options |= {"determinants": determinants, "time": time, "panel": panel}
    options |= {
        "intervals": "wald" if intervals == "wald" else None,
        "maximum": None if maximum == "interior" else maximum,
    }
    call = call_text("sfa", formula, form=form, inefficiency=inefficiency, **options)
    return _result(call, units, spec, estimate(model, maximum == "interior"), intervals == "averaged", time)


def _columns(option: str, names: object) -> list[str]:
    names = [names] if isinstance(names, str) else [] if names is None else names
    if not isinstance(names, list | tuple | pd.Index) or not all(isinstance(name, str) for name in names):
        raise OptionError(f"{option} must be a list of the names of columns, such as ['a', 'b'].")
    return list(dict.fromkeys(names))


def _equation(design: Design, orientation: str | None, prices: Amounts | list[str]) -> Equation:
    refuse_logs(design.variables, "pf.sfa")
    if orientation is None:
        orientation = "output" if design.side("output").sum() == 1 and not prices else "input"
    check_choice("orientation", orientation, ("input", "output"))
    if not design.side(orientation).any():
        raise FormulaError(f"Every {orientation} is fixed(), so none is left to scale. Take the role from one.")
    if prices and orientation == "output":
        raise OptionError("prices make a cost frontier, which has orientation='input'. Leave one of them out.")
    inputs = [name for name, is_scaled in zip(design.names, design.side("input"), strict=True) if is_scaled]
    if isinstance(prices, list) and prices and len(inputs) > 1:
        raise OptionError(
            f"With several inputs, prices maps each to its price, as in {{{inputs[0]!r}: {prices[0]!r}}}."
        )
    if isinstance(prices, dict) and prices and set(prices) != set(inputs):
        raise OptionError(
            f"prices must map exactly {listing(map(repr, inputs), 20)} to prices. "
            "If the one input is a cost, give a list of the columns of prices."
        )
    return Equation(design, orientation, prices or [])


def refuse_logs(variables: Sequence[Variable], verb: str) -> None:
    """Other programs want logs in the formula, and the log of a log would be a wrong answer that looks right."""
    for variable in variables:
        if variable.is_expression and re.fullmatch(r"(np\.)?log(2|10)?\([^()]*\)", variable.name):
            raise FormulaError(f"{verb} takes logs itself. Write {variable.columns[0]!r} in place of {variable.name}.")


def _determinants(chosen: str | None, family: str, context: Context | None) -> str:
    if chosen is not None and context is None:
        raise OptionError("determinants says where the terms after | enter, and the formula has none.")
    chosen = chosen or ("mean" if family == "truncated-normal" else "variance")
    check_choice("determinants", chosen, ("mean", "variance"))
    if chosen == "mean" and family != "truncated-normal":
        raise OptionError(f"The {family} has no mean of its own to explain. Use inefficiency='truncated-normal'.")
    if context is not None and chosen == "variance" and context.names[:1] != ["Intercept"]:
        raise FormulaError("The variance of inefficiency needs its constant. Take the 0 or - 1 from the part after |.")
    return chosen


def _panel(chosen: str | None, units: Netputs, time: str | None) -> str:
    if chosen is not None:
        check_choice("panel", chosen, PANELS)
    repeats = units.design.id is not None and not units.units.labels.is_unique
    if not repeats and chosen != "pooled" and (chosen is not None or time is not None):
        raise OptionError("A panel needs id=, a column in which each unit's label repeats from period to period.")
    repeated = units.units.labels.duplicated(keep=False)
    if repeats and chosen is None and time is None and repeated.mean() < 0.5:
        raise DataError(
            f"The ids in {units.design.id!r} repeat only for {name_units(units.units.labels[repeated].unique())}. If "
            "that is a slip, correct it. Otherwise choose panel='invariant' or panel='pooled'."
        )
    if chosen is None:
        chosen = "pooled" if not repeats or units.design.context else "invariant" if time is None else "decay"
    if chosen == "decay" and time is None:
        raise OptionError("panel='decay' needs time=, the column of periods.")
    if time is not None and chosen != "pooled":
        twice = pd.MultiIndex.from_arrays([units.units.labels, units.extras[time]]).duplicated()
        if twice.any():
            raise DataError(f"A value of {time!r} repeats for {units.units.name(twice)}. Keep one row for each period.")
    return chosen


def _check_identified(model: Model, spec: Parametric, units: Netputs) -> None:
    context = model.variance if model.mean is None else model.mean
    others = (
        2 + (spec.family == "truncated-normal") + (model.age is not None) + (0 if context is None else len(context))
    )
    units.require_units(len(spec.term_names) + others + 1, f"This {spec.form.name} frontier")
    if (k := first_collinear(model.regressors)) is not None:
        raise DataError(
            f"The term {spec.term_names[k + 1]} is constant, or follows from those before it, so its effect cannot be "
            "told apart. Leave that variable out, or list it in controls= if it has only two values."
        )
    if spec.context is not None and context is not None:
        check_context(spec.context.names, context)


def check_context(names: list[str], terms: Floats) -> None:
    """Refuse terms after | whose effects cannot be told apart."""
    if not names:
        raise FormulaError("The part after | has no terms. Name some, or leave it out.")
    has_constant = names[0] == "Intercept"
    if len(names) > has_constant and (k := first_collinear(terms[has_constant:], has_constant)) is not None:
        raise DataError(
            f"After |, the term {names[k + has_constant]!r} is constant, or follows from those before it, so its "
            "effect cannot be told apart. Leave it out."
        )


def _result(
    call: str, units: Netputs, spec: Parametric, found: Estimate, averages: bool, time: str | None
) -> StochasticFrontier:
    boundaries = [limit for limit in MEANINGS if limit in (found.limit, found.family != spec.family and EXPONENTIAL)]
    boundaries += [INFINITE] if found.without_inefficiency.any() else []
    for boundary in boundaries:
        warn(MEANINGS[boundary])
    posterior, uncentring = Posterior(found), spec.form.uncentring(len(spec.term_names))
    params = found.coefficients.copy()
    params[: len(uncentring)] = uncentring @ params[: len(uncentring)]
    law = found.family + PANEL_NAMES[spec.panel]
    if spec.context is not None:
        law += f", with determinants in its {spec.determinants}"
    return StochasticFrontier(
        call=call,
        nobs=len(units.z),
        llf=found.log_likelihood,
        sigma_v=found.sigma_v,
        boundary=boundaries[0] if boundaries else None,
        _title=spec.equation.title,
        _response=spec.equation.response_name,
        _params=pd.Series(params, pd.Index(_coefficient_names(spec, found), object), copy=False),
        _uncertainty=CoefficientUncertainty(posterior, uncentring, averages),
        _facts={**units.facts(), "Response": spec.equation.response_name, "Inefficiency": law},
        _notes=[MEANINGS[boundary] for boundary in boundaries] + [SIGN] * (spec.context is not None),
        _netputs=units,
        _explained=spec.equation.names[spec.equation.explained],
        _spec=spec,
        _time=time,
    )


def _coefficient_names(spec: Parametric, found: Estimate) -> list[str]:
    terms = [] if spec.context is None else spec.context.names
    names = {
        "frontier": spec.term_names,
        "variance": [f"log(sigma_u^2): {term}" for term in terms],
        "mean": [f"mu: {term}" for term in terms] if terms and spec.determinants == "mean" else ["mu"],
        "rate": [f"-1/sigma_u: {term}" for term in terms],
        "decay": ["eta"],
    }
    return [name for block in found.blocks for name in names[block]]
