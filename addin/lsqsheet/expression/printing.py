"""Expressions as text that mathematics and spreadsheets read alike.

A cell reads -x^2 as (-x)^2 and 2^3^2 as (2^3)^2, so both get brackets whichever way they are meant.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from lsqsheet.expression.calculus import substitute
from lsqsheet.expression.nodes import ZERO, Apply, Name, Node, Number, call, names
from lsqsheet.expression.operations import ATOM, COMPARISON, OPERATIONS, POWER, PRODUCT, SIGN, SUM
from lsqsheet.expression.program import Value, evaluate

_CELL_DIGITS = 15  # Excel keeps no more of a literal.
_GREATEST_EXPONENT = 700  # A cell overflows a little beyond EXP(709).
_LARGE_ANGLE = 2**27 / 100  # Excel has no SIN of 2^27 or more. The margin is for x that are typed later.


def cell_formula(node: Node, references: Mapping[str, str], values: Mapping[str, Value] | None = None) -> str:
    """The formula without its "=", each name replaced by its cell reference or defined name.

    `values` has each parameter's value and each predictor's column. With them, the formula steers round what Excel
    alone cannot compute, where that can arise: 0^0, and the sine of a very large angle.
    """
    return _Printer(references.__getitem__, _CELL_DIGITS, for_cell=True, values=values or {}).text(node)


def equation(
    node: Node,
    values: Mapping[str, float] | None = None,
    digits: int = _CELL_DIGITS,
    spellings: Mapping[str, str] | None = None,
) -> str:
    """The right-hand side of an equation, with the values rounded to `digits` and other names as in `spellings`."""
    numbers = {name: Number(float(f"{value:.{digits}g}")) for name, value in (values or {}).items()}
    printer = _Printer(lambda name: (spellings or {}).get(name) or _readable(name), max(digits, _CELL_DIGITS))
    return printer.text(substitute(node, numbers))


def _readable(name: str) -> str:
    """A header needs its square brackets only when it is not a single word."""
    return name[1:-1] if name.startswith("[") and name[1:-1].isidentifier() else name


def _without_minus(node: Node) -> Node | None:
    """The negative of a term that starts with a minus sign, so that `a + -2*x` can be `a - 2*x`."""
    match node:
        case Number(value) if value < 0:
            return Number(-value)
        case Apply("negate", (operand,)):
            return operand
        case Apply("*" | "/" as operation, (left, right)) if positive := _without_minus(left):
            return call(operation, positive, right)
    return None


def _plain(*nodes: Node) -> bool:
    """Short enough to be written twice."""
    return all(not isinstance(node, Apply) or node.height <= 3 for node in nodes)


def _powers_in(node: Node) -> list[tuple[Node, Node]]:
    """The base and the exponent of each power that would make this expression infinite by being so itself."""
    match node:
        case Apply("+" | "-" | "*" | "negate", operands):
            return [power for operand in operands for power in _powers_in(operand)]
        case Apply("/", (above, _)):
            return _powers_in(above)
        case Apply("^", (base, to)) if not (isinstance(to, Number) and to.value <= 0):
            may_be_negative = not isinstance(base, Number) and not isinstance(to, Number) and _plain(base, to)
            return _powers_in(base) or [(base, to)] * may_be_negative
    return []


@dataclass(frozen=True)
class _Printer:
    spell: Callable[[str], str]
    digits: int
    for_cell: bool = False
    values: Mapping[str, Value] = field(default_factory=dict)

    def text(self, node: Node, at_least: int = SUM, divisor: bool = False) -> str:
        text, precedence = self._ranked(node, divisor)
        return text if precedence >= at_least else f"({text})"

    def _ranked(self, node: Node, divisor: bool) -> tuple[str, int]:
        if isinstance(node, Number):
            return f"{node.value + 0.0:.{self.digits}G}", SIGN if node.value < 0 else ATOM
        if isinstance(node, Name):
            return self.spell(node.name), ATOM
        operation, operands = node.operation, node.operands
        precedence = OPERATIONS[operation].precedence
        if precedence == COMPARISON:
            return (operation if self.for_cell else f" {operation} ").join(map(self.text, operands)), COMPARISON
        if precedence == SUM:
            left, right = operands
            if positive := _without_minus(right):
                operation, right = "-" if operation == "+" else "+", positive
            sign = operation if self.for_cell else f" {operation} "
            return self.text(left, SUM, divisor) + sign + self.text(right, PRODUCT, divisor), SUM
        if precedence == PRODUCT:
            left, right = operands
            below = operation == "/"
            text = self.text(left, PRODUCT, divisor) + operation + self.text(right, POWER, divisor != below)
            return self._guarded(text, right) if below and self.for_cell else (text, PRODUCT)
        if precedence == SIGN:
            positive = _without_minus(operands[0])
            return self._ranked(positive, divisor) if positive else ("-" + self.text(operands[0], ATOM), SIGN)
        if precedence == POWER:
            return self._power(operands[0], operands[1], divisor)
        inside = ("," if self.for_cell else ", ").join(self.text(operand, COMPARISON) for operand in operands)
        if self.for_cell and operation == "EXP" and divisor:
            # Far out on a logistic's tail, a cell would overflow on the way to 0.
            inside = f"MIN({inside},{_GREATEST_EXPONENT})"
        if self.for_cell and OPERATIONS[operation].period and np.any(np.abs(self._value(operands[0])) > _LARGE_ANGLE):
            angle = self.text(operands[0], PRODUCT)  # Excel's MOD has a limit of its own, and Calc's rounds.
            inside = f"{angle}-2*PI()*INT({angle}/(2*PI()))"
        return f"{operation}({inside})", ATOM

    def _power(self, base: Node, exponent: Node, divisor: bool) -> tuple[str, int]:
        raised = self.text(exponent, ATOM)
        if self.for_cell and divisor and isinstance(base, Number) and base.value > 1 and names(exponent):
            raised = f"MIN({self.text(exponent)},{_GREATEST_EXPONENT // math.log(base.value):.0f})"
        text = f"{self.text(base, ATOM, divisor)}^{raised}"
        if self.for_cell and exponent == ZERO:
            return "1", ATOM
        if self.for_cell and self._may_be_zero(base) and self._may_be_zero(exponent):
            return f"IF({self.text(exponent)}=0,1,{text})", ATOM
        return text, POWER

    def _value(self, node: Node) -> Value:
        return evaluate(node, self.values) if self.values.keys() >= set(names(node)) else math.nan

    def _may_be_zero(self, node: Node) -> bool:
        """What varies with x may be, whatever the present x."""
        value = self._value(node)
        return bool(np.ndim(value) or value == 0)

    def _guarded(self, quotient: str, divisor: Node) -> tuple[str, int]:
        """At a zero dose, 1/(1 + dose^hill) is 0 for a negative hill, where a cell would give #DIV/0!."""
        tests = [f"AND({self.text(base)}=0,{self.text(to)}<0)" for base, to in _powers_in(divisor)]
        if not tests:
            return quotient, PRODUCT
        either = tests[0] if len(tests) == 1 else f"OR({','.join(tests)})"
        return f"IF({either},0,{quotient})", ATOM
