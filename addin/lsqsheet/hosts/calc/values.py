"""Calc's cells as ours, and our results as Calc's. `extension/ranges.py` makes the blocks."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from lsqsheet.hosts.calc.extension.errors import ERROR_NUMBERS, error_value
from lsqsheet.reading.cells.dates import EPOCH
from lsqsheet.reading.grid import CellError, Content, Grid

CalcRange = Mapping[str, Any]

_ERRORS = {number: CellError(text) for text, number in ERROR_NUMBERS.items()}
_FORMATS: Mapping[str, Callable[[float], Content]] = {
    "date": lambda days: (EPOCH.date() if days.is_integer() else EPOCH) + timedelta(days),
    "time": timedelta,
    "logical": bool,
}


def grid(block: CalcRange) -> Grid:
    rows = block["rows"]
    for row, column, number in block["errors"]:
        rows[row] = list(rows[row])
        rows[row][column] = _ERRORS.get(number, CellError.VALUE)
    for kind, top, bottom, left, right in block["formats"]:
        for row in range(top, bottom):
            cells = rows[row] = list(rows[row])
            cells[left:right] = [_formatted(kind, cell) for cell in cells[left:right]]
    return Grid.from_rows(rows, top=block["top"], left=block["left"], hidden=block.get("hidden", ()))


def _formatted(kind: str, cell: Content) -> Content:
    try:
        return _FORMATS[kind](cell) if isinstance(cell, float) else cell
    except OverflowError:
        return cell


def argument(value: Any) -> Any:
    return grid(value) if isinstance(value, dict) else value


def result(value: Any) -> tuple[tuple[float | str, ...], ...]:
    """Rows of plain values: the office's Python could not unpickle a numpy number or an enum."""
    rows = value if isinstance(value, list | tuple) else [[value]]
    return tuple(tuple(_plain(cell) for cell in row) for row in rows)


def _plain(cell: float | str | None) -> float | str:
    if isinstance(cell, CellError):
        return error_value(ERROR_NUMBERS.get(cell, ERROR_NUMBERS[CellError.VALUE]))
    if cell is None:
        return ""
    return str(cell) if isinstance(cell, str) else float(cell)
