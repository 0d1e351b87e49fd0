"""Two rates that can change places: the "flip-flop" of pharmacokinetics.

In D*ka/(ka - ke)*(EXP(-ke*x) - EXP(-ka*x)) the same curve is drawn with ka and ke exchanged and another D. No data
can choose, and the half-life LN(2)/ke differs several times over. So the choice is made by rule, the same for any
data, and a note gives the other values. Rates are exchanged as wholes, which also serves CL/V and EXP(lke).
"""

import math
import re
from functools import lru_cache
from itertools import combinations

import numpy as np

from lsqsheet.errors import LsqError, listed
from lsqsheet.expression import Node, derivative, evaluate, names, natural_exponents
from lsqsheet.fitting.estimation.bounded import solve
from lsqsheet.fitting.models.separation import separate
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Solution

_ABSORPTION = re.compile(r"(?i)(l|ln|log)?_?k_?(a|abs|01|in|fast)")  # By custom, the faster rate.
_AS_GOOD = 1e-7  # Two RSS within this share of each other are one curve's.
_DISTINCT = 1e-4  # Two values that differ by a greater share are two answers.
_MOST_PAIRS = 6  # Those of four rates.
_STAGES = 30  # Enough for rates a million times apart.


def with_rates_in_order(problem: Problem, solution: Solution) -> Solution:
    """The equivalent solution in which the rates are in their usual order, unless a start has chosen another."""
    expression = problem.model.holding(problem.held)[0] if problem.held else problem.model.expression
    other: Solution | None = None
    for slow, fast in _pairs(expression, problem.model.predictors):
        exchanged = _equivalent(problem, solution, slow, fast)
        if exchanged is None:
            continue
        more_negative = _negatives(expression, exchanged) - _negatives(expression, solution)
        # Names say which rate is which. Failing that the signs do, and failing that the order of writing.
        by_signs = more_negative and not _is_absorption(fast)
        if not problem.start and (more_negative < 0 if by_signs else _is_faster(slow, fast, solution)):
            solution, exchanged = exchanged, solution
        other = other if more_negative else exchanged
    if other is None:
        return solution
    values = [
        f"{name} = {value:.6g}"
        for name, value in other.estimates.items()
        if not math.isclose(value, solution.estimates[name], rel_tol=_DISTINCT)
    ]
    if not values:
        return solution
    note = f"The rates can change places: {listed(values)} fit equally well, so give bounds if those are meant."
    return solution._replace(notes=(*solution.notes, note))


def _equivalent(problem: Problem, solution: Solution, one: Node, other: Node) -> Solution | None:
    """The same curve with these rates exchanged, if there is one within the bounds."""
    try:
        exchanged = solve(problem, near=_exchanged(one, other, solution.estimates))
    except LsqError:
        return None
    is_equal = abs(exchanged.rss - solution.rss) <= _AS_GOOD * solution.rss + problem.points.rounding_rss()
    has_moved = _is_faster(one, other, exchanged) != _is_faster(one, other, solution)
    return exchanged._replace(notes=solution.notes) if is_equal and has_moved else None


@lru_cache(maxsize=256)
def _pairs(expression: Node, predictors: tuple[str, ...]) -> list[tuple[Node, Node]]:
    """The slower rate and the faster, by their names or else as written.

    Rates of terms that each have a coefficient of their own are left out: to exchange those is only to relabel them.
    """
    parameters = tuple(name for name in names(expression) if name not in predictors)
    pairs: dict[tuple[Node, Node], None] = {}
    for part in separate(expression, parameters).parts:
        for symbol in predictors:
            slopes = dict.fromkeys(derivative(exponent, symbol) for exponent in natural_exponents(part, symbol))
            rates = [rate for rate in slopes if names(rate) and set(names(rate)).isdisjoint(predictors)]
            rates.sort(key=_is_absorption)
            pairs |= dict.fromkeys(combinations(rates, 2))
    return list(pairs)[:_MOST_PAIRS]


def _exchanged(one: Node, other: Node, estimates: dict[str, float]) -> dict[str, float]:
    """Values at which each rate is what the other was: by Newton's method, in stages, on the rates' logarithms."""
    moving = list(dict.fromkeys(names(one) + names(other)))
    values = estimates.copy()
    wanted = np.array([evaluate(other, values), evaluate(one, values)])
    for _ in range(_STAGES):
        rates = np.array([evaluate(one, values), evaluate(other, values)])
        misses = np.log(np.abs(wanted / rates))
        if not np.abs(misses).max() > _AS_GOOD:
            break
        sizes = np.abs([values[name] for name in moving])
        slopes = np.array([[evaluate(derivative(rate, name), values) for name in moving] for rate in (one, other)])
        if not np.isfinite([*slopes.flat, *misses]).all():
            break
        # No rate changes by more than a factor of about 2 at a time, so none passes through zero.
        steps = np.linalg.lstsq(slopes * sizes / rates[:, None], misses.clip(-0.5, 1))[0] * sizes
        values |= {name: values[name] + float(step) for name, step in zip(moving, steps, strict=True)}
    return values


def _is_absorption(rate: Node) -> bool:
    return any(map(_ABSORPTION.fullmatch, names(rate)))


def _is_faster(one: Node, other: Node, solution: Solution) -> bool:
    return bool(abs(evaluate(one, solution.estimates)) > abs(evaluate(other, solution.estimates)))


def _negatives(expression: Node, solution: Solution) -> int:
    """Among the factors in front, which a person would have positive. A logarithm, as in EXP(lV), has no such sign."""
    return sum(value < 0 and not natural_exponents(expression, name) for name, value in solution.estimates.items())
