"""Starting values for every data set in a stack: the search's own candidates, drawn for all of them in one go."""

from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.search.candidates import Drawing
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube, Sizes
from lsqsheet.fitting.nonlinear.search.proposals import brought_inside
from lsqsheet.fitting.nonlinear.stack import StackedProjection
from lsqsheet.fitting.points import Points

_SPACING = 3  # In rank, between the starts that are spread over more valleys.
_FEW = 5  # Candidates, whose median tells the usual size of a θ.


class Candidates(NamedTuple):
    theta: Floats  # (candidates, data sets, θ)
    rss: Floats

    @property
    def usual(self) -> Floats:
        """The size of each θ, for each data set."""
        return np.asarray(np.sort(np.abs(self.theta[:_FEW]), axis=0)[_FEW // 2])

    def most_promising(self, kept: int) -> Floats:
        """Half are the very best, and the rest are spread over the next best: (starts, data sets, θ)."""
        best = (kept + 1) // 2
        ranks = np.r_[:best, best - 1 + _SPACING * np.arange(1, kept - best + 1)]
        return self.theta[self.rss.argsort(axis=0)[ranks], np.arange(self.rss.shape[1])]


class _SameForEachSet(LatinHypercube):
    def __init__(self, one: LatinHypercube, sets: int) -> None:
        super().__init__(one.seed, one.count * sets)
        self.one, self.sets = one, sets

    def uniform(self) -> Floats:
        return self.one.uniform().repeat(self.sets)

    def sizes(self, sizes: Sizes) -> Floats:
        return self.one.sizes(sizes).repeat(self.sets)


class _StackedDrawing(Drawing):
    """Each candidate takes its pair of points from its own data set, so that it suits that set's units."""

    def __init__(self, projection: StackedProjection, hypercube: LatinHypercube) -> None:
        stack, separation, self.sets = projection.stack, projection.separation, projection.sets
        self.stack = stack
        everything = Points({symbol: column.ravel() for symbol, column in stack.columns.items()}, stack.y.ravel())
        super().__init__(separation, everything, _SameForEachSet(hypercube, len(self.sets)), {})
        self.in_longest = Drawing(separation, Points({}, stack.y[:, 0]), hypercube, {})

    def pair(self) -> np.ndarray:
        if self.rows is None:
            self.in_longest.rows = None
            longest, width = self.stack.y.shape
            depths = self.in_longest.pair()[..., None] * self.stack.sizes[self.sets] // longest
            self.rows = (depths * width + self.sets).reshape(len(depths), -1)
        return self.rows


def draw(projection: StackedProjection, box: Box | None, seed: int, drawn: int) -> Candidates:
    count = len(projection.sets)
    drawing = _StackedDrawing(projection, LatinHypercube(seed, drawn))
    theta = drawing.candidates()
    if box:
        theta = brought_inside(theta, box.keeping(np.tile(projection.sets, drawn)), drawing.hypercube)
    theta = theta.reshape(drawn, count, -1)
    return Candidates(theta, projection.rss_of_each(theta))
