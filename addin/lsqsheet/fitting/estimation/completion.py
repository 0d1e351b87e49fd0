"""What the user left unsaid is filled in: a preset's own values and bounds, and the origin of x."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError
from lsqsheet.expression import Apply, evaluate, operation_of, walk
from lsqsheet.fitting.estimation.bounded import solve
from lsqsheet.fitting.estimation.rates import with_rates_in_order
from lsqsheet.fitting.models.differences import OPEN, narrowed
from lsqsheet.fitting.models.doses import Constraints, is_upright
from lsqsheet.fitting.models.model import Model
from lsqsheet.fitting.models.origin import Reach, for_polynomial, for_wave, greatest_rate, shifts_freely
from lsqsheet.fitting.nonlinear.budget import OneAllowance
from lsqsheet.fitting.points import Points, require_defined
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Solution, UndeterminedError

_FAR = 20  # Spans of the data from x = 0, beyond which that distance is the likely cause of a refusal.
_AS_GOOD = 1e-9  # Two RSS that differ by less than this share are one curve's.


def estimate(problem: Problem, origin: float | None = None) -> tuple[Problem, Solution]:
    """The problem as it was solved, with its origin moved and its preset's own values filled in; and its solution."""
    with OneAllowance():
        try:
            problem, solution = _best_choice(_choices(problem), origin)
        except UndeterminedError as refusal:
            raise with_advice(refusal, problem) from None
        return problem, finished(problem, solution)


def likeliest(problem: Problem, place: int = 0) -> Problem | None:
    """What `estimate` would hand to `solve` first, for a caller with a solver of its own. None if that may not do."""
    choices = _choices(problem)
    may_move = problem.model.origin_rule and _is_off_centre(problem.points.columns["x"])
    return None if may_move or place >= len(choices) or (choices[1:] and not _is_mirrored(problem)) else choices[place]


def finished(problem: Problem, solution: Solution) -> Solution:
    """The solution in its usual form, with what its preset has to say of it."""
    if not math.isfinite(solution.rss):
        raise LsqError("The residuals are too large for a spreadsheet's numbers; rescale y.")
    # A term times a held 0 was never computed, and a formula's last step can cross the edge of its domain.
    if 0 in problem.held.values() or not (problem.model.preset or problem.model.linear):
        values = evaluate(problem.model.expression, problem.held | solution.estimates | problem.points.columns)
        require_defined(np.isfinite(values + problem.points.y))
    if preset := problem.model.preset:
        remarks = tuple(preset.remarks(problem.held | solution.estimates))
        return solution._replace(notes=solution.notes + remarks) if remarks else solution
    return solution if problem.model.linear else with_rates_in_order(problem, solution)


def with_advice(refusal: UndeterminedError, problem: Problem) -> UndeterminedError:
    preset, x = problem.model.preset, next(iter(problem.points.columns.values()))
    if preset:
        return UndeterminedError(refusal.cause, preset.advice) if preset.advice else refusal
    if _has_tangled_jump(problem.model):
        advice = "give each jump a comparison of its own, as in IF(a < x < b, c, d), or fix the values that place them"
        return UndeterminedError(refusal.cause, advice)
    reach = Reach(float(x.min()), float(x.max()), len(problem.model.parameters))
    if len(problem.points.columns) > 1 or not 0 < _FAR * reach.span < reach.distance:
        return refusal
    advice = f"x is far from 0, so try (x - {reach.round_origin:.15g}) in its place, or a model with fewer terms"
    return UndeterminedError(refusal.cause, advice.replace("- -", "+ "))


def _has_tangled_jump(model: Model) -> bool:
    """One test that can make several jumps, as SIGN(SIN(w*x)) does, cannot be searched for."""
    return any(
        operation_of(part).period and not set(model.parameters).isdisjoint(part.names)
        for node in walk(model.expression)
        if isinstance(node, Apply) and operation_of(node).degree == 0
        for operand in node.operands
        for part in walk(operand)
        if isinstance(part, Apply)
    )


def _is_mirrored(problem: Problem) -> bool:
    """Unless a plateau is held or bounded, a falling preset and its rising form draw the same curves."""
    return not any("top" in name or "bottom" in name for name in (*problem.held, *problem.bounds))


def _best_choice(choices: list[Problem], origin: float | None) -> tuple[Problem, Solution]:
    """A preset may offer a falling curve and a rising one. Of equal fits, the one with top above bottom is taken."""
    if len(choices) == 1:
        return _from_origin(choices[0], origin)
    found: list[tuple[float, bool, tuple[Problem, Solution]]] = []
    refusal: UndeterminedError | None = None
    for choice in choices:
        try:
            solved, solution = _from_origin(choice, origin)
        except UndeterminedError as error:
            refusal = refusal or error
        else:
            upright = is_upright(solved.held | solution.estimates)
            found.append((solution.rss * (1 if upright else 1 + _AS_GOOD), upright, (solved, solution)))
        if _is_mirrored(choice) and (refusal or found[-1][1]):
            break
    if refusal and not any(upright for _, upright, _ in found):
        raise refusal
    return min(found, key=lambda each: (each[0], not each[1]))[2]


def _choices(problem: Problem) -> list[Problem]:
    """The problem with each choice of its preset's own constraints that the user's leave room for."""
    model, points = problem.model, problem.points
    if model.name == "endpoints":
        return [replace(problem, held=_endpoints(points) | problem.held)]
    if model.preset and model.preset.check_x:
        points.check()
        model.preset.check_x(points.columns["x"], model.headers[0])
    possible: list[Constraints] = []
    impossible: list[str] = []
    for own in model.constraints(points):
        held = own.held | problem.held
        free = [name for name in own.bounds if name not in held]
        bounds = problem.bounds | {name: narrowed(own.bounds[name], problem.bounds.get(name, OPEN)) for name in free}
        clashes = [
            name
            for name, (lower, upper) in bounds.items()
            if not (lower <= held[name] <= upper if name in held else lower < upper)
        ]
        impossible += clashes
        if not clashes and (held, bounds) not in possible:
            possible.append(Constraints(held, bounds))
    if impossible and not possible:
        raise LsqError(
            f"The bounds of {impossible[0]} lie outside those of the {model.name} model; "
            "change them, or type its formula."
        )
    return [Problem(model, points, problem.start, held, bounds) for held, bounds in possible] or [problem]


def _from_origin(problem: Problem, origin: float | None) -> tuple[Problem, Solution]:
    model, n = problem.model, len(problem.points)
    if n < (needed := len(model.parameters) - len(problem.held)):
        raise LsqError(
            f"The model has {needed} parameters and there {'is only 1 point' if n == 1 else f'are only {n} points'}; "
            "add data, or choose a simpler model."
        )
    if origin is None and model.origin_rule:
        return _with_automatic_origin(problem)
    problem = replace(problem, model=model.moved(origin)) if origin else problem
    return problem, solve(problem)


def _endpoints(points: Points) -> dict[str, float]:
    """Repeated readings at either end are averaged, so that the order of the rows does not matter."""
    points.check()
    points.require_variation(["x"])
    x = points.columns["x"]
    least, greatest = x.min(), x.max()
    first, last = points.y[x == least].mean(), points.y[x == greatest].mean()
    slope = (last - first) / (greatest - least)
    return {"slope": float(slope), "intercept": float(first - slope * least)}


def _is_off_centre(x: Floats) -> bool:
    """Whether the data lie further from 0 than they are wide."""
    least, greatest = float(x.min()), float(x.max())
    return 0 < greatest - least < max(-least, greatest) / 2 < math.inf


def _with_automatic_origin(problem: Problem) -> tuple[Problem, Solution]:
    """Fixed values and bounds belong to the plain form, so the origin moves only if that leaves them as they are."""
    model, held, bounds, x = problem.model, problem.held, problem.bounds, problem.points.columns["x"]
    assert model.origin_rule
    if _is_off_centre(x):
        least, greatest = float(x.min()), float(x.max())
        values = cache(lambda: held | solution().estimates)
        reach = Reach(least, greatest, len(model.parameters), lambda: greatest_rate(moved.expression, values(), least))
        moved = model.moved(reach.round_origin)
        solution = cache(lambda: solve(replace(problem, model=moved)))
        # A shift only multiplies an exponential's factor, so a bound on its sign survives.
        signs = set() if model.origin_rule in (for_polynomial, for_wave) else {0, math.inf, -math.inf}
        free = [name for name in model.parameters if name not in held and signs.issuperset(bounds.get(name, ()))]
        with suppress(LsqError):  # Then the plain form gives its own answer, or its own refusal.
            if model.origin_rule(reach) and shifts_freely(moved.expression, values(), free, x):
                return replace(problem, model=moved), solution()
    return problem, solve(problem)
