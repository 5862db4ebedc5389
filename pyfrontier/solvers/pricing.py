"""Pricing in single precision: the search for a reference column that should enter the basis.

A large reference is cut into pages of equal width. The simplex pivots on one more page, the list of candidates, which
at first holds columns that resemble the unit. When none of them improves, one pass over all pages renews the list: each
place on it takes the best column that any page has in that place. A small reference is one page, and its own list.

Single precision only proposes columns, and rules out those that are far from improving. The rest is left to double.
"""

from math import ceil, prod, sqrt
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.compiled import step
from pyfrontier.solvers.certificate import relative_reduced_cost

NONE = -1
SINGLE_PRECISION = 1e-7  # more than the relative error of one rounding
VECTOR = 64  # the columns that one turn of a vectorised loop takes
ONE_PAGE = 768  # up to so many columns, a list of candidates does not pay


class Pricing(NamedTuple):
    """A reference in single precision, and the list of candidates. Rows are padded with zeros to a multiple of four."""

    scale: Floats  # the signed size that each row was divided by
    factor: Floats  # and what each column was then multiplied by, to give it unit length
    pages: np.ndarray  # pages x rows x places: the columns
    bands: np.ndarray  # for each four rows, the start and the end of the places that are not all zero
    reduced_cost: np.ndarray  # pages x places, from the last pass over the pages
    multipliers: np.ndarray
    direction: np.ndarray  # the unit's
    listed: np.ndarray  # rows x places: the candidates' columns
    page: np.ndarray  # from which each candidate comes
    listed_cost: np.ndarray  # each candidate's reduced cost
    weight: np.ndarray  # its pricing weight
    place: np.ndarray  # 0, 1, 2 and so on
    place_mask: int  # the bits that a place can have

    @classmethod
    def of(cls, references: Floats) -> "Pricing":
        """Room for any one of a stack of references."""
        _, rows, n = references.shape
        quads, places = ceil(rows / 4), VECTOR * ceil(n / VECTOR)
        # A network's columns lie in a narrow band. They are cheap to price, and no stage may drop off the list.
        bands = _narrow_bands(references)
        if bands is None:
            places = places if n <= ONE_PAGE else VECTOR * ceil(2 * max(sqrt(n), rows) / VECTOR)
            bands = np.array([(0, places)] * quads, np.uint64)  # unsigned, so that loops over them vectorise
        count, padded = ceil(n / places), 4 * quads
        pages, lines = _aligned(count, padded, places), _aligned(2 + count, places)
        return cls(
            scale=np.zeros(rows),
            factor=np.zeros(n),
            pages=pages,
            bands=bands,
            reduced_cost=lines[2:],
            multipliers=np.zeros(padded, np.float32),
            direction=np.zeros(padded, np.float32),
            listed=pages[0] if count == 1 else _aligned(padded, places),
            page=np.zeros(places, np.int32),
            listed_cost=lines[0],
            weight=lines[1],
            place=np.arange(places, dtype=np.int32),
            place_mask=2 ** (places - 1).bit_length() - 1,
        )


def _narrow_bands(references: Floats) -> np.ndarray | None:
    """For each four rows, the columns outside which they are zero, in whole vectors; or None if that saves little."""
    _, rows, n = references.shape
    if rows <= 12:
        return None
    nonzero = np.logical_or.reduceat(references.any(axis=0), np.arange(0, rows, 4))
    start, end = nonzero.argmax(axis=1), n - nonzero[:, ::-1].argmax(axis=1)
    if (end - start).mean() > n / 2:
        return None
    return VECTOR * (np.column_stack([start, end + VECTOR - 1]) // VECTOR).astype(np.uint64)


def _aligned(*shape: int) -> np.ndarray:
    """Zeros in single precision that start on a cache line, so that no vector straddles two."""
    memory = np.zeros(prod(shape) + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + prod(shape)].reshape(shape)


@step
def load_reference(reference: Floats, pricing: Pricing) -> None:
    """Fill `pricing` from a reference."""
    (rows, n), places, factor = reference.shape, len(pricing.page), pricing.factor
    for j in range(n):
        factor[j] = 1e-300
    for r in range(rows):
        total, net = 0.0, 0.0
        for j in range(n):
            total, net = total + abs(reference[r, j]), net + reference[r, j]
        mean_size = total / n if net > 0 else -total / n  # negative for an input, so that scaled entries are positive
        pricing.scale[r] = mean_size if total != 0 else 1.0
        for j in range(n):
            factor[j] += (reference[r, j] / pricing.scale[r]) ** 2
    for j in range(n):
        factor[j] = 1 / np.sqrt(factor[j])
    for page in range(len(pricing.pages)):
        for r in range(rows):
            entries, factors, scale = reference[r, page * places :], factor[page * places :], pricing.scale[r]
            for place in range(min(places, len(entries))):
                pricing.pages[page, r, place] = entries[place] * factors[place] / scale


@step
def load_direction(size: Floats, pricing: Pricing) -> None:
    """At the unit's direction as multipliers, a column's reduced cost is in proportion to its cosine to the unit."""
    for r in range(len(size)):
        pricing.direction[r] = size[r] / abs(pricing.scale[r])


@step
def load_multipliers(multipliers: Floats, pricing: Pricing) -> None:
    for r in range(len(multipliers)):
        pricing.multipliers[r] = multipliers[r] * pricing.scale[r]


@step
def load_normalised(multipliers: Floats, pricing: Pricing) -> None:
    """Load the multipliers with a sum of magnitudes of 1, which `improving_column` relies on."""
    total = 1e-300
    for r in range(len(multipliers)):
        total += abs(multipliers[r] * pricing.scale[r])
    for r in range(len(multipliers)):
        pricing.multipliers[r] = multipliers[r] * pricing.scale[r] / total


@step
def price_pages(multipliers: np.ndarray, n: int, omit: Ints, pricing: Pricing) -> None:
    """Price all n columns, and find the best in each place. Padding and omitted columns cost minus infinity."""
    places, best, best_page = len(pricing.page), pricing.listed_cost, pricing.page
    for place in range(places):
        best[place] = -np.inf
    for page in range(len(pricing.pages)):
        cost, start = pricing.reduced_cost[page], page * places
        _price(pricing.pages[page], pricing.bands, multipliers, cost)
        padding = cost[n - start :]
        for place in range(len(padding)):
            padding[place] = -np.inf
        for j in range(len(omit)):
            if start <= omit[j] < start + places:
                cost[omit[j] - start] = -np.inf
        for place in range(places):
            old_cost, old_page = best[place], best_page[place]
            best[place] = old_cost if cost[place] <= old_cost else cost[place]
            best_page[place] = old_page if cost[place] <= old_cost else np.int32(page)


@step
def list_candidates(pricing: Pricing) -> None:
    """List the best columns that `price_pages` found, weighted by how small their angle to the unit is.

    A unit's peers resemble it, so preferring such columns saves pivots.
    """
    (pages, rows, places), cosine = pricing.pages.shape, pricing.weight
    if pages > 1:
        for r in range(rows):
            for place in range(places):
                pricing.listed[r, place] = pricing.pages[np.uint32(pricing.page[place]), r, place]
    _price(pricing.listed, pricing.bands, pricing.direction, cosine)
    most = np.int32(1)
    for place in range(places):
        most = max(most, _bits(cosine[place]))
    nearest = np.int32(most).view(np.float32)
    for place in range(places):
        weight = nearest / (np.float32(1.15) * nearest - cosine[place])
        pricing.weight[place] = weight if pricing.listed_cost[place] > -np.inf else np.float32(0)


@step
def best_candidate(pricing: Pricing) -> int:
    """The candidate with the largest positive weighted reduced cost, or NONE.

    With each place written over the last bits of its cost, one vectorised maximum finds both.
    """
    _price(pricing.listed, pricing.bands, pricing.multipliers, pricing.listed_cost)
    most, mask = np.int32(0), np.int32(pricing.place_mask)
    for place in range(len(pricing.page)):
        bits = _bits(pricing.listed_cost[place] * pricing.weight[place])
        most = max(most, np.int32(bits & ~mask | pricing.place[place]))
    best = most & mask
    return pricing.page[best] * len(pricing.page) + best if most > mask and pricing.weight[best] > 0 else NONE


@step
def improving_column(reference: Floats, multipliers: Floats, tolerance: float, pricing: Pricing) -> int:
    """After `price_pages` at normalised multipliers, a column whose relative reduced cost is above the tolerance.

    NONE proves the multipliers feasible. The terms of a reduced cost sum to at most 1 in magnitude, and each is rounded
    at most rows + 3 times. So a column below `surely_negative` cannot improve, and the others are priced in double.
    """
    pages, rows, places = pricing.pages.shape
    surely_negative = np.float32(-(rows + 3) * SINGLE_PRECISION)
    for place in range(min(places, reference.shape[1])):
        if not pricing.listed_cost[place] < surely_negative:
            for page in range(pages):
                if not pricing.reduced_cost[page, place] < surely_negative:
                    reduced = relative_reduced_cost(reference, multipliers, page * places + place)
                    if not reduced <= tolerance:  # NaN too must fail the check
                        return page * places + place
    return NONE


@step
def _price(columns: np.ndarray, bands: np.ndarray, p: np.ndarray, cost: np.ndarray) -> None:
    """cost = p @ columns. Four rows at a time make fewer passes over it."""
    a, b, c, d = columns[0], columns[1], columns[2], columns[3]
    pa, pb, pc, pd = p[0], p[1], p[2], p[3]
    for j in range(len(cost)):
        cost[j] = pa * a[j] + pb * b[j] + pc * c[j] + pd * d[j]
    for quad in range(1, len(bands)):
        a, b, c, d = columns[4 * quad], columns[4 * quad + 1], columns[4 * quad + 2], columns[4 * quad + 3]
        pa, pb, pc, pd = p[4 * quad], p[4 * quad + 1], p[4 * quad + 2], p[4 * quad + 3]
        for j in range(bands[quad, 0], bands[quad, 1]):
            cost[j] += pa * a[j] + pb * b[j] + pc * c[j] + pd * d[j]


@step
def _bits(value: np.float32) -> np.int32:
    """Integers order positive floats as their values do, and their maximum vectorises."""
    return np.float32(value).view(np.int32)
