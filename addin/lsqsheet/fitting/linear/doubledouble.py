"""Arithmetic to 32 digits on pairs of floats (Dekker 1971), for the powers and products in a linear model's columns.

Rounding x^10 to a float is harmless to x^10, but can cost an ill-conditioned fit half of its digits.
"""

import numpy as np

from lsqsheet.expression import Apply, Node, Number, Value, evaluate

Pair = tuple[Value, Value]  # The value is high + low. A low part of None is zero.


def precisely(node: Node, columns: dict[str, Value], known: dict[Node, Pair]) -> Pair:
    """Sums, products and whole powers are carried in pairs. Other functions are as exact as numpy's."""
    if not isinstance(node, Apply):
        return evaluate(node, columns), None
    if node not in known:
        match node:
            case Apply("^", (base, Number(exponent))) if exponent in range(2, 65):
                lower = base if exponent == 2 else Apply("^", (base, Number(exponent - 1)))
                known[node] = multiply(precisely(lower, columns, known), precisely(base, columns, known))
            case Apply("+" | "-" | "*" | "/" | "negate" as operation, operands):
                known[node] = _ARITHMETIC[operation](*[precisely(operand, columns, known) for operand in operands])
            case _:
                known[node] = evaluate(node, columns), None
    return known[node]


def negate(u: Pair) -> Pair:
    return -u[0], None if u[1] is None else -u[1]


def add(u: Pair, v: Pair) -> Pair:
    high = u[0] + v[0]
    part = high - u[0]
    low = (u[0] - (high - part)) + (v[0] - part)
    return _normalised(high, sum((each for each in (u[1], v[1]) if each is not None), low))


def subtract(u: Pair, v: Pair) -> Pair:
    return add(u, negate(v))


def multiply(u: Pair, v: Pair) -> Pair:
    high = u[0] * v[0]
    (a, b), (c, d) = _halves(u[0]), _halves(v[0])
    low = ((a * c - high) + a * d + b * c) + b * d
    for one, other in ((u, v), (v, u)):
        if one[1] is not None:
            low += one[1] * other[0]
    return _normalised(high, low)


def divide(u: Pair, v: Pair) -> Pair:
    high = np.divide(u[0], v[0])
    return _normalised(high, subtract(u, multiply((high, None), v))[0] / v[0])


def _halves(value: Value) -> Pair:
    """Two floats of 26 bits, whose products are exact."""
    spread = value * 134217729.0
    high = spread - (spread - value)
    return high, value - high


def _normalised(high: Value, low: Value) -> Pair:
    low = np.where(np.isfinite(low), low, 0.0)  # Next to an infinity, as in 1/(1 + 1/0), there are no digits to keep.
    total = high + low
    return total, low - (total - high)


_ARITHMETIC: dict[str, Value] = {"+": add, "-": subtract, "*": multiply, "/": divide, "negate": negate}
