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
from collections.abc import Mapping, Sequence

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.expression import Name, Node, Value, derivative, evaluate, names
from lsqsheet.fitting.inference.profile.pulling import Pulled, Puller
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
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
_LOPSIDED = 1.6  # A fit whose limits are all within this factor of the symmetric ones has no other valley near,
_VAGUE = 0.5  # unless those of some scale are further than this from it, in its logarithm.
_OTHER_STARTS, _MOST_RESTARTS = 128, 4  # Starts tried at a limit, and the rounds of that.
_BEST, _BANDS = 4, 4  # Those followed down: the very best, and for each θ the best in each of so many ranges.
_REACH = 15.0  # In a scale's logarithm: the most that they span either way, which is that of a long series of doses.
_BEYOND = 0.25  # Of what the bounds or the walkers span: how far outside it, either way, those starts reach.
_PRECISION = 1e-6  # Of the rise in the RSS: how near its minimum each pulled fit is taken.
_SHORT = 0.1  # Of the distance. Over a shorter step the pull falls short by about as much as it just did.
_JUST_BEYOND = 2e-3  # Of the distance. A start that is still within the limits there has found another valley.


class Spreads:
    """What the covariance of each of these solutions says of a quantity. They have the same `parameters`."""

    def __init__(self, solutions: Sequence[Solution]) -> None:
        self.parameters = list(solutions[0].estimates)
        self.factors = np.zeros((len(solutions), len(self.parameters), len(self.parameters)))
        for factor, solution in zip(self.factors, solutions, strict=True):
            if solution.free:
                factor[list(map(self.parameters.index, solution.free)), : len(solution.factor[0])] = solution.factor
        self.is_free = self.factors.any(axis=2)

    def of(self, quantity: Node, values: Mapping[str, Value]) -> tuple[Floats, dict[str, Floats]]:
        """Its standard error for a scatter of 1, and how fast each parameter follows it, to first order."""
        gradient = np.empty(self.is_free.shape)
        for place, name in enumerate(self.parameters):
            gradient[:, place] = evaluate(derivative(quantity, name), values)
        along = np.where(self.is_free, gradient, 0.0)[:, None] @ self.factors
        spread = np.hypot.reduce(along, axis=2, initial=0.0)  # Its square could overflow.
        follow = np.vecdot(self.factors, along / spread[..., None]) / spread
        return spread[:, 0], dict(zip(self.parameters, np.where(np.isfinite(follow), follow, 0.0).T, strict=True))


class Walk:
    """Each array has an entry for each walker: the lower side of every quantity of every fit, and then the upper."""

    def __init__(self, puller: Puller, rises: Floats, user_bounds: Bounds) -> None:
        """`rises` has a row for each of the puller's fits, and a column for each of its quantities."""
        self.puller, quantities, nonlinear = puller, puller.quantities, puller.separation.nonlinear
        self.which, self.side = np.tile(np.arange(rises.size), 2), np.repeat([-1.0, 1.0], rises.size)
        self.fit, asked = np.divmod(self.which, len(quantities))
        scales = [name for name in puller.units if name not in puller.rates]
        self.rise, self.best = rises[self.fit, asked], puller.best[self.fit]
        self.least_rss = np.array([fit.solution.rss for fit in puller.fits])[self.fit]
        self.in_logarithms = np.array([isinstance(each, Name) and each.name in scales for each in quantities])[asked]
        self.is_own = np.array([[each == Name(name) for name in nonlinear] for each in quantities])[asked]
        self.involves = np.array([[name in names(each) for name in nonlinear] for each in quantities])[asked]
        self.is_derived = np.array([not isinstance(each, Name) for each in quantities])[asked]
        self.user_bounded = np.array([name in user_bounds for name in nonlinear])
        self.is_scale = np.array([name in scales for name in nonlinear])

        self.spreads = Spreads([fit.solution for fit in puller.fits])
        self.unit, self.estimate, self.width, self.first_tangent = (
            np.array(each)[asked, self.fit] for each in zip(*map(self._first_order, quantities, rises.T), strict=True)
        )
        self.size = np.where(self.in_logarithms, 1.0, np.maximum(np.abs(self.estimate), self.width))
        self.longest = np.where(self.in_logarithms, _LONGEST_IN_LOGARITHMS, np.inf)

        count = len(self.which)
        self.base = np.zeros(count)  # The estimate of a quantity that is walked by factors. Otherwise 0.
        self.theta, self.tangent = np.empty((2, count, len(nonlinear)))
        self.distance, self.slack, self.z, self.step, self.growth = np.empty((5, count))
        self.walled = np.empty(count, np.bool_)  # Whether a step of about the present length has met a z above 1.
        self.limit = np.empty(count)  # As a distance. NaN while the walker is on its way.

    def _set_out(self, rows: Indexes) -> None:
        tangent = self.first_tangent[rows]
        self.theta[rows], self.tangent[rows] = self.best[rows], tangent * self.side[rows, None]
        self.distance[rows] = self.slack[rows] = self.z[rows] = 0.0
        # A first step that would change some scale by more than a factor of e is too long for the tangent to guide.
        self.step[rows] = np.minimum(
            self.width[rows], 1 / np.abs(tangent[:, self.is_scale]).max(axis=1, initial=1e-300)
        )
        self.growth[rows], self.walled[rows], self.limit[rows] = _BOLD, False, np.nan

    def _first_order(self, quantity: Node, rise: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """For each fit: a quantity's unit, its estimate, its symmetric limits' distance, and how fast each θ follows.

        The unit is 0 unless the puller has the quantity's logarithm.
        """
        values, units, zeros = self.puller.values, self.puller.units, np.zeros(len(rise))
        spread, follow = self.spreads.of(quantity, values)
        estimate, unit = evaluate(quantity, values) + zeros, zeros
        if isinstance(quantity, Name):
            follow[quantity.name], unit = zeros + 1, units.get(quantity.name, zeros)
        per_unit = np.where(unit, estimate, 1.0)
        width = np.where(spread, spread * np.sqrt(rise), np.where(estimate, np.abs(estimate) / 10, 1.0))
        nonlinear = self.puller.separation.nonlinear
        tangent = np.transpose([follow[name] * per_unit / (values[name] if name in units else 1) for name in nonlinear])
        return unit, np.where(unit, np.log(estimate / unit), estimate), width / np.abs(per_unit), tangent

    def intervals(self) -> list[list[tuple[float, float]]]:
        """For each fit, those of each quantity."""
        everyone = np.arange(len(self.which))
        self._set_out(everyone)
        self._to_the_limits()
        is_even = np.abs(np.log(self.limit / self.width)) < math.log(_LOPSIDED)
        is_vague = ~is_even | (self.in_logarithms & (self.width > _VAGUE))
        unchecked = np.flatnonzero(np.isfinite(self.limit) & (np.bincount(self.fit, is_vague) > 0)[self.fit])
        for turn in range(_MOST_RESTARTS):
            if len(unchecked):
                unchecked = self._restarted(unchecked, turn)
                self._to_the_limits()
                unchecked = unchecked[np.isfinite(self.limit[unchecked])]
        by_preset = self.puller.at_bound(self.which, self.theta) & self.involves & ~self.user_bounded
        self.limit[by_preset.any(axis=1) & (self.z < 1 - _ARRIVED)] = np.inf
        ends = self.estimate + self.side * self.limit
        if len(rows := self._stopped_by_zero()):
            self._by_factors(rows)
            ends[rows] = np.where(
                self._arrived[rows], self._outward(rows, self.limit[rows] * self.side[rows]), ends[rows]
            )
        # A scale that could be as near zero as you like is open on that side too.
        sizes = np.where(np.abs(ends) < _LARGEST_LOGARITHM, np.exp(ends), self.side * np.inf)
        ends = np.where(self.unit, self.unit * sizes, ends).reshape(2, -1)
        lower, upper = (
            np.where(self.unit.reshape(2, -1) < 0, ends[::-1], ends).reshape(2, len(self.puller.fits), -1).tolist()
        )
        return [list(zip(*each, strict=True)) for each in zip(lower, upper, strict=True)]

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
        rise, side, least_rss = self.rise[rows], self.side[rows], self.least_rss[rows]
        tolerance = _PRECISION * float((rise / (rise + least_rss)).min())
        pulled = self.puller.pull(*self._pulls(rows, aim, theta), tolerance)
        reached = side * (self._inward(rows, pulled.value) - self.estimate[rows])
        slack, z = aim + self.slack[rows] - reached, np.sqrt(np.maximum(pulled.rss - least_rss, 0) / rise)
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
        held = self.puller.at_bound(self.which[rows], pulled.theta) & self.involves[rows]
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
        is_open |= blocked & (self._has_run_away(rows, pulled.theta) & self.involves[rows]).any(axis=1)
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
        usual = self.puller.greatest_linear[self.fit[rows]]
        runaway = np.abs(pulled.linear).max(axis=1, initial=0) > _RUNAWAY * usual
        runaway |= reached > np.where(self.in_logarithms[rows], 2 * math.log(_RUNAWAY), _RUNAWAY * self.size[rows])
        return np.asarray(runaway & ~(np.abs(slope) * reached > _LEVEL * (1 - z)))

    def _has_run_away(self, rows: Indexes, theta: Floats) -> Flags:
        best = self.best[rows]
        return np.asarray(np.abs(theta - best) > np.where(self.is_scale, math.log(_RUNAWAY), _RUNAWAY * np.abs(best)))

    def _other_starts(self, turn: int) -> Floats:
        """(fits, starts, θ): where each fit's walkers are, and θ from all over what they or the bounds span."""
        hypercube, best = LatinHypercube(turn, _OTHER_STARTS), self.puller.best
        walkers = np.hstack(list(self.theta.reshape(2, len(best), -1, best.shape[1])))
        reach = np.where(self.is_scale, _REACH, np.inf)
        least, greatest = best + np.clip([walkers.min(axis=1) - best, walkers.max(axis=1) - best], -reach, reach)
        if box := self.puller.box:
            least, greatest = np.where(np.isfinite(box.upper - box.lower), [box.lower, box.upper], [least, greatest])
        shares = (1 + 2 * _BEYOND) * np.array([hypercube.uniform() for _ in best.T]).T - _BEYOND
        least, greatest = least[:, None], greatest[:, None]
        by_factors = (least * greatest > 0) & ~self.is_scale
        spread = np.where(by_factors, least * (greatest / least) ** shares, least + shares * (greatest - least))
        return np.hstack([walkers, spread])

    def _restarted(self, rows: Indexes, turn: int) -> Indexes:
        """Try other starts just beyond each walker's limit. Returns the `rows` that can go further."""
        aim, starts = self.limit.copy(), self._other_starts(turn)[self.fit[rows]]
        aim[rows] += _JUST_BEYOND * self._yardstick(rows, aim[rows])
        each = rows.repeat(starts.shape[1])
        costs = self.puller.cost(*self._pulls(each, aim[each], starts.reshape(len(each), -1)))
        starts = _from_all_over(starts, costs.reshape(len(rows), -1))
        each = rows.repeat(followed := starts.shape[1])
        pulled, reached, _, z, slope = self._pull(each, aim[each], starts.reshape(len(each), -1))
        short = aim[each] - reached
        at_aim = np.where((short < _EDGE * reached) & (z < 1), z + np.nan_to_num(slope) * short, np.inf)
        lowest = at_aim.reshape(-1, followed).argmin(axis=1) + followed * np.arange(len(rows))
        lowest = lowest[at_aim[lowest] < 1]

        rows = np.asarray(each[lowest])
        self.theta[rows], self.distance[rows], self.z[rows] = pulled.theta[lowest], reached[lowest], z[lowest]
        self.step[rows] = np.minimum(reached[lowest] / 10, self.longest[rows])
        self.tangent[rows], self.slack[rows], self.growth[rows], self.limit[rows] = 0.0, 0.0, _BOLD, np.nan
        return rows


def _from_all_over(starts: Floats, costs: Floats) -> Floats:
    """A few of each walker's starts. The very best mostly share a wide valley, while a narrow one may be deeper."""
    walkers = np.arange(len(starts))[:, None]
    chosen = [costs.argsort(axis=1)[:, :_BEST]]
    for order in starts.argsort(axis=1).transpose(2, 0, 1):
        for band in np.array_split(order, _BANDS, axis=1):
            costs[walkers, np.hstack(chosen)] = np.inf
            chosen.append(band[walkers, costs[walkers, band].argmin(axis=1)[:, None]])
    return np.asarray(starts[walkers, np.hstack(chosen)])
