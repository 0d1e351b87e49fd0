"""The Lite workbook's sheet: the textbook's points where the manual's examples expect them, and what to do."""

from collections.abc import Iterator

from lsqsheet.functions import REGISTRY
from lsqsheet.sheets.description import Cell, Height, Item, Page, Run, Sheet, Width
from lsqsheet.sheets.examples import TABLES
from lsqsheet.sheets.styles import HEADER, HINT, INPUT, LABEL, TEXT, TITLE

_STEPS = (
    "1. Choose Home, Add-ins, search for xlwings Lite and add it. It is free.",
    "2. Open xlwings Lite on the Home tab, trust this workbook, and wait for Python to load.",
    "3. Type  =LSQ_FIT(B2:C6)  in cell G1. The slope is 0.7281 and the intercept 1.9153.",
    "4. Put your own data on any sheet of this workbook, and point the formula at it.",
)
_HINTS = (
    "#NAME? means that xlwings Lite has not started: open it again.",
    "A reader needs xlwings Lite to recalculate. These formulas do not carry to lsqsheet's VBA add-in.",
)


def instructions() -> Sheet:
    """The formulas are text to type, as Excel stores Lite's functions under names that are not documented."""
    return Sheet("Start here", (*_points(), *_advice()), Page(one_page=True))


def _points() -> Iterator[Item]:
    headers, *points = TABLES["textbook"]
    for column, header, values in zip("BC", headers, zip(*points, strict=True), strict=True):
        yield Cell(f"{column}1", str(header), HEADER)
        yield Run(f"{column}2", len(values), values, INPUT)
    widths = {"A": 3, "B": 9, "C": 9, "D": 3, "E": 78, "F": 3, "G": 22}
    yield from (Width(column, digits) for column, digits in widths.items())


def _advice() -> Iterator[Item]:
    lines = [
        ("Least-squares fitting, with no Python to install", TITLE),
        *((step, TEXT) for step in _STEPS),
        *((hint, HINT) for hint in _HINTS),
        ("", TEXT),
        ("More to try", LABEL),
    ]
    for function in REGISTRY.values():
        lines += [(function.example, TEXT), (function.summary.partition(". ")[0].rstrip(".") + ".", HINT)]
    yield Height(1, 22)
    yield from (Cell(f"E{row}", text, style) for row, (text, style) in enumerate(lines, 1) if text)
