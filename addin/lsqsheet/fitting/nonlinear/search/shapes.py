"""What a formula alone shows of where its rival valleys can lie."""

from functools import lru_cache
from itertools import cycle

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Apply, Name, Node, Value, names, substitute, walk
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.symmetries import can_exchange

_MADE_UP, _EVERYWHERE = (1.3, 0.7, 1.6), np.sinh(np.linspace(-40, 40, 401))  # θ and x at which to see a model's shape.
_LEVEL = 20.0  # A part that stays below this for all those x has levelled off. Even a logarithm does not.
_NOTHING = 1e-9  # Of a peak's height.


@lru_cache(maxsize=256)
def signs_that_matter(separation: Separation) -> tuple[int, ...] | None:
    """If a change of sign can mirror the curve, the places of those θ. A position, the m of x - m, does not count.

    That is so when several θ meet x in one place only, as in EXP(-k*(x - m)) but not in EXP(-k*x)*x^b.
    """
    meetings = _meetings(separation)
    if len(meetings) != 1 or len(separation.nonlinear) == 1:
        return None
    positions = names(meetings[0]) if meetings[0].operation == "-" else ()
    return tuple(place for place, name in enumerate(separation.nonlinear) if name not in positions)


@lru_cache(maxsize=256)
@np.errstate(all="ignore")
def is_a_step(separation: Separation) -> bool:
    """Whether each part only rises or only falls, between two levels."""
    for heights in _outlines(separation):
        rises = np.diff(heights)
        if not (len(heights) and np.abs(heights).max() < _LEVEL and (all(rises >= 0) or all(rises <= 0))):
            return False
    return True


@lru_cache(maxsize=256)
@np.errstate(all="ignore")
def is_a_lone_peak(separation: Separation) -> bool:
    """Whether the model is one multiple of a curve that rises from nothing and falls back to it."""
    heights = _outlines(separation)[0]
    if len(separation.linear) != 1 or separation.has_offset or len(heights) < len(_EVERYWHERE):
        return False
    rises, top = np.diff(heights), int(heights.argmax())
    return (
        all(rises[:top] >= 0)
        and all(rises[top:] <= 0)
        and bool(np.abs(heights[[0, -1]]).max() < _NOTHING * heights[top])
    )


def _outlines(separation: Separation) -> list[Floats]:
    """Each part, wherever it has a value."""
    values: dict[str, Value] = {name: _EVERYWHERE for part in separation.parts for name in names(part)}
    values |= dict(zip(separation.nonlinear, cycle(_MADE_UP)))
    return [part[~np.isnan(part)] for part in map(np.atleast_1d, separation.values(values))]


@lru_cache(maxsize=256)
def has_near_twins(separation: Separation) -> bool:
    """Whether two θ meet x alike, as in x/t and x/s, yet cannot change places. Each order then has its valleys."""
    anonymous = dict.fromkeys(separation.nonlinear, Name(""))
    shapes = [substitute(meeting, anonymous) for meeting in _meetings(separation)]
    return len(set(shapes)) < len(shapes) and not can_exchange(separation)


def _meetings(separation: Separation) -> list[Apply]:
    """The smallest parts of the formula that have both a θ and a predictor in them."""

    def has_both(node: Node) -> bool:
        return len({name in separation.nonlinear for name in names(node)}) == 2

    nodes = {node for part in separation.parts for node in walk(part) if isinstance(node, Apply)}
    return [node for node in nodes if has_both(node) and not any(map(has_both, node.operands))]
