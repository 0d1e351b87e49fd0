"""The canonical form of many estimates at once.

Which of several equivalent forms is the canonical one depends on the estimates' signs and order. So one data set with
each pattern of those is asked, and what it does to its θ is done to the others, provided that their curves stay put.
"""

from collections.abc import Sequence

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.stack import StackedProjection
from lsqsheet.fitting.nonlinear.symmetries import canonical_form
from lsqsheet.fitting.points import Points

_SAME_CURVE = 1e-8  # Of the residuals' length.


def patterns_of(*features: Flags | Indexes) -> list[bytes]:
    """Something to group the rows by: the same for those that have the same signs, or the same order."""
    marks = np.hstack(features)
    return list(np.ascontiguousarray(marks, np.uint8).view(f"V{marks.shape[1]}").ravel().tolist())


class Forms:
    """Remembers what each pattern asks for: where each θ comes from, and its sign, which is NaN if that will not do."""

    def __init__(self) -> None:
        self._moves: dict[bytes, tuple[Indexes, Floats]] = {}

    def canonical(
        self, projection: StackedProjection, theta: Floats, box: Box | None, sets: Sequence[Points]
    ) -> Floats:
        """Each θ in its canonical form, or NaN if that was not found."""
        (rss, linear), stack = projection.linear_fits(theta), projection.stack
        patterns = patterns_of(theta < 0, linear < 0, np.abs(theta).argsort(axis=1), linear.argsort(axis=1))
        canonical = theta.copy()
        alike: dict[bytes, list[int]] = {}
        for row in (rss / stack.variation).argsort()[: np.count_nonzero(rss < np.inf)].tolist():
            alike.setdefault(patterns[row], []).append(row)
        for pattern, rows in alike.items():
            if pattern not in self._moves:
                best = rows[0]
                alone, bounds = Projection(projection.separation, sets[best]), box and box.keeping(np.array(best))
                self._moves[pattern] = _move(theta[best], canonical_form(alone, theta[best], bounds))
            sources, signs = self._moves[pattern]
            canonical[rows] = theta[rows][:, sources] * signs
        canonical = canonical.clip(box.lower, box.upper) if box else canonical
        if len(moved := np.flatnonzero((canonical != theta).any(axis=1))):
            before, after = np.sqrt([rss[moved], projection.keeping(moved).rss(canonical[moved])])
            canonical[moved[~(np.abs(after - before) <= _SAME_CURVE * before + stack.exact[moved])]] = np.nan
        return canonical


def _move(theta: Floats, form: Floats) -> tuple[Indexes, Floats]:
    sources = np.abs(np.abs(form[:, None] / theta) - 1).argmin(axis=1)
    signs = np.sign(form / theta[sources])
    return sources, signs if np.array_equal(theta[sources] * signs, form) else np.nan * signs
