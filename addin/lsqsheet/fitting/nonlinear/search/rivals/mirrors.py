"""Valleys in which one θ has the other sign, and the curve is the mirror image of the one found.

A Gompertz curve with an offset can rise with its steep end first or, turned round and upside down, with it last. A
skewed peak can lean either way. Each has a minimum that looks sound, and which of them the best candidate leads to is
chance. So each sign that is not an exact symmetry is changed in turn, and the other θ are placed afresh.
"""

from functools import lru_cache

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.convergence import ROUGH, Minimum, converge
from lsqsheet.fitting.nonlinear.descent import descend
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.nonlinear.search.pool import Pool
from lsqsheet.fitting.nonlinear.search.proposals import Proposer, best_first, most_promising
from lsqsheet.fitting.nonlinear.search.rounds import DRAWS_PER_PARAMETER
from lsqsheet.fitting.nonlinear.search.shapes import is_a_step
from lsqsheet.fitting.nonlinear.symmetries import equivalents

_HOPELESS = 0.5  # A sign cannot serve if the plain image and all candidates leave this share of y's variation.
_DESCENTS, _STEPS = 2, 8  # For each sign that can: enough steps to reach a valley's floor, if not its lowest point.
_WITHIN_REACH = 15.0  # A floor that is no more than this many times the RSS to beat is followed to its end.
_LAPS = 4
_DEEPER = 1e-6  # Of the RSS. Less is the same curve, written another way.


def deeper_mirror_image(
    pool: Pool, proposer: Proposer, minimum: Minimum, candidates: tuple[Floats, Floats], signed: tuple[int, ...]
) -> Minimum | None:
    """`candidates` are rows of θ, best first, and their RSS on the proposer's rows. `signed` are places in θ."""
    separation, bottom = pool.separation, minimum.theta
    starts = [
        start
        for place in _not_symmetric(separation, signed)
        for start in _starts(pool, proposer, bottom, place, *candidates)
    ]
    if not starts:
        return None
    ended, depths = descend(pool.projection, np.array(starts), pool.box, _STEPS, ROUGH, None)
    # The valleys are told apart by their signs, taking the same one of the forms that a curve can have.
    forms = np.array(equivalents(separation, np.vstack([ended, bottom])))[..., list(signed)] > 0
    *signs, own = [max(each) for each in forms.swapaxes(0, 1).tolist()]
    best, followed = minimum, [own]
    for row in best_first(depths).tolist():
        if depths[row] < best.rss * (1 - ROUGH if signs[row] in followed else _WITHIN_REACH):
            followed.append(signs[row])
            mirrored = converge(pool.projection, ended[row], pool.box, _LAPS)
            best = mirrored if mirrored.rss < best.rss * (1 - _DEEPER) - pool.rounding_rss else best
    return None if best is minimum else best


@lru_cache(maxsize=256)
def _not_symmetric(separation: Separation, places: tuple[int, ...]) -> list[int]:
    """Without those whose sign alone can be changed with no change to the curve."""
    theta = np.arange(1.0, len(separation.nonlinear) + 1)
    forms = [form[0].tolist() for form in equivalents(separation, theta[None])]
    return [place for place in places if _image(theta, place).tolist() not in forms]


def _starts(pool: Pool, proposer: Proposer, bottom: Floats, place: int, theta: Floats, rss: Floats) -> list[Floats]:
    """Where to descend from with this θ's sign changed: nowhere if no candidate gave the model a value there."""
    (others,) = (theta[:, place] * bottom[place] < 0).nonzero()
    if not len(others):
        return []
    image, sample = _image(bottom, place), proposer.projection
    image = image.clip(pool.box.lower, pool.box.upper) if pool.box else image
    variation = pool.variation if sample is pool.projection else np.square(sample.points.deviations()).sum()
    if not rss[others[0]] < _HOPELESS * variation:
        # A step with no offset cannot be turned upside down, so its plain image runs against the data.
        runs_against = sample.count == 1 and is_a_step(pool.separation)
        if runs_against or not sample.linear_fit(image)[0] < _HOPELESS * variation:
            return []
    kept = {pool.separation.nonlinear[place]: np.full(DRAWS_PER_PARAMETER, image[place])}
    drawn = proposer.drawn(LatinHypercube(1, DRAWS_PER_PARAMETER), kept)
    return [image, theta[others[0]], *most_promising(sample, drawn, _DESCENTS)[0]]


def _image(theta: Floats, place: int) -> Floats:
    image = theta.copy()
    image[place] = -image[place]
    return image
