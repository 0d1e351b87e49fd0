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
from lsqsheet.expression import Value
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.convergence import ROUNDING
from lsqsheet.fitting.nonlinear.projection import Projection, Trials
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.qr import triangle_of

_EXACT = 1e4  # Rounding errors, which a fit's cancelling terms can multiply this far.
_STACK_CELLS = 2**16  # Points in one stack, which bounds the memory however many data sets there are.
_CACHED_CELLS = 2**14  # Points worked on at a time: a few such columns stay in the processor's cache.
_PADDING = 1.5  # No data set is padded to more than this many times its length,
_SHORT = 2**12  # unless the stack has so few points that padding costs less than another stack.
_MANY = 64  # Matrices. From here on, a few calls that each serve them all beat LAPACK's call for each.


@dataclass(frozen=True, eq=False)
class StackedPoints:
    """Each array is (points, data sets), in order of x. A short set repeats one of its points, with a weight of 0."""

    columns: dict[str, Floats]
    y: Floats
    root_weights: Floats | None
    sizes: Indexes

    @classmethod
    def of(cls, sets: Sequence[Points]) -> StackedPoints:
        sizes, whole = np.array([len(points.y) for points in sets]), pooled(sets)
        columns = whole.columns
        depths = np.arange(sizes.max())[:, None]
        rows = sizes.cumsum() - sizes + np.minimum(depths, sizes - 1)
        order = np.where(depths < sizes, next(iter(columns.values()))[rows], np.nan).argsort(axis=0, kind="stable")
        rows = np.take_along_axis(rows, order, axis=0)
        root_weights = None if sizes.min() == sizes.max() else (depths < sizes).astype(float)
        if whole.root_weights is not None:
            root_weights = whole.root_weights[rows] * (depths < sizes)
        return cls({symbol: column[rows] for symbol, column in columns.items()}, whole.y[rows], root_weights, sizes)

    def thinned(self, size: int) -> StackedPoints:
        """At most so many points of each set, evenly spread from its first to its last."""
        if size >= len(self.y):
            return self
        depths = np.arange(size)[:, None]
        depths = np.where(self.sizes > size, depths * (self.sizes - 1) // (size - 1), depths)

        def kept(values: Floats) -> Floats:
            return np.take_along_axis(values, depths, axis=0)

        columns = {symbol: kept(column) for symbol, column in self.columns.items()}
        root_weights = None if self.root_weights is None else kept(self.root_weights)
        is_plain = root_weights is None or (root_weights == 1).all()
        return StackedPoints(columns, kept(self.y), None if is_plain else root_weights, np.minimum(self.sizes, size))

    def weighted(self, values: Floats) -> Floats:
        return values if self.root_weights is None else values * self.root_weights

    @cached_property
    def y_sizes(self) -> Floats:
        return np.asarray(np.sqrt(np.square(self.weighted(self.y)).sum(axis=0)))

    @property
    def rounding(self) -> Floats:
        """How far each data set's fitted values are moved by rounding alone."""
        return ROUNDING * self.y_sizes

    @property
    def exact(self) -> Floats:
        """Residuals that are no longer than this are no residuals at all."""
        return _EXACT * self.rounding

    @cached_property
    def variation(self) -> Floats:
        """The RSS of each data set about its mean."""
        weights = self.weighted(self.weighted(np.ones_like(self.y)))
        means = (weights * self.y).sum(axis=0) / weights.sum(axis=0)
        return np.asarray((weights * np.square(self.y - means)).sum(axis=0))


def pooled(sets: Sequence[Points]) -> Points:
    """All the points as one set."""
    weights = [points.root_weights for points in sets if points.root_weights is not None]
    return Points(
        {symbol: np.concatenate([points.columns[symbol] for points in sets]) for symbol in sets[0].columns},
        np.concatenate([points.y for points in sets]),
        np.concatenate(weights) if weights else None,
    )


def of_like_size(sets: Sequence[Points]) -> Iterator[list[int]]:
    """The places of the data sets, in batches that each make a good stack."""
    sizes = [len(points.y) for points in sets]
    batch: list[int] = []
    for place in sorted(range(len(sets)), key=sizes.__getitem__):
        cells = sizes[place] * (len(batch) + 1)
        if batch and (cells > _STACK_CELLS or (sizes[place] > _PADDING * sizes[batch[0]] and cells > _SHORT)):
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch


class StackedProjection(Projection):
    """The trial in row i is made on the data set `sets[i]`."""

    def __init__(self, separation: Separation, stack: StackedPoints, sets: Indexes) -> None:
        self.separation, self.count, self.stack, self.sets = separation, len(separation.linear), stack, sets

    def keeping(self, trials: np.ndarray | slice) -> StackedProjection:
        return StackedProjection(self.separation, self.stack, self.sets[trials])

    def rss(self, theta: Floats) -> Floats:
        return np.concatenate([self._valid_rss(triangles(each._values(rows)[0])) for each, rows in self._chunks(theta)])

    def trials(self, theta: Floats) -> Trials:
        p, parts = self.count, [each._linearised(rows) for each, rows in self._chunks(theta)]
        linear, triangle = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        jacobian, bases = triangle[:, :, p + 1 :], triangle[:, :p, :p]
        return Trials(theta, self._valid_rss(triangle), linear, triangle[:, p, p], jacobian, bases)

    def linear_fits(self, theta: Floats) -> tuple[Floats, Floats]:
        """The RSS and the linear parameters."""
        triangle = np.concatenate([triangles(each._values(rows)[0]) for each, rows in self._chunks(theta)])
        return self._valid_rss(triangle), _linear(triangle).T

    def stacked_residuals(self, theta: Floats, linear: Floats) -> Floats:
        """(points, trials), weighted."""
        *bases, y = self._values(theta)[0]
        return np.asarray(y - sum(map(np.multiply, linear.T, bases)))

    def _chunks(self, theta: Floats) -> Iterator[tuple[StackedProjection, Floats]]:
        step = max(1, _CACHED_CELLS // len(self.stack.y))
        for start in range(0, len(theta), step):
            yield self.keeping(slice(start, start + step)) if len(theta) > step else self, theta[start : start + step]

    def _linearised(self, theta: Floats) -> tuple[Floats, Floats]:
        """The linear parameters, and the triangle of [bases, y, Jacobian of θ], which needs them."""
        p, (columns, slopes) = self.count, self._values(theta, with_slopes=True)
        known = triangles(columns[: p + 1])
        linear = _linear(known)
        jacobian, started = columns[p + 1 :], set()
        for (owner, place, _), slope in zip(self.separation.slopes, slopes, strict=True):
            if not np.isfinite(np.sum(slope)):
                slope = np.where(np.isfinite(slope), slope, 0.0)  # The limit of such as x^b·LN(x) at x = 0.
            multiplier = linear[owner] if owner < p else 1.0
            if place in started:
                jacobian[place] += slope * multiplier
            else:
                np.multiply(slope, multiplier, out=jacobian[place])
                started.add(place)
        if self._root_weights is not None:
            jacobian *= self._root_weights
        return linear.T, triangles(columns, known)

    def _values(self, theta: Floats, with_slopes: bool = False) -> tuple[Floats, list[Value]]:
        """The bases and y less the offset, as weighted (columns, points, trials). Slopes come with room for more."""
        stack, separation, p = self.stack, self.separation, self.count
        inputs = {symbol: column.take(self.sets, axis=1) for symbol, column in stack.columns.items()}
        inputs |= zip(separation.nonlinear, np.ascontiguousarray(theta.T), strict=True)
        values = (separation.values_and_slopes if with_slopes else separation.values)(inputs)
        columns = np.empty((p + 1 + with_slopes * theta.shape[1], len(stack.y), len(theta)))
        for place in range(p):
            columns[place] = values[place]
        stack.y.take(self.sets, axis=1, out=columns[p], mode="clip")  # Any other mode copies twice.
        if separation.has_offset:
            columns[p] -= values[p]
        if self._root_weights is not None:
            columns[: p + 1] *= self._root_weights
        return columns, values[p + 1 :]

    @cached_property
    def _root_weights(self) -> Floats | None:
        return None if self.stack.root_weights is None else self.stack.root_weights.take(self.sets, axis=1)


def _linear(triangle: Floats) -> Floats:
    """(parameters, trials), from the triangles of [bases, y]."""
    return np.asarray(np.einsum("mjk,mk->jm", inverses(triangle[:, :-1, :-1]), triangle[:, :-1, -1]))


def triangles(columns: Floats, known: Floats | None = None) -> Floats:
    """Each matrix's R, with no negative diagonal, from (columns, rows, matrices), which may be overwritten.

    `known` is what an earlier call gave for the first few of these very columns.
    """
    width, _, count = columns.shape
    if count < _MANY:
        triangle = triangle_of(columns.transpose(2, 0, 1))
        return np.where(triangle.diagonal(0, 1, 2)[..., None] < 0, -triangle, triangle)
    triangle, scratch, done = np.zeros((width, width, count)), np.empty(columns.shape[1:]), 0
    if known is not None:
        done = known.shape[1]
        triangle[:done, :done] = known.transpose(1, 2, 0)
    for j, column in enumerate(columns):  # Modified Gram–Schmidt, whose R is as accurate as LAPACK's.
        if j >= done:
            triangle[j, j] = np.sqrt(np.einsum("rm,rm->m", column, column))
        length = np.maximum(triangle[j, j], 1e-150)
        for k in range(max(j + 1, done), width):
            triangle[j, k] = along = np.einsum("rm,rm->m", columns[k], column) / length
            columns[k] -= np.multiply(column, along / length, out=scratch)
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
