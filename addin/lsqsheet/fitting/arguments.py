"""Weights, starting values, fixed values and bounds, checked against the model and the data."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, listed
from lsqsheet.expression import Node, evaluate, names, parse, predictor_symbols
from lsqsheet.fitting.models.model import Model
from lsqsheet.fitting.points import Points, as_column, as_floats, require
from lsqsheet.fitting.solution import Bounds


def read_weights(weights: Any, sigma: Any, points: Points, headers: tuple[str, ...]) -> tuple[Floats, Node | None]:
    """The weight of each point, and the formula that gave them, if one did."""
    if weights is not None and sigma is not None:
        raise LsqError("Give weights or sigma, not both: a known sigma already weights each point by 1/sigma^2.")
    if sigma is not None:
        known = as_floats(sigma, "sigma")
        known = np.full(len(points), known) if known.ndim == 0 else as_column(known, "sigma", len(points))
        require((known > 1e-150) & (known < 1e150), "The sigma at", " is not a positive number; correct or remove it.")
        return known**-2, None
    formula = _weight_formula(weights, headers) if isinstance(weights, str) else None
    if formula:
        points.check()
        values = np.ones(len(points)) * evaluate(formula, points.columns | {"y": points.y})
    else:
        values = as_column(weights, "weights", len(points))
    usable = (values > 0) & (values < math.inf)
    value = values[usable.argmin()]
    shown = "infinite" if math.isinf(value) else "not a number" if math.isnan(value) else f"{value:g}"
    subject = f"The weight {' '.join(weights.split())} at" if formula else "The weight at"
    require(usable, subject, f" is {shown}; remove that point, or use weights that are all finite and above zero.")
    return values, formula


def _weight_formula(text: str, headers: tuple[str, ...]) -> Node:
    formula = parse(text, headers)
    if unknown := [name for name in names(formula) if name not in (*predictor_symbols(headers), "y")]:
        raise LsqError(
            f"The weights name {listed(unknown)}, which is not x, y or a column; "
            "give a column's header, or a formula such as 1/x^2."
        )
    return formula


def read_values(option: str, given: Mapping[str, float], model: Model) -> dict[str, float]:
    """`start` or `fixed`."""
    values = {name: _number(option, name, value) for name, value in _by_parameter(option, given, model).items()}
    if infinite := [name for name, value in values.items() if math.isinf(value)]:
        raise LsqError(f"In {option}, {infinite[0]} is infinite; give a finite number.")
    return values


def read_bounds(given: Mapping[str, tuple[float | None, float | None]], model: Model) -> Bounds:
    bounds = {}
    for name, ends in _by_parameter("bounds", given, model).items():
        if np.shape(ends) != (2,):
            raise LsqError(f"The bounds of {name} must be a pair, lower then upper, with None for an open end.")
        lower = -math.inf if ends[0] is None else _number("bounds", name, ends[0])
        upper = math.inf if ends[1] is None else _number("bounds", name, ends[1])
        if lower >= upper:
            raise LsqError(f"The bounds of {name} leave it no room; put the lower one first, or use fixed.")
        bounds[name] = lower, upper
    return bounds


def _by_parameter(option: str, given: Mapping[str, Any], model: Model) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise LsqError(f"{option} must be a dictionary from parameters' names to their values.")
    found = {}
    for name, value in given.items():
        alike = [each for each in model.parameters if each.casefold() == str(name).casefold()]
        if name not in alike and len(alike) != 1:
            known = f"use {listed(model.parameters, 'or')}" if model.parameters else "the model has none"
            raise LsqError(f"{option} names {name}, which is not a parameter; {known}.")
        found[name if name in alike else alike[0]] = value
    return found


def _number(option: str, name: str, value: Any) -> float:
    number = as_floats(value, option)
    if number.ndim or np.isnan(number):
        raise LsqError(f"In {option}, {name} must be one number.")
    return float(number)
