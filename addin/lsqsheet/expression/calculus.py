"""Expressions made from other expressions: derivatives and substitutions."""

from collections.abc import Callable, Mapping

from lsqsheet.expression import nodes
from lsqsheet.expression.nodes import ONE, ZERO, Apply, Name, Node, names
from lsqsheet.expression.operations import OPERATIONS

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


def simplified(node: Node) -> Node:
    """The expression without terms that are zero or factors that are one."""
    if not isinstance(node, Apply):
        return node
    operands = [simplified(operand) for operand in node.operands]
    build = _BUILDERS.get(node.operation)
    return build(*operands) if build else Apply(node.operation, tuple(operands))
