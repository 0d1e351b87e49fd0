"""The tables that a fit gives: one row for each term, and the analysis of variance."""

import math
from dataclasses import dataclass

from lsqsheet.fitting.inference.distributions import f_tail


@dataclass(frozen=True)
class Term:
    """One parameter. What does not exist is NaN."""

    name: str
    estimate: float
    standard_error: float
    lower: float
    upper: float
    t: float
    p: float
    fixed: bool


@dataclass(frozen=True)
class Anova:
    """The analysis of variance of a linear model. Without an intercept the sums are about zero, as in LINEST."""

    regression_ss: float
    regression_df: int
    residual_ss: float
    residual_df: int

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
        return ratio(self.regression_ms, self.residual_ms)

    @property
    def p(self) -> float:
        return f_tail(self.f, self.regression_df, self.residual_df)


def ratio(above: float, below: float) -> float:
    return above / below if below > 0 else math.nan
