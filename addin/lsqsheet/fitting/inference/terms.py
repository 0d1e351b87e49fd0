"""Each parameter, and each quantity made from them, with its standard error, its test and its confidence limits."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from lsqsheet.expression import Name, Node, derivative, evaluate, names
from lsqsheet.fitting.inference.distributions import t_tails
from lsqsheet.fitting.inference.fitted import FittedModel
from lsqsheet.fitting.inference.profile import Interval
from lsqsheet.fitting.inference.statistics import Term, ratio

_NO_LIMITS = math.nan, math.nan
_SAMPLES = 65  # Values of a parameter, across its limits, at which a formula of it is seen to keep one direction.
_FAR = 1e6  # Times an estimate's size: far enough out to stand for an open limit.


def term(fit: FittedModel, name: str, quantity: Node, limits: Callable[[], Interval]) -> Term:
    """Only a parameter that could be zero is tested against zero, and only if there is scatter to judge it by."""
    estimate, error = float(evaluate(quantity, fit.parameters)), standard_error(fit, quantity)
    testable = isinstance(quantity, Name) and quantity.name not in fit.scales
    t = ratio(estimate, error) if testable and (fit.known_sigma or not fit.exact) else math.nan
    is_fixed = fit.solution.estimates.keys().isdisjoint(names(quantity))
    return Term(name, estimate, error, t, t_tails(t, fit.scatter_df), is_fixed, quantity, limits)


@np.errstate(all="ignore")
def standard_error(fit: FittedModel, quantity: Node) -> float:
    """By the delta method."""
    if set(fit.solution.free).isdisjoint(names(quantity)) or not math.isfinite(evaluate(quantity, fit.parameters)):
        return math.nan
    if isinstance(quantity, Name):
        return math.hypot(*fit.error_factor[fit.solution.free.index(quantity.name)])
    return math.hypot(*fit.gradient(quantity, {}) @ fit.error_factor)


@np.errstate(all="ignore")
def confidence_limits(fit: FittedModel, quantities: Sequence[Node]) -> list[Interval]:
    """Profile-likelihood limits. Where the model and the quantity are both linear, those are the symmetric ones."""
    found: dict[Node, Interval] = {}
    rises: dict[Node, float] = {}
    free = fit.solution.estimates.keys()
    for quantity in quantities:
        estimate, margin = float(evaluate(quantity, fit.parameters)), fit.multiplier * standard_error(fit, quantity)
        is_linear = all(free.isdisjoint(names(derivative(quantity, name))) for name in free & set(names(quantity)))
        if free.isdisjoint(names(quantity)) or not math.isfinite(estimate + fit.multiplier * fit.unit_sd):
            found[quantity] = _NO_LIMITS
        elif (is_linear and not fit.free_part.nonlinear and not fit.problem.bounds) or (
            fit.exact and not fit.known_sigma
        ):
            found[quantity] = estimate - margin, estimate + margin
        else:
            # This is (t·s)², unless the errors come from elsewhere than the scatter, as a jackknife's do.
            rise = ratio(margin, math.hypot(*fit.gradient(quantity, {}) @ fit.unit_factor))
            rises[quantity] = (rise if rise > 0 else fit.multiplier * fit.unit_sd) ** 2
    if rises:
        found |= fit.profile(rises)
    return [found[quantity] for quantity in quantities]


@np.errstate(all="ignore")
def carried_over(fit: FittedModel, quantity: Node, name: str, limits: Interval) -> Interval | None:
    """The limits of a formula of one parameter, from that parameter's own. None unless it keeps one direction."""
    estimate, ends = fit.parameters[name], []
    is_scale = name in fit.scales
    for limit in limits:
        end = limit
        if math.isinf(limit):
            outward = limit * estimate > 0
            end = estimate / _FAR if is_scale and not outward else math.copysign(_FAR * (abs(estimate) or 1), limit)
        ends.append(end)
    across = np.r_[np.linspace(ends[0], estimate, _SAMPLES), np.linspace(estimate, ends[1], _SAMPLES)[1:]]
    values = evaluate(quantity, fit.parameters | {name: across})
    rising = values[_SAMPLES] > values[_SAMPLES - 2]
    if not (values[1:] >= values[:-1] if rising else values[1:] <= values[:-1]).all():
        return None
    first, last = (
        (limit if rising else -limit) if math.isinf(limit) else float(value)
        for limit, value in zip(limits, values[[0, -1]], strict=True)
    )
    return (first, last) if rising else (last, first)
