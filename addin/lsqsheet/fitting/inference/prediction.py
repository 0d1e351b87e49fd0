"""y for a new x and x for a new y, with limits by the delta method."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, listed
from lsqsheet.expression import Program, derivative, evaluate, names
from lsqsheet.fitting.inference.fitted import FittedModel
from lsqsheet.fitting.inference.roots import find_roots
from lsqsheet.fitting.points import as_floats

Columns = dict[str, Floats]
ValueFormat = Callable[[float, int], object]  # How a note writes a value of the predictor in the given place.


@dataclass(frozen=True)
class Limits:
    """Estimates, NaN where there is none, and what the user should know about them."""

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
def predict_limits(fit: FittedModel, xs: Any, mean: bool, spell: ValueFormat | None) -> Limits:
    columns = _columns(fit, xs)
    y = _finite(fit.at(columns))
    margin = _margin(fit, columns, y, mean)
    notes = list(_notes(fit, columns, mean, spell))
    undefined = np.isnan(y) & ~np.isnan(sum(columns.values()))
    if undefined.any():
        notes.append(f"The model has no value at x = {_some(next(iter(columns.values()))[undefined])}.")
    return Limits(y, y - margin, y + margin, tuple(notes))


@np.errstate(all="ignore")
def inverse_limits(fit: FittedModel, ys: Any, mean: bool, spell: ValueFormat | None) -> Limits:
    x, y = invert(fit, ys), np.atleast_1d(as_floats(ys, "The new y"))
    slope = evaluate(derivative(fit.model.expression, "x"), fit.parameters | {"x": x})
    margin = _finite(_margin(fit, {"x": x}, y, mean) / np.abs(slope))
    notes = list(_notes(fit, {"x": x}, mean, spell))
    slope_name = next((name for name in fit.solution.free if "x" in names(derivative(fit.model.expression, name))), "")
    if fit.is_best_line and any(term.name == slope_name and term.lower < 0 < term.upper for term in fit.terms):
        notes.append(
            "The slope cannot be told from zero, so x is far less certain than its limits say: it could be anything."
        )
    if (unreached := np.isnan(x) & ~np.isnan(y)).any():
        notes.append(
            f"No single x gives y = {_some(y[unreached])}: the curve never gets there, or does more than once."
        )
    return Limits(x, x - margin, x + margin, tuple(notes))


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def _columns(fit: FittedModel, xs: Any) -> Columns:
    values, symbols = np.atleast_1d(as_floats(xs, "The new x")), fit.model.predictors
    if len(symbols) == 1:
        return {"x": values[:, 0] if values.shape[1:] == (1,) else values}
    if values.ndim > 2 or values.shape[-1] != len(symbols):
        wanted = listed(symbol.strip("[]") for symbol in symbols)
        raise LsqError(
            f"Each new point needs {len(symbols)} values, not {values.shape[-1]}: give {wanted}, in that order."
        )
    return dict(zip(symbols, np.atleast_2d(values).T, strict=True))


def _margin(fit: FittedModel, columns: Columns, y: Floats, mean: bool) -> Floats:
    """Half the width of the limits on y."""
    if fit.scored:
        return np.full(y.shape, np.nan)
    free = fit.solution.free
    gradient = np.empty((*y.shape, len(free)))
    slopes = Program([derivative(fit.model.expression, name) for name in free])(fit.parameters | columns)
    for place, slope in enumerate(slopes):
        gradient[..., place] = np.where(np.isnan(slope), 0.0, slope)
    variance = np.square(gradient @ np.reshape(fit.solution.factor, (len(free), len(free)))).sum(axis=-1)
    if not mean:
        variance += _reading_variance(fit, columns, y)
    return _finite(fit.multiplier * fit.unit_sd * np.sqrt(variance))


def _reading_variance(fit: FittedModel, columns: Columns, y: Floats) -> Floats | float:
    """One over the weight of a new reading."""
    if fit.weights is None:
        return 1.0
    if fit.weight_formula:
        weight = np.asarray(evaluate(fit.weight_formula, columns | {"y": y}))
        return np.where(weight > 0, 1 / weight, np.nan)
    if "x" not in columns:
        return float(np.mean(1 / fit.weights))
    known, which = np.unique(fit.x[:, 0], return_inverse=True)
    return np.asarray(np.interp(columns["x"], known, np.bincount(which, 1 / fit.weights) / np.bincount(which)))


def _outside(known: Floats, new: Floats) -> np.ndarray:
    least, greatest = known.min(), known.max()
    return np.asarray((new < least - 1e-9 * (greatest - least)) | (new > greatest + 1e-9 * (greatest - least)))


def _notes(fit: FittedModel, columns: Columns, mean: bool, spell: ValueFormat | None) -> Iterator[str]:
    for place, (symbol, known) in enumerate(fit.columns.items()):
        if len(outside := columns[symbol][_outside(known, columns[symbol])]):
            least, greatest = (_some([end], spell, place) for end in (known.min(), known.max()))
            yield (
                f"Extrapolation: {symbol.strip('[]')} = {_some(outside, spell, place)} "
                f"{'is' if len(outside) == 1 else 'are'} outside the data's range, {least} to {greatest}."
            )
    if not mean and fit.weights is not None and not fit.weight_formula and np.ptp(fit.weights):
        source = "the points nearest in x" if "x" in columns else "the average point"
        yield f"The limits take a new reading to be as precise as {source}."


def _some(values: Floats | list[float], spell: ValueFormat | None = None, place: int = 0) -> str:
    spelled = (spell(value, place) if spell else value for value in values[:4])
    shown = [f"{each:.7g}" if isinstance(each, float) else str(each) for each in spelled]
    return listed(shown if len(values) <= 4 else [*shown[:3], f"{len(values) - 3:,} more"])
