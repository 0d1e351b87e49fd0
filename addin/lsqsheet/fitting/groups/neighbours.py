"""The groups' separate fits, whose profile limits are worked out a block of groups at a time.

A short curve's limits take as long in calling numpy as a hundred curves' do in calculating, and whoever reads one
group's nearly always reads the next. The blocks are fixed, so that no digit depends on which group is read first.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

import numpy as np

from lsqsheet.expression import Node, evaluate
from lsqsheet.fitting.inference.profile import Fitted, Interval, limits_of_each
from lsqsheet.fitting.result import Fit

_GROUPS, _POINTS = 128, 2**12  # In a block, at most. That bounds the wait, and keeps its arrays in the cache.


class GroupFit(Fit):
    block: _Block | None = None

    def profile(self, rises: Mapping[Node, float]) -> dict[Node, Interval]:
        found = self.block and self.block.limits(tuple(rises)).get(self)
        return dict(zip(rises, found, strict=True)) if found else super().profile(rises)


class _Block:
    def __init__(self) -> None:
        self.fits: list[Fit] = []
        self._known: dict[tuple[Node, ...], dict[Fit, list[Interval]]] = {}

    def limits(self, quantities: tuple[Node, ...]) -> dict[Fit, list[Interval]]:
        """Of each fit that has them to find."""
        if quantities not in self._known:
            fits = [fit for fit in self.fits if _has_limits(fit, quantities)]
            rises = np.outer([(fit.multiplier * fit.unit_sd) ** 2 for fit in fits], np.ones(len(quantities)))
            each = [Fitted(fit.problem, fit.solution, fit.scales) for fit in fits]
            found = limits_of_each(each, quantities, rises, self.fits[0].job.problem.bounds)
            self._known[quantities] = dict(zip(fits, found, strict=True))
        return self._known[quantities]


def _has_limits(fit: Fit, quantities: tuple[Node, ...]) -> bool:
    values = fit.parameters
    is_finite = math.isfinite(sum((evaluate(each, values) for each in quantities), fit.multiplier * fit.unit_sd))
    return is_finite and (fit.known_sigma or not fit.exact)


def into_blocks(fits: Iterable[GroupFit]) -> None:
    block, points = _Block(), 0
    for fit in fits:
        points += fit.n
        if len(block.fits) == _GROUPS or points > _POINTS:
            block, points = _Block(), fit.n
        block.fits.append(fit)
        fit.block = block
