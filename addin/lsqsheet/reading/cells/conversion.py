"""Giving a block of cells their values and forms, in bulk. Results are indexed [column, row]."""

import struct
from collections import defaultdict
from contextlib import suppress
from datetime import date, time, timedelta
from itertools import count, repeat
from math import inf, isfinite, isnan
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.reading.cells import forms
from lsqsheet.reading.cells.dates import moment
from lsqsheet.reading.cells.forms import CellKind, Form
from lsqsheet.reading.cells.spellings import spelling
from lsqsheet.reading.grid import COM_ERRORS, understood

Codes: TypeAlias = NDArray[np.uint32]
BLANK_CODE = 1

_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


def plain_numbers(cells: list[Any]) -> Floats:
    """The cells that are plain numbers, and nan for the rest."""
    with suppress(struct.error, OverflowError):
        values = np.frombuffer(struct.Struct(f"{len(cells)}d").pack(*cells))  # This takes half of numpy's time.
        # TRUE, FALSE, COM's error codes and numpy's dates pass for numbers too, but only for these.
        if abs(values).max() < -COM_ERRORS.stop and not np.count_nonzero((values == 0) | (values == 1)):
            return values
        if set(map(type, cells)) == {float}:
            return values
    floats = np.fromiter(map(isinstance, cells, repeat(float)), np.bool_, len(cells))
    return np.where(floats, np.fromiter(cells, object, len(cells)), np.nan).astype(np.float64)


def convert(
    cells: list[Any], values: Floats, width: int, codes_of: dict[Form, int], *, only_text: bool
) -> tuple[Floats, Codes | None]:
    """The values of rows laid end to end, and their codes unless all are plain numbers. New forms join `codes_of`.

    `values` has the plain numbers already, and the other cells are looked at here.
    """
    if len(places := np.flatnonzero(~np.isfinite(values))) == 0:
        return values.reshape(-1, width).T, None

    values, codes = values.copy(), np.zeros(len(cells), np.uint32)
    others = np.fromiter(cells, object, len(cells))[places]
    if not only_text:
        places, others = _convert_objects(places, others, values, codes, codes_of)
    for shape, group in _by_shape(others.tolist()):
        found, read = spelling(shape)
        which: Indexes | int = 0
        if read:
            values[places[group]], which = read(others[group].tolist())
        known = [
            codes_of.setdefault(form, len(codes_of))
            for form in found[: 1 + (which if isinstance(which, int) else which.max())]
        ]
        codes[places[group]] = known[which] if isinstance(which, int) else np.take(known, which)
    return values.reshape(-1, width).T, codes.reshape(-1, width).T.copy()


def _convert_objects(
    places: Indexes, cells: NDArray[Any], values: Floats, codes: Codes, codes_of: dict[Form, int]
) -> tuple[Indexes, NDArray[Any]]:
    """Deal with the cells that are not text. Returns the places and contents of the rest."""
    places_of: defaultdict[Form, list[int]] = defaultdict(list)
    blanks, text_places, texts = places_of[forms.BLANK], [], []
    for place, cell in zip(places.tolist(), cells.tolist(), strict=True):
        if cell is None:
            blanks.append(place)
        elif isinstance(cell, str) or isinstance(cell := understood(cell), str):
            text_places.append(place)
            texts.append(cell)
        elif isinstance(cell := as_python(cell), (date, time, timedelta)):
            values[place], form = moment(cell)
            places_of[form].append(place)
        elif isinstance(cell, (bool, np.bool_)):
            places_of[forms.LOGICAL].append(place)
        elif cell is None:
            places_of[forms.GAP].append(place)
        else:
            values[place] = number = _as_float(cell)
            if not isfinite(number):
                places_of[forms.GAP if isnan(number) else Form(CellKind.FAULTY)].append(place)
    for form, group in places_of.items():
        if group:
            codes[group] = codes_of.setdefault(form, len(codes_of))
    return np.array(text_places, np.intp), np.fromiter(texts, object, len(texts))


def as_python(cell: Any) -> Any:
    """numpy's dates and durations as Python's, and None for their gaps and for those of pandas."""
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return cell.astype(f"{cell.dtype.kind}8[us]").item()
    return None if type(cell).__name__ in ("NAType", "NaTType") else cell


def _as_float(cell: Any) -> float:
    """Infinite for anything that is no number, or too large a one."""
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return inf


def _by_shape(texts: list[str]) -> list[tuple[str, Indexes]]:
    """Each shape, with the positions of the texts that have it."""
    if not texts:
        return []
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join(text.replace("\0", "\ufffd") for text in texts)
    shapes = joined.encode("utf-8", "surrogatepass").translate(_ZEROS).split(b"\0")
    firsts: dict[bytes, int] = {}
    keys = np.fromiter(map(firsts.setdefault, shapes, count()), np.min_scalar_type(len(shapes)), len(shapes))
    order = keys.argsort(kind="stable")
    cuts = [*keys[order].searchsorted(list(firsts.values())).tolist(), len(shapes)]
    return [
        (shape.decode("utf-8", "surrogatepass"), order[start:stop])
        for shape, start, stop in zip(firsts, cuts, cuts[1:], strict=False)
    ]
