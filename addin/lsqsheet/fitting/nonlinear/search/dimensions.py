"""The units of each parameter, in powers of the units of y and of each x, from the formula alone.

Terms of a sum share their units, what goes into EXP or SIN has none, and the whole has those of y. Each such fact is a
linear equation in the powers. A formula with a physical constant in it may break some, so they are fitted.
"""

from functools import lru_cache, reduce

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import ZERO, Apply, Name, Node, evaluate, names, operation_of
from lsqsheet.fitting.models.separation import Separation


@lru_cache(maxsize=256)
def unit_powers(separation: Separation, predictors: tuple[str, ...]) -> Floats:
    """A row for each nonlinear parameter, and a column for each predictor and then y."""
    unknowns = (*separation.nonlinear, *separation.linear)
    axes = dict(zip((*unknowns, *predictors, ""), np.eye(len(unknowns) + len(predictors) + 1), strict=True))
    none, facts = 0 * axes[""], []

    def same(one: Floats | None, other: Floats | None) -> Floats | None:
        if one is None or other is None:
            return other if one is None else one
        facts.append(one - other)
        return one

    def units(node: Node) -> Floats | None:
        """None where they cannot be known, as for x^b, or can be any, as for 0."""
        if not isinstance(node, Apply):
            return axes[node.name] if isinstance(node, Name) else None if node == ZERO else none
        found = [units(operand) for operand in node.operands]
        match node.operation, found:
            case "*" | "/", [np.ndarray() as one, np.ndarray() as other]:
                return one + other if node.operation == "*" else one - other
            case "^", [np.ndarray() as base, _] if not names(node.operands[1]):
                return base * float(evaluate(node.operands[1], {}))
            case "^", [base, exponent]:
                if set(predictors).isdisjoint(names(node.operands[0])):
                    same(base, none)
                same(exponent, none)
                return none if base is not None and not base[len(unknowns) :].any() else None
            case "*" | "/", _:
                return None
        operation = operation_of(node)
        if operation.degree is not None:
            shared = reduce(same, found[operation.conditions :])
            return None if shared is None else shared * operation.degree
        if not operation.logarithm_base:
            for operand in found:
                same(operand, none)
        return none

    for name, basis in zip(separation.linear, separation.bases, strict=True):
        if (found := units(basis)) is not None:
            same(found + axes[name], axes[""])
    if names(separation.offset):
        same(units(separation.offset), axes[""])
    system = np.nan_to_num([none, *facts], posinf=0, neginf=0)
    powers = np.linalg.lstsq(system[:, : len(unknowns)], -system[:, len(unknowns) :])[0]
    return np.asarray(powers[: len(separation.nonlinear)])
