"""Finding the rows of a table among titles, export details, totals and footnotes.

The *main* columns are those that hold numbers. A *clean* row has at least two numbers there, and no text. A table is
a stretch of clean rows together with the imperfect rows that touch it, so that a mistake in its first or last row is
refused like any other and is not taken for a title or a footnote.
"""

from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from lsqsheet.arrays import Indexes
from lsqsheet.errors import LsqError, left_out, sentence
from lsqsheet.reading.cells.forms import COMMENT, CellKind
from lsqsheet.reading.cells.scan import Scan
from lsqsheet.reading.layout.headers import Heading, is_header_with_numbers, read_heading
from lsqsheet.reading.layout.totals import plain_summaries

_MOST_TABLES = 200  # Beyond this many, the sheet is refused before each is looked at.
_ROWS_COMPARED = 200  # So many show whether the row above them is written differently.
_MOST_HEADING_ROWS = 6  # Names, units and group names, with rules and titles among them.


@dataclass(frozen=True, eq=False)
class Table:
    scan: Scan
    columns: list[int]
    rows: Indexes  # Of the data, in the scan.
    summaries: Indexes
    heading: Heading
    notes: tuple[str, ...]

    @property
    def top(self) -> int:
        return int(self.rows[0]) if self.heading.row is None else self.heading.row

    @property
    def place(self) -> str:
        """With any row of group names, so that this range alone is read the same way."""
        return self.scan.area_place(self.columns, (self.top - bool(self.heading.groups), self.rows[-1]))


def find_tables(scan: Scan, columns: list[int]) -> list[Table]:
    """The tables in these columns, from the top down. Each section of a sheet is surveyed by itself."""
    whole = _Survey(scan, columns)
    if len(breaks := whole.breaks()) > _MOST_TABLES:
        raise LsqError(f"There are many tables, the second from {scan.row_place(breaks[0])}: give the range of one.")
    sections = (_Survey(scan.part(slice(*ends)), columns) for ends in pairwise([0, *breaks, None]))
    return [section.table() for section in (sections if breaks else [whole]) if section.clean.any()]


def _main_columns(scan: Scan, columns: list[int]) -> list[int]:
    """In the rows that could be points, they have more numbers than text, and half as many as the second best."""
    numeric, text = scan.kinds[columns] >= CellKind.FAULTY, scan.kinds[columns] == CellKind.TEXT
    in_row = numeric.sum(axis=0, dtype=np.uint16)
    full = in_row >= (need := min(2, int(in_row.max(initial=1))))
    numbers, texts = (np.array([np.count_nonzero(each & full) for each in flags], int) for flags in (numeric, text))
    half = min(sorted(numbers[numbers > texts])[-need:], default=0) / 2
    return list(compress(columns, (numbers > texts) & (numbers > half)))


class _Survey:
    """For each row, how many of the main columns hold numbers and how many hold text."""

    def __init__(self, scan: Scan, columns: list[int]) -> None:
        self.scan, self.columns = scan, [column for column in columns if scan.kinds[column].any()]
        self.main = _main_columns(scan, self.columns)
        self.kinds = scan.kinds[self.main]
        self.numbers = (self.kinds >= CellKind.FAULTY).sum(axis=0, dtype=np.uint16)
        self.texts = (self.kinds == CellKind.TEXT).sum(axis=0, dtype=np.uint16)
        self.need = min(2, self.numbers.max(initial=1))
        self.clean = (self.numbers >= self.need) & (self.texts == 0)
        self.is_summary = plain_summaries(scan, self.columns, self.main, self.numbers > 0, self.clean)
        self.clean &= ~self.is_summary

    def touches(self, row: int) -> bool:
        """Whether no empty row parts this row from the one above."""
        return bool(row > 0 and self.scan.rows[row] - self.scan.rows[row - 1] == 1 and self.kinds[:, row - 1].any())

    def breaks(self) -> list[int]:
        """Titles and headers that start another section. One that follows data directly is a repeat or a mistake."""
        if not self.clean.any() or self.clean[self.clean.argmax() :].all():
            return []
        scan, kinds = self.scan, self.scan.kinds[self.columns]
        numeric = kinds >= CellKind.FAULTY
        data = np.flatnonzero(numeric.any(axis=0))
        rows = ((kinds == CellKind.TEXT).any(axis=0) & ~numeric.any(axis=0)).nonzero()[0]
        rows = rows[(rows > (first := self.clean.argmax())) & (rows < data[-1])]
        apart = (scan.rows[rows] - scan.rows[rows - 1] > 1) | ~self.clean[rows - 1]
        if self.texts[:first].max(initial=0) < self.need:
            apart |= rows == first + 1  # A line of export details, such as a date and a time.
        starts = [row for row in rows[apart].tolist() if self.texts[row] or scan.rows[row] - scan.rows[row - 1] > 1]
        # A comment parts two tables only if x starts again below it.
        again = scan.values[self.main[0], data[data.searchsorted(starts)]] == scan.values[self.main[0], first]
        starts = [row for row, restarts in zip(starts, again, strict=True) if restarts or not self._is_comment(row)]
        return [starts[at] for at in np.unique(data.searchsorted(starts), return_index=True)[1]]

    def table(self) -> Table:
        first, last = (int(row) for row in self.clean.nonzero()[0][[0, -1]])
        (start, heading), stop = self._top(first), self._bottom(last)
        scan, rows, notes = self.scan, self._data_rows(start, stop, heading.row), []
        if heading.row is not None and self.numbers[heading.row]:
            notes.append(sentence(f"{scan.row_place(heading.row)} holds numbers, but was read as the header"))
        if len(below := ((self.numbers[stop:] + self.texts[stop:] > 0) & ~self.is_summary[stop:]).nonzero()[0] + stop):
            notes.append(left_out(scan.rows_place(below), "notes below the table are not data"))
        return Table(scan, self.columns, rows, self.is_summary[start:].nonzero()[0] + start, heading, tuple(notes))

    def _top(self, first: int) -> tuple[int, Heading]:
        """The first row of data, and the heading above it."""
        scan = self.scan
        worded = self.texts[:first].nonzero()[0].tolist()
        titles = [row for row in worded if not self.numbers[row]]
        above = titles[-1] if titles else -1
        mixed = [row for row in worded if row > above and not self.is_summary[row]]
        headed = above >= 0 and self.texts[above] == len(self.main) and self.touches(above + 1)
        for row in () if headed else (first, *mixed[-1:]):
            below = np.flatnonzero(self.clean[row + 1 : row + _ROWS_COMPARED]) + row + 1
            if len(below) and is_header_with_numbers(scan, self.main, row, below):
                return row + 1, read_heading(scan, self.columns, self.main, [row], row + 1)
        start = first
        while start > above + 1 and self.touches(start) and not self._is_setting(start - 1):
            start -= 1
        if any(row < start for row in mixed):
            return start, Heading()
        stack = [row for row in titles[::-1][:_MOST_HEADING_ROWS] if not self.numbers[row : above + 1].any()]
        heading = read_heading(scan, self.columns, self.main, stack, first)
        return (start if heading.row is None else above + 1), heading

    def _bottom(self, last: int) -> int:
        """The first row after the table. A row that lacks a value, or has a mistake, is still part of it."""
        ceiling = last + int(np.append(self.is_summary[last:], True).argmax())
        worded = (self.texts[last:ceiling] > 0) & (self.kinds[0, last:ceiling] < CellKind.FAULTY)
        for row in (worded.nonzero()[0][:100] + last).tolist():
            if self._is_setting(row) or not (self.touches(row) and self._could_be_data(row)):
                return int(row)
        return ceiling

    def _could_be_data(self, row: int) -> bool:
        texts = [self.scan.text(column, row) for column in self.main]
        terse = all(0 < len(text.split()) <= 2 and ":" not in text for text in texts)
        # Lines of names and values come several together, or reach columns that the table leaves empty.
        several = row + 1 < len(self.clean) and self.kinds[0, row + 1] == CellKind.TEXT and self.numbers[row + 1]
        filled = self.scan.kinds[self.columns[: self.columns.index(self.main[0])], row - 1 : row + 1] > CellKind.BLANK
        is_setting = (several and not texts[0][:1].isdigit()) or (filled[:, 1] > filled[:, 0]).any()
        return not is_setting and bool(self.numbers[row] or (terse and len(set(texts)) == 1 < len(texts)))

    def _is_setting(self, row: int) -> bool:
        """A row such as `Temperature: | 25`."""
        return self.scan.text(self.main[0], row).endswith((":", "=")) or self._is_comment(row)

    def _is_comment(self, row: int) -> bool:
        return self.scan.form(self.main[0], row) == COMMENT and not self.numbers[row]

    def _data_rows(self, start: int, stop: int, header: int | None) -> Indexes:
        """Without the rows that are not meant as data: summaries, rules, comments and repeats of the header."""
        scan, rows = self.scan, np.flatnonzero(~self.clean[start:stop]) + start
        if not len(rows):
            return np.arange(start, stop)
        labelled = (scan.kinds[:, rows][self.columns] > CellKind.RULE).any(axis=0)
        fillers = self.is_summary[rows] | ~(labelled | (self.kinds[:, rows] == CellKind.GAP).any(axis=0))
        names = header is not None and [scan.text(column, header) for column in self.main]
        for at in np.flatnonzero((self.texts[rows] > 0) & (self.numbers[rows] == 0)):
            if names != [scan.text(column, rows[at]) for column in self.main] and not self._is_comment(rows[at]):
                break  # It will be refused.
            fillers[at] = True
        return np.delete(np.arange(start, stop), rows[fillers] - start)
