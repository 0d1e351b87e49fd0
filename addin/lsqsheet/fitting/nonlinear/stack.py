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
from lsqsheet.fitting.nonlinear.convergence import ROUNDING
from lsqsheet.fitting.nonlinear.projection import Projection, Trials, layout
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.qr import triangle_of

_EXACT = 1e4  # Rounding errors, which a fit's cancelling terms can multiply this far.
_STACK_CELLS, _STACK_SETS = 2**18, 2**11  # Points and data sets in one stack, which bound the memory.
_CACHED_CELLS = 2**14  # Points worked on at a time: a few such columns stay in the processor's cache.
_PADDING = 2.0  # No data set is padded to more than this many times its length,
_SHORT = 2**12  # unless the stack has so few points that padding costs less than another stack.
_MANY = 64  # Matrices. From here on, a few calls that each serve them all beat LAPACK's call for each.


@dataclass(frozen=True, eq=False)
class StackedPoints:
    """Each array is (points, data sets), in order of x. A short set repeats its last point, with a weight of 0.

    Where replicates have been merged, `pure_error` is the part of each set's RSS that lay between them.
    """

    columns: dict[str, Floats]
    y: Floats
    root_weights: Floats | None
    sizes: Indexes
    pure_error: Floats

    @classmethod
    def of(cls, sets: Sequence[Points]) -> StackedPoints:
        sizes, whole = np.array([len(points.y) for points in sets]), pooled(sets)
        columns = whole.columns
        depths, firsts = np.arange(sizes.max())[:, None], sizes.cumsum() - sizes
        x = np.full((len(sets), len(depths)), np.nan)
        x[(depths < sizes).T] = next(iter(columns.values()))
        order = x.argsort(kind="stable").T
        rows = firsts + np.where(depths < sizes, order, order[sizes - 1, np.arange(len(sets))])
        root_weights = None if sizes.min() == sizes.max() else (depths < sizes).astype(float)
        if whole.root_weights is not None:
            root_weights = whole.root_weights[rows] * (depths < sizes)
        columns = {symbol: column[rows] for symbol, column in columns.items()}
        return cls(columns, whole.y[rows], root_weights, sizes, np.zeros(len(sets)))

    def merged(self) -> StackedPoints:
        """Each run of replicates as its mean, with all their weight. That changes no curve's RSS, and no estimate."""
        is_first = np.ones(self.y.shape, dtype=bool)
        is_first[1:] = np.any([column[1:] != column[:-1] for column in self.columns.values()], axis=0)
        depths, width = is_first.cumsum(axis=0) - 1, len(self.sizes)
        sizes = depths[-1] + 1
        if sizes.max() == len(self.y):
            return self
        cells, weights = depths * width + np.arange(width), self._weights

        def totals(values: Floats) -> Floats:
            return np.asarray(np.bincount(cells.ravel(), values.ravel(), sizes.max() * width), float).reshape(-1, width)

        merged_weights = totals(weights)
        means = totals(weights * self.y) / np.where(merged_weights, merged_weights, 1.0)
        columns = {symbol: np.tile(column[-1], (len(means), 1)) for symbol, column in self.columns.items()}
        for symbol, column in columns.items():
            column.put(cells, self.columns[symbol])
        pure_error = (weights * np.square(self.y - means.take(cells))).sum(axis=0)
        return StackedPoints(columns, means, np.sqrt(merged_weights), sizes, pure_error)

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
        pure_error = self.pure_error * np.minimum(size / self.sizes, 1)
        return StackedPoints(columns, kept(self.y), root_weights, np.minimum(self.sizes, size), pure_error)

    def weighted(self, values: Floats) -> Floats:
        return values if self.root_weights is None else values * self.root_weights

    @cached_property
    def y_sizes(self) -> Floats:
        return np.asarray(np.sqrt(np.square(self.weighted(self.y)).sum(axis=0) + self.pure_error))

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
        means = (self._weights * self.y).sum(axis=0) / self._weights.sum(axis=0)
        return np.asarray((self._weights * np.square(self.y - means)).sum(axis=0) + self.pure_error)

    @property
    def variance(self) -> Floats:
        """Of each data set's y, in its own units whatever the weights."""
        return np.asarray(self.variation / self._weights.sum(axis=0))

    @cached_property
    def _weights(self) -> Floats:
        return np.ones_like(self.y) if self.root_weights is None else np.square(self.root_weights)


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
        is_full = cells > _STACK_CELLS or len(batch) == _STACK_SETS
        if batch and (is_full or (sizes[place] > _PADDING * sizes[batch[0]] and cells > _SHORT)):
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
        return self._rss(self._triangles(self.separation.values, theta))

    def rss_of_each(self, theta: Floats) -> Floats:
        """(alternatives, trials), from (alternatives, trials, θ)."""
        repeated = StackedProjection(self.separation, self.stack, np.tile(self.sets, len(theta)))
        return repeated.rss(theta.reshape(-1, theta.shape[2])).reshape(theta.shape[:2])

    def trials(self, theta: Floats) -> Trials:
        (program, mixing, _), p = layout(self.separation), self.count
        triangle = self._triangles(program, theta)
        linear = _linear(triangle[:, : p + 1, : p + 1])
        mixing = (mixing[:p].T @ linear + mixing[p, :, None]).reshape(-1, theta.shape[1], len(theta))
        jacobian = np.einsum("rcm,cqm->rqm", triangle.transpose(1, 2, 0)[:, p + 1 :], mixing).transpose(2, 0, 1)
        return Trials(theta, self._rss(triangle), linear.T, triangle[:, p, p], jacobian, triangle[:, :p, :p])

    def linear_fits(self, theta: Floats) -> tuple[Floats, Floats]:
        """The RSS and the linear parameters."""
        triangle = self._triangles(self.separation.values, theta)
        return self._rss(triangle), _linear(triangle).T

    def neighbour_products(self, theta: Floats, linear: Floats) -> Floats:
        """For each trial, the sum of each weighted residual times the next."""
        sums = []
        for rows in self._chunks():
            *bases, y = self._values(self.separation.values, theta[rows], self.sets[rows])
            residuals = y - sum(map(np.multiply, linear[rows].T, bases))
            sums.append(np.einsum("nm,nm->m", residuals[1:], residuals[:-1]))
        return np.concatenate(sums)

    def _chunks(self) -> list[slice]:
        step = max(1, _CACHED_CELLS // len(self.stack.y))
        return [slice(start, start + step) for start in range(0, len(self.sets), step)]

    def _rss(self, triangle: Floats) -> Floats:
        return self._valid_rss(triangle) + self.stack.pure_error[self.sets]

    def _triangles(self, program: Program, theta: Floats) -> Floats:
        """Of [bases, y, any slopes], for each trial."""
        parts = [triangles(self._values(program, theta[rows], self.sets[rows])) for rows in self._chunks()]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _values(self, program: Program, theta: Floats, sets: Indexes) -> Floats:
        """The bases, y less the offset, and any slopes, as weighted (columns, points, trials)."""
        stack, separation, p = self.stack, self.separation, self.count
        inputs = {symbol: column.take(sets, axis=1) for symbol, column in stack.columns.items()}
        inputs |= zip(separation.nonlinear, np.ascontiguousarray(theta.T), strict=True)
        values, y = program(inputs), stack.y.take(sets, axis=1)
        values[p] = y - values[p] if separation.has_offset else y
        root_weights = 1.0 if stack.root_weights is None else stack.root_weights.take(sets, axis=1)
        columns = np.empty((len(values), *y.shape))
        for value, column in zip(values, columns, strict=True):
            np.multiply(value, root_weights, out=column)
        if len(slopes := columns[p + 1 :]):
            slopes[~np.isfinite(slopes)] = 0.0  # The limit of such as x^b·LN(x) at x = 0.
        return columns


def _linear(triangle: Floats) -> Floats:
    """(parameters, trials), from the triangles of [bases, y]."""
    return np.asarray(np.einsum("mjk,mk->jm", inverses(triangle[:, :-1, :-1]), triangle[:, :-1, -1]))


def triangles(columns: Floats) -> Floats:
    """Each matrix's R, with no negative diagonal, from (columns, rows, matrices), which may be overwritten."""
    width, _, count = columns.shape
    if count < _MANY:
        triangle = triangle_of(columns.transpose(2, 0, 1))
        return np.where(triangle.diagonal(0, 1, 2)[..., None] < 0, -triangle, triangle)
    triangle, scratch = np.zeros((width, width, count)), np.empty(columns.shape[1:])
    for j, column in enumerate(columns):  # Modified Gram–Schmidt, whose R is as accurate as LAPACK's.
        products = np.einsum("krm,rm->km", columns[j:], column)
        square = np.maximum(products[0], 1e-300)
        np.divide(products, np.sqrt(square), out=triangle[j, j:])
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
