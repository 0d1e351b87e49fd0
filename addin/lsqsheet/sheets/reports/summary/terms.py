"""The blocks of terms: the model's and what is derived from them, with errors, limits and tests; and its rival's."""

from collections.abc import Iterator

from lsqsheet.analysis.results import limit_labels, shown_limit
from lsqsheet.expression import Number, cell_formula, derivative, names, substitute
from lsqsheet.fitting import Term
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, DefinedName, Height, Highlight, Item, Validation
from lsqsheet.sheets.pieces.line import best_line_formulas
from lsqsheet.sheets.pieces.rounding import CELL_DIGITS, error_format, limit_format, places_for
from lsqsheet.sheets.pieces.sentences import quoted
from lsqsheet.sheets.pieces.table import row_points
from lsqsheet.sheets.reports.blocks import Block, ReportParts, block_header, figure, kept_figure
from lsqsheet.sheets.reports.shown import SQUARES_OF_X, ShownFit
from lsqsheet.sheets.styles import (
    INPUT,
    NUMBER,
    PROBABILITY,
    QUIET,
    SCIENTIFIC,
    SENTENCE,
    Style,
    lines_needed,
    result_format,
)

# The formulas need the number, but it is only a guess.
BEYOND_DOSES, UNDETERMINED = (Style(f'"{text}";"{text}"') for text in ("beyond doses", "undetermined"))


def has_vif(shown: ShownFit) -> bool:
    """The powers of one x are collinear by their nature, which is no news."""
    model = shown.fit.model
    return len(model.predictors) > 1 and model.linear and model.separation.intercept is not None


def terms_block(shown: ShownFit) -> Block:
    fit, count = shown.fit, len(shown.estimates) + len(shown.derived)

    def draw(parts: ReportParts, top: int) -> Iterator[Item]:
        tests = [
            "std. error",
            *limit_labels(fit.level),
            "z" if fit.known_sigma else "t",
            "p",
            *["VIF"] * has_vif(shown),
        ]
        yield from block_header(parts.frame, top, shown.title, ["value"] if fit.scored else ["estimate", *tests])
        if shown.goes_stale:
            yield parts.struck_when_stale(f"B{top + 1}:{letter(parts.frame.summary)}{top + count}")
        yield from estimates(parts, top + 1, shown, rounded=not fit.scored)
        for index, term in enumerate(() if fit.scored else fit.terms):
            row, tag = top + 1 + index, f"term {index + 1}"
            if shown.kind != "stored":
                yield from _live_tests(row, shown, term, shown.variances()[index][0])
            else:
                yield from _stored_tests(parts, row, tag, term)
            if has_vif(shown):
                yield parts.record.result(tag, f"H{row}", fit.vif.get(term.name), NUMBER.showing("#,##0.00"))
            if term.name == fit.model.dose:
                doubt = parts.record.kept("beyond the doses", fit.beyond_doses)
                yield Highlight(f"B{row}", f'{doubt}="flat"', UNDETERMINED)
                yield Highlight(f"B{row}", f'{doubt}<>""', BEYOND_DOSES)
            yield from _when_rescaled(row, term)
        for index, term in enumerate(shown.derived):
            row, tag = top + 1 + len(shown.estimates) + index, f"derived {index + 1}"
            yield from _label(parts, row, term.name)
            yield DefinedName(shown.derived_names[term.name], f"B{row}")
            if shown.kind != "stored":
                yield from _live_derived(parts, row, tag, shown, term)
            else:
                style = NUMBER.showing(error_format(term.estimate, term.standard_error))
                yield parts.record.result(tag, f"B{row}", fit.shown_estimate(term), style)
                yield from _stored_tests(parts, row, tag, term)
            yield from _when_rescaled(row, term)

    return Block(count and 1 + count, draw)


def rival_block(shown: ShownFit) -> Block:
    def draw(parts: ReportParts, top: int) -> Iterator[Item]:
        yield from block_header(parts.frame, top, shown.title, ["value" if shown.fit.scored else "estimate"])
        yield from estimates(parts, top + 1, shown)
        if shown.kind == "typed":
            yield Cell(f"C{top + 1}", "Try a slope and an intercept of your own.", QUIET.aligned("left", indent=1))
        if shown.goes_stale:
            yield parts.struck_when_stale(f"B{top + 1}:B{top + len(shown.estimates)}")

    return Block(len(shown.estimates) and 1 + len(shown.estimates), draw)


def estimates(parts: ReportParts, top: int, shown: ShownFit, rounded: bool = False) -> Iterator[Item]:
    """A label and a named value for each parameter. The General format never hides a small value or shows ####."""
    formulas, errors = _live_formulas(parts, shown), [*shown.fit.standard_errors.values()] if rounded else []
    for index, (term, value) in enumerate(shown.estimates.items()):
        row = top + index
        at, style = f"B{row}", NUMBER.showing(error_format(value, errors[index])) if rounded else NUMBER
        yield from _label(parts, row, shown.labels[index])
        yield DefinedName(shown.names[term], at)
        if formulas:
            yield Cell(at, value, style, formulas[index])
        elif shown.kind == "typed":
            yield Cell(at, value, INPUT)
            yield Validation(at, "Type a number.")
        else:
            yield parts.record.result(f"{shown.prefix.removeprefix('p_')}term {index + 1}", at, value, style)


def estimates_intact(parts: ReportParts, shown: ShownFit) -> list[str]:
    """Formulas that are 1 unless someone has typed over a stored estimate."""
    return [
        f"({shown.names[term]}={parts.record.kept(f'{shown.prefix}copy {index}', value)})"
        for index, (term, value) in enumerate(shown.estimates.items(), 1)
        if shown.goes_stale
    ]


def _label(parts: ReportParts, row: int, label: str) -> Iterator[Item]:
    yield Cell(f"A{row}", label, SENTENCE)
    yield Height(row, row_points(lines_needed(label, parts.frame.widths[0])))


def _live_formulas(parts: ReportParts, shown: ShownFit) -> tuple[str, ...]:
    table = parts.table
    if shown.kind == "line" and shown.line:
        return best_line_formulas(table, shown.line, parts.hidden_cells, parts.moments)
    if shown.kind == "origin":
        (slope,) = shown.estimates.values()
        squares = parts.moments.spread_x + parts.moments.weight_total * parts.moments.mean_x**2
        products = table.over_complete_rows(table.weighted("observed_x*observed_y", whole=True))
        return (f"{parts.hidden_cells.cell('x times y', slope * squares, products, array=True)}/{SQUARES_OF_X}",)
    return ("mean_y",) if shown.kind == "mean" else ()


def _stored_tests(parts: ReportParts, row: int, tag: str, term: Term) -> Iterator[Item]:
    error = term.standard_error
    cells = (
        ("C", error, error_format(error, error)),
        ("D", shown_limit(term.lower), limit_format(term.lower, error)),
        ("E", shown_limit(term.upper), limit_format(term.upper, error)),
        ("F", term.t, result_format(term.t, 3)),
        ("G", term.p, PROBABILITY),
    )
    for column, value, number_format in cells:
        yield parts.record.result(tag, f"{column}{row}", value, NUMBER.showing(number_format))


def _live_tests(row: int, shown: ShownFit, term: Term, variance: str) -> Iterator[Item]:
    estimate, error, t, size = f"B{row}", f"C{row}", f"F{row}", term.standard_error
    yield figure(error, size, f"unit_sd*SQRT({variance})", error_format(size, size))
    for column, sign, value in (("D", "-", term.lower), ("E", "+", term.upper)):
        yield figure(f"{column}{row}", value, f"{estimate}{sign}multiplier*{error}", error_format(value, size), error)
    known = shown.fit.known_sigma
    ratio = f"{estimate}/{error}" if known else f'IF(exact_fit=1,"",{estimate}/{error})'
    yield figure(t, term.t, ratio, result_format(term.t, 3))
    tails = f"2*NORMSDIST(-ABS({t}))" if known else f"TDIST(ABS({t}),fit_df,2)"
    yield figure(f"G{row}", term.p, tails, PROBABILITY, needs=t)


def _when_rescaled(row: int, term: Term) -> Iterator[Item]:
    """A number format is fixed. If new data leave it showing too few digits or too many, another takes over."""
    if error_format(term.estimate, term.standard_error).replace(".", "").strip("0"):
        return
    unit = 10.0 ** -max(0, places_for(term.standard_error))
    condition = f"IFERROR(OR($C${row}<{2 * unit:G},MAX(ABS($D${row}),ABS($E${row}))>={unit * 10**CELL_DIGITS:G}),FALSE)"
    yield Highlight(f"B{row}:E{row}", condition, Style(SCIENTIFIC))


def _live_derived(parts: ReportParts, row: int, tag: str, shown: ShownFit, term: Term) -> Iterator[Item]:
    """Formulas give the estimate and, by the delta method, its error. Profile limits take Python."""
    cells, size = shown.parameter_cells, term.standard_error
    quantity = substitute(term.expression, {name: Number(value) for name, value in shown.asked.fixed.items()})
    slopes = [f"({cell_formula(derivative(quantity, name), cells)})" for name in cells]
    if shown.line:  # The slope, and the height at the mean of x, have errors that are independent.
        variance = f"({slopes[0]}-{slopes[1]}*{shown.centre})^2/spread_x+ABS{slopes[1]}^2/weight_total"
    else:
        variance = f"ABS{slopes[0]}^2*({shown.variances()[0][0]})"
    yield figure(f"B{row}", term.estimate, cell_formula(quantity, cells), error_format(term.estimate, size))
    error = f"unit_sd*SQRT({variance})" if any(name in cells for name in names(term.expression)) else '""'
    yield figure(f"C{row}", size, error, error_format(size, size), needs=f"B{row}")
    for column, side, value in (("D", "lower", term.lower), ("E", "upper", term.upper)):
        yield kept_figure(parts, f"{column}{row}", f"{tag}, {side}", shown_limit(value), error_format(value, size))
    remark = quoted("").when("up_to_date=1", True, quoted("Refit gives the limits."))
    yield remark.cell(f"F{row}", QUIET.aligned("left", indent=1), span=2)
