"""Profile limits in a shared fit: one group's own profile, with the other groups standing behind it.

As a quantity of one group is pulled, the shared parameters s move, and the other groups' RSS rises with them. Their
part is a few more rows under the group's own Jacobian. To refit every other group for every group would take time that
grows as the square of their number, so that is done only for small data, and for quantities of s alone, which are the
same in all groups. With more data the others' RSS is taken as a quadratic: not in a parameter's distance d from its
estimate, but in d/(1 + γ·d), bent and scaled so that it gives that parameter's own limits exactly.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Node
from lsqsheet.fitting.groups.shared.joint import Joint
from lsqsheet.fitting.groups.shared.sharing import Sharing
from lsqsheet.fitting.groups.stacks.settling import lengths
from lsqsheet.fitting.inference.profile import Interval
from lsqsheet.fitting.inference.profile.pulling import Fitted, Puller
from lsqsheet.fitting.inference.scales import scale_parameters
from lsqsheet.fitting.nonlinear.projection import Projection, Trials
from lsqsheet.fitting.nonlinear.stack import inverses
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.qr import solved, triangle_of

# For each trial's s: how far the others' RSS has risen, and their rows of [Jacobian of s, residuals].
Others = Callable[[Floats], tuple[Floats, Floats]]

_TRIALS_AT_ONCE = 2**16  # Values of s times groups, which bounds the memory.
_REMEMBERED = 64
_LEAST_SHARE = 1e-12  # Of what is known of s. Where one group knows it all, this keeps the others' rows finite.


class Refitted:
    """Every group but the one in `row`, fitted again at each s from its fit at the nearest s that is remembered."""

    def __init__(self, joint: Joint, row: int) -> None:
        kept = [np.flatnonzero(part.places != row) for part in joint.parts]
        present = [
            (part, best, rows) for part, best, rows in zip(joint.parts, joint.best, kept, strict=True) if len(rows)
        ]
        self._parts = [part.keeping(rows) for part, _, rows in present]
        self._least = [best.trials.rss[rows] for _, best, rows in present]
        self._metric, self._k = joint.rows_of_all[:-1, :-1].T, joint.k
        self._at_once = max(1, _TRIALS_AT_ONCE // len(joint.rows_of_each))
        self._known = joint.shared[None]
        self._fits = [(best.trials.theta[rows][None], best.triangle[rows][None]) for _, best, rows in present]

    def __call__(self, shared: Floats) -> tuple[Floats, Floats]:
        starts = range(0, len(shared), self._at_once)
        rise, rows = zip(*(self._at(shared[start : start + self._at_once]) for start in starts), strict=True)
        return np.concatenate(rise), np.concatenate(rows)

    def _at(self, shared: Floats) -> tuple[Floats, Floats]:
        count, k = len(shared), self._k
        nearest = np.nan_to_num(lengths((shared[:, None] - self._known) @ self._metric), nan=np.inf).argmin(axis=1)
        rise, rows, latest = np.zeros(count), [np.zeros((count, 1, k + 1))], []
        for part, least, (theta, triangle) in zip(self._parts, self._least, self._fits, strict=True):
            repeated = part.keeping(np.tile(np.arange(len(least)), count))
            theta, triangle = (each[nearest].reshape(-1, *each.shape[2:]) for each in (theta, triangle))
            found = repeated.fitted(repeated.predicted(theta, triangle, shared.repeat(len(least), 0)), precisely=False)
            rise += (found.trials.rss.reshape(count, -1) - least).sum(axis=1)
            rows.append(found.shared_rows(k).reshape(count, -1, k + 1))
            latest.append([each.reshape(count, -1, *each.shape[1:]) for each in (found.trials.theta, found.triangle)])

        def remembered(old: Floats, new: Floats) -> Floats:
            """The best fit, and the latest others."""
            return np.concatenate([old[:1], new[np.isfinite(rise)], old[1:]])[: 1 + min(_REMEMBERED, self._at_once)]

        self._known = remembered(self._known, shared)
        self._fits = [
            (remembered(theta, new[0]), remembered(triangle, new[1]))
            for (theta, triangle), new in zip(self._fits, latest, strict=True)
        ]
        return rise, triangle_of(np.concatenate(rows, axis=1).mT)


class Bending(NamedTuple):
    """For each shared parameter: γ, and how many times steeper the RSS is than Gauss and Newton have it."""

    bends: Floats
    steepness: Floats

    @classmethod
    def through(cls, sharing: Sharing, limits: Sequence[Interval], rise: float) -> "Bending":
        """The limits are where the RSS has risen so far. Those that are both open, or stop at a bound, tell nothing."""
        joint = sharing.joint
        ends = np.transpose(limits)
        ends = np.where([name in sharing.factors for name in sharing.shared], np.log(np.maximum(ends, 0)), ends)
        below, above = 1 / (ends - joint.shared)
        margins = np.sqrt(rise) * lengths(inverses(joint.rows_of_all[None, :-1, :-1])[0])
        bounds = np.array([joint.box.lower, joint.box.upper])
        is_clear = np.isinf(bounds) | (np.isfinite(ends) & ~np.isclose(ends, bounds, atol=0))
        telling = is_clear.all(axis=0) & (above > below) & np.isfinite(above - below)
        return cls(np.where(telling, -(above + below) / 2, 0.0), np.where(telling, margins * (above - below) / 2, 1.0))


def as_quadratic(joint: Joint, row: int, bending: Bending) -> Others:
    """All the groups' quadratic less this one's, worked out in coordinates in which the former's matrix is 1."""
    own, total = joint.rows_of_each[row], joint.rows_of_all
    whitened = own[:-1, :-1] @ inverses(total[None, :-1, :-1])[0]
    shares, directions = np.linalg.eigh(np.eye(joint.k) - whitened.T @ whitened)
    roots = np.sqrt(np.maximum(shares, _LEAST_SHARE))
    jacobian = roots[:, None] * directions.T @ total[:-1, :-1]
    downhill = jacobian.T @ (directions.T @ (total[:-1, -1] - whitened.T @ own[:-1, -1]) / roots)
    jacobian *= bending.steepness
    residuals = solved(jacobian.T, downhill)

    def others(shared: Floats) -> tuple[Floats, Floats]:
        distance = shared - joint.shared
        divisor = np.maximum(1 + bending.bends * distance, 0)
        moves = (distance / divisor) @ jacobian.T
        rows = np.empty((len(shared), joint.k, joint.k + 1))
        rows[..., :-1], rows[..., -1] = jacobian / np.square(divisor)[:, None], residuals - moves
        return np.vecdot(moves, moves - 2 * residuals), rows

    return others


class JointPuller(Puller):
    def __init__(self, sharing: Sharing, place: int, quantities: Sequence[Node], bending: Bending | None) -> None:
        """Without a `bending`, the other groups are refitted."""
        problem, solution = sharing.problems[place], sharing.solutions[place]
        super().__init__([Fitted(problem, solution, scale_parameters(problem, solution))], quantities, sharing.shared)
        row = sharing.rows[place]
        self._others = as_quadratic(sharing.joint, row, bending) if bending else Refitted(sharing.joint, row)
        self._places = [self.separation.nonlinear.index(name) for name in sharing.shared]
        self._units = np.array([self.units[name][0] if name in self.units else 0.0 for name in sharing.shared])
        self._are_factors = np.array([name in sharing.factors for name in sharing.shared])

    def projection(self, points: Points) -> Projection:
        return _WithOthers(super().projection(points), self._behind)

    def _behind(self, theta: Floats) -> tuple[Floats, Floats]:
        """The others' rise, and their rows of [residuals, Jacobian of θ]. Each problem has its own logarithms."""
        here = theta[:, self._places]
        values = np.where(self._units, self._units * np.exp(here), here)
        rise, rows = self._others(np.where(self._are_factors, np.log(values), values))
        slopes = np.where(self._units, values, 1.0) / np.where(self._are_factors, values, 1.0)
        spread = np.zeros((*rows.shape[:2], 1 + theta.shape[1]))
        spread[..., 0], spread[..., 1:][..., self._places] = rows[..., -1], rows[..., :-1] * slopes[:, None]
        return np.fmin(rise, np.inf), spread


class _WithOthers(Projection):
    def __init__(self, own: Projection, behind: Others) -> None:
        self.separation, self.points, self.count = own.separation, own.points, own.count
        self.own, self.behind = own, behind

    def keeping(self, trials: np.ndarray | slice) -> "_WithOthers":
        return _WithOthers(self.own.keeping(trials), self.behind)

    def rss(self, theta: Floats) -> Floats:
        return self.own.rss(theta) + self.behind(theta)[0]

    def trials(self, theta: Floats) -> Trials:
        own, (rise, others), p = self.own.trials(theta), self.behind(theta), self.count
        rows = np.zeros((len(theta), own.jacobian.shape[1] - p, others.shape[2]))
        rows[:, 0, 0], rows[..., 1:] = own.residual, own.jacobian[:, p:]
        triangle = triangle_of(np.concatenate([rows, others], axis=1).mT)
        jacobian = np.concatenate([own.jacobian[:, :p], triangle[..., 1:]], axis=1)
        return own._replace(rss=own.rss + rise, residual=triangle[:, 0, 0], jacobian=jacobian)
