"""Cells as they travel between VBA and Python. vba/cells.bas is the other end."""

from collections.abc import Sequence
from typing import Any

from lsqsheet.errors import LsqError
from lsqsheet.grid import CellError, Grid, understood
from lsqsheet.hosts.areas import joined
from lsqsheet.hosts.formats import FormattedPart, format_meaning, with_formats
from lsqsheet.hosts.sums import with_sums
from lsqsheet.reading.cells.dates import EPOCH

# A VBA function that returns an array with any longer text in it shows #VALUE! throughout.
LONGEST_TEXT = 255


def grid(areas: Sequence[Any]) -> Grid:
    return joined([_area(packed) for packed in areas])


def _area(packed: Sequence[Any]) -> Grid:
    top, left, rows, formats, formulas, flags, _ = packed
    hidden = {row for row, hidden in enumerate(flags or (), int(top)) if hidden}
    rows = with_formats(rows, map(_formatted_part, formats or ()))
    return with_sums(Grid.from_rows(rows, top=int(top), left=int(left), hidden=hidden), formulas or ())


def _formatted_part(packed: Sequence[Any]) -> FormattedPart:
    code, top, bottom, left, right = packed
    return format_meaning(code), int(top), int(bottom), int(left), int(right)


def first_year(areas: Sequence[Any]) -> int:
    """Where their workbook counts its dates from."""
    return 1904 if any(from_1904 for *_, from_1904 in areas) else EPOCH.year


def preview(typed: Sequence[tuple[str, str]], areas: Sequence[Any]) -> str:
    """For each picker: its name, what it shows while empty, and its entries. ASCII's own separators part them."""
    from lsqsheet.hosts.pickers import pickers

    try:
        selection = grid(areas)
    except LsqError:
        selection = Grid.from_rows([])
    found = pickers(selection, dict(typed)).boxes
    return "\x1e".join("\x1f".join([name, picker.shown, *picker.entries]) for name, picker in found.items())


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
