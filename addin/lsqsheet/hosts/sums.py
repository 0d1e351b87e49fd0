"""A row of totals needs no label if its formulas say what it is."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from lsqsheet.grid import Grid
from lsqsheet.hosts.files.packages import sums_the_rows_above

ROWS_OF_TOTALS = 3  # A sum, a mean and a spread. The hosts fetch only so many at the foot of each block of formulas.


def with_sums(grid: Grid, parts: Iterable[Sequence[Any]]) -> Grid:
    """Each part is the indexes of its first row and column, and rows of formulas."""
    sums = []
    for top, left, rows in parts:
        for row, formulas in enumerate(rows, int(top)):
            for column, formula in enumerate(formulas, int(left)):
                if sums_the_rows_above(formula.removeprefix("="), *grid.locate(row, column)):
                    sums.append((row, column))
    return replace(grid, sums=sums)
