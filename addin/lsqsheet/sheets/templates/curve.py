"""The curve a*b^x + c against the best line."""

from lsqsheet.sheets.description import Cell, Height, Highlight, Sheet
from lsqsheet.sheets.pieces.line import Line
from lsqsheet.sheets.pieces.residuals import Expected, residual_table, verdict
from lsqsheet.sheets.pieces.sentences import Phrase, number, quoted, signed
from lsqsheet.sheets.styles import LABEL, NUMBER, SENTENCE
from lsqsheet.sheets.templates import listing, summary
from lsqsheet.sheets.templates.charts import rival_charts
from lsqsheet.sheets.templates.curve_steps import curve_leverage, fit_curve
from lsqsheet.sheets.templates.inputs import example_data
from lsqsheet.sheets.templates.line_steps import counted_from_origin, steps_to_best_line
from lsqsheet.sheets.templates.steps import Steps, when_fitted

RIVAL = Line(names=("line_slope", "line_intercept"))
TERMS = (
    summary.TermRow('"a"', ("p_a",), "curve_a", "a_error"),
    summary.TermRow('"b"', ("p_b",), "curve_b", "curve_b*rate_error"),
    summary.TermRow('"c"', ("p_c",), "curve_c", "c_error"),
    summary.TermRow('"rate, LN(b)"', ("fit_rate",), "curve_rate", "rate_error"),
)
INSTRUCTIONS = (
    summary.PASTING,
    "The curve is the true least-squares fit, for growth, decay or levelling off. It needs no guess and no Solver.",
    "Yellow cells are for typing in.",
)
B_NEAR_ONE = Highlight("B11:E14", 'AND($A11="b",ABS(N(B11)-1)<0.1)', NUMBER.showing("0.00000000"))


def _height(x: str) -> str:
    """b^x goes through the rate: a b close to 1 has lost digits, and LibreOffice's ^ fails where it underflows."""
    return f"p_a*EXP(fit_rate*({x}-fit_origin))+p_c"


PREDICTOR = summary.Predictor(
    height=_height,
    inverse=lambda y: f"anchor+LN(({y}-p_c)/amplitude)/fit_rate",
    gradient=lambda x: f"fit_rate*amplitude*EXP(fit_rate*({x}-anchor))",
    variance=lambda x: f"1+{curve_leverage(x)}",
)


def _equation(digits: int) -> Phrase:
    power = counted_from_origin()
    return (
        quoted("y = ") + number("p_a", 0, digits) + "*" + number("p_b", 0, 15) + "^" + power + signed("p_c", 0, digits)
    )


def curve_sheets(rows: int) -> list[Sheet]:
    steps = steps_to_best_line(rows, "curve_rss", parameters=3)
    search = fit_curve(steps)
    residuals, data = _residuals(steps), example_data("pasta", rows)
    return [residuals, data, steps.finish(["curve_a", "curve_b", "curve_c", "curve_rss"]), search]


def _residuals(steps: Steps) -> Sheet:
    table = listing.points_table(steps, top=25)
    curve = Expected("The curve", _height("B{row}"), number_format="General", inputs=("p_a",))
    line = Expected("The best line", RIVAL.formula("B{row}"), number_format="General", inputs=("p_a",))
    listing.guard_table(steps, table, "Residuals")
    models = {curve.title: _height, line.title: RIVAL.formula}
    doubling = {"x to double or halve y − c": "LN(2)/ABS(curve_rate)"}
    items = [
        *summary.heading(
            "The curve y = a·bˣ + c", INSTRUCTIONS, summary.equation_text(_equation, "y_size/y_span>1000")
        ),
        B_NEAR_ONE,
        *summary.terms_table(TERMS),
        *summary.statistics("curve_rss", doubling),
        *summary.predictions(PREDICTOR, 16, xs=[2300, 2400], ys=[100]),
        Cell("A22", "The best line", LABEL),
        Cell(
            "B22",
            style=SENTENCE,
            formula=when_fitted(summary.equation_text(RIVAL.equation, "x_size/x_span>1000")),
            span=8,
        ),
        Cell("A23", "Verdict", LABEL),
        Cell("B23", style=SENTENCE, formula=when_fitted(verdict(table, curve, line).formula), span=8),
        *(Height(row, 6) for row in (21, 24)),
        *listing.totals_first(table, residual_table(table, curve, line)),
        *listing.residual_formats(table, "DEF"),
        *listing.residual_formats(table, "GHI"),
        *rival_charts(steps, "The points, the curve and the best line", models),
    ]
    return listing.table_sheet("Residuals", items, table.first, steps.rows, columns=9)
