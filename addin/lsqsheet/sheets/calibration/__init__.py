"""The Calibration sheet: any curve that can be read back, its standards' recovery, and a table for unknowns."""

from collections.abc import Sequence

from lsqsheet.analysis.fits import Analysis
from lsqsheet.reading.plates import Unknown
from lsqsheet.sheets.calibration.layout import CalibrationLayout
from lsqsheet.sheets.description import Sheet
from lsqsheet.sheets.render.limits import check_sheet


def calibration_sheets(analysis: Analysis, unknowns: Sequence[Unknown] = ()) -> list[Sheet]:
    """`unknowns` are the rows to start their table with."""
    sheet = CalibrationLayout(analysis, unknowns).report().sheet
    check_sheet(sheet)
    return [sheet]
