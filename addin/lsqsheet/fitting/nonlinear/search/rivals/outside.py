"""Candidates that lie outside the valley of the minimum found.

Around a minimum the RSS rises as |J·δ|², where δ is the distance from it. A good candidate whose RSS is about what that
bowl foretells would only roll down into it, and is not worth a descent (the idea of Rinnooy Kan and Timmer 1987). Nor
is one from which the straight way is all downhill.
"""

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.convergence import Minimum
from lsqsheet.fitting.nonlinear.search.pool import Pool
from lsqsheet.fitting.nonlinear.symmetries import equivalents, half_cycles

_PROMISING = 15.0  # A rival lies no more than this many times as far above the minimum as the best candidate did,
_HOPELESS = 0.1  # and less than this share of y's variation above it.
_STEEPER = 10.0  # Real valleys level off, so the bowl may overstate a candidate's height by this factor.
_ALONG = np.array([0.35, 0.7]).reshape(2, 1, 1)  # Where the straight way to a candidate is probed for a ridge.


def outside_the_valley(pool: Pool, minimum: Minimum, theta: Floats, rss: Floats, tried: int) -> Floats:
    """The candidates after those `tried` that are promising, and not in the minimum's valley in any of its forms."""
    heights = rss - minimum.rss
    count = int(heights.searchsorted(min(_PROMISING * max(heights[0], minimum.rss), _HOPELESS * pool.variation)))
    if count <= tried:
        return theta[:0]
    theta, heights, bottom = theta[tried:count], heights[tried:count], minimum.theta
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
