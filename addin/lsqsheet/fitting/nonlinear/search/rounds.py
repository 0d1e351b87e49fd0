"""The search for the deepest valley of the RSS, in rounds.

Each round draws candidates, keeps the most promising, and takes them all downhill together on a small sample of the
data. Later rounds redraw only part of the best θ so far, and look hardest where it fits worst. The search ends once
rounds stop helping: soon if the residuals look like noise, and only after many if they do not.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import names
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search import spectrum
from lsqsheet.fitting.nonlinear.search.candidates import Drawing
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.nonlinear.search.rational import quotient_estimates
from lsqsheet.fitting.nonlinear.search.sampling import by_interest, thinned
from lsqsheet.fitting.nonlinear.symmetries import exchanges
from lsqsheet.fitting.points import Points

_SAMPLE = 160
_MOST_ROUNDS = 40


@dataclass(frozen=True)
class Found:
    theta: Floats
    rss: float


class Search:
    """`judge` works on the pool: the data in order of x, or a fair part of it. A spectrum needs `everything`."""

    def __init__(self, judge: Projection, everything: Points, box: Box | None) -> None:
        separation, pool = judge.separation, judge.points
        self.judge, self.separation, self.pool, self.everything, self.box = judge, separation, pool, everything, box
        self.q = len(separation.nonlinear)
        self.highest = {
            symbol: spectrum.highest_frequency(column)
            for symbol, column in everything.columns.items()
            if any(symbol in names(angle) for angle in spectrum.angles(separation))
        }
        self.smooth = not self.highest and len(pool.columns) == 1
        self.size = _norm(everything.weighted(everything.y))  # Of all y.
        self.rounding_rss = 1e-24 * self.size * self.size
        self._residual_peaks: tuple[Floats | None, dict[str, Floats]] = None, {}  # And of which fit.
        self.single_valley = False  # Known only in one dimension, which a few dozen candidates cover.
        self.tried: Floats = np.empty((0, self.q))  # The first round's candidates.

    def best(self, start: dict[str, float], thorough: bool = False) -> Found | None:
        """None if no candidate gave the model a value at every point."""
        best: Found | None = None
        linear: Floats | None = None
        residuals: Floats | None = None
        idle = agreeing = 0
        for turn in range(_MOST_ROUNDS):
            theta, rss = self._round(turn + _MOST_ROUNDS * thorough, best, linear, residuals, start)
            if not len(rss):
                if (idle := idle + 1) > 6:
                    break
                continue
            improved = best is None or rss[0] < best.rss * (1 - 1e-3)
            if best is None or rss[0] < best.rss:
                best = Found(theta[0], float(rss[0]))
            idle, agreeing = (0, 0) if improved else (idle + 1, agreeing)
            if self.single_valley and not (self.highest or thorough):
                break
            agreeing += int(np.count_nonzero(rss < best.rss * (1 + 1e-3)))
            if improved or residuals is None:
                linear = self.judge.trials(best.theta[None]).linear[0]
                residuals = self.judge.residuals(best.theta, linear)
            if idle >= self._patience(residuals, agreeing) + 4 * thorough:
                break
        return best

    def _patience(self, residuals: Floats, agreeing: int) -> int:
        """How many rounds in a row must bring nothing."""
        square = residuals @ residuals
        if square <= self.rounding_rss:
            return 0
        if residuals[1:] @ residuals[:-1] > square / math.sqrt(len(residuals)):
            return min(max(4, (3 if self.highest else 2) * self.q), 12)
        return 1 + self.q // 5 + (agreeing < 3) + 2 * bool(self.highest)

    def _round(
        self, turn: int, best: Found | None, linear: Floats | None, residuals: Floats | None, start: dict[str, float]
    ) -> tuple[Floats, Floats]:
        """The places reached and their RSS on the pool, best first."""
        sample, interest = self._sample(turn, residuals)
        projection = self.judge if sample is self.pool else Projection(self.separation, sample)
        effort = 2 if turn or self.highest else 1
        count = max(min(4 * self.q, 150 // self.q), 6) * effort  # Many parameters make each descent dear.
        if best and turn % 5 == 2:
            theta = self._neighbours(best.theta, LatinHypercube(turn, count))
        else:
            hypercube = LatinHypercube(turn, min(64 * self.q, 512) * effort)
            kept = self._kept(hypercube, best, start)
            drawing = Drawing(self.separation, sample, hypercube, self._frequencies(turn, best, linear), interest, kept)
            theta = drawing.by_units_alone() if turn % 5 == 4 else drawing.candidates()
            if not turn and self.q > 1:
                theta = np.vstack([quotient_estimates(self.separation, sample), theta])[: hypercube.count]
            theta = _brought_inside(theta, self.box, hypercube) if self.box else theta
            self.tried = self.tried if len(self.tried) else theta
            rss = projection.rss(theta)
            chosen = self._most_promising(theta, rss, count)
            theta = theta[chosen]
            if not len(theta) or (self.single_valley and sample is self.everything and not (turn or self.highest)):
                return theta, rss[chosen]
            if self.q > 4:
                theta[0] = self._term_by_term(theta[0], projection, interest, drawing.frequencies, turn)
        rival = best.rss if best and sample is self.pool else math.inf
        theta, rss = self._ranked(*descend(projection, theta, self.box, min(30 + 5 * self.q, 70), 1e-4, rival))
        if sample is self.pool or not len(rss):
            return theta, rss
        # Each valley is followed up once on the pool, and stands for every trial that ended in it.
        leaders = np.flatnonzero(np.diff(rss, prepend=-np.inf) > 1e-4 * rss)
        members = np.diff(leaders, append=len(rss))
        finalists = np.argsort(self.judge.rss(theta[leaders]), kind="stable")[: 1 + self.q // 2]
        theta, rss = descend(self.judge, theta[leaders[finalists]], self.box, 40, 1e-4, best.rss if best else math.inf)
        return self._ranked(theta.repeat(members[finalists], axis=0), rss.repeat(members[finalists]))

    def _term_by_term(
        self,
        theta: Floats,
        projection: Projection,
        interest: np.ndarray | None,
        frequencies: dict[str, Floats],
        turn: int,
    ) -> Floats:
        """Redraw each term in turn, keeping the best. No single draw places a dozen peaks, but this does."""
        nonlinear = self.separation.nonlinear
        parts = [part for part in self.separation.parts if set(nonlinear) & set(names(part))]
        for step, part in enumerate(parts * (1 if turn else 3)):
            hypercube = LatinHypercube(100 + turn + step, 48)
            kept = {
                name: np.full(48, value)
                for name, value in zip(nonlinear, theta, strict=True)
                if name not in names(part)
            }
            drawn = Drawing(self.separation, projection.points, hypercube, frequencies, interest, kept).candidates()
            options = np.vstack([theta, _brought_inside(drawn, self.box, hypercube) if self.box else drawn])
            theta = options[projection.rss(options).argmin()]
        return theta

    def _most_promising(self, theta: Floats, rss: Floats, count: int) -> np.ndarray:
        if self.q > 1:  # Half are the very best. The rest are spread over the better part, and so over more valleys.
            order = _best_first(rss)
            return np.concatenate([order[: count // 2], order[count // 2 : 4 * count : 7]])
        along = theta[:, 0].argsort()
        profile = np.concatenate([[np.inf], rss[along], [np.inf]])
        dips = along[(profile[1:-1] < profile[:-2]) & (profile[1:-1] <= profile[2:])]
        self.single_valley = len(dips) == 1
        return dips[rss[dips].argsort()[:count]]

    def _ranked(self, theta: Floats, rss: Floats) -> tuple[Floats, Floats]:
        if self.highest:
            fast = spectrum.too_fast(self.separation, self.pool, theta, self.highest)
            if not (self.box and fast.all()):  # Bounds can ask for an alias.
                rss = np.where(fast, np.inf, rss)
        order = _best_first(rss)
        return theta[order], rss[order]

    def _neighbours(self, theta: Floats, hypercube: LatinHypercube) -> Floats:
        """The valleys next door: two parameters exchanged, or a few moved some way towards other plausible values."""
        q, count = self.q, hypercube.count
        others = np.nan_to_num(self.tried[(hypercube.uniform() * len(self.tried)).astype(int)], posinf=0, neginf=0)
        moving = np.array([hypercube.uniform() < 2 / q for _ in range(q)]).T
        moved = theta + (others - theta) * moving * hypercube.sizes(0.005, 0.5, 0.5)[:, None]
        moved = np.vstack([moved, *(theta[list(order)] for order in exchanges(self.separation)[: count // 4])])
        return moved.clip(self.box.lower, self.box.upper) if self.box else moved

    def _sample(self, turn: int, residuals: Floats | None) -> tuple[Points, np.ndarray | None]:
        """Rows spread over x but denser where there is most to explain, and among them the rows to draw pairs from."""
        n, size = len(self.pool), max(_SAMPLE * (1 + min(turn % _MOST_ROUNDS // 2, 2)), 20 * self.q)
        if residuals is None and n <= 1.5 * size and self.q == 1:
            return self.pool, None
        if residuals is None:
            residuals = self.pool.deviations()
        sample = self.pool
        if n > 1.5 * size:
            sample, residuals = thinned(self.pool, residuals, size, turn, self.smooth)
        return sample, by_interest(residuals, 4 * len(sample))

    def _kept(self, hypercube: LatinHypercube, best: Found | None, start: dict[str, float]) -> dict[str, Floats]:
        """Most candidates keep the best θ but for one term's parameters, or but for a few picked at random."""
        nonlinear = self.separation.nonlinear
        if best is None:
            return {
                name: np.where(hypercube.uniform() < 0.8, start[name], np.nan) for name in nonlinear if name in start
            }
        if self.q == 1 or (hypercube.seed % 5 == 3 and self.q < 8):
            return {}
        parts = [self.separation.parts[place] for place in self._least_useful_first(best.theta)]
        part = (hypercube.uniform() ** 3 * len(parts)).astype(int)
        by_term = hypercube.uniform() < (0.75 if len(parts) > 1 else 0)
        kept = {}
        for name, value in zip(nonlinear, best.theta, strict=True):
            in_part = np.array([name in names(each) for each in parts])[part]
            kept[name] = np.where(np.where(by_term, in_part, hypercube.uniform() < 0.6), np.nan, value)
        unchanged = ~np.isnan(list(kept.values())).any(axis=0)
        return {name: np.where(unchanged, np.nan, values) for name, values in kept.items()}

    def _least_useful_first(self, theta: Floats) -> list[int]:
        """The terms that have any θ in them, by how little the RSS would rise without each."""
        trial, searched = self.judge.trials(theta[None]), set(self.separation.nonlinear)
        worth = np.append(
            np.abs(trial.linear[0]) / np.hypot.reduce(np.linalg.inv(trial.bases[0]), axis=1, initial=0), np.inf
        )
        return [place for place in worth.argsort().tolist() if searched & set(names(self.separation.parts[place]))]

    def _frequencies(self, turn: int, best: Found | None, linear: Floats | None) -> dict[str, Floats]:
        """The peaks of y's spectrum, or in every other round those of the residuals'."""
        if not self.highest:
            return {}
        if best and linear is not None and turn % 2:
            if self._residual_peaks[0] is not linear:
                residuals = Projection(self.separation, self.everything).residuals(best.theta, linear)
                self._residual_peaks = linear, self._peaks(residuals)
            return self._residual_peaks[1]
        return self._peaks_of_y

    @cached_property
    def _peaks_of_y(self) -> dict[str, Floats]:
        return self._peaks(self.everything.y)

    def _peaks(self, signal: Floats) -> dict[str, Floats]:
        return {
            symbol: spectrum.strongest_frequencies(self.everything.columns[symbol], np.nan_to_num(signal), highest)
            for symbol, highest in self.highest.items()
            if highest
        }


def _best_first(rss: Floats) -> np.ndarray:
    """Without those that are out of the model's domain."""
    return rss.argsort(kind="stable")[: np.count_nonzero(rss < np.inf)]


def _norm(values: Floats) -> float:
    return math.sqrt(np.einsum("i,i", values, values))  # Not BLAS, whose threads cost more than they save.


def _brought_inside(theta: Floats, box: Box, hypercube: LatinHypercube) -> Floats:
    """A candidate out of bounds goes anywhere between two bounds, or is mirrored in a single one."""
    shares = np.array([hypercube.uniform() for _ in box.lower]).T
    mirrored = 2 * theta.clip(box.lower, box.upper) - theta
    inside = np.where(np.isfinite(box.upper - box.lower), box.lower + shares * (box.upper - box.lower), mirrored)
    return np.where((theta >= box.lower) & (theta <= box.upper), theta, inside)
