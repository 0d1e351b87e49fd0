"""Up to six predictors, or a polynomial in one, against the mean of y."""

from collections.abc import Callable, Iterator

from lsqsheet.sheets.description import Cell, Height, Highlight, Item, Sheet, Validation
from lsqsheet.sheets.pieces.residuals import Expected, residual_table
from lsqsheet.sheets.pieces.sentences import Phrase, number, quoted, signed
from lsqsheet.sheets.pieces.table import row_points
from lsqsheet.sheets.styles import HEADING, HINT, NUMBER, PROBABILITY, RULE, SUBHEADER, Style
from lsqsheet.sheets.templates import listing, predictions, summary
from lsqsheet.sheets.templates.charts import curves, two_charts
from lsqsheet.sheets.templates.data.inputs import DATA
from lsqsheet.sheets.templates.data.points import refuse_too_few
from lsqsheet.sheets.templates.data.predictors import read_predictors
from lsqsheet.sheets.templates.fits.line import centre_points, counted_from_origin, measure_scatter
from lsqsheet.sheets.templates.fits.multiple import MOST_TERMS, TERMS, fit_terms, height, leverage, term_value
from lsqsheet.sheets.templates.overtyping import guard_formulas
from lsqsheet.sheets.templates.steps import Steps, when_fitted

PASTING = "Paste your table on the Data sheet from B1, with its headings: y and up to six predictors."
SAMPLE = (  # Made-up flats.
    ("Floor area", "Age", "Distance", "Price"),
    (48.25, 34, 2.1, 131.85),
    (55.65, 12, 3.4, 168.35),
    (61.45, 41, 6.8, 139.65),
    (67.85, 6, 1.5, 206.15),
    (72.35, 28, 7.9, 175.45),
    (78.95, 19, 3.2, 214.85),
    (84.15, 52, 5.5, 190.25),
    (90.55, 9, 9.1, 238.65),
    (97.35, 23, 2.6, 262.95),
    (104.65, 37, 8.3, 247.15),
    (113.85, 15, 4.4, 305.55),
    (126.45, 30, 6.1, 322.35),
)
HEADINGS = ("x1", "y", "x2", "x3", "x4", "x5", "x6")
UNUSED = Style(colour=RULE, fill="FFFFFF")
PREDICTOR_COLUMNS = "ABCDEF"
TABLE_ROW = 17


def multiple_sheets(rows: int) -> list[Sheet]:
    steps = Steps(rows)
    read_predictors(steps, MOST_TERMS)
    _choose_terms(steps)
    refuse_too_few(steps, "parameter_count")
    centre_points(steps)
    measure_scatter(steps, "terms_rss", "parameter_count")
    solve = fit_terms(steps)
    sizes = "+".join(
        f"ABS(estimate_{term})*IF(polynomial,(x_size-ABS(fit_origin)+x_span)^{term},ABS(centre_{term}))"
        for term in TERMS
    )
    steps.value("cancellation", f"IFERROR(({sizes})/y_span,1)", "How much larger the terms are than the span of y.")
    steps.note(
        "SIGN(fit_origin)<>0", "x is counted from <fit_origin>, or the terms would cancel and lose their digits."
    )
    residuals, predict = _residuals(steps), predictions.predict_sheet(_predictions(), equation_size=10)
    data, sample = DATA.sheets(HEADINGS, [(None, *row) for row in SAMPLE], rows)
    guard_formulas(steps, [residuals, predict])
    return [residuals, data, predict, steps.finish(["estimate_0", "estimate_1", "terms_rss"]), solve, sample]


def _choose_terms(steps: Steps) -> None:
    degrees = ",".join(f'TRIM(fit_degree)="{degree}"' for degree in TERMS)
    steps.refuse(f"NOT(IFERROR(OR({degrees}),FALSE))", f"The degree must be a whole number from 1 to {MOST_TERMS}.")
    steps.value("degree", "IFERROR(VALUE(fit_degree),1)")
    steps.value("polynomial", "degree>1")
    steps.value("several", "numbers_needed>2", "Whether there are several predictors.")
    steps.refuse(
        "AND(polynomial,several)", "A polynomial has one predictor: clear the others on Data, or choose degree 1."
    )
    for term in TERMS:
        steps.value(f"active_{term}", "TRUE" if term == 1 else f"IF(polynomial,degree>={term},filled_{term}=1)")
        power = f"^{term}" if term > 1 else ""
        label = counted_from_origin() + power
        steps.value(f"label_{term}", f"IF(polynomial,{label.formula},heading_{term})")
    steps.value("parameter_count", "IF(polynomial,degree+1,numbers_needed)")


def _equation(digits: int) -> Phrase:
    phrase = Phrase('IF(polynomial,"y",heading_y)', "") + " = " + number("estimate_0", 0, digits)
    for term in TERMS:
        part = signed(f"estimate_{term}", 0, digits) + "*" + Phrase(f"label_{term}", "")
        phrase += part.when(f"active_{term}", True, quoted(""))
    return phrase


def _height_at(predictor: Callable[[int], str]) -> str:
    return height([term_value(term, predictor) for term in TERMS])


def _residuals(steps: Steps) -> Sheet:
    table = listing.points_table(steps, TABLE_ROW)
    expected = height([steps.seen_from(f"term_{term}", table.first) for term in TERMS])
    model = Expected("The fit", expected, number_format="General", inputs=("p_intercept",))
    mean = Expected("The mean of y alone", "mean_y", number_format="General", inputs=("p_intercept",))
    ratio = "(spread_y-terms_rss)/(parameter_count-1)/scatter^2"
    more = {
        "Adjusted R²": "1-scatter^2*(point_count-1)/spread_y",
        "F": ratio,
        "p of F": f"FDIST({ratio},parameter_count-1,freedom)",
    }
    items = [
        *summary.heading("Multiple regression", PASTING, summary.equation_text(_equation, "cancellation"), size=10),
        *summary.setting("B", "Heading of y", "fit_y", None),
        Validation("B3", "Choose a heading from row 1 of Data.", source="headings", strict=False),
        *summary.setting("D", "Degree", "fit_degree", 1),
        Validation("D3", f"Choose a degree from 1 to {MOST_TERMS}.", tuple(map(str, TERMS))),
        Cell("E3", f"  A degree of 2 to {MOST_TERMS} fits a polynomial in one predictor.", HINT),
        Height(TABLE_ROW - 1, 3),
        *_terms(),
        *summary.statistics("terms_rss", more),
        *listing.totals_first(table, residual_table(table, model, mean)),
        *listing.residual_formats(table, "DEF"),
        *listing.residual_formats(table, "GHI"),
        *_charts(steps),
    ]
    return listing.table_sheet("Residuals", items, table.first, steps.rows, listing.RESULT_COLUMNS)


def _terms() -> Iterator[Item]:
    """Each row answers to the name that it has in a line, among several predictors, and in a polynomial."""
    terms = [summary.TermRow('"intercept"', ("p_intercept", "p_c0"), "estimate_0", "error_0")]
    for term in TERMS:
        label, estimate, error = (f'IF(active_{term},{name}_{term},"")' for name in ("label", "estimate", "error"))
        names = (f"p_x{term}", f"p_c{term}", *(["p_slope"] if term == 1 else []))
        terms.append(summary.TermRow(f'IFERROR({label},"")', names, estimate, error))
    yield from summary.terms_table(terms)
    yield Cell(f"F{summary.BODY_ROW}", "p", SUBHEADER.aligned("center"))
    for row in range(summary.BODY_ROW + 1, summary.BODY_ROW + 1 + len(terms)):
        style = NUMBER.showing(PROBABILITY).aligned("center")
        yield Cell(f"F{row}", style=style, formula=when_fitted(f"TDIST(ABS(B{row}/C{row}),freedom,2)"))


def _predictions() -> Iterator[Item]:
    top = predictions.HEADER_ROW
    wanted = {column: "TRUE" if term == 1 else f"filled_{term}=1" for term, column in enumerate(PREDICTOR_COLUMNS, 1)}
    samples, outside = {"A": [100.0], "B": [20.0], "C": [1.5]}, []
    for term, (column, needed) in enumerate(wanted.items(), 1):
        typed = predictions.typed_area(column)
        yield Cell(f"{column}{top}", style=HEADING.aligned("right"), formula=f'IF({needed},heading_{term},"")')
        yield from (
            *predictions.inputs(column, samples.get(column, [])),
            Highlight(typed, f'${column}${top}=""', UNUSED),
        )
        outside.append(f"AND({needed},{predictions.any_beyond(typed, f'MIN(number_{term})', f'MAX(number_{term})')})")
    yield from (*predictions.answer_columns("GHI", "y"), Height(top, row_points(2)))
    for row in predictions.TYPED_ROWS:
        cells = {term: f"{column}{row}" for term, column in enumerate(PREDICTOR_COLUMNS, 1)}
        terms = [term_value(term, cells.__getitem__) for term in TERMS]
        complete = ",".join(f"IF({need},ISNUMBER({column}{row}),TRUE)" for column, need in wanted.items())
        found = f'IF(COUNTA(A{row}:F{row})=0,"",IF(AND({complete}),{height(terms)},"incomplete"))'
        margin = f"t_critical*scatter*SQRT(1+{leverage(terms)})"
        for column, formula in ("G", found), ("H", f"G{row}-{margin}"), ("I", f"2*G{row}-H{row}"):
            yield Cell(f"{column}{row}", style=NUMBER, formula=when_fitted(formula))
    before = "Type a value for each predictor. "
    yield predictions.limits_hint(f"A{predictions.HINT_ROW}", f"OR({','.join(outside)})", before, span=9)


def _charts(steps: Steps) -> Iterator[Item]:
    """With one predictor the charts run along x. With several they run along the expected y, beside the diagonal."""
    miss = f'IF(verdict="OK",{steps.cell("remainder_7")},NA())'
    along = f"IF(several,{steps.cell('point_y')}-{miss},{steps.cell('point_x')})"
    across = steps.column("across", f'IF({steps.cell("in_use")}=1,IFERROR({along},""),"")')
    steps.value("heading_across", 'IF(several,"expected "&heading_y,heading_1)')
    fit = {"The fit": lambda x: f"IF(several,{x},{_height_at(lambda _: x)})"}
    lines = curves(steps, fit, ("MIN(across)", "MAX(across)"))
    titles = "expected y (or x, if there is one predictor)", "observed y"
    yield from two_charts(
        steps, "K", "The points and the fit", lines, [miss], across=(across, "heading_across"), titles=titles
    )
