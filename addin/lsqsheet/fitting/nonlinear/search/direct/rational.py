"""A direct estimate for a quotient such as (a + b·x)/(1 + c·x + d·x²), whose poles wall the RSS into many valleys.

Multiplying through by the denominator gives numerator − y·denominator = 0, which is linear in every parameter. Dividing
each point's equation by the last denominator found undoes the bias (Sanathanan and Koerner 1963).
"""

from functools import lru_cache, reduce

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import ONE, ZERO, Name, Node, evaluate, factors, names, terms
from lsqsheet.expression.nodes import add, multiply, negate, subtract
from lsqsheet.fitting.models.separation import Separation, separate
from lsqsheet.fitting.points import Points


def quotient_estimates(separation: Separation, points: Points) -> Floats:
    """Rows of θ: none unless the model is such a quotient."""
    found = []
    if multiplied := _multiplied_through(separation):
        equation, denominator = multiplied
        *columns, offset = np.broadcast_arrays(*equation.values(points.columns | {"y": points.y}))
        scale = points.weighted(np.ones(len(points)))
        for _ in range(4):
            design = np.array([*columns, -offset]) * scale
            sizes = np.abs(design).max(axis=1, keepdims=True)
            if not (0 < sizes.min() <= sizes.max() < np.inf):
                break
            design /= sizes
            solved = np.linalg.lstsq(design[:-1].T, design[-1])[0] * sizes[-1] / sizes[:-1, 0]
            values = dict(zip(equation.linear, solved, strict=True))
            found.append([values[name] for name in separation.nonlinear])
            scale = points.weighted(np.ones(len(points)) / evaluate(denominator, values | points.columns))
    return np.array(found).reshape(-1, len(separation.nonlinear))


@lru_cache(maxsize=256)
def _multiplied_through(separation: Separation) -> tuple[Separation, Node] | None:
    if len(separation.nonlinear) < 2:
        return None
    numerator: Node = ZERO
    denominators = set()
    multipliers: list[Node] = [*map(Name, separation.linear), ONE]
    for multiplier, part in zip(multipliers, separation.parts, strict=True):
        for sign, term in terms(part) if part != ZERO else ():
            above = reduce(multiply, [multiplier, *(factor for power, factor in factors(term) if power > 0)])
            denominators.add(reduce(multiply, [ONE, *(factor for power, factor in factors(term) if power < 0)]))
            numerator = add(numerator, above if sign > 0 else negate(above))
    denominator = denominators.pop()
    if denominators or not names(denominator):
        return None
    whole = subtract(numerator, multiply(Name("y"), denominator))
    equation = separate(whole, (*separation.linear, *separation.nonlinear))
    return None if equation.nonlinear else (equation, denominator)
