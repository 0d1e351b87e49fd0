"""Going downhill from many trial values of θ at once, by Levenberg and Marquardt's method.

Near θ the residuals are about r − J·δ, so the RSS is least for the Gauss–Newton step, JᵀJ·δ = Jᵀr, which would gain
δ·Jᵀr. Far from a minimum that overshoots. Adding λ·D to JᵀJ, with D diagonal, shortens the step and turns it towards
the steepest way down. Each trial has its own damping λ, which falls after a step that helps and rises after one that
does not. D is the diagonal of JᵀJ, so that the parameters' units do not matter.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from operator import le, lt

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.qr import identity, solved

FIRST_DAMPING = 1e-3  # Marquardt's own: nearly a Gauss–Newton step.
_EASING, _STIFFENING = 1 / 8, 12.0  # Of the damping. They are not reciprocals, so that it cannot cycle.
_STUCK = 1e7  # With this much damping, no step that is worth taking has helped.
_UNSEEN = 1e-16  # Of the RSS. A damped step that promises less cannot be told from rounding.
RESTRAINT = 10.0  # Changing a parameter by its own size is damped like a step that moves the curve by ten RSS.
_RIDGE = 1e-14  # Of the diagonal: keeps the equations solvable when two parameters do the same thing.
_LAP = 5  # Iterations over which a trial's pace is measured, and laps at that pace in which it must catch the best.
_SHORT_STEP = 0.05  # Of each parameter. The quadratic is trusted this far, so such a last step is not checked.
_ON_IT = 1e-6  # A bound that is this near, as a share of a step, does not shorten it.

_DAMPED_AND_NOT = np.array([1.0, 0.0]).reshape(2, 1, 1)


@dataclass(frozen=True)
class Box:
    """The bounds on θ: the same for all trials, or with a row for each."""

    lower: Floats
    upper: Floats

    @cached_property
    def ends(self) -> tuple[list[float], list[float]]:
        """For one θ, in plain numbers."""
        return self.lower.tolist(), self.upper.tolist()

    @property
    def is_closed(self) -> bool:
        return math.isfinite((self.upper - self.lower).sum())

    def held(self, theta: Floats, downhill: Floats) -> np.ndarray:
        """Which parameters are pressed against a bound."""
        return ((theta <= self.lower) & (downhill <= 0)) | ((theta >= self.upper) & (downhill >= 0))

    def surrounds(self, theta: Floats) -> bool:
        """Whether one θ touches no bound."""
        (lower, upper), values = self.ends, theta.tolist()
        return all(map(lt, lower + values, values + upper))

    def admits(self, values: list[float]) -> bool:
        """Whether one θ breaks no bound."""
        lower, upper = self.ends
        return all(map(le, lower + values, values + upper))

    def reach(self, theta: Floats, change: Floats) -> float:
        """The share of a change that takes θ just past the first bound in its way, other than one that it is on."""
        shares = (np.where(change > 0, self.upper, self.lower) - theta) / change
        return min([share for share in shares.tolist() if share > _ON_IT], default=math.inf) * (1 + _ON_IT)

    def keeping(self, rows: np.ndarray) -> "Box":
        return self if self.lower.ndim == 1 else Box(self.lower[rows], self.upper[rows])


def descend(
    projection: Projection,
    theta: Floats,
    box: Box | None,
    iterations: int,
    tolerance: float,
    rival: float | None = math.inf,
) -> tuple[Floats, Floats]:
    """Levenberg–Marquardt on every row of θ. Returns where each ended, and its RSS.

    A trial stops when it could gain less than `tolerance` of its RSS, or is too slow to catch the best or the `rival`.
    With None as the rival they do not race, as when each has its own data.
    """
    count, q = theta.shape
    ended, ended_rss, rows = np.empty((count, q)), np.full(count, np.inf), np.arange(count)
    rss, hessian, downhill = _quadratic(projection, theta, box)
    damping, earlier = np.full((count, 1), FIRST_DAMPING), rss
    sizes = theta * theta + 1e-300
    for iteration in range(1, iterations + 1 if count else 0):
        diagonal = hessian.diagonal(0, 1, 2) + 1e-300
        # The second term holds back a parameter that has little effect here, which would otherwise fly off.
        stiffness = diagonal + RESTRAINT * rss[:, None] / (theta * theta + sizes)
        added = (damping * stiffness) * _DAMPED_AND_NOT + _RIDGE * diagonal
        steps = solved(hessian + added[..., None] * identity(q), downhill[..., None])[..., 0]
        moved = (theta + steps[0]).clip(box.lower, box.upper) if box else theta + steps[0]
        gains = np.vecdot(steps, downhill)
        gain = gains[1]
        arrived = gain <= tolerance * rss
        going = ~arrived & (damping[:, 0] < _STUCK) & (gain < np.inf) & (gains[0] > _UNSEEN * rss)
        if iteration == iterations:
            going[:] = False
        if rival is not None and iteration % _LAP == 0:
            going &= rss * (rss / earlier) ** _LAP <= min(rival, rss.min(), ended_rss.min()) * (1 + tolerance)
            earlier = rss
        if (left := np.count_nonzero(going)) < len(rows):
            arrived &= (rss < np.inf) & np.logical_and.reduce(
                (np.abs(moved - theta) < _SHORT_STEP * np.abs(theta)).T.copy()
            )
            ended[rows], ended_rss[rows] = np.where(arrived[:, None], moved, theta), np.where(arrived, rss - gain, rss)
            if not left:
                break
            (kept,) = going.nonzero()
            theta, rss, hessian, downhill, damping, earlier, sizes, rows, moved = (
                each.take(kept, 0) for each in (theta, rss, hessian, downhill, damping, earlier, sizes, rows, moved)
            )
            projection, box = projection.keeping(kept), box and box.keeping(kept)
        new_rss, new_hessian, new_downhill = _quadratic(projection, moved, box)
        better = (new_rss < rss)[:, None]
        if np.count_nonzero(better) == left:
            theta, rss, hessian, downhill, damping = moved, new_rss, new_hessian, new_downhill, damping * _EASING
        else:
            theta, rss = np.where(better, moved, theta), np.minimum(new_rss, rss)
            hessian = np.where(better[..., None], new_hessian, hessian)
            downhill = np.where(better, new_downhill, downhill)
            damping = damping * np.where(better, _EASING, _STIFFENING)
    return ended, ended_rss


def _quadratic(projection: Projection, theta: Floats, box: Box | None) -> tuple[Floats, Floats, Floats]:
    """The RSS, JᵀJ and Jᵀr, leaving out any parameter that a bound holds."""
    trials = projection.trials(theta)
    jacobian = trials.jacobian[:, projection.count :]
    if box:
        jacobian = jacobian * ~box.held(theta, jacobian[:, 0] * trials.residual[:, None])[:, None]
    return trials.rss, jacobian.mT @ jacobian, jacobian[:, 0] * trials.residual[:, None]
