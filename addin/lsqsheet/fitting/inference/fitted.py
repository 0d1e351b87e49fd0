"""A model with its estimates and its data. Each statistic is worked out when it is first asked for."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Node, Program, Value, corners, derivative, evaluate, names
from lsqsheet.fitting.inference.distributions import t_multiplier
from lsqsheet.fitting.inference.profile import Interval, profile_limits
from lsqsheet.fitting.inference.scales import scale_parameters
from lsqsheet.fitting.inference.statistics import ratio
from lsqsheet.fitting.job import Job
from lsqsheet.fitting.models.model import Model
from lsqsheet.fitting.models.separation import Separation, separate
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.qr import solved
from lsqsheet.fitting.solution import Solution
from lsqsheet.fitting.weighting.errors_in_x import deming_jackknife
from lsqsheet.fitting.weighting.iteration import Reweighted

_ROUNDING = 1e-14  # Of the largest y: residuals below this are the noise of floats.


@dataclass(eq=False, repr=False)
class FittedModel:
    """`job` is what was asked. `problem` is the plain least-squares problem of which `solution` is the answer."""

    job: Job
    problem: Problem
    solution: Solution
    settled: Reweighted | None = None

    # What was fitted

    @property
    def model(self) -> Model:
        return self.problem.model

    @property
    def x(self) -> Floats:
        """A row for each point, and a column for each predictor."""
        return self.job.x

    @property
    def columns(self) -> dict[str, Floats]:
        return self.job.problem.points.columns

    @property
    def y(self) -> Floats:
        return self.job.problem.points.y

    @property
    def y_name(self) -> str:
        return self.job.y_name

    @property
    def n(self) -> int:
        return len(self.job.x)

    @property
    def level(self) -> float:
        return self.job.level

    @property
    def fixed(self) -> dict[str, float]:
        return self.problem.held

    @cached_property
    def free_part(self) -> Separation:
        """The model with its fixed values written in."""
        return separate(*self.model.holding(self.fixed)) if self.fixed else self.model.separation

    @cached_property
    def scales(self) -> frozenset[str]:
        return scale_parameters(self.problem, self.solution)

    @property
    def scored(self) -> bool:
        """Nothing was fitted: the model was only measured against the data."""
        return not self.solution.estimates

    # How the points were weighted

    @property
    def reweighted(self) -> bool:
        """Whether the weights depend on the fit."""
        return self.settled is not None

    @cached_property
    def reading_weights(self) -> Floats | None:
        """The weight of each y by itself, before any error in x or any robust weight."""
        if self.settled:
            return self.settled.of_readings
        weighting = self.job.weighting
        return weighting.column if weighting.formula is None else weighting.of_readings(self.problem.points, self.y)

    @property
    def weights(self) -> Floats | None:
        """What each squared residual is multiplied by in the RSS."""
        return self.settled.weights if self.settled else self.reading_weights

    @property
    def robust_weights(self) -> Floats | None:
        return self.settled.robust_weights if self.settled else None

    @property
    def weight_formula(self) -> Node | None:
        return self.job.weighting.formula

    @property
    def known_sigma(self) -> bool:
        """Whether the errors come from sigma, and not from the scatter. A robust fit measures its own scale."""
        return self.job.weighting.known_sigma and not self.job.weighting.robust

    @property
    def sigma(self) -> Floats | None:
        weights = self.reading_weights
        return weights**-0.5 if weights is not None and self.job.weighting.known_sigma else None

    @property
    def sigma_x(self) -> Floats | None:
        return self.job.weighting.sigma_x

    # The curve

    @property
    def parameters(self) -> dict[str, float]:
        values = self.problem.held | self.solution.estimates
        return {name: values[name] for name in self.problem.model.parameters}

    @property
    def misshapen(self) -> list[str]:
        """The parameters that are negative where the preset's usual shape has them positive."""
        return [name for name in self.model.positive if self.parameters[name] < 0]

    @cached_property
    def line(self) -> tuple[float, float] | None:
        """The slope and intercept, if the model is a straight line in one x."""
        slope = derivative(self.model.expression, "x")
        if self.model.predictors != ("x",) or any(
            "x" in names(each) for each in (slope, *corners(self.model.expression))
        ):
            return None
        return float(evaluate(slope, self.parameters)), float(self.at({"x": np.zeros(1)})[0])

    @property
    def is_best_line(self) -> bool:
        return self.line is not None and len(self.solution.free) == 2

    def at(self, columns: Mapping[str, Floats]) -> Floats:
        """The model's values, given a column for each predictor."""
        values = evaluate(self.model.expression, {**self.parameters, **columns})
        return np.asarray(values + np.zeros(next(iter(columns.values())).shape))

    @cached_property
    def fitted(self) -> Floats:
        return self.at(self.columns)

    @property
    def residuals(self) -> Floats:
        return self.y - self.fitted

    # The scatter

    @property
    def df(self) -> int:
        return len(self.job.x) - len(self.solution.estimates)

    @property
    def rss(self) -> float:
        """The sum of squared residuals, each times its weight."""
        return self.solution.rss if self.robust_weights is None else self._robust_rss

    @cached_property
    def _robust_rss(self) -> float:
        assert self.settled
        return float(self.settled.squares.sum())

    @property
    def root_rss(self) -> float:
        return math.sqrt(self.rss)

    @property
    def rmse(self) -> float:
        return math.sqrt(self.rss / self.n)

    @property
    def residual_sd(self) -> float:
        return math.sqrt(ratio(self.rss, self.df))

    @cached_property
    def rounding_rss(self) -> float:
        """A sum of squares below this is rounding error."""
        total_weight = self.n if self.weights is None else float(self.weights.sum())
        return float(np.square(_ROUNDING * max(self.y.max(), -self.y.min()))) * total_weight

    @property
    def exact(self) -> bool:
        """The curve passes through every point, so the scatter can test nothing."""
        return self.rss <= self.rounding_rss

    # The errors

    @property
    def unit_sd(self) -> float:
        """The standard deviation of a reading of weight 1. A known sigma is not rescaled by the scatter."""
        return 1.0 if self.known_sigma else math.sqrt(ratio(self.solution.rss, self.df))

    @property
    def scatter_df(self) -> float:
        """The degrees of freedom of `unit_sd`."""
        return math.inf if self.known_sigma else self.df

    @cached_property
    def multiplier(self) -> float:
        """Symmetric limits lie this many standard errors from an estimate."""
        return t_multiplier(self.level, self.scatter_df)

    @property
    def standard_errors(self) -> dict[str, float]:
        errors = dict.fromkeys(self.problem.model.parameters, math.nan)
        scale, factor = (1.0, self.error_factor) if self._is_deming else (self.unit_sd, self.solution.factor)
        rows = factor.tolist() if isinstance(factor, np.ndarray) else factor
        for name, row in zip(self.solution.free, rows, strict=True):
            errors[name] = scale * math.hypot(*row)
        return errors

    @cached_property
    def unit_factor(self) -> Floats:
        """F in (JᵀWJ)⁻¹ = F·Fᵀ, with a row for each free parameter."""
        return np.array(self.solution.factor) if self.solution.free else np.empty((0, 0))

    @cached_property
    def error_factor(self) -> Floats:
        """Likewise for the estimates' covariance."""
        if self._is_deming:
            of_line = deming_jackknife(self.columns["x"], self.y, self.job.weighting.x_ratio or 1.0)
            # The model's own parameters may be other than the slope and the intercept, or in another order.
            curve = self.model.expression
            slopes = [self.gradient(each, {"x": 0.0}) for each in (derivative(curve, "x"), curve)]
            return solved(np.array(slopes), of_line)
        return self.unit_sd * self.unit_factor

    @property
    def _is_deming(self) -> bool:
        weighting = self.job.weighting
        if not weighting.x_ratio or weighting.robust or weighting.column is not None or weighting.formula is not None:
            return False
        return self.is_best_line and self.df > 0

    def profile(self, rises: Mapping[Node, float]) -> dict[Node, Interval]:
        """Each quantity's limits, given the rise in the RSS that marks them."""
        return profile_limits(self.problem, self.solution, rises, self.job.problem.bounds)

    def gradient(self, quantity: Node, columns: Mapping[str, Value]) -> Floats:
        """By each free parameter, along the last axis."""
        shape = np.broadcast_shapes(*(np.shape(column) for column in columns.values()))
        gradient = np.empty((*shape, len(self.solution.free)))
        with np.errstate(all="ignore"):
            slopes = _gradient_program(quantity, self.solution.free)({**self.parameters, **columns})
        for place, slope in enumerate(slopes):
            gradient[..., place] = slope
        return np.where(np.isnan(gradient), 0.0, gradient)  # See `Program`.


@lru_cache(maxsize=256)
def _gradient_program(quantity: Node, parameters: tuple[str, ...]) -> Program:
    return Program([derivative(quantity, name) for name in parameters])
