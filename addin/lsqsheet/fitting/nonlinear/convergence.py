"""From near a minimum to its last digit.

Close to a minimum the RSS is flat to within rounding error, so it cannot guide the last steps. The gradient can.
"""

import math
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.projection import Projection, Trials
from lsqsheet.fitting.qr import triangle_of

ROUNDING = 2e-16  # Of one operation in floats.
_AIM = 1e-11  # The step still to take, as a share of the residuals' length, at which to stop.
_AIM_ON_MANY_ROWS, _MANY_ROWS = 1e-8, 10_000  # There a pass is dear, and that is still a millionth of a standard error.
_SETTLED = 1e-7  # Rounding can keep the aim out of reach. This near, the point still counts as a minimum.
_MOST_STEPS = 60
_MOST_SETBACKS = 2  # Steps in a row that may leave the gradient larger, while the curvature is being learnt.
_UPHILL = 1e-6  # A step that lengthens the residuals by this share has left the quadratic's reach.
_DESCENTS = (1e-6, 1e-13)  # Tolerances of the descents that bring θ closer, if it proves too far.
_DESCENT_STEPS = 200


class Minimum(NamedTuple):
    """The linear parameters and then θ, with the step that Gauss–Newton would still take and the covariance factor."""

    estimates: Floats
    rss: float
    free: np.ndarray
    step: Floats
    factor: Floats
    column_sizes: Floats
    settled: bool


def converge(projection: Projection, theta: Floats, box: Box | None) -> Minimum:
    minimum = _quasi_newton(projection, theta, box)
    for tolerance in _DESCENTS:
        if minimum.settled:
            break
        theta = descend(projection, theta[None], box, _DESCENT_STEPS, tolerance)[0][0]
        minimum = _quasi_newton(projection, theta, box)
    return minimum


def _quasi_newton(projection: Projection, theta: Floats, box: Box | None) -> Minimum:
    """Gauss–Newton steps, with BFGS to learn the curvature that they leave out, which large residuals make matter.

    It works in coordinates in which the starting point's JᵀJ is the identity, so that distances are in units of y.
    """
    p = projection.count
    best = projection.trials(theta[None])
    free = _free(best, p, box)
    whitening = _inverse_triangle(best.jacobian[0, p:], free)
    inverse, gradient = np.eye(whitening.shape[1]), _downhill(best, p) @ whitening
    least, setbacks = math.hypot(*gradient.tolist()), 0
    # How far the fitted values move when every parameter changes in its last digit.
    rounding = ROUNDING * float(np.abs(best.bases[0] * best.linear[0]).sum() + np.abs(best.jacobian[0] * theta).sum())
    near = (_AIM if len(projection.points) < _MANY_ROWS else _AIM_ON_MANY_ROWS) * math.sqrt(best.rss[0]) + rounding
    for _ in range(_MOST_STEPS):
        if not near < least < math.inf or setbacks > _MOST_SETBACKS:
            break
        step = inverse @ gradient
        theta = theta + whitening @ step
        trial = projection.trials((theta.clip(box.lower, box.upper) if box else theta)[None])
        if (
            not abs(trial.residual[0]) <= abs(best.residual[0]) * (1 + _UPHILL) + 10 * rounding
            or trial.rss[0] == math.inf
        ):
            break
        if box and np.any(_free(trial, p, box) != free):
            break
        change = gradient - (gradient := _downhill(trial, p) @ whitening)
        distance = math.hypot(*gradient.tolist())
        best, least, setbacks = (trial, distance, 0) if distance < least else (best, least, setbacks + 1)
        if distance > near and (curvature := change @ step) > 0:
            pull = inverse @ change / curvature
            outer = step[:, None] * ((1 + change @ pull) / (2 * curvature) * step - pull)
            inverse = inverse + outer + outer.T
    return _minimum(best, p, free, _SETTLED * math.sqrt(best.rss[0]) + 100 * rounding)


def _downhill(trial: Trials, p: int) -> Floats:
    return np.asarray(trial.jacobian[0, p] * trial.residual[0])


def _free(trial: Trials, p: int, box: Box | None) -> np.ndarray | None:
    return ~box.held(trial.theta[0], _downhill(trial, p)) if box else None


def _inverse_triangle(matrix: Floats, free: np.ndarray | None) -> Floats:
    """R⁻¹ from the QR factors of the free columns, with a row of zeros for each of the others."""
    triangle = triangle_of(matrix.T if free is None else matrix.T[free])
    try:
        inverse = 1 / triangle if len(triangle) == 1 else np.linalg.inv(triangle)
    except np.linalg.LinAlgError:  # Exactly singular. Nearly so serves to name the parameters at fault.
        inverse = np.linalg.inv(triangle + np.diag(1e-17 * np.abs(triangle).max(axis=0) + 1e-150))
    return np.asarray(inverse if free is None else np.eye(len(free))[:, free] @ inverse)


def _minimum(trial: Trials, p: int, free: np.ndarray | None, near: float) -> Minimum:
    estimates = np.concatenate([trial.linear[0], trial.theta[0]])
    jacobian = np.zeros((trial.jacobian.shape[1], len(estimates)))
    jacobian[:p, :p], jacobian[:, p:] = trial.bases[0], trial.jacobian[0]
    all_free = np.ones(len(estimates), dtype=bool)
    if free is not None:
        all_free[p:] = free
    factor = _inverse_triangle(jacobian, None if free is None else all_free)
    along = jacobian[p] * trial.residual[0] @ factor
    settled = math.hypot(*along.tolist()) <= near < math.inf
    sizes = np.hypot.reduce(jacobian, axis=0)
    return Minimum(estimates, float(trial.rss[0]), all_free, factor @ along, factor, sizes, settled)
