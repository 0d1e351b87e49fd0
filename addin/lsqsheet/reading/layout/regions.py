"""The lie of a sheet: which way its table runs, and which columns belong together."""

import re
from collections.abc import Iterable
from itertools import chain, pairwise

import numpy as np

from lsqsheet.errors import LsqError
from lsqsheet.grid import SHEET_COLUMNS, column_letters
from lsqsheet.reading.cells.forms import MONTH, SUMMARY, TOTAL, CellKind
from lsqsheet.reading.cells.scan import Scan
from lsqsheet.reading.layout.headers import are_years
from lsqsheet.reading.observations import Choice

_ROOM_FOR_DETAILS = 50  # Rows of an instrument's settings, which may stand above the headers.
_ROW = re.compile(r"(?i)row \d+")
_SET_APART = 5  # Replicates are this many times closer to each other than to their x.
_SHARED_ROWS = 0.6  # Columns of one table fill the same rows, but for gaps. Results typed beside it fill fewer.


def along_rows(scan: Scan, choice: Choice) -> Scan | None:
    """The table turned upright, if each variable has a row and not a column. Names settle it, or else the shape."""
    if len(scan.columns) < 3 or len(scan.rows) > SHEET_COLUMNS:
        return None
    # A screen has a row for each group, and the groups' header stands at the start of the row of x values.
    names, by = (_names(each) for each in (choice.x + choice.y, choice.by))
    turned = _named_rows(scan, by, has_x=True) if len(by) == 1 else None
    if turned and {turned.text(0, 0).casefold()} == by and turned.kinds[0, 1:].min() >= CellKind.FAULTY:
        return turned
    numeric, sought = scan.kinds >= CellKind.FAULTY, names or {"x", "y"}
    letters = {column_letters(scan.position(at, 0)[1]) for at in np.flatnonzero(numeric.any(axis=1)).tolist()}
    are_letters = all(not _names([each]) or str(each).strip() in letters for each in choice.x + choice.y)
    if are_letters and np.count_nonzero(numeric.sum(axis=0) > 1) > len(letters) + (not names):  # A tall table.
        return _shaped_along_rows(scan, chosen=bool(names))
    rows = enumerate((scan.kinds[:, :_ROOM_FOR_DETAILS] == CellKind.TEXT).T & numeric.any(axis=1))
    headers = ({scan.text(column, row).casefold() for column in texts.nonzero()[0]} for row, texts in rows)
    if any(len(each) > 1 and sought <= each for each in headers):  # They may label rows too, in a table of distances.
        return None
    named = _named_rows(scan, sought, has_x=bool(choice.x or not names))
    if named and names and are_letters and not _shaped_along_rows(scan, chosen=True):
        raise LsqError(f"{min(names).upper()} is a column's letter and a row's label: use lower case for the row.")
    return named or _shaped_along_rows(scan, chosen=any(not _ROW.fullmatch(str(each)) for each in choice.x + choice.y))


def _names(given: Iterable[object]) -> set[str]:
    """Without numbers, and rows as a question offers them."""
    return {name for each in given if not (_ROW.fullmatch(name := str(each).strip().casefold()) or name.isdigit())}


def _named_rows(scan: Scan, names: set[str], *, has_x: bool) -> Scan | None:
    """If the names stand at the start of rows."""
    numeric = scan.kinds >= CellKind.FAULTY
    rows = (numeric.sum(axis=0) > 2).nonzero()[0]
    first = int(np.median(numeric[:, rows].argmax(axis=0))) if len(rows) else 0
    is_headed = first and rows[0] and (scan.kinds[first:, rows[0] - 1] == CellKind.TEXT).all()
    if is_headed and (not has_x or scan.text(first - 1, rows[0] - 1).casefold() in names):
        rows = np.append(rows[0] - 1, rows)  # Months, or the points' names.
    for column in range(first if len(rows) > 1 else 0):
        texts, codes = scan.texts(column, rows)
        if names <= set(labels := [text.casefold() for text in texts]):
            picked, top = np.isin(labels, list(names))[codes], scan.values[first:, rows[0]]
            is_time = are_years(top) or re.match(r"(?i)day|week|month|quarter|year|time", scan.text(column, rows[0]))
            # Among many series, y is plotted against the top row, unless that may only number the points.
            if not has_x and (is_time or ((first > 1 or not picked[-1]) and (np.diff(top) != 1).any())):
                rows = rows[picked | (rows <= rows[numeric[:, rows].any(axis=0)][0])]
            return scan.part(rows).transposed().part(np.r_[column, first : len(scan.columns)])
    return None


def _shaped_along_rows(scan: Scan, *, chosen: bool) -> Scan | None:
    counts = (numeric := scan.kinds >= CellKind.FAULTY).sum(axis=0)
    rows = (counts >= max(2, counts.max() / 2)).nonzero()[0]
    columns = np.flatnonzero(numeric[:, rows].any(axis=1))
    height, width = len(rows), len(columns)
    in_blocks = width < 3 or (height > 1 and np.diff(scan.columns[columns]).max() > 1 and width <= 2 * height)
    if in_blocks or height > width or np.count_nonzero(counts > 1) > height + 2:  # Or the widest of several sections.
        return None
    # The first row may have nothing beside it, like the corner of any cross table.
    labelled = (scan.kinds[: columns[0], rows[min(1, height - 1) :]] == CellKind.TEXT).any(axis=0).all()
    if len(headings := ((scan.kinds[columns, : rows[0]] == CellKind.TEXT).sum(axis=0) >= width / 2).nonzero()[0]):
        # Names of one pattern, such as Jan, Feb or S1, S2 or A, B, are the names of points.
        heads = [(scan.form(column, headings[-1]), scan.text(column, headings[-1])) for column in columns.tolist()]
        names = ["month" if form == MONTH else text.casefold() for form, text in heads if form not in (TOTAL, SUMMARY)]
        alike = len({re.sub(r"\d+|\b[a-z]$", "#", name) for name in names if name or not labelled}) == 1
        is_wide = width > height if labelled else 2 < 2 * height <= width and not chosen
        turns = is_wide and (alike or (labelled and height == 2))
    else:  # A few doses with many replicates make a wide table too. There all but the first number in a row are alike.
        x, *rest = scan.values[np.ix_(columns, rows)]
        replicated = np.std(rest, axis=0).mean() < abs(x - np.mean(rest, axis=0)).mean() / _SET_APART
        turns = labelled or (width > height and not (height > 2 and (chosen or replicated)))
    # Titles and footnotes would look like variables with hardly any values.
    full = np.union1d(rows, ((scan.kinds[columns] != CellKind.BLANK).sum(axis=0) >= width / 2).nonzero()[0])
    return scan.part(slice(full[0], full[-1] + 1)).transposed() if turns else None


def blocks(scan: Scan) -> list[range]:
    """Runs of neighbouring columns, between empty ones."""
    cuts = ((np.diff(scan.columns) > 1).nonzero()[0] + 1).tolist()
    return [range(*ends) for ends in pairwise([0, *cuts, len(scan.columns)])]


def regions(scan: Scan) -> list[list[int]]:
    """The columns of the largest table, across any empty columns in it, and then those of each thing beside it."""
    if len(runs := blocks(scan)) == 1:
        return [list(runs[0])]
    numeric = scan.kinds >= CellKind.FAULTY
    filled = {run: numeric[run].any(axis=0) for run in runs}
    largest = max(runs, key=lambda run: filled[run].sum())

    def header_row(run: range) -> int:
        above = scan.kinds[run, : filled[run].argmax()][numeric[run].any(axis=1)]
        return int((above == CellKind.TEXT).any(axis=0).nonzero()[0].max(initial=-1))

    def belongs(run: range) -> bool:
        own, main, header, main_header = filled[run], filled[largest], header_row(run), header_row(largest)
        are_results = header < 0 <= main_header and not numeric[run].any(axis=1).all()  # Each beside its label.
        same_rows = (own & main).sum() >= _SHARED_ROWS * (own | main).sum()
        return not own.any() or (same_rows and not are_results) or (len(run) == 1 and header == main_header >= 0)

    apart = [list(run) for run in runs if not belongs(run)]
    return [np.setdiff1d(range(len(scan.columns)), list(chain(*apart))).tolist(), *apart]
