"""Giving a block of cells their values and forms, in bulk."""

import struct
from contextlib import suppress
from datetime import date, time, timedelta
from itertools import count, repeat
from math import isfinite, isnan, nan
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.reading.cells import forms
from lsqsheet.reading.cells.dates import moment
from lsqsheet.reading.cells.forms import Form
from lsqsheet.reading.cells.spellings import spelling
from lsqsheet.reading.grid import COM_ERRORS, understood

Codes: TypeAlias = NDArray[np.uint32]
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


def plain_numbers(cells: list[Any]) -> Floats:
    """The cells that are plain numbers, and nan for the rest."""
    with suppress(struct.error, OverflowError):
        values = np.frombuffer(struct.Struct(f"{len(cells)}d").pack(*cells))  # This takes half of numpy's time.
        # TRUE and FALSE pass for 1 and 0, and COM's error codes and numpy's dates for huge numbers.
        harmless = {float, int} if abs(values).max() < -COM_ERRORS.stop else {float}
        if (int in harmless and not ((values == 0) | (values == 1)).any()) or set(map(type, cells)) <= harmless:
            return values
    floats = np.fromiter(map(isinstance, cells, repeat(float)), np.bool_, len(cells))
    return np.where(floats, np.fromiter(cells, object, len(cells)), np.nan).astype(np.float64)


def convert(cells: list[Any], numbers: Floats, codes_of: dict[Form, int], *, only_text: bool) -> tuple[Floats, Codes]:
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


def as_python(cell: Any) -> Any:
    """numpy's dates and durations as Python's, and None for their gaps and for those of pandas."""
    if isinstance(cell, (np.datetime64, np.timedelta64)):
        return cell.astype(f"{cell.dtype.kind}8[us]").item()
    return None if type(cell).__name__ in ("NAType", "NaTType") else cell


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
