"""A first look, which settles most fits: converge from one good start, and from any rival that lies elsewhere.

Where a fit leaves only noise, a rival must draw much the same curve with other values of θ. That takes a change of
sign, or parts of the formula that can take each other's roles. Some kinds of model have no room for either, and start
from a direct estimate. The rest start from the best of a batch of candidates, and `rivals/` looks into each way.

If no rival is in sight, the candidates have covered all that θ can be, and the fit is so close that only much the same
curve could match it, then not even a pattern in the residuals calls for a longer search.
"""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear import doubts
from lsqsheet.fitting.nonlinear.breaks import lone_break, movable_corners
from lsqsheet.fitting.nonlinear.convergence import ROUGH, Minimum, converge
from lsqsheet.fitting.nonlinear.descent import descend
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search.direct.integrals import integral_estimate
from lsqsheet.fitting.nonlinear.search.direct.quartiles import quartile_estimate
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
_FEW_DRAWS = 32  # For each parameter of a wave, whose spectrum leaves few frequencies; and for a lone break.
_BEYOND = np.array([-1.0, -0.1, 1.1, 2.0])  # Where a break may lie outside the data, in spans from their start.
_CLOSE = 0.05  # A fit that leaves this share of what a useless θ would can be matched only by much the same curve,
_VERY_CLOSE, _FEWEST_SPARE = 0.01, 6  # or this share, for a wave or with as few points to spare as this.
_FAIRLY_GOOD = 0.15  # Of y's variation. A fit that leaves more does not vouch for the estimate that led to it.
_HOLE = 0.3  # Of the span of x.
_CONSIDERED = 10  # Candidates, for each parameter.
_RIVAL_STEPS = 20


class Glance(NamedTuple):
    """The deepest minimum in sight, which may be unsettled."""

    minimum: Minimum
    is_contested: bool  # There may well be other valleys, as when a rival has won.
    is_alone: bool  # There is no room for another valley, even if the residuals hold a pattern.
    leeway: Mapping[str, float] = MappingProxyType({})  # These two are those of a `richards.Bottom`.
    is_endless: bool = False


def glance(pool: Pool) -> Glance | None:
    """None if the model needs more than that."""
    separation = pool.separation
    if len(separation.nonlinear) > _MOST_PARAMETERS or pool.has_rich_spectrum or has_near_twins(separation):
        return None
    if not _has_a_hole(pool):
        return _from_an_estimate(pool) or _from_candidates(pool)
    seen = _from_candidates(pool)
    return seen and seen._replace(is_alone=False)


def _has_a_hole(pool: Pool) -> bool:
    """A step, a peak or a whole cycle can lie in it, in several ways. The last gap of a dilution series is none."""
    x, *others = pool.points.columns.values()
    below = x[: x.searchsorted(x[-1])]
    return not others and len(below) > 1 and bool((below[1:] - below[:-1]).max() > _HOLE * (x[-1] - x[0]))


def _from_an_estimate(pool: Pool) -> Glance | None:
    """None if there is no direct estimate, or it proves a poor one."""
    separation, box = pool.separation, pool.box
    form = None if box else richards_form(separation)
    plain = Projection(form.logistic, pool.points, pool.budget) if form else pool.projection
    theta = quartile_estimate(plain.separation, pool.points)
    if has_rates := theta is None:
        theta = integral_estimate(separation, pool.points) if pool.has_points_to_spare else None
    if theta is None or (box and not box.surrounds(theta)) or doubts.explains_little(plain.linear_fit(theta)[0], pool):
        return None
    if form:
        return _in_richards_form(pool, form, theta)
    minimum = converge(plain, theta, box, _LAPS)
    if not minimum.settled or _is_an_alias(minimum, pool):
        return None
    if has_rates and not pool.highest and _may_miss_a_rate(minimum, pool):
        return _from_candidates(pool, minimum)
    return Glance(minimum, _is_poor(minimum, pool), _is_close(minimum, pool))


def _may_miss_a_rate(minimum: Minimum, pool: Pool) -> bool:
    """Data with more rates than the model give it a valley for each that it could leave out."""
    if doubts.vague(minimum, pool, {}):
        return not doubts.is_faint(minimum, pool)  # That brings the rounds, which draw more candidates anyway.
    return doubts.pattern_in(pool.projection.residuals(minimum.theta, minimum.linear), pool) > doubts.HINT


def _in_richards_form(pool: Pool, form: RichardsForm, logistic: Floats) -> Glance | None:
    """That form leaves out the other sign of the exponent, so in any doubt the candidates have their turn too."""
    minimum, is_sure, is_endless, leeway = form.bottom(pool.projection, logistic)
    if is_sure and not _is_poor(minimum, pool):
        return Glance(minimum, False, _is_close(minimum, pool), leeway, is_endless)
    other = _from_candidates(pool)
    if _is_rounding_error(minimum, pool) or (other and other.minimum.rss < minimum.rss * (1 + ROUGH)):
        return other
    return Glance(minimum, True, False)


def _from_candidates(pool: Pool, known: Minimum | None = None) -> Glance | None:
    """If a minimum is `known`, they are all its rivals."""
    separation, projection, q = pool.separation, pool.projection, len(pool.separation.nonlinear)
    signed, proposer = signs_that_matter(separation), pool.proposer(SAMPLE, 0, pool.deviations, pool.peaks_of_y)
    drawn, useless = _candidates(proposer, _FEW_DRAWS if pool.highest else DRAWS_PER_PARAMETER)
    theta, rss = drawn[0][: _CONSIDERED * q], drawn[1][: _CONSIDERED * q]
    if len(theta) and proposer.projection is not projection:
        theta, rss = _ranked_on(projection, theta)
    if not len(theta):
        return None
    laps = 1 if movable_corners(separation) else _LAPS  # On a crease more would only hop from side to side.
    minimum, is_contested = known or converge(projection, theta[0], pool.box, laps), False
    is_step = signed is not None and is_a_step(separation)  # Then the only rival is its mirror image.
    rivals = theta[:0] if is_step else outside_the_valley(pool, minimum, theta, rss, 0 if known else 1)
    if len(rivals):
        ended, depths = descend(projection, rivals, pool.box, _RIVAL_STEPS, ROUGH, minimum.rss)
        if is_contested := bool(depths.min() < minimum.rss * (1 - ROUGH)):
            minimum = converge(projection, ended[depths.argmin()], pool.box, laps)
    if signed is not None and (mirrored := deeper_mirror_image(pool, proposer, minimum, drawn, signed)):
        minimum, is_contested = mirrored, is_contested or not minimum.settled
    if _is_rounding_error(minimum, pool) or _is_an_alias(minimum, pool):
        return None
    is_covered = is_step or (q <= FEW_PARAMETERS and not len(rivals))
    is_only_dip = q == len(theta) == 1 and not pool.highest
    return Glance(minimum, is_contested, is_only_dip or (is_covered and _is_close(minimum, pool, useless)))


def _candidates(proposer: Proposer, draws: int) -> tuple[tuple[Floats, Floats], float]:
    """Best first, with their RSS on the proposer's rows; and the RSS of a useless θ."""
    projection, separation = proposer.projection, proposer.projection.separation
    if not proposer.box and (symbol := lone_break(separation)):
        theta = _in_the_gaps(projection.points.columns[symbol])
    else:
        theta = proposer.first(LatinHypercube(0, draws * len(separation.nonlinear)), {})
    rss = projection.rss(theta)
    order = dips_first(theta, rss)
    return (theta[order], rss[order]), max(rss[rss < np.inf].tolist(), default=0.0)


def _in_the_gaps(x: Floats) -> Floats:
    """A lone break needs no draws."""
    x = np.sort(x)
    middles = ((x[1:] + x[:-1]) / 2)[:: len(x) // _FEW_DRAWS + 1]
    return np.concatenate([middles, x[0] + (x[-1] - x[0]) * _BEYOND])[:, None]


def _is_rounding_error(minimum: Minimum, pool: Pool) -> bool:
    return not minimum.settled and pool.without_noise(minimum.theta[None], np.array([minimum.rss]))[0] == math.inf


def _is_an_alias(minimum: Minimum, pool: Pool) -> bool:
    return bool(pool.highest and pool.without_aliases(minimum.theta[None], np.array([minimum.rss]))[0] == math.inf)


def _is_poor(minimum: Minimum, pool: Pool) -> bool:
    return minimum.rss > _FAIRLY_GOOD * pool.variation


def _is_close(minimum: Minimum, pool: Pool, useless: float = math.inf) -> bool:
    if pool.has_points_to_spare:
        share = _VERY_CLOSE if pool.highest else _CLOSE
    else:  # Some wave passes close to any few points.
        share = _VERY_CLOSE if not pool.highest and len(pool.points) - len(minimum.estimates) >= _FEWEST_SPARE else 0.0
    return minimum.rss < share * min(useless, pool.variation)


def _ranked_on(projection: Projection, theta: Floats) -> tuple[Floats, Floats]:
    order = best_first(rss := projection.rss(theta))
    return theta[order], rss[order]
