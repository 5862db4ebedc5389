"""Inputs that are merely noisy copies of another.

No frontier can tell well how two near-copies share their effect, so each gets about half, and both can outrank a weaker
input. But the other variables can tell them apart: a noisy copy is its original times an error that is unrelated to all
of them. Two regressions in logs, one on the original alone and one on everything, are compared by their Bayes factor.

Bad outputs count as inputs here. Good ones are left alone: two real outputs in a random mix look just like copies.
"""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.ranking.elasticity import likelihood_ratio
from pyfrontier.ranking.problem import Problem

LEAST_CORRELATION = 0.3  # of a copy with its original
LEAST_EVIDENCE = 2.0  # the log Bayes factor for a copy: odds of 7 to 1
LEVEL = 0.01  # an error that the other variables explain at this level is no noise
SLOPE_SPREAD = 0.1  # the prior standard deviation of a copy's slope on its original, around 1
EFFECT_SPREAD = 0.3  # and of the standardised coefficients of a variable that is no copy
SPARE_UNITS = 10  # with fewer beyond the number of variables, any variable could pass for a copy
OWN_EFFECT = 6.6  # an input whose likelihood ratio on the frontier passes this, the 1% point, is no copy


class Copy(NamedTuple):
    column: int
    original: int
    evidence: float  # the log Bayes factor
    pvalue: float  # of the F test that the copy's error is unrelated to everything

    @property
    def clearness(self) -> float:
        """The Bayes factor alone would favour a very close pair, even if the other variables do tell them apart."""
        return self.evidence + 2 * np.log(self.pvalue + 1e-300)


def find_redundant(problem: Problem) -> dict[int, int]:
    """The redundant columns, the clearest case first, each with the column that it copies."""
    logged = _logs(problem)
    products, freedom = logged.T @ logged, len(logged) - len(problem.rows_by_group())
    present, copies = np.ones_like(problem.among), []
    if freedom < len(present) + SPARE_UNITS:
        return {}
    while len(candidates := problem.removable(present)) > 1:
        inputs = candidates[candidates < problem.m]
        suspects = [_as_copy(k, _originals(problem, present, k), present, products, freedom) for k in inputs]
        likely = [copy for copy in suspects if copy and copy.evidence > LEAST_EVIDENCE and copy.pvalue > LEVEL]
        likely.sort(key=lambda copy: copy.evidence, reverse=True)
        copy = next((copy for copy in likely if not _has_own_effect(problem, present, copy.column)), None)
        if copy is None:
            break
        copies.append(copy)
        present[copy.column] = False
    return {copy.column: copy.original for copy in sorted(copies, key=lambda copy: copy.clearness, reverse=True)}


def _logs(problem: Problem) -> Floats:
    """Centred in each group. A zero counts as half the least positive value: a shift would bend a copy's slope."""
    values = np.abs(problem.z)
    least = values.min(axis=0, where=values > 0, initial=np.finfo(float).max)
    return problem.centred_in_groups(np.log(np.maximum(values, least / 2)))


def _originals(problem: Problem, present: Bools, k: int) -> Ints:
    """The other columns of the same kind: inputs, or bad outputs."""
    alike = present & ~problem.is_good & (problem.bad == problem.bad[k])
    return np.flatnonzero(alike & (np.arange(len(present)) != k))


def _as_copy(k: int, originals: Ints, present: Bools, products: Floats, freedom: int) -> Copy | None:
    """Column k as a copy of the likeliest original. `products` are the logs' sums of squares and products."""
    from scipy.special import fdtrc

    norms = np.sqrt(np.maximum(products.diagonal(), 1e-18))
    correlation = products[k, originals] / (norms[k] * norms[originals])
    originals = originals[correlation > LEAST_CORRELATION]
    if not len(originals) or correlation.max() > 1 - 1e-9:  # of exact copies, neither is the better
        return None
    errors = products[k, k] - 2 * products[k, originals] + products[originals, originals]  # the log ratio's squares
    j, squares = originals[errors.argmin()], errors.min()
    block = products[np.ix_([j], [j])]
    as_copy, _ = _regress(squares, products[k, [j]] - block[0], block, np.array([SLOPE_SPREAD]), freedom)

    others = np.flatnonzero(present & (np.arange(len(present)) != k))
    spreads, block = EFFECT_SPREAD * norms[k] / norms[others], products[np.ix_(others, others)]
    as_own, variance = _regress(products[k, k], products[k, others], block, spreads, freedom)
    spare = freedom - len(others)
    f_statistic = max(squares / variance - spare, 0.0) / len(others)
    return Copy(int(k), int(j), as_copy - as_own, float(fdtrc(len(others), spare, f_statistic)))


def _regress(yy: float, xy: Floats, xx: Floats, spreads: Floats, freedom: int) -> tuple[float, float]:
    """The log marginal likelihood under normal priors with these `spreads`, at the least-squares variance, and that."""
    xy, xx = xy * spreads, xx * spreads * spreads[:, None]
    explained = float(xy @ np.linalg.lstsq(xx, xy, rcond=1e-12)[0])
    variance = max(yy - explained, 1e-12 * yy) / (freedom - len(xy))
    precision = np.eye(len(xy)) + xx / variance
    misfit = (yy - xy @ np.linalg.solve(precision, xy) / variance) / variance
    return -(freedom * np.log(variance) + misfit + np.linalg.slogdet(precision)[1]) / 2, variance


def _has_own_effect(problem: Problem, present: Bools, k: int) -> bool:
    """A frontier can show an input's effect where least squares cannot."""
    groups, place = problem.with_columns(present).by_group(), int(present[:k].sum())
    return likelihood_ratio(groups, place) > OWN_EFFECT
