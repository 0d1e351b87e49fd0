"""The curve and its prediction band as formulas of any x, each with its values.

The square of the band's half-width is the curve's own part, from the estimates' covariance, plus the reading's part
over the number of readings. Python's share of that is kept in hidden cells, which Refit writes again.
"""

import numpy as np

from lsqsheet.expression import cell_formula, derivative
from lsqsheet.fitting.weighting.scheme import FITTED, OBSERVED
from lsqsheet.sheets.addresses import absolute
from lsqsheet.sheets.calibration.trace import NODES, direction_of, trace
from lsqsheet.sheets.reports.blocks import ReportParts
from lsqsheet.sheets.reports.shown import ShownFit


class Band:
    def __init__(self, parts: ReportParts, shown: ShownFit) -> None:
        self.shown, self.fit, self._parts = shown, shown.fit, parts
        self.nodes, self.direction = trace(self.fit), direction_of(self.fit)
        self.direction_cell = parts.record.kept("direction", self.direction)
        self.top = parts.record.kept_run("trace", self.nodes)
        self.nodes_area = self._area(self.top)
        self._factor = self._keep_factor()
        self._reading = parts.record.kept("a reading's part", (self.fit.multiplier * self.fit.unit_sd) ** 2)
        self._typed_weights = None
        if self.fit.weight_formula is None and self.fit.job.weighting.column is not None:
            self._typed_weights = self._area(parts.record.kept_run("reading's part", self.reading_parts(self.nodes)))

    def _area(self, top: int) -> str:
        column = self._parts.hidden_cells.column(1)
        return absolute(f"{column}{top}:{column}{top + NODES - 1}")

    def _keep_factor(self) -> list[dict[str, str]]:
        """Each column of a triangular factor of the covariance, times t: its cells, by their parameters."""
        fit = self.fit
        names = [name for name in fit.parameters if name not in fit.fixed]
        factor = np.zeros((len(names), len(names)))  # A parameter that rests on a bound has no error.
        factor[[names.index(name) for name in fit.solution.free], : len(fit.solution.free)] = fit.error_factor
        triangle = fit.multiplier * np.asarray(np.linalg.qr(factor.T, mode="r"))
        return [
            {name: self._parts.record.kept(f"factor {row} {at}", triangle[row, at]) for at, name in later}
            for row in range(len(names))
            if (later := list(enumerate(names))[row:])
        ]

    def height(self, x: str) -> str:
        return f"({self.shown.formula([x])})"

    def heights(self, x: np.ndarray) -> np.ndarray:
        return self.shown.at(x[:, None])

    def curve_part(self, x: str) -> str:
        fit, cells = self.fit, self.shown.names | {"x": x}
        slopes = {
            name: cell_formula(derivative(fit.model.expression, name), cells, fit.parameters | fit.columns)
            for name in self._factor[0]
        }
        sums = ("+".join(f"({slopes[name]})*{at}" for name, at in column.items()) for column in self._factor)
        return f"SUMSQ({','.join(sums)})"

    def curve_parts(self, x: np.ndarray) -> np.ndarray:
        limits = self.fit.predict_limits(x, mean=True)
        return np.asarray((limits.upper - limits.value) ** 2)

    def reading_part(self, x: str) -> str:
        """It fails where a reading would have no positive weight."""
        if self.fit.weight_formula is not None:
            cells = {"x": x, FITTED: self.height(x), OBSERVED: self.height(x)}
            return f"{self._reading}/MAX(0,{cell_formula(self.fit.weight_formula, cells)})"
        if self._typed_weights is None:
            return self._reading
        node = f"MIN({NODES - 1},IFERROR(MATCH({x},{self.nodes_area},1),1))"
        (x0, x1), (v0, v1) = (
            (f"INDEX({area},{node})", f"INDEX({area},{node}+1)") for area in (self.nodes_area, self._typed_weights)
        )
        return f"({v0}+({v1}-{v0})*IFERROR(MEDIAN(0,1,({x}-{x0})/({x1}-{x0})),0))"

    def reading_parts(self, x: np.ndarray) -> np.ndarray:
        limits = self.fit.predict_limits(x)
        return np.asarray((limits.upper - limits.value) ** 2 - self.curve_parts(x))

    def margin(self, x: str, readings: str) -> str:
        return f"SQRT({self.curve_part(x)}+{self.reading_part(x)}/{readings})"

    def margins(self, x: np.ndarray, readings: np.ndarray | int) -> np.ndarray:
        return np.asarray(np.sqrt(self.curve_parts(x) + self.reading_parts(x) / readings))
