"""How a fitted model lives on a sheet: refitted by formulas, typed by the reader, or stored from Python."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import Literal

import numpy as np

from lsqsheet.expression import Apply, Name, Node, cell_formula, evaluate
from lsqsheet.fitting import Fit, Term
from lsqsheet.fitting.solve import with_weights_of
from lsqsheet.fitting.weighting.scheme import FITTED, OBSERVED
from lsqsheet.sheets.addresses import defined_names
from lsqsheet.sheets.pieces.line import Line
from lsqsheet.sheets.pieces.residuals import Expected
from lsqsheet.sheets.pieces.sentences import Phrase, number
from lsqsheet.sheets.pieces.table import DataTable

# Formulas refit the first three. "typed" is a line in input cells, and "stored" is any other model.
ModelKind = Literal["line", "origin", "mean", "typed", "stored"]

NOISE = 1e-14  # Of the size of y.
SQUARES_OF_X = "(spread_x+weight_total*mean_x^2)"  # About zero.

_TITLES = {"line": "The best line", "origin": "Line through 0", "mean": "The mean", "typed": "Your line"}


@dataclass(frozen=True, eq=False)
class ShownFit:
    fit: Fit
    kind: ModelKind
    title: str
    prefix: str  # Of its defined names.
    asked: Fit  # As the user wrote it. For the kind "line", `fit` has the same line as a slope and an intercept.

    @cached_property
    def line(self) -> Line | None:
        """For the kinds that show a slope and an intercept."""
        if self.kind not in ("line", "typed") or self.fit.line is None:
            return None
        origin = self.fit.model.origin
        intercept = float(self.fit.predict([origin])[0])
        return Line(self.fit.line[0], intercept, origin, (f"{self.prefix}slope", f"{self.prefix}intercept"))

    @cached_property
    def estimates(self) -> dict[str, float]:
        return {"slope": self.line.slope, "intercept": self.line.intercept} if self.line else self.fit.parameters

    @cached_property
    def names(self) -> dict[str, str]:
        return defined_names(self.prefix, self.estimates)

    @cached_property
    def parameter_cells(self) -> dict[str, str]:
        """The defined name for each of the user's own parameters. A line's slope comes first."""
        own = _slope_and_intercept(self.asked) if self.kind == "line" else self.estimates
        return dict(zip(own, self.names.values(), strict=True))

    @property
    def derived(self) -> tuple[Term, ...]:
        return self.asked.derived

    @cached_property
    def derived_names(self) -> dict[str, str]:
        return defined_names("derived_", [term.name for term in self.derived])

    @property
    def labels(self) -> list[str]:
        if self.kind == "line":
            pairs = zip(self.estimates, self.parameter_cells, strict=True)
            return [word if word == own else f"{word} ({own})" for word, own in pairs]
        return [
            f"{name} (fixed)" if self.kind == "stored" and name in self.fit.fixed else name for name in self.estimates
        ]

    @property
    def goes_stale(self) -> bool:
        return self.kind == "stored" and (self.fit.reweighted or not self.fit.scored)

    def formula(self, x: Sequence[str]) -> str:
        """The model, for predictors in these cells."""
        if self.line:
            return self.line.formula(x[0])
        model = self.fit.model
        cells = self.names | dict(zip(model.predictors, x, strict=True))
        return cell_formula(model.expression, cells, self.fit.parameters | self.fit.columns)

    @np.errstate(all="ignore")
    def at(self, x: np.ndarray) -> np.ndarray:
        """What `formula` gives for each row of x, with NaN for an error."""
        return self.line.at(x[:, 0]) if self.line else self.fit.predict(x)

    def expected(self, table: DataTable) -> Expected:
        formula = self.formula([f"{column}{{row}}" for column in table.x_columns])
        inputs = tuple(self.names.values()) if self.kind == "typed" else ()
        return Expected(self.title, formula, self.at(self.fit.x), inputs=inputs)

    @property
    def centre(self) -> str:
        """The mean of x, measured from where the model's x is."""
        return self.line.shifted("mean_x") if self.line else "mean_x"

    def variances(self) -> list[tuple[str, str]]:
        """Of each estimate that formulas give, for readings of unit variance, and the part that it plays."""
        if self.line:
            return [("1/spread_x", "slope"), (f"1/weight_total+{self.centre}^2/spread_x", "intercept")]
        return [(f"1/{SQUARES_OF_X}", "slope") if self.kind == "origin" else ("1/weight_total", "intercept")]

    def variance_at(self, x: str) -> str | None:
        """Of the model's value at x, for readings of unit variance, if formulas can give it."""
        formulas = {"line": f"1/weight_total+({x}-mean_x)^2/spread_x", "origin": f"{x}^2/{SQUARES_OF_X}"}
        return (formulas | {"mean": "1/weight_total"}).get(self.kind)

    def live_margin(self, x: str, y: str, mean: bool, readings: int = 1) -> str | None:
        """Half the width of the limits on y at x, if formulas can give it. Typed weights say nothing of a new x."""
        fit, variance = self.fit, self.variance_at(x)
        if (
            variance is None
            or len(fit.model.predictors) > 1
            or (not mean and fit.weights is not None and fit.weight_formula is None)
        ):
            return None
        if not mean:
            cells = {"x": x, FITTED: y, OBSERVED: y}
            weight = f"MAX(0,{cell_formula(fit.weight_formula, cells)})" if fit.weight_formula else "1"
            variance += f"+1/{weight}" + f"/{readings}" * (readings > 1)
        return f"multiplier*unit_sd*SQRT({variance})"

    def live_equation(self, x: Phrase, y: Phrase) -> Phrase:
        """For any kind but "stored". Where x or y lies far from zero, more digits cancel, so more are shown."""
        offsets = [np.abs(values).max() / (np.ptp(values) or np.inf) for values in (self.fit.x, self.fit.y)]
        digits = min(15, 10 + int(math.log10(max(1, *offsets))))
        if self.line:
            return self._without_noise(self.line).equation(digits, x, y)
        ((term, value),) = self.estimates.items()
        equation = y + " = " + number(self.names[term], value, digits)
        return (equation + "*" + x if self.kind == "origin" else equation).or_else("")

    def _without_noise(self, line: Line) -> Line:
        """Decimals are not exact in binary, which leaves a perfect line through 0 with an intercept such as 3E-17."""
        if self.kind == "typed":
            return line
        slope, intercept = line.names
        is_noise = abs(line.intercept) < NOISE * math.sqrt(np.mean(self.fit.y**2))
        formula = f"IF(ABS({intercept})<{NOISE:G}*SQRT(SUMSQ(observed_y)/COUNT(observed_y)),0,{intercept})"
        return replace(line, intercept=0 if is_noise else line.intercept, names=(slope, formula))


def shown_fits(model: Fit, versus: Fit) -> tuple[ShownFit, ShownFit]:
    kinds = _kind(model), _kind(versus)
    titles = _TITLES.get(kinds[0], "The model"), _TITLES.get(kinds[1], "The other model")
    if titles[0] == titles[1]:
        titles = "The first line", "The second line"
    return shown_fit(model, kinds[0], titles[0], "p_"), shown_fit(versus, kinds[1], titles[1], "versus_")


def shown_fit(fit: Fit, kind: ModelKind, title: str, prefix: str) -> ShownFit:
    return ShownFit(best_line(fit) if kind == "line" else fit, kind, title, prefix, fit)


def best_line(fit: Fit) -> Fit:
    """The least-squares line through the same points, with the same weights, as a slope and an intercept."""
    return fit if fit.is_best_line and fit.model.name == "line" else with_weights_of(fit, "line", fit.model.origin)


def _kind(fit: Fit) -> ModelKind:
    """Formulas serve only where they give the very same fit. They know nothing of bounds, or of weights that move."""
    if fit.reweighted or (fit.job.problem.bounds and not fit.scored):
        return "stored"
    if fit.scored:
        return "typed" if fit.line and not fit.derived else "stored"
    if fit.is_best_line and fit.model.linear and _slope_and_intercept(fit):
        return "line"
    parameter, x = Name(fit.model.parameters[0]), Name("x")
    forms: dict[Node, ModelKind] = {
        parameter: "mean",
        Apply("*", (parameter, x)): "origin",
        Apply("*", (x, parameter)): "origin",
    }
    return forms.get(fit.model.expression, "stored")


def _slope_and_intercept(fit: Fit) -> tuple[str, ...]:
    """What a line calls them, or nothing if its parameters are something else, as in 2*a*x + b."""
    x = np.array([fit.model.origin, fit.model.origin + 1])
    for slope, intercept in permutations(fit.model.parameters, 2):
        values = evaluate(fit.model.expression, fit.parameters | {slope: 3.0, intercept: 7.0, "x": x})
        if np.array_equal(values, [7, 10]):
            return slope, intercept
    return ()
