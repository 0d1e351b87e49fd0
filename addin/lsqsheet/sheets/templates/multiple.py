"""Up to six predictors, or a polynomial in one, against the mean of y."""

from collections.abc import Callable, Iterator

from lsqsheet.sheets.description import Cell, DefinedName, Height, Highlight, Item, Sheet, Validation
from lsqsheet.sheets.pieces.residuals import Expected, residual_table
from lsqsheet.sheets.pieces.sentences import Phrase, number, quoted, signed
from lsqsheet.sheets.pieces.table import ANY_NUMBER
from lsqsheet.sheets.styles import HEADING, HINT, INPUT, LABEL, NUMBER, PROBABILITY, RULE, SUBHEADER, Style
from lsqsheet.sheets.templates import listing, summary
from lsqsheet.sheets.templates.charts import curves, two_charts
from lsqsheet.sheets.templates.inputs import DATA, input_sheet
from lsqsheet.sheets.templates.line_steps import centre_points, counted_from_origin, measure_scatter
from lsqsheet.sheets.templates.multiple_steps import MOST_TERMS, TERMS, fit_terms, height, leverage, term_value
from lsqsheet.sheets.templates.points import read_points, refuse_too_few
from lsqsheet.sheets.templates.steps import Steps, when_fitted

INSTRUCTIONS = (
    "On the Data sheet, replace the sample: the first predictor from B2 down, y from C2 down, and headings in row 1.",
    "Put up to five more predictors in columns D to H. The sample's own go blank once its B and C are replaced.",
    "For a polynomial, fill only B and C and choose a degree. Yellow cells are for typing in.",
)
HEADINGS = ("Floor area", "Price", "Age", "Distance", "x4", "x5", "x6")
SAMPLE = (  # Made-up flats, under HEADINGS.
    (48.25, 131.85, 34, 2.1),
    (55.65, 168.35, 12, 3.4),
    (61.45, 139.65, 41, 6.8),
    (67.85, 206.15, 6, 1.5),
    (72.35, 175.45, 28, 7.9),
    (78.95, 214.85, 19, 3.2),
    (84.15, 190.25, 52, 5.5),
    (90.55, 238.65, 9, 9.1),
    (97.35, 262.95, 23, 2.6),
    (104.65, 247.15, 37, 8.3),
    (113.85, 305.55, 15, 4.4),
    (126.45, 322.35, 30, 6.1),
)
UNUSED = Style(colour=RULE, fill="FFFFFF")
PREDICTOR_COLUMNS = "ABCDEF"
TERMS_ROW, PREDICTIONS_ROW, TABLE_ROW = 12, 21, 27


def multiple_sheets(rows: int) -> list[Sheet]:
    steps = Steps(rows)
    read_points(steps, extra_predictors=MOST_TERMS - 1)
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
    residuals = _residuals(steps)
    return [residuals, _data(rows), steps.finish(["estimate_0", "estimate_1", "terms_rss"]), solve]


def _data(rows: int) -> Sheet:
    """The sample's further predictors are tied to its x and y, so that they cannot stray into the user's fit."""
    further = [
        Cell(f"{column}{row}", style=INPUT, formula=f'IFERROR(IF(OR(B{row}={x},C{row}={y}),{value},""),"")')
        for row, (x, y, *values) in enumerate(SAMPLE[:rows], 2)
        for column, value in zip("DE", values, strict=True)
    ]
    return input_sheet(DATA, HEADINGS, [(None, x, y) for x, y, *_ in SAMPLE[:rows]], further)


def _choose_terms(steps: Steps) -> None:
    steps.refuse(
        f"COUNTIF(INDEX(data_cells,0,{MOST_TERMS + 3}),{ANY_NUMBER})>0",
        "Column I of Data holds numbers, but there is room for only six predictors: clear it, or use lsqsheet fit.",
    )
    degrees = ",".join(f'TRIM(fit_degree)="{degree}"' for degree in TERMS)
    steps.refuse(f"NOT(IFERROR(OR({degrees}),FALSE))", f"The degree must be a whole number from 1 to {MOST_TERMS}.")
    steps.value("degree", "IFERROR(VALUE(fit_degree),1)")
    steps.value("polynomial", "degree>1")
    steps.value("several", "numbers_needed>2", "Whether there are several predictors.")
    steps.refuse(
        "AND(polynomial,several)", "A polynomial has one predictor: clear columns D to H on Data, or choose degree 1."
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
    listing.guard_table(steps, table, "Residuals")
    ratio = "(spread_y-terms_rss)/(parameter_count-1)/scatter^2"
    more = {
        "Adjusted R²": "1-scatter^2*(point_count-1)/spread_y",
        "F": ratio,
        "p of F": f"FDIST({ratio},parameter_count-1,freedom)",
    }
    items = [
        *summary.heading(
            "Multiple regression", INSTRUCTIONS, summary.equation_text(_equation, "cancellation>1000"), lines=3
        ),
        Cell("A10", "Degree", LABEL),
        Cell("B10", 1, INPUT),
        Cell("C10", f"  1 for one term to each predictor, or 2 to {MOST_TERMS} for a polynomial", HINT),
        DefinedName("fit_degree", "B10", workbook=True),
        Validation("B10", f"Choose a degree from 1 to {MOST_TERMS}.", tuple(map(str, TERMS))),
        *(Height(row, 6) for row in (TERMS_ROW - 1, PREDICTIONS_ROW - 1, TABLE_ROW - 1)),
        *_terms(),
        *summary.statistics("terms_rss", more, top=TERMS_ROW),
        *_predictions(),
        *listing.totals_first(table, residual_table(table, model, mean)),
        *listing.residual_formats(table, "DEF"),
        *listing.residual_formats(table, "GHI"),
        *_charts(steps),
    ]
    return listing.table_sheet("Residuals", items, table.first, steps.rows, columns=9)


def _terms() -> Iterator[Item]:
    """Each row answers to the name that it has in a line, among several predictors, and in a polynomial."""
    terms = [summary.TermRow('"intercept"', ("p_intercept", "p_c0"), "estimate_0", "error_0")]
    for term in TERMS:
        label, estimate, error = (f'IF(active_{term},{name}_{term},"")' for name in ("label", "estimate", "error"))
        names = (f"p_x{term}", f"p_c{term}", *(["p_slope"] if term == 1 else []))
        terms.append(summary.TermRow(f'IFERROR({label},"")', names, estimate, error))
    yield from summary.terms_table(terms, TERMS_ROW)
    yield Cell(f"F{TERMS_ROW}", "p", SUBHEADER.aligned("center"))
    for row in range(TERMS_ROW + 1, TERMS_ROW + 1 + len(terms)):
        style = NUMBER.showing(PROBABILITY).aligned("center")
        yield Cell(f"F{row}", style=style, formula=when_fitted(f"TDIST(ABS(B{row}/C{row}),freedom,2)"))


def _predictions() -> Iterator[Item]:
    top = PREDICTIONS_ROW
    wanted = {column: "TRUE" if term == 1 else f"filled_{term}=1" for term, column in enumerate(PREDICTOR_COLUMNS, 1)}
    for term, (column, needed) in enumerate(wanted.items(), 1):
        yield Cell(f"{column}{top}", style=HEADING.aligned("right"), formula=f'IF({needed},heading_{term},"")')
    for column, title in zip("GHI", ("gives y", "lower 95%", "upper 95%"), strict=True):
        yield Cell(f"{column}{top}", title, SUBHEADER)
    for row, sample in enumerate([(100, 20, 1.5), (), ()], top + 1):
        cells = [f"{column}{row}" for column in PREDICTOR_COLUMNS]
        yield from (
            Cell(cell, sample[index] if index < len(sample) else None, INPUT) for index, cell in enumerate(cells)
        )
        terms = [term_value(term, dict(enumerate(cells, 1)).__getitem__) for term in TERMS]
        complete = ",".join(f"IF({need},ISNUMBER({column}{row}),TRUE)" for column, need in wanted.items())
        found = f'IF(COUNTA(A{row}:F{row})=0,"",IF(AND({complete}),{height(terms)},"incomplete"))'
        yield Cell(f"G{row}", style=NUMBER, formula=when_fitted(found))
        margin = f"t_critical*scatter*SQRT(1+{leverage(terms)})"
        yield Cell(f"H{row}", style=NUMBER, formula=when_fitted(f"G{row}-{margin}"))
        yield Cell(f"I{row}", style=NUMBER, formula=when_fitted(f"2*G{row}-H{row}"))
    yield from summary.readable(f"G{top + 1}:I{top + 3}")
    outside = []
    for term, column in enumerate(PREDICTOR_COLUMNS, 1):
        typed = f"{column}{top + 1}:{column}{top + 3}"
        outside.append(summary.any_beyond(typed, f"MIN(number_{term})", f"MAX(number_{term})"))
        yield Highlight(typed, f'${column}${top}=""', UNUSED)
    yield summary.limits_hint(f"A{top + 4}", f"OR({','.join(outside)})", "Type a value for each predictor. ", span=9)


def _charts(steps: Steps) -> Iterator[Item]:
    """With one predictor the charts run along x. With several they run along the expected y, beside the diagonal."""
    miss = f'IF(fit_status="OK",{steps.cell("remainder_7")},NA())'
    along = f"IF(several,{steps.cell('point_y')}-{miss},{steps.cell('point_x')})"
    across = steps.column("across", f'IF({steps.cell("in_use")}=1,IFERROR({along},""),"")')
    steps.value("heading_across", 'IF(several,"expected "&heading_y,heading_1)')
    fit = {"The fit": lambda x: f"IF(several,{x},{_height_at(lambda _: x)})"}
    lines = curves(steps, fit, ("MIN(across)", "MAX(across)"))
    titles = "expected y (or x, if there is one predictor)", "observed y"
    yield from two_charts(
        steps, "K", "The points and the fit", lines, [miss], across=(across, "heading_across"), titles=titles
    )
