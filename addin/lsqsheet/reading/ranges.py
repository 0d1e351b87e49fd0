"""Ranges that are given apart, as in LINEST, are laid beside the data and read as one table."""

from collections.abc import Sequence
from itertools import accumulate, chain, repeat, zip_longest
from typing import Any

from lsqsheet.errors import LsqError
from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.cells.scan import Scan, scan
from lsqsheet.reading.grid import Grid
from lsqsheet.reading.observations import Choice

_MOST_HEADING_ROWS = 50


def gather(grid: Grid, choice: Choice) -> tuple[Scan, Choice]:
    """The scan of everything that was given, and the choice with each range turned into the columns it takes up."""
    given = [(name, item) for name, item in choice.items() if isinstance(item, Grid)]
    if not given:
        return scan(grid), choice
    names, ranges = zip(("the data", grid), *given, strict=True)
    along_rows = _run_along_rows(*ranges)
    lying = [len(each.cells) < each.width and (along_rows or len(each.cells) == 1) for each in ranges]
    parts = [_transposed(each) if lies else each for each, lies in zip(ranges, lying, strict=True)]
    starts = [0, *accumulate(part.width for part in parts)]
    spans = {item: range(*starts[index : index + 2]) for index, item in enumerate(ranges)}

    def placed(item: Any) -> Any:
        return tuple(map(placed, item)) if isinstance(item, tuple) else spans.get(item, item)

    joined = side_by_side(_aligned(names, parts))
    cells = scan(_transposed(joined)).transposed() if along_rows else scan(joined)
    return cells, Choice(**{name: placed(value) for name, value in vars(choice).items()})


def side_by_side(parts: Sequence[tuple[Grid, int]]) -> Grid:
    """Grids, each lowered by so many rows, as a single grid in which each cell keeps its address."""
    sources = [(part, drop, column) for part, drop in parts for column in range(part.width)]

    def locate(row: int, column: int) -> tuple[int, int]:
        part, drop, column = sources[column]
        return part.locate(row - drop, column)

    rows = list(zip(*(chain(repeat(None, drop), part.column(at)) for part, drop, at in sources), strict=False))
    hidden = {row + drop for part, drop in parts for row in part.hidden}
    sums = [(row + drop, sources.index((part, drop, at))) for part, drop in parts for row, at in part.sums]
    return Grid(rows, locate, all(part.placed for part, _ in parts), hidden, sums=sums)


def _run_along_rows(data: Grid, *given: Grid) -> bool:
    """Ranges that are wider than tall do, unless it is their rows that match the data's, as with many replicates."""
    tall = [part for part in given if len(part.cells) > 1]
    same_rows = sum(abs(len(part.cells) - len(data.cells)) < abs(part.width - data.width) for part in tall)
    return all(len(part.cells) < part.width for part in given) and same_rows < len(given)


def _transposed(grid: Grid) -> Grid:
    return Grid(list(zip_longest(*grid.cells)), lambda row, column: grid.locate(column, row), grid.placed)


def _aligned(names: Sequence[str], parts: list[Grid]) -> list[tuple[Grid, int]]:
    """Each range, and how far to lower it. They may differ by a header at the top, and by empty cells at the bottom."""
    if (
        len({len(part.cells) for part in parts}) == 1
        and len({each.locate(0, 0)[0] for each in parts if each.placed}) < 2
    ):
        return [(part, 0) for part in parts]
    heads = list(map(_heading_height, parts))
    lengths = [len(part.cells) - head for part, head in zip(parts, heads, strict=True)]
    for name, part, head in zip(names, parts, heads, strict=True):
        if len(beyond := scan(Grid.from_rows(part.cells[head + min(lengths) :])).rows):
            raise LsqError(
                f"The ranges differ in length, with {min(lengths):,} values for {names[lengths.index(min(lengths))]} "
                f"and {min(lengths) + beyond[-1] + 1:,} for {name}: give ranges that cover the same rows."
            )
    return [(part, max(heads) - head) for part, head in zip(parts, heads, strict=True)]


def _heading_height(grid: Grid) -> int:
    """Down to the last text above the first number."""
    top = scan(Grid.from_rows(grid.cells[:_MOST_HEADING_ROWS]))
    above_numbers = (top.kinds >= CellKind.FAULTY).any(axis=0).cumsum() == 0
    return int(top.rows[above_numbers & (top.kinds == CellKind.TEXT).any(axis=0)].max(initial=-1)) + 1
