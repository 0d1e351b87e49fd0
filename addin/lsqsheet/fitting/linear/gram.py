"""The sums of products of a linear model's columns and y, as exact integers.

Each column is scaled by a power of two and cut into slices of 20 bits. A product of two slices has 40 bits, so a block
of 2¹³ of them adds up in a float with no rounding at all, at the speed of a matrix product (Ozaki and others, 2012).
"""

import math
from functools import cache, lru_cache
from itertools import islice
from operator import lshift, sub
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsqsheet.arrays import Floats
from lsqsheet.fitting.linear import doubledouble
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.points import Points

_BITS = 20

Gram = tuple[list[list[int]], list[int]]  # The lower triangle, with (i, j) in units of 2^(exponents[i] + exponents[j]).


def exact_gram(separation: Separation, points: Points) -> Gram | None:
    """None if any value is not finite."""
    grams = []
    for block in points.blocks():
        if not (summed := _block_gram(separation, block)):
            return None
        grams.append(summed)
    if len(grams) == 1:
        return grams[0]
    # A column that is all but zero in one block must not drag the common unit out of a float's range.
    common = [max(min(each), max(each) - 100) for each in zip(*(exponents for _, exponents in grams), strict=True)]
    total = [[0] * (i + 1) for i in range(len(common))]
    for sums, exponents in grams:
        shifts = list(map(sub, exponents, common))
        for i, row in enumerate(sums):
            for j, entry in enumerate(row):
                shift = shifts[i] + shifts[j]
                total[i][j] += entry << shift if shift >= 0 else entry >> -shift
    return total, common


def _block_gram(separation: Separation, block: Points) -> Gram | None:
    known: dict[Any, doubledouble.Pair] = {}
    pairs = [doubledouble.precisely(basis, block.columns, known) for basis in separation.bases]
    pairs.append((block.y, None))
    if separation.has_offset:
        pairs[-1] = doubledouble.subtract(pairs[-1], doubledouble.precisely(separation.offset, block.columns, known))
    if block.root_weights is not None:
        pairs = [doubledouble.multiply(pair, (block.root_weights, None)) for pair in pairs]

    width, rows = len(pairs), len(block.y)
    high = np.empty((width, rows))
    for place, pair in enumerate(pairs):
        high[place] = pair[0]
    largest = np.maximum.reduce(np.abs(high), 1).tolist()
    if not sum(largest) < math.inf:
        return None
    exponents = [math.frexp(value + 1e-250)[1] for value in largest]
    lows = [(place, pair[1]) for place, pair in enumerate(pairs) if pair[1] is not None]
    count = 6 if lows else 4
    powers, gather, units = _places(count)
    scales = powers * np.array([2.0**-exponent for exponent in exponents])[:, None]
    slices = _sliced(high * scales)
    for place, low in lows:
        slices[2:, place] += _sliced(low * scales[2:, place])

    flat = slices.reshape(count * width, rows)
    products = flat.dot(flat.T).astype(np.int64).take(_pairs(count, width)).dot(gather).tolist()
    entries = iter([sum(map(lshift, digits, units)) for digits in products])
    return [list(islice(entries, k + 1)) for k in range(width)], [exponent - count * _BITS for exponent in exponents]


def _sliced(leading: Floats) -> Floats:
    """Digits in base 2²⁰, from the same numbers scaled by successive powers of it."""
    np.rint(leading, out=leading)
    leading[1:] -= leading[:-1] * 2.0**_BITS
    return leading


@cache
def _places(count: int) -> tuple[Floats, NDArray[np.int64], list[int]]:
    """The scale of each slice; a matrix that adds up products of slices with the same place value; and those places."""
    powers = 2.0 ** (_BITS * np.arange(1.0, count + 1)).reshape(count, 1, 1)
    place = np.add.outer(np.arange(count), np.arange(count)).reshape(-1, 1)
    gather = (place == np.arange(2 * count - 1)).astype(np.int64)
    return powers, gather, [_BITS * power for power in reversed(range(2 * count - 1))]


@lru_cache(maxsize=16)
def _pairs(count: int, width: int) -> NDArray[np.intp]:
    """For each entry of the lower triangle, where the products of its two columns' slices are."""
    places = np.arange((count * width) ** 2).reshape(count, width, count, width).transpose(1, 3, 0, 2)
    return places[np.tril_indices(width)].reshape(-1, count * count)
