"""Expressions made from other expressions: derivatives, substitutions and solutions."""

from collections.abc import Callable, Mapping

from lsqsheet.expression import nodes
from lsqsheet.expression.nodes import ONE, ZERO, Apply, Name, Node, Number, names
from lsqsheet.expression.operations import COMPARISONS, OPERATIONS, corners, exponential

_BUILDERS: dict[str, Callable[..., Node]] = {
    "+": nodes.add,
    "-": nodes.subtract,
    "*": nodes.multiply,
    "/": nodes.divide,
    "^": nodes.power,
    "negate": nodes.negate,
    "IF": nodes.choice,
}


def derivative(node: Node, name: str) -> Node:
    """The exact derivative, by the chain rule."""
    if name not in names(node):
        return ZERO
    if not isinstance(node, Apply):
        return ONE
    total: Node = ZERO
    for partial, operand in zip(OPERATIONS[node.operation].partials(node, *node.operands), node.operands, strict=True):
        total = nodes.add(total, _chained(partial, derivative(operand, name)))
    return total


def _chained(outer: Node, inner: Node) -> Node:
    """Their product. A branch that is not taken adds 0, even where it has no value, as SQRT(x - k) has none below k."""
    for gate, other in ((outer, inner), (inner, outer)):
        match gate:
            case Apply("IF", (condition, then, otherwise)) if ZERO in (then, otherwise) and other != ONE:
                return nodes.choice(condition, _chained(then, other), _chained(otherwise, other))
    return nodes.multiply(outer, inner)


def substitute(node: Node, replacements: Mapping[str, Node]) -> Node:
    if isinstance(node, Apply):
        return Apply(node.operation, tuple([substitute(operand, replacements) for operand in node.operands]))
    return replacements.get(node.name, node) if isinstance(node, Name) else node


def replaced(node: Node, old: Node, new: Node) -> Node:
    """As `substitute`, for a whole part of the expression."""
    if node == old:
        return new
    if not isinstance(node, Apply):
        return node
    return Apply(node.operation, tuple(replaced(operand, old, new) for operand in node.operands))


def simplified(node: Node) -> Node:
    """The expression without terms that are zero or factors that are one."""
    if not isinstance(node, Apply):
        return node
    operands = [simplified(operand) for operand in node.operands]
    build = _BUILDERS.get(node.operation)
    return build(*operands) if build else Apply(node.operation, tuple(operands))


def solved_for(node: Node, name: str, value: Node = ZERO) -> Node | None:
    """What `name` must be for the expression to have this value, if arithmetic and logarithms can be undone to tell."""
    slope = derivative(node, name)
    if not isinstance(node, Apply) or (slope != ZERO and name not in names(slope) and not _has_corner(node, name)):
        return nodes.divide(nodes.subtract(value, simplified(substitute(node, {name: ZERO}))), slope)
    inside = [name in names(operand) for operand in node.operands]
    match node.operation, node.operands, inside:
        case "+", (u, v), [True, False]:
            return solved_for(u, name, nodes.subtract(value, v))
        case "+", (u, v), [False, True]:
            return solved_for(v, name, nodes.subtract(value, u))
        case "-", (u, v), [True, False]:
            return solved_for(u, name, nodes.add(value, v))
        case "-", (u, v), [False, True]:
            return solved_for(v, name, nodes.subtract(u, value))
        case "/", (u, v), [False, True]:
            return solved_for(v, name, nodes.divide(u, value))
        case "LN", (u,), _:
            return solved_for(u, name, exponential(value))
        case "LOG10", (u,), _:
            return solved_for(u, name, nodes.power(Number(10.0), value))
    return None


def _has_corner(node: Node, name: str) -> bool:
    return any(name in names(corner) for corner in corners(node))


def without_constants(node: Node) -> tuple[float, Node]:
    """A number and an expression whose product this is."""
    match node:
        case Number(value):
            return value, ONE
        case Apply("negate", (operand,)):
            constant, shape = without_constants(operand)
            return -constant, shape
        case Apply("*", (left, right)):
            (one, first), (other, second) = without_constants(left), without_constants(right)
            return one * other, nodes.multiply(first, second)
        case Apply("IF", (Apply(test) as condition, Number(value), Number(0.0))) if test in COMPARISONS:
            return value, condition
    return 1.0, node
