"""A worksheet function's arguments as a Request."""

import re
from collections.abc import Sequence
from typing import Any

from lsqsheet.analysis.options import OPTIONS, Option, Typed
from lsqsheet.analysis.request import Request
from lsqsheet.errors import LsqError, listed, nearest
from lsqsheet.functions.frames import as_grid
from lsqsheet.grid import CellError, Content, Grid

OPTIONS_HELP = f'Options in pairs, as in "weights", "1/x^2". The names are {listed(OPTIONS)}.'
_FORMULA_SIGN = re.compile("[=+*/^]")  # A cell that has one is no name for the cell beside it.


def filled_cells(value: Any) -> list[Content]:
    return [cell for row in as_grid(value).rows() for cell in row if cell is not None and cell != ""]


def as_text(value: Any, what: str) -> str:
    """One cell's text, or "" for an empty or omitted one."""
    cells = [value] if type(value) is str else filled_cells(value)
    if len(cells) > 1:
        if what == "model" and sum(map(_is_number, cells)) > 1:
            raise LsqError(
                "The second argument is the model, not a range of x values as in LINEST; "
                'write =LSQ_FIT(C2:C9, "line", "x", A2:A9).'
            )
        raise LsqError(f"The {what} must be one piece of text, not a range of {len(cells)} cells.")
    if cells and isinstance(cells[0], CellError):
        raise LsqError(f"The {what} is {cells[0]}; if it is text, put it in double quotes.")
    return "".join(f"{cell:.17g}" if isinstance(cell, float) and cell % 1 == 0 else str(cell) for cell in cells).strip()


def read_request(model: Any, options: Sequence[Any], versus: Any = None) -> Request:
    model_text, versus_text = as_text(model, "model"), as_text(versus, "versus model")
    if len(options) % 2:
        if skipped := [text for text in (model_text, versus_text) if text.lower() in OPTIONS]:
            raise LsqError(f'"{skipped[0]}" stands where a model belongs; put "line", or an empty place, before it.')
        raise LsqError('Options come in pairs of a name and a value, as in "weights", "1/x^2"; one has no value.')
    given: dict[str, list[Typed]] = {}
    for key, value in zip(options[::2], options[1::2], strict=True):
        name = re.sub("[-_]", " ", as_text(key, "option's name").lower())
        if not name and not filled_cells(value):
            continue
        if name not in OPTIONS:
            guess = nearest(name, OPTIONS)
            advice = f'did you mean "{guess}"?' if guess else f"use {listed(OPTIONS, 'or')}."
            raise LsqError(f'There is no option "{name[:40]}"; {advice}')
        given.setdefault(name, []).append(_typed(OPTIONS[name], value))
    request = Request(model_text or "line", versus_text or None, given)
    for name in given:  # A mistake is refused even by a function that has no use for that option.
        request.value(name)
    return request


def _typed(option: Option, value: Any) -> Typed:
    grid = as_grid(value)
    if len(grid.cells) > 1 or grid.width > 1:
        if not option.parse:
            return grid  # One cell names a column. More are the column itself.
        if option.repeats:
            return _as_lines(option, grid)
    return as_text(grid, f"value of {option.name}")


def _as_lines(option: Option, grid: Grid) -> str:
    """A range of values, or of names beside (or above) values, as the text that says the same."""
    rows = grid.rows()
    names_above = len(rows) == 2 and all(isinstance(cell, str) for cell in rows[0]) and _is_number(rows[1][0])
    lines = []
    for row in zip(*rows, strict=True) if option.assigns and names_above else rows:
        cells = filled_cells([row])
        texts = [as_text(cell, f"value of {option.name}") for cell in cells]
        is_pair = option.assigns and len(cells) == 2 and (_is_number(cells[1]) or not _FORMULA_SIGN.search(texts[0]))
        lines += ["=".join(texts)] if is_pair else texts
    return "\n".join(lines)


def _is_number(cell: Content) -> bool:
    return isinstance(cell, int | float)
