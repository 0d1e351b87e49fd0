"""A model: a preset's name or a formula, read against the x columns."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce

from lsqsheet.errors import LsqError
from lsqsheet.expression import Apply, Name, Node, Number, names, parse, predictor_symbols, simplified, substitute
from lsqsheet.fitting.models.origin import OriginRule, for_exponential, grows_from_zero
from lsqsheet.fitting.models.presets import find_preset, unknown_preset
from lsqsheet.fitting.models.separation import Separation, separate

MAX_PREDICTORS = 100


@dataclass(frozen=True, eq=False)
class Model:
    """`predictors` are the symbols of the x columns. A moved `origin` is already written into `expression`."""

    name: str
    expression: Node
    predictors: tuple[str, ...]
    parameters: tuple[str, ...]
    origin: float = 0.0
    origin_rule: OriginRule | None = None
    positive: tuple[str, ...] = ()

    @cached_property
    def separation(self) -> Separation:
        return separate(self.expression, self.parameters)

    @property
    def linear(self) -> bool:
        """In its parameters, as a polynomial is."""
        return not self.separation.nonlinear

    def holding(self, values: dict[str, float]) -> tuple[Node, tuple[str, ...]]:
        """The expression with these parameters written in as numbers, and the parameters that are left."""
        numbers = {name: Number(value) for name, value in values.items()}
        free = tuple(name for name in self.parameters if name not in values)
        return simplified(substitute(self.expression, numbers)), free

    def moved(self, origin: float) -> Model:
        """The same model with x measured from `origin`."""
        if not origin:
            return self
        shifted = Apply("-", (Name("x"), Number(origin)))
        return replace(self, expression=substitute(self.expression, {"x": shifted}), origin=origin)


@lru_cache(maxsize=256)
def read_model(text: str, headers: tuple[str, ...]) -> Model:
    if len(headers) > MAX_PREDICTORS:
        raise LsqError(f"There are {len(headers)} x columns and the limit is {MAX_PREDICTORS}; choose fewer.")
    symbols = predictor_symbols(headers)
    if found := find_preset(text.strip() or "line"):
        name, preset = found
        expression = parse(preset.formula)
        if len(headers) > 1 and "x" in names(expression):
            return _multiple_regression(name, headers, symbols)
        return Model(
            name,
            expression,
            symbols,
            _parameters(expression, symbols),
            origin_rule=preset.origin,
            positive=preset.positive,
        )
    if re.fullmatch(r"[\w\s-]*[a-wyzA-WYZ]{3}[\w\s-]*", text) and not _uses_predictor(text, headers):
        raise unknown_preset(text)
    expression = parse(text, headers)
    if len(headers) == 1 and "x" not in names(expression):  # Then t is time, whatever its column is called.
        expression = parse(text, ("t",))
    parameters = _parameters(expression, symbols)
    if "y" in parameters:
        raise LsqError("The formula has y on its right-hand side; write it as y = a formula in x.")
    if len(parameters) > 1 and len(parameters) == len(names(expression)):
        raise LsqError(f"The formula has no predictor in it; write it in x, or with a header, as in a*[{headers[0]}].")
    rule = for_exponential if symbols == ("x",) and grows_from_zero(expression) else None
    return Model(text, expression, symbols, parameters, origin_rule=rule)


def _parameters(expression: Node, symbols: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in names(expression) if name not in symbols)


def _uses_predictor(text: str, headers: tuple[str, ...]) -> bool:
    try:
        return not set(predictor_symbols(headers)).isdisjoint(names(parse(text, headers)))
    except LsqError:
        return False


def _multiple_regression(name: str, headers: tuple[str, ...], symbols: tuple[str, ...]) -> Model:
    if name not in ("line", "origin"):
        shown = ", ".join(headers[:5]) + (", …" if len(headers) > 5 else "")
        raise LsqError(f"The {name} model takes one x column and there are {len(headers)} ({shown}); choose one as x.")
    slopes = [
        f"{symbol[1:-1]} slope" if symbol[1:-1].casefold() == "intercept" or symbol[1:-1] in symbols else symbol[1:-1]
        for symbol in symbols
    ]
    terms: list[Node] = [Name("intercept")] if name == "line" else []
    terms += [Apply("*", (Name(slope), Name(symbol))) for slope, symbol in zip(slopes, symbols, strict=True)]
    expression = reduce(lambda left, right: Apply("+", (left, right)), terms)
    return Model(name, expression, symbols, _parameters(expression, symbols))
