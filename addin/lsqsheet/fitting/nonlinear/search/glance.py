"""A first look, which settles most fits: converge from the best candidate, and from any rival that lies elsewhere.

Around a minimum the RSS rises as |J·δ|², where δ is the distance from it. A good candidate whose RSS is about what that
bowl foretells would only roll down into it, and is not worth a descent. One that is far lower than the bowl foretells
lies in some other valley (the idea of Rinnooy Kan and Timmer 1987).
"""

import math
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.convergence import Minimum, converge
from lsqsheet.fitting.nonlinear.descent import descend
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.nonlinear.search.pool import Pool
from lsqsheet.fitting.nonlinear.search.proposals import best_first, most_promising
from lsqsheet.fitting.nonlinear.search.rounds import DRAWS_PER_PARAMETER, ROUGH, SAMPLE
from lsqsheet.fitting.nonlinear.symmetries import equivalents, half_cycles

_MOST_PARAMETERS = 3  # With more, the best of one batch of candidates is seldom in the right valley.
_LAPS = 3  # A minimum that takes longer to reach is in an awkward valley, and deserves the full search.
_CONSIDERED = 10  # Candidates, for each parameter.
_PROMISING = 6.0  # A rival lies no more than this many times as far above the minimum as the best candidate did.
_STEEPER = 10.0  # Real valleys level off, so the bowl may overstate a candidate's height by this factor.
_RIVAL_STEPS = 20


class Glance(NamedTuple):
    """The deepest minimum in sight, which may be unsettled. If a rival won, there may be more valleys."""

    minimum: Minimum
    rival_won: bool


def glance(pool: Pool) -> Glance | None:
    """None if the model needs more than that."""
    projection, q = pool.projection, len(pool.separation.nonlinear)
    if q > _MOST_PARAMETERS or pool.has_several_waves:
        return None
    proposer = pool.proposer(SAMPLE, 0, pool.deviations, pool.peaks_of_y)
    theta = proposer.first(LatinHypercube(0, DRAWS_PER_PARAMETER * q), {})
    theta, rss = most_promising(proposer.projection, theta, _CONSIDERED * q, varied=False)
    if len(theta) > 1 and proposer.projection is not projection:
        order = best_first(rss := projection.rss(theta))
        theta, rss = theta[order], rss[order]
    if not len(theta):
        return None
    minimum, rival_won = converge(projection, theta[0], pool.box, _LAPS), False
    if minimum.settled and len(rivals := _rivals(pool, minimum, theta, rss)):
        theta, rss = descend(projection, rivals, pool.box, _RIVAL_STEPS, ROUGH, minimum.rss)
        if rss.min() < minimum.rss * (1 - ROUGH):
            minimum, rival_won = converge(projection, theta[rss.argmin()], pool.box, _LAPS), True
    usable = pool.without_aliases(minimum.estimates[None, projection.count :], np.array([minimum.rss]))[0] < math.inf
    return Glance(minimum, rival_won) if usable else None


def _rivals(pool: Pool, minimum: Minimum, theta: Floats, rss: Floats) -> Floats:
    """Those of the candidates after the first that are promising, and not in the minimum's bowl in any of its forms."""
    heights = rss - minimum.rss
    count = int(heights.searchsorted(_PROMISING * max(heights[0], minimum.rss)))
    if count < 2:
        return theta[:0]
    theta, heights, bottom = theta[1:count], heights[1:count], minimum.estimates[pool.projection.count :]
    away = np.array(equivalents(pool.separation, theta)) - bottom
    for place, half in half_cycles(pool.separation, bottom).items():
        away[..., place] = (away[..., place] + half) % (2 * half) - half
    rises = away.dot(minimum.jacobian.T)
    return np.asarray(theta[np.minimum.reduce(np.vecdot(rises, rises)) > _STEEPER * heights])
