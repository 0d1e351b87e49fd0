"""Starts for dose-response curves: a step at every dose and in every gap, from nearly straight to nearly a jump."""

from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Flags, Floats
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.stack import StackedProjection

_MOST_DOSES = 32  # With more, only some of the gaps are tried.
_GENTLEST, _USUAL = 0.8, 10.0  # The Hill slope times the span of the doses' logarithms,
_STEEPEST = 9.0  # and times one gap.
_SLOPES = 5
_BEYOND = np.array([[1.0], [2.5]])  # How far outside the doses a step is tried too, times its slope.
_DIPS, _FEWEST_STARTS = 2, 4  # Starts for each slope, and in all.
_REMOTE = 15.0  # Outside the doses, in their logarithm. Whether a search arrives so far off is a matter of chance.
_LN_10 = np.log(10)


class Step(NamedTuple):
    """Which θ places the step, and whether x is the dose or its base-10 logarithm. Any other θ is the Hill slope."""

    place: int
    in_logarithms: bool

    def sizes(self, theta: Floats) -> Floats:
        """The change in each θ that would multiply the slope or the EC50 by e, to first order."""
        return np.where(self.is_logarithm(theta), 1 / _LN_10, theta)

    def is_logarithm(self, theta: Floats) -> Flags:
        return np.asarray(self.in_logarithms & (np.arange(theta.shape[-1]) == self.place))


class StepGrid:
    """Steps among at most so many of each data set's doses."""

    def __init__(self, projection: StackedProjection, step: Step, box: Box | None, doses: int = _MOST_DOSES) -> None:
        self.sample = StackedProjection(projection.separation, projection.stack.thinned(doses), projection.sets)
        self.step, self.box, self.q = step, box, len(projection.separation.nonlinear)
        self.levels = _levels(self.sample.stack.columns["x"], step)

    def likeliest(self) -> Floats:
        """θ for each data set: the best of the steps at its doses, with a usual slope."""
        theta = np.concatenate([self._steps(self.levels, slope) for slope in self._slopes(np.array([[_USUAL]]))])
        return np.asarray(theta[self.sample.rss_of_each(theta).argmin(axis=0), self.sample.sets])

    def starts(self) -> Floats:
        """(starts, data sets, θ): for each slope, the places at which the RSS dips lowest."""
        levels, gaps = self.levels, self.sample.stack.sizes - 1
        among = np.empty((2 * len(levels) - 1, levels.shape[1]))
        among[::2], among[1::2] = levels, (levels[1:] + levels[:-1]) / 2
        slopes = self._slopes(_GENTLEST * (_STEEPEST / _GENTLEST * gaps) ** np.linspace(0, 1, _SLOPES)[:, None])
        starts = []
        for slope in slopes:
            beyond = _BEYOND / np.abs(slope)
            steps = self._steps(np.vstack([levels[0] - beyond[::-1], among, levels[-1] + beyond]), slope)
            starts.append(_dips(self.sample, steps, max(_DIPS, _FEWEST_STARTS // len(slopes))))
        return np.concatenate(starts)

    def _slopes(self, over_the_span: Floats) -> Floats:
        """(slopes, data sets), of each sign that matters. Two free plateaus can change places instead."""
        if self.q == 1:
            return np.ones_like(self.levels[:1])
        slopes, hill = over_the_span / (self.levels[-1] - self.levels[0]), 1 - self.step.place
        if self.box and ((self.box.lower[:, hill] >= 0) | (self.box.upper[:, hill] <= 0)).all():
            return np.asarray(np.where(self.box.upper[:, hill] > 0, slopes, -slopes))
        return np.asarray(np.vstack([slopes, -slopes]) if self.box or self.sample.count < 2 else slopes)

    def _steps(self, places: Floats, slope: Floats) -> Floats:
        theta = np.broadcast_to(slope[:, None], (*places.shape, self.q)).copy()
        theta[..., self.step.place] = places / _LN_10 if self.step.in_logarithms else np.exp(places)
        return theta.clip(self.box.lower, self.box.upper) if self.box else theta


def is_covered(projection: StackedProjection) -> Flags:
    """Whether the grid finds even the valleys of noise. With a plateau fixed, they are narrower than a gap."""
    return (projection.stack.sizes <= _MOST_DOSES) & (projection.count == 2)


def is_remote(projection: StackedProjection, step: Step, theta: Floats) -> Flags:
    levels, place = _levels(projection.stack.columns["x"], step), theta[:, step.place]
    place = place * _LN_10 if step.in_logarithms else np.log(place)
    return np.asarray((place < levels[0] - _REMOTE) | (place > levels[-1] + _REMOTE))


def _levels(x: Floats, step: Step) -> Floats:
    """The doses' natural logarithms. An untreated control has none, and repeats the least."""
    return x * _LN_10 if step.in_logarithms else np.log(np.where(x > 0, x, x[min(1, len(x) - 1)]))


def _dips(projection: StackedProjection, grid: Floats, kept: int) -> Floats:
    """NaN where there are too few."""
    rss = projection.rss_of_each(grid)
    beside = np.pad(rss, ((1, 1), (0, 0)), constant_values=np.inf)
    depths = np.where((rss < beside[:-2]) & (rss <= beside[2:]), rss, np.inf)
    lowest = depths.argsort(axis=0)[:kept], projection.sets
    return np.where(depths[lowest][..., None] < np.inf, grid[lowest], np.nan)
