"""Remake the pictures of docs/jobs.md: python -m tests.jobs.make_pictures"""

import tempfile
from pathlib import Path

from tests.jobs import users
from tests.support.calc import row_of
from tests.support.libreoffice import Office
from tests.support.shared import ROOT
from tests.support.sheets.pictures import picture

IMAGES = ROOT / "docs" / "images"


def part(office, path, sheet, label, rows, last_column):
    """A copy of the workbook that prints only so many rows, from the one with this label, on one page."""
    with office.open(path) as book:
        top = row_of(book, sheet, label)
        book.sheet(sheet).setPrintAreas([book.range(f"A{top}:{last_column}{top + rows - 1}").RangeAddress])
        book.sheet(sheet).removeAllManualPageBreaks()
        book.document.StyleFamilies.getByName("PageStyles").getByName(book.sheet(sheet).PageStyle).ScaleToPages = 1
        return book.save(path.with_suffix(".ods"))


def main(office, folder):
    for table in (users.points, users.pendulum, users.plate, users.screen, users.sales):
        users.follow_the_manual(table, folder)
    picture(office, folder / "worksheet.xlsx", "Worksheet", IMAGES / "job-teacher.png", dots_per_inch=80)
    picture(office, folder / "g.xlsx", "Residuals", IMAGES / "job-student.png", dots_per_inch=110)
    for user, workbook, sheet, *area in (
        ("biologist", "elisa", "Calibration", "Unknowns", 9, "K"),
        ("screener", "ec50s", "Groups", "Compound", 11, "K"),
        ("analyst", "forecast", "Groups", "Region", 5, "N"),
    ):
        picture(office, part(office, folder / f"{workbook}.xlsx", sheet, *area), sheet, IMAGES / f"job-{user}.png")


if __name__ == "__main__":
    with Office() as office, tempfile.TemporaryDirectory() as folder:
        main(office, Path(folder))
