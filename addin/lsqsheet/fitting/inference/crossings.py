"""Where the band about a curve crosses each reading, on either side of the x at which the curve itself does."""

from collections.abc import Callable

import numpy as np

from lsqsheet.arrays import Floats, Indexes

_STRIDE = 1.4  # Each step outward is this many times as far, which is too little to pass over a bend unseen.
_FAR = 1e6  # Spans of the data. A band that still holds the reading there never lets it go.
_NEAREST = 1e-12  # Spans of the data: the first step, when the band has no width.
_HALVINGS = 44  # These narrow a step to the last digits.
_HALVINGS_TO_ZERO = 120  # On a logarithmic scale a crossing can be this many halvings from a dose of zero.


def band_crossings(
    clearance: Callable[[Floats, Indexes], Floats], x: Floats, guess: Floats, span: float
) -> tuple[Floats, Floats]:
    """`clearance` is positive outside the band, for the readings in the given rows. `guess` is a likely distance.

    A side is open, and its limit infinite, if the band holds the reading as far as the curve has a value.
    """
    rows = np.flatnonzero(clearance(x, np.arange(len(x))) < np.inf)
    sides, which = np.repeat([-1.0, 1.0], len(rows)), np.tile(rows, 2)
    inside, outside = x[which], x[which]
    distance = np.clip(np.nan_to_num(guess[which] / 2, nan=0.01 * span), _NEAREST * span, 0.25 * span)
    beyond = np.full(len(which), -1.0)
    while len(going := np.flatnonzero((beyond <= 0) & (distance < _FAR * span))):
        inside[going], outside[going] = outside[going], x[which[going]] + sides[going] * distance[going]
        beyond[going] = clearance(outside[going], which[going])
        distance[going] *= _STRIDE

    # Where the curve had no value, this closes in on the edge of its domain, unless it meets a crossing first.
    for halving in range(_HALVINGS_TO_ZERO):
        wide = np.abs(outside - inside) > 2.0**-_HALVINGS * np.abs(inside)
        going = np.flatnonzero(wide & ~(beyond <= 0) & ((beyond > 0) | (halving < _HALVINGS)))
        if not len(going):
            break
        middle = (inside[going] + outside[going]) / 2
        found = clearance(middle, which[going])
        held = found <= 0
        inside[going[held]], outside[going[~held]], beyond[going[~held]] = middle[held], middle[~held], found[~held]

    limits = np.full((2, len(x)), np.nan)
    limits[:, rows] = np.where(beyond > 0, inside, sides * np.inf).reshape(2, -1)
    return limits[0], limits[1]
