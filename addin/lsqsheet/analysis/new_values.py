"""The x values to predict at and the y values to read back, given in order or by name."""

import re
from collections.abc import Sequence

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import CellRefusal, LsqError, listed, quoted, some
from lsqsheet.grid import Content, Grid
from lsqsheet.reading.cells.conversion import scan
from lsqsheet.reading.cells.numbers import same_unit
from lsqsheet.reading.cells.scan import as_typed
from lsqsheet.reading.columns.conventions import ColumnCells
from lsqsheet.reading.columns.values import are_serials, as_dates, read_column
from lsqsheet.reading.observations import Category, Column

# A comma or a semicolon parts two values only before the next name, so that a decimal comma is safe.
_NEXT_NAME = re.compile(r"[,;](?=[^,;=]*=)")


def variable_names(columns: Sequence[Column]) -> list[str]:
    """What a new point needs a value for. A category counts once."""
    return [each.name for each in dict.fromkeys(column.category or column for column in columns)]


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


def read_values(grid: Grid, like: Sequence[Column]) -> Floats:
    """New values in the units of these columns, in the grid's own shape. Blanks are nan.

    A category takes one cell, with its label. If that stands for several columns, each point has a row of its own.
    """
    height, width, names = len(grid.cells), grid.width, variable_names(like)
    cells = [cell for row in grid.cells for cell in (*row, *[None] * (width - len(row)))]
    if len(names) not in (1, width, height * width):
        raise LsqError(
            f"Each new point needs {len(names)} values, for {some(names)}, and has {width}: give all, or fit fewer "
            "columns."
        )
    columns = []
    for start, variable in enumerate(dict.fromkeys(column.category or column for column in like)):
        part = Grid(
            list(zip(cells[start :: len(names)])),
            lambda row, _, start=start: grid.locate(*divmod(start + row * len(names), width)),  # type: ignore[misc]
            grid.placed,
        )
        columns += _read_levels(part, variable) if isinstance(variable, Category) else [_read_like(part, variable)]
    values = np.column_stack(columns)
    return values.reshape(height, width) if len(like) == len(names) else values


def _read_levels(grid: Grid, category: Category) -> list[Floats]:
    numbers = {level.casefold(): number for number, level in enumerate(category.levels)}
    numbers |= {level: number for number, level in enumerate(category.levels)} | {"": -1}
    texts = [as_typed(cell) for (cell,) in grid.cells]
    codes = np.array([numbers.get(text, numbers.get(text.casefold(), -2)) for text in texts])
    if (codes == -2).any():
        row, levels = int(codes.argmin()), some([quoted(level) for level in category.levels], "or")
        raise CellRefusal(grid.address(row, 0), quoted(texts[row]), f"but {category.name} is {levels}", "")
    return [np.where(codes < 0, np.nan, codes == number) for number in range(1, len(category.levels))]


def _read_like(grid: Grid, like: Column) -> Floats:
    found, values = scan(grid), np.full(len(grid.cells), np.nan)
    if not len(found.rows):
        return values
    strip = ColumnCells(found, 0, np.arange(len(found.rows)), like.name)
    with np.errstate(all="ignore"):
        column = read_column(strip, [], like.unit, new=True)
        if like.kind in ("date", "datetime"):
            column = as_dates(column, [])
    known = ~np.isnan(column.values)
    dated, like_dated = (kind in ("date", "datetime") for kind in (column.kind, like.kind))
    if dated and not like_dated and not are_serials(like.values):
        raise strip.refusal(known, "which is a date, but the data are not: give a number")
    if like_dated and (early := known & (column.values < min(like.values.min() / 2, 10_000))).any():
        raise strip.refusal(early, "but the data are dates: write a date like 2024-01-31")
    with_unit = strip.flag(lambda form: bool(form.unit))
    if column.unit == "%":
        # Data such as 20, 55, 90 count in whole percent, and among them 50% is not meant as 0.5.
        largest = np.abs(like.values).max()
        if largest > 2 and (doubtful := with_unit & (column.values != 0) & (abs(column.values) <= largest / 50)).any():
            raise strip.refusal(doubtful, f"but the data reach {largest:g}: give the number alone, on their scale")
    elif column.unit and not like.unit and not names_unit(like.name, column.unit):
        raise strip.refusal(with_unit, "but the data have no unit of that name: give the number alone, in theirs")
    values[found.rows] = column.values
    return values


def names_unit(header: str, unit: str) -> bool:
    """Whether the unit is a whole part of the header: `Length (mm)` and `L/mm` name mm, but not m."""
    parts = [*re.split(r"[\s()\[\],_]+", header), *re.split(r"[()\[\],]", header), *re.findall(r"^\w+/(.+)", header)]
    return same_unit(unit) in map(same_unit, parts)
