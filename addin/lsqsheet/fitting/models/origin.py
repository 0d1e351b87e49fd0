"""When x must be measured from near the data, as dates must, for a model to be usable in a cell."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import ZERO, Node, derivative, evaluate, natural_exponents, simplified, substitute
from lsqsheet.fitting.qr import triangle_of

_MOST_DIGITS_LOST = 7  # Of a cell's fifteen.
_GREATEST_EXPONENT = 100  # EXP of this is 1E+43.
_FARTHEST_PHASE = 100  # Spans of the data.
_ABSORBED = 1e-9  # The share of a shift's effect that the parameters may leave: only rounding.


@dataclass(frozen=True)
class Reach:
    """Where the data lie. `rate` fits the model about a moved origin, and gives its exponents' greatest slope."""

    least: float
    greatest: float
    parameters: int
    rate: Callable[[], float] = float

    @property
    def span(self) -> float:
        return self.greatest - self.least

    @property
    def distance(self) -> float:
        return min(abs(self.least), abs(self.greatest))

    @property
    def round_origin(self) -> float:
        """The least x, rounded down to a whole number or, where the data span less than that, to a short decimal."""
        places = 0 if self.span >= 1 else 1 + math.ceil(-math.log10(self.span))
        return float(round(math.floor(self.least * 10.0**places) / 10.0**places, places))


OriginRule = Callable[[Reach], bool]  # Whether the plain form would overflow or lose its digits.


def for_polynomial(reach: Reach) -> bool:
    """The terms grow as x^degree and must cancel down to span^degree. Here that costs more than seven digits."""
    return (reach.parameters - 1) * math.log10(1 + reach.distance / reach.span) > _MOST_DIGITS_LOST


def for_exponential(reach: Reach) -> bool:
    """The factor in front would be beyond 1E+43 or 1E-43."""
    return reach.distance * reach.rate() > _GREATEST_EXPONENT


def for_wave(reach: Reach) -> bool:
    """The phase would be counted from over a hundred spans away, where the data cannot tell it."""
    return reach.distance > _FARTHEST_PHASE * reach.span


def for_damped_wave(reach: Reach) -> bool:
    return for_wave(reach) or for_exponential(reach)


def grows_from_zero(expression: Node) -> bool:
    """Whether an exponent is proportional to x, with no parameter of its own to move it towards the data."""
    return any(simplified(substitute(exponent, {"x": ZERO})) == ZERO for exponent in natural_exponents(expression, "x"))


def greatest_rate(expression: Node, values: dict[str, float], x: float) -> float:
    slopes = (derivative(exponent, "x") for exponent in natural_exponents(expression, "x"))
    return max(abs(float(evaluate(slope, values | {"x": x}))) for slope in slopes)


def shifts_freely(expression: Node, values: dict[str, float], free: list[str], x: Floats) -> bool:
    """Whether the free parameters can undo a shift in x. If so, moving the origin rewrites the very same model."""
    grid = np.linspace(x.min(), x.max(), 64 + len(free))
    slopes = np.array(
        [evaluate(derivative(expression, name), values | {"x": grid}) + 0 * grid for name in (*free, "x")]
    )
    slopes /= np.abs(slopes).max(axis=1, keepdims=True)
    return bool(abs(triangle_of(slopes)[-1, -1]) < _ABSORBED)
