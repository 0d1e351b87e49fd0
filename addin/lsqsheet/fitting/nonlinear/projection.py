"""Variable projection (Golub and Pereyra 1973, with Kaufman's Jacobian), for many trial values of θ at once.

One QR factorisation of [bases, y, derivatives of the bases] shrinks the data to a small triangle. That holds the best
linear parameters, the RSS, and the Jacobian of what the bases cannot absorb.

Each trial can have data of its own: any array of the points can be (trials, n) or (trials, 1) instead of (n,).
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import ZERO, Program
from lsqsheet.expression.calculus import without_constants
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.budget import Budget, price
from lsqsheet.fitting.points import BLOCK, Points
from lsqsheet.fitting.qr import triangle_of

_DEPENDENT = 1e-12  # A basis that the others reproduce this closely would fit only rounding errors.
_CANCELLED = 1e-10  # So would what is left of 1 - u when u is this near 1.
_CELLS = 2**16  # Worked on at a time, however many trials there are, so that they stay in the processor's cache.
_LONG = BLOCK // 4  # Rows. From here on the data are taken a block at a time.
_NARROW, _MANY = 12, 60  # Columns and trials. On so few columns, Gram–Schmidt beats LAPACK if they are long or many.
_SQUARABLE = 1e-130  # Gram–Schmidt squares its columns, so an answer's smaller or far larger ones go to LAPACK.
_TINY = 1e-300  # Added to a divisor that may be zero.


class Trials(NamedTuple):
    """One row per trial. In the triangle's coordinates the residual is (`residual`, 0, 0, …)."""

    theta: Floats
    rss: Floats  # Infinite for a trial that is out of the model's domain.
    linear: Floats
    residual: Floats
    jacobian: Floats  # Its first rows lie along the bases, and the rest are what they cannot absorb.
    bases: Floats  # The bases' own triangle.


class Trial(NamedTuple):
    """One of those alone, in plain numbers and matrices, with which numpy is much the quicker."""

    theta: Floats
    rss: float
    linear: list[float]
    residual: float
    jacobian: Floats
    bases: Floats


class Projection:
    _least_pivots: Sequence[tuple[int, float]] = ()  # For the bases that can cancel.

    def __init__(self, separation: Separation, points: Points, budget: Budget | None = None) -> None:
        self.separation, self.points, self.budget = separation, points, budget or Budget()
        self.count, self._rows = len(separation.linear), points.y.shape[-1]
        self._with_slopes, self._mixing, self._width = layout(separation)
        self._prices = {width: price(separation, self._rows, width) for width in (self.count + 1, self._width)}
        arrays = (points.y, points.root_weights, *points.columns.values())
        self._stacked = any(getattr(array, "ndim", 0) > 1 for array in arrays)
        if separation.constant_terms and not self._stacked:
            length = math.sqrt(self._rows if points.root_weights is None else np.square(points.root_weights).sum())
            self._least_pivots = [(place, _CANCELLED * size * length) for place, size in separation.constant_terms]

    def keeping(self, trials: np.ndarray | slice) -> "Projection":
        """For just these trials, which matters only if each has its own data."""
        if not self._stacked:
            return self

        def kept(array: Any) -> Any:
            return array[trials] if np.ndim(array) > 1 else array

        columns = {symbol: kept(column) for symbol, column in self.points.columns.items()}
        return Projection(
            self.separation, Points(columns, kept(self.points.y), kept(self.points.root_weights)), self.budget
        )

    def rss(self, theta: Floats) -> Floats:
        batch = max(1, _CELLS // (min(self._rows, BLOCK) * (self.count + 1)))
        if len(theta) > batch:
            batches = (slice(start, start + batch) for start in range(0, len(theta), batch))
            return np.concatenate([self.keeping(each).rss(theta[each]) for each in batches])
        return self._valid_rss(self._triangle(self.separation.values, theta, self.count + 1))

    def trials(self, theta: Floats) -> Trials:
        if len(theta) == 1:
            return Trials(*[np.array(field, dtype=float)[None] for field in self.trial(theta[0])])
        p = self.count
        triangle = self._triangle(self._with_slopes, theta, self._width)
        entries = _entries(triangle, p)
        multipliers = np.array([*_back_substituted(entries, p), np.ones(len(theta))]).T
        mixing = multipliers.dot(self._mixing).reshape(len(theta), self._width - p - 1, theta.shape[1])
        rss, jacobian = self._each_rss(entries), triangle[:, :, p + 1 :] @ mixing
        return Trials(theta, rss, multipliers[:, :p], entries[p][p], jacobian, triangle[:, :p, :p])

    def trial(self, theta: Floats) -> Trial:
        p = self.count
        triangle = self._one_triangle(self._with_slopes, theta, self._width)
        entries = triangle[: p + 1].tolist()
        linear = _back_substituted(entries, p)
        jacobian = triangle[:, p + 1 :].dot(np.array([*linear, 1.0]).dot(self._mixing).reshape(-1, len(theta)))
        return Trial(theta, self._one_rss(entries), linear, entries[p][p], jacobian, triangle[:p, :p])

    def linear_fit(self, theta: Floats) -> tuple[float, list[float]]:
        """The RSS and the linear parameters, for a single trial."""
        entries = self._one_triangle(self.separation.values, theta, self.count + 1).tolist()
        return self._one_rss(entries), _back_substituted(entries, self.count)

    def cost_of_trials(self, count: int) -> float:
        per_call, per_trial = self._prices[self._width]
        return per_call + count * per_trial

    def residuals(self, theta: Floats, linear: Floats) -> Floats:
        """At every point, weighted, for a single trial."""
        *bases, offset = self.separation.values(
            self.points.columns | dict(zip(self.separation.nonlinear, theta, strict=True))
        )
        return self.points.weighted(self.points.y - sum(map(np.multiply, linear, bases), offset))

    def _valid_rss(self, triangle: Floats) -> Floats:
        return self._each_rss(_entries(triangle, self.count))

    def _each_rss(self, entries: list[list[Floats]]) -> Floats:
        rss, valid = _rss(entries, self.count, self._least_pivots)
        return np.where(valid, rss, np.inf)

    def _one_rss(self, entries: list[list[float]]) -> float:
        rss, valid = _rss(entries, self.count, self._least_pivots)
        return rss if valid else math.inf

    def _one_triangle(self, program: Program, theta: Floats, width: int) -> Floats:
        if self._rows >= _LONG:
            return np.asarray(self._triangle(program, theta[None], width)[0])
        per_call, per_trial = self._prices[width]
        self.budget.left -= per_call + per_trial
        parameters = dict(zip(self.separation.nonlinear, theta.tolist(), strict=True))
        return triangle_of(self._columns(program, parameters, self.points, np.empty((width, self._rows))))

    def _triangle(self, program: Program, theta: Floats, width: int) -> Floats:
        per_call, per_trial = self._prices[width]
        self.budget.left -= per_call + len(theta) * per_trial
        # numpy is quicker with a plain number than with a column of one.
        values = theta[0].tolist() if len(theta) == 1 else theta.T[:, :, None]
        parameters = dict(zip(self.separation.nonlinear, values, strict=True))
        if self._rows < _LONG or self._stacked:
            columns = self._columns(program, parameters, self.points, np.empty((width, len(theta), self._rows)))
            if len(theta) >= _MANY and width <= _NARROW:
                return _gram_schmidt(columns)
            return triangle_of(columns.swapaxes(0, 1))
        if width <= _NARROW:
            triangle = self._by_blocks(program, parameters, (width, len(theta)), _gram_schmidt)
            sizes = np.abs(triangle[0]).max(axis=0).tolist()
            if len(theta) > 1 or all(_SQUARABLE < size < 1 / _SQUARABLE for size in sizes):
                return triangle
        return self._by_blocks(program, parameters, (width, len(theta)), lambda part: triangle_of(part.swapaxes(0, 1)))

    def _by_blocks(
        self, program: Program, parameters: dict[str, Any], shape: tuple[int, int], shrink: Callable[[Floats], Floats]
    ) -> Floats:
        """The triangle of the blocks' own triangles."""
        buffer = np.empty((*shape, min(BLOCK, self._rows)))
        parts = (self._columns(program, parameters, block, buffer[..., : len(block)]) for block in self.points.blocks())
        return triangle_of(np.concatenate(list(map(shrink, parts)), axis=1).mT)

    def _columns(self, program: Program, parameters: dict[str, Any], block: Points, columns: Floats) -> Floats:
        p = self.count
        values = program(block.columns | parameters)
        values[p] = block.y - values[p] if self.separation.has_offset else block.y
        for place, value in enumerate(values):
            columns[place] = value
        slopes = columns[p + 1 :]
        if len(slopes) and not math.isfinite(np.vdot(slopes, slopes) if slopes.size < BLOCK else slopes.sum()):
            slopes[~np.isfinite(slopes)] = 0.0  # The limit of such as x^b·LN(x) at x = 0.
        if block.root_weights is not None:
            columns *= block.root_weights
        return columns


def _entries(triangle: Floats, p: int) -> list[list[Floats]]:
    """[i][j] of the triangle of the bases and y, as an array over the trials. For one trial, lists of numbers serve."""
    return [[triangle[:, i, j] for j in range(p + 1)] for i in range(p + 1)]


def _rss(entries: Any, p: int, least_pivots: Sequence[tuple[int, float]]) -> tuple[Any, Any]:
    """And whether it counts: it is finite, and the bases are independent and more than rounding errors."""
    rss = entries[p][p] * entries[p][p]
    valid = rss < math.inf
    for j in range(p):
        size = pivot = abs(entries[j][j])
        for i in range(j):
            size = size + abs(entries[i][j])
        valid &= pivot > _DEPENDENT * size
    for j, least in least_pivots:
        valid &= abs(entries[j][j]) > least
    return rss, valid


def _back_substituted(entries: Any, p: int) -> list[Any]:
    solved: list[Any] = [0.0] * p
    for i in range(p - 1, -1, -1):
        row = entries[i]
        left = row[p]
        for j in range(p - 1, i, -1):
            left = left - row[j] * solved[j]
        solved[i] = left / (row[i] + _TINY)
    return solved


def _gram_schmidt(columns: Floats) -> Floats:
    """Each trial's triangle, from (columns, trials, rows). The modified method's is as accurate as LAPACK's."""
    width, trials, _ = columns.shape
    triangle = np.zeros((width, width, trials))
    for j in range(width):
        products = np.vecdot(columns[j:], columns[j], out=triangle[j, j:])
        if j + 1 < width:
            columns[j + 1 :] -= (products[1:] / (products[0] + _TINY))[..., None] * columns[j]
    triangle /= np.sqrt(triangle.diagonal().T + _TINY)[:, None]
    return triangle.transpose(2, 0, 1)


@lru_cache(maxsize=256)
def layout(separation: Separation) -> tuple[Program, Floats, int]:
    """A program for the parts and their derivatives, how to mix those into the Jacobian, and the columns in all.

    Derivatives that differ only by a constant factor, as those of a curve's two plateaus do, share one column. Row k of
    the mixing matrix holds, for each such column and each θ, the factor that goes with the k-th part's multiplier.
    """
    slopes = [(owner, place, *without_constants(slope)) for owner, place, slope in separation.slopes]
    columns = list({shape: None for _, _, _, shape in slopes}) or [ZERO]
    mixing = np.zeros((len(separation.parts), len(columns), len(separation.nonlinear)))
    for owner, place, constant, shape in slopes:
        mixing[owner, columns.index(shape), place] = constant
    return Program([*separation.parts, *columns]), mixing.reshape(len(mixing), -1), len(mixing) + len(columns)
