"""The answer at the head of a report: in the user's own names, and rounded to what the errors support."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lsqsheet.expression import Apply, Name, Node, equation, evaluate, substitute, written_predictors, written_response
from lsqsheet.fitting import Fit
from lsqsheet.sheets.description import Cell, Height, Item
from lsqsheet.sheets.pieces.rounding import MOST_DIGITS, places_for, places_formula, to_places
from lsqsheet.sheets.pieces.sentences import Phrase, quoted
from lsqsheet.sheets.reports.blocks import LETTERS_PER_DIGIT, ReportParts
from lsqsheet.sheets.reports.frame import Frame
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.reports.status import Fault, status
from lsqsheet.sheets.styles import ANSWER, INK, QUIET, lines_needed

HEAD_ROWS = 4
TIMES = "·"
SIZES = ((18, 1), (16, 1), (14, 2), (12, 3), (11, 6), (10, 25))  # Of the font, each for up to so many lines.
ROWS_CHECKED = 1000
GREATEST_SHIFT = 0.5  # Rounding an equation may move the curve by this many of its own standard errors.


@dataclass(frozen=True)
class Variables:
    """What the user calls x and y. A formula takes them from hidden cells, so that a header stays text."""

    x: Phrase
    y: Phrase


def variables(parts: ReportParts, fit: Fit, short: bool = False) -> Variables:
    """As an equation that is typed again must have them, or else `short`, for reading."""
    headers = fit.model.headers
    x, y = _short_names(fit) if short else (written_predictors(headers), written_response(fit.y_name, headers))
    names = (x[fit.model.predictors[0]], y)
    return Variables(*(Phrase(parts.hidden_cells.cell("a variable's name", name), name) for name in names))


def _short_names(fit: Fit) -> tuple[dict[str, str], str]:
    """Without their units, unless those are what tells them apart."""
    full = [*fit.model.headers, fit.y_name]
    short = [re.sub(r"\s+[(\[][^()\[\]]*[)\]]$", "", name) or name for name in full]
    *x, y = short if len(set(short)) == len(set(full)) else full
    words = [name if re.fullmatch(r"(?!\d)\w+", name) else f"[{name}]" for name in x]
    return dict(zip(fit.model.predictors, words, strict=True)), y


def head(frame: Frame, title: str, answer: Phrase, more: Phrase, faults: Sequence[Fault]) -> Iterator[Item]:
    """Rows 1 to 4: the title, the answer, what goes with it, and the status."""
    width = frame.width(1, frame.summary)
    yield Cell("A1", title, replace(QUIET, wrap=True), span=frame.summary)
    yield Height(1, 4 + 13 * lines_needed(title, width))
    largest = math.inf
    for row, phrase, style in ((2, answer, ANSWER), (3, more, replace(ANSWER, colour=INK, bold=False))):
        spacing = LETTERS_PER_DIGIT * (1 if style.bold else 1.05)
        # A few letters are spare, since the numbers will change.
        fits = ((size, lines_needed(phrase.text + "0" * 4, width * 10 / size * spacing)) for size, _ in SIZES)
        options = [(size, lines) for (size, lines), (_, most) in zip(fits, SIZES, strict=True) if lines <= most]
        size, lines = next((option for option in options if option[0] <= largest), SIZES[-1])
        yield phrase.cell(f"A{row}", replace(style, size=size), frame.summary)
        yield Height(row, 6 + round(1.25 * size * lines) if phrase.text else 2)
        largest = max(10, min(12, size - 1))
    yield from status(4, faults, frame.summary - 1)


def rounded_equation(parts: ReportParts, shown: ShownFit) -> Phrase:
    """In a hidden cell of its own, which the chart's legend shows too."""
    if shown.kind == "stored":
        text = stored_equation(shown.fit)
        return Phrase(parts.record.kept("rounded equation", text), text)
    names = variables(parts, shown.fit, short=True)
    live = shown.live_equation(names.x, names.y)
    if shown.kind != "typed":
        live = _rounded_live(parts, shown, names, live)
    return Phrase(parts.hidden_cells.cell("rounded equation", live.text, live.formula), live.text)


def stored_equation(fit: Fit) -> str:
    """Each estimate to two digits of its error, and to more where errors that cancel would leave the curve astray."""
    errors = {name: error for name, error in fit.standard_errors.items() if error > 0}
    numerals: dict[str, Node] = {}
    if not fit.exact:
        rows = slice(0, None, fit.n // ROWS_CHECKED + 1)
        columns = {symbol: column[rows] for symbol, column in fit.columns.items()}
        weights = 1.0 if fit.reading_weights is None else fit.reading_weights[rows]
        for extra in range(MOST_DIGITS):
            places = {name: places_for(error) + extra for name, error in errors.items()}
            values = fit.parameters | {name: round(fit.parameters[name], count) for name, count in places.items()}
            with np.errstate(all="ignore"):
                shifts = evaluate(fit.model.expression, values | columns) - fit.at(columns)
            if fit.n * np.mean(weights * shifts**2) <= (GREATEST_SHIFT * fit.unit_sd) ** 2:
                break
        for name, count in places.items():
            numeral = Name(to_places("", abs(values[name]), "", count).text)
            numerals[name] = Apply("negate", (numeral,)) if values[name] < 0 else numeral
    exact = {name: value for name, value in fit.parameters.items() if name not in numerals}
    expression = substitute(fit.model.expression, numerals)
    x, y = _short_names(fit)
    text = equation(expression, exact, 10, x)
    return f"{y} = " + re.sub(r"(\[[^\]]*\])|\*", lambda found: found[1] or TIMES, text)  # But not in a header.


def _rounded_live(parts: ReportParts, shown: ShownFit, names: Variables, unrounded: Phrase) -> Phrase:
    """Each estimate to two digits of its error, or to one of the error that it would have alone, if that is finer."""
    fit = shown.fit
    rounded: list[Phrase] = []
    inexact = not fit.exact and fit.unit_sd > 0
    x, weights = fit.x[:, 0] - fit.model.origin, parts.table.weight_values
    squares = {"slope": float((weights * x**2).sum()), "intercept": float(weights.sum())}
    for (term, value), error, (variance, role) in zip(
        shown.estimates.items(), fit.standard_errors.values(), shown.variances(), strict=True
    ):
        alone = f"(spread_x+weight_total*{shown.centre}^2)" if role == "slope" else "weight_total"
        formula = f"MAX({places_formula(f'unit_sd*SQRT({variance})')},{places_formula(f'unit_sd/SQRT({alone})', 1)})"
        count = max(places_for(error), places_for(fit.unit_sd / squares[role] ** 0.5, 1)) if inexact else 0
        places = parts.hidden_cells.cell(f"places of the {role}", count, f"IF(exact_fit=1,0,IFERROR({formula},0))")
        name = shown.names[term]
        sign = quoted(" - " if rounded else "-").when(
            f"ROUND({name},{places})<0", round(value, count) < 0, quoted(" + " if rounded else "")
        )
        phrase = sign + to_places(f"ABS({name})", abs(value), places, count)
        variable = shown.line.shifted_name(names.x) if shown.line else names.x
        rounded.append(phrase + TIMES + variable if role == "slope" else phrase)
    whole = sum(rounded, names.y + " = ")
    return whole.when("IFERROR(AND(exact_fit=0,unit_sd>0),FALSE)", inexact, unrounded).or_else("")
