"""Refit: fit a report's own columns again with its own model, and say which cells to change."""

from dataclasses import replace

from lsqsheet.analysis.fits import analyse_observations
from lsqsheet.fitting.solve import with_weights_of
from lsqsheet.grid import Grid
from lsqsheet.sheets.calibration import layout as calibration
from lsqsheet.sheets.refit import format_1, groups
from lsqsheet.sheets.refit.tagged import CellChange, Formula, TaggedSheet, holds
from lsqsheet.sheets.reports.charts.curves import Spacing
from lsqsheet.sheets.reports.diagnostics import STUDENTIZED
from lsqsheet.sheets.reports.record import MARKER, Settings
from lsqsheet.sheets.reports.residuals import ResidualsLayout

__all__ = ["CellChange", "Formula", "refit"]


def refit(grid: Grid) -> list[CellChange]:
    """`grid` has the sheet's values from A1. Each change is a row and a column, from 1, and what the cell is to hold.

    They are in order of column, then row. Only a hidden cell is ever given a formula.
    """
    changes = _refitted(TaggedSheet(grid)) if holds(grid, MARKER) else format_1.mend_untagged(grid)
    return sorted(changes, key=lambda change: (change[1], change[0]))


def _refitted(sheet: TaggedSheet) -> list[CellChange]:
    stored = sheet.settings()
    if stored["format"] == 1:
        return format_1.refit(sheet, stored)
    if (settings := Settings.from_stored(stored)).groups:
        return groups.refit(sheet, settings)
    rows, observations = sheet.observations(settings)
    analysis = analyse_observations(observations, settings.request)
    if calibration.TAG in sheet.rows:
        spacing = Spacing(settings.curve_points, settings.logarithmic)
        record = calibration.CalibrationLayout(analysis, spacing=spacing).report().record
    else:
        rival = with_weights_of(analysis.fit, settings.versus or "mean", settings.versus_origin)
        made = replace(settings, studentized=STUDENTIZED in sheet.columns)
        record = ResidualsLayout(analysis, rival, *sheet.questions(settings), made).report().record
    return sheet.changes(record, rows)
