"""Variable projection (Golub and Pereyra 1973, with Kaufman's Jacobian), for many trial values of θ at once.

One QR factorisation of [bases, y, derivatives of the bases] shrinks the data to a small triangle. That holds the best
linear parameters, the RSS, and the Jacobian of what the bases cannot absorb.

Each trial can have data of its own: any array of the points can be (trials, n) or (trials, 1) instead of (n,).
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Program
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.budget import Budget, cost
from lsqsheet.fitting.points import BLOCK, Points
from lsqsheet.fitting.qr import triangle_of

_DEPENDENT = 1e-12  # A basis that the others reproduce this closely would fit only rounding errors.
_CELLS = 2**16  # Worked on at a time, however many trials there are, so that they stay in the processor's cache.
_LONG = BLOCK // 4  # Rows. From here on the data are taken a block at a time.
_NARROW = 12  # Columns. Up to here, Gram–Schmidt on long columns beats LAPACK.
_TINY = 1e-300  # Added to a divisor that may be zero.


class Trials(NamedTuple):
    """One row per trial. In the triangle's coordinates the residual is (`residual`, 0, 0, …)."""

    theta: Floats
    rss: Floats  # Infinite for a trial that is out of the model's domain.
    linear: Floats
    residual: Floats
    jacobian: Floats  # Its first rows lie along the bases, and the rest are what they cannot absorb.
    bases: Floats  # The bases' own triangle.


class Projection:
    def __init__(self, separation: Separation, points: Points, budget: Budget | None = None) -> None:
        self.separation, self.points, self.budget = separation, points, budget or Budget()
        self.count, self._rows = len(separation.linear), points.y.shape[-1]
        self._owners, self._gather = _layout(separation)
        arrays = (points.y, points.root_weights, *points.columns.values())
        self._stacked = any(getattr(array, "ndim", 0) > 1 for array in arrays)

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
        p = self.count
        triangle = self._triangle(self.separation.values_and_slopes, theta, p + 1 + len(self._owners))
        entries = _entries(triangle, p)
        multipliers = np.empty((p + 1, len(theta)))
        for place, value in enumerate((*_back_substituted(entries), 1.0)):
            multipliers[place] = value
        jacobian = triangle[:, :, p + 1 :] * multipliers.take(self._owners, axis=0).T[:, None]
        if self._gather is not None:
            jacobian = jacobian @ self._gather
        return Trials(theta, _rss(entries), multipliers[:p].T, triangle[:, p, p], jacobian, triangle[:, :p, :p])

    def linear_fit(self, theta: Floats) -> tuple[float, list[float]]:
        """The RSS and the linear parameters, for a single trial."""
        entries = _entries(self._triangle(self.separation.values, theta[None], self.count + 1), self.count)
        return float(_rss(entries)[0]), _back_substituted(entries)

    def cost_of_trials(self, count: int) -> float:
        return cost(self.separation, count, self._rows, self.count + 1 + len(self._owners))

    def residuals(self, theta: Floats, linear: Floats) -> Floats:
        """At every point, weighted, for a single trial."""
        *bases, offset = self.separation.values(
            self.points.columns | dict(zip(self.separation.nonlinear, theta, strict=True))
        )
        return self.points.weighted(self.points.y - sum(map(np.multiply, linear, bases), offset))

    def _valid_rss(self, triangle: Floats) -> Floats:
        return _rss(_entries(triangle, self.count))

    def _triangle(self, program: Program, theta: Floats, width: int) -> Floats:
        self.budget.left -= cost(self.separation, len(theta), self._rows, width)
        # numpy is quicker with a plain number than with a column of one.
        values = theta[0].tolist() if len(theta) == 1 else theta.T[:, :, None]
        parameters = dict(zip(self.separation.nonlinear, values, strict=True))
        if self._rows < _LONG or self._stacked:
            columns = np.empty((len(theta), width, self._rows))
            return triangle_of(self._columns(program, parameters, self.points, columns))
        buffer = np.empty((len(theta), width, min(BLOCK, self._rows)))
        blocks = (
            self._columns(program, parameters, block, buffer[..., : len(block)]) for block in self.points.blocks()
        )
        shrunk = [_gram_schmidt(block) if width <= _NARROW else triangle_of(block).mT for block in blocks]
        return triangle_of(np.concatenate(shrunk, axis=2))

    def _columns(self, program: Program, parameters: dict[str, Any], block: Points, columns: Floats) -> Floats:
        p = self.count
        values = program(block.columns | parameters)
        values[p] = block.y - values[p] if self.separation.has_offset else block.y
        by_column = columns[0] if len(columns) == 1 else columns.swapaxes(0, 1)
        for place, value in enumerate(values):
            by_column[place] = value
        slopes = by_column[p + 1 :]
        if slopes.size and np.count_nonzero(finite := np.isfinite(slopes)) < slopes.size:
            slopes[~finite] = 0.0  # The limit of such as x^b·LN(x) at x = 0.
        if block.root_weights is not None:
            by_column *= block.root_weights if len(columns) > 1 else block.root_weights.ravel()
        return columns


def _entries(triangle: Floats, p: int) -> Any:
    """[i][j] of the triangle of the bases and y: an array over the trials, or for a single one a plain number."""
    corner = triangle[:, : p + 1, : p + 1]
    return corner[0].tolist() if len(corner) == 1 else list(map(list, corner.transpose(1, 2, 0)))


def _rss(entries: Any) -> Floats:
    p, valid = len(entries) - 1, True
    for j in range(p):
        size = pivot = abs(entries[j][j])
        for i in range(j):
            size = size + abs(entries[i][j])
        valid &= pivot > _DEPENDENT * size
    rss = entries[p][p] * entries[p][p]
    valid &= rss < math.inf
    return np.array([rss if valid else math.inf]) if isinstance(rss, float) else np.where(valid, rss, np.inf)


def _back_substituted(entries: Any) -> list[Any]:
    p = len(entries) - 1
    solved = [row[p] for row in entries[:p]]
    for j in reversed(range(p)):
        solved[j] = solved[j] / (entries[j][j] + _TINY)
        for i in range(j):
            solved[i] = solved[i] - entries[i][j] * solved[j]
    return solved


def _gram_schmidt(columns: Floats) -> Floats:
    """The transposed triangle. On a few long columns this is as accurate as LAPACK's, in a third of the time."""
    trials, width, _ = columns.shape
    triangle = np.zeros((trials, width, width))
    for j in range(width):
        products = np.vecdot(columns[:, j:], columns[:, j : j + 1])
        square = np.maximum(products[:, :1], _TINY)
        triangle[:, j:, j] = products / np.sqrt(square)
        for k in range(j + 1, width):
            columns[:, k] -= products[:, k - j, None] / square * columns[:, j]
    return triangle


@lru_cache(maxsize=256)
def _layout(separation: Separation) -> tuple[np.ndarray, Floats | None]:
    """Which multiplier each derivative takes, and a matrix that adds the derivatives up by parameter, if need be."""
    owners, places, _ = zip(*separation.slopes, strict=True)
    count = len(separation.nonlinear)
    return np.array(owners), None if places == tuple(range(count)) else np.eye(count)[list(places)]
