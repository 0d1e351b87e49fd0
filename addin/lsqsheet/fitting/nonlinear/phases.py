"""Phases: a·SIN(u + p) is solved for as A·SIN(u) + B·COS(u), where A = a·COS(p) and B = a·SIN(p).

Both A and B enter linearly, so the search is left with the frequency alone, and every trial has its best phase.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lsqsheet.expression import (
    ZERO,
    Apply,
    Node,
    derivative,
    evaluate,
    factors,
    names,
    operation_of,
    replaced,
    simplified,
    substitute,
    walk,
)
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.solver import solve_nonlinear
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.solution import Bounds, Solution, UndeterminedError


class _Wave(NamedTuple):
    amplitude: str
    phase: str
    rate: float  # Radians for each unit of the phase.


def solve_in_quadrature(
    separation: Separation, points: Points, start: dict[str, float], bounds: Bounds, near: dict[str, float] | None
) -> Solution:
    """`solve_nonlinear`, with each phase that has no start and no bounds found as a second amplitude."""
    rewritten, waves = _with_two_amplitudes(separation, frozenset((*start, *bounds)))
    if not waves:
        return solve_nonlinear(separation, points, start, bounds, near)
    solution = solve_nonlinear(rewritten, points, start, bounds, near)
    estimates, rows = solution.estimates.copy(), dict(zip(solution.free, solution.factor, strict=True))
    for amplitude, phase, rate in waves:
        if not (size := math.hypot(estimates[amplitude], estimates[phase])):
            raise UndeterminedError(f"The data do not determine {phase}")
        cosine, sine = estimates[amplitude] / size, estimates[phase] / size
        estimates[amplitude], estimates[phase] = size, math.atan2(sine, cosine) / rate
        pairs = list(zip(rows[amplitude], rows[phase], strict=True))
        rows[amplitude] = [cosine * one + sine * other for one, other in pairs]
        rows[phase] = [(cosine * other - sine * one) / (size * rate) for one, other in pairs]
    return solution._replace(estimates=estimates, factor=list(rows.values()))


@lru_cache(maxsize=256)
def _with_two_amplitudes(separation: Separation, excluded: frozenset[str]) -> tuple[Separation, list[_Wave]]:
    """Each phase's name stands for its B. Some θ is always left, for the nonlinear solver to find."""
    nonlinear, bases, waves = list(separation.nonlinear), list(separation.bases), []
    for place, amplitude in enumerate(separation.linear):
        for phase in nonlinear if len(nonlinear) > 1 and amplitude not in excluded else ():
            if phase not in excluded and (rate := _rate_of(phase, bases[place], separation)):
                (wave,) = (factor for _, factor in factors(bases[place]) if phase in names(factor))
                ahead = replaced(bases[place], wave, _quarter_cycle_ahead(wave))
                bases.append(simplified(substitute(ahead, {phase: ZERO})))
                bases[place] = simplified(substitute(bases[place], {phase: ZERO}))
                waves.append(_Wave(amplitude, phase, rate))
                nonlinear.remove(phase)
                break
    linear = (*separation.linear, *(wave.phase for wave in waves))
    return Separation(linear, tuple(nonlinear), tuple(bases), separation.offset), waves


def _rate_of(name: str, basis: Node, separation: Separation) -> float:
    """Zero unless all that this parameter does is to shift, at a fixed rate, a sinusoid that is a factor of `basis`."""
    uses = sum(
        names(node) == (name,) and not isinstance(node, Apply) for part in separation.parts for node in walk(part)
    )
    for power, factor in factors(basis) if uses == 1 else ():
        if power > 0 and name in names(factor) and isinstance(factor, Apply) and _is_sinusoid(factor):
            slope = derivative(factor.operands[0], name)
            rate = 0.0 if names(slope) else float(evaluate(slope, {}))
            return rate if math.isfinite(rate) else 0.0
    return 0.0


def _quarter_cycle_ahead(wave: Node) -> Node:
    """That is a sinusoid's derivative, which the search has to compute anyway."""
    assert isinstance(wave, Apply)
    return operation_of(wave).partials(wave, *wave.operands)[0]


def _is_sinusoid(node: Apply) -> bool:
    """By the rule for adding angles, on any two."""
    operation, angle, phase = operation_of(node), 0.7, 1.9
    if operation.period != math.tau:
        return False
    plain, ahead, shifted = operation.compute(angle + np.array([0, math.pi / 2, phase]))
    return math.isclose(shifted, plain * math.cos(phase) + ahead * math.sin(phase))
