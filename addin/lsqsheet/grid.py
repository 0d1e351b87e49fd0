"""What a cell can hold, and the grid of cells that every range and file becomes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from functools import cached_property
from itertools import chain, repeat
from typing import TypeAlias

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384

# COM hands over an error cell as the integer 0x800A0000 + Excel's error number. Real numbers arrive as floats.
_COM_ERROR_BASE = 0x800A0000 - 2**32


class CellError(StrEnum):
    """An error value. `number` is what VBA's CVErr takes."""

    number: int

    def __new__(cls, text: str, number: int = 0) -> "CellError":
        member = str.__new__(cls, text)
        member._value_, member.number = text, number
        return member

    NULL = "#NULL!", 2000
    DIV0 = "#DIV/0!", 2007
    VALUE = "#VALUE!", 2015
    REF = "#REF!", 2023
    NAME = "#NAME?", 2029
    NUM = "#NUM!", 2036
    NA = "#N/A", 2042
    GETTING_DATA = "#GETTING_DATA", 2043
    SPILL = "#SPILL!", 2045
    CONNECT = "#CONNECT!", 2046
    BLOCKED = "#BLOCKED!", 2047
    UNKNOWN = "#UNKNOWN!", 2048
    FIELD = "#FIELD!", 2049
    CALC = "#CALC!", 2050
    BUSY = "#BUSY!", 2051

    @classmethod
    def from_number(cls, number: int) -> "CellError":
        """The error with this number of Excel's. One that is newer than this table is UNKNOWN."""
        return next((error for error in cls if error.number == number), cls.UNKNOWN)


Content: TypeAlias = float | int | bool | str | datetime | date | time | timedelta | CellError | None
Rows: TypeAlias = Sequence[Sequence[Content]]

COM_ERRORS = range(_COM_ERROR_BASE + 2000, _COM_ERROR_BASE + 2100)
UNCALCULATED = "#UNCALCULATED!"  # Stands for a formula that its file holds no value for.


def understood(cell: Content) -> Content:
    """The cell, with one of COM's error integers turned into the error that it stands for."""
    return CellError.from_number(cell - _COM_ERROR_BASE) if type(cell) is int and cell in COM_ERRORS else cell


def column_letters(number: int) -> str:
    """1 is A, 27 is AA."""
    return column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number > 0 else ""


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows of cells, which may differ in length, and where they came from. Indexes count from 0."""

    cells: Rows
    locate: Callable[[int, int], tuple[int, int]]  # From indexes to the 1-based row and column that the user sees.
    placed: bool = False  # Whether those are positions on a sheet, or only within the range.
    hidden: Collection[int] = ()  # Indexes of the rows that a filter leaves out.
    separator: str = ""  # What stood between the fields, if this was a text file.
    notes: tuple[str, ...] = ()  # What the user should know about how the cells were fetched.
    sums: Collection[tuple[int, int]] = ()  # Indexes of the cells whose formula sums or averages the cells above them.

    @classmethod
    def from_rows(
        cls, rows: Rows, *, top: int | None = None, left: int | None = None, hidden: Collection[int] = ()
    ) -> "Grid":
        """`top` and `left` are the 1-based position on the sheet, if known. `hidden` holds rows of the sheet."""
        first_row, first_column = top or 1, left or 1
        return cls(
            rows,
            lambda row, column: (first_row + row, first_column + column),
            placed=top is not None and left is not None,
            hidden={row - first_row for row in hidden if 0 <= row - first_row < len(rows)},
        )

    @cached_property
    def width(self) -> int:
        return max(map(len, self.cells), default=0)

    def rows(self) -> Rows:
        """Every cell, in a rectangle. For small grids."""
        width = self.width
        return [[*map(understood, row), *[None] * (width - len(row))] for row in self.cells]

    def cell(self, row: int, column: int) -> Content:
        cells = self.cells[row]
        return understood(cells[column]) if column < len(cells) else None

    def column(self, index: int) -> list[Content]:
        return [row[index] if index < len(row) else None for row in self.cells]

    def address(self, row: int, column: int) -> str:
        """'cell B7', or 'row 7, column 2' of a range whose position is not known."""
        row, column = self.locate(row, column)
        return f"cell {column_letters(column)}{row}" if self.placed else f"row {row}, column {column}"


def side_by_side(parts: Sequence[tuple[Grid, int]]) -> Grid:
    """Grids, each lowered by so many rows, as a single grid in which each cell keeps its address."""
    sources = [(part, drop, column) for part, drop in parts for column in range(part.width)]

    def locate(row: int, column: int) -> tuple[int, int]:
        part, drop, column = sources[column]
        return part.locate(row - drop, column)

    rows = list(zip(*(chain(repeat(None, drop), part.column(at)) for part, drop, at in sources), strict=False))
    hidden = {row + drop for part, drop in parts for row in part.hidden}
    sums = [(row + drop, sources.index((part, drop, at))) for part, drop in parts for row, at in part.sums]
    return Grid(rows, locate, all(part.placed for part, _ in parts), hidden, sums=sums)
