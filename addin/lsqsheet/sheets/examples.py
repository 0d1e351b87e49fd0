"""The two worked examples, as workbooks."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from lsqsheet.grid import Grid, Rows
from lsqsheet.sheets.description import Axis, Cell, Chart, Item, Page, Run, Series, Sheet, Width
from lsqsheet.sheets.styles import HEADER, INK, NUMBER

_TEXTBOOK = ((3, 6), (10, 7), (15, 13), (19, 14), (25, 22))
_RATINGS = (2, 3, 4, 6, 6, 8, 11, 12, 14, 17, 21, 24, 33, 36, 48, 52, 71, 83)
_PASTA = tuple(zip(range(500, 2300, 100), _RATINGS, strict=True))

# Each table as its text prints it.
TABLES: Mapping[str, Rows] = {
    "textbook": (("x", "y"), *_TEXTBOOK),
    "pasta": (("#", "Water volume", "Rating"), *((n, f"{x} ml", y) for n, (x, y) in enumerate(_PASTA, 1))),
}


def textbook() -> list[Sheet]:
    """The points alone, with two proposed lines, and with the best line."""
    from lsqsheet.analysis.fits import analyse
    from lsqsheet.analysis.request import Request
    from lsqsheet.sheets.reports import report_sheets

    analysis = analyse(Grid.from_rows(TABLES["textbook"]), Request("y = 0.5x + 4.5", "y = x - 3"))
    return [_data_sheet("x", "y", _TEXTBOOK), *report_sheets(analysis)]


def pasta() -> list[Sheet]:
    """From the estimate by hand, through least squares, to the curve. Each step is set against the one before."""
    from lsqsheet.analysis.fits import analyse, compare
    from lsqsheet.analysis.request import Request
    from lsqsheet.sheets.reports import compare_sheet, residuals_sheet, working_sheet

    grid = Grid.from_rows(TABLES["pasta"])
    by_hand, rounded = "y = -22 + 0.048x", "y = -31 + 0.042x"

    def step(name: str, model: str, versus: str) -> Sheet:
        sheet = residuals_sheet(analyse(grid, Request(model, versus)), predict=(2300, 2400), inverse=(100,))
        return replace(sheet, name=name)

    best = step("Best line", "line", rounded)
    return [
        _data_sheet("Water volume (ml)", "Rating", _PASTA),
        step("By hand", by_hand, "endpoints"),
        step("Rounded line", rounded, by_hand),
        best,
        working_sheet(analyse(grid, Request()), following=best),
        step("Curve", "exponential-offset", "line"),
        compare_sheet(compare(grid, Request())),
    ]


def _data_sheet(x: str, y: str, points: tuple[tuple[int, int], ...]) -> Sheet:
    """The points from B2, with nothing else beside them, ready to try a worksheet function or the ribbon on."""
    last = len(points) + 1
    xs, ys = zip(*points, strict=True)
    series = Series("Observed", f"B2:B{last}", f"C2:C{last}", colour=INK)
    items: tuple[Item, ...] = (
        *(Cell(at, header, HEADER) for at, header in (("B1", x), ("C1", y))),
        *(Run(at, len(points), values, NUMBER) for at, values in (("B2", xs), ("C2", ys))),
        *(Width(column, digits) for column, digits in (("A", 3), ("B", 19), ("C", 12), ("D", 3), ("E", 75))),
        Chart("E1", "The points", Axis(x), Axis(y), (series,)),
    )
    return Sheet("Data", items, Page(f"A1:E{max(last, 18)}", one_page=True))


EXAMPLES: Mapping[str, Callable[[], list[Sheet]]] = {"textbook": textbook, "pasta": pasta}
