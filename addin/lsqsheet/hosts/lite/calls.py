"""The one entry that the functions of main.py reach, inside Lite.

xlwings hands over each argument as rows, or as None if it is omitted. In the rows an empty cell is None, an error is
its text, and a date or a time is a bare number. In the result it turns the text of an error into that error.
"""

from typing import Any

from lsqsheet.functions import REGISTRY
from lsqsheet.grid import CellError, Content, Grid, Rows
from lsqsheet.hosts.lite.dates import MIXED, mixes_dates

_ERRORS = {error.value: error for error in CellError}


def call(name: str, *given: Rows | None) -> list[list[float | str]]:
    function, arguments = REGISTRY[name], [None if rows is None else _grid(rows) for rows in given]
    # An empty cell arrives just as an omitted argument does. So a last option whose value is either is refused.
    while len(arguments) > len(function.arguments) and arguments[-1] is None:
        arguments.pop()
    result = function.call(*arguments)
    named = {each.name: rows or () for each, rows in zip(function.arguments, given, strict=False)}
    if mixes_dates(named.get("data", ()), result if "new_y" in named else named.get("new_x", ())):
        result = [[CellError.VALUE, MIXED]]
    return [[_plain(cell) for cell in row] for row in (result if isinstance(result, list) else [[result]])]


def _grid(rows: Rows) -> Grid:
    return Grid.from_rows([[_content(cell) for cell in row] for row in rows])


def _content(cell: Content) -> Content:
    if type(cell) is int:  # Pyodide makes an int of every whole number.
        return float(cell)
    return _ERRORS.get(cell, cell) if isinstance(cell, str) else cell


def _plain(cell: Any) -> float | str:
    return str(cell) if isinstance(cell, str) else float(cell)
