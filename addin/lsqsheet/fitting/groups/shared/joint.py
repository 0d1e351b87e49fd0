"""The joint problem, as a problem in the shared parameters alone.

Given values s of the shared parameters, the groups have nothing to do with each other, and each is fitted by itself.
That leaves a total RSS which depends only on s. In the triangle of a group's [own Jacobian, shared Jacobian,
residuals], the last rows hold what its own parameters cannot absorb. Those rows, from all the groups, are the Jacobian
and residuals of the problem in s. So the usual descent can solve it, at a cost that is linear in the groups.

A group's covariance factor is the inverse of its own triangle, with the rows of all the groups in place of its last.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.errors import listed
from lsqsheet.expression import corners, names
from lsqsheet.fitting.groups.stacks.batch import box_of, solutions_of
from lsqsheet.fitting.groups.stacks.settling import held_by, lengths, minima, settle, unabsorbed, whole_triangle
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.convergence import ROUNDING
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.gaps import pinning
from lsqsheet.fitting.nonlinear.projection import Projection, Trials
from lsqsheet.fitting.nonlinear.stack import StackedPoints, StackedProjection, inverses, of_like_size
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.qr import triangle_of
from lsqsheet.fitting.solution import Bounds, Solution, UndeterminedError

_TOLERANCE = 1e-6  # Of a descent, which settling then completes.
_STEPS, _OWN_STEPS = 50, 15  # Each group starts near its best, so one that takes longer is drifting away.
_NUDGE = 0.02  # Of a standard error: enough to show in the RSS.


class AtBest(NamedTuple):
    """A stack's groups, each at its best for some value of s."""

    trials: Trials
    triangle: Floats  # Of each group's θ, own and then shared, and its residuals.

    def shared_rows(self, k: int) -> Floats:
        return self.triangle[:, -k - 1 :, -k - 1 :]


@dataclass(frozen=True, eq=False)
class GroupStack:
    """A stack of groups. The last `k` of its θ are the shared parameters."""

    places: Indexes
    projection: StackedProjection
    box: Box
    k: int
    placing: Flags  # Which θ place a corner.

    def keeping(self, rows: Indexes) -> GroupStack:
        return GroupStack(
            self.places[rows], self.projection.keeping(rows), self.box.keeping(rows), self.k, self.placing
        )

    def fitted(self, theta: Floats, precisely: bool = True) -> AtBest:
        """From these θ, of which the shared ones stay. Unless `precisely`, only the RSS has all its digits."""
        projection, is_shared = self.projection, np.arange(theta.shape[1]) >= theta.shape[1] - self.k
        box, stuck = pinning(self.box, theta, is_shared), np.zeros(theta.shape, dtype=bool)
        if not is_shared.all():
            theta = descend(projection, theta.clip(box.lower, box.upper), box, _OWN_STEPS, _TOLERANCE, None)[0]
        if not is_shared.all() and (precisely or self.placing.any()):
            # No gradient vanishes at a corner, or along a valley that is all but flat. There θ is taken to stay put.
            for suspects in (self.placing & ~is_shared, ~is_shared)[not self.placing.any() :]:
                pinned = pinning(self.box, theta, is_shared | stuck)
                theta, settled = settle(projection, theta, pinned, projection.stack.rounding[projection.sets])
                stuck |= ~settled[:, None] & suspects
        trials = projection.trials(theta)
        return AtBest(trials, unabsorbed(trials, (held_by(box, trials) | stuck) & ~is_shared))

    def best_from(self, starts: Floats) -> AtBest:
        if len(starts) == 1:
            return self.fitted(starts[0])
        groups = np.arange(len(self.places))
        ended = self.keeping(np.tile(groups, len(starts))).fitted(np.concatenate(starts), precisely=False).trials
        return self.fitted(ended.theta.reshape(starts.shape)[ended.rss.reshape(len(starts), -1).argmin(axis=0), groups])

    def predicted(self, theta: Floats, triangle: Floats, shared: Floats) -> Floats:
        """θ for new shared values: each group's own follow them to first order, if that is better than staying."""
        staying, own = theta.copy(), theta.shape[1] - self.k
        staying[:, own:] = shared
        if not own:
            return staying
        following = staying.copy()
        pull = np.einsum("gos,gs->go", triangle[:, :own, own:-1], staying[:, own:] - theta[:, own:])
        following[:, :own] -= np.einsum("gjo,go->gj", inverses(triangle[:, :own, :own]), pull)
        following[:, :own] = following[:, :own].clip(self.box.lower[:, :own], self.box.upper[:, :own])
        return np.where((self.projection.rss(following) <= self.projection.rss(staying))[:, None], following, staying)


class Joint(Projection):
    """Its θ is s, the last `k` nonlinear parameters of `separation`. Each trial starts from the best one so far."""

    def __init__(
        self, separation: Separation, k: int, sets: Sequence[Points], bounds: Sequence[Bounds], starts: Floats
    ) -> None:
        """`starts` is (alternatives, groups, θ), all at one s. Each group takes the one that leads lowest."""
        self.separation, self.count, self.k, self.points = separation, 0, k, sets[0]
        placing = {name for part in separation.parts for corner in corners(part) for name in names(corner)}
        self.placing = np.array([name in placing for name in separation.nonlinear])
        self.size, self.parts = sum(map(len, sets)), []
        for places in of_like_size(sets):
            stack, shape = StackedPoints.of([sets[place] for place in places]), starts[0, places].shape
            box = box_of(separation, [bounds[place] for place in places])
            box = box or Box(np.full(shape, -np.inf), np.full(shape, np.inf))
            projection = StackedProjection(separation, stack, np.arange(len(places)))
            self.parts.append(GroupStack(np.array(places), projection, box, k, self.placing))
        self.box = Box(self.parts[0].box.lower[0, -k:], self.parts[0].box.upper[0, -k:])
        self.best = [part.best_from(starts[:, part.places]) for part in self.parts]

    @property
    def shared(self) -> Floats:
        return self.best[0].trials.theta[0, -self.k :]

    @property
    def least_rss(self) -> float:
        return _total(self.best)

    def of_each(self, figure: Callable[[AtBest], Floats]) -> Floats:
        """With a row for each group, in their order."""
        places = np.concatenate([part.places for part in self.parts])
        return np.concatenate(list(map(figure, self.best)))[places.argsort()]

    def at(self, shared: Floats) -> list[AtBest]:
        if np.array_equal(shared, self.shared):
            return self.best
        pairs = zip(self.parts, self.best, strict=True)
        return [part.fitted(part.predicted(known.trials.theta, known.triangle, shared)) for part, known in pairs]

    def keeping(self, trials: np.ndarray | slice) -> Joint:
        return self

    def rss(self, theta: Floats) -> Floats:
        return np.array([_total(self.at(shared)) for shared in theta])

    def trials(self, theta: Floats) -> Trials:
        """Of a single value of s."""
        fitted = self.at(theta[0])
        if (rss := _total(fitted)) <= self.least_rss * (1 + 1e-9):
            self.best = fitted
        rows = np.concatenate([each.shared_rows(self.k) for each in fitted])
        triangle = triangle_of(np.roll(rows.reshape(-1, self.k + 1), 1, axis=1).T)[None]  # The residuals come first.
        return Trials(
            theta, np.array([rss]), np.empty((1, 0)), triangle[:, 0, 0], triangle[..., 1:], np.empty((1, 0, 0))
        )

    def descend(self) -> None:
        descend(self, self.shared[None], self.box, _STEPS, _TOLERANCE / self.size, None)
        theta = settle(self, self.shared[None], self.box, ROUNDING * self._sizes()[0])[0]
        self.best = self.at(theta[0])

    @cached_property
    def rows_of_each(self) -> Floats:
        """Once the descent is over: for each group, the triangle of [Jacobian of s, residuals] that it contributes."""
        return self.of_each(lambda best: best.shared_rows(self.k))

    @cached_property
    def rows_of_all(self) -> Floats:
        return triangle_of(self.rows_of_each.reshape(-1, self.k + 1).T)

    def solutions(self) -> Iterator[tuple[int, Solution]]:
        """Each group's, with its place. Refused if the data do not determine the shared parameters."""
        self.require_sound()
        k, outer = self.k, self.trials(self.shared[None])
        held = held_by(self.box, outer)
        rows = unabsorbed(outer, held)[0, :-1, :-1]
        for part, (trials, _) in zip(self.parts, self.best, strict=True):
            own_held = held_by(part.box, trials)
            own_held[:, -k:] = held
            triangle = whole_triangle(trials, own_held)[:, :-1, :-1]
            triangle[:, -k:, -k:] = rows
            estimates = np.hstack([trials.linear, trials.theta])
            free = np.hstack([np.ones(trials.linear.shape, dtype=bool), ~own_held])
            found = solutions_of(self.separation, estimates, trials.rss, free, inverses(triangle))
            yield from zip(part.places.tolist(), found, strict=True)

    def _sizes(self) -> tuple[Floats, Floats]:
        """The size of all the curves' terms; and the value of each shared parameter that would matter as much."""
        curves, effects = 0.0, np.zeros(self.k)
        for part, (trials, _) in zip(self.parts, self.best, strict=True):
            by_theta = lengths(trials.jacobian.mT)
            terms = np.hstack([lengths(trials.bases.mT) * trials.linear, by_theta * trials.theta])
            curves += np.square(np.fmax(np.abs(terms).sum(axis=1), part.projection.stack.y_sizes)).sum()
            effects += np.square(by_theta[:, -self.k :]).sum(axis=0)
        return np.sqrt([curves]), np.sqrt(curves / effects)

    def require_sound(self) -> None:
        outer, shared = self.trials(self.shared[None]), self.separation.nonlinear[-self.k :]
        found = minima(outer, held_by(self.box, outer), *self._sizes())
        advice = "share other parameters, fix a value, or use a model with fewer terms"
        if not found.sharp.all():
            vague = listed(compress(shared, ~found.sharp[0]))
            raise UndeterminedError(f"Even together, the groups do not determine {vague}", advice)
        if not found.settled[0] and not self._is_least(found.factor[0]):
            raise UndeterminedError(f"The search did not converge, as the groups give no best {listed(shared)}", advice)

    def _is_least(self, factor: Floats) -> bool:
        """Whether a nudge in any direction raises the RSS, as it does at a corner or among groups that are stuck."""
        nudges = _NUDGE * np.sqrt(self.least_rss / self.size) * np.vstack([factor.T, np.diag(lengths(factor))])
        return bool((self.rss(self.shared + np.vstack([nudges, -nudges])) >= self.least_rss).all())


def _total(fitted: Sequence[AtBest]) -> float:
    return sum(float(each.trials.rss.sum()) for each in fitted)
