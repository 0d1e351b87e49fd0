"""Many small data sets side by side, so that one numpy call serves them all.

On twenty points a fit spends its time calling numpy, not calculating. In a stack each data set is a column of one
array, and the solver's trials, which are already made many at a time, each take their own data.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.expression import Program
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.qr import triangle_of

EPSILON = 2e-16

_STACK_CELLS = 2**16  # Points in one stack, which bounds the memory however many data sets there are.
_CACHED_CELLS = 2**14  # Points worked on at a time: a few such columns stay in the processor's cache.
_PADDING = 1.5  # No data set is padded to more than this many times its length, unless the stack is short anyway.
_MANY = 64  # Matrices. From here on, a few calls that each serve them all beat LAPACK's call for each.


@dataclass(frozen=True, eq=False)
class Stack:
    """Each array is (points, data sets), in order of x. A short set repeats its last point, with a weight of 0."""

    columns: dict[str, Floats]
    y: Floats
    root_weights: Floats | None
    sizes: Indexes

    @classmethod
    def of(cls, sets: Sequence[Points]) -> Stack:
        sizes = np.array([len(points.y) for points in sets])
        columns = {symbol: np.concatenate([points.columns[symbol] for points in sets]) for symbol in sets[0].columns}
        order = np.lexsort((next(iter(columns.values())), np.arange(len(sets)).repeat(sizes)))
        depths = np.arange(sizes.max())[:, None]
        rows = order[sizes.cumsum() - sizes + np.minimum(depths, sizes - 1)]
        root_weights = None if sizes.min() == sizes.max() else (depths < sizes).astype(float)
        if weights := [points.root_weights for points in sets if points.root_weights is not None]:
            root_weights = np.concatenate(weights)[rows] * (depths < sizes)
        y = np.concatenate([points.y for points in sets])[rows]
        return cls({symbol: column[rows] for symbol, column in columns.items()}, y, root_weights, sizes)

    def weighted(self, values: Floats) -> Floats:
        return values if self.root_weights is None else values * self.root_weights

    @cached_property
    def y_sizes(self) -> Floats:
        return np.asarray(np.sqrt(np.square(self.weighted(self.y)).sum(axis=0)))

    @property
    def rounding(self) -> Floats:
        """How far each data set's fitted values are moved by rounding alone."""
        return EPSILON * self.y_sizes

    @cached_property
    def variation(self) -> Floats:
        """The RSS of each data set about its mean."""
        weights = self.weighted(self.weighted(np.ones_like(self.y)))
        means = (weights * self.y).sum(axis=0) / weights.sum(axis=0)
        return np.asarray((weights * np.square(self.y - means)).sum(axis=0))


def of_like_size(sets: Sequence[Points]) -> Iterator[list[int]]:
    """The places of the data sets, in batches that each make a good stack."""
    sizes = [len(points.y) for points in sets]
    batch: list[int] = []
    for place in sorted(range(len(sets)), key=sizes.__getitem__):
        cells = sizes[place] * (len(batch) + 1)
        if batch and (
            cells > _STACK_CELLS or (sizes[place] > _PADDING * sizes[batch[0]] and cells > _CACHED_CELLS / 4)
        ):
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch


class StackedProjection(Projection):
    """The trial in row i is made on the data set `sets[i]`."""

    def __init__(self, separation: Separation, stack: Stack, sets: Indexes) -> None:
        super().__init__(separation, Points({}, stack.y[:, 0]))
        self.stack, self.sets = stack, sets

    def keeping(self, trials: np.ndarray | slice) -> StackedProjection:
        return StackedProjection(self.separation, self.stack, self.sets[trials])

    def rss(self, theta: Floats) -> Floats:
        return self._valid_rss(self._triangle(self.separation.values, theta, self.count + 1))

    def stacked_residuals(self, theta: Floats, linear: Floats) -> Floats:
        """(points, trials), weighted."""
        *bases, y = self._values(self.separation.values, theta, self.sets, self.count + 1)
        return np.asarray(y - sum(map(np.multiply, linear.T, bases)))

    def _triangle(self, program: Program, theta: Floats, width: int) -> Floats:
        step = max(1, _CACHED_CELLS // len(self.stack.y))
        parts = [
            triangles(self._values(program, theta[start : start + step], self.sets[start : start + step], width))
            for start in range(0, len(theta), step)
        ]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _values(self, program: Program, theta: Floats, sets: Indexes, width: int) -> Floats:
        """The bases, y less the offset, and any derivatives: (columns, points, trials), weighted."""
        stack, p = self.stack, self.count
        inputs = {symbol: column.take(sets, axis=1) for symbol, column in stack.columns.items()}
        values = program(inputs | dict(zip(self.separation.nonlinear, np.ascontiguousarray(theta.T), strict=True)))
        y = stack.y.take(sets, axis=1)
        values[p] = y - values[p] if self.separation.has_offset else y
        columns = np.empty((width, *y.shape))
        for place, value in enumerate(values):
            columns[place] = value
        if not np.isfinite(columns[p + 1 :].sum()):
            np.copyto(columns[p + 1 :], 0.0, where=~np.isfinite(columns[p + 1 :]))
        if stack.root_weights is not None:
            columns *= stack.root_weights.take(sets, axis=1)
        return columns


def triangles(columns: Floats) -> Floats:
    """Each matrix's R, with no negative diagonal, from (columns, rows, matrices), which is overwritten."""
    width, _, count = columns.shape
    if count < _MANY:
        triangle = triangle_of(columns.transpose(2, 0, 1))
        return np.where(triangle.diagonal(0, 1, 2)[..., None] < 0, -triangle, triangle)
    triangle, scratch = np.zeros((width, width, count)), np.empty(columns.shape[1:])
    for j, column in enumerate(columns):  # Modified Gram–Schmidt, whose R is as accurate as LAPACK's.
        products = np.einsum("krm,rm->km", columns[j:], column)
        square = np.maximum(products[0], 1e-300)
        triangle[j, j:] = products / np.sqrt(square)
        for later, share in zip(columns[j + 1 :], products[1:] / square, strict=True):
            later -= np.multiply(column, share, out=scratch)
    return triangle.transpose(2, 0, 1)


def inverses(triangle: Floats) -> Floats:
    """Of each triangle, by back-substitution. One that is singular gives infinities, and spoils no other."""
    entries = triangle.transpose(1, 2, 0)
    inverse = np.zeros(entries.shape)
    for j in reversed(range(len(entries))):
        inverse[j, j] = 1.0
        inverse[j, j + 1 :] = -np.einsum("km,kcm->cm", entries[j, j + 1 :], inverse[j + 1 :, j + 1 :])
        inverse[j, j:] /= entries[j, j]
    return inverse.transpose(2, 0, 1)
