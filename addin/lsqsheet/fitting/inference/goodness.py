"""How well a model fits as a whole: R², the analysis of variance, lack of fit, and AICc."""

import math
from collections.abc import Callable

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import derivative, names
from lsqsheet.fitting.inference.fitted import FittedModel
from lsqsheet.fitting.inference.statistics import Anova, FTest, ratio
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.search import spectrum
from lsqsheet.fitting.points import BLOCK

_SAME_COLUMN = 1e-12  # Terms that reproduce a column of ones this closely add up to a constant.
_CHANCE_REPEATS = 0.05  # Among many rows, so small a share of repeated x comes from rounding, and not from replicates.


def lacks_constant(fit: FittedModel, separation: Separation) -> bool:
    """Whether this form of the model is linear, and has no intercept."""
    if not separation.linear or separation.nonlinear or separation.has_offset or separation.intercept is not None:
        return False
    # The terms can also add up to a constant, as a*x + b*(1 - x) and a full set of 0/1 columns do.
    columns = np.column_stack(np.broadcast_arrays(*separation.values(fit.columns)[:-1], fit.y)[:-1])
    columns = columns / (np.abs(columns).max(axis=0) + 1e-300)
    if not np.isfinite(columns).all() or fit.n <= len(separation.linear):
        return True
    ones = np.ones(fit.n)
    return not np.abs(columns @ np.linalg.lstsq(columns, ones)[0] - ones).max() < _SAME_COLUMN


@np.errstate(over="ignore")
def squares_about_mean(values: Floats, weights: Floats | None) -> float:
    first, blocks = values[0], [slice(start, start + BLOCK) for start in range(0, len(values), BLOCK)]

    def total(of: Callable[[Floats], Floats]) -> float:
        """Measured from one of its values, a constant leaves exactly nothing."""
        terms = ((of(values[rows] - first), rows) for rows in blocks)
        return float(sum((each if weights is None else each * weights[rows]).sum() for each, rows in terms))

    mean = total(np.asarray) / (len(values) if weights is None else weights.sum())
    return total(lambda deviations: np.square(deviations - mean))


@np.errstate(over="ignore")
def squares_about_zero(values: Floats, weights: Floats | None) -> float:
    return float((values * values if weights is None else values * values * weights).sum())


def correlation(fit: FittedModel) -> float:
    """Pearson's r between x and y for a straight line, and between the fitted and the observed y otherwise."""
    along, weights = fit.columns["x"] if fit.line else fit.fitted, fit.weights
    across, up = (values - np.average(values, weights=weights) for values in (along - along[0], fit.y - fit.y[0]))
    spread = math.sqrt(squares_about_zero(across, weights)) * math.sqrt(squares_about_zero(up, weights))
    products = across * up if weights is None else across * up * weights
    return float(np.clip(ratio(float(products.sum()), spread), -1, 1))


def anova(fit: FittedModel, about_mean: float) -> Anova | None:
    """For a linear model that was fitted by least squares in y. `about_mean` is y's own sum of squares."""
    part, weighting = fit.free_part, fit.job.weighting
    if part.nonlinear or part.has_offset or len(fit.solution.free) < len(part.linear):
        return None
    if weighting.robust or weighting.has_errors_in_x:
        return None
    from_zero = lacks_constant(fit, part)
    if (terms := len(part.linear) - (not from_zero)) < 1:
        return None
    total = squares_about_zero(fit.y, fit.weights) if from_zero else about_mean
    variance = math.nan if fit.exact and not fit.known_sigma else fit.unit_sd**2
    return Anova(max(total - fit.rss, 0.0), terms, fit.rss, fit.df, variance, fit.scatter_df)


def shows_no_trend(fit: FittedModel, about_mean: float) -> bool:
    """Whether y's mean does as well as the model, by an F test. `about_mean` is y's own sum of squares."""
    if not fit.df or fit.exact:
        return False
    terms = len(fit.solution.estimates) - 1
    # A dose curve can lie flat at any height within its preset's bounds, unless both plateaus are held.
    is_confined = {"top", "bottom"} <= fit.fixed.keys() if fit.model.dose else fit.fixed or fit.problem.bounds
    if terms < 1 or is_confined or lacks_constant(fit, fit.free_part):
        return False
    if fit.reweighted:  # The test is then that of the plain problem.
        about_mean = float(np.square(fit.problem.points.deviations()).sum())
    explained = about_mean - fit.solution.rss
    if explained < 0:
        return bool(fit.model.dose)
    return FTest(ratio(explained / terms, fit.unit_sd**2), terms, fit.scatter_df).p > 1 - fit.level


def lack_of_fit(fit: FittedModel) -> FTest | None:
    """Where x repeats: whether the means miss the curve by more than the replicates differ among themselves."""
    first = fit.x[:, 0]
    if fit.job.weighting.robust or fit.job.weighting.has_errors_in_x or (first[1:] > first[:-1]).all():
        return None
    ordered = np.sort(first)
    if np.count_nonzero(ordered[1:] == ordered[:-1]) <= (_CHANCE_REPEATS * fit.n if fit.n > BLOCK else 0):
        return None
    which = np.zeros(fit.n, np.intp)
    for column in fit.x.T:
        distinct, codes = np.unique(column, return_inverse=True)
        which = np.unique(which * len(distinct) + codes, return_inverse=True)[1] if which.any() else codes
    weights, residuals = np.ones(fit.n) if fit.weights is None else fit.weights, fit.residuals
    totals = np.bincount(which, weights).astype(float)
    misses = np.bincount(which, weights * residuals) / totals
    pure_error = squares_about_zero(residuals - misses[which], weights)
    between, within = len(totals) - len(fit.solution.estimates), fit.n - len(totals)
    if between < 1 or within < 1 or pure_error <= fit.rounding_rss:
        return None
    return FTest(squares_about_zero(misses, totals) / between / (pure_error / within), between, within)


def aicc(fit: FittedModel) -> float:
    """Akaike's criterion, corrected for small samples. The scatter counts as a parameter unless it is known."""
    k = len(fit.solution.estimates) + (not fit.known_sigma)
    variance = max(fit.rss, fit.rounding_rss, 1e-300) / fit.n
    misfit = fit.rss if fit.known_sigma else fit.n * math.log(variance)
    return misfit + 2 * k + ratio(2 * k * (k + 1), fit.n - k - 1) + _charge_for_frequencies(fit)


def _charge_for_frequencies(fit: FittedModel) -> float:
    """The best of M frequencies lowers the misfit of pure noise by about 2·ln(M), far more than one parameter does."""
    charge = 0.0
    for angle in spectrum.angles(fit.free_part):
        for symbol, column in fit.columns.items():
            if not set(fit.free_part.nonlinear).isdisjoint(names(derivative(angle, symbol))):
                charge += 2 * math.log1p(float(np.ptp(column)) * spectrum.highest_frequency(column) / math.pi)
    return charge
