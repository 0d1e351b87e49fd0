"""The rows that a search works on, and what is known of them before it starts."""

import math
from functools import cached_property

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search import spectrum
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.nonlinear.search.proposals import Proposer
from lsqsheet.fitting.nonlinear.search.sampling import by_interest, thinned
from lsqsheet.fitting.points import BLOCK, Points
from lsqsheet.fitting.qr import identity

_WORTH_THINNING = 1.5  # Times a sample's size.
_PLAUSIBLE = 128  # Candidates enough to show each parameter's usual size.
_FAR = 1e3  # Times its usual size.
_MATTERS = 1e-4  # Of the length of y. If doubling a θ moves the curve this far, a nudge shows in the last five digits.
_NUDGE, _ROUGHNESS = 1e-7, 1e-5  # Near a true minimum, a nudge of this share of θ changes the RSS by far less.
_SPARE_POINTS = 12  # With fewer residuals than this, even a large pattern can pass for noise.
_EXACT = 1e-24  # An RSS below this share of y's own sum of squares is rounding error.


class Pool:
    """`projection` is on the data in order of x, or on a fair part of them. A spectrum needs `everything`."""

    def __init__(self, projection: Projection, everything: Points, box: Box | None) -> None:
        self.projection, self.everything, self.box = projection, everything, box
        self.separation, self.points, self.budget = projection.separation, projection.points, projection.budget
        symbols = spectrum.waving(self.separation)
        tops = {symbol: spectrum.highest_frequency(everything.columns[symbol]) for symbol in symbols}
        self.highest = {symbol: top for symbol, top in tops.items() if top}  # For each x that has a wave in it.
        self.has_rich_spectrum = bool(self.highest) and spectrum.is_rich(self.separation)
        self.is_smooth = not self.highest and len(self.points.columns) == 1  # So neighbouring rows can be averaged.
        parameters = len(self.separation.linear) + len(self.separation.nonlinear)
        self.has_points_to_spare = len(self.points) - parameters >= _SPARE_POINTS
        y = everything.weighted(everything.y)
        # On long data BLAS starts threads, which cost more than they save.
        self.size = math.sqrt(y.dot(y) if len(y) <= BLOCK else np.einsum("i,i", y, y))
        self.rounding_rss = _EXACT * self.size * self.size
        self.deviations = self.points.deviations()
        self.variation = float(self.deviations.dot(self.deviations))

    @cached_property
    def peaks_of_y(self) -> dict[str, Floats]:
        return self._peaks(self.everything.y)

    @cached_property
    def plausible(self) -> Floats:
        """Rows of θ, drawn with no regard to how well they fit."""
        return Proposer(self.projection, self.box, None, self.peaks_of_y).drawn(LatinHypercube(0, _PLAUSIBLE), {})

    @cached_property
    def usual(self) -> Floats:
        """The size of each θ."""
        return np.asarray(
            np.sort(np.where(np.isfinite(self.plausible), np.abs(self.plausible), 0), axis=0)[_PLAUSIBLE // 2]
        )

    def proposer(self, size: int, seed: int, residuals: Floats, peaks: dict[str, Floats]) -> Proposer:
        """On a sample of about `size` rows, spread over x but denser where there is most to explain."""
        projection = self.projection
        if len(self.points) > _WORTH_THINNING * size:
            sample, residuals = thinned(self.points, residuals, size, seed, self.is_smooth)
            projection = Projection(self.separation, sample, self.budget)
        return Proposer(projection, self.box, by_interest(residuals, 4 * len(residuals)), peaks)

    def peaks_and_between(self) -> dict[str, Floats]:
        return {
            symbol: np.append(peaks, spectrum.every_frequency(self.everything.columns[symbol], self.highest[symbol]))
            for symbol, peaks in self.peaks_of_y.items()
        }

    def peaks_of_residuals(self, theta: Floats, linear: Floats) -> dict[str, Floats]:
        if not self.highest:
            return {}
        return self._peaks(Projection(self.separation, self.everything).residuals(theta, linear))

    def without_aliases(self, theta: Floats, rss: Floats) -> Floats:
        """The RSS, but infinite for each row of θ with a wave that the spacing of x cannot show."""
        if not self.highest:
            return rss
        fast = spectrum.too_fast(self.separation, self.points, theta, self.highest)
        return rss if self.box and fast.all() else np.where(fast, np.inf, rss)  # Bounds can ask for an alias.

    def without_noise(self, theta: Floats, rss: Floats) -> Floats:
        """The RSS, but infinite where a θ has run so far that the formula cancels and fits its own rounding errors."""
        far = np.abs(theta) > _FAR * self.usual
        (rows,) = (far.any(axis=1) & (rss < np.inf)).nonzero()
        if not len(rows):
            return rss
        # Each row as it is, with all its far θ nudged, and with each alone.
        nudges = _NUDGE * np.vstack([np.zeros(far.shape[1]), np.ones(far.shape[1]), identity(far.shape[1])])
        nudged = theta[rows] * (1 + nudges[:, None] * far[rows])
        here, beside, *singly = self.projection.rss(np.concatenate(nudged)).reshape(len(nudged), -1)
        rss = rss.copy()
        rss[rows[np.abs(beside - here) > _ROUGHNESS * here + np.square(_NUDGE * self.size)]] = np.inf
        for place, alone in enumerate(singly):
            if len(unmoved := rows[(alone == here) & far[rows, place]]):
                rss[unmoved[self._is_rounded_away(theta[unmoved], place)]] = np.inf
        return rss

    def _is_rounded_away(self, theta: Floats, place: int) -> np.ndarray:
        """Whether a nudge to a θ that matters changes not one digit, as in (1 + x/c)^g once c is 1E+15."""
        nudged = theta.copy()
        nudged[:, place] *= 1 + _NUDGE
        here = self.projection.trials(theta)
        matters = np.hypot.reduce(here.jacobian[..., place], axis=1) * np.abs(theta[:, place]) > _MATTERS * self.size
        if matters.any():
            matters &= (here.linear == self.projection.trials(nudged).linear).all(axis=1)
        return np.asarray(matters)

    def _peaks(self, signal: Floats) -> dict[str, Floats]:
        columns = self.everything.columns
        return {
            symbol: spectrum.strongest_frequencies(columns[symbol], signal, top) for symbol, top in self.highest.items()
        }
