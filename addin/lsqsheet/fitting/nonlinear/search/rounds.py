"""The search for the deepest valley of the RSS, in rounds.

Each round draws candidates, keeps the most promising, and takes them all downhill together on a small sample of the
data. Later rounds redraw only part of the best θ so far, and look hardest where it fits worst. The search ends once
rounds stop helping: soon if the residuals look like noise, and only after many if they do not.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import names
from lsqsheet.fitting.nonlinear import doubts
from lsqsheet.fitting.nonlinear.convergence import ROUGH
from lsqsheet.fitting.nonlinear.descent import descend
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.nonlinear.search.pool import Pool
from lsqsheet.fitting.nonlinear.search.proposals import (
    Proposer,
    best_first,
    keeping_most,
    keeping_start,
    most_promising,
)


class Move(Enum):
    AFRESH = auto()  # Draw all of θ, in case the best so far is wrong throughout.
    REDRAW = auto()  # Keep most of the best θ, and draw the rest where y has its strongest waves.
    MEND = auto()  # The same, where the residuals have theirs.
    RESCALED = auto()  # Draw afresh, and first fit only the shape of any part that has no multiplier.
    NEIGHBOURS = auto()  # Try the valleys next to the best.


# The moves of the rounds in turn, over and over. Those that help most often come first, as most searches end early.
SCHEDULE = (Move.RESCALED, Move.MEND, Move.REDRAW, Move.NEIGHBOURS, Move.AFRESH)
_MOST_ROUNDS = 60

SAMPLE = 160  # Rows that show a curve's shape. It doubles and trebles in later rounds, for finer features.
_ROWS_PER_PARAMETER = 20
DRAWS_PER_PARAMETER, _MOST_DRAWS = 64, 512  # Scoring a candidate costs a fiftieth of a descent.
_DESCENTS_PER_PARAMETER, _FEWEST_DESCENTS = 4, 6
_DESCENDED_PARAMETERS = 150  # In all of a round's descents together, as many parameters make each one dear.
_SHORTLIST = 6  # Candidates for each descent. A second search considers them all, however poor they look.
_STEPS, _STEPS_PER_PARAMETER, _MOST_STEPS = 30, 5, 70
_SAME_VALLEY = 1e-3  # Two descents whose RSS differ by less than this share have found the same thing.
_STRIDE, _STRIDE_ROUNDS = 0.8, 3  # The RSS fell to this share between the first and the last of so many rounds.
FEW_PARAMETERS = 2  # One large round covers all the values that so few can take.
_SOME_PARAMETERS = 3  # Fresh draws still find the best valley of so many, within a round or two.
_MANY_PARAMETERS = 5  # From here on, chance alone seldom places every term.

# How many rounds in a row must bring nothing.
_STREAKY_PATIENCE = (4, 12)  # The least and the most, while the residuals hint that something is unexplained.
_RICH_SPECTRUM_PATIENCE = 30  # While they prove it, for waves, whose valleys are many and narrow.
_OPPOSED_PATIENCE = 10  # For many terms, of which some are added and some taken away.
_ADRIFT_PATIENCE = 3  # For few parameters that explain little, so that every step or spike in the data is a valley.
_THOROUGH_PATIENCE = 4  # More in a second search.
_BARREN_ROUNDS = 6  # When no candidate is even in the model's domain.


@dataclass(frozen=True)
class Found:
    theta: Floats
    rss: float
    linear: Floats
    residuals: Floats
    pattern: float

    @classmethod
    def at(cls, theta: Floats, pool: Pool) -> "Found":
        rss, multipliers = pool.projection.linear_fit(theta)
        linear = np.array(multipliers)
        residuals = pool.projection.residuals(theta, linear)
        return cls(theta, rss, linear, residuals, doubts.pattern_in(residuals, pool))


class Search:
    """`best` is None until some θ gives the model a value at every point."""

    def __init__(self, pool: Pool, start: dict[str, float], best: Found | None = None) -> None:
        self.pool, self.start, self.best = pool, start, best
        self.q = len(pool.separation.nonlinear)
        self.is_small = self.q <= FEW_PARAMETERS and not pool.has_rich_spectrum
        self.was_cut_short = self.is_thorough = False
        self._depths: list[float] = []  # The least RSS so far, after each round.

    @property
    def turn(self) -> int:
        return len(self._depths)

    @property
    def is_in_full_stride(self) -> bool:
        """Whether the latest rounds were still bringing the RSS well down."""
        return self.turn < _STRIDE_ROUNDS or self._depths[-1] < _STRIDE * self._depths[-_STRIDE_ROUNDS]

    def run(self, thorough: bool) -> None:
        """Until rounds stop helping, or the budget is spent. A `thorough` search starts again from nothing."""
        idle, earlier = 0, self.best
        self.best, self.is_thorough = None if thorough else earlier, thorough
        for _ in range(_MOST_ROUNDS):
            if self.pool.budget.is_spent:
                self.was_cut_short = True
                break
            theta, rss = self._round()
            before = _depth(self.best)
            if len(rss) and rss[0] < before and (found := Found.at(theta[0], self.pool)).rss < before:
                self.best = found
            self._depths.append(min(_depth(self.best), _depth(earlier)))
            idle = 0 if _depth(self.best) < before * (1 - _SAME_VALLEY) else idle + 1
            if idle >= self._patience():
                break
        self.best = min(earlier, self.best, key=_depth)

    def _patience(self) -> int:
        """How many rounds in a row must bring nothing."""
        if self.best is None:
            return _BARREN_ROUNDS
        if self.best.rss <= self.pool.rounding_rss:
            return 0
        if self.is_small:
            return _ADRIFT_PATIENCE if doubts.explains_little(self.best.rss, self.pool) else 1
        if self.pool.has_rich_spectrum and self.best.pattern > doubts.PROOF:
            return _RICH_SPECTRUM_PATIENCE
        waves = bool(self.pool.highest)
        patience = 1 + self.q // _MANY_PARAMETERS + waves
        is_modest = self.q <= _SOME_PARAMETERS and not self.pool.has_rich_spectrum
        if self.best.pattern > (doubts.SIGN if is_modest else doubts.HINT):
            least, most = _STREAKY_PATIENCE
            patience = min(max(least, (2 + waves) * self.q), most)
        elif self.q >= _MANY_PARAMETERS and not waves and self._has_opposed_terms(self.best):
            patience = _OPPOSED_PATIENCE
        return patience + _THOROUGH_PATIENCE * (self.is_thorough and not is_modest)

    def _has_opposed_terms(self, found: Found) -> bool:
        """Overlapping peaks can also be drawn as dips in something higher, which is then a valley of its own."""
        searched, bases = set(self.pool.separation.nonlinear), self.pool.separation.bases
        sizes = [size for size, basis in zip(found.linear, bases, strict=True) if searched.intersection(names(basis))]
        return bool(min(sizes, default=0) < 0 < max(sizes))

    def _round(self) -> tuple[Floats, Floats]:
        """The places reached and their RSS on the pool, best first."""
        pool, best = self.pool, self.best
        move = Move.AFRESH if self.is_small else SCHEDULE[self.turn % len(SCHEDULE)]
        size = max(SAMPLE * min(1 + self.turn // 2, 3), _ROWS_PER_PARAMETER * self.q)
        peaks = pool.peaks_of_residuals(best.theta, best.linear) if best and move is Move.MEND else pool.peaks_of_y
        peaks = pool.peaks_and_between() if self.is_small else peaks
        proposer = pool.proposer(size, self.turn, best.residuals if best else pool.deviations, peaks)
        rival = _depth(best)
        if move is Move.RESCALED and pool.separation.has_offset:
            shape = Projection(pool.separation.rescaled, proposer.projection.points, pool.budget)
            theta = self._descended(shape, self._starts(move, proposer, shape), None)[0]
        else:
            theta = self._starts(move, proposer, proposer.projection)
        if proposer.projection is pool.projection:
            return self._descended(pool.projection, theta, rival)
        theta, rss = self._descended(proposer.projection, theta, math.inf)
        # Each of the sample's best valleys is followed up once.
        leaders = theta[np.diff(rss, prepend=-np.inf) > ROUGH * rss]
        finalists = leaders[best_first(pool.projection.rss(leaders))[: 1 + self.q // 2]] if len(rss) else leaders
        return self._descended(pool.projection, finalists, rival)

    def _starts(self, move: Move, proposer: Proposer, judge: Projection) -> Floats:
        """Where this round's descents begin."""
        q, best = self.q, self.best
        effort = 2 if best or self.turn or self.pool.highest else 1  # The first round settles most fits.
        count = max(min(_DESCENTS_PER_PARAMETER * q, _DESCENDED_PARAMETERS // q), _FEWEST_DESCENTS) * effort
        if best and move is Move.NEIGHBOURS:
            return proposer.neighbours(best.theta, self.pool.plausible, LatinHypercube(self.turn, count))
        draws = _MOST_DRAWS // 2 if self.pool.highest and self.is_small else min(DRAWS_PER_PARAMETER * q, _MOST_DRAWS)
        hypercube = LatinHypercube(self.turn, draws * effort)
        is_fresh = best is None or move in (Move.AFRESH, Move.RESCALED)
        if best is None:
            theta = proposer.first(hypercube, keeping_start(self.start, hypercube))
        else:
            theta = proposer.drawn(
                hypercube, {} if is_fresh else keeping_most(self.pool.projection, best.theta, hypercube)
            )
        return most_promising(judge, theta, count, len(theta) if self.is_thorough and is_fresh else _SHORTLIST * count)[
            0
        ]

    def _descended(self, projection: Projection, theta: Floats, rival: float | None) -> tuple[Floats, Floats]:
        if not len(theta):
            return theta, np.empty(0)
        affordable = max(1, int(self.pool.budget.left / projection.cost_of_trials(len(theta))))
        steps = min(_STEPS + _STEPS_PER_PARAMETER * self.q, _MOST_STEPS, affordable)
        theta, rss = descend(projection, theta, self.pool.box, steps, ROUGH, rival)
        order = best_first(rss := self.pool.without_aliases(theta, self.pool.without_noise(theta, rss)))
        return theta[order], rss[order]


def _depth(found: Found | None) -> float:
    return found.rss if found else math.inf
