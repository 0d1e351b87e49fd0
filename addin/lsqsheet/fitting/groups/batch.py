"""The nonlinear solver's steps, taken for a whole stack of data sets at once.

A quick pass takes the best few candidates downhill, and keeps only a clean result: a sound minimum, clear of the noise,
that leaves little of y and no pattern. The rest get a thorough pass, in which several starts must agree. So does a
sample of the clean ones, and if any shows a second valley, the model is one that a stack cannot be trusted with.
What is still in doubt is left to the full search, which alone may refuse a fit.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.expression import corners
from lsqsheet.fitting.groups.settling import Minima, held_by, minima, settle
from lsqsheet.fitting.groups.stack import Stack, StackedProjection, of_like_size
from lsqsheet.fitting.groups.starts import most_promising
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search.spectrum import angles
from lsqsheet.fitting.nonlinear.symmetries import canonical_form
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.solution import Bounds, Solution

_MOST_NONLINEAR = 3  # With more, the search needs its rounds that redraw one term at a time.
_TOLERANCE = 1e-4  # Of a descent, which need only tell one valley from another.
_SAME_VALLEY = 1e-3  # Of the RSS.
_EXACT = 1e4  # Residuals within this many rounding errors are no residuals at all.
_CLEAR = 3.0  # Standard errors between θ and 0. A vaguer θ hints at rival valleys.
_AUDITED = 16  # Clean results that get the thorough pass too.
_RIVAL = 10.0  # A valley within this many times the best RSS could be the deeper one for other data.


class Effort(NamedTuple):
    drawn: int  # Candidates for each θ.
    starts: int
    steps: int  # Of a descent. One that takes more began a long way off, and is not waited for.
    agreeing: int  # Starts that must end in the best valley.
    unexplained: float  # The greatest share of y's variation that the curve may leave.


_QUICK = Effort(drawn=20, starts=2, steps=10, agreeing=1, unexplained=0.1)
_THOROUGH = Effort(drawn=128, starts=24, steps=30, agreeing=4, unexplained=0.5)


class Stacked(NamedTuple):
    """One data set's result. Those with the same `pattern` have estimates of the same signs, in the same order."""

    solution: Solution
    pattern: tuple[int, ...]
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

    def solved(places: Sequence[int], effort: Effort) -> dict[int, Stacked]:
        found: dict[int, Stacked] = {}
        for batch in of_like_size([sets[place] for place in places]):
            chosen = [places[row] for row in batch]
            box = box_of(separation, [bounds[place] for place in chosen])
            found |= {chosen[row]: each for row, each in _pass(separation, [sets[i] for i in chosen], box, effort)}
        return found

    quick = solved(range(len(sets)), _QUICK)
    audited = list(quick)[:: len(quick) // _AUDITED + 1]
    thorough = solved([*audited, *(place for place in range(len(sets)) if place not in quick)], _THOROUGH)
    for place in thorough.keys() & audited:
        if thorough[place].has_rival or thorough[place].solution.rss < quick[place].solution.rss * (1 - _SAME_VALLEY):
            return {}
    return {place: each for place, each in (quick | thorough).items() if not each.has_rival}


def _pass(
    separation: Separation, sets: Sequence[Points], box: Box | None, effort: Effort
) -> Iterator[tuple[int, Stacked]]:
    stack = Stack.of(sets)
    projection = StackedProjection(separation, stack, np.arange(len(sets)))
    theta, agreed, has_rival = _search(projection, box, effort)
    theta, natural = _natural_forms(projection, theta, box, sets, agreed)
    found, trusted = _finish(projection, theta, box, effort)
    linear, theta = np.hsplit(found.estimates, [projection.count])
    columns = (projection.sets, *found[:4], _patterns(linear, theta), found.rss / stack.variation, has_rival)
    parameters = (*separation.linear, *separation.nonlinear)
    for row, estimates, rss, free, factor, pattern, unexplained, rivalled in zip(
        *(each[trusted & agreed & natural].tolist() for each in columns), strict=True
    ):
        names = parameters
        if not all(free):
            names, factor = tuple(compress(parameters, free)), np.array(factor)[np.ix_(free, free)].tolist()
        solution = Solution(dict(zip(parameters, estimates, strict=True)), rss, names, factor)
        yield row, Stacked(solution, tuple(pattern), unexplained, rivalled)


def _search(projection: StackedProjection, box: Box | None, effort: Effort) -> tuple[Floats, Flags, Flags]:
    """The best θ for each data set, whether enough starts led to it, and whether some found a rival valley."""
    sets, q = projection.sets, len(projection.separation.nonlinear)
    starts = most_promising(projection, box, effort.starts, effort.drawn * q, effort.starts)
    each = np.tile(sets, effort.starts)
    theta, rss = descend(
        projection.keeping(each), starts.reshape(-1, q), box and box.keeping(each), effort.steps, _TOLERANCE, None
    )
    theta, rss, rounding = theta.reshape(starts.shape), rss.reshape(effort.starts, -1), projection.stack.rounding
    best_valley = rss.min(axis=0) * (1 + _SAME_VALLEY) + np.square(_EXACT * rounding)
    others = np.where(rss < best_valley, np.inf, rss)
    has_rival = (others.min(axis=0) < _RIVAL * best_valley) & (effort is _THOROUGH)
    if len(rows := np.flatnonzero(has_rival)):  # It may be only a slope, or a descent that was cut short.
        rivals, runners_up = projection.keeping(rows), theta[others.argmin(axis=0), sets][rows]
        ended, settled = settle(rivals, runners_up, box and box.keeping(rows), rounding[rows])
        has_rival[rows] = settled & (rivals.rss(ended) > best_valley[rows])
    return theta[rss.argmin(axis=0), sets], (rss < best_valley).sum(axis=0) >= effort.agreeing, has_rival


def _patterns(linear: Floats, theta: Floats) -> Indexes:
    return np.hstack([theta < 0, linear < 0, np.abs(theta).argsort(axis=1), linear.argsort(axis=1)])


def _natural_forms(
    projection: StackedProjection, theta: Floats, box: Box | None, sets: Sequence[Points], wanted: Flags
) -> tuple[Floats, Flags]:
    """θ in its canonical form, and whether that was found.

    The form depends on the estimates' signs and order. So one data set with each pattern of those is asked, and what
    it does to its θ is done to the others, provided that their curves stay the same.
    """
    trials = projection.trials(theta)
    alike = defaultdict(list)
    for row, pattern in zip(
        np.flatnonzero(wanted).tolist(), _patterns(trials.linear, theta)[wanted].tolist(), strict=True
    ):
        alike[*pattern].append(row)
    natural, unexplained = np.full(theta.shape, np.nan), trials.rss / projection.stack.variation
    for rows in alike.values():
        asked = rows[unexplained[rows].argmin()]
        alone = Projection(projection.separation, sets[asked])
        form = canonical_form(alone, theta[asked], box and Box(box.lower[asked], box.upper[asked]))
        sources = np.abs(np.abs(form[:, None] / theta[asked]) - 1).argmin(axis=1)
        natural[rows] = theta[rows][:, sources] * np.sign(form / theta[asked, sources])
        if not np.array_equal(natural[asked], form):  # It is more than a change of sign or of order.
            natural[rows] = np.nan
    inside = natural.clip(box.lower, box.upper) if box else natural
    rounding = _EXACT * projection.stack.rounding
    same = np.abs(np.sqrt(projection.rss(inside)) - np.sqrt(trials.rss)) <= 1e-8 * np.sqrt(trials.rss) + rounding
    return inside, same


def _finish(projection: StackedProjection, theta: Floats, box: Box | None, effort: Effort) -> tuple[Minima, Flags]:
    stack, p = projection.stack, projection.count
    theta, settled = settle(projection, theta, box, stack.rounding)
    trials = projection.trials(theta)
    found = minima(trials, held_by(box, trials), stack.y_sizes)
    trusted = settled & found.settled & found.sharp.all(axis=1)
    trusted &= found.rss < effort.unexplained * stack.variation
    if box:  # The last step must not cross a bound.
        trusted &= (found.estimates[:, p:] == found.estimates[:, p:].clip(box.lower, box.upper)).all(axis=1)
    if effort is _QUICK:
        errors = np.sqrt(np.square(found.factor[:, p:]).sum(axis=2) * (found.rss / stack.sizes)[:, None])
        trusted &= (_CLEAR * errors <= np.abs(theta)).all(axis=1)
        residuals = projection.stacked_residuals(theta, trials.linear)
        trusted &= np.einsum("nm,nm->m", residuals[1:], residuals[:-1]) <= found.rss / np.sqrt(stack.sizes)
    return found, trusted
