"""The few quantities that head a report, each with its error: g = 9.807 ± 0.067."""

import math
from collections.abc import Sequence

from lsqsheet.fitting import Fit, Term
from lsqsheet.sheets.pieces.rounding import with_error
from lsqsheet.sheets.pieces.sentences import Phrase, joined, number, quoted
from lsqsheet.sheets.reports.blocks import ReportParts
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.styles import DATE_FORMATS

MOST_RESULTS = 4  # More are better read from their table.
BETWEEN = ",   "


def answer_lines(parts: ReportParts, top: int, shown: ShownFit, equation: Phrase) -> tuple[Phrase, Phrase]:
    """What the fit was for, and what goes with it. The block of terms starts in row `top`.

    That is what the user derived, or else what the model's users report, such as a half-life or an EC50. With none of
    those it is the equation. With a known sigma, χ² says whether to believe it.
    """
    first, second = _lines(parts, top, shown, equation)
    fit = shown.fit
    if fit.known_sigma and fit.df:
        chi_squared = quoted("χ² = ") + number("fit_rss", fit.rss, 3) + " on " + Phrase("fit_df", str(fit.df)) + " df"
        second = joined([second, chi_squared.or_else("")], BETWEEN) if second.text else chi_squared.or_else("")
    return first, second


def _lines(parts: ReportParts, top: int, shown: ShownFit, equation: Phrase) -> tuple[Phrase, Phrase]:
    model, count = shown.asked.model, len(shown.estimates)
    terms = [*shown.fit.terms, *shown.derived]
    derived = range(count, len(terms))
    asked = [index for index in derived if terms[index].name not in dict(model.derived)]
    reported = [index for index in range(count) if terms[index].name == model.dose] + list(derived)
    if chosen := (asked or reported)[:MOST_RESULTS]:
        return _results(parts, top, shown, terms, chosen), equation
    if count > MOST_RESULTS:
        return equation, quoted("")
    results = _results(parts, top, shown, terms, range(count))
    # An exact fit has no errors, and its equation says all.
    return equation, results if shown.fit.known_sigma else quoted("").when("exact_fit=1", shown.fit.exact, results)


def _results(parts: ReportParts, top: int, shown: ShownFit, terms: Sequence[Term], chosen: Sequence[int]) -> Phrase:
    labels = [*shown.labels, *(term.name for term in shown.derived)]
    if shown.kind == "stored":
        text = BETWEEN.join(result_text(shown.fit, labels[index], terms[index]) for index in chosen)
        return Phrase(parts.record.kept("results", text), text)
    phrases = []
    for index in chosen:
        row, term = top + 1 + index, terms[index]
        found = Phrase(f"A{row}", labels[index]) + " = "
        error = f"C{row}" if shown.fit.known_sigma else f"IF(exact_fit=1,0,C{row})"
        found += with_error(f"B{row}", term.estimate, error, _error(shown.fit, term))
        if index == 0 and shown.line and parts.table.x[0].number_format in DATE_FORMATS.values():
            found += " per day"
        text = found.text if math.isfinite(term.estimate) else ""
        phrases.append(Phrase(parts.hidden_cells.cell("a result", text, found.or_else("").formula), text))
    return joined(phrases, BETWEEN)


def result_text(fit: Fit, label: str, term: Term) -> str:
    """An error says nothing of a side on which there is no limit, so that is said too."""
    estimate = fit.shown_estimate(term)
    if isinstance(estimate, str):
        return f"{label} {estimate}" if estimate[0] in "<>" else f"{label}: {estimate}"
    if not math.isfinite(estimate):
        return f"{label} has no value"
    sides = [side for side, value in (("lower", term.lower), ("upper", term.upper)) if math.isinf(value)]
    text = f"{label} = {with_error('', estimate, '', _error(fit, term)).text}"
    return text + f" (no {' or '.join(sides)} limit)" * bool(sides)


def _error(fit: Fit, term: Term) -> float:
    return 0.0 if fit.exact and not fit.known_sigma else term.standard_error
