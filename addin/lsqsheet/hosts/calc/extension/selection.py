"""What the user means by the selection: the table around one cell, several areas, and rows hidden by a filter."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Hashable

from com.sun.star.sheet.GeneralFunction import COUNT

from .connection import Refusal
from .ranges import block, used_part


@dataclass(frozen=True)
class Selection:
    areas: list[Any]
    filtered: set[int]  # Rows of the sheet, counted from 0.

    def address(self) -> str:
        return "; ".join(area.AbsoluteName.rpartition(".")[2].replace("$", "") for area in self.areas)

    def table(self, document: Any) -> Hashable:
        """A table is known by the place and the content of its first row, so it may grow and be edited."""
        rows = [area.getCellRangeByPosition(0, 0, area.Columns.Count - 1, 0) for area in self.areas]
        return document.RuntimeUID, *((row.AbsoluteName, row.getDataArray()) for row in rows)

    def blocks(self, document: Any) -> list[dict[str, Any]]:
        hidden = [row + 1 for row in self.filtered]
        return [{**block(document, area), "hidden": hidden} for area in self.areas]


def selected(document: Any) -> Selection:
    sheet, cells = document.CurrentController.ActiveSheet, document.CurrentSelection
    if not hasattr(cells, "queryVisibleCells"):
        raise Refusal("A chart or a drawing is selected: click a cell in your table of data, then try again.")
    if _is_one_cell(cells):
        cells = sheet.createCursorByRange(cells)
        cells.collapseToCurrentRegion()
    here = sheet.RangeAddress.Sheet  # With several tabs selected, Calc reports the same cells on each.
    pieces = sorted(
        [piece.StartColumn, piece.EndColumn, piece.StartRow, piece.EndRow]
        for piece in getattr(cells, "RangeAddresses", None) or [cells.RangeAddress]
        if piece.Sheet == here
    )
    lefts, rights, tops, bottoms = zip(*pieces)
    filtered = _filtered_rows(used_part(sheet.getCellRangeByPosition(min(lefts), min(tops), max(rights), max(bottoms))))
    areas = [
        used_part(sheet.getCellRangeByPosition(left, top, right, bottom))
        for left, right, top, bottom in _rejoined(pieces, filtered)
    ]
    if not any(area.computeFunction(COUNT) for area in areas):
        raise Refusal("The selection is empty: click a cell in your table of data, then try again.")
    return Selection(areas, filtered)


def _is_one_cell(cells: Any) -> bool:
    """A merged cell counts as one."""
    if hasattr(cells, "RangeAddresses"):
        return False
    first = cells.Spreadsheet.createCursorByRange(cells.getCellByPosition(0, 0))
    first.collapseToMergedArea()
    return hasattr(cells, "CellAddress") or bool(first.RangeAddress == cells.RangeAddress)


def _filtered_rows(cells: Any) -> set[int]:
    """Rows that were merely hidden, by hand or in an outline, are not among them."""
    address, rows = cells.RangeAddress, cells.Spreadsheet.Rows
    unseen = set(range(address.StartRow, address.EndRow + 1))
    for piece in cells.queryVisibleCells().RangeAddresses:
        unseen.difference_update(range(piece.StartRow, piece.EndRow + 1))
    return {row for row in unseen if rows.getByIndex(row).IsFiltered}


def _rejoined(pieces: list[list[int]], filtered: set[int]) -> list[list[int]]:
    """Calc reports a filtered range as its visible pieces. Joined again, the report can say what was left out."""
    boxes: list[list[int]] = []
    for left, right, top, bottom in pieces:
        if boxes and boxes[-1][:2] == [left, right] and filtered.issuperset(range(boxes[-1][3] + 1, top)):
            boxes[-1][3] = bottom
        else:
            boxes.append([left, right, top, bottom])
    return boxes
