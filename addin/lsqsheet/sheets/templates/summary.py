"""What stands above a template's table: instructions, the status, the terms, the statistics and predictions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lsqsheet.sheets.description import Cell, DefinedName, Height, Highlight, Item
from lsqsheet.sheets.pieces.sentences import Phrase
from lsqsheet.sheets.pieces.table import row_points
from lsqsheet.sheets.styles import (
    GOOD,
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
)
from lsqsheet.sheets.templates.steps import when_fitted

STATUS_ROW = 6
BODY_ROW = 10  # The first row under the equation and its gap.
PASTING = "On the Data sheet, clear the sample, then paste x from B2 down and y from C2 down. Headings go in row 1."
# From what power of ten each format is used. Zero and text keep General.
_FORMATS = {-300: "0.000E+00", -3: "0.000000", 0: "0.0000", 2: "#,##0.00", 5: "#,##0", 8: "0.00000E+00"}


@dataclass(frozen=True)
class TermRow:
    label: str  # A formula.
    names: tuple[str, ...]
    estimate: str
    error: str


@dataclass(frozen=True)
class Predictor:
    """A fitted model in one x, as formulas of a cell. Variances are multiples of the residual variance."""

    height: Callable[[str], str]
    inverse: Callable[[str], str]
    gradient: Callable[[str], str]
    variance: Callable[[str], str]  # Of one new reading at x.

    def y_margin(self, x: str) -> str:
        return f"t_critical*scatter*SQRT({self.variance(x)})"

    def x_margin(self, x: str) -> str:
        return f"{self.y_margin(x)}/ABS({self.gradient(x)})"


def readable(area: str, size: str | None = None) -> Iterator[Item]:
    """Decimal places to suit `size`, or else each cell's own value, since the data's size is not known in advance."""
    power = f"LOG10(ABS({size or area.partition(':')[0]}))"
    for least, number_format in reversed(_FORMATS.items()):
        yield Highlight(area, f"IFERROR({power}>={least},FALSE)", NUMBER.showing(number_format))


def status_line(row: int, formula: str, span: int) -> Iterator[Item]:
    yield Cell(f"A{row}", "Status", LABEL)
    yield Cell(f"B{row}", style=SENTENCE, formula=formula, span=span)
    yield Highlight(f"B{row}", f'$B${row}="OK"', GOOD)
    yield Highlight(f"B{row}", f'$B${row}<>"OK"', WARNING)
    yield Height(row, 28)


def heading(title: str, instructions: Sequence[str], equation: str, span: int = 8, lines: int = 2) -> Iterator[Item]:
    """Rows 1 to 9: a title, three lines of instructions, the status, the equation on so many `lines`, and notes."""
    yield from (Cell("A1", title, TITLE), Height(1, 24), Height(5, 6), Height(9, 6))
    yield from (Cell(f"A{row}", line, HINT) for row, line in enumerate(instructions, 2))
    yield from status_line(STATUS_ROW, "verdict", span)
    yield DefinedName("fit_status", f"B{STATUS_ROW}", workbook=True)
    yield from (Cell("A7", "Equation", LABEL), Height(7, row_points(lines)), Height(8, 28))
    yield Cell("B7", style=replace(SENTENCE, bold=True), formula=when_fitted(equation), span=span)
    yield Cell("A8", style=LABEL, formula='IF(B8="","","Notes")')
    yield Cell("B8", style=SENTENCE, formula=when_fitted("remarks"), span=span)


def equation_text(phrase: Callable[[int], Phrase], cancels: str) -> str:
    """Ten digits reproduce the fit when retyped, unless its terms cancel: then all fifteen are shown."""
    return f"IF({cancels},{phrase(15).formula},{phrase(10).formula})"


def terms_table(terms: Sequence[TermRow], top: int = BODY_ROW) -> Iterator[Item]:
    """Columns A to E."""
    yield Cell(f"A{top}", "Term", HEADING)
    for column, title in zip("BCDE", ("estimate", "standard error", "lower 95%", "upper 95%"), strict=True):
        yield Cell(f"{column}{top}", title, SUBHEADER)
    for row, term in enumerate(terms, top + 1):
        yield Cell(f"A{row}", style=TEXT, formula=term.label)
        formulas = term.estimate, term.error, f"B{row}-t_critical*C{row}", f"B{row}+t_critical*C{row}"
        for column, formula in zip("BCDE", formulas, strict=True):
            yield Cell(f"{column}{row}", style=NUMBER, formula=when_fitted(formula))
        yield from (DefinedName(name, f"B{row}", workbook=True) for name in term.names)
    yield from readable(f"B{top + 1}:E{top + len(terms)}")


def statistics(
    rss: str, more: Mapping[str, str], columns: tuple[str, str] = ("G", "I"), top: int = BODY_ROW
) -> Iterator[Item]:
    """Points used, RSS, R² and the residual standard deviation, then `more`: labels over two columns, and values."""
    left, right = columns
    figures = {
        "Residual sum of squares": rss,
        "R²": f'IF(y_varies,1-{rss}/spread_y,"")',
        "Residual standard deviation": "scatter",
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


def answer(typed: str, formula: Callable[[str], str], otherwise: str) -> str:
    """A result for what the user typed in a cell: blank for nothing, and a word for what has none."""
    found = f'IF(ISNUMBER({typed}),IFERROR({formula(typed)},"{otherwise}"),"not a number")'
    return when_fitted(f'IF(ISBLANK({typed}),"",{found})')


def predictions(model: Predictor, top: int, xs: Sequence[float], ys: Sequence[float]) -> Iterator[Item]:
    """Five rows: y for each typed x in columns A to D, and x for each typed y in F to I."""
    first, last = top + 1, top + 3
    for columns, given, wanted, samples in ("ABCD", "x", "y", xs), ("FGHI", "y", "x", ys):
        titles = f"Type an {given}" if given == "x" else "Type a y", f"gives {wanted}", "lower 95%", "upper 95%"
        for column, title in zip(columns, titles, strict=True):
            yield Cell(f"{column}{top}", title, HEADING.aligned("right") if column == columns[0] else SUBHEADER)
        for index, row in enumerate(range(first, last + 1)):
            typed, found, lower, upper = (f"{column}{row}" for column in columns)
            margin = model.y_margin(typed) if given == "x" else model.x_margin(found)
            formula = answer(
                typed, model.height if given == "x" else model.inverse, "too large" if given == "x" else "no such x"
            )
            yield Cell(typed, samples[index] if index < len(samples) else None, INPUT)
            yield Cell(found, style=NUMBER, formula=formula)
            yield Cell(lower, style=NUMBER, formula=when_fitted(f"{found}-{margin}"))
            yield Cell(upper, style=NUMBER, formula=when_fitted(f"{found}+{margin}"))
        yield from readable(f"{columns[1]}{first}:{columns[3]}{last}")
        xs_at = f"{columns[given == 'y']}{first}:{columns[given == 'y']}{last}"
        yield limits_hint(f"{columns[0]}{last + 1}", any_beyond(xs_at))


def limits_hint(at: str, extrapolated: str, before: str = "", span: int = 4) -> Cell:
    warning = f'IF({extrapolated}," An x here is beyond the data.","")'
    return Cell(at, style=HINT, formula=when_fitted(f'"{before}Limits are for one new reading."&{warning}'), span=span)


def any_beyond(area: str, *ends: str) -> str:
    either = ",".join(beyond(f"{extreme}({area})", *ends) for extreme in ("MIN", "MAX"))
    return f"IF(COUNT({area})=0,FALSE,IFERROR(OR({either}),FALSE))"


def beyond(x: str, least: str = "x_least", greatest: str = "x_greatest") -> str:
    return f"ABS(2*{x}-{least}-{greatest})/({greatest}-{least})>1+1E-12"
