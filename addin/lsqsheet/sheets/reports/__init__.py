"""The sheets that `fit -o`, `compare -o` and the ribbon make. Each stands alone, so it can be copied by itself."""

from lsqsheet.analysis.fits import Analysis
from lsqsheet.sheets.description import Sheet
from lsqsheet.sheets.reports.compare import compare_sheet
from lsqsheet.sheets.reports.residuals import NewPoints, Numbers, residuals_sheet
from lsqsheet.sheets.reports.working import has_working, working_sheet

__all__ = ["compare_sheet", "report_sheets", "residuals_sheet", "working_sheet"]


def report_sheets(analysis: Analysis, *, predict: NewPoints = (), inverse: Numbers = ()) -> list[Sheet]:
    """Residuals, and Working for a straight line."""
    residuals = residuals_sheet(analysis, predict=predict, inverse=inverse)
    return [residuals, working_sheet(analysis)] if has_working(analysis.fit) else [residuals]
