"""The one reader: a grid of cells becomes observations, or is refused with the place and the cause."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import CellRefusal, LsqError, Question
from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.cells.numbers import names_unit
from lsqsheet.reading.cells.scan import Scan, as_typed, scan
from lsqsheet.reading.cells.told import as_told, skipped
from lsqsheet.reading.columns.conventions import ColumnCells
from lsqsheet.reading.columns.fields import Field, by_header, find_field, handle, letter_of, read_fields
from lsqsheet.reading.columns.roles import assign_roles
from lsqsheet.reading.columns.values import are_serials, as_dates, read_column
from lsqsheet.reading.extraction import Extraction
from lsqsheet.reading.grid import Grid
from lsqsheet.reading.layout.regions import along_rows, groups_in_rows, regions
from lsqsheet.reading.layout.tables import Table, find_tables
from lsqsheet.reading.observations import Category, Choice, Column, Observations, variable_names
from lsqsheet.reading.places import area_place, left_out, quoted, rows_place, some
from lsqsheet.reading.ranges import gather

_NO_CHOICE = Choice()
_MOST_REGIONS = 20
_MOST_OFFERED = 3
_FEWEST_ROWS = 3  # A smaller block beside or below a table is taken for a summary of it.


@dataclass(frozen=True)
class Preview:
    """What a picker shows. Each column is given as an option would take it: by its header, or else by its letter."""

    headers: tuple[str, ...] = ()
    x: tuple[str, ...] = ()
    y: tuple[str, ...] = ()
    refusal: LsqError | None = None  # In place of x and y. It may be a Question.


@np.errstate(all="ignore")
def read_observations(
    grid: Grid, choice: Choice = _NO_CHOICE, formula: str = "", *, one_x: bool = False
) -> Observations:
    """`formula` is the model's text, and headers that it names are the predictors. `one_x` says it takes only one."""
    notes = list(grid.notes)
    fields, choice = find_table(grid, choice, notes)
    return Extraction(fields, assign_roles(fields, choice, formula, one_x, notes), notes).observations()


@np.errstate(all="ignore")
def preview(grid: Grid, choice: Choice = _NO_CHOICE, formula: str = "", *, one_x: bool = False) -> Preview:
    """The table's columns, and which of them `read_observations` would fit. It never raises a refusal."""
    found = Preview()
    try:
        fields, choice = find_table(grid, choice, [])
        handles = {field: handle(fields, field) for field in fields if field.content != "empty"}
        found = Preview(tuple(handles.values()))
        roles = assign_roles(fields, choice, formula, one_x, [])
        Extraction(fields, roles, []).observations()
    except LsqError as refusal:
        return replace(found, refusal=refusal.with_traceback(None))
    return replace(found, x=tuple(map(handles.__getitem__, roles.x)), y=tuple(handle(fields, each) for each in roles.y))


def find_table(grid: Grid, given: Choice, notes: list[str]) -> tuple[list[Field], Choice]:
    cells, choice = gather(grid, given)
    cells = as_told(cells, choice.missing or (), choice.notation)
    cells = replace(cells, keeps_the_rest=range(0) in choice.skip, keeps_the_values=choice.missing is not None)
    if len(cells.hidden):
        hidden = rows_place(replace(cells, rows=cells.hidden), range(len(cells.hidden)))
        notes.append(left_out(hidden, f"a filter hides {'it' if len(cells.hidden) == 1 else 'them'}"))
    if not cells.kinds.size or cells.kinds.max() < CellKind.FAULTY:
        raise _no_numbers(cells)
    names = [item for item in (*choice.x, *choice.y) if isinstance(item, str)]
    if choice is given and (turned := groups_in_rows(cells, choice.by) or along_rows(cells, names, bool(choice.x))):
        cells = turned
        notes.append("The data were read along the rows.")
    if spans := [span for span in choice.skip if span]:
        notes.append(left_out(rows_place(cells, rows := skipped(cells, spans)), "you chose to skip this"))
        cells = cells.part(np.delete(np.arange(len(cells.rows)), rows))
    parts = regions(cells)[:_MOST_REGIONS] if choice is given and len(cells.rows) else [list(range(len(cells.columns)))]
    fields = _choose_table([table for columns in parts for table in find_tables(cells, columns)], names, notes)
    notes += fields[0].table.notes
    return fields, choice


def _no_numbers(cells: Scan) -> LsqError:
    if not cells.kinds.any():
        return LsqError("There are no data: give a table with a column for x and a column for y.")
    column, row = np.argwhere(cells.kinds)[-1].tolist()
    return LsqError(
        f"There are no rows of numbers, only text such as {quoted(cells.text(column, row))}: give a table with x and "
        "y in separate columns."
    )


def _choose_table(tables: list[Table], names: list[str], notes: list[str]) -> list[Field]:
    """`names` are those given for x and y."""
    if not tables:
        raise LsqError("No row has a number for both x and y: give a table with x and y side by side.")
    found = {table: read_fields(table) for table in tables}
    if len(found) == 1:
        return found[tables[0]]
    headed = [table for table in tables if all(by_header(found[table], name) for name in names)]
    named = headed or [table for table in tables if all(find_field(found[table], name) for name in names)] or tables
    filled = {
        table: [each for each in found[table] if each.content not in ("labels", "empty", "stray")] for table in named
    }
    rivals = {table: fields for table, fields in filled.items() if len(table.rows) >= _FEWEST_ROWS and len(fields) > 1}
    if len(rivals) > 1:
        raise _which_table(rivals, bool(names))
    table = max(rivals or named, key=lambda table: len(table.rows))
    others = [area_place(other.scan, other.columns, other.rows.tolist()) for other in tables if other is not table]
    notes.append(f"The table in {table.place} was read, and not the numbers in {some(others)}.")
    return found[table]


def _which_table(rivals: dict[Table, list[Field]], named: bool) -> Question:
    """One that stands beside the others is chosen by its x, and one above or below by skipping the others' rows."""
    places, answers = [], []
    for table, fields in sorted(rivals.items(), key=lambda pair: pair[0].columns[0]):
        headers, others = (
            [str(field) for field in fields if field.header],
            [each for each in rivals if each is not table],
        )
        places.append(f"{table.place} ({', '.join(headers[:2] + ['…'] * (len(headers) > 2)) or 'no headers'})")
        beside = not named and all(set(table.columns).isdisjoint(other.columns) for other in others)
        answers.append([("x", letter_of(fields[0])) if beside else ("skip", ",".join(other.span for other in others))])
    return Question(f"There are tables in {some(places)}", *answers[:_MOST_OFFERED])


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
