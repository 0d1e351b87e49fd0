"""The parameters that cannot pass through zero, such as a width, an EC50, a Hill slope, or the b of b^x.

Testing one against zero means nothing, and its limits are sought in its logarithm.
"""

import math
from functools import lru_cache

import numpy as np

from lsqsheet.expression import Apply, Name, Node, Number, evaluate, factors, walk
from lsqsheet.fitting.models.separation import separate
from lsqsheet.fitting.nonlinear.growth import growth_factors
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Solution

_ROWS_TRIED = 32
_SAME_RSS = 1e-9


@np.errstate(all="ignore")
def scale_parameters(problem: Problem, solution: Solution) -> frozenset[str]:
    """Divisors and growth factors, and any other parameter whose sign is a mere convention or the only one possible."""
    model, estimates = problem.model, solution.estimates
    separation = separate(*model.holding(problem.held)) if problem.held else model.separation
    if not separation.nonlinear:
        return frozenset()
    known = _divisors(model.expression) | growth_factors(model.separation, model.predictors)
    rows = problem.points[:: len(problem.points) // max(_ROWS_TRIED, 4 * len(estimates)) + 1]
    theta = np.array([estimates[name] for name in separation.nonlinear])
    mirrored = theta * (1 - 2 * np.eye(len(theta)))
    rss, *others = Projection(separation, rows).rss(np.vstack([theta, mirrored])).tolist()

    def has_one_sign(name: str) -> bool:
        """The model has no value just beyond zero, as that of SQRT(k*x) has none."""
        beyond = problem.held | estimates | rows.columns | {name: np.float64(-1e-9 * estimates[name])}
        return bool(np.isnan(evaluate(model.expression, beyond)).all())

    def is_scale(name: str, mirrored_rss: float) -> bool:
        if mirrored_rss == math.inf:
            return name in known or has_one_sign(name)
        return name in known or (math.isclose(mirrored_rss, rss, rel_tol=_SAME_RSS) and name in solution.free)

    found = zip(separation.nonlinear, others, strict=True)
    return frozenset(name for name, mirrored_rss in found if estimates[name] and is_scale(name, mirrored_rss))


@lru_cache(maxsize=256)
def _divisors(expression: Node) -> frozenset[str]:
    found = set()
    for node in walk(expression):
        for exponent, factor in factors(node):
            match factor:
                case Name(name) | Apply("^", (Name(name), Number())) if exponent < 0:
                    found.add(name)
    return frozenset(found)
