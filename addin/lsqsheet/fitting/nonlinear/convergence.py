"""From one value of θ to the last digit of the minimum below it.

The RSS has the curvature JᵀJ + S, where S is the residuals times the model's second derivatives. Gauss–Newton leaves S
out, so it gains a fixed number of digits with each step, and with large residuals none. Here S is learnt on the way:
over a step s the gradient changes by (JᵀJ + S)·s, and a symmetric update of rank one makes S agree with that (Dennis,
Gay and Welsch 1981). While the RSS still falls fast the residuals are shrinking, and S is best left at zero (Fletcher
and Xu 1987). A step that goes uphill is damped as in `descent.py`.

Close to a minimum the RSS is flat to within rounding error, so it cannot judge the last steps. The gradient does.

The steps are taken in laps. Each works in coordinates in which JᵀJ at its start is the identity, so that forming that
product loses no digits, and lengths are in the units of y.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.descent import FIRST_DAMPING, RESTRAINT, Box
from lsqsheet.fitting.nonlinear.projection import Projection, Trial
from lsqsheet.fitting.qr import identity, inverse_triangle, solved

ROUNDING = 2e-16  # Of one operation in floats.

# Lengths of the step still to take, as shares of the residuals' length.
_AIM = 1e-11  # Where to stop.
_AIM_ON_MANY_ROWS, _MANY_ROWS = 1e-8, 10_000  # There a pass is dear, and that is still a millionth of a standard error.
_SETTLED = 1e-7  # Rounding can keep the aim out of reach. This near, the point still counts as a minimum.
_FLAT = 3e-5  # From here on the RSS changes only in its tenth digit, which a model's rounding can spoil.

ROUGH = 1e-4  # A descent stops when it could gain only this share of the RSS: enough to rank the valleys.
_OPTIMISM = 3.0  # Or when this many times what Gauss–Newton foretells would still leave it above a rival.

_LAP, _LAP_PER_PARAMETER = 10, 2  # Steps. Learning S takes one for each parameter.
MOST_LAPS = 20
_SOUNDING_LAPS = 5  # Each meeting with a bound ends one.
_CREEPING = 1e-7  # A lap that gains only this share of the RSS, and comes no nearer, is on a slope with no foot.
_MOST_SETBACKS = 2  # Steps in a row that may leave the gradient larger, where the RSS is flat.
_UPHILL = 1e-6  # Even there, a step that lengthens the residuals by this share has left the quadratic's reach.
_FALLING_FAST = 0.8  # Of the RSS, in one step.
_WELL_FORETOLD, _POORLY_FORETOLD = 0.75, 0.25  # The share of its promised gain that a step delivers.
_MODEST = 0.5  # A first step that changes no θ by more than this share needs no restraint.
_NEGLIGIBLE = 1e-3  # Damping that shortens a step by less than this share is dropped.
_SHORTER = 3.0  # After a step that fails, the next is this many times shorter.
_STUCK = 1e-14  # Of the RSS: when a step that promised no more has failed, none will succeed.


class Minimum(NamedTuple):
    """The linear parameters and then θ, with the step that Gauss–Newton would still take and the covariance factor."""

    estimates: Floats
    rss: float
    free: np.ndarray
    step: Floats
    factor: Floats
    column_sizes: Floats
    settled: bool
    jacobian: Floats  # Of θ alone: what the linear parameters cannot absorb.

    @property
    def linear(self) -> Floats:
        return self.estimates[: -self.jacobian.shape[1]]

    @property
    def theta(self) -> Floats:
        return self.estimates[-self.jacobian.shape[1] :]


class Sounding(NamedTuple):
    """Where a step from near a minimum would end, and the RSS that it foretells there."""

    theta: Floats
    rss: float
    is_sure: bool = True


def converge(projection: Projection, theta: Floats, box: Box | None, laps: int = MOST_LAPS) -> Minimum:
    here, p = _last_lap(projection, theta, box, laps, None).here, projection.count
    return _minimum(here, p, _free(here, p, box), may_settle=True)


def sounded(projection: Projection, theta: Floats, box: Box | None, rival: float = math.inf) -> Sounding:
    """Only far enough to tell how deep the valley is, or that it is not as deep as the `rival`."""
    lap = _last_lap(projection, theta, box, _SOUNDING_LAPS, rival)
    return lap.sounding or Sounding(lap.here.theta, lap.here.rss, is_sure=False)


def _last_lap(projection: Projection, theta: Floats, box: Box | None, laps: int, rival: float | None) -> "_Lap":
    p, here = projection.count, projection.trial(theta)
    aim = _AIM if len(projection.points) < _MANY_ROWS else _AIM_ON_MANY_ROWS
    damping, distance = None, math.inf
    for _ in range(laps):
        lap, before = _Lap(here, p, box, damping), here.rss
        lap.run(projection, aim, rival)
        here, damping = lap.here, lap.damping
        is_creeping = here.rss > before * (1 - _CREEPING) and lap.distance > distance / 2
        # Within bounds on every side, each slope has a foot.
        if (lap.finished or (is_creeping and not (box and box.is_closed))) and not lap.met_a_bound:
            break
        distance = lap.distance
    return lap


def minimum_at(projection: Projection, theta: Floats, free: np.ndarray | None) -> Minimum:
    """Just where θ is, with only the `free` ones varying. It is not settled unless the gradient is exactly zero."""
    return _minimum(projection.trial(theta), projection.count, free, may_settle=False)


def steps_in_a_lap(parameters: int) -> int:
    return _LAP + _LAP_PER_PARAMETER * parameters


class _Lap:
    """`distance` is the length of the step still to take. When `finished`, another lap would not help."""

    def __init__(self, here: Trial, p: int, box: Box | None, damping: float | None) -> None:
        self.here, self.p, self.box = here, p, box
        self.free = _free(here, p, box)
        self.finished, self.met_a_bound = here.rss == math.inf, False
        self.sounding: Sounding | None = None
        jacobian, theta = here.jacobian[p:], here.theta
        axes = _inverse_triangle(jacobian, self.free)
        if box and self.free is not None:
            # The slope can lead away from a bound while the step leads through it. Then the others move first.
            blocked = self.free & box.held(theta, axes.dot(_downhill(here, p).dot(axes)))
            if np.count_nonzero(blocked):
                axes, self.met_a_bound = _inverse_triangle(jacobian, self.free & ~blocked), True
        self.axes = axes
        self._start = here
        self.downhill, self.gauss_newton = self._quadratic(here)
        self.learnt: Floats | None = None  # S.
        self.distance = math.sqrt(self.downhill.dot(self.downhill))
        if damping is None:  # A start that is already near the minimum needs none, or next to none.
            pairs = zip(axes.dot(self.downhill).tolist(), theta.tolist(), strict=True)
            is_near = all(abs(change) <= _MODEST * abs(value) for change, value in pairs)
            damping = 0.0 if is_near else FIRST_DAMPING * self.distance * self.distance / (here.rss + 1e-300)
        self.damping = damping

    @cached_property
    def stiffness(self) -> Floats:
        """What the damping multiplies."""
        jacobian, theta, rss = self._start.jacobian[self.p :], self._start.theta, self._start.rss
        restraints = [RESTRAINT * rss / value / value if value else 0.0 for value in theta.tolist()]
        return np.asarray((self.axes.T * (np.vecdot(jacobian.T, jacobian.T) + restraints)).dot(self.axes))

    def run(self, projection: Projection, aim: float, rival: float | None) -> None:
        """With a `rival`, only until the valley can be ranked, which is too soon to learn S."""
        nearest, least, setbacks, has_failed, rounding = self.here, math.inf, 0, False, _rounding(self.here)
        for _ in range(0 if self.finished else steps_in_a_lap(len(self.downhill))):
            length = abs(self.here.residual)
            flat_within = _FLAT * length + 100 * rounding
            if self.distance < flat_within and not has_failed:
                self.damping = 0.0
            step, gain = self._step()
            if not 0 < gain < math.inf:
                self.finished = True
                return
            if is_flat := not self.damping and math.sqrt(gain) < flat_within:
                nearest, least, setbacks = (self.here, gain, 0) if gain < least else (nearest, least, setbacks + 1)
                if math.sqrt(least) <= aim * length + rounding or setbacks > _MOST_SETBACKS:
                    self.here, self.finished = nearest, True
                    return
            theta, share, is_stopped = self._within_bounds(self.axes.dot(step))
            if is_stopped:
                step, gain = share * step, share * gain
            elif rival is not None and not self.damping and self._can_be_ranked(gain, rival):
                self.sounding, self.finished = Sounding(theta, self.here.rss - gain), True
                return
            there = projection.trial(theta)
            allowed = length * (1 + _UPHILL) + 10 * rounding if is_flat else length
            if has_failed := not (there.rss < math.inf and abs(there.residual) < allowed):
                if not gain > _STUCK * length * length + rounding * rounding:
                    self.finished = True
                    return
                self.damping += (_SHORTER - 1) * gain / step.dot(self.stiffness).dot(step)
                continue
            self._move(there, step, gain, learns=rival is None)
            if is_stopped or (self.free is not None and self._frees_or_holds_another(self.free)):
                self.met_a_bound = True
                return

    def _can_be_ranked(self, gain: float, rival: float) -> bool:
        """On a bound, only the slope from the very bottom shows whether the valley goes on down inside it."""
        if len(self.downhill) < len(self.here.theta):
            return gain < ROUGH * ROUGH * self.here.rss
        return gain < ROUGH * self.here.rss or self.here.rss - _OPTIMISM * gain > rival

    def _within_bounds(self, change: Floats) -> tuple[Floats, float, bool]:
        """Where a change of θ ends, the share of it that is made, and whether a bound stopped it."""
        box, theta = self.box, self.here.theta
        wanted = theta + change
        if not box or box.surrounds(wanted):
            return wanted, 1.0, False
        share = min(box.reach(theta, change), 1.0)
        reached = (theta + share * change).clip(box.lower, box.upper)
        return reached, share, bool(np.count_nonzero(reached != wanted))

    def _frees_or_holds_another(self, before: np.ndarray) -> bool:
        free = _free(self.here, self.p, self.box)
        return not before.all() if free is None else bool(np.count_nonzero(free != before))

    def _step(self) -> tuple[Floats, float]:
        """And about what it would take off the RSS."""
        curvature = self.gauss_newton + self.damping * self.stiffness if self.damping else self.gauss_newton
        if self.learnt is not None:
            step = solved(curvature + self.learnt, self.downhill)
            if (gain := float(step.dot(self.downhill))) > 0:
                return step, gain
            self.learnt = None
        step = solved(curvature, self.downhill)
        return step, float(step.dot(self.downhill))

    def _move(self, there: Trial, step: Floats, promised: float, learns: bool) -> None:
        before, after = self.here.rss, there.rss
        downhill, gauss_newton = self._quadratic(there)
        self.distance = math.sqrt(downhill.dot(downhill))
        if after < _FALLING_FAST * before or not learns:
            self.learnt = None
        elif self.distance > _AIM * abs(there.residual):
            missed = self.downhill - downhill - (self.gauss_newton + gauss_newton).dot(step * 0.5)
            self.learnt = _updated(self.learnt, step, missed)
        if self.damping:
            delivered = (before - after) / promised
            self.damping *= 1 / 30 if delivered > _WELL_FORETOLD else 1 / 3 if delivered > _POORLY_FORETOLD else 2
            if self.damping * self.stiffness.max(initial=0.0) < _NEGLIGIBLE:
                self.damping = 0.0
        self.here, self.downhill, self.gauss_newton = there, downhill, gauss_newton

    def _quadratic(self, trial: Trial) -> tuple[Floats, Floats]:
        """Jᵀr and JᵀJ."""
        jacobian = trial.jacobian[self.p :].dot(self.axes)
        return jacobian[0] * trial.residual, jacobian.T.dot(jacobian)


def _updated(matrix: Floats | None, step: Floats, product: Floats) -> Floats | None:
    """The matrix, changed by a symmetric one of rank one so that it takes `step` to `product`, if that is stable."""
    error = product if matrix is None else product - matrix.dot(step)
    along = float(error.dot(step))
    if not along * along > 1e-6 * float(error.dot(error)) * float(step.dot(step)):
        return matrix
    change = error[:, None] * (error / along)
    return change if matrix is None else matrix + change


def _rounding(trial: Trial) -> float:
    """How far the fitted values move when every parameter changes in its last digit."""
    moves = (trial.bases * trial.linear).ravel().tolist() + (trial.jacobian * trial.theta).ravel().tolist()
    return ROUNDING * float(sum(map(abs, moves)))


def _downhill(trial: Trial, p: int) -> Floats:
    return np.asarray(trial.jacobian[p] * trial.residual)


def _free(trial: Trial, p: int, box: Box | None) -> np.ndarray | None:
    """Which θ no bound holds. None if no bound is even touched."""
    theta = trial.theta
    return None if not box or box.surrounds(theta) else ~box.held(theta, _downhill(trial, p))


def _inverse_triangle(matrix: Floats, free: np.ndarray | None) -> Floats:
    """R⁻¹ from the QR factors of the free columns, with a row of zeros for each of the others."""
    if free is None:
        return inverse_triangle(matrix)
    return np.asarray(identity(len(free))[:, free] @ inverse_triangle(matrix[:, free]))


def _minimum(trial: Trial, p: int, free: np.ndarray | None, may_settle: bool) -> Minimum:
    estimates = np.array(trial.linear + trial.theta.tolist())
    jacobian = np.zeros((len(trial.jacobian), len(estimates)))
    jacobian[:p, :p], jacobian[:, p:] = trial.bases, trial.jacobian
    all_free = np.array([True] * len(estimates) if free is None else [True] * p + free.tolist())
    factor = _inverse_triangle(jacobian, None if free is None else all_free)
    along = (jacobian[p] * trial.residual).dot(factor)
    distance, near = math.hypot(*along.tolist()), 0.0
    if may_settle and distance > (near := _SETTLED * math.sqrt(trial.rss)):
        near += 100 * _rounding(trial)
    settled = distance <= near < math.inf
    sizes = np.hypot.reduce(jacobian, axis=0)
    return Minimum(estimates, trial.rss, all_free, factor.dot(along), factor, sizes, settled, trial.jacobian[p:])
