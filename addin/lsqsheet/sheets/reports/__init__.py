"""The sheets that `fit -o`, `compare -o` and the ribbon make. Each that a button makes stands alone."""

from lsqsheet.analysis.fits import Analysis
from lsqsheet.sheets.description import Sheet
from lsqsheet.sheets.reports.compare import compare_sheet
from lsqsheet.sheets.reports.groups import groups_sheets
from lsqsheet.sheets.reports.residuals import NewPoints, Numbers, residuals_sheet
from lsqsheet.sheets.reports.working import has_working, working_sheet

__all__ = ["compare_sheet", "groups_sheets", "report_sheets", "residuals_sheet", "working_sheet"]


def report_sheets(analysis: Analysis, *, predict: NewPoints = (), inverse: Numbers = ()) -> list[Sheet]:
    """Residuals, and Working for a straight line, which follows its data."""
    residuals = residuals_sheet(analysis, predict=predict, inverse=inverse)
    return [residuals, working_sheet(analysis, residuals)] if has_working(analysis.fit) else [residuals]
