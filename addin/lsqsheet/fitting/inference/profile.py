"""Profile-likelihood limits: how far a quantity can go before the best fit that has it there is clearly worse.

A limit is where the RSS, minimised over everything else, has risen by (t·s)². Let z be the square root of the share of
that rise which has been reached. For a linear model z grows in proportion to the distance from the estimate, and for a
curve it roughly does, so Newton's method on z = 1 takes three or four steps.

Each side of each quantity is a walker. It steps outward from its last good fit, so it follows the valley in which the
estimates lie. A step that overshoots is taken again, shorter. If z levels off below 1, or the model's domain ends
first, the data leave that side open.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.errors import LsqError
from lsqsheet.expression import Name, Node, derivative, evaluate, names
from lsqsheet.fitting.estimation import solve
from lsqsheet.fitting.inference.pulling import Pulled, Puller
from lsqsheet.fitting.models.differences import Gaps, gaps_for, split_bounds
from lsqsheet.fitting.points import BLOCK, Points
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Bounds, Solution

Interval = tuple[float, float]

_MOST_STEPS = 80
_ARRIVED = 2e-4  # From this near z = 1, one more Newton step is right to seven digits and needs no check.
_OVERSHOT = 1.2  # A fit that is worse than this may have fallen out of the valley, so no walk goes on from it.
_STRENGTH = 30.0  # The pull is this many times stiffer than a profile that reached z = 1 at the target.
_BOLD, _WARY, _RETREAT = 5.0, 2.0, 0.25  # What a step is multiplied by: after success, once one has failed, on failure.
_LONGEST_IN_LOGARITHMS = 2.5  # A factor of twelve. A longer step can pass from flat to lost in rounding.
_FAR, _FAR_IN_LOGARITHMS = 1e8, 35.0  # In sizes of the estimate. A limit beyond this is as good as none.
_LEVEL = 1e-3  # z has levelled off if doubling the distance would close less than this share of its gap to 1,
_RUNAWAY = 300.0  # and some parameter has grown this many times over, so that this is no shelf between two doses.
_WALL, _EDGE = 1e-6, 1e-2  # Of the distance. Steps this short still fail at a jump in the RSS, or at the domain's edge.
_BLOCKED = 1e-3  # A quantity that makes less than this share of its step is held by a bound, or is at its extreme.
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
    walk = _Walk(puller, problem, solution, rises, user_bounds)
    walk.to_the_limits()
    return dict(zip(rises, walk.intervals(), strict=True))


def _in_gaps(solution: Solution, gaps: Gaps) -> Solution:
    rows: dict[str, Any] = dict(zip(solution.free, np.array(solution.factor), strict=True))
    factor = [rows[name] - rows.get(gaps.leaders.get(name, ""), 0) for name in solution.free]
    return solution._replace(estimates=gaps.of(solution.estimates), factor=factor)


def _sampled(
    problem: Problem, solution: Solution, rises: Mapping[Node, float]
) -> tuple[Problem, Solution, Mapping[Node, float]]:
    """With many rows a profile is nearly a parabola. A sample of x, with y on the curve, shows the rest."""
    values, stride = problem.held | solution.estimates, len(problem.points) / (BLOCK // 8)
    places = np.arange(BLOCK // 8)
    rows = problem.points[((places + np.sqrt(2) * places**2 % 1) * stride).astype(np.intp)]
    on_curve = evaluate(problem.model.expression, values | rows.columns) + 0 * rows.y
    sample = problem.on(Points(rows.columns, on_curve, rows.weighted(np.full(len(rows), math.sqrt(stride)))))
    try:
        found = solve(sample, near=solution.estimates)
    except LsqError:
        return problem, solution, rises
    ratios = np.array([_spread(found, each, values)[0] / _spread(solution, each, values)[0] for each in rises])
    if (np.abs(np.log(ratios)) > math.log(_TYPICAL)).any():
        return problem, solution, rises
    scaled = np.array(list(rises.values())) / np.nan_to_num(ratios, nan=1.0) ** 2
    return sample, found._replace(estimates=solution.estimates), dict(zip(rises, scaled.tolist(), strict=True))


def _spread(solution: Solution, quantity: Node, values: Mapping[str, float]) -> tuple[Floats, dict[str, float]]:
    """The quantity's standard error for a scatter of 1, and how fast each parameter follows it, to first order."""
    factor = np.reshape(solution.factor, (len(solution.free), -1 if solution.free else 0))
    along = np.array([evaluate(derivative(quantity, name), values) for name in solution.free], float) @ factor
    variance = along @ along
    return np.sqrt(variance), dict(zip(solution.free, np.nan_to_num(factor @ along / variance).tolist(), strict=True))


class _Walk:
    """Each array has an entry for each walker: the lower side of every quantity, and then the upper."""

    def __init__(
        self, puller: Puller, problem: Problem, solution: Solution, rises: Mapping[Node, float], user_bounds: Bounds
    ) -> None:
        self.puller = puller
        self.least_rss, nonlinear = solution.rss, puller.separation.nonlinear
        values = problem.held | solution.estimates
        self.signs = [puller.signs.get(each.name, 0.0) if isinstance(each, Name) else 0.0 for each in rises]

        estimates, widths, tangents = [], [], []
        for (quantity, rise), sign in zip(rises.items(), self.signs, strict=True):
            estimate, (spread, follow) = float(evaluate(quantity, values)), _spread(solution, quantity, values)
            per_unit = estimate if sign else 1.0
            follow |= {quantity.name: 1.0} if isinstance(quantity, Name) else {}
            estimates.append(math.log(abs(estimate)) if sign else estimate)
            widths.append((float(spread) * math.sqrt(rise) or abs(estimate) / 10 or 1.0) / abs(per_unit))
            tangents.append(
                [follow.get(name, 0.0) * per_unit / (values[name] if name in puller.signs else 1) for name in nonlinear]
            )
        self.which, self.side = np.tile(np.arange(len(rises)), 2), np.repeat([-1.0, 1.0], len(rises))
        self.estimate, self.rise = np.array(estimates)[self.which], np.array(list(rises.values()))[self.which]
        self.in_logarithms = np.array(self.signs)[self.which] != 0
        self.is_own = np.array([[each == Name(name) for name in nonlinear] for each in rises])[self.which]
        self.user_bounded = np.array([name in user_bounds for name in nonlinear])
        self.involved = np.array([[name in names(each) for name in nonlinear] for each in rises])[self.which]
        self.linear_sizes = np.abs(puller.best_linear).max(initial=0)

        width, count = np.array(widths)[self.which], len(self.which)
        self.size = np.where(self.in_logarithms, 1.0, np.maximum(np.abs(self.estimate), width))
        self.far = np.where(self.in_logarithms, _FAR_IN_LOGARITHMS, _FAR * self.size)
        self.longest = np.where(self.in_logarithms, _LONGEST_IN_LOGARITHMS, np.inf)
        self.theta, self.tangent = np.tile(puller.best, (count, 1)), np.array(tangents)[self.which] * self.side[:, None]
        self.distance, self.slack, self.z = np.zeros(count), np.zeros(count), np.zeros(count)
        self.step, self.growth = np.minimum(width, self.longest / 2), np.full(count, _BOLD)
        self.limit = np.full(count, np.nan)  # As a distance. NaN while the walker is on its way.

    def to_the_limits(self) -> None:
        for _ in range(_MOST_STEPS):
            if not len(rows := np.flatnonzero(np.isnan(self.limit))):
                return
            self._step(rows)
        stuck = np.isnan(self.limit)
        self.limit[stuck] = np.where(self.z > 2 - _OVERSHOT, self.distance, np.inf)[stuck]

    def intervals(self) -> list[Interval]:
        ends = (self.estimate + self.side * self.limit).reshape(2, -1).T
        found = []
        for (lower, upper), sign in zip(ends.tolist(), self.signs, strict=True):
            if sign:
                near, far = math.exp(lower) or -math.inf, math.exp(upper)
                lower, upper = (near, far) if sign > 0 else (-far, -near)
            found.append((lower, upper))
        return found

    def _warped(self, rows: Indexes, distance: Floats) -> Floats:
        """Far out, parameters tend to follow a quantity's logarithm, so that is what they are extrapolated along."""
        size = self.size[rows]
        return np.where(self.in_logarithms[rows], distance, size * np.arcsinh(distance / size))

    def _step(self, rows: Indexes) -> None:
        distance, step, side, rise = self.distance[rows], self.step[rows], self.side[rows], self.rise[rows]
        aim = distance + step
        target, strength = self.estimate[rows] + side * (aim + self.slack[rows]), _STRENGTH * np.sqrt(rise) / aim
        ahead = self._warped(rows, aim) - self._warped(rows, distance)
        start = self.theta[rows] + self.tangent[rows] * ahead[:, None]
        start = np.where(self.is_own[rows], (self.estimate[rows] + side * aim)[:, None], start)
        tolerance = 1e-8 * float((rise / (rise + self.least_rss)).min())
        pulled = self.puller.pull(self.which[rows], start, target, strength, tolerance)

        reached, slack = side * (pulled.value - self.estimate[rows]), side * (target - pulled.value)
        z = np.sqrt(np.maximum(pulled.rss - self.least_rss, 0) / rise)
        slope = strength**2 * slack / (rise * z)
        newton = np.where(slope > 0, (1 - z) / slope, np.copysign(np.inf, 1 - z))
        good = z < _OVERSHOT
        self._retreat(rows[~good], z[~good], (reached + newton - distance)[~good])
        if not good.any():
            return

        limit = np.where(np.abs(z - 1) < _ARRIVED, reached + np.clip(newton, -0.01 * aim, 0.01 * aim), np.nan)
        blocked = (z < 1) & (reached - distance < _BLOCKED * step) & np.isnan(limit)
        by_preset = (self.puller.at_bound(pulled.theta) & self.involved[rows] & ~self.user_bounded).any(axis=1)
        limit = np.where(blocked, np.where(by_preset, np.inf, reached), limit)
        is_open = (z < 1) & ((reached > self.far[rows]) | self._levelled_off(rows, pulled, reached, z, slope))
        limit = np.where(is_open & ~blocked, np.inf, limit)
        moved = self._warped(rows, reached) - self._warped(rows, distance)
        tangent = np.nan_to_num((pulled.theta - self.theta[rows]) / moved[:, None], posinf=0, neginf=0)
        crossed = (z - 1) * (self.z[rows] - 1) < 0
        reach = np.minimum(np.abs(step) * np.where(crossed, 0.5, self.growth[rows]), self.longest[rows])
        following = np.clip(newton, -np.minimum(reach, reached / 2), reach)
        limit = np.where(np.isnan(limit) & (reach < _WALL * reached), reached, limit)

        rows = rows[good]
        self.limit[rows], self.step[rows], self.z[rows] = limit[good], following[good], z[good]
        self.theta[rows], self.tangent[rows] = pulled.theta[good], tangent[good]
        self.distance[rows] = reached[good]
        self.slack[rows] = np.where(np.abs(following) < 0.1 * reached, slack, 0.0)[good]

    def _retreat(self, rows: Indexes, z: Floats, suggested: Floats) -> None:
        """Newton's step from beyond the limit serves, if it lands well within the step that failed."""
        if not len(rows):
            return
        step, distance = self.step[rows], self.distance[rows]
        share = np.where(suggested / step > 0, np.clip(suggested / step, _RETREAT / 2, 0.8), _RETREAT)
        self.step[rows], self.growth[rows], self.slack[rows] = step * share, _WARY, 0.0
        self.tangent[rows[~np.isfinite(z)]] = 0.0  # It may be the guess at θ that left the domain.
        at_wall = np.abs(step) < np.where(np.isfinite(z), _WALL, _EDGE) * distance
        self.limit[rows] = np.where(at_wall, np.where(np.isfinite(z), distance, np.inf), np.nan)

    def _levelled_off(self, rows: Indexes, pulled: Pulled, reached: Floats, z: Floats, slope: Floats) -> Flags:
        runaway = np.abs(pulled.linear).max(axis=1, initial=0) > _RUNAWAY * self.linear_sizes
        runaway |= reached > np.where(self.in_logarithms[rows], 2 * math.log(_RUNAWAY), _RUNAWAY * self.size[rows])
        return np.asarray(runaway & ~(np.abs(slope) * reached > _LEVEL * (1 - z)))
