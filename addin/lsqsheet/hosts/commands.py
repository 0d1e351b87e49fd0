"""The jobs that Excel's ribbon and Calc's menu both offer, with the words that both show."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from html import escape
from itertools import count
from pathlib import Path

from lsqsheet.analysis.fits import analyse, compare
from lsqsheet.analysis.groups import is_grouped, read_groups
from lsqsheet.analysis.options import options_for
from lsqsheet.analysis.plates import analyse_plate
from lsqsheet.analysis.request import Request
from lsqsheet.errors import LsqError, Question
from lsqsheet.functions.manual import functions_page
from lsqsheet.grid import Grid
from lsqsheet.hosts.boxes import BOXES, Control, as_request, refusal_for_boxes
from lsqsheet.hosts.formats import refuse_text_dates
from lsqsheet.reading.cells.dates import EPOCH
from lsqsheet.sheets import reports
from lsqsheet.sheets.calibration import calibration_sheets
from lsqsheet.sheets.description import Sheet
from lsqsheet.sheets.refit import Formula, refit
from lsqsheet.sheets.render import render
from lsqsheet.sheets.reports.record import Stored
from lsqsheet.sheets.worksheet import worksheet_sheets

_SHEET_NAME_LENGTH = 31


@dataclass(frozen=True)
class Button(Control):
    """A command that makes sheets from the selection, and the boxes that it reads."""

    boxes: tuple[str, ...]
    sheets: Callable[[Grid, Request], list[Sheet]]


def _fitted(grid: Grid, request: Request) -> list[Sheet]:
    if is_grouped(request):
        return reports.groups_sheets(read_groups(grid, request))
    return [reports.residuals_sheet(analyse(grid, request))]


def _compared(grid: Grid, request: Request) -> list[Sheet]:
    """The suitable presets, joined by any formula in the Model and Versus boxes."""
    return [reports.compare_sheet(compare(grid, request, also=[request.model, request.versus or ""]))]


_READING = tuple(option.name for option in options_for("reading"))
BUTTONS = {
    "table": Button(
        "Residual table",
        "Fit the model to the selected data, or to each group, and put the residual table and charts on a new sheet.",
        (*BOXES,),
        _fitted,
    ),
    "compare": Button(
        "Compare models",
        "Fit every preset that suits the selected data, with any model in the boxes, and rank them on a new sheet.",
        (*BOXES,),
        _compared,
    ),
    "working": Button(
        "Show working",
        "Work out the best straight line step by step on a new sheet: the sums, the normal equations, their solution.",
        _READING,
        lambda grid, request: [reports.working_sheet(analyse(grid, request))],
    ),
    "worksheet": Button(
        "Worksheet",
        "A page for a class: the data, a chart and the residual table to fill in, which marks itself. Its key follows.",
        (*BOXES,),
        lambda grid, request: worksheet_sheets(analyse(grid, request)),
    ),
    "calibration": Button(
        "Calibration",
        "Fit the selected standards, and read back the unknowns: rows with no concentration, or pasted later.",
        tuple(name for name in BOXES if name != "versus"),
        lambda grid, request: calibration_sheets(*analyse_plate(grid, request)),
    ),
}
COMMANDS = {
    "refit": Control("Refit", "Refresh this report's estimates from its own columns, with its own model."),
    "templates": Control("Templates", "Open a new workbook that refits by formulas alone, for readers with no add-in."),
    "help": Control("Help", "Show the buttons, functions and models."),
}


def write_report(
    button: str,
    grid: Grid,
    path: Path,
    typed: Mapping[str, str],
    progress: Callable[[int, int], None] | None = None,
    *,
    first_year: int = EPOCH.year,
) -> None:
    """Write a workbook of self-contained sheets for the host to import.

    `typed` has each box's text, by its name. `first_year` is where the receiving workbook counts its dates from.
    """
    refuse_text_dates(grid, first_year)
    request = as_request({name: typed.get(name, "") for name in BUTTONS[button].boxes})
    try:
        sheets = BUTTONS[button].sheets(grid, request)
    except Question as question:
        raise LsqError(refusal_for_boxes(question)) from None
    with path.open("wb") as stream:
        render(sheets, stream, progress, from_1904=first_year == 1904)


def refit_runs(grid: Grid) -> list[tuple[int, int, list[Stored] | Formula]]:
    """Refit's changes, with the values of adjoining rows gathered, to be written down their column in one call.

    Excel misplaces a block that is written while a filter hides rows, so then each cell goes alone.
    """
    runs: list[tuple[int, int, list[Stored] | Formula]] = []
    for row, column, value in refit(grid):
        top, left, above = runs[-1] if runs and not grid.hidden else (0, 0, None)
        if isinstance(value, Formula):
            runs.append((row, column, value))
        elif isinstance(above, list) and (top + len(above), left) == (row, column):
            above.append(value)
        else:
            runs.append((row, column, [value]))
    return runs


def free_sheet_name(wanted: str, taken: Iterable[str]) -> str:
    """`wanted`, or "wanted 2" and so on. Sheets' names ignore letter case."""
    legal = re.sub(r"[\\/?*\[\]:']", " ", wanted).strip() or "Sheet"
    used = {name.casefold() for name in taken} | {"history"}
    endings = (f" {number}" if number > 1 else "" for number in count(1))
    names = (legal[: _SHEET_NAME_LENGTH - len(ending)] + ending for ending in endings)
    return next(name for name in names if name.casefold() not in used)


def manual_page() -> str:
    """The Help button's page. It needs no network."""
    from markdown_it import MarkdownIt

    controls: list[Control] = [*BOXES.values(), *BUTTONS.values(), *COMMANDS.values()]
    rows = "".join(f"<tr><td><b>{escape(each.label)}</b></td><td>{escape(each.tip)}</td></tr>" for each in controls)
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>lsqsheet help</title><style>
body {{ font: 16px/1.5 Calibri, sans-serif; max-width: 52em; margin: 2em auto; padding: 0 1em; color: #222 }}
h1, h2 {{ color: #1f5f8b }} table {{ border-collapse: collapse }} code {{ background: #f2f5f8 }}
td, th {{ border-bottom: 1px solid #ddd; padding: .3em 1em .3em 0; text-align: left; vertical-align: top }}
</style></head><body>
<h1>lsqsheet</h1>
<p>Select your data, or one cell inside it, and press a button. Results go on a new sheet.</p>
<table>{rows}</table>
{MarkdownIt().enable("table").render(functions_page())}
</body></html>
"""
