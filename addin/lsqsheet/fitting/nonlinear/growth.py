"""Growth factors: a parameter such as the b of b^x is solved for as its logarithm.

b^x is EXP(LN(b)·x). In the logarithm the search cannot step to a negative base, and a factor of 1E-130 or 1.000000001,
which odd units of x produce, is as easy to find as any other.
"""

import math
from functools import lru_cache

from lsqsheet.errors import LsqError
from lsqsheet.expression import Apply, Name, Node, exponential, names, substitute
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.phases import solve_in_quadrature
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.solution import Bounds, Solution

_LARGEST_RATE = 700  # EXP of much more than this overflows.


def solve_in_logarithms(
    separation: Separation,
    points: Points,
    start: dict[str, float],
    bounds: Bounds,
    near: dict[str, float] | None = None,
) -> Solution:
    """`solve_nonlinear`, for any model. Factors are given and returned as themselves."""
    rewritten, factors = with_rates(separation, tuple(points.columns))
    if not factors:
        return solve_in_quadrature(separation, points, start, bounds, near)
    limits, near = rate_bounds(bounds, factors), near and as_rates(near, factors)
    return with_factors(solve_in_quadrature(rewritten, points, as_rates(start, factors), limits, near), factors, bounds)


def as_rates(values: dict[str, float], factors: frozenset[str]) -> dict[str, float]:
    return {name: _logarithm(value) if name in factors else value for name, value in values.items()}


def rate_bounds(bounds: Bounds, factors: frozenset[str]) -> Bounds:
    return bounds | {
        name: (_logarithm(bounds[name][0]), _logarithm(bounds[name][1])) for name in factors & bounds.keys()
    }


def with_factors(solution: Solution, factors: frozenset[str], bounds: Bounds) -> Solution:
    """A solution in rates, as one in factors. A rate on its bound becomes the factor's own bound exactly."""
    limits = rate_bounds(bounds, factors)
    estimates = solution.estimates.copy()
    for name in factors:
        if abs(rate := estimates[name]) > _LARGEST_RATE:
            raise LsqError(
                f"{name} would be EXP({rate:.6g}), which no cell can hold; use a smaller unit of x, or EXP(k*x)."
            )
        estimates[name] = bounds[name][limits[name].index(rate)] if rate in limits.get(name, ()) else math.exp(rate)
    factor = [
        [entry * estimates[name] for entry in row] if name in factors else row
        for name, row in zip(solution.free, solution.factor, strict=True)
    ]
    return solution._replace(estimates=estimates, factor=factor)


def growth_factors(separation: Separation, predictors: tuple[str, ...]) -> frozenset[str]:
    return with_rates(separation, predictors)[1]


def _logarithm(value: float) -> float:
    return math.log(value) if value > 0 else -math.inf


@lru_cache(maxsize=256)
def with_rates(separation: Separation, predictors: tuple[str, ...]) -> tuple[Separation, frozenset[str]]:
    """The model with each factor standing for its own logarithm; and those factors."""
    factors: set[str] = set()

    def rewritten(node: Node) -> Node:
        if not isinstance(node, Apply):
            return node
        operands = tuple(map(rewritten, node.operands))
        match node.operation, operands:
            case "^", (Name(base), exponent) if base not in predictors and set(predictors) & set(names(exponent)):
                factors.add(base)
                return exponential(Apply("*", (Name(f"ln {base}"), exponent)))
        return Apply(node.operation, operands)

    parts = list(map(rewritten, separation.parts))
    meanings: dict[str, Node] = {name: exponential(Name(name)) for name in factors}
    meanings |= {f"ln {name}": Name(name) for name in factors}
    *bases, offset = (substitute(part, meanings) for part in parts)
    return Separation(separation.linear, separation.nonlinear, tuple(bases), offset), frozenset(factors)
