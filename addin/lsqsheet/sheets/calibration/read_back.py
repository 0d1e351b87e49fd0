"""x for a reading, and its limits, by formulas alone.

A line has them in closed form. For a curve, a table of its heights and of its band's edges brackets the crossing, and
secant steps on the formula itself close in. Heights are multiplied by the curve's direction, so the table always rises.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lsqsheet.analysis.plates import MOST_READINGS
from lsqsheet.sheets.addresses import absolute
from lsqsheet.sheets.calibration.band import Band
from lsqsheet.sheets.calibration.rows import RowWorking, Worked
from lsqsheet.sheets.calibration.trace import NODES
from lsqsheet.sheets.description import Run
from lsqsheet.sheets.reports.blocks import ReportParts

STEPS = 4  # After the first guess. Each has about 1.6 times the digits of the one before.
FAR = 1e300  # An edge of the band where it has none.


@dataclass(frozen=True, eq=False)
class Limit:
    """`open` is the condition that there is no limit on this side. Its values are then infinite."""

    x: Worked
    open: str
    values: np.ndarray


class LineReader:
    def __init__(self, parts: ReportParts, band: Band) -> None:
        assert band.fit.line
        self._band, self._slope = band, band.fit.line[0]
        self._start = float(band.fit.x.min())
        self._height = float(band.fit.predict([self._start])[0])
        kept = {"slope": self._slope, "lowest standard": self._start, "its height": self._height}
        self._slope_at, self._start_at, self._height_at = (parts.record.kept(*each) for each in kept.items())

    def x_for(self, rows: RowWorking, y: Worked) -> Worked:
        formula = f"{self._start_at}+({y.cell}-{self._height_at})/{self._slope_at}"
        return rows.add(formula, self._start + (y.values - self._height) / self._slope, y)

    def limit(self, rows: RowWorking, y: Worked, x: Worked, readings: Worked, side: int) -> Limit:
        """The classical limits: the band's half-width over the slope."""
        formula = f"{x.cell}{side:+}*{self._band.margin(x.cell, readings.cell)}/ABS({self._slope_at})"
        found = rows.add(formula, x.values + side * self._band.margins(x.values, readings.values) / abs(self._slope), x)
        return Limit(found, "FALSE", found.values)


class CurveReader:
    def __init__(self, parts: ReportParts, band: Band) -> None:
        self._band, self._hidden_cells, self._used = band, parts.hidden_cells, 1
        # The rows above and below are blank, so each running maximum can start from its neighbour.
        self._top = parts.hidden_cells.rows("the trace's heights and the band's edges", NODES + 2) + 1
        x = self._column(f"INDEX({band.nodes_area},ROW()-ROW($A${self._top - 1}))", band.nodes)
        height = self._column(f"{band.direction_cell}*{band.height(x.cell)}", band.direction * band.heights(x.values))
        parts_of_margin = (band.curve_part, band.curve_parts), (band.reading_part, band.reading_parts)
        own, reading = (self._column(f"IFERROR({of(x.cell)},NA())", values(x.values)) for of, values in parts_of_margin)
        self._curve = [self._running(height.cell, height.values, 1)]
        # The first x at which the lower edge passes a reading is the upper limit, whatever the edge does after that.
        self._edges = {
            side: [
                self._running(
                    f"{height.cell}{-side:+}*SQRT({own.cell}+{reading.cell}/{count})",
                    height.values - side * np.sqrt(own.values + reading.values / count),
                    side,
                )
                for count in range(1, MOST_READINGS + 1)
            ]
            for side in (-1, 1)
        }

    def _column(self, formula: str, values: np.ndarray) -> Worked:
        self._used += 1
        column = self._hidden_cells.column(self._used)
        self._hidden_cells.add(Run(f"{column}{self._top}", NODES, values, formula=formula, shared=True))
        return Worked(column, values)

    def _running(self, formula: str, values: np.ndarray, side: int) -> Worked:
        """The greatest so far from the top, or the least so far from the bottom. Either never falls."""
        neighbour = f"{self._hidden_cells.column(self._used + 1)}{{row{-side:+}}}"
        values = np.nan_to_num(values, nan=-side * FAR)
        extreme = np.maximum.accumulate(values) if side > 0 else np.minimum.accumulate(values[::-1])[::-1]
        return self._column(f"{'MAX' if side > 0 else 'MIN'}({neighbour},IFERROR({formula},{-side * FAR:G}))", extreme)

    def x_for(self, rows: RowWorking, y: Worked) -> Worked:
        band = self._band
        return self._crossing(rows, y, self._curve, None, band.height, band.heights)[1]

    def limit(self, rows: RowWorking, y: Worked, x: Worked, readings: Worked, side: int) -> Limit:
        band = self._band

        def edge(at: str) -> str:
            return f"{band.height(at)}{-side:+}*{band.direction_cell}*{band.margin(at, readings.cell)}"

        def edges(at: np.ndarray) -> np.ndarray:
            return np.asarray(band.heights(at) - side * band.direction * band.margins(at, readings.values))

        # There are no limits for an x at which a reading has no weight.
        y = rows.add(f"{y.cell}+0*{band.reading_part(x.cell)}", y.values + 0 * band.reading_parts(x.values), x)
        node, found = self._crossing(rows, y, self._edges[side], readings, edge, edges)
        is_open = np.isnan(node.values) & ~np.isnan(y.values)
        return Limit(found, f"COUNT({y.cell})>COUNT({node.cell})", np.where(is_open, side * np.inf, found.values))

    def _crossing(
        self,
        rows: RowWorking,
        y: Worked,
        table: list[Worked],
        readings: Worked | None,
        curve: Callable[[str], str],
        curves: Callable[[np.ndarray], np.ndarray],
    ) -> tuple[Worked, Worked]:
        """The node before the crossing, and the crossing. `table` has a column for each number of readings."""
        band, sign = self._band, self._band.direction_cell
        area = absolute(f"{table[0].column}{self._top}:{table[-1].column}{self._top + NODES - 1}")
        which = readings.cell if readings else "1"
        counts = np.nan_to_num(readings.values, nan=1).clip(1).astype(int) if readings else np.ones(len(y.values), int)
        heights, wanted = np.array([column.values for column in table])[counts - 1], band.direction * y.values

        found = (heights <= wanted[:, None]).sum(axis=1)
        match = f"MATCH({sign}*{y.cell},INDEX({area},0,{which}),1)"
        node = rows.add(f'IF({match}<{NODES},{match},"")', np.where((found > 0) & (found < NODES), found, np.nan), y)

        after, each = found.clip(1, NODES - 1), np.arange(len(found))
        low, high, below, above = (
            band.nodes[after - 1],
            band.nodes[after],
            heights[each, after - 1],
            heights[each, after],
        )
        ends = [f"INDEX({band.nodes_area},{node.cell}{step})" for step in ("", "+1")]
        levels = [f"INDEX({area},{node.cell}{step},{which})" for step in ("", "+1")]
        run, runs = f"({ends[1]}-{ends[0]})/({levels[1]}-{levels[0]})", (high - low) / (above - below)
        x = rows.add(f"{ends[0]}+({sign}*{y.cell}-{levels[0]})*{run}", low + (wanted - below) * runs, node)

        tried: list[tuple[Worked, Worked]] = []
        for _ in range(STEPS):
            miss = rows.add(f"{sign}*({curve(x.cell)}-{y.cell})", band.direction * curves(x.values) - wanted, x)
            if tried:
                last, missed = tried[-1]
                run = f"IFERROR(({x.cell}-{last.cell})/({miss.cell}-{missed.cell}),0)"
                runs = np.nan_to_num((x.values - last.values) / (miss.values - missed.values), posinf=0, neginf=0)
            tried.append((x, miss))
            stepped = f"MEDIAN({ends[0]},{ends[1]},{x.cell}-{miss.cell}*{run})"
            x = rows.add(stepped, np.clip(x.values - miss.values * runs, low, high), miss)
        return node, x


Reader = LineReader | CurveReader
