"""What the blocks of a report's summary have in common."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, Height, Item
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.line import Moments
from lsqsheet.sheets.pieces.table import COLUMN_WIDTH, DataTable, row_points
from lsqsheet.sheets.reports.record import Record
from lsqsheet.sheets.styles import HEADING, NUMBER, SUBHEADER, lines_needed, result_format


@dataclass(frozen=True, eq=False)
class ReportParts:
    table: DataTable
    hidden_cells: HiddenCells
    record: Record
    moments: Moments


def block_header(row: int, title: str, labels: Sequence[str], least: int = 8) -> Iterator[Item]:
    """A title in column A, and labels from B on, tinted across at least `least` columns."""
    yield Cell(f"A{row}", title, HEADING)
    for column, label in enumerate([*labels, *[""] * (least - len(labels))], 2):
        yield Cell(f"{letter(column)}{row}", label, SUBHEADER)
    yield Height(row, row_points(max((lines_needed(label, COLUMN_WIDTH + 1) for label in labels), default=1)))


def figure(at: str, value: float, formula: str, number_format: str | None = None, needs: str = "") -> Cell:
    """A statistic, blank when it does not exist. Name a cell that may be blank in `needs`: Sheets takes "" for 0."""
    if needs:
        formula = f'IF(ISNUMBER({needs}),{formula},"")'
    style = NUMBER.showing(number_format or result_format(value))
    return Cell(at, float(value) if np.isfinite(value) else "", style, f'IFERROR({formula},"")')
