"""Where a round's candidates come from: fresh draws, or changes to the best θ so far.

The chance that one draw places every term well falls off as a power of their number. Keeping the terms that already
fit and redrawing the rest turns that product into a sum.
"""

from dataclasses import dataclass

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import names
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search.candidates import Drawing
from lsqsheet.fitting.nonlinear.search.direct.rational import quotient_estimates
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube, Sizes
from lsqsheet.fitting.nonlinear.symmetries import exchanges
from lsqsheet.fitting.qr import identity, solved

Kept = dict[str, Floats]  # For each candidate, a value to use instead of a drawn one, or NaN.

_KEEPS_THE_START = 0.8  # The share of candidates that keep a value that the user gave. It may be a poor one.
_BY_TERM = 0.75  # The share that redraw one whole term. The rest redraw parameters picked at random,
_REDRAWN = 0.6  # each with this chance.
_VERY_BEST = 0.3  # The share of descents that go to the very best candidates, wherever these lie.
_MOVED = 2  # How many parameters a neighbour differs in, on average.
_TOWARDS_ANOTHER = Sizes(0.005, 0.5, negative=0.5)  # How far they move, as a share of the way to another candidate.


@dataclass(frozen=True)
class Proposer:
    """Draws on the points of `projection`, favouring the rows in `interest` and the waves in `frequencies`."""

    projection: Projection
    box: Box | None
    interest: np.ndarray | None
    frequencies: dict[str, Floats]

    def drawn(self, hypercube: LatinHypercube, kept: Kept) -> Floats:
        separation, points = self.projection.separation, self.projection.points
        drawing = Drawing(separation, points, hypercube, self.frequencies, self.interest, kept)
        return brought_inside(drawing.candidates(), self.box, hypercube)

    def first(self, hypercube: LatinHypercube, kept: Kept) -> Floats:
        """Those drawn, and any direct estimates."""
        theta, direct = (
            self.drawn(hypercube, kept),
            quotient_estimates(self.projection.separation, self.projection.points),
        )
        if not len(direct):
            return theta
        return np.vstack([direct.clip(self.box.lower, self.box.upper) if self.box else direct, theta])

    def neighbours(self, theta: Floats, plausible: Floats, hypercube: LatinHypercube) -> Floats:
        """The valleys next door: two parameters exchanged, or a few moved some way towards other plausible values."""
        others = np.nan_to_num(plausible[hypercube.indexes(len(plausible))], posinf=0, neginf=0)
        moving = np.array([hypercube.uniform() < _MOVED / len(theta) for _ in theta]).T
        moved = theta + (others - theta) * moving * hypercube.sizes(_TOWARDS_ANOTHER)[:, None]
        orders = exchanges(self.projection.separation)[: hypercube.count // 4]
        moved = np.vstack([moved, *(theta[list(order)] for order in orders)])
        return moved.clip(self.box.lower, self.box.upper) if self.box else moved


def most_promising(projection: Projection, theta: Floats, count: int, shortlist: int = 0) -> tuple[Floats, Floats]:
    """And their RSS, best first.

    The very best tend to share a valley. Given a `shortlist`, most are those on it that are far from any better one.
    """
    order = dips_first(theta, rss := projection.rss(theta))
    chosen = order[:count]
    if shortlist and theta.shape[1] > 1:
        order = order[:shortlist]
        chosen = order[np.sort(_most_isolated(theta[order], int(count * _VERY_BEST))[:count])]
    return theta[chosen], rss[chosen]


def dips_first(theta: Floats, rss: Floats) -> np.ndarray:
    """As `best_first`. But with one parameter the candidates trace the whole RSS, and only its dips are kept."""
    if theta.shape[1] > 1:
        return best_first(rss)
    along = theta[:, 0].argsort()
    profile = np.concatenate([[np.inf], rss[along], [np.inf]])
    dips = along[(profile[1:-1] < profile[:-2]) & (profile[1:-1] <= profile[2:])]
    return np.asarray(dips[rss[dips].argsort(kind="stable")])


def _most_isolated(theta: Floats, leaders: int) -> np.ndarray:
    """Rows that come best first, in order of their distance from any better one, and led by the first few.

    Distance is measured in ranks, which no choice of units or of logarithms can change.
    """
    ranks = theta.argsort(axis=0).argsort(axis=0).astype(float)
    lengths = np.vecdot(ranks, ranks)
    distances = lengths + (lengths[:, None] - 2 * ranks.dot(ranks.T))
    nearest = np.min(distances, axis=1, where=np.tri(len(theta), k=-1, dtype=bool), initial=np.inf)
    nearest[:leaders] = np.inf
    return np.asarray((-nearest).argsort(kind="stable"))


def best_first(rss: Floats) -> np.ndarray:
    """Without those that are out of the model's domain."""
    return rss.argsort(kind="stable")[: np.count_nonzero(rss < np.inf)]


def keeping_start(start: dict[str, float], hypercube: LatinHypercube) -> Kept:
    return {name: np.where(hypercube.uniform() < _KEEPS_THE_START, start[name], np.nan) for name in sorted(start)}


def keeping_most(projection: Projection, theta: Floats, hypercube: LatinHypercube) -> Kept:
    """All of θ but one term's parameters, most often those of the least useful term; or all but a few at random."""
    separation = projection.separation
    parts = [separation.parts[place] for place in _least_useful_first(projection, theta)]
    part = hypercube.indexes(len(parts), bias=3)
    by_term = hypercube.uniform() < (_BY_TERM if len(parts) > 1 else 0)
    kept = {}
    for name, value in zip(separation.nonlinear, theta, strict=True):
        in_part = np.array([name in names(each) for each in parts])[part]
        kept[name] = np.where(np.where(by_term, in_part, hypercube.uniform() < _REDRAWN), np.nan, value)
    unchanged = ~np.isnan(list(kept.values())).any(axis=0)
    return {name: np.where(unchanged, np.nan, values) for name, values in kept.items()}


def _least_useful_first(projection: Projection, theta: Floats) -> list[int]:
    """The terms that have any θ in them, by how little the RSS would rise without each."""
    separation, trial = projection.separation, projection.trial(theta)
    errors = np.hypot.reduce(solved(trial.bases, identity(projection.count)), axis=1, initial=0)
    worth = np.append(np.abs(trial.linear) / errors, np.inf)
    searched = set(separation.nonlinear)
    return [place for place in worth.argsort().tolist() if searched & set(names(separation.parts[place]))]


def brought_inside(theta: Floats, box: Box | None, hypercube: LatinHypercube) -> Floats:
    """A candidate out of bounds goes anywhere between two bounds, or is mirrored in a single one."""
    if not box:
        return theta
    shares = np.array([hypercube.uniform() for _ in theta.T]).T
    mirrored = 2 * theta.clip(box.lower, box.upper) - theta
    inside = np.where(np.isfinite(box.upper - box.lower), box.lower + shares * (box.upper - box.lower), mirrored)
    return np.where((theta >= box.lower) & (theta <= box.upper), theta, inside)
