"""The textbook's exercise for a class: a Worksheet with the residual table left to fill in, and its Key."""

from lsqsheet.analysis.fits import Analysis
from lsqsheet.sheets.description import Sheet
from lsqsheet.sheets.worksheet.exercise import exercise_of
from lsqsheet.sheets.worksheet.key import key_sheet
from lsqsheet.sheets.worksheet.student import student_sheet


def worksheet_sheets(analysis: Analysis) -> list[Sheet]:
    """Each stands alone, so the teacher can hand out the first without the second."""
    exercise = exercise_of(analysis)
    return [student_sheet(exercise), key_sheet(exercise)]
