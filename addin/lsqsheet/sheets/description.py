"""A sheet as a frozen value: a name and a flat tuple of items, which say nothing of how xlsx is written.

A piece of a sheet, such as a table or a chart, is a function that yields items, so pieces combine by concatenation.
Formulas have no leading "=". A `value` is a constant, or the cached result when there is a formula. Text is always
text, whatever it starts with.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np

from lsqsheet.grid import CellError
from lsqsheet.sheets.addresses import corners, position
from lsqsheet.sheets.styles import ACCENT, TEXT, Style

USUAL_ROW = 15  # Points.
ROW_MARK = re.compile(r"\{row([+-]\d+)?\}")  # In a run's formula. Its group is the offset.
IS_FORMULA = "_xlfn.ISFORMULA"  # As a file spells that function.

# NaN is a blank constant, or the cached #N/A of a formula.
CellValue = float | int | bool | str | CellError | None
Values = Sequence[CellValue] | np.ndarray


@dataclass(frozen=True)
class Cell:
    at: str
    value: CellValue = None
    style: Style = TEXT
    formula: str | None = None
    array: bool = False  # Entered as with Ctrl+Shift+Enter.
    span: int = 1  # Merged across this many columns.


@dataclass(frozen=True, eq=False)
class Run:
    """`count` like cells from `at` downward. In the formula, {row}, {row-1} and so on stand for row numbers."""

    at: str
    count: int
    values: Values = ()  # Cells past the last value are empty.
    style: Style = TEXT
    formula: str | None = None
    array: bool = False
    numbered: str | None = None  # In place of values: this text followed by 1, 2, 3 and so on.
    sources: Sequence[int] = ()  # For each cell, the row that {row} stands for, if not its own.
    shared: bool = False  # Store the formula once. Every reference without {row} must then be absolute or a name.


@dataclass(frozen=True)
class DefinedName:
    name: str
    area: str  # "B3" or "B3:B9" on the sheet that holds this item.
    workbook: bool = False  # Otherwise its scope is the sheet, and it travels with a copy of the sheet.


@dataclass(frozen=True)
class Width:
    column: str
    digits: float = 13
    hidden: bool = False
    style: Style | None = None  # For the column's cells that nothing else describes.


@dataclass(frozen=True)
class Height:
    row: int
    points: float = USUAL_ROW
    hidden: bool = False


@dataclass(frozen=True)
class Highlight:
    """A conditional format. The condition is written for the area's top-left cell."""

    area: str
    condition: str
    style: Style


@dataclass(frozen=True)
class Validation:
    """What may be typed: one of `choices`, or of the cells of `source`, or else a number within `between`."""

    area: str
    message: str
    choices: tuple[str, ...] = ()
    between: tuple[float, float] = (-1e307, 1e307)
    source: str | None = None  # A range or a defined name.
    strict: bool = True  # Otherwise the list only suggests.


@dataclass(frozen=True)
class Filter:
    """Buttons in the area's first row, to filter and sort it by. A sheet can have one."""

    area: str


# Specks are small points, and rings go round points that are drawn already.
# Dots are a thin dotted line, such as the edge of a band, and hairs are a thin line, for one of many.
Mark = Literal["points", "diamonds", "specks", "rings", "line", "dashes", "dots", "hairs", "unseen"]


@dataclass(frozen=True)
class Series:
    name: str
    x: str
    y: str
    mark: Mark = "points"
    colour: str = ACCENT
    sheet: str | None = None  # Where x and y are, if not on the chart's sheet.
    in_legend: bool = True
    name_cell: str | None = None  # On the chart's own sheet. The legend follows it, and it now holds `name`.
    x_error: str | None = None  # Where the half-lengths of the error bars are.
    y_error: str | None = None


@dataclass(frozen=True)
class Axis:
    title: str
    number_format: str = "General"
    logarithmic: bool = False
    title_cell: str | None = None  # Such as "Data!$B$1": the title follows that cell, which now holds `title`.
    step: float | None = None  # Between ticks, in place of an automatic one.


@dataclass(frozen=True)
class Chart:
    """A scatter chart, with a legend when it has several series. Sizes are in centimetres. A title may be empty."""

    at: str
    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    width: float = 13.5
    height: float = 8.5
    drop: float = 0  # How far below the top of `at` it starts.
    columns: int | None = None  # In place of a width: it covers this many columns, whose widths vary with the program.


@dataclass(frozen=True)
class Page:
    """Printing is one page wide, unless there is a `scale`."""

    area: str | None = None  # Several, with commas between, each start a page.
    one_page: bool = False
    landscape: bool = True
    repeated_row: int | None = None
    scale: int | None = None  # In percent. What does not fit goes on further pages, which repeat column A.


Item = Cell | Run | DefinedName | Width | Height | Highlight | Validation | Filter | Chart
ItemKind = TypeVar("ItemKind", bound=Item)


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    items: tuple[Item, ...]
    page: Page = Page()
    frozen_at: str | None = None  # The first cell that scrolls.
    hidden: bool = False

    def each(self, kind: type[ItemKind]) -> list[ItemKind]:
        return [item for item in self.items if isinstance(item, kind)]

    @cached_property
    def heights(self) -> dict[int, float]:
        """Of the rows that have one of their own."""
        return {height.row: height.points for height in self.each(Height)}

    def runs(self) -> Iterator[Run]:
        """All that fills cells: a single cell is a run of one."""
        for item in self.items:
            if isinstance(item, Run):
                yield item
            elif isinstance(item, Cell):
                yield Run(item.at, 1, (item.value,), item.style, item.formula, item.array)

    def values(self, area: str) -> list[CellValue]:
        """The constants and cached values of an area, row by row."""
        top, left, bottom, right = corners(area)
        width = right - left + 1
        found: list[CellValue] = [None] * (width * (bottom - top + 1))
        for column in range(left, right + 1):
            for row, run in self._by_column.get(column, ()):
                for index in range(max(0, top - row), min(len(run.values), bottom - row + 1)):
                    found[(row + index - top) * width + column - left] = run.values[index]
        return found

    @cached_property
    def _by_column(self) -> dict[int, list[tuple[int, Run]]]:
        """Each run with its first row. Hundreds of charts may each ask for a few columns."""
        found = defaultdict(list)
        for run in self.runs():
            row, column = position(run.at)
            found[column].append((row, run))
        return found

    def with_values(self, value_at: Callable[[int, int], CellValue]) -> "Sheet":
        """This sheet with every formula's cached value taken from `value_at(row, column)`. Charts follow."""

        def filled(item: Item) -> Item:
            if not isinstance(item, Cell | Run) or item.formula is None:
                return item
            row, column = position(item.at)
            if isinstance(item, Cell):
                return replace(item, value=value_at(row, column))
            return replace(item, values=[value_at(row + index, column) for index in range(item.count)])

        return replace(self, items=tuple(map(filled, self.items)))
