"""A stack of data sets of like size, and the ways of searching it. Each gives the results that it trusts."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Flags, Floats
from lsqsheet.fitting.groups.stacks.forms import Forms, patterns_of
from lsqsheet.fitting.groups.stacks.grid import Step, StepGrid, is_covered, is_remote
from lsqsheet.fitting.groups.stacks.runaways import runaways
from lsqsheet.fitting.groups.stacks.settling import Minima, held_by, minima, settle
from lsqsheet.fitting.groups.stacks.starts import draw
from lsqsheet.fitting.groups.stacks.valleys import SAME_VALLEY, deepest, descend_by_factors
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.doubts import SIGN
from lsqsheet.fitting.nonlinear.stack import StackedPoints, StackedProjection
from lsqsheet.fitting.nonlinear.symmetries import can_exchange
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.solution import Bounds, Solution, UndeterminedError

MOST_NONLINEAR = 3  # With more, the search needs its rounds that redraw one term at a time.
_TOLERANCE = 1e-4  # Of a descent, which need only tell one valley from another.
_FEW_DOSES = 10  # Enough to show where a clear step lies.
_CLEAR = 3.0  # Standard errors between θ and 0. A vaguer θ hints at rival valleys.
_NEAR_ZERO = 0.3  # Of its usual size. A smaller θ, such as a position that happens to be 0, is judged against this.
_RIVAL = 10.0  # A valley within this many times the best RSS could be the deeper one for other data.


class Effort(NamedTuple):
    rows: int  # Of each data set, on which the candidates are judged and the first lap is run.
    drawn: int  # Candidates for each θ.
    starts: int
    laps: tuple[int, int]  # The steps of a descent. One that takes more began a long way off.
    behind: float  # How many times the best RSS a start may have after a lap, and still go on.
    agreeing: int  # Starts that must end in the best valley.
    unexplained: float  # The greatest share of y's variation that the curve may leave.


QUICK = Effort(rows=16, drawn=10, starts=2, laps=(2, 9), behind=1, agreeing=1, unexplained=0.1)
THOROUGH = Effort(rows=64, drawn=96, starts=16, laps=(7, 15), behind=_RIVAL, agreeing=4, unexplained=0.5)


class Stacked(NamedTuple):
    """One data set's result. Those of one `pattern` have their estimates in one order, and θ of the same signs."""

    outcome: Solution | UndeterminedError
    pattern: bytes
    unexplained: float
    has_rival: bool


Results = Iterator[tuple[int, Stacked]]  # By row.


def box_of(separation: Separation, bounds: Sequence[Bounds]) -> Box | None:
    """With a row for each data set."""
    if not any(name in each for each in bounds for name in separation.nonlinear):
        return None
    ends = np.array([[each.get(name, (-np.inf, np.inf)) for name in separation.nonlinear] for each in bounds])
    return Box(ends[..., 0], ends[..., 1])


class StackSearch:
    def __init__(self, separation: Separation, sets: Sequence[Points], bounds: Sequence[Bounds], forms: Forms) -> None:
        self.separation, self.sets, self.forms, self.box = separation, sets, forms, box_of(separation, bounds)
        self.every_point = StackedProjection(separation, stack := StackedPoints.of(sets), np.arange(len(sets)))
        self.stack = stack.merged()
        self.projection = StackedProjection(separation, self.stack, self.every_point.sets)
        # Any bound but that of a θ's sign may give a valley a foot, however far off.
        self.is_open = all(name in separation.nonlinear and ends == (0, np.inf) for name, ends in bounds[0].items())

    def from_candidates(self, effort: Effort) -> Results:
        projection, q = self.projection, len(self.separation.nonlinear)
        sample = StackedProjection(self.separation, self.stack.thinned(effort.rows), projection.sets)
        candidates = draw(sample, self.box, effort.starts, effort.drawn * q)
        starts = candidates.most_promising(effort.starts)
        theta, agreed, has_rival = _descended(starts, (sample, projection), self.box, effort)
        found, is_sound = self._finished(self.forms.canonical(projection, theta, self.box, self.sets))
        sizes = np.fmax(np.abs(found.estimates[:, projection.count :]), _NEAR_ZERO * candidates.usual)
        trusted = agreed & is_sound & (found.rss < effort.unexplained * self.stack.variation)
        if effort is QUICK:
            trusted &= self._is_clean(found, sizes)
        elif q == MOST_NONLINEAR:  # So many vague θ have more valleys than starts.
            trusted &= self._is_clear(found, sizes)
        return self._results(found, trusted, has_rival)

    def from_likeliest(self, step: Step) -> Results:
        projection, start = self.projection, StepGrid(self.projection, step, self.box, _FEW_DOSES).likeliest()
        theta = descend_by_factors(projection, step, start, self.box, QUICK.laps[-1], _TOLERANCE)[0]
        found, is_sound = self._finished(self.forms.canonical(projection, theta, self.box, self.sets))
        is_clean = self._is_clean(found, np.abs(step.sizes(found.estimates[:, projection.count :])))
        return self._results(found, is_sound & is_clean, np.zeros_like(is_sound))

    def searched_through(self, step: Step) -> Results:
        projection = self.projection
        theta = deepest(projection, step, StepGrid(projection, step, self.box).starts(), self.box)
        unexplained = projection.rss(theta) / self.stack.variation
        trusted = is_covered(projection) | (unexplained < THOROUGH.unexplained)
        refusals = runaways(projection, step, theta) if self.is_open else {}
        for row, refusal in refusals.items():
            theta[row] = np.nan
            if trusted[row]:
                yield row, Stacked(refusal, b"refused", unexplained[row], False)
        found, is_sound = self._finished(self.forms.canonical(projection, theta, self.box, self.sets))
        trusted &= is_sound & ~is_remote(projection, step, theta)
        yield from self._results(found, trusted, np.zeros_like(trusted))

    def followed_from(self, theta: Floats) -> Results:
        found, is_sound = self._finished(descend(self.projection, theta, self.box, QUICK.laps[-1], _TOLERANCE, None)[0])
        return self._results(found, is_sound, np.zeros_like(is_sound))

    def _finished(self, theta: Floats) -> tuple[Minima, Flags]:
        """The minimum below each θ, to its last digit, and whether it is sound."""
        projection, box, p = self.projection, self.box, self.projection.count
        theta, settled = settle(projection, theta, box, self.stack.rounding)
        trials = projection.trials(theta)
        found = minima(trials, held_by(box, trials), self.stack.y_sizes)
        is_sound = settled & found.settled & found.sharp.all(axis=1)
        if box:  # The last step must not cross a bound.
            is_sound &= (found.estimates[:, p:] == found.estimates[:, p:].clip(box.lower, box.upper)).all(axis=1)
        if not found.free.all():  # On level ground it is only by chance that a θ ends against its bound.
            is_sound &= minima(trials, np.zeros(theta.shape, dtype=bool), self.stack.y_sizes).sharp.all(axis=1)
        return found, is_sound

    def _is_clean(self, found: Minima, sizes: Floats) -> Flags:
        is_close = found.free.all(axis=1) & (found.rss < QUICK.unexplained * self.stack.variation)
        return is_close & self._is_clear(found, sizes) & self._leaves_no_pattern(found)

    def _is_clear(self, found: Minima, sizes: Floats) -> Flags:
        """Whether each θ is well determined, beside its size."""
        p, variance = self.projection.count, found.rss / self.every_point.stack.sizes
        errors = np.sqrt(np.square(found.factor[:, p:]).sum(axis=2) * variance[:, None])
        return np.asarray((_CLEAR * errors <= sizes).all(axis=1))

    def _leaves_no_pattern(self, found: Minima) -> Flags:
        """See `doubts.pattern_in`."""
        (linear, theta), sizes = np.hsplit(found.estimates, [self.projection.count]), self.every_point.stack.sizes
        correlation = self.every_point.neighbour_products(theta, linear) / found.rss
        streaks = (correlation + found.estimates.shape[1] / sizes) * np.sqrt(sizes)
        return np.asarray((streaks < SIGN) | (np.sqrt(found.rss) <= self.stack.exact))

    def _results(self, found: Minima, trusted: Flags, has_rival: Flags) -> Results:
        (rows,) = trusted.nonzero()
        kept = Minima._make(each[rows] for each in found)
        solutions = solutions_of(self.separation, kept.estimates, kept.rss, kept.free, kept.factor)
        linear, theta = np.hsplit(kept.estimates, [self.projection.count])
        order = np.abs(theta).argsort(axis=1) * can_exchange(self.separation)
        patterns = patterns_of(theta < 0, order, linear.argsort(axis=1))
        unexplained = kept.rss / self.stack.variation[rows]
        results = map(Stacked, solutions, patterns, unexplained.tolist(), has_rival[rows].tolist())
        return zip(rows.tolist(), results, strict=True)


def solutions_of(
    separation: Separation, estimates: Floats, rss: Floats, free: Flags, factors: Floats
) -> list[Solution]:
    """One for each row of these."""
    parameters = (*separation.linear, *separation.nonlinear)
    solutions = [
        Solution(dict(zip(parameters, values, strict=True)), least, parameters, factor)
        for values, least, factor in zip(estimates.tolist(), rss.tolist(), factors, strict=True)
    ]
    for row in np.flatnonzero(~free.all(axis=1)):
        names, factor = tuple(compress(parameters, free[row])), factors[row][np.ix_(free[row], free[row])]
        solutions[row] = solutions[row]._replace(free=names, factor=factor)
    return solutions


def _descended(
    starts: Floats, projections: tuple[StackedProjection, StackedProjection], box: Box | None, effort: Effort
) -> tuple[Floats, Flags, Flags]:
    """The best θ for each data set, whether enough starts led to it, and whether some found a rival valley."""
    projection = projections[-1]
    sets, q = projection.sets, starts.shape[2]
    rss: Floats = np.zeros(starts.shape[:2])
    theta: Floats = starts.reshape(-1, q)
    for on, steps in zip(projections, effort.laps, strict=True):
        going = np.flatnonzero(rss <= effort.behind * rss.min(axis=0))  # Those still far above the best are given up.
        each = np.tile(sets, effort.starts)[going]
        theta[going], rss.flat[going] = descend(
            on.keeping(each), theta[going], box and box.keeping(each), steps, _TOLERANCE, None
        )
    theta, rounding = theta.reshape(starts.shape), projection.stack.rounding
    best_valley = rss.min(axis=0) * (1 + SAME_VALLEY) + np.square(projection.stack.exact)
    others = np.where(rss < best_valley, np.inf, rss)
    has_rival = (others.min(axis=0) < _RIVAL * best_valley) & (effort is THOROUGH)
    if len(rows := np.flatnonzero(has_rival)):  # It may be only a slope, or a descent that was cut short.
        rivals, runners_up = projection.keeping(rows), theta[others.argmin(axis=0), sets][rows]
        ended, settled = settle(rivals, runners_up, box and box.keeping(rows), rounding[rows])
        has_rival[rows] = settled & (rivals.rss(ended) > best_valley[rows])
    return theta[rss.argmin(axis=0), sets], (rss < best_valley).sum(axis=0) >= effort.agreeing, has_rival
