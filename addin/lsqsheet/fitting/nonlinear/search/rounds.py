"""The search for the deepest valley of the RSS, in rounds.

Each round draws candidates, keeps the most promising, and takes them all downhill together on a small sample of the
data. Later rounds redraw only part of the best θ so far, and look hardest where it fits worst. The search ends once
rounds stop helping: soon if the residuals look like noise, and only after many if they do not.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import names
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search import spectrum
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.nonlinear.search.proposals import Proposer, keeping_most, keeping_start
from lsqsheet.fitting.nonlinear.search.rational import quotient_estimates
from lsqsheet.fitting.nonlinear.search.sampling import by_interest, thinned
from lsqsheet.fitting.points import Points


class Move(Enum):
    AFRESH = auto()  # Draw all of θ, in case the best so far is wrong throughout.
    REDRAW = auto()  # Keep most of the best θ, and draw the rest where y has its strongest waves.
    MEND = auto()  # The same, where the residuals have theirs.
    NEIGHBOURS = auto()  # Try the valleys next to the best.


# The moves of the rounds in turn, over and over. Those that help most often come first, as most searches end early.
SCHEDULE = (Move.REDRAW, Move.MEND, Move.NEIGHBOURS, Move.AFRESH)
_MOST_ROUNDS = 40

_SAMPLE = 160  # Rows that show a curve's shape. It doubles and trebles in later rounds, for finer features.
_ROWS_PER_PARAMETER = 20
_WORTH_THINNING = 1.5  # Times the sample's size.
_DRAWS_PER_PARAMETER, _MOST_DRAWS = 64, 512  # Scoring a candidate costs a fiftieth of a descent.
_DESCENTS_PER_PARAMETER, _FEWEST_DESCENTS = 4, 6
_DESCENDED_PARAMETERS = 150  # In all of a round's descents together, as many parameters make each one dear.
_STEPS, _STEPS_PER_PARAMETER, _MOST_STEPS = 30, 5, 70
_ROUGH = 1e-4  # A descent stops when it could gain only this share of the RSS: enough to rank the valleys.
_SAME_VALLEY = 1e-3  # Two descents whose RSS differ by less than this share have found the same thing.
_MANY_PARAMETERS = 5  # From here on, chance alone seldom places every term.

# How many rounds in a row must bring nothing.
_STREAKY_PATIENCE = (4, 12)  # The least and the most, while the residuals show that something is unexplained.
_THOROUGH_PATIENCE = 4  # More in a second search.
_BARREN_ROUNDS = 6  # When no candidate is even in the model's domain.


@dataclass(frozen=True)
class Found:
    theta: Floats
    rss: float
    linear: Floats
    residuals: Floats  # On the pool.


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
        self._single_valley = False  # Known only in one dimension, which a few dozen candidates cover.

    @cached_property
    def plausible(self) -> Floats:
        """Values of θ that show each parameter's usual size."""
        hypercube = LatinHypercube(0, _DRAWS_PER_PARAMETER * 2)
        return Proposer(self.judge, self.box, None, self._peaks_of_y).drawn(hypercube, {})

    def best(self, start: dict[str, float], thorough: bool = False) -> Found | None:
        """None if no candidate gave the model a value at every point."""
        best: Found | None = None
        idle = 0
        for turn in range(_MOST_ROUNDS):
            theta, rss = self._round(turn + _MOST_ROUNDS * thorough, best, start)
            if not len(rss):
                if (idle := idle + 1) > _BARREN_ROUNDS:
                    break
                continue
            improved = best is None or rss[0] < best.rss * (1 - _SAME_VALLEY)
            if best is None or rss[0] < best.rss:
                linear = self.judge.trials(theta[:1]).linear[0]
                best = Found(theta[0], float(rss[0]), linear, self.judge.residuals(theta[0], linear))
            idle = 0 if improved else idle + 1
            if self._single_valley and not (self.highest or thorough):
                break
            if idle >= self._patience(best.residuals) + _THOROUGH_PATIENCE * thorough:
                break
        return best

    def _patience(self, residuals: Floats) -> int:
        """How many rounds in a row must bring nothing."""
        if residuals @ residuals <= self.rounding_rss:
            return 0
        if _is_streaky(residuals):
            least, most = _STREAKY_PATIENCE
            return min(max(least, (3 if self.highest else 2) * self.q), most)
        return 1 + self.q // _MANY_PARAMETERS + bool(self.highest)

    def _round(self, turn: int, best: Found | None, start: dict[str, float]) -> tuple[Floats, Floats]:
        """The places reached and their RSS on the pool, best first."""
        move = SCHEDULE[turn % len(SCHEDULE)]
        sample, interest = self._sample(turn, best)
        projection = self.judge if sample is self.pool else Projection(self.separation, sample)
        peaks = self._peaks_of_residuals(best) if best and move is Move.MEND else self._peaks_of_y
        theta = self._starts(move, turn, Proposer(projection, self.box, interest, peaks), best, start)
        if not len(theta):
            return theta, np.empty(0)
        rival = best.rss if best else math.inf
        steps = min(_STEPS + _STEPS_PER_PARAMETER * self.q, _MOST_STEPS)
        if sample is self.pool:
            return self._ranked(*descend(projection, theta, self.box, steps, _ROUGH, rival))
        return self._on_the_pool(*self._ranked(*descend(projection, theta, self.box, steps, _ROUGH)), rival)

    def _starts(self, move: Move, turn: int, proposer: Proposer, best: Found | None, start: dict[str, float]) -> Floats:
        """Where this round's descents begin."""
        q, effort = self.q, 2 if turn or self.highest else 1  # The first round settles most fits, so it is kept light.
        count = max(min(_DESCENTS_PER_PARAMETER * q, _DESCENDED_PARAMETERS // q), _FEWEST_DESCENTS) * effort
        if best and move is Move.NEIGHBOURS:
            return proposer.neighbours(best.theta, self.plausible, LatinHypercube(turn, count))
        hypercube = LatinHypercube(turn, min(_DRAWS_PER_PARAMETER * q, _MOST_DRAWS) * effort)
        if best is None:
            kept = keeping_start(start, hypercube)
        else:
            kept = {} if q == 1 or move is Move.AFRESH else keeping_most(self.judge, best.theta, hypercube)
        theta = proposer.drawn(hypercube, kept)
        if not turn and len(direct := quotient_estimates(self.separation, proposer.projection.points)):
            theta = np.vstack([direct.clip(self.box.lower, self.box.upper) if self.box else direct, theta])
        rss = proposer.projection.rss(theta)
        return np.asarray(theta[(self._dips(theta[:, 0], rss) if q == 1 else _best_first(rss))[:count]])

    def _dips(self, theta: Floats, rss: Floats) -> np.ndarray:
        """With one parameter the candidates trace the whole RSS. These are its local minima, best first."""
        along = theta.argsort()
        profile = np.concatenate([[np.inf], rss[along], [np.inf]])
        dips = along[(profile[1:-1] < profile[:-2]) & (profile[1:-1] <= profile[2:])]
        self._single_valley = len(dips) == 1
        return dips[rss[dips].argsort()]

    def _on_the_pool(self, theta: Floats, rss: Floats, rival: float) -> tuple[Floats, Floats]:
        """Each of the sample's best valleys is followed up once."""
        if not len(rss):
            return theta, rss
        leaders = np.flatnonzero(np.diff(rss, prepend=-np.inf) > _ROUGH * rss)
        finalists = np.argsort(self.judge.rss(theta[leaders]), kind="stable")[: 1 + self.q // 2]
        return self._ranked(*descend(self.judge, theta[leaders[finalists]], self.box, _STEPS, _ROUGH, rival))

    def _ranked(self, theta: Floats, rss: Floats) -> tuple[Floats, Floats]:
        if self.highest:
            fast = spectrum.too_fast(self.separation, self.pool, theta, self.highest)
            if not (self.box and fast.all()):  # Bounds can ask for an alias.
                rss = np.where(fast, np.inf, rss)
        order = _best_first(rss)
        return theta[order], rss[order]

    def _sample(self, turn: int, best: Found | None) -> tuple[Points, np.ndarray | None]:
        """Rows spread over x but denser where there is most to explain, and among them the rows to draw pairs from."""
        size = max(_SAMPLE * min(1 + turn % _MOST_ROUNDS // 2, 3), _ROWS_PER_PARAMETER * self.q)
        sample, residuals = self.pool, best.residuals if best else self.pool.deviations()
        if len(sample) > _WORTH_THINNING * size:
            sample, residuals = thinned(self.pool, residuals, size, turn, self.smooth)
        return sample, by_interest(residuals, 4 * len(sample))

    @cached_property
    def _peaks_of_y(self) -> dict[str, Floats]:
        return self._peaks(self.everything.y)

    def _peaks_of_residuals(self, best: Found) -> dict[str, Floats]:
        if not self.highest:
            return {}
        return self._peaks(Projection(self.separation, self.everything).residuals(best.theta, best.linear))

    def _peaks(self, signal: Floats) -> dict[str, Floats]:
        return {
            symbol: spectrum.strongest_frequencies(self.everything.columns[symbol], np.nan_to_num(signal), highest)
            for symbol, highest in self.highest.items()
            if highest
        }


def _is_streaky(residuals: Floats) -> bool:
    """Whether neighbours are more alike than chance usually makes them: its correlation is about 1/√n."""
    return bool(residuals[1:] @ residuals[:-1] > residuals @ residuals / math.sqrt(len(residuals)))


def _best_first(rss: Floats) -> np.ndarray:
    """Without those that are out of the model's domain."""
    return rss.argsort(kind="stable")[: np.count_nonzero(rss < np.inf)]


def _norm(values: Floats) -> float:
    return math.sqrt(np.einsum("i,i", values, values))  # Not BLAS, whose threads cost more than they save.
