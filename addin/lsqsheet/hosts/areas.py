"""A selection of several areas, made with Ctrl held down, as one grid."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

from lsqsheet.errors import LsqError
from lsqsheet.grid import Grid, side_by_side


def joined(areas: Sequence[Grid]) -> Grid:
    """The areas must share their rows or their columns."""
    if len(areas) == 1:
        return areas[0]
    areas = sorted(areas, key=lambda area: area.locate(0, 0))
    rows = [range(top := area.locate(0, 0)[0], top + len(area.cells)) for area in areas]
    columns = [range(left := area.locate(0, 0)[1], left + area.width) for area in areas]
    same_rows = len(set(rows)) == 1
    if not same_rows and len(set(columns)) > 1:
        raise LsqError("The selected areas do not line up: select the same rows in each, or the same columns.")
    if any(first.stop > second.start for first, second in pairwise(columns if same_rows else rows)):
        raise LsqError("The selected areas overlap: select each cell once.")
    return side_by_side([(area, 0) for area in areas]) if same_rows else _stacked(areas)


def _stacked(parts: Sequence[Grid]) -> Grid:
    starts = [0, *accumulate(len(part.cells) for part in parts[:-1])]

    def locate(row: int, column: int) -> tuple[int, int]:
        index = bisect_right(starts, row) - 1
        return parts[index].locate(row - starts[index], column)

    hidden = {start + row for start, part in zip(starts, parts, strict=True) for row in part.hidden}
    sums = [(start + row, column) for start, part in zip(starts, parts, strict=True) for row, column in part.sums]
    return Grid([row for part in parts for row in part.cells], locate, True, hidden, sums=sums)
