"""Linear algebra on many small matrices at once. A singular matrix, or one of NaNs, never raises."""

import math
from functools import cache
from operator import mul

import numpy as np

from lsqsheet.arrays import Floats

_SAFE = 1e-280  # A product this far from underflow or overflow has all its digits.
_WELL_POSED = 1e-5  # A determinant this large, in a matrix of length 1, keeps eleven digits.
_FEW = 3  # Columns. So few are factorised in plain numbers in half the time of the calls to LAPACK.
_SHORT = 16  # Rows. The length of one such column takes a fraction of the time of a call to LAPACK.
_MANY = 200  # Matrices. From here on, a few calls that each serve them all beat LAPACK's call for each.


def triangle_of(columns: Floats) -> Floats:
    """R of the QR factorisation of each matrix, given by its columns."""
    width, rows = columns.shape[-2:]
    if width == 1 and 0 < rows < _SHORT:
        return np.asarray(np.hypot.reduce(columns, axis=-1, keepdims=True, initial=0.0))
    if rows < width:
        columns = np.concatenate([columns, np.zeros((*columns.shape[:-1], width - rows))], axis=-1)
    triangle: Floats = np.linalg.qr(columns.mT, "raw")[0][..., :width].mT * _upper(width)
    return triangle


def inverse_triangle(matrix: Floats) -> Floats:
    """R⁻¹ from the QR factors of one matrix. If it is singular, one that is nearly so serves to show in what way."""
    if 0 < matrix.shape[1] <= _FEW and (columns := _orthonormalising(matrix.T.tolist())):
        return np.array(columns).T
    triangle = triangle_of(matrix.T)
    inverse = solved(triangle, identity(len(triangle)))
    if math.isfinite(np.vdot(inverse, inverse)) or np.isfinite(inverse).all():
        return inverse
    return solved(triangle + np.diag(1e-17 * np.abs(triangle).max(axis=0) + 1e-300), identity(len(triangle)))


def _orthonormalising(columns: list[list[float]]) -> list[list[float]] | None:
    """The columns of R⁻¹: what Gram–Schmidt's steps make of the identity, when it is written below the matrix."""
    rows = len(columns[0])
    done: list[list[float]] = []
    for column, unit in zip(columns, identity(len(columns)).tolist(), strict=True):
        column += unit
        for earlier in done:
            along = sum(map(mul, earlier[:rows], column))
            column = [own - along * other for own, other in zip(column, earlier, strict=False)]
        if not _SAFE < (length := math.hypot(*column[:rows])) < 1 / _SAFE:
            return None
        done.append([entry / length for entry in column])
    return [column[rows:] for column in done]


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
    if matrices.shape == (3, 3) and right.ndim == 1 and (answer := _by_cramer(matrices.tolist(), right.tolist())):
        return np.array(answer)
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


def _by_cramer(matrix: list[list[float]], right: list[float]) -> list[float] | None:
    """Three equations. None unless they are well scaled and far from singular, as the rule would then lose digits."""
    (a, b, c), (d, e, f), (g, h, i) = matrix
    x, y, z = right
    first, second, third = e * i - f * h, f * g - d * i, d * h - e * g
    determinant, size = a * first + b * second + c * third, math.hypot(a, b, c, d, e, f, g, h, i)
    if not (_SAFE < _WELL_POSED * size * size * size < abs(determinant) < 1 / _SAFE):
        return None
    return [
        (first * x + (c * h - b * i) * y + (b * f - c * e) * z) / determinant,
        (second * x + (a * i - c * g) * y + (c * d - a * f) * z) / determinant,
        (third * x + (b * g - a * h) * y + (a * e - b * d) * z) / determinant,
    ]


@cache
def identity(size: int) -> Floats:
    """Shared, so not to be written to."""
    return np.eye(size)


@cache
def _upper(width: int) -> np.ndarray:
    return np.tri(width).T
