"""Choosing mu and nu on a 70/30 split of the units."""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.solvers import OneClassBatch, Solver
from pyfrontier.technology.ocem.frontier import Grid, OneClassFrontier, in_pieces, output_errors, penalty, program
from pyfrontier.technology.ocem.hyperplanes import Hyperplanes, find_hyperplanes, with_ceilings

MU_SHARES = np.array([1.0, 0.8, 0.6, 0.4, 0.2])
FEWEST_UNITS = 5
CAPPED = "the units showed no decreasing returns, so OCEM was bounded by the largest outputs"


class Tuned(NamedTuple):
    machine: OneClassFrontier
    grid: Grid
    error: float  # of the final fit
    capped: bool  # whether ceilings had to be added


def column_scale(z: Floats) -> Floats:
    """Each column's standard deviation. The columns are not centred, because the origin has a meaning."""
    centred = z - z[0]  # exactly zero in a constant column
    centred -= centred.sum(axis=0) / len(z)
    deviation = np.sqrt((centred**2).sum(axis=0) / (len(z) - 1))
    return deviation if deviation.all() else np.where(deviation > 0, deviation, np.where(z[0] != 0, np.abs(z[0]), 1.0))


def tune(
    z: Floats,
    m: int,
    standardise: bool,
    split: Ints,
    solver: Solver,
    mu: float | None = None,
    nu: float | None = None,
    may_cap: bool = False,
) -> Tuned:
    """Fit OCEM, with whichever of mu and nu is None chosen by the error on the last 30% of the order `split`.

    If no hyperplane has q < 0, then w = 0 and the technology is everything. A ranking, which needs only errors to
    compare, `may_cap` the outputs to get a frontier all the same. Scores must not rest on that.
    """
    scale = column_scale(z) if standardise else np.ones(z.shape[1])
    scaled, n = z / scale, len(z)
    planes = find_hyperplanes(scaled, m, solver)
    if mu is None and planes.mu_min == 0:
        raise DegenerateFitError(
            "Every unit lies on the DEA frontier, so OCEM has no range in which to choose mu. "
            "Use fewer variables or more units; pf.rank with method='consensus' can still choose among them."
        )
    if capped := bool(may_cap and planes.q.min() >= 0):
        planes = with_ceilings(planes, scaled, m)
    low, high = (0.1, 0.3) if n <= 10 else (1 / (n + 1), 0.1)
    mus = planes.mu_min * MU_SHARES if mu is None else np.array([float(mu)])
    nus = low + (high - low) / 4 * np.arange(5) if nu is None else np.array([float(nu)])
    errors = np.full((1, 1), np.nan)
    if mu is None or nu is None:
        shuffled = scaled.take(split, axis=0)
        train, test = shuffled[: round(0.7 * n)], shuffled[round(0.7 * n) :]
        pieces = in_pieces(
            lambda p: _test_errors(train, test, m, planes, mus[p], nus, solver), len(mus), n, planes, solver
        )
        errors = np.concatenate(pieces)
    for cell in _best_first(errors.ravel()):
        i, j = divmod(cell, len(nus))
        machine = OneClassFrontier.fit(z, m, scale, planes, float(mus[i]), float(nus[j]), solver)
        if (error := machine.error()) < np.inf:
            return Tuned(machine, Grid(mus, nus, errors), error, capped)
    raise DegenerateFitError(
        "OCEM finds no frontier that bounds the outputs. Its frontier is concave and passes through the origin, which "
        "cannot describe data whose returns to scale keep increasing. Use pf.dea, or pf.rank with method='dea'."
    )


def _test_errors(
    train: Floats, test: Floats, m: int, planes: Hyperplanes, mus: Floats, nus: Floats, solver: Solver
) -> Floats:
    """From the largest nu down. A fit in which no alpha reaches its bound also serves every smaller nu."""
    features, origin, _ = program(train[None].repeat(len(mus), 0), planes, mus, 0.0)
    stale, serving, weights = np.arange(len(mus)), np.empty((len(mus), len(nus)), int), []
    solved: list[int] = []  # the mu of each fit; `serving` holds the fit of each cell
    for j in reversed(range(len(nus))):
        bound = penalty(nus[j], len(train))
        fits = solver.fit(OneClassBatch(features, origin, np.full(len(stale), bound)))
        serving[stale, : j + 1] = np.arange(len(solved), len(solved) + len(stale))[:, None]
        solved += stale.tolist()
        weights.append(fits.w)
        binding = (fits.alpha.max(axis=1) >= bound * (1 - 1e-7)).nonzero()[0]
        if not len(binding):
            break
        if len(binding) < len(stale):
            stale, features, origin = stale[binding], features[binding], origin[binding]
    return output_errors(test[None].repeat(len(solved), 0), m, planes, mus[solved], np.concatenate(weights))[serving]


def _best_first(errors: Floats) -> list[int]:
    """Cells by their error. Errors equal but for rounding go by position, so that every solver makes one choice."""
    return np.maximum(errors, errors.min() * (1 + 1e-7)).argsort(kind="stable").tolist()
