"""The table of groups: a row for each, with what matters most at its left. No formula depends on its cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lsqsheet.analysis.results import limit_labels, shown_limit
from lsqsheet.fitting import Fit
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, Filter, Height, Item
from lsqsheet.sheets.pieces.rounding import limit_format
from lsqsheet.sheets.pieces.table import row_points
from lsqsheet.sheets.reports.blocks import LETTERS_PER_DIGIT, Block, ReportParts
from lsqsheet.sheets.reports.frame import NUMBER_WIDTH, PAGE_WIDTH, Frame
from lsqsheet.sheets.reports.groups.points import GroupedPoints
from lsqsheet.sheets.reports.record import Stored
from lsqsheet.sheets.styles import HEADING, NUMBER, SENTENCE, SUBHEADER, lines_needed, result_format

NOTE_WIDTH, NARROWEST_NOTE = 60, 36  # In digits. The second is enough if the table then fits on a page.
FILTERED = 9  # From so many groups on, the table has a filter.
NO_POINTS = "This group has no points."


@dataclass(frozen=True, eq=False)
class Asked:
    """New values, each of which adds a result and its limits to every group's row."""

    x: np.ndarray  # A row of predictors for each.
    y: np.ndarray
    titles: Sequence[str]
    mean: bool

    def answers(self, fit: Fit) -> list[tuple[float, float, float]]:
        """Each with its lower and upper limit."""
        found = [fit.predict_limits(self.x, self.mean)] if len(self.x) else []
        found += [fit.inverse_limits(self.y, self.mean)] if len(self.y) else []
        return [
            triple
            for limits in found
            for triple in zip(limits.value.tolist(), limits.lower.tolist(), limits.upper.tolist(), strict=True)
        ]


class GroupTable:
    """After the label and the flag come the answers, the dose, what is derived and the other terms, with limits."""

    def __init__(self, points: GroupedPoints, titles: Sequence[str], asked: Asked) -> None:
        self._points, self._titles, self._asked = points, titles, asked
        groups = points.found.groups
        names, count = [*groups.model.parameters, *groups.job.derived], len(groups.model.parameters)
        self._order = sorted(range(len(names)), key=lambda at: (names[at] != groups.model.dose, at < count))
        self._quantities = [*asked.titles, *(names[at] for at in self._order)]
        with_limits = [label for name in self._quantities for label in (name, *limit_labels(groups.level))]
        self._headers = ["flag", *with_limits, "n", "R²"]
        self.block = Block(1 + len(titles), self._draw, wide=True)

    def widths(self, others: Sequence[float]) -> list[float]:
        """Those of the other table's columns, and as many more as this one needs."""
        before = len(self._headers) + 1  # The note's columns.
        widths = [*others, *[NUMBER_WIDTH] * (before - len(others))]
        widths[:before] = (max(width, NUMBER_WIDTH) for width in widths[:before])
        room = PAGE_WIDTH - sum(widths[:before])
        short = (room if room >= NARROWEST_NOTE else NOTE_WIDTH) - sum(widths[before:])
        return [*widths, short] if short >= 1 else widths

    def pages(self, frame: Frame) -> list[tuple[int, int]]:
        """The first and last column of each printed page. Column A is on all, and limits stay with their value."""
        ends = [*range(5, len(self._headers), 3), len(self._headers) + 1, len(frame.widths)]
        pages = [(1, ends[0])]
        for end in ends[1:]:
            first, last = pages[-1]
            if frame.widths[0] + frame.width(max(2, first), end) <= PAGE_WIDTH:
                pages[-1] = first, end
            else:
                pages.append((last + 1, end))
        return pages

    def _draw(self, parts: ReportParts, top: int) -> Iterator[Item]:
        frame, record, points = parts.frame, parts.record, self._points
        note_at, last, bottom = len(self._headers) + 2, len(frame.table_widths), top + len(self._titles)
        yield from self._header(top, note_at, last)
        rows = [self._figures(index) for index in range(len(self._titles))]
        label_width, note_width = (
            LETTERS_PER_DIGIT * each for each in (frame.widths[0], frame.width(note_at, last) - 2)
        )
        for index, (title, label, figures) in enumerate(zip(self._titles, points.labels, rows, strict=True)):
            row, tag = top + 1 + index, f"group {index + 1}"
            yield record.shown(tag, f"A{row}", title, SENTENCE)
            for column, (value, number_format) in enumerate(figures, 2):
                yield record.shown(tag, f"{letter(column)}{row}", value, NUMBER.showing(number_format))
            note = points.found.note(label) if points.counts[index] else NO_POINTS
            yield record.shown(tag, f"{letter(note_at)}{row}", note, SENTENCE.aligned("left", 1), last - note_at + 1)
            yield Height(row, row_points(max(lines_needed(note, note_width), lines_needed(title, label_width))))
        yield parts.struck_when_stale(f"B{top + 1}:{letter(last)}{bottom}")
        if len(self._titles) >= FILTERED:
            yield Filter(f"A{top}:{letter(note_at)}{bottom}")
        for index in range(1, len(self._headers)):
            values = [value for row in rows if isinstance(value := row[index][0], float | int)]
            record.check_sum(str(index), top, f"SUM({letter(index + 2)}{top}:{letter(index + 2)}{bottom + 1})", values)

    def _header(self, row: int, note_at: int, last: int) -> Iterator[Item]:
        """A filter's buttons take a line of their own, under the text."""
        style = replace(SUBHEADER, top=True)
        yield Cell(f"A{row}", ", ".join(self._points.found.names), replace(HEADING, top=True))
        yield from (Cell(f"{letter(column)}{row}", text, style) for column, text in enumerate(self._headers, 2))
        yield Cell(f"{letter(note_at)}{row}", "note", style.aligned("left", 1), span=last - note_at + 1)
        lines = max(lines_needed(text, NUMBER_WIDTH + 1) for text in self._headers)
        yield Height(row, row_points(lines + (len(self._titles) >= FILTERED)))

    def _figures(self, index: int) -> list[tuple[Stored, str]]:
        """Each with its number format."""
        fit, count = self._points.fits[index], int(self._points.counts[index])
        found: list[tuple[Stored, str]] = [(self._points.flag(index), "General")]
        if fit is None:
            return [*found, *[(None, "General")] * (3 * len(self._quantities)), (count, "0"), (None, "0.0000")]
        found += [
            (shown_limit(value), result_format(value, 4)) for triple in self._asked.answers(fit) for value in triple
        ]
        terms = (*fit.terms, *fit.derived)
        for term in (terms[at] for at in self._order):
            values = (fit.shown_estimate(term), shown_limit(term.lower), shown_limit(term.upper))
            sizes = (term.estimate, term.lower, term.upper)
            found += zip(values, (limit_format(size, term.standard_error) for size in sizes), strict=True)
        return [*found, (count, "0"), (fit.r_squared, "0.0000")]
