"""The parameters that cannot pass through zero, such as a width, an EC50, or the b of b^x.

Testing one against zero means nothing, and its limits are sought in its logarithm.
"""

from functools import lru_cache

import numpy as np

from lsqsheet.expression import Apply, Name, Node, Number, evaluate, factors, walk
from lsqsheet.fitting.nonlinear.growth import growth_factors
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Solution

_ROWS_TRIED = 16


def scale_parameters(problem: Problem, solution: Solution) -> frozenset[str]:
    model, values = problem.model, problem.held | solution.estimates
    candidates = [name for name in model.separation.nonlinear if solution.estimates.get(name)]
    if not candidates:
        return frozenset()
    known = _divisors(model.expression) | growth_factors(model.separation, model.predictors)
    rows = problem.points[:: len(problem.points) // _ROWS_TRIED + 1].columns

    def has_one_sign(name: str) -> bool:
        """The model has no value just beyond zero, as that of SQRT(k*x) has none."""
        return bool(
            np.isnan(evaluate(model.expression, values | rows | {name: np.float64(-1e-9 * values[name])})).all()
        )

    return frozenset(name for name in candidates if name in known or has_one_sign(name))


@lru_cache(maxsize=256)
def _divisors(expression: Node) -> frozenset[str]:
    found = set()
    for node in walk(expression):
        for exponent, factor in factors(node):
            match factor:
                case Name(name) | Apply("^", (Name(name), Number())) if exponent < 0:
                    found.add(name)
    return frozenset(found)
