"""Do the groups differ? Extra-sum-of-squares F tests between nested fits, each with a verdict in plain words.

The two fits of a test have the same points and the same weights, or their sums of squares could not be compared.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import listed
from lsqsheet.fitting.inference.distributions import chi_squared_tail
from lsqsheet.fitting.inference.statistics import FTest, ratio
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.result import Fit

_ROUNDING = 1e-9  # Of an RSS. A fit with fewer parameters that is better by more than this is not nested in the other.
_STEPS_TRIED = 40
_UNEQUAL_P = 0.001  # Bartlett's test must be this sure that the scatter differs,
_UNEQUAL_SIZE = 0.3  # and its statistic this large for each spare point: for two groups, SDs about 2.3 times apart.

FLAT_GROUP = "y shows no clear dependence on x, so there is no curve to fit."


class Misfit(NamedTuple):
    rss: float
    df: int


@dataclass(frozen=True)
class GroupTest(FTest):
    title: str
    verdict: str


class Wording(NamedTuple):
    """What a test is called, and what to say if the groups differ and if they do not."""

    title: str
    differ: str
    alike: str


def f_test(simpler: Misfit, fuller: Misfit, wording: Wording, level: float) -> GroupTest | None:
    if simpler.df <= fuller.df or simpler.rss < fuller.rss * (1 - _ROUNDING):
        return None
    extra = simpler.df - fuller.df
    test = FTest(max(simpler.rss - fuller.rss, 0.0) / extra / (fuller.rss / fuller.df), extra, fuller.df)
    verdict = f"{wording.differ if test.p < 1 - level else wording.alike} ({test.worded_p})."
    return GroupTest(test.f, test.df1, test.df2, wording.title, verdict)


def about_one_curve(fit: Fit, shared: Sequence[str]) -> Wording:
    own = [name for name in fit.solution.estimates if name not in shared]
    curve = "mean" if fit.model.name == "mean" else "line" if fit.line else "curve"
    subject = _in_the_plural(own) or (f"the values of {listed(own)}" if shared else f"the {curve}s")
    given = f"With {listed(shared)} in common, " if shared else ""
    return Wording(
        f"one {curve} for all",
        _capitalised(f"{given}{subject} differ: one {curve} for all the groups fits clearly worse"),
        _capitalised(f"{given}{subject} do not clearly differ: one {curve} for all the groups fits about as well"),
    )


def about_sharing(shared: Sequence[str], title: str = "") -> Wording:
    subject, them = _in_the_plural(shared) or f"the values of {listed(shared)}", "it" if len(shared) == 1 else "them"
    sharing = f"one {shared[0]} for all the groups" if _in_the_plural(shared) else f"sharing {them}"
    return Wording(
        title or "shared against separate",
        _capitalised(f"{subject} differ: {sharing} fits clearly worse"),
        _capitalised(f"{subject} do not clearly differ: {sharing} fits about as well"),
    )


def with_one_slope(lines: Sequence[Fit], separate: Misfit) -> Misfit:
    """Parallel lines. Their slope is the mean of the separate ones, each weighted by its spread in x."""
    slopes, spreads = np.empty((2, len(lines)))
    for place, fit in enumerate(lines):
        assert fit.line
        points = fit.problem.points
        across = Points({}, points.columns["x"], points.root_weights).deviations()
        slopes[place], spreads[place] = fit.line[0], across @ across
    extra = float(spreads @ np.square(slopes - np.average(slopes, weights=spreads)))
    return Misfit(separate.rss + extra, separate.df + len(lines) - 1)


def is_flat(points: Points, terms: int, level: float) -> bool:
    """For doses that no curve fits: whether no step and no ramp, which are what a curve tends to, is clear."""
    ordered, spare = points[points.columns["x"].argsort(kind="stable")], len(points) - terms - 1
    x, deviations = ordered.columns["x"], ordered.deviations()
    ranks = (x > np.concatenate([x[:1], x[:-1]])).cumsum()
    if spare < 1 or ranks[-1] < terms:
        return False
    root_weights = ordered.weighted(np.ones(len(x)))
    shapes = np.vstack([ranks, ranks >= _steps_to_try(int(ranks[-1]))]) * root_weights
    shapes -= (shapes @ root_weights / (root_weights @ root_weights))[:, None] * root_weights
    explained = float((np.square(shapes @ deviations) / np.vecdot(shapes, shapes)).max())
    total = float(deviations @ deviations)
    return total == 0 or FTest(ratio(explained / terms, (total - explained) / spare), terms, spare).p > 1 - level


@lru_cache(maxsize=256)
def _steps_to_try(gaps: int) -> Floats:
    """A column with the rank of the first dose after each step."""
    return np.unique(np.linspace(1, gaps, _STEPS_TRIED).round())[:, None]


def scatter_differs(misfits: Sequence[Misfit]) -> bool:
    """By Bartlett's test, and by enough to matter."""
    rss, df = np.array([each for each in misfits if each.rss > 0 and each.df > 0]).reshape(-1, 2).T
    if len(df) < 2:
        return False
    excess = df.sum() * math.log(rss.sum() / df.sum()) - df @ np.log(rss / df)
    statistic = excess / (1 + ((1 / df).sum() - 1 / df.sum()) / (3 * (len(df) - 1)))
    return bool(
        statistic - len(df) > _UNEQUAL_SIZE * df.sum() and chi_squared_tail(statistic, len(df) - 1) < _UNEQUAL_P
    )


def _in_the_plural(names: Sequence[str]) -> str:
    return f"the {names[0]}s" if len(names) == 1 and names[0] in ("slope", "intercept", "mean") else ""


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
