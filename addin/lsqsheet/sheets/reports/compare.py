"""The Compare sheet: the models ranked, with the leaders drawn through the data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from lsqsheet.analysis.fits import Comparison
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, Height, Highlight, Item, Sheet
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.table import (
    COLUMN_WIDTH,
    DataTable,
    computed_column,
    given_columns,
    header_height,
    row_points,
)
from lsqsheet.sheets.render.limits import check_sheet
from lsqsheet.sheets.reports import observed
from lsqsheet.sheets.reports.charts import report_charts
from lsqsheet.sheets.reports.curves import curves
from lsqsheet.sheets.reports.record import Record, same_data
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.reports.status import chart_faults, data_faults, row_fault, status
from lsqsheet.sheets.styles import HEADER, HEADING, NUMBER, SENTENCE, STALE, lines_needed, result_format

STATUS, RANKING = 4, 6
COLUMNS = (("D", "G"), ("E", "H"), ("F", "I"))  # Each leader's expected values and residuals.
HINT = "Best first. AICc weighs fit against the number of terms; the share is each model's part of the evidence."
CHANGED = "The data no longer match the ranking. Select the data in this table and compare the models again."


def compare_sheet(comparison: Comparison) -> Sheet:
    leaders = [
        ShownFit(fit, "stored", fit.model.name, f"p{rank}_")
        for rank, fit in enumerate(comparison.fits[: len(COLUMNS)], 1)
    ]
    notes, last_rank = " ".join(comparison.notes), RANKING + len(comparison.fits)
    titles_row = last_rank + (4 if notes else 2)
    table = observed.table_of(comparison.observations, leaders[0].fit, titles_row + 1)
    last_column = len(table.x) + (9 if table.weights else 8)
    hidden_cells = HiddenCells(last_column + 3, max(table.totals, observed.ONE_PAGE) + 3)
    for leader in leaders:
        for term, value in leader.estimates.items():
            hidden_cells.named(leader.names[term], value)
    current = hidden_cells.named("up_to_date", 1, f"IFERROR({same_data(table, Record(hidden_cells), hidden_cells)},0)")
    faults = [*data_faults(table), ("up_to_date=0", CHANGED), row_fault(table, "G"), *chart_faults(table, hidden_cells)]
    items = [
        *observed.heading("Compare", comparison.observations, HINT),
        *status(STATUS, faults),
        *_ranking(comparison),
        Highlight(f"A{RANKING + 1}:I{last_rank}", f"{current}=0", STALE),
        *(observed.sentence(last_rank + 2, "Notes", notes) if notes else ()),
        *(Height(row, observed.GAP) for row in sorted({RANKING - 1, last_rank + 1, titles_row - 1, table.last + 1})),
        *_table(table, leaders),
        *observed.widths(table, last_column),
    ]
    chart_column = letter(last_column + 2)
    places, chart_bottom = observed.chart_places(items, chart_column)
    drawn = curves(table, leaders, hidden_cells) if len(table.x) == 1 else []
    items += report_charts(table, leaders, drawn, hidden_cells, places, COLUMNS)
    page = observed.page(table, chart_column, max(table.totals, chart_bottom))
    sheet = Sheet("Compare", (*items, *hidden_cells.items()), page)
    check_sheet(sheet)
    return sheet


def _ranking(comparison: Comparison) -> Iterator[Item]:
    yield Cell(f"A{RANKING}", "model", HEADER.aligned("left"))
    yield Cell(f"B{RANKING}", "equation", HEADER.aligned("left"), span=4)
    labels = ("terms", "RSS", "AICc", "share")
    yield from (Cell(f"{column}{RANKING}", label, HEADER) for column, label in zip("FGHI", labels, strict=True))
    for row, (fit, share) in enumerate(zip(comparison.fits, comparison.shares, strict=True), RANKING + 1):
        yield Cell(f"A{row}", fit.model.name, replace(SENTENCE, bold=row <= RANKING + len(COLUMNS)))
        yield Cell(f"B{row}", fit.equation, SENTENCE, span=4)
        figures = ((fit.n - fit.df, "0"), (fit.rss, result_format(fit.rss)), (fit.aicc, "#,##0.0"), (share, "0.0%"))
        for column, (value, number_format) in zip("FGHI", figures, strict=True):
            yield Cell(f"{column}{row}", value, NUMBER.showing(number_format))
        lines = lines_needed(fit.model.name, observed.LABEL_WIDTH), lines_needed(fit.equation, 4.1 * COLUMN_WIDTH)
        yield Height(row, row_points(max(lines)))


def _table(table: DataTable, leaders: Sequence[ShownFit]) -> Iterator[Item]:
    yield from given_columns(table)
    yield header_height(table, [leader.title for leader in leaders])
    for column, title in (("D", "expected"), ("G", "observed − expected")):
        yield Cell(f"{table.column(column)}{table.header - 1}", title, HEADING.aligned("center"), span=3)
    for leader, (expected, residual) in zip(leaders, COLUMNS, strict=False):
        fit = leader.fit
        formulas = leader.expected(table).formula, f"{table.cell('C')}-{table.cell(expected)}"
        formats = result_format(table.y.values), result_format(leaders[0].fit.residuals, 4)
        for column, formula, values, shown in zip(
            (expected, residual), formulas, (fit.fitted, fit.residuals), formats, strict=True
        ):
            yield from computed_column(table, column, leader.title, formula, values, shown)
    for column in chain(*COLUMNS[len(leaders) :]):
        yield Cell(f"{table.column(column)}{table.header}", style=HEADER)
