"""Fewer points that stand for the data while the search is still rough."""

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.points import Points


def in_order(points: Points) -> Points:
    """Sorted by x, so that the order of the user's rows cannot change the answer."""
    x = next(iter(points.columns.values()))
    if np.count_nonzero(x[1:] > x[:-1]) == len(x) - 1:
        return points
    # Repeated readings are scrambled, as sorting them by y would pass for a pattern in the residuals.
    scrambled = np.ascontiguousarray(points.y).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    weights = () if points.root_weights is None else (points.root_weights,)
    return points[np.lexsort((*weights, scrambled, *reversed(points.columns.values())))]


def spread(points: Points, size: int) -> Points:
    """Rows from all over, unevenly spaced so that they cannot fall into step with a wave or a cycle of replicates."""
    places = np.arange(size)
    return in_order(points[((places + np.sqrt(2) * places**2 % 1) * (len(points) / size)).astype(np.intp)])


def thinned(points: Points, residuals: Floats, size: int, seed: int, smooth: bool) -> tuple[Points, Floats]:
    """About `size` points from sorted ones, closer together where there is more to explain, and their residuals.

    For a `smooth` model each is the mean of a run of rows, which keeps a faint feature that single rows would drown.
    """
    local = np.convolve(residuals if smooth else np.abs(residuals), np.ones(5), "same")
    rows = np.unique(by_interest(local, size, LatinHypercube(seed, size).uniform()))
    if not smooth:
        return points[rows], residuals[rows]
    rows[0] = 0
    weights = points.weighted(points.weighted(np.ones(len(points))))
    totals = np.add.reduceat(weights, rows)

    def means(values: Floats) -> Floats:
        return np.add.reduceat(values * weights, rows) / totals

    averaged = Points(
        {name: means(column) for name, column in points.columns.items()}, means(points.y), np.sqrt(totals)
    )
    return averaged, np.add.reduceat(points.weighted(residuals), rows) / np.sqrt(totals)


def by_interest(residuals: Floats, count: int, jitter: Floats | float = 0.5) -> np.ndarray:
    """Row numbers in order, with repeats: half spread evenly, and half in proportion to the squared residuals."""
    power = np.square(residuals / (np.maximum.reduce(np.abs(residuals)) + 1e-300))
    total = np.add.accumulate(power + (np.add.reduce(power) / len(power) + 1e-12))
    return np.asarray(total[:-1].searchsorted((np.arange(count) + jitter) * (total[-1] / count)))
