"""The Working sheet: how the best line comes from the sums, with the table in columns B to H."""

from collections.abc import Iterator
from dataclasses import replace

from lsqsheet.analysis.fits import Analysis
from lsqsheet.errors import LsqError
from lsqsheet.fitting import Fit
from lsqsheet.sheets.addresses import absolute, corners
from lsqsheet.sheets.description import DefinedName, Item, Sheet
from lsqsheet.sheets.pieces.sentences import Phrase, quoted
from lsqsheet.sheets.pieces.table import DataTable, Given
from lsqsheet.sheets.pieces.working import NORMAL_EQUATIONS_ROWS, normal_equations, working_table
from lsqsheet.sheets.render.limits import check_sheet
from lsqsheet.sheets.reports import observed
from lsqsheet.sheets.reports.blocks import Block, ReportParts, Stack, sentence_block, together
from lsqsheet.sheets.reports.charts.curves import Spacing, across_data
from lsqsheet.sheets.reports.charts.figures import Figures, model_lines
from lsqsheet.sheets.reports.overtyping import FORMULA_LOST, guard
from lsqsheet.sheets.reports.shown import best_line, shown_fit
from lsqsheet.sheets.reports.status import TOO_FEW, Fault, data_faults, row_faults
from lsqsheet.sheets.reports.summary import answer
from lsqsheet.sheets.reports.summary.terms import estimates

SUMMARY = 8  # The normal equations need columns A to H.


def has_working(fit: Fit) -> bool:
    """A proposed line is shown the way to the best one. A fixed term, or weights that move, need other equations."""
    if fit.reweighted:
        return False
    return fit.is_best_line or (fit.scored and fit.line is not None and bool(fit.x.min() < fit.x.max()))


def working_sheet(analysis: Analysis, following: Sheet | None = None) -> Sheet:
    """The data are the sheet's own, or else follow those of a Residuals sheet in the same workbook."""
    if analysis.fit.reweighted:
        raise LsqError(
            "The normal equations take weights that are known beforehand; use weights in x or observed, with no robust "
            "fit or sigma x, or make a residual table."
        )
    if not has_working(analysis.fit):
        raise LsqError(
            "The working is that of a straight line in one x, with a free slope and intercept; choose the line model, "
            "or make a residual table."
        )
    best, observations = shown_fit(best_line(analysis.fit), "line", "The best line", "p_"), analysis.observations
    line = best.line
    assert line

    def head(parts: ReportParts, top: int) -> Iterator[Item]:
        title = observed.title("Working", observations)
        yield from answer.head(parts.frame, title, Phrase(at, equation.text), quoted(""), faults)
        yield from estimates(parts, top + answer.HEAD_ROWS, best)

    source = sentence_block(observed.SOURCE, " ".join(observations.notes))
    steps = Block(NORMAL_EQUATIONS_ROWS - 1, lambda parts, top: normal_equations(parts.table, line, parts.moments, top))
    stack = Stack([together(Block(answer.HEAD_ROWS + 2, head), source), steps])
    table = observed.table_of(observations, best, stack.end + 1)
    table = replace(table, x=(replace(table.x[0], totalled=True),), y=replace(table.y, totalled=True))  # The sums.
    frame = observed.frame_of(table, best.labels, summary=SUMMARY)
    faults, hint = data_faults(table), observed.LIVE_HINT + " The data here are a copy."
    no_result = row_faults(table, "DEFGH")
    if following:
        table, faults = _following(table, following)
        hint = f"The data follow those on the {following.name} sheet. Change them there."
    faults += [FORMULA_LOST, ("COUNT(p_slope,p_intercept)<2", TOO_FEW), *no_result]

    parts = observed.parts_of(table, frame)
    names = answer.variables(parts, analysis.fit)
    equation = best.live_equation(names.x, names.y)
    at = parts.hidden_cells.cell("equation", equation.text, equation.formula)
    grid = across_data(table, parts.hidden_cells, Spacing(2, False))
    chart = Figures(parts, [(best, "G")], grid).main(model_lines([best], grid, [grid.curve(best).area]))
    items = [
        *stack.items(parts, charts=1),
        *observed.around_table(parts, stack.end, hint),
        *working_table(table, line),
        *frame.placed([chart]),
    ]
    guard(parts, items)
    page = frame.page(items, stack.end, table.header, table.totals)
    sheet = Sheet("Working", (*items, *parts.hidden_cells.items()), page)
    check_sheet(sheet)
    return sheet


def _following(table: DataTable, other: Sheet) -> tuple[DataTable, list[Fault]]:
    """The table with formulas in place of its typed numbers, and the ways in which it can then part from `other`.

    Rows are matched by their places, so that sorting, inserting and deleting on either sheet cannot break a link.
    """
    typed = [name for name, (_, given) in table.sources.items() if given.typed]
    areas = {each.name: each.area for each in other.each(DefinedName)}
    theirs = {name: absolute(areas[name], other.name) for name in typed}

    def from_there(area: str) -> str:
        return f"INDEX({area},ROW()-ROW($A${table.header})+1)"

    def linked(name: str, given: Given) -> Given:
        cell = from_there(theirs[name]) if name in theirs else None
        return replace(given, formula=f'IF(ISNUMBER({cell}),{cell},"")') if cell else given

    x, y, *weights = (linked(name, given) for name, (_, given) in table.sources.items())
    top, _, bottom, _ = corners(areas["observed_x"])
    label = f'IFERROR({from_there(absolute(f"A{top}:A{bottom}", other.name))}&"","")' if table.labels else None
    table = replace(table, x=(x,), y=y, weights=weights[0] if weights else None, label=label)

    counts = "+".join(f"ABS(COUNT({name})-COUNT({theirs[name]}))" for name in typed)
    return table, [
        *data_faults(table, list(theirs.values())),
        (f"{counts}>0", f"This table has not the rows of {other.name}. To add one, insert a copy of another row."),
    ]
