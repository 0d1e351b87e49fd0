"""The Calibration sheet: any curve that can be read back, its standards' recovery, and a table for unknowns."""

from collections.abc import Sequence

from lsqsheet.analysis.fits import Analysis
from lsqsheet.analysis.plates import Unknown
from lsqsheet.errors import LsqError
from lsqsheet.sheets.calibration.layout import CalibrationLayout
from lsqsheet.sheets.description import Sheet
from lsqsheet.sheets.render.limits import check_sheet


def calibration_sheets(analysis: Analysis, unknowns: Sequence[Unknown] = ()) -> list[Sheet]:
    """`unknowns` are the rows to start their table with."""
    if analysis.fit.job.readings > 1:
        raise LsqError("A calibration counts each unknown's own readings; leave out readings, and give the replicates.")
    sheet = CalibrationLayout(analysis, unknowns).report().sheet
    check_sheet(sheet)
    return [sheet]
