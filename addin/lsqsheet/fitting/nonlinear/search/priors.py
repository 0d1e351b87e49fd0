"""How large the parts of a formula usually are in models that people fit. Candidates are drawn from these.

None is a limit: a descent leaves a range as soon as the data ask it to. They only decide where it starts.
"""

from typing import NamedTuple

from lsqsheet.fitting.nonlinear.search.latin_hypercube import Sizes

# Between a candidate's pair of points. Less than this looks straight, and more looks like a step.
EXPONENT_CHANGE = Sizes(0.05, 5, negative=0.6)  # Decay is a little commoner than growth,
AFTER_A_MINUS = Sizes(0.05, 5, negative=0.15)  # and whoever writes EXP(-k*x) expects k to be positive.
OPERAND_CHANGE = Sizes(0.1, 6, negative=0.2)  # Up to a whole cycle of a sine.
FURTHER_CHANGE = Sizes(0.01, 3, negative=0.5)  # Of a second term beside the first, to which it is often a correction.

POWER = Sizes(0.15, 8, negative=0.3)  # From a weak root to a steep Hill slope.
PHASE = Sizes(0.1, 3, negative=0.5)  # What an exponent or an angle comes to at the pair.
IN_A_LOGARITHM = Sizes(0.01, 100)  # Either side of 1, where it changes sign.
SHARE_OF_DOMAIN = Sizes(0.05, 1, negative=0.2)

SHARE_OF_Y = Sizes(0.03, 1.5, negative=0.3)  # For a term that has no multiplier, beside terms that do.
SHARE_OF_SUM = Sizes(0.05, 3, negative=0.2)  # For one term, of what the whole sum is to be.
BESIDE_A_TERM = Sizes(0.003, 100, negative=0.2)  # For one term, of those before it. Outside this, one of them is lost.
MAKES_UP_THE_SUM = 0.7  # The share of candidates whose last term meets the sum's goal exactly.
SIZED_BY_THE_SUM = 0.5  # The share whose later terms go by the sum's goal, and not by the terms before.

BEYOND_THE_DATA = Sizes(0.001, 10, negative=0.4)  # How far outside a pole or a threshold lies, in spans of the data.


class Zeros(NamedTuple):
    """The shares of candidates whose constant makes a sum zero among the data, and beyond them."""

    among: float
    beyond: float


SUBTRACTED = Zeros(among=0.65, beyond=0.25)  # People write x - m for a position,
ADDED = Zeros(among=0.2, beyond=0.25)  # and K + x for a scale.

# For a parameter with no goal: multiples of what its units come to in the data.
NEAR_UNITS = Sizes(0.1, 10, negative=0.15)
UNITS_AT_A_POINT = 0.35  # The share that take their units from one point, and not from the means.
JUST_OFF = Sizes(0.99, 1.01)  # Exactly on a point, x - m would be 0 there.

FROM_THE_SPECTRUM = 0.85  # The share of waves. The rest cover those too slow to make a peak.
