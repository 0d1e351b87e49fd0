"""Refusals from a stack, for data sets whose deepest valley plainly has no foot."""

from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.fitting.groups.stacks.grid import Step
from lsqsheet.fitting.groups.stacks.settling import Minima, minima
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.convergence import Minimum
from lsqsheet.fitting.nonlinear.refusals import flaw_in
from lsqsheet.fitting.nonlinear.stack import StackedProjection
from lsqsheet.fitting.solution import UndeterminedError

# Of its own size: how far the next Gauss–Newton step would throw some θ.
_FAR = 5.0  # Large residuals can ask for a shorter step than this even beside a foot.
_LOST = 3e4  # From here the step's direction is rounding error, and no foot could lie lower by the RSS's eighth digit.
_PROBE = 0.01  # Of θ: far enough along the step to see where it leads.


class _Scales(NamedTuple):
    separation: Separation
    size: float
    usual: Floats


def runaways(projection: StackedProjection, step: Step, theta: Floats) -> dict[int, UndeterminedError]:
    """By row, in the words of the full search. Each θ is where the descent stopped gaining, and no bound holds it.

    A descent can also stall beyond a shallow foot. But the step from there leads back, to where θ is better determined.
    """
    p, y_sizes, nowhere = projection.count, projection.stack.y_sizes, np.zeros(theta.shape, dtype=bool)
    found = minima(trials := projection.trials(theta), nowhere, y_sizes)
    drift = np.abs(found.step[:, p:] / (sizes := np.abs(step.sizes(theta)))).max(axis=1)
    onward = theta + found.step[:, p:] * (_PROBE / drift)[:, None]
    further = minima(projection.trials(onward), nowhere, y_sizes)
    leads_away = _vagueness(further, step.sizes(onward)) > _vagueness(found, sizes)
    is_runaway = (leads_away & (drift > _FAR)) | ~(drift < _LOST)
    estimates, refusals = np.hstack([trials.linear, theta]), {}
    for row in np.flatnonzero((is_runaway | ~found.sharp.all(axis=1)) & (trials.rss < np.inf)).tolist():
        end = Minimum(
            estimates=estimates[row],
            rss=found.rss[row],
            free=found.free[row],
            step=found.step[row] * is_runaway[row],
            factor=found.factor[row],
            column_sizes=found.effects[row],
            settled=not is_runaway[row],
            jacobian=trials.jacobian[row, p:],
        )
        if flaw := flaw_in(end, _Scales(projection.separation, y_sizes[row], sizes[row])):
            refusals[row] = flaw
    return refusals


def _vagueness(found: Minima, sizes: Floats) -> Floats:
    """The volume of θ's region of confidence, with each θ measured against its own size."""
    return np.asarray(np.abs(found.factor.diagonal(0, 1, 2)[:, -sizes.shape[1] :] / sizes).prod(axis=1))
