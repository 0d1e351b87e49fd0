"""Broken lines with made-up data, and their least RSS by an exhaustive search that shares no code with the product."""

from itertools import combinations_with_replacement, pairwise

import numpy as np


def two_breaks(seed):
    """Few or many points, evenly or unevenly spaced, with slight or heavy noise."""
    generator = np.random.default_rng(seed)
    n = generator.choice([15, 25, 40, 60])
    x = np.arange(1.0, n + 1) if seed % 2 else np.sort(generator.uniform(0, n, n))
    first, second = n * generator.uniform(0.2, 0.45), n * generator.uniform(0.55, 0.8)
    bends = generator.choice([-1, 1], 2) * generator.uniform(0.5, 2, 2)
    y = 3 + generator.normal() * x + bends[0] * np.maximum(x - first, 0) + bends[1] * np.maximum(x - second, 0)
    return x, y + generator.normal(0, generator.choice([0.005, 0.02, 0.06]) * n, n)


def least_rss(x, y, breaks):
    """Hudson's: each break is on a point, or where the lines fitted on its two sides meet, if that is in its gap."""
    levels, least = np.unique(x), np.inf
    places = [(left, left) for left in levels[1:-1]] + list(pairwise(levels[1:-1]))
    for chosen in combinations_with_replacement(places, breaks):
        columns = [np.ones_like(x), x, *(np.maximum(x - left, 0) for left, _ in chosen)]
        gaps = [(which, left, right) for which, (left, right) in enumerate(chosen) if left < right]
        design = np.array(columns + [x > left for _, left, _ in gaps]).T
        solution, _, rank, _ = np.linalg.lstsq(design, y)
        if rank == design.shape[1] and all(
            0 <= -step / solution[2 + which] <= right - left
            for (which, left, right), step in zip(gaps, solution[2 + breaks :], strict=True)
        ):
            least = min(least, np.square(y - design @ solution).sum())
    return least
