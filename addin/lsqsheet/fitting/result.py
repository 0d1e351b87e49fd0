"""A finished fit, as users hold it. What does not exist, such as a standard error with no spare points, is NaN."""

import math
from functools import cached_property, partial
from typing import Any

import numpy as np

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.expression import Name, Node, names
from lsqsheet.fitting.arguments import read_quantity
from lsqsheet.fitting.inference import diagnostics, doses, goodness, notes, prediction, terms
from lsqsheet.fitting.inference.distributions import chi_squared_tail
from lsqsheet.fitting.inference.fitted import FittedModel
from lsqsheet.fitting.inference.profile import Interval
from lsqsheet.fitting.inference.rounding import retypable_equation
from lsqsheet.fitting.inference.statistics import Anova, FTest, Term, adjusted, ratio
from lsqsheet.fitting.job import count_of_readings

_DETECTED, _QUANTIFIED = 3.3, 10.0  # Standard deviations from the blank, by ICH Q2.
_CLEAR_LINE = 0.5  # The root of a smaller R² has fewer digits than r can be given.


class Fit(FittedModel):
    def __repr__(self) -> str:
        return f"<Fit {self.equation}, n = {self.n}, RSS = {self.rss:.6g}>"

    @cached_property
    def equation(self) -> str:
        """With enough digits that retyping it reproduces the fit."""
        return retypable_equation(self)

    # Terms and their limits

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return tuple(self._term(name, Name(name)) for name in self.model.parameters)

    @cached_property
    def derived(self) -> tuple[Term, ...]:
        """The preset's own quantities, and then those that were asked for."""
        return tuple(self._term(name, quantity) for name, quantity in self.job.derived.items())

    def derive(self, formula: str) -> Term:
        """A quantity made from the parameters, such as "LN(2)/k", with its standard error and limits."""
        return self._term(*read_quantity(formula, self.model, self.job.derived))

    def _term(self, name: str, quantity: Node) -> Term:
        return terms.term(self, name, quantity, partial(self._limits, quantity))

    def _limits(self, quantity: Node) -> Interval:
        known = self._known_limits
        if quantity not in known:
            used = [name for name in names(quantity) if name in self.solution.estimates]
            if isinstance(quantity, Name):  # Together, the parameters take little longer than one of them.
                parameters = [Name(name) for name in self.model.parameters]
                known.update(zip(parameters, terms.confidence_limits(self, parameters), strict=True))
            elif len(used) == 1 and (found := terms.carried_over(self, quantity, used[0], self._limits(Name(used[0])))):
                known[quantity] = found
            else:
                (known[quantity],) = terms.confidence_limits(self, [quantity])
        return known[quantity]

    @cached_property
    def _known_limits(self) -> dict[Node, Interval]:
        return {}

    @property
    def beyond_doses(self) -> str:
        """For an EC50 outside the doses, all that the data say of it, such as "> 10". Otherwise nothing."""
        return doses.beyond_doses(self)

    def shown_estimate(self, term: Term) -> float | str:
        """The estimate, unless it is such an EC50, which no table may show as a plain number."""
        return doses.beyond_doses(self, term.expression) or term.estimate

    # The fit as a whole

    @cached_property
    def uncentred(self) -> bool:
        """Whether R² measures y from zero, as LINEST does for a model typed as linear with no intercept."""
        return goodness.lacks_constant(self, self.model.separation)

    @cached_property
    def _about_mean(self) -> float:
        return goodness.squares_about_mean(self.y, self.weights)

    @property
    def total_ss(self) -> float:
        return goodness.squares_about_zero(self.y, self.weights) if self.uncentred else self._about_mean

    @property
    def r_squared(self) -> float:
        return 1 - ratio(self.rss, self.total_ss)

    @property
    def centred_r_squared(self) -> float:
        """R² with y measured from its mean, whatever the model: the one to compare models by."""
        return 1 - ratio(self.rss, self._about_mean)

    @property
    def adjusted_r_squared(self) -> float:
        return math.nan if self.scored else adjusted(self.r_squared, self.n - (not self.uncentred), self.df)

    @cached_property
    def r(self) -> float:
        if self.is_best_line and not (self.reweighted or self.problem.bounds) and self.r_squared > _CLEAR_LINE:
            assert self.line
            return math.copysign(math.sqrt(self.r_squared), self.line[0])  # The same, with no pass over the rows.
        return goodness.correlation(self)

    @property
    def chi_squared(self) -> float:
        return self.rss if self.known_sigma else math.nan

    @property
    def reduced_chi_squared(self) -> float:
        return ratio(self.chi_squared, self.df)

    @property
    def chi_squared_p(self) -> float:
        return chi_squared_tail(self.chi_squared, self.df)

    @cached_property
    def anova(self) -> Anova | None:
        return goodness.anova(self, self._about_mean)

    @cached_property
    def lack_of_fit(self) -> FTest | None:
        return goodness.lack_of_fit(self)

    @cached_property
    def aicc(self) -> float:
        return goodness.aicc(self)

    @cached_property
    def vif(self) -> dict[str, float]:
        return diagnostics.variance_inflation(self)

    @property
    def lod(self) -> float:
        """The limit of detection: the x at which the curve is 3.3 standard deviations from the blank (ICH Q2)."""
        return prediction.clear_of_blank(self, _DETECTED)

    @property
    def loq(self) -> float:
        """The limit of quantification, likewise at 10."""
        return prediction.clear_of_blank(self, _QUANTIFIED)

    # Each point

    @cached_property
    def _influence(self) -> diagnostics.Influence:
        return diagnostics.influence(self, np.arange(self.n))

    @property
    def leverage(self) -> Floats:
        return self._influence.leverage

    @property
    def studentized(self) -> Floats:
        """Each residual in standard deviations, with its own point left out of the scatter."""
        return self._influence.studentized

    @property
    def cooks_distance(self) -> Floats:
        return self._influence.cooks_distance

    @property
    def outlier_limit(self) -> float:
        return diagnostics.outlier_limit(self)

    @cached_property
    def outliers(self) -> Indexes:
        """The places of the points that the notes call outliers. They are in the fit like any other."""
        return diagnostics.unusual_points(self)[0]

    @cached_property
    def findings(self) -> tuple[notes.Note, ...]:
        """The notes, for a caller that can name each point by its row."""
        with np.errstate(all="ignore"):
            return tuple(notes.notes_on(self, self._about_mean, self.lack_of_fit))

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(note.worded(lambda index: f"point {index + 1}") for note in self.findings)

    # New values

    def predict(self, xs: Any) -> Floats:
        """y for each x, or for each row of predictors. NaN where the model has no value."""
        return prediction.predict(self, xs)

    def inverse(self, ys: Any) -> Floats:
        """x for each y. NaN where there is none, or no way to choose between several."""
        return prediction.invert(self, ys)

    def extrapolates(self, xs: Any) -> np.ndarray:
        """Which of the new x lie outside the data."""
        return prediction.extrapolates(self, xs)

    def predict_limits(
        self, xs: Any, mean: bool = False, spell: prediction.ValueFormat | None = None
    ) -> prediction.Limits:
        """Predictions, with limits for one new reading or for the mean of many."""
        return prediction.predict_limits(self, xs, math.inf if mean else 1, spell)

    def inverse_limits(
        self, ys: Any, mean: bool = False, spell: prediction.ValueFormat | None = None, readings: int | None = None
    ) -> prediction.Limits:
        """x for each y, with limits that take y as the mean of so many `readings`, or as an exact `mean`."""
        count = math.inf if mean else self.job.readings if readings is None else count_of_readings(readings)
        return prediction.inverse_limits(self, ys, count, spell)
