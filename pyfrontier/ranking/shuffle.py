"""Shuffling-OCEM (Algorithm 1): how much OCEM's error grows when a variable's values change places."""

import numpy as np

from pyfrontier.arrays import Floats, Ints
from pyfrontier.errors import DegenerateFitError
from pyfrontier.oneclass.hyperplanes import Hyperplanes
from pyfrontier.oneclass.machine import in_pieces, output_errors, output_steps, penalty, program
from pyfrontier.oneclass.tuning import CAPPED, tune
from pyfrontier.ranking.elimination import Importance, Settings


def importance(z: Floats, m: int, candidates: Ints, settings: Settings) -> Importance:
    """Equation (6), averaged over the shuffles. The hyperplanes, mu and nu stay as tuned."""
    machine, _, squared_error, capped = tune(z, m, settings.scale, settings.rng, settings.solver, may_cap=True)
    scaled, n, planes = z / machine.scale, len(z), machine.planes
    if squared_error <= 1e-18 * np.mean(scaled[:, m:] ** 2):
        raise DegenerateFitError("Every unit lies on OCEM's frontier, so it has no error to compare. Use more units.")
    measure = _log_errors if settings.scale else output_errors
    error = float(measure(scaled[None], m, planes, np.array([machine.mu]), machine.w[None])[0])
    # Every variable meets the same shuffles: their comparison is less noisy, and their order cannot matter.
    shuffles = settings.rng.permuted(np.arange(n)[None].repeat(settings.repeats, 0), axis=1)
    column, shuffle = candidates.repeat(settings.repeats), np.arange(len(candidates) * len(shuffles)) % len(shuffles)

    def errors(piece: slice) -> Floats:
        count = piece.stop - piece.start
        samples, mu = scaled[None].repeat(count, 0), np.full(count, machine.mu)
        samples[np.arange(count), :, column[piece]] = scaled[shuffles[shuffle[piece]], column[piece, None]]
        fits = settings.solver.fit(program(samples, planes, mu, penalty(machine.nu, n)))
        return measure(samples, m, planes, mu, fits.w)

    growth = np.concatenate(in_pieces(errors, len(column), n, planes, settings.solver)) / error - 1
    mean, spread = _moments(growth.reshape(len(candidates), -1))
    lost = int(np.isinf(growth).sum())
    notes = [CAPPED] * capped + [f"{lost} shuffles left no bounded frontier and were not counted"] * bool(lost)
    return Importance(mean, spread, machine.mu, machine.nu, error, "; ".join(notes))


def _log_errors(samples: Floats, m: int, planes: Hyperplanes, mu: Floats, w: Floats) -> Floats:
    """The squared mean of log efficiency, plus the square of twice its standard deviation.

    In logs, large units do not drown the rest. The spread counts double because a shuffle also lifts the frontier as a
    whole, by an amount that a single lucky unit decides.
    """
    delta = output_steps(samples, m, planes, mu, w)
    unbounded = np.isinf(delta).any(axis=1)
    logged = np.log1p(np.where(unbounded[:, None], 0.0, np.maximum(delta, -0.99)))
    mean = logged.sum(axis=1) / samples.shape[1]
    return np.where(unbounded, np.inf, 4 * (logged**2).sum(axis=1) / samples.shape[1] - 3 * mean**2)


def _moments(growth: Floats) -> tuple[Floats, Floats]:
    """The mean and standard deviation of each row's finite values. A row with none has an infinite mean."""
    finite = np.isfinite(growth)
    count = finite.sum(axis=1)
    mean = np.where(finite, growth, 0).sum(axis=1) / np.maximum(count, 1)
    squares = (np.where(finite, growth - mean[:, None], 0) ** 2).sum(axis=1)
    return np.where(count > 0, mean, np.inf), np.sqrt(squares / np.where(count > 1, count - 1, np.nan))
