"""The nonlinear solver's steps, taken for a whole stack of data sets at once.

A quick pass takes the best few candidates downhill, and keeps only a clean result: a sound minimum, clear of the noise,
that leaves little of y and no pattern. The rest get a thorough pass, in which several starts must agree. So does a
sample of the clean ones, and if any shows a second valley, the model is one that a stack cannot be trusted with.
What is still in doubt is left to the full search, which alone may refuse a fit.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Flags, Floats
from lsqsheet.expression import corners
from lsqsheet.fitting.groups.stacks.forms import Forms, patterns_of
from lsqsheet.fitting.groups.stacks.settling import Minima, held_by, minima, settle
from lsqsheet.fitting.groups.stacks.stack import StackedPoints, StackedProjection, of_like_size
from lsqsheet.fitting.groups.stacks.starts import most_promising
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.doubts import SIGN
from lsqsheet.fitting.nonlinear.search.spectrum import angles
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.solution import Bounds, Solution

_MOST_NONLINEAR = 3  # With more, the search needs its rounds that redraw one term at a time.
_TOLERANCE = 1e-4  # Of a descent, which need only tell one valley from another.
_SAME_VALLEY = 1e-3  # Of the RSS.
_NOTHING = 1e-20  # Of y's variation: an RSS below this is rounding error.
_CLEAR = 3.0  # Standard errors between θ and 0. A vaguer θ hints at rival valleys.
_NEAR_ZERO = 0.3  # Of its usual size. A smaller θ, such as a position that happens to be 0, is judged against this.
_AUDITED = 16  # Clean results that get the thorough pass too.
_RIVAL = 10.0  # A valley within this many times the best RSS could be the deeper one for other data.


class Effort(NamedTuple):
    rows: int  # Of each data set, on which the candidates are judged and the first lap is run.
    drawn: int  # Candidates for each θ.
    starts: int
    laps: tuple[int, int]  # The steps of a descent. One that takes more began a long way off.
    behind: float  # How many times the best RSS a start may have after a lap, and still go on.
    agreeing: int  # Starts that must end in the best valley.
    unexplained: float  # The greatest share of y's variation that the curve may leave.


_QUICK = Effort(rows=16, drawn=16, starts=2, laps=(2, 9), behind=1, agreeing=1, unexplained=0.1)
_THOROUGH = Effort(rows=64, drawn=96, starts=16, laps=(7, 15), behind=_RIVAL, agreeing=4, unexplained=0.5)


class Stacked(NamedTuple):
    """One data set's result. Those of one `pattern` have their estimates in one order, and θ of the same signs."""

    solution: Solution
    pattern: bytes
    unexplained: float
    has_rival: bool


def can_stack(separation: Separation) -> bool:
    """Waves need each data set's spectrum, and corners need their own care."""
    smooth = not angles(separation) and not any(corner for part in separation.parts for corner in corners(part))
    return 0 < len(separation.nonlinear) <= _MOST_NONLINEAR and smooth


def box_of(separation: Separation, bounds: Sequence[Bounds]) -> Box | None:
    """With a row for each data set."""
    if not any(name in each for each in bounds for name in separation.nonlinear):
        return None
    ends = np.array([[each.get(name, (-np.inf, np.inf)) for name in separation.nonlinear] for each in bounds])
    return Box(ends[..., 0], ends[..., 1])


def solve_stacked(separation: Separation, sets: Sequence[Points], bounds: Sequence[Bounds]) -> dict[int, Stacked]:
    """The results that are beyond doubt, by the places of their data sets."""
    forms = Forms()

    def solved(places: Sequence[int], effort: Effort) -> dict[int, Stacked]:
        found: dict[int, Stacked] = {}
        for batch in of_like_size([sets[place] for place in places]):
            chosen = [places[row] for row in batch]
            box = box_of(separation, [bounds[place] for place in chosen])
            found |= {
                chosen[row]: each for row, each in _pass(separation, [sets[i] for i in chosen], box, effort, forms)
            }
        return found

    quick = solved(range(len(sets)), _QUICK)
    audited = list(quick)[:: len(quick) // _AUDITED + 1]
    thorough = solved([*audited, *(place for place in range(len(sets)) if place not in quick)], _THOROUGH)
    for place in thorough.keys() & audited:
        same_valley = quick[place].unexplained * (1 - _SAME_VALLEY) - _NOTHING
        if thorough[place].has_rival or thorough[place].unexplained < same_valley:
            return {}
    return {place: each for place, each in (quick | thorough).items() if not each.has_rival}


def _pass(
    separation: Separation, sets: Sequence[Points], box: Box | None, effort: Effort, forms: Forms
) -> Iterator[tuple[int, Stacked]]:
    stack = StackedPoints.of(sets)
    projection = StackedProjection(separation, stack, np.arange(len(sets)))
    sample = StackedProjection(separation, stack.thinned(effort.rows), projection.sets)
    starts = most_promising(sample, box, effort.starts, effort.drawn * len(separation.nonlinear), effort.starts)
    theta, agreed, has_rival = _descended(starts.theta, (sample, projection), box, effort)
    theta, is_canonical = forms.canonical(projection, theta, box, sets)
    found, is_sound = _finish(projection, theta, starts.usual, box, effort)
    solutions = solutions_of(separation, found.estimates, found.rss, found.free, found.factor)
    linear, theta = np.hsplit(found.estimates, [projection.count])
    patterns = patterns_of(theta < 0, np.abs(theta).argsort(axis=1), linear.argsort(axis=1))
    results = map(Stacked, solutions, patterns, (found.rss / stack.variation).tolist(), has_rival.tolist())
    return compress(enumerate(results), (agreed & is_canonical & is_sound).tolist())


def solutions_of(
    separation: Separation, estimates: Floats, rss: Floats, free: Flags, factors: Floats
) -> list[Solution]:
    """One for each row of these."""
    parameters = (*separation.linear, *separation.nonlinear)
    solutions = [
        Solution(dict(zip(parameters, values, strict=True)), least, parameters, factor)
        for values, least, factor in zip(estimates.tolist(), rss.tolist(), factors.tolist(), strict=True)
    ]
    for row in np.flatnonzero(~free.all(axis=1)):
        names, factor = tuple(compress(parameters, free[row])), factors[row][np.ix_(free[row], free[row])]
        solutions[row] = solutions[row]._replace(free=names, factor=factor.tolist())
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
    best_valley = rss.min(axis=0) * (1 + _SAME_VALLEY) + np.square(projection.stack.exact)
    others = np.where(rss < best_valley, np.inf, rss)
    has_rival = (others.min(axis=0) < _RIVAL * best_valley) & (effort is _THOROUGH)
    if len(rows := np.flatnonzero(has_rival)):  # It may be only a slope, or a descent that was cut short.
        rivals, runners_up = projection.keeping(rows), theta[others.argmin(axis=0), sets][rows]
        ended, settled = settle(rivals, runners_up, box and box.keeping(rows), rounding[rows])
        has_rival[rows] = settled & (rivals.rss(ended) > best_valley[rows])
    return theta[rss.argmin(axis=0), sets], (rss < best_valley).sum(axis=0) >= effort.agreeing, has_rival


def _finish(
    projection: StackedProjection, theta: Floats, usual: Floats, box: Box | None, effort: Effort
) -> tuple[Minima, Flags]:
    stack, p = projection.stack, projection.count
    theta, settled = settle(projection, theta, box, stack.rounding)
    trials = projection.trials(theta)
    found = minima(trials, held_by(box, trials), stack.y_sizes)
    trusted = settled & found.settled & found.sharp.all(axis=1)
    trusted &= found.rss < effort.unexplained * stack.variation
    if box:  # The last step must not cross a bound.
        trusted &= (found.estimates[:, p:] == found.estimates[:, p:].clip(box.lower, box.upper)).all(axis=1)
    if effort is _QUICK or theta.shape[1] == _MOST_NONLINEAR:  # So many vague θ have more valleys than starts.
        errors = np.sqrt(np.square(found.factor[:, p:]).sum(axis=2) * (found.rss / stack.sizes)[:, None])
        trusted &= (_CLEAR * errors <= np.fmax(np.abs(theta), _NEAR_ZERO * usual)).all(axis=1)
    if effort is _QUICK:
        residuals = projection.stacked_residuals(theta, trials.linear)
        correlation = np.einsum("nm,nm->m", residuals[1:], residuals[:-1]) / found.rss  # See `doubts.pattern_in`.
        streaks = (correlation + found.estimates.shape[1] / stack.sizes) * np.sqrt(stack.sizes)
        trusted &= (streaks < SIGN) | (np.sqrt(found.rss) <= stack.exact)
    return found, trusted
