"""What each point and each term does to a fit: leverage, studentized residuals, Cook's distance, variance inflation.

For a curve these are the usual figures, taken from its tangent plane at the fit.
"""

import math
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.expression import names
from lsqsheet.fitting.inference.distributions import t_multiplier
from lsqsheet.fitting.inference.fitted import FittedModel
from lsqsheet.fitting.inference.goodness import squares_about_mean
from lsqsheet.fitting.points import BLOCK

FALSE_OUTLIERS = 0.04  # The share of healthy fits, of any size, in which some point is called an outlier.
_PINNED = 1e-10  # A point whose leverage is this near 1 is met by the curve whatever it is, and cannot be judged.
_SUSPECT = 3.0  # Among many rows, no residual of fewer standard deviations is an outlier, unless its x is extreme.
_INFLUENTIAL_P = 0.01  # A point with a Cook's distance above 1 is named if its residual is also this unlikely.


class Influence(NamedTuple):
    """For some of the points."""

    leverage: Floats
    studentized: Floats  # With the point itself left out of the scatter, or against sigma if that is known.
    against_scatter: Floats  # Against the other points' scatter in either case.
    cooks_distance: Floats


@np.errstate(all="ignore")
def influence(fit: FittedModel, rows: Indexes) -> Influence:
    points = fit.problem.points[rows]
    spreads = (fit.gradient(fit.model.expression, block.columns) @ fit.unit_factor for block in points.blocks())
    leverage = np.square(points.weighted(np.concatenate([np.sqrt(np.vecdot(each, each)) for each in spreads])))
    spare = np.where(leverage < 1 - _PINNED, 1 - leverage, np.nan)
    squares = np.square(residuals := points.weighted(points.y - fit.at(points.columns))) / spare
    variance, df = fit.unit_sd**2, fit.df if fit.known_sigma else fit.scatter_df
    others = (fit.residual_sd**2 if fit.known_sigma else variance) * df - squares
    others = np.maximum(others, fit.rounding_rss) / (df - 1 if df > 1 else np.nan)
    if fit.robust_weights is not None:  # Its scale is already free of the points that stray.
        residuals, others = points.weighted(fit.residuals[rows]), np.full(len(rows), variance)
    scaled = residuals / np.sqrt(spare) * (math.nan if fit.exact and not fit.known_sigma and not fit.reweighted else 1)
    against_scatter = scaled / np.sqrt(others)
    cooks = squares / variance * leverage / spare / len(fit.solution.free) + 0 * scaled
    return Influence(leverage, scaled if fit.known_sigma else against_scatter, against_scatter, cooks)


def outlier_limit(fit: FittedModel) -> float:
    """The size of studentized residual that is too large, allowing for how many points had the chance (Bonferroni)."""
    return t_multiplier(1 - FALSE_OUTLIERS / fit.n, (fit.df if fit.known_sigma else fit.scatter_df) - 1)


def unusual_points(fit: FittedModel) -> tuple[Indexes, Indexes]:
    """The outliers, worst first; and other points that lie off the trend of the rest and pull the curve to them."""
    rows = np.arange(fit.n) if fit.n <= BLOCK else _suspects(fit)
    if fit.robust_weights is not None:
        return np.flatnonzero(fit.robust_weights == 0), rows[:0]
    if fit.scored or fit.exact:
        return rows[:0], rows[:0]
    found = influence(fit, rows)
    sizes = np.abs(found.against_scatter)
    outlying = sizes > outlier_limit(fit)
    if fit.known_sigma:  # A point must stray by both measures, or a sigma that is too small would condemn them all.
        outlying &= np.abs(found.studentized) > t_multiplier(1 - FALSE_OUTLIERS / fit.n, math.inf)
    pulling = (found.cooks_distance > 1) & (sizes > t_multiplier(1 - _INFLUENTIAL_P, fit.df - 1))
    return rows[outlying][np.argsort(-sizes[outlying], kind="stable")], rows[pulling & ~outlying]


def _suspects(fit: FittedModel) -> Indexes:
    sizes = (np.abs(block.weighted(block.y - fit.at(block.columns))) for block in fit.problem.points.blocks())
    limit = _SUSPECT * fit.residual_sd
    far = np.flatnonzero(np.concatenate([each > limit for each in sizes]))
    return np.union1d(far, [end for column in fit.columns.values() for end in (column.argmin(), column.argmax())])


def variance_inflation(fit: FittedModel) -> dict[str, float]:
    """For each slope of a linear model with an intercept: how many times the other terms multiply its variance."""
    part, points = fit.free_part, fit.problem.points
    if part.nonlinear or part.intercept is None or len(part.linear) < 3 or fit.solution.free != part.linear:
        return {}
    weights = None if points.root_weights is None else np.square(points.root_weights)
    terms = zip(part.linear, part.bases, part.values(points.columns), fit.unit_factor, strict=False)
    return {
        name: squares_about_mean(column, weights) * float(row @ row)
        for name, basis, column, row in terms
        if names(basis)
    }
