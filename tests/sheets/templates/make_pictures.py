"""Remake the pictures of templates, Worksheet and Calibration: python -m tests.sheets.templates.make_pictures"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from lsqsheet.sheets.addresses import corners
from lsqsheet.sheets.calibration import calibration_sheets
from lsqsheet.sheets.description import DefinedName, Page
from lsqsheet.sheets.worksheet import worksheet_sheets
from tests.support.libreoffice import Office
from tests.support.shared import ROOT
from tests.support.sheets.pictures import picture
from tests.support.sheets.reports import TEXTBOOK, analysed
from tests.support.workbooks import saved

IMAGES = ROOT / "docs" / "images"
TEMPLATES = {
    "line": ("line", "Residuals"),
    "curve": ("curve", "Residuals"),
    "multiple": ("multiple", "Residuals"),
    "calibration": ("calibration", "Standards"),
    "unknowns": ("calibration", "Results"),
}
UNKNOWNS = [  # Made up, as the standards are.
    ["Serum 1", 0.612, 0.640, None, None, 10],
    ["Serum 2", 1.418, 1.391, None, None, 10],
    ["Serum 3", 0.118, 0.109, None, None, 2],
    ["Serum 4", 2.31, 2.36, None, None, 10],
]


def edited(office, path, cells):
    with office.open(path) as book:
        for place, content in cells.items():
            book.set(place, content)
        return book.save(path.with_name(f"edited-{path.name}"))


def worksheet(office, folder):
    path = saved(worksheet_sheets(analysed(TEXTBOOK, "y = 0.5x + 4.5")), folder / "worksheet.xlsx")
    path = edited(office, path, {"B5": [[0.7, 2]], "D10": [[6, 0, 0], [9.5, 2.5, None]]})
    picture(office, path, "Worksheet", IMAGES / "worksheet.png", dots_per_inch=90)


def calibration(office, folder):
    x = np.repeat(1000 / 2.5 ** np.arange(7)[::-1], 2).round(1)
    y = (0.06 + 2.9 / (1 + (x / 380) ** -1.1) + np.random.default_rng(2).normal(0, 0.008, len(x))).round(3)
    rows = [("IL-6 (pg/ml)", "Absorbance"), *zip(x.tolist(), y.tolist(), strict=True)]
    (sheet,) = calibration_sheets(analysed(rows, "4pl"))
    picture(office, saved([sheet], folder / "elisa.xlsx"), "Calibration", IMAGES / "calibration.png")
    row = corners(next(name.area for name in sheet.each(DefinedName) if name.name == "unknowns"))[0]
    path = saved([replace(sheet, page=Page(f"A{row - 3}:K{row + len(UNKNOWNS)}"))], folder / "unknowns.xlsx")
    picture(office, edited(office, path, {f"A{row}": UNKNOWNS}), "Calibration", IMAGES / "calibration-unknowns.png")


if __name__ == "__main__":
    with Office() as office, tempfile.TemporaryDirectory() as folder:
        for name, (template, sheet) in TEMPLATES.items():
            picture(office, ROOT / "workbooks" / f"{template}.xlsx", sheet, IMAGES / f"template-{name}.png")
        worksheet(office, Path(folder))
        calibration(office, Path(folder))
