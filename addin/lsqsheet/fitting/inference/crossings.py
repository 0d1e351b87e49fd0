"""Where the band about a curve crosses each reading, on either side of the x at which the curve itself does."""

from collections.abc import Callable

import numpy as np

from lsqsheet.arrays import Floats, Indexes

_STRIDE = 1.4  # Each step outward is this many times as far, which is too little to pass over a bend unseen.
_FAR = 1e6  # Spans of the data. A band that still holds the reading there never lets it go.
_NEAREST = 1e-12  # Spans of the data: the first step, when the band has no width.
_HALVINGS = 44  # These narrow a step to the last digits.
_SECANTS = 16  # A smooth band is met in half as many steps. Any other is closed in on by halving.
_HALVINGS_TO_ZERO = 136  # On a logarithmic scale a crossing can be this many halvings from a dose of zero.


def band_crossings(
    clearance: Callable[[Floats, Indexes], Floats], x: Floats, guess: Floats, span: float
) -> tuple[Floats, Floats]:
    """`clearance` is positive outside the band, for the readings in the given rows. `guess` is a likely distance.

    A side is open, and its limit infinite, if the band holds the reading as far as the curve has a value.
    """
    rows = np.flatnonzero((at_root := clearance(x, np.arange(len(x)))) < np.inf)
    sides, which = np.repeat([-1.0, 1.0], len(rows)), np.tile(rows, 2)
    inside, outside = x[which], x[which]
    distance = np.clip(np.nan_to_num(guess[which] / 2, nan=0.01 * span), _NEAREST * span, 0.25 * span)
    within, beyond = np.minimum(at_root[which], 0), np.minimum(at_root[which], 0)
    while len(going := np.flatnonzero((beyond <= 0) & (distance < _FAR * span))):
        inside[going], outside[going] = outside[going], x[which[going]] + sides[going] * distance[going]
        within[going], beyond[going] = beyond[going], clearance(outside[going], which[going])
        distance[going] *= _STRIDE

    _close_in(lambda at, going: clearance(at, which[going]), inside, outside, within, beyond)
    limits = np.full((2, len(x)), np.nan)
    limits[:, rows] = np.where(beyond > 0, inside, sides * np.inf).reshape(2, -1)
    return limits[0], limits[1]


def _close_in(
    clearance: Callable[[Floats, Indexes], Floats], inside: Floats, outside: Floats, within: Floats, beyond: Floats
) -> None:
    """Narrows each bracket in place, by the Illinois rule. `within` and `beyond` are the clearances at its ends.

    Where the curve had no value, halving closes in on the edge of its domain, unless it meets a crossing first.
    """
    going, held_last = np.flatnonzero(~(beyond <= 0)), np.full(len(inside), -1)
    for step in range(_HALVINGS_TO_ZERO):
        start, width, crosses = inside[going], outside[going] - inside[going], beyond[going] > 0
        least = 2.0**-_HALVINGS * np.abs(start / width)  # As a share of the bracket.
        wide = (least < 1) & (crosses | (step < _HALVINGS))
        if not wide.any():
            break
        share = within[going] / (within[going] - beyond[going]) if step < _SECANTS else np.nan
        share = np.clip(np.nan_to_num(share, nan=0.5), least / 2, 1 - least / 2)
        going, trial = going[wide], (start + share * width)[wide]
        found = clearance(trial, going)
        held = found <= 0
        # An end that stays twice running counts for half, which draws the next trial across the crossing.
        weight = np.where(held_last[going] == held, 0.5, 1)
        within[going] = np.where(held, found, weight * within[going])
        beyond[going] = np.where(held, weight * beyond[going], found)
        inside[going[held]], outside[going[~held]], held_last[going] = trial[held], trial[~held], held
