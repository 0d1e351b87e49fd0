"""The table of observations that all reports share: the data, what weights them, and the frame around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lsqsheet.analysis.new_values import names_unit
from lsqsheet.errors import listed
from lsqsheet.fitting.models.model import Model
from lsqsheet.reading.observations import Column, Observations
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, Height, Item
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.line import moments
from lsqsheet.sheets.pieces.table import LONG_TABLE, DataTable, Given, row_points
from lsqsheet.sheets.reports.blocks import LETTERS_PER_DIGIT, ReportParts
from lsqsheet.sheets.reports.charts.axes import is_dilution_series
from lsqsheet.sheets.reports.frame import GAP, NUMBER_WIDTH, Frame, label_width
from lsqsheet.sheets.reports.record import Record
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.reports.weights import weight_columns
from lsqsheet.sheets.styles import DATE_FORMATS, QUIET, data_format, lines_needed

SOURCE = "In the source"  # The reader's notes count the source's rows, which are not those of the sheet.
LIVE_HINT = "Yellow cells are yours to change, and the rest follows. Clear a cell to leave its row out."
REFIT_HINT = (
    "Yellow cells are yours to change. After changing the data, press Refit. Clear a cell to leave its row out."
)
WEIGHT_WIDTH, TIMESTAMP_WIDTH = 11, 19
LABELS_SOUGHT = 100
SPARE_ROWS = 30  # Between the table and the hidden cells beneath it, for the reader's own use.


def table_of(observations: Observations, shown: ShownFit, header: int) -> DataTable:
    fit, x = shown.fit, predictors(observations, shown.fit.model)
    expected = shown.formula([f"{letter(2 + index)}{{row}}" for index in range(len(x))])
    columns = weight_columns(observations, fit, expected, given)
    return DataTable(
        header,
        fit.n,
        x,
        given(observations.y),
        columns.weights,
        columns.sigma,
        labels=labels(observations),
        others=columns.others,
        long=fit.n > LONG_TABLE,
    )


def predictors(observations: Observations, model: Model) -> tuple[Given, ...]:
    x = tuple(map(given, observations.x))
    doses = len(x) == 1 and (model.dose or is_dilution_series(x[0].values, x[0].name))
    return (replace(x[0], totalled=False),) if doses else x


def labels(observations: Observations) -> list[str]:
    """What the source calls each point, or nothing if it calls none of the first few anything."""
    rows = range(len(observations.y.values))
    if not any(map(observations.label, rows[:LABELS_SOUGHT])):
        return []
    return [observations.label(index) or f"row {index + 1}" for index in rows]


def name_of_point(observations: Observations, index: int) -> str:
    """By what column A has, for a note."""
    label = observations.label(index) or f"row {index + 1}"
    return label if re.fullmatch(r"row \d+", label) else f"the row labelled {label}"


def given(column: Column) -> Given:
    name = column.name if not column.unit or names_unit(column.name, column.unit) else f"{column.name} ({column.unit})"
    return Given(name, column.values, data_format(column.values, column.kind), totalled=column.kind == "number")


def title(kind: str, observations: Observations) -> str:
    names = [column.name for column in observations.x]
    against = names[0] if len(names) == 1 else f"{len(names)} predictors"
    dated = [column.name for column in observations.x if column.kind != "number"]
    return f"{kind}: {observations.y.name} against {against}" + (f", with {listed(dated)} in days" if dated else "")


def frame_of(table: DataTable, terms: Sequence[str], more: Sequence[float] = (), summary: int = 7) -> Frame:
    """`terms` are what else column A must hold, and `more` the widths of further columns that need not be printed."""
    widths = [label_width([*terms, *table.labels[:LABELS_SOUGHT]]), *[NUMBER_WIDTH] * (len(table.x) + 7)]
    widths += [WEIGHT_WIDTH] * (table.last_column - len(widths))
    stamps = [table.column("D"), table.column("G")] * (table.y.number_format == DATE_FORMATS["datetime"])
    stamps += [at for at, column in table.sources.values() if column.number_format == DATE_FORMATS["datetime"]]
    widths = [TIMESTAMP_WIDTH if letter(number) in stamps else width for number, width in enumerate(widths, 1)]
    return Frame((*widths, *more), summary, len(more))


def parts_of(table: DataTable, frame: Frame) -> ReportParts:
    hidden_cells = HiddenCells(frame.first_hidden, table.totals + SPARE_ROWS)
    return ReportParts(table, frame, hidden_cells, Record(hidden_cells), moments(table, hidden_cells))


def around_table(parts: ReportParts, row: int, hint: str) -> Iterator[Item]:
    """The columns' widths, the hint in `row` above the table, and the heights of its rows where they are not usual."""
    table, frame = parts.table, parts.frame
    yield from frame.columns()
    yield Cell(f"A{row}", hint, QUIET)
    yield Height(table.last + 1, GAP)
    room = frame.widths[0] * LETTERS_PER_DIGIT
    for number, label in enumerate(() if table.long else table.labels, table.first):
        if len(label) > room:
            yield Height(number, row_points(lines_needed(label, room)))
