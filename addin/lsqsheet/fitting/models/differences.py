"""Bounds on one parameter against another. `ka > ke` is kept as the bounds (0, inf) under the name "ka - ke".

A solver knows only of bounds on single parameters. So ka is rewritten as ke + gap, and the gap is bounded instead.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lsqsheet.errors import LsqError
from lsqsheet.expression import Apply, Name, Node, substitute
from lsqsheet.fitting.solution import Bounds, Solution

OPEN = (-math.inf, math.inf)


class Difference(NamedTuple):
    """lower <= greater - lesser <= upper."""

    greater: str
    lesser: str
    lower: float
    upper: float

    def holds(self, values: Mapping[str, float]) -> bool:
        one, other = values[self.greater], values[self.lesser]
        rounding = math.ulp(one) + math.ulp(other)
        return self.lower - rounding <= one - other <= self.upper + rounding

    def seen_from(self, name: str) -> tuple[str, float, float]:
        """The other parameter, and how far above this one it may lie."""
        if name == self.lesser:
            return self.greater, self.lower, self.upper
        return self.lesser, -self.upper, -self.lower


def differences(bounds: Bounds, parameters: Sequence[str]) -> list[Difference]:
    return [
        Difference(greater, lesser, *ends)
        for name, ends in bounds.items()
        if name not in parameters
        for greater in parameters
        if (lesser := name.removeprefix(f"{greater} - ")) != name and lesser in parameters
    ]


def narrowed(one: tuple[float, float], other: tuple[float, float]) -> tuple[float, float]:
    return max(one[0], other[0]), min(one[1], other[1])


def split_bounds(
    bounds: Bounds, parameters: Sequence[str], held: Mapping[str, float]
) -> tuple[Bounds, list[Difference]]:
    """The bounds on single parameters, and the differences of free ones. Against a held value, a bound is single."""
    single = {name: ends for name, ends in bounds.items() if name in parameters}
    between_free = []
    for difference in differences(bounds, parameters):
        pair = difference.greater, difference.lesser
        anchor = next((name for name in pair if name in held), None)
        if anchor is None:
            between_free.append(difference)
            continue
        other, lower, upper = difference.seen_from(anchor)
        ends = single[other] = narrowed(single.get(other, OPEN), (held[anchor] + lower, held[anchor] + upper))
        if not (difference.holds(held) if other in held else ends[0] < ends[1]):
            raise LsqError(f"The fixed value of {anchor} breaks its bounds against {other}; change one or the other.")
    return single, between_free


@dataclass(frozen=True)
class Gaps:
    """A change of variables, in which each follower's name stands for how far it lies above its leader."""

    leaders: dict[str, str]  # By follower. A leader that follows another comes first.
    bounds: Bounds  # In the new variables. A follower's own bounds cannot be kept.

    def rewritten(self, expression: Node) -> Node:
        meanings: dict[str, Node] = {}
        for follower, leader in self.leaders.items():
            meanings[follower] = Apply("+", (meanings.get(leader, Name(leader)), Name(follower)))
        return substitute(expression, meanings)

    def of(self, values: Mapping[str, float]) -> dict[str, float]:
        return {
            name: value - values[self.leaders[name]] if name in self.leaders else value
            for name, value in values.items()
            if self.leaders.get(name, name) in values
        }

    def undone(self, solution: Solution) -> Solution:
        estimates, notes = solution.estimates.copy(), solution.notes
        rows = dict(zip(solution.free, map(np.array, solution.factor), strict=True))
        for follower, leader in self.leaders.items():
            estimates[follower] += estimates[leader]
            if leader in rows:
                if follower not in rows:
                    notes += (f"{follower} is at its bound against {leader}, so the two move as one.",)
                rows[follower] = rows[leader] + rows.get(follower, 0)
        factor = [row.tolist() for row in rows.values()]
        return solution._replace(estimates=estimates, free=tuple(rows), factor=factor, notes=notes)


def gaps_for(single: Bounds, between: Sequence[Difference]) -> Gaps:
    """Each group of linked parameters is measured from one of them: if possible, one with bounds of its own."""
    linked = [*(each.lesser for each in between), *(each.greater for each in between)]
    leaders: dict[str, str] = {}
    bounds, reached = single.copy(), set()
    for first in sorted(linked, key=lambda name: name not in single):
        group = [] if first in reached else [first]
        reached.add(first)
        for leader in group:  # It grows as followers are found.
            for difference in (each for each in between if leader in (each.greater, each.lesser)):
                follower, lower, upper = difference.seen_from(leader)
                if follower not in reached:
                    reached.add(follower)
                    group.append(follower)
                    leaders[follower], bounds[follower] = leader, OPEN
                if leaders.get(follower) == leader:
                    bounds[follower] = narrowed(bounds[follower], (lower, upper))
                    if bounds[follower][0] >= bounds[follower][1]:
                        raise LsqError(f"The bounds of {follower} against {leader} leave it no room; take one out.")
    return Gaps(leaders, bounds)
