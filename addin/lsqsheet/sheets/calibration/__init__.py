"""The Calibration sheet: any curve that can be read back, its standards' recovery, and a table for unknowns."""

from collections.abc import Sequence

from lsqsheet.analysis.fits import Analysis
from lsqsheet.sheets.calibration.layout import CalibrationLayout
from lsqsheet.sheets.description import Sheet
from lsqsheet.sheets.render.limits import check_sheet


def calibration_sheets(analysis: Analysis, unknowns: Sequence[float] = ()) -> list[Sheet]:
    """`unknowns` are readings to start the table with, one in each row."""
    sheet = CalibrationLayout(analysis, unknowns).report().sheet
    check_sheet(sheet)
    return [sheet]
