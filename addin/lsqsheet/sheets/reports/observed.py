"""The start that all reports share: the table of observations, the title and the page."""

from collections.abc import Iterator, Sequence

from lsqsheet.expression import cell_formula
from lsqsheet.fitting import Fit
from lsqsheet.reading.cells.numbers import names_unit
from lsqsheet.reading.observations import Column, Observations
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, Height, Item, Page, Width
from lsqsheet.sheets.pieces.sentences import Phrase
from lsqsheet.sheets.pieces.table import COLUMN_WIDTH, DataTable, Given, row_points
from lsqsheet.sheets.styles import DATE_FORMATS, HINT, LABEL, SENTENCE, TITLE, data_format, lines_needed

LABEL_WIDTH = 18
CHART_WIDTH = 75
GAP = 7  # The height of a row between two blocks.
CHART_ROWS = (19, 14)  # Rows of the usual height that each chart covers.
ONE_PAGE = 60  # Up to this many rows are printed on a single page.
LONGEST_TITLE = 72  # A longer one would run under the charts.
SOURCE = "In the source"  # The reader's notes count the source's rows, which are not those of the sheet.
LIVE_HINT = "Yellow cells are yours to change, and the rest follows. Clear a cell to leave its row out."


def table_of(observations: Observations, fit: Fit, header: int) -> DataTable:
    weights = None
    if observations.sigma:
        weights = _given(observations.sigma)
    elif isinstance(observations.weights, Column):
        weights = _given(observations.weights)
    elif fit.weight_formula is not None and fit.weights is not None:
        cells = {name: f"{letter(2 + index)}{{row}}" for index, name in enumerate((*fit.model.predictors, "y"))}
        complete = f"COUNT(B{{row}}:{cells['y']})={len(cells)}"
        cells["observed"] = cells["y"]
        formula = f'IF({complete},{cell_formula(fit.weight_formula, cells)},"")'
        weights = Given(f"weight, {observations.weights}", fit.weights, data_format(fit.weights), formula)
    x = tuple(map(_given, observations.x))
    return DataTable(
        header, len(observations.y.values), x, _given(observations.y), weights, observations.sigma is not None
    )


def heading(title: str, observations: Observations, hint: str) -> Iterator[Item]:
    names = [column.name for column in observations.x]
    against = names[0] if len(names) == 1 else f"{len(names)} predictors"
    full = f"{title}: {observations.y.name} against {against}"
    yield Cell("A1", full if len(full) <= LONGEST_TITLE else title, TITLE)
    yield Cell("A2", hint, HINT)
    yield from (Height(1, 24), Height(3, GAP))


def sentence(row: int, label: str, text: str | Phrase, least_lines: int = 1, span: int = 8) -> Iterator[Item]:
    """A label in column A, and text from B on, in a row tall enough for it."""
    yield text.cell(f"B{row}", span=span) if isinstance(text, Phrase) else Cell(f"B{row}", text, SENTENCE, span=span)
    yield from labelled(row, label, text.text if isinstance(text, Phrase) else text, least_lines, span)


def labelled(row: int, label: str, text: str, least_lines: int = 1, span: int = 8) -> Iterator[Item]:
    yield Cell(f"A{row}", label, LABEL)
    yield Height(row, row_points(max(least_lines, lines_needed(text, span * (COLUMN_WIDTH + 1)))))


def widths(table: DataTable, last: int) -> Iterator[Item]:
    """Column A, the table up to column `last`, a gutter, and one wide column for the charts."""
    stamps = {at for at, given in table.sources.values() if given.number_format == DATE_FORMATS["datetime"]}
    if table.column("C") in stamps or (stamps and len(table.x) == 1):
        stamps.update("B", map(table.column, "CDE"))  # Answers and their limits are shown there.
    yield Width("A", LABEL_WIDTH)
    yield from (Width(at, 19 if at in stamps else COLUMN_WIDTH) for at in map(letter, range(2, last + 1)))
    yield from (Width(letter(last + 1), 2), Width(letter(last + 2), CHART_WIDTH))


def chart_places(items: Sequence[Item], column: str) -> tuple[list[str], int]:
    """Where two charts start so that they do not overlap, whatever the rows' heights; and the last row they cover."""
    heights = {item.row: item.points for item in items if isinstance(item, Height)}
    row, starts = 1, []
    for rows in CHART_ROWS:
        starts.append(f"{column}{row}")
        covered = 0.0
        while covered < 15 * rows - 5:
            covered += heights.get(row, 15)
            row += 1
    return starts, row


def page(table: DataTable, right: str, bottom: int) -> Page:
    short = bottom <= ONE_PAGE
    return Page(f"A1:{right}{bottom}", one_page=short, repeated_row=None if short else table.header)


def _given(column: Column) -> Given:
    name = column.name if not column.unit or names_unit(column.name, column.unit) else f"{column.name} ({column.unit})"
    return Given(name, column.values, data_format(column.values, column.kind))
