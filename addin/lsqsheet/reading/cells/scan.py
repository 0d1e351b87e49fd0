"""The scan of a grid: each cell's value and form, its text, and where it is in the terms in which the user sees it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.errors import MOST_LISTED, listed
from lsqsheet.grid import Content, Grid, column_letters, understood
from lsqsheet.reading.cells.forms import Form
from lsqsheet.reading.cells.spellings import INVISIBLE
from lsqsheet.reading.observations import Choice

Codes: TypeAlias = NDArray[np.uint32]
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True, eq=False)
class Scan:
    """The rows and columns of a grid that hold anything. The matrices are indexed [column, row]."""

    grid: Grid
    rows: Indexes  # Where each is in the grid.
    columns: Indexes
    values: Floats  # Provisional where the form's reading is "either", and nan where there is no value.
    kinds: NDArray[np.uint8]
    codes: Codes  # Indexes into `forms`. A plain number is 0.
    forms: list[Form]
    turned: bool = False  # The table runs along the grid's rows, so `rows` are the grid's columns.
    told: Choice = field(default_factory=Choice)

    def part(self, rows: slice | Indexes | Flags) -> "Scan":
        matrices = {name: getattr(self, name)[:, rows] for name in ("values", "kinds", "codes")}
        return replace(self, rows=self.rows[rows], **matrices)

    def transposed(self) -> "Scan":
        matrices = {name: getattr(self, name).T for name in ("values", "kinds", "codes")}
        return replace(self, rows=self.columns, columns=self.rows, turned=not self.turned, **matrices)

    def index(self, column: int, row: int) -> tuple[int, int]:
        index = int(self.rows[row]), int(self.columns[column])
        return index[::-1] if self.turned else index

    def position(self, column: int, row: int) -> tuple[int, int]:
        """The row and column that the user sees."""
        return self.grid.locate(*self.index(column, row))

    def cell(self, column: int, row: int) -> Content:
        return self.grid.cell(*self.index(column, row))

    def form(self, column: int, row: int) -> Form:
        return self.forms[int(self.codes[column, row])]

    def text(self, column: int, row: int) -> str:
        return as_typed(self.cell(column, row))

    def texts(self, column: int, rows: Indexes) -> tuple[list[str], Indexes]:
        """The different texts in these rows of a column, and an index into them for each row."""
        at = int(self.columns[column])
        cells = self.grid.cells[at] if self.turned else self.grid.column(at)
        picked = [cells[row] if row < len(cells) else None for row in self.rows[rows].tolist()]
        numbers: dict[str, int] = {}
        number_of = {cell: numbers.setdefault(as_typed(cell), len(numbers)) for cell in dict.fromkeys(picked)}
        return list(numbers), np.fromiter(map(number_of.__getitem__, picked), np.intp, len(picked))

    def marked(self, codes: Codes, test: Callable[[Form], bool]) -> Flags:
        """Which of these codes stand for a form that passes the test."""
        return np.array([test(form) for form in self.forms])[codes]

    def address(self, column: int, row: int) -> str:
        return self.grid.address(*self.index(column, row))

    def row_number(self, row: int) -> int:
        return self.position(0, row)[self.turned]

    def row_place(self, row: int, column: int = 0) -> str:
        """'row 7', or 'column G' where the table runs along the rows."""
        number = self.position(column, row)[self.turned]
        return f"column {column_letters(number) if self.grid.placed else number}" if self.turned else f"row {number}"

    def column_place(self, column: int) -> str:
        return self.transposed().row_place(column)

    def rows_place(self, rows: Indexes, column: int = 0) -> str:
        """'rows 4, 6 and 9 to 12'."""
        runs, parts = np.split(rows, (np.diff(self.rows[rows]) != 1).nonzero()[0][:MOST_LISTED] + 1), []
        for run in runs[:MOST_LISTED]:
            (word, first), (_, last) = (self.row_place(run[end], column).split() for end in (0, -1))
            parts += [f"{first} to {last}"] if len(run) > 2 else [first, last][: len(run)]
        parts += [f"{len(rest):,} more" for rest in runs[MOST_LISTED:]]
        return f"{word}{'s' if len(rows) > 1 else ''} {listed(parts)}"

    def area_place(self, columns: Sequence[int], rows: Sequence[int]) -> str:
        """'B2:C6', from the first and last of these columns and rows."""
        corners = (self.position(columns[end], rows[end]) for end in (0, -1))
        area = ":".join(dict.fromkeys(f"{column_letters(column)}{row}" for row, column in corners))
        return area if self.grid.placed else f"{area} of the range"


def as_typed(cell: Content) -> str:
    """The cell as it would be typed: on one line, and with nothing in it that a terminal would obey."""
    if isinstance(cell := as_python(cell), bool | float):
        return str(cell).upper() if isinstance(cell, bool) else f"{cell:.15g}" if cell == cell else ""
    text = " ".join(str("" if cell is None else understood(cell)).strip(INVISIBLE).split())
    return _CONTROL.sub("\ufffd", text).removesuffix(" 00:00:00")


def as_python(cell: Any) -> Any:
    """numpy's dates and durations as Python's, and None for their gaps and for those of pandas."""
    if isinstance(cell, (np.datetime64, np.timedelta64)):
        return cell.astype(f"{cell.dtype.kind}8[us]").item()
    return None if type(cell).__name__ in ("NAType", "NaTType") else cell
