"""The best line against a line of the user's own, and the working that finds it."""

from collections.abc import Iterator

from lsqsheet.sheets.description import Cell, Height, Item, Sheet
from lsqsheet.sheets.pieces.line import Line, Moments
from lsqsheet.sheets.pieces.residuals import Expected, residual_table, verdict
from lsqsheet.sheets.pieces.working import NORMAL_EQUATIONS_ROWS, normal_equations, working_table
from lsqsheet.sheets.styles import HINT, LABEL, SENTENCE
from lsqsheet.sheets.templates import listing, predictions, summary
from lsqsheet.sheets.templates.charts import rival_charts
from lsqsheet.sheets.templates.data.inputs import example_sheets
from lsqsheet.sheets.templates.fits.line import end_mean, line_inverse, line_leverage, steps_to_best_line
from lsqsheet.sheets.templates.overtyping import guard_formulas
from lsqsheet.sheets.templates.steps import Steps, blank_unless_fitted, when_fitted

BEST, YOURS = Line(), Line(names=("your_slope", "your_intercept"))
YOURS_IS_TYPED = f"COUNT({','.join(YOURS.names)})=2"
TERMS = (
    summary.TermRow('"slope"', ("p_slope",), "line_slope", "scatter/SQRT(spread_x)"),
    summary.TermRow('"intercept"', ("p_intercept",), "line_intercept", f"scatter*SQRT({line_leverage('0')})"),
)
EQUATION = summary.equation_text(BEST.equation)


def _y_margin(x: str) -> str:
    return f"t_critical*scatter*SQRT(1+{line_leverage(x)})"


PREDICTOR = predictions.Predictor(
    height=lambda x: f"mean_y+line_slope*({x}-mean_x)",
    inverse=line_inverse,
    y_margin=_y_margin,
    x_limit=lambda row, side: f"G{row}{side:+}*{_y_margin(f'G{row}')}/ABS(line_slope)",
)


def line_sheets(rows: int) -> list[Sheet]:
    steps = steps_to_best_line(rows, "line_rss", parameters="2")
    residuals, working, (data, sample) = _residuals(steps), _working(steps), example_sheets("textbook", rows)
    predict = predictions.predict_sheet(predictions.both_ways(PREDICTOR, xs=[20], ys=[10]))
    guard_formulas(steps, [residuals, working, predict])
    return [residuals, data, working, predict, steps.finish(["line_intercept", "line_rss"]), sample]


def _residuals(steps: Steps) -> Sheet:
    table = listing.points_table(steps, top=14)
    best = Expected("The best line", BEST.formula("B{row}"), number_format="General", inputs=BEST.names)
    yours = Expected("Your line", YOURS.formula("B{row}"), number_format="General", inputs=YOURS.names)
    models = {best.title: BEST.formula, yours.title: _your_height}
    asking = '"Type a number for the slope and one for the intercept."'
    better = f"IF({YOURS_IS_TYPED},{verdict(table, best, yours).formula},{asking})"
    items = [
        *summary.heading("Which line fits best?", summary.PASTING, EQUATION),
        *_your_line(),
        *summary.terms_table(TERMS),
        *summary.statistics("line_rss", {}),
        Cell("A12", "Verdict", LABEL),
        Cell("B12", style=SENTENCE, formula=when_fitted(better), span=8),
        Height(13, 3),
        *listing.totals_first(table, residual_table(table, best, yours)),
        *listing.residual_formats(table, "DEF"),
        *listing.residual_formats(table, "GHI"),
        *rival_charts(steps, "The points and both lines", models),
    ]
    return listing.table_sheet("Residuals", items, table.first, steps.rows, listing.RESULT_COLUMNS)


def _your_height(x: str) -> str:
    return f"IF({YOURS_IS_TYPED},{YOURS.formula(x)},NA())"


def _your_line() -> Iterator[Item]:
    """Until it is typed over, it runs through the points of least and greatest x."""
    first, last = end_mean("least"), end_mean("greatest")
    starts = f"({last}-{first})/x_span", f"{first}-your_slope*x_least"
    for column, label, name, start in zip("BD", ("Your slope", "intercept"), YOURS.names, starts, strict=True):
        yield from summary.setting(column, label, name, None, formula=when_fitted(start))
        yield from summary.readable(f"{column}{summary.SETTINGS_ROW}")
    yield Cell(f"E{summary.SETTINGS_ROW}", "  Type over these, and try to beat the best line.", HINT)


def _working(steps: Steps) -> Sheet:
    table = listing.points_table(steps, top=5 + NORMAL_EQUATIONS_ROWS)
    items = [
        *summary.title("Finding the best line", "The table's totals fill two equations, which the best line solves."),
        *summary.status_line(3, "fit_status", span=7),
        Height(4, 6),
        *map(blank_unless_fitted, normal_equations(table, BEST, Moments(0, 0, 0), 5)),
        *listing.totals_first(table, working_table(table, BEST, "General", BEST.names)),
        *listing.residual_formats(table, "FGH"),
    ]
    return listing.table_sheet("Working", items, table.first, steps.rows, [13.5] * 5, charts=False)
