"""A sorted grid of x across the data, on which the models are drawn. The table's own order would zigzag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lsqsheet.sheets.description import Run
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.table import DataTable
from lsqsheet.sheets.reports.shown import ShownFit


@dataclass(frozen=True, eq=False)
class Curve:
    top: int
    x_column: str
    y_column: str
    x: np.ndarray
    y: np.ndarray
    logarithmic: bool

    @property
    def bottom(self) -> int:
        return self.top + len(self.x) - 1

    @property
    def x_area(self) -> str:
        return f"{self.x_column}{self.top}:{self.x_column}{self.bottom}"

    @property
    def y_area(self) -> str:
        return f"{self.y_column}{self.top}:{self.y_column}{self.bottom}"


def curves(table: DataTable, both: Sequence[ShownFit], hidden_cells: HiddenCells) -> list[Curve]:
    """One curve for each fit, from the cell named `curve_low` to `x_high`. Those and `x_low` follow the data."""
    x = table.x[0].values
    logarithmic = both[0].fit.line is None and spaced_by_ratios(x)
    low, high, lowest = float(x.min()), float(x.max()), "x_low"
    hidden_cells.named("x_low", low, table.over_complete_rows("observed_x", "MIN"), array=True)
    hidden_cells.named("x_high", high, table.over_complete_rows("observed_x", "MAX"), array=True)
    if logarithmic:
        # A zero dose has no place on a logarithmic axis. By custom it is drawn a decade below the lowest dose.
        lowest = table.over_complete_rows('IF(observed_x>0,observed_x,"")', "MIN")
        lowest += "/IF(COUNTIF(observed_x,0)>0,10,1)"
        low = float(x[x > 0].min()) / (10 if low == 0 else 1)
    hidden_cells.named("curve_low", low, lowest, array=logarithmic)

    shares = np.linspace(0, 1, _point_count(both, low, high))
    top = hidden_cells.rows("curves: share of the range, x, y", len(shares))
    share, x_column = f"{hidden_cells.column(1)}{{row}}", hidden_cells.column(2)
    if logarithmic:
        grid, formula = low * (high / low) ** shares, f"curve_low*(x_high/curve_low)^{share}"
    else:
        grid, formula = low + (high - low) * shares, f"curve_low+(x_high-curve_low)*{share}"
    hidden_cells.add(
        Run(share.format(row=top), len(grid), shares), Run(f"{x_column}{top}", len(grid), grid, formula=formula)
    )
    found = []
    for index, shown in enumerate(both):
        values, y_column = shown.at(grid[:, None]), hidden_cells.column(3 + index)
        formula = f"IFERROR({shown.formula([x_column + '{row}'])},NA())"
        hidden_cells.add(Run(f"{y_column}{top}", len(grid), values, formula=formula))
        found.append(Curve(top, x_column, y_column, grid, values, logarithmic))
    return found


def spaced_by_ratios(x: np.ndarray) -> bool:
    """Whether, as with a dilution series, half the distinct x would crowd into a tenth of a linear axis."""
    if x.min() < 0:
        return False
    positive = np.unique(x[x > 0])
    return len(positive) > 3 and positive[-1] >= 100 * positive[0] and np.median(positive) < 0.1 * positive[-1]


def _point_count(both: Sequence[ShownFit], low: float, high: float) -> int:
    """Two for straight lines. Otherwise enough for each rise and fall."""
    if all(shown.fit.line for shown in both):
        return 2
    swings = 0
    for shown in both:
        values = shown.at(np.linspace(low, high, 4001)[:, None])
        values = values[np.isfinite(values)]
        if len(values) and np.ptp(values):
            turns = int(np.diff(np.diff(values) > 1e-9 * np.ptp(values)).sum())
            swings = max(swings, turns + 1)
    return min(2000, 100 + 20 * swings) + 1
