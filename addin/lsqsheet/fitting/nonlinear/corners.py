"""Minima at a corner of the RSS, where no gradient vanishes.

A model with a corner, such as ABS(x - k), gives the RSS one wherever k passes a point's x. The best fit can lie there.
"""

import numpy as np

from lsqsheet.expression import corners, names
from lsqsheet.fitting.nonlinear.convergence import Minimum, converge
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.projection import Projection

_NUDGE = 1e-7  # Of a parameter: enough to show in the RSS, and too little to pass the next point.


def across_corners(projection: Projection, minimum: Minimum, box: Box | None) -> Minimum:
    """Hold what places a corner and settle the rest. That is a minimum if a nudge either way raises the RSS."""
    if minimum.settled:
        return minimum
    separation, p = projection.separation, projection.count
    placing = {name for part in separation.parts for corner in corners(part) for name in names(corner)}
    cornered = [name in placing for name in separation.nonlinear]
    if not any(cornered):
        return minimum
    theta = minimum.estimates[p:]
    lower, upper = (box.lower, box.upper) if box else (-np.inf, np.inf)
    held = converge(projection, theta, Box(np.where(cornered, theta, lower), np.where(cornered, theta, upper)))
    theta, nudges = held.estimates[p:], np.diag(_NUDGE * np.abs(theta))[cornered]
    if not held.settled or (projection.rss(np.vstack([theta + nudges, theta - nudges])) < held.rss).any():
        return minimum
    return minimum._replace(estimates=held.estimates, rss=held.rss, step=0 * held.step, settled=True)
