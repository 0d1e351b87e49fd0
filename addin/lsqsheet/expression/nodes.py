"""The expression tree, and ways to build it and take it apart."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Name:
    """A predictor or a parameter."""

    name: str


@dataclass(frozen=True)
class Apply:
    """A row of the table of operations, applied to operands."""

    operation: str
    operands: tuple[Node, ...]
    # Derivatives share subtrees heavily, so what would need a walk of the tree is worked out once.
    names: tuple[str, ...] = field(init=False, repr=False, compare=False)
    height: int = field(init=False, repr=False, compare=False)
    size: int = field(init=False, repr=False, compare=False)
    digest: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        applied = [operand for operand in self.operands if isinstance(operand, Apply)]
        object.__setattr__(self, "names", tuple({name: 0 for operand in self.operands for name in names(operand)}))
        object.__setattr__(self, "height", 1 + max([operand.height for operand in applied], default=0))
        object.__setattr__(self, "size", 1 + sum([operand.size for operand in applied]))
        object.__setattr__(self, "digest", hash((self.operation, self.operands)))

    def __hash__(self) -> int:
        return self.digest


Node = Number | Name | Apply
ZERO, ONE, TWO = Number(0.0), Number(1.0), Number(2.0)


def names(node: Node) -> tuple[str, ...]:
    """Each name in the expression, in order of first appearance."""
    if isinstance(node, Apply):
        return node.names
    return (node.name,) if isinstance(node, Name) else ()


def walk(node: Node) -> Iterator[Node]:
    """Every subexpression, from left to right, parents first."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Apply):
            pending.extend(reversed(node.operands))


def terms(node: Node, sign: int = 1) -> list[tuple[int, Node]]:
    """The expression as a sum of signed terms."""
    match node:
        case Apply("+" | "-" as operation, (left, right)):
            return terms(left, sign) + terms(right, sign if operation == "+" else -sign)
        case Apply("negate", (operand,)):
            return terms(operand, -sign)
    return [(sign, node)]


def factors(node: Node, exponent: int = 1) -> list[tuple[int, Node]]:
    """The expression as a product of factors, each to the power 1 or -1."""
    match node:
        case Apply("*" | "/" as operation, (left, right)):
            return factors(left, exponent) + factors(right, exponent if operation == "*" else -exponent)
        case Apply("negate", (operand,)):
            return [(1, Number(-1.0)), *factors(operand, exponent)]
    return [(exponent, node)]


def call(operation: str, *operands: Node) -> Node:
    return Apply(operation, operands)


# These builders drop zeros and ones, so that a derivative shows which names it really depends on.


def negate(u: Node) -> Node:
    if isinstance(u, Number):
        return Number(0.0 - u.value)
    return u.operands[0] if isinstance(u, Apply) and u.operation == "negate" else call("negate", u)


def add(u: Node, v: Node) -> Node:
    return v if u == ZERO else u if v == ZERO else call("+", u, v)


def subtract(u: Node, v: Node) -> Node:
    if isinstance(u, Number) and isinstance(v, Number):
        return Number(u.value - v.value)
    return negate(v) if u == ZERO else u if v == ZERO else call("-", u, v)


def multiply(u: Node, v: Node) -> Node:
    return ZERO if ZERO in (u, v) else v if u == ONE else u if v == ONE else call("*", u, v)


def divide(u: Node, v: Node) -> Node:
    return u if u == ZERO or v == ONE else call("/", u, v)


def power(u: Node, v: Node) -> Node:
    return ONE if v == ZERO else u if v == ONE else call("^", u, v)


def choice(condition: Node, then: Node, otherwise: Node) -> Node:
    return then if then == otherwise else call("IF", condition, then, otherwise)
