"""Where things go on a report, so that its first screen is whole and its print can be read.

The summary is at the top left, the charts are beside it, and the table is under both. Together they are as wide as
a 1366 by 768 window, which is also what a landscape page holds when 10-point text is shrunk to 8.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import USUAL_ROW, Chart, Height, Item, Page, Width

LABEL_WIDTH, WIDEST_LABELS, NUMBER_WIDTH = 18, 26, 12  # Column widths are in digits.
PAGE_WIDTH = 162  # Of US Letter, the shorter paper, at the least scale.
PAGE_HEIGHT = 660  # Points. Of A4, the narrower paper, at the least scale.
SURE_HEIGHT = 580  # The same at the scale that fills A4's width, which is larger.
LEAST_SCALE = 81  # Percent.
GAP = 6  # Points. The height of the row between two blocks.
CENTIMETRE = 72 / 2.54  # Points.
CHART_HEIGHTS = (11.0, 5.2)  # Centimetres. The first is whole on the first screen, even under Excel's ribbon.
CHART_GAP = 0.15


@dataclass(frozen=True)
class Frame:
    """Columns are counted from 1."""

    table_widths: tuple[float, ...]
    summary: int = 7  # The summary's last column.
    optional: int = 0  # So many of the table's last columns are not printed, if that saves going onto a second page.

    @property
    def widths(self) -> tuple[float, ...]:
        """A narrow table is followed by one more column, to give the charts their room."""
        spare = PAGE_WIDTH - sum(self.table_widths)
        return (*self.table_widths, spare) if spare >= 1 else self.table_widths

    @property
    def right(self) -> int:
        """The last column of the first screen, and of a printed page."""
        return sum(edge <= PAGE_WIDTH for edge in accumulate(self.widths))

    @property
    def first_hidden(self) -> int:
        return len(self.widths) + 2

    def width(self, first: int, last: int) -> float:
        return sum(self.widths[first - 1 : last])

    def columns(self) -> Iterator[Item]:
        yield from (Width(letter(number), digits) for number, digits in enumerate(self.widths, 1))

    def placed(self, charts: Sequence[Chart]) -> Iterator[Chart]:
        """One under another, from the top of the sheet."""
        drop = CHART_GAP
        for chart, height in zip(charts, CHART_HEIGHTS, strict=False):
            at = f"{letter(self.summary + 1)}1"
            yield replace(chart, at=at, height=height, drop=drop, columns=self.right - self.summary)
            drop += height + CHART_GAP

    def page(self, items: Sequence[Item], table_top: int, header: int, bottom: int) -> Page:
        """Nothing is shrunk further to fit. A table has a page of its own if that holds it, or else runs on."""
        right, whole = letter(self.right), height_of(items, bottom)
        summary = f"A1:{right}{table_top - 1}"
        if len(self.table_widths) - self.optional > self.right:
            table = f"A{table_top}:{letter(len(self.table_widths))}{bottom}"
            return Page(f"{summary},{table}", repeated_row=header, scale=LEAST_SCALE)
        if whole <= PAGE_HEIGHT:
            return Page(f"A1:{right}{bottom}", one_page=True)
        if whole - height_of(items, table_top - 1) <= SURE_HEIGHT:
            return Page(f"{summary},A{table_top}:{right}{bottom}")
        return Page(f"A1:{right}{bottom}", repeated_row=header)


def height_of(items: Sequence[Item], bottom: int) -> float:
    """Of the rows from the first to `bottom`, in points."""
    heights = {item.row: item.points for item in items if isinstance(item, Height) and item.row <= bottom}
    return sum(heights.values()) + USUAL_ROW * (bottom - len(heights))


def clearing(items: Sequence[Item], row: int, charts: int) -> Height:
    """A gap that is tall enough for what follows it to start below so many charts."""
    needed = sum(height + 2 * CHART_GAP for height in CHART_HEIGHTS[:charts]) * CENTIMETRE
    return Height(row, max(GAP, round(needed - height_of(items, row - 1))))


def label_width(labels: Sequence[str]) -> float:
    return min(WIDEST_LABELS, max(LABEL_WIDTH, *(len(label) + 1 for label in ("", *labels))))
