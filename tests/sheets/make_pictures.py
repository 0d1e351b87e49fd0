"""Remake the manual's pictures of reports: python -m tests.sheets.make_pictures"""

import tempfile
from pathlib import Path

from lsqsheet.analysis.groups import read_groups
from lsqsheet.analysis.request import Request
from lsqsheet.grid import Grid
from lsqsheet.sheets.examples import EXAMPLES
from lsqsheet.sheets.reports import groups_sheets, report_sheets
from tests.support.libreoffice import Office
from tests.support.sheets.pictures import picture
from tests.support.sheets.reports import PUROMYCIN, analysed
from tests.support.workbooks import saved

IMAGES = Path(__file__).parents[2] / "docs" / "images"

_SQUARES = ("0.84 ± 0.08", "1.55 ± 0.10", "2.47 ± 0.12", "3.15 ± 0.14", "4.11 ± 0.16", "4.78 ± 0.18")
PENDULUM = [("Length (m)", "Period² (s²)"), *zip((0.2, 0.4, 0.6, 0.8, 1.0, 1.2), _SQUARES, strict=True)]

# Each picture's workbook and sheet.
PICTURES = {
    "residuals": ("pendulum", "Residuals"),
    "two-lines": ("textbook", "Residuals"),
    "working": ("textbook", "Working"),
    "pasta-line": ("pasta", "Best line"),
    "pasta-curve": ("pasta", "Curve"),
    "compare": ("pasta", "Compare"),
    "groups": ("groups", "Groups"),
}


def main():
    shared = Request("michaelis-menten", options={"by": "state", "shared": "Km"})
    makers = {
        **EXAMPLES,
        "pendulum": lambda: report_sheets(analysed(PENDULUM, derive="g = 4*PI()^2/slope")),
        "groups": lambda: groups_sheets(read_groups(Grid.from_rows(PUROMYCIN), shared)),
    }
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, Office() as office:
        books = {name: saved(make(), Path(folder, f"{name}.xlsx")) for name, make in makers.items()}
        for name, (book, sheet) in PICTURES.items():
            print(picture(office, books[book], sheet, IMAGES / f"{name}.png", pages=2 if name == "residuals" else 1))


if __name__ == "__main__":
    main()
