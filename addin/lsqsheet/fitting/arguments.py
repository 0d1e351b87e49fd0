"""Starting values, fixed values, bounds and derived quantities, checked against the model."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from lsqsheet.errors import LsqError, listed
from lsqsheet.expression import Node, parse_in, substitute
from lsqsheet.fitting.models.differences import OPEN, narrowed
from lsqsheet.fitting.models.model import Model
from lsqsheet.fitting.points import as_floats
from lsqsheet.fitting.solution import Bounds


def read_values(option: str, given: Mapping[str, float], model: Model) -> dict[str, float]:
    """`start` or `fixed`."""
    values: dict[str, float] = {}
    for typed, value in _dictionary(option, given).items():
        name = read_name(option, typed, model.parameters)
        if math.isinf(number := _number(option, name, value)):
            raise LsqError(f"In {option}, {name} is infinite; give a finite number.")
        if values.setdefault(name, number) != number:
            raise given_twice(option, name)
    return values


def read_name(option: str, typed: object, parameters: Sequence[str]) -> str:
    if name := _parameter_named(str(typed), parameters):
        return name
    raise _no_parameter(option, str(typed), parameters)


def bounded_name(text: str, parameters: Sequence[str]) -> str:
    """The parameter, or the difference of two, that a bound is on."""
    if whole := _parameter_named(text, parameters):
        return whole
    pairs = [(text[:place].strip(), text[place + 1 :].strip()) for place, sign in enumerate(text) if sign == "-"]
    for pair in pairs:
        greater, lesser = (_parameter_named(name, parameters) for name in pair)
        if greater and lesser and greater != lesser:
            return f"{greater} - {lesser}"
    unknown = (name for pair in pairs for name in pair if name and not _parameter_named(name, parameters))
    raise _no_parameter("bounds", next(unknown, text), parameters)


def _parameter_named(name: str, parameters: Sequence[str]) -> str | None:
    """As the model spells it. Letter case is free where it tells no two apart."""
    alike = [each for each in parameters if each.casefold() == name.casefold()]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def _no_parameter(option: str, name: str, parameters: Sequence[str]) -> LsqError:
    known = f"use {listed(parameters, 'or')}" if parameters else "the model has none"
    return LsqError(f"{option} names {name}, which is not a parameter; {known}.")


def given_twice(option: str, name: str) -> LsqError:
    return LsqError(f"In {option}, {name} is given twice; remove one.")


def read_bounds(given: Mapping[str, tuple[float | None, float | None]], model: Model) -> Bounds:
    bounds: Bounds = {}
    for typed, ends in _dictionary("bounds", given).items():
        name = bounded_name(str(typed), model.parameters)
        if np.shape(ends) != (2,):
            raise LsqError(f"The bounds of {name} must be a pair, lower then upper, with None for an open end.")
        lower = -math.inf if ends[0] is None else _number("bounds", name, ends[0])
        upper = math.inf if ends[1] is None else _number("bounds", name, ends[1])
        lower, upper = narrowed((lower, upper), bounds.get(name, OPEN))
        if lower >= upper:
            raise LsqError(f"The bounds of {name} leave it no room; put the lower one first, or use fixed.")
        bounds[name] = lower, upper
    return bounds


def _dictionary(option: str, given: Any) -> Mapping[str, Any]:
    if not isinstance(given, Mapping):
        raise LsqError(f"{option} must be a dictionary from parameters' names to their values.")
    return given


def _number(option: str, name: str, value: Any) -> float:
    number = as_floats(value, option)
    if number.ndim or np.isnan(number):
        raise LsqError(f"In {option}, {name} must be one number.")
    return float(number)


def read_derived(given: str | Sequence[str], model: Model) -> dict[str, Node]:
    """Each `name = formula`, or bare formula, after the preset's own. A formula can use the names before it."""
    texts = re.split("[;\n]", given) if isinstance(given, str) else given
    found = dict(_derived_by_preset(model))
    asked: dict[str, Node] = {}
    for text in filter(str.strip, texts):
        name, formula = read_quantity(text, model, found)
        if name in model.parameters:
            raise LsqError(f"{name} is a parameter already; give the derived quantity another name.")
        if asked.setdefault(name, formula) != formula:
            raise given_twice("derive", name)
        found[name] = formula
    return found


@lru_cache(maxsize=256)
def _derived_by_preset(model: Model) -> list[tuple[str, Node]]:
    return [(name, parse_in(formula, model.parameters)) for name, formula in model.derived]


def read_quantity(text: str, model: Model, known: Mapping[str, Node]) -> tuple[str, Node]:
    name, formula = re.fullmatch(r"(?:([^=<>]*)=)?(.*)", text, re.DOTALL).groups("")  # type: ignore[union-attr]
    quantity = substitute(parse_in(formula, (*model.parameters, *known)), known)
    return " ".join((name.strip() or formula).split()), quantity
