"""What the values alone say of how columns are related. Each function takes samples of the same rows."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.reading.cells.numbers import complete, last_digit

_EXACT = 0.002  # A column computed from rounded cells is off by up to this share of its range.
_COARSE = 0.02  # Rounding excuses no more than this share, or any small whole numbers would seem computed.
_MOST_COMBINED = 6  # Among more columns than this, pairs are too many to try.


def _standard(matrix: Floats) -> Floats:
    centred = matrix - matrix.mean(axis=-1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=-1, keepdims=True)
    return np.where((lengths > 0) & np.isfinite(lengths), centred / lengths, 0)


def unexplained(column: Floats, by: Sequence[Floats]) -> float:
    """The share of a column's variance that others leave, allowing for the terms fitted.

    Several columns explain it linearly. One may do so along any smooth curve, which a polynomial in it or in its ranks
    stands for where there are few rows, and the differences between neighbours where there are many.
    """
    matrix = complete(column, *by)
    size = matrix.shape[1]
    if not by or size < len(by) + 2:
        return 1.0
    target, designs, shares = _standard(matrix[0]), [matrix[1:]], [1.0]
    if len(by) == 1:
        ranks = np.unique(matrix[1], return_inverse=True)[1].astype(np.float64)
        designs += [_standard(each) ** np.arange(1, min(4, (size + 1) // 2))[:, None] for each in (matrix[1], ranks)]
        steps = np.diff(target[ranks.argsort(kind="stable")])
        shares.append(float(steps @ steps / 2) if ranks.max() > size / 4 else 1)
    for design in map(_standard, designs):
        residuals = target - design.T @ np.linalg.lstsq(design.T, target)[0]
        shares.append(float(residuals @ residuals) * (size - 1) / (size - 1 - len(design)))
    return min(shares)


def helps(extra: Sequence[Floats], column: Floats, by: Sequence[Floats], odds: float) -> bool:
    """Whether further columns explain more of it than `by` does alone, at these odds against chance."""
    # The chance that a useless column lowers the variance so far is about this ratio to the power of df/2.
    ratio = odds ** (-2 / max(len(column) - len(by) - len(extra) - 1, 1))
    return bool(unexplained(column, [*by, *extra]) < ratio * unexplained(column, by))


def are_collinear(columns: Sequence[Floats]) -> bool:
    matrix = complete(*columns)
    return matrix.shape[1] > len(columns) and bool(np.linalg.matrix_rank(_standard(matrix), 1e-9) < len(columns))


def relative_size(column: Floats, other: Floats) -> float:
    """Its usual size as a share of the other's largest, if it has an uncertainty's sign. Otherwise infinite."""
    own, others = complete(column, other)
    return float(np.median(own) / abs(others).max()) if len(own) and own.min() >= 0 else np.inf


def is_computed(column: Floats, sources: Sequence[Floats]) -> bool:
    """Whether it is, to within rounding and in any units, a simple function of one or two of the sources, or a sum."""
    target, *others = complete(column, *sources)
    if len(np.unique(target)) < 4:
        return False
    if any(np.allclose(np.diff(target), each[1:]) and np.ptp(each) for each in others):
        return True  # A running total.
    formulas = [each for a in others for each in (a, a * a, a**3, a**0.5, 1 / a, a**-2, np.log(a), np.exp(a), 10**a)]
    formulas += [np.sum(others[start:], axis=0) for start in range(len(others) - 2)]
    if len(others) <= _MOST_COMBINED:
        formulas += [each for a, b in combinations(others, 2) for each in (a + b, a - b, a * b, a / b, b / a, b / a**2)]
    candidates, centred = _standard(np.array(formulas)), target - target.mean()
    misses = abs(centred - (candidates @ centred)[:, None] * candidates).max(axis=1)
    return bool(misses.min() <= np.clip(0.75 * last_digit(target), _EXACT * np.ptp(target), _COARSE * np.ptp(target)))
