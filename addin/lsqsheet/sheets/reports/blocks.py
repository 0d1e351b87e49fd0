"""A report's summary is a stack of blocks. This is what they have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, Height, Highlight, Item
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.line import Moments
from lsqsheet.sheets.pieces.sentences import Phrase
from lsqsheet.sheets.pieces.table import DataTable, row_points
from lsqsheet.sheets.reports.frame import GAP, NUMBER_WIDTH, Frame, clearing
from lsqsheet.sheets.reports.record import Record, Stored, plain
from lsqsheet.sheets.styles import (
    HEADING,
    LABEL,
    NUMBER,
    SENTENCE,
    STALE,
    SUBHEADER,
    Style,
    lines_needed,
    result_format,
)

LETTERS_PER_DIGIT = 1.1  # Prose is narrower than digits are.


@dataclass(frozen=True, eq=False)
class ReportParts:
    table: DataTable
    frame: Frame
    hidden_cells: HiddenCells
    record: Record
    moments: Moments

    def struck_when_stale(self, area: str) -> Highlight:
        return Highlight(area, f"{self.record.up_to_date}=0", STALE)


@dataclass(frozen=True, eq=False)
class Block:
    """Its rows are counted first, since its formulas need to know where the table starts. Then it is drawn."""

    rows: int
    draw: Callable[[ReportParts, int], Iterable[Item]]  # Given its first row.
    wide: bool = False  # It runs across the charts' columns, so it goes under them.


class Stack:
    """The blocks from row 1 down, with a gap after each."""

    def __init__(self, blocks: Iterable[Block | None]) -> None:
        self._blocks = sorted((block for block in blocks if block and block.rows), key=lambda block: block.wide)
        *tops, self.end = accumulate((block.rows + 1 for block in self._blocks), initial=1)
        self.tops = dict(zip(self._blocks, tops, strict=True))
        self.under_charts = min((self.tops[block] for block in self._blocks if block.wide), default=self.end)

    def items(self, parts: ReportParts, charts: int) -> list[Item]:
        items: list[Item] = []
        for block, top in self.tops.items():
            items += block.draw(parts, top)
            gap = top + block.rows
            items.append(clearing(items, gap, charts) if gap + 1 == self.under_charts else Height(gap, GAP))
        return items


def together(*blocks: Block | None) -> Block:
    """With no gaps between them."""
    present = [block for block in blocks if block]

    def draw(parts: ReportParts, top: int) -> Iterator[Item]:
        for block in present:
            yield from block.draw(parts, top)
            top += block.rows

    return Block(sum(block.rows for block in present), draw)


def block_header(frame: Frame, row: int, title: str, labels: Sequence[str]) -> Iterator[Item]:
    """A title in column A, and labels from B on, tinted at least as far as the summary goes."""
    yield Cell(f"A{row}", title, HEADING)
    for column, label in enumerate([*labels, *[""] * (frame.summary - 1 - len(labels))], 2):
        yield Cell(f"{letter(column)}{row}", label, SUBHEADER)
    lines = [lines_needed(title, frame.widths[0]), *(lines_needed(label, NUMBER_WIDTH + 2) for label in labels)]
    yield Height(row, row_points(max(lines)))


def sentence(frame: Frame, row: int, label: str, text: str | Phrase, least_lines: int = 1) -> Iterator[Item]:
    """A label in column A, and text across the rest of the summary, in a row tall enough for it."""
    formula, shown = (text.formula, text.text) if isinstance(text, Phrase) else (None, text)
    yield Cell(f"A{row}", label, replace(LABEL, top=True, wrap=True))
    yield Cell(f"B{row}", shown, replace(SENTENCE, top=True), formula, span=frame.summary - 1)
    yield Height(row, row_points(max(least_lines, lines_needed(shown, sentence_width(frame)))))


def sentence_block(label: str, text: str) -> Block | None:
    return Block(1, lambda parts, row: sentence(parts.frame, row, label, text)) if text else None


def sentence_width(frame: Frame) -> int:
    """In letters."""
    return int(frame.width(2, frame.summary) * LETTERS_PER_DIGIT)


def figure(
    at: str, value: float, formula: str, number_format: str | None = None, needs: str = "", style: Style = NUMBER
) -> Cell:
    """A statistic, blank when it does not exist. Name a cell that may be blank in `needs`: Sheets takes "" for 0."""
    if needs:
        formula = f'IF(ISNUMBER({needs}),{formula},"")'
    style = style.showing(number_format or result_format(value))
    return Cell(at, float(value) if np.isfinite(value) else "", style, f'IFERROR({formula},"")')


def kept_figure(
    parts: ReportParts, at: str, tag: str, value: Stored, number_format: str, condition: str = "up_to_date=1"
) -> Cell:
    """A figure that only Python can give, which is blank once the `condition` no longer holds."""
    kept, shown = parts.record.kept(tag, value), plain(value)
    formula = f'IF(AND({condition},{kept}<>""),{kept},"")'
    return Cell(at, "" if shown is None else shown, NUMBER.showing(number_format), formula)
