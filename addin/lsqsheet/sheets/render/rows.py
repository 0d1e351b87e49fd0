"""A sheet's cells as XML, each formula with its cached value.

The sheet is cut into bands of rows that hold the same runs. Within a band every row is the same text but for its
number and values, so a batch of rows is one list, filled by slices and joined once.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import orjson

from lsqsheet.grid import CellError
from lsqsheet.sheets.addresses import letter, position
from lsqsheet.sheets.description import ROW_MARK, Cell, CellValue, Height, Run, Sheet
from lsqsheet.sheets.render.texts import SharedTexts, cell_text, escaped
from lsqsheet.sheets.styles import Style

CELLS_PER_BATCH = 10_000


# Text that is the same on every row, an offset to add to the row's number, or one text for each row.
Piece = str | int | list[str]


class SheetData:
    def __init__(self, sheet: Sheet, style_number: Callable[[Style, bool], int], texts: SharedTexts) -> None:
        self._texts = texts
        runs = [run for run in (*sheet.runs(), *_merged_away(sheet)) if run.count]
        self._heights = {height.row: height for height in sheet.each(Height)}
        self._styles = {run: style_number(run.style, _needs_quoting(run)) for run in runs}
        self._groups = {run: group for group, run in enumerate(run for run in runs if run.shared and run.formula)}
        self._bands = list(self._cut(sheet.name, runs))
        self.row_count = sum(len(rows) for rows, _ in self._bands)
        self.most_bytes = sum(run.count * (100 + 2 * len(run.formula or "")) for run in runs)
        right = max((position(run.at)[1] for run in runs), default=1)
        self.area = f"A1:{letter(right)}{self._bands[-1][0][-1] if self._bands else 1}"

    def batches(self) -> Iterator[tuple[int, bytes]]:
        """How many rows, and their XML."""
        for rows, runs in self._bands:
            size = 1 + CELLS_PER_BATCH // (1 + len(runs))
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                yield len(batch), _joined(self._pieces(batch, runs), batch).encode()

    def _cut(self, name: str, runs: Sequence[Run]) -> Iterator[tuple[range, list[Run]]]:
        starting, ending = defaultdict(list), defaultdict(list)
        for run in runs:
            row, column = position(run.at)
            starting[row].append((column, run))
            ending[row + run.count].append(column)
            if run.shared:
                starting.setdefault(row + 1, [])  # Its first cell differs from the rest.
        active: dict[int, Run] = {}
        for top, end in pairwise(sorted({*starting, *ending, *self._heights, *(row + 1 for row in self._heights)})):
            for column in ending[top]:
                del active[column]
            for column, run in starting[top]:
                if active.setdefault(column, run) is not run:
                    raise ValueError(f"{name}!{run.at} is described twice")
            if active or top in self._heights:
                yield range(top, end), [active[column] for column in sorted(active)]

    def _pieces(self, rows: range, runs: Sequence[Run]) -> Iterator[Piece]:
        yield from ('<row r="', 0, '"')
        if height := self._heights.get(rows.start):
            yield f' ht="{height.points:g}" customHeight="1"' + ' hidden="1"' * height.hidden
        yield ">"
        for run in runs:
            yield from _cell_pieces(run, rows, self._styles[run], self._groups.get(run), self._texts)
        yield "</row>"


def _cell_pieces(run: Run, rows: range, style: int, group: int | None, texts: SharedTexts) -> Iterator[Piece]:
    top, column = position(run.at)
    start, stop = rows.start - top, rows.stop - top
    yield from (f'<c r="{letter(column)}', 0, f'" s="{style}"')
    if run.numbered is not None:
        yield from (f' t="inlineStr"><is><t>{escaped(run.numbered)}', 1 - top, "</t></is></c>")
        return
    values = run.values[start:stop]
    formula = list(_formula_pieces(run, start, stop, group))
    if isinstance(values, np.ndarray) and len(values) == len(rows) and np.isfinite(values).all():
        yield from (">", *formula, "<v>", _numerals(values), "</v></c>")
        return
    padded = [*values, *[None] * (len(rows) - len(values))]
    kinds, contents = zip(*(_typed(value, bool(formula), texts) for value in padded), strict=True)
    yield from (list(kinds), ">", *formula, list(contents), "</c>")


def _numerals(values: np.ndarray) -> list[str]:
    """The shortest text that reads back exactly, as repr gives, but ten times as fast."""
    listed = orjson.dumps(np.ascontiguousarray(values, dtype=float), option=orjson.OPT_SERIALIZE_NUMPY)
    return listed[1:-1].decode().split(",")


def _formula_pieces(run: Run, start: int, stop: int, group: int | None) -> Iterator[Piece]:
    if run.formula is None:
        return
    top, column = position(run.at)
    sources = run.sources[start:stop]
    if run.array:
        yield from (f'<f t="array" ref="{letter(column)}', 0, '">')
    elif group is None:
        yield "<f>"
    elif start == 0:
        yield f'<f t="shared" ref="{run.at}:{letter(column)}{top + run.count - 1}" si="{group}">'
    else:
        yield f'<f t="shared" si="{group}"/>'
        return
    for index, part in enumerate(ROW_MARK.split(escaped(run.formula))):
        if index % 2 == 0:
            yield part
        else:
            yield [str(row + int(part or 0)) for row in sources] if sources else int(part or 0)
    yield "</f>"


def _typed(value: CellValue, cached: bool, texts: SharedTexts) -> tuple[str, str]:
    """A cell's type attribute and the element that holds its value."""
    if isinstance(value, float) and not math.isfinite(value):
        value = None if not cached else CellError.NA if math.isnan(value) else CellError.NUM
    if value is None:
        return "", ""
    if isinstance(value, CellError):
        return ' t="e"', f"<v>{value}</v>"
    if isinstance(value, bool | np.bool_):
        return ' t="b"', f"<v>{int(value)}</v>"
    if not isinstance(value, str):
        return "", f"<v>{float(value)!r}</v>".replace(".0<", "<")
    if cached:
        return ' t="str"', f"<v>{cell_text(value)}</v>"
    return (' t="s"', f"<v>{texts.number(value)}</v>") if value else ("", "")


def _joined(pieces: Iterator[Piece], rows: range) -> str:
    numbers: dict[int, list[str]] = {}
    constants = [""]
    varying: list[list[str]] = []
    for piece in pieces:
        if isinstance(piece, str):
            constants[-1] += piece
            continue
        if isinstance(piece, int) and piece not in numbers:
            numbers[piece] = list(map(str, range(rows.start + piece, rows.stop + piece)))
        varying.append(numbers[piece] if isinstance(piece, int) else piece)
        constants.append("")
    stride = len(constants) + len(varying)
    row = [""] * stride
    row[::2] = constants
    batch = row * len(rows)
    for index, column in enumerate(varying):
        batch[2 * index + 1 :: stride] = column
    return "".join(batch)


def _needs_quoting(run: Run) -> bool:
    """Whether Excel would turn this text into a formula, number or date if someone edited it, as with =1+1 or 1-2."""
    text = run.values[0] if run.formula is None and len(run.values) == 1 else None
    return isinstance(text, str) and text != "" and not text[0].isalpha()


def _merged_away(sheet: Sheet) -> Iterator[Run]:
    """The cells under a merged one, which need its style for its borders to be drawn."""
    for cell in sheet.each(Cell):
        row, column = position(cell.at)
        for offset in range(1, cell.span):
            yield Run(f"{letter(column + offset)}{row}", 1, style=cell.style)
