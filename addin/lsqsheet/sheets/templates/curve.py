"""An exponential or a power law, against the best line."""

from lsqsheet.sheets.description import Cell, Height, Highlight, Sheet, Validation
from lsqsheet.sheets.pieces.line import Line
from lsqsheet.sheets.pieces.residuals import Expected, residual_table, verdict
from lsqsheet.sheets.pieces.sentences import Phrase, number, quoted, signed
from lsqsheet.sheets.styles import HINT, LABEL, NUMBER, SENTENCE
from lsqsheet.sheets.templates import listing, predictions, summary
from lsqsheet.sheets.templates.charts import rival_charts
from lsqsheet.sheets.templates.data.inputs import example_sheets
from lsqsheet.sheets.templates.fits.curve import FORMS, fit_curve
from lsqsheet.sheets.templates.fits.curve_limits import band_crossing, curve_inverse, curve_margin, name_errors
from lsqsheet.sheets.templates.fits.line import counted_from_origin, steps_to_best_line
from lsqsheet.sheets.templates.fits.profile import name_limits
from lsqsheet.sheets.templates.overtyping import guard_formulas
from lsqsheet.sheets.templates.steps import Steps, when_fitted

RIVAL = Line(names=("line_slope", "line_intercept"))
B_NEAR_ONE = Highlight("B9:E12", 'AND($A9="b",ABS(N(B9)-1)<0.1)', NUMBER.showing("0.00000000"))


def _term(label: str, name: str, step: str, shown: str = "TRUE") -> summary.TermRow:
    """A row that only some of the models have is blank for the others."""
    formulas = f'"{label}"', f"curve_{step}", f"{step}_error", f"{step}_lower", f"{step}_upper"
    text, estimate, error, lower, upper = (f'IF({shown},{formula},"")' for formula in formulas)
    return summary.TermRow(text, (name,), estimate, error, (lower, upper))


TERMS = (
    _term("a", "p_a", "a"),
    _term("b", "p_b", "b"),
    _term("c", "p_c", "c", "has_c=1"),
    _term("rate, LN(b)", "fit_rate", "rate", "NOT(is_power)"),
)


def _height(x: str) -> str:
    """b^x goes through the rate: a b close to 1 has lost digits, and LibreOffice's ^ fails where it underflows."""
    return f"IF(is_power,p_a*{x}^p_b,p_a*EXP(fit_rate*({x}-fit_origin))+N(p_c))"


def _equation(digits: int) -> Phrase:
    offset = signed("p_c", 0, digits).when("has_c=1", True, quoted(""))
    exponential = number("p_b", 0, 15) + "^" + counted_from_origin() + offset
    power = quoted("x^") + number("p_b", 0, digits)
    return quoted("y = ") + number("p_a", 0, digits) + "*" + power.when("is_power", True, exponential)


def curve_sheets(rows: int) -> list[Sheet]:
    steps = steps_to_best_line(rows, "curve_rss", parameters="(2+has_c)")
    search = fit_curve(steps)
    name_errors(steps)
    profile = name_limits(steps)
    model = predictions.Predictor(
        _height,
        curve_inverse,
        curve_margin,
        lambda row, side: band_crossing(steps, f"{predictions.PREDICT}!$F${row}", side, f"{row}"),
    )
    residuals, (data, sample) = _residuals(steps), example_sheets("pasta", rows)
    predict = predictions.predict_sheet(predictions.both_ways(model, xs=[2300, 2400], ys=[100]))
    guard_formulas(steps, [residuals, predict])
    hidden = steps.finish(["curve_a", "curve_b", "curve_c", "curve_rss"]), search, profile, sample
    return [residuals, data, predict, *hidden]


def _residuals(steps: Steps) -> Sheet:
    table = listing.points_table(steps, top=16)
    curve = Expected("The curve", _height("B{row}"), number_format="General", inputs=("p_a",))
    line = Expected("The best line", RIVAL.formula("B{row}"), number_format="General", inputs=("p_a",))
    models = {curve.title: _height, line.title: RIVAL.formula}
    doubling = {"x to double or halve": 'IF(is_power,"",LN(2)/ABS(curve_rate))'}
    equation = summary.equation_text(_equation, "MAX(y_size/y_span,is_power*ABS(curve_rate))")
    items = [
        *summary.heading("The best curve", summary.PASTING, equation),
        *summary.setting("B", "Model", "fit_model", FORMS[0]),
        Validation("B3", "Choose a*b^x + c, a*b^x or a*x^b.", FORMS),
        Cell("C3", "  Choose from the list. Each is true least squares in y, which a chart's trend line is not.", HINT),
        B_NEAR_ONE,
        *summary.terms_table(TERMS),
        *summary.statistics("curve_rss", doubling),
        Cell("A13", "The best line", LABEL),
        Cell("B13", None, SENTENCE, when_fitted(summary.equation_text(RIVAL.equation)), span=8),
        Cell("A14", "Verdict", LABEL),
        Cell("B14", style=SENTENCE, formula=when_fitted(_which_is_better(verdict(table, curve, line))), span=8),
        Height(15, 3),
        *listing.totals_first(table, residual_table(table, curve, line)),
        *listing.residual_formats(table, "DEF"),
        *listing.residual_formats(table, "GHI"),
        *rival_charts(steps, "The points, the curve and the best line", models),
    ]
    return listing.table_sheet("Residuals", items, table.first, steps.rows, listing.RESULT_COLUMNS)


def _which_is_better(by_totals: Phrase) -> str:
    """With c the curve has one more term than the line, so its smaller total may be chance. The F test tells."""
    chance = "IFERROR(FDIST((line_rss-curve_rss)/scatter^2,1,freedom)>0.05,freedom=0)"
    doubt = quoted("The curve has one more term than the line, and fits no better than chance would explain.")
    return doubt.when(f"IF(has_c=1,{chance},FALSE)", True, by_totals).formula
