"""The reports' tables, fed from the steps, and the sheet that holds one.

Most of a template's rows are unused, so its totals stand directly under the header and not at the far end.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lsqsheet.sheets.addresses import absolute, letter, position
from lsqsheet.sheets.description import Cell, Height, Item, Page, Sheet, Width
from lsqsheet.sheets.pieces.table import DataTable, Given, row_points
from lsqsheet.sheets.styles import HINT
from lsqsheet.sheets.templates.steps import Steps, blank_unless_fitted
from lsqsheet.sheets.templates.summary import readable

# A print area that follows the data works only in Excel. LibreOffice would print every unused row as blank pages.
PRINTED_ROWS = 30
WIDE_COLUMNS = 13, 14, 13  # For the labels, and for the user's headings of x and y.
RESULT_COLUMNS = (11.5,) * 6  # With these, the chart is whole in a window 1366 pixels wide.
CHART_WIDTH, CHARTS_END = 52, 42  # The second is a row.


def points_table(steps: Steps, top: int, weights: str | None = None) -> DataTable:
    """A table whose titles are in row `top`, above its header, its totals and a thin gap."""
    first = top + 4
    x, y = (Given(axis, formula=steps.seen_from(f"point_{axis}", first)) for axis in "xy")
    return DataTable(
        header=first - 1,
        count=steps.rows,
        x=(x,),
        y=y,
        weights=Given("weight", formula=steps.seen_from(weights, first)) if weights else None,
        label=steps.seen_from("row_label", first),
        totals_at=first - 2,
    )


def totals_first(table: DataTable, items: Iterable[Item]) -> Iterator[Item]:
    """Lift the titles and the header above the totals, and let the user's own headings name x and y."""
    live = {f"{column}{table.header}": key for column, key in (("B", "1"), ("C", "y"))}
    for item in items:
        if isinstance(item, Height) and item.row == table.header:
            yield Height(item.row - 2, row_points(2))
        elif isinstance(item, Cell) and _is_heading(table, item):
            row, column = position(item.at)
            if key := live.get(item.at):
                item = replace(item, formula=f'IF(LEN(heading_{key})=1,"observed ","")&heading_{key}')
            yield replace(item, at=f"{letter(column)}{row - 2}")
        else:
            yield blank_unless_fitted(item) if isinstance(item, Cell) else item
    yield Height(table.header, 3)
    yield from print_notice(f"A{table.header - 3}", "B", table.first, table.count)


def print_notice(at: str, column: str, first: int, count: int) -> Iterator[Item]:
    if count > PRINTED_ROWS:
        later = absolute(f"{column}{first + PRINTED_ROWS}:{column}{first + count - 1}")
        notice = f"Only {PRINTED_ROWS} rows print, until you set a larger print area."
        yield Cell(at, style=HINT, formula=f'IF(COUNT({later})>0,"{notice}","")', span=3)


def _is_heading(table: DataTable, cell: Cell) -> bool:
    """Titles come in the row of the totals, and are told from them by being merged."""
    row = position(cell.at)[0]
    return row == table.header or (row == table.header - 1 and cell.span > 1)


def residual_formats(table: DataTable, columns: str) -> Iterator[Item]:
    """Decimal places for the three columns of expected values, residuals and squares."""
    squares = absolute(table.total(columns[2]))
    sizes = "y_size", f"SQRT({squares})", squares
    for column, size in zip(columns, sizes, strict=True):
        total = table.total(column)
        yield from readable(f"{column}{table.first}:{column}{table.last}", size)
        yield from readable(total, f"MAX({size},ABS({total})/10)")


def table_sheet(
    name: str, items: Iterable[Item], first: int, rows: int, others: Sequence[float], charts: bool = True
) -> Sheet:
    """`others` are the widths of the columns from D on. A narrow gap and a wide column for the charts follow."""
    digits = [*WIDE_COLUMNS, *others, *[1, CHART_WIDTH] * charts]
    widths = [Width(letter(column), width) for column, width in enumerate(digits, 1)]
    area = f"A1:{widths[-1].column}{max(first - 1 + min(rows, PRINTED_ROWS), CHARTS_END * charts)}"
    return Sheet(name, (*items, *widths), Page(area, one_page=True, landscape=charts))
