"""Shuffling-OCEM as printed (Algorithm 1): how much OCEM's error grows when a variable's values change places."""

import threading

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.checks import check_size
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.ranking.elimination import Importance, Settings
from pyfrontier.ranking.problem import Problem
from pyfrontier.technology.ocem.frontier import in_pieces, output_errors, penalty, program
from pyfrontier.technology.ocem.tuning import CAPPED


def importance(problem: Problem, candidates: Ints, settings: Settings) -> Importance:
    """Equation (6), averaged over the shuffles. The hyperplanes, mu and nu stay as tuned."""
    z, m = problem.z, problem.m
    frontier, _, error, capped = settings.tuned(z, m)
    n, planes = len(z), frontier.planes
    if error <= 1e-18 * z[:, m:].max() ** 2:
        raise DegenerateFitError("Every unit lies on OCEM's frontier, so it has no error to compare. Use more units.")
    # Every variable meets the same shuffles: their comparison is less noisy, and their order cannot matter.
    check_size(f"Shuffling {n:,} units {settings.repeats:,} times", n * settings.repeats, "Lower repeats.")
    shuffles = settings.rng.permuted(np.arange(n)[None].repeat(settings.repeats, 0), axis=1)
    column, shuffle = candidates.repeat(settings.repeats), np.arange(len(candidates) * len(shuffles)) % len(shuffles)
    last = threading.local()

    def errors(piece: slice) -> Floats:
        count = piece.stop - piece.start
        samples, mu = z[None].repeat(count, 0), np.full(count, frontier.mu)
        samples[np.arange(count), :, column[piece]] = z[shuffles[shuffle[piece]], column[piece, None]]
        batch = program(samples, planes, mu, penalty(frontier.nu, n), getattr(last, "features", None))
        fits, last.features = settings.solver.fit(batch), batch.features
        return output_errors(samples, m, planes, mu, fits.w)

    growth = np.concatenate(in_pieces(errors, len(column), n, planes, settings.solver)) / error - 1
    growth, lost = growth.reshape(len(candidates), -1), np.count_nonzero(np.isinf(growth))
    notes = [CAPPED] if capped else []
    if lost:
        notes.append(f"{lost} shuffles left no bounded frontier and were not counted")
    return Importance(*_moments(growth), frontier.mu, frontier.nu, error, "; ".join(notes))


def _moments(growth: Floats) -> tuple[Floats, Floats | None]:
    """The mean and standard deviation of each row's finite values. A row with none has an infinite mean."""
    if growth.shape[1] == 1:
        return growth[:, 0], None
    finite = np.isfinite(growth)
    count = finite.sum(axis=1)
    mean = np.where(finite, growth, 0).sum(axis=1) / np.maximum(count, 1)
    squares = (np.where(finite, growth - mean[:, None], 0) ** 2).sum(axis=1)
    return np.where(count > 0, mean, np.inf), np.sqrt(squares / np.where(count > 1, count - 1, np.nan))
