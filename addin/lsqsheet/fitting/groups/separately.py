"""Each group's own estimates: in stacks where that is quicker, and otherwise, or in any doubt, one at a time."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import cache

import numpy as np

from lsqsheet.errors import LsqError
from lsqsheet.expression import names
from lsqsheet.fitting.estimation import estimate, finished, likeliest, solve, with_advice
from lsqsheet.fitting.groups.stacks.batch import Stacked
from lsqsheet.fitting.groups.stacks.grid import Step
from lsqsheet.fitting.groups.stacks.passes import Passes, can_stack
from lsqsheet.fitting.models.differences import differences
from lsqsheet.fitting.models.doses import is_upright
from lsqsheet.fitting.models.model import Model
from lsqsheet.fitting.models.separation import Separation, separate
from lsqsheet.fitting.nonlinear.growth import as_rates, rate_bounds, with_factors, with_rates
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Solution
from lsqsheet.fitting.solve import Solved

Outcomes = Iterator[tuple[int, Solved | LsqError]]  # With their problems' places, as each is ready.
_Stacks = Iterator[tuple[dict[int, Problem], dict[int, Stacked]]]  # Problems as they were posed, and the sure results.

_FEWEST = 12  # Groups. A stack takes about as long as this many single fits, however few it holds.
_FEWEST_VAGUE = 3  # Likewise for curves that come out upside down, whose single fits are slow.
_LONGEST = 400  # Points. The single search thins longer data, and so is as quick as a stack.
_WARY = 30  # Spot checks in a row that must agree, once any has not.
_SAME = 1e-6  # Of an RSS or an estimate.


def estimate_each(problems: Sequence[Problem], origin: float | None) -> Outcomes:
    """What `estimate` gives or raises for each of these problems of one model."""
    return _each(len(problems), _estimated(problems, origin), lambda place: estimate(problems[place], origin))


def solve_each(problems: Sequence[Problem], near: Sequence[dict[str, float]] | None) -> Outcomes:
    """Likewise for `solve`."""
    batches = _alike({place: each for place, each in enumerate(problems) if _suits_a_stack(each)}, _FEWEST)
    stacks = ((batch, _solve_alike(batch, near)) for batch in batches)
    return _each(
        len(problems), stacks, lambda place: (problems[place], solve(problems[place], near[place] if near else None))
    )


def _each(count: int, stacks: _Stacks, single: Callable[[int], Solved]) -> Outcomes:
    @cache
    def alone(place: int) -> Solved | LsqError:
        try:
            return single(place)
        except LsqError as refusal:
            return copy(refusal)  # Without the traceback, which holds the search's arrays.

    left = set(range(count))
    for posed, stacked in stacks:
        for place, outcome in _spot_checked(stacked, posed, alone):
            left.remove(place)
            yield place, outcome
    for place in sorted(left):
        yield place, alone(place)


def _estimated(problems: Sequence[Problem], origin: float | None) -> _Stacks:
    """A preset may offer a falling curve and a rising one. If the first comes out upside down, the other is tried."""
    if origin or len(problems) < _FEWEST:
        return
    others, to_match = {}, {}
    for batch in _alike({place: _with_constraints(each) for place, each in enumerate(problems)}, _FEWEST):
        stacked = _finished(batch, _solve_alike(batch))
        for place in [place for place, each in stacked.items() if _is_upside_down(each)]:
            if other := likeliest(problems[place], 1):
                others[place], to_match[place] = other, stacked.pop(place).unexplained * (1 + _SAME)
        yield batch, stacked
    for batch in _alike(others, _FEWEST_VAGUE):
        stacked = _finished(batch, _solve_alike(batch))
        upright = {place: each for place, each in stacked.items() if not _is_upside_down(each)}
        yield batch, {place: each for place, each in upright.items() if each.unexplained <= to_match[place]}


def _finished(posed: dict[int, Problem], stacked: dict[int, Stacked]) -> dict[int, Stacked]:
    """With what a preset has to say of each. One that cannot be finished is left out."""
    found = {}
    for place, each in stacked.items():
        problem, outcome = posed[place], each.outcome
        try:
            outcome = finished(problem, outcome) if isinstance(outcome, Solution) else with_advice(outcome, problem)
        except LsqError:
            continue
        found[place] = each if outcome is each.outcome else each._replace(outcome=outcome)
    return found


def _is_upside_down(stacked: Stacked) -> bool:
    return isinstance(stacked.outcome, Solution) and not is_upright(stacked.outcome.estimates)


def _alike(posed: Mapping[int, Problem | None], fewest: int) -> list[dict[int, Problem]]:
    """Batches of problems that hold the same values, and have the same origin."""
    batches: dict[object, dict[int, Problem]] = defaultdict(dict)
    for place, problem in posed.items():
        if problem:
            batches[problem.model.origin, *problem.held.items()][place] = problem
    return [batch for batch in batches.values() if len(batch) >= fewest]


def _spot_checked(
    stacked: dict[int, Stacked], posed: dict[int, Problem], alone: Callable[[int], Solved | LsqError]
) -> Outcomes:
    """The full search redoes the worst fit of each pattern. Where it disagrees, it goes on to the next worst."""
    patterns = defaultdict(list)
    for place in sorted(stacked, key=lambda place: -stacked[place].unexplained):
        patterns[stacked[place].pattern].append(place)

    def agrees(place: int) -> bool:
        outcome, found = alone(place), stacked[place].outcome
        if isinstance(outcome, LsqError) or isinstance(found, LsqError):
            return isinstance(outcome, LsqError) and isinstance(found, LsqError)
        pairs = ((found.estimates[name], value) for name, value in outcome[1].estimates.items())
        return outcome[0].held == posed[place].held and all(math.isclose(*pair, rel_tol=_SAME) for pair in pairs)

    def was_missed(place: int) -> bool:
        outcome, found = alone(place), stacked[place].outcome
        return isinstance(outcome, LsqError) or isinstance(found, LsqError) or outcome[1].rss < found.rss * (1 - _SAME)

    wary = any(was_missed(places[0]) and not agrees(places[0]) for places in patterns.values())
    for places in patterns.values():
        needed = _WARY if wary else 1
        for place in places:
            if needed:
                needed = needed - 1 if agrees(place) else _WARY
                yield place, alone(place)
            else:
                found = stacked[place].outcome
                yield place, found if isinstance(found, LsqError) else (posed[place], found)


def _suits_a_stack(problem: Problem) -> bool:
    """A start needs the single solver, and so does a curve with no point to spare."""
    needed = len(problem.model.parameters) - len(problem.held)
    return not (problem.start or problem.model.linear) and needed < len(problem.points.y) <= _LONGEST


def _with_constraints(problem: Problem) -> Problem | None:
    try:
        return likeliest(problem) if _suits_a_stack(problem) else None
    except LsqError:
        return None


def _solve_alike(posed: dict[int, Problem], near: Sequence[dict[str, float]] | None = None) -> dict[int, Stacked]:
    places, problems = list(posed), list(posed.values())
    expression, free = problems[0].model.holding(problems[0].held)
    separation, factors = with_rates(separate(expression, free), problems[0].model.predictors)
    if not can_stack(separation) or not set(free) <= set(names(expression)):
        return {}
    bounds = [rate_bounds(problem.bounds, factors) if factors else problem.bounds for problem in problems]
    passes = Passes(separation, [problem.points for problem in problems], bounds)
    if near:
        starts = (as_rates(near[place], factors) for place in places)
        results = passes.followed_from(np.array([[each[name] for name in separation.nonlinear] for each in starts]))
    else:
        results = passes.searched(_step_of(problems[0].model, separation))
    found = {}
    for row, stacked in results.items():
        problem = problems[row]
        if isinstance(solution := stacked.outcome, Solution) and (factors or problem.bounds):
            try:
                solution = with_factors(solution, factors, problem.bounds) if factors else solution
            except LsqError:
                continue
            if not _within_bounds(problem, solution):
                continue
        found[places[row]] = stacked if solution is stacked.outcome else stacked._replace(outcome=solution)
    return found


def _step_of(model: Model, separation: Separation) -> Step | None:
    """For a dose-response curve with a place and a slope to find. That of 3pl is held, and leaves ec50 above zero."""
    sought = {model.dose} if model.name == "3pl" else {model.dose, "hill"}
    if not model.dose or model.name == "5pl" or set(separation.nonlinear) != sought:
        return None
    return Step(separation.nonlinear.index(model.dose), in_logarithms=model.name == "4pl-log")


def _within_bounds(problem: Problem, solution: Solution) -> bool:
    """The stack knows nothing of bounds on linear parameters or on differences, which rarely bind."""
    values, bounds = problem.held | solution.estimates, problem.bounds
    singly = all(lower <= values[name] <= upper for name, (lower, upper) in bounds.items() if name in values)
    if not singly or bounds.keys() <= values.keys():
        return singly
    return all(each.holds(values) for each in differences(bounds, problem.model.parameters))
