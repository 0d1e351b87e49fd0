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
from lsqsheet.reading.cells.conversion import Codes, as_python, convert, plain_numbers
from lsqsheet.reading.cells.forms import CellKind, Form
from lsqsheet.reading.cells.spellings import INVISIBLE
from lsqsheet.reading.grid import SHEET_COLUMNS, Content, Grid, Rows, understood
from lsqsheet.reading.observations import NO_CHOICE, Choice

MOST_CELLS = 25_000_000
MOST_ROWS = 5_000_000

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BLANK_CODE = 1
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
    values: Floats  # Provisional where the form's reading is "either", and nan where there is no value.
    kinds: NDArray[np.uint8]
    codes: Codes  # Indexes into `forms`. A plain number is 0.
    forms: list[Form]
    turned: bool = False  # The table runs along the grid's rows, so `rows` are the grid's columns.
    told: Choice = NO_CHOICE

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
    sizes = {"columns": (columns, SHEET_COLUMNS), "rows": (rows, MOST_ROWS), "cells": (rows * columns, MOST_CELLS)}
    for what, (count, most) in sizes.items():
        if count > most:
            raise LsqError(f"The data have more than {most:,} {what}, which is the limit: give a part of them.")


def scan(grid: Grid) -> Scan:
    codes_of = {forms.PLAIN: 0, forms.BLANK: _BLANK_CODE}
    pieces, columns, height = [], set[int](), 0
    for (start, cells, width), numbers in _blocks(grid.cells):
        converted = convert(cells, numbers, codes_of, only_text=isinstance(grid.cells, TextRows))
        values, codes = (each.reshape(-1, width).T for each in converted)
        across, down = np.arange(width), np.arange(values.shape[1])
        if codes.any() and not (filled := codes != _BLANK_CODE).all():
            across, down = across[filled.any(axis=1)], down[filled.any(axis=0)]
            values, codes = values[across][:, down], codes[across][:, down]
        pieces.append((across, start + down, values, codes if codes.any() else None))
        columns.update(across.tolist())
        check_size(height := height + len(down), len(columns))

    used, kind_of = np.array(sorted(columns), np.intp), np.array([form.kind for form in codes_of], np.uint8)
    rows, values = np.empty(height, np.intp), np.empty((len(used), height))
    kinds, codes = np.full(values.shape, CellKind.VALUE, np.uint8), np.zeros(values.shape, np.uint32)
    while pieces:  # Each is let go as it is copied.
        across, down, own_values, own_codes = pieces.pop()
        span, height, across = slice(height - len(down), height), height - len(down), used.searchsorted(across)
        rows[span], values[across, span] = down, own_values
        if own_codes is not None or len(across) < len(used):
            codes[:, span], codes[across, span] = _BLANK_CODE, 0 if own_codes is None else own_codes
            kinds[:, span] = kind_of[codes[:, span]]
            values[:, span][kinds[:, span] != CellKind.VALUE] = np.nan
    return Scan(grid, rows, used, values, kinds, codes, list(codes_of))


def _blocks(rows: Rows) -> Iterator[tuple[Batch, Floats]]:
    """Each block that holds anything, with its plain numbers."""
    if isinstance(rows, TextRows):
        yield from rows.blocks()
        return
    start = 0
    while start < len(rows):
        part = rows[start : start + max(1, _BLOCK_CELLS // max(len(rows[start]), 1))]
        yield from ((each, plain_numbers(each.cells)) for each in flattened(part, start) if not _is_empty(each.cells))
        start += len(part)


def _is_empty(cells: list[Any]) -> bool:
    """Whole columns are mostly empty, and such blocks are not worth converting."""
    first = cells[0]
    blank = first is None or (type(first) is str and not first)
    return blank and countOf(map(type, cells), type(first)) == len(cells) and not any(cells)
