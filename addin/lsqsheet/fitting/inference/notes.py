"""What a user should know about a fit, in plain words, and only when it matters."""

import math
from collections.abc import Iterator

import numpy as np

from lsqsheet.errors import listed
from lsqsheet.expression import Apply, derivative, evaluate, names, walk
from lsqsheet.fitting.inference.distributions import f_tail
from lsqsheet.fitting.inference.fitted import FittedModel
from lsqsheet.fitting.models.origin import grows_from_zero
from lsqsheet.fitting.nonlinear.growth import growth_factors

_SAMPLE = 20_000  # Rows enough to see any pattern that matters.


def notes_on(fit: FittedModel) -> Iterator[str]:
    if fit.model.name == "endpoints":
        yield "This line joins the points of least and greatest x: an estimate by hand, not a least-squares fit."
    elif fit.scored:
        yield "The formula has nothing to estimate, so it was scored against the data, not fitted."
    if fit.model.origin:
        yield f"x is measured from {fit.model.origin:.15g}, as the equation shows, so that the numbers suit a cell."
    yield from fit.solution.notes
    for name, value in fit.solution.estimates.items():
        if name not in fit.solution.free:
            yield f"{name} is at its bound, {value:g}, so it has no standard error and the others take it as fixed."
    if fit.scored:
        return
    if fit.misshapen:
        yield f"{listed(fit.misshapen)} is negative, so the data lack the {fit.model.name} shape; try another model."
    if (pole := _pole(fit)) is not None:
        yield f"The curve goes to infinity at x = {pole:.6g}, which is among the data; try another model."
    if fit.uncentred:
        yield "With no intercept, R² measures y from zero, as LINEST does; a chart's trendline may show a lower R²."
    if not fit.df:
        errors = "" if fit.known_sigma else ", and there are no standard errors"
        yield f"There are as many parameters as points, so nothing is left to check the model against{errors}."
    elif fit.rss > fit.rounding_rss:
        yield from _on_scatter(fit)


def _on_scatter(fit: FittedModel) -> Iterator[str]:
    if doubtful := [term.name for term in fit.terms if term.lower < 0 < term.upper and not _only_vague(fit, term.name)]:
        whose = "its" if len(doubtful) == 1 else "their"
        subject = f"The term {doubtful[0]}" if len(doubtful) == 1 else f"The terms {listed(doubtful)}"
        yield f"{subject} cannot be told from zero: {whose} {100 * fit.level:g}% limits include 0."
    # The cube root of χ²/df is nearly normal (Wilson and Hilferty), and this is its one chance in a thousand.
    if fit.known_sigma and (fit.rss / fit.df) ** (1 / 3) > 1 - 2 / (9 * fit.df) + 3.09 * math.sqrt(2 / (9 * fit.df)):
        yield f"The scatter is {fit.residual_sd:.2g} times what sigma allows, so the standard errors are too small."

    rows = slice(None, None, fit.n // _SAMPLE + 1)
    columns = {symbol: column[rows] for symbol, column in fit.columns.items()}
    values, fitted = fit.parameters | columns, fit.at(columns)
    root_weights = np.ones(len(fitted)) if fit.weights is None else np.sqrt(fit.weights[rows])
    slopes = np.array(
        [evaluate(derivative(fit.model.expression, name), values) * root_weights for name in fit.solution.free]
    )
    slopes = np.nan_to_num(slopes.reshape(-1, len(fitted)), posinf=0, neginf=0)
    along = columns.get("x", fitted)
    if _residuals_curve((fit.y[rows] - fitted) * root_weights, along, slopes, root_weights):
        yield "The residuals curve instead of scattering evenly, so try another model."
    sizes = np.abs([fit.parameters[name] for name in fit.solution.free]) @ np.abs(slopes)
    if 1e-15 * sizes.max() > 0.001 * fit.rmse and sizes.max() > 1e6 * np.abs(fitted * root_weights).max():
        yield "The equation's terms cancel and lose digits in a cell; measure x from near the data, as in (x - 2000)."


def _only_vague(fit: FittedModel, name: str) -> bool:
    """Uncertain by a large factor, yet not near zero: a growth factor, or an exponential's value far from the data."""
    separation = fit.model.separation
    if name in growth_factors(separation, fit.model.predictors):
        return True
    if fit.model.origin or name not in separation.linear or not fit.model.origin_rule:
        return False
    return grows_from_zero(derivative(fit.model.expression, name)) and np.abs(fit.x).min() > 2 * np.ptp(fit.x)


def _pole(fit: FittedModel) -> float | None:
    """Where a divisor passes through zero within the data, unless its numerator does too, as in SIN(x)/x."""
    if fit.model.predictors != ("x",):
        return None
    for node in walk(fit.model.expression):
        if isinstance(node, Apply) and node.operation == "/" and "x" in names(node.operands[1]):
            x = np.array([fit.x.min(), fit.x.max()])
            for _ in range(4):
                x = np.linspace(x[0], x[1], 1001)
                signs = np.sign(evaluate(node.operands[1], fit.parameters | {"x": x}))
                crossings = np.flatnonzero(signs[:-1] * signs[1:] < 0)
                if not len(crossings):
                    break
                x = x[crossings[0] :][:2]
            if len(x) == 2 and np.abs(fit.at({"x": x})).max() > 100 * np.abs(fit.y).max():
                return float(x[0])
    return None


def _residuals_curve(residuals: np.ndarray, along: np.ndarray, slopes: np.ndarray, root_weights: np.ndarray) -> bool:
    """Whether a low polynomial explains, beyond chance and to an extent that matters, what the model left."""
    count, span = len(slopes), np.ptp(along)
    if not 0 < span < math.inf:
        return False
    degree = min(count + 2, 8, len(residuals) // 2)
    bends = np.polynomial.chebyshev.chebvander(2 * (along - along.min()) / span - 1, degree).T * root_weights
    both = np.vstack([slopes, bends])
    both /= np.abs(both).max(axis=1, keepdims=True) + 1e-300
    coefficients, _, rank, _ = np.linalg.lstsq(both.T, residuals, rcond=1e-10)
    before, after = residuals @ residuals, np.square(residuals - coefficients @ both).sum()
    added, left = int(rank) - count, len(residuals) - int(rank)
    if added < 1 or left < 1 or after > 0.98 * before:
        return False
    return f_tail((before - after) / added / (after / left + 1e-300), added, left) < 0.005
