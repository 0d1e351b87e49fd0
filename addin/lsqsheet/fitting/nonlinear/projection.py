"""Variable projection (Golub and Pereyra 1973, with Kaufman's Jacobian), for many trial values of θ at once.

One QR factorisation of [bases, y, derivatives of the bases] shrinks the data to a small triangle. That holds the best
linear parameters, the RSS, and the Jacobian of what the bases cannot absorb.
"""

from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Program
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.points import BLOCK, Points
from lsqsheet.fitting.qr import triangle_of

_DEPENDENT = 1e-12  # A basis that the others reproduce this closely would fit only rounding errors.
_CELLS = 2**18  # Worked on at a time, however many trials there are.


class Trials(NamedTuple):
    """One row per trial. In the triangle's coordinates the residual is (`residual`, 0, 0, …)."""

    theta: Floats
    rss: Floats  # Infinite for a trial that is out of the model's domain.
    linear: Floats
    residual: Floats
    jacobian: Floats  # Its first rows lie along the bases, and the rest are what they cannot absorb.
    bases: Floats  # The bases' own triangle.


class Projection:
    def __init__(self, separation: Separation, points: Points) -> None:
        self.separation, self.points = separation, points
        self.count = len(separation.linear)
        self._owners, self._gather = _layout(separation)

    def keeping(self, rows: np.ndarray) -> Self:
        """For just these trials. That matters only to a subclass whose trials each have their own data."""
        return self

    def rss(self, theta: Floats) -> Floats:
        batch = max(1, _CELLS // (min(len(self.points.y), BLOCK) * (self.count + 1)))
        if len(theta) > batch:
            return np.concatenate([self.rss(theta[start : start + batch]) for start in range(0, len(theta), batch)])
        return self._valid_rss(self._triangle(self.separation.values, theta, self.count + 1))

    def trials(self, theta: Floats) -> Trials:
        p = self.count
        triangle = self._triangle(self.separation.values_and_slopes, theta, p + 1 + len(self._owners))
        rss, bases = self._valid_rss(triangle), triangle[:, :p, :p]
        multipliers = np.empty((len(theta), p + 1))
        multipliers[:, p] = 1.0
        if p > 2:
            bases[rss == np.inf] = np.eye(p)
            multipliers[:, :p] = np.linalg.solve(bases, triangle[:, :p, p : p + 1])[..., 0]
        elif p:  # By hand, in a fifth of the time.
            multipliers[:, p - 1] = last = triangle[:, p - 1, p] / triangle[:, p - 1, p - 1]
            if p == 2:
                multipliers[:, 0] = (triangle[:, 0, 2] - triangle[:, 0, 1] * last) / triangle[:, 0, 0]
        jacobian = (triangle[:, :, p + 1 :] * multipliers.take(self._owners, axis=1)[:, None]) @ self._gather
        return Trials(theta, rss, multipliers[:, :p], triangle[:, p, p], jacobian, bases)

    def residuals(self, theta: Floats, linear: Floats) -> Floats:
        """At every point, weighted, for a single trial."""
        *bases, offset = self.separation.values(
            self.points.columns | dict(zip(self.separation.nonlinear, theta, strict=True))
        )
        return self.points.weighted(self.points.y - sum(map(np.multiply, linear, bases), offset))

    def _valid_rss(self, triangle: Floats) -> Floats:
        p = self.count
        sizes = np.abs(triangle[:, : p + 1, : p + 1])
        pivots = sizes.diagonal(0, 1, 2)
        valid = np.logical_and.reduce(pivots[:, :p] > _DEPENDENT * np.add.reduce(sizes[:, :, :p], axis=1), axis=1)
        return np.where(valid, np.fmin(np.square(pivots[:, p]), np.inf), np.inf)

    def _triangle(self, program: Program, theta: Floats, width: int) -> Floats:
        parameters = {name: theta[:, place, None] for place, name in enumerate(self.separation.nonlinear)}
        if len(self.points.y) < BLOCK // 4:
            return triangle_of(
                self._columns(program, parameters, self.points, np.empty((len(theta), width, len(self.points.y))))
            )
        buffer = np.empty((len(theta), width, min(BLOCK, len(self.points))))
        blocks = (
            self._columns(program, parameters, block, buffer[..., : len(block)]) for block in self.points.blocks()
        )
        return triangle_of(np.concatenate(list(map(_gram_schmidt, blocks)), axis=2))

    def _columns(self, program: Program, parameters: dict[str, Floats], block: Points, columns: Floats) -> Floats:
        p = self.count
        values = program(block.columns | parameters)
        values[p] = block.y - values[p] if self.separation.has_offset else block.y
        for place, value in enumerate(values):
            columns[:, place] = value
        if len(values) > p + 1:
            finite = np.isfinite(columns[:, p + 1 :])
            if np.count_nonzero(finite) < finite.size:
                columns[:, p + 1 :][~finite] = 0.0
        if block.root_weights is not None:
            columns *= block.root_weights
        return columns


def _gram_schmidt(columns: Floats) -> Floats:
    """The transposed triangle. On a few long columns this is as accurate as LAPACK's, in a third of the time."""
    trials, width, _ = columns.shape
    triangle = np.zeros((trials, width, width))
    for j in range(width):
        products = np.vecdot(columns[:, j:], columns[:, j : j + 1])
        square = np.maximum(products[:, :1], 1e-300)
        triangle[:, j:, j] = products / np.sqrt(square)
        for k in range(j + 1, width):
            columns[:, k] -= products[:, k - j, None] / square * columns[:, j]
    return triangle


@lru_cache(maxsize=256)
def _layout(separation: Separation) -> tuple[np.ndarray, Floats]:
    """Which multiplier each derivative takes, and a matrix that adds the derivatives up by parameter."""
    owners, places, _ = zip(*separation.slopes, strict=True)
    return np.array(owners), np.eye(len(separation.nonlinear))[list(places)]
