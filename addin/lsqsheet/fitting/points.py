"""The data as checked arrays."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, PointError

BLOCK = 8192  # Rows worked on at a time. They stay in the processor's cache, and below BLAS's threshold for threads.
_COPIED = 100_000  # Larger arrays are borrowed: a copy would take longer than a line fit.
_EXACT = 1e-24  # Of the sum of y²: what is left when every fitted value has twelve digits.
_DAY_ZERO = np.datetime64("1899-12-30")


@dataclass(frozen=True, eq=False)
class Points:
    """`columns` holds each predictor under its symbol. Every residual is multiplied by its root weight."""

    columns: dict[str, Floats]
    y: Floats
    root_weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> Points:
        weights = None if self.root_weights is None else self.root_weights[rows]
        return Points({name: column[rows] for name, column in self.columns.items()}, self.y[rows], weights)

    def blocks(self) -> Iterator[Points]:
        if len(self.y) <= BLOCK:
            yield self
        else:
            yield from (self[start : start + BLOCK] for start in range(0, len(self.y), BLOCK))

    def weighted(self, values: Floats) -> Floats:
        return values if self.root_weights is None else values * self.root_weights

    def deviations(self) -> Floats:
        """The weighted residuals from the best constant."""
        weights = None if self.root_weights is None else np.square(self.root_weights)
        mean = self.y.sum() / len(self.y) if weights is None else weights @ self.y / weights.sum()
        return self.weighted(self.y - mean)

    def rounding_rss(self) -> float:
        """An RSS below this is that of an exact fit."""
        return _EXACT * float(np.square(self.weighted(self.y)).sum())

    def require_variation(self, symbols: Collection[str]) -> None:
        """Refuse if any of these predictors has one value throughout."""
        for symbol, column in self.columns.items():
            if symbol in symbols and column.min() == column.max():
                raise LsqError(
                    f"Every {symbol.strip('[]')} is the same ({column[0]:.15g}), so its effect is unknown; "
                    "give two or more distinct values."
                )

    def check(self) -> None:
        for symbol, column in (*self.columns.items(), ("y", self.y)):
            require(np.isfinite(column), f"The value of {symbol} at", " is missing or infinite; correct or remove it.")


def require(holds: NDArray[np.bool_], before: str, after: str) -> None:
    """Refuse, naming the first point at which a condition fails."""
    if np.count_nonzero(holds) < holds.size:
        raise PointError(int(holds.argmin()), before, after)


def require_defined(defined: NDArray[np.bool_]) -> None:
    require(defined, "The model has no value at", "; remove that point, or choose a model that is defined there.")


def as_floats(values: Any, name: str) -> Floats:
    """Numbers as they are, and dates as a spreadsheet's day numbers. Text and truth values are refused."""
    if type(values) is np.ndarray and values.dtype == np.float64:
        return values.copy() if values.size <= _COPIED else values
    try:
        array = values.astype(float).filled(np.nan) if hasattr(values, "filled") else np.asarray(values)
        if array.dtype.kind == "O" and array.size and all(isinstance(value, date) for value in array.flat):
            array = np.reshape([_without_zone(value) for value in array.flat], array.shape)
        if array.dtype.kind == "M":
            array = array - _DAY_ZERO
        if array.dtype.kind == "m":
            array = array / np.timedelta64(1, "D")
        if array.dtype.kind in "fiu" or (array.dtype.kind == "O" and not any(isinstance(v, str) for v in array.flat)):
            return array.astype(np.float64, copy=array.size <= _COPIED)
    except (TypeError, ValueError, OverflowError):
        pass
    raise LsqError(f"{name} must hold numbers or dates only, in rows of equal length.")


def as_column(values: Any, name: str, length: int) -> Floats:
    column = as_floats(values, name)
    if column.shape not in ((length,), (length, 1)):
        raise LsqError(f"x has {length} rows and {name} has {column.size} values; give one {name} value for each row.")
    return column.reshape(length)


def require_same_order(**columns: Any) -> None:
    """pandas pairs rows by their labels, and we by their places."""
    indexes = [(name, column.index) for name, column in columns.items() if hasattr(column, "iloc")]
    for (first, order), (name, index) in product(indexes[:1], indexes[1:]):
        if not order.equals(index) and set(order) == set(index):
            raise LsqError(
                f"{first} and {name} have their rows in different orders; give {name}.reindex({first}.index)."
            )


def column_names(table: Any) -> tuple[str, ...]:
    """Those of a DataFrame, if they are all text."""
    found = tuple(getattr(table, "columns", ()))
    return found if all(isinstance(name, str) for name in found) else ()


def _without_zone(moment: date) -> np.datetime64:
    """A time with a zone becomes UTC, as it does in a cell."""
    if isinstance(moment, datetime) and moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return np.datetime64(moment, "us")
