"""Pricing in single precision: a quick search for a reference column that should enter the basis.

This is most of the simplex's work. It only proposes: whether a program is solved is decided in double precision.
A large reference is priced partially: first a list of candidates, and all columns only when no candidate improves.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.compiled import stage, step
from pyfrontier.solvers.certificate import NONE, relative_reduced_cost

SINGLE_PRECISION = 1e-7  # the least relative reduced cost that single precision can see
CANDIDATES = 128  # the length of the candidate list
SEGMENTS = 32  # a pass over all columns adds a candidate from each of this many segments


class Pricing(NamedTuple):
    """A reference in single precision. Copies of the candidates come first, and then all of its columns."""

    columns: np.ndarray  # each of unit length; padded with zeros to a multiple of 4 rows and of 32 columns
    scale: Floats  # the signed size that each row was divided by
    candidates: Ints  # their numbers in the reference; a small reference has none
    added: Ints  # one number: how many candidates have been added for this program
    weight: np.ndarray  # the pricing weight of each column
    multipliers: np.ndarray
    reduced_cost: np.ndarray  # of each column, times its weight
    cost_bits: np.ndarray  # the same memory as integers, which order positive floats and have a vectorised maximum

    @classmethod
    def of(cls, rows: int, n: int) -> "Pricing":
        listed = CANDIDATES if n > 12 * CANDIDATES else 0
        columns = np.zeros((4 * ceil(rows / 4), listed + 32 * ceil(n / 32)), np.float32)
        weight, multipliers, reduced_cost = columns[0].copy(), columns[:, 0].copy(), columns[0].copy()
        scale, candidates, added = np.zeros(rows), np.zeros(listed, np.int64), np.zeros(1, np.int64)
        return cls(columns, scale, candidates, added, weight, multipliers, reduced_cost, reduced_cost.view(np.int32))


@step
def load_reference(reference: Floats, norm: Floats, pricing: Pricing) -> None:
    """Fill `pricing` from a reference. `norm` is scratch, with a place for each column."""
    rows, n = reference.shape
    for j in range(n):
        norm[j] = 1e-300
    for r in range(rows):
        total, net = 0.0, 0.0
        for j in range(n):
            total, net = total + abs(reference[r, j]), net + reference[r, j]
        mean_size = total / n if net > 0 else -total / n  # negative for an input, so that scaled entries are positive
        pricing.scale[r] = mean_size if total != 0 else 1.0
        for j in range(n):
            norm[j] += (reference[r, j] / pricing.scale[r]) ** 2
    for r in range(rows):
        row = pricing.columns[r, len(pricing.candidates) :]
        for j in range(n):
            row[j] = reference[r, j] / (pricing.scale[r] * np.sqrt(norm[j]))


@step
def start_program(size: Floats, pricing: Pricing) -> None:
    """Empty the candidate list, and weight each column by how small its angle to the unit is.

    A unit's peers resemble it, so preferring such columns saves pivots.
    """
    pricing.added[0] = 0  # an answer must not depend on which programs came before it
    for r in range(len(size)):
        for slot in range(len(pricing.candidates)):
            pricing.columns[r, slot] = 0.0
    # With the unit's direction as multipliers and weights of 1, pricing gives each column's cosine to the unit.
    length, cosine = 0.0, pricing.reduced_cost
    for r in range(len(size)):
        length += (size[r] / pricing.scale[r]) ** 2
    for r in range(len(size)):
        pricing.multipliers[r] = size[r] / (abs(pricing.scale[r]) * length**0.5)
    for j in range(len(cosine)):
        pricing.weight[j] = 1.0
    _price_columns(len(cosine), pricing)
    for j in range(len(cosine)):
        pricing.weight[j] = np.float32(1) / (np.float32(1.15) - cosine[j])


@stage
def proposed_column(reference: Floats, multipliers: Floats, omit: Ints, pricing: Pricing) -> int:
    """The best candidate, or else the best of all columns, if double precision confirms that it improves; or NONE."""
    total, listed = 1e-300, len(pricing.candidates)
    for r in range(len(multipliers)):
        total += abs(multipliers[r] * pricing.scale[r])
    for r in range(len(multipliers)):
        pricing.multipliers[r] = multipliers[r] * pricing.scale[r] / total
    stop = listed if listed > 0 else len(pricing.reduced_cost)
    while True:  # at most twice: over the candidates, and over all columns
        _price_columns(stop, pricing)
        for j in range(len(omit)):
            pricing.reduced_cost[listed + omit[j]] = 0.0
        place = _largest(pricing.cost_bits[:stop])
        best = pricing.candidates[place] if place < listed else place - listed
        if pricing.reduced_cost[place] > 0 and relative_reduced_cost(reference, multipliers, best) > SINGLE_PRECISION:
            if stop > listed > 0:
                _add_candidates(pricing)
            return best
        if stop > listed:
            return NONE
        stop = len(pricing.reduced_cost)


@step
def _price_columns(stop: int, pricing: Pricing) -> None:
    """Set the weighted reduced costs of the first `stop` columns. Four rows at a time make fewer passes over them."""
    columns, p, reduced_cost, weight = pricing.columns, pricing.multipliers, pricing.reduced_cost, pricing.weight
    a, b, c, d = columns[0], columns[1], columns[2], columns[3]
    for j in range(stop):
        reduced_cost[j] = weight[j] * (p[0] * a[j] + p[1] * b[j] + p[2] * c[j] + p[3] * d[j])
    for quad in range(1, len(p) // 4):
        a, b, c, d = columns[4 * quad], columns[4 * quad + 1], columns[4 * quad + 2], columns[4 * quad + 3]
        pa, pb, pc, pd = p[4 * quad], p[4 * quad + 1], p[4 * quad + 2], p[4 * quad + 3]
        for j in range(stop):
            reduced_cost[j] += weight[j] * (pa * a[j] + pb * b[j] + pc * c[j] + pd * d[j])


@step
def _largest(bits: np.ndarray) -> int:
    """The place of the largest positive entry, or 0. Two vectorised passes are quicker than one plain loop."""
    most, place = np.int32(1), np.int32(0)
    for j in range(len(bits)):
        most = max(most, bits[j])
    for j in range(len(bits)):
        place = max(place, np.int32(j) if bits[j] == most else np.int32(0))
    return int(place)


@step
def _add_candidates(pricing: Pricing) -> None:
    """Put the best column of each segment of the reference on the candidate list, in place of the oldest entries."""
    listed, end = len(pricing.candidates), len(pricing.reduced_cost)
    width = (end - listed + SEGMENTS - 1) // SEGMENTS
    for start in range(listed, end, width):
        place = start + _largest(pricing.cost_bits[start : start + width])
        if pricing.reduced_cost[place] > 0:
            slot = pricing.added[0] % listed
            pricing.added[0] += 1
            pricing.candidates[slot], pricing.weight[slot] = place - listed, pricing.weight[place]
            for r in range(len(pricing.columns)):
                pricing.columns[r, slot] = pricing.columns[r, place]
