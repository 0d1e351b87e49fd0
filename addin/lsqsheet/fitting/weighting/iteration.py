"""Weights that depend on the fit: freeze them, fit, and repeat until the curve stops moving.

Weights from the fitted y, errors in x and robust weights all work this way, alone or together. Minimising a sum with
the fitted y inside its weights would be another estimator, and a biased one: it gains by lifting the curve.
"""

import math
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, PointError
from lsqsheet.expression import Node, Program, Value, derivative, evaluate
from lsqsheet.fitting.points import Points, require
from lsqsheet.fitting.solution import UndeterminedError
from lsqsheet.fitting.weighting import errors_in_x, robust
from lsqsheet.fitting.weighting.requests import Needed, Reply
from lsqsheet.fitting.weighting.scheme import Weighting

_MOST_ROUNDS = 400
_PATIENT_ROUNDS = 40  # Most fits settle in fewer. One that has not is going round in circles, so it is then damped.
_DAMPED = 0.3  # The share of each change that is then made.
_CAUGHT_UP = 1e-6  # Of its size: how near the curve the y that gives the weights must have come.
_SETTLED = 1e-9  # Of the scatter: a curve that moves less than this has every digit that matters.
_ROUNDING = 1e-13  # Of y's size: residuals and moves below this are noise.
_GREATEST_STEP = 3.0  # The y that gives a weight changes by at most this factor in a round, so it never crosses zero.
# A blank, at x = 0, whose y is this many times nearer zero than any other has an error of its own, not one in
# proportion. Elsewhere the bar is higher, since a sparse dilution series can have wide gaps.
_BLANK_GAP, _ANY_GAP = 20.0, 1000.0


@dataclass(frozen=True, eq=False)
class FittedCurve:
    """A formula and its parameters' values. A value can be an array, with one entry for each point."""

    expression: Node
    values: Mapping[str, Value]

    def at(self, points: Points) -> Floats:
        return np.asarray(evaluate(self.expression, {**self.values, **points.columns}) + np.zeros(len(points)))

    def tangents(self, x: Floats) -> tuple[Floats, Floats]:
        values, slopes = self._with_slope({**self.values, "x": x})
        return values + 0 * x, slopes + 0 * x

    @cached_property
    def _with_slope(self) -> Program:
        return Program([self.expression, derivative(self.expression, "x")])


@dataclass(frozen=True, eq=False)
class Reweighted:
    """Where the weights settled. Least squares on `plain` gives the same estimates, and their standard errors."""

    plain: Points
    of_readings: Floats  # The weight of each y, by itself.
    robust_weights: Floats | None
    squares: Floats  # Each point's part of the RSS.
    weights: Floats  # Times its squared residual, each gives that part.


def first_weights(weighting: Weighting, points: Points, rough: Floats | None = None) -> Points:
    """The points, weighted as well as they can be before the fit. `rough` has the values of an unweighted one."""
    level = points.y
    if weighting.follows_fitted:
        _refuse_readings_about_zero(weighting, points)
        level = _away_from_zero(points.y, rough)
    weights = weighting.of_readings(points, level)
    return points if weights is None else Points(points.columns, points.y, np.sqrt(weights))


def settle(
    weighting: Weighting,
    points: Points,
    curve: FittedCurve,
    refit: Callable[[Points], Generator[Needed, Reply, FittedCurve]],
    parameters: int,
) -> Generator[Needed, Reply, Reweighted]:
    """From the fit with the `first_weights`. The last curve that `refit` gives is the answer. See `requests.py`."""
    too_few = 2 * max(parameters, 1)  # Half of so few points could be met exactly.
    if weighting.robust and len(points) <= too_few:
        raise LsqError(f"A robust fit of this model needs more than {too_few} points; add data, or leave out robust.")
    level, true_x, scale = _away_from_zero(points.y, curve.at(points)), points.columns.get("x", points.y), 0.0
    for round_number in range(_MOST_ROUNDS):
        share = 1.0 if round_number < _PATIENT_ROUNDS else _DAMPED
        lag = 0.0
        if weighting.follows_fitted:
            wanted = curve.at(points)
            level = level + share * (_towards(level, wanted, weighting) - level)
            lag = float(np.abs(wanted - level).max() / np.abs(level).max()) if weighting.pole_at_zero else 0
        given = weighting.of_readings(points, level)
        of_readings = np.ones(len(points)) if given is None else given
        plain = replace(points, root_weights=np.sqrt(of_readings))
        if weighting.has_errors_in_x:
            sigma_x = weighting.errors_in_x(of_readings)
            true_x = errors_in_x.adjusted(points, of_readings, sigma_x, true_x, curve.tangents)
            plain = errors_in_x.slid(points, of_readings, sigma_x, true_x, curve.tangents)

        before = curve.at(plain)
        rounding = _ROUNDING * float(np.abs(plain.weighted(plain.y)).max())
        robust_weights, weighted = None, plain
        if weighting.robust:
            residuals = plain.weighted(plain.y - before)
            scale += share * (robust.scale_of(residuals, parameters, rounding) - scale)
            robust_weights = robust.bisquare(residuals, scale)
            weighted = replace(plain, root_weights=plain.weighted(np.sqrt(robust_weights)))
        try:
            curve = yield from refit(weighted)
        except UndeterminedError:
            if robust_weights is None or robust_weights.all():
                raise
            advice = ", and the points that are left do not determine the model; skip any wrong point instead."
            raise PointError(int(np.abs(residuals).argmax()), "The robust fit gives no weight to", advice) from None
        fitted = curve.at(plain)
        squares = np.square(weighted.weighted(plain.y - fitted))
        moved = np.abs(plain.weighted(fitted - before)).max()
        if moved <= _SETTLED * math.sqrt(squares.mean()) + rounding and lag < _CAUGHT_UP:
            break
    else:
        _refuse_curve_near_zero(weighting, points, curve.at(points))
        raise LsqError("The weights and the fit keep changing each other; use weights that do not depend on the fit.")

    _refuse_curve_near_zero(weighting, points, curve.at(points))
    weights = weighted.weighted(weighted.weighted(np.ones(len(points))))
    if weighting.has_errors_in_x:
        vertical = np.square(points.y - curve.at(points))
        weights = np.where(vertical > 0, squares / vertical, weights)
    if robust_weights is not None:
        plain = replace(plain, y=fitted + robust.pseudo_residuals(plain.y - fitted, robust_weights, parameters))
    return Reweighted(plain, of_readings, robust_weights, squares, weights)


def _away_from_zero(y: Floats, rough: Floats | None) -> Floats:
    """A first y for the weights, by which neither a low reading nor a poor curve can give one point all the say."""
    sizes = np.abs(y) if rough is None else np.fmax(np.abs(y), np.abs(rough))
    least = sizes[sizes > 0].min(initial=math.inf)
    return np.asarray(np.copysign(np.maximum(sizes, least if least < math.inf else 1.0), y.sum()))


def _towards(level: Floats, wanted: Floats, weighting: Weighting) -> Floats:
    return level * np.clip(wanted / level, 1 / _GREATEST_STEP, _GREATEST_STEP) if weighting.pole_at_zero else wanted


def _refuse_readings_about_zero(weighting: Weighting, points: Points) -> None:
    """Readings on both sides of zero have errors as large as themselves."""
    if weighting.pole_at_zero:
        points.check()
        require(points.y * np.sign(points.y.sum()) >= 0, *_near_zero(weighting, "y passes through zero"))


def _refuse_curve_near_zero(weighting: Weighting, points: Points, fitted: Floats) -> None:
    if not weighting.pole_at_zero:
        return
    sizes = fitted * np.sign(points.y.sum())
    nearest = int(sizes.argmin())
    is_blank = all(column[nearest] == 0 for column in points.columns.values())
    following = sizes[sizes > sizes[nearest]].min(initial=sizes.max())
    if not sizes[nearest] * (_BLANK_GAP if is_blank else _ANY_GAP) > max(following, 0):
        raise PointError(nearest, *_near_zero(weighting, "the curve comes to zero"))


def _near_zero(weighting: Weighting, cause: str) -> tuple[str, str]:
    return (
        f"The weights {weighting.text} would let a few points decide the whole fit, as {cause} at",
        "; leave out the blanks, use no weights, or allow for the blanks' own scatter, as in 1/(y^2 + 0.05^2).",
    )
