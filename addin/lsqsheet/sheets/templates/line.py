"""The best line against a line of the user's own, and the working that finds it."""

from collections.abc import Iterator

from lsqsheet.sheets.description import Cell, DefinedName, Height, Item, Sheet
from lsqsheet.sheets.pieces.line import Line, Moments
from lsqsheet.sheets.pieces.residuals import Expected, residual_table, verdict
from lsqsheet.sheets.pieces.working import NORMAL_EQUATIONS_ROWS, normal_equations, working_table
from lsqsheet.sheets.styles import HEADING, HINT, INPUT, LABEL, SENTENCE, SUBHEADER, TITLE
from lsqsheet.sheets.templates import listing, summary
from lsqsheet.sheets.templates.charts import rival_charts
from lsqsheet.sheets.templates.inputs import example_data
from lsqsheet.sheets.templates.line_steps import line_leverage, steps_to_best_line
from lsqsheet.sheets.templates.steps import Steps, blank_unless_fitted, when_fitted

BEST, YOURS = Line(), Line(names=("your_slope", "your_intercept"))
YOURS_IS_TYPED = f"COUNT({','.join(YOURS.names)})=2"
TERMS = (
    summary.TermRow('"slope"', ("p_slope",), "line_slope", "scatter/SQRT(spread_x)"),
    summary.TermRow('"intercept"', ("p_intercept",), "line_intercept", f"scatter*SQRT({line_leverage('0')})"),
)
EQUATION = summary.equation_text(BEST.equation, "x_size/x_span>1000")
INSTRUCTIONS = (
    summary.PASTING,
    "Type a slope and an intercept for your line, and try to bring its total of squares down to the best line's.",
    "Yellow cells are for typing in. The Working sheet shows how the best line is found.",
)


def line_predictor(reading_variance: str = "1") -> summary.Predictor:
    """`reading_variance` is 1/weight, as a formula in {x}."""
    return summary.Predictor(
        height=lambda x: f"mean_y+line_slope*({x}-mean_x)",
        inverse=lambda y: f"mean_x+({y}-mean_y)/line_slope",
        gradient=lambda x: "line_slope",
        variance=lambda x: f"{reading_variance.format(x=x)}+{line_leverage(x)}",
    )


def line_sheets(rows: int) -> list[Sheet]:
    steps = steps_to_best_line(rows, "line_rss", parameters=2)
    residuals, working = _residuals(steps), _working(steps)
    return [residuals, example_data("textbook", rows), working, steps.finish(["line_intercept", "line_rss"])]


def _residuals(steps: Steps) -> Sheet:
    table = listing.points_table(steps, top=25)
    best = Expected("The best line", BEST.formula("B{row}"), number_format="General", inputs=BEST.names)
    yours = Expected("Your line", YOURS.formula("B{row}"), number_format="General", inputs=YOURS.names)
    listing.guard_table(steps, table, "Residuals")
    models = {best.title: BEST.formula, yours.title: _your_height}
    items = [
        *summary.heading("Which line fits best?", INSTRUCTIONS, EQUATION),
        *summary.terms_table(TERMS),
        *summary.statistics("line_rss", {}),
        *summary.predictions(line_predictor(), 15, xs=[20], ys=[10]),
        *_your_line(21, verdict(table, best, yours).formula),
        *listing.totals_first(table, residual_table(table, best, yours)),
        *listing.residual_formats(table, "DEF"),
        *listing.residual_formats(table, "GHI"),
        *rival_charts(steps, "The points and both lines", models),
    ]
    return listing.table_sheet("Residuals", items, table.first, steps.rows, columns=9)


def _your_height(x: str) -> str:
    return f"IF({YOURS_IS_TYPED},{YOURS.formula(x)},NA())"


def _your_line(top: int, which_is_better: str) -> Iterator[Item]:
    """Until it is typed over, it runs through the points of least and greatest x."""
    first, last = (f"AVERAGEIF(point_x,x_{end},point_y)" for end in ("least", "greatest"))
    starts = f"({last}-{first})/x_span", f"{first}-your_slope*x_least"
    yield Cell(f"A{top}", "Your line", HEADING)
    yield Cell(f"A{top + 1}", "type over these", HINT)
    for column, name, start in zip("BC", YOURS.names, starts, strict=True):
        yield Cell(f"{column}{top}", name.removeprefix("your_"), SUBHEADER)
        yield Cell(f"{column}{top + 1}", style=INPUT, formula=when_fitted(start))
        yield DefinedName(name, f"{column}{top + 1}", workbook=True)
    yield from summary.readable(f"B{top + 1}:C{top + 1}")
    asking = '"Type a number for the slope and one for the intercept."'
    yield Cell(f"A{top + 2}", "Verdict", LABEL)
    found = when_fitted(f"IF({YOURS_IS_TYPED},{which_is_better},{asking})")
    yield Cell(f"B{top + 2}", style=SENTENCE, formula=found, span=8)
    yield from (Height(top - 1, 6), Height(top + 2, 20), Height(top + 3, 6))


def _working(steps: Steps) -> Sheet:
    table = listing.points_table(steps, top=5 + NORMAL_EQUATIONS_ROWS)
    listing.guard_table(steps, table, "Working")
    items = [
        Cell("A1", "Finding the best line", TITLE),
        Height(1, 24),
        Cell("A2", "The totals of the table fill two equations, and their solution is the best line.", HINT),
        *summary.status_line(3, "fit_status", span=7),
        Height(4, 6),
        *map(blank_unless_fitted, normal_equations(table, BEST, Moments(0, 0, 0), 5)),
        *listing.totals_first(table, working_table(table, BEST, "General", BEST.names)),
        *listing.residual_formats(table, "FGH"),
    ]
    return listing.table_sheet("Working", items, table.first, steps.rows, columns=8, charts=False)
