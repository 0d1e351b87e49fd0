"""What a Groups sheet says of its groups beside the chart: the answer, a few words on each, and the tests."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lsqsheet.analysis.groups import GroupAnalysis
from lsqsheet.sheets.description import Cell, Height, Item
from lsqsheet.sheets.pieces.sentences import number
from lsqsheet.sheets.pieces.table import row_points
from lsqsheet.sheets.reports.blocks import LETTERS_PER_DIGIT, Block, ReportParts, block_header, sentence_width
from lsqsheet.sheets.reports.groups.points import GroupedPoints
from lsqsheet.sheets.reports.groups.table import Asked
from lsqsheet.sheets.reports.summary.results import BETWEEN, MOST_RESULTS, result_text
from lsqsheet.sheets.styles import NUMBER, PROBABILITY, QUIET, SENTENCE, lines_needed

MOST_IN_BRIEF = 8  # Groups that are described beside the chart.


def answer_texts(found: GroupAnalysis) -> tuple[str, str]:
    """The most telling test's verdict, without its reason; and the model, with what the groups share."""
    groups, first = found.groups, next(iter(found.groups.fits.values()))
    test = groups.tests.get("slopes") or groups.tests.get("separate") or next(iter(groups.tests.values()), None)
    verdict = re.sub(r":[^:]*(?= \(p)", "", test.verdict).rstrip(".") if test else ""
    count = f"{len(groups.fits):,}" + f" of {len(groups.rows):,}" * bool(groups.errors)
    fitted = f"{count} group{'s' * (len(groups.rows) > 1)} fitted"
    shared = [result_text(first, term.name, term) for term in first.terms if term.name in groups.shared]
    form = groups.model.equation(y_name=first.y_name)
    more = f"In common: {BETWEEN.join(shared)}" if shared else form
    return verdict if verdict and len(groups.rows) <= MOST_IN_BRIEF else fitted, more


def brief_block(points: GroupedPoints, titles: Sequence[str], colours: Sequence[str], asked: Asked) -> Block:
    """The first few groups' chief results, for the first screen."""
    count, others = min(MOST_IN_BRIEF, len(titles)), len(titles) - MOST_IN_BRIEF

    def draw(parts: ReportParts, top: int) -> Iterator[Item]:
        yield from block_header(parts.frame, top, "In brief", [])
        for index, row in enumerate(range(top + 1, top + 1 + count)):
            text = _in_brief(points, index, asked)
            yield Cell(f"A{row}", titles[index], replace(SENTENCE, bold=True, colour=colours[index], top=True))
            yield parts.record.shown(
                f"in brief {index + 1}", f"B{row}", text, replace(SENTENCE, top=True), parts.frame.summary - 1
            )
            widths = ((text, sentence_width(parts.frame)), (titles[index], parts.frame.widths[0]))
            yield Height(row, row_points(max(lines_needed(*each) for each in widths)))
        if others > 0:
            yield Cell(f"A{top + 1 + count}", f"The table below has these and {others:,} more.", QUIET)
        yield parts.struck_when_stale(f"B{top + 1}:B{top + count}")

    return Block(1 + count + (others > 0), draw)


def _in_brief(points: GroupedPoints, index: int, asked: Asked) -> str:
    """What was asked for, or else the group's own terms; and any reason to doubt them."""
    fit, flag = points.fits[index], points.flag(index)
    if fit is None and points.counts[index] and len(points.labels) <= MOST_IN_BRIEF:
        return points.found.note(points.labels[index])
    if fit is None:
        return f"{flag.capitalize()}: see its note below."
    own = [term for term in fit.terms if term.name not in points.found.groups.shared and not term.fixed]
    chief = [term for term in own if term.name == fit.model.dose] + list(fit.derived)
    texts = [
        f"{title} = {number('', value, 4).text}" if math.isfinite(value) else f"no {title}"
        for title, (value, _, _) in zip(asked.titles, asked.answers(fit), strict=True)
    ]
    texts += [result_text(fit, term.name, term) for term in chief or ([] if texts else own)]
    text = BETWEEN.join(texts[:MOST_RESULTS])
    if len(points.labels) <= MOST_IN_BRIEF:  # There is room for the whole note.
        return f"{text}\n{points.found.note(points.labels[index])}".strip()
    return text + f"   [{flag}]" * (flag not in ("", "open limit", "flat"))  # Those are said already.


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
                yield parts.record.result(f"test {name}", f"{column}{row}", value, NUMBER.showing(form))
            verdict = test.verdict if test else "There is no such test of these data."
            yield shown(f"verdict {name}", f"B{row + 1}", verdict, replace(SENTENCE, top=True), frame.summary - 1)
            yield Height(row + 1, row_points(max(2, lines_needed(verdict, sentence_width(frame)))))
        yield parts.struck_when_stale(f"B{top + 1}:E{top + 2 * len(names)}")

    return Block(1 + 2 * len(names), draw)
