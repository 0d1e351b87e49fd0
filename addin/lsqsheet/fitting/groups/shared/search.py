"""The search for shared parameters, with no starting values.

The separate fits and the one curve for all suggest values. At each, a sample of the groups is fitted by the full
search, and the joint descent starts from the best. Shared values that have moved can favour another valley in some
group, so at the end every group is searched again, and the descent goes on until that finds nothing better.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lsqsheet.errors import LsqError, listed
from lsqsheet.fitting.estimation import estimate
from lsqsheet.fitting.groups.separately import estimate_each
from lsqsheet.fitting.groups.shared.sharing import ByName, Sharing
from lsqsheet.fitting.models.differences import OPEN, differences, narrowed
from lsqsheet.fitting.models.doses import is_upright
from lsqsheet.fitting.nonlinear.stack import pooled
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Bounds, Solution, UndeterminedError
from lsqsheet.fitting.solve import Solved

_SAMPLE = 24  # Groups on which the suggested values are judged.
_OWN_VALUES = 5  # Groups whose own estimates are suggested, spread from the least to the greatest.
_DESCENTS = 3
_MOST_ROUNDS = 12
_BETTER = 1e-6  # Of a group's RSS.


def share(
    problems: dict[int, Problem], shared: tuple[str, ...], alone: Mapping[int, ByName], step: Callable[[], None]
) -> tuple[Sharing | None, dict[int, LsqError]]:
    """The joint fit, unless it has no group, and why any is left out.

    `alone` has the values of the groups that can be fitted by themselves. `step` is called as each is searched again.
    """
    sample = dict(list(problems.items())[:: math.ceil(len(problems) / _SAMPLE)])
    suggestions = _suggestions(sample, shared, alone)
    values = suggestions[0] if len(suggestions) == 1 else _most_promising(sample, suggestions, alone)
    sharing: Sharing | None = None
    expelled: dict[int, LsqError] = {}  # They were in the joint fit and lost their minimum there, so they stay out.
    for _ in range(_MOST_ROUNDS):
        remaining = {place: each for place, each in problems.items() if place not in expelled}
        solved, refusals = _each_at(values, remaining, step)
        if not solved:
            if sharing:  # If the shared values are themselves at fault, that is the thing to say.
                sharing.joint.require_sound()
            return None, expelled | refusals
        if sharing:
            if sharing.problems.keys() == solved.keys() and not _any_better(solved, sharing):
                _require_differences(sharing)
                return replace(
                    sharing, notes={place: _notes(*each) for place, each in solved.items()}
                ), expelled | refusals
            expelled |= {place: refusal for place, refusal in refusals.items() if place in sharing.problems}
        sharing = _joined(problems, values, solved, sharing.group_values() if sharing else alone).descended()
        values = sharing.values
    raise UndeterminedError(f"The search for the shared {listed(shared)} did not settle", "give bounds, or share less")


def _suggestions(sample: dict[int, Problem], shared: tuple[str, ...], alone: Mapping[int, ByName]) -> list[ByName]:
    first = next(iter(sample.values()))
    table = np.array([[values[name] for name in shared] for values in alone.values()]).reshape(-1, len(shared))
    rows = [np.quantile(table, 0.5, axis=0, method="lower").tolist()] if len(table) else []
    if first.model.linear:  # There is only one valley.
        return [_inside(dict(zip(shared, rows[0] if rows else [0.0] * len(shared), strict=True)), first.bounds)]
    spread = np.linspace(0, len(table) - 1, min(len(table), _OWN_VALUES)).round().astype(int)
    rows += table[table[:, 0].argsort()[spread]].tolist()
    with suppress(LsqError):
        together = estimate(replace(first, points=pooled([each.points for each in sample.values()])), 0)[1]
        rows.append([together.estimates[name] for name in shared])
    if first.start.keys() >= set(shared):
        rows.append([first.start[name] for name in shared])
    if not rows:
        raise UndeterminedError(
            "The model fits no group alone, nor all as one curve",
            f"give start values for {listed(shared)}, or use a model with fewer terms",
        )
    return [_inside(dict(zip(shared, row, strict=True)), first.bounds) for row in dict.fromkeys(map(tuple, rows))]


def _inside(values: ByName, bounds: Bounds) -> ByName:
    return {name: float(np.clip(value, *bounds.get(name, OPEN))) for name, value in values.items()}


def _most_promising(sample: dict[int, Problem], suggestions: list[ByName], alone: Mapping[int, ByName]) -> ByName:
    """A group that cannot be fitted counts as if the curve explained nothing of it."""
    variation = {place: float(np.square(each.points.deviations()).sum()) for place, each in sample.items()}

    def total(sharing: Sharing) -> float:
        return sum((variation | sharing.group_rss()).values())

    tried = [
        _joined(sample, values, solved, alone) for values in suggestions if (solved := _each_at(values, sample)[0])
    ]
    ended = [sharing.descended() for sharing in sorted(tried, key=total)[:_DESCENTS]]
    return min(ended, key=total).values if ended else suggestions[0]


def _each_at(
    values: ByName, problems: dict[int, Problem], step: Callable[[], None] = lambda: None
) -> tuple[dict[int, Solved], dict[int, LsqError]]:
    """Every group's own parameters by the full search, with the shared ones held."""
    places, holding = list(problems), [replace(each, held=each.held | values) for each in problems.values()]
    outcomes: dict[int, Solved | LsqError] = dict.fromkeys(places, LsqError())  # In their order.
    for row, outcome in estimate_each(holding, 0):
        outcomes[places[row]] = outcome
        step()
    return (
        {place: outcome for place, outcome in outcomes.items() if not isinstance(outcome, LsqError)},
        {place: outcome for place, outcome in outcomes.items() if isinstance(outcome, LsqError)},
    )


def _joined(
    problems: dict[int, Problem], values: ByName, solved: dict[int, Solved], known: Mapping[int, ByName]
) -> Sharing:
    """Each group starts from what the search found or, if that leads lower, from what was `known` of it before."""
    bounds = _shared_bounds([problems[place] for place in solved], values)
    released = {
        place: replace(
            problem,
            held={name: value for name, value in problem.held.items() if name not in values},
            bounds=problem.bounds | bounds,
        )
        for place, (problem, _) in solved.items()
    }
    searched = {place: problem.held | solution.estimates for place, (problem, solution) in solved.items()}
    earlier = {place: known.get(place, searched[place]) | problem.held for place, (problem, _) in solved.items()}
    return Sharing.starting_at(tuple(values), released, [searched, earlier])


def _shared_bounds(problems: Sequence[Problem], values: ByName) -> Bounds:
    """The user's, within those that the preset has for all the points. Of its choices, the nearest is taken."""
    model, given = problems[0].model, problems[0].bounds
    choices = [own.bounds for own in model.constraints(pooled([each.points for each in problems]))] or [{}]
    own = min(choices, key=lambda bounds: sum(abs(_inside(values, bounds)[name] - values[name]) for name in values))
    return {name: narrowed(given.get(name, OPEN), own.get(name, OPEN)) for name in values if name in given | own}


def _any_better(solved: dict[int, Solved], sharing: Sharing) -> bool:
    rss = sharing.group_rss()
    gains = ((problem, rss[place] * (1 - _BETTER) - solution.rss) for place, (problem, solution) in solved.items())
    return any(gain > 0 and gain > problem.points.rounding_rss() for problem, gain in gains)


def _notes(problem: Problem, solution: Solution) -> tuple[str, ...]:
    """A dose curve can turn over to meet a shared plateau, which it would never do alone."""
    if problem.model.dose and not solution.notes and not is_upright(problem.held | solution.estimates):
        return ("top is below bottom, so what is shared may not be the same plateau in this group.",)
    return solution.notes


def _require_differences(sharing: Sharing) -> None:
    """The joint descent knows only of bounds on single parameters."""
    values = sharing.group_values()
    for place, problem in sharing.problems.items():
        for difference in differences(problem.bounds, problem.model.parameters):
            if not difference.holds(values[place]):
                raise LsqError(
                    f"The shared fit would break the bound of {difference.greater} against {difference.lesser}, and "
                    "cannot be held to it; bound each by a number, or fit the groups separately."
                )
