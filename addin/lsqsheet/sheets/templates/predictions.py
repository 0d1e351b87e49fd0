"""The Predict sheet: y for each typed x, and x for each typed y, with limits for one new reading."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, Height, Item, Page, Sheet, Width
from lsqsheet.sheets.styles import HEADING, HINT, INPUT, NUMBER, SUBHEADER
from lsqsheet.sheets.templates import summary
from lsqsheet.sheets.templates.steps import when_fitted

PREDICT = "Predict"
HEADER_ROW, TYPED_ROWS = 6, range(7, 17)
HINT_ROW = TYPED_ROWS.stop


@dataclass(frozen=True)
class Predictor:
    """A fitted model in one x, as formulas of a cell."""

    height: Callable[[str], str]
    inverse: Callable[[str], str]
    y_margin: Callable[[str], str]  # Half the width of the limits on one new reading at x.
    x_limit: Callable[[int, int], str]  # Of the x in column G of a row: -1 for the lower limit, and 1 for the upper.


def predict_sheet(items: Iterable[Item], equation_size: int = 12) -> Sheet:
    heading = (
        *summary.title("Predictions", "Type in the yellow cells."),
        *summary.equation_line(3, "Residuals!B4", size=equation_size),
        *summary.status_line(4, "fit_status", span=8),
        Height(5, 6),
    )
    widths = (Width(letter(column), 14) for column in range(1, 10))
    return Sheet(PREDICT, (*heading, *items, *widths), Page(f"A1:I{HINT_ROW}", one_page=True))


def both_ways(model: Predictor, xs: Sequence[float], ys: Sequence[float]) -> Iterator[Item]:
    """y for each x in columns A to D, and x for each y in F to I."""
    yield from _typed_column("ABCD", "Type an x", "y", xs)
    yield from _typed_column("FGHI", "Type a y", "x", ys)
    for row in TYPED_ROWS:
        yield _answer(f"B{row}", f"A{row}", model.height, "no such y")
        yield _answer(f"G{row}", f"F{row}", model.inverse, "no such x")
        margin = model.y_margin(f"A{row}")
        limits = f"B{row}-{margin}", f"B{row}+{margin}", model.x_limit(row, -1), model.x_limit(row, 1)
        for column, value, limit in zip("CDHI", "BBGG", limits, strict=True):
            yield Cell(f"{column}{row}", style=NUMBER, formula=when_fitted(f'IF(ISNUMBER({value}{row}),{limit},"")'))
    yield limits_hint(f"A{HINT_ROW}", any_beyond(typed_area("A")))
    yield limits_hint(f"F{HINT_ROW}", any_beyond(typed_area("G")))


def typed_area(first: str, last: str = "") -> str:
    return f"{first}{TYPED_ROWS[0]}:{last or first}{TYPED_ROWS[-1]}"


def answer_columns(columns: str, wanted: str) -> Iterator[Item]:
    """The headers and formats of an answer and its limits."""
    for column, title in zip(columns, (f"gives {wanted}", "lower 95%", "upper 95%"), strict=True):
        yield Cell(f"{column}{HEADER_ROW}", title, SUBHEADER)
    yield from summary.readable(typed_area(columns[0], columns[-1]))


def inputs(column: str, samples: Sequence[float]) -> Iterator[Item]:
    for index, row in enumerate(TYPED_ROWS):
        yield Cell(f"{column}{row}", samples[index] if index < len(samples) else None, INPUT)


def _typed_column(columns: str, title: str, wanted: str, samples: Sequence[float]) -> Iterator[Item]:
    yield Cell(f"{columns[0]}{HEADER_ROW}", title, HEADING.aligned("right"))
    yield from (*inputs(columns[0], samples), *answer_columns(columns[1:], wanted))


def _answer(at: str, typed: str, formula: Callable[[str], str], otherwise: str) -> Cell:
    """A result for what the user typed in a cell: blank for nothing, and a word for what has none."""
    found = f'IF(ISNUMBER({typed}),IFERROR({formula(typed)},"{otherwise}"),"not a number")'
    return Cell(at, style=NUMBER, formula=when_fitted(f'IF(ISBLANK({typed}),"",{found})'))


def limits_hint(at: str, extrapolated: str, before: str = "", span: int = 4) -> Cell:
    warning = f'IF({extrapolated}," An x here is beyond the data.","")'
    return Cell(at, style=HINT, formula=when_fitted(f'"{before}Limits are for one new reading."&{warning}'), span=span)


def any_beyond(area: str, *ends: str) -> str:
    either = ",".join(summary.beyond(f"{extreme}({area})", *ends) for extreme in ("MIN", "MAX"))
    return f"IF(COUNT({area})=0,FALSE,IFERROR(OR({either}),FALSE))"
