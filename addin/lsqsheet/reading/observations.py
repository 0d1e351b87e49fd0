"""What the reader is asked for, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.grid import Grid

ColumnKind: TypeAlias = Literal["number", "date", "datetime", "time"]


@dataclass(frozen=True, eq=False)
class Category:
    """A column of labels that is a predictor. Each level but the first, the base, has a Column of 0s and 1s."""

    name: str
    levels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Column:
    """One variable. Dates and times are Excel's serial numbers: days since 30 December 1899."""

    name: str
    values: Floats
    kind: ColumnKind = "number"
    unit: str = ""
    category: Category | None = None

    def take(self, indexes: Indexes | slice) -> "Column":
        return replace(self, values=self.values[indexes])


@dataclass(frozen=True, eq=False)
class Grouping:
    """Which group each point is in. A group has a label from each of the columns in `names`."""

    names: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]  # In order of first appearance.
    codes: Indexes  # For each point, an index into `labels`.


@dataclass(frozen=True, eq=False)
class Observations:
    """Columns of one length, with every value finite."""

    x: tuple[Column, ...]
    y: Column
    weights: Column | str | None = None  # Text that named no column is a formula.
    sigma: Column | str | None = None  # Text is one value for all, such as "0.01" or "2%".
    notes: tuple[str, ...] = ()
    place: Callable[[int], str] = lambda index: f"point {index + 1}"  # Where a point came from: "row 7".
    sigma_x: Column | str | None = None
    groups: Grouping | None = None
    label: Callable[[int], str] = lambda index: ""  # What the source calls a point, if anything.

    def take(self, indexes: Indexes) -> "Observations":
        """Some of the points, such as one group's, which keep their places and labels. The notes and groups go."""
        taken: dict[str, Any] = {name: each.take(indexes) for name, each in vars(self).items() if type(each) is Column}
        taken["place"] = lambda index: self.place(int(indexes[index]))
        taken["label"] = lambda index: self.label(int(indexes[index]))
        return replace(self, x=tuple(column.take(indexes) for column in self.x), notes=(), groups=None, **taken)


@dataclass(frozen=True)
class Choice:
    """What the user said about the cells. Columns go by header, letter or number, or are ranges of their own."""

    x: tuple[str | Grid, ...] = ()
    y: tuple[str | Grid, ...] = ()  # Several are replicates.
    weights: str | Grid | None = None
    sigma: str | Grid | None = None
    sigma_x: str | Grid | None = None
    by: tuple[str | Grid, ...] = ()
    notation: tuple[str, ...] = ()  # Such as "decimal comma" and "day first".
    missing: tuple[str, ...] | None = None  # Marks for a missing value. If these are given, no others are asked about.
    skip: tuple[range, ...] = ()  # Rows of the sheet. An empty range says that any row in doubt is data.

    def items(self) -> list[tuple[str, object]]:
        """Each column that is named, with its option."""
        single = {"weights": self.weights, "sigma": self.sigma, "sigma x": self.sigma_x}
        several = [(name, item) for name in ("x", "y", "by") for item in getattr(self, name)]
        return several + [(name, item) for name, item in single.items() if item is not None]
