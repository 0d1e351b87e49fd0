"""Plausible values of θ, read off the formula and the data, whatever their units.

A parameter matters only where it gives its part of the formula a telling size: an exponent that changes by about 1
between two of the data's points, a term as large as the one it is added to, a difference that is zero at one of the
points. So each candidate picks its own pair of points, a goal is handed down the formula's tree, and each operation is
undone on the way until a parameter can meet it.

In EXP(-k*(x - m)), say, the exponent is to change by 2 between the pair. The sum x - m comes first, and puts m near the
pair. That fixes how much the sum changes, and k makes up the rest.
"""

import math

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Apply, Name, Node, Value, evaluate, names, operation_of, terms
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.search import priors, spectrum
from lsqsheet.fitting.nonlinear.search.dimensions import unit_powers
from lsqsheet.fitting.nonlinear.search.goals import (
    Aim,
    Goal,
    factors_in_turn,
    is_negated,
    is_scalable,
    measure,
    terms_in_turn,
)
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.points import Points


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
        self.predictors = frozenset(points.columns)
        self.blend = spectrum.WITH_OTHERS if frequencies and spectrum.count_waves(separation) > 1 else spectrum.ALONE

    def candidates(self) -> Floats:
        for basis in self.separation.bases:
            self.rows = None
            self.draw(basis, None)
        if self.is_open(self.separation.offset):
            self.rows = None
            y = self.points.y[self.pair()[0]]
            if self.separation.linear:  # Other terms account for some of y.
                y = y * self.hypercube.sizes(priors.SHARE_OF_Y)
            self.draw(self.separation.offset, Goal(Aim.VALUE, y))
        return np.array([self.values[name] for name in self.separation.nonlinear]).T

    def pair(self) -> np.ndarray:
        """Each candidate's two rows, anything from neighbours to far apart, then the first and last rows."""
        if self.rows is None:
            n, hypercube = len(self.points), self.hypercube
            choices = np.arange(n) if self.interest is None else self.interest
            self.rows = rows = np.empty((4, hypercube.count), dtype=np.intp)
            rows[0] = choices[hypercube.indexes(len(choices))]
            apart = hypercube.steps(n / 2)
            rows[1] = np.where((onward := rows[0] + apart) < n, onward, np.abs(rows[0] - apart) % n)
            rows[2], rows[3] = 0, n - 1
        return self.rows

    def known(self, node: Node) -> Value:
        """A drawn part's values: for each candidate, and at each of its rows if x is in it."""
        if not self.varies(node):
            return evaluate(node, self.values)
        rows = self.pair()
        return evaluate(node, self.values | {symbol: column[rows] for symbol, column in self.points.columns.items()})

    def varies(self, node: Node) -> bool:
        return not self.predictors.isdisjoint(names(node))

    def is_open(self, node: Node) -> bool:
        return not self.unknown.isdisjoint(names(node))

    def is_scalable(self, node: Node) -> bool:
        return is_scalable(node, self.unknown, self.predictors)

    def by_units(self, name: str, multiples: Floats) -> Floats:
        """Multiples of what the parameter's units come to for the usual x and y, or just what they do at some point."""
        powers = unit_powers(self.separation, tuple(self.points.columns))[self.separation.nonlinear.index(name)]
        if np.abs(powers).max() < 1e-9:
            return multiples
        columns = np.abs([*self.points.columns.values(), self.points.y]).T
        rows = self.hypercube.indexes(len(columns))
        at_a_point = np.prod(columns[rows] ** powers, axis=1) * self.hypercube.sizes(priors.JUST_OFF)
        usual = np.prod(columns.mean(axis=0) ** powers)
        return np.asarray(np.where(self.hypercube.uniform() < priors.UNITS_AT_A_POINT, at_a_point, usual * multiples))

    def settle(self, name: str, value: Value) -> None:
        kept = self.kept.get(name)
        self.values[name] = value if kept is None else np.where(np.isnan(kept), value, kept)
        self.unknown -= {name}

    def draw(self, node: Node, goal: Goal | None) -> None:
        """Give values to the parameters in `node` that have none yet, so that it meets the goal if it can."""
        if not self.is_open(node):
            return
        if isinstance(node, Name):
            self.settle(
                node.name, goal.value if goal else self.by_units(node.name, self.hypercube.sizes(priors.NEAR_UNITS))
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
        """One factor makes up whatever the others leave."""
        others, last = factors_in_turn(node, self.unknown if goal else frozenset(), self.predictors)
        for _, factor in others:
            self.draw(factor, None)
        if goal and last:
            rest: Value = 1.0
            for exponent, factor in others:
                rest = rest * self.known(factor) if exponent > 0 else np.divide(rest, self.known(factor))
            aim = goal.aim if last[0] > 0 or goal.aim is Aim.VALUE else Aim.SIZE
            wanted = np.divide(goal.value, measure(rest, goal.aim))
            self.draw(last[1], Goal(aim, wanted if last[0] > 0 else 1 / wanted))

    def draw_sum(self, node: Node, goal: Goal | None) -> None:
        parts = terms_in_turn(node, self.unknown, self.predictors)
        so_far: Value = None
        for place, (sign, term) in enumerate(parts):
            if self.is_scalable(term):
                wanted = self.term_goal(self.varies(term), sign, so_far, goal, place == len(parts) - 1)
                self.draw(term, wanted and Goal(wanted.aim, sign * wanted.value))
            else:
                self.draw(term, None)
            if any(self.is_scalable(later) for _, later in parts[place + 1 :]):
                so_far = sign * self.known(term) if so_far is None else so_far + sign * self.known(term)

    def term_goal(self, varies: bool, sign: int, so_far: Value, goal: Goal | None, last: bool) -> Goal | None:
        """What a term should do, given the sum `so_far` of those before it and the `goal` of the whole sum."""
        hypercube = self.hypercube
        if so_far is None:
            if goal is None or goal.aim is Aim.CHANGE:
                return goal
            return Goal(Aim.SIZE, sign * goal.value * hypercube.sizes(priors.SHARE_OF_SUM))
        if goal and goal.aim is Aim.CHANGE and varies:
            return Goal(Aim.CHANGE, goal.value * hypercube.sizes(priors.FURTHER_CHANGE))
        alike = sign * np.abs(measure(so_far, Aim.SIZE)) * hypercube.sizes(priors.BESIDE_A_TERM)
        if goal and goal.aim is Aim.VALUE and last:
            exact = goal.value - measure(so_far, Aim.VALUE)
            return Goal(
                Aim.VALUE,
                np.where(hypercube.uniform() < priors.MAKES_UP_THE_SUM, exact, alike) if np.ndim(so_far) > 1 else exact,
            )
        if varies or np.ndim(so_far) < 2:
            if goal and goal.aim is Aim.SIZE:
                alike = np.where(
                    hypercube.uniform() < priors.SIZED_BY_THE_SUM,
                    goal.value * hypercube.sizes(priors.SHARE_OF_SUM),
                    alike,
                )
            return Goal(Aim.SIZE, alike)
        return Goal(Aim.VALUE, self.shift(so_far, sign, alike, goal))

    def shift(self, so_far: Floats, sign: int, alike: Value, goal: Goal | None) -> Value:
        """A constant added to something that varies puts its zero among the data or beyond them, or sets a scale."""
        hypercube = self.hypercube
        among = -so_far[0] - (hypercube.uniform() - 0.5) * (so_far[1] - so_far[0])
        if goal and goal.aim is Aim.CHANGE:
            return among + hypercube.sizes(priors.PHASE)
        least, greatest, gap = (
            np.minimum.reduce(so_far),
            np.maximum.reduce(so_far),
            hypercube.sizes(priors.BEYOND_THE_DATA),
        )
        beyond = (greatest - least) * gap - np.where(gap > 0, least, greatest)
        which, shares = hypercube.uniform(), priors.SUBTRACTED if sign < 0 else priors.ADDED
        return np.where(which < shares.among, among, np.where(which < shares.among + shares.beyond, beyond, alike))

    def draw_power(self, base: Node, exponent: Node, goal: Goal | None) -> None:
        if not self.varies(base) and not self.is_open(base):
            self.draw_exponent(exponent, np.log(self.known(base)), goal)
        elif self.varies(exponent) and not self.varies(base):
            self.draw(exponent, None)
            rate = self.hypercube.sizes(priors.EXPONENT_CHANGE) / measure(self.known(exponent), Aim.CHANGE)
            self.draw(base, Goal(Aim.VALUE, np.exp(rate)))
        else:
            if self.is_open(exponent):
                self.draw(exponent, Goal(Aim.SIZE, self.hypercube.sizes(priors.POWER)))
            if goal and self.is_scalable(base):
                root = np.abs(goal.value) ** np.divide(1, measure(self.known(exponent), Aim.VALUE))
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
        sizes = priors.AFTER_A_MINUS if is_negated(exponent) else priors.EXPONENT_CHANGE
        change = Goal(Aim.CHANGE, self.hypercube.sizes(sizes) / logarithm)
        if goal and constant:
            rest = [part for part in parts if part is not constant]
            for place, (sign, term) in enumerate(rest):
                self.draw(
                    term,
                    Goal(
                        Aim.CHANGE, sign * change.value * (self.hypercube.sizes(priors.FURTHER_CHANGE) if place else 1)
                    ),
                )
            so_far = measure(sum(sign * self.known(term) for sign, term in rest), Aim.VALUE)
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
                self.draw(operand, Goal(Aim.SIZE, reach * self.hypercube.sizes(priors.SHARE_OF_DOMAIN)))
        else:
            for operand in operands:
                outer, self.rows = self.rows, None
                change, blend = self.telling_change(operand, operation.period), self.blend
                self.blend = spectrum.WITHIN_ANOTHER if operation.period else blend
                self.draw(operand, Goal(Aim.CHANGE, change))
                self.rows, self.blend = outer, blend

    def draw_logarithm(self, operand: Node, base: float, goal: Goal | None) -> None:
        if goal and not self.varies(operand):
            self.draw(operand, Goal(Aim.VALUE, base**goal.value))
        else:
            self.draw(
                operand,
                Goal(Aim.SIZE, self.hypercube.sizes(priors.IN_A_LOGARITHM)) if self.is_scalable(operand) else None,
            )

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
        change = hypercube.sizes(priors.OPERAND_CHANGE)
        symbol = next((name for name in names(operand) if name in self.frequencies), None)
        if not (symbol and period):
            return change
        frequency = spectrum.drawn_frequencies(self.frequencies[symbol], self.blend, hypercube)
        turned = frequency * (period / math.tau) * measure(self.known(Name(symbol)), Aim.CHANGE)
        return np.where(hypercube.uniform() < priors.FROM_THE_SPECTRUM, turned, change)
