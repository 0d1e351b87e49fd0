"""The standards' table: the usual columns B to F, then each standard read back through the curve, and its recovery."""

from collections.abc import Iterator

import numpy as np

from lsqsheet.sheets.calibration.read_back import Reader
from lsqsheet.sheets.calibration.rows import RowWorking, Worked, shown
from lsqsheet.sheets.description import Cell, DefinedName, Highlight, Item, Run, Validation
from lsqsheet.sheets.pieces.residuals import residual_columns
from lsqsheet.sheets.pieces.rounding import error_format
from lsqsheet.sheets.pieces.table import given_columns, header_height
from lsqsheet.sheets.reports.blocks import ReportParts
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.styles import HEADER, HEADING, INPUT, NUMBER, QUIET, TOTAL, WARNING, Style

TOLERANCE = 0.2  # What ICH M10 allows a standard in a ligand-binding assay.


def concentration_style(x: np.ndarray) -> Style:
    """Three digits of the lowest standard."""
    lowest = float(x[x > 0].min())
    return NUMBER.showing(error_format(lowest, lowest / 10))


def tolerance_row(parts: ReportParts, row: int) -> Iterator[Item]:
    yield from (Cell(f"A{row}", "Tolerance"), Cell(f"B{row}", TOLERANCE, INPUT.showing("0%")))
    yield Cell(f"C{row}", "A standard is marked if its recovery is further from 100%", QUIET.aligned("left", 1))
    yield DefinedName("fit_tolerance", f"B{row}")
    yield Validation(f"B{row}", "Type a percentage, such as 15%.", between=(0, 1))


@np.errstate(all="ignore")
def standards_table(parts: ReportParts, model: ShownFit, reader: Reader) -> Iterator[Item]:
    table, x = parts.table, parts.table.x[0].values
    yield from (*given_columns(table), header_height(table), *residual_columns(table, model.expected(table), "DEF"))
    for column, title in ("D", "The curve"), ("G", "Read back through it"):
        yield Cell(f"{column}{table.header - 1}", title, HEADING.aligned("center"), span=3)
    found = reader.x_for(RowWorking(parts.hidden_cells, table.first, table.count), Worked("C", table.y.values))
    recovery = np.where(x > 0, found.values / x, np.nan)
    checks = np.where(x > 0, np.where(np.abs(recovery - 1) <= TOLERANCE, "within", "outside"), "").tolist()
    check = 'IF(IFERROR(ABS(H{row}-1)<=fit_tolerance,FALSE),"within","outside")'
    columns = {
        "G": ("concentration", found.cell, shown(found.values), concentration_style(x)),
        "H": ("recovery", 'IF(G{row}="","",IFERROR(G{row}/B{row},""))', shown(recovery), NUMBER.showing("0.0%")),
        "I": ("check", f'IF(AND(COUNT(B{{row}}:C{{row}},fit_tolerance)=3,N(B{{row}})>0),{check},"")', checks, NUMBER),
    }
    for column, (title, formula, values, style) in columns.items():
        yield from (Cell(f"{column}{table.header}", title, HEADER), Cell(table.total(column), style=TOTAL))
        yield Run(f"{column}{table.first}", table.count, values, style, formula)
    yield Highlight(f"I{table.first}:I{table.last}", f'I{table.first}="outside"', WARNING)
    yield parts.struck_when_stale(f"G{table.first}:I{table.last}")
