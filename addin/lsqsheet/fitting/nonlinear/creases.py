"""Corners that are no breaks: those of ABS(SIN(w*x)), which recur, and of MIN(a*x1, b*x2), which lie in a plane.

The RSS has a crease wherever such a corner passes a point, and the creases run in any direction among the parameters.
They cut a valley into hollows a standard error or so apart, so descents are started from that far around. And a
descent stalls on meeting a crease, though the RSS may still fall along it. So the last steps keep to the nearest
creases: each is the Gauss–Newton step δ, less the least change that makes those corners zero at their points,

    δ − C·Gᵀ·(G·C·Gᵀ)⁻¹·(c + G·δ),    where c are the corners' values, G their gradients, and C is (JᵀJ)⁻¹.
"""

import math
from itertools import combinations

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import derivative, evaluate, names
from lsqsheet.fitting.nonlinear.breaks import movable_corners
from lsqsheet.fitting.nonlinear.convergence import Minimum, converge, minimum_at
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.gaps import pinning
from lsqsheet.fitting.nonlinear.projection import Projection

_HOPS = np.array([-6.0, -3, -1.5, 1.5, 3, 6])  # In standard errors.
_MOST_HOPS, _MOST_SLIDES = 8, 40
_FEW_ROWS = 2000  # With more, the creases are so close that the hollows between them are shallower than the noise.
_STEPS, _TOLERANCE = 20, 1e-6  # Of the descents, which need only tell the hollows apart.
_NEAREST = 4  # So many creases are tried at each step, in every combination.
_SHARES = np.array([1, 0.5, 0.1])[:, None, None]  # Of a step, since a whole one may cross other creases.
_ROUNDING = 1e-14  # Of the RSS.
_NUDGE = 1e-7  # Of a parameter: enough to show in the RSS, and too little to pass the next point.


def deepest_hollow(projection: Projection, minimum: Minimum, limits: Box) -> Minimum:
    p, n = projection.count, len(projection.points)
    for _ in range(_MOST_HOPS if n <= _FEW_ROWS else 0):
        axes = minimum.factor[p:].T * math.sqrt(minimum.rss / n)
        if projection.budget.is_spent or not np.isfinite(axes).all() or not axes.size:
            break
        starts = minimum.estimates[p:] + np.concatenate(_HOPS[:, None, None] * axes[axes.any(axis=1)])
        theta, rss = descend(projection, starts.clip(limits.lower, limits.upper), limits, _STEPS, _TOLERANCE, None)
        if not rss.min(initial=math.inf) < minimum.rss * (1 - 10 * _TOLERANCE):
            break
        deeper = converge(projection, theta[rss.argmin()], limits)
        if not deeper.rss < minimum.rss:
            break
        minimum = deeper
    return minimum


def along_creases(projection: Projection, minimum: Minimum, limits: Box) -> Minimum:
    """From where a descent has stalled. The result is settled if no nudge to what places a corner lowers the RSS."""
    separation, p = projection.separation, projection.count
    for _ in range(_MOST_SLIDES):
        steps = np.concatenate(_SHARES * _slides(projection, minimum))
        moved = (minimum.estimates[p:] + steps).clip(limits.lower, limits.upper)
        rss = projection.rss(moved)
        if projection.budget.is_spent or not rss.min() < minimum.rss * (1 - _ROUNDING):
            break
        minimum = minimum_at(projection, moved[rss.argmin()], minimum.free[p:])

    placing = {name for corner in movable_corners(separation) for name in names(corner)}
    cornered = np.array([name in placing for name in separation.nonlinear])
    theta = minimum.estimates[p:]
    held = converge(projection, theta, pinning(limits, theta, cornered))
    theta, nudges = held.estimates[p:], np.diag(_NUDGE * np.abs(theta))[cornered & minimum.free[p:]]
    nudged = projection.rss(np.vstack([theta, theta + nudges, theta - nudges]))
    if not held.settled or nudged.min() < held.rss * (1 - _ROUNDING):
        return minimum
    return minimum._replace(estimates=held.estimates, rss=held.rss, step=0 * held.step, settled=True)


def _slides(projection: Projection, minimum: Minimum) -> Floats:
    """The free step, and one that keeps to each combination of the nearest creases."""
    separation, points, p = projection.separation, projection.points, projection.count
    values = points.columns | dict(zip(separation.nonlinear, minimum.estimates[p:], strict=True))
    columns = []
    for corner in movable_corners(separation):
        nodes = corner, *(derivative(corner, name) for name in separation.nonlinear)
        columns.append([np.broadcast_to(evaluate(node, values), len(points)) for node in nodes])
    table = np.hstack(columns)
    step, factor = minimum.step[p:], minimum.factor[p:]
    heights, gradients = table[0], table[1:].T
    whitened = gradients @ factor
    distances = np.abs(heights) / np.hypot.reduce(whitened, axis=1, initial=0.0)
    levels, first = np.unique(distances, return_index=True)  # Replicates share a crease.
    nearest = first[np.isfinite(levels) & np.isfinite(whitened[first]).all(axis=1)][:_NEAREST]
    steps = [step]
    for size in range(1, len(step) + 1 if np.isfinite(step).all() else 0):
        for rows in map(list, combinations(nearest, size)):
            steps.append(step - factor @ np.linalg.lstsq(whitened[rows], heights[rows] + gradients[rows] @ step)[0])
    return np.array(steps)
