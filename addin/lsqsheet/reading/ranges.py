"""Ranges that are given apart, as in LINEST, are laid beside the data and read as one table."""

from dataclasses import replace
from itertools import zip_longest
from typing import Any

from lsqsheet.errors import LsqError
from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.cells.scan import Scan, scan
from lsqsheet.reading.grid import Content, Grid, side_by_side
from lsqsheet.reading.observations import Choice

_MOST_HEADING_ROWS = 50


def gather(grid: Grid, choice: Choice) -> tuple[Scan, Choice]:
    """The scan of everything that was given, and the choice with each range turned into the columns it takes up."""
    given = [(name, item) for name, item in choice.items() if isinstance(item, Grid)]
    if not given:
        return scan(grid), choice
    along_rows = _run_along_rows(grid, [item for _, item in given])
    parts = [(name, _upright(part, along_rows)) for name, part in [("the data", grid), *given]]
    spans, start = {}, parts[0][1].width
    for (_, item), (_, part) in zip(given, parts[1:], strict=True):
        spans[id(item)] = range(start, start := start + part.width)

    def wished(item: Any) -> Any:
        if isinstance(item, tuple):
            return tuple(map(wished, item))
        return spans[id(item)] if isinstance(item, Grid) else item

    joined = side_by_side(_aligned(parts))
    cells = scan(_transposed(joined)).transposed() if along_rows else scan(joined)
    return cells, Choice(**{name: wished(value) for name, value in vars(choice).items()})


def _run_along_rows(data: Grid, given: list[Grid]) -> bool:
    """Ranges that are wider than tall do, unless it is their rows that match the data's, as with many replicates."""
    same_rows = (
        abs(len(part.cells) - len(data.cells)) < abs(part.width - data.width) for part in given if part.cells[1:]
    )
    return all(len(part.cells) < part.width for part in given) and sum(same_rows) < len(given)


def _upright(part: Grid, along_rows: bool) -> Grid:
    return _transposed(part) if len(part.cells) < part.width and (along_rows or len(part.cells) == 1) else part


def _transposed(grid: Grid) -> Grid:
    return Grid(list(zip_longest(*grid.cells)), lambda row, column: grid.locate(column, row), grid.placed)


def _aligned(parts: list[tuple[str, Grid]]) -> list[Grid]:
    """The ranges at one height. They may differ by a header at the top, and by empty cells at the bottom."""
    grids = [part for _, part in parts]
    tops = {part.locate(0, 0)[0] for part in grids if part.placed}
    if len({len(part.cells) for part in grids}) == 1 and len(tops) < 2:
        return grids
    heads = [_heading_height(part) for part in grids]
    lengths = [len(part.cells) - head for part, head in zip(grids, heads, strict=True)]
    filled = [_filled_height(part) - head for part, head in zip(grids, heads, strict=True)]
    short, long = lengths.index(min(lengths)), filled.index(max(filled))
    if lengths[short] < filled[long]:
        raise LsqError(
            f"The ranges differ in length, with {lengths[short]:,} values for {parts[short][0]} and {filled[long]:,} "
            f"for {parts[long][0]}: give ranges that cover the same rows."
        )
    return [
        _lowered(part, max(heads) - head, max(heads) + min(lengths)) for part, head in zip(grids, heads, strict=True)
    ]


def _heading_height(grid: Grid) -> int:
    top = scan(Grid.from_rows(grid.cells[:_MOST_HEADING_ROWS]))
    height = 0
    for row, kinds in zip(top.rows.tolist(), top.kinds.T.tolist(), strict=True):
        if max(kinds) >= CellKind.FAULTY:
            break
        if CellKind.TEXT in kinds:
            height = row + 1
    return height


def _filled_height(grid: Grid) -> int:
    height = len(grid.cells)
    while height and all(cell is None or cell == "" for cell in grid.cells[height - 1]):
        height -= 1
    return height


def _lowered(grid: Grid, by: int, height: int) -> Grid:
    blank: list[Content] = [None] * grid.width
    return replace(
        grid,
        cells=[*[blank] * by, *grid.cells[: height - by]],
        locate=lambda row, column: grid.locate(row - by, column),
        hidden={row + by for row in grid.hidden},
        sums=[(row + by, column) for row, column in grid.sums],
    )
