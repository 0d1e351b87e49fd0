"""What sines need that other shapes do not: a spectrum to start from, and a ceiling on their frequency."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Apply, Node, corners, derivative, evaluate, names, operation_of, walk
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.points import Points

_PEAKS = 6  # Enough for three waves, or for one wave's sidebands.
_MOST_SCANNED = 200
_MOST_CELLS = 2**20
_FINE_GRID_ROWS = 50_000  # Below this, x is dropped into cells half as wide as the fastest wave needs.


class Blend(NamedTuple):
    """The shares of candidates whose frequency is made in each way from one peak of the spectrum, or from two."""

    peak: float
    half: float  # A squared or rectified sine repeats twice as often as its angle does.
    half_sum: float = 0.0  # A product of two waves shows only their sum and their difference,
    half_difference: float = 0.0
    difference: float = 0.0  # and a wave that modulates another shows as the spacing of its sidebands.


ALONE = Blend(0.8, 0.2)
WITH_OTHERS = Blend(0.5, 0.12, 0.2, 0.1, 0.08)
WITHIN_ANOTHER = Blend(0.15, 0.0, 0.0, 0.25, 0.6)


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


@lru_cache(maxsize=256)
def waving(separation: Separation) -> tuple[str, ...]:
    """The predictors in those angles."""
    found = {name: None for angle in angles(separation) for name in names(angle)}
    return tuple(name for name in found if name not in separation.nonlinear)


@lru_cache(maxsize=256)
def count_waves(separation: Separation) -> int:
    """Those that differ only by a constant count as one."""
    return len({frozenset(names(angle)) for angle, _, _, _ in _frequencies(separation)})


@lru_cache(maxsize=256)
def is_rich(separation: Separation) -> bool:
    """Whether the model's spectrum is more than one line: it has several waves, or one that is swept or folded."""
    varies = any(symbol in names(slope) for _, _, symbol, slope in _frequencies(separation))
    cornered = (node for part in separation.parts for corner in corners(part) for node in walk(corner))
    return varies or not angles(separation).keys().isdisjoint(cornered) or count_waves(separation) > 1


@lru_cache(maxsize=256)
def _frequencies(separation: Separation) -> list[tuple[Node, float, str, Node]]:
    """Each angle whose frequency is unknown, with its function's period, a predictor, and its slope along that."""
    return [
        (angle, period, symbol, slope)
        for angle, period in angles(separation).items()
        for symbol in waving(separation)
        if not set(separation.nonlinear).isdisjoint(names(slope := derivative(angle, symbol)))
    ]


def highest_frequency(x: Floats) -> float:
    """In radians per unit of x. On an even grid, every faster wave passes through the same points as a slower one.

    Uneven x can show waves shorter than its usual gap, but only with points enough to rule out a chance fit. With very
    many points, such waves are not worth the finer spectrum that they would take.
    """
    ordered = np.sort(x)
    gaps = np.sort(ordered[1:] - ordered[:-1])
    gaps = gaps[gaps.searchsorted(0.0, "right") :]
    if not (count := len(gaps)):
        return 0.0
    median = float(gaps[count // 2] + gaps[(count - 1) // 2]) / 2
    return math.pi / max(float(gaps[0]), median / min(1 + count / 10, 20, 1 + 5000 / count))


def strongest_frequencies(x: Floats, signal: Floats, highest: float) -> Floats:
    """The highest peaks of the spectrum, strongest first."""
    heights, spacing = _spectrum(x, signal, highest)
    (peaks,) = ((heights[1:-1] >= heights[:-2]) & (heights[1:-1] > heights[2:])).nonzero()
    found = (peaks[(-heights[1:][peaks]).argsort(kind="stable")[:_PEAKS]] + 1) * spacing
    return np.asarray(found if len(found) else [np.pi / np.ptp(x)])


def every_frequency(x: Floats, highest: float) -> Floats:
    """A grid fine enough to meet every valley, if so few will do: a spectrum of a few uneven points can miss a wave."""
    count = round(2 * highest * float(np.ptp(x)) / math.pi)
    return (np.arange(count if count <= _MOST_SCANNED else 0) + 0.5) * (highest / count)


def chance_of_strongest(x: Floats, signal: Floats, highest: float) -> float:
    """That noise would have a peak as high as this signal's highest (Fisher 1929)."""
    n, heights = len(x), _spectrum(x, signal, highest)[0]
    share = min(float(2 * np.square(heights.max()) / (n * signal.dot(signal))), 1.0)
    independent = 1 + highest * float(np.ptp(x)) / math.pi
    return float(independent * (1 - share) ** max(n / 2 - 1, 0))


def _spectrum(x: Floats, signal: Floats, highest: float) -> tuple[Floats, float]:
    """Its heights up to `highest`, and their spacing. Any trend is removed, and x is dropped into a fine grid."""
    place = x - x.min()
    place /= (span := float(place.max()))
    centred = place - place.sum() / len(x)
    level = signal - (signal.sum() / len(x) + centred * (centred.dot(signal) / centred.dot(centred)))
    cells = round(min(span * highest / math.pi, _MOST_CELLS / 2)) * (2 if len(x) < _FINE_GRID_ROWS else 1) or 1
    length = 1 << (3 * cells).bit_length()
    heights = np.abs(np.fft.rfft(np.bincount((place * cells + 0.5).astype(int), level), length))
    spacing = math.tau * cells / span / length
    return heights[: int(min(highest / spacing, length)) + 2], spacing


def drawn_frequencies(peaks: Floats, blend: Blend, hypercube: LatinHypercube) -> Floats:
    """One for each candidate, favouring the strongest peaks."""
    first = hypercube.indexes(len(peaks), bias=2)
    second = (first + 1 + hypercube.indexes(len(peaks) - 1, bias=2)) % len(peaks)
    of_one, of_other = _multiples(blend, hypercube.count)
    order = hypercube.indexes(hypercube.count)
    mixed = np.abs(peaks[first] * of_one[order] + peaks[second] * of_other[order])
    return np.asarray(np.where(mixed > 0, mixed, peaks[0]))


@lru_cache(maxsize=64)
def _multiples(blend: Blend, count: int) -> Floats:
    ways = np.cumsum(blend).searchsorted((np.arange(count) + 0.5) / count)
    return np.asarray(np.array([[1, 0.5, 0.5, 0.5, 1], [0, 0, 0.5, -0.5, -1]]).take(ways, axis=1))


def too_fast(separation: Separation, points: Points, theta: Floats, highest: dict[str, float]) -> np.ndarray:
    """Which rows of θ hold a wave that, at most points, the spacing of x cannot show."""
    values = {symbol: column[:: len(column) // 16 + 1] for symbol, column in points.columns.items()}
    values |= dict(zip(separation.nonlinear, theta.T[:, :, None], strict=True))
    fast = np.zeros(len(theta), dtype=bool)
    for _, period, symbol, slope in _frequencies(separation):
        beyond = np.abs(evaluate(slope, values)) > highest.get(symbol, math.inf) * period / math.tau * (1 + 1e-9)
        fast |= np.add.reduce(beyond, axis=1) > beyond.shape[1] // 2
    return fast
