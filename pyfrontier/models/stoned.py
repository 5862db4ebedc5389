"""Stochastic nonparametric envelopment of data: a frontier with noise and no functional form."""

from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.entry import call_text, entry_point
from pyfrontier.core.errors import DataError, FormulaError, LimitError, warn
from pyfrontier.core.parallel import track
from pyfrontier.formula import Context, Data, Design, Netputs, netputs
from pyfrontier.inference.uncertainty import Wald
from pyfrontier.measures.specification import warn_of_pooling
from pyfrontier.models.sfa import check_context, refuse_logs
from pyfrontier.report.tables import number
from pyfrontier.results.stoned_frontier import StonedFrontier
from pyfrontier.solvers import Solver
from pyfrontier.stochastic.cnls import MOST_UNITS, convex_regression, expected_rounds
from pyfrontier.stochastic.decomposition import METHODS, Decomposition
from pyfrontier.stochastic.estimate import first_collinear
from pyfrontier.stochastic.search import NO_INEFFICIENCY, NO_NOISE
from pyfrontier.stochastic.stoned import Stoned, arguments, check_units

MEANINGS = {
    NO_INEFFICIENCY: "The residuals are not skewed toward inefficiency, so sigma_u = 0: the frontier is the regression "
    "itself, and every efficiency is 1. That does not prove the units efficient, since small samples often do this. "
    "The residuals, in .resid, still order them.",
    NO_NOISE: "The residuals are more skewed than half-normal inefficiency with any noise can be, so sigma_v = 0: each "
    "unit's whole distance from the frontier counts as inefficiency, and a unit beyond it scores 1. Look for outliers.",
}
EXACT = "The regression passes through every unit, which leaves neither noise nor inefficiency. Use fewer variables."


@entry_point
def stoned(
    formula: str,
    data: Data,
    *,
    error: str = "multiplicative",
    rts: str = "vrs",
    method: str = "moments",
    orientation: str | None = None,
    id: str | None = None,
    solver: str = "auto",
    progress: bool | None = None,
) -> StonedFrontier:
    """Fit a frontier that allows for noise and assumes only DEA's shape: StoNED.

    Convex nonparametric least squares fits an increasing concave function of the inputs to one output, or an increasing
    convex function of the outputs to one cost. The skew of its residuals gives the mean inefficiency, which shifts that
    function to the frontier. It takes up to 10,000 units.

    Parameters
    ----------
    formula : str
        "output ~ inputs" or "outputs ~ cost", in the data's own units. An ordinary regression formula after | names
        context variables, which shift the frontier. `fixed(land)` marks what a unit cannot change.
    data : DataFrame
        One row for each unit.
    error : {"multiplicative", "additive"}
        Whether noise, inefficiency and context act in proportion to a unit's size, or in the data's units.
    rts : {"vrs", "crs"}
        Returns to scale: variable or constant.
    method : {"moments", "quasi-likelihood"}
        How the residuals are split into half-normal inefficiency and normal noise.
    orientation : {"input", "output"}, optional
        Whether the frontier gives the input or the output. By default "output", if there is only one.
    id : str, optional
        The column that labels the units; by default the index does.
    solver : {"auto", "gurobi"}
        "auto" uses PIQP, which needs no licence.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in a long job.

    Returns
    -------
    Regression
        With each unit's `efficiency`, at most 1, `inefficiency`, `fitted` and `frontier`, which `to_frame()` gathers;
        `sigma_u`, `sigma_v`, `shift` and `boundary`; `predict` and `plot_frontier`; and the context's `params`, `bse`
        and `conf_int`.

    See Also
    --------
    sfa : Noise, with a functional form.
    compare : Set the scores beside those of other methods.

    References
    ----------
    Kuosmanen and Kortelainen (2012). Stochastic non-smooth envelopment of data: semi-parametric frontier estimation
    subject to shape constraints. Journal of Productivity Analysis 38(1).

    Johnson and Kuosmanen (2011). One-stage estimation of the effects of operational conditions and practices on
    productive performance. Journal of Productivity Analysis 36(2).

    Examples
    --------
    >>> fit = pf.stoned("Energy + Length + Customers ~ TOTEX | PerUndGr", pf.load("electricity"), rts="crs")
    >>> fit.params.round(3).to_dict(), round(fit.sigma_u, 3), round(fit.sigma_v, 3)
    ({'PerUndGr': 0.361}, 0.144, 0.108)
    """
    check_choice("error", error, ("multiplicative", "additive"))
    check_choice("rts", rts, ("vrs", "crs"))
    check_choice("method", method, METHODS)
    check_choice("solver", solver, ("auto", "gurobi"))
    units = netputs(formula, data, model="pf.stoned", id=id, roles=("fixed",), context="complete")
    warn_of_pooling(units, None, has_by=False)
    explained, is_multiplicative = _explained(units.design, orientation), error == "multiplicative"
    if is_multiplicative:
        refuse_logs([units.design.variables[explained]], "With multiplicative errors, pf.stoned")
    if len(units.z) > MOST_UNITS:
        raise LimitError(
            f"pf.stoned takes up to {MOST_UNITS:,} units, and the data have {len(units.z):,}. Fit it to a sample and "
            "score the rest with .predict, or use pf.sfa."
        )
    check_units(units, explained, is_multiplicative, rts == "crs")
    x, engine = arguments(units.z, explained), Solver(solver, n_jobs=1, progress=False)
    context, z = _context(units, data, x)
    rounds = track(count(), expected_rounds(is_multiplicative, z.shape[1]), "convex regression", progress)
    next(rounds)
    with units.naming_spread():
        fit = convex_regression(x, units.z[:, explained], z, is_multiplicative, rts == "crs", engine, rounds.__next__)
    del rounds  # which takes the progress bar away
    call = call_text("stoned", formula, error=error, rts=rts, method=method, orientation=orientation)
    return _result(call, units, Stoned(fit, explained, explained < units.m, context, engine), method)


def _explained(design: Design, orientation: str | None) -> int:
    """The position of the variable that the frontier gives."""
    if orientation is None:
        orientation = "output" if design.side("output").sum() == 1 else "input"
    check_choice("orientation", orientation, ("input", "output"))
    if len(found := np.flatnonzero(design.side(orientation))) != 1:
        raise FormulaError(
            f"pf.stoned explains one {orientation}, and the formula has {len(found)}. Add them up, as in I(a + b), or "
            "mark all but one as fixed(). pf.sfa takes several of each."
        )
    return int(found[0])


def _context(units: Netputs, data: Data, x: Floats) -> tuple[Context | None, Floats]:
    """The design of the terms after |, and their matrix without its constant."""
    context, matrix = Context.of(units, data) if units.design.context else (None, np.ones((len(x), 1)))
    units.require_units(x.shape[1] + matrix.shape[1] + 2, "This StoNED frontier")
    if context is None:
        return None, matrix[:, 1:]
    if context.names[:1] != ["Intercept"]:
        raise FormulaError("The frontier has a constant of its own. Take the 0 or - 1 from the part after |.")
    check_context(context.names, matrix.T)
    varying = x.T[np.ptp(x, axis=0) > 0]
    if first_collinear(varying) is None and (k := first_collinear(np.vstack([varying, matrix.T[1:]]))) is not None:
        raise DataError(
            f"After |, the term {context.names[k - len(varying) + 1]!r} follows from the frontier's own variables, so "
            "its effect cannot be told apart. Leave it out."
        )
    return context, matrix[:, 1:]


def _result(call: str, units: Netputs, model: Stoned, method: str) -> StonedFrontier:
    fit, name = model.regression, units.names[model.explained]
    shortfall = -model.sign * model.residuals(units, model.fitted)
    is_exact = shortfall.std() < 1e-5 * (1.0 if fit.is_multiplicative else fit.scale)
    split = Decomposition(0.0, 0.0) if is_exact else METHODS[method](shortfall)
    model = replace(model, split=split)
    efficiency = model.scores(units, model.fitted)[1]
    meaning = EXACT if is_exact else MEANINGS.get(split.limit or "")
    notes = [note for note in (meaning, model.explain_missing(units, np.isnan(efficiency))) if note]
    for note in notes:
        warn(note)
    terms = [] if model.context is None else model.context.names[1:]
    if terms:
        notes.append(
            f"A context variable with a positive coefficient raises {name}, and does not count as inefficiency."
        )
    facts = {
        **units.facts(),
        "Solved by": str(model.solver),
        "Sigma": f"{number(split.sigma_u)} for inefficiency, {number(split.sigma_v)} for noise",
        "Shift": number(split.shift) + (", in logs" if fit.is_multiplicative else ""),
    }
    return StonedFrontier(
        call=call,
        nobs=len(units.z),
        sigma_u=split.sigma_u,
        sigma_v=split.sigma_v,
        shift=split.shift,
        boundary=split.limit,
        _title=f"StoNED {'cost' if model.is_cost else 'production'} frontier",
        _response=f"log({name})" if fit.is_multiplicative else name,
        _params=pd.Series(fit.delta * (1.0 if fit.is_multiplicative else model.sign), terms, float),
        _uncertainty=Wald(fit.covariance, fit.freedom),
        _efficiency=units.units.series(efficiency, "efficiency"),
        _facts=facts,
        _notes=notes,
        _netputs=units,
        _explained=name,
        _stoned=model,
    )
