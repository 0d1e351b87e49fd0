"""The gaps between the points' x, searched for where each break is best put.

A cell is a choice of one gap for each break. Within it the RSS is smooth, so it is a bounded problem like any other.
"""

import math
from itertools import product

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.breaks import InBreaks
from lsqsheet.fitting.nonlinear.convergence import Minimum, converge
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.projection import Projection

GapChoice = tuple[int, ...]  # The gap that each break is in.

_SCREENED, _MOST_SCREENED = 400_000, 3000  # Cells times rows, and cells, whose RSS is looked at in one round.
_DESCENDED, _MOST_DESCENDED = 20_000, 64  # Likewise, for the best of those, which are then taken to their minimum.
_STEPS, _TOLERANCE = 30, 1e-10  # Of those descents.
_OPTIMISM = 1.25  # A Gauss–Newton step foretells its gain exactly for straight lines. This allows for curves.
_MOST_ROUNDS = 30  # Each can halve the distance to the best gap.
INSET = 1e-7  # Of a gap. A break stays this far inside it, so that each point's side is beyond doubt.
_AS_GOOD = 1e-8  # Two RSS within this share of each other are equal.
REDUNDANT = 1e-7  # A break whose effect the other parameters can mimic this closely has none of its own.


class GapSearch:
    """Here θ is that of the model in its breaks."""

    def __init__(self, model: InBreaks, projection: Projection, limits: Box) -> None:
        points = projection.points
        self.projection = Projection(model.separation, points, projection.budget) if model.meanings else projection
        self.limits, self.places = limits, [each.place for each in model.breaks]

        # The ends of the gaps that each break's bounds leave open to it.
        self.edges = [
            np.unique(points.columns[each.symbol].clip(limits.lower[each.place], limits.upper[each.place]))
            for each in model.breaks
        ]
        self.counts = np.array([len(edges) - 1 for edges in self.edges])
        self.rounding_rss = points.rounding_rss()

    def is_as_good(self, rss: float, other: float, share: float = _AS_GOOD) -> bool:
        return bool(rss <= other * (1 + share) + self.rounding_rss)

    def cell_of(self, theta: Floats) -> GapChoice:
        above = [np.searchsorted(edges, theta[place]) for edges, place in zip(self.edges, self.places, strict=True)]
        return tuple((np.array(above) - 1).clip(0, self.counts - 1).tolist())

    def box(self, cells: np.ndarray, inset: bool = True) -> Box:
        """With a row for each cell."""
        lower, upper = np.tile(self.limits.lower, (len(cells), 1)), np.tile(self.limits.upper, (len(cells), 1))
        for gaps, edges, place in zip(cells.T, self.edges, self.places, strict=True):
            left, right = edges[gaps], edges[gaps + 1]
            margin = _margin(left, right) if inset else 0
            lower[:, place], upper[:, place] = left + margin, right - margin
        return Box(lower, upper)

    def box_around(self, theta: Floats, inset: bool = True) -> Box:
        box = self.box(np.array([self.cell_of(theta)]), inset)
        return Box(box.lower[0], box.upper[0])

    def centres(self, cells: np.ndarray, theta: Floats) -> Floats:
        """θ with its breaks in the middle of each cell. Those that share a gap divide it evenly."""
        box, moved = self.box(cells, inset=False), np.tile(theta, (len(cells), 1))
        left, right = box.lower[:, self.places], box.upper[:, self.places]
        sharing = left[:, :, None] == left[:, None, :]
        moved[:, self.places] = left + (right - left) * np.tril(sharing).sum(axis=2) / (sharing.sum(axis=2) + 1)
        return moved

    def has_no_rival(self, theta: Floats, rss: float) -> bool:
        """A quick proof, where a lone break is all of θ, that no other gap holds a minimum as low as this one.

        Each gap is entered at its near end. If the RSS rises from there, that end is its least value, or else the far
        end is, which is the next gap's near end. If it falls, it falls no further than a Gauss–Newton step foretells.
        """
        (edges, *_), p = self.edges, self.projection.count
        if len(theta) > 1 or not 1 < len(edges) <= _SCREENED / len(self.projection.points):
            return False
        inset = _margin(edges[:-1], edges[1:])
        entries = theta.clip(edges[:-1] + inset, edges[1:] - inset)
        entries = np.concatenate([entries[entries != theta], [edges[0] + inset[0], edges[-1] - inset[-1]]])
        trials = self.projection.trials(entries[:, None])
        column = trials.jacobian[:, :, 0]
        downhill = column[:, p] * trials.residual
        curvature = np.vecdot(column[:, p:], column[:, p:]) + REDUNDANT**2 * np.vecdot(column, column) + 1e-300
        gain = downhill * downhill / curvature * (downhill * (entries - theta) > 0)
        gain[-2:] = 0  # Those are the far ends of the first and last gaps.
        least = np.where(trials.rss < np.inf, trials.rss - _OPTIMISM * gain, np.inf)
        # A gap that cannot be entered may still have a minimum.
        return bool(np.isfinite(least[:-2]).all()) and not self.is_as_good(least.min(), rss)

    def best(self, theta: Floats) -> Floats | None:
        """None if no gap will do, or if all are as good as each other, when there is no break to find."""
        n, least, found = len(self.projection.points), math.inf, None
        seen: set[GapChoice] = set()
        for turn in range(_MOST_ROUNDS if self.counts.all() else 0):
            around = self._around(self.cell_of(theta), min(_SCREENED // n, _MOST_SCREENED), everywhere=not turn)
            cells = np.array([cell for cell in around if cell not in seen], dtype=int).reshape(-1, len(self.places))
            if not len(cells):
                break
            starts = self.centres(cells, theta)
            rss = self.projection.rss(starts)
            usable = rss[rss < np.inf]
            if not len(usable) or (not turn and len(usable) > 1 and self.is_as_good(usable.max(), usable.min())):
                break
            if not turn and rss[0] < np.inf:
                rss[0] = 0  # The cell that θ is in comes first, and must not be passed over.
            promising = rss.argsort(kind="stable")[: min(max(_DESCENDED // n, 2), _MOST_DESCENDED, len(usable))]
            seen.update(map(tuple, cells[promising].tolist()))
            ended, score = self._deepest(cells[promising], starts[promising])
            if not score < least * (1 - _AS_GOOD / 2):
                break
            least, found, theta = score, ended, ended
            if len(seen) == self.counts.prod():
                break
        return found

    def _deepest(self, cells: np.ndarray, starts: Floats) -> tuple[Floats, float]:
        """Of equal fits, one inside its gap is preferred, since it shows that the whole gap is as good."""
        box = self.box(cells)
        ended, rss = descend(self.projection, starts, box, _STEPS, _TOLERANCE, None)
        at_ends = ((ended <= box.lower) | (ended >= box.upper))[:, self.places].sum(axis=1)
        scores = (rss + self.rounding_rss) * (1 + _AS_GOOD * at_ends)
        return ended[scores.argmin()], float(scores.min())

    def _around(self, cell: GapChoice, allowed: int, everywhere: bool) -> list[GapChoice]:
        """The cell itself, each break moved by 1, 2, 4, … gaps or anywhere, and perhaps a grid."""

        def spread(count: int, number: float) -> list[int]:
            return list(np.unique(np.linspace(0, count - 1, min(count, int(number))).round()).astype(int).tolist())

        found, q = [cell], len(cell)
        for which, count in enumerate(self.counts.tolist()):
            steps = [sign * 2**power for power in range(count.bit_length()) for sign in (1, -1)]
            gaps = [cell[which] + step for step in steps] + spread(count, allowed / q)
            found += [(*cell[:which], gap, *cell[which + 1 :]) for gap in gaps]
        if everywhere:
            found += product(*(spread(count, allowed ** (1 / q)) for count in self.counts))
        table = np.array(list(dict.fromkeys(found)))
        return list(map(tuple, table[((table >= 0) & (table < self.counts)).all(axis=1)].tolist()))

    def settled(self, theta: Floats) -> tuple[Minimum, np.ndarray]:
        """The minimum within θ's cell, and which breaks had to be pinned because they change nothing there."""
        box = self.box_around(theta)
        pinned = np.zeros(len(theta), dtype=bool)
        for place in self.places:
            pinned[place] = self._is_redundant(theta, place, ~pinned)
        minimum = converge(self.projection, theta, pinning(box, theta, pinned))
        if pinned.any():
            middle = np.where(pinned, self.centres(np.array([self.cell_of(theta)]), theta)[0], theta)
            midway = converge(self.projection, middle, pinning(box, middle, pinned))
            # The middle may be out of reach when two breaks can only move together.
            minimum = midway if self.is_as_good(midway.rss, minimum.rss) else minimum
        return minimum, pinned

    def _is_redundant(self, theta: Floats, place: int, free: np.ndarray) -> bool:
        jacobian, p = self.projection.trial(theta).jacobian, self.projection.count
        if not np.isfinite(jacobian).all():
            return False
        jacobian = jacobian / (np.hypot.reduce(jacobian, axis=0) + 1e-300)
        own, others = jacobian[p:, place], jacobian[p:, free & (np.arange(len(theta)) != place)]
        others = others[:, np.hypot.reduce(others, axis=0) > REDUNDANT]
        return bool(np.hypot.reduce(own - others @ np.linalg.lstsq(others, own, rcond=REDUNDANT)[0]) <= REDUNDANT)

    def snapped(self, near: Minimum, pinned: np.ndarray) -> Minimum:
        """With each break that is at an end of its gap put right on it, unless a jump there would take in the point."""
        theta = near.estimates[self.projection.count :]
        inner, outer = self.box_around(theta), self.box_around(theta, inset=False)
        exact = np.where(theta <= inner.lower, outer.lower, np.where(theta >= inner.upper, outer.upper, theta))
        if np.array_equal(exact, theta):
            return near
        on_it = converge(self.projection, exact, pinning(inner, exact, pinned | (exact != theta)))
        return on_it if on_it.settled and self.is_as_good(on_it.rss, near.rss) else near

    def at_a_point(self, theta: Floats) -> np.ndarray:
        """Which breaks are stopped by a point's x, and not by their own bounds."""
        inner, outer = self.box_around(theta), self.box_around(theta, inset=False)
        at_lower = (theta <= inner.lower) & (outer.lower > self.limits.lower)
        return np.asarray(at_lower | (theta >= inner.upper) & (outer.upper < self.limits.upper))


def _margin(left: Floats, right: Floats) -> Floats:
    width = right - left
    return np.asarray(np.minimum(np.maximum(INSET * width, 4 * np.spacing(np.abs(right))), width / 2))


def pinning(box: Box, theta: Floats, pinned: np.ndarray) -> Box:
    return Box(np.where(pinned, theta, box.lower), np.where(pinned, theta, box.upper))
