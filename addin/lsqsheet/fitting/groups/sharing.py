"""The search for shared parameters, with no starting values.

The separate fits and the one curve for all suggest values. At each, a sample of the groups is fitted by the full
search, and the joint descent starts from the best. Shared values that have moved can favour another valley in some
group, so at the end every group is searched again, and the descent goes on until that finds nothing better.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lsqsheet.errors import LsqError, listed
from lsqsheet.fitting.estimation import estimate
from lsqsheet.fitting.groups.joint import Joint
from lsqsheet.fitting.groups.separately import Solved, estimate_each
from lsqsheet.fitting.models.differences import OPEN, differences, narrowed
from lsqsheet.fitting.models.separation import separate
from lsqsheet.fitting.nonlinear.growth import as_rates, rate_bounds, with_factors, with_rates
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Bounds, Solution, UndeterminedError

ByName = dict[str, float]

_SAMPLE = 24  # Groups on which the suggested values are judged.
_OWN_VALUES = 5  # Groups whose own estimates are suggested, spread from the least to the greatest.
_DESCENTS = 3
_MOST_ROUNDS = 12
_BETTER = 1e-6  # Of a group's RSS.
_ROUNDING = 1e-24  # Of the sum of y²: an RSS below this is that of an exact fit.


@dataclass(frozen=True, eq=False)
class Sharing:
    """Groups that are fitted together. Each is known by its place, and has its problem as it was solved."""

    shared: tuple[str, ...]
    problems: dict[int, Problem]
    joint: Joint
    factors: frozenset[str]  # Growth factors, which the joint problem has as their logarithms.

    @classmethod
    def starting_at(
        cls, shared: tuple[str, ...], problems: dict[int, Problem], values: Mapping[int, ByName]
    ) -> "Sharing":
        first, *others = problems.values()
        held = {name: value for name, value in first.held.items() if all(each.held[name] == value for each in others)}
        expression, free = first.model.holding(held)
        # What only some groups hold at that value is pinned by its bounds. What has bounds is searched for.
        bounds = [
            each.bounds | {name: (value, value) for name, value in each.held.items() if name not in held}
            for each in problems.values()
        ]
        split = separate(expression, free, tuple(name for name in free if name in shared or name in bounds[0]))
        theta = (*(name for name in split.nonlinear if name not in shared), *shared)
        separation, factors = with_rates(replace(split, nonlinear=theta), first.model.predictors)
        starts = [as_rates(values[place], factors) for place in problems]
        joint = Joint(
            separation,
            len(shared),
            [each.points for each in problems.values()],
            [rate_bounds(each, factors) for each in bounds],
            np.array([[start[name] for name in theta] for start in starts]),
        )
        joint.descend()
        return cls(shared, problems, joint, factors)

    def on(self, points: Mapping[int, Points]) -> "Sharing":
        """The same groups with other weights, followed down from here."""
        problems = {place: problem.on(points[place]) for place, problem in self.problems.items()}
        return self.starting_at(self.shared, problems, {place: self.values_of(place) for place in problems})

    def values_of(self, place: int) -> ByName:
        return self.problems[place].held | self.solutions[place].estimates

    @cached_property
    def rows(self) -> dict[int, int]:
        """Where the joint problem has each group."""
        return {place: row for row, place in enumerate(self.problems)}

    @cached_property
    def parameter_count(self) -> int:
        k = len(self.shared)
        return k + sum(len(solution.estimates) - k for solution in self.solutions.values())

    @property
    def values(self) -> ByName:
        rates = zip(self.shared, self.joint.shared.tolist(), strict=True)
        return {name: float(np.exp(value)) if name in self.factors else value for name, value in rates}

    @cached_property
    def group_rss(self) -> dict[int, float]:
        places = list(self.problems)
        pairs = zip(self.joint.parts, self.joint.best, strict=True)
        return {
            places[row]: rss
            for part, fitted in pairs
            for row, rss in zip(part.places.tolist(), fitted.trials.rss.tolist(), strict=True)
        }

    @cached_property
    def solutions(self) -> dict[int, Solution]:
        places, found = list(self.problems), {}
        for row, solution in sorted(self.joint.solutions(), key=lambda each: each[0]):
            problem = self.problems[places[row]]
            solution = with_factors(solution, self.factors, problem.bounds) if self.factors else solution
            estimates = {name: value for name, value in solution.estimates.items() if name not in problem.held}
            found[places[row]] = solution._replace(estimates=estimates)
        return found


def share(
    problems: dict[int, Problem], shared: tuple[str, ...], alone: Mapping[int, ByName], step: Callable[[], None]
) -> tuple[Sharing | None, dict[int, LsqError]]:
    """The joint fit, unless it has no group, and why any is left out.

    `alone` has the values of the groups that can be fitted by themselves. `step` is called as each is searched again.
    """
    sample = dict(list(problems.items())[:: math.ceil(len(problems) / _SAMPLE)])
    suggestions = _suggestions(sample, shared, alone)
    values = suggestions[0] if len(suggestions) == 1 else _most_promising(sample, suggestions)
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
                return sharing, expelled | refusals
            expelled |= {place: refusal for place, refusal in refusals.items() if place in sharing.problems}
        sharing = _descended(problems, values, solved)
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


def _most_promising(sample: dict[int, Problem], suggestions: list[ByName]) -> ByName:
    """A group that cannot be fitted counts as if the curve explained nothing of it."""
    variation = {place: float(np.square(each.points.deviations()).sum()) for place, each in sample.items()}

    def total(rss: Mapping[int, float]) -> float:
        return sum(rss.get(place, unexplained) for place, unexplained in variation.items())

    tried = [(values, solved) for values in suggestions if (solved := _each_at(values, sample)[0])]
    tried.sort(key=lambda each: total({place: solution.rss for place, (_, solution) in each[1].items()}))
    ended = [_descended(sample, values, solved) for values, solved in tried[:_DESCENTS]]
    return min(ended, key=lambda sharing: total(sharing.group_rss)).values if ended else suggestions[0]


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


def _descended(problems: dict[int, Problem], values: ByName, solved: dict[int, Solved]) -> Sharing:
    bounds = _shared_bounds([problems[place] for place in solved], values)
    released = {
        place: replace(
            problem,
            held={name: value for name, value in problem.held.items() if name not in values},
            bounds=problem.bounds | bounds,
        )
        for place, (problem, _) in solved.items()
    }
    starts = {place: problem.held | solution.estimates for place, (problem, solution) in solved.items()}
    return Sharing.starting_at(tuple(values), released, starts)


def _shared_bounds(problems: Sequence[Problem], values: ByName) -> Bounds:
    """The user's, within those that the preset has for all the points. Of its choices, the nearest is taken."""
    model, given = problems[0].model, problems[0].bounds
    choices = [own.bounds for own in model.constraints(pooled([each.points for each in problems]))] or [{}]
    own = min(choices, key=lambda bounds: sum(abs(_inside(values, bounds)[name] - values[name]) for name in values))
    return {name: narrowed(given.get(name, OPEN), own.get(name, OPEN)) for name in values if name in given | own}


def _any_better(solved: dict[int, Solved], sharing: Sharing) -> bool:
    for place, (problem, solution) in solved.items():
        if (gain := sharing.group_rss[place] * (1 - _BETTER) - solution.rss) > 0:
            y = problem.points.weighted(problem.points.y)
            if gain > _ROUNDING * (y @ y):
                return True
    return False


def _require_differences(sharing: Sharing) -> None:
    """The joint descent knows only of bounds on single parameters."""
    for place, problem in sharing.problems.items():
        for difference in differences(problem.bounds, problem.model.parameters):
            if not difference.holds(sharing.values_of(place)):
                raise LsqError(
                    f"The shared fit would break the bound of {difference.greater} against {difference.lesser}, and "
                    "cannot be held to it; bound each by a number, or fit the groups separately."
                )


def pooled(sets: Sequence[Points]) -> Points:
    """All the points as one set."""
    weights = [points.root_weights for points in sets if points.root_weights is not None]
    return Points(
        {symbol: np.concatenate([points.columns[symbol] for points in sets]) for symbol in sets[0].columns},
        np.concatenate([points.y for points in sets]),
        np.concatenate(weights) if weights else None,
    )
