"""Fetching the cells of a file or of standard input. What a file is depends on its bytes, not on its name."""

import re
import sys
from bisect import bisect_left
from dataclasses import replace
from itertools import islice
from pathlib import Path

from lsqsheet.errors import LsqError, nearest
from lsqsheet.grid import Grid, column_number

MOST_BYTES = 250_000_000

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_grid(path: Path | None, *, sheet: str | None = None, area: str | None = None) -> Grid:
    """The cells of a file, or of standard input for None. `area` is like B2:C6, B:C or Data!B2:C6."""
    name = "The input" if path is None else str(path)
    if area and "!" in area:
        sheet, _, area = area.rpartition("!")
        sheet = sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet
    wanted = parse_area(area) if area else None
    data = _read_bytes(path, name)
    if data.startswith(_WORKBOOK_SIGNATURES):
        from lsqsheet.hosts.files.workbook import workbook_grid

        grid = workbook_grid(data, name, sheet)
    elif sheet is not None:
        raise LsqError(f"{name} is text, which has no sheets: leave out the sheet's name.")
    else:
        from lsqsheet.hosts.files.text import text_grid

        grid = text_grid(data, name)
    return _cut(grid, *wanted) if wanted else grid


def parse_area(text: str) -> tuple[range, range]:
    """The 1-based rows and columns of B2:C6, B:C or 2:6. An open end runs on without limit."""
    corner = r"\$?([A-Za-z]{1,3})?\$?([1-9]\d{0,8})?"
    match = re.fullmatch(f"{corner}:{corner}", text.strip() if ":" in text else f"{text.strip()}:{text.strip()}")
    left, top, right, bottom = match.groups() if match else (None,) * 4
    if not (left or top) or bool(left) != bool(right) or (bottom and not top) or not (right or bottom):
        raise LsqError(f"'{text}' is not a range: write it like B2:C6 or B:C.")
    rows = sorted((int(top or 1), int(bottom or 2**31)))
    columns = sorted((column_number(left or "A"), column_number(right or "ZZZ")))
    return range(rows[0], rows[1] + 1), range(columns[0], columns[1] + 1)


def _read_bytes(path: Path | None, name: str) -> bytes:
    try:
        if path is None:
            data = sys.stdin.buffer.read(MOST_BYTES + 1)
        elif path.is_dir():
            raise LsqError(f"{name} is a folder: give a CSV file or a workbook.")
        else:
            with path.open("rb") as stream:
                data = stream.read(MOST_BYTES + 1)
    except FileNotFoundError as error:
        assert path is not None
        guess = nearest(path.name, [other.name for other in path.parent.glob("*")][:2000], 0.75)
        advice = f"did you mean {path.with_name(guess)}?" if guess else "check its name and folder."
        raise LsqError(f"There is no file {name}: {advice}") from error
    except PermissionError as error:
        raise LsqError(f"{name} is locked or not yours to read: close it in other programs, or use a copy.") from error
    except OSError as error:
        raise LsqError(f"{name} cannot be read ({error.strerror or error}): check its name, or use a copy.") from error
    if len(data) > MOST_BYTES:
        raise LsqError(f"{name} is larger than the limit of {MOST_BYTES // 10**6} MB: give a part of it.")
    if not data or data.isspace():
        raise LsqError(f"{name} is empty: give a table with a column for x and a column for y.")
    return data


def _cut(grid: Grid, rows: range, columns: range) -> Grid:
    def first(index_limit: int, position: int, axis: int) -> int:
        """The first index that is at this row or column of the sheet, or beyond it."""
        return bisect_left(range(index_limit), position, key=lambda index: grid.locate(index, index)[axis])

    top, bottom = (first(2**31, position, 0) for position in (rows.start, rows.stop))
    left, right = (first(2**31, position, 1) for position in (columns.start, columns.stop))
    return replace(
        grid,
        cells=[row[left:right] for row in islice(grid.cells, top, bottom)],
        locate=lambda row, column: grid.locate(top + row, left + column),
        hidden={row - top for row in grid.hidden},
        sums=[(row - top, column - left) for row, column in grid.sums],
    )
