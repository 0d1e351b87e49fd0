"""Linear algebra on many small matrices at once. A singular matrix, or one of NaNs, never raises."""

import math
from functools import cache

import numpy as np

from lsqsheet.arrays import Floats

_SAFE = 1e-280  # A product this far from underflow or overflow has all its digits.
_SHORT = 16  # Rows. The length of one such column takes a fraction of the time of a call to LAPACK.
_MANY = 200  # Matrices. From here on, a few calls that each serve them all beat LAPACK's call for each.
_ZERO = np.zeros(())


def triangle_of(columns: Floats) -> Floats:
    """R of the QR factorisation of each matrix, given by its columns."""
    width, rows = columns.shape[-2:]
    if width == 1 and 0 < rows < _SHORT:
        return np.asarray(np.hypot.reduce(columns, axis=-1, keepdims=True, initial=0.0))
    if rows < width:
        columns = np.concatenate([columns, np.zeros((*columns.shape[:-1], width - rows))], axis=-1)
    return np.where(_upper(width), np.linalg.qr(columns.mT, "raw")[0][..., :width].mT, _ZERO)


def solved(matrices: Floats, right: Floats) -> Floats:
    """As `np.linalg.solve`, with NaN for each matrix that has no inverse.

    LAPACK is never handed a NaN, since some builds, such as Pyodide's, then raise.
    """
    if matrices.shape[-1] == 1:
        return right / (matrices if right.ndim > 1 else matrices[0])
    if matrices.shape == (2, 2):  # By Cramer's rule, in a quarter of the time.
        (a, b), (c, d) = matrices.tolist()
        if _SAFE < abs(determinant := a * d - b * c) < 1 / _SAFE:
            a, b, c, d = a / determinant, b / determinant, c / determinant, d / determinant
            if right.ndim > 1:
                return np.asarray(np.array([[d, -b], [-c, a]]).dot(right))
            first, second = right.tolist()
            return np.array([d * first - b * second, a * second - c * first])
    if matrices.shape[-1] == 2 and matrices.size >= 4 * _MANY and right.shape[-1] == 1:
        return _solved_in_twos(matrices, right[..., 0])
    if math.isfinite(np.vdot(matrices, matrices)) or np.isfinite(matrices).all():
        try:
            return np.asarray(np.linalg.solve(matrices, right))
        except np.linalg.LinAlgError:
            pass
    stand_in = identity(matrices.shape[-1])
    sound = np.isfinite(matrices).all(axis=(-2, -1), keepdims=True)
    sound &= np.linalg.slogdet(np.where(sound, matrices, stand_in)).sign[..., None, None] != 0
    answers = np.linalg.solve(np.where(sound, matrices, stand_in), right)
    return np.where(sound if right.ndim > 1 else sound[0], answers, np.nan)


def _solved_in_twos(matrices: Floats, right: Floats) -> Floats:
    """By Cramer's rule. Each equation is scaled first, so that the determinant cannot overflow."""
    (a, b, e), (c, d, f) = ((matrices[..., row, 0], matrices[..., row, 1], right[..., row]) for row in (0, 1))
    upper, lower = np.abs(a) + np.abs(b), np.abs(c) + np.abs(d)
    a, b, e, c, d, f = a / upper, b / upper, e / upper, c / lower, d / lower, f / lower
    determinant = a * d - b * c
    answers = np.array([d * e - b * f, a * f - c * e]) / np.where(determinant, determinant, np.nan)
    return np.asarray(np.moveaxis(answers, 0, -1)[..., None])


@cache
def identity(size: int) -> Floats:
    """Shared, so not to be written to."""
    return np.eye(size)


@cache
def _upper(width: int) -> np.ndarray:
    return np.tri(width, dtype=bool).T
