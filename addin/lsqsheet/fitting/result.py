"""A finished fit, as users hold it: the statistics, with the equation, the notes and predictions."""

from functools import cached_property
from typing import Any

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.inference import prediction
from lsqsheet.fitting.inference.fitted import FittedModel
from lsqsheet.fitting.inference.notes import notes_on
from lsqsheet.fitting.inference.rounding import retypable_equation


class Fit(FittedModel):
    """A statistic that does not exist, such as a standard error with no spare points, is NaN."""

    def __repr__(self) -> str:
        return f"<Fit {self.equation}, n = {self.n}, RSS = {self.rss:.6g}>"

    @cached_property
    def equation(self) -> str:
        """With enough digits that retyping it reproduces the fit."""
        return retypable_equation(self)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return tuple(notes_on(self))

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
        return prediction.predict_limits(self, xs, mean, spell)

    def inverse_limits(
        self, ys: Any, mean: bool = False, spell: prediction.ValueFormat | None = None
    ) -> prediction.Limits:
        """x for each y, with limits that take y as one new reading or as an exact mean."""
        return prediction.inverse_limits(self, ys, mean, spell)
