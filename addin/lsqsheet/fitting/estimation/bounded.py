"""A problem solved just as it is put: with its held values, within its bounds, by the solver that suits it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lsqsheet.errors import LsqError, listed
from lsqsheet.expression import Node, evaluate, names
from lsqsheet.fitting.linear.solver import solve_linear
from lsqsheet.fitting.models.differences import OPEN, Difference, gaps_for, split_bounds
from lsqsheet.fitting.models.separation import Separation, separate
from lsqsheet.fitting.nonlinear.breaks import gaps_crossed, movable_corners
from lsqsheet.fitting.nonlinear.growth import solve_in_logarithms
from lsqsheet.fitting.points import Points, require
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Bounds, Solution, UndeterminedError


def solve(problem: Problem, near: dict[str, float] | None = None) -> Solution:
    """The problem just as it is put. Given estimates `near` the answer, they are followed down, with no search."""
    model, points, held = problem.model, problem.points, problem.held
    expression, free = model.holding(held) if held else (model.expression, model.parameters)
    if held and (vanished := [name for name in free if name not in names(expression)]):
        raise UndeterminedError(
            f"The fixed values leave {listed(vanished)} with no effect", "fix that too, or change them"
        )
    separation = separate(expression, free) if held else model.separation
    # A linear fit meets every value of its columns anyway, and looks for the culprit if its sums are not finite.
    if separation.nonlinear or len(separation.plain_predictors) < len(points.columns):
        points.check()
    single, between = split_bounds(problem.bounds, model.parameters, held) if problem.bounds else ({}, [])
    if not free:
        residuals = points.weighted(points.y - evaluate(expression, points.columns))
        require(np.isfinite(residuals), "The formula has no value at", "; remove that point, or change the formula.")
        return Solution({}, float(np.square(residuals).sum()))
    if not between:
        return _within_bounds(expression, separation, points, problem.start, single, near)
    # Bounds between parameters rarely bind, and the model as it was written is the easier to search.
    with suppress(UndeterminedError):
        solution = _within_bounds(expression, separation, points, problem.start, single, near)
        if all(difference.holds(solution.estimates) for difference in between):
            return solution
    return _in_gaps(problem, single, between, near)


def _in_gaps(problem: Problem, single: Bounds, between: list[Difference], near: dict[str, float] | None) -> Solution:
    gaps = gaps_for(single, between)
    expression, free = problem.model.holding(problem.held)
    expression, start, near_gaps = (
        gaps.rewritten(expression),
        gaps.of(problem.start),
        near and gaps.of(near),
    )
    solution = gaps.undone(
        _within_bounds(expression, separate(expression, free), problem.points, start, gaps.bounds, near_gaps)
    )
    for name in gaps.leaders:
        lower, upper = single.get(name, OPEN)
        if (inside := min(max(solution.estimates[name], lower), upper)) != solution.estimates[name]:
            rest = solve(replace(problem, held=problem.held | {name: inside}), near)
            return rest._replace(estimates=rest.estimates | {name: inside})
    if broken := next((each for each in between if not each.holds(solution.estimates)), None):
        raise LsqError(f"The bounds of {broken.greater} against {broken.lesser} close a loop; take one of them out.")
    return solution


def _within_bounds(
    expression: Node,
    separation: Separation,
    points: Points,
    start: dict[str, float],
    bounds: Bounds,
    near: dict[str, float] | None,
) -> Solution:
    """Bounds on linear parameters rarely bind. Those that do are then searched for with the others, within them."""
    searched: tuple[str, ...] = ()
    while True:
        try:
            if separation.nonlinear:
                solution = solve_in_logarithms(separation, points, start, bounds, near)
                if remarks := tuple(_on_pinned_breaks(separation, points, solution, bounds)):
                    solution = solution._replace(notes=solution.notes + remarks)
            else:
                solution = solve_linear(separation, points)
            if not bounds:
                return solution
            broken = [name for name in bounds if name in separation.linear]
            broken = [name for name in broken if not bounds[name][0] <= solution.estimates[name] <= bounds[name][1]]
        except UndeterminedError:
            if not (broken := [name for name in bounds if name in separation.linear]):
                raise
        if not broken:
            return solution
        searched += tuple(broken)
        free = tuple(name for name in names(expression) if name not in points.columns)
        separation = separate(expression, free, searched)


def _on_pinned_breaks(separation: Separation, points: Points, solution: Solution, bounds: Bounds) -> Iterator[str]:
    """A parameter that is neither free nor at a bound places a jump, or a corner with too few points beside it."""
    for name, value in solution.estimates.items():
        if name in solution.free or value in bounds.get(name, ()):
            continue
        own = [corner for corner in movable_corners(separation) if name in names(corner)]
        gaps = {
            gap: None
            for corner in own
            if len(symbols := points.columns.keys() & names(corner)) == 1
            for gap in gaps_crossed(corner, solution.estimates, min(symbols), points)
        }
        where = "the points at {:.10g} and {:.10g}".format(*next(iter(gaps))) if len(gaps) == 1 else "two points"
        yield (
            f"{name} is not pinned down: the change lies somewhere between {where}, "
            "so it has no standard error and the others take it as fixed."
        )
