"""Calc's cells as ours, and our results as Calc's. `extension/ranges.py` makes the blocks."""

from collections.abc import Iterable, Mapping
from typing import Any

from lsqsheet.grid import CellError, Grid
from lsqsheet.hosts.calc.extension.errors import ERROR_NUMBERS, error_value
from lsqsheet.hosts.formats import with_formats
from lsqsheet.hosts.sums import with_sums
from lsqsheet.reading.cells.dates import EPOCH

CalcRange = Mapping[str, Any]

_ERRORS = {number: CellError(text) for text, number in ERROR_NUMBERS.items()}


def grid(block: CalcRange) -> Grid:
    rows = block["rows"]
    for row, column, number in block["errors"]:
        rows[row] = list(rows[row])
        rows[row][column] = _ERRORS.get(number, CellError.VALUE)
    rows = with_formats(rows, block["formats"])
    cells = Grid.from_rows(rows, top=block["top"], left=block["left"], hidden=block.get("hidden", ()))
    return with_sums(cells, block["formulas"])


def first_year(arguments: Iterable[Any]) -> int:
    """Where the document counts its dates from."""
    return next((int(each["first year"]) for each in arguments if isinstance(each, dict)), EPOCH.year)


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
