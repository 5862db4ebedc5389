"""The estimators of a frontier as a study runs them: on arrays, in the output orientation, with their defaults."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.errors import DataError
from pyfrontier.solvers import Solver
from pyfrontier.stochastic.cnls import MOST_UNITS, convex_regression
from pyfrontier.stochastic.decomposition import by_moments
from pyfrontier.stochastic.estimate import Model, estimate
from pyfrontier.stochastic.forms import Form
from pyfrontier.technology.base import Points, Technology
from pyfrontier.technology.hull import Hull
from pyfrontier.technology.ocem.estimator import OneClass


class Estimates(NamedTuple):
    factor: Floats  # that takes each unit's outputs to the frontier, noise and all
    efficiency: Floats  # at most 1


def _dea(x: Floats, y: Floats, solver: Solver) -> Estimates:
    return _envelopment(Hull(np.c_[-x, y], x.shape[1], "vrs", solver), x, y)


def _ocem(x: Floats, y: Floats, solver: Solver) -> Estimates:
    return _envelopment(OneClass(x.shape[1], solver).fit(np.c_[-x, y]), x, y)


def _envelopment(technology: Technology, x: Floats, y: Floats) -> Estimates:
    z = np.c_[-x, y]
    factor = technology.farrell(Points(z), np.arange(z.shape[1]) >= x.shape[1])
    return Estimates(factor, 1 / factor)


def _sfa(form: str, x: Floats, y: Floats, solver: Solver) -> Estimates:
    logs = np.log(np.c_[x, y[:, 1:] / y[:, :1]]).T
    terms = Form(form, logs.mean(axis=1)).terms(logs)
    if len(x) < len(terms) + 4:
        raise DataError(f"This {form} frontier needs at least {len(terms) + 4} units.")
    found = estimate(Model(np.log(y[:, 0]), terms))
    return Estimates(np.exp(found.shortfall), found.scores[1])


def _stoned(x: Floats, y: Floats, solver: Solver) -> Estimates:
    if y.shape[1] > 1 or len(x) > MOST_UNITS:
        raise DataError(f"StoNED takes one output, and up to {MOST_UNITS:,} units.")
    engine, no_context = Solver().inside_loop(), np.empty((len(x), 0))  # HiGHS cannot solve its program
    shortfall = np.log(convex_regression(x, y[:, 0], no_context, True, False, engine).fitted / y[:, 0])
    split = by_moments(shortfall)
    return Estimates(np.exp(shortfall + split.shift), split.scores(shortfall + split.shift)[1])


# From the name in `methods=` to the label and the function
ESTIMATORS: dict[str, tuple[str, Callable[[Floats, Floats, Solver], Estimates]]] = {
    "dea": ("DEA", _dea),
    "ocem": ("OCEM", _ocem),
    "sfa": ("SFA", partial(_sfa, "cobb-douglas")),
    "translog": ("translog SFA", partial(_sfa, "translog")),
    "stoned": ("StoNED", _stoned),
}
