"""One pass over a grid gives every cell a value and a form, a block at a time. All after it works on whole arrays."""

import struct
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from functools import reduce
from itertools import count, repeat
from math import isfinite, isnan, nan
from operator import countOf, iadd
from typing import Any, NamedTuple

import numpy as np

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.errors import LsqError
from lsqsheet.grid import COM_ERRORS, SHEET_COLUMNS, Content, Grid, Rows, understood
from lsqsheet.reading.cells import forms
from lsqsheet.reading.cells.dates import moment
from lsqsheet.reading.cells.forms import CellKind, Form
from lsqsheet.reading.cells.scan import Codes, Scan, as_python
from lsqsheet.reading.cells.spellings import spelling

MOST_CELLS = 25_000_000
MOST_ROWS = 5_000_000
_BLANK_CODE = 1
_BLOCK_CELLS = 8192  # Few enough to stay in the processor's cache between one step and the next.
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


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
    for what, (size, most) in sizes.items():
        if size > most:
            raise LsqError(f"The data have more than {most:,} {what}, which is the limit: give a part of them.")


def scan(grid: Grid) -> Scan:
    codes_of = {forms.PLAIN: 0, forms.BLANK: _BLANK_CODE}
    pieces, columns, height = [], set[int](), 0
    for (start, cells, width), numbers in _blocks(grid.cells):
        converted = _convert(cells, numbers, codes_of, only_text=isinstance(grid.cells, TextRows))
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
    kinds, codes = np.full(values.shape, np.uint8(CellKind.VALUE)), np.zeros(values.shape, np.uint32)
    while pieces:  # Each is let go as it is copied.
        across, down, own_values, own_codes = pieces.pop()
        span, height, across = slice(height - len(down), height), height - len(down), used.searchsorted(across)
        rows[span], values[across if len(across) < len(used) else slice(None), span] = down, own_values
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
        yield from ((each, _plain_numbers(each.cells)) for each in flattened(part, start) if not _is_empty(each.cells))
        start += len(part)


def _is_empty(cells: list[Any]) -> bool:
    """Whole columns are mostly empty, and such blocks are not worth converting."""
    first = cells[0]
    blank = first is None or (type(first) is str and not first)
    return blank and countOf(map(type, cells), type(first)) == len(cells) and not any(cells)


def _plain_numbers(cells: list[Any]) -> Floats:
    """The cells that are plain numbers, and nan for the rest."""
    with suppress(struct.error, OverflowError):
        values = np.frombuffer(struct.Struct(f"{len(cells)}d").pack(*cells))  # This takes half of numpy's time.
        # TRUE and FALSE pass for 1 and 0, and COM's error codes and numpy's dates for huge numbers.
        harmless = {float, int} if abs(values).max() < -COM_ERRORS.stop else {float}
        if (int in harmless and not ((values == 0) | (values == 1)).any()) or set(map(type, cells)) <= harmless:
            return values
    floats = np.fromiter(map(isinstance, cells, repeat(float)), np.bool_, len(cells))
    return np.where(floats, np.fromiter(cells, object, len(cells)), np.nan).astype(np.float64)


def _convert(cells: list[Any], numbers: Floats, codes_of: dict[Form, int], *, only_text: bool) -> tuple[Floats, Codes]:
    """Each cell's value and the code of its form, given those that are plain `numbers`. New forms join `codes_of`."""
    codes = np.zeros(len(numbers), np.uint32)
    if not len(places := np.flatnonzero(~np.isfinite(numbers))):
        return numbers, codes
    values, others = numbers.copy(), np.fromiter(cells, object, len(cells))[places]
    if not only_text:
        others[:] = np.fromiter(("" if cell is None else understood(cell) for cell in others), object)
        is_text = np.fromiter(map(isinstance, others, repeat(str)), np.bool_)
        for place, cell in zip(places[~is_text].tolist(), others[~is_text], strict=True):
            values[place], form = _read_object(as_python(cell))
            codes[place] = codes_of.setdefault(form, len(codes_of))
        places, others = places[is_text], others[is_text]
    for shape, group in _by_shape(others.tolist()) if len(others) else ():
        found, read = spelling(shape)
        values[places[group]], which = read(others[group].tolist()) if read else (nan, 0)
        known = [codes_of.setdefault(form, len(codes_of)) for form in found[: np.max(which) + 1]]
        codes[places[group]] = np.take(known, which)
    return values, codes


def _read_object(cell: Any) -> tuple[float, Form]:
    if isinstance(cell, (date, time, timedelta)):
        return moment(cell)
    if isinstance(cell, (bool, np.bool_)):
        return nan, forms.LOGICAL
    try:
        number = nan if cell is None else float(cell)
    except (TypeError, ValueError, OverflowError):
        return nan, forms.FAULTY
    return number, forms.PLAIN if isfinite(number) else forms.GAP if isnan(number) else forms.FAULTY


def _by_shape(texts: list[str]) -> list[tuple[str, Indexes]]:
    """Each shape, with the positions of the texts that have it."""
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join(text.replace("\0", "\ufffd") for text in texts)
    shapes = joined.encode("utf-8", "surrogatepass").translate(_ZEROS).split(b"\0")
    firsts: dict[bytes, int] = {}
    keys = np.fromiter(map(firsts.setdefault, shapes, count()), np.min_scalar_type(len(shapes)), len(shapes))
    order = keys.argsort(kind="stable")
    groups = np.split(order, keys[order].searchsorted(list(firsts.values()))[1:])
    return [(shape.decode("utf-8", "surrogatepass"), group) for shape, group in zip(firsts, groups, strict=True)]
