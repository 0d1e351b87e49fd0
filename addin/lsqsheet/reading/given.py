"""The cells as the user gave them: ranges that stand apart, as in LINEST, marks for a missing value, rows to skip."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, zip_longest
from typing import Any

import numpy as np

from lsqsheet.arrays import Flags
from lsqsheet.errors import LsqError
from lsqsheet.grid import Grid, side_by_side
from lsqsheet.reading.cells.conversion import scan
from lsqsheet.reading.cells.forms import GAP, CellKind
from lsqsheet.reading.cells.scan import Scan
from lsqsheet.reading.observations import Choice

_MOST_HEADING_ROWS = 50


def gather(grid: Grid, choice: Choice) -> tuple[Scan, Choice]:
    """The scan of everything that was given, and the choice with each range turned into the columns it takes up."""
    given = [(name, item) for name, item in choice.items() if isinstance(item, Grid)]
    if not given:
        return _as_told(scan(grid), choice), choice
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
    return _as_told(cells, choice), Choice(**{name: placed(value) for name, value in vars(choice).items()})


def _run_along_rows(data: Grid, *given: Grid) -> bool:
    """Ranges that are wider than tall do, unless it is their rows that match the data's, as with many replicates."""
    tall = [part for part in given if len(part.cells) > 1]
    same_rows = sum(abs(len(part.cells) - len(data.cells)) < abs(part.width - data.width) for part in tall)
    return all(len(part.cells) < part.width for part in given) and same_rows < len(given)


def _transposed(grid: Grid) -> Grid:
    return Grid(list(zip_longest(*grid.cells)), lambda row, column: grid.locate(column, row), grid.placed)


def _aligned(names: Sequence[str], parts: list[Grid]) -> list[tuple[Grid, int]]:
    """Each range, and how far to lower it. They may differ by a header at the top, and by empty cells at the bottom."""
    tops = {part.locate(0, 0)[0] for part in parts if part.placed}
    if len({len(part.cells) for part in parts}) == 1 and len(tops) < 2:
        return [(part, 0) for part in parts]
    heads = list(map(_heading_height, parts))
    length, shortest = min((len(part.cells) - head, name) for name, part, head in zip(names, parts, heads, strict=True))
    for name, part, head in zip(names, parts, heads, strict=True):
        if len(beyond := scan(Grid.from_rows(part.cells[head + length :])).rows):
            lengths = f"{length:,} values for {shortest} and {length + beyond[-1] + 1:,} for {name}"
            raise LsqError(f"The ranges differ in length, with {lengths}: give ranges that cover the same rows.")
    return [(part, max(heads) - head) for part, head in zip(parts, heads, strict=True)]


def _heading_height(grid: Grid) -> int:
    """Down to the last text above the first number."""
    top = scan(Grid.from_rows(grid.cells[:_MOST_HEADING_ROWS]))
    above_numbers = (top.kinds >= CellKind.FAULTY).any(axis=0).cumsum() == 0
    return int(top.rows[above_numbers & (top.kinds == CellKind.TEXT).any(axis=0)].max(initial=-1)) + 1


def _as_told(cells: Scan, told: Choice) -> Scan:
    cells, marks = replace(cells, forms=[*cells.forms, GAP], told=told), [*map(str.casefold, told.missing or ())]
    for column in range(len(cells.columns) if marks or "ratios" in told.notation else 0):
        values, kinds, codes = cells.values[column], cells.kinds[column], cells.codes[column]
        texts, which = cells.texts(column, np.arange(len(cells.rows)))
        if "ratios" in told.notation:
            found = (re.fullmatch(r"(\d+) ?: ?0?([1-9]\d*)(?::00)?", re.sub(r",(?=000)", "", text)) for text in texts)
            ratios = np.array([float(each[1]) / float(each[2]) if each else np.nan for each in found])[which]
            at = ~np.isnan(ratios)
            values[at], kinds[at], codes[at] = ratios[at], CellKind.VALUE, 0
        at = np.array([text.casefold() in marks for text in texts])[which]
        at |= np.isin(values, scan(Grid.from_rows([marks])).values) & (codes == 0)  # -99 stands for -99.0 as well.
        values[at], kinds[at], codes[at] = np.nan, CellKind.GAP, len(cells.forms) - 1
    return cells


def skipped(cells: Scan, spans: list[range]) -> Flags:
    """The rows that have these numbers on the sheet. In a table that runs along rows, they are columns."""
    numbers = np.array([cells.row_number(row) for row in range(len(cells.rows))])
    found = np.zeros(len(numbers), np.bool_)
    for span in spans:
        if not (rows := (numbers >= span.start) & (numbers < span.stop)).any():
            raise LsqError(f"The data have no row {span.start} to skip: give its number as the sheet shows it.")
        found |= rows
    return found
