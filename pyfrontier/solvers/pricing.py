"""A quick search, in single precision, for a reference column that should enter the basis.

This is most of the simplex's work. It only proposes: whether a program is solved is decided in double precision.
"""

from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.compiled import stage, step
from pyfrontier.solvers.certificate import NONE, relative_gain

ROUGH = 1e-7  # relative gain that single precision can see
SHORTLIST = 128  # columns priced before all the rest
STRETCHES = 32  # columns added to it by each pass over all


class Rough(NamedTuple):
    """A reference in single precision, led by copies of the columns on its shortlist."""

    columns: np.ndarray  # each of unit length; the rows are padded to a multiple of four
    scale: Floats  # the signed size that each row was divided by
    listed: Ints  # the columns on the shortlist; a small reference has none
    stocked: Ints  # how many have been put there
    favour: np.ndarray  # a factor on each column's gain
    multipliers: np.ndarray
    gain: np.ndarray
    order: np.ndarray  # `gain` seen as integers: they order positive floats, and their maximum vectorises

    @classmethod
    def of(cls, rows: int, n: int) -> "Rough":
        listed = np.zeros(SHORTLIST * (n > 12 * SHORTLIST), np.int64)
        columns = np.zeros((-(-rows // 4) * 4, len(listed) + -(-n // 32) * 32), np.float32)
        gain, multipliers, stocked = columns[0].copy(), columns[:, 0].copy(), np.zeros(1, np.int64)
        return cls(columns, np.zeros(rows), listed, stocked, gain.copy(), multipliers, gain, gain.view(np.int32))


@step
def round_reference(reference: Floats, norm: Floats, rough: Rough) -> None:
    """Fill `rough` from a reference. `norm` is scratch, with a place for each column."""
    rows, n = reference.shape
    for j in range(n):
        norm[j] = 1e-300
    for r in range(rows):
        total, net = 0.0, 0.0
        for j in range(n):
            total, net = total + abs(reference[r, j]), net + reference[r, j]
        rough.scale[r] = 1.0 if total == 0 else total / n if net > 0 else -total / n
        for j in range(n):
            norm[j] += (reference[r, j] / rough.scale[r]) ** 2
    for r in range(rows):
        row = rough.columns[r, len(rough.listed) :]
        for j in range(n):
            row[j] = reference[r, j] / (rough.scale[r] * np.sqrt(norm[j]))


@step
def start_program(size: Floats, rough: Rough) -> None:
    """A unit's peers resemble it, so favouring the columns at a small angle to it saves pivots."""
    rough.stocked[0] = 0  # an answer must not depend on which programs came before it
    for r in range(len(size)):
        for slot in range(len(rough.listed)):
            rough.columns[r, slot] = 0.0
    length, cosine = 0.0, rough.gain
    for r in range(len(size)):
        length += (size[r] / rough.scale[r]) ** 2
    for r in range(len(size)):
        rough.multipliers[r] = size[r] / (abs(rough.scale[r]) * length**0.5)
    for j in range(len(cosine)):
        rough.favour[j] = 1.0
    _price_roughly(len(cosine), rough)
    for j in range(len(cosine)):
        rough.favour[j] = np.float32(1) / (np.float32(1.15) - cosine[j])


@stage
def proposed_column(reference: Floats, multipliers: Floats, omit: Ints, rough: Rough) -> int:
    """The column that gains most in single precision, if its gain is real: from the shortlist, or else from all."""
    total, listed = 1e-300, len(rough.listed)
    for r in range(len(multipliers)):
        total += abs(multipliers[r] * rough.scale[r])
    for r in range(len(multipliers)):
        rough.multipliers[r] = multipliers[r] * rough.scale[r] / total
    stop = listed or len(rough.gain)
    while True:
        _price_roughly(stop, rough)
        for j in range(len(omit)):
            rough.gain[listed + omit[j]] = 0.0
        place = _largest(rough.order[:stop])
        best = rough.listed[place] if place < listed else place - listed
        if rough.gain[place] > 0 and relative_gain(reference, multipliers, best) > ROUGH:
            if stop > listed > 0:
                _restock(rough)
            return best
        if stop > listed:
            return NONE
        stop = len(rough.gain)


@step
def _price_roughly(stop: int, rough: Rough) -> None:
    """Four rows at a time, which spares three passes over the gains in every four."""
    columns, p, gain, favour = rough.columns, rough.multipliers, rough.gain, rough.favour
    a, b, c, d = columns[0], columns[1], columns[2], columns[3]
    for j in range(stop):
        gain[j] = favour[j] * (p[0] * a[j] + p[1] * b[j] + p[2] * c[j] + p[3] * d[j])
    for quad in range(1, len(p) // 4):
        a, b, c, d = columns[4 * quad], columns[4 * quad + 1], columns[4 * quad + 2], columns[4 * quad + 3]
        pa, pb, pc, pd = p[4 * quad], p[4 * quad + 1], p[4 * quad + 2], p[4 * quad + 3]
        for j in range(stop):
            gain[j] += favour[j] * (pa * a[j] + pb * b[j] + pc * c[j] + pd * d[j])


@step
def _largest(order: np.ndarray) -> int:
    """The place of the largest positive entry, or 0. Two passes that vectorise beat one that does not."""
    most, place = np.int32(1), np.int32(0)
    for j in range(len(order)):
        most = max(most, order[j])
    for j in range(len(order)):
        place = max(place, np.int32(j) if order[j] == most else np.int32(0))
    return int(place)


@step
def _restock(rough: Rough) -> None:
    """Put the best column of each stretch of the reference on the shortlist, in place of the oldest entries."""
    listed = len(rough.listed)
    width = -(-(len(rough.gain) - listed) // STRETCHES)
    for start in range(listed, len(rough.gain), width):
        place = start + _largest(rough.order[start : start + width])
        if rough.gain[place] > 0:
            slot = rough.stocked[0] % listed
            rough.stocked[0] += 1
            rough.listed[slot], rough.favour[slot] = place - listed, rough.favour[place]
            for r in range(len(rough.columns)):
                rough.columns[r, slot] = rough.columns[r, place]
