"""Why there is no answer, or why some estimates would be numbers that only look like one.

Rounding moves the fitted values by about ε times their terms' sizes. A change of length d in the fitted values moves
an estimate by up to d times the length of its row in the covariance factor. If that spoils its fifth digit, the data do
not determine it. If instead the next Gauss–Newton step would, the RSS is still falling, usually towards infinity.
"""

from typing import Protocol

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, listed
from lsqsheet.expression import Number, substitute
from lsqsheet.fitting.linear.solver import solve_linear
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.convergence import ROUNDING, Minimum
from lsqsheet.fitting.points import Points, require_defined
from lsqsheet.fitting.solution import UndeterminedError

_CLEARLY_FIRM = 1e-6  # Estimates that can move by no more than this share of themselves need no closer look.
_FIRM = 1e-5
_NEAR_ZERO = 0.01  # Of its usual size. A smaller θ is judged against this, since a true zero has no digits to keep.
_DRIFTING = 0.01  # A refusal names the parameters that drift at least this share as fast as the fastest.
_CELLS_TO_DIAGNOSE, _FEWEST_TO_DIAGNOSE = 2_000_000, 8  # Rows times candidates, and candidates.


class Scales(Protocol):
    """What a `Pool` knows of a problem's scale: the length of y, and the size of each θ."""

    @property
    def separation(self) -> Separation: ...
    @property
    def size(self) -> float: ...
    @property
    def usual(self) -> Floats: ...


def flaw_in(minimum: Minimum, pool: Scales) -> UndeterminedError | None:
    separation = pool.separation
    p, columns = len(separation.linear), minimum.column_sizes
    sizes = np.abs(minimum.estimates)
    rounding = ROUNDING * max(float(sizes.dot(columns)), pool.size)
    # A multiplier that happens to be near zero is judged against the size at which it would matter.
    sizes[:p] = np.maximum(sizes[:p], pool.size / columns[:p])
    moved_by_rounding = rounding * np.hypot.reduce(minimum.factor, axis=1, initial=0.0)
    if np.count_nonzero(columns) < len(columns):
        moved_by_rounding[minimum.free & (columns == 0)] = np.inf
    is_firm = moved_by_rounding + np.abs(minimum.step) <= _CLEARLY_FIRM * sizes
    if minimum.settled and np.count_nonzero(is_firm) == len(sizes):
        return None
    parameters = np.array([*separation.linear, *separation.nonlinear])
    sizes[p:] = np.maximum(sizes[p:], _NEAR_ZERO * pool.usual)
    if (loose := ~(moved_by_rounding <= _FIRM * sizes)).any():
        return UndeterminedError(f"The data do not determine {listed(parameters[loose])}")
    drift = np.abs(minimum.step) / sizes
    if not minimum.settled or drift.max() > _FIRM:
        drifting = listed(parameters[~(drift < _DRIFTING * drift.max())])
        return UndeterminedError(f"The search did not converge, as the data give no best value for {drifting}")
    return None


def why_nothing_fits(separation: Separation, points: Points, tried: Floats) -> LsqError:
    # Positive parameters are the usual ones, so it is their domain that shows which point is out of place.
    attempts = []
    for theta in tried[: max(_FEWEST_TO_DIAGNOSE, _CELLS_TO_DIAGNOSE // len(points))]:
        values = dict(zip(separation.nonlinear, theta.tolist(), strict=True))
        total = sum(separation.values(points.columns | values), points.y)
        attempts.append((bool((theta > 0).all()), ~np.isnan(total)))
        if np.isfinite(total).all():  # So the linear terms are at fault, and their own solver can name them.
            numbers = {name: Number(value) for name, value in values.items()}
            *bases, offset = (substitute(part, numbers) for part in separation.parts)
            solve_linear(Separation(separation.linear, (), tuple(bases), offset), points)
    defined = max(attempts, key=lambda attempt: (attempt[0], np.count_nonzero(attempt[1])))[1]
    require_defined(defined)
    return LsqError("No values were found that make the model finite at every point; check its formula, or give start.")
