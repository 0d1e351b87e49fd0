"""Going downhill from many trial values of θ at once."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.projection import Projection

_DAMPED_AND_NOT = np.array([1.0, 0.0]).reshape(2, 1, 1)
_identity = cache(np.eye)


@dataclass(frozen=True)
class Box:
    """The bounds on θ."""

    lower: Floats
    upper: Floats

    def held(self, theta: Floats, downhill: Floats) -> np.ndarray:
        """Which parameters are pressed against a bound."""
        return ((theta <= self.lower) & (downhill <= 0)) | ((theta >= self.upper) & (downhill >= 0))


def descend(
    projection: Projection, theta: Floats, box: Box | None, iterations: int, tolerance: float, rival: float = math.inf
) -> tuple[Floats, Floats]:
    """Levenberg–Marquardt on every row of θ. Returns where each ended, and its RSS.

    A trial stops when it could gain less than `tolerance` of its RSS, or is too slow to catch the best or the `rival`.
    """
    count, q = theta.shape
    identity = _identity(q)
    ended, ended_rss, rows = np.empty((count, q)), np.full(count, np.inf), np.arange(count)
    rss, hessian, downhill = _quadratic(projection, theta, box)
    damping, earlier = np.full((count, 1), 1e-3), rss
    sizes = theta * theta + 1e-300
    for iteration in range(1, iterations + 1):
        diagonal = hessian.diagonal(0, 1, 2) + 1e-300
        # The second term holds back a parameter that has little effect here, which would otherwise fly off.
        stiffness = diagonal + 10 * rss[:, None] / (theta * theta + sizes)
        added = (damping * stiffness) * _DAMPED_AND_NOT + 1e-14 * diagonal
        if q == 1:
            step, full_step = downhill / (diagonal + added)
        else:
            step, full_step = np.linalg.solve(hessian + added[..., None] * identity, downhill[..., None])[..., 0]
        moved = (theta + step).clip(box.lower, box.upper) if box else theta + step
        gain = np.vecdot(full_step, downhill)
        arrived = gain <= tolerance * rss
        going = ~arrived & (damping[:, 0] < 1e7) & (gain < np.inf) & (iteration < iterations)
        if iteration % 5 == 0:
            going &= rss * (rss / earlier) ** 5 <= min(rival, rss.min(), ended_rss.min()) * (1 + tolerance)
            earlier = rss
        if (left := np.count_nonzero(going)) < len(rows):
            # A short last step needs no checking.
            arrived &= (rss < np.inf) & np.logical_and.reduce(np.abs(moved - theta) < 0.05 * np.abs(theta), axis=1)
            ended[rows], ended_rss[rows] = np.where(arrived[:, None], moved, theta), np.where(arrived, rss - gain, rss)
            if not left:
                break
            theta, rss, hessian, downhill, damping, earlier, sizes, rows, moved = (
                each[going] for each in (theta, rss, hessian, downhill, damping, earlier, sizes, rows, moved)
            )
        new_rss, new_hessian, new_downhill = _quadratic(projection, moved, box)
        better = (new_rss < rss)[:, None]
        if np.count_nonzero(better) == left:
            theta, rss, hessian, downhill, damping = moved, new_rss, new_hessian, new_downhill, damping / 8
        else:
            theta, rss = np.where(better, moved, theta), np.minimum(new_rss, rss)
            hessian = np.where(better[..., None], new_hessian, hessian)
            downhill = np.where(better, new_downhill, downhill)
            damping = damping * np.where(better, 1 / 8, 12)
    return ended, ended_rss


def _quadratic(projection: Projection, theta: Floats, box: Box | None) -> tuple[Floats, Floats, Floats]:
    """The RSS, JᵀJ and Jᵀr, leaving out any parameter that a bound holds."""
    trials = projection.trials(theta)
    jacobian = trials.jacobian[:, projection.count :]
    if box:
        jacobian = jacobian * ~box.held(theta, jacobian[:, 0] * trials.residual[:, None])[:, None]
    return trials.rss, jacobian.mT @ jacobian, jacobian[:, 0] * trials.residual[:, None]
