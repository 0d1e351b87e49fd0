"""A cell for the name of each series.

LibreOffice replaces a name that is written into a chart with the text of cell A1, as soon as a sheet is inserted or
moved. A name that comes from a cell survives.
"""

from dataclasses import replace

from lsqsheet.sheets.addresses import position
from lsqsheet.sheets.description import Cell, Chart, Height, Item, Sheet, Width


def with_names_in_cells(sheet: Sheet) -> Sheet:
    """They go in hidden rows under all else. A chart of one series has no legend, and needs none."""
    charts = [chart for chart in sheet.each(Chart) if len(chart.series) > 1]
    names = dict.fromkeys(series.name for chart in charts for series in chart.series if not series.name_cell)
    if not names:
        return sheet
    ends = (position(run.at)[0] + run.count for run in sheet.runs())
    printed = (position(area.partition(":")[2])[0] + 1 for area in (sheet.page.area or "A1:A1").split(","))
    top = max(*ends, *printed, *(height.row + 1 for height in sheet.each(Height)), 2)
    column = next((width.column for width in reversed(sheet.each(Width)) if width.hidden), "A")
    cells = {name: f"{column}{row}" for row, name in enumerate(names, top)}

    def named(item: Item) -> Item:
        if not isinstance(item, Chart) or len(item.series) < 2:
            return item
        series = (replace(each, name_cell=each.name_cell or cells[each.name]) for each in item.series)
        return replace(item, series=tuple(series))

    added = [item for name, at in cells.items() for item in (Cell(at, name), Height(position(at)[0], hidden=True))]
    return replace(sheet, items=(*map(named, sheet.items), *added))
