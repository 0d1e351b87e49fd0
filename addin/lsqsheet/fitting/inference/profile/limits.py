"""Profile-likelihood limits: how far a quantity can go before the best fit that has it there is clearly worse.

A limit is where the RSS, minimised over everything else, has risen by (t·s)². `pulling` does that minimising, and
`walk` finds the place. This module first puts the problem in the form that they take.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError
from lsqsheet.expression import Node, evaluate
from lsqsheet.fitting.estimation import solve
from lsqsheet.fitting.inference.profile.pulling import Fitted, Puller
from lsqsheet.fitting.inference.profile.walk import Spreads, Walk
from lsqsheet.fitting.inference.scales import scale_parameters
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
    fit, each_rise = Fitted(problem, solution, scale_parameters(problem, solution)), np.array(list(rises.values()))
    return dict(zip(rises, limits_of_each([fit], list(rises), each_rise[None], user_bounds)[0], strict=True))


def limits_of_each(
    fits: Sequence[Fitted], quantities: Sequence[Node], rises: Floats, user_bounds: Bounds
) -> list[list[Interval]]:
    """Likewise for many fits of one model, with a row of `rises` for each. Those that are alike are walked together."""
    alike: dict[tuple[Any, ...], dict[int, tuple[Fitted, Floats]]] = defaultdict(dict)
    for place, (fit, rise) in enumerate(zip(fits, rises, strict=True)):
        if len(fit.problem.points) > BLOCK:
            fit, rise = _sampled(fit, quantities, rise)
        fit, asked = _with_single_bounds(fit, tuple(quantities))
        problem, size = fit.problem, len(fit.problem.points).bit_length()  # Short data would be padded to the longest.
        alike[asked, problem.model.expression, *problem.held.items(), *problem.bounds, fit.scales, size][place] = (
            fit,
            rise,
        )
    found: dict[int, list[Interval]] = {}
    for (asked, *_), batch in alike.items():
        together, each_rise = zip(*batch.values(), strict=True)
        found |= zip(batch, Walk(Puller(together, asked), np.array(each_rise), user_bounds).intervals(), strict=True)
    return [found[place] for place in range(len(fits))]


def _with_single_bounds(fit: Fitted, quantities: tuple[Node, ...]) -> tuple[Fitted, tuple[Node, ...]]:
    """A bound between two parameters becomes a bound on the gap between them."""
    problem = fit.problem
    if problem.bounds.keys() <= fit.solution.estimates.keys():
        return fit, quantities
    single, between = split_bounds(problem.bounds, problem.model.parameters, problem.held)
    if not between:
        return fit._replace(problem=replace(problem, bounds=single)), quantities
    gaps = gaps_for(single, between)
    model = replace(problem.model, expression=gaps.rewritten(problem.model.expression))
    problem, solution = replace(problem, model=model, bounds=gaps.bounds), _in_gaps(fit.solution, gaps)
    return Fitted(problem, solution, scale_parameters(problem, solution)), tuple(map(gaps.rewritten, quantities))


def _in_gaps(solution: Solution, gaps: Gaps) -> Solution:
    rows: dict[str, Any] = dict(zip(solution.free, np.array(solution.factor), strict=True))
    factor = [rows[name] - rows.get(gaps.leaders.get(name, ""), 0) for name in solution.free]
    return solution._replace(estimates=gaps.of(solution.estimates), factor=factor)


def _sampled(fit: Fitted, quantities: Sequence[Node], rises: Floats) -> tuple[Fitted, Floats]:
    """With many rows a profile is nearly a parabola. A sample of x, with y on the curve, shows the rest."""
    problem, solution, scales = fit
    values, stride = problem.held | solution.estimates, len(problem.points) / _SAMPLE
    rows = spread(problem.points, _SAMPLE)
    on_curve = evaluate(problem.model.expression, values | rows.columns) + 0 * rows.y
    sample = problem.on(Points(rows.columns, on_curve, rows.weighted(np.full(len(rows), math.sqrt(stride)))))
    try:
        found = solve(sample, near=solution.estimates)
    except LsqError:
        return fit, rises
    spreads = Spreads([found, solution])
    ratios = np.array([np.divide(*spreads.of(each, values)[0]) for each in quantities])
    if (np.abs(np.log(ratios)) > math.log(_TYPICAL)).any():
        return fit, rises
    return Fitted(sample, found._replace(estimates=solution.estimates), scales), rises / np.nan_to_num(
        ratios, nan=1.0
    ) ** 2
