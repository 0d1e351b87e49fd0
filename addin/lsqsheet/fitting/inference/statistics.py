"""The tables that a fit gives: one row for each term, tests, and the analysis of variance."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from lsqsheet.expression import Node
from lsqsheet.fitting.inference.distributions import f_tail

_LEAST_P = 1e-15  # The digits of a smaller p-value mean nothing.


@dataclass(frozen=True)
class Term:
    """A parameter, or a quantity made from them. What does not exist is NaN, and an open limit is infinite."""

    name: str
    estimate: float
    standard_error: float
    t: float
    p: float
    fixed: bool
    expression: Node = field(repr=False)
    limits: Callable[[], tuple[float, float]] = field(repr=False, compare=False)  # A curve's take some work.

    @property
    def lower(self) -> float:
        return self.limits()[0]

    @property
    def upper(self) -> float:
        return self.limits()[1]


@dataclass(frozen=True)
class FTest:
    """Whether extra terms lower the RSS by more than chance would. With a known sigma, `df2` is infinite."""

    f: float
    df1: int
    df2: float

    @property
    def p(self) -> float:
        return f_tail(self.f, self.df1, self.df2)

    @property
    def worded_p(self) -> str:
        return f"p = {self.p:.2g}" if self.p >= _LEAST_P else f"p < {_LEAST_P:g}"


@dataclass(frozen=True)
class Anova:
    """The analysis of variance of a linear model. Without an intercept the sums are about zero, as in LINEST.

    The regression is judged against `variance`: the residuals' mean square, or 1 if sigma is known.
    """

    regression_ss: float
    regression_df: int
    residual_ss: float
    residual_df: int
    variance: float
    variance_df: float

    @property
    def total_ss(self) -> float:
        return self.regression_ss + self.residual_ss

    @property
    def total_df(self) -> int:
        return self.regression_df + self.residual_df

    @property
    def regression_ms(self) -> float:
        return ratio(self.regression_ss, self.regression_df)

    @property
    def residual_ms(self) -> float:
        return ratio(self.residual_ss, self.residual_df)

    @property
    def f(self) -> float:
        return ratio(self.regression_ms, self.variance)

    @property
    def p(self) -> float:
        return f_tail(self.f, self.regression_df, self.variance_df)


def adjusted(r_squared: float, total_df: int, df: int) -> float:
    """R², allowing for the terms that were fitted."""
    return 1 - (1 - r_squared) * ratio(total_df, df)


def ratio(above: float, below: float) -> float:
    return above / below if below > 0 else math.nan
