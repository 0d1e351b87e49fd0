"""What a report says in words: its equations in full, the notes on the fit, and the verdict between two models."""

from collections.abc import Iterator

from lsqsheet.fitting import comparison
from lsqsheet.sheets.description import Item
from lsqsheet.sheets.pieces.residuals import verdict
from lsqsheet.sheets.pieces.sentences import Phrase, number, quoted
from lsqsheet.sheets.reports.blocks import Block, ReportParts, sentence, sentence_width
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.reports.summary.answer import Variables
from lsqsheet.sheets.styles import lines_needed

LEAST_NOTE_LINES = 2  # So that a note that Refit adds has room.


def equation_row(parts: ReportParts, row: int, label: str, shown: ShownFit, names: Variables) -> Iterator[Item]:
    """With all the digits that it takes to type it again."""
    if shown.kind != "stored":
        yield from sentence(parts.frame, row, label, shown.live_equation(names.x, names.y))
        return
    text = shown.fit.equation
    spare = lines_needed(text + "0" * 3 * len(shown.estimates), sentence_width(parts.frame))
    yield from sentence(
        parts.frame, row, label, Phrase(parts.record.kept(f"{shown.prefix}equation", text), text), spare
    )
    if shown.goes_stale:
        yield parts.struck_when_stale(f"B{row}")


def notes_block(notes: str, shown: bool = True) -> Block:
    """Notes that are not `shown` are kept all the same, for Refit to write on a sheet that had some."""

    def draw(parts: ReportParts, row: int) -> Iterator[Item]:
        text, width = notes or "None.", sentence_width(parts.frame)
        lines = max(LEAST_NOTE_LINES, lines_needed(text, width))
        kept = Phrase(parts.record.kept("notes", text), text)
        if not shown:
            return
        # A merged row does not grow to fit its text.
        room = max(len(text), int(0.9 * lines * width))
        warned = quoted("(Make this row taller to read all.) ").when(f"LEN({kept.formula})>{room}", False, quoted(""))
        outdated = quoted("The old notes no longer apply. Refit writes new ones.")
        yield from sentence(parts.frame, row, "Notes", (warned + kept).when("up_to_date=1", True, outdated), lines)

    return Block(int(shown), draw)


def verdict_block(model: ShownFit, versus: ShownFit) -> Block:
    """More terms always lower the squares, so totals judge only a proposed model, or two with as many terms."""

    def draw(parts: ReportParts, row: int) -> Iterator[Item]:
        table = parts.table
        if model.fit.scored or versus.fit.scored or model.fit.df == versus.fit.df:
            yield from sentence(
                parts.frame, row, "Verdict", verdict(table, model.expected(table), versus.expected(table))
            )
            return
        text = _allowing_for_terms(model, versus)
        kept = Phrase(parts.record.kept("verdict", text), text)
        outdated = quoted("The old verdict no longer applies. Refit gives a new one.")
        yield from sentence(parts.frame, row, "Verdict", kept.when("up_to_date=1", True, outdated), 2)

    return Block(1, draw)


def _allowing_for_terms(model: ShownFit, versus: ShownFit) -> str:
    winner, test = comparison.verdict(model.fit, versus.fit)
    better, worse = (model, versus) if winner is model.fit else (versus, model)
    ours, theirs = (number("", shown.fit.rss, 6).text for shown in (better, worse))
    totals = f"its squares total {ours}, against {theirs}"
    if better.fit.df > worse.fit.df:
        chance = f" Extra terms could gain that much by chance ({test.worded_p})." if test else ""
        return f"{better.title} is better, with fewer terms: {totals}.{chance}"
    chance = f" That is more than extra terms gain by chance ({test.worded_p})." if test else ""
    return f"{better.title} is better: {totals}.{chance}"
