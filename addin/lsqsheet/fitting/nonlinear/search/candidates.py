"""Plausible values of θ, read off the formula and the data, whatever their units.

A parameter matters only where it gives its part of the formula a telling size: an exponent that changes by about 1
between two of the data's points, a term as large as the one it is added to, a difference that is zero at one of the
points. So each candidate picks its own pair of points, a goal is handed down the formula's tree, and each operation is
undone on the way until a parameter can meet it.
"""

import math
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Apply, Name, Node, Value, evaluate, factors, names, operation_of, terms
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.search.dimensions import unit_powers
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.points import Points


class Aim(Enum):
    VALUE = auto()  # At the first point of the pair.
    SIZE = auto()  # The greater at the two points.
    CHANGE = auto()  # From one point to the other.


class Goal(NamedTuple):
    aim: Aim
    value: Value


class Drawing:
    """One batch of candidates. `points` are in order of x, and pairs favour the rows that `interest` lists."""

    def __init__(
        self,
        separation: Separation,
        points: Points,
        hypercube: LatinHypercube,
        frequencies: dict[str, Floats],
        interest: np.ndarray | None = None,
        kept: dict[str, Floats] | None = None,
    ) -> None:
        self.separation, self.points, self.hypercube = separation, points, hypercube
        self.frequencies, self.interest = frequencies, interest
        self.kept = kept or {}  # Values to use instead of drawn ones, except where they are NaN.
        self.unknown = frozenset(separation.nonlinear)
        self.values: dict[str, Floats] = {}
        self.rows: np.ndarray | None = None

    def candidates(self) -> Floats:
        for basis in self.separation.bases:
            self.rows = None
            self.draw(basis, None)
        if self.is_open(self.separation.offset):
            self.rows = None
            y = self.points.y[self.pair()[0]]
            if self.separation.linear:  # Other terms account for some of y.
                y = y * self.hypercube.sizes(0.03, 1.5, 0.3)
            self.draw(self.separation.offset, Goal(Aim.VALUE, y))
        return np.array([self.values[name] for name in self.separation.nonlinear]).T

    def by_units_alone(self) -> Floats:
        """A wider net, for the formula that defeats the rules."""
        for name in self.separation.nonlinear:
            self.settle(name, self.by_units(name, self.hypercube.sizes(0.01, 100, 0.3)))
        return self.candidates()

    def pair(self) -> np.ndarray:
        """Each candidate's two rows, anything from neighbours to far apart, then the first and last rows."""
        if self.rows is None:
            n, hypercube = len(self.points), self.hypercube
            choices = np.arange(n) if self.interest is None else self.interest
            self.rows = rows = np.empty((4, hypercube.count), dtype=np.intp)
            rows[0] = choices[(hypercube.uniform() * len(choices)).astype(np.intp)]
            rows[1] = np.ceil(n / 2 * float(n / 2) ** -np.square(hypercube.uniform()))
            rows[1] = np.where(rows[0] + rows[1] < n, rows[0] + rows[1], np.abs(rows[0] - rows[1]) % n)
            rows[2:] = [[0], [n - 1]]
        return self.rows

    def known(self, node: Node) -> Value:
        if not self.varies(node):
            return evaluate(node, self.values)
        rows = self.pair()
        return evaluate(node, self.values | {symbol: column[rows] for symbol, column in self.points.columns.items()})

    def varies(self, node: Node) -> bool:
        return not self.points.columns.keys().isdisjoint(names(node))

    def is_open(self, node: Node) -> bool:
        return not self.unknown.isdisjoint(names(node))

    def is_scalable(self, node: Node) -> bool:
        return _is_scalable(node, self.unknown, frozenset(self.points.columns))

    def by_units(self, name: str, multiples: Floats) -> Floats:
        """Multiples of what the parameter's units come to for the usual x and y, or just what they do at some point."""
        powers = unit_powers(self.separation, tuple(self.points.columns))[self.separation.nonlinear.index(name)]
        if np.abs(powers).max() < 1e-9:
            return multiples
        columns = np.abs([*self.points.columns.values(), self.points.y]).T
        rows = (self.hypercube.uniform() * len(columns)).astype(np.intp)
        at_a_point = np.prod(columns[rows] ** powers, axis=1) * self.hypercube.sizes(0.99, 1.01)
        usual = np.prod(columns.mean(axis=0) ** powers)
        return np.asarray(np.where(self.hypercube.uniform() < 0.35, at_a_point, usual * multiples))

    def settle(self, name: str, value: Value) -> None:
        kept = self.kept.get(name)
        self.values[name] = value if kept is None else np.where(np.isnan(kept), value, kept)
        self.unknown -= {name}

    def draw(self, node: Node, goal: Goal | None) -> None:
        if not self.is_open(node):
            return
        if isinstance(node, Name):
            self.settle(
                node.name, goal.value if goal else self.by_units(node.name, self.hypercube.sizes(0.1, 10, 0.15))
            )
            return
        assert isinstance(node, Apply)
        if goal and not self.varies(node):
            goal = Goal(Aim.VALUE, goal.value)
        match node.operation:
            case "+" | "-":
                self.draw_sum(node, goal)
            case "*" | "/" | "negate":
                self.draw_product(node, goal)
            case "^":
                self.draw_power(node.operands[0], node.operands[1], goal)
            case _:
                self.draw_function(node, goal)

    def draw_product(self, node: Node, goal: Goal | None) -> None:
        """One factor makes up whatever the others leave: if possible one without x."""
        parts = sorted(factors(node), key=lambda part: not self.varies(part[1]))
        adjustable = [part for part in parts if goal and self.is_scalable(part[1])]
        last = adjustable[-1] if adjustable else None
        others = [part for part in parts if part is not last]
        for _, factor in others:
            self.draw(factor, None)
        if goal and last:
            rest: Value = 1.0
            for exponent, factor in others:
                rest = rest * self.known(factor) if exponent > 0 else np.divide(rest, self.known(factor))
            aim = goal.aim if last[0] > 0 or goal.aim is Aim.VALUE else Aim.SIZE
            self.draw(last[1], Goal(aim, (goal.value / _measure(rest, goal.aim)) ** last[0]))

    def draw_sum(self, node: Node, goal: Goal | None) -> None:
        """Terms whose size is settled come first and set the scale, then those with x, and constants last."""
        parts = sorted(terms(node), key=lambda part: (self.is_scalable(part[1]), not self.varies(part[1])))
        so_far: Value = None
        for place, (sign, term) in enumerate(parts):
            if self.is_scalable(term):
                wanted = self.term_goal(self.varies(term), sign, so_far, goal, place == len(parts) - 1)
                self.draw(term, wanted and Goal(wanted.aim, sign * wanted.value))
            else:
                self.draw(term, None)
            if self.is_open(node):
                so_far = sign * self.known(term) if so_far is None else so_far + sign * self.known(term)

    def term_goal(self, varies: bool, sign: int, so_far: Value, goal: Goal | None, last: bool) -> Goal | None:
        hypercube = self.hypercube
        if so_far is None:
            if goal is None or goal.aim is Aim.CHANGE:
                return goal
            return Goal(Aim.SIZE, sign * goal.value * hypercube.sizes(0.05, 3, 0.2))
        if goal and goal.aim is Aim.CHANGE and varies:
            return Goal(Aim.CHANGE, goal.value * hypercube.sizes(0.01, 3, 0.5))
        alike = sign * np.abs(_measure(so_far, Aim.SIZE)) * hypercube.sizes(0.003, 100, 0.2)
        if goal and goal.aim is Aim.VALUE and last:
            exact = goal.value - _measure(so_far, Aim.VALUE)
            return Goal(Aim.VALUE, np.where(hypercube.uniform() < 0.7, exact, alike) if np.ndim(so_far) > 1 else exact)
        if varies or np.ndim(so_far) < 2:
            if goal and goal.aim is Aim.SIZE:
                alike = np.where(hypercube.uniform() < 0.5, goal.value * hypercube.sizes(0.05, 3, 0.2), alike)
            return Goal(Aim.SIZE, alike)
        # A constant added to something that varies puts its zero among the data, or beyond either end, or sets a scale.
        among = -so_far[0] - (hypercube.uniform() - 0.5) * (so_far[1] - so_far[0])
        if goal and goal.aim is Aim.CHANGE:
            return Goal(Aim.VALUE, among + hypercube.sizes(0.1, 3, 0.5))
        least, greatest, gap = so_far.min(axis=0), so_far.max(axis=0), hypercube.sizes(0.001, 10, 0.4)
        beyond = (greatest - least) * gap - np.where(gap > 0, least, greatest)
        which, shares = hypercube.uniform(), (0.65, 0.9) if sign < 0 else (0.2, 0.45)
        return Goal(Aim.VALUE, np.where(which < shares[0], among, np.where(which < shares[1], beyond, alike)))

    def draw_power(self, base: Node, exponent: Node, goal: Goal | None) -> None:
        if not self.varies(base) and not self.is_open(base):
            self.draw_exponent(exponent, np.log(self.known(base)), goal)
        elif self.varies(exponent) and not self.varies(base):
            self.draw(exponent, None)
            rate = self.hypercube.sizes(0.02, 5, 0.5) / _measure(self.known(exponent), Aim.CHANGE)
            self.draw(base, Goal(Aim.VALUE, np.exp(rate)))
        else:
            if self.is_open(exponent):
                self.draw(exponent, Goal(Aim.SIZE, self.hypercube.sizes(0.15, 8, 0.3)))
            if goal and self.is_scalable(base):
                root = np.abs(goal.value) ** (1 / _measure(self.known(exponent), Aim.VALUE))
                self.draw(base, Goal(Aim.VALUE if goal.aim is Aim.VALUE else Aim.SIZE, root))
            else:
                self.draw(base, None)

    def draw_exponent(self, exponent: Node, logarithm: Value, goal: Goal | None) -> None:
        """For base^exponent, given the logarithm of the base. A constant term in the exponent can meet a goal."""
        if not self.varies(exponent):
            self.draw(exponent, Goal(Aim.VALUE, np.log(np.abs(goal.value)) / logarithm) if goal else None)
            return
        parts = terms(exponent)
        constant = next((part for part in parts if goal and not self.varies(part[1]) and self.is_open(part[1])), None)
        outer, self.rows = self.rows, self.rows if constant else None
        change = Goal(Aim.CHANGE, self.hypercube.sizes(0.05, 5, 0.6) / logarithm)
        if goal and constant:
            rest = [part for part in parts if part is not constant]
            for place, (sign, term) in enumerate(rest):
                self.draw(
                    term, Goal(Aim.CHANGE, sign * change.value * (self.hypercube.sizes(0.03, 3, 0.5) if place else 1))
                )
            so_far = _measure(sum(sign * self.known(term) for sign, term in rest), Aim.VALUE)
            self.draw(constant[1], Goal(Aim.VALUE, constant[0] * (np.log(np.abs(goal.value)) / logarithm - so_far)))
        else:
            self.draw(exponent, change)
        self.rows = self.rows if outer is None else outer

    def draw_function(self, node: Apply, goal: Goal | None) -> None:
        """By what the function's row in the table of operations says of it."""
        operation, operands = operation_of(node), node.operands
        if operation.natural_exponent:
            self.draw_exponent(operation.natural_exponent(*operands), 1.0, goal)
        elif operation.logarithm_base:
            self.draw_logarithm(operands[0], operation.logarithm_base, goal)
        elif operation.degree is not None:
            self.draw_homogeneous(node, goal if operation.degree else None)
        elif math.isfinite(reach := max(map(abs, operation.domain))):
            for operand in operands:
                self.draw(operand, Goal(Aim.SIZE, reach * self.hypercube.sizes(0.05, 1, 0.2)))
        else:
            for operand in operands:
                outer, self.rows = self.rows, None
                self.draw(operand, Goal(Aim.CHANGE, self.telling_change(operand, operation.period)))
                self.rows = outer

    def draw_logarithm(self, operand: Node, base: float, goal: Goal | None) -> None:
        if goal and not self.varies(operand):
            self.draw(operand, Goal(Aim.VALUE, base**goal.value))
        else:
            self.draw(operand, Goal(Aim.SIZE, self.hypercube.sizes(0.01, 100)) if self.is_scalable(operand) else None)

    def draw_homogeneous(self, node: Apply, goal: Goal | None) -> None:
        """A root or a choice among operands hands its goal on. Operands that meet at a corner do so among the data."""
        operation = operation_of(node)
        for condition in node.operands[: operation.conditions]:
            self.draw(condition, None)
        first, *others = node.operands[operation.conditions :]
        if goal and operation.degree and not others:  # One operand's sign is lost in a root or a magnitude.
            goal = Goal(goal.aim, np.abs(goal.value) ** (1 / operation.degree))
        if operation.corner and others:
            if goal and self.is_scalable(first):
                self.draw(first, goal)
            self.draw(operation.corner(*node.operands), None)
        for operand in (first, *others):
            self.draw(operand, goal)

    def telling_change(self, operand: Node, period: float | None) -> Floats:
        """How much a function's operand changes between a pair of points: about 1, or as the spectrum says."""
        hypercube = self.hypercube
        change = hypercube.sizes(0.1, 6, 0.2)
        symbol = next((name for name in names(operand) if name in self.frequencies), None)
        if not (symbol and period):
            return change
        peaks = self.frequencies[symbol]
        frequency = peaks[(hypercube.uniform() ** 2 * len(peaks)).astype(np.intp)]
        turned = frequency * (period / math.tau) * _measure(self.known(Name(symbol)), Aim.CHANGE)
        # A squared sine repeats twice as often as its angle does. A product of two waves shows their sum and
        # difference, so each is half the sum or difference of two peaks.
        other = peaks[(hypercube.uniform() ** 3 * len(peaks)).astype(np.intp)]
        mixed = np.abs(1 + np.where(hypercube.uniform() < 0.5, other, -other) / frequency) / 2
        which = hypercube.uniform()
        share = np.select([which < 0.55, (which < 0.67) | (mixed == 0)], [1.0, 0.5], mixed)
        return np.where(which < 0.85, turned * share, change)


def _measure(values: Value, aim: Aim) -> Value:
    """Of something known at each candidate's rows, or of a constant."""
    if np.ndim(values) < 2:
        return values
    first, second = values[0], values[1]
    if aim is Aim.VALUE:
        return first
    if aim is Aim.SIZE:
        return np.where(np.abs(first) > np.abs(second), first, second)
    # Repeated readings give a pair with nothing between them.
    return np.abs(np.where(first != second, second - first, values[3] - values[2]))


@lru_cache(maxsize=4096)
def _is_scalable(node: Node, unknown: frozenset[str], predictors: frozenset[str]) -> bool:
    """Whether the unknown parameters can give the expression any size at all."""
    if unknown.isdisjoint(names(node)):
        return False
    if not isinstance(node, Apply):
        return True
    operation = operation_of(node)
    scalable = [_is_scalable(operand, unknown, predictors) for operand in node.operands[operation.conditions :]]
    if operation.bounded or operation.degree == 0:
        return False
    if predictors.isdisjoint(names(node)) or node.operation in ("*", "/"):
        return any(scalable)
    if operation.degree:
        return all(scalable)
    if not operation.natural_exponent:
        return False
    *base, exponent = node.operands
    if predictors.isdisjoint(names(exponent)):
        return scalable[0]
    # A constant term in the exponent of a fixed base is a factor in front.
    constants = [term for _, term in terms(exponent) if predictors.isdisjoint(names(term))]
    return not any(map(names, base)) and any(not unknown.isdisjoint(names(term)) for term in constants)
