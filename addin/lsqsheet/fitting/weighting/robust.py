"""Tukey's bisquare weights, which let the bulk of the points decide the fit. The method is that of R's `MASS::rlm`.

A residual of u scales has the weight (1 − (u/c)²)², or none beyond c. The scale is the median size of the residuals,
over what that would be for normal errors.

Least squares on Huber's pseudo-observations gives the same estimates as the robust fit, and its standard errors too.
So all that follows a fit, from limits to predictions, treats that plain problem and knows nothing of robustness.
"""

import numpy as np

from lsqsheet.arrays import Floats

_MEDIAN_OF_NORMAL = 0.6745  # The median size of a standard normal error.
_REACH = 4.685  # c, which keeps 95% of least squares' efficiency when the errors are normal.
# With fewer points than this for each parameter, a fit can shrink the median by passing through half of them, and then
# discard healthy ones: 95% limits covered 83%. So the scale is kept above this share of what the larger residuals give.
_FEW_PER_PARAMETER, _FLOOR = 4, 0.85


def scale_of(residuals: Floats, parameters: int, rounding: float) -> float:
    """If most points are on the curve exactly, `rounding` keeps their last digits from counting as errors."""
    sizes = np.abs(residuals)
    median = float(np.median(sizes))
    if len(sizes) < _FEW_PER_PARAMETER * parameters:
        median = max(median, _FLOOR * float(np.median(np.sort(sizes)[parameters:])))
    return max(median / _MEDIAN_OF_NORMAL, rounding, 1e-300)


def bisquare(residuals: Floats, scale: float) -> Floats:
    return np.asarray(np.square(1 - np.minimum(np.square(residuals / (_REACH * scale)), 1)))


def pseudo_residuals(residuals: Floats, weights: Floats, parameters: int) -> Floats:
    """K·ψ/mean(ψ′), where ψ is the weighted residual and K is Huber's correction for few points."""
    root = np.sqrt(weights)
    slopes = root * (5 * root - 4)
    correction = 1 + parameters * slopes.var(ddof=1) / (len(slopes) * slopes.mean() ** 2)
    return np.asarray(residuals * weights * (correction / slopes.mean()))
