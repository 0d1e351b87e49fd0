"""A Groups sheet's charts. A few groups share one, with a colour each. Many get a small chart each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from lsqsheet.sheets.addresses import absolute, corners, letter
from lsqsheet.sheets.description import Axis, Chart, Height, Item, Mark, Series
from lsqsheet.sheets.pieces.table import LONG_TABLE
from lsqsheet.sheets.reports.blocks import ReportParts
from lsqsheet.sheets.reports.charts.axes import linear_axis, logarithmic_axis
from lsqsheet.sheets.reports.charts.curves import Plotted, Spacing, XGrid, name_range_of_x
from lsqsheet.sheets.reports.charts.figures import weighting_of
from lsqsheet.sheets.reports.charts.points import ChartPoints, sample
from lsqsheet.sheets.reports.frame import CENTIMETRE
from lsqsheet.sheets.reports.groups.points import NUMBERS, GroupedModel
from lsqsheet.sheets.reports.status import Fault
from lsqsheet.sheets.styles import ACCENT, CONTRAST, INK, PALE_ACCENT, PALE_INK, THIRD

COLOURS = (ACCENT, CONTRAST, THIRD, "B0478F", "6B4FBB", "8C6D1F", "1B9AAA", "555555")  # No more can be told apart.
MARKS: tuple[Mark, ...] = ("points", "diamonds")
MOST_CHARTS = 240  # Each adds to the time that the sheet takes to open.
ACROSS, SMALL_HEIGHT = 4, 150  # Small charts in a row, and that row's height in points.
SMALL_POINTS = 41  # On a small chart's curve.
LEAST_SAMPLE = 300  # Of a group's points, in a long table.
COMPARABLE = 0.25  # A group whose y spans this share of all groups' can be read on their common axis.
SCATTERED = "The numbers are right, but a chart lacks a point. Keep each row between others of its group."


def colours(count: int) -> Sequence[str]:
    return COLOURS[:count] if count <= len(COLOURS) else [INK] * count


def small_rows(count: int) -> int:
    return 0 if count <= len(COLOURS) else -(-min(count, MOST_CHARTS) // ACROSS)


class GroupCharts:
    """With several predictors there is no `spacing`, and the expected values take the place of x."""

    def __init__(
        self,
        parts: ReportParts,
        model: GroupedModel,
        expected: np.ndarray,
        titles: Sequence[str],
        spacing: Spacing | None,
        moved: bool,
    ) -> None:
        table, starts = parts.table, model.points.starts
        self._parts, self._titles, self._few = parts, titles[:MOST_CHARTS], len(titles) <= len(COLOURS)
        self._starts = starts = starts[: len(self._titles) + 1]
        across = table.x[0].values if spacing else expected
        weighted, factors, self._residual_title = weighting_of(table)
        self._residuals = factors * (table.y.values - expected)
        rows = self._sample(np.nan_to_num(across)) if table.long else None
        self._places = starts if rows is None else np.searchsorted(rows, starts)
        self._caption = "" if rows is None or len(rows) == starts[-1] else "A sample of each group, with its extremes"
        points = ChartPoints(table, parts.hidden_cells, rows)
        self._residual_area = points.area(table.cell("E") + weighted, self._residuals)
        self._y = (
            points.area(table.cell("C"), table.y.values, "C")
            if table.long
            else points.given(table.column("C"), table.y)
        )
        self._bars = points.error_bars("C")
        self._y_axis = linear_axis(table.y.name, table.y.values, table.y.number_format)
        self._curves: list[tuple[Plotted, Plotted]] = []
        if spacing is None:
            self._x, self._x_axis = points.area(table.cell("D"), expected), Axis(f"expected {table.y.name}")
            return
        low, high = name_range_of_x(table, parts.hidden_cells, spacing.logarithmic)
        if spacing.logarithmic:
            self._x = points.area("IF(B{row}=0,curve_low,B{row})", np.where(across == 0, low, across), "C")
            self._x_axis = logarithmic_axis(table.x[0], low, high)
        else:
            self._x = points.area("B{row}", across, "C") if table.long else points.given("B", table.x[0])
            self._x_axis = linear_axis(table.x[0].name, across, table.x[0].number_format)
        self._curves = self._lay_curves(
            model, spacing if self._few else replace(spacing, points=min(spacing.points, SMALL_POINTS)), low, moved
        )

    def faults(self) -> list[Fault]:
        """Each group's series is a stretch of rows, which sorting or a new row at its end can make wrong."""
        table = self._parts.table
        if table.long:
            return []
        column, numbers = table.sources[NUMBERS][0], range(1, len(self._titles) + 1)
        counts = [
            self._parts.hidden_cells.cell(
                "rows in its stretch", int(count), f"IFERROR(COUNTIF({self._rows_of(column, number)},{number}),0)"
            )
            for number, count in zip(numbers, np.diff(self._starts), strict=True)
        ]
        return [(f'SUM({counts[0]}:{counts[-1]})<COUNTIF({NUMBERS},"<={len(counts)}")', SCATTERED)]

    def beside_summary(self) -> list[Chart]:
        if not self._few:
            return [self._overview()]
        main: list[Series] = []
        residuals = []
        for index, colour in enumerate(colours(len(self._titles))):
            observed = replace(self._observed(index, colour), mark=MARKS[index % len(MARKS)])
            main += [observed, *self._curve(index, colour)]
            area = self._part(self._residual_area, index)
            residuals.append(replace(observed, y=area, x_error=None, y_error=None, in_legend=False))
        return [
            Chart("A1", self._caption, self._x_axis, self._y_axis, tuple(main)),
            Chart("A1", "", self._x_axis, linear_axis(self._residual_title, self._residuals), tuple(residuals)),
        ]

    def small(self, parts: ReportParts, top: int) -> Iterator[Item]:
        """One row of the sheet holds a row of charts, so no page ends within one."""
        edges = np.array([0, *accumulate(parts.frame.widths[: parts.frame.right])])
        columns = [int(np.abs(edges - edges[-1] * place / ACROSS).argmin()) for place in range(ACROSS + 1)]
        step = self._x_axis.step and 3 * self._x_axis.step
        axes = replace(self._x_axis, title="", step=step), replace(self._y_axis, title="", step=None)
        scale = self._common_scale()
        for index, title in enumerate(self._titles):
            row, place = top + index // ACROSS, index % ACROSS
            series = (
                replace(self._observed(index, INK), mark="specks", in_legend=False),
                *self._curve(index, ACCENT),
                *scale,
            )
            at, wide = f"{letter(columns[place] + 1)}{row}", columns[place + 1] - columns[place]
            yield Chart(at, title, *axes, series, height=(SMALL_HEIGHT - 4) / CENTIMETRE, columns=wide)
        yield from (Height(row, SMALL_HEIGHT) for row in range(top, top + small_rows(len(self._titles))))

    def _common_scale(self) -> list[Series]:
        """Two unseen points that give the small charts one y axis, on which a flat curve looks flat.

        Not if the groups are of such different sizes that most would then look so.
        """
        table, cell = self._parts.table, self._parts.hidden_cells.cell
        y = table.y.values
        ranges = [np.ptp(y[start:end]) for start, end in pairwise(self._starts) if end > start]
        if not self._curves or not ranges or np.percentile(ranges, 75) < COMPARABLE * np.ptp(y):
            return []
        across = [cell("scale: x", float(table.x[0].values.max()), "x_high") for _ in range(2)]
        up = [cell("scale: y", float(end), f"{name}(observed_y)") for name, end in (("MIN", y.min()), ("MAX", y.max()))]
        return [Series("Scale", ":".join(across), ":".join(up), "unseen", in_legend=False)]

    def _overview(self) -> Chart:
        """All the curves as one series, which the blank row between two of them breaks."""
        count = len(self._titles)
        x, y = (self._part(area, 0, count) for area in (self._x, self._y))
        series = [Series("Observed", x, y, "specks", PALE_INK, in_legend=False)]
        if self._curves:
            x, y = (
                f"{first.column}{first.top}:{last.column}{last.bottom}"
                for first, last in zip(self._curves[0], self._curves[-1], strict=True)
            )
            series.append(Series("Curves", x, y, "hairs", PALE_ACCENT if count > 40 else ACCENT, in_legend=False))
        title = f"The first {count} groups" if self._starts[-1] < self._parts.table.count else self._caption
        return Chart("A1", title, self._x_axis, self._y_axis, tuple(series))

    def _observed(self, index: int, colour: str) -> Series:
        x, y = self._part(self._x, index), self._part(self._y, index)
        bars = {name: self._part(area, index) for name, area in self._bars.items()}
        return Series(
            self._titles[index], x, y, "points", colour, x_error=bars.get("sigmas_x"), y_error=bars.get("sigmas")
        )

    def _curve(self, index: int, colour: str) -> list[Series]:
        return [
            Series(self._titles[index], x.area, y.area, "line", colour, in_legend=False)
            for x, y in self._curves[index : index + 1]
        ]

    def _lay_curves(
        self, model: GroupedModel, spacing: Spacing, lowest: float, moved: bool
    ) -> list[tuple[Plotted, Plotted]]:
        """Each across its own group's x."""
        hidden_cells, x, ends = self._parts.hidden_cells, self._parts.table.x[0].values, []
        for number, (start, end) in enumerate(pairwise(self._starts), 1):
            rows, own = self._rows_of("B", number), x[start:end] if end > start else x
            values = (max(lowest, float(own.min())), max(lowest, float(own.max())))
            formulas = (f"IFERROR(MAX(curve_low,{function}({rows})),curve_low)" for function in ("MIN", "MAX"))
            low, high = (hidden_cells.cell("an end of a curve", *each) for each in zip(values, formulas, strict=True))
            ends.append(((low, high), values))
        curves = []
        for number, (fit, (cells, values)) in enumerate(zip(model.fits, ends, strict=False), 1):
            grid = XGrid(hidden_cells, cells, values, spacing)
            formula = model.formula([grid.x.cell], str(number), moved)
            y = fit.predict(grid.x.values) if fit else np.full(spacing.points, np.nan)
            curves.append((grid.x, grid.add(f"IF(ISNUMBER(INDEX(origins,{number})),IFERROR({formula},NA()),NA())", y)))
            hidden_cells.rows("a gap")
        return curves

    def _sample(self, across: np.ndarray) -> np.ndarray:
        most, y = max(LEAST_SAMPLE, LONG_TABLE // len(self._titles)), self._parts.table.y.values
        return np.concatenate(
            [
                np.arange(start, end)
                if end - start <= most
                else start + sample(across[start:end], [y[start:end]], most)
                for start, end in pairwise(self._starts)
            ]
        )

    def _rows_of(self, column: str, number: int) -> str:
        first, end = self._parts.table.first + self._starts[number - 1 : number + 1]
        return absolute(f"{column}{first}:{column}{max(first, end - 1)}")

    def _part(self, area: str, index: int, count: int = 1) -> str:
        """The stretch of a column that some groups have."""
        top, column, _, _ = corners(area)
        first, end = top + self._places[[index, index + count]]
        return f"{letter(column)}{first}:{letter(column)}{max(first, end - 1)}"
