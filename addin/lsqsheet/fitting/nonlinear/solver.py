"""Least squares for any formula, with no starting values: search, choose a form, converge, and check the answer.

Large data are searched on a pool of their rows, and only the last steps use them all. A failure or a doubtful answer
gets a second, more thorough search, on a pool that is denser where the first answer fits worst.
"""

import math

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError
from lsqsheet.expression import names
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.convergence import Minimum, converge
from lsqsheet.fitting.nonlinear.corners import across_corners
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.refusals import flaw_in, why_nothing_fits
from lsqsheet.fitting.nonlinear.search.rounds import Search
from lsqsheet.fitting.nonlinear.search.sampling import in_order, spread, thinned
from lsqsheet.fitting.nonlinear.symmetries import canonical_form
from lsqsheet.fitting.points import BLOCK, Points
from lsqsheet.fitting.solution import Bounds, Solution

MAX_NONLINEAR = 24

_POOL = BLOCK // 2
_CLEAR = 3  # Standard errors from zero, within which a term may be fitting only noise.
_UNEXPLAINED = 0.5  # A fit that leaves this share of y's variation may have missed the main feature.
_UNTYPICAL = 1.08  # All the rows' variance over the pool's: more than three standard errors for a pool of this size.
_AS_GOOD = 1e-4  # A start whose RSS is within this share of the search's has found an equal fit.
_START_STEPS, _START_TOLERANCE = 400, 1e-10  # A start is followed to the end, however far off it is.


def solve_nonlinear(
    separation: Separation,
    points: Points,
    start: dict[str, float],
    bounds: Bounds,
    near: dict[str, float] | None = None,
) -> Solution:
    """Given estimates `near` the answer, as after a change of weights, there is no search: they are followed down."""
    if len(separation.nonlinear) > MAX_NONLINEAR:
        raise LsqError(
            f"The formula has {len(separation.nonlinear)} parameters that enter nonlinearly and the limit is "
            f"{MAX_NONLINEAR}; fix some of them, or simplify it."
        )
    box = None
    if not bounds.keys().isdisjoint(separation.nonlinear):
        box = Box(*np.array([bounds.get(name, (-np.inf, np.inf)) for name in separation.nonlinear]).T)
    small = len(points) <= BLOCK
    pool = Projection(separation, in_order(points) if small else spread(points, _POOL))
    everything = pool if small else Projection(separation, points)
    search = Search(pool, everything.points, box)
    best, notes = (_followed(search, everything, near), ()) if near else _searched(search, everything, start)

    parameters = (*separation.linear, *separation.nonlinear)
    estimates = dict(zip(parameters, (best.estimates + best.step).tolist(), strict=True))
    free = tuple(name for name, is_free in zip(parameters, best.free, strict=True) if is_free)
    return Solution(estimates, best.rss, free, best.factor[best.free].tolist(), notes)


def _followed(search: Search, everything: Projection, near: dict[str, float]) -> Minimum:
    minimum = _settled(everything, _as_theta(near, search), search.box)
    if minimum.rss == math.inf:
        raise why_nothing_fits(search.separation, everything.points, minimum.estimates[None, everything.count :])
    if flaw := flaw_in(minimum, search):
        raise flaw
    return minimum


def _searched(search: Search, everything: Projection, start: dict[str, float]) -> tuple[Minimum, tuple[str, ...]]:
    separation, points, box, p = search.separation, everything.points, search.box, everything.count
    pooled = search.judge is not everything
    best: Minimum | None = None
    flaw: LsqError | None = None
    notes: tuple[str, ...] = ()
    for thorough in (False, True):
        if thorough and pooled:
            search = Search(Projection(separation, _closer_pool(search, best)), points, box)
        theta, remarks = _starting_point(search, start, thorough)
        if theta is None:
            continue
        latest = _settled(search.judge, theta, box)
        if pooled:
            if drifting := flaw_in(latest, search):  # That is not worth chasing through every row.
                if not best or latest.rss < search.judge.rss(best.estimates[None, p:])[0] * (1 - 1e-6):
                    flaw = drifting
                continue
            latest = _settled(everything, latest.estimates[p:], box)
        if latest.rss < (best.rss * (1 + 1e-9) if best else math.inf):
            best, flaw, notes = latest, flaw_in(latest, search), remarks
            if not flaw and _is_convincing(best, search):
                break
    if best is None or flaw:
        points.require_variation([name for part in separation.parts for name in names(part)])
        raise flaw or why_nothing_fits(separation, points, search.plausible)
    return best, notes


def _settled(projection: Projection, theta: Floats, box: Box | None) -> Minimum:
    return across_corners(projection, converge(projection, theta, box), box)


def _as_theta(values: dict[str, float], search: Search) -> Floats:
    theta = np.array([values[name] for name in search.separation.nonlinear], dtype=float)
    return theta.clip(search.box.lower, search.box.upper) if search.box else theta


def _is_convincing(minimum: Minimum, search: Search) -> bool:
    """Whether θ stands clear of the noise, the fit explains much of y, and the pool was typical of the data."""
    pool, p, n = search.pool, search.judge.count, len(search.everything)
    theta, variance = minimum.estimates[p:], minimum.rss / n
    # With several θ, a vague term of any kind hints at rival valleys.
    judged = slice(p if len(theta) == 1 else 0, None)
    errors = np.sqrt(variance * np.square(minimum.factor[judged]).sum(axis=1))
    if (_CLEAR * errors > np.abs(minimum.estimates[judged])).any():
        return False
    variation = pool.deviations()
    if variance > _UNEXPLAINED * (variation @ variation) / len(pool):
        return False
    return n == len(pool) or variance <= _UNTYPICAL * search.judge.rss(theta[None])[0] / len(pool) + search.rounding_rss


def _closer_pool(search: Search, best: Minimum | None) -> Points:
    points, p = in_order(search.everything), search.judge.count
    residuals = points.weighted(points.y - np.median(points.y))
    if best:
        residuals = Projection(search.separation, points).residuals(best.estimates[p:], best.estimates[:p])
    return thinned(points, residuals, _POOL, 0, search.smooth)[0]


def _starting_point(search: Search, start: dict[str, float], thorough: bool) -> tuple[Floats | None, tuple[str, ...]]:
    """The user's starting values choose among equally good fits. They never hide a better one."""
    found, box = search.best(start, thorough), search.box
    notes: tuple[str, ...] = ()
    if start.keys() >= set(search.separation.nonlinear):
        (theta,), (rss,) = descend(search.judge, _as_theta(start, search)[None], box, _START_STEPS, _START_TOLERANCE)
        if rss < (found.rss * (1 + _AS_GOOD) + search.rounding_rss if found else math.inf):
            return theta, ()
        notes = (
            "The starting values led to a worse fit than the automatic search found; use bounds to insist on them.",
        )
    return canonical_form(search.judge, found.theta, box) if found else None, notes
