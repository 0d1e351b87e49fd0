"""Refit for reports of format 1, which were laid out otherwise and store less.

Their formulas put limits the same distance either side of an estimate, and take the y in a weight to be the reading.
Their array formulas have no relays, so in LibreOffice the first edit after loading went unnoticed. Refit mends that.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lsqsheet.analysis.fits import analyse_observations
from lsqsheet.errors import LsqError
from lsqsheet.expression import Name, derivative, equation, evaluate, parse, substitute
from lsqsheet.fitting import Fit
from lsqsheet.fitting.solve import with_weights_of
from lsqsheet.fitting.weighting.scheme import FITTED, OBSERVED
from lsqsheet.grid import Grid
from lsqsheet.sheets.addresses import absolute, defined_names, letter
from lsqsheet.sheets.description import Cell
from lsqsheet.sheets.pieces.hidden import HiddenCells, relay
from lsqsheet.sheets.pieces.line import moments
from lsqsheet.sheets.pieces.table import DataTable, Given
from lsqsheet.sheets.refit.tagged import DAMAGED, NO_REPORT, CellChange, Formula, TaggedSheet, holds
from lsqsheet.sheets.reports.record import KEPT, Record, Settings, plain, same_data

_OPTIONS = ("start", "fixed", "bounds", "level")
_MOMENTS = ("weight_total", "mean_y", "spread_y", "mean_x", "spread_x")
LONGEST_ARRAY_FORMULA = 250  # Excel lets no program enter a longer one.


def refit(sheet: TaggedSheet, stored: dict[str, Any]) -> list[CellChange]:
    settings = _settings(sheet, stored)
    rows, observations = sheet.observations(settings)
    analysis = analyse_observations(observations, settings.request)
    fit = analysis.fit
    weights = None if fit.weights is None else Given("", fit.weights**-0.5 if fit.known_sigma else fit.weights)
    table = DataTable(1, fit.n, tuple(Given("", x) for x in fit.x.T), Given("", fit.y), weights, fit.known_sigma)
    scratch = HiddenCells(1, 1)
    record = Record(scratch)
    same_data(table, record, scratch)
    record.kept("notes", " ".join(analysis.fit_notes) or "None.")
    copies = _estimates(sheet, record, fit, "p_", "B")
    if "p_equation" in sheet.rows:
        for index, error in enumerate(fit.standard_errors.values(), 1):
            record.stored[f"term {index}", "C"] = plain(error)
    if settings.versus:
        rival = with_weights_of(fit, settings.versus, settings.versus_origin)
        copies += _estimates(sheet, record, rival, "versus_", "I")
    if not fit.scored:
        _margins(record, fit, *sheet.questions(settings))
    mended = _mended_check(sheet, ",".join(table.sources), copies), *_mended_moments(sheet, table)
    return [*sheet.changes(record, rows), *mended]


def mend_untagged(grid: Grid) -> list[CellChange]:
    """Working and Compare store nothing to refit, and have no tags. Their hidden cells' labels serve instead."""
    label = _MOMENTS[0] if holds(grid, _MOMENTS[0]) else "hash now"
    sheet = TaggedSheet(grid, label)
    kept = sheet.columns[KEPT] = sheet.columns[label] + 1
    if grid.cell(sheet.rows[label], kept + 1) not in (None, ""):  # It has relays already.
        raise LsqError(NO_REPORT)
    if label == "hash now":
        top, bottom = (_last_row_with(grid, text) for text in ("observed − expected", "Totals"))
        return [_mended_check(sheet, absolute(f"B{top}:{letter(kept - 1)}{bottom}"), [])]
    header = next((text for text in ("squared ÷ sigma²", "squared × weight", "squared") if holds(grid, text)), None)
    if header is None:
        raise LsqError(DAMAGED)
    column = Given("", np.ones(1))
    table = DataTable(1, 1, (column,), column, None if header == "squared" else column, "sigma" in header)
    return list(_mended_moments(sheet, table))


def _last_row_with(grid: Grid, text: str) -> int:
    if not holds(grid, text):
        raise LsqError(DAMAGED)
    return max(number for number, row in enumerate(grid.cells, 1) if text in row)


def _settings(sheet: TaggedSheet, stored: dict[str, Any]) -> Settings:
    uncertainties: dict[str, str | None] = {}
    if column := stored["weights_column"]:
        sheet.columns[column] = sheet.column(letter(len(stored["x"]) + 9))
        uncertainties[column] = None
    elif formula := stored["weights_formula"]:
        uncertainties["weights"] = equation(substitute(parse(formula, tuple(stored["x"])), {FITTED: Name(OBSERVED)}))
    options = {name: str(stored[name]) for name in _OPTIONS if stored[name]}
    return Settings.from_stored(stored | {"uncertainties": uncertainties, "options": options})


def _estimates(sheet: TaggedSheet, record: Record, fit: Fit, prefix: str, column: str) -> list[tuple[str, str]]:
    """Store them, unless formulas give them. Returns the name of each, with the tag of its copy."""
    if f"{prefix}equation" not in sheet.rows:
        return []
    record.stored[f"{prefix}equation", "B"] = fit.equation
    names, copies = defined_names(prefix, fit.parameters), []
    for index, (term, value) in enumerate(fit.parameters.items(), 1):
        record.stored[f"term {index}", column] = record.stored[f"{prefix}copy {index}", KEPT] = plain(value)
        copies += [(names[term], f"{prefix}copy {index}")] * (not fit.scored)
    return copies


@np.errstate(all="ignore")
def _margins(record: Record, fit: Fit, predict: np.ndarray, inverse: np.ndarray) -> None:
    def margin(point: np.ndarray) -> float:
        limits = fit.predict_limits(point[None, :])
        return float(limits.upper[0] - limits.value[0])

    for number, point in enumerate(predict, 1):
        record.kept(f"predict {number}, margin", margin(point))
        for index, value in enumerate(point, 1):
            record.kept(f"predict {number}, given {index}", value)
    for number, y in enumerate(inverse, 1):
        x = fit.inverse([y])
        slope = evaluate(derivative(fit.model.expression, "x"), fit.parameters | {"x": x[0]})
        record.kept(f"inverse {number}, margin", float(margin(x) / np.abs(slope)))
        record.kept(f"inverse {number}, given 1", y)


def _mended_check(sheet: TaggedSheet, data: str, copies: list[tuple[str, str]]) -> CellChange:
    """The check of the data, made to name their ranges."""
    kept = sheet.column(KEPT) + 1

    def at(tag: str) -> str:
        return absolute(f"{letter(kept)}{sheet.row(tag) + 1}")

    checks = [f"IF(ABS({at('hash now')}-{at('hash')})<={at('hash tolerance')},1,0)"]
    checks += [f"({name}={at(tag)})" for name, tag in copies]
    return sheet.row("up_to_date") + 1, kept, Formula(f"IFERROR({'*'.join(checks)}+0*COUNT({data}),0)")


def _mended_moments(sheet: TaggedSheet, table: DataTable) -> Iterator[CellChange]:
    """Each is moved aside, and read through a relay."""
    kept = sheet.column(KEPT) + 1
    scratch = HiddenCells(1, 1)
    moments(table, scratch)
    formulas = [item.formula for item in scratch.items() if isinstance(item, Cell) and item.array]
    for tag, formula in zip(_MOMENTS, formulas, strict=False):
        if formula and len(formula) <= LONGEST_ARRAY_FORMULA and tag in sheet.rows:
            row = sheet.rows[tag] + 1
            yield row, kept, Formula(relay(f"{letter(kept + 1)}{row}", formula))
            yield row, kept + 1, Formula(formula, array=True)
