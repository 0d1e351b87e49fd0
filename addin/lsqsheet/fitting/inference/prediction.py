"""y for a new x and x for a new y, with their limits.

The band about the curve comes from the delta method. A line's x has the classical limits, which are the band's width
over the slope. A curve's are where the band crosses the reading, so near a plateau they are lopsided, or open.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.errors import LsqError, listed
from lsqsheet.expression import derivative, evaluate
from lsqsheet.fitting.inference.crossings import band_crossings
from lsqsheet.fitting.inference.fitted import FittedModel
from lsqsheet.fitting.inference.roots import find_roots
from lsqsheet.fitting.inference.statistics import ratio
from lsqsheet.fitting.inference.terms import standard_error
from lsqsheet.fitting.points import as_floats, column_names
from lsqsheet.fitting.weighting.scheme import FITTED, OBSERVED

_ON_THE_EDGE = 1e-9  # Of the data's span. An end that is read back can miss itself by rounding.
_MOST_LISTED = 4

Columns = dict[str, Floats]
ValueFormat = Callable[[float, int], object]  # How a note writes a value of the predictor in the given place.


@dataclass(frozen=True)
class Limits:
    """Estimates, NaN where there is none; their limits, infinite where open; and what the user should know."""

    value: Floats
    lower: Floats
    upper: Floats
    notes: tuple[str, ...]


def predict(fit: FittedModel, xs: Any) -> Floats:
    return _finite(fit.at(_columns(fit, xs)))


def extrapolates(fit: FittedModel, xs: Any) -> np.ndarray:
    return np.asarray(np.any(list(map(_outside, fit.x.T, _columns(fit, xs).values())), axis=0))


@np.errstate(all="ignore")
def invert(fit: FittedModel, ys: Any) -> Floats:
    if fit.model.predictors != ("x",):
        raise LsqError("With several x columns one y does not determine them; invert a model that has a single x.")
    wanted = np.atleast_1d(as_floats(ys, "The new y"))
    if fit.line:
        return _finite((wanted - fit.line[1]) / fit.line[0])
    return find_roots(fit.model.expression, fit.parameters, fit.x[:, 0], wanted.ravel()).reshape(wanted.shape)


@np.errstate(all="ignore")
def predict_limits(fit: FittedModel, xs: Any, readings: float, spell: ValueFormat | None) -> Limits:
    columns = _columns(fit, xs)
    y = _finite(fit.at(columns))
    margin = _margin(fit, columns, y, readings)
    notes = list(_notes(fit, columns, readings, spell))
    undefined = np.isnan(y) & ~np.isnan(sum(columns.values()))
    if undefined.any():
        notes.append(f"The model has no value at x = {_some(next(iter(columns.values()))[undefined])}.")
    return Limits(y, y - margin, y + margin, tuple(notes))


@np.errstate(all="ignore")
def inverse_limits(fit: FittedModel, ys: Any, readings: float, spell: ValueFormat | None) -> Limits:
    x, y = invert(fit, ys), np.atleast_1d(as_floats(ys, "The new y"))
    notes = list(_notes(fit, {"x": x}, readings, spell))
    margin = _margin(fit, {"x": x}, y, readings)
    margin /= np.abs(evaluate(derivative(fit.model.expression, "x"), fit.parameters | {"x": x}))
    if fit.line:
        lower, upper = x - _finite(margin), x + _finite(margin)
        slope_error = standard_error(fit, derivative(fit.model.expression, "x"))
        if abs(fit.line[0]) < fit.multiplier * slope_error:
            notes.append("The slope cannot be told from zero, so x is far less certain than its limits say.")
    else:

        def clearance(at: Floats, rows: Indexes) -> Floats:
            """How far the reading lies outside the band."""
            curve = fit.at({"x": at})
            return np.asarray(np.abs(curve - y.ravel()[rows]) - _margin(fit, {"x": at}, curve, readings))

        span = float(np.ptp(fit.columns["x"])) or 1.0
        lower, upper = (each.reshape(x.shape) for each in band_crossings(clearance, x.ravel(), margin.ravel(), span))
    if (unreached := np.isnan(x) & ~np.isnan(y)).any():
        notes.append(
            f"No single x gives y = {_some(y[unreached])}: the curve never gets there, or does more than once."
        )
    return Limits(x, lower, upper, tuple(notes))


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def _in_order(fit: FittedModel, xs: Any) -> Any:
    """Columns that have names, as a DataFrame's and a dictionary's do, are matched with the predictors by them."""
    headers = fit.model.headers
    if len(headers) > 1 and hasattr(xs, "to_frame") and column_names(row := xs.to_frame().T):
        xs = row  # One row of a DataFrame.
    given = tuple(xs) if isinstance(xs, Mapping) else column_names(xs)
    if not given or (len(given) == len(headers) == 1 and not isinstance(xs, Mapping)):
        return xs
    if missing := [header for header in headers if header not in given]:
        raise LsqError(f"The new x have no column {listed(missing)}; name their columns {listed(headers)}.")
    return np.column_stack(np.broadcast_arrays(*(as_floats(xs[header], header) for header in headers)))


def _columns(fit: FittedModel, xs: Any) -> Columns:
    values, symbols = np.atleast_1d(as_floats(_in_order(fit, xs), "The new x")), fit.model.predictors
    if len(symbols) == 1:
        return {"x": values[:, 0] if values.shape[1:] == (1,) else values}
    if values.ndim > 2 or values.shape[-1] != len(symbols):
        wanted = listed(symbol.strip("[]") for symbol in symbols)
        raise LsqError(
            f"Each new point needs {len(symbols)} values, not {values.shape[-1]}: give {wanted}, in that order."
        )
    return dict(zip(symbols, np.atleast_2d(values).T, strict=True))


@np.errstate(all="ignore")
def clear_of_blank(fit: FittedModel, deviations: float) -> float:
    """The x at which the curve has moved so many standard deviations of the lowest readings from its value at 0."""
    if fit.model.predictors != ("x",) or fit.scored:
        return math.nan
    x, weights = fit.columns["x"], fit.reading_weights
    scatter = fit.residual_sd if fit.robust_weights is None else fit.unit_sd
    signal = deviations * scatter / (1.0 if weights is None else math.sqrt(weights[x == x.min()].mean()))
    if fit.line:
        return ratio(signal, abs(fit.line[0]))
    blank, far = fit.at({"x": np.array([0.0, x.max()])})
    return float(invert(fit, blank + math.copysign(signal, far - blank))[0]) if x.min() >= 0 else math.nan


def _margin(fit: FittedModel, columns: Columns, y: Floats, readings: float) -> Floats:
    """Half the width of the limits on the mean of so many readings."""
    if fit.scored:
        return np.full(y.shape, np.nan)
    variance = np.square(fit.gradient(fit.model.expression, columns) @ fit.error_factor).sum(axis=-1)
    if readings < math.inf:
        variance += fit.unit_sd**2 * _reading_variance(fit, columns, y) / readings
    return _finite(fit.multiplier * np.sqrt(variance))


def _reading_variance(fit: FittedModel, columns: Columns, y: Floats) -> Floats | float:
    """One over the weight of a new reading."""
    if fit.weight_formula:
        weight = np.asarray(evaluate(fit.weight_formula, columns | {FITTED: y, OBSERVED: y}))
        return np.where(weight > 0, 1 / weight, np.nan)
    if (weights := fit.job.weighting.column) is None:
        return 1.0
    weights = np.where(weights > 0, weights, np.nan)  # A robust fit's weights, frozen, can be zero.
    if "x" not in columns:
        return float(np.nanmean(1 / weights))
    known, which = np.unique(fit.x[:, 0], return_inverse=True)
    return np.asarray(np.interp(columns["x"], known, np.bincount(which, 1 / weights) / np.bincount(which)))


def _outside(known: Floats, new: Floats) -> np.ndarray:
    least, greatest = known.min(), known.max()
    slack = _ON_THE_EDGE * (greatest - least)
    return np.asarray((new < least - slack) | (new > greatest + slack))


def _notes(fit: FittedModel, columns: Columns, readings: float, spell: ValueFormat | None) -> Iterator[str]:
    for place, (symbol, known) in enumerate(fit.columns.items()):
        if len(outside := np.unique(columns[symbol][_outside(known, columns[symbol])])):
            least, greatest = (_some([end], spell, place) for end in (known.min(), known.max()))
            yield (
                f"Extrapolation: {symbol.strip('[]')} = {_some(outside, spell, place)} "
                f"{'is' if len(outside) == 1 else 'are'} outside the data's range, {least} to {greatest}."
            )
    weights = fit.job.weighting.column
    if readings < math.inf and weights is not None and np.ptp(weights):
        source = "the points nearest in x" if "x" in columns else "the average point"
        yield f"The limits take a new reading to be as precise as {source}."


def _some(values: Floats | list[float], spell: ValueFormat | None = None, place: int = 0) -> str:
    spelled = (spell(value, place) if spell else value for value in values[:_MOST_LISTED])
    shown = [f"{each:.7g}" if isinstance(each, float) else str(each) for each in spelled]
    if len(values) > _MOST_LISTED:
        shown[-1] = f"{len(values) - _MOST_LISTED + 1:,} more"
    return listed(shown)
