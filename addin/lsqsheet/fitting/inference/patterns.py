"""Patterns in the residuals that a sound model with the right weights would not leave."""

import math
from functools import cached_property

import numpy as np

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.fitting.inference.distributions import f_tail, t_tails
from lsqsheet.fitting.inference.fitted import FittedModel

_SAMPLE = 20_000  # Rows enough to see any pattern that matters.
RARE = 0.005  # Each pattern is reported in this share of healthy fits, so that together they stay rare.
_WORTH_MENDING = 0.02  # Of the RSS. With many rows, a bend that explains less can be certain and still not matter.
_HIGHEST_DEGREE = 8
_FEWEST_FOR_SPREAD = 9
_UNEVEN = 2.0  # Weights gain little until the scatter at one end is this many times that at the other.
_CELL_ROUNDING, _VISIBLE = 1e-15, 0.001  # Of a term; and the share of the scatter at which that would show.
_LOST_DIGITS = 1e6  # Terms this much larger than their sum leave a cell nine digits.


class ResidualPatterns:
    """Without the `outliers`, each of which would pass for a bend."""

    def __init__(self, fit: FittedModel, outliers: Indexes) -> None:
        rows = np.arange(0, fit.n, fit.n // _SAMPLE + 1)
        self.fit, points = fit, fit.problem.points[rows[~np.isin(rows, outliers)] if len(outliers) else rows]
        self.fitted = fit.at(points.columns)
        self.along = points.columns.get("x", self.fitted)
        self.root_weights = points.weighted(np.ones(len(points)))
        self.residuals = points.weighted(points.y - self.fitted)
        self.slopes = np.nan_to_num(fit.gradient(fit.model.expression, points.columns).T, posinf=0, neginf=0)
        self.slopes *= self.root_weights
        if len(outliers) and len(self.slopes):  # The others' residuals, as if they had been fitted alone.
            scaled = self.slopes / (np.abs(self.slopes).max(axis=1, keepdims=True) + 1e-300)
            self.residuals -= np.linalg.lstsq(scaled.T, self.residuals)[0] @ scaled

    @cached_property
    def curve(self) -> bool:
        """Whether a low polynomial explains, beyond chance and to an extent that matters, what the model left."""
        residuals, count, span = self.residuals, len(self.slopes), np.ptp(self.along)
        if not 0 < span < math.inf:
            return False
        degree = min(count + 2, _HIGHEST_DEGREE, len(residuals) // 2)
        bends = np.polynomial.chebyshev.chebvander(2 * (self.along - self.along.min()) / span - 1, degree).T
        both = np.vstack([self.slopes, bends * self.root_weights])
        both /= np.abs(both).max(axis=1, keepdims=True) + 1e-300
        coefficients, _, rank, _ = np.linalg.lstsq(both.T, residuals, rcond=1e-10)
        before, after = residuals @ residuals, np.square(residuals - coefficients @ both).sum()
        added, left = int(rank) - count, len(residuals) - int(rank)
        if added < 1 or left < 1 or after > (1 - _WORTH_MENDING) * before:
            return False
        return f_tail((before - after) / added / (after / left + 1e-300), added, left) < RARE

    def growth_of_scatter(self) -> float | None:
        """How many times the scatter of the largest third of y is that of the smallest, if it clearly grows."""
        sizes, count = np.abs(self.residuals[np.argsort(np.abs(self.fitted), kind="stable")]), len(self.residuals)
        if count < _FEWEST_FOR_SPREAD or not np.ptp(self.fitted):
            return None
        # Ranks, so that one wild point is not taken for a trend.
        trend = float(np.corrcoef(_ranks(sizes), np.arange(count))[0, 1])
        t = trend * math.sqrt((count - 2) / max(1 - trend**2, 1e-12))
        growth = float(sizes[-(count // 3) :].mean() / (sizes[: count // 3].mean() + 1e-300))
        return growth if t > 0 and t_tails(t, count - 2) / 2 < 2 * RARE and growth > _UNEVEN else None

    @property
    def cancel(self) -> bool:
        """Whether the equation's terms cancel so far that a cell's rounding would show in the residuals."""
        largest = (np.abs([self.fit.parameters[name] for name in self.fit.solution.free]) @ np.abs(self.slopes)).max()
        visible = _CELL_ROUNDING * largest > _VISIBLE * self.fit.rmse
        return bool(visible and largest > _LOST_DIGITS * np.abs(self.fitted * self.root_weights).max())


def _ranks(values: Floats) -> Indexes:
    ranks = np.empty(len(values), np.intp)
    ranks[values.argsort(kind="stable")] = np.arange(len(values))
    return ranks
