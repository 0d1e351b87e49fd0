"""Values of x along the stretch of a curve that can be read back: all that keeps the standards' direction."""

import numpy as np

from lsqsheet.errors import LsqError
from lsqsheet.fitting import Fit

NODES = 301  # Always so many, since Refit writes them into the same cells.
FARTHEST = 1e6  # Spans of the standards. As in Python, a band that still holds a reading there is open.
NEAREST_ZERO = 1e-12  # Of the lowest standard above zero.
ROUNDING = 1e-13  # A smaller relative change in y is not a turn.


def direction_of(fit: Fit) -> int:
    """1 for a curve that rises across the standards, and -1 for one that falls."""
    low, high = fit.predict([fit.x.min(), fit.x.max()])
    return 1 if high >= low else -1


@np.errstate(all="ignore")
def trace(fit: Fit) -> np.ndarray:
    """In order, close together among the standards, and ever wider apart beyond them."""
    standards = np.unique(fit.x)
    doses, least, greatest = standards[standards > 0], standards[0], standards[-1]
    outward = (greatest - least) * np.geomspace(1e-3, FARTHEST, 1000)
    within = np.linspace(least, greatest, 1000), np.geomspace(doses[0], greatest, 1000)
    toward_zero = doses[0] * np.geomspace(NEAREST_ZERO, 1, 1000)
    x = np.unique(np.concatenate([least - outward, toward_zero, *within, greatest + outward]))
    x = x[x != 0]  # Many curves have a value there only as a limit.
    heights = direction_of(fit) * fit.predict(x)

    first, last = np.searchsorted(x, [doses[0], greatest])
    breaks = np.flatnonzero(~(np.diff(heights) >= -ROUNDING * np.abs(heights[1:])))
    turns = breaks[(x[breaks] >= least) & (breaks < last)]
    if len(turns) or not heights[last] - heights[first] > ROUNDING * abs(heights[last]):
        where = "rises and falls" if len(turns) else "is flat"
        raise LsqError(
            f"The curve {where} among the standards, so a reading does not give one concentration; "
            "choose another model, or leave out the standards beyond a turn."
        )
    start, stop = breaks[breaks < first].max(initial=-1) + 1, breaks[breaks >= last].min(initial=len(x) - 1)
    nodes = x[np.linspace(start, stop, NODES).round().astype(int)]
    # Weights that are typed for each standard bend there, so those make the best nodes.
    nodes[np.searchsorted(nodes, doses).clip(1, NODES - 2)] = doses
    return np.sort(nodes)
