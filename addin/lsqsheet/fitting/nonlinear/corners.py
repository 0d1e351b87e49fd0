"""Models with corners or jumps, by Hudson's method (1966).

A break, such as the k of ABS(x - k), puts a crease or a cliff in the RSS wherever it passes a point's x. Each gap
between two x can have a minimum of its own, and the best can lie on a crease, where no gradient vanishes. But while
every break stays within one gap, the problem is smooth. So those cells are solved as bounded problems, many at once,
and the best is taken. Within its gap a jump's place changes nothing, so it is put midway and not counted as free.
"""

import math

import numpy as np

from lsqsheet.fitting.nonlinear.breaks import InBreaks, in_breaks, movable_corners
from lsqsheet.fitting.nonlinear.convergence import Minimum, minimum_at
from lsqsheet.fitting.nonlinear.creases import along_creases, deepest_hollow
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.gaps import INSET, REDUNDANT, GapSearch
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.symmetries import canonical_form


def across_corners(projection: Projection, minimum: Minimum, box: Box | None) -> Minimum:
    """The least RSS over the places of the model's corners, given a minimum or a point at which a descent stalled."""
    separation, p = projection.separation, projection.count
    if not movable_corners(separation) or minimum.rss == math.inf:
        return minimum
    theta = minimum.estimates[p:]
    limits = box or Box(np.full(len(theta), -np.inf), np.full(len(theta), np.inf))
    ends = zip(separation.nonlinear, limits.lower.tolist(), limits.upper.tolist(), strict=True)
    bounded = frozenset(name for name, lower, upper in ends if math.isfinite(lower) or math.isfinite(upper))
    model = in_breaks(separation, projection.points, theta, bounded)
    found = _by_gaps(projection, model, minimum, limits) if model.breaks else minimum
    if len(model.breaks) < len(movable_corners(separation)) and _is_firm(found):
        found = deepest_hollow(projection, found, limits)
    return found if found.settled else along_creases(projection, found, limits)


def _by_gaps(projection: Projection, model: InBreaks, minimum: Minimum, limits: Box) -> Minimum:
    gaps = GapSearch(model, projection, limits)
    start = model.rewritten(minimum.estimates[projection.count :], projection.points)
    if minimum.settled and _is_firm(minimum) and gaps.has_no_rival(start, minimum.rss):
        return minimum
    theta = gaps.best(start)
    if theta is None:
        return minimum
    if gaps.cell_of(theta) != gaps.cell_of(start):
        theta = canonical_form(gaps.projection, theta, limits)
    near, pinned = gaps.settled(theta)
    exact = gaps.snapped(near, pinned)
    if minimum.settled and not pinned.any() and gaps.is_as_good(minimum.rss, exact.rss):
        return minimum  # A start may have chosen it among equal fits.
    if not gaps.is_as_good(exact.rss, minimum.rss, INSET):
        return minimum  # A break may do best outside the data.
    p = projection.count
    inside = near.estimates[p:]
    held = pinned | ~exact.free[p:] & ~gaps.at_a_point(inside)
    # On a crease the standard errors come from the slopes just beside it.
    beside = minimum_at(projection, model.original(inside), ~held)
    estimates = exact.estimates + exact.step * exact.settled
    estimates[p:] = model.original(estimates[p:])
    step = 0 * exact.step if exact.settled else exact.step
    return beside._replace(estimates=estimates, rss=exact.rss, step=step, settled=exact.settled)


def _is_firm(minimum: Minimum) -> bool:
    """Whether every parameter has an effect of its own, as a jump's place has not."""
    sizes = minimum.column_sizes
    return bool(sizes.all() and (sizes * np.abs(minimum.factor).max(axis=1, initial=0)).max() < 1 / REDUNDANT)
