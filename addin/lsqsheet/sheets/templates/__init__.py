"""Workbooks that refit by formulas alone. A new one is a function that returns its sheets, and a line in TEMPLATES."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import BinaryIO

from lsqsheet.errors import LsqError, listed, nearest
from lsqsheet.sheets.description import Sheet
from lsqsheet.sheets.render import render
from lsqsheet.sheets.templates.cached import calculated
from lsqsheet.sheets.templates.calibration import calibration_sheets
from lsqsheet.sheets.templates.curve import curve_sheets
from lsqsheet.sheets.templates.line import line_sheets
from lsqsheet.sheets.templates.multiple import multiple_sheets

DEFAULT_ROWS = 1000
FEWEST_ROWS = 5  # Enough of each sample to fit.
MOST_ROWS = 50_000  # Every row holds formulas, used or not, and beyond this a workbook is slow to open.


@dataclass(frozen=True)
class Template:
    title: str
    summary: str
    sheets: Callable[[int], list[Sheet]]  # From the number of rows.


TEMPLATES: Mapping[str, Template] = {
    "line": Template("Straight line", "The best line against your own, with the working.", line_sheets),
    "curve": Template("Curve", "An exponential or a power law against the best line, with no guess.", curve_sheets),
    "multiple": Template("Multiple regression", "Up to six predictors, or a polynomial in one.", multiple_sheets),
    "calibration": Template("Calibration", "Weighted standards, and unknowns read back.", calibration_sheets),
}


def check_rows(rows: int) -> None:
    if not FEWEST_ROWS <= rows <= MOST_ROWS:
        raise LsqError(
            f"A template holds from {FEWEST_ROWS} to {MOST_ROWS:,} rows, not {rows:,}; "
            "choose a size in that range, or use lsqsheet fit for a longer table."
        )


def write_template(name: str, stream: BinaryIO, rows: int = DEFAULT_ROWS) -> None:
    if name not in TEMPLATES:
        meant = nearest(name, TEMPLATES)
        advice = f"did you mean {meant}?" if meant else f"choose {listed(TEMPLATES, 'or')}."
        raise LsqError(f"There is no template named '{name}'; {advice}")
    check_rows(rows)
    render(calculated(TEMPLATES[name].sheets, rows), stream)
