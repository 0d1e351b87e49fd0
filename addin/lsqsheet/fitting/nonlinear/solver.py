"""Least squares for any formula, with no starting values: search, converge, check, and choose a form.

The effort grows with the doubt. A glance settles a fit whose residuals look like noise and whose terms are all clear.
Any other gets the search in rounds, and if it is still faint or flawed, a second and more patient one. Large data are
searched on a pool of their rows, and only the last steps use them all.
"""

import math
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError
from lsqsheet.expression import names
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear import doubts
from lsqsheet.fitting.nonlinear.convergence import MOST_LAPS, Minimum, converge, steps_in_a_lap
from lsqsheet.fitting.nonlinear.corners import across_corners
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.refusals import flaw_in, why_nothing_fits
from lsqsheet.fitting.nonlinear.search.glance import glance
from lsqsheet.fitting.nonlinear.search.pool import Pool
from lsqsheet.fitting.nonlinear.search.rounds import Found, Search
from lsqsheet.fitting.nonlinear.search.sampling import in_order, spread, thinned
from lsqsheet.fitting.nonlinear.symmetries import canonical_form
from lsqsheet.fitting.points import BLOCK, Points
from lsqsheet.fitting.solution import Bounds, Solution

MAX_NONLINEAR = 24

_POOL = BLOCK // 2
_UNTYPICAL = 1.08  # All the rows' variance over the pool's: more than three standard errors for a pool of this size.
_DEEPER = 1e-6  # A share of the RSS. A descent that gains less has only found the same minimum again.
_AS_GOOD = 1e-4  # A start whose RSS is within this share of the search's has found an equal fit.
_START_STEPS, _START_TOLERANCE = 400, 1e-6  # A start is followed to the end, however far off it is.
_STILL_FINDING = 2  # A search with fewer idle rounds than this behind it was stopped in mid-stride.

_WORSE_START = "The starting values led to a worse fit than the automatic search found; use bounds to insist on them."
_CUT_SHORT = "The search reached its limit of work, so a better fit may exist; give start if you know roughly where."
_PATTERNED = (
    "Do not rely on this fit: its residuals hold a pattern that stands far above the noise, so either the model does "
    "not suit the data or the search missed a better fit; try another model, or give start."
)
_OUT_OF_WORK = (
    "The search reached its limit of work before it found a fit that can be trusted; "
    "give start for the nonlinear parameters, fix some of them, or fit fewer terms at a time."
)


class _Answer(NamedTuple):
    minimum: Minimum
    flaw: LsqError | None
    notes: tuple[str, ...] = ()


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
    if bounds and not bounds.keys().isdisjoint(separation.nonlinear):
        box = Box(*np.array([bounds.get(name, (-np.inf, np.inf)) for name in separation.nonlinear]).T)
    is_large = len(points) > BLOCK
    projection = Projection(separation, spread(points, _POOL) if is_large else in_order(points))
    pool = Pool(projection, points if is_large else projection.points, box)
    if near:
        answer = _checked(_settled(_as_theta(near, pool), pool, Projection(separation, pool.everything)), pool)
    else:
        answer = _on_large_data(pool, start) if is_large else _on_the_pool(pool, start)
    if answer is None or answer.flaw:
        points.require_variation([name for part in separation.parts for name in names(part)])
        raise (answer and answer.flaw) or why_nothing_fits(separation, points, pool.plausible)

    best, parameters = answer.minimum, (*separation.linear, *separation.nonlinear)
    estimates = dict(zip(parameters, (best.estimates + best.step).tolist(), strict=True))
    free = tuple(name for name, is_free in zip(parameters, best.free.tolist(), strict=True) if is_free)
    return Solution(estimates, best.rss, free, best.factor[best.free].tolist(), answer.notes)


def _on_large_data(pool: Pool, start: dict[str, float]) -> _Answer | None:
    """A pool can miss a narrow peak. Any doubt brings a second one, which is denser where the first fit is worst."""
    everything, p = Projection(pool.separation, pool.everything, pool.budget), pool.projection.count
    best: _Answer | None = None
    refused: _Answer | None = None
    for is_second in (False, True):
        if is_second:
            pool = _closer_pool(pool, best)
        if not (answer := _on_the_pool(pool, start, patient=is_second)):
            continue
        if answer.flaw:  # That is not worth chasing through every row.
            rival = pool.projection.rss(best.minimum.estimates[None, p:])[0] if best else math.inf
            refused = answer if answer.minimum.rss < rival * (1 - _DEEPER) else None
            continue
        whole = _checked(_settled(answer.minimum.estimates[p:], pool, everything), pool, answer.notes)
        if whole and (not best or whole.minimum.rss < best.minimum.rss * (1 + _DEEPER)):
            best, refused = whole, None
            expected = _UNTYPICAL * answer.minimum.rss * len(pool.everything) / len(pool.points) + pool.rounding_rss
            is_sound = not whole.flaw and whole.minimum.rss <= expected and not doubts.is_faint(answer.minimum, pool)
            if is_sound or pool.budget.is_spent:
                break
    return refused or best


def _closer_pool(pool: Pool, best: _Answer | None) -> Pool:
    points, p = in_order(pool.everything), pool.projection.count
    residuals = points.weighted(points.y - np.median(points.y))
    if best:
        estimates = best.minimum.estimates
        residuals = Projection(pool.separation, points).residuals(estimates[p:], estimates[:p])
    rows = thinned(points, residuals, _POOL, 0, pool.is_smooth)[0]
    return Pool(Projection(pool.separation, rows, pool.budget), pool.everything, pool.box)


def _on_the_pool(pool: Pool, start: dict[str, float], patient: bool = True) -> _Answer | None:
    """None if the model has no value for any θ that was tried. Unless `patient`, there is no second search."""
    seen = None if start else glance(pool)
    answer = _checked(across_corners(pool.projection, seen.minimum, pool.box), pool) if seen else None
    if answer and seen and not seen.rival_won and _is_clear(answer, pool) and _leaves_only_noise(answer, pool):
        return _in_natural_form(answer, pool)
    search = Search(pool, start, answer and Found.at(_theta(answer, pool), pool))
    answer = _deepened(answer, search, thorough=False)
    if patient and not (answer and (search.is_small or _is_clear(answer, pool))):
        answer = _deepened(answer, search, thorough=True)
    if is_complete := start.keys() >= set(pool.separation.nonlinear):
        # The user's starting values choose among equally good fits. They never hide a better one.
        given = _from_start(pool, start)
        if given and (not answer or given.minimum.rss < answer.minimum.rss * (1 + _AS_GOOD) + pool.rounding_rss):
            return _with_doubts(given, search, may_refuse=False)
    if answer and is_complete:
        answer = answer._replace(notes=(_WORSE_START,))
    return answer and _with_doubts(_in_natural_form(answer, pool), search, may_refuse=not is_complete)


def _deepened(answer: _Answer | None, search: Search, thorough: bool) -> _Answer | None:
    search.run(thorough)
    pool, found = search.pool, search.best
    if not found or (answer and answer.minimum.settled and found.rss > answer.minimum.rss * (1 - _DEEPER)):
        return answer
    theta = _theta(answer, pool) if answer and answer.minimum.rss < found.rss else found.theta
    deeper = _checked(_settled(theta, pool, pool.projection), pool)
    if not (answer and deeper):
        return deeper or answer
    # Between two that are as deep as each other, the sound one stands.
    margin = _DEEPER * (bool(answer.flaw) - bool(deeper.flaw))
    return deeper if deeper.minimum.rss <= answer.minimum.rss * (1 + margin) else answer


def _from_start(pool: Pool, start: dict[str, float]) -> _Answer | None:
    theta, _ = descend(pool.projection, _as_theta(start, pool)[None], pool.box, _START_STEPS, _START_TOLERANCE)
    return _checked(_settled(theta[0], pool, pool.projection), pool)


def _with_doubts(answer: _Answer, search: Search, may_refuse: bool) -> _Answer:
    """A pattern that a small search leaves is the model's fault, as other notes say. A large search may be wrong."""
    pool = search.pool
    if answer.flaw:
        return answer._replace(flaw=LsqError(_OUT_OF_WORK)) if search.was_cut_short and may_refuse else answer
    is_patterned = (not search.is_small or bool(pool.highest)) and doubts.dwarfs_the_noise(
        _residuals(answer, pool), pool
    )
    if is_patterned and search.was_cut_short and search.idle < _STILL_FINDING and may_refuse:
        return answer._replace(flaw=LsqError(_OUT_OF_WORK))
    return answer._replace(notes=answer.notes + (_PATTERNED,) * is_patterned + (_CUT_SHORT,) * search.was_cut_short)


def _in_natural_form(answer: _Answer, pool: Pool) -> _Answer:
    theta, linear = _theta(answer, pool), answer.minimum.estimates[: pool.projection.count]
    if answer.flaw or (natural := canonical_form(pool.projection, theta, pool.box, linear)) is theta:
        return answer
    minimum = _settled(natural, pool, pool.projection)
    return answer._replace(minimum=minimum) if minimum.settled else answer


def _settled(theta: Floats, pool: Pool, projection: Projection) -> Minimum:
    """One lap is allowed even when the budget is spent."""
    affordable = int(pool.budget.left / (projection.cost_of_trials(1) * steps_in_a_lap(len(theta))))
    minimum = converge(projection, theta, pool.box, min(max(affordable, 1), MOST_LAPS))
    return across_corners(projection, minimum, pool.box)


def _checked(minimum: Minimum, pool: Pool, notes: tuple[str, ...] = ()) -> _Answer | None:
    return _Answer(minimum, flaw_in(minimum, pool), notes) if minimum.rss < math.inf else None


def _is_clear(answer: _Answer, pool: Pool) -> bool:
    return not answer.flaw and not doubts.is_faint(answer.minimum, pool)


def _leaves_only_noise(answer: _Answer, pool: Pool) -> bool:
    spare = len(pool.points) - len(answer.minimum.estimates)
    if spare < doubts.FEW_SPARE_POINTS and (pool.highest or len(pool.separation.nonlinear) > 1):
        return False
    return doubts.pattern_in(_residuals(answer, pool), pool) < doubts.SIGN


def _theta(answer: _Answer, pool: Pool) -> Floats:
    return answer.minimum.estimates[pool.projection.count :]


def _residuals(answer: _Answer, pool: Pool) -> Floats:
    return pool.projection.residuals(_theta(answer, pool), answer.minimum.estimates[: pool.projection.count])


def _as_theta(values: dict[str, float], pool: Pool) -> Floats:
    theta = np.array([values[name] for name in pool.separation.nonlinear], dtype=float)
    return theta.clip(pool.box.lower, pool.box.upper) if pool.box else theta
