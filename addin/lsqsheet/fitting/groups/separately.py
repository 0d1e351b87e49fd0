"""Each group's own estimates: in stacks where that is quicker, and otherwise, or in any doubt, one at a time."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache

from lsqsheet.errors import LsqError
from lsqsheet.expression import names
from lsqsheet.fitting.estimation import estimate, finished, likeliest
from lsqsheet.fitting.groups.stacks.batch import Stacked, can_stack, solve_stacked
from lsqsheet.fitting.models.differences import differences
from lsqsheet.fitting.models.separation import separate
from lsqsheet.fitting.nonlinear.growth import rate_bounds, with_factors, with_rates
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Solution

Solved = tuple[Problem, Solution]

_FEWEST = 12  # Groups. A stack takes about as long as this many single fits, however few it holds.
_LONGEST = 400  # Points. The single search thins longer data, and so is as quick as a stack.
_WARY = 30  # Spot checks in a row that must agree, once any has not.
_SAME = 1e-6  # Of an RSS or an estimate.


def estimate_each(problems: Sequence[Problem], origin: float | None) -> Iterator[tuple[int, Solved | LsqError]]:
    """What `estimate` gives or raises for each of these problems of one model, with its place, as each is ready."""

    @cache
    def alone(place: int) -> Solved | LsqError:
        try:
            return estimate(problems[place], origin)
        except LsqError as refusal:
            return copy(refusal)  # Without the traceback, which holds the search's arrays.

    alike: dict[object, dict[int, Problem]] = defaultdict(dict)
    for place, problem in enumerate(problems if len(problems) >= _FEWEST else ()):
        if posed := _for_a_stack(problem, origin):
            alike[*posed.held.items()][place] = posed
    left = set(range(len(problems)))
    for batch in alike.values():
        stacked = _solve_alike(batch) if len(batch) >= _FEWEST else {}
        for place, outcome in _spot_checked(stacked, batch, alone):
            left.remove(place)
            yield place, outcome
    for place in sorted(left):
        yield place, alone(place)


def _spot_checked(
    stacked: dict[int, Stacked], posed: dict[int, Problem], alone: Callable[[int], Solved | LsqError]
) -> Iterator[tuple[int, Solved | LsqError]]:
    """The full search redoes the worst fit of each pattern. Where it disagrees, it goes on to the next worst."""
    patterns = defaultdict(list)
    for place in sorted(stacked, key=lambda place: -stacked[place].unexplained):
        patterns[stacked[place].pattern].append(place)

    def agrees(place: int) -> bool:
        outcome, found = alone(place), stacked[place].solution.estimates
        if isinstance(outcome, LsqError) or outcome[0].held != posed[place].held:
            return False
        return all(math.isclose(found[name], value, rel_tol=_SAME) for name, value in outcome[1].estimates.items())

    def was_missed(place: int) -> bool:
        outcome = alone(place)
        return isinstance(outcome, LsqError) or outcome[1].rss < stacked[place].solution.rss * (1 - _SAME)

    wary = any(was_missed(places[0]) and not agrees(places[0]) for places in patterns.values())
    for places in patterns.values():
        needed = _WARY if wary else 1
        for place in places:
            if needed:
                needed = needed - 1 if agrees(place) else _WARY
                yield place, alone(place)
            else:
                yield place, (posed[place], stacked[place].solution)


def _for_a_stack(problem: Problem, origin: float | None) -> Problem | None:
    """With its preset's constraints. A start needs the single solver, and so does a curve with no point to spare."""
    needed = len(problem.model.parameters) - len(problem.held)
    if problem.start or origin or problem.model.linear or not needed < len(problem.points.y) <= _LONGEST:
        return None
    try:
        return likeliest(problem)
    except LsqError:
        return None


def _solve_alike(posed: dict[int, Problem]) -> dict[int, Stacked]:
    """Problems that hold the same values."""
    places, problems = list(posed), list(posed.values())
    expression, free = problems[0].model.holding(problems[0].held)
    separation, factors = with_rates(separate(expression, free), problems[0].model.predictors)
    if not can_stack(separation) or not set(free) <= set(names(expression)):
        return {}
    bounds = [rate_bounds(problem.bounds, factors) if factors else problem.bounds for problem in problems]
    found = {}
    for row, stacked in solve_stacked(separation, [problem.points for problem in problems], bounds).items():
        problem, solution = problems[row], stacked.solution
        try:
            solution = finished(problem, with_factors(solution, factors, problem.bounds) if factors else solution)
        except LsqError:
            continue
        if not problem.bounds or _within_bounds(problem, solution):
            found[places[row]] = stacked if solution is stacked.solution else stacked._replace(solution=solution)
    return found


def _within_bounds(problem: Problem, solution: Solution) -> bool:
    """The stack knows nothing of bounds on linear parameters or on differences, which rarely bind."""
    values, bounds = problem.held | solution.estimates, problem.bounds
    singly = all(lower <= values[name] <= upper for name, (lower, upper) in bounds.items() if name in values)
    if not singly or bounds.keys() <= values.keys():
        return singly
    return all(each.holds(values) for each in differences(bounds, problem.model.parameters))
