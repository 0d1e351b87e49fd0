"""A sorted grid of x across the data, on which the models are drawn. The table's own order would zigzag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lsqsheet.sheets.description import Run
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.table import DataTable
from lsqsheet.sheets.reports.charts.axes import is_dilution_series
from lsqsheet.sheets.reports.shown import ShownFit

CURVE_POINTS, POINTS_PER_SWING, MOST_POINTS = 100, 30, 2000  # A swing is one rise or one fall.
LINE_POINTS = 25  # A straight line needs two, but its band is curved.


@dataclass(frozen=True)
class Spacing:
    points: int
    logarithmic: bool


@dataclass(frozen=True, eq=False)
class Plotted:
    """A column of hidden cells, with their values."""

    column: str
    top: int
    values: np.ndarray

    @property
    def bottom(self) -> int:
        return self.top + len(self.values) - 1

    @property
    def area(self) -> str:
        return f"{self.column}{self.top}:{self.column}{self.bottom}"

    @property
    def cell(self) -> str:
        return f"{self.column}{{row}}"


class XGrid:
    """Values of x between two cells, and columns beside them that are worked out from them."""

    def __init__(
        self, hidden_cells: HiddenCells, ends: tuple[str, str], values: tuple[float, float], spacing: Spacing
    ) -> None:
        self.spacing, self._hidden_cells, self._used = spacing, hidden_cells, 0
        self._top = hidden_cells.rows("for a chart: share of the range, x, y", spacing.points)
        shares = self.add(None, np.linspace(0, 1, spacing.points))
        (start, end), (low, high) = ends, values
        if spacing.logarithmic:
            self.x = self.add(f"{start}*({end}/{start})^{shares.cell}", low * (high / low) ** shares.values)
        else:
            self.x = self.add(f"{start}+({end}-{start})*{shares.cell}", low + (high - low) * shares.values)

    def add(self, formula: str | None, values: np.ndarray, sources: Sequence[int] = ()) -> Plotted:
        self._used += 1
        column = self._hidden_cells.column(self._used)
        self._hidden_cells.add(Run(f"{column}{self._top}", len(values), values, formula=formula, sources=sources))
        return Plotted(column, self._top, values)

    def curve(self, shown: ShownFit) -> Plotted:
        return self.add(f"IFERROR({shown.formula([self.x.cell])},NA())", shown.at(self.x.values[:, None]))


def spacing_for(x: np.ndarray, fits: Sequence[ShownFit]) -> Spacing:
    """Enough points for each rise and fall. A straight line keeps a linear axis, on which it looks straight."""
    if all(shown.fit.line for shown in fits):
        return Spacing(LINE_POINTS, False)
    swings = 0
    for shown in fits:
        values = shown.at(np.linspace(x.min(), x.max(), 4001)[:, None])
        values = values[np.isfinite(values)]
        if len(values) and np.ptp(values):
            turns = int(np.diff(np.diff(values) > 1e-9 * np.ptp(values)).sum())
            swings = max(swings, turns + 1)
    logarithmic = fits[0].fit.line is None and is_dilution_series(x, fits[0].fit.model.headers[0])
    return Spacing(min(MOST_POINTS, CURVE_POINTS + POINTS_PER_SWING * swings) + 1, logarithmic)


def across_data(table: DataTable, hidden_cells: HiddenCells, spacing: Spacing) -> XGrid:
    """From the cell named `curve_low` to `x_high`. Those and `x_low` follow the data."""
    low, high = name_range_of_x(table, hidden_cells, spacing.logarithmic)
    return XGrid(hidden_cells, ("curve_low", "x_high"), (low, high), spacing)


def name_range_of_x(table: DataTable, hidden_cells: HiddenCells, logarithmic: bool) -> tuple[float, float]:
    x = table.x[0].values
    low, high, lowest = float(x.min()), float(x.max()), "x_low"
    hidden_cells.named("x_low", low, table.over_complete_rows("observed_x", "MIN"), array=True)
    hidden_cells.named("x_high", high, table.over_complete_rows("observed_x", "MAX"), array=True)
    if logarithmic:
        # A zero dose has no place on a logarithmic axis. By custom it is drawn a decade below the lowest dose.
        lowest = table.over_complete_rows('IF(observed_x>0,observed_x,"")', "MIN")
        lowest += "/IF(COUNTIF(observed_x,0)>0,10,1)"
        low = float(x[x > 0].min(initial=np.inf)) / (10 if (x == 0).any() else 1)
    hidden_cells.named("curve_low", low, lowest, array=logarithmic)
    return low, high
