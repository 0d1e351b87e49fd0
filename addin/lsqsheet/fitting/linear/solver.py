"""Least squares for a model that is linear in its parameters.

The normal equations square a problem's condition number, which ruins them in floats. With exact sums and 256-bit
elimination that costs nothing, so each coefficient is the correctly rounded answer for the data as stored.

Large data first take a quicker road, in floats: the columns are centred and y is replaced by its residuals from a
pilot fit, so that the sums are small and well conditioned. An error estimate decides whether that answer stands.
"""

import math
from collections.abc import Callable, Iterator
from operator import add, mul, truediv
from typing import Any

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, listed
from lsqsheet.expression import Value, names
from lsqsheet.fitting.linear.gram import exact_gram
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.points import BLOCK, Points, require_defined
from lsqsheet.fitting.solution import Solution, UndeterminedError

_ALWAYS_EXACT = 400  # Cells in the design. Below this the exact road is hardly slower.
_DEPENDENT = 10**26  # A column that the others reproduce to 13 digits adds nothing but its rounding errors.
_BITS = 256
_EPSILON = 2.0**-52

Operator = Callable[[Any, Any], Any]


def solve_linear(separation: Separation, points: Points) -> Solution:
    large = len(points) * (len(separation.linear) + 1) > _ALWAYS_EXACT
    return (large and _in_floats(separation, points)) or _exactly(separation, points)


def _eliminate(
    gram: list[list[Any]], over: Operator = truediv, times: Operator = mul
) -> Iterator[tuple[Any, list[Any]]]:
    """For each column in turn: what is left of its sum of squares after regression on those before, and the slopes."""
    columns = [row[: k + 1] for k, row in enumerate(gram)]
    for k, column in enumerate(columns):
        pivot = column[k]
        yield pivot, column[:k]
        for later in columns[k + 1 :]:
            column.append(later[k])  # By symmetry, the part of this column that lies below its pivot.
            ratio = over(later[k], pivot)
            for j, entry in enumerate(column):
                later[j] -= times(entry, ratio)
            later[k] = ratio


def _exactly(separation: Separation, points: Points) -> Solution:
    summed = exact_gram(separation, points)
    if not summed:
        points.check()
        whole = sum(separation.values(points.columns), points.y) * 0
        require_defined(whole == 0)
        raise LsqError("The weighted data are too large for a spreadsheet's numbers; rescale them.")
    gram, exponents = summed
    terms, count = separation.linear, len(separation.linear)
    factor = [[0.0] * count for _ in terms]
    # In fixed point: every number is an integer that counts units of 2^-_BITS.
    scaled = [[entry << _BITS for entry in row] for row in gram]
    columns = _eliminate(
        scaled, lambda above, below: (above << _BITS) // below, lambda one, other: one * other >> _BITS
    )
    try:
        for k in range(count):
            pivot, slopes = next(columns)
            if pivot * _DEPENDENT <= scaled[k][k]:
                raise _dependence(separation, points, gram, slopes)
            size = 1 / math.sqrt(pivot >> _BITS)
            factor[k][k] = math.ldexp(size, -exponents[k])
            for j, slope in enumerate(slopes):
                factor[j][k] = math.ldexp(-slope * size, -exponents[j] - _BITS)
        left, slopes = next(columns)
        # What is this small is the elimination's own rounding, where the exact answer is zero.
        rss = math.ldexp(left, 2 * exponents[-1] - _BITS) if left << 200 > scaled[-1][-1] else 0.0
        estimates = {
            terms[j]: math.ldexp(slope, exponents[-1] - exponents[j] - _BITS) if slope.bit_length() > 100 else 0.0
            for j, slope in enumerate(slopes)
        }
    except OverflowError:
        raise LsqError("The results are too large for a spreadsheet's numbers; rescale x or y.") from None
    return Solution(estimates, rss, terms, factor)


def _dependence(separation: Separation, points: Points, gram: list[list[int]], slopes: list[int]) -> LsqError:
    last = len(slopes)
    involved = [j for j, slope in enumerate(slopes) if slope**2 * gram[j][j] * 10**16 >> 2 * _BITS > gram[last][last]]
    points.require_variation([name for j in [*involved, last] for name in names(separation.bases[j])])
    terms = listed(separation.linear[j] for j in [*involved, last])
    if not involved:
        return UndeterminedError(f"The data do not determine {terms}, as it multiplies only zeros", "remove that term")
    return UndeterminedError(
        f"The data cannot tell {terms} apart, as one follows from the rest", "remove one, or fix its value"
    )


def _in_floats(separation: Separation, points: Points) -> Solution | None:
    """The answer, if every coefficient has 13 digits or is within a billionth of its standard error."""
    count, intercept, n = len(separation.linear), separation.intercept, len(points)
    *bases, offset = separation.values(points.columns)
    y = points.y - offset if separation.has_offset else points.y
    pilot, centres = _pilot(bases, y, points, intercept)
    gram = _sums(bases, centres, pilot, y, points.root_weights)

    sizes = [row[k] for k, row in enumerate(gram)]
    factor = [[0.0] * count for _ in range(count)]
    for k, (pivot, slopes) in enumerate(_eliminate(gram)):
        if not 1e-250 < sizes[k] < min(300 * pivot, 1e250):  # Three digits lost to cancellation, or not a number.
            return None
        if k == count:
            break
        for j, entry in enumerate([*slopes, -1]):
            factor[j][k] = -entry / math.sqrt(pivot)
    estimates, rss = list(map(add, pilot, slopes)), pivot
    rounding = _EPSILON * sum(abs(each) * math.sqrt(size / n) for each, size in zip(pilot, sizes, strict=False))
    if rounding > 1e-13 * math.sqrt(rss):  # That of one residual, which averages out over the sum.
        return None
    if intercept is not None:
        moved = [centre / bases[intercept] for centre in centres]
        shifts = list(map(mul, estimates, moved))
        estimates[intercept] -= sum(shifts)
        factor[intercept] = [column[intercept] - sum(map(mul, moved, column)) for column in zip(*factor, strict=True)]
        error = math.sqrt(rss / n) * math.hypot(*factor[intercept])
        if _EPSILON * sum(map(abs, shifts)) > max(1e-13 * abs(estimates[intercept]), 1e-9 * error):
            return None
    return Solution(dict(zip(separation.linear, estimates, strict=True)), rss, separation.linear, factor)


def _pilot(bases: list[Value], y: Floats, points: Points, intercept: int | None) -> tuple[list[float], list[float]]:
    """Rough coefficients from a few rows, for the bases less their centres; and those centres."""
    rows = slice(None, None, max(1, len(y) // (12 * len(bases) + 8)))
    sample = [basis if isinstance(basis, float) else basis[rows] for basis in bases]
    zeros = centres = [0.0] * len(bases)
    if intercept is not None:
        centres = [0.0 if isinstance(basis, float) else sum(basis.tolist()) / len(basis) for basis in sample]
    gram = _sums(sample, centres, zeros, y[rows], None if points.root_weights is None else points.root_weights[rows])
    for k, row in enumerate(gram):
        row[k] = row[k] * (1 + 1e-13) + 1e-300  # A column that the sample happens to miss gets 0.
    *_, (_, pilot) = _eliminate(gram)
    return pilot, centres


def _sums(bases: list[Value], centres: list[float], pilot: list[float], y: Floats, root_weights: Floats | None) -> Any:
    """The lower triangle of sums of products of the centred bases and the pilot's residuals, in one pass."""
    n, width, coefficients = len(y), len(bases) + 1, np.array(pilot)
    block = np.empty((width, min(n, BLOCK)))
    total: Any = None
    for start in range(0, n, BLOCK):
        rows = slice(start, start + BLOCK)
        if 0 < start > n - BLOCK:
            block = block[:, : n - start]
        for place, basis in enumerate(bases):
            if not isinstance(basis, float):
                np.subtract(basis[rows], centres[place], block[place])
            elif not start:
                block[place] = basis
        residuals = block[-1]
        np.subtract(y[rows], coefficients.dot(block[:-1], residuals), residuals)
        design = block if root_weights is None else block * root_weights[rows]
        if n < BLOCK // 4:
            return design.dot(design.T).tolist()
        part = np.zeros((width, width))  # BLAS's own product is slow on so few, long rows.
        for k in range(width):
            np.vecdot(design[: k + 1], design[k], part[k, : k + 1])
        total = total + part if start else part
    return total.tolist()
