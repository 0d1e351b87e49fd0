"""The last digits of many separate minima at once, and whether each can be trusted.

With R from the QR factors of the Jacobian, the residuals have a part z that the parameters can still absorb. The
Gauss–Newton step is R⁻¹z, and |z| is the distance to the minimum in units of y, which stays meaningful long after the
RSS has gone flat. Large residuals make that step too long or too short by a steady factor, which two steps reveal
(Barzilai and Borwein 1988).
"""

from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Flags, Floats
from lsqsheet.fitting.nonlinear.convergence import ROUNDING
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.projection import Projection, Trials
from lsqsheet.fitting.nonlinear.stack import inverses, triangles

_MOST_STEPS = 30
_ARRIVED = 1e-9  # Of the residuals' length. The step from here is taken too, and so is one more at the end.
_SETTLED = 1e-8  # Likewise. What ends further away than this has found no minimum.
_STRIDES = 1e-6, 50.0  # The least and the greatest multiple of a Gauss–Newton step.
_FIRST_STEP = 1e-3  # Of θ, at most. Until the factor is known, a longer step could leap out of the valley.
_SHARP = 1e-7  # Of a parameter: the most that rounding may move it.


class Minima(NamedTuple):
    """A row for each. `estimates` are the linear parameters and then θ. One that a bound holds has no `factor` row."""

    estimates: Floats
    rss: Floats
    free: Flags
    factor: Floats
    sharp: Flags  # Which estimates are beyond the reach of rounding errors.
    settled: Flags
    step: Floats  # The last one, which is already in the estimates.
    effects: Floats  # How far a unit of each parameter moves the curve.


def settle(projection: Projection, theta: Floats, box: Box | None, rounding: Floats) -> tuple[Floats, Flags]:
    """Where each row of θ settles, and whether it does. If not, it stays. `rounding` is that of its fitted values."""
    ended, settled, rows = theta.copy(), np.zeros(len(theta), dtype=bool), np.arange(len(theta))
    move = before = np.zeros_like(theta)
    ceiling = np.full(len(theta), np.inf)
    for turn in range(_MOST_STEPS):
        trials = projection.trials(theta)
        triangle = unabsorbed(trials, held_by(box, trials))
        along, length = triangle[:, :-1, -1], np.sqrt(trials.rss)
        ceiling = np.minimum(ceiling, length * (1 + 1e-6) + 10 * rounding)
        curvature = np.einsum("mq,mq->m", move, before - along)
        stride = np.where(curvature > 0, np.einsum("mq,mq->m", move, move) / curvature, 1.0).clip(*_STRIDES)
        step = np.einsum("mjq,mq->mj", inverses(triangle[:, :-1, :-1]), along)
        if not turn:
            stride = np.fmin(1.0, _FIRST_STEP / np.abs(step / theta).max(axis=1))
        move, before, theta = stride[:, None] * along, along, theta + stride[:, None] * step
        theta = theta.clip(box.lower, box.upper) if box else theta
        alive = (length <= ceiling) & (length < np.inf) & np.isfinite(theta.sum(axis=1))
        arrived = alive & (lengths(along) <= _ARRIVED * length + 10 * rounding)
        ended[rows[arrived]], settled[rows[arrived]] = theta[arrived], True
        if not (going := alive & ~arrived).any():
            break
        if not going.all():
            projection, box = projection.keeping(going), box and box.keeping(going)
            theta, move, before, ceiling, rounding, rows = (
                each[going] for each in (theta, move, before, ceiling, rounding, rows)
            )
    return ended, settled


def held_by(box: Box | None, trials: Trials) -> Flags:
    if not box:
        return np.zeros(trials.theta.shape, dtype=bool)
    return box.held(trials.theta, trials.jacobian[:, trials.linear.shape[1]] * trials.residual[:, None])


def unabsorbed(trials: Trials, held: Flags) -> Floats:
    """The triangle of [Jacobian of θ, residuals], less what the bases absorb. A held θ is left a 1 on the diagonal."""
    jacobian = trials.jacobian[:, trials.linear.shape[1] :].T
    q = len(jacobian)
    columns = np.zeros((q + 1, *jacobian.shape[1:]))
    columns[:q], columns[q, 0] = jacobian, trials.residual
    if held.any():  # A row of its own keeps the empty column from taking a share of any other.
        columns[:q] *= ~held.T[:, None]
        columns = np.concatenate([columns, np.eye(q + 1, q)[..., None] * held.T], axis=1)
    return triangles(columns)


def whole_triangle(trials: Trials, held: Flags) -> Floats:
    """The triangle of [bases, Jacobian of θ, residuals]."""
    (count, p), q = trials.linear.shape, trials.theta.shape[1]
    triangle = np.zeros((p + q + 1, p + q + 1, count)).transpose(2, 0, 1)
    triangle[:, :p, :p], triangle[:, :p, p:-1] = trials.bases, trials.jacobian[:, :p] * ~held[:, None]
    triangle[:, p:, p:] = unabsorbed(trials, held)
    return triangle


def minima(trials: Trials, held: Flags, y_sizes: Floats, telling: Floats | float = 0.0) -> Minima:
    """A θ nearer to 0 than its `telling` size is judged against that size."""
    triangle = whole_triangle(trials, held)
    free = np.hstack([np.ones(trials.linear.shape, dtype=bool), ~held])
    factor, along = inverses(triangle[:, :-1, :-1]) * free[:, None], triangle[:, :-1, -1]
    estimates = np.hstack([trials.linear, trials.theta])
    effects = lengths(triangle[:, :-1, :-1].mT)
    rounding = ROUNDING * np.maximum((np.abs(estimates) * effects * free).sum(axis=1), y_sizes)
    sizes = np.maximum(np.abs(estimates), telling)
    p = trials.linear.shape[1]  # A linear parameter that happens to be near 0 is judged by the size that would matter.
    sizes[:, :p] = np.maximum(sizes[:, :p], y_sizes[:, None] / effects[:, :p])
    sharp = rounding[:, None] * lengths(factor) <= _SHARP * sizes
    settled = lengths(along) <= _SETTLED * np.sqrt(trials.rss) + 100 * rounding
    step = np.einsum("mjk,mk->mj", factor, along)
    return Minima(estimates + step, trials.rss, free, factor, sharp, settled & (trials.rss < np.inf), step, effects)


def lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...k,...k->...", vectors, vectors)))
