"""Saying where something is, in the terms in which the user sees it."""

from collections.abc import Sequence

import numpy as np

from lsqsheet.arrays import Indexes
from lsqsheet.errors import CellRefusal, listed
from lsqsheet.reading.cells.scan import Scan
from lsqsheet.reading.grid import column_letters

_MOST_LISTED = 8


def quoted(text: str) -> str:
    shown = "".join(character if character.isprintable() else "?" for character in text[:61])
    return f"'{shown}'" if len(shown) <= 60 else f"'{shown[:57]}...'"


def some(items: Sequence[str], conjunction: str = "and") -> str:
    """A list in words, cut short if it is long."""
    rest = len(items) - _MOST_LISTED
    return listed([*items[:_MOST_LISTED], f"{rest:,} more"] if rest > 1 else items, conjunction)


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def address(scan: Scan, column: int, row: int) -> str:
    return scan.grid.address(*scan.index(column, row))


def cell_refusal(scan: Scan, column: int, row: int, name: str, problem: str) -> CellRefusal:
    where = address(scan, column, row) + (f" ({name[:60]})" if name and name != column_place(scan, column) else "")
    cause, _, advice = problem.partition(": ")
    return CellRefusal(where, quoted(scan.text(column, row)), cause, advice)


def row_number(scan: Scan, row: int) -> int:
    return scan.position(0, row)[scan.turned]


def row_place(scan: Scan, row: int, column: int = 0) -> str:
    """'row 7', or 'column G' where the table runs along the rows."""
    sheet_row, sheet_column = scan.position(column, row)
    if not scan.turned:
        return f"row {sheet_row}"
    return f"column {column_letters(sheet_column) if scan.grid.placed else sheet_column}"


def column_place(scan: Scan, column: int) -> str:
    return row_place(scan.transposed(), column)


def rows_place(scan: Scan, rows: Indexes, column: int = 0) -> str:
    """'rows 4, 6 and 9 to 12'."""
    runs = np.split(rows, (np.diff(scan.rows[rows]) != 1).nonzero()[0][:_MOST_LISTED] + 1)
    parts = []
    for run in runs[:_MOST_LISTED]:
        (word, first), (_, last) = (row_place(scan, run[end], column).split() for end in (0, -1))
        parts += [f"{first} to {last}"] if len(run) > 2 else [first, last][: len(run)]
    parts += [f"{len(rest):,} more" for rest in runs[_MOST_LISTED:]]
    return f"{word}{'s' if len(rows) > 1 else ''} {listed(parts)}"


def area_place(scan: Scan, columns: Sequence[int], rows: Sequence[int]) -> str:
    """'B2:C6', from the first and last of these columns and rows."""
    corners = (scan.position(columns[end], rows[end]) for end in (0, -1))
    area = ":".join(dict.fromkeys(f"{column_letters(column)}{row}" for row, column in corners))
    return area if scan.grid.placed else f"{area} of the range"


def left_out(place: str, reason: str) -> str:
    """'Rows 4 and 6 were left out: reason.'"""
    return sentence(f"{place} {'were' if place.split()[0].endswith('s') else 'was'} left out: {reason}")
