"""What sines need that other shapes do not: a spectrum to start from, and a ceiling on their frequency."""

import math
from functools import lru_cache

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Apply, Node, derivative, evaluate, names, operation_of, walk
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.points import Points

_PEAKS = 6  # Enough for three waves, or for one wave's sidebands.
_AT_A_PEAK = 0.65  # The share of candidates whose wave is simply one that the spectrum shows.
_AT_HALF_A_PEAK = 0.14  # A squared or rectified sine repeats twice as often as its angle does.


@lru_cache(maxsize=256)
def angles(separation: Separation) -> dict[Node, float]:
    """Each operand of a periodic function that has a parameter in it, and the function's period."""
    return {
        node.operands[0]: period
        for part in separation.parts
        for node in walk(part)
        if isinstance(node, Apply)
        and (period := operation_of(node).period)
        and not set(separation.nonlinear).isdisjoint(names(node))
    }


def highest_frequency(x: Floats) -> float:
    """In radians per unit of x. On an even grid, every faster wave passes through the same points as a slower one.

    Uneven x can show waves shorter than its usual gap, but only with points enough to rule out a chance fit. With very
    many points, such waves are not worth the finer spectrum that they would take.
    """
    gaps = np.diff(np.unique(x))
    return (
        float(np.pi / max(gaps.min(), np.median(gaps) / min(1 + len(gaps) / 10, 20, 1 + 5000 / len(gaps))))
        if len(gaps)
        else 0.0
    )


def strongest_frequencies(x: Floats, residuals: Floats, highest: float) -> Floats:
    """The highest peaks of the spectrum, strongest first. Uneven x is dropped into the cells of a fine grid."""
    place, span = x - x.min(), np.ptp(x)
    centred = place / span - np.mean(place / span)
    level = residuals - residuals.mean() - centred * (centred @ residuals) / (centred @ centred)
    cells = int(min(round(span * highest / np.pi) * (2 if len(x) < 50_000 else 1), 2**20)) or 1
    length = 1 << (3 * cells).bit_length()
    power = np.abs(np.fft.rfft(np.bincount(np.rint(place * (cells / span)).astype(int), level), length))
    frequencies = np.arange(len(power)) * (2 * np.pi * cells / span / length)
    peaks = 1 + np.flatnonzero((power[1:-1] >= power[:-2]) & (power[1:-1] > power[2:]) & (frequencies[1:-1] < highest))
    found = frequencies[peaks[np.argsort(-power[peaks], kind="stable")[:_PEAKS]]]
    return found if len(found) else np.array([np.pi / span])


def drawn_frequencies(peaks: Floats, hypercube: LatinHypercube) -> Floats:
    """One for each candidate, favouring the strongest peaks.

    A product of two waves shows their sum and their difference, so some are half the sum or difference of two peaks.
    """
    one = peaks[(hypercube.uniform() ** 2 * len(peaks)).astype(np.intp)]
    other = peaks[(hypercube.uniform() ** 3 * len(peaks)).astype(np.intp)]
    mixed = np.abs(one + np.where(hypercube.uniform() < 0.5, other, -other)) / 2
    which = hypercube.uniform()
    halved = (which < _AT_A_PEAK + _AT_HALF_A_PEAK) | (mixed == 0)
    return np.where(which < _AT_A_PEAK, one, np.where(halved, one / 2, mixed))


def too_fast(separation: Separation, points: Points, theta: Floats, highest: dict[str, float]) -> np.ndarray:
    """Which rows of θ hold a wave that the spacing of x cannot show."""
    values = points[:: len(points) // 16 + 1].columns | dict(
        zip(separation.nonlinear, theta.T[:, :, None], strict=True)
    )
    fast = np.zeros(len(theta), dtype=bool)
    for angle, period in angles(separation).items():
        for symbol, limit in highest.items():
            slope = derivative(angle, symbol)
            if not set(separation.nonlinear).isdisjoint(names(slope)):
                fast |= np.median(np.abs(evaluate(slope, values)), axis=1) > limit * period / math.tau * (1 + 1e-9)
    return fast
