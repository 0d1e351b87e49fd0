"""What stands above a template's table: its settings, the equation, the status, the terms and the statistics.

It is kept short, so that the table's first rows are on the first screen of a laptop.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lsqsheet.grid import column_number
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, CellValue, DefinedName, Height, Highlight, Item
from lsqsheet.sheets.pieces.sentences import Phrase
from lsqsheet.sheets.pieces.table import row_points
from lsqsheet.sheets.styles import (
    ACCENT,
    CONTRAST,
    HEADING,
    HINT,
    INPUT,
    LABEL,
    NUMBER,
    SENTENCE,
    SUBHEADER,
    TEXT,
    TITLE,
    WARNING,
    Style,
)
from lsqsheet.sheets.templates.data.inputs import DATA
from lsqsheet.sheets.templates.steps import when_fitted

SETTINGS_ROW, BODY_ROW = 3, 8
PASTING = "Paste your own on the Data sheet: x in column B, y in column C, and headings in row 1."
_CANCELLING = 1000  # Terms this many times larger than what they leave cost an equation three of its ten digits.
# From what power of ten each format is used. Zero and text keep General.
_FORMATS = {-300: "0.000E+00", -3: "0.000000", 0: "0.0000", 2: "#,##0.00", 5: "#,##0", 8: "0.00000E+00"}


@dataclass(frozen=True)
class TermRow:
    label: str  # A formula.
    names: tuple[str, ...]
    estimate: str
    error: str
    limits: tuple[str, str] | None = None  # In place of the estimate ± t standard errors.


def readable(area: str, size: str | None = None) -> Iterator[Item]:
    """Decimal places to suit `size`, or else each cell's own value, since the data's size is not known in advance."""
    power = f"LOG10(ABS({size or area.partition(':')[0]}))"
    for least, number_format in reversed(_FORMATS.items()):
        yield Highlight(area, f"IFERROR({power}>={least},FALSE)", NUMBER.showing(number_format))


def title(text: str | Phrase, hint: str) -> Iterator[Item]:
    """Rows 1 and 2. While the sample stands in for the user's data, the hint says so and stands out."""
    yield Cell("A1", text, TITLE) if isinstance(text, str) else text.cell("A1", TITLE)
    yield Cell("A2", style=HINT, formula=f'IF({DATA.sampled},"These are sample data. ","")&"{hint}"')
    yield Highlight("A2", DATA.sampled, Style(colour=CONTRAST, bold=True))
    yield Height(1, 22)


def status_line(row: int, formula: str, span: int) -> Iterator[Item]:
    """OK is quiet, and a sentence is loud."""
    yield Cell(f"A{row}", "Status", LABEL)
    yield Cell(f"B{row}", style=SENTENCE, formula=formula, span=span)
    yield Highlight(f"B{row}", f'$B${row}<>"OK"', WARNING)
    yield Height(row, 27)


def equation_line(row: int, formula: str, span: int = 8, size: int = 12) -> Iterator[Item]:
    style = replace(SENTENCE, bold=True, size=size, colour=ACCENT)
    yield from (Cell(f"A{row}", "Equation", LABEL), Cell(f"B{row}", None, style, when_fitted(formula), span=span))
    yield Height(row, 22 if size > SENTENCE.size else row_points(3))


def heading(text: str | Phrase, hint: str, equation: str, span: int = 8, size: int = 12) -> Iterator[Item]:
    """Rows 1 to 7: the title and its hint, a row for the template's own settings, the equation, status and notes."""
    yield from title(text, hint)
    yield from (Height(SETTINGS_ROW, 17), *equation_line(4, equation, span, size), *status_line(5, "status", span))
    yield DefinedName("fit_status", "B5", workbook=True)
    yield Cell("A6", style=LABEL, formula='IF(B6="","","Notes")')
    yield Cell("B6", style=replace(SENTENCE, size=9), formula=when_fitted("remarks"), span=span)
    yield from (Height(6, 24), Height(7, 3))


def setting(
    column: str, label: str, name: str, value: CellValue, style: Style = INPUT, formula: str | None = None
) -> Iterator[Item]:
    """A named input in `column`, with its label on the left."""
    at, before = f"{column}{SETTINGS_ROW}", letter(column_number(column) - 1)
    yield Cell(f"{before}{SETTINGS_ROW}", label, LABEL if before == "A" else LABEL.aligned("right", 1))
    yield from (Cell(at, value, style, formula), DefinedName(name, at, workbook=True))


def equation_text(phrase: Callable[[int], Phrase], cancellation: str = "x_size/x_span") -> str:
    """Ten digits reproduce the fit when retyped, unless its terms cancel: then all fifteen are shown."""
    return f"IF({cancellation}>{_CANCELLING},{phrase(15).formula},{phrase(10).formula})"


def terms_table(terms: Sequence[TermRow]) -> Iterator[Item]:
    """Columns A to E."""
    top = BODY_ROW
    yield Cell(f"A{top}", "Term", HEADING)
    for column, text in zip("BCDE", ("estimate", "standard error", "lower 95%", "upper 95%"), strict=True):
        yield Cell(f"{column}{top}", text, SUBHEADER)
    for row, term in enumerate(terms, top + 1):
        yield Cell(f"A{row}", style=TEXT, formula=term.label)
        symmetric = f"B{row}-t_critical*C{row}", f"B{row}+t_critical*C{row}"
        formulas = term.estimate, term.error, *(term.limits or symmetric)
        for column, formula in zip("BCDE", formulas, strict=True):
            yield Cell(f"{column}{row}", style=NUMBER, formula=when_fitted(formula))
        yield from (DefinedName(name, f"B{row}", workbook=True) for name in term.names)
    yield from readable(f"B{top + 1}:E{top + len(terms)}")


def statistics(rss: str, more: Mapping[str, str], columns: tuple[str, str] = ("G", "I")) -> Iterator[Item]:
    """Points used, RSS, R² and the residual standard deviation, then `more`: labels over two columns, and values."""
    (left, right), top = columns, BODY_ROW
    figures = {
        "Sum of squares": rss,
        "R²": f'IF(y_varies,1-{rss}/spread_y,"")',
        "Residual SD": "scatter",
        **more,
    }
    yield Cell(f"{left}{top}", "Points used", HEADING, span=2)
    yield Cell(f"{right}{top}", style=replace(SUBHEADER, bold=True), formula="point_count")
    for row, (label, formula) in enumerate(figures.items(), top + 1):
        yield Cell(f"{left}{row}", label, TEXT, span=2)
        yield Cell(f"{right}{row}", style=NUMBER, formula=when_fitted(formula))
    yield DefinedName("fit_n", f"{right}{top}", workbook=True)
    yield DefinedName("fit_rss", f"{right}{top + 1}", workbook=True)
    yield from readable(f"{right}{top + 1}:{right}{top + len(figures)}")


def beyond(x: str, least: str = "x_least", greatest: str = "x_greatest") -> str:
    return f"ABS(2*{x}-{least}-{greatest})/({greatest}-{least})>1+1E-12"
