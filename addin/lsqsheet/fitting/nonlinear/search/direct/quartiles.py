"""A direct estimate for a step or a peak with a place and a steepness, as one would read them off a graph.

Such a curve is a fixed function of a line in x, as in k*(x - m), or of a power of x, as in (x/c)^k. Call that part its
argument. The data show where y has gone a quarter and three quarters of its way, and the formula shows what the
argument must be there. Two values of the argument give k, and then either gives the other parameter. For a peak, the
area so far is the step. A hyperbola, such as x/(K + x), is a step in the logarithm of x with only a place to find.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import (
    ONE,
    Apply,
    Name,
    Node,
    Number,
    Program,
    derivative,
    evaluate,
    names,
    replaced,
    solved_for,
    walk,
)
from lsqsheet.expression.nodes import divide, multiply, power, subtract
from lsqsheet.expression.operations import logarithm
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.search.shapes import is_a_lone_peak, is_a_step
from lsqsheet.fitting.nonlinear.symmetries import has_symmetries
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.qr import triangle_of

_QUARTILES = np.array([0.25, 0.75])
_WHOLE_CURVE = np.linspace(-40, 40, 801)  # Values of the argument, or of its logarithm, from one plateau to the other.
_MADE_UP, _EXACT = 1.3, 1e-12  # A θ, and the share of a curve that is only rounding.
_LOW_X, _HIGH_X, _ARGUMENT = Name("low x"), Name("high x"), Name("the argument")  # No parameter can be so named.


class _Reading(NamedTuple):
    is_peak: bool
    programs: dict[str, Program]  # For the steepness from the x at the quartiles, and then for the place.


def quartile_estimate(separation: Separation, points: Points) -> Floats | None:
    """θ, from points in order of x. None if the model is not of that kind, or the data do not look it."""
    if len(points.columns) > 1 or not (reading := _reading(separation, *points.columns)):
        return None
    (x,), y = points.columns.values(), points.y
    if reading.is_peak:
        low, high = _crossings(*_area_so_far(x, y))
    else:
        low, high = _crossings(x if y.dot(np.arange(len(y)) - (len(y) - 1) / 2) > 0 else x[::-1], y)
        if len(separation.linear) == 1 and y.sum() < 0:  # The step's only multiplier is negative.
            low, high = high, low
    values = {_LOW_X.name: low, _HIGH_X.name: high}
    for name, program in reading.programs.items():
        (values[name],) = program(values)
    theta = [values[name] for name in separation.nonlinear]
    return np.array(theta) if math.isfinite(sum(theta)) else None


def _crossings(x: Floats, y: Floats) -> list[float]:
    """The x at the quartiles of a y that rises. Sorting it smooths out the noise, and keeps the place of the step."""
    heights = np.sort(y)
    return list(np.interp(heights[0] + (heights[-1] - heights[0]) * _QUARTILES, heights, x).tolist())


def _area_so_far(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    area = np.add.accumulate((y[1:] + y[:-1]) * (x[1:] - x[:-1]))
    return x, np.concatenate([[0.0], area * np.sign(area[-1:])])


@lru_cache(maxsize=256)
def _reading(separation: Separation, symbol: str) -> _Reading | None:
    """None too if the curve has a mirror image, which is a rival: one that could be turned round and is lopsided."""
    if len(separation.nonlinear) == 1:
        return _of_a_hyperbola(separation, symbol)
    needed, is_peak = {*separation.nonlinear, symbol}, is_a_lone_peak(separation)
    varying = [part for part in separation.parts if names(part)]
    if len(separation.nonlinear) != 2 or any(set(names(part)) != needed for part in varying):
        return None
    if not (is_peak or is_a_step(separation)):
        return None
    if (is_peak or len(separation.linear) > 1) and not has_symmetries(separation):
        return None
    argument = [node for node in walk(varying[-1]) if set(names(node)) == needed][-1]
    shapes = [replaced(part, argument, _ARGUMENT) for part in varying]
    if any(names(shape) != names(_ARGUMENT) for shape in shapes):
        return None

    def at_quartiles(arguments: Floats) -> list[Number]:
        heights = evaluate(shapes[-1], {_ARGUMENT.name: arguments})
        if is_peak:
            return list(map(Number, _crossings(*_area_so_far(arguments, heights))))
        return list(map(Number, _crossings(arguments if heights[-1] > heights[0] else arguments[::-1], heights)))

    match argument, names(slope := derivative(argument, symbol)):
        case Apply("^", (base, Name(steepness))), _ if steepness not in names(base):
            low, high = at_quartiles(np.exp(_WHOLE_CURVE))
            of_steepness: Node | None = divide(logarithm(divide(high, low)), logarithm(divide(_HIGH_X, _LOW_X)))
            placed, value = base, power(low, divide(ONE, Name(steepness)))
        case _, [steepness] if steepness != symbol:
            low, high = at_quartiles(_WHOLE_CURVE)
            of_steepness = solved_for(slope, steepness, divide(subtract(high, low), subtract(_HIGH_X, _LOW_X)))
            placed, value = argument, low
        case _:
            return None
    (place,) = set(separation.nonlinear) - {steepness}
    of_place = solved_for(replaced(placed, Name(symbol), _LOW_X), place, value)
    if not (of_steepness and of_place):
        return None
    return _Reading(is_peak, {steepness: Program([of_steepness]), place: Program([of_place])})


def _of_a_hyperbola(separation: Separation, symbol: str) -> _Reading | None:
    """None unless each part is a constant plus a multiple of x/(θ + x), on made-up numbers. That is half-way at θ."""
    (name,), x = separation.nonlinear, np.geomspace(0.1, 10, 9)
    design = np.array([np.ones(len(x)), x / (_MADE_UP + x)])
    for part in separation.values({symbol: x, name: _MADE_UP}):
        heights = part + 0 * x
        if not abs(triangle_of(np.vstack([design, heights]))[-1, -1]) <= _EXACT * np.abs(heights).max():
            return None
    return _Reading(False, {name: Program([power(multiply(_LOW_X, _HIGH_X), Number(0.5))])})
