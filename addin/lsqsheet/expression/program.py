"""Expressions as numpy calls."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from lsqsheet.expression.nodes import Apply, Name, Node, Number, names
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
        self._steps: list[tuple[int, Callable[..., Value], int, list[int]]] = []
        self._outputs = [self._slot(output) for output in outputs]

    def _slot(self, node: Node) -> int:
        if node not in self._slots:
            compute, operands = _cheapest(node) if isinstance(node, Apply) else (None, ())
            places = list(map(self._slot, operands))
            slot = self._slots[node] = len(self._constants)
            self._constants.append(node.value if isinstance(node, Number) else None)
            if isinstance(node, Name):
                self._inputs.append((slot, node.name))
            elif compute and names(node):
                self._steps.append((slot, compute, len(places), places))
            elif compute:  # Such as 2*PI(), which is worked out here once.
                with np.errstate(all="ignore"):
                    self._constants[slot] = compute(*[self._constants[place] for place in places])
        return self._slots[node]

    def __call__(self, values: Mapping[str, Value]) -> list[Value]:
        slots = self._constants.copy()
        for slot, name in self._inputs:
            slots[slot] = values[name]
        for slot, compute, arity, operands in self._steps:
            # On short data the general case would take as long as the arithmetic.
            if arity == 2:
                slots[slot] = compute(slots[operands[0]], slots[operands[1]])
            elif arity == 1:
                slots[slot] = compute(slots[operands[0]])
            else:
                slots[slot] = compute(*[slots[operand] for operand in operands])
        return [slots[slot] for slot in self._outputs]


def _cheapest(node: Apply) -> tuple[Callable[..., Value], tuple[Node, ...]]:
    """A function and its operands that give the very same value."""
    match node:
        case Apply("^", (u, Number(2.0))):
            return OPERATIONS["*"].compute, (u, u)
        case Apply("+", (u, Apply("*", (v, Number(-1.0))))):
            return OPERATIONS["-"].compute, (u, v)
    return OPERATIONS[node.operation].compute, node.operands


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
