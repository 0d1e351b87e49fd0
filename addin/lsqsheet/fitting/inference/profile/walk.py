"""Walking along each quantity's profile, outward from its estimate, until the RSS has risen enough.

Let z be the square root of the share of that rise which has been reached. For a linear model z grows in proportion to
the distance, and for a curve it roughly does, so Newton's method on z = 1 takes three or four steps.

Each side of each quantity is a walker. It steps on only from a fit that is within the limits, so it follows the valley
in which the estimates lie, and a step that overshoots is taken again, shorter. If z levels off below 1, or the model's
domain ends first, the data leave that side open.

A vague fit can have other valleys that reach further, as when a steep curve fits between either of two pairs of doses.
So where the limits are lopsided, other starts are tried at each one, and a walker that finds a lower RSS goes on.

The a of a·EXP(k·x), for x far from 0, can have limits many powers of ten either side. Its walker comes up against zero.
Then both sides are walked again by factors: the distance is the logarithm of the quantity's ratio to its estimate.
"""

import math
from collections.abc import Mapping

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.expression import Name, Node, derivative, evaluate, names
from lsqsheet.fitting.inference.profile.pulling import Pulled, Puller
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Bounds, Solution

_MOST_STEPS = 40  # A walker that is still free after these has gone as good as infinitely far.
_ARRIVED = 2e-4  # From this near z = 1, one more Newton step is right to seven digits and needs no check.
_STRENGTH = 150.0  # The pull is this many times stiffer than a profile that reached z = 1 at the target.
_BOLD, _WARY, _RETREAT = 8.0, 2.0, 0.25  # What a step is multiplied by: after successes, after one, and on failure.
_LONGEST_IN_LOGARITHMS = 2.5  # A factor of twelve. A longer step can pass from flat to lost in rounding.
_LARGEST_LOGARITHM = 700.0  # EXP of much more overflows, so a limit beyond this is none.
_NEAR_ZERO = 0.1  # Of the estimate. A walker that ends this near zero, short of it, may have had far to go by factors.
_FINEST = 1e-6  # Of the distance: the least yardstick, which one that is at zero has.
_LEVEL = 0.03  # z has levelled off if doubling the distance would close less than this share of its gap to 1,
_RUNAWAY = 100.0  # and some parameter has grown this many times over, so that this is no shelf between two doses.
_WALL, _EDGE = 1e-4, 1e-2  # Of the distance. Steps this short still fail at a jump in the RSS, or at the domain's edge.
_BLOCKED = 1e-3  # A quantity that makes less than this share of its step is held by a bound, or is at its extreme.
_LOPSIDED = 1.6  # A fit whose limits are all within this factor of the symmetric ones has no other valley near.
_OTHER_STARTS, _DESCENDED, _MOST_RESTARTS = 128, 6, 4  # Starts tried at a limit, those followed down, and the rounds.
_BEYOND = 0.25  # Of what the bounds or the walkers span: how far outside it, either way, those starts reach.
_PRECISION = 1e-6  # Of the rise in the RSS: how near its minimum each pulled fit is taken.
_SHORT = 0.1  # Of the distance. Over a shorter step the pull falls short by about as much as it just did.
_LOWER = 0.998  # Another start has found another valley if its z at the limit is below this.


def spread_of(solution: Solution, quantity: Node, values: Mapping[str, float]) -> tuple[Floats, dict[str, float]]:
    """The quantity's standard error for a scatter of 1, and how fast each parameter follows it, to first order."""
    factor = np.reshape(solution.factor, (len(solution.free), -1 if solution.free else 0))
    along = np.array([evaluate(derivative(quantity, name), values) for name in solution.free], float) @ factor
    spread = np.hypot.reduce(along, initial=0.0)  # Its square could overflow.
    return spread, dict(zip(solution.free, np.nan_to_num(factor @ (along / spread) / spread).tolist(), strict=True))


class Walk:
    """Each array has an entry for each walker: the lower side of every quantity, and then the upper."""

    def __init__(
        self, puller: Puller, problem: Problem, solution: Solution, rises: Mapping[Node, float], user_bounds: Bounds
    ) -> None:
        self.puller, self.least_rss, nonlinear = puller, solution.rss, puller.separation.nonlinear
        units = [puller.units.get(each.name, 0.0) if isinstance(each, Name) else 0.0 for each in rises]
        self.which, self.side = np.tile(np.arange(len(rises)), 2), np.repeat([-1.0, 1.0], len(rises))
        scales = [name for name in puller.units if name not in puller.rates]
        self.rise = np.array(list(rises.values()))[self.which]
        self.in_logarithms = np.array([isinstance(each, Name) and each.name in scales for each in rises])[self.which]
        self.is_own = np.array([[each == Name(name) for name in nonlinear] for each in rises])[self.which]
        self.involves = np.array([[name in names(each) for name in nonlinear] for each in rises])[self.which]
        self.is_derived = np.array([not isinstance(each, Name) for each in rises])[self.which]
        self.user_bounded = np.array([name in user_bounds for name in nonlinear])
        self.is_scale = np.array([name in scales for name in nonlinear])

        values = problem.held | solution.estimates
        first_order = [self._first_order(solution, values, *each) for each in zip(rises.items(), units, strict=True)]
        self.estimate, self.width, self.first_tangent = (
            np.array(each)[self.which] for each in zip(*first_order, strict=True)
        )
        self.size = np.where(self.in_logarithms, 1.0, np.maximum(np.abs(self.estimate), self.width))
        self.longest = np.where(self.in_logarithms, _LONGEST_IN_LOGARITHMS, np.inf)

        count = len(self.which)
        self.unit = np.tile(units, 2)  # Of a quantity whose logarithm the puller has. Otherwise 0.
        self.base = np.zeros(count)  # The estimate of a quantity that is walked by factors. Otherwise 0.
        self.theta, self.tangent = np.empty((2, count, len(nonlinear)))
        self.distance, self.slack, self.z, self.step, self.growth = np.empty((5, count))
        self.walled = np.empty(count, np.bool_)  # Whether a step of about the present length has met a z above 1.
        self.limit = np.empty(count)  # As a distance. NaN while the walker is on its way.

    def _set_out(self, rows: Indexes) -> None:
        tangent = self.first_tangent[rows]
        self.theta[rows], self.tangent[rows] = self.puller.best, tangent * self.side[rows, None]
        self.distance[rows] = self.slack[rows] = self.z[rows] = 0.0
        # A first step that would change some scale by more than a factor of e is too long for the tangent to guide.
        self.step[rows] = np.minimum(
            self.width[rows], 1 / np.abs(tangent[:, self.is_scale]).max(axis=1, initial=1e-300)
        )
        self.growth[rows], self.walled[rows], self.limit[rows] = _BOLD, False, np.nan

    def _first_order(
        self, solution: Solution, values: dict[str, float], asked: tuple[Node, float], unit: float
    ) -> tuple[float, float, list[float]]:
        """A quantity's estimate, the distance to its symmetric limits, and how fast each θ follows it."""
        (quantity, rise), units = asked, self.puller.units
        estimate, (spread, follow) = float(evaluate(quantity, values)), spread_of(solution, quantity, values)
        per_unit = estimate if unit else 1.0
        follow |= {quantity.name: 1.0} if isinstance(quantity, Name) else {}
        width = (float(spread) * math.sqrt(rise) or abs(estimate) / 10 or 1.0) / abs(per_unit)
        tangent = [
            follow.get(name, 0.0) * per_unit / (values[name] if name in units else 1)
            for name in self.puller.separation.nonlinear
        ]
        return math.log(estimate / unit) if unit else estimate, width, tangent

    def intervals(self) -> list[tuple[float, float]]:
        everyone = np.arange(len(self.which))
        self._set_out(everyone)
        self._to_the_limits()
        if not (np.abs(np.log(self.limit / self.width)) < math.log(_LOPSIDED)).all():
            unchecked = np.flatnonzero(np.isfinite(self.limit))
            for turn in range(_MOST_RESTARTS):
                unchecked = self._restarted(unchecked, turn) if len(unchecked) else unchecked
                self._to_the_limits()
                unchecked = unchecked[np.isfinite(self.limit[unchecked])]
        by_preset = self.puller.at_bound(self.theta) & self.involves & ~self.user_bounded
        self.limit[by_preset.any(axis=1) & (self.z < 1 - _ARRIVED)] = np.inf
        ends = self.estimate + self.side * self.limit
        if len(rows := self._stopped_by_zero()):
            self._by_factors(rows)
            ends[rows] = np.where(
                self._arrived[rows], self._outward(rows, self.limit[rows] * self.side[rows]), ends[rows]
            )
        # A scale that could be as near zero as you like is open on that side too.
        sizes = np.where(np.abs(ends) < _LARGEST_LOGARITHM, np.exp(ends), self.side * np.inf)
        lower, upper = np.where(self.unit, self.unit * sizes, ends).reshape(2, -1).tolist()
        return [
            (other, one) if unit < 0 else (one, other)
            for one, other, unit in zip(lower, upper, self.unit, strict=False)
        ]

    @property
    def _arrived(self) -> Flags:
        return np.asarray((np.abs(self.z - 1) < _ARRIVED) & np.isfinite(self.limit))

    def _stopped_by_zero(self) -> Indexes:
        """Both walkers of each quantity that came near zero, unless both found their limits all the same."""
        left = 1 + self.side * self.distance / self.estimate
        near_zero = (left >= 0) & (left < _NEAR_ZERO) & (self.unit == 0)
        return np.flatnonzero(
            (near_zero.reshape(2, -1).any(axis=0) & ~self._arrived.reshape(2, -1).all(axis=0))[self.which]
        )

    def _by_factors(self, rows: Indexes) -> None:
        size = np.abs(self.estimate[rows])
        self.base[rows], self.estimate[rows] = self.estimate[rows], 0.0
        self.width[rows] /= size
        self.first_tangent[rows] *= size[:, None]
        self.in_logarithms[rows] = True
        self._set_out(rows)
        self._to_the_limits()

    def _outward(self, rows: Indexes, place: Floats) -> Floats:
        """The quantity, as the puller has it, at a place on the walk."""
        base = self.base[rows]
        return np.where(base, np.copysign(np.exp(np.log(np.abs(base)) + np.sign(base) * place), base), place)

    def _inward(self, rows: Indexes, value: Floats) -> Floats:
        sign = np.sign(self.base[rows])
        return np.where(sign, sign * (np.log(sign * value) - np.log(sign * self.base[rows])), value)

    def _to_the_limits(self) -> None:
        for _ in range(_MOST_STEPS):
            if not len(rows := np.flatnonzero(np.isnan(self.limit))):
                return
            self._step(rows)
        self.limit = np.where(np.isnan(self.limit), np.where(self.walled, self.distance, np.inf), self.limit)

    def _pulls(self, rows: Indexes, aim: Floats, theta: Floats) -> tuple[Indexes, Floats, Floats, Floats]:
        """The arguments with which to pull these walkers to a distance."""
        place = self.estimate[rows] + self.side[rows] * aim
        theta = np.where(self.is_own[rows], self._outward(rows, place)[:, None], theta)
        target = self._outward(rows, place + self.side[rows] * self.slack[rows])
        return self.which[rows], theta, target, self._strength(rows, aim) / np.where(self.base[rows], np.abs(target), 1)

    def _strength(self, rows: Indexes, aim: Floats) -> Floats:
        return np.asarray(_STRENGTH * np.sqrt(self.rise[rows]) / self._yardstick(rows, aim))

    def _yardstick(self, rows: Indexes, distance: Floats) -> Floats:
        """The distance itself, unless that has brought a huge estimate near zero, where far smaller changes tell."""
        nearness = np.abs(self.estimate[rows] + self.side[rows] * distance) / _NEAR_ZERO
        return np.where(self.in_logarithms[rows], distance, np.clip(nearness, _FINEST * distance, distance))

    def _pull(self, rows: Indexes, aim: Floats, theta: Floats) -> tuple[Pulled, Floats, Floats, Floats, Floats]:
        """The fits, the distance that each reached, how far short of its target that is, z, and the slope of z."""
        rise, side = self.rise[rows], self.side[rows]
        tolerance = _PRECISION * float((rise / (rise + self.least_rss)).min())
        pulled = self.puller.pull(*self._pulls(rows, aim, theta), tolerance)
        reached = side * (self._inward(rows, pulled.value) - self.estimate[rows])
        slack, z = aim + self.slack[rows] - reached, np.sqrt(np.maximum(pulled.rss - self.least_rss, 0) / rise)
        return pulled, reached, slack, z, self._strength(rows, aim) ** 2 * slack / (rise * z)

    def _warped(self, rows: Indexes, distance: Floats) -> Floats:
        """Far out, parameters tend to follow a quantity's logarithm, so that is what they are extrapolated along."""
        size = self.size[rows]
        return np.where(self.in_logarithms[rows], distance, size * np.arcsinh(distance / size))

    def _step(self, rows: Indexes) -> None:
        distance, step = self.distance[rows], self.step[rows]
        aim, behind = distance + step, self._warped(rows, distance)
        ahead = self.tangent[rows] * (self._warped(rows, aim) - behind)[:, None]
        ahead /= np.abs(ahead[:, self.is_scale]).max(axis=1, keepdims=True, initial=_LONGEST_IN_LOGARITHMS)
        pulled, reached, slack, z, slope = self._pull(rows, aim, self.theta[rows] + _LONGEST_IN_LOGARITHMS * ahead)

        newton = np.where(slope > 0, (1 - z) / slope, np.copysign(np.inf, 1 - z))
        tangent = (pulled.theta - self.theta[rows]) / (self._warped(rows, reached) - behind)[:, None]
        tangent = np.where(np.isfinite(tangent), tangent, 0.0)
        progress = (reached - distance) / step
        arrived = (np.abs(z - 1) < _ARRIVED) & (np.abs(newton) < _EDGE * self._yardstick(rows, aim))
        held = self.puller.at_bound(pulled.theta) & self.involves[rows]
        stalled = np.abs(reached - distance) < _BLOCKED * (step + self.slack[rows])
        blocked = (z < 1) & stalled & (held.any(axis=1) | self.is_derived[rows])
        good = arrived | blocked | ((z < 1) & (progress >= _BLOCKED))

        if (failed := ~good).any():
            share = progress + newton / step  # Of this step, at which Newton's method puts the limit.
            guided = (z > 1) & (share > _RETREAT / 2) & (share < 1)
            self.tangent[rows] = np.where(guided[:, None], tangent, 0.0)
            self.slack[rows] = np.where(guided, slack, 0.0)
            self._retreat(rows[failed], np.where(guided, share, _RETREAT)[failed], ((z > 1) & (z < np.inf))[failed])

        is_open = (z < 1) & self._levelled_off(rows, pulled, reached, z, slope)
        is_open |= blocked & (self._has_run_away(pulled.theta) & self.involves[rows]).any(axis=1)
        limit = np.where(arrived, reached + newton, np.where(is_open, np.inf, np.where(blocked, reached, np.nan)))
        following = np.minimum(newton, np.minimum(step * self.growth[rows], self.longest[rows]))
        rows = rows[good]
        self.limit[rows], self.step[rows], self.z[rows] = limit[good], following[good], z[good]
        self.theta[rows], self.tangent[rows], self.distance[rows] = pulled.theta[good], tangent[good], reached[good]
        self.slack[rows] = np.where(arrived | (following < _SHORT * reached), slack, 0.0)[good]
        self.growth[rows] = np.minimum(self.growth[rows] * _WARY, _BOLD)
        self.walled[rows] &= (following < reached / 2)[good]

    def _retreat(self, rows: Indexes, share: Floats, overshot: Flags) -> None:
        """Unless it `overshot`, a step failed because the model had no value, or could not follow the pull."""
        step, distance = self.step[rows], self.distance[rows]
        self.walled[rows] |= overshot
        self.step[rows], self.growth[rows] = step * share, _WARY
        at_end = step < np.where(self.walled[rows], _WALL, _EDGE) * self._yardstick(rows, distance)
        self.limit[rows] = np.where(at_end, np.where(self.walled[rows], distance, np.inf), np.nan)

    def _levelled_off(self, rows: Indexes, pulled: Pulled, reached: Floats, z: Floats, slope: Floats) -> Flags:
        usual = np.abs(self.puller.best_linear).max(initial=0)
        runaway = np.abs(pulled.linear).max(axis=1, initial=0) > _RUNAWAY * usual
        runaway |= reached > np.where(self.in_logarithms[rows], 2 * math.log(_RUNAWAY), _RUNAWAY * self.size[rows])
        return np.asarray(runaway & ~(np.abs(slope) * reached > _LEVEL * (1 - z)))

    def _has_run_away(self, theta: Floats) -> Flags:
        best = self.puller.best
        return np.asarray(np.abs(theta - best) > np.where(self.is_scale, math.log(_RUNAWAY), _RUNAWAY * np.abs(best)))

    def _restarted(self, rows: Indexes, turn: int) -> Indexes:
        """Try θ from all over what the bounds or the walkers span. Returns the `rows` that can go further."""
        hypercube, best = LatinHypercube(turn, _OTHER_STARTS), self.puller.best
        reach = np.where(self.is_scale, 2 * _LONGEST_IN_LOGARITHMS, np.inf)
        least, greatest = np.clip(np.sort(self.theta - best, axis=0)[[0, -1]], -reach, reach)
        if box := self.puller.box:
            bounded = np.isfinite(box.upper - box.lower)
            least, greatest = np.where(bounded, box.lower - best, least), np.where(bounded, box.upper - best, greatest)
        shares = (1 + 2 * _BEYOND) * np.array([hypercube.uniform() for _ in best]).T - _BEYOND
        starts = np.vstack([self.theta, best + least + shares * (greatest - least)])

        each = rows.repeat(len(starts))
        costs = self.puller.cost(*self._pulls(each, self.limit[each], np.tile(starts, (len(rows), 1))))
        chosen = costs.reshape(len(rows), -1).argsort(axis=1)[:, :_DESCENDED].ravel()
        each = rows.repeat(_DESCENDED)
        pulled, reached, _, z, slope = self._pull(each, self.limit[each], starts[chosen])
        short = self.limit[each] - reached
        at_limit = np.where((short < _EDGE * reached) & (z < 1), z + np.nan_to_num(slope) * short, np.inf)
        lowest = at_limit.reshape(-1, _DESCENDED).argmin(axis=1) + _DESCENDED * np.arange(len(rows))
        lowest = lowest[at_limit[lowest] < _LOWER * np.minimum(self.z[rows], 1)]

        rows = np.asarray(each[lowest])
        self.theta[rows], self.distance[rows], self.z[rows] = pulled.theta[lowest], reached[lowest], z[lowest]
        self.step[rows] = np.minimum(reached[lowest] / 10, self.longest[rows])
        self.tangent[rows], self.slack[rows], self.growth[rows], self.limit[rows] = 0.0, 0.0, _BOLD, np.nan
        return rows
