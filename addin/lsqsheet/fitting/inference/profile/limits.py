"""Profile-likelihood limits: how far a quantity can go before the best fit that has it there is clearly worse.

A limit is where the RSS, minimised over everything else, has risen by (t·s)². `pulling` does that minimising, and
`walk` finds the place. This module first puts the problem in the form that they take.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lsqsheet.errors import LsqError
from lsqsheet.expression import Node, evaluate
from lsqsheet.fitting.estimation import solve
from lsqsheet.fitting.inference.profile.pulling import Puller
from lsqsheet.fitting.inference.profile.walk import Walk, spread_of
from lsqsheet.fitting.models.differences import Gaps, gaps_for, split_bounds
from lsqsheet.fitting.nonlinear.search.sampling import spread
from lsqsheet.fitting.points import BLOCK, Points
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Bounds, Solution

Interval = tuple[float, float]

_SAMPLE = BLOCK // 8  # Rows.
_TYPICAL = 1.25  # A sample whose standard errors are within this factor of the whole's has missed no feature.


def profile_limits(
    problem: Problem, solution: Solution, rises: Mapping[Node, float], user_bounds: Bounds
) -> dict[Node, Interval]:
    """For each quantity, given the rise in the RSS that marks its limits.

    A quantity that one of the `user_bounds` stops has that for its limit. A preset's own bounds only keep the search in
    hand, so at one of those the limit is open.
    """
    if len(problem.points) > BLOCK:
        problem, solution, rises = _sampled(problem, solution, rises)
    single, between = split_bounds(problem.bounds, problem.model.parameters, problem.held)
    problem, asked = replace(problem, bounds=single), list(rises)
    if between:
        gaps = gaps_for(single, between)
        model = replace(problem.model, expression=gaps.rewritten(problem.model.expression))
        problem, solution = replace(problem, model=model, bounds=gaps.bounds), _in_gaps(solution, gaps)
        rises = {gaps.rewritten(quantity): rise for quantity, rise in rises.items()}
    found = walk_to_limits(Puller(problem, solution, list(rises)), problem, solution, rises, user_bounds)
    return dict(zip(asked, found.values(), strict=True))


def walk_to_limits(
    puller: Puller, problem: Problem, solution: Solution, rises: Mapping[Node, float], user_bounds: Bounds
) -> dict[Node, Interval]:
    return dict(zip(rises, Walk(puller, problem, solution, rises, user_bounds).intervals(), strict=True))


def _in_gaps(solution: Solution, gaps: Gaps) -> Solution:
    rows: dict[str, Any] = dict(zip(solution.free, np.array(solution.factor), strict=True))
    factor = [rows[name] - rows.get(gaps.leaders.get(name, ""), 0) for name in solution.free]
    return solution._replace(estimates=gaps.of(solution.estimates), factor=factor)


def _sampled(
    problem: Problem, solution: Solution, rises: Mapping[Node, float]
) -> tuple[Problem, Solution, Mapping[Node, float]]:
    """With many rows a profile is nearly a parabola. A sample of x, with y on the curve, shows the rest."""
    values, stride = problem.held | solution.estimates, len(problem.points) / _SAMPLE
    rows = spread(problem.points, _SAMPLE)
    on_curve = evaluate(problem.model.expression, values | rows.columns) + 0 * rows.y
    sample = problem.on(Points(rows.columns, on_curve, rows.weighted(np.full(len(rows), math.sqrt(stride)))))
    try:
        found = solve(sample, near=solution.estimates)
    except LsqError:
        return problem, solution, rises
    ratios = np.array([spread_of(found, each, values)[0] / spread_of(solution, each, values)[0] for each in rises])
    if (np.abs(np.log(ratios)) > math.log(_TYPICAL)).any():
        return problem, solution, rises
    scaled = np.array(list(rises.values())) / np.nan_to_num(ratios, nan=1.0) ** 2
    return sample, found._replace(estimates=solution.estimates), dict(zip(rises, scaled.tolist(), strict=True))
