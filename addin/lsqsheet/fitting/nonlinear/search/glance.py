"""A first look, which settles most fits: converge from the best candidate, and from any rival that lies elsewhere.

Where a fit leaves only noise, a rival must draw much the same curve with other values of θ. That takes a change of
sign, or parts of the formula that can take each other's roles. `rivals/` looks into each.

The search in rounds is spared if there is no room for such a rival: the candidates have covered all that θ can be, none
that is any good lies elsewhere, and the fit is so close that only much the same curve could match it.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.breaks import lone_break, movable_corners
from lsqsheet.fitting.nonlinear.convergence import ROUGH, Minimum, converge
from lsqsheet.fitting.nonlinear.descent import descend
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.nonlinear.search.pool import Pool
from lsqsheet.fitting.nonlinear.search.proposals import Proposer, best_first, dips_first
from lsqsheet.fitting.nonlinear.search.rivals.mirrors import deeper_mirror_image
from lsqsheet.fitting.nonlinear.search.rivals.outside import outside_the_valley
from lsqsheet.fitting.nonlinear.search.rivals.richards import RichardsForm, richards_form
from lsqsheet.fitting.nonlinear.search.rounds import DRAWS_PER_PARAMETER, FEW_PARAMETERS, SAMPLE
from lsqsheet.fitting.nonlinear.search.shapes import has_near_twins, is_a_step, signs_that_matter

_MOST_PARAMETERS = 3  # With more, the best of one batch of candidates is seldom in the right valley.
_LAPS = 3  # A minimum that takes longer to reach is in an awkward valley, and deserves the full search.
_FEW_DRAWS = 32  # For each parameter of a step, which has one valley, or a wave, whose spectrum leaves few frequencies.
_BEYOND = np.array([-1.0, -0.1, 1.1, 2.0])  # Where a break may lie outside the data, in spans from their start.
_CLOSE = 0.05  # A fit that leaves this share of what a useless θ would can be matched only by much the same curve,
_VERY_CLOSE, _FEWEST_SPARE = 0.01, 6  # or this share, for a wave or with as few points to spare as this.
_CONSIDERED = 10  # Candidates, for each parameter.
_RIVAL_STEPS = 20


class Glance(NamedTuple):
    """The deepest minimum in sight, which may be unsettled."""

    minimum: Minimum
    is_contested: bool  # There may well be other valleys, as when a rival has won.
    is_alone: bool  # There is no room for another valley, even if the residuals hold a pattern.
    traded: tuple[str, ...] = ()  # These θ can be vague just because the valley is long, which was followed to its end.
    is_endless: bool = False  # It has none, which is a flaw that no search would mend.


def glance(pool: Pool) -> Glance | None:
    """None if the model needs more than that."""
    separation = pool.separation
    if len(separation.nonlinear) > _MOST_PARAMETERS or pool.has_rich_spectrum or has_near_twins(separation):
        return None
    is_step = signs_that_matter(separation) is not None and is_a_step(separation)
    # A step is furthest from the mean on its plateaus, which are just where it is not to be placed.
    proposer = pool.proposer(SAMPLE, 0, pool.deviations, pool.peaks_of_y, evenly=is_step)
    form = richards_form(separation) if is_step and not pool.box else None
    seen = form and _at_a_sigmoid(pool, proposer, form)
    if seen and seen.is_alone:
        return seen
    other = _at_any_model(pool, proposer, is_step)
    return seen if seen and not (other and other.minimum.rss < seen.minimum.rss * (1 + ROUGH)) else other


def _at_any_model(pool: Pool, proposer: Proposer, is_step: bool) -> Glance | None:
    """A step's only rival is its mirror image."""
    separation, projection, q = pool.separation, pool.projection, len(pool.separation.nonlinear)
    signed = signs_that_matter(separation)
    drawn, useless = _candidates(proposer, _FEW_DRAWS if is_step or pool.highest else DRAWS_PER_PARAMETER)
    theta, rss = drawn[0][: _CONSIDERED * q], drawn[1][: _CONSIDERED * q]
    if len(theta) and proposer.projection is not projection:
        theta, rss = _ranked_on(projection, theta)
    if not len(theta):
        return None
    laps = 1 if movable_corners(separation) else _LAPS  # On a crease more would only hop from side to side.
    minimum, is_contested = converge(projection, theta[0], pool.box, laps), False
    rivals = theta[:0] if is_step else outside_the_valley(pool, minimum, theta, rss)
    if len(rivals):
        ended, depths = descend(projection, rivals, pool.box, _RIVAL_STEPS, ROUGH, minimum.rss)
        if is_contested := bool(depths.min() < minimum.rss * (1 - ROUGH)):
            minimum = converge(projection, ended[depths.argmin()], pool.box, laps)
    if signed is not None and (mirrored := deeper_mirror_image(pool, proposer, minimum, drawn, signed)):
        minimum, is_contested = mirrored, is_contested or not minimum.settled
    if not minimum.settled and pool.without_noise(minimum.theta[None], np.array([minimum.rss]))[0] == math.inf:
        return None
    if pool.highest and pool.without_aliases(minimum.theta[None], np.array([minimum.rss]))[0] == math.inf:
        return None
    is_covered = is_step or (q <= FEW_PARAMETERS and not len(rivals))
    is_only_dip = q == len(theta) == 1 and not pool.highest
    return Glance(minimum, is_contested, is_only_dip or (is_covered and _is_close(minimum, useless, pool)))


def _at_a_sigmoid(pool: Pool, proposer: Proposer, form: RichardsForm) -> Glance | None:
    logistic = Projection(form.logistic, proposer.projection.points, pool.budget)
    (theta, _), useless = _candidates(replace(proposer, projection=logistic), _FEW_DRAWS)
    if not len(theta):
        return None
    minimum, is_sure, is_endless = form.bottom(pool.projection, theta[0])
    return Glance(minimum, not is_sure, is_sure and _is_close(minimum, useless, pool), form.traded, is_endless)


def _candidates(proposer: Proposer, draws: int) -> tuple[tuple[Floats, Floats], float]:
    """Best first, with their RSS on the proposer's rows; and the RSS of a useless θ."""
    projection, separation = proposer.projection, proposer.projection.separation
    if not proposer.box and (symbol := lone_break(separation)):
        theta = _in_the_gaps(projection.points.columns[symbol])
    else:
        theta = proposer.first(LatinHypercube(0, draws * len(separation.nonlinear)), {})
    rss = projection.rss(theta)
    order = dips_first(theta, rss)
    return (theta[order], rss[order]), float(np.max(rss, where=rss < np.inf, initial=0.0))


def _in_the_gaps(x: Floats) -> Floats:
    """A lone break needs no draws."""
    x = np.sort(x)
    middles = ((x[1:] + x[:-1]) / 2)[:: len(x) // _FEW_DRAWS + 1]
    return np.concatenate([middles, x[0] + (x[-1] - x[0]) * _BEYOND])[:, None]


def _is_close(minimum: Minimum, useless: float, pool: Pool) -> bool:
    if pool.has_points_to_spare:
        share = _VERY_CLOSE if pool.highest else _CLOSE
    else:  # Some wave passes close to any few points.
        share = _VERY_CLOSE if not pool.highest and len(pool.points) - len(minimum.estimates) >= _FEWEST_SPARE else 0.0
    return minimum.rss < share * min(useless, pool.variation)


def _ranked_on(projection: Projection, theta: Floats) -> tuple[Floats, Floats]:
    order = best_first(rss := projection.rss(theta))
    return theta[order], rss[order]
