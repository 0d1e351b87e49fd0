"""What a Groups sheet says of its groups: the answer, the tests, a few words on each, and the table of them all."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lsqsheet.analysis.groups import GroupAnalysis
from lsqsheet.analysis.results import limit_labels
from lsqsheet.fitting import Fit
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, Height, Item
from lsqsheet.sheets.pieces.rounding import error_format
from lsqsheet.sheets.pieces.table import row_points
from lsqsheet.sheets.reports.blocks import LETTERS_PER_DIGIT, Block, ReportParts, block_header, sentence_width
from lsqsheet.sheets.reports.frame import NUMBER_WIDTH, PAGE_WIDTH
from lsqsheet.sheets.reports.groups.points import GroupedPoints
from lsqsheet.sheets.reports.record import Stored, limit
from lsqsheet.sheets.reports.summary.results import BETWEEN, MOST_RESULTS, result_text
from lsqsheet.sheets.styles import NUMBER, PROBABILITY, QUIET, SENTENCE, SUBHEADER, lines_needed, result_format

NOTE_WIDTH, NARROWEST_NOTE = 60, 36  # In digits. The second is enough if the table then fits on a page.
MOST_IN_BRIEF = 8  # Groups that are described beside the chart.
NO_POINTS = "This group has no points."


@dataclass(frozen=True, eq=False)
class Asked:
    """New values, each of which adds a result and its limits to every group's row."""

    x: np.ndarray  # A row of predictors for each.
    y: np.ndarray
    mean: bool


def answer_texts(found: GroupAnalysis) -> tuple[str, str]:
    """The first test's verdict, without its reason; and the model, with what the groups share."""
    groups, first = found.groups, next(iter(found.groups.fits.values()))
    test = groups.tests.get("slopes") or next(iter(groups.tests.values()), None)
    verdict = re.sub(r":[^:]*(?= \(p)", "", test.verdict).rstrip(".") if test else ""
    count = f"{len(groups.fits):,}" + f" of {len(groups.rows):,}" * bool(groups.errors)
    fitted = f"{count} group{'s' * (len(groups.rows) > 1)} fitted"
    shared = [result_text(first, term.name, term) for term in first.terms if term.name in groups.shared]
    form = groups.model.equation(y_name=first.y_name)
    more = f"In common: {BETWEEN.join(shared)}" if shared else form
    return verdict if verdict and len(groups.rows) <= MOST_IN_BRIEF else fitted, more


def brief_block(points: GroupedPoints, titles: Sequence[str], colours: Sequence[str]) -> Block:
    """The first few groups' chief results, for the first screen."""
    count, others = min(MOST_IN_BRIEF, len(titles)), len(titles) - MOST_IN_BRIEF

    def draw(parts: ReportParts, top: int) -> Iterator[Item]:
        yield from block_header(parts.frame, top, "In brief", [])
        for index, row in enumerate(range(top + 1, top + 1 + count)):
            text = _in_brief(points.fits[index], points.found.groups.shared)
            yield Cell(f"A{row}", titles[index], replace(SENTENCE, bold=True, colour=colours[index]))
            yield parts.record.shown(f"in brief {index + 1}", f"B{row}", text, SENTENCE, parts.frame.summary - 1)
            widths = ((text, sentence_width(parts.frame)), (titles[index], parts.frame.widths[0]))
            yield Height(row, row_points(max(lines_needed(*each) for each in widths)))
        if others > 0:
            yield Cell(f"A{top + 1 + count}", f"The table below has these and {others:,} more.", QUIET)
        yield parts.struck_when_stale(f"B{top + 1}:B{top + count}")

    return Block(1 + count + (others > 0), draw)


def _in_brief(fit: Fit | None, shared: Sequence[str]) -> str:
    if fit is None:
        return "Not fitted: see its note below."
    own = [term for term in fit.terms if term.name not in shared and not term.fixed]
    chief = [term for term in own if term.name == fit.model.dose] + list(fit.derived)
    terms = chief or own
    return BETWEEN.join(result_text(fit, term.name, term) for term in terms[:MOST_RESULTS])


def tests_block(found: GroupAnalysis) -> Block | None:
    """Each test that these groups could have has its rows, so that Refit can fill or empty them."""
    groups, first = found.groups, next(iter(found.groups.fits.values()))
    weighting = groups.job.weighting
    if weighting.robust or weighting.has_errors_in_x or first.scored:
        return None
    names = ["one_curve"] * (len(first.solution.estimates) > len(groups.shared))
    names += ["separate"] if groups.shared else ["slopes"] * first.is_best_line

    def draw(parts: ReportParts, top: int) -> Iterator[Item]:
        shown, frame = parts.record.shown, parts.frame
        yield from block_header(frame, top, "Do they differ?", ["F", "df1", "df2", "p"])
        for name, row in zip(names, range(top + 1, top + 1 + 2 * len(names), 2), strict=True):
            test = groups.tests.get(name)
            figures = (test.f, test.df1, test.df2, test.p) if test else (math.nan,) * 4
            title = test.title if test else name.replace("_", " ")
            yield shown(f"test {name}", f"A{row}", title, SENTENCE)
            yield Height(row, row_points(lines_needed(title, frame.widths[0] * LETTERS_PER_DIGIT)))
            for column, value, form in zip("BCDE", figures, ("#,##0.00", "0", "0", PROBABILITY), strict=True):
                yield shown(f"test {name}", f"{column}{row}", value, NUMBER.showing(form))
            verdict = test.verdict if test else "There is no such test of these data."
            yield shown(f"verdict {name}", f"B{row + 1}", verdict, replace(SENTENCE, top=True), frame.summary - 1)
            yield Height(row + 1, row_points(max(2, lines_needed(verdict, sentence_width(frame)))))
        yield parts.struck_when_stale(f"B{top + 1}:E{top + 2 * len(names)}")

    return Block(1 + 2 * len(names), draw)


class GroupTable:
    """A row for each group: each term and answer with its limits, n, R², and its note. Nothing depends on its cells."""

    def __init__(self, points: GroupedPoints, titles: Sequence[str], asked: Asked) -> None:
        self._points, self._titles, self._asked = points, titles, asked
        groups = points.found.groups
        names = [*groups.model.parameters, *groups.job.derived]
        names += [f"y at {', '.join(f'{value:g}' for value in point)}" for point in asked.x]
        names += [f"x for {value:g}" for value in asked.y]
        self._headers = [label for name in names for label in (name, *limit_labels(groups.level))] + ["n", "R²"]
        self.block = Block(1 + len(titles), self._draw, wide=True)
        self.intact: list[str] = []  # Once drawn: formulas that are 1 unless an estimate has been typed over.

    def widths(self, others: Sequence[float]) -> list[float]:
        """Those of the other table's columns, and as many more as this one needs."""
        before = len(self._headers) + 1  # The note's columns.
        widths = [*others, *[NUMBER_WIDTH] * (before - len(others))]
        widths[:before] = (max(width, NUMBER_WIDTH) for width in widths[:before])
        room = PAGE_WIDTH - sum(widths[:before])
        short = (room if room >= NARROWEST_NOTE else NOTE_WIDTH) - sum(widths[before:])
        return [*widths, short] if short >= 1 else widths

    def _draw(self, parts: ReportParts, top: int) -> Iterator[Item]:
        frame, record, points = parts.frame, parts.record, self._points
        note_at, last = len(self._headers) + 2, len(frame.table_widths)
        yield from block_header(frame, top, ", ".join(points.found.names), self._headers, whole=False)
        yield Cell(f"{letter(note_at)}{top}", "note", SUBHEADER.aligned("left", 1), span=last - note_at + 1)
        rows = [self._figures(fit, count) for fit, count in zip(points.fits, points.counts.tolist(), strict=True)]
        note_width = frame.width(note_at, last) * LETTERS_PER_DIGIT
        for number, (title, label, figures) in enumerate(zip(self._titles, points.labels, rows, strict=True), 1):
            row, tag = top + number, f"group {number}"
            yield record.shown(tag, f"A{row}", title, SENTENCE)
            for column, (value, number_format) in enumerate(figures, 2):
                yield record.shown(tag, f"{letter(column)}{row}", value, NUMBER.showing(number_format))
            note = points.found.note(label) if points.counts[number - 1] else NO_POINTS
            yield record.shown(tag, f"{letter(note_at)}{row}", note, SENTENCE.aligned("left", 1), last - note_at + 1)
            lines = lines_needed(note, note_width - 2), lines_needed(title, frame.widths[0] * LETTERS_PER_DIGIT)
            yield Height(row, row_points(max(lines)))
        yield parts.struck_when_stale(f"B{top + 1}:{letter(last)}{top + len(rows)}")
        for index in range(0, len(self._headers) - 2, 3):
            values = [
                value for figures in rows if isinstance(value := figures[index][0], float) and math.isfinite(value)
            ]
            area = f"{letter(index + 2)}{top}:{letter(index + 2)}{top + len(rows) + 1}"
            total, size = record.kept(f"sum {index}", sum(values)), record.kept(f"size {index}", sum(map(abs, values)))
            self.intact.append(f"(ABS(SUM({area})-{total})<=1E-12*{size})")

    def _figures(self, fit: Fit | None, count: int) -> list[tuple[Stored, str]]:
        """Each with its number format."""
        if fit is None:
            return [(None, "General")] * (len(self._headers) - 2) + [(count, "0"), (None, "0.0000")]
        found: list[tuple[Stored, str]] = []
        for term in (*fit.terms, *fit.derived):
            values = (fit.shown_estimate(term), limit(term.lower), limit(term.upper))
            sizes = (term.estimate, term.lower, term.upper)
            found += zip(values, (error_format(size, term.standard_error) for size in sizes), strict=True)
        asked = self._asked
        answers = [fit.predict_limits(asked.x, asked.mean)] if len(asked.x) else []
        answers += [fit.inverse_limits(asked.y, asked.mean)] if len(asked.y) else []
        for limits in answers:
            for triple in zip(limits.value.tolist(), limits.lower.tolist(), limits.upper.tolist(), strict=True):
                found += [(limit(value), result_format(value, 4)) for value in triple]
        return [*found, (count, "0"), (fit.r_squared, "0.0000")]
