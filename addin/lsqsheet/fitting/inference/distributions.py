"""The tails of Student's t, F and χ², from the incomplete beta and gamma functions.

scipy.special has these, but importing it takes as long as all the rest of `lsqsheet fit`. The tests compare the two.
"""

import math
from functools import lru_cache


def f_tail(f: float, above: float, below: float) -> float:
    """The chance of an F this large, with these degrees of freedom above and below."""
    if not (f >= 0 and above > 0 and below > 0):
        return math.nan
    if below == math.inf:
        return chi_squared_tail(f * above, above)
    odds = above * f / below
    if not 0 < odds < math.inf:
        return float(odds == 0)
    a, b = below / 2, above / 2
    front = math.exp(-a * math.log1p(odds) - b * math.log1p(1 / odds) - _log_beta(a, b))
    if odds > (b + 1) / (a + 1):  # The fraction converges quickly on one side of the mean.
        return front * _beta_fraction(a, b, 1 / (1 + odds)) / a
    return 1 - front * _beta_fraction(b, a, odds / (1 + odds)) / b


def chi_squared_tail(value: float, df: float) -> float:
    """The chance of a χ² this large."""
    if not (value >= 0 and df > 0):
        return math.nan
    if not 0 < value < math.inf:
        return float(value == 0)
    a, x = df / 2, value / 2
    front = math.exp(a * math.log(x) - x - math.lgamma(a))
    if x < a + 1:  # The lower tail's series, DLMF 8.7.1.
        total = term = 1 / a
        while term > 1e-17 * total:
            a += 1
            term *= x / a
            total += term
        return 1 - front * total
    fraction = forward = x + 1 - a  # The upper tail's continued fraction, by Lentz's method.
    backward = 0.0
    for m in range(1, 100_000):
        above, below = m * (a - m), x + 2 * m + 1 - a
        forward, backward = below + above / forward, 1 / (below + above * backward)
        fraction *= forward * backward
        if abs(forward * backward - 1) <= 4e-16:
            break
    return front / fraction


def t_tails(t: float, df: float) -> float:
    """The chance of a t this far from zero. With infinite df the distribution is the normal."""
    return math.erfc(abs(t) / math.sqrt(2)) if df == math.inf else f_tail(t * t, 1, df)


@lru_cache(maxsize=256)
def t_multiplier(level: float, df: float) -> float:
    """How many standard errors either side of an estimate hold `level` of the probability."""
    if not df > 0:
        return math.nan
    t = 2.0
    for _ in range(100):  # Newton's method on the logarithms, in which the tail is concave and nearly straight.
        if df == math.inf:
            density = math.exp(-t * t / 2) / math.sqrt(2 * math.pi)
        else:
            density = math.exp(-(df + 1) / 2 * math.log1p(t * t / df) - _log_beta(df / 2, 0.5)) / math.sqrt(df)
        tails = t_tails(t, df)
        step = min(math.log(tails / (1 - level)) * tails / (2 * density * t), 1.0)
        t *= math.exp(step)
        if abs(step) < 1e-9:
            break
    return t


def _log_beta(a: float, b: float) -> float:
    small, large = sorted((a, b))
    if large < 100:
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    # Two large values of lgamma would cancel, so their difference comes from Stirling's series.
    both = small + large
    series = (1 / both - 1 / large) / 12 - (both**-3 - large**-3) / 360
    return math.lgamma(small) - (large - 0.5) * math.log1p(small / large) - small * (math.log(both) - 1) - series


def _beta_fraction(a: float, b: float, x: float) -> float:
    """1/(1 + d₁/(1 + d₂/(1 + …))) of DLMF 8.17.22, by Lentz's method."""
    value, forward, backward = 1.0, 1.0, 0.0
    for m in range(10_000):
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        before = value
        for term in (odd, even):
            forward, backward = 1 + term / forward or 1e-300, 1 / (1 + term * backward or 1e-300)
            value *= forward * backward
        if abs(value - before) <= 2e-16 * abs(value):
            break
    return 1 / value
