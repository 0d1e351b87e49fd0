"""The Working sheet: how the best line comes from the sums, with the table in columns B to H."""

from lsqsheet.analysis.fits import Analysis
from lsqsheet.errors import LsqError
from lsqsheet.fitting import Fit
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Height, Sheet
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.line import moments
from lsqsheet.sheets.pieces.working import NORMAL_EQUATIONS_ROWS, normal_equations, working_table
from lsqsheet.sheets.render.limits import check_sheet
from lsqsheet.sheets.reports import observed
from lsqsheet.sheets.reports.blocks import ReportParts
from lsqsheet.sheets.reports.charts import report_charts
from lsqsheet.sheets.reports.curves import curves
from lsqsheet.sheets.reports.record import Record
from lsqsheet.sheets.reports.shown import best_line, shown_fit
from lsqsheet.sheets.reports.status import TOO_FEW, data_faults, row_fault, status
from lsqsheet.sheets.reports.terms import estimates

EQUATION, TERMS, STATUS = 4, 5, 7


def has_working(fit: Fit) -> bool:
    """A proposed line is shown the way to the best one. A line with a term held still has other equations."""
    return fit.is_best_line or (fit.scored and fit.line is not None and bool(fit.x.min() < fit.x.max()))


def working_sheet(analysis: Analysis) -> Sheet:
    if not has_working(analysis.fit):
        raise LsqError(
            "The working is that of a straight line in one x, with a free slope and intercept; choose the line model, "
            "or make a residual table."
        )
    best = shown_fit(best_line(analysis.fit), "line", "The best line", "p_")
    assert best.line
    source = " ".join(analysis.observations.notes)
    top = STATUS + bool(source) + 2
    table = observed.table_of(analysis.observations, best.fit, top + NORMAL_EQUATIONS_ROWS)
    last_column = 10 if table.weights else 8
    hidden_cells = HiddenCells(last_column + 3, max(table.totals, observed.ONE_PAGE) + 3)
    parts = ReportParts(table, hidden_cells, Record(hidden_cells), moments(table, hidden_cells))
    faults = [*data_faults(table), ("COUNT(p_slope,p_intercept)<2", TOO_FEW), row_fault(table, "DEH")]
    items = [
        *observed.heading("Working", analysis.observations, observed.LIVE_HINT + " The data here are a copy."),
        *observed.sentence(EQUATION, best.title, best.live_equation(), span=7),
        *estimates(parts, TERMS, best, "AB"),
        *status(STATUS, faults, span=7),
        *(observed.sentence(STATUS + 1, observed.SOURCE, source, span=7) if source else ()),
        *(Height(row, observed.GAP) for row in (top - 1, table.last + 1)),
        *normal_equations(table, best.line, parts.moments, top),
        *working_table(table, best.line),
        *observed.widths(table, last_column),
    ]
    chart_column = letter(last_column + 2)
    places, _ = observed.chart_places(items, chart_column)
    items += report_charts(table, [best], curves(table, [best], hidden_cells), hidden_cells, places[:1], [("F", "G")])
    sheet = Sheet("Working", (*items, *hidden_cells.items()), observed.page(table, chart_column, table.totals))
    check_sheet(sheet)
    return sheet
