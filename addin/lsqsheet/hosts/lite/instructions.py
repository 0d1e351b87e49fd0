"""The Lite workbook's sheet: the textbook's points where the manual's examples expect them, and what to do."""

from collections.abc import Iterator

from lsqsheet.functions import REGISTRY
from lsqsheet.sheets.description import Cell, Height, Item, Page, Run, Sheet, Width
from lsqsheet.sheets.examples import TABLES
from lsqsheet.sheets.styles import HEADER, HINT, INPUT, LABEL, TEXT, TITLE

_STEPS = (
    "1. Choose Home, Add-ins, search for xlwings Lite and add it. It is free.",
    "2. Open xlwings Lite on the Home tab, trust this workbook, and wait for Python to load.",
    "3. Type  =LSQ_FIT(B2:C6)  in cell B10. The slope is 0.7281 and the intercept 1.9153.",
    "4. Put your own data on any sheet of this workbook, and point the formula at it.",
)
_HINTS = (
    "#NAME? means that xlwings Lite has not started: open it again.",
    "A reader needs xlwings Lite to recalculate. These formulas do not carry to lsqsheet's VBA add-in.",
)


def instructions() -> Sheet:
    """The formulas are text to type, as Excel stores Lite's functions under names that are not documented."""
    return Sheet("Start here", (*_points(), *_steps(), *_examples()), Page(one_page=True))


def _points() -> Iterator[Item]:
    headers, *points = TABLES["textbook"]
    for column, header, values in zip("BC", headers, zip(*points, strict=True), strict=True):
        yield Cell(f"{column}1", str(header), HEADER)
        yield Run(f"{column}2", len(values), values, INPUT)
    yield from (Width("A", 3), Width("B", 34), *(Width(column, 13) for column in "CDEFGHIJ"))


def _steps() -> Iterator[Item]:
    yield from (Height(1, 22), Cell("E1", "Least-squares fitting, with no Python to install", TITLE))
    lines = [*((step, TEXT) for step in _STEPS), *((hint, HINT) for hint in _HINTS)]
    yield from (Cell(f"E{row}", text, style) for row, (text, style) in enumerate(lines, 2))
    yield from (Cell("B9", "Your formula", LABEL), Cell("B10", None, INPUT.aligned("left")))


def _examples() -> Iterator[Item]:
    """To the right of the widest result."""
    yield from (Width("L", 70), Cell("L9", "More to try in B10", LABEL))
    for place, function in enumerate(REGISTRY.values()):
        yield Cell(f"L{10 + 2 * place}", function.example, TEXT)
        yield Cell(f"L{11 + 2 * place}", function.summary.partition(". ")[0].rstrip(".") + ".", HINT)
