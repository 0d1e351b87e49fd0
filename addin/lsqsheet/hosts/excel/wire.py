"""Cells as they travel between VBA and Python. vba/cells.bas is the other end."""

import re
from collections.abc import Sequence
from typing import Any

from lsqsheet.errors import LsqError
from lsqsheet.reading.cells.spellings import spelling
from lsqsheet.reading.grid import CellError, Grid, understood

# A VBA function that returns an array with any longer text in it shows #VALUE! throughout.
LONGEST_TEXT = 255


def grid(areas: Sequence[Any]) -> Grid:
    grids = [
        Grid.from_rows(rows, top=int(top), left=int(left), hidden=_hidden_rows(int(top), flags or ()))
        for top, left, rows, flags, _ in areas
    ]
    return Grid.from_areas(grids)


def _hidden_rows(top: int, flags: Sequence[bool]) -> set[int]:
    return {row for row, hidden in enumerate(flags, top) if hidden}


def check_dates(areas: Sequence[Any], given: Any) -> None:
    """Real dates keep the workbook's own numbers, but one that is read from text is counted from 1900."""
    if any(from_1904 for *_, from_1904 in areas):
        _refuse_text_dates(given)


def _refuse_text_dates(content: Any) -> None:
    if isinstance(content, tuple):
        for part in content:
            _refuse_text_dates(part)
    elif isinstance(content, str) and spelling(re.sub("[1-9]", "0", content)).forms[0].meaning in ("date", "datetime"):
        raise LsqError(
            f"'{content}' is text, and this workbook counts its dates from 1904; "
            "enter it as a real date, or with the DATE function."
        )


def argument(kind: str, content: Any) -> Any:
    """A worksheet function's argument in the form that the registry takes."""
    if kind == "range":
        return grid(content)
    if isinstance(content, tuple):
        # Excel gives an array of one row a single dimension.
        return content if isinstance(content[0], tuple) else (content,)
    return understood(content)


def result(value: Any) -> list[list[Any]]:
    """A worksheet function's result, followed by the empty row that VBA drops."""
    if isinstance(value, Sequence) and not isinstance(value, str):
        rows = [[_fitted_in(_sent(cell)) for cell in row] for row in value]
    else:
        rows = [[_sent(value)]]
    return [*rows, [""] * len(rows[0])]


def _sent(cell: float | str) -> float | int | str:
    if isinstance(cell, CellError):
        return cell.number
    return cell if isinstance(cell, str) else float(cell)


def _fitted_in(cell: float | str) -> float | str:
    if isinstance(cell, str) and len(units := cell.encode("utf-16-le", "surrogatepass")) > 2 * LONGEST_TEXT:
        return units[: 2 * (LONGEST_TEXT - 1)].decode("utf-16-le", "ignore") + "…"
    return cell
