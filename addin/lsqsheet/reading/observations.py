"""What the reader is asked for, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lsqsheet.reading.grid import Grid

ColumnKind: TypeAlias = Literal["number", "date", "datetime", "time"]


@dataclass(frozen=True, eq=False)
class Column:
    """One variable. Dates and times are Excel's serial numbers: days since 30 December 1899."""

    name: str
    values: NDArray[np.float64]
    kind: ColumnKind = "number"
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Observations:
    """Columns of one length, with every value finite."""

    x: tuple[Column, ...]
    y: Column
    weights: Column | str | None = None  # Text that named no column is a formula.
    sigma: Column | None = None
    notes: tuple[str, ...] = ()
    place: Callable[[int], str] = lambda index: f"point {index + 1}"  # Where a point came from: "row 7".


@dataclass(frozen=True)
class Choice:
    """The columns that the user named: by header, letter or number, or as ranges. Several y are replicates."""

    x: tuple[str | Grid, ...] = ()
    y: tuple[str | Grid, ...] = ()
    weights: str | Grid | None = None
    sigma: str | Grid | None = None
