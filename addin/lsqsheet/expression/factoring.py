"""Derivatives regrouped so that they take fewer operations on arrays, which on short data is all that they cost.

The chain rule leaves factors that cancel, as in h/u·u^h·u/c, and hides those that several derivatives share. Here each
is taken apart into its factors, and multiplied up again with the shared ones first.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from itertools import groupby

from lsqsheet.expression.nodes import ONE, ZERO, Apply, Node, Number, add, divide, multiply, names, subtract, terms

Powers = dict[Node, int]  # A product, as each factor's exponent.


def regrouped(expressions: Sequence[Node], known: Collection[Node], scalars: Collection[str]) -> list[Node]:
    """The `known` parts are computed anyway, so they are kept whole. Factors with only `scalars` in them cost least."""

    def is_scalar(node: Node) -> bool:
        return set(names(node)).issubset(scalars)

    @cache
    def powers_of(node: Node) -> Powers:
        match node:
            case Apply("negate", (operand,)):
                return _combined({Number(-1.0): 1}, powers_of(operand), 1)
            case Apply("*" | "/" as operation, (left, right)) if node not in known or is_scalar(node):
                return _combined(powers_of(left), powers_of(right), 1 if operation == "*" else -1)
            case Apply("+" | "-") if node not in known:
                return factored([(sign, powers_of(term)) for sign, term in terms(node)])
        return {} if node == ONE else {node: 1}

    def factored(summed: list[tuple[int, Powers]]) -> Powers:
        common = dict(each for each in summed[0][1].items() if all(each in term.items() for _, term in summed))
        total: Node = ZERO
        for sign, term in summed:
            total = (add if sign > 0 else subtract)(total, product(_combined(term, common, -1), Counter()))
        return _combined(common, {total: 1}, 1)

    def product(powers: Powers, uses: Counter[tuple[Node, int]]) -> Node:
        def group(factor: tuple[Node, int]) -> tuple[int, bool]:
            return 0 if isinstance(factor[0], Number) else -uses[factor], is_scalar(factor[0])

        each_time = [(node, 1 if power > 0 else -1) for node, power in powers.items() for _ in range(abs(power))]
        each_time.sort(key=lambda factor: (group(factor), -factor[1]))  # Dividing last spares a 1/v.
        result: Node = ONE
        for (_, are_scalars), alike in groupby(each_time, key=group):
            result = _times(result, list(alike), are_scalars)
        return result

    products = [powers_of(expression) for expression in expressions]
    uses = Counter((node, 1 if power > 0 else -1) for powers in products for node, power in powers.items())
    return [product(powers, uses) for powers in products]


def _combined(one: Powers, other: Powers, exponent: int) -> Powers:
    powers = {node: one.get(node, 0) + exponent * other.get(node, 0) for node in one | other}
    return {node: power for node, power in powers.items() if power}


def _times(product: Node, factors: list[tuple[Node, int]], together: bool) -> Node:
    """By each factor in turn, or by them all `together`."""
    result = ONE if together else product
    for factor, exponent in factors:
        result = multiply(result, factor) if exponent > 0 else divide(result, factor)
    return multiply(product, result) if together else result
