"""What a part of a formula is asked to do at a candidate's pair of points, and whether it can."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lsqsheet.expression import Apply, Node, Number, Value, factors, names, operation_of, terms

Part = tuple[int, Node]  # A term and its sign, or a factor and its exponent.


class Aim(Enum):
    VALUE = auto()  # At the first point of the pair.
    SIZE = auto()  # The greater at the two points.
    CHANGE = auto()  # From one point to the other.


class Goal(NamedTuple):
    aim: Aim
    value: Value


def measure(values: Value, aim: Aim) -> Value:
    """Of something known at each candidate's rows, or of a constant."""
    if getattr(values, "ndim", 0) < 2:
        return values
    first, second = values[0], values[1]
    if aim is Aim.VALUE:
        return first
    if aim is Aim.SIZE:
        return np.where(np.abs(first) > np.abs(second), first, second)
    # Repeated readings give a pair with nothing between them.
    return np.abs(np.where(first != second, second - first, values[3] - values[2]))


@lru_cache(maxsize=4096)
def terms_in_turn(node: Node, unknown: frozenset[str], predictors: frozenset[str]) -> list[Part]:
    """Those whose size is settled come first and set the scale, then those with x, and constants last."""
    return sorted(
        terms(node), key=lambda part: (is_scalable(part[1], unknown, predictors), predictors.isdisjoint(names(part[1])))
    )


@lru_cache(maxsize=4096)
def factors_in_turn(node: Node, unknown: frozenset[str], predictors: frozenset[str]) -> tuple[list[Part], Part | None]:
    """Those with x first; and apart from them any last one that can be given any size, if possible one without x."""
    parts = sorted(factors(node), key=lambda part: predictors.isdisjoint(names(part[1])))
    last = next((part for part in reversed(parts) if is_scalable(part[1], unknown, predictors)), None)
    return [part for part in parts if part is not last], last


@lru_cache(maxsize=4096)
def is_negated(node: Node) -> bool:
    return sum(isinstance(factor, Number) and factor.value < 0 for _, factor in factors(node)) % 2 == 1


@lru_cache(maxsize=4096)
def is_scalable(node: Node, unknown: frozenset[str], predictors: frozenset[str]) -> bool:
    """Whether the unknown parameters can give the expression any size at all."""
    if unknown.isdisjoint(names(node)):
        return False
    if not isinstance(node, Apply):
        return True
    operation = operation_of(node)
    scalable = [is_scalable(operand, unknown, predictors) for operand in node.operands[operation.conditions :]]
    if operation.bounded or operation.degree == 0:
        return False
    if predictors.isdisjoint(names(node)) or node.operation in ("*", "/"):
        return any(scalable)
    if operation.degree:
        return all(scalable)
    if not operation.natural_exponent:
        return False
    *base, exponent = node.operands
    if predictors.isdisjoint(names(exponent)):
        return scalable[0]
    # A constant term in the exponent of a fixed base is a factor in front.
    constants = [term for _, term in terms(exponent) if predictors.isdisjoint(names(term))]
    return not any(map(names, base)) and any(not unknown.isdisjoint(names(term)) for term in constants)
