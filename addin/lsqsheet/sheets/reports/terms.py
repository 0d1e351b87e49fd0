"""The block of terms: the model's in columns A to G, with their errors and tests, and its rival's in H and I."""

from collections.abc import Iterator

from lsqsheet.analysis.results import limit_labels
from lsqsheet.sheets.description import Cell, DefinedName, Height, Item, Validation
from lsqsheet.sheets.pieces.line import best_line_formulas
from lsqsheet.sheets.pieces.table import COLUMN_WIDTH, row_points
from lsqsheet.sheets.reports.blocks import ReportParts, block_header, figure
from lsqsheet.sheets.reports.observed import LABEL_WIDTH
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.styles import HEADING, INPUT, NUMBER, PROBABILITY, SENTENCE, lines_needed, result_format

_SQUARES = "(spread_x+weight_total*mean_x^2)"  # Of x, about zero.


def terms_height(model: ShownFit, versus: ShownFit) -> int:
    count = max(len(model.estimates), len(versus.estimates))
    return count + 1 if count else 0


def terms_block(parts: ReportParts, top: int, model: ShownFit, versus: ShownFit) -> Iterator[Item]:
    if not terms_height(model, versus):
        return
    tests = ["std. error", *limit_labels(model.fit.level), "z" if model.fit.known_sigma else "t", "p"]
    yield from block_header(top, model.title, ["value"] if model.fit.scored else ["estimate", *tests], 6)
    yield Cell(f"H{top}", versus.title, HEADING.aligned("right"), span=2)
    yield from estimates(parts, top + 1, model, "AB")
    yield from estimates(parts, top + 1, versus, "HI")
    if not model.fit.scored:
        yield from _tests(parts, top + 1, model)
    for index in range(terms_height(model, versus) - 1):
        widths = ((model.labels, LABEL_WIDTH), (versus.labels, COLUMN_WIDTH - 1))
        lines = max(lines_needed(labels[index], width) for labels, width in widths if index < len(labels))
        yield Height(top + 1 + index, row_points(lines))


def estimates(parts: ReportParts, top: int, shown: ShownFit, columns: str) -> Iterator[Item]:
    """A label and a named value for each parameter. The General format never hides a small value or shows ####."""
    formulas = _live_formulas(parts, shown)
    for index, (term, value) in enumerate(shown.estimates.items()):
        at = f"{columns[1]}{top + index}"
        yield Cell(
            f"{columns[0]}{top + index}",
            shown.labels[index],
            SENTENCE if columns[0] == "A" else SENTENCE.aligned("right", 1),
        )
        yield DefinedName(shown.names[term], at)
        if formulas:
            yield Cell(at, value, NUMBER, formulas[index])
        elif shown.kind == "typed":
            yield Cell(at, value, INPUT)
            yield Validation(at, "Type a number.")
        else:
            yield parts.record.shown(f"term {index + 1}", at, value, NUMBER)


def estimates_intact(parts: ReportParts, both: tuple[ShownFit, ShownFit]) -> str:
    """A formula that is 1 unless someone has typed over a stored estimate."""
    return "*".join(
        f"({shown.names[term]}={parts.record.kept(f'{shown.prefix}copy {index}', value)})"
        for shown in both
        if shown.goes_stale
        for index, (term, value) in enumerate(shown.estimates.items(), 1)
    )


def _live_formulas(parts: ReportParts, shown: ShownFit) -> tuple[str, ...]:
    table = parts.table
    if shown.kind == "line" and shown.line:
        return best_line_formulas(table, shown.line, parts.hidden_cells, parts.moments)
    if shown.kind == "origin":
        (slope,) = shown.estimates.values()
        squares = parts.moments.spread_x + parts.moments.weight_total * parts.moments.mean_x**2
        products = table.over_complete_rows(table.weighted("observed_x*observed_y", whole=True))
        return (f"{parts.hidden_cells.cell('x times y', slope * squares, products, array=True)}/{_SQUARES}",)
    return ("mean_y",) if shown.kind == "mean" else ()


def _variances(shown: ShownFit) -> list[str]:
    """Of each live estimate, for readings of unit variance."""
    if shown.line:
        return ["1/spread_x", f"1/weight_total+{shown.line.shifted('mean_x')}^2/spread_x"]
    return [f"1/{_SQUARES}" if shown.kind == "origin" else "1/weight_total"]


def _tests(parts: ReportParts, top: int, shown: ShownFit) -> Iterator[Item]:
    for index, term in enumerate(shown.fit.terms):
        row = top + index
        estimate, error, t = f"B{row}", f"C{row}", f"F{row}"
        number_format = result_format(term.standard_error, 4)
        if shown.kind == "stored":
            yield parts.record.shown(f"term {index + 1}", error, term.standard_error, NUMBER.showing(number_format))
        else:
            yield figure(error, term.standard_error, f"unit_sd*SQRT({_variances(shown)[index]})", number_format)
        for column, sign, limit in (("D", "-", term.lower), ("E", "+", term.upper)):
            formula = f"{estimate}{sign}multiplier*{error}"
            yield figure(f"{column}{row}", limit, formula, result_format([term.lower, term.upper]), needs=error)
        yield figure(t, term.t, f"{estimate}/{error}", result_format(term.t, 4))
        tails = f"2*NORMSDIST(-ABS({t}))" if shown.fit.known_sigma else f"TDIST(ABS({t}),fit_df,2)"
        yield figure(f"G{row}", term.p, tails, PROBABILITY, needs=t)
