"""One pass over a grid, which gives every cell a value and a form. Everything after it works on whole arrays."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import countOf, iadd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.errors import LsqError
from lsqsheet.reading.cells import forms
from lsqsheet.reading.cells.conversion import BLANK_CODE, Codes, as_python, convert, plain_numbers
from lsqsheet.reading.cells.forms import CellKind, Form
from lsqsheet.reading.cells.spellings import INVISIBLE
from lsqsheet.reading.grid import SHEET_COLUMNS, Content, Grid, Rows, understood

MOST_CELLS = 25_000_000
MOST_ROWS = 5_000_000

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BLOCK_CELLS = 8192  # Few enough to stay in the processor's cache between one step and the next.


class Batch(NamedTuple):
    """Consecutive rows of one length, laid end to end."""

    start: int  # The index of the first.
    cells: list[Any]
    width: int


class TextRows(Sequence[Sequence[Content]]):
    """Rows of text that can be had a block at a time, without making a list for each row."""

    text: str

    @abstractmethod
    def blocks(self) -> Iterator[tuple[Batch, Floats]]:
        """Each block with its plain numerals, and nan for other cells. If all are numerals it need have no cells."""


@dataclass(frozen=True, eq=False)
class Scan:
    """The rows and columns of a grid that hold anything. The matrices are indexed [column, row]."""

    grid: Grid
    rows: Indexes  # Where each is in the grid.
    columns: Indexes
    values: Floats  # Provisional where the form's reading is "either", and meaningless where there is no value.
    kinds: NDArray[np.uint8]
    codes: Codes  # Indexes into `forms`. A plain number is 0.
    forms: list[Form]
    hidden: Indexes  # Rows of the grid that held something and were filtered out.
    turned: bool = False  # The table runs along the grid's rows, so `rows` are the grid's columns.
    notation: frozenset[str] = frozenset()  # What the user has said, such as "decimal comma".
    keeps_the_rest: bool = False  # The user has said that a row in doubt is data.
    keeps_the_values: bool = False  # The user has said which codes stand for a missing value.

    def part(self, rows: slice | Indexes) -> "Scan":
        matrices = {name: getattr(self, name)[:, rows] for name in ("values", "kinds", "codes")}
        return replace(self, rows=self.rows[rows], **matrices)

    def transposed(self) -> "Scan":
        matrices = {name: getattr(self, name).T for name in ("values", "kinds", "codes")}
        return replace(self, rows=self.columns, columns=self.rows, turned=not self.turned, **matrices)

    def index(self, column: int, row: int) -> tuple[int, int]:
        index = int(self.rows[row]), int(self.columns[column])
        return index[::-1] if self.turned else index

    def cell(self, column: int, row: int) -> Content:
        return self.grid.cell(*self.index(column, row))

    def form(self, column: int, row: int) -> Form:
        return self.forms[int(self.codes[column, row])]

    def text(self, column: int, row: int) -> str:
        return as_typed(self.cell(column, row))

    def texts(self, column: int, rows: Indexes) -> tuple[list[str], Indexes]:
        """The different texts in these rows of a column, and an index into them for each row."""
        at = int(self.columns[column])
        cells = self.grid.cells[at] if self.turned else [row[at] if at < len(row) else None for row in self.grid.cells]
        picked = [cells[row] if row < len(cells) else None for row in self.rows[rows].tolist()]
        numbers: dict[str, int] = {}
        number_of = {cell: numbers.setdefault(as_typed(cell), len(numbers)) for cell in dict.fromkeys(picked)}
        return list(numbers), np.fromiter(map(number_of.__getitem__, picked), np.intp, len(picked))

    def marked(self, codes: Codes, test: Callable[[Form], bool]) -> Flags:
        """Which of these codes stand for a form that passes the test."""
        return np.array([test(form) for form in self.forms])[codes]


def as_typed(cell: Content) -> str:
    """The cell as it would be typed: on one line, and with nothing in it that a terminal would obey."""
    if isinstance(cell := as_python(cell), bool | float):
        return str(cell).upper() if isinstance(cell, bool) else f"{cell:.15g}" if cell == cell else ""
    text = " ".join(str("" if cell is None else understood(cell)).strip(INVISIBLE).split())
    return _CONTROL.sub("\ufffd", text).removesuffix(" 00:00:00")


def flattened(rows: Sequence[Sequence[Any]], start: int, filler: Content = None) -> Iterator[Batch]:
    """The rows, filled out to one length. A long row among short ones gets a block of its own."""
    is_even = countOf(map(len, rows), len(rows[0])) == len(rows)
    width, half = len(rows[0]) if is_even else max(map(len, rows)), len(rows) // 2
    check_size(1, width)
    if not is_even and len(rows) * width > 20 * _BLOCK_CELLS:
        yield from flattened(rows[:half], start, filler)
        yield from flattened(rows[half:], start + half, filler)
    elif width:
        if not is_even:
            rows = [[*row, *[filler] * (width - len(row))] for row in rows]
        yield Batch(start, reduce(iadd, rows, []), width)


def check_size(rows: int, columns: int) -> None:
    for count, most, what in (
        (columns, SHEET_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise LsqError(f"The data have more than {most:,} {what}, which is the limit: give a part of them.")


def scan(grid: Grid) -> Scan:
    codes_of = {forms.PLAIN: 0, forms.BLANK: BLANK_CODE}
    pieces: list[tuple[Indexes, Indexes, Floats, Codes | None]] = []
    columns: set[int] = set()
    height = 0
    for start, values, codes in _converted(grid.cells, codes_of):
        across, rows = np.arange(len(values)), np.arange(start, start + values.shape[1])
        if codes is not None and not (filled := codes != BLANK_CODE).all():
            across, rows = across[filled.any(axis=1)], rows[filled.any(axis=0)]
            if len(across) * len(rows) < codes.size:
                values, codes = values[np.ix_(across, rows - start)], codes[np.ix_(across, rows - start)]
        pieces.append((across, rows, values, codes))
        columns.update(across.tolist())
        height += len(rows)
        check_size(height, len(columns))

    used = np.array(sorted(columns), np.intp)
    all_rows, all_values = np.empty(height, np.intp), np.empty((len(used), height))
    all_codes, kinds = np.zeros(all_values.shape, np.uint32), np.full(all_values.shape, int(CellKind.VALUE), np.uint8)
    kind_of = np.array([form.kind for form in codes_of], np.uint8)
    while pieces:
        across, rows, values, codes = pieces.pop()
        span, height = slice(height - len(rows), height), height - len(rows)
        where: slice | Indexes = slice(None)
        if len(across) < len(used):
            where = np.searchsorted(used, across)
            all_values[:, span], all_codes[:, span], kinds[:, span] = np.nan, BLANK_CODE, CellKind.BLANK
            all_codes[where, span], kinds[where, span] = 0, CellKind.VALUE
        all_rows[span], all_values[where, span] = rows, values
        if codes is not None:
            all_codes[where, span], kinds[where, span] = codes, kind_of.take(codes)
    hidden = np.fromiter(grid.hidden, np.intp)
    if len(hidden):
        shown = ~np.isin(all_rows, hidden)
        hidden, all_rows = all_rows[~shown], all_rows[shown]
        all_values, kinds, all_codes = (matrix.compress(shown, axis=1) for matrix in (all_values, kinds, all_codes))
    return Scan(grid, all_rows, used, all_values, kinds, all_codes, list(codes_of), hidden)


def _converted(rows: Rows, codes_of: dict[Form, int]) -> Iterator[tuple[int, Floats, Codes | None]]:
    """For each block that holds anything: its first row, its values, and its codes unless all are plain numbers."""
    if isinstance(rows, TextRows):
        for (start, cells, width), numerals in rows.blocks():
            yield start, *convert(cells, numerals, width, codes_of, only_text=True)
        return
    start = 0
    while start < len(rows):
        part = rows[start : start + max(1, _BLOCK_CELLS // max(len(rows[start]), 1))]
        for first, cells, width in flattened(part, start):
            if not _is_empty(cells):
                yield first, *convert(cells, plain_numbers(cells), width, codes_of, only_text=False)
        start += len(part)


def _is_empty(cells: list[Any]) -> bool:
    """Whole columns are mostly empty, and such blocks are not worth converting."""
    first = cells[0]
    blank = first is None or (type(first) is str and not first)
    return blank and countOf(map(type, cells), type(first)) == len(cells) and not any(cells)
