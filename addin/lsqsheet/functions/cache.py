"""Many cells on the same data and model share one fit."""

from collections.abc import Callable, Hashable
from copy import copy
from threading import Lock
from typing import Any, Generic, TypeVar

import numpy as np

from lsqsheet import fitting
from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError
from lsqsheet.fitting.nonlinear.budget import allowance

MAX_FITS = 256
MAX_BYTES = 64 * 2**20  # Of data. Each fit holds about three times its data.
_HASHED_ROWS = 1000  # Enough to tell most tables apart.

T = TypeVar("T")


class FitCache(Generic[T]):
    """A way to fit, keyed on the whole content of its arguments. Refusals are kept too: they can take the longest."""

    def __init__(self, fit: Callable[..., T]) -> None:
        self._fit = fit
        self._kept: dict[Hashable, tuple[T | LsqError, int]] = {}
        self._lock = Lock()

    def __len__(self) -> int:
        return len(self._kept)

    def __call__(self, *arguments: Any, **options: Any) -> T:
        values = (*arguments, *options.values())
        key = (allowance().left, *options, *map(_content, values))  # A fit that was allowed less work may differ.
        with self._lock:
            if (entry := self._kept.pop(key, None)) is None:
                try:
                    outcome: T | LsqError = self._fit(*arguments, **options)
                except LsqError as refusal:
                    outcome = copy(refusal)  # Without the traceback, which holds the caller's cells.
                entry = outcome, sum(value.nbytes for value in values if isinstance(value, np.ndarray))
            self._kept[key], outcome = entry, entry[0]
            self._forget_the_oldest()
        if isinstance(outcome, LsqError):
            raise copy(outcome)
        return outcome

    def _forget_the_oldest(self) -> None:
        while len(self) > MAX_FITS or (len(self) > 1 and sum(size for _, size in self._kept.values()) > MAX_BYTES):
            del self._kept[next(iter(self._kept))]

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()


class _Numbers:
    """An array as a key. A sample of it is hashed, and all of it is compared, so that no long one is copied."""

    def __init__(self, values: Floats) -> None:
        self._values = values

    def __hash__(self) -> int:
        return hash(self._values[:: len(self._values) // _HASHED_ROWS + 1].tobytes())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Numbers) and np.array_equal(self._values, other._values)


def _content(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return _Numbers(value)
    return tuple(value.items()) if isinstance(value, dict) else value


cached_fit = FitCache(fitting.fit)
cached_groups = FitCache(fitting.fit_groups)
