"""The least-squares line by formulas alone, so that it follows the data.

As a rule it is the spreadsheet's own SLOPE and INTERCEPT. With weights it is the same centred sums, written out. The
same goes for an x far from zero, such as a timestamp: some engines work SLOPE out from raw sums and lose every digit.
"""

from dataclasses import dataclass

import numpy as np

from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.sentences import Phrase, number, quoted, signed
from lsqsheet.sheets.pieces.table import DataTable

_FAR = 1000  # Standard deviations of x from zero, beyond which raw sums would cost a slope six digits.


@dataclass(frozen=True)
class Line:
    """A line whose slope and intercept are in named cells. The intercept is its height at `origin`."""

    slope: float = 0
    intercept: float = 0
    origin: float = 0
    names: tuple[str, str] = ("p_slope", "p_intercept")

    def shifted(self, x: str) -> str:
        return f"({x}{-self.origin:+.15G})" if self.origin else x

    def formula(self, x: str) -> str:
        return f"{self.names[0]}*{self.shifted(x)}+{self.names[1]}"

    def inverse_formula(self, y: str) -> str:
        return f"({y}-{self.names[1]})/{self.names[0]}" + (f"{self.origin:+.15G}" if self.origin else "")

    def at(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(self.slope * (x - self.origin) + self.intercept)

    def equation(self, digits: int = 10, x: Phrase | None = None, y: Phrase | None = None) -> Phrase:
        """`x` and `y` are the variables' names, if they are not just those letters."""
        slope, intercept = number(self.names[0], self.slope, digits), signed(self.names[1], self.intercept, digits)
        return ((y or quoted("y")) + " = " + slope + "*" + self.shifted_name(x or quoted("x")) + intercept).or_else("")

    def shifted_name(self, x: Phrase) -> Phrase:
        return quoted("(") + x + f"{-self.origin:+.15G})" if self.origin else x


@dataclass(frozen=True)
class Moments:
    """The cached values that a line's formulas need, of the named cells that `moments` lays out."""

    weight_total: float
    mean_x: float
    spread_x: float


def moments(table: DataTable, hidden_cells: HiddenCells) -> Moments:
    """Name the weighted means and the sums of squares about them, over complete rows. Those of x need a single x."""
    weights = table.weight_values
    total = float(weights.sum())

    def add(name: str, term: str, value: float, divisor: str = "") -> None:
        formula = table.over_complete_rows(table.weighted(term, whole=True)) + divisor
        hidden_cells.named(name, value, formula, array=True)

    add("weight_total", "1", total)
    for axis, given in [("y", table.y), ("x", table.x[0])][: 2 if len(table.x) == 1 else 1]:
        mean = float((weights * given.values).sum()) / (total or 1)
        spread = float((weights * (given.values - mean) ** 2).sum())
        add(f"mean_{axis}", f"observed_{axis}", mean, "/weight_total")
        add(f"spread_{axis}", f"(observed_{axis}-mean_{axis})^2", spread)
    return Moments(total, mean, spread) if len(table.x) == 1 else Moments(total, 0.0, 0.0)


def best_line_formulas(table: DataTable, line: Line, hidden_cells: HiddenCells, cached: Moments) -> tuple[str, str]:
    """The formulas for the cells that `line` names."""
    if table.weights is None and cached.weight_total * cached.mean_x**2 <= _FAR**2 * cached.spread_x:
        columns = "observed_y,observed_x"
        intercept = f"FORECAST({line.origin:.15G},{columns})" if line.origin else f"INTERCEPT({columns})"
        return f"SLOPE({columns})", intercept
    products = table.over_complete_rows(table.weighted("(observed_x-mean_x)*(observed_y-mean_y)", whole=True))
    spread = hidden_cells.cell("spread of x with y", line.slope * cached.spread_x, products, array=True)
    # With one x left, rounding in its mean would leave a spread just above zero, and a slope that looks real.
    slope = f"IF(spread_x>1E-28*weight_total*mean_x^2,{spread}/spread_x,NA())"
    return slope, f"mean_y-{line.names[0]}*{line.shifted('mean_x')}"
