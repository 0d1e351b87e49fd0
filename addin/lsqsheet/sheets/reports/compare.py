"""The Compare sheet: the models ranked, with the leaders drawn through the data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from lsqsheet.analysis.fits import Comparison
from lsqsheet.sheets.description import Cell, Height, Item, Sheet
from lsqsheet.sheets.pieces.sentences import Phrase
from lsqsheet.sheets.pieces.table import DataTable, computed_column, given_columns, header_height, row_points
from lsqsheet.sheets.render.limits import check_sheet
from lsqsheet.sheets.reports import observed
from lsqsheet.sheets.reports.blocks import Block, ReportParts, Stack, block_header, sentence, sentence_block, together
from lsqsheet.sheets.reports.charts.curves import across_data, spacing_for
from lsqsheet.sheets.reports.charts.figures import Figures, model_lines
from lsqsheet.sheets.reports.overtyping import FORMULA_LOST, RESULT_LOST, guard
from lsqsheet.sheets.reports.record import same_data
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.reports.status import chart_faults, data_faults, row_faults
from lsqsheet.sheets.reports.summary import answer
from lsqsheet.sheets.styles import HEADER, HEADING, NUMBER, SENTENCE, lines_needed, result_format

COLUMNS = (("D", "G"), ("E", "H"), ("F", "I"))  # Each leader's expected values and residuals.
METHOD = "Best first. AICc weighs fit against the number of terms; the share is each model's part of the evidence."
HINT = "Yellow cells are the data that were ranked. If you change them, compare the models again."
CHANGED = "The data no longer match the ranking. Select the data in this table and compare the models again."


def compare_sheet(comparison: Comparison) -> Sheet:
    fits = comparison.fits
    leaders = [
        ShownFit(fit, "stored", fit.model.name, f"p{rank}_", fit) for rank, fit in enumerate(fits[: len(COLUMNS)], 1)
    ]
    head, ranking = (
        Block(answer.HEAD_ROWS, partial(_head, comparison)),
        Block(1 + len(fits), partial(_ranking, comparison)),
    )
    remarks = together(sentence_block("Ranking", METHOD), sentence_block("Notes", " ".join(comparison.notes)))
    stack = Stack([together(head, ranking), remarks, Block(1 + len(fits), partial(_equations, comparison))])
    table = observed.table_of(comparison.observations, leaders[0], stack.end + 2)
    parts = observed.parts_of(table, observed.frame_of(table, [fit.model.name for fit in fits]))
    for leader in leaders:
        for term, value in leader.estimates.items():
            parts.hidden_cells.named(leader.names[term], value)
    parts.record.name_up_to_date([same_data(table, parts.record, parts.hidden_cells)])

    x = table.x[0].values
    grid = across_data(table, parts.hidden_cells, spacing_for(x, leaders)) if len(table.x) == 1 else None
    figures = Figures(parts, [(leader, at) for leader, (_, at) in zip(leaders, COLUMNS, strict=False)], grid)
    lines = model_lines(leaders, grid, [grid.curve(each).area for each in leaders]) if grid else [figures.diagonal()]
    items = [
        *stack.items(parts, charts=2),
        *observed.around_table(parts, stack.end, HINT),
        *_table(table, leaders),
        *parts.frame.placed([figures.main(lines), figures.residuals()]),
    ]
    guard(parts, items)
    page = parts.frame.page(items, stack.end, table.header, table.totals)
    sheet = Sheet("Compare", (*items, *parts.hidden_cells.items()), page)
    check_sheet(sheet)
    return sheet


def _head(comparison: Comparison, parts: ReportParts, top: int) -> Iterator[Item]:
    table, best, observations = parts.table, comparison.fits[0], comparison.observations
    lines = (
        f"Best: {best.model.name}, with {comparison.shares[0]:.0%} of the evidence",
        answer.stored_equation(best),
    )
    first, second = (Phrase(parts.hidden_cells.cell("answer", text), text) for text in lines)
    results = "".join(chain(*COLUMNS[: len(comparison.fits)]))
    faults = [*data_faults(table), FORMULA_LOST, ("up_to_date=0", CHANGED), *row_faults(table, results), RESULT_LOST]
    faults += chart_faults(table, parts.hidden_cells)
    yield from answer.head(parts.frame, observed.title("Compare", observations), first, second, faults)
    yield parts.struck_when_stale(f"A{top + 1}:A{top + 2}")


def _ranking(comparison: Comparison, parts: ReportParts, top: int) -> Iterator[Item]:
    yield from block_header(parts.frame, top, "model", ["terms", "RSS", "residual SD", "AICc", "ΔAICc", "share"])
    for row, (fit, share) in enumerate(zip(comparison.fits, comparison.shares, strict=True), top + 1):
        yield Cell(f"A{row}", fit.model.name, replace(SENTENCE, bold=row <= top + len(COLUMNS)))
        figures = (
            (fit.n - fit.df, "0"),
            *((value, result_format(value)) for value in (fit.rss, fit.residual_sd)),
            *((value, "#,##0.0") for value in (fit.aicc, fit.aicc - comparison.fits[0].aicc)),
            (share, "0.0%"),
        )
        for column, (value, number_format) in zip("BCDEFG", figures, strict=True):
            yield parts.record.result(f"rank {row - top}", f"{column}{row}", value, NUMBER.showing(number_format))
        yield Height(row, row_points(lines_needed(fit.model.name, parts.frame.widths[0])))
    yield parts.struck_when_stale(f"A{top + 1}:G{top + len(comparison.fits)}")


def _equations(comparison: Comparison, parts: ReportParts, top: int) -> Iterator[Item]:
    yield from block_header(parts.frame, top, "Equations", [])
    for row, fit in enumerate(comparison.fits, top + 1):
        yield from sentence(parts.frame, row, fit.model.name, fit.equation)
    yield parts.struck_when_stale(f"B{top + 1}:B{top + len(comparison.fits)}")


def _table(table: DataTable, leaders: Sequence[ShownFit]) -> Iterator[Item]:
    yield from given_columns(table)
    yield header_height(table, [leader.title for leader in leaders])
    for column, title in (("D", "expected"), ("G", "observed − expected")):
        yield Cell(f"{table.column(column)}{table.header - 1}", title, HEADING.aligned("center"), span=3)
    for leader, columns in zip(leaders, COLUMNS, strict=False):
        fit = leader.fit
        formulas = leader.expected(table).formula, f"{table.cell('C')}-{table.cell(columns[0])}"
        formats = result_format(table.y.values), result_format(leaders[0].fit.residuals, 4)
        for column, formula, values, shown in zip(columns, formulas, (fit.fitted, fit.residuals), formats, strict=True):
            yield from computed_column(table, column, leader.title, formula, values, shown)
    for column in chain(*COLUMNS[len(leaders) :]):
        yield Cell(f"{table.column(column)}{table.header}", style=HEADER)
