"""The deepest valley of each data set in a stack, for a curve that is one step between two levels.

On vague or flat data such a curve has a valley at each gap between the doses. Many have no foot: the RSS falls for
ever as the step becomes a jump, or moves away and leaves only its tail among the data. So starts from all over race
downhill, in laps, and the leader is followed until it stops gaining. The slope and the EC50 move by factors, in
which the way to infinity is nearly straight.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.groups.stacks.grid import Step
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.projection import Projection, Trials
from lsqsheet.fitting.nonlinear.stack import StackedProjection

SAME_VALLEY = 1e-3  # Of the RSS.

_SHORT_LAPS, _LONG_LAPS = (5, 7), (20,) * 5  # Steps.
_ROUGH, _FINE = 1e-5, 1e-11  # The tolerances of a short lap and of a long one.
_CREEPING = 1e-8  # Of the RSS. A long lap that gains less has reached a foot, or is on a slope that has none.
_HOPELESS = 0.1  # Of y's variation. A start that leaves so much more of it than the leader is in the wrong place,
_BEHIND = 1.5  # if its RSS is also this many times as great.
_CATCHING_UP = 2  # Laps at its latest pace, in which a trial must be able to catch the leader.
_ALIKE = 1e-4  # Of the RSS. Trials that are so close are taken to be in one valley.
_IN_ONE_VALLEY = 2  # Trials that go on. The first may have overshot a shallow foot, onto the level ground beyond.
_BEYOND_REASON = 1e5  # Spans of y. A plateau that is further off cancels, until rounding errors hide the slope.
_AT_START = 3.0  # A logarithm's value. Not 0, since the descent measures a parameter's steps against its size.


def deepest(projection: StackedProjection, step: Step, starts: Floats, box: Box | None) -> Floats:
    """θ for each data set, from `starts`, which are (starts, data sets, θ)."""
    race = _Race(projection, step, starts, box)
    for steps in _SHORT_LAPS:
        race.run(steps, _ROUGH)
    for steps in _LONG_LAPS:
        race.run(steps, _FINE, least_gain=_CREEPING)
    return race.leaders


class _Race:
    """`theta`, `rss` and `going` are by start, and then by data set."""

    def __init__(self, projection: StackedProjection, step: Step, starts: Floats, box: Box | None) -> None:
        self.projection, self.step, self.box = projection, step, box
        self.theta, self.rss = starts.copy(), projection.rss_of_each(starts)
        least = self.rss.min(axis=0)
        self.going = self.rss < np.maximum(_BEHIND * least, least + _HOPELESS * projection.stack.variation)

    @property
    def leaders(self) -> Floats:
        return np.asarray(self.theta[self.rss.argmin(axis=0), self.projection.sets])

    def run(self, steps: int, tolerance: float, least_gain: float = -np.inf) -> None:
        trials = self.going.nonzero()
        if not len(sets := trials[1]):
            return
        before = self.rss[trials]
        projection, box = self.projection.keeping(sets), self.box and self.box.keeping(sets)
        self.theta[trials], self.rss[trials] = descend_by_factors(
            projection, self.step, self.theta[trials], box, steps, tolerance
        )
        pace, ranked = self.rss[trials] / before, np.sort(self.rss, axis=0)
        can_catch_up = self.rss[trials] * pace**_CATCHING_UP <= ranked[0, sets] * (1 + SAME_VALLEY)
        is_spare = np.zeros(ranked.shape, dtype=bool)
        is_spare[_IN_ONE_VALLEY:] = ranked[_IN_ONE_VALLEY:] < ranked[:-_IN_ONE_VALLEY] * (1 + _ALIKE)
        np.put_along_axis(is_spare, self.rss.argsort(axis=0), is_spare.copy(), axis=0)
        self.going[trials] = can_catch_up & ~is_spare[trials] & (1 - pace > least_gain)


def descend_by_factors(
    projection: StackedProjection, step: Step, theta: Floats, box: Box | None, steps: int, tolerance: float
) -> tuple[Floats, Floats]:
    """As `descend`."""
    stack = projection.stack
    furthest = np.abs(stack.y).max(axis=0) + _BEYOND_REASON * np.sqrt(stack.variance)
    scaled = _ByFactors(projection, step, theta, furthest[projection.sets])
    if not box:
        ended, rss = descend(scaled, scaled.inward(theta), None, steps, tolerance, None)
        return scaled.outward(ended), rss
    lower, upper = scaled.inward(box.lower), scaled.inward(box.upper)
    inner = Box(np.minimum(lower, upper), np.maximum(lower, upper))
    ended, rss = descend(scaled, scaled.inward(theta), inner, steps, tolerance, None)
    return np.select([ended == lower, ended == upper], [box.lower, box.upper], scaled.outward(ended)), rss


@dataclass
class _ByFactors(Projection):
    """Each θ is the natural logarithm of a ratio to the trial's `start`: that of the slope, or of the EC50."""

    plain: StackedProjection
    step: Step
    start: Floats
    furthest: Floats  # The greatest linear parameter that counts.

    def __post_init__(self) -> None:
        self.count, self._sizes = self.plain.count, self.step.sizes(self.start)
        self._is_logarithm = self.step.is_logarithm(self.start)

    def keeping(self, trials: np.ndarray | slice) -> _ByFactors:
        return _ByFactors(self.plain.keeping(trials), self.step, self.start[trials], self.furthest[trials])

    def inward(self, theta: Floats) -> Floats:
        ratios = np.log(np.maximum(theta / self.start, 0))
        return np.where(self._is_logarithm, (theta - self.start) / self._sizes, ratios) + _AT_START

    def outward(self, theta: Floats) -> Floats:
        ratios = theta - _AT_START
        return np.where(self._is_logarithm, self.start + self._sizes * ratios, self.start * np.exp(ratios))

    def trials(self, theta: Floats) -> Trials:
        found = self.plain.trials(values := self.outward(theta))
        np.multiply(found.jacobian, self.step.sizes(values)[:, None], out=found.jacobian)
        found.rss[np.abs(found.linear).max(axis=1, initial=0) > self.furthest] = np.inf
        return found._replace(theta=theta)
