"""The x at which a curve reaches each of many y values, and any at which it goes to infinity.

The curve is traced once and cut at its turning points into pieces that only rise or only fall, so that each y is
looked up rather than searched for. One root within the data wins. With none there, the curve is followed outwards from
each end for as long as it keeps its direction, and a root on just one side wins. Otherwise there is no answer.
"""

from itertools import pairwise

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Apply, Node, evaluate, names, walk
from lsqsheet.fitting.inference.fitted import FittedModel
from lsqsheet.fitting.weighting.errors_in_x import Tangents
from lsqsheet.fitting.weighting.iteration import FittedCurve

_WITHIN = 4000  # Steps of the trace across the data.
_OUTWARD = np.r_[np.geomspace(1e-9, 1e3, 1200), np.geomspace(2e3, 1e30, 200)]  # Beyond them, in spans of the data.
_TOWARD_ZERO = np.geomspace(1, 1e-30, 300)  # Of either end. Logarithms and powers change fastest there.
_HALVINGS = 40  # These narrow a step of the trace to a turning point.
_LEVEL = 1e-14  # Of y: a smaller change between two steps is rounding.
_ASYMPTOTE = 1e-12  # Of y. A curve that rises by less than this on the way to a root only rounds to it.
_SAME_ROOT = 1e-12  # Of x.
_NEWTON_STEPS = 80  # Enough to halve a bracket to its last digit, should every step fail.
_LAST_DIGIT = 4e-16  # Of any float.
_POLE_STEPS, _POLE_ROUNDS = 1000, 4  # Each round searches the step in which the last saw a change of sign.
_SOARING = 100  # Beside a true pole the curve is this many times the largest y.


def find_roots(expression: Node, parameters: dict[str, float], known: Floats, wanted: Floats) -> Floats:
    curve, least, greatest = FittedCurve(expression, parameters).tangents, known.min(), known.max()
    away = (greatest - least or abs(least) or 1.0) * _OUTWARD
    near_zero = [least * _TOWARD_ZERO, greatest * _TOWARD_ZERO, [0.0]]
    within = [np.linspace(least, greatest, _WITHIN + 1), known[:: len(known) // _WITHIN + 1]]
    x = np.unique(np.concatenate([least - away, greatest + away, *within, *near_zero]))
    x, y = _with_turning_points(curve, x)
    first, last = np.searchsorted(x, [least, greatest])

    roots, count = _roots_on(curve, _monotonic(x[first : last + 1], y[first : last + 1]), wanted)
    beyond = np.flatnonzero(count == 0)
    # Each outward piece starts one step inside the data, which sets its direction.
    ends = [_monotonic(x[first + 1 :: -1], y[first + 1 :: -1])[:1], _monotonic(x[last - 1 :], y[last - 1 :])[:1]]
    roots[beyond], count[beyond] = _roots_on(curve, ends[0] + ends[1], wanted[beyond])
    rise = np.abs(curve(roots)[1]) * (np.abs(roots - least) + greatest - least)
    return np.where((count == 1) & ((rise > _ASYMPTOTE * np.abs(wanted)) | (roots == 0)), roots, np.nan)


def pole(fit: FittedModel) -> float | None:
    """Where a divisor passes through zero within the data, unless its numerator does too, as in SIN(x)/x."""
    if fit.model.predictors != ("x",):
        return None
    for node in walk(fit.model.expression):
        if isinstance(node, Apply) and node.operation == "/" and "x" in names(node.operands[1]):
            x = np.array([fit.x.min(), fit.x.max()])
            for _ in range(_POLE_ROUNDS):
                x = np.linspace(x[0], x[1], _POLE_STEPS + 1)
                signs = np.sign(evaluate(node.operands[1], fit.parameters | {"x": x}))
                crossings = np.flatnonzero(signs[:-1] * signs[1:] < 0)
                if not len(crossings):
                    break
                x = x[crossings[0] :][:2]
            if len(x) == 2 and np.abs(fit.at({"x": x})).max() > _SOARING * np.abs(fit.y).max():
                return float(x[0])
    return None


def _with_turning_points(curve: Tangents, x: Floats) -> tuple[Floats, Floats]:
    signs = np.sign(curve(x)[1])
    turns = np.flatnonzero(signs[:-1] * signs[1:] < 0)
    left, right = x[turns], x[turns + 1]
    for _ in range(_HALVINGS if len(turns) else 0):
        middle = (left + right) / 2
        before = np.sign(curve(middle)[1]) == signs[turns]
        left, right = np.where(before, middle, left), np.where(before, right, middle)
    x = np.union1d(x, left)
    return x, curve(x)[0]


def _monotonic(x: Floats, y: Floats) -> list[tuple[Floats, Floats]]:
    """Runs of the trace that keep one direction and stay finite. A step lost in rounding continues its run."""
    change = np.diff(y)
    direction = np.where(np.isfinite(change), np.sign(change) * (np.abs(change) > _LEVEL * np.abs(y[1:])), 2)
    moving = np.flatnonzero(direction)
    turns = moving[1:][np.diff(direction[moving]) != 0]
    runs = [slice(start, stop + 1) for start, stop in pairwise([0, *turns, len(change)])]
    return [(x[run], y[run]) for run in runs if np.isfinite(y[run]).all() and y[run][0] != y[run][-1]]


def _roots_on(curve: Tangents, pieces: list[tuple[Floats, Floats]], wanted: Floats) -> tuple[Floats, np.ndarray]:
    """A root for each y, and how many different ones were met. Two are as bad as more, so counting stops there."""
    roots, count = np.full(len(wanted), np.nan), np.zeros(len(wanted), dtype=int)
    for x, y in pieces:
        if y[0] > y[-1]:
            x, y = x[::-1], y[::-1]
        (rows,) = np.nonzero((wanted >= y[0]) & (wanted <= y[-1]) & (count < 2))
        if len(rows):
            after = np.searchsorted(y, wanted[rows]).clip(1, len(y) - 1)
            found = _newton(curve, x[after - 1], x[after], y[after - 1], y[after], wanted[rows])
            new = ~np.isnan(found) & ~np.isclose(found, roots[rows], rtol=_SAME_ROOT, atol=0)
            roots[rows[new]] = found[new]
            count[rows[new]] += 1
    return roots, count


def _newton(curve: Tangents, below: Floats, above: Floats, low: Floats, high: Floats, wanted: Floats) -> Floats:
    """Newton's method, kept within each bracket. NaN where the bracket holds a jump or a plateau, not a root."""
    x = below + (above - below) * np.nan_to_num((wanted - low) / (high - low))
    roots, rows = np.full(len(x), np.nan), np.arange(len(x))
    rounding = _LAST_DIGIT * np.abs(wanted)
    reach = np.minimum(high - wanted, wanted - low) * 1e-3 + 1e3 * rounding
    for steps_left in reversed(range(_NEWTON_STEPS)):
        values, slopes = curve(x)
        miss = values - wanted
        below, above = np.where(miss < 0, x, below), np.where(miss < 0, above, x)
        better = x - miss / slopes
        settled = (np.abs(miss) <= rounding) | (np.abs(better - x) <= _LAST_DIGIT * np.abs(x)) | (not steps_left)
        real = settled & (np.abs(miss) <= reach + 1e-15 * np.fmin(np.abs(x * slopes), 1e3 * np.abs(wanted)))
        roots[rows[real]] = x[real]
        x = np.where((better - below) * (better - above) < 0, better, (below + above) / 2)
        x, below, above, wanted, rounding, reach = (
            each[~settled] for each in (x, below, above, wanted, rounding, reach)
        )
        rows = rows[~settled]
        if not len(rows):
            break
    return roots
