"""The confidence band about the model, and a forecast beyond the data with the band for new readings."""

from collections.abc import Iterator

import numpy as np

from lsqsheet.sheets.description import Run, Series
from lsqsheet.sheets.reports.blocks import ReportParts
from lsqsheet.sheets.reports.charts.curves import Plotted, Spacing, XGrid
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.styles import ACCENT, PALE_ACCENT

FORECAST_POINTS = 41


def confidence_band(parts: ReportParts, shown: ShownFit, grid: XGrid, curve: Plotted) -> Iterator[Series]:
    """Where the true curve lies."""
    edges = _edges(parts, shown, grid, curve, "band", "up_to_date=1", mean=True)
    for index, edge in enumerate(edges):
        name = f"{100 * shown.fit.level:g}% confidence band"
        yield Series(name, grid.x.area, edge.area, "dots", PALE_ACCENT, in_legend=index == 0)


def forecast(
    parts: ReportParts, shown: ShownFit, grid: XGrid, header: int, asked: np.ndarray, mean: bool
) -> Iterator[Series]:
    """From the edge of the data to the farthest x that is typed under Read off, whose header is in row `header`.

    While none is outside the data, the series are empty.
    """
    hidden_cells, x, logarithmic = parts.hidden_cells, parts.table.x[0].values, grid.spacing.logarithmic
    typed, low, high = f"B{header}:B{header + len(asked)}", float(x.min()), float(x.max())
    least, most = (
        float(extreme(asked, initial=edge)) for extreme, edge in ((np.fmin.reduce, low), (np.fmax.reduce, high))
    )
    before = f"AND(MAX({typed},x_high)=x_high,MIN({typed},x_low)<x_low" + f",MIN({typed})>0" * logarithmic + ")"
    is_before = most == high and least < low and (least > 0 or not logarithmic)
    start, end = (low, least) if is_before else (high, most)
    ends = (
        hidden_cells.cell("forecast from", start, f"IF({before},x_low,x_high)"),
        hidden_cells.cell("forecast to", end, f"IF({before},MIN({typed}),MAX({typed},x_high))"),
    )
    beyond = XGrid(hidden_cells, ends, (start, end), Spacing(FORECAST_POINTS, logarithmic))
    values = shown.at(beyond.x.values[:, None]) if start != end else np.full(FORECAST_POINTS, np.nan)
    curve = beyond.add(f"IF({ends[0]}={ends[1]},NA(),IFERROR({shown.formula([beyond.x.cell])},NA()))", values)
    yield Series("Forecast", beyond.x.area, curve.area, "dashes", ACCENT, in_legend=start != end and shown.fit.scored)
    if not shown.fit.scored:
        # Saving a file can change a number's last digit.
        then = parts.record.kept("forecast end", end)
        current = f"AND(up_to_date=1,ABS({ends[1]}-{then})<=1E-13*ABS({then}))"
        for index, edge in enumerate(_edges(parts, shown, beyond, curve, "forecast", current, mean)):
            name = f"Forecast, {100 * shown.fit.level:g}% {'confidence' if mean else 'prediction'} band"
            yield Series(name, beyond.x.area, edge.area, "dots", ACCENT, in_legend=index == 0 and start != end)
    yield _asked_points(parts, shown, header + 1, asked)


def _edges(
    parts: ReportParts, shown: ShownFit, grid: XGrid, curve: Plotted, tag: str, current: str, mean: bool
) -> list[Plotted]:
    """The lower and upper edge. Formulas give a live fit's, and any other's is drawn while `current` holds."""
    limits = shown.fit.predict_limits(grid.x.values, mean=mean)
    margins = np.where(np.isnan(curve.values), np.nan, limits.upper - limits.value)
    margin = shown.live_margin(grid.x.cell, curve.cell, mean)
    if margin is None:
        top = parts.record.kept_run(tag, margins)
        kept = f"{parts.hidden_cells.column(1)}{{row}}"
        rows = range(top, top + len(margins))
        margin = grid.add(f"IF(AND({current},ISNUMBER({kept})),{kept},NA())", margins, rows).cell
    signs = (("-", -1), ("+", 1))
    return [grid.add(f"IFERROR({curve.cell}{sign}{margin},NA())", curve.values + by * margins) for sign, by in signs]


def _asked_points(parts: ReportParts, shown: ShownFit, first: int, asked: np.ndarray) -> Series:
    hidden_cells, x = parts.hidden_cells, parts.table.x[0].values
    outside = "AND(ISNUMBER(C{row}),OR(B{row}<x_low,B{row}>x_high))"
    is_outside = ((asked < x.min()) | (asked > x.max())) & np.isfinite(y := shown.at(asked[:, None]))
    top, rows = hidden_cells.rows("forecast points", len(asked)), range(first, first + len(asked))
    columns = (
        (f"IFERROR(IF({outside},B{{row}},x_high),x_high)", np.where(is_outside, asked, x.max())),
        (f"IFERROR(IF({outside},C{{row}},NA()),NA())", np.where(is_outside, y, np.nan)),
    )
    areas = []
    for index, (formula, values) in enumerate(columns, 1):
        hidden_cells.add(Run(f"{hidden_cells.column(index)}{top}", len(asked), values, formula=formula, sources=rows))
        areas.append(Plotted(hidden_cells.column(index), top, values).area)
    return Series("Predicted", areas[0], areas[1], "diamonds", ACCENT, in_legend=False)
