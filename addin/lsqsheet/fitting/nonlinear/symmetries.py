"""One natural form among the values of θ that draw the very same curve.

The usual symmetries are tried rather than derived: changing signs, exchanging like terms, and turning a phase by half
a cycle. Those that leave the curve unchanged are ranked by what a person would write.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Apply, Name, Node, derivative, evaluate, names, substitute, walk
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search.spectrum import angles

_ABOVE = {"top": "bottom", "max": "min", "upper": "lower"}


def canonical_form(projection: Projection, theta: Floats, box: Box | None) -> Floats:
    separation = projection.separation
    if len(theta) == 1 and theta[0] > 0 and not angles(separation):
        return theta
    for _ in range(4 * len(theta)):
        phases, frequencies = _roles(projection, theta)
        options = np.array([theta, *_moves(separation, theta, phases)])
        if box:
            options = options[((options >= box.lower) & (options <= box.upper)).all(axis=1)]
        rss = projection.rss(options)
        size = np.square(projection.points.weighted(projection.points.y)).sum()
        options = options[np.abs(rss - rss[0]) <= 1e-8 * rss[0] + 1e-13 * math.sqrt(size * rss[0]) + 1e-26 * size]
        if not 1 < len(options) < 50 + 12 * len(theta):  # When almost any change is free, θ is about to be refused.
            break
        linear = [projection.trials(option[None]).linear[0] for option in options]
        ranks = [_rank(separation, *each, phases, frequencies) for each in zip(options, linear, strict=True)]
        if min(ranks) == ranks[0]:
            break
        theta = options[ranks.index(min(ranks))]
    return theta


def _roles(projection: Projection, theta: Floats) -> tuple[dict[int, float], list[float]]:
    """Half a cycle of each parameter that is a phase, and for each parameter whether it is a period (-1) or not (1)."""
    separation, columns = projection.separation, projection.points.columns
    middle = {symbol: column[len(column) // 2] for symbol, column in columns.items()}
    values = dict(zip(separation.nonlinear, theta, strict=True)) | middle
    phases, directions = {}, [1.0] * len(theta)
    for angle, period in angles(separation).items():
        for place, name in enumerate(separation.nonlinear):
            slope = derivative(angle, name)
            if name in names(slope):
                directions[place] = -1.0
            elif columns.keys().isdisjoint(names(slope)) and (rate := abs(float(evaluate(slope, values)))):
                phases[place] = period / 2 / rate
    return phases, directions


def _moves(separation: Separation, theta: Floats, phases: dict[int, float]) -> Iterator[Floats]:
    def turned(values: Floats, places: tuple[int, ...]) -> Iterator[Floats]:
        """As it is, and with each phase among `places` brought to the nearest two half cycles."""
        yield values
        for place in places:
            if half := phases.get(place):
                for turn in (0, 1):
                    moved = values.copy()
                    moved[place] = math.remainder(values[place] + turn * half, 2 * half)
                    yield moved

    places = range(len(theta))
    yield from turned(theta, tuple(places))
    for size in (1, 2, 3) if len(theta) <= 8 else (1, 2):
        for flipped in combinations(places, size):
            moved = theta.copy()
            moved[list(flipped)] *= -1
            yield from turned(moved, flipped)
    for exchange in exchanges(separation):
        yield theta[list(exchange)]


@lru_cache(maxsize=256)
def exchanges(separation: Separation) -> list[tuple[int, ...]]:
    """Reorderings of θ that swap two parameters, or all those of two parts of the formula that have the same shape."""
    places = {name: place for place, name in enumerate(separation.nonlinear)}
    shapes: dict[Node, set[tuple[int, ...]]] = {}
    for part in separation.parts:
        for node in walk(part):
            if own := [name for name in names(node) if name in places]:
                shape = substitute(node, {name: Name(str(order)) for order, name in enumerate(own)})
                shapes.setdefault(shape, set()).add(tuple(places[name] for name in own))
    exchanges = set()
    for groups in shapes.values():
        for one, other in combinations(sorted(groups), 2):
            order = list(places.values())
            for first, second in zip(one, other, strict=True):
                order[first], order[second] = second, first
            if len(set(order)) == len(order):
                exchanges.add(tuple(order))
    return sorted(exchanges)


@lru_cache(maxsize=256)
def _priority(separation: Separation) -> list[int]:
    """Like terms are ordered by their positions (the m of x - m), else by their parameters as these meet x."""
    nodes = [node for part in separation.parts for node in walk(part)]
    last = {node.name: place for place, node in enumerate(nodes) if isinstance(node, Name)}
    subtracted = {node.operands[1] for node in nodes if isinstance(node, Apply) and node.operation == "-"}
    keys = [(Name(name) not in subtracted, last[name]) for name in separation.nonlinear]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _rank(
    separation: Separation, theta: Floats, linear: Floats, phases: dict[int, float], directions: list[float]
) -> tuple[float, ...]:
    """Top above bottom, then positive rates and widths, positive amplitudes, small phases, and ascending order."""
    values = dict(zip(map(str.lower, (*separation.linear, *separation.nonlinear)), (*linear, *theta), strict=True))
    inverted = sum(values.get(top, math.inf) < values.get(bottom, -math.inf) for top, bottom in _ABOVE.items())
    others = [place for place in _priority(separation) if place not in phases]
    return (
        inverted,
        sum(theta[place] < 0 for place in others),
        int((linear < 0).sum()),
        round(sum(abs(theta[place]) / half for place, half in phases.items()), 9),
        *(directions[place] * abs(theta[place]) for place in others),
        *(theta[place] < 0 for place in others),
    )
