"""How a fitted model lives on a sheet: refitted by formulas, typed by the reader, or stored from Python."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from lsqsheet.expression import Apply, Name, Node, cell_formula
from lsqsheet.fitting import Fit
from lsqsheet.fitting.solve import with_weights_of
from lsqsheet.sheets.addresses import defined_names
from lsqsheet.sheets.pieces.line import Line
from lsqsheet.sheets.pieces.residuals import Expected
from lsqsheet.sheets.pieces.sentences import Phrase, number, quoted
from lsqsheet.sheets.pieces.table import DataTable

# Formulas refit the first three. "typed" is a line in input cells, and "stored" is any other model.
ModelKind = Literal["line", "origin", "mean", "typed", "stored"]

_TITLES = {"line": "The best line", "origin": "Line through 0", "mean": "The mean", "typed": "Your line"}


@dataclass(frozen=True, eq=False)
class ShownFit:
    fit: Fit
    kind: ModelKind
    title: str
    prefix: str  # Of its defined names.
    letters: tuple[str, ...] = ()  # What the user called the slope and the intercept.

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

    @property
    def labels(self) -> list[str]:
        if self.letters:
            return [f"{word} ({letter})" for word, letter in zip(self.estimates, self.letters, strict=True)]
        return [
            f"{name} (fixed)" if self.kind == "stored" and name in self.fit.fixed else name for name in self.estimates
        ]

    @property
    def goes_stale(self) -> bool:
        return self.kind == "stored" and not self.fit.scored

    def formula(self, x: Sequence[str]) -> str:
        """The model, for predictors in these cells."""
        if self.line:
            return self.line.formula(x[0])
        model = self.fit.model
        return cell_formula(model.expression, self.names | dict(zip(model.predictors, x, strict=True)))

    @np.errstate(all="ignore")
    def at(self, x: np.ndarray) -> np.ndarray:
        """What `formula` gives for each row of x, with NaN for an error."""
        return self.line.at(x[:, 0]) if self.line else self.fit.predict(x)

    def expected(self, table: DataTable) -> Expected:
        formula = self.formula([f"{column}{{row}}" for column in table.x_columns])
        inputs = tuple(self.names.values()) if self.kind == "typed" else ()
        return Expected(self.title, formula, self.at(self.fit.x), inputs=inputs)

    def live_equation(self) -> Phrase:
        """For any kind but "stored". Where x or y lies far from zero, more digits cancel, so more are shown."""
        offsets = [np.abs(values).max() / (np.ptp(values) or np.inf) for values in (self.fit.x, self.fit.y)]
        digits = min(15, 10 + int(math.log10(max(1, *offsets))))
        if self.line:
            return self.line.equation(digits)
        ((term, value),) = self.estimates.items()
        equation = quoted("y = ") + number(self.names[term], value, digits)
        return (equation + "*x" if self.kind == "origin" else equation).or_else("")


def shown_fits(model: Fit, versus: Fit, bounded: bool) -> tuple[ShownFit, ShownFit]:
    """Formulas know nothing of bounds, so a bounded model is stored even when it is a straight line."""
    kinds: tuple[ModelKind, ModelKind] = ("stored" if bounded and not model.scored else _kind(model)), _kind(versus)
    titles = _TITLES.get(kinds[0], "The model"), _TITLES.get(kinds[1], "The other model")
    if titles[0] == titles[1]:
        titles = "The first line", "The second line"
    return shown_fit(model, kinds[0], titles[0], "p_"), shown_fit(versus, kinds[1], titles[1], "versus_")


def shown_fit(fit: Fit, kind: ModelKind, title: str, prefix: str) -> ShownFit:
    if kind != "line" or fit.model.name == "line":
        return ShownFit(fit, kind, title, prefix)
    line = best_line(fit)
    letters = [
        name
        for wanted in line.parameters.values()
        for name, value in fit.parameters.items()
        if math.isclose(value, wanted, rel_tol=1e-9)
    ]
    return ShownFit(line, kind, title, prefix, tuple(letters) if len(letters) == 2 and letters[0] != "slope" else ())


def best_line(fit: Fit) -> Fit:
    """The least-squares line through the same points, with the same weights, as a slope and an intercept."""
    if fit.is_best_line and fit.model.name == "line":
        return fit
    return with_weights_of(fit, "line", fit.model.origin)


def _kind(fit: Fit) -> ModelKind:
    if fit.reweighted:
        return "stored"
    if fit.scored:
        return "typed" if fit.line else "stored"
    if fit.is_best_line and fit.model.linear:
        return "line"
    parameter, x = Name(fit.model.parameters[0]), Name("x")
    forms: dict[Node, ModelKind] = {
        parameter: "mean",
        Apply("*", (parameter, x)): "origin",
        Apply("*", (x, parameter)): "origin",
    }
    return forms.get(fit.model.expression, "stored")
