"""A report's two charts: the data with the models, and the residuals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from lsqsheet.sheets.description import Axis, Chart, Item, Run, Series
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.table import DataTable
from lsqsheet.sheets.reports.curves import Curve
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.styles import ACCENT, CONTRAST, DATE_FORMATS, INK, THIRD

MOST_POINTS = 2000
BANDS = 60
CROWD = 500
LONGEST_TITLE = 90  # Two lines. The axes name the columns anyway.
COLOURS = (ACCENT, CONTRAST, THIRD)
MARKS: tuple[Literal["points", "diamonds"], ...] = ("points", "diamonds", "points")


class ChartPoints:
    """Hidden copies of the table's columns for charts, with #N/A for a gap, since Excel draws text as zero.

    A short table has them in its own rows. A long one has a sample of its rows, beneath it.
    """

    def __init__(self, table: DataTable, both: Sequence[ShownFit], hidden_cells: HiddenCells) -> None:
        self._table, self._hidden_cells, self._used = table, hidden_cells, 0
        self._sample = None
        self.caption = ""
        if table.count > MOST_POINTS:
            across = table.x[0].values if len(table.x) == 1 else both[0].fit.fitted
            self._sample = sample(across, [table.y.values, *(shown.fit.residuals for shown in both)])
            self._top = hidden_cells.rows("sample for the charts", len(self._sample))
            self.caption = f" ({len(self._sample):,} of {table.count:,} points, with the extremes)"

    def given(self, column: str, values: np.ndarray, needs: str) -> str:
        """Typed numbers need no copy, since a cleared cell is a gap already."""
        if self._sample is None:
            return f"{column}{self._table.first}:{column}{self._table.last + 1}"
        return self.area(f"{column}{{row}}", values, needs)

    def area(self, formula: str, values: np.ndarray, needs: str) -> str:
        """Where a chart finds `formula`, for the rows that have a number in the column `needs`."""
        table, parts = self._table, self._hidden_cells
        self._used += 1
        column, guarded = parts.column(self._used), f"IF(ISNUMBER({needs}{{row}}),{formula},NA())"
        if self._sample is None:
            parts.add(Run(f"{column}{table.first}", table.count, values, formula=guarded))
            return f"{column}{table.first}:{column}{table.last + 1}"
        rows = (table.first + self._sample).tolist()
        parts.add(Run(f"{column}{self._top}", len(rows), values[self._sample], formula=guarded, sources=rows))
        return f"{column}{self._top}:{column}{self._top + len(self._sample) - 1}"


def sample(x: np.ndarray, columns: Sequence[np.ndarray]) -> np.ndarray:
    """Indexes of both ends, of each column's least and greatest in each band of x, and of random others."""
    order = np.argsort(x, kind="stable")
    kept = {int(order[0]), int(order[-1])}
    for band in np.array_split(order, BANDS):
        for column in columns:
            values = column[band]
            kept.update((int(band[values.argmin()]), int(band[values.argmax()])))
    # Multiples of the golden ratio spread evenly, yet cannot fall into step with a periodic signal.
    for index in order[(np.arange(4 * MOST_POINTS) * 0.6180339887498949 % 1 * len(x)).astype(int)].tolist():
        if len(kept) < MOST_POINTS:
            kept.add(index)
    return np.array(sorted(kept))


def report_charts(
    table: DataTable,
    both: Sequence[ShownFit],
    curves: Sequence[Curve],
    hidden_cells: HiddenCells,
    places: Sequence[str],
    columns: Sequence[tuple[str, str]],
) -> Iterator[Item]:
    """The first chart, and the second if there is a place for it.

    `columns` has the letters of the expected values and residuals of each shown whose residuals are drawn. With several
    predictors there are no curves, and the first shown's expected values take the place of x.
    """
    points, fit = ChartPoints(table, both, hidden_cells), both[0].fit
    needs = table.column(columns[0][0])
    if curves:
        x_axis, x = _x_axis(table, curves[0], points, needs)
        lines = [
            Series(shown.title, curve.x_area, curve.y_area, "dashes" if index else "line", COLOURS[index])
            for index, (shown, curve) in enumerate(zip(both, curves, strict=True))
        ]
        title = f"{table.y.name} against {table.x[0].name}"
        title = title if len(title) <= LONGEST_TITLE else "Observed and expected"
    else:
        x_axis = Axis(f"expected {table.y.name}", _ticks(fit.fitted))
        x = points.area(f"{needs}{{row}}", fit.fitted, needs)
        lines, title = [_diagonal(table, needs, fit.fitted, hidden_cells)], "Observed against expected"
    y = points.given(table.column("C"), table.y.values, needs)
    observed = Series("Observed", x, y, "points", INK if table.count <= CROWD else "AEB4BE")
    # A crowd of points must not bury the curve. Excel draws the last series on top, and LibreOffice the first.
    again = [replace(lines[0], in_legend=False)] * (table.count > CROWD)
    y_axis = Axis(table.y.name, _ticks(table.y.values, table.y.number_format))
    yield Chart(places[0], title + points.caption, x_axis, y_axis, (*again, observed, *lines), height=9.6)
    if len(places) > 1:
        series = tuple(
            Series(shown.title, x, points.area(table.cell(at), shown.fit.residuals, table.column(at)), mark, colour)
            for shown, (_, at), mark, colour in zip(both, columns, MARKS, COLOURS, strict=False)
        )
        title = (
            "Residuals" + f" of {both[0].title.lower()}" * (len(series) == 1 and not points.caption) + points.caption
        )
        yield Chart(places[1], title, x_axis, Axis("observed − expected", _ticks(fit.residuals)), series, height=7)


def _x_axis(table: DataTable, curve: Curve, points: ChartPoints, needs: str) -> tuple[Axis, str]:
    x = table.x[0]
    if not curve.logarithmic:
        return Axis(x.name, _ticks(x.values, x.number_format)), points.given("B", x.values, needs)
    title = x.name + " (0 is drawn a decade below the next)" * bool(x.values.min() == 0)
    area = points.area("IF(B{row}=0,curve_low,B{row})", np.where(x.values == 0, curve.x[0], x.values), needs)
    return Axis(title, "General" if curve.x[0] >= 1e-4 and curve.x[-1] <= 1e6 else "0E+00", logarithmic=True), area


def _ticks(values: np.ndarray, number_format: str = "General") -> str:
    span = float(np.ptp(values))
    if number_format not in DATE_FORMATS.values():
        # Long rows of zeros cannot be read, but three digits must be enough to tell the ticks apart.
        return "0.0#E+00;-0.0#E+00;0" if span >= max(1e8, np.abs(values).max() / 10) else "General"
    if number_format == DATE_FORMATS["time"]:
        return number_format
    return "hh:mm:ss" if span < 0.5 else "d mmm hh:mm" if span < 8 else "d mmm yy"


def _diagonal(table: DataTable, column: str, values: np.ndarray, hidden_cells: HiddenCells) -> Series:
    ends = [
        hidden_cells.cell(f"diagonal: {function}", float(value), f"{function}({table.area(column)})")
        for function, value in (("MIN", values.min()), ("MAX", values.max()))
    ]
    return Series("Observed = expected", ":".join(ends), ":".join(ends), "line")
