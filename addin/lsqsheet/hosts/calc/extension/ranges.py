"""Fetching cells. A range goes to the worker as a block: a dictionary of its rows, and of what they do not tell."""

from __future__ import annotations

from typing import Any

from com.sun.star.sheet.CellFlags import FORMULA
from com.sun.star.util.NumberFormat import DATE, DATETIME, LOGICAL, TIME

from .connection import Refusal
from .settings import SETTINGS

_MOST_CELLS = 20_000_000
_KINDS = {DATE: "date", TIME: "time", DATETIME: "date", LOGICAL: "logical"}


def block(document: Any, cells: Any) -> dict[str, Any]:
    """Numbers are floats, a blank is "", and an error is None, with Calc's number for it listed apart."""
    address = cells.RangeAddress
    top, left = address.StartRow, address.StartColumn
    if (address.EndRow - top + 1) * (address.EndColumn - left + 1) > _MOST_CELLS:
        raise Refusal(f"{cells.AbsoluteName} has more than {_MOST_CELLS:,} cells: select only the data.")
    rows = list(cells.getDataArray())
    errors = [
        (row, column, cells.getCellByPosition(column, row).getError())
        for row, values in enumerate(rows)
        if None in values
        for column, value in enumerate(values)
        if value is None
    ]
    formats = _formats(document, cells, top, left)
    place = {"top": top + 1, "left": left + 1, "first year": document.NullDate.Year}
    return {"rows": rows, "errors": errors, "formats": formats, "formulas": _last_formulas(cells, top, left), **place}


def _formats(document: Any, cells: Any, top: int, left: int) -> list[tuple[str, int, int, int, int]]:
    """The parts whose numbers stand for dates, times or TRUE and FALSE: Calc knows those by their format alone."""
    formats = document.NumberFormats
    return [
        (kind, part.StartRow - top, part.EndRow - top + 1, part.StartColumn - left, part.EndColumn - left + 1)
        for alike in cells.getUniqueCellFormatRanges()
        for kind in [_KINDS.get(formats.getByKey(alike.NumberFormat).Type & (DATETIME | LOGICAL))]
        if kind
        for part in alike.RangeAddresses
    ]


def _last_formulas(cells: Any, top: int, left: int) -> list[tuple[int, int, Any]]:
    """The foot of each block of formulas, where a total would be: its corner and its formulas."""
    found = []
    for part in cells.queryContentCells(FORMULA).RangeAddresses:
        bottom, column = part.EndRow - top, part.StartColumn - left
        row = max(part.StartRow - top, bottom + 1 - SETTINGS["rows of totals"])
        found.append(
            (row, column, cells.getCellRangeByPosition(column, row, part.EndColumn - left, bottom).FormulaArray)
        )
    return found


def used_part(cells: Any) -> Any:
    """Whole columns or rows, cut where the sheet's contents end. Any other range is left as it is."""
    sheet = cells.Spreadsheet
    address, whole = cells.RangeAddress, sheet.RangeAddress
    if address.EndRow < whole.EndRow and address.EndColumn < whole.EndColumn:
        return cells
    end = sheet.createCursor()
    end.gotoEndOfUsedArea(False)
    last = end.RangeAddress
    right = max(address.StartColumn, min(address.EndColumn, last.EndColumn))
    bottom = max(address.StartRow, min(address.EndRow, last.EndRow))
    return sheet.getCellRangeByPosition(address.StartColumn, address.StartRow, right, bottom)
