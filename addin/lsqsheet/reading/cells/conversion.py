"""Giving a block of cells their values and forms, in bulk. Results are indexed [column, row]."""

import marshal
from collections import defaultdict
from datetime import date, time, timedelta
from itertools import count
from typing import Any, TypeAlias, cast

import numpy as np
from fastnumbers import try_array
from numpy.typing import NDArray

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.reading.cells import forms
from lsqsheet.reading.cells.dates import moment
from lsqsheet.reading.cells.forms import CellKind, Form
from lsqsheet.reading.cells.spellings import spelling
from lsqsheet.reading.grid import COM_ERRORS, Rows, understood

Codes: TypeAlias = NDArray[np.uint32]
BLANK_CODE = 1

_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_MARSHALLED_FLOAT = np.dtype([("tag", "u1"), ("value", "<f8")])


def only_floats(rows: Rows) -> Floats | None:
    """The rows as a matrix, if they are of one length and every cell is a finite float.

    marshal lays out each row's length and each cell's exact type beside its bytes in a single pass, three times as
    fast as looking at the types and converting separately. Every byte of that layout is verified here.
    """
    width = len(rows[-1])
    if set(map(type, rows[-1])) != {float}:
        return None
    try:
        packed = marshal.dumps(cast(list[Any], rows), 2)
    except ValueError:
        return None
    layout = np.dtype([("tag", "u1"), ("length", "<i4"), ("cells", _MARSHALLED_FLOAT, (width,))])
    if len(packed) != 5 + layout.itemsize * len(rows):
        return None
    records = np.frombuffer(packed, layout, offset=5)
    values: Floats = records["cells"]["value"].T.copy()
    regular = packed[5] in b"([" and (records["tag"] == packed[5]).all() and (records["length"] == width).all()
    return (
        values
        if regular and (records["cells"]["tag"].T.copy() == ord("g")).all() and np.isfinite(values).all()
        else None
    )


def convert(cells: list[Any], width: int, codes_of: dict[Form, int], *, only_text: bool) -> tuple[Floats, Codes | None]:
    """The values of rows laid end to end, and their codes unless all are plain numbers. New forms join `codes_of`."""
    values = try_array(cells, dtype=np.float64, on_fail=np.nan, on_type_error=np.nan)
    odd = ~np.isfinite(values)
    if not only_text:
        # TRUE and COM's error codes convert without complaint, so the cells that could be one are looked at.
        for place in ((values == 0) | (values == 1) | (values < COM_ERRORS.stop)).nonzero()[0].tolist():
            cell = cells[place]
            if type(cell) is not float and (isinstance(cell, bool | np.bool_) or understood(cell) is not cell):
                odd[place] = True
    places = odd.nonzero()[0]
    if not len(places):
        return values.reshape(-1, width).T, None

    codes = np.zeros(len(cells), np.uint32)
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
        elif isinstance(cell, (date, time, timedelta)):
            values[place], form = moment(cell)
            places_of[form].append(place)
        elif isinstance(cell, (bool, np.bool_)):
            places_of[forms.LOGICAL].append(place)
        else:
            places_of[forms.GAP if cell != cell else Form(CellKind.FAULTY)].append(place)
    for form, group in places_of.items():
        if group:
            codes[group] = codes_of.setdefault(form, len(codes_of))
    return np.array(text_places, np.intp), np.fromiter(texts, object, len(texts))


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
