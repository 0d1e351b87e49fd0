"""The one reader: a grid of cells becomes observations, or is refused with the place and the cause."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from lsqsheet.arrays import Flags
from lsqsheet.errors import MOST_LISTED, LsqError, Question, left_out, quoted, some
from lsqsheet.grid import Grid
from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.cells.scan import Scan
from lsqsheet.reading.columns.fields import Fields, by_header, find_field, read_fields
from lsqsheet.reading.columns.roles import Roles
from lsqsheet.reading.extraction import Extraction
from lsqsheet.reading.given import gather, skipped
from lsqsheet.reading.layout.regions import along_rows, regions
from lsqsheet.reading.layout.tables import Table, find_tables
from lsqsheet.reading.layout.totals import ask_about_late_rows, summaries
from lsqsheet.reading.observations import Choice, Observations

_MOST_REGIONS = 20
_MOST_SUMMED = 12  # So many columns show whether a row is a summary.
_IDLE = ("labels", "empty", "stray")
_FEWEST_ROWS = 3  # A smaller block beside or below a table is taken for a summary of it.


@np.errstate(all="ignore")
def read_observations(grid: Grid, choice: Choice, formula: str = "", one_x: bool = False) -> Observations:
    """`formula` is the model's text, and headers that it names are the predictors. `one_x` says it takes only one."""
    notes = list(grid.notes)
    fields, choice = find_table(grid, choice, notes)
    return Extraction(fields, Roles(fields, choice, formula, one_x, notes), notes).observations()


def find_table(grid: Grid, given: Choice, notes: list[str]) -> tuple[Fields, Choice]:
    cells, choice = gather(grid, given)
    if cells.grid.hidden and (hidden := np.isin(cells.rows, list(cells.grid.hidden))).any():
        cells = _without(cells, hidden, f"a filter hides {'it' if hidden.sum() == 1 else 'them'}", notes)
    if not cells.kinds.size or cells.kinds.max() < CellKind.FAULTY:
        raise _no_numbers(cells)
    names = [item for item in (*choice.x, *choice.y) if isinstance(item, str)]
    if choice is given and (turned := along_rows(cells, choice)):
        cells = turned
        notes.append("The data were read along the rows.")
    if spans := [span for span in choice.skip if span]:
        cells = _without(cells, skipped(cells, spans), "you chose to skip this", notes)
    parts = regions(cells)[:_MOST_REGIONS] if choice is given and len(cells.rows) else [list(range(len(cells.columns)))]
    fields = _choose_table([table for columns in parts for table in find_tables(cells, columns)], names, notes)
    notes += fields[0].table.notes
    return _without_summaries(fields, notes), choice


def _without_summaries(fields: Fields, notes: list[str]) -> Fields:
    table, cells = fields[0].table, fields[0].scan.part(fields[0].span)
    numeric = [field for field in fields if field.content in ("numbers", "counter")][:_MOST_SUMMED] or fields[:1]
    results = {field.column - 1 for field in fields if field.content == "stray"}  # A word there labels no row.
    found = summaries(cells, sorted(set(table.columns) - results or table.columns), [each.settled for each in numeric])
    if found.any() or len(table.summaries):
        ask_about_late_rows(table.scan, rows := np.union1d(table.summaries, table.rows[found]), table.rows[~found])
        notes.append(left_out(table.scan.rows_place(rows), "totals and other summaries are not data"))
    return read_fields(replace(table, rows=table.rows[~found])) if found.any() else fields


def _without(cells: Scan, rows: Flags, reason: str, notes: list[str]) -> Scan:
    notes.append(left_out(cells.rows_place(rows.nonzero()[0]), reason))
    return cells.part(~rows)


def _no_numbers(cells: Scan) -> LsqError:
    if not cells.kinds.any():
        return LsqError("There are no data: give a table with a column for x and a column for y.")
    column, row = np.argwhere(cells.kinds)[-1].tolist()
    problem = f"There are no rows of numbers, only text such as {quoted(cells.text(column, row))}"
    return LsqError(f"{problem}: give a table with x and y in separate columns.")


def _choose_table(tables: list[Table], names: list[str], notes: list[str]) -> Fields:
    """`names` are those given for x and y."""
    if not tables:
        raise LsqError("No row has a number for both x and y: give a table with x and y side by side.")
    found = {table: read_fields(table) for table in tables}
    if len(found) == 1:
        return found[tables[0]]
    filled = {table: [each for each in found[table] if each.content not in _IDLE] for table in tables}
    headed = [table for table in tables if all(by_header(found[table], name) for name in names)]
    named = headed or [table for table in tables if all(find_field(found[table], name) for name in names)] or tables
    rivals = [table for table in named if len(table.rows) >= _FEWEST_ROWS and len(filled[table]) > 1]
    table = max(rivals or named, key=lambda table: len(table.rows))
    first = (rivals or named)[0]  # However few, rows under the same header or under none may go on from it.
    parts = [each for each in tables[tables.index(first) :] if _goes_on(filled[first], filled[each])]
    if len(rivals := [each for each in tables if each in rivals + parts]) > 1:
        raise _which_table({each: filled[each] for each in rivals}, named=bool(names), continued=rivals == parts)
    others = [other.scan.area_place(other.columns, other.rows.tolist()) for other in tables if other is not table]
    notes.append(f"The table in {table.place} was read, and not the numbers in {some(others)}.")
    return found[table]


def _goes_on(above: Fields, below: Fields) -> bool:
    same_columns = len(above) > 1 and [field.column for field in above] == [field.column for field in below]
    return same_columns and all(b.header in ("", a.header) for a, b in zip(above, below, strict=True))


def _which_table(rivals: dict[Table, Fields], *, named: bool, continued: bool) -> Question:
    """One that stands beside the others is chosen by its x, and one above or below by skipping the others' rows."""
    places, answers, last = [], [], {each: each.scan.row_number(each.rows[-1]) for each in rivals}
    for table, fields in sorted(rivals.items(), key=lambda pair: pair[0].columns[0]):
        headers = [str(field) for field in fields if field.header]
        places.append(f"{table.place} ({', '.join(headers[:2] + ['…'] * (len(headers) > 2)) or 'no headers'})")
        others = [each for each in rivals if each is not table]
        beside = not named and all(set(table.columns).isdisjoint(other.columns) for other in others)
        tops = [each.rows[0] if table.heading.row is None else each.top for each in others]  # It may share a header.
        spans = (f"{each.scan.row_number(top)}-{last[each]}" for each, top in zip(others, tops, strict=True))
        answers.append([("x", fields[0].letter) if beside else ("skip", ",".join(spans))])
    between = (f"{last[above] + 1}-{below.scan.row_number(below.rows[0]) - 1}" for above, below in pairwise(rivals))
    together = [[("skip", ",".join(between))]] if continued else []
    return Question(f"There are tables in {some(places)}", *answers[:MOST_LISTED], *together)
