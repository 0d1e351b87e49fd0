"""The table of operations. One row gives the values, the derivatives, the spelling, and all that a search must know."""

import math
import operator
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from lsqsheet.expression.nodes import (
    ONE,
    TWO,
    ZERO,
    Apply,
    Node,
    Number,
    call,
    choice,
    divide,
    multiply,
    names,
    negate,
    power,
    subtract,
    walk,
)

COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(6)


@dataclass(frozen=True)
class Operation:
    """`partials` takes the operation's own result f and its operands, and gives one derivative per operand.

    The other fields let a search guess at the parameters inside a function. With none of them, it takes each operand
    to be a pure number that matters when it changes by about 1, as that of SINH does.
    """

    compute: Callable[..., Any]
    partials: Callable[..., tuple[Node, ...]]
    arity: int = 1
    precedence: int = ATOM
    _: KW_ONLY
    # The least and the greatest operand for which there is a value.
    domain: tuple[float, float] = (-math.inf, math.inf)
    # The result stays within a fixed range, so no operand can give it the size of the data.
    bounded: bool = False
    # The result repeats when the operand, an angle, grows by this much.
    period: float | None = None
    # From the operands, an expression that is zero wherever the result has a corner or a jump.
    corner: Callable[..., Node] | None = None
    # The operands share their units, and multiplying them all by k > 0 multiplies the result by k to this power.
    degree: float | None = None
    # So many leading operands only choose among the others, and `degree` does not apply to them.
    conditions: int = 0
    # For a logarithm, its base. Its operand can have any units, which only add a constant to the result.
    logarithm_base: float | None = None
    # For a power of the last operand: from the operands, the u for which the result is e^u.
    natural_exponent: Callable[..., Node] | None = None


def _raised(base: Any, exponent: Any) -> Any:
    """numpy's general power is many times slower than a few products."""
    base = np.asarray(base)
    if type(exponent) is float and exponent in (3, 4, 5, 6):
        return _raised(base, exponent - 1) * base
    return base**exponent


def _power_partials(f: Node, u: Node, v: Node) -> tuple[Node, ...]:
    # A varying exponent is costly to raise to, so its result is reused. That leaves 0/0 at u = 0: see `Program`.
    by_base = multiply(v, power(u, subtract(v, ONE))) if isinstance(v, Number) else multiply(divide(v, u), f)
    return by_base, multiply(f, logarithm(u))


def exponential(u: Node) -> Node:
    return call("EXP", u)


def logarithm(u: Node) -> Node:
    return call("LN", u)


def _each(function: Callable[[float], float]) -> Callable[[Any], Any]:
    """A function that Python has and numpy lacks."""
    return lambda u: np.fromiter(map(function, np.ravel(u).tolist()), float).reshape(np.shape(u))[()]


def _erf_slope(u: Node) -> Node:
    return multiply(Number(2 / math.sqrt(math.pi)), exponential(negate(power(u, TWO))))


def _arcsine_slope(u: Node) -> Node:
    return divide(ONE, call("SQRT", multiply(subtract(ONE, u), call("+", ONE, u))))


def _comparison(compute: Callable[[Any, Any], Any]) -> Operation:
    """1 where it holds, 0 where it does not, and NaN where either side has no value. It is only ever IF's condition."""
    return Operation(compute, lambda f, u, v: (ZERO, ZERO), 2, COMPARISON, corner=subtract, degree=0)


def _either(condition: Node) -> tuple[Node, Node]:
    """The derivatives of a result that is one operand where the condition holds, and the other elsewhere."""
    return choice(condition, ONE, ZERO), choice(condition, ZERO, ONE)


def _chosen(condition: Any, then: Any, otherwise: Any) -> Any:
    return np.where(condition, then, otherwise) + 0 * condition  # The second term passes on a condition's NaN.


_POSITIVE = (0.0, math.inf)

OPERATIONS = {
    "+": Operation(operator.add, lambda f, u, v: (ONE, ONE), 2, SUM, degree=1),
    "-": Operation(operator.sub, lambda f, u, v: (ONE, negate(ONE)), 2, SUM, degree=1),
    "*": Operation(operator.mul, lambda f, u, v: (v, u), 2, PRODUCT),
    "/": Operation(np.divide, lambda f, u, v: (divide(ONE, v), negate(divide(f, v))), 2, PRODUCT),
    "negate": Operation(operator.neg, lambda f, u: (negate(ONE),), 1, SIGN, degree=1),
    "^": Operation(_raised, _power_partials, 2, POWER, natural_exponent=lambda u, v: multiply(v, logarithm(u))),
    "EXP": Operation(np.exp, lambda f, u: (f,), natural_exponent=lambda u: u),
    "LN": Operation(np.log, lambda f, u: (divide(ONE, u),), domain=_POSITIVE, logarithm_base=math.e),
    "LOG10": Operation(
        np.log10, lambda f, u: (divide(call("LOG10", exponential(ONE)), u),), domain=_POSITIVE, logarithm_base=10.0
    ),
    "SQRT": Operation(np.sqrt, lambda f, u: (divide(Number(0.5), f),), domain=_POSITIVE, degree=0.5),
    "ABS": Operation(np.abs, lambda f, u: (call("SIGN", u),), corner=lambda u: u, degree=1),
    "SIGN": Operation(np.sign, lambda f, u: (ZERO,), corner=lambda u: u, degree=0),
    "MIN": Operation(np.minimum, lambda f, u, v: _either(call("<=", u, v)), 2, corner=subtract, degree=1),
    "MAX": Operation(np.maximum, lambda f, u, v: _either(call(">", u, v)), 2, corner=subtract, degree=1),
    "IF": Operation(_chosen, lambda f, condition, u, v: (ZERO, *_either(condition)), 3, conditions=1, degree=1),
    "<": _comparison(lambda u, v: np.heaviside(v - u, 0.0)),
    "<=": _comparison(lambda u, v: np.heaviside(v - u, 1.0)),
    ">": _comparison(lambda u, v: np.heaviside(u - v, 0.0)),
    ">=": _comparison(lambda u, v: np.heaviside(u - v, 1.0)),
    "SIN": Operation(np.sin, lambda f, u: (call("COS", u),), bounded=True, period=math.tau),
    "COS": Operation(np.cos, lambda f, u: (negate(call("SIN", u)),), bounded=True, period=math.tau),
    "TAN": Operation(np.tan, lambda f, u: (call("+", ONE, power(f, TWO)),), period=math.pi),
    "ASIN": Operation(np.arcsin, lambda f, u: (_arcsine_slope(u),), domain=(-1.0, 1.0), bounded=True),
    "ACOS": Operation(np.arccos, lambda f, u: (negate(_arcsine_slope(u)),), domain=(-1.0, 1.0), bounded=True),
    "ATAN": Operation(np.arctan, lambda f, u: (divide(ONE, call("+", ONE, power(u, TWO))),), bounded=True),
    "SINH": Operation(np.sinh, lambda f, u: (call("COSH", u),)),
    "COSH": Operation(np.cosh, lambda f, u: (call("SINH", u),)),
    "TANH": Operation(np.tanh, lambda f, u: (power(call("COSH", u), negate(TWO)),), bounded=True),
    "ERF": Operation(_each(math.erf), lambda f, u: (_erf_slope(u),), bounded=True),
    "ERFC": Operation(_each(math.erfc), lambda f, u: (negate(_erf_slope(u)),), bounded=True),
    "PI": Operation(lambda: np.pi, lambda f: (), 0),
}

# What users may call, and the operation that each name stands for.
FUNCTIONS = {name: name for name in OPERATIONS if name.isupper()} | {"POWER": "^"}
COMPARISONS = tuple(name for name, operation in OPERATIONS.items() if operation.precedence == COMPARISON)


def operation_of(node: Apply) -> Operation:
    return OPERATIONS[node.operation]


def corners(expression: Node) -> list[Node]:
    """For each corner or jump in the expression, what is zero there: the x - k of ABS(x - k)."""
    applied = (node for node in walk(expression) if isinstance(node, Apply))
    return list({corner(*node.operands): None for node in applied if (corner := operation_of(node).corner)})


def natural_exponents(expression: Node, symbol: str) -> list[Node]:
    """Each power whose exponent has `symbol` in it is e^u, for one of these u."""
    applied = (node for node in walk(expression) if isinstance(node, Apply))
    return [
        exponent(*node.operands)
        for node in applied
        if (exponent := operation_of(node).natural_exponent) and symbol in names(node.operands[-1])
    ]
