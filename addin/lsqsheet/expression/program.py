"""Expressions as numpy calls."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from lsqsheet.expression.nodes import Apply, Name, Node, Number
from lsqsheet.expression.operations import OPERATIONS

Value = Any  # A float, or an array of them that broadcasts with the others.


class Program:
    """Several expressions flattened into one list of steps, in which each shared subexpression is computed once.

    Outside a function's domain the result is NaN, and silencing numpy's warning is left to the caller. A derivative
    can also be NaN where the expression itself is finite, as that of x^b by b is at x = 0. Its limit there is 0.
    """

    def __init__(self, outputs: Sequence[Node]) -> None:
        self._slots: dict[Node, int] = {}
        self._constants: list[Value] = []
        self._inputs: list[tuple[int, str]] = []
        self._steps: list[tuple[int, Callable[..., Value], list[int]]] = []
        self._outputs = [self._slot(output) for output in outputs]

    def _slot(self, node: Node) -> int:
        if node not in self._slots:
            operands = list(map(self._slot, node.operands)) if isinstance(node, Apply) else []
            slot = self._slots[node] = len(self._constants)
            self._constants.append(node.value if isinstance(node, Number) else None)
            if isinstance(node, Name):
                self._inputs.append((slot, node.name))
            elif isinstance(node, Apply) and node.names:
                self._steps.append((slot, OPERATIONS[node.operation].compute, operands))
            elif isinstance(node, Apply):  # Such as 2*PI(), which is worked out here once.
                with np.errstate(all="ignore"):
                    self._constants[slot] = OPERATIONS[node.operation].compute(*[self._constants[k] for k in operands])
        return self._slots[node]

    def __call__(self, values: Mapping[str, Value]) -> list[Value]:
        slots = self._constants.copy()
        for slot, name in self._inputs:
            slots[slot] = values[name]
        for slot, compute, operands in self._steps:
            # On short data the general case would take as long as the arithmetic.
            if len(operands) == 2:
                slots[slot] = compute(slots[operands[0]], slots[operands[1]])
            elif len(operands) == 1:
                slots[slot] = compute(slots[operands[0]])
            else:
                slots[slot] = compute(*[slots[operand] for operand in operands])
        return [slots[slot] for slot in self._outputs]


@lru_cache(maxsize=1024)
def _program(node: Node) -> Program:
    return Program([node])


def evaluate(node: Node, values: Mapping[str, Value]) -> Value:
    if isinstance(node, Name):
        return values[node.name]
    if isinstance(node, Number):
        return node.value
    with np.errstate(all="ignore"):
        return _program(node)(values)[0]
