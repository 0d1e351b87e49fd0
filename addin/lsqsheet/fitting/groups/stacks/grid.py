"""Starts for dose-response curves: a step at every dose and in every gap, from nearly straight to nearly a jump."""

from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Flags, Floats
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.stack import StackedProjection

_MOST_DOSES = 32  # With more, only some of the gaps are tried.
_GENTLEST, _STEEPEST = 0.8, 9.0  # The Hill slope times the span of the doses' logarithms, and times one gap.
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


def starts_on_grid(projection: StackedProjection, step: Step, box: Box | None) -> Floats:
    """(starts, data sets, θ): for each slope, the places at which the RSS dips lowest."""
    doses, q = projection.stack.thinned(_MOST_DOSES), len(projection.separation.nonlinear)
    sample, levels = StackedProjection(projection.separation, doses, projection.sets), _levels(doses.columns["x"], step)
    among = np.empty((2 * len(levels) - 1, levels.shape[1]))
    among[::2], among[1::2] = levels, (levels[1:] + levels[:-1]) / 2
    slopes = np.ones_like(levels[:1])
    if q > 1:
        ratios = (_STEEPEST / _GENTLEST * (doses.sizes - 1)) ** np.linspace(0, 1, _SLOPES)[:, None]
        slopes = _GENTLEST / (levels[-1] - levels[0]) * ratios
        slopes = np.where(box.upper[:, 1 - step.place] > 0, slopes, -slopes) if box else slopes
        if projection.count < 2:  # Two free plateaus can change places, which is as good as a change of sign.
            slopes = np.vstack([slopes, -slopes])

    def grid(slope: Floats) -> Floats:
        beyond = _BEYOND / np.abs(slope)
        places = np.vstack([levels[0] - beyond[::-1], among, levels[-1] + beyond])
        theta = np.broadcast_to(slope[:, None], (*places.shape, q)).copy()
        theta[..., step.place] = places / _LN_10 if step.in_logarithms else np.exp(places)
        return theta.clip(box.lower, box.upper) if box else theta

    kept = max(_DIPS, _FEWEST_STARTS // len(slopes))
    return np.concatenate([_dips(sample, grid(slope), kept) for slope in slopes])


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
