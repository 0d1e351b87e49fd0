"""What the user said about how sure each point is, checked against the data."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.errors import LsqError, listed
from lsqsheet.expression import Name, Node, Number, evaluate, names, parse, predictor_symbols
from lsqsheet.expression.nodes import ONE, TWO, divide, multiply, power
from lsqsheet.fitting.points import Points, as_column, as_floats, require

FITTED, OBSERVED = "y", "observed"  # What a formula for the weights calls the curve's y and the reading.
_SMALLEST_SIGMA, _LARGEST_SIGMA = 1e-150, 1e150  # Beyond these, 1/sigma² is not a float.
_AMOUNT = re.compile(r"(?P<ratio>ratio)?[\s=±]*(?P<number>[0-9]*[.,]?[0-9]+(?:e[-+]?[0-9]+)?)\s*(?P<percent>%)?")


@dataclass(frozen=True, eq=False)
class Weighting:
    """With `known_sigma` a weight is 1/sigma². Otherwise only the weights' ratios mean anything."""

    column: Floats | None = None  # The weights themselves, or
    formula: Node | None = None  # what gives them,
    text: str = ""  # as it was typed.
    known_sigma: bool = False
    sigma_x: Floats | None = None
    x_ratio: float | None = None  # In place of sigma_x: how many times y's error that of x is.
    robust: bool = False

    def __getitem__(self, rows: slice | Indexes) -> Weighting:
        if self.column is None and self.sigma_x is None:
            return self
        column, sigma_x = (None if each is None else each[rows] for each in (self.column, self.sigma_x))
        return replace(self, column=column, sigma_x=sigma_x)

    @property
    def follows_fitted(self) -> bool:
        return self.formula is not None and FITTED in names(self.formula)

    @cached_property
    def pole_at_zero(self) -> bool:
        """Whether a fitted y of zero would have no finite weight, as with 1/y^2."""
        if self.formula is None or not self.follows_fitted:
            return False
        values = dict.fromkeys(names(self.formula), np.float64(1)) | {FITTED: np.float64(0)}
        return not math.isfinite(evaluate(self.formula, values))

    @property
    def has_errors_in_x(self) -> bool:
        return self.sigma_x is not None or self.x_ratio is not None

    @property
    def reweights(self) -> bool:
        """Whether the weights depend on the fit, which must then be repeated until they settle."""
        return self.robust or self.has_errors_in_x or self.follows_fitted

    def of_readings(self, points: Points, fitted: Floats) -> Floats | None:
        """The weight of each y, where the curve has these values. One that cannot be a weight is refused."""
        if self.sigma_x is not None:
            usable = (self.sigma_x >= 0) & (self.sigma_x < _LARGEST_SIGMA)
            require(usable, "The sigma x at", " is negative or not a number; correct or remove it.")
        if self.formula is not None:
            points.check()
            values = points.columns | {FITTED: fitted, OBSERVED: points.y}
            weights: Floats = np.ones(len(points)) * evaluate(self.formula, values)
        elif self.column is None:
            return None
        else:
            weights = self.column
        usable = (weights > 0) & (weights < math.inf)
        if self.known_sigma:
            subject = f"A sigma of {self.text} at" if self.text else "The sigma at"
            require(usable, subject, " is not a positive number; correct or remove it.")
        else:
            value = weights[usable.argmin()]
            shown = "infinite" if math.isinf(value) else "not a number" if math.isnan(value) else f"{value:g}"
            advice = f" is {shown}; remove that point, or use weights that are all finite and above zero."
            require(usable, f"The weight {self.text} at" if self.text else "The weight at", advice)
        return weights

    def errors_in_x(self, weights: Floats) -> Floats:
        """The standard deviation of each x, on the scale on which that of a y is 1/√weight."""
        return (self.x_ratio or 0.0) / np.sqrt(weights) if self.sigma_x is None else self.sigma_x


UNWEIGHTED = Weighting()


def read_weighting(
    weights: Any, sigma: Any, sigma_x: Any, robust: bool, points: Points, headers: tuple[str, ...]
) -> Weighting:
    if weights is not None and sigma is not None:
        raise LsqError("Give weights or sigma, not both: a known sigma already weights each point by 1/sigma^2.")
    if sigma is not None:
        weighting = _known_sigma(sigma, len(points))
    elif isinstance(weights, str):
        weighting = Weighting(formula=_weight_formula(weights, headers), text=" ".join(weights.split()))
    else:
        weighting = UNWEIGHTED if weights is None else Weighting(as_column(weights, "weights", len(points)))
    if sigma_x is not None:
        weighting = _with_sigma_x(weighting, sigma_x, points)
    if not isinstance(robust, bool | np.bool_):
        raise LsqError("robust must be True or False.")
    return replace(weighting, robust=True) if robust else weighting


def _known_sigma(sigma: Any, count: int) -> Weighting:
    if isinstance(sigma, str):
        amount, kind = _amount(sigma, "sigma", "0.01, or a share of y such as 2%")
        if kind == "percent":
            variance = power(multiply(Number(amount), Name(OBSERVED)), TWO)
            return Weighting(formula=divide(ONE, variance), text=sigma.strip(), known_sigma=True)
        sigma = amount if kind == "number" else math.nan
    known = _each_point(sigma, "sigma", count)
    return Weighting(
        np.where((known > _SMALLEST_SIGMA) & (known < _LARGEST_SIGMA), known**-2, np.nan), known_sigma=True
    )


def _with_sigma_x(weighting: Weighting, sigma_x: Any, points: Points) -> Weighting:
    if len(points.columns) > 1:
        raise LsqError(f"sigma x is for one x column and there are {len(points.columns)}; choose one as x.")
    if isinstance(sigma_x, str):
        amount, kind = _amount(sigma_x, "sigma x", "0.01, a share of x such as 2%, or ratio 1")
        if kind == "ratio":
            return replace(weighting, x_ratio=amount)
        sigma_x = amount * np.abs(points.columns["x"]) if kind == "percent" else amount
    if not weighting.known_sigma:
        raise LsqError(
            "Errors in x can only be weighed against those in y; give sigma too or, if you know just that the two are "
            'alike, give sigma x as "ratio 1".'
        )
    return replace(weighting, sigma_x=_each_point(sigma_x, "sigma x", len(points)))


def _amount(text: str, option: str, examples: str) -> tuple[float, str]:
    """The number, and whether it is a plain "number", a "percent" (as a fraction) or a "ratio"."""
    match = _AMOUNT.fullmatch(text.strip().lower())
    # 1,000 could be a thousand or one.
    if not match or (match["ratio"] and match["percent"]) or re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", match["number"]):
        raise LsqError(f'{option} is "{text[:40]}"; give a column, one number such as {examples}.')
    number = float(match["number"].replace(",", "."))
    return (number / 100, "percent") if match["percent"] else (number, "ratio" if match["ratio"] else "number")


def _each_point(values: Any, name: str, count: int) -> Floats:
    found = as_floats(values, name)
    return np.full(count, found) if found.ndim == 0 else as_column(found, name, count)


def _weight_formula(text: str, headers: tuple[str, ...]) -> Node:
    formula = parse(text, headers)
    if unknown := [name for name in names(formula) if name not in (*predictor_symbols(headers), FITTED, OBSERVED)]:
        raise LsqError(
            f"The weights name {listed(unknown)}, which is not x, y, observed or a column; "
            "give a column's header, or a formula such as 1/x^2."
        )
    return formula
