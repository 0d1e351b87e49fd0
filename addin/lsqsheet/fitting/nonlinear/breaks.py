"""A model rewritten so that the x at which each corner or jump lies is a parameter of its own: a break.

In MAX(x - k, 0) that is k already. In MIN(a + b*x, c) it is not, so c is replaced by a + b*ξ, where ξ is the break.
ξ takes over the name and the place of the parameter that it replaces.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import (
    Name,
    Node,
    corners,
    derivative,
    evaluate,
    factors,
    names,
    simplified,
    solved_for,
    substitute,
    terms,
)
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.points import Points


@dataclass(frozen=True)
class Break:
    place: int  # In θ.
    corner: Node  # In the original parameters.
    symbol: str  # Of its predictor.


@dataclass(frozen=True, eq=False)
class InBreaks:
    """`meanings` gives each replaced parameter in terms of the new ones."""

    separation: Separation
    breaks: tuple[Break, ...]
    meanings: dict[str, Node]

    def rewritten(self, theta: Floats, points: Points) -> Floats:
        values, moved = dict(zip(self.separation.nonlinear, theta, strict=True)), theta.copy()
        for each in self.breaks:
            if self.separation.nonlinear[each.place] in self.meanings:
                moved[each.place] = _zero_of(each.corner, values, each.symbol, np.unique(points.columns[each.symbol]))
        return moved

    def original(self, theta: Floats) -> Floats:
        values = dict(zip(self.separation.nonlinear, theta, strict=True))
        return np.array([evaluate(self.meanings.get(name, Name(name)), values) for name in values])


@lru_cache(maxsize=256)
def movable_corners(separation: Separation) -> tuple[Node, ...]:
    """Those that a parameter can move."""
    found = (corner for part in separation.parts for corner in corners(part))
    return tuple({corner: None for corner in found if not set(separation.nonlinear).isdisjoint(names(corner))})


@lru_cache(maxsize=256)
def lone_break(separation: Separation) -> str | None:
    """The predictor, if all of θ is the k of one corner at x - k."""
    match separation.nonlinear, movable_corners(separation):
        case [name], [first, *others] if len(names(first)) == 2:
            (symbol,) = set(names(first)) - {name}
            is_plain = all(_is_plain(_varying_factor(corner, symbol), symbol, name) for corner in (first, *others))
            return symbol if is_plain else None
    return None


def in_breaks(separation: Separation, points: Points, theta: Floats, bounded: frozenset[str]) -> InBreaks:
    """For the corners that lie in one predictor and, at this θ, in at most one place, as ABS(SIN(w*x))'s do not."""
    values = dict(zip(separation.nonlinear, theta, strict=True))
    single = []
    for corner in movable_corners(separation):
        symbols = [name for name in names(corner) if name in points.columns]
        if len(symbols) != 1:
            continue
        if _is_straight(corner, symbols[0]) or len(gaps_crossed(corner, values, symbols[0], points)) <= 1:
            single.append((corner, symbols[0]))
    return _in_breaks(separation, tuple(single), bounded)


@lru_cache(maxsize=256)
def _is_straight(corner: Node, symbol: str) -> bool:
    return symbol not in names(derivative(corner, symbol)) and not corners(corner)


def gaps_crossed(corner: Node, values: dict[str, float], symbol: str, points: Points) -> list[tuple[float, float]]:
    """The neighbouring x between which the corner changes sign."""
    x = np.unique(points.columns[symbol])
    above = evaluate(corner, values | {symbol: x}) > 0
    return [(float(x[row]), float(x[row + 1])) for row in np.flatnonzero(above[1:] != above[:-1])]


def _zero_of(corner: Node, values: dict[str, float], symbol: str, x: Floats) -> float:
    """Interpolated, or else the nearer end of the data."""
    heights = np.nan_to_num(evaluate(corner, values | {symbol: x}))
    for row in np.flatnonzero((heights[1:] > 0) != (heights[:-1] > 0)):
        return float(x[row] + (x[row + 1] - x[row]) * heights[row] / (heights[row] - heights[row + 1]))
    return float(x[0] if abs(heights[0]) < abs(heights[-1]) else x[-1])


@lru_cache(maxsize=256)
def _in_breaks(separation: Separation, single: tuple[tuple[Node, str], ...], bounded: frozenset[str]) -> InBreaks:
    breaks: list[Break] = []
    meanings: dict[str, Node] = {}
    # Plain ones first, so that their parameters are not taken for others.
    for corner, symbol in sorted(single, key=lambda pair: len(names(_varying_factor(*pair)))):
        current = _varying_factor(substitute(corner, meanings), symbol)
        taken = {separation.nonlinear[each.place] for each in breaks}
        for name in reversed([name for name in names(current) if name != symbol and name not in taken]):
            if not _is_plain(current, symbol, name):
                solved = None if name in bounded else solved_for(current, name)
                if solved is None or symbol not in names(solved):
                    continue
                root = {name: substitute(solved, {symbol: Name(name)})}
                meanings = {other: substitute(meaning, root) for other, meaning in meanings.items()} | root
            breaks.append(Break(separation.nonlinear.index(name), corner, symbol))
            break
    if meanings:
        *bases, offset = (substitute(part, meanings) for part in separation.parts)
        separation = Separation(separation.linear, separation.nonlinear, tuple(bases), offset)
    return InBreaks(separation, tuple(breaks), meanings)


def _varying_factor(corner: Node, symbol: str) -> Node:
    """(x - k)/w is zero where x - k is."""
    corner = simplified(corner)
    varying = [factor for _, factor in factors(corner) if symbol in names(factor)]
    return varying[0] if len(varying) == 1 else corner


def _is_plain(corner: Node, symbol: str, name: str) -> bool:
    """x - k or k - x."""
    x, k = Name(symbol), Name(name)
    return len(parts := terms(corner)) == 2 and set(parts) in ({(1, x), (-1, k)}, {(-1, x), (1, k)})
