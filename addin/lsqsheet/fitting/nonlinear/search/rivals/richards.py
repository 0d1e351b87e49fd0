"""Richards' form of an asymmetric sigmoid: (1 + u)^g is descended as (1 + s·u)^(1/s), where s is 1/g.

As the model is written, g moves the whole curve along x and the scale of u has to move it back, so the valley of the
RSS is a long bend. Often it has no end, since the curve only nears Gompertz's as g grows. In Richards' form the
inflection stays at u = 1 whatever s is, the valley is nearly straight, and that limit is a bound: s = 0.

At s = 1 the curve is the logistic, so the descent starts from the best of those. If both plateaus are free, the
logistic can also be written with 1/u, and a second valley leaves from there. Its deepest point draws much the same
curve as the first's, so it is looked for where the inflection has the same place, height and slope.
"""

import math
from dataclasses import dataclass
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
    factors,
    names,
    operation_of,
    replaced,
    solved_for,
    walk,
)
from lsqsheet.expression.nodes import add, divide, multiply, power, subtract
from lsqsheet.expression.operations import logarithm
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.convergence import ROUGH, Minimum, Sounding, converge, minimum_at, sounded
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search.shapes import is_a_step
from lsqsheet.fitting.nonlinear.symmetries import equivalents

_LEAST = 1 + 1e-5  # Of 1 + s. The curve is then its limit to five digits, and 1 + s·u still has eleven of u's.
_LAPS = 3  # From so near, more would only follow a valley that has no end.
_LEEWAY = 1.0  # Of 1 + s. A vaguer s could be large, where the curve has a corner and the RSS has many valleys.
_AS_FORETOLD = 3 * ROUGH  # Of the RSS. A greater surprise shows that the valleys were not ranked reliably.


class Bottom(NamedTuple):
    minimum: Minimum
    is_sure: bool  # The valleys were ranked with confidence.
    is_endless: bool  # The RSS falls all the way to Gompertz's curve, and `minimum` is a point far along.
    leeway: dict[str, float]  # How uncertain some θ can be just because the valley is long, with no call for doubt.


@dataclass(frozen=True, eq=False)
class RichardsForm:
    """Its θ is that of the `logistic`, and then 1 + s. A θ near 0, as s can be, would be held to tiny steps."""

    separation: Separation
    logistic: Separation
    inverting: list[int]  # The places of the θ whose signs turn u into 1/u, if the logistic can be so written.
    meanings: Program  # The model's own θ.
    scale: str  # The parameter that sets the scale of u.
    box: Box

    def bottom(self, projection: Projection, logistic: Floats) -> Bottom:
        """Of the deeper valley, given a logistic's θ to start from. In a tie, both are followed to their ends."""
        rewritten = Projection(self.separation, projection.points, projection.budget)
        soundings = [first := sounded(rewritten, np.array([*logistic.tolist(), 2.0]), self.box)]
        if self.inverting:
            soundings.append(sounded(rewritten, self._inverted(first.theta), self.box, rival=first.rss))
        least = min(each.rss for each in soundings)
        ends = [self._followed(projection, each) for each in soundings if each.rss <= least * (1 + ROUGH)]
        deepest = min(ends, key=lambda end: end.minimum.rss)
        return deepest if all(each.is_sure for each in soundings) else deepest._replace(is_sure=False)

    def _followed(self, projection: Projection, sounding: Sounding) -> Bottom:
        values = self.meanings(dict(zip(self.separation.nonlinear, sounding.theta, strict=True)))
        theta, s = np.array(values), float(sounding.theta[-1]) - 1
        is_endless = bool(sounding.theta[-1] <= _LEAST)
        minimum = minimum_at(projection, theta, None) if is_endless else converge(projection, theta, None, _LAPS)
        # g is uncertain by the same share of itself as s is.
        g = self.separation.nonlinear[-1]
        size = abs(values[projection.separation.nonlinear.index(g)])
        leeway = {self.scale: math.inf, g: size * _LEEWAY * (1 + s) / s}
        return Bottom(minimum, math.isclose(minimum.rss, sounding.rss, rel_tol=_AS_FORETOLD), is_endless, leeway)

    def _inverted(self, theta: Floats) -> Floats:
        """The inflection's height is (1 + s)^(-1/s). Two such add up to nearly 1 if the 1 + s multiply to 4."""
        *values, own = theta.tolist()
        other = max(4 / own, _LEAST)
        for place in self.inverting:
            values[place] *= -_slope(own - 1) / _slope(other - 1)
        return np.array([*values, other])


def _slope(s: float) -> float:
    """At the inflection, along LN(u)."""
    return float((1 + s) ** (-1 - 1 / s))


@lru_cache(maxsize=256)
def richards_form(separation: Separation) -> RichardsForm | None:
    """None unless the model is a step with such a power in it."""
    for node in (node for part in separation.parts for node in walk(part)):
        match node:
            case Apply("^", (Apply("+", (Number(1.0), u) | (u, Number(1.0))), exponent)) if len(names(exponent)) == 1:
                return _form(separation, node, u, exponent) if is_a_step(separation) else None
    return None


def _form(separation: Separation, whole: Node, u: Node, exponent: Node) -> RichardsForm | None:
    """Two parameters change their meanings, so neither can have any other use. 1 + s takes over the name of g."""
    elsewhere = {name for part in separation.parts for name in names(replaced(part, whole, ONE))}
    uses = [node.name for node in walk(whole) if isinstance(node, Name)]
    spare = {name for name in separation.nonlinear if uses.count(name) == 1 and name not in elsewhere}
    (g,) = names(exponent)
    s, sign = subtract(Name(g), ONE), Number(float(np.sign(evaluate(exponent, {g: 1.0}))))
    solved, scaled = solved_for(exponent, g, divide(sign, s)), _absorbing(u, s, spare, separation)
    if g not in spare or not (solved and scaled):
        return None

    def rewritten(instead: Node, nonlinear: tuple[str, ...]) -> Separation:
        *bases, offset = (replaced(part, whole, instead) for part in separation.parts)
        return Separation(separation.linear, nonlinear, tuple(bases), offset)

    others, meanings = tuple(name for name in separation.nonlinear if name != g), scaled | {g: solved}
    logistic = rewritten(power(add(ONE, u), sign), others)
    inverting = np.flatnonzero(equivalents(logistic, np.ones((1, len(others))))[-1] < 0).tolist()
    return RichardsForm(
        rewritten(power(add(ONE, multiply(s, u)), divide(sign, s)), (*others, g)),
        logistic,
        inverting,
        Program([meanings.get(name, Name(name)) for name in separation.nonlinear]),
        next(iter(scaled)),
        Box(np.array([-np.inf] * len(others) + [_LEAST]), np.full(len(others) + 1, np.inf)),
    )


def _absorbing(node: Node, factor: Node, spare: set[str], separation: Separation) -> dict[str, Node]:
    """The change to one `spare` parameter that multiplies the expression by the factor, if there is any."""
    match node:
        case Name(name) if name in spare:
            return {name: multiply(node, factor)}
        case Apply("*" | "/"):
            shares = {1: factor, -1: divide(ONE, factor)}
            changes = (_absorbing(each, shares[exponent], spare, separation) for exponent, each in factors(node))
            return next(filter(None, changes), {})
        case Apply("^", (base, exponent)) if set(names(exponent)) <= set(separation.nonlinear):
            return _absorbing(base, power(factor, divide(ONE, exponent)), spare, separation)
        case Apply() if natural_exponent := operation_of(node).natural_exponent:
            for name in sorted(spare.intersection(names(node))):
                slope = derivative(natural_exponent(*node.operands), name)
                if set(names(slope)) <= set(separation.nonlinear) - {name}:
                    return {name: add(Name(name), divide(logarithm(factor), slope))}
    return {}
