"""Many cells on the same data and model share one fit."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from copy import copy
from threading import Lock
from typing import Any, Generic, TypeVar

import numpy as np

from lsqsheet import fitting
from lsqsheet.errors import LsqError
from lsqsheet.fitting.nonlinear.budget import allowance

MAX_FITS = 256
MAX_BYTES = 64 * 2**20  # Of data. Each fit holds about three times its data.

T = TypeVar("T")


class FitCache(Generic[T]):
    """A way to fit, keyed on the whole content of its arguments. Refusals are kept too: they can take the longest."""

    def __init__(self, fit: Callable[..., T]) -> None:
        self._fit = fit
        self._kept: OrderedDict[Hashable, tuple[T | LsqError, int]] = OrderedDict()
        self._lock = Lock()

    def __len__(self) -> int:
        return len(self._kept)

    def __call__(self, *arguments: Any, **options: Any) -> T:
        values = (*arguments, *options.values())
        key = (allowance().left, *options, *map(_content, values))  # A fit that was allowed less work may differ.
        with self._lock:
            if key not in self._kept:
                try:
                    outcome: T | LsqError = self._fit(*arguments, **options)
                except LsqError as refusal:
                    outcome = copy(refusal)  # Without the traceback, which holds the caller's cells.
                self._kept[key] = outcome, sum(value.nbytes for value in values if isinstance(value, np.ndarray))
                while len(self) > MAX_FITS or (
                    len(self) > 1 and sum(size for _, size in self._kept.values()) > MAX_BYTES
                ):
                    self._kept.popitem(last=False)
            self._kept.move_to_end(key)
            outcome = self._kept[key][0]
        if isinstance(outcome, LsqError):
            raise copy(outcome)
        return outcome

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()


def _content(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.shape, value.T.tobytes()
    return tuple(value.items()) if isinstance(value, dict) else value


cached_fit = FitCache(fitting.fit)
cached_groups = FitCache(fitting.fit_groups)
