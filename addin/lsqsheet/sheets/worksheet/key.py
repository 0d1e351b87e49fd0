"""The Key: the Worksheet's page, filled in, with the best line in place of the student's."""

from lsqsheet.sheets.description import Cell, Sheet
from lsqsheet.sheets.pieces.residuals import Expected, residual_table, verdict
from lsqsheet.sheets.pieces.sentences import number
from lsqsheet.sheets.reports.status import Fault
from lsqsheet.sheets.styles import LABEL, NUMBER, SENTENCE, result_format
from lsqsheet.sheets.worksheet.exercise import Exercise
from lsqsheet.sheets.worksheet.page import COLUMNS, KEY, ExercisePage, beside_line, row_results, written

BEST_FORMULAS = "SLOPE(observed_y,observed_x)", "INTERCEPT(observed_y,observed_x)"
BEST_DIGITS = 6


def key_sheet(exercise: Exercise) -> Sheet:
    best = exercise.best
    page = ExercisePage(exercise, best, "Best line")
    table, row = page.table, page.last_line_row
    halves = [
        Expected(title.replace("Best", "The best"), line.formula("B{row}"), line.at(exercise.x.values))
        for title, line, _ in page.halves()
    ]
    least = number(f"SUMPRODUCT({row_results(best, *page.points)[2]})", exercise.squares(best), BEST_DIGITS)
    estimates = best.slope, best.intercept
    style = NUMBER.showing(result_format(min(filter(None, map(abs, estimates)), default=0), 4))
    items = [
        *page.line_row(row, "Best line", [*zip(estimates, BEST_FORMULAS, strict=True)], style),
        beside_line(row, written(best, BEST_DIGITS)),
        Cell(f"A{row + 1}", "Least total", LABEL),
        (least + ", which no line can beat.").or_else("").cell(f"B{row + 1}", span=COLUMNS - 1),
        *residual_table(table, *halves),
        verdict(table, *halves).cell(f"A{table.totals + 2}", SENTENCE, COLUMNS),
    ]
    task = f"The points are {exercise.title}. A student's own line is marked on the Worksheet, by typing it in there."
    return page.sheet(KEY, "Key: which line fits best?", task, items, [_typed_over(page)])


def _typed_over(page: ExercisePage) -> Fault:
    """The best line, each column of results and each total, against the same worked straight from the points."""
    table = page.table
    checks = [f"{name}={formula}" for name, formula in zip(page.exercise.best.names, BEST_FORMULAS, strict=True)]
    checks += [f"{table.total('C')}=SUM(observed_y)", f"B{table.totals}=SUM(observed_x)"]
    for _, line, columns in page.halves():
        for column, result in zip(columns, row_results(line, *page.points), strict=True):
            cells = f"{column}{table.first}:{column}{table.last}"
            checks.append(f"SUMPRODUCT(({cells}-{result})^2)<=1E-20*SUMSQ(observed_y,{cells})")
            checks.append(f"{table.total(column)}=SUM({cells})")
    return f"({')*('.join(checks)})=0", "An answer has been typed over. Undo that."
