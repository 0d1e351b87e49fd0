"""The x values to predict at and the y values to read back, given in order or by name."""

import re
from collections.abc import Sequence

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, listed
from lsqsheet.reading.grid import Content, Grid
from lsqsheet.reading.observations import Column, variable_names
from lsqsheet.reading.reader import read_values

# A comma or a semicolon parts two values only before the next name, so that a decimal comma is safe.
_NEXT_NAME = re.compile(r"[,;](?=[^,;=]*=)")


def in_order(text: str, like: Sequence[Column]) -> list[str]:
    """One new point, typed as `3, 150` or as `hp=150, wt=3`: the text of each variable's value."""
    names = variable_names(like)
    if "=" in text:
        pairs = [part.rpartition("=")[::2] for part in _NEXT_NAME.split(text)]
        return [pairs[place][1].strip() for place in _places([name for name, _ in pairs], names)]
    values = text.split(";" if ";" in text else ",") if len(names) > 1 else [text]
    if len(values) != len(names):
        raise LsqError(f'"{text[:60]}" needs {len(names)} values; give {listed(names)}, in order or by name.')
    return values


def new_points(cells: Grid, like: Sequence[Column]) -> Floats:
    """A range as `read_values` gives it, unless it names its values: in its first row, or in each cell."""
    names = variable_names(like)
    first = [cells.cell(0, column) for column in range(cells.width)] if len(cells.cells) else []
    if cells.width == 1 and isinstance(first[0], str) and "=" in first[0]:
        rows = [in_order(str(cell), like) if cell else [""] * len(names) for (cell,) in cells.rows()]
        return read_values(Grid.from_rows(rows), like)
    if len(cells.cells) > 1 and _are_headers(first, names):
        places = _places(list(map(str, first)), names, spare=True)
        below = [[row[place] for place in places] for row in cells.rows()[1:]]
        values = read_values(Grid(below, lambda row, at: cells.locate(row + 1, places[at]), cells.placed), like)
        return np.vstack([np.full(values.shape[1], np.nan), values])  # Each answer stays beside its row.
    if len(names) > 1 and cells.width == 1 and len(cells.cells) == len(names):
        cells = Grid.from_rows([[row[0] for row in cells.rows()]])
    return read_values(cells, like)


def _are_headers(row: Sequence[Content], names: Sequence[str]) -> bool:
    return all(isinstance(cell, str) for cell in row) and any(_same(str(cell), name) for cell in row for name in names)


def _places(given: Sequence[str], names: Sequence[str], spare: bool = False) -> list[int]:
    """Where each of `names` is among those `given`. Only a table may have `spare` ones."""
    places = []
    for number, name in enumerate(names, 1):
        aliases = (name, "x1", "x", "y") if len(names) == 1 else (name, f"x{number}")
        found = [place for place, each in enumerate(given) if each.strip() == name]
        for alias in aliases:
            found = found or [place for place, each in enumerate(given) if _same(each, alias)]
        if len(found) != 1 or found[0] in places:
            raise LsqError(f"The new values must name {name} once; give {listed(names)}.")
        places += found
    if not spare and len(given) > len(names):
        unused = next(each for place, each in enumerate(given) if place not in places)
        raise LsqError(f'The fit has no predictor "{unused.strip()[:60]}"; give just {listed(names)}.')
    return places


def _same(given: str, header: str) -> bool:
    """In any letter case, and with or without the header's unit."""
    return given.strip().strip("[]").casefold() in (header.casefold(), re.sub(r"\s*[(\[].*", "", header).casefold())
