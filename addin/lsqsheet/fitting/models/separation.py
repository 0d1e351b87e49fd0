"""A model split into the parameters that enter linearly and the rest.

    f = offset(θ) + c₁·basis₁(θ) + c₂·basis₂(θ) + …

For any θ the best c is a linear fit, so only θ has to be searched for.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache

from lsqsheet.expression import (
    ZERO,
    Name,
    Node,
    Number,
    Program,
    corners,
    derivative,
    names,
    simplified,
    substitute,
    terms,
    walk,
)
from lsqsheet.expression.factoring import regrouped


@dataclass(frozen=True, eq=False)
class Separation:
    linear: tuple[str, ...]
    nonlinear: tuple[str, ...]
    bases: tuple[Node, ...]
    offset: Node

    @property
    def parts(self) -> tuple[Node, ...]:
        return *self.bases, self.offset

    @cached_property
    def has_offset(self) -> bool:
        return self.offset != ZERO

    @cached_property
    def rescaled(self) -> "Separation":
        """The model with a linear parameter of its own in front of the offset."""
        return Separation((*self.linear, ""), self.nonlinear, self.parts, ZERO)

    @cached_property
    def values(self) -> Program:
        return Program(self.parts)

    @cached_property
    def slopes(self) -> list[tuple[int, int, Node]]:
        """Each derivative of a basis or the offset that is not zero: of which, by which θ, and the expression."""
        places = [
            (owner, place)
            for owner, part in enumerate(self.parts)
            for place, name in enumerate(self.nonlinear)
            if name in names(part)
        ]
        slopes = [derivative(self.parts[owner], self.nonlinear[place]) for owner, place in places]
        slopes = regrouped(slopes, {node for part in self.parts for node in walk(part)}, self.nonlinear)
        return [(owner, place, slope) for (owner, place), slope in zip(places, slopes, strict=True)]

    @cached_property
    def values_and_slopes(self) -> Program:
        return Program([*self.parts, *(slope for _, _, slope in self.slopes)])

    @cached_property
    def intercept(self) -> int | None:
        """The place of the basis that is a constant."""
        return next((place for place, basis in enumerate(self.bases) if not names(basis)), None)

    @cached_property
    def constant_terms(self) -> list[tuple[int, float]]:
        """The place of each basis that is a number plus something else, as 1 - EXP(-k*x) is, and the number's size."""
        return [
            (place, abs(term.value))
            for place, basis in enumerate(self.bases)
            for _, term in terms(basis)
            if isinstance(term, Number) and names(basis)
        ]

    @cached_property
    def plain_predictors(self) -> frozenset[str]:
        return frozenset(basis.name for basis in self.bases if isinstance(basis, Name))


@lru_cache(maxsize=256)
def separate(expression: Node, parameters: tuple[str, ...], searched: Collection[str] = ()) -> Separation:
    """Take as many parameters as can be linear together, other than those to be `searched` for regardless."""
    bases = {name: derivative(expression, name) for name in parameters}
    # A parameter that places a jump has no derivative to show that it is there.
    nonlinear = {*searched, *(name for corner in corners(expression) for name in names(corner))}
    possible = [name for name in parameters if name not in names(bases[name]) and name not in nonlinear]

    def starting_with(first: int) -> Separation:
        chosen: set[str] = set()
        for name in possible[first:] + possible[:first]:
            if chosen.isdisjoint(names(bases[name])) and not any(name in names(bases[other]) for other in chosen):
                chosen.add(name)
        linear = tuple(name for name in parameters if name in chosen)
        nonlinear = tuple(name for name in parameters if name not in chosen)
        offset = simplified(substitute(expression, dict.fromkeys(linear, ZERO)))
        return Separation(linear, nonlinear, tuple(bases[name] for name in linear), offset)

    best = starting_with(0)
    if len(best.linear) == len(possible):
        return best
    # Without an offset, nothing that is searched for depends on the scale of y.
    choices = map(starting_with, range(len(possible)))
    return max(choices, key=lambda choice: (len(choice.linear), not choice.has_offset))
