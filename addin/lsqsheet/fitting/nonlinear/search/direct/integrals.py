"""A direct estimate for two exponentials, or for a wave that may die away, with or without a constant.

Each obeys y″ = b·y′ + c·y + d, and its rates are the roots of λ² = b·λ + c: both real, or a rate ± i times a frequency.
Integrated twice, the equation says that y is b·∫y + c·∬y plus a parabola, so a linear fit gives b and c.

The integrals are taken by the trapezium rule, which in steps of h sees a rate λ as (2/h)·TANH(λ·h/2). That matters for
a wave with few points to a cycle, and is undone.
"""

import cmath
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Number, derivative, evaluate, names, natural_exponents
from lsqsheet.expression.nodes import multiply
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.search.spectrum import angles
from lsqsheet.fitting.nonlinear.symmetries import can_exchange
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.qr import triangle_of

_MADE_UP, _FINE_GRID = np.array([0.6, 1.7]), np.linspace(0, 3, 400)  # θ and x with which to try the method on a model.
_WIDEST_GAP = 0.18  # Of the span. Across a wider gap a wave may gain or lose a cycle, and each count is a valley.
_RECOVERED = 1e-3  # It suits the model if it finds that θ again to this share.


class _Rates(NamedTuple):
    has_wave: bool
    meanings: list[tuple[int, float, int]]  # For each θ: which rate it sets, as a constant times θ to the power ±1.

    def estimate(self, x: Floats, y: Floats) -> Floats | None:
        if not (span := float(x[-1] - x[0])) > 0:
            return None
        if self.has_wave and (x[1:] - x[:-1]).max() > _WIDEST_GAP * span:
            return None
        b, c = _coefficients((x - x[0]) / span, y)
        middle, half_gap = b / 2, cmath.sqrt(b * b / 4 + c)
        if not (half_gap.imag if self.has_wave else half_gap.real) > 0:
            return None
        if self.has_wave:
            half_step = 0.5 / np.count_nonzero(x[1:] > x[:-1])
            root = cmath.atanh((middle + half_gap) * half_step) / half_step
            rates = root.real, root.imag
        else:
            rates = middle + half_gap.real, middle - half_gap.real
        theta = np.array([np.divide(rates[which], span * unit) ** power for which, unit, power in self.meanings])
        return theta if math.isfinite(sum(theta.tolist())) else None


def integral_estimate(separation: Separation, points: Points) -> Floats | None:
    """θ, from points in order of x. None if the model is not of that kind, or the data do not look it."""
    if len(points.columns) > 1 or not (rates := _rates(separation, *points.columns)):
        return None
    (x,) = points.columns.values()
    return rates.estimate(x, points.y)


def _coefficients(x: Floats, y: Floats) -> tuple[float, float]:
    """b and c. NaN if the data do not determine them."""
    columns, half_steps = np.zeros((6, len(x))), (x[1:] - x[:-1]) / 2
    columns[0], columns[1], columns[2], columns[5] = 1.0, x, x * x, y
    for row in (4, 3):
        np.add.accumulate((columns[row + 1, 1:] + columns[row + 1, :-1]) * half_steps, out=columns[row, 1:])
    (twice, both, of_twice), (_, once, of_once) = triangle_of(columns)[3:5, 3:].tolist()
    if not (twice and once):
        return math.nan, math.nan
    return of_once / once, (of_twice - both * (of_once / once)) / twice


@lru_cache(maxsize=256)
def _rates(separation: Separation, symbol: str) -> _Rates | None:
    """None too unless the two rates can change places or one is a wave's, as any other order has valleys of its own."""
    exponents = [exponent for part in separation.parts for exponent in natural_exponents(part, symbol)]
    waves = [multiply(angle, Number(math.tau / period)) for angle, period in angles(separation).items()]
    slopes = list(dict.fromkeys(derivative(each, symbol) for each in (*exponents, *waves)))
    if len(slopes) > 2 or len(waves) > 1 or sorted(map(names, slopes)) != sorted(zip(separation.nonlinear)):
        return None
    if not (waves or can_exchange(separation)):
        return None
    meanings = []
    for name in separation.nonlinear:
        which = -1 if name in names(slopes[-1]) else 0
        unit, doubled = (float(evaluate(slopes[which], {name: value})) for value in (1.0, 2.0))
        meanings.append((which, unit, 1 if abs(doubled) > abs(unit) else -1))
    rates = _Rates(bool(waves), meanings)
    theta = _MADE_UP[-len(slopes) :]
    parts = separation.values({symbol: _FINE_GRID} | dict(zip(separation.nonlinear, theta, strict=True)))
    found = rates.estimate(_FINE_GRID, sum(parts, 0 * _FINE_GRID))
    return rates if found is not None and np.allclose(np.sort(found), theta, rtol=_RECOVERED) else None
