"""A model: a preset's name or a formula, read against the x columns."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce

from lsqsheet.errors import LsqError, listed
from lsqsheet.expression import (
    ONE,
    Apply,
    Name,
    Node,
    Number,
    equation,
    in_one_variable,
    left_side,
    names,
    parse,
    predictor_symbols,
    regression_terms,
    simplified,
    substitute,
    written_predictors,
    written_response,
)
from lsqsheet.fitting.models.doses import Constraints
from lsqsheet.fitting.models.origin import OriginRule, for_exponential, grows_from_zero
from lsqsheet.fitting.models.presets import Preset, find_preset, unknown_preset
from lsqsheet.fitting.models.separation import Separation, separate
from lsqsheet.fitting.points import Points

MAX_PREDICTORS = 100

_ANY_NUMBER_OF_X = ("line", "origin", "mean")
_LONGEST_NAME = 100
# Words with no sign but a hyphen are meant as a preset's name, unless one of them is a predictor.
_LIKE_A_NAME = re.compile(r"[\w\s-]*[^\W\d][\w\s-]*")


@dataclass(frozen=True, eq=False)
class Model:
    """`predictors` are the symbols of the x columns. A moved `origin` is already written into `expression`."""

    name: str
    expression: Node
    predictors: tuple[str, ...]
    parameters: tuple[str, ...]
    headers: tuple[str, ...]
    origin: float = 0.0
    origin_rule: OriginRule | None = None
    preset: Preset | None = None

    @property
    def positive(self) -> tuple[str, ...]:
        """The parameters that are positive if the curve has the shape that its name promises."""
        return self.preset.positive if self.preset else ()

    @property
    def derived(self) -> tuple[tuple[str, str], ...]:
        """What the preset's users report: each name, and its formula in the parameters."""
        return tuple(self.preset.derived.items()) if self.preset else ()

    @property
    def dose(self) -> str | None:
        """The parameter that is a dose, in the units of x."""
        return self.preset.dose if self.preset else None

    @property
    def doses(self) -> tuple[str, ...]:
        """That parameter, and any derived quantity that is another dose."""
        return (self.dose, *self.preset.derived_doses) if self.preset and self.dose else ()

    def constraints(self, points: Points) -> list[Constraints]:
        """The preset's own held values and bounds, if it has any. Of several choices, the likeliest comes first."""
        return self.preset.constraints(points) if self.preset and self.preset.constraints else []

    def equation(self, values: Mapping[str, float] | None = None, digits: int = 15, y_name: str = "y") -> str:
        """In the user's own names for x and y. Typed as a model, it reads back as the same curve."""
        unknown = set(self.parameters).difference(values or ())
        written = {
            symbol: f"[{text}]" if text in unknown else text
            for symbol, text in written_predictors(self.headers).items()
        }
        right = equation(self.expression, values, digits, written)
        return f"{written_response(y_name, self.headers)} = {right}"

    @cached_property
    def separation(self) -> Separation:
        return separate(self.expression, self.parameters)

    @property
    def linear(self) -> bool:
        """In its parameters, as a polynomial is."""
        return not self.separation.nonlinear

    def holding(self, values: dict[str, float]) -> tuple[Node, tuple[str, ...]]:
        """The expression with these parameters written in as numbers, and the parameters that are left."""
        free = tuple(name for name in self.parameters if name not in values)
        return _with_numbers(self.expression, tuple(values.items())), free

    def moved(self, origin: float) -> Model:
        """The same model with x measured from `origin`."""
        if not origin:
            return self
        shifted = Apply("-", (Name("x"), Number(origin)))
        return replace(self, expression=substitute(self.expression, {"x": shifted}), origin=origin)


@lru_cache(maxsize=256)
def _with_numbers(expression: Node, values: tuple[tuple[str, float], ...]) -> Node:
    return simplified(substitute(expression, {name: Number(value) for name, value in values}))


@lru_cache(maxsize=256)
def read_model(text: str, headers: tuple[str, ...]) -> Model:
    if len(headers) > MAX_PREDICTORS:
        raise LsqError(f"There are {len(headers)} x columns and the limit is {MAX_PREDICTORS}; choose fewer.")
    if found := find_preset(text.strip() or "line"):
        return _from_preset(*found, headers)
    if len(text) < _LONGEST_NAME and _LIKE_A_NAME.fullmatch(text) and not _uses_predictor(text, headers):
        raise unknown_preset(text)
    if terms := regression_terms(text, headers):
        if len(headers) == 1:
            terms = {"slope" if term == Name("x") else name: term for name, term in terms.items()}
        return _regression(text, terms, headers)
    return _from_formula(text, headers)


def takes_one_x(text: str, headers: Sequence[str] = ()) -> bool:
    """Whether a model needs exactly one x column, of those with these headers. It refuses nothing."""
    try:
        found = find_preset(text.strip() or "line")
    except LsqError:
        return True
    return found[0] not in _ANY_NUMBER_OF_X if found else in_one_variable(text, headers)


def typed_formula(text: str) -> str:
    """Nothing for a preset, whose name must not be searched for headers: `dose-response` subtracts no columns."""
    with suppress(LsqError):
        return "" if find_preset(text) else text
    return ""


def _from_preset(name: str, preset: Preset, headers: tuple[str, ...]) -> Model:
    expression, symbols = parse(preset.formula), predictor_symbols(headers)
    if len(headers) == 1 or "x" not in names(expression):
        parameters = _parameters(expression, symbols)
        return Model(name, expression, symbols, parameters, headers, origin_rule=preset.origin, preset=preset)
    if name not in _ANY_NUMBER_OF_X:
        shown = ", ".join(headers[:5]) + (", …" if len(headers) > 5 else "")
        raise LsqError(f"The {name} model takes one x column and there are {len(headers)} ({shown}); choose one as x.")
    slopes: dict[str, Node] = {
        f"{symbol[1:-1]} slope" if symbol[1:-1].casefold() == "intercept" else symbol[1:-1]: Name(symbol)
        for symbol in symbols
    }
    return _regression(name, {"intercept": ONE} | slopes if name == "line" else slopes, headers)


def _regression(name: str, terms: Mapping[str, Node], headers: tuple[str, ...]) -> Model:
    """A sum of terms, each times the coefficient under whose name it is listed."""
    symbols = predictor_symbols(headers)
    coefficients = [Name(f"{each} slope" if each in symbols else each) for each in terms]
    products = [
        coefficient if term == ONE else Apply("*", (coefficient, term))
        for coefficient, term in zip(coefficients, terms.values(), strict=True)
    ]
    expression: Node = reduce(lambda left, right: Apply("+", (left, right)), products)
    return Model(name, expression, symbols, _parameters(expression, symbols), headers)


def _from_formula(text: str, headers: tuple[str, ...]) -> Model:
    expression, symbols = parse(text, headers), predictor_symbols(headers)
    parameters = _parameters(expression, symbols)
    if "y" in parameters:
        raise LsqError("The formula has y on its right-hand side; write it as y = a formula in x.")
    # Only the mean, or its equation retyped, is meant to do without x.
    is_mean = parameters == ("mean",) or (not parameters and left_side(text).text and not left_side(text).tilde)
    if set(symbols).isdisjoint(names(expression)) and not is_mean:
        raise LsqError(
            f'The formula "{" ".join(text.split())[:60]}" has no predictor in it; write it in x, or with a header, '
            f"as in a*{written_predictors(headers)[symbols[0]]}, or use the model mean for a constant."
        )
    if idle := [name for name in parameters if name not in names(simplified(expression))]:
        raise LsqError(f"The formula leaves {listed(idle)} with no effect; take that out, or correct the formula.")
    rule = for_exponential if symbols == ("x",) and grows_from_zero(expression) else None
    return Model(text, expression, symbols, parameters, headers, origin_rule=rule)


def _parameters(expression: Node, symbols: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in names(expression) if name not in symbols)


def _uses_predictor(text: str, headers: tuple[str, ...]) -> bool:
    try:
        return not set(predictor_symbols(headers)).isdisjoint(names(parse(text, headers)))
    except LsqError:
        if re.search("[a-wyzA-WYZ]{3}", text):
            return False
        raise  # With no long word in it, such as `3x2 - 1`, it is a formula with a slip.
