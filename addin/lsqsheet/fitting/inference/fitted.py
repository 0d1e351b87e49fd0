"""A model with its estimates and its data. Each statistic is worked out when it is first asked for."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Node, derivative, evaluate, names
from lsqsheet.fitting.inference.distributions import t_multiplier, t_tails
from lsqsheet.fitting.inference.statistics import Anova, Term, ratio
from lsqsheet.fitting.models.model import Model
from lsqsheet.fitting.models.separation import Separation, separate
from lsqsheet.fitting.solution import Solution


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    """A statistic that does not exist, such as a standard error with no spare points, is NaN."""

    model: Model
    solution: Solution
    x: Floats  # (n, k)
    y: Floats
    weights: Floats | None = None
    weight_formula: Node | None = None
    known_sigma: bool = False
    fixed: dict[str, float] = field(default_factory=dict)
    level: float = 0.95

    @property
    def parameters(self) -> dict[str, float]:
        values = self.fixed | self.solution.estimates
        return {name: values[name] for name in self.model.parameters}

    @property
    def standard_errors(self) -> dict[str, float]:
        errors, scale = dict.fromkeys(self.model.parameters, math.nan), self.unit_sd
        for name, row in zip(self.solution.free, self.solution.factor, strict=True):
            errors[name] = scale * math.hypot(*row)
        return errors

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        def term(name: str, estimate: float, error: float) -> Term:
            t, margin = ratio(estimate, error), self.multiplier * error
            p = t_tails(t, self._scatter_df)
            return Term(name, estimate, error, estimate - margin, estimate + margin, t, p, name in self.fixed)

        return tuple(map(term, self.model.parameters, self.parameters.values(), self.standard_errors.values()))

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def df(self) -> int:
        return len(self.y) - len(self.solution.estimates)

    @property
    def rss(self) -> float:
        """The sum of squared residuals, each times its weight."""
        return self.solution.rss

    @property
    def root_rss(self) -> float:
        return math.sqrt(self.rss)

    @property
    def rmse(self) -> float:
        return math.sqrt(self.rss / self.n)

    @property
    def residual_sd(self) -> float:
        return math.sqrt(ratio(self.rss, self.df))

    @property
    def unit_sd(self) -> float:
        """The standard deviation of a reading of weight 1. A known sigma is not rescaled by the scatter."""
        return 1.0 if self.known_sigma else self.residual_sd

    @cached_property
    def multiplier(self) -> float:
        """Limits lie this many standard errors from an estimate."""
        return t_multiplier(self.level, self._scatter_df)

    @property
    def _scatter_df(self) -> float:
        return math.inf if self.known_sigma else self.df

    @cached_property
    def _free_part(self) -> Separation:
        return separate(*self.model.holding(self.fixed))

    @property
    def _is_regression(self) -> bool:
        part = self._free_part
        return not self.scored and not part.nonlinear and not part.has_offset

    @property
    def uncentred(self) -> bool:
        """Whether R² measures y from zero, as LINEST does for a linear model with no intercept."""
        return self._is_regression and not self._has_constant

    @cached_property
    def _has_constant(self) -> bool:
        if self._free_part.intercept is not None:
            return True
        # The terms can also add up to a constant, as a*x + b*(1 - x) and a full set of 0/1 columns do.
        columns = np.column_stack(np.broadcast_arrays(*self._free_part.values(self.columns)[:-1]))
        columns = columns / np.abs(columns).max(axis=0)
        ones = np.ones(self.n)
        return self.df > 0 and bool(np.abs(columns @ np.linalg.lstsq(columns, ones)[0] - ones).max() < 1e-12)

    @cached_property
    def total_ss(self) -> float:
        weights, first = (
            self.weights,
            self.y[0],
        )  # Measured from one of its values, a constant y leaves exactly nothing.
        with np.errstate(over="ignore"):
            deviations = self.y - (0.0 if self.uncentred else first)
            if not self.uncentred:
                deviations -= np.average(deviations, weights=weights)
            deviations *= deviations
            return float((deviations if weights is None else deviations * weights).sum())

    @property
    def r_squared(self) -> float:
        return 1 - ratio(self.rss, self.total_ss)

    @property
    def adjusted_r_squared(self) -> float:
        return math.nan if self.scored else 1 - (1 - self.r_squared) * ratio(self.n - (not self.uncentred), self.df)

    @cached_property
    def anova(self) -> Anova | None:
        regression_df = self.n - self.df - (not self.uncentred)
        if not self._is_regression or not regression_df or len(self.solution.free) < self.n - self.df:
            return None
        return Anova(max(self.total_ss - self.rss, 0.0), regression_df, self.rss, self.df)

    @cached_property
    def rounding_rss(self) -> float:
        """A sum of squares below this is rounding error, and the fit is exact."""
        total_weight = self.n if self.weights is None else float(self.weights.sum())
        return float(np.square(1e-14 * max(self.y.max(), -self.y.min()))) * total_weight

    @property
    def aicc(self) -> float:
        """Akaike's criterion, corrected for small samples. The scatter counts as a parameter unless it is known."""
        k = self.n - self.df + (not self.known_sigma)
        variance = max(self.rss, self.rounding_rss, 1e-300) / self.n
        misfit = self.rss if self.known_sigma else self.n * math.log(variance)
        return misfit + 2 * k + ratio(2 * k * (k + 1), self.n - k - 1)

    @property
    def scored(self) -> bool:
        """Nothing was fitted: the model was only measured against the data."""
        return not self.solution.estimates

    @property
    def misshapen(self) -> list[str]:
        """The parameters that are negative where the preset's usual shape has them positive."""
        return [name for name in self.model.positive if self.parameters[name] < 0]

    @cached_property
    def line(self) -> tuple[float, float] | None:
        """The slope and intercept, if the model is a straight line in one x."""
        slope = derivative(self.model.expression, "x")
        if self.model.predictors != ("x",) or "x" in names(slope):
            return None
        return float(evaluate(slope, self.parameters)), float(self.at({"x": np.zeros(1)})[0])

    @property
    def is_best_line(self) -> bool:
        return self.line is not None and len(self.solution.free) == 2

    @property
    def columns(self) -> dict[str, Floats]:
        return dict(zip(self.model.predictors, self.x.T, strict=True))

    def at(self, columns: dict[str, Floats]) -> Floats:
        """The model's values, given a column for each predictor."""
        values = evaluate(self.model.expression, self.parameters | columns)
        return np.asarray(values + np.zeros(next(iter(columns.values())).shape))

    @cached_property
    def fitted(self) -> Floats:
        return self.at(self.columns)

    @property
    def residuals(self) -> Floats:
        return self.y - self.fitted
