"""Shuffling-OCEM on the default frontier: how far efficiency moves when a variable's values change places.

The frontier is fitted once, and shuffled units are scored against it.

- Of an input, only the part that the other inputs do not explain is shuffled, so the units stay where the sample has
  something to say. The mean change in log efficiency over the mean change in its log is the frontier's elasticity.
- An output has a shadow price even if it is pure noise, so its elasticity says little. It is shuffled whole, and what
  counts is how far that scatters the scores, as in the paper. If the outputs grow together, this is about its share of
  the shadow revenue; for noise it is zero.
"""

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import DegenerateFitError
from pyfrontier.ranking.elimination import Importance, Settings
from pyfrontier.ranking.logarithms import logs, unexplained
from pyfrontier.ranking.problem import Problem
from pyfrontier.technology.base import Points, Technology
from pyfrontier.technology.ocem.estimator import OneClass
from pyfrontier.technology.ocem.tuning import FEWEST_UNITS

FIRST_SHUFFLES = 3  # and then about as many again, while the last place is in doubt
STEEPEST = 3.0  # of a unit's elasticities: one that is shuffled out of the technology must not drown the rest


def importance(problem: Problem, candidates: Ints, settings: Settings) -> Importance:
    """The mean over the shuffles, of which more are made while the last place is in doubt."""
    problem = _producing(problem)
    estimator = OneClass(int(problem.is_input.sum()), settings.solver, fixed=problem.fixed, bad=problem.bad)
    frontier = estimator.fit(problem.z)
    shuffler = Shuffler(problem, frontier, candidates)
    offsets = _offsets(min(settings.repeats, len(problem.z) - 1), len(problem.z))
    effects = shuffler.effects(offsets[:FIRST_SHUFFLES])
    while (done := len(effects)) < len(offsets) and _is_near_tie(effects):
        effects = np.vstack([effects, shuffler.effects(offsets[done : 2 * done + 1])])
    spread = effects.std(axis=0, ddof=1) if len(effects) > 1 else None
    error = float(np.mean(shuffler.log_efficiency**2))
    return Importance(effects.mean(axis=0), spread, frontier.mu, frontier.nu, error)


class Shuffler:
    """Scores shuffled units against one frontier.

    A shuffle lines the units up by the part of a variable that moves, and hands each the part of the unit some places
    further on, in a circle. Evenly spaced offsets show each unit the whole range, with no random numbers.
    """

    def __init__(self, problem: Problem, frontier: Technology, candidates: Ints) -> None:
        self.problem, self.frontier, self.candidates = problem, frontier, candidates
        self.logs = logs(problem.z)
        self.parts = np.hstack([unexplained(self.logs[:, : problem.m]), self.logs[:, problem.m :]])
        self.units = problem.sampled
        self.log_efficiency = self._score(problem.z[self.units])

    def effects(self, offsets: Ints) -> Floats:
        """A row for each shuffle and a column for each candidate."""
        shuffled = np.tile(self.problem.z[self.units], (len(self.candidates), len(offsets), 1, 1))
        moves = np.empty(shuffled.shape[:3])
        for place, k in enumerate(self.candidates):
            shuffled[place, :, :, k], moves[place] = self._shuffle(k, offsets)
        scores = self._score(shuffled.reshape(-1, shuffled.shape[-1])).reshape(moves.shape)
        changes = np.clip(scores - self.log_efficiency, -STEEPEST * moves, STEEPEST * moves)
        elasticities = np.abs(changes).sum(axis=2) / np.maximum(moves.sum(axis=2), 1e-300)
        return np.where(self.problem.is_good[self.candidates, None], self._added_scatter(changes), elasticities).T

    def _added_scatter(self, changes: Floats) -> Floats:
        """The root of the variance that the scores gain, over what a shuffle of all outputs at once would add."""
        gained = (self.log_efficiency + changes).var(axis=2) - self.log_efficiency.var()
        whole = 2 * self.logs[:, self.problem.scaled].var(axis=0).mean()
        return np.sign(gained) * np.sqrt(np.abs(gained) / max(whole, 1e-12))

    def _shuffle(self, k: int, offsets: Ints) -> tuple[Floats, Floats]:
        """The units' new values of column k, which stay within its range, and how far their logs moved."""
        log, part = self.logs[:, k], self.parts[:, k]
        in_line = part.round(9).argsort(kind="stable")  # rounding must not settle the order of equal parts
        donors = in_line[(in_line.argsort()[self.units] + offsets[:, None]) % len(log)]
        moved = np.clip((log - part)[self.units] + part[donors], log.min(), log.max())
        return _from_logs(moved, self.problem.z[:, k]), np.abs(moved - log[self.units])

    def _score(self, z: Floats) -> Floats:
        return np.log(self.frontier.farrell(Points(z), self.problem.scaled).clip(1e-100, 1e100))


def _from_logs(logged: Floats, column: Floats) -> Floats:
    """Undo `logs` for values within the range of this column of netputs."""
    magnitude, column_logs = np.abs(column), logs(column)
    span = np.expm1(np.ptp(column_logs))
    share = np.expm1(logged - column_logs.min()) / span if span > 0 else np.zeros_like(logged)
    return np.copysign(magnitude.min() + share * np.ptp(magnitude), column.sum())


def _offsets(count: int, n: int) -> Ints:
    """A half of n, then the quarters, then the eighths and so on: any first few are spread evenly."""
    shares = [(2 * odd + 1) / 2**level for level in range(1, count.bit_length() + 1) for odd in range(2 ** (level - 1))]
    return np.rint(np.array(shares[:count]) * n).astype(np.int64).clip(1, n - 1)


def _is_near_tie(effects: Floats) -> bool:
    """Whether the two least important variables are within three standard errors of the shuffles."""
    if effects.shape[1] < 2:
        return False
    last, next_to_last = effects.mean(axis=0).argsort()[:2]
    gaps = effects[:, next_to_last] - effects[:, last]
    return bool(gaps.mean() < 3 * gaps.std(ddof=1) / np.sqrt(len(gaps)))


def _producing(problem: Problem) -> Problem:
    """Without the units whose only positive inputs, or outputs, were removed in earlier rounds."""
    producing = np.flatnonzero(problem.z[:, problem.is_input].any(axis=1) & problem.z[:, problem.scaled].any(axis=1))
    if len(producing) < FEWEST_UNITS:
        raise DegenerateFitError("Too few units have a positive input and output for OCEM. Use method='dea'.")
    return problem.with_units(producing)
