"""From a problem to its estimates: held values, bounds and the origin of x are dealt with, and a solver is chosen."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from lsqsheet.errors import LsqError, listed
from lsqsheet.expression import evaluate, names
from lsqsheet.fitting.linear.solver import solve_linear
from lsqsheet.fitting.models.origin import Reach, for_exponential, greatest_rate, shifts_freely
from lsqsheet.fitting.models.presets import PRESETS
from lsqsheet.fitting.models.separation import separate
from lsqsheet.fitting.nonlinear.growth import solve_in_logarithms
from lsqsheet.fitting.points import Points, require
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Solution, UndeterminedError


def estimate(problem: Problem, origin: float | None = None) -> tuple[Problem, Solution]:
    """The problem as it was solved, with its origin moved and its preset's own values filled in; and its solution."""
    model, points, n = problem.model, problem.points, len(problem.points)
    if model.name == "endpoints":
        problem = replace(problem, held=_endpoints(points) | problem.held)
    needed = len(model.parameters) - len(problem.held)
    if n < needed:
        raise LsqError(
            f"The model has {needed} parameters and there {'is only 1 point' if n == 1 else f'are only {n} points'}; "
            "add data, or choose a simpler model."
        )
    try:
        if origin is None and model.origin_rule:
            problem, solution = _with_automatic_origin(problem)
        else:
            problem = replace(problem, model=model.moved(origin)) if origin else problem
            solution = solve(problem)
    except UndeterminedError as refusal:
        x = next(iter(points.columns.values()))
        reach = Reach(float(x.min()), float(x.max()), needed)
        if len(points.columns) > 1 or model.name in PRESETS or not 0 < 20 * reach.span < reach.distance:
            raise
        advice = f"x is far from 0, so try (x - {reach.round_origin:.15g}) in its place, or a model with fewer terms"
        raise UndeterminedError(refusal.cause, advice.replace("- -", "+ ")) from None
    if not math.isfinite(solution.rss):
        raise LsqError("The residuals are too large for a spreadsheet's numbers; rescale y.")
    return problem, solution


def _endpoints(points: Points) -> dict[str, float]:
    """Repeated readings at either end are averaged, so that the order of the rows does not matter."""
    points.check()
    points.require_variation(["x"])
    x = points.columns["x"]
    least, greatest = x.min(), x.max()
    first, last = points.y[x == least].mean(), points.y[x == greatest].mean()
    slope = (last - first) / (greatest - least)
    return {"slope": float(slope), "intercept": float(first - slope * least)}


def _with_automatic_origin(problem: Problem) -> tuple[Problem, Solution]:
    """Fixed values and bounds belong to the plain form, so the origin moves only if that leaves them as they are."""
    model, held, bounds, x = problem.model, problem.held, problem.bounds, problem.points.columns["x"]
    assert model.origin_rule
    least, greatest = float(x.min()), float(x.max())
    if 0 < greatest - least < max(-least, greatest) / 2 < math.inf:
        values = cache(lambda: held | solution().estimates)
        reach = Reach(least, greatest, len(model.parameters), lambda: greatest_rate(moved.expression, values(), least))
        moved = model.moved(reach.round_origin)
        solution = cache(lambda: solve(replace(problem, model=moved)))
        # A shift only multiplies an exponential's factor, so a bound on its sign survives.
        signs = {0, math.inf, -math.inf} if model.origin_rule is for_exponential else set()
        free = [name for name in model.parameters if name not in held and signs.issuperset(bounds.get(name, ()))]
        with suppress(LsqError):  # Then the plain form gives its own answer, or its own refusal.
            if model.origin_rule(reach) and shifts_freely(moved.expression, values(), free, x):
                return replace(problem, model=moved), solution()
    return problem, solve(problem)


def solve(problem: Problem) -> Solution:
    """The problem just as it is put, by the linear solver or the nonlinear one."""
    model, points, held, bounds = problem.model, problem.points, problem.held, problem.bounds
    expression, free, separation = model.expression, model.parameters, model.separation
    if held:
        expression, free = model.holding(held)
        if vanished := [name for name in free if name not in names(expression)]:
            raise UndeterminedError(
                f"The fixed values leave {listed(vanished)} with no effect", "fix that too, or change them"
            )
        separation = separate(expression, free)
    # A linear fit meets every value of its columns anyway, and looks for the culprit if its sums are not finite.
    if separation.nonlinear or len(separation.plain_predictors) < len(points.columns):
        points.check()
    if not free:
        residuals = points.weighted(points.y - evaluate(expression, points.columns))
        require(np.isfinite(residuals), "The formula has no value at", "; remove that point, or change the formula.")
        return Solution({}, float(np.square(residuals).sum()))

    # Bounds on linear parameters rarely bind. Those that do are then searched for with the others, within them.
    searched: tuple[str, ...] = ()
    while True:
        try:
            if separation.nonlinear:
                solution = solve_in_logarithms(separation, points, problem.start, bounds)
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
        separation = separate(expression, free, searched)
