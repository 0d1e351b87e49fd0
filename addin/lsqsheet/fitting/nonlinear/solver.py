"""Least squares for any formula, with no starting values.

Large data are searched on a pool of their rows, and only the last steps use them all. A pool can miss a narrow peak,
so any doubt brings a second one, which is denser where the first answer fits worst.
"""

import math

import numpy as np

from lsqsheet.errors import LsqError
from lsqsheet.expression import names
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear import doubts
from lsqsheet.fitting.nonlinear.budget import Budget, allowance
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.refusals import why_nothing_fits
from lsqsheet.fitting.nonlinear.search.pool import Pool
from lsqsheet.fitting.nonlinear.search.sampling import in_order, spread, thinned
from lsqsheet.fitting.nonlinear.search.stages import DEEPER, PATTERNED, Outcome, answer_below, as_theta, best_answer
from lsqsheet.fitting.points import BLOCK, Points
from lsqsheet.fitting.solution import Bounds, Solution

MAX_NONLINEAR = 24

_POOL = BLOCK // 2
_UNTYPICAL = 1.08  # All the rows' variance over the pool's: more than three standard errors for a pool of this size.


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
    whole_fit = allowance()
    budget = Budget(granted := whole_fit.for_a_search)
    projection = Projection(separation, spread(points, _POOL) if is_large else in_order(points), budget)
    pool = Pool(projection, points if is_large else projection.points, box)
    if near:
        everything = Projection(separation, points, budget) if is_large else projection
        answer = answer_below(as_theta(near, pool), pool, everything)
    else:
        answer = _on_large_data(pool, start) if is_large else best_answer(pool, start)
    whole_fit.left -= granted - budget.left
    if answer is None or answer.flaw:
        points.require_variation([name for part in separation.parts for name in names(part)])
        raise (answer and answer.flaw) or why_nothing_fits(separation, points, pool.plausible)

    best, parameters = answer.minimum, (*separation.linear, *separation.nonlinear)
    estimates = dict(zip(parameters, (best.estimates + best.step).tolist(), strict=True))
    whole_fit.latest = estimates
    rows = zip(parameters, best.factor.tolist(), best.free.tolist(), strict=True)
    factor = {name: row for name, row, is_free in rows if is_free}
    return Solution(estimates, best.rss, tuple(factor), list(factor.values()), answer.notes)


def _on_large_data(pool: Pool, start: dict[str, float]) -> Outcome | None:
    everything = Projection(pool.separation, pool.everything, pool.budget)
    best: Outcome | None = None
    refused: Outcome | None = None
    for is_second in (False, True):
        if is_second:
            pool = _closer_pool(pool, best)
        if not (rough := best_answer(pool, start, patient=is_second)):
            continue
        if rough.flaw:  # That is not worth chasing through every row.
            rival = pool.projection.rss(best.minimum.theta[None])[0] if best else math.inf
            refused = rough if rough.minimum.rss < rival * (1 - DEEPER) else None
            continue
        whole = answer_below(rough.minimum.theta, pool, everything)
        if whole and (not best or whole.minimum.rss < best.minimum.rss * (1 + DEEPER)):
            best, refused = whole._replace(notes=rough.notes), None
            if pool.budget.is_spent or not _is_doubtful(rough, whole, pool):
                break
    return refused or best


def _is_doubtful(rough: Outcome, whole: Outcome, pool: Pool) -> bool:
    """Given the answer on the pool, and what it became on all the rows."""
    expected = rough.minimum.rss * len(pool.everything) / len(pool.points)
    if whole.flaw or whole.minimum.rss > _UNTYPICAL * expected + pool.rounding_rss:
        return True
    return PATTERNED in rough.notes or doubts.is_faint(rough.minimum, pool)


def _closer_pool(pool: Pool, best: Outcome | None) -> Pool:
    points = in_order(pool.everything)
    residuals = points.weighted(points.y - np.median(points.y))
    if best:
        residuals = Projection(pool.separation, points).residuals(best.minimum.theta, best.minimum.linear)
    rows = thinned(points, residuals, _POOL, 0, pool.is_smooth)[0]
    return Pool(Projection(pool.separation, rows, pool.budget), pool.everything, pool.box)
