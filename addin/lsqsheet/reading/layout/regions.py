"""The lie of a sheet: which way its table runs, and which columns belong together."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from lsqsheet.arrays import Indexes
from lsqsheet.reading.cells.forms import MONTH, SUMMARY, TOTAL, CellKind
from lsqsheet.reading.cells.scan import Scan
from lsqsheet.reading.grid import SHEET_COLUMNS
from lsqsheet.reading.layout.headers import are_years

# Variables in rows make a wide table. One that is this many times taller than wide has its points in rows.
_TALLEST_TURNED = 20
_ROOM_FOR_DETAILS = 50  # Rows of an instrument's settings, which do not count towards that height.
_SET_APART = 5  # Replicates are this many times closer to each other than to their x.
_SHARED_ROWS = 0.6  # Columns of one table fill the same rows, but for gaps. Results typed beside it fill fewer.


def along_rows(scan: Scan, chosen: Collection[str], has_x: bool) -> Scan | None:
    """The table turned upright, if each variable has a row and not a column. `chosen` holds the headers asked for."""
    chosen = [name for name in chosen if not re.fullmatch(r"(?i)row \d+", name.strip())]  # As a question offers them.
    if len(scan.columns) < 3 or _are_headers(scan, chosen):
        return None
    if named := _named_rows(scan, chosen, has_x):
        return named
    if len(scan.rows) > _TALLEST_TURNED * len(scan.columns) + _ROOM_FOR_DETAILS:
        return None
    numeric = scan.kinds >= CellKind.FAULTY
    counts = numeric.sum(axis=0)
    rows = (counts >= max(2, counts.max() / 2)).nonzero()[0]
    columns = np.flatnonzero(numeric[:, rows].any(axis=1))
    if np.count_nonzero(counts > 1) > len(rows) + 2:
        return None  # These rows are only the widest of several sections.
    if len(columns) < 3 or not _runs_along_rows(scan, columns, rows, {name.strip().casefold() for name in chosen}):
        return None
    # Titles and footnotes would look like variables with hardly any values.
    full = ((scan.kinds[columns] != CellKind.BLANK).sum(axis=0) >= max(2, len(columns) / 2)).nonzero()[0]
    return scan.part(slice(min(full[0], rows[0]), max(full[-1], rows[-1]) + 1) if len(full) else rows).transposed()


def _are_headers(scan: Scan, chosen: Collection[str]) -> bool:
    """Whether the names stand side by side, though they may label rows as well, as in a table of distances."""
    rows = (scan.kinds[:, :_ROOM_FOR_DETAILS] == CellKind.TEXT).T if chosen else ()
    texts = ({scan.text(column, row).casefold() for column in each.nonzero()[0][1:]} for row, each in enumerate(rows))
    return any(len(each) > 1 and {name.strip().casefold() for name in chosen} <= each for each in texts)


def groups_in_rows(scan: Scan, by: Sequence[object]) -> Scan | None:
    """The table turned upright, if `by` names the one label at the start of a row of x values, as a screen's does."""
    turned = _named_rows(scan, list(map(str, by)), has_x=True) if len(by) == 1 and len(scan.columns) > 2 else None
    is_corner = turned and turned.text(0, 0).casefold() == str(by[0]).strip().casefold()
    return turned if turned and is_corner and len(turned.rows) == len(scan.columns) else None


def _named_rows(scan: Scan, chosen: Collection[str], has_x: bool) -> Scan | None:
    """Names that stand at the start of rows of numbers, and not above columns of them, settle the matter."""
    wanted = {name.strip().casefold() for name in chosen}
    if len(scan.rows) > SHEET_COLUMNS or all(re.fullmatch(r"[a-z]{1,2}|\d+", name) for name in wanted):
        return None
    numeric = scan.kinds >= CellKind.FAULTY
    rows = (numeric.sum(axis=0) > 2).nonzero()[0]
    first = int(np.median(numeric[:, rows].argmax(axis=0))) if len(rows) > 1 else 0
    for column in range(first):
        texts, codes = scan.texts(column, rows)
        names = [text.casefold() for text in texts]
        if wanted <= set(names):
            picked = np.array([name in wanted for name in names])[codes]
            # Among many series, y is plotted against the top row, and is not predicted by those between.
            if not has_x and (first > 1 or not picked[-1] or are_years(scan.values[first:, rows[0]])):
                rows = rows[picked | (rows == rows[0])]
            return scan.part(rows).transposed().part(np.r_[column, first : len(scan.columns)])
    return None


def _runs_along_rows(scan: Scan, columns: Indexes, rows: Indexes, chosen: set[str]) -> bool:
    """`columns` and `rows` are those of the numbers."""
    height, width = len(rows), len(columns)
    if height > 1 and np.diff(scan.columns[columns]).max() > 1 and width <= 2 * height:
        return False  # Blocks that stand side by side, not one wide table.
    # The first row may have nothing beside it, like the corner of any cross table.
    labelled = (scan.kinds[: columns[0], rows[1:] if height > 1 else rows] == CellKind.TEXT).any(axis=0).all()
    headings = ((scan.kinds[columns, : rows[0]] == CellKind.TEXT).sum(axis=0) >= max(2, width / 2)).nonzero()[0]
    if not labelled and not len(headings):
        # A few doses with many replicates make a wide table too. There all but the first number in a row are alike.
        values = scan.values[np.ix_(columns, rows)]
        among, apart = values[1:].std(axis=0).mean(), abs(values[0] - values[1:].mean(axis=0)).mean()
        return width > height and not (height > 2 and (bool(chosen) or among < apart / _SET_APART))
    heads = [scan.text(column, row).casefold() for row in headings[-1:] for column in columns.tolist()]
    if labelled:
        labels = {scan.text(column, row).casefold() for row in rows[:width] for column in range(min(columns[0], 3))}
        for wanted in (chosen, {"x", "y"} if {"x", "y"} <= {*labels, *heads} else set()):
            if bool(wanted & labels) != bool(wanted.intersection(heads)):
                return bool(wanted & labels)
    if not heads:
        return width >= height
    # Names of one pattern, such as Jan, Feb or S1, S2 or A, B, are the names of points.
    patterns = {
        "month" if scan.form(column, headings[-1]) == MONTH else re.sub(r"\d+|\b[a-z]$", "#", head)
        for column, head in zip(columns.tolist(), heads, strict=True)
        if head and scan.form(column, headings[-1]) not in (TOTAL, SUMMARY)
    }
    if labelled:
        return width > height and (len(patterns) == 1 or height == 2)
    return len(patterns) == 1 and all(heads) and width >= 2 * height > 2 and not chosen


def blocks(scan: Scan) -> list[range]:
    """Runs of neighbouring columns, between empty ones."""
    if scan.columns[-1] - scan.columns[0] < len(scan.columns):
        return [range(len(scan.columns))]
    cuts = ((np.diff(scan.columns) > 1).nonzero()[0] + 1).tolist()
    return [range(*ends) for ends in pairwise([0, *cuts, len(scan.columns)])]


def regions(scan: Scan) -> list[list[int]]:
    """The columns of the largest table, across any empty columns in it, and then those of each thing beside it."""
    runs = blocks(scan)
    members = list(map(list, runs))
    if len(runs) == 1:
        return members
    numeric = scan.kinds >= CellKind.FAULTY
    filled = [numeric[run].any(axis=0) for run in runs]
    largest = int(np.argmax([rows.sum() for rows in filled]))

    def header_row(index: int) -> int | None:
        run, first = runs[index], int(filled[index].argmax())
        above = (scan.kinds[run, :first][numeric[run].any(axis=1)] == CellKind.TEXT).any(axis=0).nonzero()[0]
        return int(above[-1]) if len(above) else None

    def belongs(index: int) -> bool:
        own, main = filled[index], filled[largest]
        if index == largest or not own.any():
            return True
        header, main_header = header_row(index), header_row(largest)
        all_numeric = numeric[runs[index]].any(axis=1).all()
        if header is None and main_header is not None and not all_numeric:
            return False  # Labels with a result beside each.
        if (own & main).sum() >= _SHARED_ROWS * (own | main).sum():
            return True
        return len(members[index]) == 1 and header is not None and header == main_header

    together = [belongs(index) for index in range(len(runs))]
    table = [column for columns, joined in zip(members, together, strict=True) if joined for column in columns]
    return [table, *(columns for columns, joined in zip(members, together, strict=True) if not joined)]
