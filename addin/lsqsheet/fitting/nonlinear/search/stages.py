"""The best answer on a pool of rows, with an effort that grows with the doubt.

A glance settles a fit whose residuals look like noise and whose terms are all clear. Any other gets the search in
rounds, and if doubt remains, a second search from nothing. What doubt is left after that goes with the answer.
"""

import math
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear import doubts
from lsqsheet.fitting.nonlinear.budget import allowance
from lsqsheet.fitting.nonlinear.convergence import MOST_LAPS, Minimum, converge, steps_in_a_lap
from lsqsheet.fitting.nonlinear.corners import across_corners
from lsqsheet.fitting.nonlinear.descent import descend
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.refusals import flaw_in
from lsqsheet.fitting.nonlinear.search.glance import Glance, glance
from lsqsheet.fitting.nonlinear.search.pool import Pool
from lsqsheet.fitting.nonlinear.search.rounds import Found, Search
from lsqsheet.fitting.nonlinear.symmetries import natural_minimum
from lsqsheet.fitting.solution import UndeterminedError

DEEPER = 1e-6  # A share of the RSS. A descent that gains less has only found the same minimum again.
_AS_GOOD = 1e-4  # A start whose RSS is within this share of the search's has found an equal fit.
_START_STEPS, _START_TOLERANCE = 400, 1e-6  # A start is followed to the end, however far off it is.
_FEWEST_LAPS = 3  # Allowed even when the budget is spent, so that what was found is not wasted.

_WORSE_START = "The starting values led to a worse fit than the automatic search found; use bounds to insist on them."
CUT_SHORT = "The search reached its limit of work, so a better fit may exist; give start if you know roughly where."
PATTERNED = (
    "Do not rely on this fit: its residuals hold a pattern that stands far above the noise, so either the model does "
    "not suit the data or the search missed a better fit; try another model, or give start."
)


class Outcome(NamedTuple):
    minimum: Minimum
    flaw: UndeterminedError | None
    notes: tuple[str, ...] = ()


def best_answer(pool: Pool, start: dict[str, float], patient: bool = True) -> Outcome | None:
    """None if the model has no value for any θ that was tried. Unless `patient`, there is no second search."""
    seen = glance(pool)
    answer = _checked(across_corners(pool.projection, seen.minimum, pool.box), pool) if seen else None
    search = None
    if not (answer and seen and _is_beyond_doubt(answer, seen, pool)):
        search = Search(pool, start, answer and Found.at(answer.minimum.theta, pool))
        answer = _deepened(answer, search, thorough=False)
        if patient and not (answer and _is_enough(answer, search)):
            answer = _deepened(answer, search, thorough=True)
        if search.was_cut_short and (earlier := _from_start(pool, allowance().latest)):
            answer = _deeper_of(answer, earlier)
    given = _from_start(pool, start)
    # The user's starting values choose among equally good fits. They never hide a better one.
    if given and not (answer and answer.minimum.rss * (1 + _AS_GOOD) + pool.rounding_rss <= given.minimum.rss):
        answer = given
    elif answer:
        answer = _in_natural_form(answer, pool)
        answer = answer._replace(notes=(_WORSE_START,)) if given else answer
    return _with_doubts(answer, search, may_refuse=not given) if answer and search else answer


def answer_below(theta: Floats, pool: Pool, projection: Projection) -> Outcome | None:
    """The minimum that θ leads down to, on the rows of `projection`. None if the model has no value at θ."""
    affordable = int(pool.budget.left / (projection.cost_of_trials(1) * steps_in_a_lap(len(theta))))
    minimum = converge(projection, theta, pool.box, min(max(affordable, _FEWEST_LAPS), MOST_LAPS))
    return _checked(across_corners(projection, minimum, pool.box), pool)


def as_theta(values: dict[str, float], pool: Pool) -> Floats:
    theta = np.array([values[name] for name in pool.separation.nonlinear], dtype=float)
    return theta.clip(pool.box.lower, pool.box.upper) if pool.box else theta


def _checked(minimum: Minimum, pool: Pool) -> Outcome | None:
    return Outcome(minimum, flaw_in(minimum, pool)) if minimum.rss < math.inf else None


def _is_beyond_doubt(answer: Outcome, seen: Glance, pool: Pool) -> bool:
    minimum = answer.minimum
    if (answer.flaw and not seen.is_endless) or seen.is_contested or doubts.is_faint(minimum, pool, seen.leeway):
        return False
    if seen.is_alone:
        return True
    if answer.flaw or not pool.has_points_to_spare:
        return False
    return doubts.pattern_in(pool.projection.residuals(minimum.theta, minimum.linear), pool) < doubts.SIGN


def _is_enough(answer: Outcome, search: Search) -> bool:
    if search.is_small:
        return True
    has_pattern = search.best is None or search.best.pattern > doubts.SIGN
    return not (answer.flaw or has_pattern or doubts.is_faint(answer.minimum, search.pool))


def _deepened(answer: Outcome | None, search: Search, thorough: bool) -> Outcome | None:
    search.run(thorough)
    pool, found = search.pool, search.best
    if not found or (answer and answer.minimum.settled and found.rss > answer.minimum.rss * (1 - DEEPER)):
        return answer
    theta = answer.minimum.theta if answer and answer.minimum.rss < found.rss else found.theta
    return _deeper_of(answer, answer_below(theta, pool, pool.projection))


def _deeper_of(answer: Outcome | None, other: Outcome | None) -> Outcome | None:
    """Between two that are as deep as each other, the sound one stands."""
    if not (answer and other):
        return other or answer
    margin = DEEPER * (bool(answer.flaw) - bool(other.flaw))
    return other if other.minimum.rss <= answer.minimum.rss * (1 + margin) else answer


def _from_start(pool: Pool, start: dict[str, float]) -> Outcome | None:
    """None unless there is a start for every θ."""
    if not start or not start.keys() >= set(pool.separation.nonlinear):
        return None
    theta, _ = descend(pool.projection, as_theta(start, pool)[None], pool.box, _START_STEPS, _START_TOLERANCE)
    return answer_below(theta[0], pool, pool.projection)


def _in_natural_form(answer: Outcome, pool: Pool) -> Outcome:
    if answer.flaw:
        return answer
    if isinstance(natural := natural_minimum(pool.projection, answer.minimum, pool.box), Minimum):
        return Outcome(natural, None)
    moved = answer_below(natural, pool, pool.projection)
    return moved if moved and not moved.flaw else answer


def _with_doubts(answer: Outcome, search: Search, may_refuse: bool) -> Outcome:
    """A pattern left by a small search with no waves is the model's own fault, which other notes point out."""
    pool, minimum = search.pool, answer.minimum
    if answer.flaw:
        cause = f"{answer.flaw.cause}, as far as the search got within its limit of work"
        return answer._replace(flaw=UndeterminedError(cause)) if search.was_cut_short else answer
    may_have_missed = not search.is_small or bool(pool.highest)
    residuals = pool.projection.residuals(minimum.theta, minimum.linear)
    is_patterned = may_have_missed and doubts.dwarfs_the_noise(residuals, pool)
    if is_patterned and search.was_cut_short and search.is_in_full_stride and may_refuse:
        flaw = UndeterminedError(
            "The search reached its limit of work before it found a fit that can be trusted",
            "give start for the nonlinear parameters, fix some of them, or fit fewer terms at a time",
        )
        return answer._replace(flaw=flaw)
    return answer._replace(notes=answer.notes + (PATTERNED,) * is_patterned + (CUT_SHORT,) * search.was_cut_short)
