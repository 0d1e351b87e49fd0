"""A report's two charts: the data with the models, and the residuals. The frame says where they go."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lsqsheet.sheets.description import Chart, Mark, Series
from lsqsheet.sheets.pieces.table import DataTable
from lsqsheet.sheets.reports.blocks import ReportParts
from lsqsheet.sheets.reports.charts.axes import linear_axis, logarithmic_axis
from lsqsheet.sheets.reports.charts.curves import XGrid
from lsqsheet.sheets.reports.charts.points import ChartPoints, sample
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.styles import ACCENT, CONTRAST, INK, OUTLIER_MARK, PALE_INK, THIRD

CROWD = 100  # So many dark points would bury the curve.
COLOURS = (ACCENT, CONTRAST, THIRD)
MARKS: tuple[Mark, ...] = ("points", "diamonds", "points")


class Figures:
    """`fits` are those whose residuals are drawn, each with the letter of their column.

    With several predictors there is no `grid`, and the first fit's expected values take the place of x. `reach` are
    further values of x that the first chart shows.
    """

    def __init__(
        self,
        parts: ReportParts,
        fits: Sequence[tuple[ShownFit, str]],
        grid: XGrid | None,
        expected: str = "D",
        reach: Sequence[float] | np.ndarray = (),
    ) -> None:
        self._parts, self._fit = parts, fits[0][0].fit
        table, fit = parts.table, self._fit
        across = table.x[0].values if grid else fit.fitted
        weighted, factors, self._residual_title = weighting_of(table)
        residuals = [factors * shown.fit.residuals for shown, _ in fits]
        rows = sample(across, [table.y.values, *residuals]) if table.long else None
        self._caption = "" if rows is None else f"{len(rows):,} of {table.count:,} points, with the extremes"
        self._points = points = ChartPoints(table, parts.hidden_cells, rows)
        self._residuals = [
            (shown.title, points.area(table.cell(column) + weighted, values, column), values)
            for (shown, column), values in zip(fits, residuals, strict=True)
        ]
        self._y = points.given(table.column("C"), table.y)
        if grid is None:
            self._x = points.area(table.cell(expected), fit.fitted)
            self._x_axis = linear_axis(f"expected {table.y.name}", fit.fitted, table.y.number_format)
        elif grid.spacing.logarithmic:
            low, high = grid.x.values[[0, -1]]
            self._x = points.area("IF(B{row}=0,curve_low,B{row})", np.where(across == 0, low, across))
            self._x_axis = logarithmic_axis(table.x[0], low, high)
        else:
            self._x = points.given("B", table.x[0])
            shown_x = np.append(np.extract(np.isfinite(reach), reach), [across.min(), across.max()])
            self._x_axis = linear_axis(table.x[0].name, shown_x, table.x[0].number_format)

    def main(self, lines: Sequence[Series], outliers: tuple[str, np.ndarray] | None = None) -> Chart:
        """`outliers` are the condition that a row is one, and which rows are."""
        table = self._parts.table
        marked = []
        if outliers:
            y = np.where(outliers[1], table.y.values, np.nan)
            area = self._points.area(f"IF(IFERROR({outliers[0]},FALSE),{table.cell('C')},NA())", y)
            marked = [Series("Outlier", self._x, area, "rings", OUTLIER_MARK, in_legend=bool(outliers[1].any()))]
        # Excel draws the last series on top, and LibreOffice the first.
        again = [replace(lines[0], in_legend=False)] if table.count > CROWD else []
        series = (*again, *self._observed(), *lines, *marked)
        if "sigmas" in table.sources and table.count <= CROWD:
            column, sigma = table.sources["sigmas"]
            series += self._bar_ends(table.cell("C"), table.y.values, f"{column}{{row}}", sigma.values)
        y_axis = linear_axis(table.y.name, table.y.values, table.y.number_format)
        return Chart("A1", self._caption, self._x_axis, y_axis, series)

    def residuals(self) -> Chart:
        """Each times the root of its weight, so that all should scatter alike."""
        table, by_sigma = self._parts.table, self._residual_title.endswith("sigma")
        # Error bars that are too short to see on the first chart can be seen here, where each is 1 long.
        bars = self._points.area("1", np.ones(table.count), gap="0") if by_sigma and table.count <= CROWD else None
        series = tuple(  # The colours are those of the first chart.
            Series(title, self._x, area, mark, colour, in_legend=False, y_error=bars)
            for (title, area, _), mark, colour in zip(self._residuals, MARKS, COLOURS, strict=False)
        )
        if bars:
            _, area, values = self._residuals[0]
            series += self._bar_ends(re.sub(r"\d.*", "{row}", area), values, "1", 1.0)
        return Chart(
            "A1", self._caption, self._x_axis, linear_axis(self._residual_title, self._residuals[0][2]), series
        )

    def diagonal(self) -> Series:
        """Where observed equals expected."""
        table, values = self._parts.table, self._fit.fitted
        ends = [
            self._parts.hidden_cells.cell(f"diagonal: {name}", float(end), f"{name}({table.area(table.column('D'))})")
            for name, end in (("MIN", values.min()), ("MAX", values.max()))
        ]
        return Series("Observed = expected", ":".join(ends), ":".join(ends), "line")

    def _bar_ends(self, cell: str, values: np.ndarray, bar: str, lengths: np.ndarray | float) -> tuple[Series, ...]:
        """LibreOffice scales an axis to the points alone, and would cut their bars short."""
        areas = (self._points.area(f"{cell}{sign}{bar}", values + by * lengths) for sign, by in (("-", -1), ("+", 1)))
        return tuple(Series("End of a bar", self._x, area, "unseen", in_legend=False) for area in areas)

    def _observed(self) -> list[Series]:
        """With error bars from the sigmas, or else from replicates."""
        table, points = self._parts.table, self._points
        observed = Series(
            "Observed", self._x, self._y, "points", INK if table.count <= CROWD else PALE_INK, in_legend=False
        )
        if bars := points.error_bars():
            return [
                replace(
                    observed,
                    name="Observed ± sigma",
                    in_legend=True,
                    x_error=bars.get("sigmas_x"),
                    y_error=bars.get("sigmas"),
                )
            ]
        if means := points.means(self._x, INK) if len(table.x) == 1 else None:
            return [means, replace(observed, mark="specks", colour=PALE_INK)]
        return [observed]


def weighting_of(table: DataTable) -> tuple[str, np.ndarray | float, str]:
    """What turns a residual into a weighted one, as the end of a formula and as factors; and what to call it then.

    Robust weights are passed over, since they would draw an outlier at zero.
    """
    for name, (column, given) in table.sources.items():
        if name == "sigmas":
            return f"/{column}{{row}}", 1 / given.values, "residual ÷ sigma"
        if name == "given_weights" or (name == "weights" and (not given.stored or "sigmas_x" in table.sources)):
            title = "residual ÷ sigma" if "sigmas_x" in table.sources else "weighted residual"
            return f"*SQRT({column}{{row}})", np.sqrt(given.values), title
    return "", 1.0, "residual"


def model_lines(fits: Sequence[ShownFit], grid: XGrid, areas: Sequence[str]) -> list[Series]:
    return [
        Series(shown.title, grid.x.area, area, "dashes" if index else "line", COLOURS[index])
        for index, (shown, area) in enumerate(zip(fits, areas, strict=True))
    ]
