"""Errors in x as well as y: York's line, Deming's line, and orthogonal distance regression for a curve.

All of them minimise the sum of ((y − f(X))/σy)² + ((x − X)/σx)², over the parameters and each point's true X.

Near X the curve is its tangent, along which a point can be slid from x to X. It then has an error in y alone, of
variance σy² + (f′·σx)². Fitting the slid points is therefore a plain weighted problem. When X and the estimates stop
changing, that problem has the same minimum as the whole one, and the same standard errors.
"""

from collections.abc import Callable

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.qr import triangle_of

Tangents = Callable[[Floats], tuple[Floats, Floats]]  # The curve's values and slopes at each point's X.

_HALVINGS = 12  # Of a step that takes a point further from the curve, or out of its domain.


def adjusted(points: Points, weights: Floats, sigma_x: Floats, true_x: Floats, tangents: Tangents) -> Floats:
    """Each X, one Gauss–Newton step nearer to where its point is closest to the curve."""
    x = points.columns["x"]

    def distance(at: Floats, values: Floats) -> Floats:
        return np.asarray(weights * np.square(points.y - values) * sigma_x**2 + np.square(x - at))

    values, slopes = tangents(true_x)
    pull = weights * sigma_x**2 * slopes
    step = np.nan_to_num((pull * (points.y - values) + x - true_x) / (1 + pull * slopes))
    before = distance(true_x, values) * (1 + 1e-9)  # Close to the answer, the gain is lost in rounding.
    for _ in range(_HALVINGS):
        worse = ~(distance(true_x + step, tangents(true_x + step)[0]) <= before)
        if not worse.any():
            break
        step[worse] /= 2
    return np.where(worse, true_x, true_x + step)


def slid(points: Points, weights: Floats, sigma_x: Floats, true_x: Floats, tangents: Tangents) -> Points:
    """The points moved along the curve's tangents to their true X, and weighted for both errors."""
    slopes = np.nan_to_num(tangents(true_x)[1], posinf=0, neginf=0)
    variances = 1 / weights + np.square(slopes * sigma_x)
    return Points({"x": true_x}, points.y - slopes * (points.columns["x"] - true_x), variances**-0.5)


def deming_jackknife(x: Floats, y: Floats, ratio: float) -> Floats:
    """F, where F·Fᵀ is the covariance of Deming's slope and intercept, from leaving out each point in turn.

    Method comparisons use this, as it holds when the errors grow with the amount. `ratio` is σx/σy.
    """
    n, across, up = len(x), x - x.mean(), y - y.mean()
    xx, yy, xy = (one @ other - one * other * n / (n - 1) for one, other in ((across, across), (up, up), (across, up)))
    slopes = np.tan(np.arctan2(2 * ratio * xy, xx - ratio**2 * yy) / 2) / ratio
    intercepts = y.mean() - up / (n - 1) - slopes * (x.mean() - across / (n - 1))
    estimates = np.column_stack([slopes, intercepts])
    return triangle_of((estimates - estimates.mean(axis=0)).T * np.sqrt((n - 1) / n)).T
