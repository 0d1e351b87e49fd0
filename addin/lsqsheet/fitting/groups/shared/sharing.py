"""Groups that are fitted together, in the model's own terms. `joint` has them as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lsqsheet.fitting.groups.shared.joint import Joint
from lsqsheet.fitting.models.separation import separate
from lsqsheet.fitting.nonlinear.growth import as_rates, rate_bounds, with_factors, with_rates
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Solution

ByName = dict[str, float]


@dataclass(frozen=True, eq=False)
class Sharing:
    """Each group is known by its place, and has its problem as it was solved."""

    shared: tuple[str, ...]
    problems: dict[int, Problem]
    joint: Joint
    factors: frozenset[str]  # Growth factors, which the joint problem has as their logarithms.
    notes: Mapping[int, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def starting_at(
        cls, shared: tuple[str, ...], problems: dict[int, Problem], starts: Sequence[Mapping[int, ByName]]
    ) -> "Sharing":
        """Each group at its best for the shared values that all `starts` have, from whichever of them leads lowest."""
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
        rates = (as_rates(values[place], factors) for values in starts for place in problems)
        joint = Joint(
            separation,
            len(shared),
            [each.points for each in problems.values()],
            [rate_bounds(each, factors) for each in bounds],
            np.reshape([[each[name] for name in theta] for each in rates], (len(starts), len(problems), -1)),
        )
        return cls(shared, problems, joint, factors)

    def on(self, points: Mapping[int, Points]) -> "Sharing":
        """The same groups with other weights, followed down from here."""
        problems = {place: problem.on(points[place]) for place, problem in self.problems.items()}
        return self.starting_at(self.shared, problems, [self.group_values()]).descended()

    def descended(self) -> "Sharing":
        self.joint.descend()
        return self

    def group_values(self) -> dict[int, ByName]:
        """Where each group's parameters are now."""
        separation, places = self.joint.separation, list(self.problems)
        table = self.joint.of_each(lambda best: np.hstack([best.trials.linear, best.trials.theta]))
        names = (*separation.linear, *separation.nonlinear)
        table = np.where([name in self.factors for name in names], np.exp(table), table)
        return {
            place: self.problems[place].held | dict(zip(names, row, strict=True))
            for place, row in zip(places, table.tolist(), strict=True)
        }

    def group_rss(self) -> dict[int, float]:
        return dict(zip(self.problems, self.joint.of_each(lambda best: best.trials.rss).tolist(), strict=True))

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
    def solutions(self) -> dict[int, Solution]:
        places, found = list(self.problems), {}
        for row, solution in sorted(self.joint.solutions(), key=lambda each: each[0]):
            problem = self.problems[places[row]]
            solution = with_factors(solution, self.factors, problem.bounds) if self.factors else solution
            estimates = {name: value for name, value in solution.estimates.items() if name not in problem.held}
            found[places[row]] = solution._replace(estimates=estimates, notes=self.notes.get(places[row], ()))
        return found
