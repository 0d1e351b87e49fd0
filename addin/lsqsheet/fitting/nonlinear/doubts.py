"""Signs that a minimum may not be the deepest.

If the residuals are only noise, a deeper minimum would have to draw much the same curve with other values of θ. That
happens when some term is too faint to be pinned down. If they hold a pattern, something is unexplained: either the
model is wrong, or the search has not yet found how it explains it.
"""

import math
from collections.abc import Mapping
from types import MappingProxyType

from lsqsheet.arrays import Floats
from lsqsheet.fitting.nonlinear.convergence import Minimum
from lsqsheet.fitting.nonlinear.search.pool import Pool
from lsqsheet.fitting.nonlinear.search.spectrum import chance_of_strongest
from lsqsheet.fitting.nonlinear.symmetries import half_cycles

HINT, SIGN, PROOF = 1.0, 2.0, 3.5  # Strengths of a pattern. Noise reaches them once in 6, in 40 and in 4,000 fits.

_CLEAR = 1.5  # Standard errors from zero, within which a term may be fitting only noise.
_NEAR_ZERO = 0.3  # Of its usual size. A smaller θ, such as a position that happens to be 0, is judged against this.
_UNEXPLAINED = 0.5  # A fit that leaves this share of y's variation may have missed the main feature.
_DWARFING = 0.5  # With this correlation between neighbours, the pattern is as large as the noise.


def pattern_in(residuals: Floats, pool: Pool) -> float:
    """How far the residuals are from noise, in standard deviations.

    Streaks make neighbours alike, whose correlation in noise is about −k/n ± 1/√n after fitting k parameters. A missed
    wave can be too fast for that, but stands out in the spectrum.
    """
    if residuals.dot(residuals) <= pool.rounding_rss:
        return 0.0
    n, fitted = len(residuals), len(pool.separation.linear) + len(pool.separation.nonlinear)
    streaks = (_correlation(residuals) + fitted / n) * math.sqrt(n)
    if not pool.has_rich_spectrum:
        return streaks
    chances = [chance_of_strongest(pool.points.columns[symbol], residuals, top) for symbol, top in pool.highest.items()]
    # A normal deviate z is passed with a chance of about exp(−z²/2)/10.
    return max(streaks, math.sqrt(max(-2 * math.log(10 * min(chances) + 1e-300), 0)))


def dwarfs_the_noise(residuals: Floats, pool: Pool) -> bool:
    """Whether there is surely a pattern, and for a model without waves a large one."""
    return pattern_in(residuals, pool) > PROOF and (pool.has_rich_spectrum or _correlation(residuals) > _DWARFING)


def explains_little(rss: float, pool: Pool) -> bool:
    return rss > _UNEXPLAINED * pool.variation


def is_faint(minimum: Minimum, pool: Pool, leeway: Mapping[str, float] = MappingProxyType({})) -> bool:
    """Whether the fit explains little of y, or some θ is vague, and not just because it happens to be near zero."""
    if explains_little(minimum.rss, pool):
        return True
    return any(margin > _NEAR_ZERO * pool.usual[place] for place, margin in vague(minimum, pool, leeway).items())


def vague(minimum: Minimum, pool: Pool, leeway: Mapping[str, float]) -> dict[int, float]:
    """By its place, the margin of error of each θ that is not pinned down to within its own size or its `leeway`."""
    theta, spread = minimum.theta, _CLEAR * math.sqrt(minimum.rss / len(pool.points))
    halves, values, rows = half_cycles(pool.separation, theta), theta.tolist(), minimum.factor[-len(theta) :].tolist()
    found = {}
    for place, name in enumerate(pool.separation.nonlinear):
        margin = spread * math.hypot(*rows[place])
        if margin > (leeway.get(name) or halves.get(place, abs(values[place]))):
            found[place] = margin
    return found


def _correlation(residuals: Floats) -> float:
    """Between neighbours, as Durbin and Watson measure it: by their differences."""
    steps = residuals[1:] - residuals[:-1]
    return 1 - float(steps.dot(steps) / residuals.dot(residuals)) / 2
