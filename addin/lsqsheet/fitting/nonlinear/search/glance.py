"""A first look, which settles most fits: converge from the best candidate, and from any rival that lies elsewhere.

Where a fit leaves only noise, a rival must draw much the same curve with other values of θ. That takes a change of
sign, which `mirrors.py` looks into, or parts of the formula that can take each other's roles.

Around a minimum the RSS rises as |J·δ|², where δ is the distance from it. A good candidate whose RSS is about what that
bowl foretells would only roll down into it, and is not worth a descent (the idea of Rinnooy Kan and Timmer 1987). Nor
is one from which the straight way is all downhill.
"""

import math
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.breaks import movable_corners
from lsqsheet.fitting.nonlinear.convergence import Minimum, converge
from lsqsheet.fitting.nonlinear.descent import descend
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.nonlinear.search.mirrors import deeper_mirror_image
from lsqsheet.fitting.nonlinear.search.pool import Pool
from lsqsheet.fitting.nonlinear.search.proposals import Proposer, best_first, most_promising
from lsqsheet.fitting.nonlinear.search.rounds import DRAWS_PER_PARAMETER, ROUGH, SAMPLE
from lsqsheet.fitting.nonlinear.search.shapes import has_near_twins, is_a_step, signs_that_matter
from lsqsheet.fitting.nonlinear.symmetries import equivalents, half_cycles

_MOST_PARAMETERS = 3  # With more, the best of one batch of candidates is seldom in the right valley.
_LAPS = 3  # A minimum that takes longer to reach is in an awkward valley, and deserves the full search.
_DRAWS_FOR_A_WAVE = 32  # For each parameter. The spectrum leaves few frequencies to choose from.
_CLOSE = 0.05  # A step that leaves this share of what a useless θ would can be matched only by much the same curve.
_CONSIDERED = 10  # Candidates, for each parameter.
_PROMISING = 15.0  # A rival lies no more than this many times as far above the minimum as the best candidate did,
_HOPELESS = 0.1  # and less than this share of y's variation above it.
_STEEPER = 10.0  # Real valleys level off, so the bowl may overstate a candidate's height by this factor.
_ALONG = np.array([0.35, 0.7]).reshape(2, 1, 1)  # Where the straight way to a candidate is probed for a ridge.
_RIVAL_STEPS = 20


class Glance(NamedTuple):
    """The deepest minimum in sight, which may be unsettled."""

    minimum: Minimum
    is_contested: bool  # There may well be other valleys, as when a rival has won.
    is_alone: bool  # There is no room for another valley, even if the residuals hold a pattern.


def glance(pool: Pool) -> Glance | None:
    """None if the model needs more than that."""
    projection, q = pool.projection, len(pool.separation.nonlinear)
    if q > _MOST_PARAMETERS or pool.has_rich_spectrum or has_near_twins(pool.separation):
        return None
    signed, proposer = signs_that_matter(pool.separation), pool.proposer(SAMPLE, 0, pool.deviations, pool.peaks_of_y)
    theta, rss = drawn = _candidates(pool, proposer, every=signed is not None)
    if len(theta) and proposer.projection is not projection:
        theta, rss = _ranked_on(projection, theta[: _CONSIDERED * q])
    if not len(theta):
        return None
    laps = 1 if movable_corners(pool.separation) else _LAPS  # On a crease more would only hop from side to side.
    minimum, is_contested = converge(projection, theta[0], pool.box, laps), False
    is_step = signed is not None and is_a_step(pool.separation)  # Then the only rival is its mirror image.
    if not is_step and len(rivals := _rivals(pool, minimum, theta[: _CONSIDERED * q], rss[: _CONSIDERED * q])):
        ended, depths = descend(projection, rivals, pool.box, _RIVAL_STEPS, ROUGH, minimum.rss)
        if is_contested := bool(depths.min() < minimum.rss * (1 - ROUGH)):
            minimum = converge(projection, ended[depths.argmin()], pool.box, laps)
    if signed is not None and (mirrored := deeper_mirror_image(pool, proposer, minimum, drawn, signed)):
        minimum, is_contested = mirrored, is_contested or not minimum.settled
    if not minimum.settled and pool.without_noise(minimum.theta[None], np.array([minimum.rss]))[0] == math.inf:
        return None
    if pool.highest:
        is_alias = pool.without_aliases(minimum.theta[None], np.array([minimum.rss]))[0] == math.inf
        return None if is_alias else Glance(minimum, is_contested, False)
    is_close = is_step and pool.has_points_to_spare and minimum.rss < _CLOSE * min(rss[-1], pool.variation)
    return Glance(minimum, is_contested, q == len(theta) == 1 or bool(is_close))


def _candidates(pool: Pool, proposer: Proposer, every: bool) -> tuple[Floats, Floats]:
    """Those worth considering, or `every` one, best first; and their RSS on the proposer's rows."""
    q = len(pool.separation.nonlinear)
    theta = proposer.first(LatinHypercube(0, q * (_DRAWS_FOR_A_WAVE if pool.highest else DRAWS_PER_PARAMETER)), {})
    return most_promising(proposer.projection, theta, len(theta) if every else _CONSIDERED * q)


def _ranked_on(projection: Projection, theta: Floats) -> tuple[Floats, Floats]:
    order = best_first(rss := projection.rss(theta))
    return theta[order], rss[order]


def _rivals(pool: Pool, minimum: Minimum, theta: Floats, rss: Floats) -> Floats:
    """The candidates after the first that are promising, and not in the minimum's valley in any of its forms."""
    heights = rss - minimum.rss
    count = int(heights.searchsorted(min(_PROMISING * max(heights[0], minimum.rss), _HOPELESS * pool.variation)))
    if count < 2:
        return theta[:0]
    theta, heights, bottom = theta[1:count], heights[1:count], minimum.theta
    forms = np.array(equivalents(pool.separation, theta))
    away = forms - bottom
    for place, half in half_cycles(pool.separation, bottom).items():
        away[..., place] = (away[..., place] + half) % (2 * half) - half
    rises = away.dot(minimum.jacobian.T)
    foretold = np.vecdot(rises, rises)
    (outside,) = (np.minimum.reduce(foretold) > _STEEPER * heights).nonzero()
    if not len(outside):
        return theta[:0]
    ways = away[foretold.argmin(axis=0)[outside], outside]
    between = pool.projection.rss((bottom + ways * _ALONG).reshape(-1, len(bottom))).reshape(2, -1) - minimum.rss
    is_downhill = (between[0] >= 0) & (between[0] <= between[1]) & (between[1] <= heights[outside])
    return np.asarray(theta[outside[~is_downhill]])
