"""The Residuals sheet: a summary, the table in columns B to I, and two charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from lsqsheet.analysis.fits import Analysis
from lsqsheet.expression import equation
from lsqsheet.fitting import Fit
from lsqsheet.fitting.models.presets import find_preset
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Height, Highlight, Item, Sheet
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.line import moments
from lsqsheet.sheets.pieces.residuals import residual_table, verdict
from lsqsheet.sheets.pieces.sentences import Phrase, quoted
from lsqsheet.sheets.render.limits import check_sheet
from lsqsheet.sheets.reports import observed
from lsqsheet.sheets.reports.blocks import ReportParts
from lsqsheet.sheets.reports.charts import report_charts
from lsqsheet.sheets.reports.curves import curves
from lsqsheet.sheets.reports.predictions import predictions_block, questions
from lsqsheet.sheets.reports.record import Record, Settings, Stored, options_to_keep, same_data
from lsqsheet.sheets.reports.shown import ShownFit, shown_fits
from lsqsheet.sheets.reports.statistics import ANOVA_HEIGHT, STATISTICS_HEIGHT, anova_block, statistics_block
from lsqsheet.sheets.reports.status import TOO_FEW, Fault, chart_faults, data_faults, row_fault, status
from lsqsheet.sheets.reports.terms import estimates_intact, terms_block, terms_height
from lsqsheet.sheets.styles import SENTENCE, STALE

NewPoints = Sequence[object] | np.ndarray
Numbers = Sequence[float] | np.ndarray

SHORT_TABLE = 40  # Under a table this short the analysis of variance is still in sight, and leaves more room above.


@dataclass(frozen=True)
class Report:
    sheet: Sheet
    stored: dict[tuple[str, str], Stored]  # What Refit writes, by the tags of its row and column.


def residuals_sheet(analysis: Analysis, *, predict: NewPoints = (), inverse: Numbers = ()) -> Sheet:
    sheet = residuals_report(analysis, analysis.versus, predict, inverse).sheet
    check_sheet(sheet)
    return sheet


def residuals_report(analysis: Analysis, rival: Fit, predict: NewPoints, inverse: Numbers) -> Report:
    both = model, versus = shown_fits(analysis.fit, rival, bool(analysis.request.given("bounds")))
    asked = questions(model.fit, predict, inverse)
    anova = None if analysis.request.given("bounds") else model.fit.anova
    anova_above = anova is not None and model.fit.n > SHORT_TABLE
    source = " ".join(analysis.observations.notes)
    notes = "" if model.kind == "typed" else " ".join(analysis.fit.notes)
    has_notes = bool(notes) or model.goes_stale

    form = _form(model)
    equations_top = 4 + bool(form)
    heights = [
        terms_height(*both),
        STATISTICS_HEIGHT,
        ANOVA_HEIGHT * anova_above,
        asked.height,
        has_notes + bool(source),
    ]
    tops = list(accumulate((height + 1 if height else 0 for height in heights), initial=equations_top + 5))
    terms_top, statistics_top, anova_top, predictions_top, notes_top, titles_row = tops
    table = observed.table_of(analysis.observations, model.fit, titles_row + 1)
    bottom = table.totals
    if anova and not anova_above:
        anova_top, bottom = bottom + 2, bottom + 1 + ANOVA_HEIGHT
    last_column = len(table.x) + (9 if table.weights else 8)
    hidden_cells = HiddenCells(last_column + 3, max(bottom, observed.ONE_PAGE) + 3)
    parts = ReportParts(table, hidden_cells, Record(hidden_cells), moments(table, hidden_cells))

    expected = model.expected(table), versus.expected(table)
    drawn = curves(table, both, hidden_cells) if len(table.x) == 1 else []
    stale = _name_up_to_date(parts, both)
    items = [
        *observed.heading("Residuals", analysis.observations, _hint(both)),
        *(observed.sentence(4, "Form", form) if form else ()),
        *_equations(parts, equations_top, both),
        *observed.sentence(equations_top + 2, "Verdict", verdict(table, *expected)),
        *status(equations_top + 3, _faults(parts, both)),
        *terms_block(parts, terms_top, *both),
        *statistics_block(parts, statistics_top, *both),
        *(anova_block(anova_top, model.fit, anova) if anova else ()),
        *predictions_block(parts, predictions_top, model, asked, drawn[0] if drawn else None),
        *(observed.sentence(notes_top, "Notes", _notes(parts, notes), 1 + model.goes_stale) if has_notes else ()),
        *(observed.sentence(notes_top + has_notes, observed.SOURCE, source) if source else ()),
        *(Height(top - 1, observed.GAP) for top in sorted(set(tops))),
        *residual_table(table, *expected),
        *observed.widths(table, last_column),
        Height(table.last + 1, observed.GAP),
    ]
    terms = f"{terms_top + 1}:{{}}{terms_top + heights[0] - 1}"
    if model.goes_stale:
        areas = [f"B{equations_top}", "B" + terms.format("G")]
        areas.append(
            f"{table.column('C')}{predictions_top + 1}:{table.column('C')}{predictions_top + asked.height - 1}"
        )
        areas += [f"B{anova_top + 1}:F{anova_top + ANOVA_HEIGHT - 1}"] * (anova is not None)
        items += [Highlight(area, stale, STALE) for area in areas]
    if versus.goes_stale:
        items += [Highlight(area, stale, STALE) for area in (f"B{equations_top + 1}", "I" + terms.format("I"))]

    plot_both = versus.kind == "typed" and table.count <= SHORT_TABLE
    chart_column = letter(last_column + 2)
    places, chart_bottom = observed.chart_places(items, chart_column)
    items += report_charts(table, both, drawn, hidden_cells, places, [("D", "E"), ("G", "H")][: 1 + plot_both])
    parts.record.close(table, _settings(analysis, both))
    page = observed.page(table, chart_column, max(bottom, chart_bottom))
    return Report(Sheet("Residuals", (*items, *hidden_cells.items()), page), parts.record.stored)


def _form(model: ShownFit) -> str:
    """The model in letters, to show which term is which. A multiple regression's are named after their columns."""
    fitted = model.fit.model
    preset = find_preset(fitted.name) is not None
    if model.kind != "stored" or not model.estimates or (preset and len(fitted.predictors) > 1):
        return ""
    return f"y = {equation(fitted.expression)}" + f"   ({fitted.name})" * preset


def _hint(both: Sequence[ShownFit]) -> str:
    if any(shown.goes_stale for shown in both):
        return (
            "Yellow cells are yours to change. After changing the data, press Refit. Clear a cell to leave its row out."
        )
    return "Try a slope and an intercept of your own. " * (both[1].kind == "typed") + observed.LIVE_HINT


def _equations(parts: ReportParts, top: int, both: Sequence[ShownFit]) -> Iterator[Item]:
    for row, shown in enumerate(both, top):
        if shown.kind == "stored":
            text = shown.fit.equation
            yield parts.record.shown(f"{shown.prefix}equation", f"B{row}", text, SENTENCE, span=8)
            yield from observed.labelled(row, shown.title, text + "0" * 4 * len(shown.estimates))  # Room for a refit.
        else:
            yield from observed.sentence(row, shown.title, shown.live_equation())


def _name_up_to_date(parts: ReportParts, both: tuple[ShownFit, ShownFit]) -> str:
    """Define `up_to_date`, which is 1 while all that Python stored still holds. Returns the opposite condition."""
    checks = [same_data(parts.table, parts.record, parts.hidden_cells), estimates_intact(parts, both)]
    at = parts.hidden_cells.named("up_to_date", 1, f"IFERROR({'*'.join(filter(None, checks))},0)")
    return f"{at}=0"


def _notes(parts: ReportParts, notes: str) -> Phrase:
    kept = Phrase(parts.record.kept("notes", notes or "None."), notes or "None.")
    return kept.when("up_to_date=1", True, quoted("The old notes no longer apply. Refit writes new ones."))


def _faults(parts: ReportParts, both: Sequence[ShownFit]) -> list[Fault]:
    faults = data_faults(parts.table)
    for shown in both:
        names = ",".join(shown.names.values())
        if shown.kind != "stored":
            typed = shown.kind == "typed"
            sentence = "Type both a slope and an intercept." if typed else TOO_FEW
            faults.append((f"COUNT({names})<{len(shown.names)}", sentence))
    faults.append(row_fault(parts.table, "FI"))
    if any(shown.goes_stale for shown in both):
        faults.append(
            ("up_to_date=0", "The data no longer match the stored estimates. Press Refit, or fit them again.")
        )
    return faults + chart_faults(parts.table, parts.hidden_cells)


def _settings(analysis: Analysis, both: tuple[ShownFit, ShownFit]) -> Settings:
    request, observations, versus = analysis.request, analysis.observations, both[1]
    weights = observations.weights
    return Settings(
        model=request.model,
        x=[column.name for column in observations.x],
        y=observations.y.name,
        x_kinds=[column.kind for column in observations.x],
        weights_column="sigma"
        if observations.sigma
        else None
        if weights is None or isinstance(weights, str)
        else "weights",
        weights_formula=weights if isinstance(weights, str) else None,
        options=options_to_keep(request),
        origin=analysis.fit.model.origin,
        versus=versus.fit.model.name if versus.goes_stale else None,
        versus_origin=versus.fit.model.origin,
    )
